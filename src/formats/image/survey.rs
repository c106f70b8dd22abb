//! An image's size and timing as its headers give them, checked against the limits, and functions for reading headers.

use std::io::{self, Read};

use super::fault::{Fault, Warnings};
use super::orientation::Orientation;
use crate::cel::limits::{IMAGE_FRAMES, IMAGE_PIXELS, IMAGE_SIDE_PX};

/// The delay that browsers give a frame whose own delay is zero.
const DEFAULT_DELAY_SECONDS: f64 = 0.1;

/// What a file's headers say about the image.
pub struct ImageInfo {
    /// The width and height as stored, before the orientation is applied.
    pub size: [u32; 2],
    pub orientation: Orientation,
    pub pixel_aspect: f64,
    /// How long each frame is shown. This is empty unless the file is stored as an animation, even one of one frame.
    pub delays_seconds: Vec<f64>,
}

impl ImageInfo {
    pub fn new(size: [u32; 2]) -> Result<Self, Fault> {
        checked(size)?;
        Ok(Self { size, orientation: Orientation::default(), pixel_aspect: 1.0, delays_seconds: Vec::new() })
    }

    pub fn frames(&self) -> usize {
        self.delays_seconds.len().max(1)
    }

    pub fn add_frame(&mut self, delay_seconds: f64) -> Result<(), Fault> {
        if self.delays_seconds.len() == IMAGE_FRAMES {
            return Err(Fault::new(format!("the animation has more than the limit of {IMAGE_FRAMES} frames")));
        }
        self.delays_seconds.push(if delay_seconds > 0.0 { delay_seconds } else { DEFAULT_DELAY_SECONDS });
        Ok(())
    }

    /// Handles a file that ends early. It warns if there are complete frames, and otherwise returns `fault`.
    pub fn break_off(&self, fault: Fault, warnings: &mut Warnings) -> Result<(), Fault> {
        match self.delays_seconds.len() {
            0 => return Err(fault),
            1 => warnings.add("the file is cut short or damaged after its first frame"),
            count => warnings.add(format!("the file is cut short or damaged after {count} frames")),
        }
        Ok(())
    }
}

/// Refuses a size that is past the limits or has no pixels.
pub fn checked(size @ [width, height]: [u32; 2]) -> Result<(), Fault> {
    (area(size)? > 0)
        .then_some(())
        .ok_or_else(|| Fault::new(format!("the image is {width}×{height}, so it has no pixels")))
}

/// The number of pixels, if the size is within the limits.
pub fn area([width, height]: [u32; 2]) -> Result<usize, Fault> {
    let past = |limit: String| Fault::new(format!("the image is {width}×{height}, past the limit of {limit}"));
    if width.max(height) > IMAGE_SIDE_PX {
        return Err(past(format!("{IMAGE_SIDE_PX} pixels a side")));
    }
    let area = width as usize * height as usize;
    if area > IMAGE_PIXELS {
        return Err(past(format!("{IMAGE_PIXELS} pixels")));
    }
    Ok(area)
}

pub fn array<const N: usize>(source: &mut impl Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    source.read_exact(&mut bytes).map(|()| bytes)
}

/// Reads the next `length` bytes, or all that are left. Memory is allocated only for bytes that are really there.
pub fn up_to(source: &mut impl Read, length: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(length).read_to_end(&mut bytes).map(|_| bytes)
}

/// Reads a big-endian number of up to four bytes.
pub fn big_endian(bytes: &[u8]) -> u32 {
    bytes.iter().fold(0, |number, &byte| number << 8 | u32::from(byte))
}
