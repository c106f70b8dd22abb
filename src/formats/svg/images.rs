//! The images that an SVG file embeds: their limits, and the lines that show them on the scope.

use std::path::Path;
use std::sync::{Arc, Mutex};

use glam::UVec2;
use kurbo::{Affine, Rect, Shape as _};

use super::{source, survey};
use crate::animate::trace::likeness;
use crate::cel::drawing::{Picture, Stroke};
use crate::cel::error::Error;
use crate::cel::limits;
use crate::cel::painting::{Raster, Samples};

/// An image is traced as if its page had this many pixels along its longer side.
const PAGE_PX: f64 = 512.0;
/// An image has a point of its likeness for each this many of those pixels.
const PIXELS_A_POINT: u32 = 64;

/// The decoder of one file's embedded images. It holds an SVG inside an SVG to the same limits as the file itself.
#[derive(Default)]
pub struct EmbeddedImages {
    /// The elements of all the embedded SVGs so far, and the reason for each image that was left out.
    met: Mutex<(usize, Vec<String>)>,
}

impl EmbeddedImages {
    pub fn resolver(&self) -> usvg::ImageHrefResolver<'_> {
        let usual = usvg::ImageHrefResolver::default_data_resolver();
        usvg::ImageHrefResolver {
            resolve_data: Box::new(move |_, bytes, options, resolvers| {
                // Browsers go by an image's contents and not by its stated type, as usvg does for plain text.
                let read = || usual("text/plain", Arc::clone(&bytes), options, resolvers).ok_or("it is damaged".into());
                let image = self.check(&bytes).and_then(|()| read());
                image.map_err(|cause| self.met.lock().map(|mut met| met.1.push(cause))).ok()
            }),
            // Linked files are never opened.
            resolve_string: Box::new(|_, _, _| None),
        }
    }

    fn check(&self, bytes: &[u8]) -> Result<(), String> {
        if let Ok(format) = image::guess_format(bytes) {
            let size = image::ImageReader::with_format(std::io::Cursor::new(bytes), format).into_dimensions();
            return crate::formats::image::check_size(
                size.map_err(|_| "it is damaged, or is not PNG, JPEG, GIF or WebP")?.into(),
            );
        }
        let measure = |path| survey::survey(path, &source::parse(path, &source::text(path, bytes)?)?);
        let (_, elements) = measure(Path::new("")).map_err(|error| match error {
            Error::Input(report) => report.cause,
            other => other.to_string(),
        })?;
        let total = self.met.lock().map_or(usize::MAX, |mut met| {
            met.0 += elements;
            met.0
        });
        (total <= limits::SVG_ELEMENTS)
            .then_some(())
            .ok_or(format!("it passes the limit of {} elements", limits::SVG_ELEMENTS))
    }

    pub fn warnings(&self) -> Vec<String> {
        let causes = self.met.lock().map(|met| met.1.clone()).unwrap_or_default();
        causes.first().map(|cause| format!("an embedded image is left out: {cause}")).into_iter().collect()
    }
}

/// The lines of an image on a page whose longer side is `page_side`: its likeness, or else its edge. It also notes
/// whether the image is opaque.
pub fn lines_of(picture: &mut Picture, page_side: f64) -> Vec<Stroke> {
    let size = picture.size_at(PAGE_PX / page_side.max(picture.sides().max_element().into())).max(UVec2::splat(16));
    let mut pixels = picture.draw(size);
    picture.is_opaque = pixels.iter().all(|pixel| pixel[3] == u8::MAX);
    crate::formats::image::straighten(&mut pixels);
    let points = (size.element_product() / PIXELS_A_POINT).max(24) as usize;
    let mut strokes = likeness(Raster { size: size.into(), samples: Samples::Bytes(pixels) }, points).strokes;
    if strokes.is_empty() {
        let edge = Rect::new(0.0, 0.0, size.x.into(), size.y.into()).to_path(1.0);
        let corners = Vec::from_iter(edge.iter().filter_map(|element| element.end_point()));
        strokes.push(Stroke::through(corners.iter().chain(corners.first()).copied()));
    }
    let art_from_pixel = Affine::new(picture.cel_from_window().to_cols_array().map(f64::from))
        * Affine::scale_non_uniform(f64::from(size.x).recip(), f64::from(size.y).recip());
    strokes.iter_mut().for_each(|stroke| stroke.curve.apply_affine(art_from_pixel));
    strokes
}
