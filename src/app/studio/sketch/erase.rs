//! The eraser. Ink is cut where the eraser passes and keeps its curves, and a fill loses the area that it covers.

use i_overlay::core::fill_rule::FillRule;
use i_overlay::core::overlay_rule::OverlayRule;
use i_overlay::float::single::SingleFloatOverlay;
use kurbo::{BezPath, Line, ParamCurve, ParamCurveNearest, PathEl, PathSeg, Point, Rect, Shape as _, Vec2};

use super::{Sketch, SketchItem, goes_on};
use crate::cel::drawing::{Outline, Shape, ShapeGroup, ShapeKind, Stroke};

/// The area that one straight move of the eraser covers: everything within `radius` of `line`.
struct EraserStroke {
    line: Line,
    radius: f64,
}

impl EraserStroke {
    fn covers(&self, at: Point) -> bool {
        self.line.nearest(at, 0.0).distance_sq < self.radius * self.radius
    }

    fn bounds(&self) -> Rect {
        Rect::from_points(self.line.p0, self.line.p1).inflate(self.radius, self.radius)
    }

    /// The ranges of a segment's parameter that the eraser does not cover.
    fn spared(&self, segment: PathSeg) -> Vec<[f64; 2]> {
        let bounds = segment.bounding_box();
        let steps = if bounds.overlaps(self.bounds()) {
            (8.0 * bounds.size().max_side() / self.radius).clamp(4.0, 8192.0) as u32
        } else {
            1
        };
        let is_covered = |t: f64| self.covers(segment.eval(t));
        let mut turns = Vec::from_iter((!is_covered(0.0)).then_some(0.0));
        for [mut early, mut late] in
            (0..steps).map(|step| [step, step + 1].map(|step| f64::from(step) / f64::from(steps)))
        {
            if is_covered(early) != is_covered(late) {
                for _ in 0..12 {
                    let middle = early.midpoint(late);
                    *(if is_covered(middle) == is_covered(early) { &mut early } else { &mut late }) = middle;
                }
                turns.push(early.midpoint(late));
            }
        }
        turns.push(1.0);
        turns.as_chunks().0.into()
    }

    /// The pieces that are left of an outline, or `None` if the eraser does not touch it.
    fn cut(&self, outline: &Outline) -> Option<Vec<Outline>> {
        if let [PathEl::MoveTo(dot)] = outline.curve.elements() {
            return self.covers(*dot).then(Vec::new);
        }
        let (mut pieces, mut is_drawing, mut is_whole) = (Vec::<BezPath>::new(), false, true);
        for segment in outline.curve.segments() {
            let spared = self.spared(segment);
            is_whole &= spared == [[0.0, 1.0]];
            for &[from, to] in &spared {
                let part = if [from, to] == [0.0, 1.0] { segment } else { segment.subsegment(from..to) };
                match pieces.last_mut().filter(|_| is_drawing && from == 0.0) {
                    Some(piece) => piece.push(part.as_path_el()),
                    None => pieces.push([PathEl::MoveTo(part.start()), part.as_path_el()].into_iter().collect()),
                }
            }
            is_drawing = spared.last().is_some_and(|&[_, to]| to == 1.0);
        }
        // A closed outline is not broken where it starts, so its first piece is joined on to its last.
        if outline.closed && is_drawing && pieces.len() > 1 {
            let first = pieces.remove(0);
            pieces.last_mut()?.extend(first.iter().skip(1));
        }
        (!is_whole).then(|| pieces.into_iter().map(|curve| Outline { curve, closed: false }).collect())
    }

    fn bite(&self, outlines: &[Outline], even_odd: bool) -> Vec<Outline> {
        let polygon = |outline: &Outline| {
            let mut points = Vec::new();
            kurbo::flatten(&outline.curve, self.radius / 100.0, |element| {
                points.extend(element.end_point().map(|at| [at.x, at.y]))
            });
            points
        };
        let heading = (self.line.p1 - self.line.p0).angle();
        let rim = |(end, first): (Point, f64)| {
            (0..=12).map(move |step| {
                end + Vec2::from_angle(heading + (first + f64::from(step) / 12.0) * std::f64::consts::PI) * self.radius
            })
        };
        let rub: Vec<_> =
            [(self.line.p1, -0.5), (self.line.p0, 0.5)].into_iter().flat_map(rim).map(|at| [at.x, at.y]).collect();
        let rule = if even_odd { FillRule::EvenOdd } else { FillRule::NonZero };
        let left = Vec::from_iter(outlines.iter().map(polygon)).overlay(&rub, OverlayRule::Difference, rule);
        let ring = |points: Vec<[f64; 2]>| {
            Stroke::through(points.iter().chain(points.first()).map(|&[x, y]| Point::new(x, y))).curve
        };
        left.into_iter().flatten().map(|points| Outline { curve: ring(points), closed: true }).collect()
    }

    /// A picture with the eraser's stroke taken out of its clip. It is given a clip if it has none.
    fn clipped(&self, shape: &Shape) -> Shape {
        let (parent, opacity, (outlines, even_odd)) = match shape.group.as_deref() {
            Some(ShapeGroup { parent, opacity, clip: Some(clip) }) => (parent.clone(), *opacity, clip.clone()),
            _ => {
                let curve = shape.reach().unwrap_or_default().to_path(1.0);
                (shape.group.clone(), 1.0, (vec![Outline { curve, closed: true }], false))
            }
        };
        let group = ShapeGroup { parent, opacity, clip: Some((self.bite(&outlines, even_odd), even_odd)) };
        Shape { group: Some(group.into()), ..shape.clone() }
    }

    /// What is left of an item, or `None` if the eraser does not touch it.
    fn erase(&self, figure: &SketchItem) -> Option<Vec<SketchItem>> {
        figure.bounds().filter(|bounds| bounds.overlaps(self.bounds()))?;
        let (mut shapes, mut is_touched) = (Vec::new(), false);
        for shape in figure.0.iter() {
            let cuts: Vec<_> = shape.outlines.iter().map(|outline| self.cut(outline)).collect();
            let is_inside = || SketchItem([shape.clone()].into()).is_at(self.line.p1, 0.0);
            let is_hit =
                cuts.iter().any(Option::is_some) || matches!(shape.tool, ShapeKind::Fill { .. }) && is_inside();
            if let ShapeKind::Picture { .. } = shape.tool {
                let is_hit = is_hit || is_inside();
                is_touched |= is_hit;
                shapes.push(if is_hit { self.clipped(shape) } else { shape.clone() });
                continue;
            }
            let outlines = match shape.tool {
                ShapeKind::Fill { even_odd } if is_hit => self.bite(&shape.outlines, even_odd),
                _ => cuts
                    .into_iter()
                    .zip(shape.outlines.iter())
                    .flat_map(|(cut, old)| cut.unwrap_or_else(|| vec![old.clone()]))
                    .collect(),
            };
            is_touched |= is_hit;
            shapes.extend((!outlines.is_empty()).then(|| Shape { outlines: outlines.into(), ..shape.clone() }));
        }
        if !figure.0.iter().all(|shape| matches!(shape.tool, ShapeKind::Ink(_)) && shape.outlines.len() == 1) {
            return is_touched.then(|| Vec::from_iter((!shapes.is_empty()).then(|| SketchItem(shapes.into()))));
        }
        // The pieces of a cut line become separate items, so that each can be selected alone.
        let apart = |shape: &Shape| {
            Vec::from_iter(shape.outlines.iter().map(|own| Shape { outlines: [own.clone()].into(), ..shape.clone() }))
        };
        is_touched.then(|| {
            Vec::from_iter(shapes.iter().flat_map(apart))
                .chunk_by(goes_on)
                .map(|shapes| SketchItem(shapes.into()))
                .collect()
        })
    }
}

impl Sketch {
    /// The sketch after the eraser has moved straight from one point to another, or `None` if it touched nothing.
    pub fn erased(&self, [from, to]: [Point; 2], radius: f64) -> Option<Self> {
        let rub = EraserStroke { line: Line::new(from, to), radius };
        let left: Vec<_> = self.figures.iter().map(|figure| rub.erase(figure)).collect();
        left.iter()
            .any(Option::is_some)
            .then(|| self.changed(|index, old| left[index].clone().unwrap_or_else(|| vec![old.clone()])))
    }
}
