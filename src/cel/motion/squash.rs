//! Squash and stretch.
//!
//! Each is a strain whose trace is zero: it lengthens along one direction and shortens equally across it. Strains add,
//! and the exponential of their sum has determinant 1, so area is kept whatever the two directions.

use std::ops::RangeInclusive;

use glam::{DMat2, DVec2};

/// Nothing grows longer than this many times its length.
const MAX_STRETCH: f64 = 3.0;

/// How much a plane squashes and stretches. Speeds are in view heights a second, at the plane's depth.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Squash {
    /// Along its velocity, the plane becomes exp(stretch · speed) times as long.
    pub stretch: f64,
    /// Along a change of velocity, the plane becomes exp(-squash · change) times as long.
    pub squash: f64,
}

impl Squash {
    pub const AMOUNTS: RangeInclusive<f64> = 0.0..=100.0;
    /// The velocities before and after an instant are each averaged over this long.
    pub const WINDOW_SECONDS: f64 = 1.0 / 24.0;

    /// The change of shape between the velocities `before` and `after`. At rest there is none.
    pub fn shape(self, before: DVec2, after: DVec2) -> DMat2 {
        // A strain of size s at the angle a is s·(cos 2a, sin 2a).
        let strain = |along: DVec2| along.rotate(along.normalize_or_zero());
        let sum = strain(before.midpoint(after)) * self.stretch - strain(after - before) * self.squash;
        let (size, axis) = (sum.length().min(MAX_STRETCH.ln()), sum.normalize_or_zero());
        DMat2::IDENTITY * size.cosh() + DMat2::from_cols(axis, DVec2::new(axis.y, -axis.x)) * size.sinh()
    }
}
