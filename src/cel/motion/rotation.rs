//! Keyed rotations.
//!
//! Attitudes blend as quaternions, the short way round; blending the three angles would wobble and lock. Quaternions
//! cannot count whole turns, so those run on a track of their own and are multiplied in.

use std::f64::consts::TAU;

use glam::{DQuat, DVec3};

use super::{Ease, Key, LoopedMoment, Moment, Repeat, Timing, Track};

/// The rotation Ry(yaw)·Rx(pitch)·Rz(roll).
pub fn quat_from_degrees([yaw, pitch, roll]: [f64; 3]) -> DQuat {
    DQuat::from_rotation_y(yaw.to_radians())
        * DQuat::from_rotation_x(pitch.to_radians())
        * DQuat::from_rotation_z(roll.to_radians())
}

/// A rotation's axis times its angle, which is at most half a turn.
pub fn short_way(rotation: DQuat) -> DVec3 {
    let rotation = if rotation.w < 0.0 { -rotation } else { rotation };
    rotation.xyz().normalize_or_zero() * 2.0 * rotation.xyz().length().atan2(rotation.w)
}

/// The value of a rotation key.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Attitude {
    /// Yaw, pitch and roll.
    pub degrees: [f64; 3],
    /// Whole turns of yaw, pitch and roll to add on the way to the next key.
    pub turns: [f64; 3],
}

/// A rotation that is keyed over time.
#[derive(Clone, Debug, Default)]
pub struct RotationTrack {
    timing: Timing,
    attitudes: Vec<DQuat>,
    turns: Track<3>,
    /// The angular velocity at each key that has been given one, as axis times radians a frame, in the body's own axes.
    spins: Vec<Option<DVec3>>,
}

impl RotationTrack {
    /// A track that plays once.
    pub fn new(keys: &[Key<Attitude>]) -> Self {
        let values: Vec<_> = keys.iter().map(|key| key.value).collect();
        Self::timed(Timing::new(keys.iter().map(|key| (key.frame, key.ease))), &values)
    }

    /// An angle that changes by 360° or more between keys makes that many whole turns.
    pub fn timed(timing: Timing, values: &[Attitude]) -> Self {
        let mut attitudes: Vec<DQuat> = Vec::new();
        let mut turns = Vec::new();
        let mut turned = [0.0; 3];
        for (index, value) in values.iter().enumerate() {
            if let Some(before) = values[..index].last() {
                for (axis, turned) in turned.iter_mut().enumerate() {
                    *turned += before.turns[axis] + spelt_turns(value.degrees[axis] - before.degrees[axis]);
                }
            }
            let unwound = std::array::from_fn(|axis| value.degrees[axis] - 360.0 * turned[axis]);
            attitudes.push(quat_from_degrees(unwound));
            turns.push(turned);
        }
        Self { turns: Track::timed(timing.clone(), turns), timing, attitudes, spins: Vec::new() }
    }

    /// Like [`Track::sloped`], with slopes in degrees a frame of yaw, pitch and roll about the body's own axes.
    pub fn sloped(self, slopes: Vec<Option<[f64; 3]>>) -> Self {
        let spin = |[yaw, pitch, roll]: [f64; 3]| DVec3::new(pitch, yaw, roll).map(f64::to_radians);
        Self { spins: slopes.into_iter().map(|slope| slope.map(spin)).collect(), ..self }
    }

    pub fn timing(&self) -> &Timing {
        &self.timing
    }

    /// The short way from `key` to the next, in the body's own axes. Half a turn goes the way that its angles say.
    fn step(&self, key: usize) -> DQuat {
        let step = self.attitudes[key].inverse() * self.attitudes[key + 1];
        if step.w < -1e-9 { -step } else { step }
    }

    /// The attitude at `frame`; `None` if the track has no keys.
    pub fn at(&self, frame: f64) -> Option<DQuat> {
        self.on(self.timing.looped(frame))
    }

    pub(super) fn on(&self, looped: LoopedMoment) -> Option<DQuat> {
        // Each lap of an advancing track turns again by the rotation from its first key to its last.
        let advanced = if self.timing.repeat() == Repeat::Advance {
            let each_lap = *self.attitudes.last()? * self.attitudes.first()?.inverse();
            DQuat::from_scaled_axis(short_way(each_lap) * looped.lap)
        } else {
            DQuat::IDENTITY
        };
        let (key, t) = match looped.moment {
            Moment::At(key) => return Some(advanced * *self.attitudes.get(key)?),
            Moment::After(key, t) => (key, t),
        };
        let turn = DQuat::from_scaled_axis;
        let blended = advanced
            * self.attitudes[key]
            * match self.timing.ease(key) {
                // A cumulative Bézier curve (Kim, Kim and Shin), whose first and last legs are a
                // third of the angular velocity at each key.
                Ease::Smooth => {
                    let [first, last] = [key, key + 1].map(|end| {
                        let guessed = || self.timing.slope_at(end, |key| self.step(key).to_scaled_axis().into()).into();
                        self.spins.get(end).copied().flatten().unwrap_or_else(guessed) * self.timing.interval(key) / 3.0
                    });
                    let middle = (turn(-first) * self.step(key) * turn(-last)).to_scaled_axis();
                    turn(first * (1.0 - (1.0 - t).powi(3)))
                        * turn(middle * t * t * (3.0 - 2.0 * t))
                        * turn(last * t.powi(3))
                }
                ease => turn(self.step(key).to_scaled_axis() * ease.progress(t)),
            };
        let [yaw, pitch, roll] = self.turns.on(looped)?.map(|turns| turns * TAU);
        Some(DQuat::from_rotation_y(yaw) * blended * DQuat::from_rotation_x(pitch) * DQuat::from_rotation_z(roll))
    }
}

/// The whole turns in a change of angle, leaving at most half a turn for the quaternions.
fn spelt_turns(degrees: f64) -> f64 {
    if degrees.abs() < 360.0 { 0.0 } else { (degrees.abs() / 360.0 - 0.5).ceil() * degrees.signum() }
}
