//! The signals of real scopes and lasers: from samples to a cel, and from lines to samples.
//!
//! Full scale is ±1, with y up.

mod deflector;
mod exposure;
mod idle;
mod ink;
mod live;
mod pass;
mod scan;
mod tour;
mod trail;
mod wave;

use glam::{Vec2, Vec3};

pub use deflector::{Deflector, Modulation};
pub use ink::inked;
pub use live::{LiveInput, LiveSamples, LiveSignal};
pub use scan::{Scan, Scanner};
pub use tour::{LitLine, Tour};
pub use trail::Trail;
pub use wave::{MARGIN, follow, swept};

/// A place that the beam comes to, and its colour on the way there. Black is blanked.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ScanPoint {
    pub at: Vec2,
    pub srgb: Vec3,
}

impl ScanPoint {
    pub fn blanked(at: Vec2) -> Self {
        Self { at, srgb: Vec3::ZERO }
    }

    pub fn is_lit(&self) -> bool {
        self.srgb != Vec3::ZERO
    }

    /// As three channels of sound: X, Y and brightness.
    pub fn sample(&self) -> Vec3 {
        self.at.extend(self.srgb.max_element())
    }
}
