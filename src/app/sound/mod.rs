//! Sound devices: playing a film's sound in step with its picture, capturing live input (`capture`), and sending a
//! beam's signal to a scope or a laser (`beam_output`, `sender`).
//!
//! ```text
//!  window ── cues ──► AudioSync ── blocks ──► Gate ──► Speaker
//!                     (its own thread)        (the device's callback)
//! ```
//!
//! The picture's clock leads, since there may be no device. [`AudioSync`] decodes a little ahead and marks each block
//! with the time when it is due, and the [`Gate`] holds samples back or skips them to meet that time. Neither the
//! window nor the callback ever waits, and the callback allocates nothing.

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
