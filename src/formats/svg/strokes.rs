//! From usvg's tree to strokes, and the shapes that they stand for.

use std::cmp::Ordering;
use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::sync::Arc;

use kurbo::{Affine, BezPath, PathEl, Point, Shape as _};
use usvg::tiny_skia_path::PathSegment;

use super::Layer;
use super::shapes::{self, affine};
use crate::drawing::{Fill, Group, Ink, Outline, Shape, Stroke, Style, Tool, Window};
use crate::limits;

/// Segments times clip edges: about two seconds of cutting.
const MOST_CLIP_WORK: usize = 1_000_000_000;

/// What a tree draws.
#[derive(Default)]
pub struct Traced {
    pub strokes: Vec<Stroke>,
    pub shapes: Vec<Shape>,
    /// The strokes that clips cut, whole.
    pub unclipped: Vec<Stroke>,
    /// The strokes of each layer.
    pub layers: Vec<Range<usize>>,
    pub warnings: BTreeSet<String>,
}

/// A clip path.
#[derive(Default)]
struct Clip {
    window: Window,
    /// The closed curves that it is made of.
    outlines: Vec<BezPath>,
    /// Whether any of its paths is even-odd.
    even_odd: bool,
}

struct Tracer<'a> {
    traced: Traced,
    layer_by_id: HashMap<&'a str, usize>,
    /// The clips of the groups now open.
    clips: Vec<Clip>,
    /// The innermost of them that clips or is translucent.
    group: Option<Arc<Group>>,
    shapes: u32,
    points: usize,
    clip_work: usize,
}

/// Every visible line of `tree`, in painting order. The error is the cause alone.
pub fn trace(tree: &usvg::Tree, art_from_tree: Affine, layers: &[Layer]) -> Result<Traced, String> {
    let mut tracer = Tracer {
        traced: Traced { layers: vec![0..0; layers.len()], ..Traced::default() },
        layer_by_id: layers.iter().enumerate().map(|(index, layer)| (layer.id.as_str(), index)).collect(),
        clips: Vec::new(),
        group: None,
        shapes: 0,
        points: 0,
        clip_work: 0,
    };
    tracer.group(tree.root(), art_from_tree, 1.0)?;
    Ok(tracer.traced)
}

fn curve(path: &usvg::Path) -> BezPath {
    let point = |point: usvg::tiny_skia_path::Point| Point::new(point.x.into(), point.y.into());
    let element = |segment| match segment {
        PathSegment::MoveTo(to) => PathEl::MoveTo(point(to)),
        PathSegment::LineTo(to) => PathEl::LineTo(point(to)),
        PathSegment::QuadTo(control, to) => PathEl::QuadTo(point(control), point(to)),
        PathSegment::CubicTo(first, second, to) => PathEl::CurveTo(point(first), point(second), point(to)),
        PathSegment::Close => PathEl::ClosePath,
    };
    path.data().segments().map(element).collect()
}

/// Adds to `clip` the shapes of a clip path's group.
fn widen(clip: &mut Clip, group: &usvg::Group, art_from_parent: Affine) {
    let art_from_group = art_from_parent * affine(group.transform());
    for node in group.children() {
        match node {
            usvg::Node::Group(group) => widen(clip, group, art_from_group),
            usvg::Node::Text(text) => widen(clip, text.flattened(), art_from_group),
            usvg::Node::Path(path) if path.is_visible() => {
                let even_odd = path.fill().is_some_and(|fill| fill.rule() == usvg::FillRule::EvenOdd);
                let outline = art_from_group * curve(path);
                clip.window.add(&outline, even_odd);
                clip.even_odd |= even_odd;
                // All wind one way, so that where two overlap they do not cancel.
                let outline = if outline.area() < 0.0 { outline.reverse_subpaths() } else { outline };
                clip.outlines.extend(subpaths(&outline, true).into_iter().filter(|part| part.1).map(|part| part.0));
            }
            _ => {}
        }
    }
}

/// Each subpath without its empty segments, and whether it is closed. `close` closes them all.
fn subpaths(path: &BezPath, close: bool) -> Vec<(BezPath, bool)> {
    let subpath = |elements: &[PathEl]| {
        let start = elements.first()?.end_point().filter(|_| elements.len() > 1)?;
        let mut curve = vec![PathEl::MoveTo(start)];
        let mut pen = start;
        for &element in &elements[1..] {
            let is_empty = match element {
                PathEl::LineTo(to) => to == pen,
                PathEl::QuadTo(control, to) => [control, to] == [pen; 2],
                PathEl::CurveTo(first, second, to) => [first, second, to] == [pen; 3],
                PathEl::MoveTo(_) | PathEl::ClosePath => true,
            };
            if !is_empty {
                curve.push(element);
                pen = element.end_point()?;
            }
        }
        let mut curve = BezPath::from_vec(curve);
        // Relative coordinates rarely add up to exactly where they began.
        let comes_back = pen.distance(start) <= curve.control_box().size().max_side() * 1e-4;
        let closed = curve.elements().len() > 1 && (close || comes_back || elements.contains(&PathEl::ClosePath));
        match curve.elements_mut().last_mut() {
            Some(PathEl::LineTo(end) | PathEl::QuadTo(_, end) | PathEl::CurveTo(_, _, end)) if comes_back => {
                *end = start
            }
            _ if closed => curve.line_to(start),
            _ => {}
        }
        Some((curve, closed))
    };
    path.elements().chunk_by(|_, next| !matches!(next, PathEl::MoveTo(_))).filter_map(subpath).collect()
}

fn spend(clip_work: &mut usize, more: usize) -> Result<(), String> {
    *clip_work += more;
    if *clip_work > MOST_CLIP_WORK {
        return Err("its clip paths are too intricate for this many lines; apply them in the editor".into());
    }
    Ok(())
}

fn cut_all(
    strokes: Vec<Stroke>,
    window: &Window,
    cut: fn(&Window, Stroke) -> Vec<Stroke>,
    clip_work: &mut usize,
) -> Result<Vec<Stroke>, String> {
    spend(clip_work, strokes.iter().map(|stroke| stroke.curve.elements().len() * window.edge_count()).sum())?;
    Ok(strokes.into_iter().flat_map(|stroke| cut(window, stroke)).collect())
}

impl Tracer<'_> {
    fn warn(&mut self, cause: &str) {
        self.traced.warnings.insert(cause.into());
    }

    fn enter(&mut self, opacity: f32, clip: Option<(Vec<Outline>, bool)>) {
        self.group = Some(Group { parent: self.group.take(), opacity, clip }.into());
    }

    /// Notes a path's fill and ink, for the colour look. `inked` is the path with its dashes.
    fn paint(&mut self, path: &usvg::Path, style: Style, inked: &BezPath, art_from_path: Affine) {
        let outlines = |curve: &BezPath| -> Arc<[_]> {
            let parts = subpaths(curve, style.ink.is_none()).into_iter();
            parts.map(|(curve, closed)| Outline { curve: art_from_path * curve, closed }).collect()
        };
        let lines = outlines(inked);
        let fill = path.fill().zip(style.fill).map(|(fill, Fill { even_odd, .. })| {
            let is_dashed = path.stroke().is_some_and(|stroke| stroke.dasharray().is_some());
            let whole = if is_dashed { outlines(&curve(path)) } else { lines.clone() };
            (whole, Tool::Fill { even_odd }, fill.paint(), fill.opacity())
        });
        let ink = path
            .stroke()
            .filter(|_| style.ink.is_some())
            .map(|stroke| (lines, Tool::Ink(shapes::nib(stroke, art_from_path)), stroke.paint(), stroke.opacity()));
        let order = if path.paint_order() == usvg::PaintOrder::FillAndStroke { [fill, ink] } else { [ink, fill] };
        for (outlines, tool, paint, opacity) in order.into_iter().flatten() {
            self.traced.shapes.extend(shapes::paint(paint, art_from_path).map(|paint| Shape {
                number: self.shapes,
                outlines,
                tool,
                paint,
                opacity: opacity.get(),
                group: self.group.clone(),
                is_cropped: false,
            }));
        }
    }

    fn group(&mut self, group: &usvg::Group, art_from_parent: Affine, opacity: f32) -> Result<(), String> {
        let art_from_group = art_from_parent * affine(group.transform());
        let opacity = opacity * group.opacity().get();
        let (first_stroke, open_clips) = (self.traced.strokes.len(), self.clips.len());
        let (outer, first_shape) = (self.group.clone(), self.traced.shapes.len());
        for path in std::iter::successors(group.clip_path(), |path| path.clip_path()) {
            let mut clip = Clip::default();
            widen(&mut clip, path.root(), art_from_group * affine(path.transform()));
            let outlines = clip.outlines.iter().map(|curve| Outline { curve: curve.clone(), closed: true });
            self.enter(1.0, Some((outlines.collect(), clip.even_odd)));
            self.clips.push(clip);
        }
        let solid = self.group.clone();
        if group.opacity().get() < 1.0 {
            self.enter(group.opacity().get(), None);
        }
        if group.blend_mode() != usvg::BlendMode::Normal {
            self.warn("a blend mode (such as multiply) is ignored");
        }
        if group.mask().is_some() {
            self.warn("a mask is ignored: all that is under it is drawn");
        }
        if !group.filters().is_empty() {
            self.warn("a filter (such as a blur or a shadow) is ignored");
        }
        for node in group.children() {
            match node {
                usvg::Node::Group(group) => self.group(group, art_from_group, opacity)?,
                usvg::Node::Text(text) => self.group(text.flattened(), art_from_group, opacity)?,
                usvg::Node::Path(path) if path.is_visible() => self.path(path, art_from_group, opacity)?,
                usvg::Node::Path(_) | usvg::Node::Image(_) => {}
            }
        }
        // One shape alone needs no group to be translucent.
        if let [only] = &mut self.traced.shapes[first_shape..]
            && only.group.as_ref().map(Arc::as_ptr) == self.group.as_ref().map(Arc::as_ptr)
        {
            (only.group, only.opacity) = (solid, only.opacity * group.opacity().get());
        }
        self.group = outer;
        self.clips.truncate(open_clips);
        if let Some(layer) = self.layer_by_id.remove(group.id()) {
            self.traced.layers[layer] = first_stroke..self.traced.strokes.len();
        }
        Ok(())
    }

    /// One colour and opacity for a paint. A gradient gives the mean of its stops' colours.
    fn flat(&mut self, paint: &usvg::Paint) -> ([u8; 3], f32) {
        let srgb = |colour: usvg::Color| [colour.red, colour.green, colour.blue];
        let stops = match paint {
            usvg::Paint::Color(colour) => return (srgb(*colour), 1.0),
            usvg::Paint::LinearGradient(gradient) => gradient.stops(),
            usvg::Paint::RadialGradient(gradient) => gradient.stops(),
            usvg::Paint::Pattern(_) => {
                self.warn("a pattern is left out: only the scope shows the outline of its shape");
                return ([128; 3], 1.0);
            }
        };
        let mean = |channel: usize| {
            stops.iter().map(|stop| usize::from(srgb(stop.color())[channel])).sum::<usize>() / stops.len().max(1)
        };
        (
            [0, 1, 2].map(|channel| mean(channel) as u8),
            stops.iter().map(|stop| stop.opacity().get()).fold(0.0, f32::max),
        )
    }

    fn style(&mut self, path: &usvg::Path, art_from_path: Affine, opacity: f32) -> Style {
        let ink = path.stroke().map(|stroke| {
            let (srgb, alpha) = self.flat(stroke.paint());
            let width = stroke.width().get() * art_from_path.determinant().abs().sqrt() as f32;
            Ink { srgb, opacity: opacity * alpha * stroke.opacity().get(), width }
        });
        let fill = path.fill().map(|fill| {
            let (srgb, alpha) = self.flat(fill.paint());
            Fill {
                srgb,
                opacity: opacity * alpha * fill.opacity().get(),
                even_odd: fill.rule() == usvg::FillRule::EvenOdd,
            }
        });
        Style { ink: ink.filter(|ink| ink.opacity > 0.0), fill: fill.filter(|fill| fill.opacity > 0.0) }
    }

    fn count(&mut self, points: usize) -> Result<(), String> {
        self.points = self.points.saturating_add(points);
        if self.points > limits::DRAWING_POINTS {
            return Err(format!(
                "with its dashes and text, the drawing has more than the limit of {} points",
                limits::DRAWING_POINTS
            ));
        }
        Ok(())
    }

    fn path(&mut self, path: &usvg::Path, art_from_path: Affine, opacity: f32) -> Result<(), String> {
        let style = self.style(path, art_from_path, opacity);
        if style.ink.is_none() && style.fill.is_none() {
            return Ok(());
        }
        let mut outline = curve(path);
        self.count(outline.elements().len())?;
        let reach = art_from_path.transform_rect_bbox(outline.control_box());
        if ![reach.x0, reach.y0, reach.x1, reach.y1].iter().all(|edge| edge.abs() <= limits::MAGNITUDE) {
            return Err(format!("a shape reaches past the limit of {:e} units", limits::MAGNITUDE));
        }
        if let Some((stroke, dashes)) =
            path.stroke().filter(|_| style.ink.is_some()).and_then(|stroke| Some((stroke, stroke.dasharray()?)))
        {
            let dashes: Vec<_> = dashes.iter().map(|&length| f64::from(length)).collect();
            let period: f64 = dashes.iter().sum();
            self.count((outline.perimeter(1e-2) / period * dashes.len() as f64) as usize)?;
            outline = kurbo::dash(outline.iter(), f64::from(stroke.dashoffset()).rem_euclid(period), &dashes).collect();
        }
        let has_caps = path.stroke().is_some_and(|stroke| stroke.linecap() != usvg::LineCap::Butt);
        let name = (!path.id().is_empty()).then(|| Arc::from(path.id()));
        self.shapes += 1;
        self.paint(path, style, &outline, art_from_path);
        for (curve, closed) in subpaths(&outline, style.ink.is_none()) {
            // A dot shows only by its caps, and the fill of one straight segment has no area.
            match curve.elements() {
                [_] if !has_caps => continue,
                [_, PathEl::LineTo(_), PathEl::LineTo(_)] if style.ink.is_none() => continue,
                _ => {}
            }
            let mut pieces = vec![Stroke {
                curve: art_from_path * curve,
                closed,
                style,
                name: name.clone(),
                shape: self.shapes,
                is_cropped: false,
            }];
            self.traced.unclipped.extend(pieces.iter().filter(|_| !self.clips.is_empty()).cloned());
            for clip in &self.clips {
                pieces = cut_all(pieces, &clip.window, Window::cut, &mut self.clip_work)?;
            }
            self.traced.strokes.extend(pieces);
        }
        if let Some(fill) = style.fill.filter(|_| !self.clips.is_empty()) {
            self.cut_edges(&(art_from_path * curve(path)), fill, name)?;
        }
        Ok(())
    }

    /// Draws where the clips' outlines cross a fill. An edge that two outlines share is drawn once.
    fn cut_edges(&mut self, outline: &BezPath, fill: Fill, name: Option<Arc<str>>) -> Result<(), String> {
        let (mut area, bounds) = (Window::default(), outline.control_box());
        area.add(outline, fill.even_odd);
        let (style, work) = (Style { ink: None, fill: Some(fill) }, &mut self.clip_work);
        let mut edges = Vec::new();
        for (index, clip) in self.clips.iter().enumerate() {
            spend(work, clip.window.edge_count())?;
            let mut pieces = Vec::new();
            for curve in &clip.outlines {
                let near = curve.segments().filter(|segment| segment.bounding_box().overlaps(bounds)).count();
                if near > 0 {
                    spend(work, near * area.edge_count())?;
                    let whole = Stroke {
                        curve: curve.clone(),
                        closed: true,
                        style,
                        name: name.clone(),
                        shape: self.shapes,
                        is_cropped: false,
                    };
                    pieces.extend(area.cut_short(whole));
                }
            }
            for (other, Clip { window, .. }) in self.clips.iter().enumerate() {
                let cut = match other.cmp(&index) {
                    Ordering::Less => Window::cut_short,
                    Ordering::Equal => Window::uncovered,
                    Ordering::Greater => Window::cut,
                };
                pieces = cut_all(pieces, window, cut, work)?;
            }
            edges.extend(pieces);
        }
        self.count(edges.iter().map(|edge| edge.curve.elements().len()).sum())?;
        self.traced.strokes.extend(edges);
        Ok(())
    }
}
