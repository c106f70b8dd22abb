//! Solid patches of ink: those too broad for the pen, and too short or uneven to be a broader pen's line.

use std::collections::HashSet;

use glam::IVec2;

use super::grid::{AROUND, Grid, quantile};
use super::mask::{Mask, extent};

/// Two lines side by side are twice as deep as one. A blot is deeper than this many.
const DEEPER: f32 = 2.3;
/// Nor is it shallower than this share of the longer side, where a fine pen has only gone over its line.
const MIN_DEPTH: f32 = 0.005;
/// A patch as deep as this share of the longer side is a blot if it is deeper than [`CROSSING`] lines.
const BOLD_DEPTH: f32 = 0.025;
/// Where two lines cross squarely the ink is 1.41 times as deep, and more as they slant.
const CROSSING: f32 = 1.8;
/// A long patch on a line is the pen going back over it, unless it is deeper than this many of that line.
const GONE_OVER: f32 = 3.3;
/// A broad line is at least this many times as long as it is wide.
const LINE_WIDTHS: f32 = 4.0;

/// The blots among the `ink`, which has these `depths` and this `skeleton`.
pub fn blots(ink: &Mask, depths: &Grid<f32>, skeleton: &Mask, pen_radius: f32) -> Mask {
    let [slight, bold] = [MIN_DEPTH, BOLD_DEPTH].map(|share| share * ink.size.max_element() as f32);
    let least = bold.clamp(CROSSING * pen_radius, DEEPER * pen_radius).max(slight).max(4.0);
    let mut blots = Mask::new(ink.size);
    let is_line = |piece: &[IVec2]| {
        let spine = piece.iter().filter(|&&pixel| skeleton.get(pixel)).map(|&pixel| depths.get(pixel));
        let [usual, deepest] = [0.5, 1.0].map(|share| quantile(spine.clone(), share));
        let widths = piece.len() as f32 / (2.0 * usual).powi(2);
        let deeper = match widths {
            _ if deepest > bold => CROSSING,
            ..1.6 => DEEPER,
            _ => GONE_OVER,
        };
        (usual > 0.6 * deepest && widths > LINE_WIDTHS && deepest < bold.max(DEEPER * pen_radius))
            || (usual > 0.8 * deepest && widths > LINE_WIDTHS)
            || deepest < deeper * depth_of_lines_from(piece, skeleton, depths, 4 * least as usize)
    };
    let cores = depths.map(|depth| depth > least);
    if cores.cells.contains(&true) {
        // Depths count the picture's border as a core, so the cores are given a margin.
        let margin = least as i32 + 3;
        let from_cores = Mask::from_fn(ink.size + 2 * margin, |pixel| !cores.get(pixel - margin)).depths();
        let broad = Mask::from_fn(ink.size, |pixel| ink.get(pixel) && from_cores.get(pixel + margin) <= least + 1.0);
        broad.pieces().iter().filter(|piece| !is_line(piece)).for_each(|piece| blots.fill(piece, true));
    }
    let near_blots = blots.dilated((1.5 * least) as i32);
    for piece in ink.zip(&blots, |is_ink, is_blot| is_ink && !is_blot).pieces() {
        let touching = piece.iter().filter(|&&pixel| AROUND.iter().any(|&step| blots.get(pixel + step))).count();
        let deepest = piece.iter().map(|&pixel| depths.get(pixel)).fold(0.0, f32::max);
        let is_blot = match touching {
            // A corner or a tuft is no longer than it is wide at its root.
            1.. => piece.len() < touching * touching && piece.iter().all(|&pixel| near_blots.get(pixel)),
            // Where there is nothing else, a blot is taken for the pen. It is still no line.
            0 => deepest > 4.0 && extent(&piece) < 4.0 * deepest && !is_dot(&piece, deepest, pen_radius, ink),
        };
        blots.fill(&piece, is_blot);
    }
    blots
}

/// The depth of the lines that leave a patch, over their first `steps`. It is zero if there are none.
fn depth_of_lines_from(patch: &[IVec2], skeleton: &Mask, depths: &Grid<f32>, steps: usize) -> f32 {
    let (mut passed, mut outside) = (HashSet::<IVec2>::from_iter(patch.iter().copied()), Vec::new());
    let mut front: Vec<_> = patch.iter().copied().filter(|&pixel| skeleton.get(pixel)).collect();
    for _ in 0..steps {
        let around = front.iter().flat_map(|&pixel| AROUND.map(|step| pixel + step));
        front = around.filter(|&next| skeleton.get(next) && passed.insert(next)).collect();
        outside.extend(front.iter().map(|&pixel| depths.get(pixel)));
    }
    quantile(outside, 0.6)
}

/// Whether a short mark is one that the pen could make with a touch.
fn is_dot(piece: &[IVec2], deepest: f32, pen_radius: f32, ink: &Mask) -> bool {
    // No pen is wider than a tenth of the page.
    let is_pen = 20.0 * pen_radius < ink.size.max_element() as f32;
    is_pen && deepest < 1.4 * pen_radius && (piece.len() as f32) < 8.0 * deepest * deepest
}
