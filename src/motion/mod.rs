//! Values that change with time: keys, easing, and the tracks that join them.

mod ease;
mod rotation;
mod timing;
mod track;

pub use ease::{Ease, hermite, steady_slope};
pub use rotation::{Attitude, RotationTrack, quat_from_degrees};
pub use timing::{Moment, Timing};
pub use track::{Key, Track};
