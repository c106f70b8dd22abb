//! What covers what on the screen, worked out without the adapter.
//!
//! The colour display draws from this, and the scope and its line outputs use it to hide lines. [`ScreenMapping`] puts
//! a plane on the screen, where [`CoverageCells`] holds its vector paint and [`ScreenImage`] its paintings.
//! [`CoverageTree`] holds vector paint in the plane's own space instead, for a graphics card.
//! [`OcclusionGrid`] culls hidden blocks, and [`back_to_front`] orders the planes.

mod blocks;
mod coverage;
mod coverage_cache;
mod image;
mod mapping;
mod node;
mod paint_order;
mod target;
mod tree;

pub use blocks::{BLOCK_PX, Blocks, Canvas, OcclusionGrid};
pub use coverage::{CELL_PX, CoverageCells};
pub use coverage_cache::{CoverageCache, PaintOnScreen};
pub use image::ScreenImage;
pub use mapping::{ScreenMapping, around, clipped, corners};
pub use node::CellNode;
pub use paint_order::{Cut, PlanePiece, back_to_front};
pub use target::ScopeTarget;
pub use tree::{Branch, CoverageTree};
