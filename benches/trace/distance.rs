//! How far one set of lines is from another.

use glam::Vec2;
use multiplane::unstable::cel::drawing::{Drawing, Stroke};
use rstar::primitives::Line;
use rstar::{PointDistance, RTree};

/// The points of each stroke, and of each outline of a blot.
pub fn lines_of(drawing: &Drawing) -> Vec<Vec<Vec2>> {
    let line = |stroke: &Stroke| {
        let mut points = Vec::new();
        stroke.flatten_into(kurbo::Point::ZERO, 0.02, &mut points);
        points
    };
    drawing.strokes.iter().map(line).collect()
}

/// Pieces at most a pixel long. A dot is one of no length.
fn pieces(lines: &[Vec<Vec2>]) -> impl Iterator<Item = [Vec2; 2]> {
    let segments = lines.iter().flat_map(|line| line.windows(line.len().clamp(1, 2)));
    segments.flat_map(|pair| {
        let (from, to) = (pair[0], pair[pair.len() - 1]);
        let count = from.distance(to).ceil().max(1.0);
        (0..count as u32).map(move |piece| [piece, piece + 1].map(|end| from.lerp(to, end as f32 / count)))
    })
}

/// The mean, by length along `from`, of the distance to the nearest of `to`. It is infinite if `to` is empty.
pub fn mean_distance(from: &[Vec<Vec2>], to: &[Vec<Vec2>]) -> f64 {
    // The nudge gives a dot a direction.
    let tree = RTree::bulk_load(pieces(to).map(|[a, b]| Line::new(a.to_array(), (b + 1e-3).to_array())).collect());
    let (mut sum, mut total) = (0.0, 0.0);
    for [a, b] in pieces(from) {
        let (middle, length) = (a.midpoint(b).to_array(), f64::from(a.distance(b).max(1e-3)));
        let squared = tree.nearest_neighbor(middle).map_or(f32::INFINITY, |line| line.distance_2(&middle));
        (sum, total) = (sum + length * f64::from(squared.sqrt()), total + length);
    }
    sum / total
}
