//! The seeds that colour a plane's regions, key by key.

use crate::animate::opaquing::Seed;
use crate::cel::motion::{Moment, Timing};

/// A plane's seeds, and its setting for closing gaps in outlines.
#[derive(Clone, Debug, Default)]
pub struct Seeding {
    /// The widest gap that is closed, in the art's units.
    pub gap: Option<f64>,
    /// One seed key for each art key from the first that is seeded, and one for each key that has only seeds.
    pub seed_keys: Vec<SeedKey>,
}

/// The seeds that are added at one frame to the colouring that a drawing inherits from earlier keys.
#[derive(Clone, Debug)]
pub struct SeedKey {
    /// The index of the plane's art key that is showing.
    pub key: usize,
    pub frame: f64,
    pub seeds: Vec<Seed>,
}

impl Seeding {
    /// The index of the seed key that colours `moment`, which falls at `frame`.
    pub fn at(&self, timing: &Timing, moment: Moment, frame: f64) -> Option<usize> {
        let now = (moment.key(), timing.within_lap(frame).max(timing.frame(moment.key())) + 1e-6);
        self.seed_keys.partition_point(|seed_key| (seed_key.key, seed_key.frame) <= now).checked_sub(1)
    }
}
