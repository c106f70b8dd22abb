//! Keyed angles and targets.

use glam::{DQuat, DVec3};

use super::{Posture, Skeleton};
use crate::motion::{RotationTrack, Track};

#[derive(Clone, Debug, Default)]
pub struct Poses {
    /// An offset of the whole figure.
    pub position: Track<3>,
    pub angles: Vec<(usize, Turning)>,
    /// Parents first.
    pub reaches: Vec<Reach>,
}

#[derive(Clone, Debug)]
pub enum Turning {
    /// Degrees anticlockwise. It goes the way that its numbers say, even past half a turn.
    Flat(Track<1>),
    Free(RotationTrack),
}

#[derive(Clone, Debug)]
pub struct Reach {
    /// The second bone of the limb.
    pub bone: usize,
    pub target: Track<3>,
    pub weight: Track<1>,
}

impl Turning {
    pub fn at(&self, frame: f64) -> DQuat {
        match self {
            Self::Flat(track) => DQuat::from_rotation_z(track.at(frame).unwrap_or_default()[0].to_radians()),
            Self::Free(track) => track.at(frame).unwrap_or_default(),
        }
    }
}

impl Reach {
    pub fn weight_at(&self, frame: f64) -> f64 {
        self.weight.at(frame).map_or(1.0, |[weight]| weight)
    }
}

impl Poses {
    /// Adds the angles to those that `posture` has.
    pub fn turn(&self, frame: f64, posture: &mut Posture) {
        for (bone, turning) in &self.angles {
            posture.turns[*bone] = turning.at(frame) * posture.turns[*bone];
        }
    }

    /// Moves the whole, and then has each limb reach.
    pub fn reach(&self, skeleton: &Skeleton, frame: f64, posture: &mut Posture) {
        posture.offset += DVec3::from(self.position.at(frame).unwrap_or_default());
        for reach in &self.reaches {
            let target = reach.target.at(frame).unwrap_or_default();
            skeleton.reach(posture, reach.bone, target.into(), reach.weight_at(frame));
        }
    }
}
