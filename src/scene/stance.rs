//! The position, rotation and size that keys give to the observer or to a plane.

use glam::{DQuat, DVec2, DVec3};

use super::Scene;
use crate::cel::view::Pose;

/// Something that the user can fly: the observer, or a plane by its index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Subject {
    Observer,
    Plane(usize),
}

/// The position, rotation and size of a subject at one instant.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stance {
    pub position: DVec3,
    pub rotation: DQuat,
    /// A plane's scale, or the observer's field of view in degrees in both components.
    pub size: DVec2,
}

impl Stance {
    pub fn keyed(scene: &Scene, subject: Subject, frame: f64) -> Self {
        match subject {
            Subject::Observer => scene.observer.at(frame).into(),
            Subject::Plane(plane) => {
                let (position, rotation) = scene.planes[plane].travel.at(frame);
                Self { position, rotation, size: scene.planes[plane].scale.at(frame).unwrap_or([1.0; 2]).into() }
            }
        }
    }

    pub fn lerp(self, other: Self, t: f64) -> Self {
        Self {
            position: self.position.lerp(other.position, t),
            rotation: self.rotation.slerp(other.rotation, t),
            size: self.size.lerp(other.size, t),
        }
    }
}

impl From<Pose> for Stance {
    fn from(Pose { position, rotation, fov_degrees }: Pose) -> Self {
        Self { position, rotation, size: DVec2::splat(fov_degrees) }
    }
}

impl From<Stance> for Pose {
    fn from(Stance { position, rotation, size }: Stance) -> Self {
        Self { position, rotation, fov_degrees: size.x }
    }
}
