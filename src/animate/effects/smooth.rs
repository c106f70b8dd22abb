//! Rounds corners and irons out wiggles that are smaller than about `amount`. The ends of a line stay where they are.

use glam::Vec2;

use super::strands::subdivide;
use super::{EffectKind, EffectNumbers, Strand};

pub const KIND: EffectKind = EffectKind {
    name: "smooth",
    amount: 0.05,
    count: 1.0,
    speed: 0.0,
    amounts: 0.0..=1.0,
    counts: 1.0..=1.0,
    apply: |strands, numbers| apply(strands, numbers),
};

/// Filters a line forwards and then backwards. A point pulls on its neighbour by less the further apart they are.
fn filter(points: &mut [Vec2], reach: f32) {
    let holds = Vec::from_iter(points.windows(2).map(|ends| reach / (reach + ends[0].distance(ends[1]))));
    (0..holds.len()).for_each(|side| points[side + 1] = points[side + 1].lerp(points[side], holds[side]));
    (0..holds.len()).rev().for_each(|side| points[side] = points[side].lerp(points[side + 1], holds[side]));
}

fn apply(strands: &mut [Strand], EffectNumbers { amount, .. }: EffectNumbers) {
    if amount <= 0.0 {
        return;
    }
    subdivide(strands, (amount / 4.0).clamp(0.004, 0.02));
    for strand in strands.iter_mut().filter(|strand| strand.points.len() > 2) {
        // The line is continued past each end: round again if it is closed, and otherwise reflected through that end.
        let (own, is_closed) = (&strand.points, strand.is_closed());
        let last = own.len() - 1;
        let before = (0..last).map(|index| if is_closed { own[index] } else { 2.0 * own[0] - own[last - index] });
        let after = (1..=last).map(|index| if is_closed { own[index] } else { 2.0 * own[last] - own[last - index] });
        let mut points = Vec::from_iter(before.chain(own.iter().copied()).chain(after));
        filter(&mut points, amount / 2.0);
        let ends = if is_closed { [points[last]; 2] } else { [own[0], own[last]] };
        strand.points.copy_from_slice(&points[last..=2 * last]);
        [strand.points[0], strand.points[last]] = ends;
    }
}
