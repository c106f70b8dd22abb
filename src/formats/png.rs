//! Writing PNG pictures, and reading back the stamp that says which film a frame belongs to.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};

/// The keyword of the text chunk that holds the stamp.
const STAMP_KEYWORD: &str = "Multiplane";
/// The last chunk: its length, its name and its checksum.
const END: &[u8; 12] = b"\0\0\0\0IEND\xae\x42\x60\x82";

/// Encodes rows of opaque sRGB pixels, top row first.
pub fn encode(size: [u32; 2], pixels: &[[u8; 4]]) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    write(&mut bytes, size, pixels.into(), false, None)?;
    Ok(bytes)
}

/// Writes rows of sRGB pixels, top row first. Alpha is straight.
pub fn write(
    to: impl Write,
    size: [u32; 2],
    pixels: Vec<[u8; 4]>,
    has_alpha: bool,
    stamp: Option<&str>,
) -> io::Result<()> {
    let mut encoder = encoder(to, size, has_alpha);
    // On a painting, trying every filter on each row takes up to twice as long and saves only a seventh of the size.
    encoder.set_compression(png::Compression::Fastest);
    if let Some(stamp) = stamp {
        encoder.add_text_chunk(STAMP_KEYWORD.into(), stamp.into()).map_err(as_io)?;
    }
    let mut writer = encoder.write_header().map_err(as_io)?;
    writer.write_image_data(&samples(pixels, has_alpha)).map_err(as_io)?;
    writer.finish().map_err(as_io)
}

pub(super) fn encoder<W: Write>(to: W, [width, height]: [u32; 2], has_alpha: bool) -> png::Encoder<'static, W> {
    let mut encoder = png::Encoder::new(to, width, height);
    encoder.set_color(if has_alpha { png::ColorType::Rgba } else { png::ColorType::Rgb });
    encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
    encoder
}

/// Flattens pixels to RGBA or RGB bytes. RGB is packed in place, since a new buffer's page faults would cost more.
pub(super) fn samples(pixels: Vec<[u8; 4]>, has_alpha: bool) -> Vec<u8> {
    let (count, mut bytes) = (pixels.len(), pixels.into_flattened());
    if !has_alpha {
        for pixel in 1..count {
            bytes.copy_within(4 * pixel..4 * pixel + 3, 3 * pixel);
        }
        bytes.truncate(3 * count);
    }
    bytes
}

pub(super) fn as_io(error: png::EncodingError) -> io::Error {
    match error {
        png::EncodingError::IoError(error) => error,
        error => io::Error::other(error),
    }
}

/// Reads the stamp of a PNG file, which is empty if it has none. Returns `None` unless the file is a complete PNG.
pub fn stamp(mut file: File) -> Option<String> {
    let mut end = [0; END.len()];
    file.seek(SeekFrom::End(-(END.len() as i64))).and_then(|_| file.read_exact(&mut end)).ok()?;
    file.rewind().ok().filter(|()| end == *END)?;
    let reader = png::Decoder::new(BufReader::new(file)).read_info().ok()?;
    let chunk = reader.info().uncompressed_latin1_text.iter().find(|chunk| chunk.keyword == STAMP_KEYWORD);
    Some(chunk.map(|chunk| chunk.text.clone()).unwrap_or_default())
}
