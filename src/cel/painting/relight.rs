//! Recolouring mixed paint when the colours that it was mixed from change.
//!
//! Brushes mix in sRGB, so a mixture of two colours lies on the straight line between them. It moves to the same place
//! on the line between the new colours. Any other colour moves by a weighted mean of how the lines near it move.

use glam::DVec3;

use crate::cel::colour::decode;

/// Only this many of the nearest ties are tried as the colours that a colour was mixed from.
const NEAREST: usize = 10;
/// This share of a line's length is added to a colour's distance from it, since a shorter line is the likelier source.
const LENGTH_COST: f64 = 0.004;

fn vector(codes: [u8; 3]) -> DVec3 {
    codes.map(f64::from).into()
}

/// The new linear light of a colour. `ties` has at least one pair of a colour as painted and that colour as shown.
pub fn relit(codes: [u8; 3], ties: &[[[u8; 3]; 2]]) -> DVec3 {
    let own = vector(codes);
    let mut near: Vec<_> = ties.iter().map(|&[was, is]| (vector(was), vector(is) - vector(was))).collect();
    near.sort_by(|a, b| a.0.distance(own).total_cmp(&b.0.distance(own)));
    near.truncate(NEAREST);
    let (mut change, mut total) = (DVec3::ZERO, 0.0);
    for (&(from, from_change), &(to, to_change)) in (0..near.len())
        .flat_map(|first| near[first..].iter().map(move |second| (first, second)))
        .map(|(first, second)| (&near[first], second))
    {
        let share = ((own - from).dot(to - from) / from.distance_squared(to).max(1.0)).clamp(0.0, 1.0);
        let weight = (own.distance(from.lerp(to, share)) + LENGTH_COST * from.distance(to) + 0.01).powi(-3);
        (change, total) = (change + from_change.lerp(to_change, share) * weight, total + weight);
    }
    ((own + change / total) / 255.0).clamp(DVec3::ZERO, DVec3::ONE).map(decode)
}
