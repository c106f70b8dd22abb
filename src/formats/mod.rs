//! Readers and writers of file formats, one module for each.
//!
//! `svg`, `image`, `model` and `sound` read art and sound, some of it through ffmpeg in `media`. `png`, `exr`, `apng`, `gif`, `ffmpeg` and `polylines` write
//! pictures and films. `ilda` and `wav` read and write signals, `gpl` reads palettes, `lip_sync` reads mouths,
//! `midi` and `osc` read controls, and `lettering` sets text. `file`, `text`, `access`, `version` and `leftovers` handle files of any kind.

pub mod access;
pub mod apng;
mod blending;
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
pub mod lettering;
pub mod lip_sync;
mod media;
pub mod midi;
pub mod model;
mod movie;
pub mod numbering;
mod obj;
pub mod osc;
mod part;
pub mod png;
pub mod polylines;
pub mod signature;
pub mod sound;
pub mod svg;
pub mod text;
pub mod version;
pub mod wav;

pub use movie::Movie;
pub use part::ArtPart;
