//! Decoding the black and white pages of a TIFF that have one of the fax codings.

use std::io::{Read, Seek};

use hayro_ccitt::{DecodeSettings, EncodingMode};
use tiff::decoder::Decoder;
use tiff::tags::Tag;

use super::fault::{Fault, Warnings};
use super::pixels::BLACK;
use super::survey::up_to;
use crate::cel::painting::{Indexed, Samples};

/// The tag whose lowest bit says that Group 3 rows are coded against the row above.
const GROUP_3_OPTIONS: Tag = Tag::Unknown(292);

/// The rows of one strip that have yet to be filled in.
struct StripRows<'a>(std::slice::ChunksExactMut<'a, u8>);

impl hayro_ccitt::Decoder for StripRows<'_> {
    /// A row starts white, and changes colour at each of `changes`.
    fn push_row(&mut self, changes: &[u32]) {
        let Some(row) = self.0.next() else { return };
        for run in changes.chunks(2) {
            let end = run.get(1).map_or(row.len(), |&end| row.len().min(end as usize));
            row[end.min(run[0] as usize)..end].fill(1);
        }
    }
}

/// Decodes the current page, or returns `None` if it is coded in another way or is in tiles.
pub fn decode(
    decoder: &mut Decoder<impl Read + Seek>,
    [width, height]: [u32; 2],
    warnings: &mut Warnings,
) -> Result<Option<Samples>, Fault> {
    let mut number = |tag| decoder.find_tag_unsigned::<u32>(tag);
    let compression = number(Tag::Compression)?;
    let encoding = match compression {
        Some(3) if number(GROUP_3_OPTIONS)?.unwrap_or(0) & 1 == 1 => EncodingMode::Group3_2D,
        Some(2 | 3) => EncodingMode::Group3_1D,
        Some(4) => EncodingMode::Group4,
        _ => return Ok(None),
    };
    let (is_reversed, is_inverted) =
        (number(Tag::FillOrder)? == Some(2), number(Tag::PhotometricInterpretation)? == Some(1));
    let rows = number(Tag::RowsPerStrip)?.unwrap_or(height).clamp(1, height);
    let Some(starts) = decoder.find_tag_unsigned_vec::<u64>(Tag::StripOffsets)? else { return Ok(None) };
    let (lengths, mut indices) =
        (decoder.get_tag_u64_vec(Tag::StripByteCounts)?, vec![0; width as usize * height as usize]);
    for (strip, (start, length)) in
        indices.chunks_mut(width as usize * rows as usize).zip(starts.into_iter().zip(lengths))
    {
        decoder.goto_offset_u64(start)?;
        // No coding takes more than a few bits for a pixel.
        let mut bytes = up_to(decoder.inner(), length.min(2 * strip.len() as u64 + 64 * u64::from(rows)))?;
        bytes.iter_mut().filter(|_| is_reversed).for_each(|byte| *byte = byte.reverse_bits());
        let settings = DecodeSettings {
            columns: width,
            rows: (strip.len() / width as usize) as u32,
            end_of_block: false,
            end_of_line: compression == Some(3),
            rows_are_byte_aligned: compression == Some(2),
            encoding,
            strict: false,
            cancel: None,
        };
        let mut rows = StripRows(strip.chunks_exact_mut(width as usize));
        if hayro_ccitt::decode(&bytes, &mut rows, &settings).is_err() || rows.0.next().is_some() {
            warnings.add("this TIFF is cut short or damaged, so part of it may be missing or wrong");
        }
    }
    let colours = if is_inverted { vec![BLACK, [u8::MAX; 4]] } else { vec![[u8::MAX; 4], BLACK] };
    Ok(Some(Samples::Indexed(Indexed { indices, colours, cycles: Vec::new() })))
}
