//! From pixels to strokes: a drawing on paper as its pen lines, and a painting as its edges.
//!
//! `scan` shows the stages of tracing a drawing, and `likeness` traces a painting with `edges`. `grid`, `mask` and
//! `line` hold the image and polyline operations that both use.
//!
//! Lengths are in pixels of the resized picture that is worked on. The depth of an ink pixel is its distance to the
//! nearest bare one, so a line's radius is the depth along its middle. The thresholds are heuristics. What their
//! comments say of a smaller or a larger value is reasoned from the code, not measured.
//!
//! Traces are cached on disk, so any change to the results needs a new `METHOD` in `disk/trace_cache.rs`.

mod blots;
mod edges;
mod graph;
mod grid;
mod ink;
mod likeness;
mod line;
mod mask;
mod paper;
mod pegs;
mod pen;
mod scan;
mod scraps;
mod skeleton;

pub use likeness::likeness;
pub(super) use mask::borders;
pub use scan::scan;

fn page(raster: &crate::cel::painting::Raster) -> kurbo::Rect {
    kurbo::Rect::new(0.0, 0.0, raster.size[0].into(), raster.size[1].into())
}
