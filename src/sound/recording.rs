//! What is known of a sound file before it is played.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;
use std::sync::Arc;

use super::Decoder;
use super::head::{deflection, not_a_number};
use crate::error::{Error, Report, Result};
use crate::formats::wav;

/// A compressed file's own count may be out by its encoder's padding.
const SLACK_SAMPLES: i64 = 4608;

#[derive(Clone, Debug)]
pub struct Recording {
    pub path: Arc<Path>,
    /// Samples a second.
    pub rate: f64,
    pub channels: usize,
    /// Of one channel: those that are really there.
    pub samples: i64,
    /// The width over the height of the frame that it was written from.
    pub shape: Option<f64>,
    pub warning: Option<Report>,
}

/// Reads on to the end, and gives its place. A file that is damaged ends there.
fn end(decoder: &mut Decoder) -> i64 {
    let mut end = 0;
    while let Ok(Some(stretch)) = decoder.read() {
        end = stretch.start.saturating_add((stretch.samples.len() / stretch.channels.max(1)) as i64);
    }
    end
}

impl Recording {
    pub fn open(path: &Arc<Path>) -> Result<Self> {
        let (channels, mut decoder) = (super::channels(path)?, Decoder::open(path)?);
        let header = File::open(path).ok().and_then(|file| wav::Header::read(&mut BufReader::new(file)));
        let (promised, samples, slack) = match header.zip(path.metadata().ok()) {
            Some((wav::Header { start, bytes, stride, .. }, file)) => {
                let count = |bytes: u64| (bytes / u64::from(stride)) as i64;
                let (promised, found) =
                    (bytes.map(|bytes| count(bytes.into())), count(file.len().saturating_sub(start)));
                (promised, found.min(promised.unwrap_or(found)), 0)
            }
            None => {
                let promised = decoder.promised;
                let found = promised.and_then(|promised| decoder.seek(promised).ok()).map_or(0, |()| end(&mut decoder));
                (promised, if found > 0 { found } else { end(&mut Decoder::open(path)?) }, SLACK_SAMPLES)
            }
        };
        let (rate, shape) = (decoder.rate, header.and_then(|header| header.shape));
        let warning = promised.filter(|promised| samples < promised.saturating_sub(slack)).map(|promised| {
            let [found, promised] = [samples, promised].map(|count| count as f64 / rate);
            Report::new(
                path,
                None,
                format!("it is cut off after {found:.2} s of {promised:.2} s, and plays what it has"),
            )
        });
        if samples <= 0 {
            return Err(Error::input(path, "there is no sound in this file"));
        }
        Ok(Self { path: path.clone(), rate, channels, samples, shape, warning })
    }

    /// Reads all of it, only to find what is wrong.
    pub fn check(&self) -> Result<()> {
        let mut decoder = Decoder::open(&self.path)?;
        while let Some(stretch) =
            decoder.read().or_else(|fault| if self.warning.is_some() { Ok(None) } else { Err(fault) })?
        {
            if let Some(index) =
                stretch.samples.chunks(stretch.channels.max(1)).position(|all| !deflection(all).is_finite())
            {
                return Err(not_a_number(&self.path, stretch.start + index as i64, self.rate));
            }
        }
        Ok(())
    }
}
