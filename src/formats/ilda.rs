//! Reading and writing ILDA laser files, following revision 011 of the Image Data Transfer Format.

use std::fs::File;
use std::io::{BufReader, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::Arc;

use glam::{U8Vec3, Vec2, Vec3};

use super::file;
use crate::animate::signal::ScanPoint;
use crate::cel::error::{Error, Report, Result, plain};
use crate::cel::limits;

/// The most points in a frame, and frames in a file.
pub const MAX: usize = u16::MAX as usize;
const HEADER_BYTES: usize = 32;
const PALETTE_FORMAT: u8 = 2;
/// This format was withdrawn. It gives a colour to each point of the frame that comes after it.
const COLOURS_FORMAT: u8 = 3;
const LAST_POINT: u8 = 0x80;
const BLANKED: u8 = 0x40;
const FULL_SCALE: f32 = i16::MAX as f32;
/// The company name in the headers written here. It means that the frame name holds the aspect ratio (width / height).
const COMPANY: &[u8; 8] = b"Multipln";

pub fn is_ilda(path: &Path) -> bool {
    matches!(file::extension(path).as_str(), "ild" | "ilda")
}

/// The palette that the specification suggests: round the hues from red, then through white and back.
fn usual_palette() -> Vec<[u8; 3]> {
    let ramp = |from: u8, to: u8| (from..to).map(|step| step.saturating_mul(32));
    let reds = (0..16).map(|step| [255, 16 * step, 0]).chain([[255, 255, 0]]);
    let greens =
        ramp(0, 8).rev().map(|red| [red, 255, 0]).chain([36, 73, 109, 146, 182, 219, 255].map(|blue| [0, 255, blue]));
    let blues = [227, 198, 170, 142, 113, 85, 56, 28]
        .map(|green| [0, green, 255])
        .into_iter()
        .chain(ramp(0, 9).map(|red| [red, 0, 255]));
    let pales = ramp(1, 9).map(|green| [255, green, 255]).chain(ramp(1, 8).rev().map(|rest| [255, rest, rest]));
    reds.chain(greens).chain(blues).chain(pales).collect()
}

/// The number of bytes in each record of a format, or `None` for an unknown format.
fn record_bytes(format: u8) -> Option<usize> {
    [(0, 8), (1, 6), (2, 3), (3, 3), (4, 10), (5, 8)]
        .into_iter()
        .find_map(|(own, bytes)| (own == format).then_some(bytes))
}

/// The length of a section's header, and the number of its records. The draft that brought in format 3 gave it a header
/// of its own, with a length in bytes and then a count, but most programs used the usual one.
fn extent(header: &[u8]) -> (u64, u16) {
    let number = |bytes: &[u8]| bytes.iter().fold(0, |number, &byte| number << 8 | u64::from(byte));
    match u16::try_from(number(&header[12..16])) {
        Ok(count) if header[7] == COLOURS_FORMAT && number(&header[8..12]) == 4 + 3 * u64::from(count) => (16, count),
        _ => (HEADER_BYTES as u64, number(&header[24..26]) as u16),
    }
}

/// The location in the file of one frame's points or one palette's colours.
#[derive(Clone, Copy, Debug)]
struct Section {
    start: u64,
    count: u16,
    format: u8,
}

/// The locations of the frames in an ILDA file, so that they can be read one at a time.
pub struct Index {
    path: Arc<Path>,
    /// Each frame, with its points' own colours, or else the last palette that came before it.
    frames: Vec<(Section, Option<Section>)>,
    pub shape: Option<f64>,
    pub warning: Option<Report>,
}

impl std::fmt::Debug for Index {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} frames", self.frames.len())
    }
}

impl Index {
    pub fn open(path: &Arc<Path>) -> Result<Self> {
        let failed = |error| Error::input(path, plain(&error));
        let mut source = BufReader::new(File::open(path).map_err(failed)?);
        let length = source.get_ref().metadata().map_err(failed)?.len();
        let mut index = Self { path: path.clone(), frames: Vec::new(), shape: None, warning: None };
        let (mut at, mut palette, mut colours, mut has_ended) = (0, None, None::<Section>, false);
        while at < length {
            let mut header = Vec::new();
            source.by_ref().take(HEADER_BYTES as u64).read_to_end(&mut header).map_err(failed)?;
            match header.iter().zip(b"ILDA").all(|(a, b)| a == b) {
                true if header.len() == HEADER_BYTES => {}
                // Some programs pad a file, and some write only the start of the last header.
                _ if has_ended || at > 0 && header.iter().all(|&byte| byte == 0) => break,
                true => {
                    index.warning = Some(Report::new(path, None, format!("it is cut off in the header at byte {at}")));
                    break;
                }
                false => {
                    let cause = format!("at byte {at} there is no ILDA header, and nothing from there on is read");
                    index.warning = Some(Report::new(path, None, cause));
                    break;
                }
            }
            let (format, (header_bytes, count), start) = (header[7], extent(&header), at);
            (at, has_ended) = (at + header_bytes, count == 0);
            source.seek_relative(header_bytes as i64 - HEADER_BYTES as i64).map_err(failed)?;
            let refuse = |cause: String| Err(Error::input(path, format!("at byte {start}, {cause}")));
            let Some(each) = record_bytes(format).or((has_ended && at == length).then_some(1)) else {
                return refuse(format!("format {format} is not one of 0 to 5"));
            };
            if format == PALETTE_FORMAT && count > 256 {
                return refuse(format!("a palette has {count} colours, and the most is 256"));
            }
            let section = Section { start: at, count: ((length - at) / each as u64).min(count.into()) as u16, format };
            if format == PALETTE_FORMAT {
                palette = Some(section).filter(|_| !has_ended).or(palette);
            } else if format == COLOURS_FORMAT {
                colours = Some(section);
            } else if section.count > 0 {
                let shape = || str::from_utf8(&header[8..16]).ok()?.parse().ok();
                index.shape = index.shape.or_else(|| shape().filter(|_| &header[16..24] == COMPANY));
                index.frames.push((section, colours.take().filter(|own| own.count == count).or(palette)));
            }
            if index.frames.len() > limits::LASER_FRAMES {
                return refuse(format!("there are more frames than the limit of {}", limits::LASER_FRAMES));
            }
            if section.count < count {
                let cause = format!(
                    "it is cut off: {count} records should start at byte {at}, and there are {}",
                    section.count
                );
                index.warning = Some(Report::new(path, None, cause));
                break;
            }
            at += u64::from(count) * each as u64;
            source.seek_relative(i64::from(count) * each as i64).map_err(failed)?;
        }
        match index.warning.clone() {
            _ if !index.frames.is_empty() => Ok(index),
            Some(report) => Err(Error::Input(report)),
            None => Err(Error::input(path, "there are no frames in this ILDA file")),
        }
    }

    /// The number of points in each frame.
    pub fn counts(&self) -> impl Iterator<Item = u16> + Clone {
        self.frames.iter().map(|(frame, _)| frame.count)
    }

    /// Reads one frame. Depth is ignored, as it is by a projector. A colour index past the end of the palette is white.
    pub fn frame(&self, number: usize) -> Result<Vec<ScanPoint>> {
        let failed = |error| Error::input(&self.path, format!("in frame {number}, {}", plain(&error)));
        let mut source = File::open(&self.path).map_err(failed)?;
        let mut read = |Section { start, count, format }| {
            let mut bytes = vec![0; usize::from(count) * record_bytes(format).unwrap_or(0)];
            source
                .seek(SeekFrom::Start(start))
                .and_then(|_| source.read_exact(&mut bytes))
                .map(|()| bytes)
                .map_err(failed)
        };
        let (frame, palette) = self.frames[number];
        let is_each = palette.is_some_and(|palette| palette.format == COLOURS_FORMAT);
        let palette =
            palette.map(&mut read).transpose()?.map_or_else(usual_palette, |bytes| bytes.as_chunks().0.into());
        let spot = |(point, record): (usize, &[u8])| {
            let at =
                Vec2::from([0, 2].map(|at| f32::from(i16::from_be_bytes([record[at], record[at + 1]])))) / FULL_SCALE;
            let codes = match record[if matches!(frame.format, 0 | 4) { 6 } else { 4 }..] {
                [status, ..] if status & BLANKED != 0 => [0; 3],
                _ if is_each => palette[point],
                [_, blue, green, red] => [red, green, blue],
                [_, index] => palette.get(usize::from(index)).copied().unwrap_or([u8::MAX; 3]),
                _ => [0; 3],
            };
            ScanPoint { at, srgb: U8Vec3::from(codes).as_vec3() / 255.0 }
        };
        Ok(read(frame)?.chunks_exact(record_bytes(frame.format).unwrap_or(1)).enumerate().map(spot).collect())
    }
}

/// A writer of ILDA frames, with the settings that all frames of a file share.
#[derive(Clone, Copy)]
pub struct Encoder {
    /// Whether to write format 1 (indices into the standard palette) instead of format 5 (true colour).
    pub is_indexed: bool,
    pub frames: u16,
    pub shape: f64,
}

impl Encoder {
    /// Encodes one frame of at most [`MAX`] points. With no points, it encodes the header that ends the file.
    pub fn section(&self, number: u16, spots: &[ScanPoint]) -> Vec<u8> {
        let (name, format) = (format!("{:.7}", self.shape), if self.is_indexed { 1 } else { 5 });
        let counts = [spots.len() as u16, number, self.frames, 0].map(u16::to_be_bytes);
        let mut bytes = [b"ILDA\0\0\0", &[format][..], &name.as_bytes()[..8], COMPANY, counts.as_flattened()].concat();
        let palette = usual_palette();
        let apart =
            |index: &usize, srgb: Vec3| U8Vec3::from(palette[*index]).as_vec3().distance(srgb * 255.0).to_bits();
        for (spot, left) in spots.iter().zip((0..spots.len()).rev()) {
            let [blue, green, red] = [2, 1, 0].map(|gun| (spot.srgb[gun] * 255.0).round() as u8);
            bytes.extend(
                spot.at.to_array().map(|part| ((part * FULL_SCALE).round() as i16).to_be_bytes()).as_flattened(),
            );
            bytes.push((u8::from(left == 0) * LAST_POINT) | (u8::from(!spot.is_lit()) * BLANKED));
            match spot.srgb.max_element() {
                _ if !self.is_indexed => bytes.extend([blue, green, red]),
                0.0 => bytes.push(0),
                most => {
                    bytes.push((0..palette.len()).min_by_key(|index| apart(index, spot.srgb / most)).unwrap_or(0) as u8)
                }
            }
        }
        bytes
    }
}
