//! Reading sound files a little at a time. A [`Decoder`] gives blocks of samples, a [`SampleWindow`] gives random
//! access to them, and a [`Recording`] describes a file without holding any.

use std::io::Write;
use std::path::Path;

use tempfile::NamedTempFile;

mod decoder;
mod edit_list;
mod envelope;
mod joins;
mod part;
mod pcm;
mod piped;
mod recording;
mod sample_window;
mod wiring;

pub use decoder::Decoder;
pub use envelope::{ENVELOPE_RATE, envelope};
pub use recording::Recording;
pub use sample_window::SampleWindow;
pub use wiring::Wiring;

use super::{file, wav};
use crate::cel::error::{Error, Result, plain};

/// One sample of the left channel and one of the right.
pub type Stereo = [f32; 2];

pub fn is_sound(path: &Path) -> bool {
    let known = [
        "wav", "wave", "flac", "mp3", "ogg", "oga", "opus", "aif", "aiff", "aifc", "aac", "m4a", "mka", "wma", "ac3",
        "caf", "w64",
    ];
    known.contains(&file::extension(path).as_str())
}

/// Refuses a file whose opening cannot be decoded.
pub fn check(path: &Path) -> Result<()> {
    Decoder::open(path).map(drop)
}

/// A temporary WAV file of all the sound that is left in a decoder.
pub fn spooled(decoder: &mut Decoder) -> Result<NamedTempFile> {
    let path = decoder.path.clone();
    let failed = |error| Error::input(&path, format!("cannot make a temporary copy of it: {}", plain(&error)));
    let mut spool = NamedTempFile::new().map_err(failed)?;
    spool
        .write_all(&wav::opening(decoder.rate as u32, decoder.channels as u16, wav::MAX_BYTES, 1.0))
        .map_err(failed)?;
    while let Some(block) = decoder.read()? {
        let levels = block.samples.iter().flat_map(|level| ((level * 32_768.0).round() as i16).to_le_bytes());
        spool.write_all(&Vec::from_iter(levels)).map_err(failed)?;
    }
    Ok(spool)
}
