//! Reading the pages of a TIFF file. The `tiff` crate decompresses them, except for the fax codings, which are in `fax`.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use tiff::decoder::{Decoder, DecodingResult, Limits};
use tiff::tags::{ByteOrder, Tag};
use tiff::{ColorType, TiffError};

use super::fault::{Fault, Warnings};
use super::orientation::Orientation;
use super::pixels::{cover, straighten, widen};
use super::profile::{InkProfile, Profile};
use super::survey::{array, checked};
use super::{ImageHeader, OpenedImage, PictureReader, density, fax};
use crate::cel::limits::{IMAGE_FRAMES, IMAGE_PIXELS};
use crate::cel::painting::{Indexed, Raster, Samples};

/// The values of the photometric tag.
const BLACK_IS_ZERO: u8 = 1;
const PALETTE: u16 = 3;

impl From<TiffError> for Fault {
    fn from(error: TiffError) -> Self {
        match error {
            TiffError::IoError(error) => error.into(),
            TiffError::UnsupportedError(kind) => {
                Self::new(format!("this kind of TIFF is not read ({kind}); save it as RGB with LZW, or as PNG"))
            }
            error => Self::damaged("TIFF", error),
        }
    }
}

/// A file in which the byte at `grey_at` reads as [`BLACK_IS_ZERO`]. The `tiff` crate refuses a page that has a palette,
/// so the page's photometric tag is changed in this way to have its indices decoded as greys.
pub struct TiffFile {
    file: BufReader<File>,
    grey_at: Option<u64>,
}

impl Read for TiffFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Some(grey_at) = self.grey_at else { return self.file.read(buffer) };
        let (start, count) = (self.file.stream_position()?, self.file.read(buffer)?);
        let byte = grey_at.checked_sub(start).and_then(|offset| buffer[..count].get_mut(offset as usize));
        byte.into_iter().for_each(|byte| *byte = BLACK_IS_ZERO);
        Ok(count)
    }
}

impl Seek for TiffFile {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.file.seek(to)
    }
}

struct TiffReader {
    path: PathBuf,
    /// The index of each page among the file's images, some of which may be thumbnails.
    pages: Vec<usize>,
}

fn decoder(path: &Path, grey_at: Option<u64>, image: usize) -> Result<Decoder<TiffFile>, Fault> {
    let mut limits = Limits::default();
    (limits.decoding_buffer_size, limits.intermediate_buffer_size) = (16 * IMAGE_PIXELS, 16 * IMAGE_PIXELS);
    let mut decoder = Decoder::new(TiffFile { file: BufReader::new(File::open(path)?), grey_at })?.with_limits(limits);
    decoder.seek_to_image(image)?;
    Ok(decoder)
}

fn orientation(decoder: &mut Decoder<TiffFile>) -> Result<Orientation, Fault> {
    Ok(Orientation::from_code(decoder.find_tag_unsigned(Tag::Orientation)?.unwrap_or(1)))
}

pub fn open(path: &Path) -> Result<OpenedImage, Fault> {
    let (mut decoder, mut pages) = (decoder(path, None, 0)?, Vec::new());
    for image in 0.. {
        if image == IMAGE_FRAMES {
            return Err(Fault::new(format!("the file has more than the limit of {IMAGE_FRAMES} pages")));
        }
        // These bits mark a thumbnail and a mask.
        let is_page = decoder.find_tag_unsigned(Tag::NewSubfileType)?.unwrap_or(0_u32) & 0b101 == 0;
        pages.extend(is_page.then_some(image));
        if !decoder.more_images() {
            break;
        }
        decoder.next_image()?;
    }
    pages.extend(pages.is_empty().then_some(0));
    let reader = TiffReader { path: path.into(), pages };
    Ok((ImageHeader { pages: reader.pages.len(), ..reader.header(0)? }, Box::new(reader)))
}

/// The place in the file of the low byte of the current page's photometric tag.
fn photometric_place(decoder: &mut Decoder<TiffFile>) -> Result<Option<u64>, Fault> {
    let (directory, is_big) =
        (decoder.ifd_pointer().map_or(0, |own| own.0), decoder.byte_order() == ByteOrder::BigEndian);
    decoder.goto_offset_u64(directory)?;
    for entry in 0..u64::from(decoder.read_short()?) {
        if decoder.read_short()? == Tag::PhotometricInterpretation.to_u16() {
            return Ok(Some(directory + 2 + 12 * entry + 8 + u64::from(is_big)));
        }
        array::<10>(decoder.inner())?;
    }
    Ok(None)
}

/// The current page's samples with their channels interleaved, as 16-bit levels or as `bits` that are not scaled, and
/// the number of channels.
fn levels(decoder: &mut Decoder<TiffFile>, [width, height]: [usize; 2], bits: u8) -> Result<(Vec<u16>, usize), Fault> {
    let mut decoded = DecodingResult::U8(Vec::new());
    let planes = decoder.read_image_to_buffer(&mut decoded)?.planes;
    let levels: Vec<u16> = match decoded {
        DecodingResult::U8(bytes) if bits == 8 => bytes.into_iter().map(u16::from).collect(),
        DecodingResult::U8(bytes) if 8 % bits == 0 => {
            let (bits, rows) = (usize::from(bits), bytes.chunks_exact((width * usize::from(bits)).div_ceil(8)));
            let level = |row: &[u8], x: usize| u16::from(row[x * bits / 8] << (x * bits % 8) >> (8 - bits));
            rows.flat_map(|row| (0..width).map(move |x| level(row, x))).collect()
        }
        DecodingResult::U16(levels) if bits == 16 => levels,
        _ => return Err(Fault::new("a TIFF of this depth is not read; save it with 8 or 16 bits a channel")),
    };
    let (area, channels) = (width * height, levels.len() / (width * height));
    if channels == 0 {
        return Err(Fault::cut_short());
    }
    let interleaved = || (0..area * channels).map(|at| levels[at % channels * area + at / channels]).collect();
    Ok((if planes > 1 { interleaved() } else { levels }, channels))
}

/// The first `kept` of each pixel's channels, at the front of a buffer that has room for four.
fn packed<T: Copy + Default>(levels: &[u16], [channels, kept]: [usize; 2], level: impl Fn(u16) -> T) -> Vec<[T; 4]> {
    let mut pixels = vec![[T::default(); 4]; levels.len() / channels];
    let levels = levels.chunks_exact(channels).flat_map(|pixel| &pixel[..kept]);
    pixels.as_flattened_mut().iter_mut().zip(levels).for_each(|(to, from)| *to = level(*from));
    pixels
}

fn from_ycbcr(pixel: [u8; 4]) -> [u8; 4] {
    let [luma, blue, red] = [0, 1, 2].map(|channel| f32::from(pixel[channel]) - 128.0);
    let rgb = [luma + 1.402 * red, luma - 0.344_136 * blue - 0.714_136 * red, luma + 1.772 * blue, 127.0];
    rgb.map(|level| (level + 128.5) as u8)
}

fn colours(decoder: &mut Decoder<TiffFile>, size: [usize; 2], warnings: &mut Warnings) -> Result<Samples, Fault> {
    let (kind, icc) = (decoder.colortype()?, decoder.get_tag_u8_vec(Tag::IccProfile).ok());
    let alpha = decoder.find_tag_unsigned_vec::<u16>(Tag::ExtraSamples)?.and_then(|extra| extra.first().copied());
    let kept = match kind {
        ColorType::Gray(_) => 1,
        ColorType::GrayA(_) | ColorType::Multiband { num_samples: 2, .. } => 2,
        ColorType::RGB(_) | ColorType::YCbCr(8) => 3,
        ColorType::RGBA(_) | ColorType::CMYK(_) | ColorType::CMYKA(_) => 4,
        _ => return Err(Fault::new("the colours of this TIFF are not read; save it as RGB or as greyscale")),
    };
    let (levels, channels) = levels(decoder, size, kind.bit_depth())?;
    let (layout, most) = ([channels, kept.min(channels)], (1_u32 << kind.bit_depth()) - 1);
    let (is_inked, is_premultiplied) = (matches!(kind, ColorType::CMYK(_) | ColorType::CMYKA(_)), alpha == Some(1));
    let mut samples = if kind.bit_depth() == 16 && !is_inked && !is_premultiplied {
        let mut pixels = packed(&levels, layout, |level| level);
        widen(&mut pixels, layout[1], u16::MAX);
        Samples::Deep(pixels)
    } else {
        let mut pixels = packed(&levels, layout, |level| ((u32::from(level) * 255 + most / 2) / most) as u8);
        widen(&mut pixels, layout[1], u8::MAX);
        if is_inked {
            pixels.as_flattened_mut().iter_mut().for_each(|ink| *ink = !*ink);
            InkProfile::convert_with(icc.as_deref(), &mut pixels, warnings);
        } else if kind == ColorType::YCbCr(8) {
            pixels.iter_mut().for_each(|pixel| *pixel = from_ycbcr(*pixel));
        } else if is_premultiplied {
            straighten(&mut pixels);
        }
        Samples::Bytes(pixels)
    };
    let profile = icc.filter(|_| !is_inked).and_then(|icc| Profile::unless_srgb(&icc, warnings));
    profile.into_iter().for_each(|profile| profile.convert(&mut samples, warnings));
    Ok(samples)
}

impl TiffReader {
    fn header(&self, page: usize) -> Result<ImageHeader, Fault> {
        let mut decoder = decoder(&self.path, None, self.pages[page])?;
        let (upright, dpi) = (orientation(&mut decoder)?, density::of_tiff(&mut decoder));
        let dpi = dpi.map(|dpi| upright.size(dpi));
        Ok(ImageHeader {
            // A fax has pixels that are twice as tall as they are wide.
            pixel_aspect: dpi.map_or(1.0, |[across, down]| (down / across).clamp(0.125, 8.0)),
            dpi: dpi.map(|[_, down]| down),
            ..ImageHeader::still(upright.size(decoder.dimensions()?.into()))
        })
    }

    fn indexed(&self, page: usize, size: [usize; 2], warnings: &mut Warnings) -> Result<Samples, Fault> {
        let grey_at = photometric_place(&mut decoder(&self.path, None, self.pages[page])?)?;
        let mut decoder = decoder(&self.path, grey_at, self.pages[page])?;
        let (map, bits) = (decoder.get_tag_u16_vec(Tag::ColorMap)?, decoder.colortype()?.bit_depth().min(8));
        let (count, (levels, channels)) = (map.len() / 3, levels(&mut decoder, size, bits)?);
        let colour =
            |index: usize| [0, 1, 2, 3].map(|part| map.get(part * count + index).map_or(255, |own| (own >> 8) as u8));
        let mut colours = (0..count.min(256)).map(colour).collect();
        let indices = Vec::from_iter(levels.into_iter().step_by(channels).map(|index| index as u8));
        cover(&mut colours, indices.iter().copied(), warnings);
        Ok(Samples::Indexed(Indexed { indices, colours, cycles: Vec::new() }))
    }
}

impl PictureReader for TiffReader {
    fn picture(&mut self, page: usize, warnings: &mut Warnings) -> Result<Raster, Fault> {
        let mut decoder = decoder(&self.path, None, self.pages[page])?;
        let (size, upright): ([u32; 2], _) = (decoder.dimensions()?.into(), orientation(&mut decoder)?);
        let sides = checked(size).map(|()| size.map(|side| side as usize))?;
        let samples = match fax::decode(&mut decoder, size, warnings)? {
            Some(samples) => samples,
            None if decoder.find_tag_unsigned(Tag::PhotometricInterpretation)? == Some(PALETTE) => {
                self.indexed(page, sides, warnings)?
            }
            None => colours(&mut decoder, sides, warnings)?,
        };
        Ok(upright.upright(Raster { size, samples }))
    }

    fn page(&mut self, index: usize) -> Option<Result<ImageHeader, Fault>> {
        (index < self.pages.len()).then(|| self.header(index))
    }
}
