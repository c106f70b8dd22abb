//! Reading OpenRaster files, and the merged picture of Krita's. Both are ZIP archives that hold PNG images.

use std::fs::File;
use std::io::{BufReader, Cursor};
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use glam::{DVec2, IVec2, UVec2};
use image::{ImageFormat, ImageReader};
use resvg::tiny_skia::BlendMode;
use usvg::roxmltree::{Document, Node};
use zip::ZipArchive;

use super::OpenedImage;
use super::fault::Fault;
use super::layers::{Layer, LayerPatch, LayeredPainting, LazyPatch, MAX_NESTING, blend_named};
use super::survey::area;
use crate::cel::limits::{IMAGE_BYTES, STACK_BYTES, STACK_MARKS};
use crate::formats::{ArtPart, file};

const STACK: &str = "stack.xml";
const MERGED: &str = "mergedimage.png";

#[derive(Clone)]
struct Archive(Arc<Mutex<ZipArchive<BufReader<File>>>>);

fn damaged(detail: impl std::fmt::Display) -> Fault {
    Fault::damaged("painting", detail)
}

impl Archive {
    fn has(&self, name: &str) -> bool {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).index_for_name(name).is_some()
    }

    fn read(&self, name: &str, limit: usize) -> Result<Vec<u8>, Fault> {
        let mut archive = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let entry = archive.by_name(name).map_err(|error| damaged(format_args!("{name}: {error}")))?;
        file::read_up_to(entry, limit)?
            .ok_or_else(|| Fault::new(format!("its {name} is past the limit of {} MiB", limit >> 20)))
    }

    fn size(bytes: &[u8]) -> Result<[u32; 2], Fault> {
        let size =
            ImageReader::with_format(Cursor::new(bytes), ImageFormat::Png).into_dimensions().map_err(damaged)?.into();
        area(size).map(|_| size)
    }

    fn patch(&self, name: &str, corner: IVec2) -> LazyPatch {
        let (archive, name) = (self.clone(), name.to_owned());
        Box::new(move || {
            let bytes = archive.read(&name, IMAGE_BYTES)?;
            let (size, mut reader) =
                (Self::size(&bytes)?, ImageReader::with_format(Cursor::new(&bytes), ImageFormat::Png));
            reader.no_limits();
            let pixels = reader.decode().map_err(damaged)?.into_rgba8().as_raw().as_chunks().0.into();
            Ok(Some(LayerPatch { corner, size: UVec2::from(size), pixels }))
        })
    }

    /// The layers of a `<stack>`, which lists them from front to back.
    fn layers(&self, stack: Node, depth: usize) -> Result<Vec<Layer>, Fault> {
        if depth > MAX_NESTING {
            return Err(Fault::new(format!("its groups nest deeper than the limit of {MAX_NESTING}")));
        }
        let layer = |node: Node| {
            let (name, mode) =
                (node.attribute("name").unwrap_or_default(), node.attribute("composite-op").unwrap_or("normal"));
            let blend = blend_named(mode.rsplit(':').next().unwrap_or_default());
            let corner = DVec2::from(["x", "y"].map(|axis| number(node, axis).unwrap_or(0.0))).as_ivec2();
            let source = node.attribute("src");
            let is_png = source.is_none_or(|source| file::extension(source.as_ref()) == "png");
            let warning = match blend {
                _ if !is_png => Some(format!("the layer \"{name}\" is left out, since it is not a PNG image")),
                None => Some(format!(
                    "the layer \"{name}\" is drawn without its blend mode; merge it in the painting program"
                )),
                Some(_) => None,
            };
            Ok(Layer {
                name: name.into(),
                is_hidden: node.attribute("visibility") == Some("hidden"),
                opacity: number(node, "opacity").unwrap_or(1.0).clamp(0.0, 1.0) as f32,
                blend: blend.unwrap_or(BlendMode::SourceOver),
                passes_through: node.attribute("isolation") == Some("auto") && blend == Some(BlendMode::SourceOver),
                is_clipped: blend == Some(BlendMode::SourceAtop),
                patch: source.filter(|_| is_png).map(|source| self.patch(source, corner)),
                mask: None,
                children: self.layers(node, depth + 1)?,
                warning,
            })
        };
        stack
            .children()
            .rev()
            .filter(|node| node.has_tag_name("layer") || node.has_tag_name("stack"))
            .map(layer)
            .collect()
    }
}

fn number(node: Node, name: &str) -> Option<f64> {
    node.attribute(name)?.trim().parse().ok().filter(|number: &f64| number.is_finite())
}

pub fn open(path: &Path) -> Result<OpenedImage, Fault> {
    let archive = Archive(Arc::new(ZipArchive::new(BufReader::new(File::open(path)?)).map_err(damaged)?.into()));
    let merged = archive.has(MERGED).then(|| archive.patch(MERGED, IVec2::ZERO));
    let painting = |size, layers| LayeredPainting { size, layers, merged, icc: None, chosen: ArtPart::Whole };
    if !archive.has(STACK) {
        if !archive.has(MERGED) {
            return Err(Fault::new(
                "this is a ZIP archive with no picture of its own; save the painting as PNG, PSD or OpenRaster",
            ));
        }
        return painting(Archive::size(&archive.read(MERGED, IMAGE_BYTES)?)?, Vec::new()).open(None);
    }
    let text = String::from_utf8(archive.read(STACK, STACK_BYTES)?).map_err(damaged)?;
    // The XML parser recurses, so the elements that could nest are counted first.
    if text.matches('<').count() - text.matches("/>").count().min(text.matches('<').count()) > STACK_MARKS {
        return Err(Fault::new(format!("it has more groups than the limit of {}", STACK_MARKS / 2)));
    }
    let xml = Document::parse(&text).map_err(damaged)?;
    let (image, missing) = (xml.root_element(), || damaged("its stack.xml lacks a size or a stack"));
    let (width, height) = number(image, "w").zip(number(image, "h")).ok_or_else(missing)?;
    let layers = archive.layers(image.children().find(|node| node.has_tag_name("stack")).ok_or_else(missing)?, 0)?;
    painting([width as u32, height as u32], layers).open(number(image, "yres"))
}
