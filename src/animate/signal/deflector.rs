//! What a device can do: how fast it moves the beam, and how it dims it.
//!
//! Distances are in full scales, so the field is 2 wide. Times are counted in the device's points (its samples).

use std::f32::consts::TAU;

use glam::Vec2;

use super::ScanPoint;

/// The mechanism that moves the beam: an oscilloscope's plates or a laser's mirrors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Deflector {
    /// Plates, driven by sound. They have no mass, but a sudden jump would ring.
    Plates,
    Mirrors,
}

/// How the beam's brightness can be changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Modulation {
    /// The beam is always lit, as with two channels of sound.
    None,
    /// The beam is either lit or blanked, as with ILDA's usual palette.
    OnOff,
    /// The beam can have any brightness.
    Level,
}

/// The settings that trade a pass's accuracy against the points that it takes.
#[derive(Clone, Copy)]
pub(super) struct ScanQuality {
    pub tolerance: f32,
    pub max_step: f32,
    /// The points for which the beam pauses at a right angle, and at each end of a jump. If it is zero, every vertex of
    /// a line gets a point on it instead.
    pub dwell: f32,
    /// A jump takes at least `jump[0] + jump[1] * sqrt(length)` points.
    pub jump: [f32; 2],
}

/// Mirrors move at most 4% of the field in a point, and take four points to reach that speed. At 30,000 points a second
/// they then cross the field in a millisecond.
const MIRROR_SPEED: f32 = 0.08;
const MIRROR_ACCELERATION: f32 = MIRROR_SPEED / 4.0;

impl Deflector {
    /// The qualities to try, from the best down to the lowest that still keeps a line within 0.4% of the frame's width.
    pub(super) fn qualities(self) -> &'static [ScanQuality] {
        match self {
            Self::Plates => &[
                ScanQuality { tolerance: 0.001, max_step: 0.015, dwell: 2.0, jump: [2.0, 4.0] },
                ScanQuality { tolerance: 0.002, max_step: 0.03, dwell: 1.0, jump: [2.0, 4.0] },
                ScanQuality { tolerance: 0.005, max_step: 0.06, dwell: 0.5, jump: [1.0, 4.0] },
            ],
            Self::Mirrors => &[
                ScanQuality { tolerance: 0.001, max_step: 0.03, dwell: 3.0, jump: [2.0, 10.0] },
                ScanQuality { tolerance: 0.002, max_step: 0.05, dwell: 2.0, jump: [0.0; 2] },
                ScanQuality { tolerance: 0.004, max_step: MIRROR_SPEED, dwell: 1.0, jump: [0.0; 2] },
                ScanQuality { tolerance: 0.014, max_step: MIRROR_SPEED, dwell: 0.0, jump: [0.0; 2] },
            ],
        }
    }

    /// The furthest that the beam goes along a line in one point, however dim the line or low the quality. On mirrors
    /// this holds for jumps as well.
    pub fn top_speed(self) -> f32 {
        match self {
            Self::Plates => 0.25,
            Self::Mirrors => MIRROR_SPEED,
        }
    }

    /// The blanked points of a move from rest to rest. The last is at `to`.
    pub(super) fn jump(self, from: Vec2, to: Vec2, quality: ScanQuality) -> Vec<ScanPoint> {
        /// Ends that are nearer than this are joined without a jump.
        const TOUCHING: f32 = 2e-4;
        let apart = from.distance(to);
        if apart <= TOUCHING {
            return Vec::new();
        }
        // Mirrors speed up for `ramp` points, coast, and slow down for as long, which is the quickest move they have.
        let ramp = (apart / MIRROR_ACCELERATION).sqrt().min(MIRROR_SPEED / MIRROR_ACCELERATION);
        let quickest = apart / (ramp * MIRROR_ACCELERATION) + ramp;
        let progress = |share: f32| match self {
            Self::Plates => share - (TAU * share).sin() / TAU,
            Self::Mirrors => {
                let ramped = |time: f32| time.clamp(0.0, ramp).powi(2) / (2.0 * ramp) + (time - ramp).max(0.0);
                (ramped(share * quickest) - ramped(share * quickest - (quickest - ramp))) / (quickest - ramp)
            }
        };
        let least = if self == Self::Mirrors { quickest } else { 1.0 };
        let count = (quality.jump[0] + quality.jump[1] * apart.sqrt()).max(least).ceil();
        (1..=count as usize).map(|step| ScanPoint::blanked(from.lerp(to, progress(step as f32 / count)))).collect()
    }
}
