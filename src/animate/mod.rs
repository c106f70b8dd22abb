//! The mathematics that turns art into cels. Nothing here reads a file or knows of a scene.
//!
//! `inbetween` makes the drawings between keys, `opaquing` colours their regions, `figure` poses bones, `solid` views
//! 3D models, `trace` finds lines in bitmaps, and `signal` converts lines to and from the signals of scopes and lasers.
//! `bodies` simulates drawings, `effects` changes a cel's lines, and `loudness` measures sound.

pub mod bodies;
pub mod effects;
pub mod figure;
mod groups;
pub mod inbetween;
pub mod loudness;
pub mod opaquing;
mod polygon;
pub mod signal;
pub mod solid;
mod spatial;
pub mod trace;
