//! Reading SVG.
//!
//! usvg resolves shapes, CSS, `use` and text. But it drops layer labels, ignores damage without reporting it, and
//! expands references before it counts them. So the XML is checked and edited here first:
//!
//! ```text
//! bytes ─ source ─► text ─ survey ─► limits, warnings
//!                     └─── restyle ─ layers ─► edited text ─ usvg ─ strokes ─► SvgDocument
//! ```

mod clips;
mod crop;
mod css;
mod curves;
mod fonts;
mod layers;
mod paint;
mod restyle;
mod shapes;
mod source;
mod strokes;
mod survey;
mod transform;
mod variables;

use std::ops::Range;
use std::path::Path;

use kurbo::{Affine, Rect};
use usvg::roxmltree::Node;

use crate::cel::drawing::{Drawing, Stroke};
use crate::cel::error::{Error, Report, Result, suggest};
use crate::cel::limits;
pub use fonts::Fonts;
pub use layers::SvgLayer;
use source::Edits;

/// Everything drawn in one SVG file, and how it divides into layers.
#[derive(Debug)]
pub struct SvgDocument {
    drawing: Drawing,
    unclipped: Vec<Stroke>,
    layers: Vec<(SvgLayer, Range<usize>)>,
    /// Warnings about what could not be drawn.
    pub warnings: Vec<Report>,
}

/// A choice of which strokes to take from an [`SvgDocument`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum SvgPart {
    /// All that is visible.
    #[default]
    Whole,
    /// The layer or group with this label or id, even if it is hidden.
    Layer(String),
    /// The entry of [`SvgDocument::stack`] at this index.
    Stacked(usize),
}

/// Reads an SVG or `.svgz` file's bytes. A hidden layer called `reveal` is read as if it were shown.
pub fn read(path: &Path, bytes: &[u8], reveal: Option<&str>) -> Result<SvgDocument> {
    // The parsers recurse, and the caller's thread may have too little stack for the most deeply nested file allowed.
    const STACK_BYTES: usize = 64 << 20;
    std::thread::scope(|scope| {
        let reader =
            std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, || read_here(path, bytes, reveal));
        let reader = reader.map_err(|error| Error::Device(format!("cannot start a thread: {error}")))?;
        reader.join().unwrap_or_else(|_| Err(Error::input(path, "the SVG reader gave up on this file")))
    })
}

fn read_here(path: &Path, bytes: &[u8], reveal: Option<&str>) -> Result<SvgDocument> {
    let text = source::text(path, bytes)?;
    let xml = source::parse(path, &text)?;
    let (mut warnings, elements) = survey::survey(path, &xml)?;
    let restyling = restyle::restyle(path, &xml, elements, &mut warnings)?;
    let restyled = (!restyling.is_empty()).then(|| restyling.apply(&text));
    let xml = restyled.as_ref().map_or(Ok(xml), |text| source::parse(path, text))?;
    let mut edits = Edits::default();
    let view = take_view(path, xml.root_element(), &mut edits)?;
    let layers = layers::mark(&xml, reveal, &mut edits);

    let fonts = Fonts::default();
    let resolvers = usvg::Resolvers {
        // Linked files are never opened.
        image_href: usvg::ImageHrefResolver {
            resolve_data: Box::new(|_, _, _, _| None),
            resolve_string: Box::new(|_, _, _| None),
        },
        font: &fonts,
    };
    let options = usvg::Options { font_size: 16.0, ..usvg::Options::default() };
    let tree = usvg::Tree::from_str(&edits.apply(xml.input_text()), &options, &resolvers)
        .map_err(|error| Error::input(path, error))?;

    let art_from_tree = view.map_or(Affine::IDENTITY, |(_, art_from_tree)| art_from_tree);
    let contents = strokes::trace(&tree, art_from_tree, &layers).map_err(|cause| Error::input(path, cause))?;
    let has_size = |name| xml.root_element().attribute(name).is_some_and(|size| !size.contains('%'));
    let page = match view {
        Some((page, _)) => page,
        None if has_size("width") && has_size("height") => {
            Rect::new(0.0, 0.0, tree.size().width().into(), tree.size().height().into())
        }
        None => page_around(&contents.strokes),
    };
    let remarks = contents.warnings.into_iter().chain(fonts.warning());
    warnings.extend(remarks.map(|cause| Report::new(path, None, cause)));
    let layers = layers.into_iter().zip(contents.layers).collect();
    Ok(SvgDocument {
        drawing: Drawing { shapes: Some(contents.shapes), ..Drawing::new(page, contents.strokes) },
        unclipped: contents.unclipped,
        layers,
        warnings,
    })
}

/// Returns the page that the viewBox gives, and the transform from usvg's coordinates to the viewBox's.
///
/// It also removes the root's width and height, so that usvg only moves the viewBox to the origin, unscaled.
fn take_view(path: &Path, root: Node, edits: &mut Edits) -> Result<Option<(Rect, Affine)>> {
    let refuse = |cause: String| Error::input_at(path, source::line_of(root), cause);
    let lengths = ["width", "height"].map(|name| root.attribute(name)?.trim().parse::<svgtypes::Length>().ok());
    if lengths.iter().flatten().any(|length| length.number <= 0.0) {
        return Err(refuse("the page's width and height must be above zero".into()));
    }
    let Some(text) = root.attribute("viewBox") else { return Ok(None) };
    let usable = |view: &svgtypes::ViewBox| {
        view.w.min(view.h) > 1e-9
            && [view.x, view.y, view.w, view.h].iter().all(|number| number.abs() <= limits::MAGNITUDE)
    };
    let view = text.parse().ok().filter(usable);
    let view = view.ok_or_else(|| {
        refuse(format!("viewBox=\"{text}\" must be four numbers, with a width and height above zero"))
    })?;
    edits.remove_attribute(root, "width");
    edits.remove_attribute(root, "height");
    let stretch = match lengths {
        [Some(width), Some(height)]
            if root.attribute("preserveAspectRatio") == Some("none")
                && width.unit == height.unit
                && width.unit != svgtypes::LengthUnit::Percent =>
        {
            height.number / width.number * view.w / view.h
        }
        _ => 1.0,
    };
    let art_from_tree = Affine::scale_non_uniform(1.0, stretch) * Affine::translate((view.x, view.y));
    Ok(Some((art_from_tree.transform_rect_bbox(Rect::new(0.0, 0.0, view.w, view.h)), art_from_tree)))
}

/// Makes a page for a file that states none, from the bounds of its strokes plus a margin.
fn page_around(strokes: &[Stroke]) -> Rect {
    let bounds =
        strokes.iter().map(|stroke| stroke.curve.control_box().union_pt(stroke.ends()[0])).reduce(|a, b| a.union(b));
    let bounds = bounds.unwrap_or(Rect::new(0.0, 0.0, 100.0, 100.0));
    let margin = (bounds.size().max_side() * 0.05).max(1e-3);
    bounds.inflate(margin, margin)
}

impl SvgDocument {
    /// Divides the document into planes from back to front, each with a name and a range of strokes. The planes are its
    /// top-level layers and whatever lies between them. Empty and hidden layers are left out.
    pub fn stack(&self) -> Vec<(String, Range<usize>)> {
        let mut stack = Vec::new();
        let mut next = 0;
        for (layer, strokes) in self.layers.iter().filter(|(layer, strokes)| layer.stacks && !strokes.is_empty()) {
            stack.push(("unlayered".into(), next..strokes.start));
            stack.push((layer.name().into(), strokes.clone()));
            next = strokes.end;
        }
        stack.push(("unlayered".into(), next..self.drawing.strokes.len()));
        stack.retain(|(_, strokes)| !strokes.is_empty());
        stack
    }

    fn layer(&self, name: &str) -> Option<&(SvgLayer, Range<usize>)> {
        layers::find(self.layers.iter().map(|(layer, _)| layer), name).map(|index| &self.layers[index])
    }

    /// Whether the layer exists but draws nothing, so that the file must be read again with it revealed.
    pub fn hides(&self, name: &str) -> bool {
        self.layer(name).is_some_and(|(_, strokes)| strokes.is_empty())
    }

    /// Makes a drawing of one part of the document. With `crop`, what lies off the page is cut away, as in a viewer.
    pub fn drawing(&self, part: &SvgPart, crop: bool) -> Result<Drawing, String> {
        let strokes = match part {
            SvgPart::Whole => 0..self.drawing.strokes.len(),
            SvgPart::Stacked(index) => {
                let stack = self.stack();
                stack
                    .get(*index)
                    .ok_or_else(|| format!("there is no layer {}: it has {}", index + 1, stack.len()))?
                    .1
                    .clone()
            }
            SvgPart::Layer(name) => {
                let names = self.layers.iter().map(|(layer, _)| layer.name());
                self.layer(name)
                    .ok_or_else(|| format!("there is no layer \"{name}\"{}", suggest(name, names)))?
                    .1
                    .clone()
            }
        };
        // A shape with no strokes belongs to the same part as the next shape that has some.
        let all = &self.drawing.strokes;
        let after = |count: usize| count.checked_sub(1).map_or(0, |last| all[last].shape + 1);
        let numbers = after(strokes.start)..if strokes.end == all.len() { u32::MAX } else { after(strokes.end) };
        let shapes = self.drawing.shapes.iter().flatten().filter(|shape| numbers.contains(&shape.number));
        let unclipped = self.unclipped.iter().filter(|stroke| numbers.contains(&stroke.shape));
        Ok(crop::drawing(self.drawing.page, crop, &all[strokes], unclipped.collect(), shapes))
    }
}
