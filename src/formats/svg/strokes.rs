//! Converting usvg's tree to strokes for the scope and shapes for the colour look.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::sync::Arc;

use kurbo::{Affine, BezPath, PathEl, Shape as _};

use super::SvgLayer;
use super::clips::Clips;
use super::curves::{curve, subpaths};
use super::shapes::{self, affine};
use crate::cel::drawing::{Fill, Ink, Outline, Shape, ShapeGroup, ShapeKind, Stroke, Style};
use crate::cel::limits;

/// Everything that a usvg tree draws.
#[derive(Default)]
pub struct TreeContents {
    pub strokes: Vec<Stroke>,
    pub shapes: Vec<Shape>,
    /// The strokes that are under a clip path, as they were before being cut.
    pub unclipped: Vec<Stroke>,
    /// The range of `strokes` that each layer holds.
    pub layers: Vec<Range<usize>>,
    pub warnings: BTreeSet<String>,
}

struct TreeWalker<'a> {
    contents: TreeContents,
    layer_by_id: HashMap<&'a str, usize>,
    clips: Clips,
    /// The innermost enclosing group that has a clip path or is translucent.
    group: Option<Arc<ShapeGroup>>,
    shapes: u32,
    points: usize,
}

/// Collects every visible line of `tree`, in painting order. The caller adds the file's name to any error.
pub fn trace(tree: &usvg::Tree, art_from_tree: Affine, layers: &[SvgLayer]) -> Result<TreeContents, String> {
    let mut walker = TreeWalker {
        contents: TreeContents { layers: vec![0..0; layers.len()], ..TreeContents::default() },
        layer_by_id: layers.iter().enumerate().map(|(index, layer)| (layer.id.as_str(), index)).collect(),
        clips: Clips::default(),
        group: None,
        shapes: 0,
        points: 0,
    };
    walker.count(points(tree.root(), 1.0))?;
    walker.group(tree.root(), art_from_tree, 1.0)?;
    Ok(walker.contents)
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
    let of_node = |node: &usvg::Node| match node {
        usvg::Node::Group(group) => points(group, opacity),
        usvg::Node::Text(text) => points(text.flattened(), opacity),
        usvg::Node::Path(path) if path.is_visible() => of_path(path),
        usvg::Node::Path(_) | usvg::Node::Image(_) => 0,
    };
    group.children().iter().map(of_node).fold(0, usize::saturating_add)
}

/// One colour and opacity for a paint. A gradient gives the mean of its stops' colours.
fn flat(paint: &usvg::Paint) -> ([u8; 3], f32) {
    let srgb = |colour: usvg::Color| [colour.red, colour.green, colour.blue];
    let stops = match paint {
        usvg::Paint::Color(colour) => return (srgb(*colour), 1.0),
        usvg::Paint::LinearGradient(gradient) => gradient.stops(),
        usvg::Paint::RadialGradient(gradient) => gradient.stops(),
        usvg::Paint::Pattern(_) => return ([128; 3], 1.0),
    };
    let mean = |channel: usize| {
        stops.iter().map(|stop| usize::from(srgb(stop.color())[channel])).sum::<usize>() / stops.len().max(1)
    };
    ([0, 1, 2].map(|channel| mean(channel) as u8), stops.iter().map(|stop| stop.opacity().get()).fold(0.0, f32::max))
}

fn style(path: &usvg::Path, art_from_path: Affine, opacity: f32) -> Style {
    let ink = path.stroke().map(|stroke| {
        let (srgb, alpha) = flat(stroke.paint());
        let width = stroke.width().get() * art_from_path.determinant().abs().sqrt() as f32;
        Ink { srgb, opacity: opacity * alpha * stroke.opacity().get(), width }
    });
    let fill = path.fill().map(|fill| {
        let (srgb, alpha) = flat(fill.paint());
        Fill { srgb, opacity: opacity * alpha * fill.opacity().get(), even_odd: fill.rule() == usvg::FillRule::EvenOdd }
    });
    Style { ink: ink.filter(|ink| ink.opacity > 0.0), fill: fill.filter(|fill| fill.opacity > 0.0) }
}

impl TreeWalker<'_> {
    fn warn(&mut self, cause: &str) {
        self.contents.warnings.insert(cause.into());
    }

    fn enter(&mut self, opacity: f32, clip: Option<(Vec<Outline>, bool)>) {
        self.group = Some(ShapeGroup { parent: self.group.take(), opacity, clip }.into());
    }

    /// Records a path's fill and ink as shapes for the colour look. `inked` is the path with its dashes applied.
    fn paint(&mut self, path: &usvg::Path, style: Style, inked: &BezPath, art_from_path: Affine) {
        let outlines = |curve: &BezPath| -> Arc<[_]> {
            let parts = subpaths(curve, style.ink.is_none()).into_iter();
            parts.map(|(curve, closed)| Outline { curve: art_from_path * curve, closed }).collect()
        };
        let lines = outlines(inked);
        let fill = path.fill().zip(style.fill).map(|(fill, Fill { even_odd, .. })| {
            let is_dashed = path.stroke().is_some_and(|stroke| stroke.dasharray().is_some());
            let whole = if is_dashed { outlines(&curve(path)) } else { lines.clone() };
            (whole, ShapeKind::Fill { even_odd }, fill.paint(), fill.opacity())
        });
        let ink = path.stroke().filter(|_| style.ink.is_some()).map(|stroke| {
            (lines, ShapeKind::Ink(shapes::nib(stroke, art_from_path)), stroke.paint(), stroke.opacity())
        });
        let order = if path.paint_order() == usvg::PaintOrder::FillAndStroke { [fill, ink] } else { [ink, fill] };
        for (outlines, tool, paint, opacity) in order.into_iter().flatten() {
            self.contents.shapes.extend(shapes::paint(paint, art_from_path).map(|paint| Shape {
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
        let (first_stroke, open_clips) = (self.contents.strokes.len(), self.clips.count());
        let (outer, first_shape) = (self.group.clone(), self.contents.shapes.len());
        for path in std::iter::successors(group.clip_path(), |path| path.clip_path()) {
            let clip = self.clips.open(path, art_from_group);
            self.enter(1.0, Some(clip));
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
        // A translucent group of only one shape is not needed: the shape can take the group's opacity.
        if let [only] = &mut self.contents.shapes[first_shape..]
            && only.group.as_ref().map(Arc::as_ptr) == self.group.as_ref().map(Arc::as_ptr)
        {
            (only.group, only.opacity) = (solid, only.opacity * group.opacity().get());
        }
        self.group = outer;
        self.clips.close_to(open_clips);
        if let Some(layer) = self.layer_by_id.remove(group.id()) {
            self.contents.layers[layer] = first_stroke..self.contents.strokes.len();
        }
        Ok(())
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
        let paints = [path.stroke().map(usvg::Stroke::paint), path.fill().map(usvg::Fill::paint)];
        if paints.iter().any(|paint| matches!(paint, Some(usvg::Paint::Pattern(_)))) {
            self.warn("a pattern is left out: only the scope shows the outline of its shape");
        }
        let style = style(path, art_from_path, opacity);
        if style.ink.is_none() && style.fill.is_none() {
            return Ok(());
        }
        let mut outline = curve(path);
        let reach = art_from_path.transform_rect_bbox(outline.control_box());
        if ![reach.x0, reach.y0, reach.x1, reach.y1].iter().all(|edge| edge.abs() <= limits::MAGNITUDE) {
            return Err(format!("a shape reaches past the limit of {:e} units", limits::MAGNITUDE));
        }
        if let Some((stroke, dashes)) =
            path.stroke().filter(|_| style.ink.is_some()).and_then(|stroke| Some((stroke, stroke.dasharray()?)))
        {
            let dashes: Vec<_> = dashes.iter().map(|&length| f64::from(length)).collect();
            let period: f64 = dashes.iter().sum();
            outline = kurbo::dash(outline.iter(), f64::from(stroke.dashoffset()).rem_euclid(period), &dashes).collect();
        }
        let has_caps = path.stroke().is_some_and(|stroke| stroke.linecap() != usvg::LineCap::Butt);
        let name = (!path.id().is_empty()).then(|| Arc::from(path.id()));
        let is_clipped = self.clips.count() > 0;
        self.shapes += 1;
        self.paint(path, style, &outline, art_from_path);
        for (curve, closed) in subpaths(&outline, style.ink.is_none()) {
            // A dot shows only by its caps, and the fill of one straight segment has no area.
            match curve.elements() {
                [_] if !has_caps => continue,
                [_, PathEl::LineTo(_), PathEl::LineTo(_)] if style.ink.is_none() => continue,
                _ => {}
            }
            let stroke = Stroke {
                curve: art_from_path * curve,
                closed,
                style,
                name: name.clone(),
                shape: self.shapes,
                is_cropped: false,
            };
            self.contents.unclipped.extend(is_clipped.then(|| stroke.clone()));
            self.contents.strokes.extend(self.clips.cut(stroke)?);
        }
        if let Some(fill) = style.fill.filter(|_| is_clipped) {
            let edges = self.clips.edges_across(&(art_from_path * curve(path)), fill, name, self.shapes)?;
            self.count(edges.iter().map(|edge| edge.curve.elements().len()).sum())?;
            self.contents.strokes.extend(edges);
        }
        Ok(())
    }
}
