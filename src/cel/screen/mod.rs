//! What covers what on the screen, worked out without the adapter.
//!
//! The colour display draws from this, and the scope and its line outputs use it to hide lines.

mod blocks;
mod cells;
mod hide;
mod order;
mod sheet;
mod sight;

pub use blocks::{BLOCK_PX, Blocks, Canvas, Veil};
pub use cells::{CELL_PX, Cells, Node, Stencils};
pub use hide::Hider;
pub use order::{Cut, Piece, back_to_front};
pub use sheet::Sheet;
pub use sight::{Sight, around, corners};
