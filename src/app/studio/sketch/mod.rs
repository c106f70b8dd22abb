//! A drawing that can be edited. `pen` makes its lines, and `erase` cuts them. It is saved, and read by the rest of the
//! program, as the text of an SVG file.

mod erase;
mod pen;

use std::sync::Arc;

use glam::Affine2;
use kurbo::{Affine, BezPath, ParamCurve, ParamCurveNearest, PathEl, PathSeg, Point, Rect, Shape as _, Vec2};

use super::document::next_serial;
use crate::cel::drawing::{
    Drawing, Nib, Outline, PageMeasure, PageUnit, Paint, Pigment, Shape, ShapeGroup, ShapeKind, box_round,
};
use crate::formats::svg::SvgWriter;
use crate::scene::Unsaved;
pub use pen::PenSmoother;

/// Shapes that are selected together: a pen line, whose width may change from shape to shape, or a fill with its ink.
#[derive(Clone, Debug)]
pub struct SketchItem(pub Arc<[Shape]>);

/// An editable drawing. Each change makes a new sketch, which shares the unchanged items with the old one.
#[derive(Debug)]
pub struct Sketch {
    pub page: Rect,
    pub unit: PageUnit,
    /// The items, in the order in which they are painted.
    pub figures: Vec<SketchItem>,
    serial: u64,
}

fn ends(shape: &Shape) -> Option<[Point; 2]> {
    let [only] = &shape.outlines[..] else { return None };
    Some([only.curve.elements().first()?.end_point()?, only.curve.elements().last()?.end_point()?])
}

/// Whether `next` continues the same line as `shape`, at another width.
fn goes_on(shape: &Shape, next: &Shape) -> bool {
    let meets = ends(shape).zip(ends(next)).is_some_and(|([_, end], [start, _])| end == start);
    matches!((shape.tool, next.tool), (ShapeKind::Ink(a), ShapeKind::Ink(b)) if a != b)
        && shape.paint == next.paint
        && meets
}

fn ink(curve: BezPath, closed: bool, width: f64, colour: [u8; 3]) -> Shape {
    Shape {
        number: 0,
        outlines: [Outline { curve, closed }].into(),
        tool: ShapeKind::Ink(Nib::round(width as f32)),
        paint: Paint::flat(Pigment::Art(colour)),
        opacity: 1.0,
        group: None,
        is_cropped: false,
    }
}

fn moved_outlines(outlines: &[Outline], by: Affine) -> Vec<Outline> {
    outlines.iter().map(|outline| Outline { curve: by * &outline.curve, ..*outline }).collect()
}

/// The group with its clip paths, and those of its parents, moved by `by`, so that they follow what they clip.
fn moved_group(group: Option<&Arc<ShapeGroup>>, by: Affine) -> Option<Arc<ShapeGroup>> {
    let group = group?;
    if std::iter::successors(Some(group), |group| group.parent.as_ref()).all(|group| group.clip.is_none()) {
        return Some(group.clone());
    }
    let clip = group.clip.as_ref().map(|(outlines, even_odd)| (moved_outlines(outlines, by), *even_odd));
    Some(ShapeGroup { parent: moved_group(group.parent.as_ref(), by), opacity: group.opacity, clip }.into())
}

/// Appends a segment to `curve`, with the part within `radius` of `grip` pulled along. The pull is the whole of `by` at
/// `grip`, and falls to nothing at `radius`.
fn pull(segment: PathSeg, grip: Point, by: Vec2, radius: f64, curve: &mut BezPath) {
    let bounds = segment.bounding_box();
    if !bounds.inflate(radius, radius).contains(grip) {
        curve.push(segment.as_path_el());
    } else if bounds.size().max_side() > radius / 2.0 {
        [0.0..0.5, 0.5..1.0].into_iter().for_each(|half| pull(segment.subsegment(half), grip, by, radius, curve));
    } else {
        let cubic = match segment {
            PathSeg::Line(line) => kurbo::CubicBez::new(line.p0, line.eval(1.0 / 3.0), line.eval(2.0 / 3.0), line.p1),
            _ => segment.to_cubic(),
        };
        let [first, second, end] = [cubic.p1, cubic.p2, cubic.p3].map(|at| pulled(at, grip, by, radius));
        curve.curve_to(first, second, end);
    }
}

pub fn pulled(at: Point, grip: Point, by: Vec2, radius: f64) -> Point {
    at + by * (1.0 - at.distance_squared(grip) / (radius * radius)).max(0.0).powi(2)
}

impl SketchItem {
    pub fn line(ends: [Point; 2], width: f64, colour: [u8; 3]) -> Self {
        Self([ink(kurbo::Line::new(ends[0], ends[1]).to_path(0.0), false, width, colour)].into())
    }

    pub fn ellipse(within: Rect, width: f64, colour: [u8; 3]) -> Self {
        let mut curve = kurbo::Circle::new(Point::ZERO, 1.0).to_path(1e-3);
        curve.pop();
        curve.apply_affine(
            Affine::scale_non_uniform(within.width() / 2.0, within.height() / 2.0)
                .then_translate(within.center().to_vec2()),
        );
        Self([ink(curve, true, width, colour)].into())
    }

    pub fn curves(&self) -> impl Iterator<Item = &BezPath> {
        self.0.iter().flat_map(|shape| shape.outlines.iter().map(|outline| &outline.curve))
    }

    pub fn bounds(&self) -> Option<Rect> {
        self.curves().map(box_round).reduce(|a, b| a.union(b))
    }

    /// The point on the item's curves that is nearest to `at`.
    pub fn nearest(&self, at: Point) -> Option<Point> {
        let starts = self.curves().filter_map(|curve| curve.elements().first()?.end_point());
        let along = self.curves().flat_map(BezPath::segments).map(|segment| segment.eval(segment.nearest(at, 1e-3).t));
        starts.chain(along).min_by(|a, b| a.distance(at).total_cmp(&b.distance(at)))
    }

    /// Whether the item's ink or fill comes within `reach` of a point.
    pub fn is_at(&self, at: Point, reach: f64) -> bool {
        let width = |shape: &Shape| if let ShapeKind::Ink(nib) = shape.tool { f64::from(nib.width) } else { 0.0 };
        let reach = reach + self.0.iter().map(width).fold(0.0, f64::max) / 2.0;
        let is_inside = |shape: &Shape| {
            let winding = || shape.outlines.iter().map(|outline| outline.curve.winding(at)).sum::<i32>();
            match shape.tool {
                ShapeKind::Fill { even_odd: true } => winding() % 2 != 0,
                ShapeKind::Picture { .. } if shape.may_hide() => shape.reach().is_some_and(|reach| reach.contains(at)),
                ShapeKind::Fill { .. } | ShapeKind::Picture { .. } => winding() != 0,
                ShapeKind::Ink(_) => false,
            }
        };
        self.bounds().is_some_and(|bounds| bounds.inflate(reach, reach).contains(at))
            && (self.0.iter().any(is_inside) || self.nearest(at).is_some_and(|near| near.distance(at) <= reach))
    }

    pub fn colour(&self) -> Option<[u8; 3]> {
        self.0.iter().find_map(|shape| match &shape.paint {
            Paint::Flat(tone) if let Pigment::Art(colour) = tone.pigments[0] => Some(colour),
            _ => None,
        })
    }

    fn map(&self, change: impl Fn(&Shape) -> Shape) -> Self {
        Self(self.0.iter().map(change).collect())
    }

    /// The item transformed by `by`. Its lines keep their width, as they would if an animator redrew it.
    pub fn moved(&self, by: Affine) -> Self {
        self.map(|shape| Shape {
            outlines: moved_outlines(&shape.outlines, by).into(),
            paint: shape.paint.moved(Affine2::from_cols_array(&by.as_coeffs().map(|part| part as f32))),
            group: moved_group(shape.group.as_ref(), by),
            ..shape.clone()
        })
    }

    pub fn inked_wider(&self, ratio: f64) -> Self {
        let wider = |tool| {
            if let ShapeKind::Ink(nib) = tool {
                ShapeKind::Ink(Nib { width: nib.width * ratio as f32, ..nib })
            } else {
                tool
            }
        };
        self.map(|shape| Shape { tool: wider(shape.tool), ..shape.clone() })
    }

    /// The item with its ink in one colour, or its fill if it has no ink.
    pub fn recoloured(&self, colour: [u8; 3]) -> Self {
        let has_ink = self.0.iter().any(|shape| matches!(shape.tool, ShapeKind::Ink(_)));
        self.map(|shape| match (shape.tool, has_ink) {
            (ShapeKind::Ink(_), _) | (ShapeKind::Fill { .. }, false) => {
                Shape { paint: Paint::flat(Pigment::Art(colour)), ..shape.clone() }
            }
            _ => shape.clone(),
        })
    }

    /// The item with its curves near `grip` pulled along. See [`pull`].
    pub fn pulled(&self, grip: Point, by: Vec2, radius: f64) -> Self {
        if self.nearest(grip).is_none_or(|near| near.distance(grip) >= radius) {
            return self.clone();
        }
        let outline = |old: &Outline| {
            let mut curve = BezPath::new();
            curve.move_to(pulled(
                old.curve.elements().first().and_then(PathEl::end_point).unwrap_or_default(),
                grip,
                by,
                radius,
            ));
            old.curve.segments().for_each(|segment| pull(segment, grip, by, radius, &mut curve));
            Outline { curve, ..*old }
        };
        self.map(|shape| Shape { outlines: shape.outlines.iter().map(outline).collect(), ..shape.clone() })
    }
}

impl Sketch {
    pub fn new(page: Rect, figures: Vec<SketchItem>) -> Self {
        Self { page, unit: PageUnit::Unknown, figures, serial: next_serial() }
    }

    /// A sketch of other items on the same page.
    fn of_items(&self, figures: impl Iterator<Item = SketchItem>) -> Self {
        Self { unit: self.unit, ..Self::new(self.page, figures.collect()) }
    }

    pub fn blank([width, height]: [u32; 2]) -> Self {
        Self::new(Rect::new(0.0, 0.0, width.into(), height.into()), Vec::new())
    }

    /// Makes a sketch from `drawing`, which must have been read without cropping it to its page.
    pub fn of(drawing: &Drawing) -> Self {
        let shapes = drawing.shapes();
        let figures = shapes.chunk_by(|shape, next| shape.number == next.number || goes_on(shape, next));
        Self {
            unit: drawing.unit,
            ..Self::new(drawing.page, figures.map(|shapes| SketchItem(shapes.into())).collect())
        }
    }

    pub fn with(&self, more: impl IntoIterator<Item = SketchItem>) -> Self {
        self.of_items(self.figures.iter().cloned().chain(more))
    }

    /// A copy in which each item is replaced by the items that `change` returns for it and its index.
    pub fn changed<F: IntoIterator<Item = SketchItem>>(&self, change: impl Fn(usize, &SketchItem) -> F) -> Self {
        self.of_items(self.figures.iter().enumerate().flat_map(|(index, figure)| change(index, figure)))
    }

    /// The index of the topmost item within `reach` of a point.
    pub fn figure_at(&self, at: Point, reach: f64) -> Option<usize> {
        self.figures.iter().rposition(|figure| figure.is_at(at, reach))
    }

    /// The point of any line that is nearest to `at`, if it is within `reach`.
    pub fn nearest(&self, at: Point, reach: f64) -> Option<Point> {
        let near = self.figures.iter().filter(|figure| figure.is_at(at, reach)).filter_map(|figure| figure.nearest(at));
        near.filter(|near| near.distance(at) <= reach).min_by(|a, b| a.distance(at).total_cmp(&b.distance(at)))
    }
}

impl Unsaved<String> for Sketch {
    fn serial(&self) -> u64 {
        self.serial
    }

    fn contents(&self) -> String {
        let mut writer = SvgWriter::new(self.page, self.unit);
        writer.shapes(self.figures.iter().map(|figure| &*figure.0));
        writer.finish()
    }

    fn measure(&self) -> Option<PageMeasure> {
        Some(PageMeasure { size: self.page.size(), unit: self.unit })
    }
}
