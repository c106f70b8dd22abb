//! Turns lines anticlockwise round the centre: by `phase` turns there, and by `amount` more at the page's nearer edge.

use super::strands::warp;
use super::{EffectKind, EffectNumbers, Strand, direction};

pub const KIND: EffectKind = EffectKind {
    name: "twist",
    amount: 0.25,
    count: 1.0,
    speed: 0.0,
    amounts: -16.0..=16.0,
    counts: 1.0..=1.0,
    apply: |strands, numbers| apply(strands, numbers),
};

fn apply(strands: &mut [Strand], EffectNumbers { amount, phase, .. }: EffectNumbers) {
    warp(strands, 0.25 / amount.abs(), |at| direction(phase + amount * at.length()).rotate(at));
}
