//! Builds the tracks of a figure's pose keys.

use super::SceneBuilder;
use crate::animate::figure::{Poses, Reach, Skeleton, Turning};
use crate::cel::error::Result;
use crate::cel::limits;
use crate::cel::motion::{Attitude, Ease, Repeat, RotationTrack, Timing, Track};
use crate::scene::schema::{Named, PoseKey};
use crate::scene::setting::Spanned;
use glam::DVec3;

/// A list of pose keys, with the step in frames at each key and the repeat that they all share.
pub struct PoseTiming<'a> {
    pub keys: &'a [PoseKey],
    steps: Vec<f64>,
    pub repeat: Repeat,
}

/// The names that the keys use in the map that `of` selects, sorted, each with the first value that it is given.
pub fn names<'a, T: 'a>(keys: &'a [PoseKey], of: fn(&PoseKey) -> &Named<T>) -> Vec<(&'a str, &'a Spanned<T>)> {
    let mut names: Vec<_> = keys.iter().flat_map(of).map(|(name, at)| (name.as_str(), at)).collect();
    names.sort_by_key(|(name, _)| *name);
    names.dedup_by_key(|(name, _)| *name);
    names
}

impl PoseTiming<'_> {
    /// The frames of the first key and the last.
    pub fn ends(&self) -> [f64; 2] {
        [self.keys.first(), self.keys.last()].map(|key| key.map_or(0.0, |key| key.frame.get_ref().0))
    }

    /// The timing and values of the field that `of` selects. In a cycle, keys are added at the ends where the field has
    /// none, so that every field repeats with the same period.
    fn timed<T: Copy>(&self, repeat: Repeat, of: impl Fn(&PoseKey) -> Option<T>) -> (Timing, Vec<T>) {
        let own = |(key, &step): (&PoseKey, &f64)| {
            Some((key.frame.get_ref().0, key.ease.map(|ease| ease.0.plain()).unwrap_or_default(), step, of(key)?))
        };
        let (mut keys, [start, end]) = (Vec::from_iter(self.keys.iter().zip(&self.steps).filter_map(own)), self.ends());
        if let (Some(&first), Some(&last)) = (keys.first(), keys.last()) {
            let on = |frame: f64, (_, _, step, value): (f64, Ease, f64, T)| (frame, Ease::Smooth, step, value);
            if repeat.has_seam() && last.0 < first.0 + end - start - 1e-6 {
                keys.push(on(first.0 + end - start, first));
            } else if repeat == Repeat::PingPong {
                keys.extend((last.0 < end).then(|| on(end, last)));
                keys.splice(..0, (first.0 > start).then(|| on(start, first)));
            }
        }
        let timing = Timing::new(keys.iter().map(|key| (key.0, key.1))).stepped(keys.iter().map(|key| key.2));
        (timing.repeating(repeat), keys.iter().map(|key| key.3).collect())
    }

    pub fn track<const N: usize>(&self, repeat: Repeat, of: impl Fn(&PoseKey) -> Option<[f64; N]>) -> Track<N> {
        let (timing, values) = self.timed(repeat, of);
        Track::timed(timing, values)
    }
}

impl SceneBuilder<'_> {
    pub(super) fn pose_timing<'a>(&mut self, keys: &'a [PoseKey]) -> Result<PoseTiming<'a>> {
        self.in_order(keys.iter().map(|key| &key.frame), false)?;
        let (mut steps, mut step) = (Vec::new(), 0.0);
        for (index, key) in keys.iter().enumerate() {
            if let Some(at) = key.repeat.as_ref().filter(|_| index == 0 || index + 1 < keys.len()) {
                return Err(self.refuse(at, "repeat goes on the last of two or more poses"));
            }
            for weight in key.reach_weight.values().chain(key.mix.values()) {
                self.within("a weight", weight, 0.0..=1.0)?;
            }
            step = self.optional("step, in frames,", &key.step, 0.0..=limits::FRAMES.into())?.unwrap_or(step);
            steps.push(if step < 1e-6 { 0.0 } else { step });
        }
        let repeat = keys.last().and_then(|key| key.repeat.as_ref()).map(|repeat| repeat.get_ref().0);
        Ok(PoseTiming { keys, steps, repeat: repeat.unwrap_or_default() })
    }

    /// Builds the position, angle and reach tracks. `axes` converts the art's coordinates to the figure's.
    pub(super) fn poses(&self, pose_timing: &PoseTiming, skeleton: &Skeleton, axes: DVec3) -> Result<Poses> {
        let (keys, repeat) = (pose_timing.keys, pose_timing.repeat);
        let looping = if repeat == Repeat::Advance { Repeat::Loop } else { repeat };
        // In a cycle that advances, the position may be given on the last key alone. The first key is then at zero.
        let position = |key: &PoseKey| {
            let starts_stride =
                repeat == Repeat::Advance && std::ptr::eq(key, &keys[0]) && keys[keys.len() - 1].position.is_some();
            key.position.map(|at| at.0 * axes).or(starts_stride.then_some(DVec3::ZERO))
        };
        let mut poses =
            Poses { position: pose_timing.track(repeat, |key| Some(position(key)?.into())), ..Poses::default() };
        for (name, at) in names(keys, |key| &key.angles) {
            let (timing, angles) = pose_timing.timed(looping, |key| Some(key.angles.get(name)?.get_ref().0));
            let turning = if angles.iter().all(|angles| angles[..2] == [0.0; 2]) {
                Turning::Flat(Track::timed(timing, angles.iter().map(|angles| [angles[2]]).collect()))
            } else {
                let attitudes: Vec<_> = angles.iter().map(|&degrees| Attitude { degrees, turns: [0.0; 3] }).collect();
                Turning::Free(RotationTrack::timed(timing, &attitudes))
            };
            poses.angles.push((self.bone_named(skeleton, name, at)?, turning));
        }
        // In a cycle that advances, a target with no key at the cycle's end gets its first value plus one stride.
        let [start, end] = [keys.first(), keys.last()].map(|key| key.and_then(position));
        let stride = start.zip(end).filter(|_| repeat == Repeat::Advance).map_or(DVec3::ZERO, |(a, b)| b - a);
        for (name, at) in names(keys, |key| &key.reach) {
            let bone = self.bone_named(skeleton, name, at)?;
            self.limb(skeleton, bone, at)?;
            let (timing, mut targets) =
                pose_timing.timed(repeat, |key| Some((key.reach.get(name)?.get_ref().0 * axes).to_array()));
            if targets.len() > keys.iter().filter(|key| key.reach.contains_key(name)).count() {
                targets.last_mut().into_iter().for_each(|last| *last = (DVec3::from(*last) + stride).into());
            }
            let weight = pose_timing.track(looping, |key| Some([key.reach_weight.get(name)?.get_ref().0]));
            poses.reaches.push(Reach { bone, target: Track::timed(timing, targets), weight });
        }
        poses.reaches.sort_by_key(|reach| reach.bone);
        for (name, at) in names(keys, |key| &key.reach_weight) {
            let bone = self.bone_named(skeleton, name, at)?;
            if poses.reaches.iter().all(|reach| reach.bone != bone) {
                return Err(self.refuse(at, format_args!("no key gives \"{name}\" a target in \"reach\"")));
            }
        }
        Ok(poses)
    }
}
