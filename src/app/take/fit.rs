//! Fits a small number of keys to a take's samples (called notes in the code).
//!
//! Each key carries the flight's own slope, so an interval depends on its two keys alone, and its error falls as the
//! fourth power of its length. Each next key is put as far ahead as the tolerance allows. With guessed slopes, about
//! three times as many keys would be needed, and moving one would spoil its neighbours.

use glam::{DVec2, DVec3, EulerRot};

use super::scale::ErrorScale;
use crate::cel::motion::{Attitude, Ease, RotationTrack, Timing, Track, short_way};
use crate::scene::{FullKey, Numbers, Stance};

/// The error allowed for one subject. Only the frame's corner can reach this bound, so the observer and a plane
/// together stay within a pixel.
const TOLERANCE_PX: f64 = 0.5;
/// Keys are never more than this many samples apart, which bounds the work of writing a take again.
const LONGEST_NOTES: usize = 4096;

/// An incremental fit of keys to one subject's samples.
pub struct KeyFit {
    notes_per_frame: usize,
    /// The keys that no later sample can change, each with the index of its sample.
    settled: Vec<(usize, FullKey)>,
}

/// Rounds to the fewest digits that keep the picture within a fiftieth of a pixel. One unit moves it by `pixels_each`.
fn rounded<const N: usize>(numbers: [f64; N], pixels_each: f64) -> [f64; N] {
    let unit = 10.0_f64.powf((pixels_each * 25.0).log10().ceil().clamp(0.0, 15.0));
    numbers.map(|number| (number * unit).round() / unit + 0.0)
}

fn numbers(position: DVec3, degrees: [f64; 3], size: DVec2, scale: &ErrorScale, finer: f64) -> Numbers {
    Numbers {
        position: rounded(position.into(), scale.position * finer),
        rotation: rounded(degrees, scale.radian.to_radians() * finer),
        size: rounded(size.into(), scale.size * finer),
    }
}

struct Notes<'a> {
    stances: &'a [Stance],
    scales: &'a [ErrorScale],
    per_frame: f64,
}

impl Notes<'_> {
    /// How far the picture moves between the sample `note` and the one before it.
    fn step_px(&self, note: usize) -> f64 {
        let before = self.stances.get(note.wrapping_sub(1)).zip(self.stances.get(note));
        before.map_or(0.0, |(before, own)| self.scales[note].pixels(before, own))
    }

    /// Whether the subject jumps at the sample `note`, as the scene's own holds and steps make it do.
    fn cuts_to(&self, note: usize) -> bool {
        let step = self.step_px(note);
        step > TOLERANCE_PX && step > 8.0 * self.step_px(note - 1).max(self.step_px(note + 1))
    }

    /// The two samples between which the slope at `note` is measured: those on either side, but never across a cut.
    fn around(&self, note: usize) -> [usize; 2] {
        [
            if self.cuts_to(note) { note } else { note.saturating_sub(1) },
            if self.cuts_to(note + 1) { note } else { (note + 1).min(self.stances.len() - 1) },
        ]
    }

    /// The key for the sample `note`. Its angles are within half a turn of those of the key `before`.
    fn key(&self, note: usize, before: Option<&FullKey>) -> FullKey {
        let (stance, scale, [from, to]) = (&self.stances[note], &self.scales[note], self.around(note));
        let (angles, near) = (
            <[f64; 3]>::from(stance.rotation.to_euler(EulerRot::YXZ)),
            before.map_or([0.0; 3], |key| key.value.rotation),
        );
        let degrees = std::array::from_fn(|axis| {
            let degrees = angles[axis].to_degrees();
            degrees - 360.0 * ((degrees - near[axis]) / 360.0).round()
        });
        let (rate, from, to) = (self.per_frame / (to - from).max(1) as f64, &self.stances[from], &self.stances[to]);
        let spin = (short_way(from.rotation.inverse() * to.rotation) * rate).map(f64::to_degrees);
        FullKey {
            frame: note as f64 / self.per_frame,
            holds: false,
            value: numbers(stance.position, degrees, stance.size, scale, 1.0),
            slope: numbers(
                (to.position - from.position) * rate,
                [spin.y, spin.x, spin.z],
                (to.size - from.size) * rate,
                scale,
                10.0,
            ),
        }
    }

    /// Whether the tracks through the key `from` and a key at `last` stay within tolerance of the samples between them.
    fn fits(&self, (first, from): (usize, FullKey), last: usize) -> bool {
        let keys = [from, self.key(last, Some(&from))];
        let timing = Timing::new(keys.map(|key| (key.frame, Ease::Smooth)));
        let position = Track::timed(timing.clone(), keys.map(|key| key.value.position).into())
            .sloped(keys.map(|key| Some(key.slope.position)).into());
        let size = Track::timed(timing.clone(), keys.map(|key| key.value.size).into())
            .sloped(keys.map(|key| Some(key.slope.size)).into());
        let attitudes = keys.map(|key| Attitude { degrees: key.value.rotation, ..Attitude::default() });
        let rotation = RotationTrack::timed(timing, &attitudes).sloped(keys.map(|key| Some(key.slope.rotation)).into());
        (first + 1..last).all(|note| {
            let frame = note as f64 / self.per_frame;
            let keyed = Stance {
                position: position.at(frame).unwrap_or_default().into(),
                rotation: rotation.at(frame).unwrap_or_default(),
                size: size.at(frame).unwrap_or_default().into(),
            };
            self.scales[note].pixels(&keyed, &self.stances[note]) <= TOLERANCE_PX
        })
    }
}

impl KeyFit {
    pub fn new(notes_per_frame: usize) -> Self {
        Self { notes_per_frame, settled: Vec::new() }
    }

    /// The sample at which to put the key after `from`, on a whole frame if possible, and the last sample examined.
    fn next(&self, notes: &Notes, from: (usize, FullKey)) -> (usize, usize) {
        let (first, mut last) = (from.0, (notes.stances.len() - 1).min(from.0 + LONGEST_NOTES));
        if let Some(cut) = (first + 1..=last).find(|&note| notes.cuts_to(note)) {
            if (first..cut)
                .all(|note| notes.scales[note].pixels(&notes.stances[first], &notes.stances[note]) < TOLERANCE_PX / 2.0)
            {
                return (cut, cut + 1);
            }
            last = cut - 1;
        }
        let frames_on = |frames: usize| ((first / self.notes_per_frame + frames) * self.notes_per_frame).min(last);
        let (mut good, mut bad) = (0, 1);
        while notes.fits(from, frames_on(bad)) {
            if frames_on(bad) == last {
                return (last, last + 2);
            }
            (good, bad) = (bad, 2 * bad);
        }
        let seen = frames_on(bad);
        while bad - good > 1 {
            let middle = good.midpoint(bad);
            *(if notes.fits(from, frames_on(middle)) { &mut good } else { &mut bad }) = middle;
        }
        (if good == 0 { first + 1 } else { frames_on(good) }, seen)
    }

    /// Fits keys to all the samples, of which there is at least one. The first `settled` samples will never change.
    pub fn keys(&mut self, stances: &[Stance], scales: &[ErrorScale], settled: usize) -> Vec<FullKey> {
        let notes = Notes { stances, scales, per_frame: self.notes_per_frame as f64 };
        let mut keys = if self.settled.is_empty() { vec![(0, notes.key(0, None))] } else { self.settled.clone() };
        let mut is_settled = true;
        while let Some(&from) = keys.last().filter(|(note, _)| note + 1 < stances.len()) {
            let (note, seen) = self.next(&notes, from);
            keys.push((note, notes.key(note, Some(&from.1))));
            is_settled &= seen + 2 < settled;
            if is_settled {
                self.settled.extend(&keys[self.settled.len()..]);
            }
        }
        // Squash and stretch need two keys to be measured between.
        if let [(_, only)] = keys[..] {
            keys.push((1, FullKey { frame: 1.0, ..only }));
        }
        let holds = keys.iter().skip(1).map(|&(note, _)| notes.cuts_to(note)).chain([false]);
        keys.iter().zip(holds).map(|(&(_, key), holds)| FullKey { holds, ..key }).collect()
    }
}
