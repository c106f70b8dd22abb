//! Turns input from gamepads, the keyboard and the mouse into motion of the observer and the planes.
//!
//! ```text
//! gilrs ─ pads ─┐
//!               ├─► InputEvent ─ InputState, with Config ─► Push ─ Pilot ─► Overrides
//!  the window ──┘                     └───────────────────► PlayerCommand
//! ```
//!
//! Every event is paired with the time at which it arrived, and the pilot steps on its own clock. A flight therefore
//! depends only on those times, and not on how often frames are drawn.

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
