//! Measuring what a machine holds.

mod stats;

pub use stats::{Stats, Tally};
