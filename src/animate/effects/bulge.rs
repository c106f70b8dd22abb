//! Magnifies the middle by 1 + `amount`, as a lens does, or pinches it. A higher `count` makes the lens smaller.

use super::strands::warp;
use super::{EffectKind, EffectNumbers, Strand};

pub const KIND: EffectKind = EffectKind {
    name: "bulge",
    amount: 0.5,
    count: 1.0,
    speed: 0.0,
    amounts: -1.0..=8.0,
    counts: 0.1..=20.0,
    apply: |strands, numbers| apply(strands, numbers),
};

fn apply(strands: &mut [Strand], EffectNumbers { amount, count, .. }: EffectNumbers) {
    warp(strands, 1.0 / count, |at| at + at * amount / (1.0 + 3.0 * (at * count).length_squared()));
}
