//! Sends rings of waves out from the centre, `amount` high, with `count` of them to the page's shorter side.

use super::strands::warp;
use super::{EffectKind, EffectNumbers, Strand, sine};

pub const KIND: EffectKind = EffectKind {
    name: "ripple",
    amount: 0.02,
    count: 8.0,
    speed: 1.0,
    amounts: -4.0..=4.0,
    counts: 0.0..=100.0,
    apply: |strands, numbers| apply(strands, numbers),
};

fn apply(strands: &mut [Strand], EffectNumbers { amount, count, phase }: EffectNumbers) {
    // The waves die away at the very centre, where they have no direction.
    let outward = |radius: f32| amount * sine(radius * count / 2.0 - phase) / radius.max(2.0 * amount.abs()).max(1e-6);
    warp(strands, 2.0 / count, |at| at + at * outward(at.length()));
}
