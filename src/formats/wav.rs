//! Uncompressed WAV files: reading a header and the samples after it, and writing a header.

use std::io::{self, Read};

/// The start of the comment in which Multiplane stores the frame's aspect ratio (width / height).
const SHAPE_NOTE: &str = "Multiplane frame shape ";
const EXTENSIBLE: u16 = 0xfffe;
/// The sub-format that an extensible header gives for integer samples.
const PCM_GUID: [u8; 16] = [1, 0, 0, 0, 0, 0, 0x10, 0, 0x80, 0, 0, 0xaa, 0, 0x38, 0x9b, 0x71];
/// The most bytes of samples that a header can count.
pub const MAX_BYTES: u64 = u32::MAX as u64 - 256;

/// The size and type of one uncompressed, little-endian sample.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PcmFormat {
    pub bytes: usize,
    pub is_float: bool,
}

impl PcmFormat {
    /// Replaces `levels` with the samples in `bytes`, scaled so that full scale is ±1.
    pub fn decode(self, bytes: &[u8], levels: &mut Vec<f32>) {
        fn each<const N: usize>(bytes: &[u8], levels: &mut Vec<f32>, level: impl Fn([u8; N]) -> f32) {
            levels.clear();
            levels.extend(bytes.as_chunks().0.iter().copied().map(level));
        }
        let whole = |word| i32::from_le_bytes(word) as f32 / i32::MAX as f32;
        match (self.is_float, self.bytes) {
            (true, 8) => each(bytes, levels, |word| f64::from_le_bytes(word) as f32),
            (true, _) => each(bytes, levels, f32::from_le_bytes),
            (false, 1) => each(bytes, levels, |[only]| whole([0, 0, 0, only ^ 0x80])),
            (false, 2) => each(bytes, levels, |[low, high]| whole([0, 0, low, high])),
            (false, 3) => each(bytes, levels, |[low, middle, high]| whole([0, low, middle, high])),
            (false, _) => each(bytes, levels, whole),
        }
    }
}

/// What a WAV file says about its samples.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct WavHeader {
    pub rate: u32,
    pub channels: u16,
    /// The number of bytes in one sample of every channel.
    pub stride: u16,
    bits: u16,
    is_float: bool,
    /// The offset in bytes of the first sample.
    pub start: u64,
    /// The number of bytes of samples, or `None` if the file was written as a stream and does not say.
    pub bytes: Option<u32>,
    pub shape: Option<f64>,
    /// The length of the whole file, if its RIFF header gives one.
    pub file_bytes: Option<u64>,
}

impl WavHeader {
    /// The format of the samples, or `None` if the header contradicts itself.
    pub fn raw(&self) -> Option<PcmFormat> {
        let (bytes, is_float) = (usize::from(self.stride.checked_div(self.channels)?), self.is_float);
        // 24 bits may be kept in four bytes, but only an extensible header can say so, and it then says 32.
        let is_whole = self.stride.is_multiple_of(self.channels) && bytes == usize::from(self.bits.div_ceil(8));
        (is_whole && matches!((is_float, bytes), (true, 4 | 8) | (false, 1..=4)))
            .then_some(PcmFormat { bytes, is_float })
    }

    /// Reads as far as the first sample. Returns `None` if this is not an uncompressed WAV file.
    pub fn read(source: &mut impl Read) -> Option<Self> {
        let mut opening = [0; 12];
        source.read_exact(&mut opening).ok()?;
        let [kind @ (b"RIFF" | b"RF64" | b"BW64"), whole, b"WAVE"] =
            opening.as_chunks::<4>().0.first_chunk()?.each_ref()
        else {
            return None;
        };
        let is_unfinished = |start: u64| kind != b"RIFF" || u64::from(u32::from_le_bytes(*whole)) <= start;
        let file_bytes = (kind == b"RIFF").then_some(u64::from(u32::from_le_bytes(*whole)) + 8);
        let mut header = Self { start: 12, file_bytes, ..Self::default() };
        loop {
            let mut chunk = [[0; 4]; 2];
            source.read_exact(chunk.as_flattened_mut()).ok()?;
            let size = u32::from_le_bytes(chunk[1]);
            if &chunk[0] == b"data" {
                // Programs that write to a pipe give a size near the largest signed or unsigned 32-bit number, and a
                // recorder that was stopped leaves 0.
                let is_streamed = size >= 0xffff_f000
                    || (0x7fff_e000..=0x7fff_ffff).contains(&size)
                    || size == 0 && is_unfinished(header.start);
                let bytes = (!is_streamed).then_some(size);
                return (header.stride > 0).then_some(Self { start: header.start + 8, bytes, ..header });
            }
            let (mut rest, mut body) = (source.by_ref().take(u64::from(size).next_multiple_of(2)), Vec::new());
            header.start += 8 + rest.limit();
            rest.by_ref().take(256).read_to_end(&mut body).and_then(|_| io::copy(&mut rest, &mut io::sink())).ok()?;
            let half = |at: usize| Some(u16::from_le_bytes(*body.get(at..)?.first_chunk()?));
            if &chunk[0] == b"fmt " {
                let kind = half(if half(0)? == EXTENSIBLE { 24 } else { 0 }).filter(|kind| matches!(kind, 1 | 3))?;
                (header.channels, header.stride, header.is_float) = (half(2)?, half(12)?, kind == 3);
                header.bits = half(14)?;
                header.rate = u32::from(half(4)?) | u32::from(half(6)?) << 16;
            } else if let Some((_, note)) = String::from_utf8_lossy(&body).split_once(SHAPE_NOTE) {
                header.shape = note.split('\0').next().and_then(|shape| shape.parse().ok());
            }
        }
    }
}

/// Encodes the header for `count` 16-bit samples of each channel. Its length does not depend on `count`.
pub fn opening(rate: u32, channels: u16, count: u64, shape: f64) -> Vec<u8> {
    let chunk = |name: &[u8], body: &[u8]| [name, &(body.len() as u32).to_le_bytes(), body].concat();
    let mut format = [
        bytemuck::cast([if channels > 2 { EXTENSIBLE } else { 1 }, channels].map(u16::to_le_bytes)),
        rate.to_le_bytes(),
        (rate * 2 * u32::from(channels)).to_le_bytes(),
        bytemuck::cast([2 * channels, 16].map(u16::to_le_bytes)),
    ]
    .concat();
    if channels > 2 {
        format.extend([22, 0, 16, 0].into_iter().chain(((1_u32 << channels) - 1).to_le_bytes()).chain(PCM_GUID));
    }
    let mut note = format!("{SHAPE_NOTE}{shape:.6}\0").into_bytes();
    note.resize(note.len().next_multiple_of(2), 0);
    let chunks = [chunk(b"fmt ", &format), chunk(b"LIST", &[b"INFO", &chunk(b"ICMT", &note)[..]].concat())].concat();
    let bytes = (count * 2 * u64::from(channels)).min(MAX_BYTES) as u32;
    let whole = bytes + chunks.len() as u32 + 12;
    [b"RIFF", &whole.to_le_bytes()[..], b"WAVE", &chunks, b"data", &bytes.to_le_bytes()].concat()
}
