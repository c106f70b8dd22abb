//! Cutting a drawing's lines where its own later fills cover them.

use std::sync::Arc;

use kurbo::{BezPath, Rect, Shape as _};

use super::{Drawing, Shape, Stroke, Tool, Window};

/// As for clipping: segments times edges.
const MOST_WORK: usize = 1_000_000_000;

/// A fill that is at least half opaque all over, and is not clipped.
fn cover(shape: &Shape) -> Option<(u32, Rect, Window)> {
    let Tool::Fill { even_odd } = shape.tool else { return None };
    let mut groups = std::iter::successors(shape.group.as_deref(), |group| group.parent.as_deref());
    let opacity =
        groups.try_fold(shape.opacity, |opacity, group| group.clip.is_none().then_some(opacity * group.opacity))?;
    let (outline, mut window) =
        (BezPath::from_iter(shape.outlines.iter().flat_map(|own| &own.curve)), Window::default());
    window.add(&outline, even_odd);
    (opacity * shape.paint.opacities()[0] >= 0.5).then(|| (shape.number, outline.bounding_box(), window))
}

impl Drawing {
    /// The scope's lines are cut as a clip would cut them, and the paint is left whole. `None` if that is too much work.
    pub fn without_covered_lines(&self) -> Option<Self> {
        let shapes = self.shapes();
        let (covers, mut work) = (Vec::from_iter(shapes.iter().filter_map(cover)), 0_usize);
        let mut cut = |drawing: &Self| {
            let mut strokes = Vec::new();
            for stroke in &drawing.strokes {
                let (bounds, mut pieces) =
                    (stroke.curve.control_box().union_pt(stroke.ends()[0]), vec![stroke.clone()]);
                let later = &covers[covers.partition_point(|(number, ..)| *number <= stroke.shape)..];
                work += later.len();
                for (.., window) in later.iter().filter(|(_, reach, _)| reach.overlaps(bounds)) {
                    work +=
                        window.edge_count() * pieces.iter().map(|piece| piece.curve.elements().len()).sum::<usize>();
                    (work <= MOST_WORK).then_some(())?;
                    pieces = pieces.into_iter().flat_map(|piece: Stroke| window.hide(piece)).collect();
                }
                (work <= MOST_WORK).then_some(())?;
                strokes.extend(pieces);
            }
            Some(Self { shapes: Some(shapes.to_vec()), ..Self::new(self.page, strokes) })
        };
        let uncropped = self.uncropped.as_deref().map_or(Some(None), |whole| cut(whole).map(Some))?.map(Arc::new);
        Some(Self { uncropped, unclipped: Some(self.whole(true).clone().into()), ..cut(self)? })
    }
}
