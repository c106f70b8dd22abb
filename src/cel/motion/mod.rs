//! Values that change with time: keys, eases, and the tracks that join them.
//!
//! [`Timing`] places a frame among the keys, and [`Track`] and [`RotationTrack`] give the value there. [`Travel`] joins
//! position and rotation, perhaps along a [`MotionPath`]. [`Lag`] adds follow-through, and [`Squash`] deforms a plane.

mod ease;
mod facing;
mod lag;
mod path;
mod rotation;
mod spline;
mod squash;
mod thrust;
mod timing;
mod track;
mod travel;

pub use ease::{Ease, hermite, steady_slope};
pub use facing::Facing;
pub use lag::{Lag, LagFilter};
pub use path::MotionPath;
pub use rotation::{Attitude, RotationTrack, quat_from_degrees, short_way};
pub use squash::Squash;
pub use thrust::least_effort;
pub use timing::{LoopedMoment, Moment, Repeat, Timing};
pub use track::{Key, Track};
pub use travel::Travel;
