//! Joining and cutting filled outlines, as polygons.

use i_overlay::core::fill_rule::FillRule;
use i_overlay::core::overlay_rule::OverlayRule;
use i_overlay::float::simplify::SimplifyShape;
use i_overlay::float::single::SingleFloatOverlay;
use kurbo::{BezPath, PathEl, Point};

use crate::cel::drawing::Stroke;

/// An outline is flattened to this share of its size.
const FLATNESS: f64 = 2e-5;

/// A filled outline, and whether it has the even-odd rule.
pub type FilledOutline = (BezPath, bool);

/// Closed polygons, which fill by the non-zero rule.
type Polygons = Vec<Vec<[f64; 2]>>;

/// The union of some filled outlines.
fn union(outlines: &[FilledOutline]) -> Polygons {
    let polygons = |(outline, even_odd): &FilledOutline| {
        let (mut polygons, tolerance) = (Polygons::new(), FLATNESS * outline.control_box().size().max_side());
        kurbo::flatten(outline, tolerance.max(1e-9), |element| {
            polygons.extend(matches!(element, PathEl::MoveTo(_)).then(Vec::new));
            polygons.last_mut().into_iter().for_each(|last| last.extend(element.end_point().map(|at| [at.x, at.y])));
        });
        polygons.simplify_shape(if *even_odd { FillRule::EvenOdd } else { FillRule::NonZero }).concat()
    };
    outlines.iter().flat_map(polygons).collect()
}

/// The union of `shown`, cut by the union of `other` as the `rule` says.
fn overlaid(shown: &[FilledOutline], rule: OverlayRule, other: &[FilledOutline]) -> FilledOutline {
    let mut outline = BezPath::new();
    for polygon in union(shown).overlay(&union(other), rule, FillRule::NonZero).concat() {
        outline.extend(Stroke::through(polygon.into_iter().map(|[x, y]| Point::new(x, y))).curve);
        outline.close_path();
    }
    (outline, false)
}

/// What is inside any of `shown` and none of `hidden`.
pub fn without(shown: &[FilledOutline], hidden: &[FilledOutline]) -> FilledOutline {
    overlaid(shown, OverlayRule::Difference, hidden)
}

/// What is inside any of `shown` and also any of `clip`.
pub fn within(shown: &[FilledOutline], clip: &[FilledOutline]) -> FilledOutline {
    overlaid(shown, OverlayRule::Intersect, clip)
}
