//! Reading JPEG. A damaged file gives as much as can be read, with a warning.

use std::io::Read;

use zune_jpeg::JpegDecoder;
use zune_jpeg::errors::DecodeErrors;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::fault::{Fault, Warnings};
use super::orientation::Orientation;
use super::pixels::{Still, widen};
use super::stream::{Frames, ImageStream};
use super::survey::{ImageInfo, area};
use crate::cel::painting::Samples;

impl From<DecodeErrors> for Fault {
    fn from(error: DecodeErrors) -> Self {
        match error {
            DecodeErrors::IoErrors(_) | DecodeErrors::ExhaustedData => Self::cut_short(),
            error => Self::new(format!(
                "this JPEG is damaged, or of a rare kind that is not read: {}",
                error.to_string().trim().trim_matches('"')
            )),
        }
    }
}

fn lenient() -> DecoderOptions {
    DecoderOptions::default().set_strict_mode(false).set_max_width(usize::MAX).set_max_height(usize::MAX)
}

pub fn survey(source: &mut ImageStream) -> Result<ImageInfo, Fault> {
    let mut decoder = JpegDecoder::new_with_options(source, lenient());
    decoder.decode_headers()?;
    let (width, height) = decoder.dimensions().unwrap_or_default();
    let orientation = decoder.exif().map(|exif| Orientation::from_exif(exif)).unwrap_or_default();
    Ok(ImageInfo { orientation, ..ImageInfo::new([width as u32, height as u32])? })
}

pub fn frames(mut source: ImageStream, survey: &ImageInfo, warnings: &mut Warnings) -> Result<Box<dyn Frames>, Fault> {
    let mut bytes = Vec::new();
    source.read_to_end(&mut bytes)?;
    let mut headers = JpegDecoder::new_with_options(ZCursor::new(&bytes), lenient());
    headers.decode_headers()?;
    if headers.dimensions() != Some((survey.size[0] as usize, survey.size[1] as usize)) {
        return Err(Fault::changed());
    }
    let mut profile = headers.icc_profile();
    let space = match headers.input_colorspace() {
        Some(ColorSpace::YCbCr) => ColorSpace::RGBA,
        Some(ColorSpace::Luma) => ColorSpace::Luma,
        Some(ColorSpace::CMYK | ColorSpace::YCCK) => {
            profile = None;
            warnings.add("CMYK is turned into RGB without a profile; for true colours, save the image as RGB");
            ColorSpace::RGB
        }
        _ => ColorSpace::RGB,
    };
    let (area, channels) = (area(survey.size)?, space.num_components());
    let mut pixels = vec![[0; 4]; area];
    let mut decode = |strict| {
        let options = lenient().set_strict_mode(strict).jpeg_set_out_colorspace(space);
        JpegDecoder::new_with_options(ZCursor::new(&bytes), options)
            .decode_into(&mut pixels.as_flattened_mut()[..area * channels])
    };
    if decode(true).is_err() {
        decode(false)?;
        warnings.add("this JPEG is cut short or damaged, so part of it may be missing or wrong");
        if channels == 4 {
            pixels.iter_mut().for_each(|pixel| pixel[3] = u8::MAX);
        }
    }
    widen(&mut pixels, channels, u8::MAX);
    Ok(Still::frames(Samples::Bytes(pixels), profile))
}
