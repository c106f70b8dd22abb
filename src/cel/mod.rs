//! The types that every device shares: colour, drawings, paintings, motion and the display list.

pub mod colour;
pub mod display_list;
pub mod drawing;
#[warn(missing_docs)]
pub mod error;
pub mod limits;
pub mod motion;
pub mod painting;
pub mod phosphor;
pub mod screen;
pub mod style;
pub mod swatches;
pub mod view;
