//! Reading sound files a little at a time. A [`Decoder`] gives blocks of samples, a [`SampleWindow`] gives random
//! access to them, and a [`Recording`] describes a file without holding any.

use std::path::Path;

mod decoder;
mod edit_list;
mod pcm;
mod recording;
mod sample_window;

pub use decoder::Decoder;
pub use recording::Recording;
pub use sample_window::{SampleWindow, deflection};

use super::file;
use crate::cel::error::{Error, Result};

/// One sample of the left channel and one of the right.
pub type Stereo = [f32; 2];

pub fn is_sound(path: &Path) -> bool {
    let known = ["wav", "wave", "flac", "mp3", "ogg", "oga", "opus", "aif", "aiff", "aifc", "aac", "m4a"];
    known.contains(&file::extension(path).as_str())
}

/// Refuses a file whose opening cannot be decoded.
pub fn check(path: &Path) -> Result<()> {
    channels(path).map(drop)
}

/// Counts the file's channels. Like [`check`], it refuses a file whose opening cannot be decoded.
pub fn channels(path: &Path) -> Result<usize> {
    let channels = Decoder::open(path)?.read()?.map(|stretch| stretch.channels);
    channels.ok_or_else(|| Error::input(path, "there is no sound in this file"))
}
