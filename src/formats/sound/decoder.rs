//! Decoding a sound file a block at a time, through all the files that are joined in it.

use std::ops::Range;
use std::path::{Path, PathBuf};

use super::joins;
use super::part::{PartDecoder, SampleBlock};
use super::wiring::Wiring;
use crate::cel::error::{Error, Result, plain};

/// The wiring of a file is judged from this much of its sound, once any of its colours are lit, and no more than the
/// second of these is searched for that.
const WIRING_SECONDS: [f64; 2] = [0.1, 60.0];

/// One of the files that are joined.
struct Part {
    bytes: Range<u64>,
    /// The position of its first sample in the whole.
    start: i64,
}

/// An open sound file that can be read in blocks from any position.
pub struct Decoder {
    pub(super) path: PathBuf,
    /// The sample rate, in hertz.
    pub rate: f64,
    pub channels: usize,
    pub wiring: Wiring,
    parts: Vec<Part>,
    /// Whether the file goes on with a part that has another rate or other channels, and so is not played.
    pub(super) is_mixed: bool,
    /// The index of the part that is being read, and its decoder.
    pub(super) current: (usize, PartDecoder),
    levels: Vec<f32>,
}

impl Decoder {
    /// Opens a file, and refuses one whose opening cannot be decoded.
    pub fn open(path: &Path) -> Result<Self> {
        let ranges = joins::parts(path).map_err(|error| Error::input(path, plain(&error)))?;
        let mut last = PartDecoder::open(path, ranges[0].clone())?;
        let channels = last.read()?.ok_or_else(|| Error::input(path, "there is no sound in this file"))?.channels;
        let (rate, mut parts) = (last.rate, vec![Part { bytes: ranges[0].clone(), start: 0 }]);
        for bytes in &ranges[1..] {
            let Ok(mut next) = PartDecoder::open(path, bytes.clone()) else { break };
            if next.rate != rate
                || !next.read().is_ok_and(|block| block.is_some_and(|block| block.channels == channels))
            {
                break;
            }
            let start = parts[parts.len() - 1].start + std::mem::replace(&mut last, next).measure()?.samples;
            parts.push(Part { bytes: bytes.clone(), start });
        }
        let (is_mixed, current) = (parts.len() < ranges.len(), (0, PartDecoder::open(path, ranges[0].clone())?));
        let mut decoder = Self {
            path: path.into(),
            rate,
            channels,
            wiring: Wiring::Scope,
            parts,
            is_mixed,
            current,
            levels: Vec::new(),
        };
        if channels >= Wiring::LASER_CHANNELS {
            decoder.wiring = decoder.find_wiring();
            decoder.seek(0)?;
        }
        Ok(decoder)
    }

    fn find_wiring(&mut self) -> Wiring {
        let ([judged, searched], channels) = (WIRING_SECONDS.map(|seconds| seconds * self.rate), self.channels);
        let mut lit = Vec::new();
        while let Some(block) = self.read().ok().flatten().filter(|block| (block.start as f64) < searched) {
            if !lit.is_empty() || Wiring::of(block.samples, channels).is_some() {
                lit.extend(block.samples);
            }
            if (lit.len() / channels) as f64 > judged {
                break;
            }
        }
        Wiring::of(&lit, channels).unwrap_or_default()
    }

    /// Whether the file is several that are joined.
    pub fn is_joined(&self) -> bool {
        self.parts.len() > 1
    }

    /// Makes the part that holds `sample` the current one, and returns the position of its start.
    pub(super) fn enter(&mut self, sample: i64) -> Result<i64> {
        let index = self.parts.partition_point(|part| part.start <= sample).saturating_sub(1);
        if index != self.current.0 {
            self.current = (index, PartDecoder::open(&self.path, self.parts[index].bytes.clone())?);
        }
        Ok(self.parts[index].start)
    }

    /// Goes to `sample`, or to somewhere before it.
    pub fn seek(&mut self, sample: i64) -> Result<()> {
        let start = self.enter(sample)?;
        self.current.1.seek(sample - start)
    }

    /// Reads the next block, which is never empty, or returns `None` at the end. A damaged packet leaves a gap.
    pub fn read(&mut self) -> Result<Option<SampleBlock<'_>>> {
        loop {
            let (index, part) = &mut self.current;
            if let Some(SampleBlock { start, channels, samples }) = part.read()? {
                samples.clone_into(&mut self.levels);
                let start = start.saturating_add(self.parts[*index].start);
                return Ok(Some(SampleBlock { start, channels, samples: &self.levels }));
            }
            let Some(next) = self.parts.get(*index + 1) else { return Ok(None) };
            self.current = (*index + 1, PartDecoder::open(&self.path, next.bytes.clone())?);
        }
    }
}
