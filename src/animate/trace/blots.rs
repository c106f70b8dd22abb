//! Finds blots: patches of ink that are too broad for the pen, and too short or uneven to be a broader pen's line.

use std::collections::HashSet;

use glam::IVec2;

use super::grid::{AROUND, Grid, quantile};
use super::mask::{Mask, extent};

/// Ink can be a blot if it is this many times as deep as a line. Two lines side by side are twice as deep as one, so a
/// value under 2 makes blots of them. A much larger value turns small blots into strokes.
const DEEPER: f32 = 2.3;
/// The least depth of a blot, as a share of the longer side. A lower value makes blots where a fine pen has only gone
/// over its line, and a higher one turns small blots into strokes.
const MIN_DEPTH: f32 = 0.005;
/// A patch deeper than this share of the longer side need only be [`CROSSING`] times as deep as a line. A lower value
/// makes blots of doubled lines, and a higher one misses the blots in a drawing with a bold pen.
const BOLD_DEPTH: f32 = 0.025;
/// A blot's core is at least this many times as deep as a line. Ink is 1.41 times as deep where two lines cross
/// squarely, and more as they slant, so a lower value makes blots of crossings. It must not exceed [`DEEPER`].
const CROSSING: f32 = 1.8;
/// A long patch on a line is the pen going back over it, unless it is this many times as deep as that line. A lower
/// value makes blots of redrawn lines, and a higher one turns long blots into strokes.
const GONE_OVER: f32 = 3.3;
/// A broad line is more than this many times as long as it is wide. A lower value turns oval blots into strokes, and a
/// higher one makes blots of short, broad strokes.
const LINE_WIDTHS: f32 = 4.0;

/// The blots among the `ink`, which has these `depths` and this `skeleton`.
pub fn blots(ink: &Mask, depths: &Grid<f32>, skeleton: &Mask, pen_radius: f32) -> Mask {
    let [slight, bold] = [MIN_DEPTH, BOLD_DEPTH].map(|share| share * ink.size.max_element() as f32);
    // This is the depth that a blot's core must exceed. It is never under 4 pixels, where blur alone could thicken a
    // fine line that much. A higher floor loses small blots.
    let least = bold.clamp(CROSSING * pen_radius, DEEPER * pen_radius).max(slight).max(4.0);
    let mut blots = Mask::new(ink.size);
    let is_line = |piece: &[IVec2]| {
        let spine = piece.iter().filter(|&&pixel| skeleton.get(pixel)).map(|&pixel| depths.get(pixel));
        let [usual, deepest] = [0.5, 1.0].map(|share| quantile(spine.clone(), share));
        let widths = piece.len() as f32 / (2.0 * usual).powi(2);
        // A patch under 1.6 widths long is round, and so is not a line that was gone over. A higher limit makes blots
        // of short redrawn stretches, and a lower one misses dots on a line.
        let deeper = match widths {
            _ if deepest > bold => CROSSING,
            ..1.6 => DEEPER,
            _ => GONE_OVER,
        };
        // A long patch is a line if its median depth is over 60% of its greatest, or 80% if it is very deep. Lower
        // shares take tapering blots for lines, and higher ones make blots of uneven lines. A patch is also a line if
        // it is not much deeper than the lines that leave it. Those are followed for 4 core depths: a shorter way
        // measures only the patch's own taper, and a longer one reaches other lines.
        (usual > 0.6 * deepest && widths > LINE_WIDTHS && deepest < bold.max(DEEPER * pen_radius))
            || (usual > 0.8 * deepest && widths > LINE_WIDTHS)
            || deepest < deeper * depth_of_lines_from(piece, skeleton, depths, 4 * least as usize)
    };
    let cores = depths.map(|depth| depth > least);
    if cores.cells.contains(&true) {
        // `depths` would count the picture's border as a core, so the grid is padded to put the border out of reach.
        let margin = least as i32 + 3;
        let from_cores = Mask::from_fn(ink.size + 2 * margin, |pixel| !cores.get(pixel - margin)).depths();
        // Each core is grown back to the ink's edge, plus 1 pixel for rounding. More would eat into attached lines.
        let broad = Mask::from_fn(ink.size, |pixel| ink.get(pixel) && from_cores.get(pixel + margin) <= least + 1.0);
        broad.pieces().iter().filter(|piece| !is_line(piece)).for_each(|piece| blots.fill(piece, true));
    }
    // A blot's corner sticks out by 1.5 core depths at most. Less leaves corners as strokes; more swallows short lines.
    let near_blots = blots.dilated((1.5 * least) as i32);
    for piece in ink.zip(&blots, |is_ink, is_blot| is_ink && !is_blot).pieces() {
        let touching = piece.iter().filter(|&&pixel| AROUND.iter().any(|&step| blots.get(pixel + step))).count();
        let deepest = piece.iter().map(|&pixel| depths.get(pixel)).fold(0.0, f32::max);
        let is_blot = match touching {
            // A corner or a tuft is no longer than it is wide at its root.
            1.. => piece.len() < touching * touching && piece.iter().all(|&pixel| near_blots.get(pixel)),
            // On a page of nothing but blots, they set the pen's radius, so a lone mark is judged by its shape: a blot
            // is over 4 pixels deep and under 4 depths across. Looser limits make blots of specks and dashes, and
            // tighter ones leave round patches as strokes.
            0 => deepest > 4.0 && extent(&piece) < 4.0 * deepest && !is_dot(&piece, deepest, pen_radius, ink),
        };
        blots.fill(&piece, is_blot);
    }
    blots
}

/// The depth of the lines that leave a patch, over their first `steps` pixels. It is zero if there are none.
fn depth_of_lines_from(patch: &[IVec2], skeleton: &Mask, depths: &Grid<f32>, steps: usize) -> f32 {
    let (mut passed, mut outside) = (HashSet::<IVec2>::from_iter(patch.iter().copied()), Vec::new());
    let mut front: Vec<_> = patch.iter().copied().filter(|&pixel| skeleton.get(pixel)).collect();
    for _ in 0..steps {
        let around = front.iter().flat_map(|&pixel| AROUND.map(|step| pixel + step));
        front = around.filter(|&next| skeleton.get(next) && passed.insert(next)).collect();
        outside.extend(front.iter().map(|&pixel| depths.get(pixel)));
    }
    // The 60th percentile leans to the deeper lines. A low one would measure thin spurs; a high one, the patch's taper.
    quantile(outside, 0.6)
}

/// Whether a short mark is a dot that the pen could make with one touch.
fn is_dot(piece: &[IVec2], deepest: f32, pen_radius: f32, ink: &Mask) -> bool {
    // No pen is wider than a tenth of the longer side. A looser limit takes a lone disc for a dot, and a tighter one
    // makes blots of an icon's dots.
    let is_pen = 20.0 * pen_radius < ink.size.max_element() as f32;
    // A dot is under 1.4 pen radii deep, and its area is under 8 times its depth squared (a disc's is π times). Higher
    // limits take small blots for dots, and lower ones make blots of heavy or smeared dots.
    is_pen && deepest < 1.4 * pen_radius && (piece.len() as f32) < 8.0 * deepest * deepest
}
