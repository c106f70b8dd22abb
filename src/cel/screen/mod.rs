//! What covers what on the screen, worked out without the adapter.
//!
//! The colour display draws from this, and the scope and its line outputs use it to hide lines. [`ScreenMapping`] puts
//! a plane on the screen, where [`CoverageCells`] holds its vector paint and [`ScreenImage`] its paintings.
//! [`OcclusionGrid`] culls hidden blocks, and [`back_to_front`] orders the planes.

mod blocks;
mod coverage;
mod image;
mod mapping;
mod paint_order;
mod target;

pub use blocks::{BLOCK_PX, Blocks, Canvas, OcclusionGrid};
pub use coverage::{CELL_PX, CellNode, CoverageCache, CoverageCells};
pub use image::ScreenImage;
pub use mapping::{ScreenMapping, around, corners};
pub use paint_order::{Cut, PlanePiece, back_to_front};
pub use target::ScopeTarget;
