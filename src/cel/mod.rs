//! The types that the disk controller, the host and the display all share.
//!
//! [`drawing`] and [`painting`] hold art, and [`motion`] changes values over time. [`view`] and [`screen`] put a plane
//! on the screen, and [`display_list`] describes a whole frame. The rest cover colour, phosphors, errors and limits.

pub mod colour;
pub mod display_list;
pub mod drawing;
#[warn(missing_docs)]
pub mod error;
pub mod limits;
pub mod meter;
pub mod model;
pub mod motion;
pub mod painting;
pub mod phosphor;
pub mod screen;
pub mod style;
pub mod swatches;
pub mod view;
