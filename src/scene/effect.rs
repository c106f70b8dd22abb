//! One of a plane's effects, with its keyed numbers.

use glam::DVec2;

use super::{Drive, Driven, Played, Scene};
use crate::animate::effects::{EffectKind, EffectNumbers};
use crate::cel::motion::Track;

/// An effect on a plane's lines.
#[derive(Clone, Debug)]
pub struct Effect {
    pub kind: &'static EffectKind,
    /// Its amount, count and phase: the keys of each, and its value if it has none.
    pub numbers: [(Track<1>, f64); 3],
    /// The turns a second that are added to its phase.
    pub speed: f64,
    /// Its centre in the art's units, or `None` for the middle of the page.
    pub centre: Option<DVec2>,
    pub drives: Vec<Drive>,
}

impl Effect {
    pub fn at(&self, scene: &Scene, frame: f64, played: &Played) -> EffectNumbers {
        let number = |index: usize, driven| {
            let (track, usual) = &self.numbers[index];
            track.at(frame).map_or(*usual, |[keyed]| keyed) + scene.driven(&self.drives, driven, frame, played)
        };
        let within =
            |number: f64, range: &std::ops::RangeInclusive<f64>| number.clamp(*range.start(), *range.end()) as f32;
        EffectNumbers {
            amount: within(number(0, Driven::Amount), &self.kind.amounts),
            count: within(number(1, Driven::Count), &self.kind.counts),
            phase: (number(2, Driven::Phase) + self.speed * frame / scene.fps).rem_euclid(1.0) as f32,
        }
    }
}
