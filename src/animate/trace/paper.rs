//! The paper as it would look with nothing on it, and where it ends.
//!
//! It is the picture's closing: every dark mark narrower than a window is filled from its sides. A
//! blur was passed over, since it smears a shadow's edge into a line and lets thick ink darken its own paper.

use std::collections::VecDeque;

use glam::{IVec2, Vec3};

use super::grid::{AROUND, Grid, RgbaGrid, pixels, quantile};
use super::mask::Mask;

/// The paper is found on a grid about this many cells long.
const CELLS: i32 = 400;
/// The window's radius, as a share of the longer side. An icon's line is a twelfth of it wide.
const WINDOW: f32 = 0.08;
/// What gives back less than this share of the paper's light is no shadow.
const DEEPEST_SHADOW: f32 = 0.45;
/// Nor is what dims one channel by this much more than another.
const STRONGEST_TINT: f32 = 0.3;
/// A mark with this share of its rim on the picture's border lies round the paper and not on it.
const BORDER_SHARE: f32 = 0.25;

pub struct Paper {
    /// Red, green and blue codes, at a reduced size.
    pub channels: [Grid<f32>; 3],
    /// One on the table beyond the paper, and zero elsewhere.
    pub table: Grid<f32>,
}

/// One channel of a pixel that is laid on white.
#[inline]
pub fn on_white(pixel: [u8; 4], channel: usize) -> f32 {
    f32::from(pixel[channel]) + f32::from(255 - pixel[3])
}

/// Whether one of a mask's pieces lies along the picture's border.
pub fn hugs_border(mask: &Mask, piece: &[IVec2]) -> bool {
    let on_border = piece.iter().filter(|&&pixel| mask.is_at_border(pixel)).count();
    on_border > 0
        && on_border as f32 > BORDER_SHARE * piece.iter().filter(|&&pixel| mask.is_at_rim(pixel)).count() as f32
}

fn closed(channel: &Grid<f32>) -> Grid<f32> {
    let radius = (channel.size.max_element() as f32 * WINDOW).ceil() as i32;
    // A shadow at the border is taken to go on beyond it.
    let padded = Grid::from_fn(channel.size + 2 * radius, |cell| channel.nearest(cell - radius));
    // The extra cell keeps the dark side of a shadow's edge from showing when this is enlarged.
    let closed = padded.dilated(radius).eroded(radius + 1);
    Grid::from_fn(channel.size, |cell| closed.get(cell + radius))
}

/// Gives each `covered` cell the value of the nearest that is not, so that a shadow goes on under a blot.
fn fill_from_sides(channel: &mut Grid<f32>, mut covered: Mask) {
    let mut known = VecDeque::from(covered.map(|is_covered| !is_covered).members());
    while let Some(cell) = known.pop_front() {
        for next in AROUND.iter().step_by(2).map(|&step| cell + step) {
            if covered.get(next) {
                covered.set(next, false);
                channel.set(next, channel.get(cell));
                known.push_back(next);
            }
        }
    }
}

impl Paper {
    pub fn under(picture: &RgbaGrid) -> Self {
        let small = picture.reduced((picture.size.max_element() / CELLS).max(2));
        let seen = [0, 1, 2].map(|channel| small.map(|pixel| on_white(pixel, channel)));
        let mut channels = seen.each_ref().map(closed);
        let middle = |grid: &Grid<f32>| {
            let cells = pixels(grid.size * 2 / 3 + 1).map(|cell| grid.nearest(cell + grid.size / 6));
            quantile(cells, 0.75).max(1.0)
        };
        let usual = Vec3::from(channels.each_ref().map(middle));
        let unlike_paper = |channels: &[Grid<f32>; 3]| {
            Mask::from_fn(small.size, |cell| {
                let share = Vec3::from(channels.each_ref().map(|channel| channel.get(cell))) / usual;
                share.max_element() < DEEPEST_SHADOW || share.max_element() - share.min_element() > STRONGEST_TINT
            })
        };
        // A blot that is wider than the window has paper under it too.
        let covered = unlike_paper(&channels).dilated(2);
        channels.iter_mut().for_each(|channel| fill_from_sides(channel, covered.clone()));
        Self { channels, table: table(&unlike_paper(&seen)).map(f32::from) }
    }
}

fn table(unlike_paper: &Mask) -> Mask {
    // Opening parts it from the lines that run off the paper.
    let (broad, mut table) = (unlike_paper.opened(1), Mask::new(unlike_paper.size));
    let is_long = |piece: &[IVec2]| {
        piece.iter().filter(|&&cell| broad.is_at_border(cell)).count() as i32 > broad.size.min_element() / 6
    };
    for piece in broad.pieces().iter().filter(|piece| is_long(piece) && hugs_border(&broad, piece)) {
        table.fill(piece, true);
    }
    let mut table = table.dilated(3);
    // The table's own pale patches are far smaller than a sheet.
    for patch in table.map(|is_table| !is_table).pieces() {
        table.fill(&patch, patch.len() < broad.cells.len() / 50);
    }
    table
}
