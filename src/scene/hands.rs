//! What the artist holds, instead of leaving it to the scene's keys.

use glam::{DQuat, DVec2, DVec3};

use super::{Pose, Scene};

/// Something that can be flown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Subject {
    Observer,
    Plane(usize),
}

/// What a subject's keys say at one instant.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stance {
    pub position: DVec3,
    pub rotation: DQuat,
    /// A plane's scale, or twice over the observer's field of view in degrees.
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

/// The subjects that are held, and how each stands.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Overrides(Vec<(Subject, Stance)>);

impl Overrides {
    /// Everything is on its keys.
    pub const OFF: &Self = &Self(Vec::new());

    pub fn get(&self, subject: Subject) -> Option<Stance> {
        self.0.iter().find(|(held, _)| *held == subject).map(|(_, stance)| *stance)
    }

    pub fn subjects(&self) -> impl Iterator<Item = Subject> {
        self.0.iter().map(|(subject, _)| *subject)
    }

    pub fn hold(&mut self, subject: Subject, stance: Stance) {
        self.let_go(subject);
        self.0.insert(self.0.partition_point(|(held, _)| *held < subject), (subject, stance));
    }

    pub fn let_go(&mut self, subject: Subject) {
        self.0.retain(|(held, _)| *held != subject);
    }

    /// As it is held, or else as it is keyed.
    pub fn stance(&self, scene: &Scene, subject: Subject, frame: f64) -> Stance {
        self.get(subject).unwrap_or_else(|| Stance::keyed(scene, subject, frame))
    }

    pub fn pose(&self, scene: &Scene, frame: f64) -> Pose {
        self.stance(scene, Subject::Observer, frame).into()
    }
}
