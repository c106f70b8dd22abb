//! Pulls lines the share `amount` of the way on to a grid, with `count` squares to the page's shorter side.

use super::strands::subdivide;
use super::{EffectKind, EffectNumbers, Strand};

pub const KIND: EffectKind = EffectKind {
    name: "quantise",
    amount: 1.0,
    count: 24.0,
    speed: 0.0,
    amounts: 0.0..=1.0,
    counts: 1.0..=500.0,
    apply,
};

fn apply(strands: &mut Vec<Strand>, EffectNumbers { amount, count, .. }: EffectNumbers) {
    let side = 2.0 / count;
    subdivide(strands, side / 8.0);
    for Strand { points, .. } in strands {
        points.iter_mut().for_each(|at| *at = ((*at / side).round() * side).lerp(*at, 1.0 - amount));
        points.dedup();
    }
}
