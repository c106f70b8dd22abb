//! Paintings: pictures made of pixels, made ready to be shown at any size.

mod index;
mod levels;
mod pairs;
mod quantise;
mod raster;
mod relight;
mod silhouette;

use std::sync::atomic::{AtomicU64, Ordering};

use glam::DVec2;

pub use index::Indexing;
pub use levels::{CURVE, MipLevel};
pub use quantise::{Dot, Quantiser};
pub use raster::{Cycle, Indexed, Raster, Samples};
pub use relight::relit;
pub use silhouette::{Cover, OpacityTable};

/// A raster from some size down, each level half of the last, without its clear margins.
#[derive(Debug)]
pub struct Painting {
    pub texels: Texels,
    /// There is at least one.
    pub levels: Vec<MipLevel>,
    /// The first is the raster made smaller by √2 so many times. Half steps keep a plane that faces the
    /// observer close to one level's own size, so that it need not mix two.
    pub shrink: u32,
    /// The corners of the part that is kept, as shares of the way across and down the raster.
    pub kept: [DVec2; 2],
    /// Of the first level.
    pub silhouette: OpacityTable,
    serial: u64,
}

/// What a level's bytes hold.
#[derive(Clone, Debug, PartialEq)]
pub enum Texels {
    /// Linear light times alpha, stored with sRGB's curve, and then alpha.
    Srgb,
    /// The same in half floats, with no curve.
    Half,
    /// Two indices, the second's share and alpha. Only a reduced level mixes two.
    Paired { colours: Vec<[u8; 3]>, cycles: Vec<Cycle> },
}

impl Texels {
    pub fn bytes_each(&self) -> usize {
        if *self == Self::Half { 8 } else { 4 }
    }
}

impl Painting {
    /// One that `is_tiled` keeps its margins.
    pub fn new(raster: Raster, shrink: u32, indexing: Option<&Indexing>, is_tiled: bool) -> Self {
        static SERIAL: AtomicU64 = AtomicU64::new(0);
        let size = raster.size;
        let (texels, whole) = match indexing {
            Some(indexing) => {
                let (colours, texels) = indexing.apply(raster);
                (Texels::Paired { colours, cycles: Vec::new() }, MipLevel { size, bytes: texels.into_flattened() })
            }
            None => levels::first(raster),
        };
        let [low, high] = if is_tiled { [[0; 2], size] } else { whole.painted_part(&texels) };
        let (mut levels, mut level, mut halved) = (Vec::new(), whole.cropped(&texels, low, high), 0);
        if shrink % 2 == 1 {
            level = levels::reduce(&level, &texels, std::f64::consts::SQRT_2);
        }
        while level.size != [1; 2] {
            let next = levels::reduce(&level, &texels, 2.0);
            levels.extend(Some(std::mem::replace(&mut level, next)).filter(|_| halved >= shrink / 2));
            halved += 1;
        }
        levels.push(level);
        Self {
            silhouette: OpacityTable::new(&levels[0], &texels),
            texels,
            levels,
            shrink,
            kept: [low, high].map(|corner| DVec2::from(corner.map(f64::from)) / DVec2::from(size.map(f64::from))),
            serial: SERIAL.fetch_add(1, Ordering::Relaxed),
        }
    }

    /// Names it, so that the display uploads it once however long it is held.
    pub fn serial(&self) -> u64 {
        self.serial
    }

    /// For cache budgets.
    pub fn bytes(&self) -> usize {
        self.levels.iter().map(|level| level.bytes.len()).sum()
    }

    /// The alpha of one of the first level's texels.
    pub fn alpha(&self, [x, y]: [u32; 2]) -> u8 {
        let (level, each) = (&self.levels[0], self.texels.bytes_each());
        levels::alpha(&level.bytes[(y as usize * level.size[0] as usize + x as usize) * each..][..each])
    }
}
