//! Converting usvg's paths to strokes for the scope and shapes for the colour look.

use std::collections::HashMap;
use std::sync::Arc;

use kurbo::{Affine, BezPath, PathEl, Shape as _};

use super::curves::{curve, subpaths};
use super::pictures::{contents, of_pattern};
use super::shapes::{self, flat, narrowed};
use crate::cel::drawing::{Fill, Ink, Outline, Paint, Picture, Shape, ShapeKind, Stroke, Style};
use crate::cel::limits;

/// What one path draws, before any clip cuts it. Its shapes are in no group.
pub struct ConvertedPath {
    pub strokes: Vec<Stroke>,
    pub shapes: Vec<Shape>,
    pub fill: Option<Fill>,
    pub name: Option<Arc<str>>,
}

/// The converter of one file's paths. It numbers their shapes and counts their points.
pub struct PathConverter {
    /// The width of one of the viewer's pixels, in the art's units.
    pixel: f64,
    number: u32,
    points: usize,
    /// The pictures of patterns, by the pattern's address, so that the shapes that share one share its pixels.
    patterns: HashMap<usize, Picture>,
}

/// Counts the points that a group draws, including those that dashing will add, without making any of them.
pub fn points(group: &usvg::Group, opacity: f32) -> usize {
    let opacity = opacity * group.opacity().get();
    let of_path = |path: &usvg::Path| {
        let Style { ink, fill } = style(path, Affine::IDENTITY, opacity);
        let dashes = ink.and(path.stroke()).and_then(usvg::Stroke::dasharray).map_or(0.0, |dashes| {
            curve(path).perimeter(1e-2) / f64::from(dashes.iter().sum::<f32>()) * dashes.len() as f64
        });
        if ink.is_some() || fill.is_some() { path.data().verbs().len().saturating_add(dashes as usize) } else { 0 }
    };
    let of_node = |node: &usvg::Node| match (node, contents(node)) {
        (_, Some(group)) => points(group, opacity),
        (usvg::Node::Path(path), _) if path.is_visible() => of_path(path),
        _ => 0,
    };
    group.children().iter().map(of_node).fold(0, usize::saturating_add)
}

fn style(path: &usvg::Path, art_from_pen: Affine, opacity: f32) -> Style {
    let ink = path.stroke().map(|stroke| {
        let (srgb, alpha) = flat(stroke.paint());
        let width = stroke.width().get() * art_from_pen.determinant().abs().sqrt() as f32;
        Ink { srgb, opacity: opacity * alpha * stroke.opacity().get(), width }
    });
    let fill = path.fill().map(|fill| {
        let (srgb, alpha) = flat(fill.paint());
        Fill { srgb, opacity: opacity * alpha * fill.opacity().get(), even_odd: fill.rule() == usvg::FillRule::EvenOdd }
    });
    Style { ink: ink.filter(|ink| ink.opacity > 0.0), fill: fill.filter(|fill| fill.opacity > 0.0) }
}

impl PathConverter {
    pub fn new(pixel: f64) -> Self {
        Self { pixel, number: 0, points: 0, patterns: HashMap::new() }
    }

    /// Takes the next number for a shape.
    pub fn next_number(&mut self) -> u32 {
        self.number += 1;
        self.number
    }

    pub fn last_number(&self) -> u32 {
        self.number
    }

    pub fn count(&mut self, points: usize) -> Result<(), String> {
        self.points = self.points.saturating_add(points);
        if self.points > limits::DRAWING_POINTS {
            return Err(format!(
                "with its dashes and text, the drawing has more than the limit of {} points",
                limits::DRAWING_POINTS
            ));
        }
        Ok(())
    }

    fn paint(&mut self, paint: &usvg::Paint, art_from_path: Affine) -> Option<Paint> {
        let usvg::Paint::Pattern(pattern) = paint else { return shapes::paint(paint, art_from_path) };
        let picture = self.patterns.entry(Arc::as_ptr(pattern).addr()).or_insert_with(|| of_pattern(pattern));
        let picture = picture.moved(narrowed(art_from_path));
        picture.cel_from_window().inverse().is_finite().then(|| Paint::Pictured(picture.into()))
    }

    /// The path with its dashes applied. They are measured in the pen's space.
    fn dashed(&mut self, path: &usvg::Path, stroke: &usvg::Stroke, pen_from_path: Affine) -> Result<BezPath, String> {
        let Some(dashes) = stroke.dasharray() else { return Ok(curve(path)) };
        let dashes: Vec<_> = dashes.iter().map(|&length| f64::from(length)).collect();
        let (whole, period) = (pen_from_path * curve(path), dashes.iter().sum::<f64>());
        if pen_from_path != Affine::IDENTITY {
            self.count((whole.perimeter(1e-2) / period * dashes.len() as f64) as usize)?;
        }
        let dashed: BezPath =
            kurbo::dash(whole.iter(), f64::from(stroke.dashoffset()).rem_euclid(period), &dashes).collect();
        Ok(pen_from_path.inverse() * dashed)
    }

    /// Converts a path, unless it draws nothing. `opacity` is that of its groups.
    pub fn convert(
        &mut self,
        path: &usvg::Path,
        art_from_path: Affine,
        opacity: f32,
    ) -> Result<Option<ConvertedPath>, String> {
        // `restyle` marks a stroke that does not scale in this way, since usvg does not read `vector-effect`.
        let is_unscaled =
            path.rendering_mode() == usvg::ShapeRendering::OptimizeSpeed && art_from_path.inverse().is_finite();
        let (art_from_pen, pen_from_path) = match is_unscaled {
            true => (Affine::scale(self.pixel), art_from_path.then_scale(self.pixel.recip())),
            false => (art_from_path, Affine::IDENTITY),
        };
        let style = style(path, art_from_pen, opacity);
        if style.ink.is_none() && style.fill.is_none() {
            return Ok(None);
        }
        let reach = art_from_path.transform_rect_bbox(curve(path).control_box());
        if ![reach.x0, reach.y0, reach.x1, reach.y1].iter().all(|edge| edge.abs() <= limits::MAGNITUDE) {
            return Err(format!("a shape reaches past the limit of {:e} units", limits::MAGNITUDE));
        }
        let stroke = path.stroke().filter(|_| style.ink.is_some());
        let inked = stroke.map_or_else(|| Ok(curve(path)), |stroke| self.dashed(path, stroke, pen_from_path))?;
        let outlines = |curve: &BezPath| -> Arc<[_]> {
            let parts = subpaths(curve, stroke.is_none()).into_iter();
            parts.map(|(curve, closed)| Outline { curve: art_from_path * curve, closed }).collect()
        };
        let (lines, number) = (outlines(&inked), self.next_number());
        let fill = path.fill().zip(style.fill).map(|(fill, Fill { even_odd, .. })| {
            let is_dashed = stroke.is_some_and(|stroke| stroke.dasharray().is_some());
            let whole = if is_dashed { outlines(&curve(path)) } else { lines.clone() };
            (whole, ShapeKind::Fill { even_odd }, fill.paint(), fill.opacity())
        });
        let ink = stroke.map(|stroke| {
            (lines.clone(), ShapeKind::Ink(shapes::nib(stroke, art_from_pen)), stroke.paint(), stroke.opacity())
        });
        let order = if path.paint_order() == usvg::PaintOrder::FillAndStroke { [fill, ink] } else { [ink, fill] };
        let shapes = order.into_iter().flatten().filter_map(|(outlines, tool, paint, opacity)| {
            let paint = self.paint(paint, art_from_path)?;
            Some(Shape { number, outlines, tool, paint, opacity: opacity.get(), group: None, is_cropped: false })
        });
        let has_caps = path.stroke().is_some_and(|stroke| stroke.linecap() != usvg::LineCap::Butt);
        // A dot shows only by its caps, and the fill of one straight segment has no area.
        let shows = |line: &&Outline| match line.curve.elements() {
            [_] => has_caps,
            [_, PathEl::LineTo(_), PathEl::LineTo(_)] => stroke.is_some(),
            _ => true,
        };
        let name = (!path.id().is_empty()).then(|| Arc::from(path.id()));
        let strokes = lines.iter().filter(shows).cloned().map(|Outline { curve, closed }| Stroke {
            curve,
            closed,
            style,
            name: name.clone(),
            shape: number,
            is_cropped: false,
        });
        Ok(Some(ConvertedPath { strokes: strokes.collect(), shapes: shapes.collect(), fill: style.fill, name }))
    }
}
