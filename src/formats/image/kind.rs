//! Choosing the decoder for an image.

use std::io::{BufRead, Seek};

use super::fault::{Fault, Warnings};
use super::stream::{Frames, ImageStream};
use super::survey::ImageInfo;
use super::{gif, ilbm, jpeg, png, webp};
use crate::formats::signature;

/// An image format that can be read.
#[derive(Clone, Copy)]
pub enum ImageKind {
    Png,
    Jpeg,
    Webp,
    Gif,
    Ilbm,
}

impl ImageKind {
    pub fn of(source: &mut ImageStream) -> Result<Self, Fault> {
        let start = source.fill_buf()?;
        let other = match signature::describe(start) {
            Some(signature::PNG) => return Ok(Self::Png),
            Some(signature::JPEG) => return Ok(Self::Jpeg),
            Some(signature::WEBP) => return Ok(Self::Webp),
            Some(signature::GIF) => return Ok(Self::Gif),
            Some(signature::ILBM) => return Ok(Self::Ilbm),
            Some(other) => other,
            None if start.is_empty() => return Err(Fault::new("the file is empty")),
            None if start.trim_ascii_start().starts_with(b"<") => "a web page or an SVG",
            None => "not an image of a known kind",
        };
        Err(Fault::new(format!("this is {other}; images are read from PNG, JPEG, WebP, GIF and ILBM")))
    }

    pub fn survey(self, source: &mut ImageStream, warnings: &mut Warnings) -> Result<ImageInfo, Fault> {
        match self {
            Self::Png => png::survey(source, warnings),
            Self::Jpeg => jpeg::survey(source),
            Self::Webp => webp::survey(source, warnings),
            Self::Gif => gif::survey(source, warnings),
            Self::Ilbm => ilbm::survey(source),
        }
    }

    pub fn frames(
        self,
        mut source: ImageStream,
        survey: &ImageInfo,
        warnings: &mut Warnings,
    ) -> Result<Box<dyn Frames>, Fault> {
        source.rewind()?;
        match self {
            Self::Png => png::frames(source, survey, warnings),
            Self::Jpeg => jpeg::frames(source, survey, warnings),
            Self::Webp => webp::frames(source, survey),
            Self::Gif => gif::frames(source, survey),
            Self::Ilbm => ilbm::frames(source, survey, warnings),
        }
    }
}
