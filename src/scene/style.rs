//! How a plane looks in colour, and what it hides.

use glam::DVec3;

use crate::animate::opaquing::Seed;
use crate::cel::colour::oklab_from_light;
use crate::cel::drawing::Pigment;
use crate::cel::motion::{Moment, Timing, Track};
use crate::cel::painting::Cycle;

use super::palette::light_at;
use super::{Cycling, Palette};

#[derive(Clone, Debug)]
pub struct PlaneStyle {
    pub opacity: Track<1>,
    pub tint: Tint,
    pub light: Track<1>,
    /// Whether its paint hides the lines behind it on the scope.
    pub hides: bool,
    /// Whether it only adds light to what is behind it.
    pub glows: bool,
    pub follows_palette: bool,
    /// Colours of its art, and what each stands for.
    pub ties: Vec<([u8; 3], Pigment)>,
    /// For all its lines, in place of their own.
    pub ink: Option<Pigment>,
    /// The same on a scope with three guns, and for a laser.
    pub beam: Option<Pigment>,
    /// Whether its paintings repeat, across and down.
    pub tile: [bool; 2],
    /// Whether their pixels stay square when enlarged.
    pub is_crisp: bool,
    pub cycling: Cycling,
    /// In place of a painting's own.
    pub cycles: Option<Vec<Cycle>>,
}

impl Default for PlaneStyle {
    fn default() -> Self {
        Self {
            opacity: Track::default(),
            tint: Tint::default(),
            light: Track::default(),
            hides: true,
            glows: false,
            follows_palette: true,
            ties: Vec::new(),
            ink: None,
            beam: None,
            tile: [false; 2],
            is_crisp: false,
            cycling: Cycling::default(),
            cycles: None,
        }
    }
}

/// Keyed colours, any of which may itself be changing with the palette.
#[derive(Clone, Debug, Default)]
pub struct Tint {
    pub timing: Timing,
    pub pigments: Vec<Pigment>,
}

impl Tint {
    /// In linear light. With no keys it is white.
    pub fn at(&self, frame: f64, palette: &Palette) -> DVec3 {
        let oklabs = self.pigments.iter().map(|&pigment| oklab_from_light(palette.light(pigment, frame)).into());
        light_at(&Track::timed(self.timing.clone(), oklabs.collect()), frame).unwrap_or(DVec3::ONE)
    }
}

/// A plane's seeds.
#[derive(Clone, Debug, Default)]
pub struct Seeding {
    /// The widest gap that is closed, in the art's units.
    pub gap: Option<f64>,
    /// One for each drawing from the first that is seeded, and one for each key that has only seeds.
    pub seed_keys: Vec<SeedKey>,
}

/// A drawing, and the seeds that are added to what it inherits.
#[derive(Clone, Debug)]
pub struct SeedKey {
    pub key: usize,
    pub frame: f64,
    pub seeds: Vec<Seed>,
}

impl Seeding {
    /// The sowing that colours `moment`, which falls at `frame`.
    pub fn at(&self, timing: &Timing, moment: Moment, frame: f64) -> Option<usize> {
        let now = (moment.key(), timing.within_lap(frame).max(timing.frame(moment.key())) + 1e-6);
        self.seed_keys.partition_point(|seed_key| (seed_key.key, seed_key.frame) <= now).checked_sub(1)
    }
}
