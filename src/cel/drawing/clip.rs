//! Cutting strokes to a region: an SVG's clip paths, and its page.

use kurbo::{BezPath, Line, ParamCurve, ParamCurveExtrema, PathEl, PathSeg, Point, Rect, Shape};

use super::Stroke;

/// The union of some filled outlines. Strokes are cut at its edge and keep their curves.
#[derive(Debug, Default)]
pub struct ClipRegion {
    outlines: Vec<ClipOutline>,
}

#[derive(Debug)]
struct ClipOutline {
    edges: Vec<Line>,
    bounds: Rect,
    even_odd: bool,
}

/// Which side of a region's edge to keep.
#[derive(Clone, Copy, Debug)]
enum KeptSide {
    /// The inside and the edge itself, since art is often clipped to its own outline.
    Inside,
    /// The inside without the edge.
    WellInside,
    /// The outside and the edge of each outline, except where that edge is well inside another outline.
    Outside,
}

impl ClipOutline {
    /// For `point` and four points just around it, whether each is inside.
    fn probe(&self, point: Point) -> impl Iterator<Item = bool> {
        let slack = self.bounds.size().max_side() * 5e-4;
        let nudges = [(0.0, 0.0), (slack, slack), (-slack, slack), (slack, -slack), (-slack, -slack)];
        nudges.into_iter().map(move |nudge| self.contains(point + nudge))
    }

    fn contains(&self, point: Point) -> bool {
        if !self.bounds.contains(point) {
            return false;
        }
        let crossing = |edge: &Line| {
            let side = (edge.p1 - edge.p0).cross(point - edge.p0);
            match (edge.p0.y <= point.y, edge.p1.y <= point.y) {
                (true, false) if side > 0.0 => 1,
                (false, true) if side < 0.0 => -1,
                _ => 0,
            }
        };
        let winding: i32 = self.edges.iter().map(crossing).sum();
        if self.even_odd { winding % 2 != 0 } else { winding != 0 }
    }
}

impl ClipRegion {
    pub fn from_rect(rect: Rect) -> Self {
        let mut window = Self::default();
        window.add(&rect.to_path(1.0), false);
        window
    }

    /// Adds the inside of `outline` to the region.
    pub fn add(&mut self, outline: &BezPath, even_odd: bool) {
        let bounds = outline.bounding_box();
        let mut edges = Vec::new();
        let (mut start, mut pen) = (Point::ZERO, Point::ZERO);
        kurbo::flatten(outline, (bounds.size().max_side() * 2e-4).max(1e-9), |element| {
            let to = if let PathEl::LineTo(to) = element { to } else { start };
            edges.extend((pen != to).then(|| Line::new(pen, to)));
            pen = to;
            if let PathEl::MoveTo(to) = element {
                (start, pen) = (to, to);
            }
        });
        edges.extend((pen != start).then(|| Line::new(pen, start)));
        self.outlines.push(ClipOutline { edges, bounds, even_odd });
    }

    /// The number of edges, which is the cost of cutting each segment of a stroke.
    pub fn edge_count(&self) -> usize {
        self.outlines.iter().map(|pane| pane.edges.len()).sum()
    }

    fn has(&self, point: Point, side: KeptSide) -> bool {
        match side {
            KeptSide::Inside => self.outlines.iter().any(|pane| pane.probe(point).any(|inside| inside)),
            KeptSide::WellInside => self.outlines.iter().any(|pane| pane.probe(point).all(|inside| inside)),
            KeptSide::Outside => !self.has(point, KeptSide::WellInside),
        }
    }

    /// The parameters at which `segment` crosses an edge, in order, with 0 and 1 added at the ends.
    fn crossings(&self, segment: PathSeg) -> Vec<f64> {
        let bounds = ParamCurveExtrema::bounding_box(&segment);
        let edges = self.outlines.iter().filter(|pane| pane.bounds.overlaps(bounds)).flat_map(|pane| &pane.edges);
        let near = edges.filter(|edge| Rect::from_points(edge.p0, edge.p1).overlaps(bounds));
        let hits = near.flat_map(|edge| segment.intersect_line(*edge)).map(|hit| hit.segment_t);
        let mut crossings: Vec<_> = hits.filter(|t| (1e-6..1.0 - 1e-6).contains(t)).chain([0.0, 1.0]).collect();
        crossings.sort_by(f64::total_cmp);
        crossings.dedup_by(|a, b| (*a - *b).abs() < 1e-7);
        crossings
    }

    /// The pieces of `stroke` that lie inside.
    pub fn cut(&self, stroke: Stroke) -> Vec<Stroke> {
        self.keep(stroke, KeptSide::Inside)
    }

    /// The pieces of `stroke` that lie inside, leaving out any that run along the edge.
    pub fn cut_short(&self, stroke: Stroke) -> Vec<Stroke> {
        self.keep(stroke, KeptSide::WellInside)
    }

    /// The pieces of `stroke` that lie outside, or along the edge.
    pub fn hide(&self, stroke: Stroke) -> Vec<Stroke> {
        self.keep(stroke, KeptSide::Outside)
    }

    /// The pieces of one of the region's own outlines that no other outline covers.
    pub fn uncovered(&self, outline: Stroke) -> Vec<Stroke> {
        if self.outlines.len() > 1 { self.hide(outline) } else { vec![outline] }
    }

    fn keep(&self, stroke: Stroke, side: KeptSide) -> Vec<Stroke> {
        if stroke.curve.elements().len() == 1 {
            return if self.has(stroke.ends()[0], side) { vec![stroke] } else { Vec::new() };
        }
        let mut runs: Vec<Vec<PathSeg>> = vec![Vec::new()];
        for segment in stroke.curve.segments() {
            for span in self.crossings(segment).windows(2) {
                let piece = segment.subsegment(span[0]..span[1]);
                match runs.last_mut() {
                    Some(run) if self.has(piece.eval(0.5), side) => run.push(piece),
                    _ => runs.push(Vec::new()),
                }
            }
        }
        if runs.len() == 1 {
            return vec![stroke];
        }
        if stroke.closed {
            let first = runs.remove(0);
            runs.last_mut().into_iter().for_each(|last| last.extend(&first));
        }
        let piece = |run: &Vec<PathSeg>| {
            let start = PathEl::MoveTo(run.first()?.start());
            let curve = std::iter::once(start).chain(run.iter().map(PathSeg::as_path_el)).collect();
            Some(Stroke { curve, closed: false, name: stroke.name.clone(), ..stroke })
        };
        runs.iter().filter_map(piece).collect()
    }
}
