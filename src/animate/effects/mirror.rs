//! Adds a reflection of strength `amount`, in a line through the centre that is `phase` turns from upright.

use std::f32::consts::TAU;

use glam::{Affine2, Vec2};

use super::strands::repeat;
use super::{EffectKind, EffectNumbers, Strand};

pub const KIND: EffectKind =
    EffectKind { name: "mirror", amount: 1.0, count: 1.0, speed: 0.0, amounts: 0.0..=1.0, counts: 1.0..=1.0, apply };

fn apply(strands: &mut Vec<Strand>, EffectNumbers { amount, phase, .. }: EffectNumbers) {
    let reflection = Affine2::from_angle(2.0 * TAU * phase) * Affine2::from_scale(Vec2::new(-1.0, 1.0));
    repeat(strands, [(reflection, amount), (Affine2::IDENTITY, 1.0)].into_iter());
}
