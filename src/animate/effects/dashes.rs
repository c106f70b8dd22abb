//! Cuts lines into dashes, with `count` of them to the page's shorter side. `amount` is the share that is gap.

use super::{EffectKind, EffectNumbers, Strand};
use crate::cel::limits;

pub const KIND: EffectKind =
    EffectKind { name: "dashes", amount: 0.5, count: 12.0, speed: 1.0, amounts: 0.0..=1.0, counts: 0.1..=200.0, apply };

fn apply(strands: &mut Vec<Strand>, EffectNumbers { amount, count, phase }: EffectNumbers) {
    let lengths = Vec::from_iter(strands.iter().map(Strand::length));
    let period = (2.0 / count).max(2.0 * lengths.iter().sum::<f32>() / limits::EFFECT_POINTS as f32);
    for (strand, length) in std::mem::take(strands).into_iter().zip(lengths) {
        if strand.is_outline || amount <= 0.0 || length == 0.0 {
            strands.push(strand);
            continue;
        }
        let starts = (-1..=(length / period) as i32).map(|dash| dash as f32 + phase.rem_euclid(1.0));
        let dashes = starts.map(|start| [start, start + 1.0 - amount].map(|end| (end * period).clamp(0.0, length)));
        strand.cut(dashes.filter(|[from, to]| from < to), strands);
    }
}
