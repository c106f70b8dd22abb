//! The display processor: it draws display lists with wgpu and the shaders in `shaders/`.
//!
//! `scope/` and `colour/` draw the two looks. Each is a [`Monitor`], whose picture `present.rs` puts in a window and
//! `read_back.rs` copies to memory. `gpu.rs` opens the adapter, and `shader.rs` assembles and compiles shaders.
//! `frames.rs` keeps two frames in flight and times them, and `reuse.rs` keeps resources from one frame to the next.

mod colour;
mod frames;
mod gpu;
mod monitor;
mod present;
mod read_back;
mod reuse;
mod scope;
mod shader;

pub use colour::ColourRenderer;
pub use frames::{AdapterTimes, FrameQueue};
pub use gpu::{Gpu, Tuning};
pub use monitor::Pixels;
pub use monitor::{Monitor, PictureSource};
pub use present::Presenter;
pub use read_back::{PendingReadback, read_back};
pub use scope::Decay;
pub use scope::{Exposure, Optics, Scope};
