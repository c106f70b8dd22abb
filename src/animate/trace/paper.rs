//! Estimates how the paper would look with nothing drawn on it, and finds the table round it.
//!
//! The estimate is the picture's morphological closing: every dark mark narrower than a window is filled from its
//! sides. A blur would smear a shadow's edge into a line, and let thick ink darken its own paper.

use std::collections::VecDeque;

use glam::{IVec2, Vec3};

use super::grid::{AROUND, Grid, RgbaGrid, pixels, quantile};
use super::mask::Mask;

/// The paper is estimated on a grid about this many cells long. Many more cells cost time and follow the grain; far
/// fewer smear the edges of shadows.
const CELLS: i32 = 400;
/// The window's radius, as a share of the longer side. If it is too small, broad lines pass for paper (an icon's line
/// is a twelfth of that side wide). If it is too large, narrow shadows pass for ink.
const WINDOW: f32 = 0.08;
/// The least share of the usual paper's light that a shadow reflects. Anything darker is ink or table. A higher value
/// takes deep shadows for those, and a lower one takes broad grey ink for shaded paper.
const DEEPEST_SHADOW: f32 = 0.45;
/// The most that a shadow dims one channel more than another, as a share of the usual paper's light. A lower value
/// takes coloured lighting for ink or table, and a higher one takes broad patches of colour for paper.
const STRONGEST_TINT: f32 = 0.3;
/// A mark with more than this share of its rim on the picture's border lies round the paper, not on it. A lower value
/// discards lines that run off the picture, and a higher one traces the table.
const BORDER_SHARE: f32 = 0.25;

/// The estimate of the bare paper, on a smaller grid than the picture's.
pub struct Paper {
    /// The paper's red, green and blue, as sRGB codes from 0 to 255.
    pub channels: [Grid<f32>; 3],
    /// One on the table beyond the paper, and zero elsewhere.
    pub table: Grid<f32>,
}

/// One channel of a premultiplied pixel after it is composited over white.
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

/// The morphological closing of one channel, which removes the dark marks that are narrower than the window.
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
        // The picture is at least halved, so that each cell averages some of the grain away.
        let small = picture.reduced((picture.size.max_element() / CELLS).max(2));
        let seen = [0, 1, 2].map(|channel| small.map(|pixel| on_white(pixel, channel)));
        let mut channels = seen.each_ref().map(closed);
        // The usual paper is the upper quartile of the central two thirds of each side. A wider area takes in the
        // table, a lower quantile picks blots and shadows, and a higher one picks glare.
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
        // A blot that is wider than the window has paper under it too. It is grown by 2 cells: with less, its blurred
        // rim is copied inwards as paper, and with much more, the shading near it is lost.
        let covered = unlike_paper(&channels).dilated(2);
        channels.iter_mut().for_each(|channel| fill_from_sides(channel, covered.clone()));
        Self { channels, table: table(&unlike_paper(&seen)).map(f32::from) }
    }
}

/// Finds the table: the broad pieces of `unlike_paper` that lie along the picture's border.
fn table(unlike_paper: &Mask) -> Mask {
    // Opening by 1 cell parts the table from lines under 3 cells wide that run off the paper. A larger radius would
    // also remove a thin strip of table.
    let (broad, mut table) = (unlike_paper.opened(1), Mask::new(unlike_paper.size));
    // A table has more cells on the border than a sixth of the shorter side. A smaller share takes a blot at the border
    // for a table, and a larger one misses a table that shows only in a corner.
    let is_long = |piece: &[IVec2]| {
        piece.iter().filter(|&&cell| broad.is_at_border(cell)).count() as i32 > broad.size.min_element() / 6
    };
    for piece in broad.pieces().iter().filter(|piece| is_long(piece) && hugs_border(&broad, piece)) {
        table.fill(piece, true);
    }
    // Growing it by 3 cells covers the sheet's blurred edge, which would be traced. More erases lines near that edge.
    let mut table = table.dilated(3);
    // A pale patch under a fiftieth of the picture's area is part of the table. A larger share could swallow a small
    // sheet, and a smaller one takes the table's pattern for paper.
    for patch in table.map(|is_table| !is_table).pieces() {
        table.fill(&patch, patch.len() < broad.cells.len() / 50);
    }
    table
}
