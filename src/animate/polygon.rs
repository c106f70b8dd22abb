//! Testing what is inside a polygon that may have many edges.

use std::ops::Range;

use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::cel::drawing::{bounds, overlap};

/// A line must be this far inside an outline to be hidden, as a share of the outline's size. One that runs along the
/// very edge is then not broken into dashes.
const SLACK: f32 = 1e-3;

/// Closed rings of points, with their edges sorted into rows so that a point or a step meets only a few.
#[derive(Debug, Serialize, Deserialize)]
pub struct Polygon {
    /// The low and high corners of its bounding box.
    pub corners: [Vec2; 2],
    rows: Vec<Vec<[Vec2; 2]>>,
    even_odd: bool,
}

impl Polygon {
    pub fn new(rings: &[Vec<Vec2>], even_odd: bool) -> Self {
        let count = rings.iter().map(Vec::len).sum::<usize>() / 8 + 1;
        let mut polygon = Self { corners: bounds(rings.iter().flatten()), rows: vec![Vec::new(); count], even_odd };
        for (&from, &to) in rings.iter().flat_map(|ring| ring.iter().zip(ring.iter().cycle().skip(1))) {
            polygon.rows_of([from, to]).for_each(|row| polygon.rows[row].push([from, to]));
        }
        polygon
    }

    fn rows_of(&self, [from, to]: [Vec2; 2]) -> Range<usize> {
        let [low, high] = self.corners;
        let row =
            |y: f32| (((y - low.y) / (high.y - low.y) * self.rows.len() as f32) as usize).min(self.rows.len() - 1);
        row(from.y.min(to.y))..row(from.y.max(to.y)) + 1
    }

    pub fn encloses(&self, point: Vec2) -> bool {
        if !overlap(self.corners, [point; 2]) {
            return false;
        }
        let crossing =
            self.rows[self.rows_of([point; 2]).start].iter().filter(|[a, b]| (a.y <= point.y) != (b.y <= point.y));
        let left = crossing.filter(|[a, b]| ((*b - *a).perp_dot(point - *a) > 0.0) == (a.y < b.y));
        let winding: i32 = left.map(|[a, b]| if a.y < b.y { 1 } else { -1 }).sum();
        if self.even_odd { winding % 2 != 0 } else { winding != 0 }
    }

    /// Whether a point is inside the polygon, and clear of its edge by [`SLACK`].
    pub fn covers(&self, point: Vec2) -> bool {
        let slack = SLACK * (self.corners[1] - self.corners[0]).max_element();
        [Vec2::ONE, -Vec2::ONE, Vec2::ONE.perp(), -Vec2::ONE.perp()]
            .iter()
            .all(|nudge| self.encloses(point + *nudge * slack))
    }

    /// Calls `hide` with each part of a step that the polygon covers, as shares of the step. `cuts` is scratch space.
    pub fn cover(&self, [from, to]: [Vec2; 2], cuts: &mut Vec<f32>, mut hide: impl FnMut([f32; 2])) {
        let crossing = |&[a, b]: &[Vec2; 2]| {
            let [along, across] =
                [b - a, to - from].map(|other| (a - from).perp_dot(other) / (to - from).perp_dot(b - a));
            ((0.0..=1.0).contains(&along) && (0.0..=1.0).contains(&across)).then_some(along)
        };
        cuts.splice(.., self.rows[self.rows_of([from, to])].iter().flatten().filter_map(crossing).chain([0.0, 1.0]));
        cuts.sort_by(f32::total_cmp);
        cuts.windows(2)
            .filter(|cut| self.covers(from.lerp(to, cut[0].midpoint(cut[1]))))
            .for_each(|cut| hide([cut[0], cut[1]]));
    }
}
