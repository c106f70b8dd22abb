//! Both keys' chains, sampled for comparing.

use std::ops::Range;

use glam::Vec2;

use super::align::Sample;
use super::chains::Chain;
use super::hints::Pin;
use super::nearest::Nearest;
use crate::drawing::bounds;

/// Both keys' chains, sampled at about the same places on the drawing.
pub struct Keys<'a> {
    pub chains: &'a [Vec<Chain>; 2],
    pub pins: &'a [Pin],
    /// How much larger the second is, where that is plain.
    pub scale: f32,
    /// Whether the other key has the very same chain in the same place.
    pub is_backdrop: [Vec<bool>; 2],
    pub samples: [Vec<Sample>; 2],
    /// Each chain's samples.
    pub ranges: [Vec<Range<usize>>; 2],
    /// The usual distance between samples.
    pub steps: [f64; 2],
    /// About how far apart lines are. A match that strays further than this crosses others.
    pub room: f32,
    /// Of the second key's samples.
    pub tree: Nearest,
}

/// The size of a drawing: its lines' length, and their spread about their middle.
fn measure<'a>(chains: impl Iterator<Item = &'a Chain> + Clone) -> [f64; 2] {
    let pieces = chains.flat_map(|chain| {
        (0..8).map(|piece| {
            (chain.point(chain.length() * (f64::from(piece) + 0.5) / 8.0).as_dvec2(), chain.length() / 8.0)
        })
    });
    let length = pieces.clone().map(|(_, length)| length).sum::<f64>().max(1e-9);
    let centre = pieces.clone().map(|(at, length)| at * length).sum::<glam::DVec2>() / length;
    [length, (pieces.map(|(at, length)| at.distance_squared(centre) * length).sum::<f64>() / length).sqrt().max(1e-9)]
}

/// For each chain, whether the other key has one with the same length and the same box round it.
fn backdrop(chains: &[Vec<Chain>; 2]) -> [Vec<bool>; 2] {
    const SAME: f32 = 3e-4;
    let around = |chain: &Chain| bounds(chain.line.points());
    let boxes = chains.each_ref().map(|chains| chains.iter().map(around).collect::<Vec<_>>());
    [0, 1].map(|key| {
        let others = Nearest::new(boxes[1 - key].iter().map(|[low, _]| *low));
        let stays = |(chain, [low, high]): (&Chain, &[Vec2; 2])| {
            let is_same = |other: usize| {
                boxes[1 - key][other][1].distance(*high) < SAME
                    && (chains[1 - key][other].length() - chain.length()).abs() < SAME.into()
            };
            others.some::<1>(*low, SAME, is_same).next().is_some()
        };
        chains[key].iter().zip(&boxes[key]).map(stays).collect()
    })
}

impl<'a> Keys<'a> {
    pub fn new(chains: &'a [Vec<Chain>; 2], pins: &'a [Pin]) -> Self {
        const FINEST_STEP: f64 = 0.011;
        const MOST_STEPS_A_CHAIN: f64 = 500.0;
        let is_backdrop = backdrop(chains);
        let [from, to] = [0, 1].map(|key| {
            measure(chains[key].iter().zip(&is_backdrop[key]).filter(|(_, stays)| !**stays).map(|(chain, _)| chain))
        });
        // A drawing has grown only as far as its length and its spread agree that it has.
        let mut ratios = [to[0] / from[0], to[1] / from[1], 1.0];
        ratios.sort_by(f64::total_cmp);
        let scale = ratios[1].clamp(0.1, 10.0);
        let budget = 1400.0 + 6.0 * chains[0].len().max(chains[1].len()) as f64;
        let step = (measure(chains[0].iter())[0].max(measure(chains[1].iter())[0] / scale) / budget)
            .max(FINEST_STEP / scale.max(1.0));
        let steps = [step, step * scale];
        let (mut samples, mut ranges): ([Vec<Sample>; 2], [Vec<_>; 2]) = Default::default();
        for key in 0..2 {
            for (index, chain) in chains[key].iter().enumerate() {
                let count = (chain.length() / steps[if is_backdrop[key][index] { 0 } else { key }])
                    .round()
                    .clamp(if chain.closed { 8.0 } else { 3.0 }, MOST_STEPS_A_CHAIN);
                let (spacing, first) = (chain.length() / count, samples[key].len());
                samples[key].extend((0..count as usize + usize::from(!chain.closed)).map(|node| {
                    let along = node as f64 * spacing;
                    let heading =
                        (chain.point(along + spacing * 0.7) - chain.point(along - spacing * 0.7)).normalize_or(Vec2::X);
                    let bends = Vec2::new(
                        chain.bend(along, spacing * 1.2),
                        chain.bend(along, (spacing * 3.5).min(chain.length() / 4.0)),
                    );
                    Sample { chain: index, at: chain.point(along), heading, bends, sureness: 0.0 }
                }));
                ranges[key].push(first..samples[key].len());
            }
        }
        let room = (6.0 * to[1] * to[1] / to[0]).clamp(0.02, 0.1) as f32;
        let tree = Nearest::new(samples[1].iter().map(|sample| sample.at));
        Self { chains, pins, scale: scale as f32, is_backdrop, samples, ranges, steps, room, tree }
    }

    /// The steps from a chain's first sample to its end.
    pub fn step_count(&self, key: usize, chain: usize) -> i32 {
        self.ranges[key][chain].len() as i32 - i32::from(!self.chains[key][chain].closed)
    }

    pub fn spacing(&self, key: usize, chain: usize) -> f64 {
        self.chains[key][chain].length() / f64::from(self.step_count(key, chain))
    }

    /// A closed chain's nodes go on counting round it.
    pub fn index(&self, key: usize, chain: usize, node: i32) -> usize {
        let range = &self.ranges[key][chain];
        range.start + node.rem_euclid(range.len() as i32) as usize
    }

    pub fn sample(&self, key: usize, chain: usize, node: i32) -> &Sample {
        &self.samples[key][self.index(key, chain, node)]
    }
}
