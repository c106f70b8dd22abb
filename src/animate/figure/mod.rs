//! Jointed figures: skeletons, the clips and keys that pose them, and the art that they move.
//!
//! ```text
//! clip schedule ─► nudges ─► keyed angles ─► planted feet ─► keyed reaches ─► swinging chains ─► posed bones
//!                                                              a cut-out plane, a bent drawing, a model ◄─┘
//! ```
//!
//! Every step is a function of the frame alone. Where the past matters, as it does to a planted foot or a tail, earlier
//! frames are evaluated on demand. Stepping a simulation would depend on the frame rate and on where playing began.
//!
//! A figure's space has y up, and the units of its art. A posture only turns bones, so no blend can stretch one.
//!
//! `rigged`, `capture`, `body` and `retarget` bring in motion from models and motion capture. `weights` and `skin` bend
//! a drawing with its bones.

mod body;
mod capture;
mod clip;
mod plant;
mod poses;
mod reach;
mod retarget;
mod rigged;
mod schedule;
mod skeleton;
mod skin;
mod swing;
mod weights;

use std::sync::Arc;

use glam::{DQuat, DVec3};

use crate::cel::motion::hermite;
pub use body::Body;
pub use capture::{Capture, Excerpt};
pub use clip::{ClipMotion, ClipOptions, FigureClip};
pub use poses::{Poses, Reach, Turning};
pub use retarget::{FacingSide, RetargetTarget};
pub use rigged::Rigged;
pub use schedule::{ClipSchedule, ClipStart};
pub use skeleton::{Bone, Hinge, Posed, Posture, Skeleton};
pub use skin::SkinnedCel;
pub use swing::{Carrier, Chains, SwingHistory};
pub use weights::Weights;

/// A skeleton, and everything that moves it.
#[derive(Debug)]
pub struct Figure {
    pub skeleton: Skeleton,
    pub body: Body,
    pub score: ClipSchedule,
    pub poses: Poses,
    pub chains: Chains,
    pub nudges: Vec<Nudge>,
    pub fps: f64,
    /// The model that the skeleton belongs to, or `None` for a drawn figure.
    pub model: Option<Arc<Rigged>>,
    /// For each clip that comes from a file: the clip's name, the file's path and the model in it.
    pub files: Vec<(String, Arc<std::path::Path>, Arc<Rigged>)>,
}

/// A shift of the whole figure that builds up between two frames, to bring a bone to a mark.
#[derive(Clone, Copy, Debug)]
pub struct Nudge {
    frames: [f64; 2],
    by: DVec3,
}

/// Smoothstep: it rises from 0 to 1 as `t` does, with zero slope at both ends.
fn smooth(t: f64) -> f64 {
    hermite(t.clamp(0.0, 1.0))[0]
}

impl Figure {
    /// After its mark, the vertical part of a nudge fades out over this long.
    const LANDING_SECONDS: f64 = 0.5;

    fn nudged(&self, frame: f64) -> DVec3 {
        let by = |&Nudge { frames: [from, to], by }: &Nudge| {
            let share = if from < to { smooth((frame - from) / (to - from)) } else { f64::from(frame >= to) };
            by.with_y(by.y * (1.0 - smooth((frame - to) / (Self::LANDING_SECONDS * self.fps)))) * share
        };
        self.nudges.iter().map(by).sum()
    }

    /// How far the clips and nudges have taken the figure over the ground.
    pub fn travelled(&self, frame: f64) -> DVec3 {
        self.score.ground(frame) + self.nudged(frame).with_y(0.0)
    }

    /// The posture from the clips and keyed angles, before the feet are planted.
    fn loose(&self, frame: f64) -> Posture {
        let mut posture = self.score.posture(&self.skeleton, frame);
        posture.offset += self.travelled(frame);
        self.poses.turn(frame, &mut posture);
        posture
    }

    /// The posture after every step but the swinging of chains.
    pub fn posture(&self, frame: f64) -> Posture {
        let mut posture = self.loose(frame);
        self.plant(frame, &mut posture);
        posture.offset.y += self.nudged(frame).y;
        let is_standing = self.score.clips.iter().all(FigureClip::is_still);
        self.poses.reach(&self.skeleton, frame, is_standing, &mut posture);
        for bone in (0..self.skeleton.bones.len()).filter(|&bone| self.skeleton.bones[bone].is_plumb) {
            let above =
                self.skeleton.lineage(bone).skip(1).fold(DQuat::IDENTITY, |turn, above| posture.turns[above] * turn);
            posture.turns[bone] = above.inverse() * posture.turns[bone];
        }
        posture
    }

    /// The final pose at `frame`. `past` is a cache, which saves work and does not change the answer.
    pub fn posed(&self, frame: f64, carrier: &dyn Carrier, past: &mut SwingHistory) -> Posed {
        self.chains.swing(self, frame, carrier, past)
    }

    /// Adds a nudge over `frames` that brings the end of `bone` to `mark`. Returns the distance by which it misses.
    pub fn meet(&mut self, bone: usize, mark: DVec3, frames: [f64; 2]) -> f64 {
        // A foot that is planted by then has had only part of the nudge, so it takes several tries.
        const TRIES: usize = 40;
        let last = self.nudges.len();
        self.nudges.push(Nudge { frames, by: DVec3::ZERO });
        let (mut best, mut least) = (DVec3::ZERO, f64::MAX);
        for _ in 0..TRIES {
            let miss = mark - self.skeleton.place(self.posture(frames[1])).ends[bone];
            if miss.length() >= 0.99 * least {
                break;
            }
            (best, least) = (self.nudges[last].by, miss.length());
            self.nudges[last].by += miss;
        }
        self.nudges[last].by = best;
        least
    }

    /// Whether the whole figure may jump after frame `from` and no later than `to`.
    pub fn may_cut_between(&self, from: f64, to: f64) -> bool {
        let (timing, is_cut) = (self.poses.position.timing(), |&Nudge { frames: [start, end], .. }: &Nudge| {
            start == end && from < end && end <= to
        });
        (timing.key_count() > 1 && timing.may_cut_between(from, to)) || self.nudges.iter().any(is_cut)
    }
}
