//! What the channels of a signal mean.

use std::f32::consts::FRAC_1_SQRT_2;

use glam::{Vec2, Vec3};

use crate::animate::signal::ScanPoint;

/// A channel is in use once it has gone this far from zero.
const IN_USE: f32 = 0.1;

/// How a signal's channels drive the beam.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Wiring {
    /// X, Y and brightness. A mono level goes in X.
    #[default]
    Scope,
    /// X, Y, red, green and blue. Some converters need every channel inverted, so some files are saved that way.
    Laser { is_inverted: bool },
}

impl Wiring {
    /// The fewest channels that a laser's signal has.
    pub const LASER_CHANNELS: usize = 5;

    /// The wiring that some interleaved samples show, or `None` if their colour channels are silent. Colours keep to one
    /// side of zero, and the channels of surround sound do not.
    pub fn of(levels: &[f32], channels: usize) -> Option<Self> {
        if channels < Self::LASER_CHANNELS {
            return Some(Self::Scope);
        }
        let colours = levels.chunks_exact(channels).flat_map(|all| &all[2..Self::LASER_CHANNELS]);
        let [least, most] = colours.fold([0.0_f32; 2], |[least, most], &level| [least.min(level), most.max(level)]);
        let wiring = if most.min(-least) > most.max(-least) / 4.0 {
            Self::Scope
        } else {
            Self::Laser { is_inverted: -least > most }
        };
        (most.max(-least) > IN_USE).then_some(wiring)
    }

    /// Converts one sample of every channel to a position of the beam and the strength of each of its guns. Its position
    /// is not finite if any of those is not.
    pub fn beam(self, channels: &[f32]) -> ScanPoint {
        // Floats may go past full scale.
        const MAX: f32 = 8.0;
        let level = |at: usize, usual: f32| channels.get(at).copied().unwrap_or(usual);
        let (sign, guns) = match self {
            Self::Scope => (1.0, Vec3::splat(level(2, 1.0))),
            Self::Laser { is_inverted } => {
                (if is_inverted { -1.0 } else { 1.0 }, [2, 3, 4].map(|at| level(at, 0.0)).into())
            }
        };
        let at = sign * Vec2::new(level(0, 0.0), level(1, 0.0));
        match at.is_finite() && guns.is_finite() {
            true => ScanPoint { at: at.clamp(Vec2::splat(-MAX), Vec2::splat(MAX)), srgb: (sign * guns).saturate() },
            false => ScanPoint::blanked(Vec2::NAN),
        }
    }

    /// Mixes one sample of every channel down to stereo. Surround sound keeps only left, right and the centre, where speech
    /// is. The channels that only light the beam are dropped.
    pub fn stereo(self, channels: &[f32]) -> Vec2 {
        let mixed = match *channels {
            [] => Vec2::ZERO,
            [mono] => Vec2::splat(mono),
            [left, right, centre, _, _, ..] if self == Self::Scope => Vec2::new(left, right) + centre * FRAC_1_SQRT_2,
            [left, right, ..] => Vec2::new(left, right),
        };
        if mixed.is_finite() { mixed } else { Vec2::ZERO }
    }
}
