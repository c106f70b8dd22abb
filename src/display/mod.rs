//! The display processor: wgpu, paired with `shaders/`.

mod gpu;
mod present;
mod read_back;
mod scope;
mod shader;

pub use gpu::{Gpu, Tuning};
pub use present::Presenter;
pub use read_back::read_back;
pub use scope::{Exposure, Optics, Pixels, Scope};
