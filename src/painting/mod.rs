//! Paintings: pictures made of pixels.

mod raster;

pub use raster::{Cycle, Indexed, Raster, Samples};
