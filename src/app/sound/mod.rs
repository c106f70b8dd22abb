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
mod capture;
mod device;
mod gate;
mod health;
#[cfg(target_os = "linux")]
mod pulse;
mod sender;
mod speaker;
mod sync;

pub use capture::CaptureOptions;
pub use device::DeviceRequest;
pub use gate::{Block, Gate};
pub use sender::{SendCommand, Sender};
pub use speaker::Speaker;
pub use sync::{AudioSync, SoundCue, SoundRun};
