//! Choosing the reader for a file of pictures.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use image::ImageFormat;

use super::fault::{Fault, Warnings};
use super::stream::{self, StreamFormat};
use super::{OpenedImage, bitmap, gif, ilbm, is_video, jpeg, ora, pdf, png, psd, tiff, video, webp};
use crate::cel::limits::IMAGE_BYTES;
use crate::formats::file;
use crate::formats::signature::{self, FileKind};

pub fn open(path: &Path, warnings: &mut Warnings) -> Result<OpenedImage, Fault> {
    let mut source = BufReader::new(File::open(path)?);
    let bytes = source.get_ref().metadata()?.len();
    let start = source.fill_buf()?;
    let kind = signature::kind_of(start);
    let format = match kind {
        _ if start.is_empty() => return Err(Fault::new("the file is empty")),
        Some(FileKind::Video) => return video::open(path),
        None if is_video(path) => return video::open(path),
        _ if bytes > IMAGE_BYTES as u64 => {
            return Err(Fault::new(format!("the file is larger than the limit of {} MiB", IMAGE_BYTES >> 20)));
        }
        Some(FileKind::Png) => StreamFormat { survey: png::survey, frames: png::frames },
        Some(FileKind::Jpeg) => StreamFormat { survey: |source, _| jpeg::survey(source), frames: jpeg::frames },
        Some(FileKind::Webp) => {
            StreamFormat { survey: webp::survey, frames: |source, info, _| webp::frames(source, info) }
        }
        Some(FileKind::Gif) => {
            StreamFormat { survey: gif::survey, frames: |source, info, _| gif::frames(source, info) }
        }
        Some(FileKind::Ilbm) => StreamFormat { survey: |source, _| ilbm::survey(source), frames: ilbm::frames },
        Some(FileKind::Tiff) => return tiff::open(path),
        Some(FileKind::Bmp) => return bitmap::open(path, ImageFormat::Bmp),
        Some(FileKind::Psd) => return psd::open(path),
        Some(FileKind::Pdf) => return pdf::open(path),
        Some(FileKind::Zip) => return ora::open(path),
        Some(FileKind::Unread(cause)) => return Err(Fault::new(cause)),
        None if start.trim_ascii_start().starts_with(b"<") => {
            return Err(Fault::new("this is a web page or an SVG, and not an image"));
        }
        // A TGA file has no signature.
        None if file::extension(path) == "tga" => return bitmap::open(path, ImageFormat::Tga),
        None => return Err(Fault::new("this is not an image of a known kind; save it as PNG, JPEG or TIFF")),
    };
    stream::open(path, format, warnings)
}
