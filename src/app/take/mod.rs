//! Takes: a flight, kept as a scene.
//!
//! What is in hand is noted at even steps of the film's time. `flown` steadies each subject's notes,
//! `fit` reduces them to keys, and a [`Draft`] of the scene gets those in place of its own.

mod destination;
mod fit;
mod flown;
mod recorder;
mod scale;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::host::{Overrides, Stand};
use crate::scene::{Draft, Observer, Subject};
pub use destination::check as check_destination;
use flown::Flown;
pub use flown::notes_per_frame;
pub use recorder::{Recorder, Saved};

/// The σ of the blur that steadies a take, if that is switched on and no amount has been set.
pub const USUAL_STEADY_SECONDS: f64 = 0.25;

pub struct Take {
    stand: Arc<Stand>,
    draft: Draft,
    steady_seconds: f64,
    notes: usize,
    flown: BTreeMap<Subject, Flown>,
    last: Overrides,
    steered: BTreeSet<Subject>,
}

/// A take as a scene.
pub struct Written {
    pub text: String,
    pub frames: u32,
    pub keys: usize,
}

impl Take {
    pub fn new(stand: Arc<Stand>, draft: Draft, steady_seconds: f64) -> Self {
        Self {
            stand,
            draft,
            steady_seconds,
            notes: 0,
            flown: BTreeMap::new(),
            last: Overrides::default(),
            steered: BTreeSet::new(),
        }
    }

    /// Adds the next note, with the subjects that have been pushed so far.
    pub fn note(&mut self, overrides: Overrides, steered: BTreeSet<Subject>) {
        for subject in overrides.subjects() {
            self.flown.entry(subject).or_insert_with(|| {
                let mut flown = Flown::new(self.stand.clone(), subject, self.steady_seconds);
                (0..self.notes).for_each(|_| flown.note(Overrides::OFF));
                flown
            });
        }
        self.flown.values_mut().for_each(|flown| flown.note(&overrides));
        (self.notes, self.last, self.steered) = (self.notes + 1, overrides, steered);
    }

    /// An observer that only stood by while a plane was moved keeps its keys, if it has any.
    fn is_wanted(&self, subject: Subject) -> bool {
        let Observer { travel, fov_degrees, .. } = &self.stand.scene.observer;
        let is_keyed = [travel.position.timing(), travel.rotation.timing(), fov_degrees.timing()]
            .iter()
            .any(|timing| timing.key_count() > 0);
        subject != Subject::Observer || !is_keyed || self.steered.is_empty() || self.steered.contains(&subject)
    }

    /// The scene so far. It takes time only for what is new since it was last written.
    pub fn write(&mut self) -> Written {
        let (scene, mut draft, mut keys) = (&self.stand.scene, self.draft.clone(), 0);
        let flown_frames = self.notes.saturating_sub(1) / notes_per_frame(scene.fps) + 1;
        let frames = scene.frames.max(flown_frames as u32);
        draft.set_frames(frames);
        let wanted: Vec<_> = self.flown.keys().copied().filter(|&subject| self.is_wanted(subject)).collect();
        for (&subject, flown) in self.flown.iter_mut().filter(|(subject, _)| wanted.contains(subject)) {
            let own = flown.keys();
            draft.set_keys(subject, &own);
            keys += own.len();
        }
        Written { text: draft.text(), frames, keys }
    }

    /// As [`Self::write`], with what was handed back following its old keys to the end of the film.
    pub fn finish(mut self) -> Written {
        // Over half an hour, which bounds the wait at the end of a take in a very long film.
        const MAX_NOTES: usize = 200_000;
        let film = self.stand.scene.frames as usize * notes_per_frame(self.stand.scene.fps);
        for (_, flown) in self.flown.iter_mut().filter(|(subject, _)| self.last.get(**subject).is_none()) {
            (self.notes..film).take(MAX_NOTES).for_each(|_| flown.note(&self.last));
        }
        self.write()
    }
}
