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
mod cue;
mod display_list;
mod figures;
mod filter;
mod frame;
mod governor;
mod graticule;
mod hidden_lines;
mod media;
mod model_camera;
mod overrides;
mod picture_budget;
mod pictures;
mod playback;
mod player;
mod prefetch;
mod shutter;
mod source;
mod stand;
mod task;

pub use clock::{Clock, Tempo};
pub use display_list::ScopeListBuilder;
pub use filter::Filter;
pub use frame::{Frame, Request, WaitPolicy};
pub use governor::{Cost, Governor, QualityLevel};
pub use hidden_lines::HiddenLineRemover;
pub use media::{SignalRenderer, SignalRequest};
pub use model_camera::model_camera;
pub use overrides::Overrides;
pub use playback::{Playback, Runtime};
pub use player::Player;
pub use source::FrameSource;
pub use stand::Stand;
