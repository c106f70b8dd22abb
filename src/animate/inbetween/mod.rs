//! The drawings between two keys.
//!
//! Thinking happens once for each pair of keys and leaves a [`Tween`]: a few control poses with
//! the same points in each. Every frame is then a weighted sum of those poses.

mod auto;
mod crop;
mod flow;
mod gaps;
mod geometry;
mod linear;
mod occluder;
mod paint;
mod routes;
mod similarity;
mod tween;

pub use auto::{MatchPlan, StrayHint, check_hints};
pub use flow::Flow;
pub use linear::linear;
pub use paint::PaintedKey;
pub use routes::Route;
pub use tween::Tween;

/// The artist's word that a point of one key goes to a point of the next, each in its art's units.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hint {
    pub points: [kurbo::Point; 2],
    /// If the lines that it points at are a layer, its number. A higher number is nearer.
    pub layer: Option<u32>,
    /// Where it stands in the scene file.
    pub line: usize,
}

/// How strokes are paired and moved.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Method {
    /// Lines pair by shape and place, and keep their shape on the way.
    #[default]
    Auto,
    /// The 1977 rule: strokes pair in drawing order and points move in straight lines.
    Linear,
}
