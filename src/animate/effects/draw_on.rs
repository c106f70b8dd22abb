//! Shows the share `amount` of the lines, in the order in which they were drawn, starting at `phase`. Fills come last.

use super::{EffectKind, EffectNumbers, Strand};

pub const KIND: EffectKind =
    EffectKind { name: "draw-on", amount: 0.5, count: 1.0, speed: 0.0, amounts: 0.0..=1.0, counts: 1.0..=1.0, apply };

/// Fills fade in over this last share of the drawing.
const FILLING: f32 = 0.25;

fn apply(strands: &mut Vec<Strand>, EffectNumbers { amount, phase, .. }: EffectNumbers) {
    if amount >= 1.0 {
        return;
    }
    let total: f32 = strands.iter().filter(|strand| !strand.is_outline).map(Strand::length).sum();
    let (start, mut passed) = (phase.rem_euclid(1.0), 0.0);
    // What runs off the end comes round to the beginning.
    let shown = [start - 1.0, start].map(|start| [start * total, (start + amount) * total]);
    for mut strand in std::mem::take(strands) {
        if strand.is_outline {
            strand.strength *= ((amount - 1.0) / FILLING + 1.0).max(0.0);
            strands.push(strand);
            continue;
        }
        let length = strand.length();
        let own = shown.into_iter().map(|[from, to]| [from - passed, to - passed]);
        if own.clone().any(|[from, to]| from <= 0.0 && to > length) {
            strands.push(strand);
        } else if length > 0.0 {
            strand.cut(own.map(|ends| ends.map(|end| end.clamp(0.0, length))).filter(|[from, to]| from < to), strands);
        }
        passed += length;
    }
}
