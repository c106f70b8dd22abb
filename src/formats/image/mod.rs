//! Reading pictures: still and animated images, layered paintings, documents of several pages, and video.
//!
//! Every format gives an [`ImageHeader`], for which no pixels are decoded, and a reader of its pictures. PNG, JPEG, WebP,
//! GIF and ILBM share the reader in `stream`. The `image` crate's readers are not used for those, because they expand
//! palettes and do not report a damaged JPEG. PSD and OpenRaster share the compositing in `layers`.

mod bitmap;
mod canvas;
mod density;
mod fault;
mod fax;
mod gif;
mod ilbm;
mod jpeg;
mod kind;
mod layers;
mod ora;
mod orientation;
mod pdf;
mod pixels;
mod png;
mod profile;
mod psd;
mod stream;
mod survey;
mod tiff;
mod video;
mod webp;

use std::path::{Path, PathBuf};

use super::part::no_part_at;
use super::{ArtPart, file};
use crate::cel::drawing::{PageMeasure, PageUnit};
use crate::cel::error::{Error, Result};
use crate::cel::painting::Raster;
use fault::{Fault, Warnings};
pub use pixels::straighten;

/// The extensions of plain images, of documents and of videos.
pub const IMAGE_EXTENSIONS: [&str; 16] = [
    "png", "apng", "jpg", "jpeg", "jpe", "jfif", "webp", "gif", "iff", "ilbm", "lbm", "bbm", "tif", "tiff", "tga",
    "bmp",
];
const DOCUMENT_EXTENSIONS: [&str; 5] = ["psd", "psb", "ora", "kra", "pdf"];
const VIDEO_EXTENSIONS: [&str; 12] =
    ["mp4", "m4v", "mov", "mkv", "webm", "avi", "mpg", "mpeg", "mts", "m2ts", "ogv", "wmv"];

/// Whether the path has the extension of anything that holds pictures. The format itself is recognised from the file's
/// bytes, unless it is TGA or video.
pub fn is_image(path: &Path) -> bool {
    [&IMAGE_EXTENSIONS[..], &DOCUMENT_EXTENSIONS, &VIDEO_EXTENSIONS].concat().contains(&file::extension(path).as_str())
}

pub fn is_video(path: &Path) -> bool {
    VIDEO_EXTENSIONS.contains(&file::extension(path).as_str())
}

/// Refuses a size that is past the limits. The error is a message that names no file.
pub fn check_size(size: [u32; 2]) -> Result<(), String> {
    survey::area(size).map(drop).map_err(|fault| fault.to_string())
}

/// What is known of a file's pictures without decoding their pixels.
#[derive(Clone, Debug, PartialEq)]
pub struct ImageHeader {
    /// The width and height of the first picture, once it is upright.
    pub size: [u32; 2],
    /// A pixel's width over its height.
    pub pixel_aspect: f64,
    /// The rows of pixels to the inch, if the file says.
    pub dpi: Option<f64>,
    /// How long each frame is shown, always above zero. This is empty unless the file is an animation or a video.
    pub delays_seconds: Vec<f64>,
    /// The number of pages, which is 1 unless the file is a TIFF or a PDF.
    pub pages: usize,
    /// The names of the visible top-level layers of a layered painting, from back to front.
    pub layers: Vec<String>,
    pub has_sound: bool,
}

impl ImageHeader {
    /// The header of one picture with square pixels.
    pub fn still(size: [u32; 2]) -> Self {
        Self {
            size,
            pixel_aspect: 1.0,
            dpi: None,
            delays_seconds: Vec::new(),
            pages: 1,
            layers: Vec::new(),
            has_sound: false,
        }
    }

    pub fn pictures(&self) -> usize {
        self.delays_seconds.len().max(self.pages)
    }

    /// The page, in units of a pixel's height.
    pub fn measure(&self) -> PageMeasure {
        // Programs write 72 or 96 when they know of no size.
        const MAX_SCREEN_DPI: f64 = 97.0;
        let unit = self.dpi.filter(|&dpi| dpi > MAX_SCREEN_DPI).map(|dpi| PageUnit::Physical(dpi.recip()));
        PageMeasure {
            size: (f64::from(self.size[0]) * self.pixel_aspect, f64::from(self.size[1])).into(),
            unit: unit.unwrap_or_default(),
        }
    }
}

/// Reads an image's header, and refuses one that is past the limits.
pub fn header(path: &Path) -> Result<ImageHeader> {
    Footage::open(path).map(|footage| footage.header)
}

/// A decoder of one file's pictures, in any order.
trait PictureReader: Send {
    /// Decodes the picture at an index that is within the header's count, as upright sRGB.
    fn picture(&mut self, index: usize, warnings: &mut Warnings) -> Result<Raster, Fault>;

    /// The header of one page, in a format whose pages may differ.
    fn page(&mut self, _index: usize) -> Option<Result<ImageHeader, Fault>> {
        None
    }

    /// Makes one layer the picture, in a format that has layers.
    fn choose(&mut self, _layer: &ArtPart) -> Result<(), Fault> {
        Err(Fault::new("it has no layers; only an SVG, a PSD or an OpenRaster file does"))
    }
}

type OpenedImage = (ImageHeader, Box<dyn PictureReader>);

/// A reader of a file's pictures.
pub struct Footage {
    path: PathBuf,
    pub header: ImageHeader,
    reader: Box<dyn PictureReader>,
    /// The index in the file of the first picture.
    first: usize,
    warnings: Warnings,
}

impl Footage {
    pub fn open(path: &Path) -> Result<Self> {
        let mut warnings = Warnings::default();
        let opened = kind::open(path, &mut warnings).and_then(|opened| survey::checked(opened.0.size).map(|()| opened));
        let (header, reader) = opened.map_err(|fault| Error::input(path, fault))?;
        Ok(Self { path: path.into(), header, reader, first: 0, warnings })
    }

    /// Narrows the file to one of its layers or pages.
    pub fn part(mut self, part: &ArtPart) -> Result<Self> {
        let (pages, failed) = (self.header.pages, |fault| Error::input(&self.path, fault));
        match *part {
            ArtPart::Whole => {}
            ArtPart::Stacked(index) if pages > 1 && index >= pages => {
                return Err(Error::input(&self.path, no_part_at(index, pages, "page")));
            }
            ArtPart::Stacked(index) if let Some(page) = self.reader.page(index).filter(|_| index < pages) => {
                (self.header, self.first) = (page.map_err(failed)?, index);
            }
            _ => self.reader.choose(part).map_err(failed)?,
        }
        Ok(self)
    }

    /// Decodes the whole picture at a frame, counted from 0.
    pub fn frame(&mut self, index: usize) -> Result<Raster> {
        let count = self.header.pictures();
        if index >= count {
            return Err(Error::input(
                &self.path,
                format!("there is no frame {index}: the image's last is {}", count - 1),
            ));
        }
        self.reader.picture(self.first + index, &mut self.warnings).map_err(|fault| Error::input(&self.path, fault))
    }

    /// The warnings so far, without repeats. Reading a frame can add to them.
    pub fn warnings(&self) -> &[String] {
        self.warnings.all()
    }
}
