//! Three-dimensional scenes, and their pictures on a plane.

mod surface;

pub use surface::{Surface, Texture};
