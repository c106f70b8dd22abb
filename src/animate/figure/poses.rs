//! A figure's pose keys: its offset, the angles of its bones, and the targets that its limbs reach for.

use glam::{DQuat, DVec3};

use super::{Posture, Skeleton};
use crate::cel::motion::{RotationTrack, Track};

/// The tracks that a figure's pose keys make.
#[derive(Clone, Debug, Default)]
pub struct Poses {
    /// An offset of the whole figure.
    pub position: Track<3>,
    pub angles: Vec<(usize, Turning)>,
    /// The limbs that reach for targets, parents first.
    pub reaches: Vec<Reach>,
}

/// The keyed rotation of one bone, either about the z axis or about any axis.
#[derive(Clone, Debug)]
pub enum Turning {
    /// An angle in degrees anticlockwise. It is interpolated as a number, so it can go past half a turn.
    Flat(Track<1>),
    Free(RotationTrack),
}

/// A keyed target for the end of a limb, and the weight with which the limb reaches for it.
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
    /// Whether the figure's offset is the same at both frames.
    pub fn stays(&self, [first, last]: [f64; 2]) -> bool {
        let [start, end] = [first, last].map(|frame| DVec3::from(self.position.at(frame).unwrap_or_default()));
        start.distance(end) < 1e-9
    }

    /// Adds the keyed angles to those that `posture` has.
    pub fn turn(&self, frame: f64, posture: &mut Posture) {
        for (bone, turning) in &self.angles {
            posture.turns[*bone] = turning.at(frame) * posture.turns[*bone];
        }
    }

    /// The planted feet whose legs these keys leave alone.
    pub fn anchors<'a>(&'a self, skeleton: &'a Skeleton) -> impl Iterator<Item = usize> + 'a {
        (0..skeleton.bones.len()).filter(move |&foot| {
            let is_leg = |bone: usize| bone == foot || skeleton.upper(foot) == Some(bone);
            let mut keyed =
                self.angles.iter().map(|(bone, _)| *bone).chain(self.reaches.iter().map(|reach| reach.bone));
            skeleton.bones[foot].is_planted && !keyed.any(is_leg)
        })
    }

    /// Moves the whole figure by its keyed offset, and then makes each limb reach for its target. If the figure
    /// `is_standing`, its anchors stay where they are. Otherwise they move with it, but never downwards.
    pub fn reach(&self, skeleton: &Skeleton, frame: f64, is_standing: bool, posture: &mut Posture) {
        let shift = DVec3::from(self.position.at(frame).unwrap_or_default());
        let kept = if is_standing { DVec3::ZERO } else { shift.with_y(shift.y.max(0.0)) };
        let before = (kept != shift).then(|| skeleton.place(posture.clone()));
        posture.offset += shift;
        for (foot, before) in before.iter().flat_map(|before| self.anchors(skeleton).map(move |foot| (foot, before))) {
            skeleton.reach(posture, foot, before.ends[foot] + kept, 1.0);
        }
        for reach in &self.reaches {
            let target = reach.target.at(frame).unwrap_or_default();
            skeleton.reach(posture, reach.bone, target.into(), reach.weight_at(frame));
        }
    }
}
