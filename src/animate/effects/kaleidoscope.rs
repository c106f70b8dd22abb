//! Repeats the picture `count` times round the centre, with every other copy reflected. `amount` fans the copies out, and
//! `phase` turns the picture between the mirrors.

use std::f32::consts::TAU;

use glam::{Affine2, Vec2};

use super::strands::repeat;
use super::{EffectKind, EffectNumbers, Strand};

pub const KIND: EffectKind = EffectKind {
    name: "kaleidoscope",
    amount: 1.0,
    count: 6.0,
    speed: 0.0,
    amounts: 0.0..=1.0,
    counts: 1.0..=32.0,
    apply,
};

fn apply(strands: &mut Vec<Strand>, EffectNumbers { amount, count, phase }: EffectNumbers) {
    let count = count.round() as u8;
    let copy = |number: u8| {
        // An odd number of copies could not be reflected by turns all the way round.
        let side = if count.is_multiple_of(2) && number % 2 == 1 { -1.0 } else { 1.0 };
        let fanned = Affine2::from_angle(TAU * amount * f32::from(number) / f32::from(count));
        (fanned * Affine2::from_scale(Vec2::new(side, 1.0)) * Affine2::from_angle(TAU * phase), 1.0)
    };
    repeat(strands, (0..count).rev().map(copy));
}
