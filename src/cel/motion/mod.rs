//! Values that change with time: keys, easing, and the tracks that join them.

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
