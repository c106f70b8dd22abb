//! Reading all of an ILBM's chunks except its pixels.

use std::io::{Seek, SeekFrom};
use std::ops::Range;

use crate::formats::image::fault::Fault;
use crate::formats::image::stream::ImageStream;
use crate::formats::image::survey::{array, big_endian, up_to};

/// The most bytes that are read from one chunk. Every chunk that is kept needs fewer.
const CHUNK_BYTES: u64 = 2048;
/// The most colour cycles that are read. A palette has room for fewer.
const MAX_RANGES: usize = 256;

/// How an ILBM marks its transparent pixels.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Masking {
    #[default]
    None,
    Plane,
    Colour,
    Lasso,
}

/// The contents of an ILBM's `FORM` chunk, apart from the pixels.
#[derive(Default)]
pub struct IlbmForm {
    /// Whether this is a PBM, which has one byte for each pixel instead of bitplanes.
    pub chunky: bool,
    pub size: [u32; 2],
    pub planes: usize,
    pub masking: Masking,
    pub compressed: bool,
    /// Whether the header says that all eight bits of each palette channel are significant.
    pub full_palette: bool,
    pub transparent: usize,
    pub aspect: [u8; 2],
    pub mode: Option<u32>,
    pub palette: Vec<u8>,
    pub palette_by_line: bool,
    /// The chunks that cycle colours, each with its name.
    pub ranges: Vec<([u8; 4], Vec<u8>)>,
    /// Where the pixels are in the file.
    pub body: Range<u64>,
}

impl IlbmForm {
    pub fn read(source: &mut ImageStream) -> Result<Self, Fault> {
        let start: [u8; 12] = array(source)?;
        let mut form = Self { chunky: start.ends_with(b"PBM "), ..Self::default() };
        let is_name = |name: &[u8; 4]| name.iter().all(|letter| (b' '..=b'~').contains(letter));
        let (mut at, mut odd) = (12, false);
        // The form's own length is often wrong, so chunks are read for as long as they come.
        loop {
            let mut name_at = |at| source.seek(SeekFrom::Start(at)).and_then(|_| array(source)).ok().filter(is_name);
            // A chunk of odd length should be padded, and is not always.
            let mut places = [at + u64::from(odd), at].into_iter();
            let Some((name, place)) = places.find_map(|place| Some((name_at(place)?, place))) else { break };
            let Ok(length) = array(source).map(u32::from_be_bytes).map(u64::from) else { break };
            (at, odd) = (place + 8 + length, length % 2 == 1);
            let data = up_to(source, length.min(CHUNK_BYTES))?;
            match &name {
                b"BMHD" => form.describe(data.first_chunk().ok_or_else(Fault::cut_short)?)?,
                b"CMAP" => form.palette = data,
                b"CAMG" => form.mode = data.get(..4).map(big_endian),
                b"CRNG" | b"CCRT" | b"DRNG" if form.ranges.len() < MAX_RANGES => form.ranges.push((name, data)),
                b"SHAM" | b"PCHG" | b"CTBL" | b"BEAM" => form.palette_by_line = true,
                b"BODY" => form.body = place + 8..at,
                _ => {}
            }
        }
        if form.planes == 0 || form.body.is_empty() {
            return Err(Fault::new("this ILBM has no picture: it is cut short, or holds only a palette"));
        }
        Ok(form)
    }

    fn describe(&mut self, header: &[u8; 20]) -> Result<(), Fault> {
        let unread = |what: String| Err(Fault::new(format!("this ILBM has {what}, which is not read")));
        self.size = [big_endian(&header[..2]), big_endian(&header[2..4])];
        self.planes = match header[8] {
            planes @ 0..=8 => planes.into(),
            planes @ (24 | 32) if !self.chunky => planes.into(),
            planes => return unread(format!("a depth of {planes} planes")),
        };
        self.masking = match header[9] {
            1 if !self.chunky => Masking::Plane,
            2 => Masking::Colour,
            3 => Masking::Lasso,
            _ => Masking::None,
        };
        self.compressed = match header[10] {
            method @ (0 | 1) => method == 1,
            method => return unread(format!("compression method {method}")),
        };
        self.full_palette = header[11] & 0x80 != 0;
        self.transparent = big_endian(&header[12..14]) as usize;
        self.aspect = [header[14], header[15]];
        Ok(())
    }
}
