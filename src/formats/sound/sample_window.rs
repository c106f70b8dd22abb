//! Random access to a sound file's samples, with only a second or two of them in memory.

use std::collections::VecDeque;
use std::ops::Range;
use std::path::Path;

use super::Stereo;
use super::decoder::Decoder;
use super::wiring::Wiring;
use crate::animate::signal::ScanPoint;
use crate::cel::error::{Error, Result};

/// How much sound is kept behind the read position. A jump forwards of up to this much is decoded instead of sought.
const REACH_SECONDS: f64 = 1.0;

/// A sliding window of decoded samples, which moves to wherever the file is being read.
pub struct SampleWindow {
    decoder: Decoder,
    /// For sound that is to be heard, a point's position is its left and its right.
    mix: fn(Wiring, &[f32]) -> ScanPoint,
    samples: VecDeque<ScanPoint>,
    /// The position in the file of the first of `samples`.
    start: i64,
    /// The earliest position that can be read without seeking. From there to `start` is silence.
    earliest: i64,
    has_ended: bool,
}

pub(super) fn not_a_number(path: &Path, place: i64, rate: f64) -> Error {
    Error::input(path, format!("sample {place}, at {:.3} s, is not a number (NaN or infinite)", place as f64 / rate))
}

impl SampleWindow {
    pub fn new(decoder: Decoder) -> Self {
        let mix = |wiring: Wiring, channels: &[f32]| ScanPoint::blanked(wiring.stereo(channels));
        Self { decoder, mix, samples: VecDeque::new(), start: 0, earliest: 0, has_ended: false }
    }

    /// Makes a window whose samples drive a beam instead of being stereo sound.
    pub fn for_beam(decoder: Decoder) -> Self {
        Self { mix: Wiring::beam, ..Self::new(decoder) }
    }

    /// The samples at `places`. Any that are outside the file are zero, so the beam is dark there.
    pub fn stretch(&mut self, places: Range<i64>) -> Result<Vec<ScanPoint>> {
        self.load(places.start, places.end - 1)?;
        match places.clone().find(|&place| !self.sample(place).at.is_finite()) {
            Some(place) => Err(not_a_number(&self.decoder.path, place, self.decoder.rate)),
            None => Ok(places.map(|place| self.sample(place)).collect()),
        }
    }

    fn sample(&self, place: i64) -> ScanPoint {
        usize::try_from(place - self.start).ok().and_then(|index| self.samples.get(index)).copied().unwrap_or_default()
    }

    /// The sound at a time, interpolated with a Catmull-Rom curve. Outside the file there is silence.
    pub fn at(&mut self, seconds: f64) -> Result<Stereo> {
        let place = seconds * self.decoder.rate;
        let (whole, t) = (place.floor() as i64, (place - place.floor()) as f32);
        if whole < -2 {
            return Ok([0.0; 2]);
        }
        self.load((whole - 1).max(0), whole + 2)?;
        let [a, b, c, d] = [-1, 0, 1, 2].map(|step| self.sample(whole + step).at);
        Ok((b + 0.5 * t * (c - a + t * (2.0 * a - 5.0 * b + 4.0 * c - d + t * (3.0 * (b - c) + d - a)))).into())
    }

    fn end(&self) -> i64 {
        self.start.saturating_add(self.samples.len() as i64)
    }

    fn load(&mut self, first: i64, last: i64) -> Result<()> {
        let reach = (REACH_SECONDS * self.decoder.rate) as i64;
        if first < self.earliest || first > self.end().saturating_add(reach) && !self.has_ended {
            self.decoder.seek(first)?;
            self.samples.clear();
            (self.start, self.earliest, self.has_ended) = (first, first, false);
        }
        while self.end() <= last && !self.has_ended {
            let (end, wiring) = (self.end(), self.decoder.wiring);
            let Some(stretch) = self.decoder.read()? else {
                self.has_ended = true;
                break;
            };
            match stretch.start.saturating_sub(end) {
                // The container's clock may be coarser than the samples.
                -1..=1 => {}
                gap if gap.saturating_abs() < reach && gap > -(self.samples.len() as i64) => {
                    self.samples.resize((self.samples.len() as i64 + gap) as usize, ScanPoint::default());
                }
                _ => {
                    self.samples.clear();
                    (self.start, self.earliest) = (stretch.start, first);
                }
            }
            self.samples.extend(stretch.samples.chunks(stretch.channels.max(1)).map(|all| (self.mix)(wiring, all)));
            let spent = (first - reach).saturating_sub(self.start).clamp(0, self.samples.len() as i64);
            if spent > 0 {
                self.samples.drain(..spent as usize);
                self.start += spent;
                self.earliest = self.earliest.max(self.start);
            }
        }
        Ok(())
    }
}
