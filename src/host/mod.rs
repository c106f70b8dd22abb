//! The disk controller, the host and the clock.
//!
//! ```text
//!            orders (latest wins)            requests (bounded)
//!  controller ◄───────────────────── host ◄───────────────────── Playback ◄── Player ◄── Clock
//!      │                              ▲ │                           ▲
//!      └──────────► shelf ────────────┘ └───────────────────────────┘
//!        stock, made to order              one cel at a time (bounded)
//! ```
//!
//! No frame is worked out ahead beyond the next two, so a film of any length starts at once. A
//! seek starts a new generation, and whatever belongs to an older one is dropped where it is met.

mod clock;
mod controller;
mod cue;
mod devices;
mod disk;
mod filter;
mod governor;
mod hanging;
mod log;
mod making;
mod morgue;
mod orders;
mod player;
mod review;
mod shelf;
mod sowing;
mod stock;
mod task;
mod tracer;

pub use clock::{Clock, Tempo};
pub use devices::{Frame, Playback, Request, Runtime, Setup, WaitPolicy};
pub use disk::{Disk, RealDisk, SlowDisk};
pub use filter::Filter;
pub use governor::{Cost, Governor, QualityLevel};
pub use log::{Device, WorkLog, WorkSpan};
pub use morgue::Morgue;
pub use player::Player;
pub use review::{check_seeds, confidences};
pub use shelf::CacheBudget;
pub use sowing::is_escape;
pub use tracer::{SignalRenderer, SignalRequest};
