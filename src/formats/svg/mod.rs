//! Reading SVG. `write` saves shapes as SVG again.
//!
//! usvg resolves shapes, CSS, `use` and text. But it drops layer labels, ignores damage without reporting it, and
//! expands references before it counts them. So the XML is checked and edited here first:
//!
//! ```text
//! bytes ─ source ─► text ─ survey ─► limits, warnings
//!                     └─── restyle ─ layers ─► edited text ─ usvg ─ walk ─► SvgDocument
//! ```
//!
//! Lines and flat or graded paint stay as curves, and so do hard masks. Anything else keeps its lines for the scope, and
//! in colour is a picture that resvg draws (`pictures`).

mod booleans;
mod clips;
mod crop;
mod css;
mod curves;
mod fonts;
mod images;
mod layers;
mod masks;
mod page;
mod paint;
mod paths;
mod pictures;
mod restyle;
mod shadows;
mod shapes;
mod source;
mod survey;
mod transform;
mod variables;
mod walk;
mod write;

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use kurbo::Affine;

use super::part::{ArtPart, no_layer_named, no_part_at};
use crate::cel::drawing::{Drawing, PageMeasure, Stroke};
use crate::cel::error::{Error, Report, Result};
pub use fonts::{Fonts, font_families};
use images::EmbeddedImages;
pub use layers::SvgLayer;
pub use page::PX_AN_INCH;
use page::StatedPage;
use source::Edits;
use walk::SvgTree;
pub use write::{LayerStyle, SvgWriter};

/// Everything drawn in one SVG file, and how it divides into layers.
#[derive(Debug)]
pub struct SvgDocument {
    drawing: Drawing,
    unclipped: Vec<Stroke>,
    layers: Vec<(SvgLayer, Range<usize>)>,
    /// Warnings about what could not be drawn.
    pub warnings: Vec<Report>,
}

/// How to read an SVG file.
#[derive(Clone, Copy, Default)]
pub struct SvgOptions<'a> {
    /// The name of a hidden layer to read as if it were shown.
    pub reveal: Option<&'a str>,
    /// The page of the first key of the file's plane, in whose units the file is to be read.
    pub first_page: Option<PageMeasure>,
}

/// Runs a parser on a thread with enough stack for the most deeply nested file that is allowed.
fn with_deep_stack<T: Send>(path: &Path, parse: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    const STACK_BYTES: usize = 64 << 20;
    std::thread::scope(|scope| {
        let reader = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, parse);
        let reader = reader.map_err(|error| Error::Device(format!("cannot start a thread: {error}")))?;
        reader.join().unwrap_or_else(|_| Err(Error::input(path, "the SVG reader gave up on this file")))
    })
}

/// Reads an SVG or `.svgz` file's bytes.
pub fn read(path: &Path, bytes: &[u8], options: SvgOptions) -> Result<SvgDocument> {
    with_deep_stack(path, || read_here(path, bytes, options))
}

/// The page that a file states, read from its opening tag alone. It is `None` if there is none, or if the file is bad.
pub fn measure(path: &Path, bytes: &[u8]) -> Option<PageMeasure> {
    let text = source::root_alone(path, bytes).ok()?;
    let page = StatedPage::take(path, source::parse(path, &text).ok()?.root_element(), &mut Edits::default());
    Some(page.ok()??.measure())
}

fn read_here(path: &Path, bytes: &[u8], SvgOptions { reveal, first_page }: SvgOptions) -> Result<SvgDocument> {
    let text = source::text(path, bytes)?;
    let xml = source::parse(path, &text)?;
    let (mut warnings, elements) = survey::survey(path, &xml)?;
    let restyling = restyle::restyle(path, &xml, elements, &mut warnings)?;
    let restyled = (!restyling.is_empty()).then(|| restyling.apply(&text));
    let xml = restyled.as_ref().map_or(Ok(xml), |text| source::parse(path, text))?;
    let mut edits = Edits::default();
    let stated = StatedPage::take(path, xml.root_element(), &mut edits)?;
    let layers = layers::mark(&xml, reveal, &mut edits);

    let (fonts, images) = (Fonts::default(), EmbeddedImages::default());
    let resolvers = usvg::Resolvers { image_href: images.resolver(), font: &fonts };
    let options = usvg::Options { font_size: 16.0, ..usvg::Options::default() };
    let tree = |edits: Edits| {
        let tree = usvg::Tree::from_str(&edits.apply(xml.input_text()), &options, &resolvers);
        tree.map(Arc::new).map_err(|error| Error::input(path, error))
    };
    let stated = stated.map(|stated| stated.in_units_of(first_page));
    let (art_from_tree, unit) =
        stated.as_ref().map_or((Affine::IDENTITY, Default::default()), |own| (own.art_from_tree, own.unit));
    let file = SvgTree {
        tree: tree(edits.clone())?,
        shadows: shadows::part(&xml, &mut edits).then(|| tree(edits)).transpose()?,
        art_from_tree,
        pixel: unit.inches().map_or(art_from_tree.as_coeffs()[0], |inches| (PX_AN_INCH * inches).recip()),
    };
    let contents = walk::walk(&file, &layers).map_err(|cause| Error::input(path, cause))?;
    let page = stated.map_or_else(|| page::page_around(&contents.strokes), |stated| stated.page);
    let remarks = images.warnings().into_iter().chain(fonts.warning());
    warnings.extend(remarks.map(|cause| Report::new(path, None, cause)));
    let layers = layers.into_iter().zip(contents.layers).collect();
    Ok(SvgDocument {
        drawing: Drawing { shapes: Some(contents.shapes), unit, ..Drawing::new(page, contents.strokes) },
        unclipped: contents.unclipped,
        layers,
        warnings,
    })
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

    /// The names of the layers that are frames of an animation, by their numbers.
    pub fn frames(&self) -> BTreeMap<u64, &str> {
        self.layers.iter().filter_map(|(layer, _)| Some((layer.frame?, layer.name()))).collect()
    }

    /// Whether the layer exists but draws nothing, so that the file must be read again with it revealed.
    pub fn hides(&self, name: &str) -> bool {
        self.layer(name).is_some_and(|(layer, strokes)| strokes.is_empty() && layer.frame.is_none())
    }

    /// The ranges of the strokes of one part. The whole of an animation is its first frame.
    fn strokes_of(&self, part: &ArtPart) -> Result<Vec<Range<usize>>, String> {
        let of_frame = |frame: u64| {
            self.layers.iter().filter(|(layer, _)| layer.frame == Some(frame)).map(|(_, own)| own.clone()).collect()
        };
        let one = |strokes: Range<usize>| Vec::from([strokes]);
        match part {
            ArtPart::Whole => {
                let (frames, all) = (self.frames(), 0..self.drawing.strokes.len());
                Ok(frames.keys().next().filter(|_| frames.len() > 1).map_or(one(all), |&first| of_frame(first)))
            }
            ArtPart::Stacked(index) => {
                let stack = self.stack();
                Ok(one(stack.get(*index).ok_or_else(|| no_part_at(*index, stack.len(), "layer"))?.1.clone()))
            }
            ArtPart::Layer(name) => {
                let names = self.layers.iter().map(|(layer, _)| layer.name());
                let (layer, strokes) = self.layer(name).ok_or_else(|| no_layer_named(name, names))?;
                Ok(layer.frame.map_or(one(strokes.clone()), of_frame))
            }
        }
    }

    /// Makes a drawing of one part of the document. With `crop`, what lies off the page is cut away, as in a viewer.
    pub fn drawing(&self, part: &ArtPart, crop: bool) -> Result<Drawing, String> {
        let (ranges, all) = (self.strokes_of(part)?, &self.drawing.strokes);
        // A shape with no strokes belongs to the same part as the next shape that has some.
        let after = |count: usize| count.checked_sub(1).map_or(0, |last| all[last].shape + 1);
        let numbers = Vec::from_iter(
            ranges.iter().map(|own| after(own.start)..if own.end == all.len() { u32::MAX } else { after(own.end) }),
        );
        let has = |number: &u32| numbers.iter().any(|numbers| numbers.contains(number));
        let shapes = self.drawing.shapes.iter().flatten().filter(|shape| has(&shape.number));
        let unclipped = self.unclipped.iter().filter(|stroke| has(&stroke.shape));
        let strokes = ranges.iter().flat_map(|own| &all[own.clone()]);
        Ok(Drawing {
            unit: self.drawing.unit,
            ..crop::drawing(self.drawing.page, crop, strokes, unclipped.collect(), shapes)
        })
    }
}
