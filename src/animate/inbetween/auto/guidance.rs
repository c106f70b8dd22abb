//! How hints steer the registration of the lines round them, and which lines they leave alone.
//!
//! A hint by itself would move only its own point, since everything else fits just as well where it is. So a line that
//! is near a hint in one key must go to a line that is about as near it in the other. Nearness is measured through the
//! drawing and not across the page, so a foot takes its own leg along and not the leg beside it.

use super::hints::Pin;
use super::ink::SampledKey;
use super::lattice::Lattice;

/// A hint may move lines within `REACH[0] + REACH[1] * miss` of it. `miss` is how far the unhinted motion misses it.
const REACH: [f32; 2] = [0.1, 2.0];
/// Nearness falls by a factor of e over the distance `FALL[0] + FALL[1] * miss`, so a long move affects a large part.
const FALL: [f32; 2] = [0.08, 0.3];
/// The cost of pairing a line at a hint with one that is far from it. It outweighs any resemblance between them.
const HINT_CONFLICT_COST: f32 = 15.0;

/// How near each sample is to each hint, and which samples the hints must not move.
#[derive(Default)]
pub struct Guidance {
    /// For each hint, the nearness of each sample of each key: 1 at the hint, and towards 0 far from it.
    nearness: Vec<[Vec<f32>; 2]>,
    /// For each sample of each key, whether it is too far from every hint to be moved by one.
    is_held: [Vec<bool>; 2],
}

impl Guidance {
    /// Measures nearness to `hints`, each of which comes with the distance by which the unhinted motion misses it.
    pub fn new(inks: &[SampledKey; 2], lattices: &[Lattice; 2], hints: &[(&Pin, f32)]) -> Self {
        let mut is_held = inks.each_ref().map(|ink| vec![true; ink.samples.len()]);
        let of_hint = |&(pin, miss): &(&Pin, f32)| {
            [0, 1].map(|key| {
                let (lattice, size) = (&lattices[key], inks[key].size);
                let distances = lattice.distances_from(lattice.carriers[pin.sample(&inks[key], key)]);
                let distances = lattice.carriers.iter().map(|&node| distances[node] / size);
                is_held[key]
                    .iter_mut()
                    .zip(distances.clone())
                    .for_each(|(is_held, distance)| *is_held &= distance > REACH[0] + REACH[1] * miss);
                distances.map(|distance| (-distance / (FALL[0] + FALL[1] * miss)).exp()).collect()
            })
        };
        Self { nearness: hints.iter().map(of_hint).collect(), is_held }
    }

    /// What it costs to pair a sample of the first key with one of the second.
    pub fn cost(&self, [from, to]: [usize; 2]) -> f32 {
        HINT_CONFLICT_COST * self.nearness.iter().map(|[first, second]| (first[from] - second[to]).powi(2)).sum::<f32>()
    }

    /// How near a sample is to the nearest hint.
    pub fn nearness(&self, key: usize, sample: usize) -> f32 {
        self.nearness.iter().map(|keys| keys[key][sample]).fold(0.0, f32::max)
    }

    pub fn is_held(&self, key: usize, sample: usize) -> bool {
        self.is_held[key].get(sample) == Some(&true)
    }
}
