//! Outside formats, one to a file: bytes to and from drawings and pictures.

pub mod access;
pub mod apng;
mod bvh;
pub mod exr;
pub mod ffmpeg;
pub mod file;
pub mod gif;
mod gltf;
pub mod gpl;
pub mod ilda;
pub mod image;
pub mod leftovers;
pub mod model;
mod movie;
mod obj;
pub mod png;
pub mod polylines;
mod signature;
pub mod sound;
pub mod svg;
pub mod text;
pub mod version;
pub mod wav;

pub use movie::Movie;
