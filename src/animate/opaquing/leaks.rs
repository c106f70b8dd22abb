//! Tells the artist where a seed's colour leaks out, and which seeds share a region.

use kurbo::Point;

use super::flat_fills::FlatFills;
use super::gaps::Bridge;
use super::map::FaceMap;
use super::{FLATNESS, USUAL_GAP, on_page};
use crate::cel::drawing::Drawing;

/// An opening wider than this share of the page's longer side is not reported as a gap.
const WIDEST: f64 = 0.25;

/// The ends of the gaps that must be closed to enclose a seed that escapes. Ever wider gaps are bridged until the seed
/// is enclosed.
pub fn leaks(drawing: &Drawing, gap: Option<f64>, seed: Point) -> Vec<[Point; 2]> {
    let (side, seed) = (drawing.page.size().max_side(), on_page(drawing, seed));
    let (flat_fills, gap) = (FlatFills::new(drawing, FLATNESS * side), gap.unwrap_or(USUAL_GAP * side));
    let wider = std::iter::successors(Some(1.6 * gap.max(0.002 * side)), |gap| Some(1.6 * gap))
        .take_while(|&gap| gap < WIDEST * side);
    let mut enclosing = wider
        .map(|gap| FaceMap::new(drawing, &flat_fills, gap, &[seed], &[]))
        .filter_map(|map| Some((map.face_at(seed)?, map)));
    let Some((face, map)) = enclosing.next() else { return Vec::new() };
    let ends = |bridge: Bridge| [bridge.from, bridge.to].map(|at| drawing.page.origin() + (at.x, at.y));
    let mut open: Vec<_> = map.bridges(face).filter(|bridge| bridge.open > gap).map(ends).collect();
    // Wide bridges also cross corners and necks, but a leak is most often where the pen was lifted.
    let lifts: Vec<_> =
        drawing.strokes.iter().filter(|stroke| !stroke.closed).flat_map(|stroke| stroke.ends()).collect();
    let lifted = |ends: &[Point; 2]| {
        ends.iter().filter(|end| lifts.iter().any(|lift| lift.distance(**end) < 1e-3 * side)).count()
    };
    let most = open.iter().map(lifted).max();
    open.retain(|ends| Some(lifted(ends)) == most);
    open
}

/// The indices of those `others` that are in the same region as `seed`.
pub fn rivals(drawing: &Drawing, gap: Option<f64>, seed: Point, others: &[Point]) -> Vec<usize> {
    let side = drawing.page.size().max_side();
    let meant: Vec<_> = others.iter().chain([&seed]).map(|&at| on_page(drawing, at)).collect();
    let map =
        FaceMap::new(drawing, &FlatFills::new(drawing, FLATNESS * side), gap.unwrap_or(USUAL_GAP * side), &meant, &[]);
    let face = map.face_at(meant[others.len()]);
    (0..others.len()).filter(|&other| face.is_some() && map.face_at(meant[other]) == face).collect()
}
