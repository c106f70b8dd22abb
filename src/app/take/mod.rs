//! Takes, which record a flight as keys in a copy of the scene.
//!
//! The overrides are sampled at even steps of the film's time, and the code calls each sample a note. `flown` steadies
//! each subject's samples, `fit` reduces them to keys within the error that `scale` measures, and a [`Draft`] of the
//! scene gets those keys in place of its own. `recorder` does this on a thread, and saves through `destination`. `played`
//! keeps the changes to controls.

mod destination;
mod fit;
mod flown;
mod played;
mod recorder;
mod scale;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::host::{Overrides, Stand};
use crate::scene::{Draft, Observer, Subject};
pub use destination::check as check_destination;
use flown::SubjectSamples;
pub use flown::notes_per_frame;
use played::PlayedKeys;
pub use recorder::{Recorder, Saved};

/// The σ of the blur that steadies a take, if that is switched on and no amount has been set.
pub const USUAL_STEADY_SECONDS: f64 = 0.25;

/// A take in progress: the samples so far, and the draft of the scene that their keys go into.
pub struct Take {
    stand: Arc<Stand>,
    draft: Draft,
    steady_seconds: f64,
    notes: usize,
    flown: BTreeMap<Subject, SubjectSamples>,
    last: Overrides,
    steered: BTreeSet<Subject>,
    played: BTreeMap<Arc<str>, PlayedKeys>,
}

/// A take as the text of a scene, with its length in frames and the number of keys that were fitted.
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
            played: BTreeMap::new(),
        }
    }

    /// Adds the next sample. `steered` holds the subjects that the user has moved so far.
    pub fn note(&mut self, overrides: Overrides, steered: BTreeSet<Subject>) {
        for subject in overrides.subjects() {
            self.flown.entry(subject).or_insert_with(|| {
                let mut flown = SubjectSamples::new(self.stand.clone(), subject, self.steady_seconds);
                (0..self.notes).for_each(|_| flown.note(Overrides::OFF));
                flown
            });
        }
        self.flown.values_mut().for_each(|flown| flown.note(&overrides));
        (self.notes, self.last, self.steered) = (self.notes + 1, overrides, steered);
    }

    /// Adds a change to a control.
    pub fn play(&mut self, frame: f64, name: Arc<str>, level: f64) {
        let scene = &self.stand.scene;
        self.played
            .entry(name)
            .or_insert_with_key(|name| PlayedKeys::before(scene, name, frame))
            .add(frame, level, scene.fps);
    }

    /// Whether the take replaces the keys of `subject`. A keyed observer keeps its keys if the user moved only planes.
    fn is_wanted(&self, subject: Subject) -> bool {
        let Observer { travel, fov_degrees, .. } = &self.stand.scene.observer;
        let is_keyed = [travel.position.timing(), travel.rotation.timing(), fov_degrees.timing()]
            .iter()
            .any(|timing| timing.key_count() > 0);
        subject != Subject::Observer || !is_keyed || self.steered.is_empty() || self.steered.contains(&subject)
    }

    /// The take so far, as a scene. Only the samples that were not yet settled at the last call are fitted again.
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
        for (name, PlayedKeys(own)) in &self.played {
            draft.set_control(name, own);
            keys += own.len();
        }
        Written { text: draft.text(), frames, keys }
    }

    /// As [`Self::write`], but a subject that the user has released follows its old keys to the end of the film.
    pub fn finish(mut self) -> Written {
        // This is over half an hour of samples. It bounds the wait at the end of a take in a very long film.
        const MAX_NOTES: usize = 200_000;
        let film = self.stand.scene.frames as usize * notes_per_frame(self.stand.scene.fps);
        for (_, flown) in self.flown.iter_mut().filter(|(subject, _)| self.last.get(**subject).is_none()) {
            (self.notes..film).take(MAX_NOTES).for_each(|_| flown.note(&self.last));
        }
        self.write()
    }
}
