//! Turning to face along a spline.
//!
//! The attitude depends on the place on the curve and not on the velocity, so nothing flips at rest or on the way back.
//! It is carried along by the least turn from each direction to the next. Working it out afresh from a fixed "up" would
//! flip it wherever the curve is vertical.

use std::f64::consts::PI;

use glam::{DQuat, DVec3};

use super::rotation::short_way;
use super::spline::{PIECES, SplineSegment};

/// The most that the observer may roll towards level, for each radian that the curve turns. Staying level takes
/// tan(pitch), so this holds the horizon in climbs of up to 76°.
const LEVELLING: f64 = 4.0;

/// The kind of object that turns to face along a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Facing {
    /// A plane, whose +x points along the path. On a path at one depth it only rolls.
    Plane,
    /// The observer, whose -z points along the path and whose horizon is kept level.
    Observer,
}

/// The attitudes along one segment of a spline, at the ends of its pieces.
#[derive(Clone, Debug)]
pub struct Bearings {
    attitudes: [DQuat; PIECES + 1],
    /// The body's axis that points along the segment. It is the tail after the curve has doubled back.
    leading: DVec3,
}

/// Turns `attitude` by the least angle that brings its `axis` onto `direction`.
fn aimed(attitude: DQuat, axis: DVec3, direction: DVec3) -> DQuat {
    let (now, across) = (attitude * axis, (attitude * axis).cross(direction));
    let about = across.try_normalize().unwrap_or(attitude * axis.any_orthonormal_vector());
    (DQuat::from_axis_angle(about, across.length().atan2(now.dot(direction))) * attitude).normalize()
}

impl Facing {
    fn nose(self) -> DVec3 {
        match self {
            Self::Plane => DVec3::X,
            Self::Observer => DVec3::NEG_Z,
        }
    }

    fn setting_off(self, direction: DVec3) -> DQuat {
        // Adding zero makes -0 positive, so that atan2(0, 0) is no turn.
        let turned = match self {
            Self::Plane => DQuat::from_rotation_z(direction.y.atan2(direction.x + 0.0)),
            Self::Observer => DQuat::from_rotation_y((-direction.x).atan2(0.0 - direction.z)),
        };
        aimed(turned, self.nose(), direction)
    }

    /// Rolls the observer towards level by at most `max_radians`. Over the top of a loop, level is upside down.
    fn levelled(self, attitude: DQuat, max_radians: f64) -> DQuat {
        if self == Self::Plane {
            return attitude;
        }
        let up = attitude.inverse() * DVec3::Y;
        let bank = if up.truncate().length() < 1e-6 { 0.0 } else { (-up.x).atan2(up.y) };
        attitude * DQuat::from_rotation_z((bank - PI * (bank / PI).round()).clamp(-max_radians, max_radians))
    }

    /// The bearings of each of a spline's segments. With `has_seam`, the last attitude equals the first.
    pub(super) fn along(self, legs: &[SplineSegment], has_seam: bool) -> Vec<Bearings> {
        let Some(first) = legs.first() else { return Vec::new() };
        let start = self.setting_off(first.direction(0.0));
        let (mut attitude, mut leading) = (start, self.nose());
        let mut bearings = Vec::new();
        for (index, leg) in legs.iter().enumerate() {
            if leg.doubles_back && index > 0 {
                leading = -leading;
            }
            let attitudes = std::array::from_fn(|piece| {
                let direction = leg.direction(piece as f64 / PIECES as f64);
                let turn_radians = (attitude * leading).distance(direction);
                attitude = self.levelled(aimed(attitude, leading, direction), LEVELLING * turn_radians);
                attitude
            });
            bearings.push(Bearings { attitudes, leading });
        }
        // A loop that is not flat comes back twisted. The twist is undone evenly over its whole length.
        if has_seam {
            let twist = self.nose() * short_way(attitude.inverse() * start).dot(self.nose());
            let (length, mut passed) = (legs.iter().map(SplineSegment::length).sum::<f64>(), 0.0);
            for (leg, bearings) in legs.iter().zip(&mut bearings) {
                for (piece, attitude) in bearings.attitudes.iter_mut().enumerate() {
                    *attitude *= DQuat::from_scaled_axis(twist * (passed + leg.length_to(piece)) / length);
                }
                passed += leg.length();
            }
        }
        bearings
    }
}

impl Bearings {
    /// The attitude at the parameter `u` of `leg`, the segment that these bearings were made for.
    pub fn at(&self, leg: &SplineSegment, u: f64) -> DQuat {
        let piece = ((u * PIECES as f64) as usize).min(PIECES - 1);
        let between = self.attitudes[piece].slerp(self.attitudes[piece + 1], u * PIECES as f64 - piece as f64);
        aimed(between.normalize(), self.leading, leg.direction(u))
    }
}
