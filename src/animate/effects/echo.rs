//! Adds `count` ever fainter copies behind the picture. Each is smaller than the last by the share `amount`, and is turned
//! by `phase`.

use std::f32::consts::TAU;

use glam::{Affine2, Vec2};

use super::strands::repeat;
use super::{EffectKind, EffectNumbers, Strand};

pub const KIND: EffectKind =
    EffectKind { name: "echo", amount: 0.2, count: 3.0, speed: 0.0, amounts: -1.0..=1.0, counts: 0.0..=32.0, apply };

fn apply(strands: &mut Vec<Strand>, EffectNumbers { amount, count, phase }: EffectNumbers) {
    let copy = |number: u8| {
        let (scale, number) = (Vec2::splat((1.0 - amount).powi(number.into())), f32::from(number));
        (Affine2::from_scale_angle_translation(scale, TAU * phase * number, Vec2::ZERO), 1.0 - number / (count + 1.0))
    };
    repeat(strands, (0..=count.ceil() as u8).rev().map(copy));
}
