//! Reading the pages of a PDF as pictures on white paper, which hayro draws.

use std::path::Path;

use hayro::hayro_syntax::Pdf;
use hayro::hayro_syntax::object::Stream;
use hayro::hayro_syntax::page::Page;
use hayro::vello_cpu::color::palette::css::WHITE;
use hayro::{PixmapSettings, RenderCache};

use super::fault::{Fault, Warnings};
use super::{ImageHeader, OpenedImage, PictureReader};
use crate::cel::limits::{IMAGE_FRAMES, IMAGE_SIDE_PX, PDF_PIXELS};
use crate::cel::painting::{Raster, Samples};

/// A page's lengths are in points.
const POINTS_AN_INCH: f64 = 72.0;
/// The resolution of a page that is not a scan, and the least of one that is.
const USUAL_DPI: f64 = 300.0;
const MIN_DPI: f64 = 36.0;

struct PdfReader(Pdf);

pub fn open(path: &Path) -> Result<OpenedImage, Fault> {
    let pdf = Pdf::new(std::fs::read(path)?).map_err(|_| Fault::new("this PDF is damaged, or needs a password"))?;
    let (pages, Some(first)) = (pdf.pages().len(), pdf.pages().first()) else {
        return Err(Fault::new("this PDF has no pages"));
    };
    if pages > IMAGE_FRAMES {
        return Err(Fault::new(format!("the file has more than the limit of {IMAGE_FRAMES} pages")));
    }
    Ok((ImageHeader { pages, ..header(first) }, Box::new(PdfReader(pdf))))
}

/// A page that holds an image of its own shape is a scan, and is drawn with that image's pixels.
fn header(page: &Page) -> ImageHeader {
    let (width, height) = page.render_dimensions();
    let inches = [width, height].map(|points| f64::from(points) / POINTS_AN_INCH);
    let (long, short, objects) = (inches[0].max(inches[1]), inches[0].min(inches[1]), &page.resources().x_objects);
    let scanned_dpi = objects.keys().filter_map(|name| {
        let image = objects.get::<Stream>(name)?;
        let [across, down] = [&b"Width"[..], b"Height"].map(|side| image.dict().get::<f64>(side));
        let [along, athwart] = [across?.max(down?) / long, across?.min(down?) / short];
        ((along / athwart - 1.0).abs() < 0.02 && along >= MIN_DPI).then_some(along)
    });
    let most = (PDF_PIXELS as f64 / (long * short)).sqrt().min(f64::from(IMAGE_SIDE_PX) / long);
    let dpi = scanned_dpi.reduce(f64::max).unwrap_or(USUAL_DPI).min(most);
    ImageHeader { dpi: Some(dpi), ..ImageHeader::still(inches.map(|side| ((side * dpi).round() as u32).max(1))) }
}

impl PictureReader for PdfReader {
    fn picture(&mut self, index: usize, _: &mut Warnings) -> Result<Raster, Fault> {
        let page = &self.0.pages()[index];
        let ([across, down], (width, height)) = (header(page).size, page.render_dimensions());
        // hayro rounds the size down.
        let [x_scale, y_scale] =
            [(across, width), (down, height)].map(|(pixels, points)| (pixels as f32 + 0.02) / points);
        let settings = PixmapSettings { x_scale, y_scale, bg_color: WHITE };
        let drawn = hayro::render(page, &RenderCache::new(), &Default::default(), &Default::default(), &settings);
        let samples = Samples::Bytes(bytemuck::cast_slice(drawn.data_as_u8_slice()).into());
        Ok(Raster { size: [drawn.width().into(), drawn.height().into()], samples })
    }

    fn page(&mut self, index: usize) -> Option<Result<ImageHeader, Fault>> {
        self.0.pages().get(index).map(|page| Ok(header(page)))
    }
}
