//! Effects on a plane's lines. Each is one file that changes a list of [`Strand`]s, and one entry in [`EFFECTS`].
//!
//! `strands` turns a cel's lines and its paint into strands and back, so an effect is the same in every output. Strands
//! are measured from the effect's centre with y up, in halves of the page's shorter side.

mod bulge;
mod dashes;
mod draw_on;
mod echo;
mod kaleidoscope;
mod mirror;
mod quantise;
mod ripple;
mod smooth;
mod strands;
mod twist;
mod wobble;

use std::ops::RangeInclusive;

use glam::Vec2;

pub use strands::apply_effects;
pub(super) use strands::{CelStrands, Strand, subdivide};

/// Every kind of effect.
pub const EFFECTS: &[EffectKind] = &[
    draw_on::KIND,
    dashes::KIND,
    wobble::KIND,
    ripple::KIND,
    twist::KIND,
    bulge::KIND,
    quantise::KIND,
    smooth::KIND,
    mirror::KIND,
    kaleidoscope::KIND,
    echo::KIND,
];

/// One kind of effect, with its defaults.
#[derive(Debug)]
pub struct EffectKind {
    pub name: &'static str,
    pub amount: f64,
    pub count: f64,
    /// The turns a second by which its phase runs.
    pub speed: f64,
    pub amounts: RangeInclusive<f64>,
    pub counts: RangeInclusive<f64>,
    apply: fn(&mut Vec<Strand>, EffectNumbers),
}

/// An effect's numbers at one instant. The phase is in turns.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct EffectNumbers {
    pub amount: f32,
    pub count: f32,
    pub phase: f32,
}

/// An effect at one instant.
#[derive(Clone, Copy, Debug)]
pub struct EffectNow {
    pub kind: &'static EffectKind,
    pub numbers: EffectNumbers,
    /// Its centre, in the cel's space.
    pub centre: Vec2,
}

/// The sine of an angle in turns, to within 0.0002. It is several times as quick as the library's.
fn sine(turns: f32) -> f32 {
    // Adding and taking away this number rounds to a whole one, with no call and no branch.
    const ROUNDER: f32 = 12_582_912.0;
    let near = turns - ((turns + ROUNDER) - ROUNDER);
    let folded = (0.25 - (near.abs() - 0.25).abs()).copysign(near);
    let square = folded * folded;
    folded * (6.281_28 + square * (-41.095_27 + square * 73.585_52))
}

/// The unit vector at an angle in turns.
fn direction(turns: f32) -> Vec2 {
    Vec2::new(sine(turns + 0.25), sine(turns))
}
