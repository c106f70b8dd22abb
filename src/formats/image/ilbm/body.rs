//! Reading an ILBM's pixels. Each row holds its bitplanes in turn, lowest first, and then any mask.

use std::io::{Seek, SeekFrom};
use std::ops::Range;

use super::form::{IlbmForm, Masking};
use crate::formats::image::fault::Fault;
use crate::formats::image::stream::ImageStream;
use crate::formats::image::survey::up_to;

/// The decompressed rows of an ILBM's `BODY` chunk.
pub struct BitplaneRows<'a> {
    form: &'a IlbmForm,
    bytes: Vec<u8>,
    plane_bytes: usize,
    row_bytes: usize,
}

impl<'a> BitplaneRows<'a> {
    pub fn read(source: &mut ImageStream, form: &'a IlbmForm) -> Result<Self, Fault> {
        let [width, height] = form.size.map(|side| side as usize);
        let plane_bytes = width.div_ceil(16) * 2;
        let planes = form.planes + usize::from(form.masking == Masking::Plane);
        let mut row_bytes = if form.chunky { width.next_multiple_of(2) } else { plane_bytes * planes };
        source.seek(SeekFrom::Start(form.body.start))?;
        let mut bytes = up_to(source, form.body.end - form.body.start)?;
        if form.compressed {
            bytes = unpack(&bytes, row_bytes * height);
        }
        // Some writers do not pad a PBM's rows.
        if form.chunky && bytes.len() == width * height {
            row_bytes = width;
        }
        if bytes.len() < row_bytes * height {
            return Err(Fault::cut_short());
        }
        bytes.truncate(row_bytes * height);
        Ok(Self { form, bytes, plane_bytes, row_bytes })
    }

    /// Byte `number` of every pixel, which is its palette index or one of its colour channels.
    pub fn byte(&self, number: usize) -> Vec<u8> {
        if self.form.chunky {
            return self
                .bytes
                .chunks(self.row_bytes)
                .flat_map(|row| &row[..self.form.size[0] as usize])
                .copied()
                .collect();
        }
        self.gather(number * 8..self.form.planes.min(number * 8 + 8))
    }

    /// The mask plane, if there is one: 1 for each pixel that shows, and 0 for the rest.
    pub fn mask(&self) -> Option<Vec<u8>> {
        (self.form.masking == Masking::Plane).then(|| self.gather(self.form.planes..self.form.planes + 1))
    }

    fn gather(&self, planes: Range<usize>) -> Vec<u8> {
        let [width, height] = self.form.size.map(|side| side as usize);
        let mut values = vec![0; width * height];
        for (values, row) in values.chunks_mut(width).zip(self.bytes.chunks(self.row_bytes)) {
            for (bit, plane) in row.chunks(self.plane_bytes).take(planes.end).skip(planes.start).enumerate() {
                for (x, value) in values.iter_mut().enumerate() {
                    *value |= (plane[x / 8] >> (7 - x % 8) & 1) << bit;
                }
            }
        }
        values
    }
}

/// Decompresses ByteRun1 until there are `wanted` bytes or the input ends. Runs may cross rows, as some writers' do.
fn unpack(mut packed: &[u8], wanted: usize) -> Vec<u8> {
    let mut bytes = Vec::new();
    while bytes.len() < wanted {
        packed = match packed {
            [count @ ..128, rest @ ..] => {
                let (literal, rest) = rest.split_at(rest.len().min(usize::from(*count) + 1));
                bytes.extend_from_slice(literal);
                rest
            }
            [128, rest @ ..] => rest,
            [count, byte, rest @ ..] => {
                bytes.resize(bytes.len() + 257 - usize::from(*count), *byte);
                rest
            }
            _ => break,
        };
    }
    bytes
}
