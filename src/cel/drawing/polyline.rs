//! Lines of points, measured by arc length.

use glam::Vec2;
use serde::{Deserialize, Serialize};

/// A line of at least one point, with the distance along the line to each.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Polyline {
    points: Vec<Vec2>,
    distances: Vec<f64>,
}

impl Polyline {
    /// An empty list of points is taken as a dot at the origin.
    pub fn new(mut points: Vec<Vec2>) -> Self {
        if points.is_empty() {
            points.push(Vec2::ZERO);
        }
        let steps = points.windows(2).map(|pair| f64::from(pair[0].distance(pair[1])));
        let mut total = 0.0;
        let mut distances = vec![0.0];
        distances.extend(steps.map(|step| {
            total += step;
            total
        }));
        Self { points, distances }
    }

    pub fn points(&self) -> &[Vec2] {
        &self.points
    }

    pub fn length(&self) -> f64 {
        self.distances[self.distances.len() - 1]
    }

    /// The share of the length that lies before point `index`. Points of a line with no length are spread evenly.
    pub fn fraction_at(&self, index: usize) -> f64 {
        match self.length() {
            0.0 => index as f64 / (self.points.len() - 1).max(1) as f64,
            length => self.distances[index] / length,
        }
    }

    /// Finds the line's nearest point to `target`. Returns its share of the length, and its distance from `target`.
    pub fn nearest(&self, target: Vec2) -> (f64, f32) {
        let on_segment = |(index, ends): (usize, &[Vec2])| {
            let step = ends[1] - ends[0];
            let share = ((target - ends[0]).dot(step) / step.length_squared().max(f32::MIN_POSITIVE)).clamp(0.0, 1.0);
            let (from, to) = (self.fraction_at(index), self.fraction_at(index + 1));
            (from + (to - from) * f64::from(share), target.distance(ends[0] + step * share))
        };
        let nearest = self.points.windows(2).enumerate().map(on_segment).min_by(|a, b| a.1.total_cmp(&b.1));
        nearest.unwrap_or((0.0, target.distance(self.points[0])))
    }

    /// The point `fraction` of the way along. A fraction outside 0 to 1 gives the nearer end.
    pub fn point_at(&self, fraction: f64) -> Vec2 {
        let distance = fraction * self.length();
        let after = self.distances.partition_point(|&passed| passed <= distance);
        if after == 0 || after == self.points.len() {
            return self.points[after.saturating_sub(1)];
        }
        let (from, to) = (self.distances[after - 1], self.distances[after]);
        self.points[after - 1].lerp(self.points[after], ((distance - from) / (to - from)) as f32)
    }
}

/// Gives two lines the same number of points by pairing equal shares of their lengths.
///
/// Every point of either line is kept, so each still has exactly its own shape.
pub fn pair_points(a: &Polyline, b: &Polyline, mut emit: impl FnMut(Vec2, Vec2)) {
    // Points this close along their lines are paired, so that similar lines do not end up with twice the points.
    const SAME_SHARE: f64 = 1e-5;
    let (mut i, mut j) = (0, 0);
    while i < a.points.len() || j < b.points.len() {
        let next = |line: &Polyline, index| if index < line.points.len() { line.fraction_at(index) } else { f64::MAX };
        let (along_a, along_b) = (next(a, i), next(b, j));
        let (take_a, take_b) = (along_a <= along_b + SAME_SHARE, along_b <= along_a + SAME_SHARE);
        emit(
            if take_a { a.points[i] } else { a.point_at(along_b) },
            if take_b { b.points[j] } else { b.point_at(along_a) },
        );
        i += usize::from(take_a);
        j += usize::from(take_b);
    }
}

/// Clips a segment to where no margin is negative, and returns that stretch as shares of the segment. Each margin is
/// given at both ends, and is linear between them.
pub fn stretch_within(margins: impl IntoIterator<Item = (f32, f32)>) -> Option<[f32; 2]> {
    let (mut enter, mut leave) = (0.0_f32, 1.0_f32);
    for (start, end) in margins {
        match (start >= 0.0, end >= 0.0) {
            (true, true) => {}
            (true, false) => leave = leave.min(start / (start - end)),
            (false, true) => enter = enter.max(start / (start - end)),
            (false, false) => return None,
        }
    }
    (enter <= leave).then_some([enter, leave])
}

/// The area that a polygon encloses, which is negative if it runs anticlockwise on the page.
pub fn signed_area(points: &[Vec2]) -> f32 {
    points.windows(2).map(|ends| (ends[0] - points[0]).perp_dot(ends[1] - points[0])).sum::<f32>() / 2.0
}
