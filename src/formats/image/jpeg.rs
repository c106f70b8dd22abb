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
use super::profile::{InkProfile, NO_INK_PROFILE};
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
    let profile = headers.icc_profile();
    let is_cmyk = matches!(headers.input_colorspace(), Some(ColorSpace::CMYK | ColorSpace::YCCK));
    let inks = profile.as_deref().filter(|_| is_cmyk).and_then(|icc| InkProfile::new(icc, warnings));
    let space = match headers.input_colorspace() {
        Some(ColorSpace::YCbCr) => ColorSpace::RGBA,
        Some(ColorSpace::Luma) => ColorSpace::Luma,
        _ if inks.is_some() => ColorSpace::CMYK,
        _ => ColorSpace::RGB,
    };
    if is_cmyk && profile.is_none() {
        warnings.add(NO_INK_PROFILE);
    }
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
        if space == ColorSpace::RGBA {
            pixels.iter_mut().for_each(|pixel| pixel[3] = u8::MAX);
        }
    }
    widen(&mut pixels, channels, u8::MAX);
    inks.into_iter().for_each(|inks| inks.convert(&mut pixels, warnings));
    Ok(Still::frames(Samples::Bytes(pixels), profile.filter(|_| !is_cmyk)))
}
