//! The observer, which is the camera that films the stand.

use crate::cel::motion::{Track, Travel};
use crate::cel::view::Pose;

/// The keyed tracks of a camera, which is either the observer or a plane's own camera for its 3-D scenes.
#[derive(Clone, Debug, Default)]
pub struct Observer {
    pub travel: Travel,
    pub fov_degrees: Track<1>,
    /// The distance that is in focus.
    pub focus: Track<1>,
    /// The width of the lens.
    pub aperture: Track<1>,
}

impl Observer {
    pub fn at(&self, frame: f64) -> Pose {
        let (position, rotation) = self.travel.at(frame);
        // An ease may overshoot, so the field of view is clamped to its valid range.
        let possible = |[fov]: [f64; 1]| fov.clamp(*Pose::FOV_DEGREES.start(), *Pose::FOV_DEGREES.end());
        let fov_degrees = self.fov_degrees.at(frame).map_or(Pose::DEFAULT_FOV_DEGREES, possible);
        Pose { position, rotation, fov_degrees }
    }
}
