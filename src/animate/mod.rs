//! The mathematics that turns art into cels. Nothing here reads a file or knows of a scene.

pub mod figure;
mod groups;
pub mod inbetween;
pub mod opaquing;
pub mod signal;
pub mod solid;
pub mod trace;
