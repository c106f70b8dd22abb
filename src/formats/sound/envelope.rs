//! The loudness of a sound file through its whole length.

use std::path::Path;

use super::Decoder;
use crate::animate::loudness::LoudnessMeter;
use crate::cel::error::Result;

/// The number of levels that an envelope has for each second.
pub const ENVELOPE_RATE: f64 = 200.0;

/// Measures a file's loudness within a `band` of frequencies, in hertz.
pub fn envelope(path: &Path, band: Option<[f64; 2]>) -> Result<Vec<f32>> {
    let mut decoder = Decoder::open(path)?;
    let (wiring, each) = (decoder.wiring, decoder.rate / ENVELOPE_RATE);
    let (mut meter, mut levels, mut heard) = (LoudnessMeter::new(decoder.rate, band), Vec::new(), 0.0);
    while let Some(block) = decoder.read()? {
        for stereo in block.samples.chunks(block.channels.max(1)).map(|all| wiring.stereo(all)) {
            meter.hear(if stereo.is_finite() { stereo.x.midpoint(stereo.y) } else { 0.0 });
            heard += 1.0;
            while levels.len() as f64 * each < heard {
                levels.push(meter.level());
            }
        }
    }
    Ok(levels)
}
