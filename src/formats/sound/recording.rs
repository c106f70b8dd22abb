//! Measuring and checking a sound file before it is played.

use std::path::Path;
use std::sync::Arc;

use super::decoder::Decoder;
use super::sample_window::not_a_number;
use super::wiring::Wiring;
use crate::cel::error::{Error, Report, Result};

/// A description of a sound file: its rate, its channels and its true length.
#[derive(Clone, Debug)]
pub struct Recording {
    pub path: Arc<Path>,
    /// The sample rate, in hertz.
    pub rate: f64,
    pub channels: usize,
    pub wiring: Wiring,
    /// The number of samples of one channel that are really in the file.
    pub samples: i64,
    /// The aspect ratio (width / height) of the frame that the signal shows, if Multiplane wrote the file.
    pub shape: Option<f64>,
    pub warning: Option<Report>,
}

impl Recording {
    pub fn open(path: &Arc<Path>) -> Result<Self> {
        let mut decoder = Decoder::open(path)?;
        let (Decoder { rate, channels, wiring, is_mixed, .. }, shape) = (&decoder, decoder.current.1.shape);
        let (rate, channels, wiring, is_mixed) = (*rate, *channels, *wiring, *is_mixed);
        let (start, last) = (decoder.enter(i64::MAX)?, decoder.current.1.measure()?);
        let (samples, seconds) = (start + last.samples, |count: i64| (start + count) as f64 / rate);
        if samples <= 0 {
            return Err(Error::input(path, "there is no sound in this file"));
        }
        let found = seconds(last.samples);
        let warning = match last.promised.map(seconds) {
            Some(promised) => Some(format!("it is cut off after {found:.2} s of {promised:.2} s, and plays what it has")),
            None => is_mixed.then(|| {
                format!("after {found:.2} s it goes on with another rate or other channels, and that is not played; convert the files alike before joining them")
            }),
        };
        let warning = warning.map(|cause| Report::new(path, None, cause));
        Ok(Self { path: path.clone(), rate, channels, wiring, samples, shape, warning })
    }

    /// Decodes the whole file to look for damage and for samples that are not finite.
    pub fn check(&self) -> Result<()> {
        let mut decoder = Decoder::open(&self.path)?;
        while let Some(stretch) =
            decoder.read().or_else(|fault| if self.warning.is_some() { Ok(None) } else { Err(fault) })?
        {
            if let Some(index) =
                stretch.samples.chunks(stretch.channels.max(1)).position(|all| !self.wiring.beam(all).at.is_finite())
            {
                return Err(not_a_number(&self.path, stretch.start + index as i64, self.rate));
            }
        }
        Ok(())
    }
}
