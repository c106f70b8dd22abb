//! Sways lines to and fro by up to `amount`, with about `count` waves to the page's shorter side.

use glam::Vec2;

use super::strands::warp;
use super::{EffectKind, EffectNumbers, Strand, sine};

pub const KIND: EffectKind = EffectKind {
    name: "wobble",
    amount: 0.03,
    count: 3.0,
    speed: 1.0,
    amounts: -4.0..=4.0,
    counts: 0.0..=100.0,
    apply: |strands, numbers| apply(strands, numbers),
};

fn apply(strands: &mut [Strand], EffectNumbers { amount, count, phase }: EffectNumbers) {
    // The two waves run in directions that are unrelated, so that no pattern shows.
    let ways = [Vec2::new(0.38, 0.92), Vec2::new(1.13, -0.31)].map(|way| way * count / 2.0);
    warp(strands, 2.0 / count, |at| {
        at + amount * Vec2::new(sine(at.dot(ways[0]) + phase), sine(at.dot(ways[1]) - phase))
    });
}
