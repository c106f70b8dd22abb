//! The resolution at which an image was scanned, from a PNG's `pHYs` chunk, a JPEG's JFIF or EXIF header, or TIFF's tags.

use std::io::{Read, Seek};

use tiff::decoder::{Decoder, ifd::Value};
use tiff::tags::Tag;

use super::survey::{big_endian, up_to};

/// The headers that hold a resolution are within this many bytes of the start of the file.
const HEADER_BYTES: u64 = 1 << 16;
const INCHES_A_METRE: f64 = 1.0 / 0.0254;

/// The pixels to the inch across and down, as the tags of a TIFF's current page give them.
pub fn of_tiff(decoder: &mut Decoder<impl Read + Seek>) -> Option<[f64; 2]> {
    let per_inch = if decoder.find_tag_unsigned(Tag::ResolutionUnit).ok()? == Some(3_u16) { 2.54 } else { 1.0 };
    let [across, down] = [Tag::XResolution, Tag::YResolution].map(|tag| match decoder.find_tag(tag).ok()?? {
        Value::Rational(over, under) if over > 0 && under > 0 => Some(f64::from(over) / f64::from(under) * per_inch),
        _ => None,
    });
    Some([across?, down?])
}

/// The resolution in EXIF data, which is laid out as a TIFF file with no picture.
fn of_exif(exif: &[u8]) -> Option<f64> {
    let number = |at: usize, bytes: usize| {
        let mut digits = exif.get(at..at.checked_add(bytes)?)?.to_vec();
        exif.starts_with(b"II").then(|| digits.reverse());
        Some(big_endian(&digits) as usize)
    };
    let directory = number(4, 4)?;
    let entries = (0..number(directory, 2)?).map(|entry| directory + 2 + 12 * entry);
    let value = |tag: Tag| Some(entries.clone().find(|&at| number(at, 2) == Some(tag.to_u16().into()))? + 8);
    let fraction = number(value(Tag::YResolution)?, 4)?;
    let per_inch = if value(Tag::ResolutionUnit).and_then(|at| number(at, 2)) == Some(3) { 2.54 } else { 1.0 };
    Some(number(fraction, 4)? as f64 / number(fraction + 4, 4)? as f64 * per_inch)
}

/// The rows to the inch of a PNG or a JPEG.
pub fn of_stream(source: &mut (impl Read + Seek)) -> Option<f64> {
    source.rewind().ok()?;
    let start = up_to(source, HEADER_BYTES).ok()?;
    let after = |mark: &[u8]| Some(&start[memchr::memmem::find(&start, mark)? + mark.len()..]);
    let dpi = match start.first_chunk()? {
        [0x89, b'P'] => match after(b"\0\0\0\x09pHYs")?.get(4..9)? {
            [down @ .., 1] => f64::from(big_endian(down)) / INCHES_A_METRE,
            _ => return None,
        },
        [0xff, 0xd8] => match after(b"JFIF\0").and_then(|jfif| jfif.get(2..7)) {
            Some([unit @ (1 | 2), _, _, down @ ..]) => {
                f64::from(big_endian(down)) * if *unit == 2 { 2.54 } else { 1.0 }
            }
            _ => of_exif(after(b"Exif\0\0")?)?,
        },
        _ => return None,
    };
    dpi.is_normal().then_some(dpi)
}
