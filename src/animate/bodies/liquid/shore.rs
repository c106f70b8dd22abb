//! Keeps drops on their own side of walls, and out of solids.

use glam::Vec2;

use super::LiquidDrop;
use crate::animate::bodies::STEP_SECONDS;
use crate::animate::bodies::walls::Sweep;

/// How near a drop may come to a line, as a share of the spacing of drops.
const RADIUS: f32 = 0.5;
/// The share of its sliding speed that a drop loses in each step that it touches a line, for each unit of friction.
const RUBBING: f32 = 0.04;
/// A drop in a corner is put back this many times, before it is left where it was.
const TRIES: usize = 3;

/// The point of a segment that is nearest to `at`, and its share of the way along.
#[inline]
pub fn nearest([from, to]: [Vec2; 2], at: Vec2) -> (Vec2, f32) {
    let along = ((at - from).dot(to - from) / from.distance_squared(to).max(1e-12)).clamp(0.0, 1.0);
    (from.lerp(to, along), along)
}

/// Where a point's path crosses a segment that is moving too, as a share of the way along the segment.
#[inline]
fn swept_crossing(path: [Vec2; 2], sweep: &Sweep) -> Option<f32> {
    let [before, after] = [0, 1].map(|end| (sweep[end][1] - sweep[end][0]).perp_dot(path[end] - sweep[end][0]));
    if (before > 0.0) == (after > 0.0) {
        return None;
    }
    let when = before / (before - after);
    let [from, to] = [0, 1].map(|end| sweep[0][end].lerp(sweep[1][end], when));
    let along = (path[0].lerp(path[1], when) - from).dot(to - from) / from.distance_squared(to);
    // The slack closes the joins between segments against rounding.
    let slack = 1e-4 / from.distance(to);
    (-slack..=1.0 + slack).contains(&along).then_some(along)
}

/// Where a path crosses a segment, as a share of the way along the segment.
#[inline]
pub fn crossing(path: [Vec2; 2], segment: [Vec2; 2]) -> Option<f32> {
    swept_crossing(path, &[segment; 2])
}

/// Puts a drop back if it has crossed a line or is too near to it. A skin has an outside, and the drop goes there.
fn keep_off(drop: &mut LiquidDrop, sweep @ &[before, after]: &Sweep, radius: f32, is_skin: bool) -> bool {
    let ((point, along), inward) = (nearest(after, drop.at), (after[1] - after[0]).perp().normalize_or_zero());
    let was_inside = (before[1] - before[0]).perp_dot(drop.was - before[0]) > 0.0;
    let (is_inside, is_beside) = (inward.dot(drop.at - point) > 0.0, along > 0.0 && along < 1.0);
    let away = match swept_crossing([drop.was, drop.at], sweep) {
        Some(_) if is_skin && was_inside => return false,
        Some(_) => inward * if was_inside { 1.0 } else { -1.0 },
        None if is_skin && is_inside && is_beside && drop.at.distance(point) < 3.0 * radius => -inward,
        None if drop.at.distance(point) < 0.99 * radius && !(is_skin && is_inside) => {
            (drop.at - point).normalize_or(-inward)
        }
        None => return false,
    };
    let velocity = (after[0] - before[0]).lerp(after[1] - before[1], along) / STEP_SECONDS;
    let relative = drop.velocity - velocity;
    drop.at += away * (radius - away.dot(drop.at - point));
    drop.velocity = velocity + (relative - away * relative.dot(away).min(0.0)) * (1.0 - RUBBING * drop.friction);
    true
}

/// Stops a drop at the `skins` and `walls` that are near its path. Where they disagree, the walls win.
pub fn collide(drop: &mut LiquidDrop, skins: &[&Sweep], walls: &[&Sweep], spacing: f32) {
    skins.iter().for_each(|skin| _ = keep_off(drop, skin, RADIUS * spacing, true));
    for _ in 0..TRIES {
        if walls.iter().filter(|wall| keep_off(drop, wall, RADIUS * spacing, false)).count() == 0 {
            return;
        }
    }
    let crossed = walls.iter().find_map(|wall| Some((**wall, swept_crossing([drop.was, drop.at], wall)?)));
    if let Some(([before, after], along)) = crossed {
        let moved = (after[0] - before[0]).lerp(after[1] - before[1], along);
        (drop.at, drop.velocity) = (drop.was + moved, moved / STEP_SECONDS);
    }
}
