//! Line drawings, and the cels that are made from them.
//!
//! A [`Drawing`] keeps its curves, as [`Stroke`]s for the scope and [`Shape`]s for colour. A [`Cel`] is flattened to
//! points, with its paint in a [`VectorPaint`], which `editable` turns back into shapes. [`ClipRegion`] cuts strokes, and
//! [`Ranks`] simplifies lines.

mod cel;
mod clip;
mod editable;
mod fit;
mod measure;
mod overlap;
mod paint;
mod picture;
mod polyline;
mod ranks;
mod shape;
mod stroker;
mod vector_paint;
mod wander;

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use glam::Vec2;
use kurbo::{BezPath, PathEl, Point, Rect, Shape as _};
use serde::{Deserialize, Serialize};

pub use cel::{Cel, Line, Pen, PlacedImage};
pub use clip::ClipRegion;
pub use editable::ArtSpace;
pub use fit::fitted;
pub use measure::{PageMeasure, PageUnit};
pub use paint::{Gradient, GradientStop, Paint, Pigment, Spread, Tone};
pub use picture::{Picture, PicturePixels, picture_px_each, rasterise};
pub use polyline::{Polyline, pair_points, signed_area, stretch_within};
pub use ranks::{ErrorStep, Ranks, simplified, step_within};
pub use shape::{Nib, Outline, Shape, ShapeGroup, ShapeKind};
pub use vector_paint::{Area, Mark, MarkRole, PaintExtent, PaintGroup, VectorPaint, bounds, overlap};
pub use wander::wandering_keys;

/// The most that a flattened curve strays on screen.
pub const TOLERANCE_PX: f64 = 0.2;

/// One picture: strokes on a page, in the art's own units with y down.
#[derive(Clone, Debug)]
pub struct Drawing {
    /// The SVG's viewBox.
    pub page: Rect,
    /// The length of the art's unit, if its file gives one.
    pub unit: PageUnit,
    /// The middles of the two outer peg holes, if the drawing is a scan of a punched sheet.
    pub pegs: Option<[Point; 2]>,
    /// The strokes, in drawing order.
    pub strokes: Vec<Stroke>,
    /// The fills and ink to paint, if the strokes' own styles are not enough to describe them.
    pub shapes: Option<Vec<Shape>>,
    /// The same drawing with its strokes left whole where the page's edge cuts them, if it cuts any.
    pub uncropped: Option<Arc<Drawing>>,
    /// The same drawing with its strokes also left whole where clips cut them, if any do. The clips' outlines are
    /// included as strokes whose shape is [`Stroke::CLIP`].
    pub unclipped: Option<Arc<Drawing>>,
    /// The numbers, in order, of the shapes whose fills have yet to hide the earlier lines on the scope.
    pub covers: Vec<u32>,
}

/// One unbroken line of a drawing.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Stroke {
    /// One `MoveTo` and the segments after it. A closed stroke ends where it began, and a dot has no segments.
    pub curve: BezPath,
    pub closed: bool,
    pub style: Style,
    /// The id of the element that it came from.
    pub name: Option<Arc<str>>,
    /// Strokes with the same number are filled together: an outline and its holes.
    pub shape: u32,
    /// Whether it runs off the page, and is yet to be cut there.
    pub is_cropped: bool,
}

/// How a stroke looks in colour.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Style {
    pub ink: Option<Ink>,
    pub fill: Option<Fill>,
}

/// The colour, opacity and width of a stroke's line.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ink {
    pub srgb: [u8; 3],
    pub opacity: f32,
    /// In the art's units.
    pub width: f32,
}

/// The paint inside a shape.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fill {
    pub srgb: [u8; 3],
    pub opacity: f32,
    pub even_odd: bool,
}

impl Style {
    /// A solid black line, one unit wide.
    pub const PLAIN: Self = Self { ink: Some(Ink { srgb: [0; 3], opacity: 1.0, width: 1.0 }), fill: None };

    /// The pen that draws this style. A fill's outline is drawn as a line of no width, as opaque as the fill.
    pub fn pen(&self) -> Pen {
        let fill = self.fill.map(|fill| (fill.srgb, fill.opacity));
        let (srgb, opacity) = self.ink.map(|ink| (ink.srgb, ink.opacity)).or(fill).unwrap_or_default();
        Pen {
            srgb: glam::Vec3::from(srgb.map(f32::from)) / 255.0,
            opacity: opacity.max(fill.map_or(0.0, |(_, opacity)| opacity)),
            width: self.ink.map_or(0.0, |ink| ink.width),
        }
    }
}

impl Stroke {
    /// The shape number of a clip's outline, which has no ink and no fill.
    pub const CLIP: u32 = u32::MAX;

    /// A plain stroke of straight segments, closed if it ends where it began.
    pub fn through(points: impl IntoIterator<Item = Point>) -> Self {
        let element = |(index, point)| if index == 0 { PathEl::MoveTo(point) } else { PathEl::LineTo(point) };
        let curve: BezPath = points.into_iter().enumerate().map(element).collect();
        let mut stroke = Self { curve, closed: false, style: Style::PLAIN, name: None, shape: 0, is_cropped: false };
        let [start, end] = stroke.ends();
        stroke.closed = stroke.curve.elements().len() > 3 && start == end;
        stroke
    }

    /// Where the pen goes down and where it is lifted.
    pub fn ends(&self) -> [Point; 2] {
        let elements = self.curve.elements();
        [elements.first(), elements.last()].map(|element| element.and_then(PathEl::end_point).unwrap_or_default())
    }

    /// Appends points within `tolerance` of the curve, measured from `origin`.
    pub fn flatten_into(&self, origin: Point, tolerance: f64, points: &mut Vec<Vec2>) {
        flatten_into(self.curve.iter(), origin, tolerance, points);
    }
}

/// Appends points within `tolerance` of one subpath, measured from `origin`.
pub fn flatten_into(curve: impl IntoIterator<Item = PathEl>, origin: Point, tolerance: f64, points: &mut Vec<Vec2>) {
    kurbo::flatten(curve, tolerance, |element| {
        let from_origin = element.end_point().map(|point| point - origin);
        points.extend(from_origin.map(|offset| Vec2::new(offset.x as f32, offset.y as f32)));
    });
}

impl Drawing {
    /// A line within this share of the page's size outside the page counts as along its edge, and belongs to it.
    pub const PAGE_SLACK: f64 = 0.002;

    pub fn new(page: Rect, strokes: Vec<Stroke>) -> Self {
        let unit = PageUnit::Unknown;
        Self { page, unit, pegs: None, strokes, shapes: None, uncropped: None, unclipped: None, covers: Vec::new() }
    }

    /// The uncut drawing, which is matched and opaqued. The page's edge and its own fills cut its lines only when they
    /// are shown. Paint can be clipped that late but the scope's lines cannot, so only `is_painted` undoes clips.
    pub fn whole(&self, is_painted: bool) -> &Self {
        self.unclipped.as_deref().filter(|_| is_painted).or(self.uncropped.as_deref()).unwrap_or(self)
    }

    /// The fills and ink, in painting order.
    pub fn shapes(&self) -> Cow<'_, [Shape]> {
        self.shapes.as_deref().map_or_else(|| Shape::of_strokes(&self.strokes).into(), Cow::from)
    }

    /// The point that lies `fraction` of the way across and down the page.
    pub fn point_on_page(&self, fraction: [f64; 2]) -> Point {
        point_on(self.page, fraction)
    }

    /// The number of points that define the curves, before flattening.
    pub fn point_count(&self) -> usize {
        self.strokes.iter().map(|stroke| stroke.curve.elements().len()).sum()
    }

    /// Roughly the memory it takes, for cache budgets.
    pub fn bytes(&self) -> usize {
        let copies = if self.shapes.is_some() { 2 } else { 1 };
        let wholes: usize = self.uncropped.iter().chain(&self.unclipped).map(|whole| whole.bytes()).sum();
        wholes + copies * (self.point_count() * size_of::<PathEl>() + self.strokes.len() * size_of::<Stroke>())
    }

    /// For each stroke, 1 at an end where the beam dwells and 0 at one that it runs through.
    ///
    /// Ends that meet are a join, so a line looks the same however it was cut into strokes.
    pub fn dwells(&self) -> Vec<[f32; 2]> {
        // Ends meet if they are about this close, which is far below a pixel and far above a coordinate's rounding.
        let cell = self.page.size().max_side() * 2e-5;
        let cell_of = |point: Point| ((point.x / cell).round() as i64, (point.y / cell).round() as i64);
        let mut ends: HashMap<_, u32> = HashMap::new();
        for end in self.strokes.iter().filter(|stroke| !stroke.closed).flat_map(Stroke::ends) {
            *ends.entry(cell_of(end)).or_default() += 1;
        }
        let dwell = |end| {
            let (x, y) = cell_of(end);
            let around = (x - 1..=x + 1).flat_map(|x| (y - 1..=y + 1).map(move |y| (x, y)));
            f32::from(around.filter_map(|cell| ends.get(&cell)).sum::<u32>() == 1)
        };
        let of_stroke = |stroke: &Stroke| match stroke.curve.elements().len() {
            1 => [1.0; 2],
            _ if stroke.closed => [0.0; 2],
            _ => stroke.ends().map(dwell),
        };
        self.strokes.iter().map(of_stroke).collect()
    }

    /// The drawing as points within `tolerance` of its curves, measured from `origin`.
    pub fn cel(&self, origin: Point, tolerance: f64) -> Cel {
        let mut cel = Cel::default();
        for (stroke, dwell) in self.strokes.iter().zip(self.dwells()) {
            let start = cel.points.len() as u32;
            stroke.flatten_into(origin, tolerance, &mut cel.points);
            cel.lines.push(Line { start, end: cel.points.len() as u32, pen: stroke.style.pen(), dwell });
        }
        cel
    }
}

/// The bounding box of one subpath. For a dot it is the dot's own point, where kurbo would give the origin.
pub fn box_round(curve: &BezPath) -> Rect {
    match curve.elements() {
        [PathEl::MoveTo(dot)] => Rect::from_points(*dot, *dot),
        _ => curve.bounding_box(),
    }
}

/// The point that lies `fraction` of the way across and down `page`.
pub fn point_on(page: Rect, [across, down]: [f64; 2]) -> Point {
    Point::new(page.x0 + across * page.width(), page.y0 + down * page.height())
}
