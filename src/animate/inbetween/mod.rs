//! The drawings between two keys.
//!
//! The costly work is done once for each pair of keys, and its result is a [`Tween`]: a few control poses with the same
//! points in each. Every frame is then a weighted sum of those poses.
//!
//! `auto` and `linear` are the two methods that make a tween, and `geometry` holds its points and lines. `tween` blends
//! a frame, `flow` smooths the motion through keys, and `paint` moves the colour with the lines. `occluder` and `crop`
//! find the `gaps` where lines are hidden. `routes` describes a tween for the studio to show.
//!
//! The artist changes a tween with `arcs`, which bend the paths of its parts, and with a `breakdown`, which is an inbetween
//! that has been redrawn. `correction` finds what was redrawn, on a tween that `refine` has given points enough.

mod arcs;
mod auto;
mod breakdown;
mod correction;
mod crop;
mod flow;
mod gaps;
mod geometry;
mod linear;
mod occluder;
mod paint;
mod refine;
mod routes;
mod similarity;
mod tween;

pub use arcs::PartArc;
pub(super) use auto::{Lattice, Moved};
pub use auto::{MatchPlan, StrayHint, check_hints};
pub use breakdown::{BreakdownKey, CorrectedTween, PairMotion};
pub use flow::Flow;
pub use linear::linear;
pub use paint::PaintedKey;
pub use refine::Refinement;
pub use routes::Route;
pub(super) use similarity::{Similarity, unwind};
pub use tween::Tween;

/// The artist's instruction that a point of one key moves to a point of the next, each in its own drawing's units.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct Hint {
    pub points: [kurbo::Point; 2],
    /// The number of the layer that the hinted lines make, if they make one. A higher number is in front.
    pub layer: Option<u32>,
    /// The line of the scene file that the hint is on.
    #[serde(skip)]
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
