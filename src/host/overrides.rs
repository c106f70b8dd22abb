//! What the artist is steering by hand, instead of leaving it to the scene's keys.

use crate::cel::view::Pose;
use crate::scene::{Driven, Played, Scene, Stance, Subject};

/// What is being steered or played by hand.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Overrides {
    /// The subjects (the observer or planes) that are steered, each with its stance.
    held: Vec<(Subject, Stance)>,
    pub played: Played,
}

impl Overrides {
    /// No overrides: everything follows its keys.
    pub const OFF: &Self = &Self { held: Vec::new(), played: Played::new() };

    pub fn get(&self, subject: Subject) -> Option<Stance> {
        self.held.iter().find(|(held, _)| *held == subject).map(|(_, stance)| *stance)
    }

    pub fn subjects(&self) -> impl Iterator<Item = Subject> {
        self.held.iter().map(|(subject, _)| *subject)
    }

    pub fn hold(&mut self, subject: Subject, stance: Stance) {
        self.release(subject);
        self.held.insert(self.held.partition_point(|(held, _)| *held < subject), (subject, stance));
    }

    pub fn release(&mut self, subject: Subject) {
        self.held.retain(|(held, _)| *held != subject);
    }

    /// A subject's stance: its override if it has one, and otherwise what its keys give at `frame`.
    pub fn stance(&self, scene: &Scene, subject: Subject, frame: f64) -> Stance {
        self.get(subject).unwrap_or_else(|| Stance::keyed(scene, subject, frame))
    }

    /// The observer's stance, with whatever the scene's drives add to it.
    pub fn pose(&self, scene: &Scene, frame: f64) -> Pose {
        let (pose, drives) = (Pose::from(self.stance(scene, Subject::Observer, frame)), &scene.performance.drives);
        if drives.is_empty() {
            return pose;
        }
        let (moved, turned) = scene.driven_stance(drives, frame, &self.played);
        let fov = pose.fov_degrees + scene.driven(drives, Driven::Fov, frame, &self.played);
        let fov_degrees = fov.clamp(*Pose::FOV_DEGREES.start(), *Pose::FOV_DEGREES.end());
        Pose { position: pose.position + moved, rotation: pose.rotation * turned, fov_degrees }
    }
}
