//! The display processor: wgpu, paired with `shaders/`.

mod colour;
mod gpu;
mod monitor;
mod present;
mod read_back;
mod scope;
mod shader;

pub use colour::ColourRenderer;
pub use gpu::{Gpu, Tuning};
pub use monitor::Pixels;
pub use monitor::{Monitor, PictureSource};
pub use present::Presenter;
pub use read_back::{PendingReadback, read_back};
pub use scope::Decay;
pub use scope::{Exposure, Optics, Scope};
