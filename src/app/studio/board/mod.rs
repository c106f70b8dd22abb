//! A painting that can be edited, and in `wet` the stroke that is being painted on it. The painting is kept in shared
//! tiles, so a stroke adds to the undo history only the tiles that it touches.

mod wet;

use std::collections::HashMap;
use std::sync::Arc;

use super::document::next_serial;
use crate::cel::painting::{Raster, Samples};
use crate::scene::Unsaved;
pub use wet::{Brush, Implement, WetStroke};

/// The length of a tile's side, in pixels.
pub const TILE: usize = 128;

/// A tile's pixels, row by row, in sRGB with straight alpha.
type Tile = Arc<[[u8; 4]]>;

/// An editable painting. Each stroke makes a new board, which shares the unchanged tiles with the old one.
pub struct PaintBoard {
    pub size: [u32; 2],
    /// The tiles, row by row. A fully transparent tile may be `None`.
    tiles: Vec<Option<Tile>>,
    serial: u64,
}

impl std::fmt::Debug for PaintBoard {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Board {} of {:?}", self.serial, self.size)
    }
}

/// Composites `over` on `under` with opacity `alpha`. It mixes in sRGB, as painting programs do.
fn laid(under: [u8; 4], over: [u8; 3], alpha: f32) -> [u8; 4] {
    let below = f32::from(under[3]) / 255.0 * (1.0 - alpha);
    let share = alpha / (alpha + below);
    let [red, green, blue] =
        [0, 1, 2].map(|at| (f32::from(under[at]) * (1.0 - share) + f32::from(over[at]) * share + 0.5) as u8);
    [red, green, blue, ((alpha + below) * 255.0 + 0.5) as u8]
}

impl PaintBoard {
    pub fn blank(size: [u32; 2]) -> Self {
        Self {
            size,
            tiles: vec![None; size.iter().map(|&side| (side as usize).div_ceil(TILE)).product()],
            serial: next_serial(),
        }
    }

    pub fn of(raster: Raster) -> Self {
        let (mut board, pixels) = (Self::blank(raster.size), raster.into_bytes());
        for index in 0..board.tiles.len() {
            let mut tile = vec![[0; 4]; TILE * TILE];
            for (row, span) in tile.chunks_mut(TILE).zip(board.rows(index)) {
                row[..span.len()].copy_from_slice(&pixels[span]);
            }
            board.tiles[index] = tile.iter().any(|pixel| pixel[3] > 0).then(|| tile.into());
        }
        board
    }

    fn across(&self) -> usize {
        (self.size[0] as usize).div_ceil(TILE)
    }

    /// The range of each of a tile's rows within the pixels of the whole painting.
    fn rows(&self, tile: usize) -> impl Iterator<Item = std::ops::Range<usize>> + use<> {
        let ([width, height], [x, y]) =
            (self.size.map(|side| side as usize), [tile % self.across() * TILE, tile / self.across() * TILE]);
        (y..height.min(y + TILE)).map(move |y| y * width + x..y * width + width.min(x + TILE))
    }

    /// The pixel at a point. Points outside the painting are transparent.
    pub fn pixel(&self, x: f64, y: f64) -> [u8; 4] {
        let is_inside = (0.0..self.size[0].into()).contains(&x) && (0.0..self.size[1].into()).contains(&y);
        let [x, y] = [x as usize, y as usize];
        let tile = is_inside.then(|| self.tiles[y / TILE * self.across() + x / TILE].as_ref()).flatten();
        tile.map_or([0; 4], |tile| tile[y % TILE * TILE + x % TILE])
    }

    /// The colours that each cover more than a fiftieth of the painted area, judged from a sample of the pixels.
    pub fn flats(&self) -> Vec<[u8; 3]> {
        let mut counts: HashMap<_, usize> = HashMap::new();
        for &[colour @ .., _] in
            self.tiles.iter().flatten().flat_map(|tile| tile.iter().step_by(61)).filter(|pixel| pixel[3] > 0)
        {
            *counts.entry(colour).or_default() += 1;
        }
        let total: usize = counts.values().sum();
        let mut flats: Vec<_> =
            counts.into_iter().filter(|(_, count)| 50 * count > total).map(|(colour, _)| colour).collect();
        flats.sort_unstable();
        flats
    }

    /// A copy of the painting with a finished stroke applied in `colour`.
    pub fn painted(&self, wet: &WetStroke, colour: [u8; 3]) -> Self {
        let (mut tiles, implement) = (self.tiles.clone(), wet.brush.implement);
        for [x, y] in wet.tiles() {
            let tile = &mut tiles[y * self.across() + x];
            let dried = |(at, alpha): (usize, f32)| match tile.as_ref().map_or([0; 4], |tile| tile[at]) {
                under if alpha < 0.002 => under,
                [red, green, blue, own] if implement == Implement::Eraser => {
                    [red, green, blue, (f32::from(own) * (1.0 - alpha) + 0.5) as u8]
                }
                under => laid(under, colour, alpha),
            };
            *tile = Some(wet.alphas([x, y]).enumerate().map(dried).collect());
        }
        Self { size: self.size, tiles, serial: next_serial() }
    }
}

impl Unsaved<Raster> for PaintBoard {
    fn serial(&self) -> u64 {
        self.serial
    }

    fn contents(&self) -> Raster {
        let mut pixels = vec![[0; 4]; self.size[0] as usize * self.size[1] as usize];
        for (index, tile) in self.tiles.iter().enumerate() {
            for (row, span) in tile.iter().flat_map(|tile| tile.chunks(TILE)).zip(self.rows(index)) {
                pixels[span.clone()].copy_from_slice(&row[..span.len()]);
            }
        }
        Raster { size: self.size, samples: Samples::Bytes(pixels) }
    }
}
