//! From pad, keys and mouse to the motion of the observer and the planes.
//!
//! ```text
//! gilrs ─ pads ─┐
//!               ├─► Signal ─ Desk, by Config ─► Push ─ Pilot ─► Hands
//!  the window ──┘                  └──────────► Command
//! ```
//!
//! Every signal carries the time at which it came, and the pilot steps on a clock of its own, so a
//! flight is a function of those times alone, however often it is looked at.

mod actions;
mod config;
mod flight;
mod input_state;
mod pads;
mod pilot;

pub use actions::{ACTIONS, Action, Control, Freedom, PlayerCommand, Transport};
pub use config::{Chord, Config, ControlResponse};
pub use flight::Push;
pub use input_state::{InputEvent, InputState, Modifiers, Mouse};
pub use pads::listen;
pub use pilot::{Mode, Pilot};
