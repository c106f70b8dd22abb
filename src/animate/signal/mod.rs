//! The signals of real scopes and lasers: from samples to a cel, and from lines to samples.
//!
//! Full scale is ±1, with y up, so the field that the beam can reach is 2 full scales wide.
//!
//! Coming in, `wave` follows the beam between samples, `trail` makes a cel of its path, and `ink` paints that for the
//! colour look. `live` holds captured samples. Going out, `scan` makes each frame's points: `tour` orders the lines,
//! `pass` spaces points along them within the limits in `deflector`, `exposure` caps the light on any patch, and `idle`
//! fills the spare time. `profile` suits the points to one projector, and `mirrors` shows what it would make of them. At a
//! pitch, `cycle` makes a wavetable of each frame and `oscillator` plays those.

mod cycle;
mod deflector;
mod exposure;
mod idle;
mod ink;
mod live;
mod mirrors;
mod oscillator;
mod pass;
mod profile;
mod scan;
mod tour;
mod trail;
mod wave;

use glam::{Vec2, Vec3};

pub use cycle::{CycleMaker, Wavetable};
pub use deflector::{Deflector, Modulation};
pub use ink::inked;
pub use live::{LiveInput, LiveSamples, LiveSignal};
pub use mirrors::drawn_by_mirrors;
pub use oscillator::Oscillator;
pub use profile::LaserProfile;
pub use scan::{Scan, Scanner};
pub use tour::{LitLine, Tour};
pub use trail::Trail;
pub use wave::{MARGIN, follow, swept};

/// A position of the beam, and its colour on the way there. Black means that the beam is blanked.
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

    /// The point as three channels of sound: X, Y and brightness.
    pub fn sample(&self) -> Vec3 {
        self.at.extend(self.srgb.max_element())
    }
}
