//! Telling a format from its first bytes.

use std::io::{BufRead, Seek};

use super::fault::{Fault, Warnings};
use super::survey::ImageInfo;
use super::{Frames, ImageStream, gif, ilbm, jpeg, png, webp};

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
        let has = |offset: usize, mark: &[u8]| start.get(offset..).is_some_and(|rest| rest.starts_with(mark));
        let other = match start {
            [] => return Err(Fault::new("the file is empty")),
            _ if has(0, b"\x89PNG\r\n\x1a\n") => return Ok(Self::Png),
            [0xff, 0xd8, 0xff, ..] => return Ok(Self::Jpeg),
            _ if has(0, b"RIFF") && has(8, b"WEBP") => return Ok(Self::Webp),
            _ if has(0, b"GIF8") => return Ok(Self::Gif),
            _ if has(0, b"FORM") && (has(8, b"ILBM") || has(8, b"PBM ")) => return Ok(Self::Ilbm),
            _ if has(0, b"FORM") && has(8, b"ANIM") => "an IFF animation",
            _ if has(0, b"FORM") || has(0, b"FOR4") => "an IFF file but not ILBM",
            [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..] => "a TIFF image",
            _ if has(0, b"BM") => "a BMP image",
            _ if has(0, b"8BPS") => "a Photoshop (PSD) document",
            _ if has(0, b"gimp xcf") => "a GIMP (XCF) document",
            _ if has(4, b"ftyp") && (8..32).step_by(4).any(|offset| has(offset, b"avi")) => "an AVIF image",
            _ if has(4, b"ftyphe") || has(4, b"ftypmif") || has(4, b"ftypmsf") => "a HEIC image",
            _ if has(4, b"ftyp") => "a video",
            _ if has(0, b"\xff\x0a") || has(4, b"JXL ") => "a JPEG XL image",
            _ if has(0, b"v/1\x01") => "an OpenEXR image",
            _ if has(0, b"%PDF") => "a PDF document",
            _ if has(0, b"version https://git-lfs") => "a Git LFS pointer, not the image itself",
            _ if start.trim_ascii_start().starts_with(b"<") => "a web page or an SVG",
            _ => "not an image of a known kind",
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
