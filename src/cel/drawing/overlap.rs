//! Cutting a drawing's lines where its own later fills cover them.

use std::sync::Arc;

use kurbo::{BezPath, Rect, Shape as _};

use super::{ClipRegion, Drawing, Shape, ShapeKind, Stroke};

/// A shape's number, bounds and region, if it is an unclipped fill that has at least `min_opacity` all over.
fn cover(shape: &Shape, min_opacity: f32) -> Option<(u32, Rect, ClipRegion)> {
    let ShapeKind::Fill { even_odd } = shape.tool else { return None };
    let mut groups = std::iter::successors(shape.group.as_deref(), |group| group.parent.as_deref());
    let opacity =
        groups.try_fold(shape.opacity, |opacity, group| group.clip.is_none().then_some(opacity * group.opacity))?;
    let (outline, mut window) =
        (BezPath::from_iter(shape.outlines.iter().flat_map(|own| &own.curve)), ClipRegion::default());
    window.add(&outline, even_odd);
    (opacity * shape.paint.opacities()[0] >= min_opacity).then(|| (shape.number, outline.bounding_box(), window))
}

impl Drawing {
    /// A copy whose lines on the scope are cut where later fills cover them. The paint and the lines that are matched
    /// stay whole. Returns `None` if the cutting costs more than `max_work`, in segments times edges.
    pub fn without_covered_lines(self: &Arc<Self>, min_opacity: f32, max_work: usize) -> Option<Arc<Self>> {
        let shapes = self.shapes();
        let (covers, mut work, mut strokes) =
            (Vec::from_iter(shapes.iter().filter_map(|shape| cover(shape, min_opacity))), 0_usize, Vec::new());
        if covers.is_empty() {
            return Some(self.clone());
        }
        for stroke in &self.strokes {
            let (bounds, mut pieces) = (stroke.curve.control_box().union_pt(stroke.ends()[0]), vec![stroke.clone()]);
            let later = &covers[covers.partition_point(|(number, ..)| *number <= stroke.shape)..];
            work += later.len();
            for (.., window) in later.iter().filter(|(_, reach, _)| reach.overlaps(bounds)) {
                work += window.edge_count() * pieces.iter().map(|piece| piece.curve.elements().len()).sum::<usize>();
                (work <= max_work).then_some(())?;
                pieces = pieces.into_iter().flat_map(|piece: Stroke| window.hide(piece)).collect();
            }
            (work <= max_work).then_some(())?;
            strokes.extend(pieces);
        }
        let covers = covers.iter().map(|(number, ..)| *number).collect();
        Some(Arc::new(Self {
            shapes: Some(shapes.to_vec()),
            uncropped: Some(Self { covers, ..self.whole(false).clone() }.into()),
            unclipped: Some(self.whole(true).clone().into()),
            ..Self::new(self.page, strokes)
        }))
    }
}
