//! Similarity transforms, and fitting one to pairs of points.

use glam::Vec2;

/// A transform that rotates, scales evenly and then translates.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Similarity {
    /// The rotation and the scale, as the angle and the length of a complex number.
    pub turn: Vec2,
    pub shift: Vec2,
}

impl Similarity {
    pub fn apply(&self, point: Vec2) -> Vec2 {
        self.turn.rotate(point) + self.shift
    }

    pub fn inverse(&self) -> Self {
        Self::taking(self.shift, Vec2::ZERO, Vec2::new(self.turn.x, -self.turn.y) / self.turn.length_squared())
    }

    pub fn taking(from: Vec2, to: Vec2, turn: Vec2) -> Self {
        Self { turn, shift: to - turn.rotate(from) }
    }

    /// The least-squares fit to weighted pairs of points. If they are too close together to show a rotation, its `turn`
    /// is `otherwise`.
    pub fn fit(pairs: impl Iterator<Item = (Vec2, Vec2, f32)> + Clone, otherwise: Vec2) -> Self {
        // The weight of `otherwise`, which counts for as much as points that are 0.001 apart.
        const PRIOR_WEIGHT: f32 = 1e-6;
        let total = pairs.clone().map(|(.., weight)| weight).sum::<f32>().max(1e-30);
        let (from, to) = pairs.clone().fold((Vec2::ZERO, Vec2::ZERO), |sum, (from, to, weight)| {
            (sum.0 + from * (weight / total), sum.1 + to * (weight / total))
        });
        let (mut product, mut spread) = (otherwise * PRIOR_WEIGHT, PRIOR_WEIGHT);
        for (a, b, weight) in pairs {
            product += Vec2::new((a - from).dot(b - to), (a - from).perp_dot(b - to)) * (weight / total);
            spread += a.distance_squared(from) * (weight / total);
        }
        Self::taking(from, to, product / spread)
    }
}

/// Adds whole turns to an angle to bring it within half a turn of `near`.
pub fn unwind(radians: f32, near: f32) -> f32 {
    radians - ((radians - near) / std::f32::consts::TAU).round() * std::f32::consts::TAU
}
