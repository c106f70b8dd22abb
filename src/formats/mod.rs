//! Outside formats, one to a file: bytes to and from drawings and pictures.

pub mod apng;
pub mod exr;
pub mod ffmpeg;
pub mod file;
pub mod gif;
pub mod gpl;
pub mod image;
mod movie;
pub mod png;
pub mod polylines;
pub mod svg;
pub mod text;

pub use movie::Movie;
