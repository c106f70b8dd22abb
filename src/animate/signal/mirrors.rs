//! A model of a laser's mirrors, which lag behind the points that they are given and round off their corners.

use std::f32::consts::TAU;

use glam::Vec2;

use super::{LitLine, ScanPoint};

/// Mirrors that are tuned to the ILDA pattern draw a circle of twelve points at about 0.7 of its size. So they do if
/// they are springs with this natural frequency, in radians for each point, and this damping.
const NATURAL: f32 = TAU / 12.0;
const DAMPING: f32 = 0.707;
/// The steps in which the way to each point is worked out.
const STEPS: u8 = 8;

/// The lines that the mirrors would really draw for one frame's `spots`. The light is switched with no lag.
pub fn drawn_by_mirrors(spots: &[ScanPoint]) -> Vec<LitLine> {
    let (mut lines, mut speed, mut was) =
        (Vec::<LitLine>::new(), Vec2::ZERO, spots.first().copied().unwrap_or_default());
    let (mut at, time) = (was.at, f32::from(STEPS).recip());
    for &spot in spots {
        if spot.is_lit() && (spot.srgb != was.srgb || lines.is_empty()) {
            lines.push(LitLine { points: vec![at], srgb: spot.srgb });
        }
        for step in 1..=STEPS {
            let wanted = was.at.lerp(spot.at, f32::from(step) * time);
            speed += (NATURAL * NATURAL * (wanted - at) - 2.0 * DAMPING * NATURAL * speed) * time;
            at += speed * time;
        }
        lines.last_mut().filter(|_| spot.is_lit()).into_iter().for_each(|line| line.points.push(at));
        was = spot;
    }
    lines
}
