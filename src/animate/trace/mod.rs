//! From pixels to strokes: a drawing on paper as its pen lines, and a painting as its edges.
//!
//! What these give is kept on the disk, so a change to it needs a new `METHOD` in `formats/kept.rs`.

mod blots;
mod edges;
mod graph;
mod grid;
mod ink;
mod likeness;
mod line;
mod mask;
mod paper;
mod pen;
mod scan;
mod scraps;
mod skeleton;

pub use likeness::likeness;
pub use scan::scan;

fn page(raster: &crate::cel::painting::Raster) -> kurbo::Rect {
    kurbo::Rect::new(0.0, 0.0, raster.size[0].into(), raster.size[1].into())
}
