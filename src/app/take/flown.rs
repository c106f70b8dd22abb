//! Collects and steadies the samples of one subject in a take.

use std::sync::Arc;

use glam::{DQuat, DVec2, DVec3};

use super::fit::KeyFit;
use super::scale::ErrorScale;
use crate::cel::motion::hermite;
use crate::host::{Overrides, Stand};
use crate::scene::{FullKey, Stance, Subject};

/// The samples of one subject's stance during a take, and the keys that are being fitted to them.
pub struct SubjectSamples {
    stand: Arc<Stand>,
    subject: Subject,
    sigma_notes: f64,
    raw: Vec<Stance>,
    /// Whether the user controlled the subject at each sample. Motion that came from its own keys is not steadied.
    is_held: Vec<bool>,
    scales: Vec<ErrorScale>,
    /// The steadied stances of the samples that later samples can no longer change.
    steadied: Vec<Stance>,
    fit: KeyFit,
}

impl SubjectSamples {
    pub fn new(stand: Arc<Stand>, subject: Subject, steady_seconds: f64) -> Self {
        let per_frame = notes_per_frame(stand.scene.fps);
        let sigma_notes = steady_seconds * stand.scene.fps * per_frame as f64;
        Self {
            stand,
            subject,
            sigma_notes,
            raw: Vec::new(),
            is_held: Vec::new(),
            scales: Vec::new(),
            steadied: Vec::new(),
            fit: KeyFit::new(per_frame),
        }
    }

    pub fn note(&mut self, overrides: &Overrides) {
        let frame = self.raw.len() as f64 / notes_per_frame(self.stand.scene.fps) as f64;
        self.raw.push(overrides.stance(&self.stand.scene, self.subject, frame));
        self.is_held.push(overrides.get(self.subject).is_some());
        self.scales.push(ErrorScale::of(&self.stand, self.subject, frame, overrides));
    }

    fn reach(&self) -> usize {
        (4.0 * self.sigma_notes) as usize
    }

    /// A Gaussian mean of the stances round one sample. Past either end, the flight is reflected through that end, so
    /// that it still starts and stops where it did.
    fn steady(&self, note: usize) -> Stance {
        let own = self.raw[note];
        let held = |notes: &mut dyn Iterator<Item = &bool>| {
            notes.take(self.reach()).take_while(|is_held| **is_held).count() as isize
        };
        let first = note as isize - held(&mut self.is_held[..note].iter().rev());
        let last = note as isize + held(&mut self.is_held[note + 1..].iter());
        let reach = (self.reach() as isize).min(last - first);
        if reach == 0 || !self.is_held[note] {
            return own;
        }
        let (mut position, mut rotation, mut size, mut total) = (DVec3::ZERO, own.rotation * 0.0, DVec2::ZERO, 0.0);
        for apart in -reach..=reach {
            let (index, weight) = (note as isize + apart, (-0.5 * (apart as f64 / self.sigma_notes).powi(2)).exp());
            let end = index.clamp(first, last);
            let (at_end, inside) = (self.raw[end as usize], self.raw[(2 * end - index) as usize]);
            let turned: DQuat = at_end.rotation * inside.rotation.inverse() * at_end.rotation;
            position += (2.0 * at_end.position - inside.position - own.position) * weight;
            rotation += turned * weight.copysign(turned.dot(own.rotation));
            size += (2.0 * at_end.size - inside.size - own.size) * weight;
            total += weight;
        }
        let steadied = Stance {
            position: own.position + position / total,
            rotation: rotation.normalize(),
            size: own.size + size / total,
        };
        // The blur brings later motion forward, so it is eased in, or the take would start with a jerk.
        own.lerp(steadied, hermite(((note as isize - first) as f64 / self.sigma_notes).min(1.0))[0])
    }

    pub fn keys(&mut self) -> Vec<FullKey> {
        let settled = self.raw.len().saturating_sub(self.reach() + 1);
        for note in self.steadied.len()..self.raw.len() {
            self.steadied.push(self.steady(note));
        }
        let keys = self.fit.keys(&self.steadied, &self.scales, settled);
        self.steadied.truncate(settled);
        keys
    }
}

/// The number of samples in each frame: the smallest power of two that gives at least 45 samples a second.
pub fn notes_per_frame(fps: f64) -> usize {
    ((45.0 / fps).ceil() as usize).next_power_of_two()
}
