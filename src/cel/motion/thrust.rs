//! The path through some keys that needs the least squared thrust.
//!
//! It is the cubic spline whose acceleration never jumps. Gravity does not affect it, since the total change of
//! velocity is fixed.

use glam::DVec3;

use super::Timing;

/// Sets the velocity, per frame, at both keys of each interval that `is_least` marks. A run of such intervals starts
/// and ends at rest, and a key that has a slope already keeps it.
pub fn least_effort(timing: &Timing, positions: &[[f64; 3]], is_least: &[bool], slopes: &mut [Option<[f64; 3]>]) {
    let sides = |key: usize| [key > 0 && is_least[key - 1], key + 1 < positions.len() && is_least[key]];
    // This is Thomas's tridiagonal algorithm. A row (a, b) says that a key's velocity is a - b · the next key's.
    let mut rows: Vec<(DVec3, f64)> = Vec::new();
    for (key, slope) in slopes.iter().enumerate() {
        rows.push(if sides(key) == [true; 2] && slope.is_none() {
            let [before, after] = [key - 1, key].map(|key| timing.interval(key).recip());
            let change = |key: usize| DVec3::from(positions[key + 1]) - DVec3::from(positions[key]);
            let wanted = 3.0 * (change(key - 1) * before * before + change(key) * after * after);
            let own = 2.0 * (before + after) - before * rows[key - 1].1;
            ((wanted - before * rows[key - 1].0) / own, after / own)
        } else {
            (slope.unwrap_or_default().into(), 0.0)
        });
    }
    let mut velocity = DVec3::ZERO;
    for (key, (known, of_next)) in rows.into_iter().enumerate().rev() {
        velocity = known - of_next * velocity;
        if sides(key) != [false; 2] {
            slopes[key] = Some(velocity.into());
        }
    }
}
