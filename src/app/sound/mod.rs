//! Sound: reading it from a file, and playing it by the clock.
//!
//! ```text
//!  window ── cues ──► dubber ── blocks ──► gate ──► speaker
//!                     decoder, head        the device's callback
//! ```
//!
//! The picture's clock leads, since there may be no device. The dubber works a little ahead and marks
//! each block with when it is due; the gate holds back or skips to meet that. Neither the window nor
//! the callback ever waits, and the callback allocates nothing.

pub mod beam_output;
mod decoder;
mod device;
mod dubber;
mod edit_list;
mod gate;
mod head;
mod health;
mod live;
mod pcm;
#[cfg(target_os = "linux")]
mod pulse;
mod recording;
mod sender;
mod speaker;

use std::path::Path;

use crate::cel::error::{Error, Result};
use crate::formats::file;
pub use decoder::Decoder;
pub use dubber::{AudioSync, SoundCue, SoundRun};
pub use gate::{Block, Gate};
pub use head::SampleWindow;
pub use live::{CaptureOptions, LiveSignal};
pub use recording::Recording;
pub use sender::{SendCommand, Sender};
pub use speaker::Speaker;

/// Left and right.
pub type Stereo = [f32; 2];

pub fn is_sound(path: &Path) -> bool {
    let known = ["wav", "wave", "flac", "mp3", "ogg", "oga", "opus", "aif", "aiff", "aifc", "aac", "m4a"];
    known.contains(&file::extension(path).as_str())
}

/// Refuses a file whose opening cannot be decoded.
pub fn check(path: &Path) -> Result<()> {
    channels(path).map(drop)
}

/// As [`check`], and counts the file's channels.
pub fn channels(path: &Path) -> Result<usize> {
    let channels = Decoder::open(path)?.read()?.map(|stretch| stretch.channels);
    channels.ok_or_else(|| Error::input(path, "there is no sound in this file"))
}
