//! Keeps a planted foot where it landed.
//!
//! The landing is found by looking back over ticks that are a fixed time apart, whatever the film's frame rate.

use glam::DVec3;

use super::clip::{LIFT_SECONDS, RATE};
use super::{Figure, Posture, smooth};

/// A foot that has been down for the first of these times eases back to where its clip has it by the second. That
/// bounds the search for its landing.
const STANDING_SECONDS: [f64; 2] = [2.0, 4.0];

impl Figure {
    /// Where a planted foot should be, given that its clips have it at `loose`, or `None` if it is free to follow them.
    /// It keeps the height of `loose`, so a heel still rises.
    fn footing(&self, foot: usize, frame: f64, loose: DVec3) -> Option<DVec3> {
        let frame_of = |tick: i64| tick as f64 * self.fps / RATE;
        let (now, is_down) = (frame * RATE / self.fps, |tick: &i64| self.score.is_down(foot, frame_of(*tick)));
        let tick = (now + 1e-6).floor() as i64;
        let last = (tick - (LIFT_SECONDS * RATE) as i64..=tick).rev().find(is_down)?;
        let landing = (last - (STANDING_SECONDS[1] * RATE) as i64..last).rev().find(|tick| !is_down(tick))? + 1;
        let end_at = |tick: i64| self.skeleton.place(self.loose(frame_of(tick))).ends[foot];
        let (lift, [long, longest]) = ((last + 1) as f64, STANDING_SECONDS);
        let standing = smooth(((now.min(lift) - landing as f64) / RATE - long) / (longest - long));
        let error = end_at(landing) - if last == tick { loose } else { end_at(last + 1) };
        Some(loose + error.with_y(0.0) * (1.0 - standing) * (1.0 - smooth((now - lift) / (LIFT_SECONDS * RATE))))
    }

    /// Bends the legs to hold the planted feet in place, and lowers the body as far as it must for each leg to reach.
    pub(super) fn plant(&self, frame: f64, posture: &mut Posture) {
        const MAX_SINKING_LEGS: f64 = 0.2;
        // A leg is stretched to this share of its length at most, unless its clip has it straighter. More would make
        // the knee pop.
        const STRAIGHTEST: f64 = 0.97;
        let skeleton = &self.skeleton;
        let mut feet = (0..skeleton.bones.len())
            .filter(|&bone| skeleton.bones[bone].is_planted && self.score.has_steps(bone))
            .peekable();
        let Some(posed) = feet.peek().map(|_| skeleton.place(posture.clone())) else { return };
        let footing = |foot: usize| (foot, self.footing(foot, frame, posed.ends[foot]).unwrap_or(posed.ends[foot]));
        let footings: Vec<_> = feet.map(footing).collect();
        let sinking = |&(foot, target): &(usize, DVec3)| {
            let (leg, hip) = (skeleton.limb_length(foot), posed.joints[skeleton.upper(foot)?]);
            let (span, off) = (hip.distance(posed.ends[foot]).max(STRAIGHTEST * leg), hip - target);
            let height = (span * span - off.with_y(0.0).length_squared()).max(0.0).sqrt();
            Some((off.y - height).min(MAX_SINKING_LEGS * leg))
        };
        posture.offset.y -= footings.iter().filter_map(sinking).fold(0.0, f64::max);
        for (foot, target) in footings {
            skeleton.reach(posture, foot, target, 1.0);
        }
    }
}
