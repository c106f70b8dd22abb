//! What every image decoder reads from, and what it gives.

use std::fs::File;
use std::io::BufReader;

use super::fault::{Fault, Warnings};
use crate::cel::painting::Samples;

pub type ImageStream = BufReader<File>;

/// A file's frames in order, as they are stored.
pub trait Frames: Send {
    /// Moves on to the next frame, or to the first.
    fn advance(&mut self, warnings: &mut Warnings) -> Result<(), Fault>;
    /// The frame that was last moved to. A still is asked once.
    fn samples(&mut self, warnings: &mut Warnings) -> Result<Samples, Fault>;
    /// The embedded ICC profile.
    fn profile(&mut self) -> Option<Vec<u8>>;
}
