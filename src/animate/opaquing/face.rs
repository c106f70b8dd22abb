//! One area that lines enclose, and points spread over the inside of such an area.

use std::sync::OnceLock;

use glam::Vec2;

use super::border::Border;
use super::gaps::Bridge;
use crate::animate::polygon::Polygon;
use crate::cel::drawing::{bounds, signed_area};

/// An area that lines and bridges enclose.
pub struct Face {
    pub polygons: Vec<Vec<Vec2>>,
    pub borders: Vec<Border>,
    pub bounds: [Vec2; 2],
    /// The indices of the bridges along its borders.
    pub bridges: Vec<usize>,
    /// The polygons, indexed when a point is first tested against them.
    pub inside: OnceLock<Polygon>,
}

fn sides(polygons: &[Vec<Vec2>]) -> impl Iterator<Item = (Vec2, Vec2)> {
    polygons.iter().flat_map(|polygon| polygon.iter().copied().zip(polygon.iter().copied().cycle().skip(1)))
}

/// Where the polygons cross the row at `y`.
fn crossings(polygons: &[Vec<Vec2>], y: f32) -> impl Iterator<Item = f32> {
    let crossing = sides(polygons).filter(move |(a, b)| (a.y <= y) != (b.y <= y));
    crossing.map(move |(a, b)| a.x + (b.x - a.x) * (y - a.y) / (b.y - a.y))
}

/// Points spread over the inside of some polygons, each with about the area that it stands for.
pub fn samples(polygons: &[Vec<Vec2>]) -> Vec<(Vec2, f32)> {
    // The number is odd, so that one row runs through the middle.
    const ROWS: u8 = 15;
    let ([low, high], mut samples) = (bounds(polygons.iter().flatten()), Vec::new());
    let height = (high.y - low.y) / f32::from(ROWS);
    for y in (0..ROWS).map(|row| low.y + (f32::from(row) + 0.5) * height) {
        let mut xs: Vec<_> = crossings(polygons, y).collect();
        xs.sort_by(f32::total_cmp);
        for &[from, to] in xs.as_chunks().0 {
            // The middle sample counts for a little more, so that `deepest` picks it.
            let parts = [(0.1, 0.19), (0.3, 0.2), (0.5, 0.22), (0.7, 0.2), (0.9, 0.19)];
            samples
                .extend(parts.map(|(at, share)| (Vec2::new(from + (to - from) * at, y), (to - from) * height * share)));
        }
    }
    samples
}

impl Face {
    pub fn contains(&self, point: Vec2) -> bool {
        self.inside.get_or_init(|| Polygon::new(&self.polygons, true)).encloses(point)
    }

    pub fn area(&self) -> f32 {
        self.polygons.iter().map(|polygon| signed_area(polygon)).sum::<f32>().abs()
    }

    /// Whether the face is a nook: a small area with a wide opening, which only bridges cut off from its neighbour.
    pub fn is_nook(&self, bridges: &[Bridge]) -> bool {
        // The share of its border that a true face may have open.
        const MAX_OPEN: f64 = 0.1;
        let own = self.bridges.iter().map(|&bridge| bridges[bridge]);
        let (open, widest) = own
            .fold((0.0, 0.0_f64), |(open, widest), way| (open + way.open, widest.max(way.length() + way.open / 4.0)));
        let length: f32 = sides(&self.polygons).map(|(a, b)| a.distance(b)).sum();
        open > MAX_OPEN * f64::from(length) || f64::from(2.0 * self.area() / length) < widest
    }
}
