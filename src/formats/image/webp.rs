//! Reading WebP. Each frame of an animation is decoded as a still image, and composited as in GIF and APNG.

use std::io::{BufRead, Cursor, Seek};

use image_webp::{DecodingError, WebPDecoder};

use super::canvas::{AnimationCanvas, Disposal, FramePlacement};
use super::fault::{Fault, Warnings};
use super::orientation::Orientation;
use super::pixels::{Still, widen};
use super::stream::{Frames, ImageStream};
use super::survey::{ImageInfo, area, array, up_to};
use crate::cel::painting::Samples;

/// The size of the file's opening: `RIFF`, the length and `WEBP`.
const PREAMBLE_BYTES: i64 = 12;
const ANIMATED: u8 = 0x02;
const HAS_ALPHA: u8 = 0x10;

impl From<DecodingError> for Fault {
    fn from(error: DecodingError) -> Self {
        match error {
            DecodingError::IoError(error) => error.into(),
            error => Self::damaged("WebP", error),
        }
    }
}

fn little_endian(bytes: &[u8]) -> u32 {
    bytes.iter().rev().fold(0, |number, &byte| number << 8 | u32::from(byte))
}

/// Reads two little-endian numbers of three bytes each.
fn pair(bytes: &[u8]) -> [u32; 2] {
    [little_endian(&bytes[..3]), little_endian(&bytes[3..6])]
}

/// Reads the next chunk's name, and its length with padding.
fn chunk(source: &mut ImageStream) -> Result<([u8; 4], u64), Fault> {
    Ok((array(source)?, u64::from(u32::from_le_bytes(array(source)?)).next_multiple_of(2)))
}

pub fn survey(source: &mut ImageStream, warnings: &mut Warnings) -> Result<ImageInfo, Fault> {
    let start: [u8; 30] = array(source).unwrap_or([0; 30]);
    source.rewind()?;
    if &start[12..16] != b"VP8X" {
        return ImageInfo::new(WebPDecoder::new(source)?.dimensions().into());
    }
    let mut survey = ImageInfo::new(pair(&start[24..]).map(|side| side + 1))?;
    let (promised, present) = (u64::from(little_endian(&start[4..8])) + 8, source.get_ref().metadata()?.len());
    source.seek_relative(PREAMBLE_BYTES)?;
    let mut at = PREAMBLE_BYTES as u64;
    while at + 8 <= promised.min(present) {
        let (name, length) = chunk(source)?;
        at += 8 + length;
        if at > present + 1 {
            break;
        }
        let mut data = Vec::new();
        if &name == b"ANMF" && start[20] & ANIMATED != 0 && length >= 16 {
            data = array::<16>(source)?.into();
            survey.add_frame(f64::from(little_endian(&data[12..15])) / 1000.0)?;
        } else if &name == b"EXIF" {
            data = up_to(source, length)?;
            survey.orientation = Orientation::from_exif(&data);
        }
        source.seek_relative(length as i64 - data.len() as i64)?;
    }
    if at.max(promised) > present + 1 || (start[20] & ANIMATED != 0 && survey.delays_seconds.is_empty()) {
        survey.break_off(Fault::cut_short(), warnings)?;
    }
    Ok(survey)
}

pub fn frames(mut source: ImageStream, survey: &ImageInfo) -> Result<Box<dyn Frames>, Fault> {
    source.seek_relative(PREAMBLE_BYTES)?;
    let mut profile = None;
    // A profile comes straight after the extended header.
    if let (name, length) = chunk(&mut source)?
        && &name == b"VP8X"
    {
        source.seek_relative(length as i64)?;
        match chunk(&mut source)? {
            (name, length) if &name == b"ICCP" => profile = Some(up_to(&mut source, length)?),
            _ => source.seek_relative(-8)?,
        }
    }
    if survey.delays_seconds.is_empty() {
        source.rewind()?;
        return Ok(Still::frames(Samples::Bytes(decode(source, survey.size)?), profile));
    }
    Ok(Box::new(WebpAnimation { source, canvas: AnimationCanvas::new(survey.size), profile }))
}

fn decode(source: impl BufRead + Seek, size: [u32; 2]) -> Result<Vec<[u8; 4]>, Fault> {
    let area = area(size)?;
    let mut decoder = WebPDecoder::new(source)?;
    if decoder.dimensions() != size.into() || decoder.is_animated() {
        return Err(Fault::damaged("WebP", "its headers disagree"));
    }
    let channels = if decoder.has_alpha() { 4 } else { 3 };
    let mut pixels = vec![[0; 4]; area];
    decoder.read_image(&mut pixels.as_flattened_mut()[..area * channels])?;
    widen(&mut pixels, channels, u8::MAX);
    Ok(pixels)
}

struct WebpAnimation {
    source: ImageStream,
    canvas: AnimationCanvas<[u8; 4]>,
    profile: Option<Vec<u8>>,
}

impl Frames for WebpAnimation {
    fn advance(&mut self, _: &mut Warnings) -> Result<(), Fault> {
        let length = loop {
            match chunk(&mut self.source)? {
                (name, length @ 16..) if &name == b"ANMF" => break length,
                (_, length) => self.source.seek_relative(length as i64)?,
            }
        };
        let head: [u8; 16] = array(&mut self.source)?;
        let patch = FramePlacement {
            corner: pair(&head).map(|half| half * 2),
            size: pair(&head[6..]).map(|side| side + 1),
            blend: head[15] & 2 == 0,
            disposal: if head[15] & 1 == 0 { Disposal::Keep } else { Disposal::Clear },
        };
        let data = up_to(&mut self.source, length - 16)?;
        let flags = [if data.starts_with(b"VP8 ") { 0 } else { HAS_ALPHA }, 0, 0, 0];
        let length = (data.len() as u32 + 22).to_le_bytes();
        let still = [b"RIFF", &length[..], b"WEBPVP8X\x0a\0\0\0", &flags, &head[6..12], &data].concat();
        self.canvas.lay(patch, &decode(Cursor::new(still), patch.size)?, |pixel| pixel);
        Ok(())
    }

    fn samples(&mut self, _: &mut Warnings) -> Result<Samples, Fault> {
        Ok(Samples::Bytes(self.canvas.pixels().into()))
    }

    fn profile(&mut self) -> Option<Vec<u8>> {
        self.profile.take()
    }
}
