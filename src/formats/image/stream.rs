//! The input type and the interface that all the image decoders share.

use std::fs::File;
use std::io::BufReader;

use super::fault::{Fault, Warnings};
use crate::cel::painting::Samples;

/// An open image file.
pub type ImageStream = BufReader<File>;

/// A decoder that steps through a file's frames in order, without applying its orientation or colour profile.
pub trait Frames: Send {
    /// Moves to the next frame. The first call moves to the first frame.
    fn advance(&mut self, warnings: &mut Warnings) -> Result<(), Fault>;
    /// The pixels of the current frame. For a still image this can be called only once.
    fn samples(&mut self, warnings: &mut Warnings) -> Result<Samples, Fault>;
    /// The embedded ICC profile.
    fn profile(&mut self) -> Option<Vec<u8>>;
}
