//! What covers what on the screen, worked out without the adapter.
//!
//! The colour display draws from this, and the scope and its line outputs use it to hide lines.

mod blocks;
mod cells;
mod hide;
mod order;
mod sheet;
mod sight;

pub use blocks::{BLOCK_PX, Blocks, Canvas, OcclusionGrid};
pub use cells::{CELL_PX, CellNode, CoverageCache, CoverageCells};
pub use hide::HiddenLineRemover;
pub use order::{Cut, PlanePiece, back_to_front};
pub use sheet::ScreenImage;
pub use sight::{ScreenMapping, around, corners};
