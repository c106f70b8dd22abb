//! What the artist is steering by hand, instead of leaving it to the scene's keys.

use crate::cel::view::Pose;
use crate::scene::{Scene, Stance, Subject};

/// The subjects (the observer or planes) that are steered by hand, each with its stance.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Overrides(Vec<(Subject, Stance)>);

impl Overrides {
    /// No overrides: everything follows its keys.
    pub const OFF: &Self = &Self(Vec::new());

    pub fn get(&self, subject: Subject) -> Option<Stance> {
        self.0.iter().find(|(held, _)| *held == subject).map(|(_, stance)| *stance)
    }

    pub fn subjects(&self) -> impl Iterator<Item = Subject> {
        self.0.iter().map(|(subject, _)| *subject)
    }

    pub fn hold(&mut self, subject: Subject, stance: Stance) {
        self.release(subject);
        self.0.insert(self.0.partition_point(|(held, _)| *held < subject), (subject, stance));
    }

    pub fn release(&mut self, subject: Subject) {
        self.0.retain(|(held, _)| *held != subject);
    }

    /// A subject's stance: its override if it has one, and otherwise what its keys give at `frame`.
    pub fn stance(&self, scene: &Scene, subject: Subject, frame: f64) -> Stance {
        self.get(subject).unwrap_or_else(|| Stance::keyed(scene, subject, frame))
    }

    pub fn pose(&self, scene: &Scene, frame: f64) -> Pose {
        self.stance(scene, Subject::Observer, frame).into()
    }
}
