//! Keeps the beam moving during the time that a picture does not need.
//!
//! The beam never stands still, even when it is blanked, since the blanking may not be wired. Each path here ends where
//! it began.

use std::f32::consts::TAU;

use glam::Vec2;

use super::ScanPoint;
use super::pass::ScanPass;

/// The idle beam's speed, in full scales for each point. Mirrors can reach it from rest in one point.
const SPEED: f32 = 0.02;

/// The y at which a beam that cannot be blanked waits. It is the bottom of the field, which is outside a wide frame.
pub const BOTTOM: f32 = -1.0;

/// `count` blanked points that make whole laps of a circle. The circle starts at `at`, lies towards the middle, and is
/// kept within a frame that reaches to ± `corner`.
pub fn circle(at: Vec2, corner: Vec2, count: usize) -> impl Iterator<Item = ScanPoint> {
    let length = count as f32 * SPEED;
    let radius = (length / TAU).min(corner.max_element() / 4.0);
    let (outward, laps) = (at.normalize_or(Vec2::X) * radius, (length / (TAU * radius)).floor().max(1.0));
    (1..=count).map(move |step| {
        let turned = Vec2::from_angle(TAU * (laps * step as f32 / count as f32).fract()).rotate(outward);
        ScanPoint::blanked((at - outward + turned).clamp(at.min(-corner), at.max(corner)))
    })
}

/// `count` points that go down from `at` to the bottom, to and fro along it, and back. If there are too few for that,
/// they go only part of the way down.
pub fn sweep(at: Vec2, pass: &ScanPass, count: usize) -> Vec<ScanPoint> {
    let mut foot = at.with_y(BOTTOM);
    while 2 * pass.jump(at, foot).len() > count {
        foot = foot.midpoint(at);
    }
    let (down, up) = (pass.jump(at, foot), pass.jump(foot, at));
    let steps = count - down.len() - up.len();
    let length = steps as f32 * SPEED;
    let span = (length / 2.0).min(1.0 + at.x.abs());
    let laps = (length / (2.0 * span)).floor().max(1.0);
    let along = (1..=steps).map(|step| {
        let out = 1.0 - (2.0 * (laps * step as f32 / steps as f32).fract() - 1.0).abs();
        ScanPoint::blanked(foot - Vec2::X * out * span.copysign(at.x))
    });
    down.iter().copied().chain(along).chain(up).collect()
}
