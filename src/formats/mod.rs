//! Outside formats, one to a file: bytes to and from drawings and pictures.

pub mod exr;
pub mod file;
pub mod gpl;
pub mod image;
pub mod png;
pub mod polylines;
pub mod svg;
pub mod text;
