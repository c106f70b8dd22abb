//! Writing animated PNG. Each frame after the first holds only the rectangle that changed.

use std::io::{self, Write};

use super::Movie;
use super::movie::PictureResult;
use super::png::{as_io, encoder, samples};

/// Higher levels take several times as long, and make the file only about a tenth smaller.
const DEFLATE_LEVEL: u8 = 2;

/// Writes a movie that loops. The first error among `pictures` ends it.
pub fn write(to: impl Write, movie: &Movie, pictures: impl Iterator<Item = PictureResult>) -> io::Result<()> {
    let attempt = || {
        let mut encoder = encoder(to, movie.size, movie.has_alpha);
        let [frames, seconds] = movie.rate(u16::MAX.into());
        encoder.set_animated(movie.frames, 0)?;
        encoder.set_frame_delay(seconds as u16, frames as u16)?;
        encoder.set_deflate_compression(png::DeflateCompression::Level(DEFLATE_LEVEL));
        let mut writer = encoder.write_header()?;
        let mut before: Option<Vec<_>> = None;
        for picture in pictures {
            let picture = picture?;
            let patch = before.map_or(movie.whole(), |before| movie.changed(&before, &picture));
            writer.reset_frame_position()?;
            writer.set_frame_dimension(patch.columns.len() as u32, patch.rows.len() as u32)?;
            writer.set_frame_position(patch.columns.start as u32, patch.rows.start as u32)?;
            writer.write_image_data(&samples(patch.cut_from(&picture), movie.has_alpha))?;
            before = Some(picture);
        }
        writer.finish()
    };
    attempt().map_err(as_io)
}
