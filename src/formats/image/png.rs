//! Reading PNG and APNG.

use std::io::{Seek, SeekFrom};

use moxcms::{Chromaticity, CicpProfile, ColorPrimaries, ColorProfile, MatrixCoefficients, curve_from_gamma};
use png::{BitDepth, BlendOp, ColorType, Decoder, DecodingError, DisposeOp, Info, Limits, Reader, Transformations};

use super::canvas::{AnimationCanvas, Disposal, FramePlacement};
use super::fault::{Fault, Warnings};
use super::orientation::Orientation;
use super::pixels::{IndexedPixel, Still, cover, from_entries, palette, widen};
use super::stream::{Frames, ImageStream};
use super::survey::{ImageInfo, area, array, big_endian, up_to};
use crate::cel::painting::{Indexed, Samples};

/// The most EXIF data that is read. EXIF comes from JPEG, where it must fit in half of this.
const EXIF_BYTES: u64 = 128 << 10;
/// The memory limit for the colour profile and other metadata, once decompressed.
const METADATA_BYTES: usize = 64 << 20;

impl From<DecodingError> for Fault {
    fn from(error: DecodingError) -> Self {
        match error {
            DecodingError::IoError(error) => error.into(),
            error => Self::damaged("PNG", error),
        }
    }
}

pub fn survey(source: &mut ImageStream, warnings: &mut Warnings) -> Result<ImageInfo, Fault> {
    let start: [u8; 33] = array(source)?;
    if &start[12..16] != b"IHDR" {
        return Err(Fault::damaged("PNG", "it does not begin with its header"));
    }
    let mut survey = ImageInfo::new([big_endian(&start[16..20]), big_endian(&start[20..24])])?;
    let (mut exif, mut frames, mut delay) = (None, 0, None);
    loop {
        let head: [u8; 8] = match array(source) {
            Ok(head) => head,
            Err(error) => break survey.break_off(error.into(), warnings)?,
        };
        let (length, name) = (big_endian(&head[..4]), &head[4..]);
        // A frame is counted only when the chunk that follows its data is reached.
        if let Some(delay) = delay.take_if(|_| matches!(name, b"fcTL" | b"IEND")) {
            survey.add_frame(delay)?;
        }
        let wanted = matches!(name, b"acTL" | b"fcTL" | b"eXIf");
        let data = up_to(source, if wanted { EXIF_BYTES.min(length.into()) } else { 0 })?;
        source.seek_relative(i64::from(length) + 4 - data.len() as i64)?;
        match name {
            b"acTL" if data.len() == 8 => frames = big_endian(&data[..4]) as usize,
            b"fcTL" if data.len() == 26 && survey.delays_seconds.len() < frames => {
                let [over, under] = [20, 22].map(|at| f64::from(big_endian(&data[at..at + 2])));
                delay = Some(over / if under == 0.0 { 100.0 } else { under });
            }
            b"eXIf" => exif = Some(data),
            b"IDAT" if frames == 0 => break,
            b"IEND" if survey.delays_seconds.len() < frames => break survey.break_off(Fault::cut_short(), warnings)?,
            b"IEND" => break,
            _ => {}
        }
    }
    survey.orientation = Orientation::from_exif(&exif.map_or_else(|| late_exif(source), Ok)?);
    Ok(survey)
}

/// Looks for EXIF after the pixels, where some writers put it. Searching the file's end avoids walking every chunk.
fn late_exif(source: &mut ImageStream) -> Result<Vec<u8>, Fault> {
    let length = source.seek(SeekFrom::End(0))?;
    source.seek(SeekFrom::Start(length.saturating_sub(EXIF_BYTES)))?;
    let end = up_to(source, EXIF_BYTES)?;
    let found = end.windows(8).position(|mark| matches!(mark, b"eXIfII*\0" | b"eXIfMM\0*" | b"eXIfExif"));
    Ok(found.map_or(Vec::new(), |at| end[at + 4..].into()))
}

pub fn frames(source: ImageStream, survey: &ImageInfo, warnings: &mut Warnings) -> Result<Box<dyn Frames>, Fault> {
    // The decoder counts one more row against its memory limit for every frame, and never releases it.
    let rows = (survey.frames() + 1).saturating_mul(survey.size[0] as usize * 8);
    let mut decoder = Decoder::new_with_limits(source, Limits { bytes: rows.saturating_add(METADATA_BYTES) });
    decoder.set_ignore_text_chunk(true);
    let info = decoder.read_header_info()?;
    if [info.width, info.height] != survey.size {
        return Err(Fault::changed());
    }
    if info.color_type != ColorType::Indexed {
        decoder.set_transformations(Transformations::EXPAND);
    }
    let mut reader = decoder.read_info()?;
    if reader.info().coding_independent_code_points.is_some_and(|code| matches!(code.transfer_function, 16 | 18)) {
        warnings.add("this PNG has a high dynamic range, so its colours are a guess; save it as sRGB");
    }
    if survey.delays_seconds.is_empty() {
        return Ok(Still::frames(decode(&mut reader, survey.size, warnings)?, profile(reader.info())));
    }
    // If the first picture has no frame control chunk, it is only a fallback for programs that cannot animate.
    let at_frame = reader.info().frame_control.is_some();
    let stage = match reader.output_color_type() {
        (ColorType::Indexed, _) => PngCanvas::Indexed(AnimationCanvas::new(survey.size)),
        (_, BitDepth::Sixteen) => PngCanvas::Deep(AnimationCanvas::new(survey.size)),
        _ => PngCanvas::Bytes(AnimationCanvas::new(survey.size)),
    };
    Ok(Box::new(PngAnimation { reader, at_frame, stage }))
}

/// The embedded ICC profile, or else one that is made from the chunks that describe the colours.
fn profile(info: &Info) -> Option<Vec<u8>> {
    let mut made = ColorProfile::new_srgb();
    made.cicp = None;
    match (&info.icc_profile, info.coding_independent_code_points) {
        (Some(icc), _) => return Some(icc.to_vec()),
        (None, Some(code)) => {
            // Video's curves are shown as if they were sRGB's, which is number 13.
            let curve = if matches!(code.transfer_function, 1 | 6 | 14..=18) { 13 } else { code.transfer_function };
            made.update_rgb_colorimetry_from_cicp(CicpProfile {
                color_primaries: code.color_primaries.try_into().ok()?,
                transfer_characteristics: curve.try_into().ok()?,
                matrix_coefficients: MatrixCoefficients::Identity,
                full_range: true,
            });
            made.cicp = None;
        }
        _ if info.srgb.is_some() => return None,
        _ => {
            // A gamma of 2.2 is how programs describe sRGB without its own chunk.
            let gamma = info.gama_chunk.map(|gamma| gamma.into_value());
            let gamma = gamma.filter(|gamma| (0.1..=10.0).contains(gamma) && (gamma - 1.0 / 2.2).abs() > 0.015);
            gamma.map(drop).or(info.chrm_chunk.map(drop))?;
            if let Some(curve) = gamma.map(|gamma| Some(curve_from_gamma(gamma.recip()))) {
                (made.red_trc, made.green_trc, made.blue_trc) = (curve.clone(), curve.clone(), curve);
            }
            if let Some(own) = info.chrm_chunk {
                let points = [own.white, own.red, own.green, own.blue];
                let [white, red, green, blue] = points.map(|(x, y)| Chromaticity::new(x.into_value(), y.into_value()));
                if [white, red, green, blue].iter().all(|point| point.y > 0.0) {
                    made.update_rgb_colorimetry(white.to_xyyb(), ColorPrimaries { red, green, blue });
                }
            }
        }
    }
    made.encode().ok()
}

fn colours(info: &Info) -> Vec<[u8; 4]> {
    let mut colours = palette(info.palette.as_deref().unwrap_or_default());
    colours.iter_mut().zip(info.trns.as_deref().unwrap_or_default()).for_each(|(colour, &alpha)| colour[3] = alpha);
    colours
}

/// Decodes the next picture in the file, whose size is `size`.
fn decode(reader: &mut Reader<ImageStream>, size: [u32; 2], warnings: &mut Warnings) -> Result<Samples, Fault> {
    let (whole, count) = (area([reader.info().width, reader.info().height])?, area(size)?);
    let (colour, depth) = reader.output_color_type();
    if colour == ColorType::Indexed {
        let mut indices = vec![0; whole];
        let row_bytes = fill(reader, &mut indices)?;
        indices.truncate(count);
        unpack(&mut indices, size[0] as usize, row_bytes, depth as usize);
        let mut colours = colours(reader.info());
        if colours.is_empty() {
            return Err(Fault::damaged("PNG", "it has no palette"));
        }
        cover(&mut colours, indices.iter().copied(), warnings);
        Ok(Samples::Indexed(Indexed { indices, colours, cycles: Vec::new() }))
    } else if depth == BitDepth::Sixteen {
        let mut pixels = vec![[0u16; 4]; whole];
        fill(reader, bytemuck::cast_slice_mut(&mut pixels))?;
        pixels.truncate(count);
        pixels.as_flattened_mut().iter_mut().for_each(|level| *level = u16::from_be(*level));
        widen(&mut pixels, colour.samples(), u16::MAX);
        Ok(Samples::Deep(pixels))
    } else {
        let mut pixels = vec![[0; 4]; whole];
        fill(reader, pixels.as_flattened_mut())?;
        pixels.truncate(count);
        widen(&mut pixels, colour.samples(), u8::MAX);
        Ok(Samples::Bytes(pixels))
    }
}

/// Decodes a frame into `buffer` with no gaps between its rows, and returns the number of bytes in a row.
fn fill(reader: &mut Reader<ImageStream>, buffer: &mut [u8]) -> Result<usize, Fault> {
    let frame = reader.next_frame(buffer)?;
    // The decoder writes an interlaced frame with the row stride of the whole picture.
    let stride = reader.output_line_size(reader.info().width).unwrap_or(frame.line_size);
    if reader.info().interlaced && stride != frame.line_size {
        for y in 1..frame.height as usize {
            buffer.copy_within(y * stride..y * stride + frame.line_size, y * frame.line_size);
        }
    }
    Ok(frame.line_size)
}

/// Expands rows of packed indices to one byte for each index, in place.
fn unpack(indices: &mut [u8], width: usize, row_bytes: usize, bits: usize) {
    if bits == 8 {
        return;
    }
    for y in (0..indices.len() / width).rev() {
        for x in (0..width).rev() {
            indices[y * width + x] = indices[y * row_bytes + x * bits / 8] << (x * bits % 8) >> (8 - bits);
        }
    }
}

struct PngAnimation {
    reader: Reader<ImageStream>,
    /// Whether the next frame's control chunk (`fcTL`) has already been read.
    at_frame: bool,
    stage: PngCanvas,
}

enum PngCanvas {
    Bytes(AnimationCanvas<[u8; 4]>),
    Deep(AnimationCanvas<[u16; 4]>),
    Indexed(AnimationCanvas<IndexedPixel>),
}

impl Frames for PngAnimation {
    fn advance(&mut self, warnings: &mut Warnings) -> Result<(), Fault> {
        if !std::mem::take(&mut self.at_frame) {
            self.reader.next_frame_info()?;
        }
        let control = self.reader.info().frame_control.ok_or_else(Fault::cut_short)?;
        let patch = FramePlacement {
            corner: [control.x_offset, control.y_offset],
            size: [control.width, control.height],
            blend: control.blend_op == BlendOp::Over,
            disposal: match control.dispose_op {
                DisposeOp::None => Disposal::Keep,
                DisposeOp::Background => Disposal::Clear,
                DisposeOp::Previous => Disposal::Restore,
            },
        };
        match (&mut self.stage, decode(&mut self.reader, patch.size, warnings)?) {
            (PngCanvas::Bytes(canvas), Samples::Bytes(pixels)) => canvas.lay(patch, &pixels, |pixel| pixel),
            (PngCanvas::Deep(canvas), Samples::Deep(pixels)) => canvas.lay(patch, &pixels, |pixel| pixel),
            (PngCanvas::Indexed(canvas), Samples::Indexed(Indexed { indices, colours, .. })) => {
                canvas.lay(patch, &indices, |index| IndexedPixel {
                    colour: colours[usize::from(index)],
                    index: Some(index),
                });
            }
            _ => return Err(Fault::damaged("PNG", "its frames differ in kind")),
        }
        Ok(())
    }

    fn samples(&mut self, _: &mut Warnings) -> Result<Samples, Fault> {
        Ok(match &self.stage {
            PngCanvas::Bytes(canvas) => Samples::Bytes(canvas.pixels().into()),
            PngCanvas::Deep(canvas) => Samples::Deep(canvas.pixels().into()),
            PngCanvas::Indexed(canvas) => {
                let colours = colours(self.reader.info());
                let clear = colours.iter().position(|colour| colour[3] == 0);
                from_entries(canvas.pixels(), &colours, clear.map(|index| index as u8))
            }
        })
    }

    fn profile(&mut self) -> Option<Vec<u8>> {
        profile(self.reader.info())
    }
}
