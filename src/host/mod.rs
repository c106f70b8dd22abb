//! The host: the middle stage of playing, which turns a request for a frame into one cel for each plane.
//!
//! ```text
//!                   wanted asset keys            requests
//!                   (latest list wins)           (bounded)
//!  disk controller ◄────────────────── Host ◄───────────────── Playback ◄── Player, paced by a Clock
//!  (src/disk)                          ▲  │                       ▲     ◄── FrameSource, unpaced
//!        └────────► asset cache ───────┘  └───────────────────────┘
//!                                           cels, then the frame's end (bounded)
//! ```
//!
//! For each request, the host's task (`task.rs`) works out where each plane is (`stand.rs`) and what it shows
//! (`cue.rs`). It tells the disk controller which assets it needs, for this frame and those to come (`prefetch.rs`).
//! Then it makes each plane's cel (`media/`), simplifies it if asked (`filter.rs`), and sends it on at once.
//!
//! On the caller's thread, `display_list.rs` and `hidden_lines.rs` turn a finished [`Frame`] into what the display
//! draws, and the [`Governor`] lowers quality when frames take too long.
//!
//! No more than two frames are worked out ahead, so a film of any length starts at once. Each request and message has a
//! generation number. A seek starts a new generation, and work for an older one is dropped wherever it is met.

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
