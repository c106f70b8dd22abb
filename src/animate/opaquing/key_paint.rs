//! Builds the vector paint of a key: the drawing's own shapes, with its regions layered among them.

use std::cell::LazyCell;
use std::collections::HashMap;
use std::sync::Arc;

use glam::{Affine2, Vec2};
use kurbo::Point;

use super::{Course, Region, TracedRegion};
use crate::animate::polygon::Polygon;
use crate::cel::drawing::{
    Area, Drawing, Mark, MarkRole, Nib, Outline, Paint, PaintExtent, PaintGroup, Polyline, Shape, ShapeGroup,
    ShapeKind, VectorPaint, flatten_into, picture_px_each, rasterise,
};

/// How far a region's colour is run under a neighbouring fill, in tolerances: about half a pixel.
const BLEED: f64 = 4.0;

/// One thing to paint: a shape of the drawing, or a coloured region.
#[derive(Clone, Copy)]
pub enum PaintLayer<'a> {
    Shape(&'a Shape),
    Region(&'a Region),
}

/// The shapes and regions from back to front. A region lies on the fill that its seed is on, and so under that shape's
/// ink.
pub fn layers<'a>(shapes: &'a [Shape], regions: &'a [Region], extent: PaintExtent) -> Vec<PaintLayer<'a>> {
    let is_wanted = |shape: &Shape| extent != PaintExtent::Fills || shape.may_hide();
    let shapes = shapes.iter().enumerate().filter(|(_, shape)| is_wanted(shape));
    let shapes = shapes.map(|(index, shape)| (Some(index), PaintLayer::Shape(shape)));
    let mut layers: Vec<_> =
        shapes.chain(regions.iter().map(|region| (region.above, PaintLayer::Region(region)))).collect();
    layers.sort_by_key(|(index, _)| *index);
    layers.into_iter().map(|(_, layer)| layer).collect()
}

/// Paints a traced region. `is_inked` says whether a stroke has ink to hide the colour's edge.
pub fn add_region(
    vector_paint: &mut VectorPaint,
    TracedRegion { region, edges, polygons }: TracedRegion,
    (opacity, is_cropped): (f32, bool),
    is_inked: impl Fn(usize) -> bool,
    tolerance: f64,
) {
    let role = if region.above.is_some() { MarkRole::Fill } else { MarkRole::Flood };
    // A hole that has wandered out of its region must not be painted there.
    let outline = LazyCell::new(|| Polygon::new(&polygons[..1], true));
    let has_strayed = |hole: &Vec<Vec2>| hole.iter().step_by(hole.len() / 16 + 1).any(|&at| !outline.encloses(at));
    let group = polygons.iter().skip(1).any(has_strayed).then(|| {
        let clip = Some(vector_paint.area(&polygons[..1], false));
        vector_paint.groups.push(PaintGroup { parent: None, opacity: 1.0, clip });
        vector_paint.groups.len() - 1
    });
    let mark = |area| Mark { area, role, paint: Paint::flat(region.pigment), opacity, group, is_cropped };
    let area = vector_paint.area(&polygons, false);
    vector_paint.marks.push(mark(area));
    if vector_paint.is_editable() {
        return;
    }
    let edges = region.borders.iter().zip(&edges).flat_map(|(border, edges)| border.0.iter().zip(edges));
    let bare = edges.filter(|(edge, _)| !is_inked(edge.stroke)).map(|(_, points)| (points, false));
    let area = vector_paint.inked(bare, Nib::round((2.0 * BLEED * tolerance) as f32), tolerance);
    if !area.polygons.is_empty() {
        vector_paint.marks.push(mark(area));
    }
}

struct Painter {
    vector_paint: VectorPaint,
    groups: HashMap<*const ShapeGroup, usize>,
    origin: Point,
    tolerance: f64,
}

impl Painter {
    fn flatten(&self, outlines: &[Outline]) -> Vec<(Vec<Vec2>, bool)> {
        let flat = |outline: &Outline| {
            let mut points = Vec::new();
            flatten_into(&outline.curve, self.origin, self.tolerance, &mut points);
            (points, outline.closed)
        };
        outlines.iter().map(flat).collect()
    }

    fn keep_curves(&mut self, area: &Area, outlines: &[Outline]) {
        let cel_from_art = kurbo::Affine::translate(-self.origin.to_vec2());
        self.vector_paint.keep_curves(area, outlines.iter().map(|outline| cel_from_art * &outline.curve));
    }

    fn group(&mut self, group: &Option<Arc<ShapeGroup>>) -> Option<usize> {
        let group = group.as_ref()?;
        if let Some(&index) = self.groups.get(&Arc::as_ptr(group)) {
            return Some(index);
        }
        let parent = self.group(&group.parent);
        let clip = group.clip.as_ref().map(|(outlines, even_odd)| {
            let polygons = self.flatten(outlines);
            let area = self.vector_paint.area(polygons.iter().map(|(points, _)| points), *even_odd);
            self.keep_curves(&area, outlines);
            area
        });
        self.groups.insert(Arc::as_ptr(group), self.vector_paint.groups.len());
        self.vector_paint.groups.push(PaintGroup { parent, opacity: group.opacity, clip });
        Some(self.vector_paint.groups.len() - 1)
    }
}

/// The paint of a key, within `tolerance` of its curves and measured from `origin`.
pub fn paint_of_key(
    drawing: &Drawing,
    regions: &[Region],
    extent: PaintExtent,
    origin: Point,
    tolerance: f64,
) -> VectorPaint {
    let mut painter = Painter { vector_paint: VectorPaint::new(extent), groups: HashMap::new(), origin, tolerance };
    painter.vector_paint.held_tolerance = Some(tolerance as f32);
    painter.vector_paint.page = drawing.page - origin.to_vec2();
    let mut courses = HashMap::new();
    for stroke in regions.iter().flat_map(Region::strokes) {
        courses.entry(stroke).or_insert_with(|| {
            let mut points = Vec::new();
            drawing.strokes[stroke].flatten_into(origin, tolerance, &mut points);
            let line = Polyline::new(points);
            let shares: Vec<_> = (0..line.points().len()).map(|point| line.fraction_at(point) as f32).collect();
            (line, shares)
        });
    }
    let course = |stroke: usize| {
        let (line, shares) = &courses[&stroke];
        Course { points: line.points(), shares, closed: drawing.strokes[stroke].closed }
    };
    let is_inked = |stroke: usize| drawing.strokes[stroke].style.ink.is_some();
    let cel_from_art = Affine2::from_translation(Vec2::new(-origin.x as f32, -origin.y as f32));
    for layer in layers(&drawing.shapes(), regions, extent) {
        match layer {
            PaintLayer::Region(region) => add_region(
                &mut painter.vector_paint,
                region.trace(course, tolerance),
                (1.0, region.is_cropped(drawing)),
                is_inked,
                tolerance,
            ),
            PaintLayer::Shape(shape) => {
                let (group, lines) = (painter.group(&shape.group), painter.flatten(&shape.outlines));
                let (paint, &Shape { opacity, is_cropped, .. }) = (shape.paint.moved(cel_from_art), shape);
                let (role, area) = match shape.tool {
                    ShapeKind::Picture { .. } => (MarkRole::Fill, painter.vector_paint.area_of_pictures(&paint)),
                    ShapeKind::Fill { even_odd } => {
                        (MarkRole::Fill, painter.vector_paint.area(lines.iter().map(|(points, _)| points), even_odd))
                    }
                    ShapeKind::Ink(nib) => (MarkRole::Ink, painter.vector_paint.inked(lines, nib, tolerance)),
                };
                painter.keep_curves(&area, &shape.outlines);
                painter.vector_paint.marks.push(Mark { area, role, paint, opacity, group, is_cropped });
            }
        }
    }
    let px_each = picture_px_each(drawing.shapes.iter().flatten(), tolerance);
    rasterise(painter.vector_paint.marks.iter_mut().map(|mark| &mut mark.paint), px_each);
    painter.vector_paint
}
