//! A key's lines as evenly spaced samples, each with a description of what lies round it.

use std::f32::consts::TAU;
use std::ops::Range;

use glam::Vec2;

use super::chain::{Chain, moving};
use super::nearest::Nearest;
use super::silhouette::DistanceMap;
use crate::cel::drawing::bounds;

/// The weight in a descriptor of a probe's being outside the silhouette.
const OUTSIDE_WEIGHT: f32 = 1.2;
/// The weight in a descriptor of a probe's distance from the ink.
const CLEARANCE_WEIGHT: f32 = 2.5;
/// The drawing is probed on two rings round each sample: one sees corners and junctions, and the other sees limbs.
const PROBE_RADII: [f32; 2] = [0.018, 0.08];
/// Aligning two chains takes the product of their samples, so each has at most this many.
const MAX_CHAIN_STEPS: f64 = 500.0;

/// One of the evenly spaced points of a chain.
#[derive(Clone, Copy, Debug)]
pub struct Sample {
    pub chain: usize,
    pub at: Vec2,
    /// The unit vector along the line.
    pub heading: Vec2,
    /// The length of line that it stands for.
    pub length: f32,
    /// The number of the artist's layer that it is in, or 0.
    pub height: u32,
    pub descriptor: Descriptor,
}

/// What lies round a sample, measured along and across its line, so that no motion of the whole changes it.
/// The numbers are scaled so that their squared differences add up to a cost.
#[derive(Clone, Copy, Debug, Default)]
pub struct Descriptor {
    /// These are the same whichever way the line was drawn.
    pub even: [f32; 12],
    /// These change sign if the line is drawn the other way.
    pub odd: [f32; 12],
}

impl Descriptor {
    /// Whether the sample is away from the silhouette.
    pub fn is_inner(&self) -> bool {
        self.even[0] == 0.0
    }

    /// Returns `[a, b]`, where the cost of pairing the two samples is `a - b` if their lines run the same way, and `a +
    /// b` if they run opposite ways.
    pub fn compare(&self, other: &Self) -> [f32; 2] {
        let (mut apart, mut agreement) = (glam::Vec4::ZERO, glam::Vec4::ZERO);
        for part in [0, 4, 8] {
            let [a, b, c, d] =
                [&self.even, &other.even, &self.odd, &other.odd].map(|all| glam::Vec4::from_slice(&all[part..]));
            apart += (a - b) * (a - b) + c * c + d * d;
            agreement += c * d;
        }
        [apart.element_sum(), 2.0 * agreement.element_sum()]
    }

    fn new(chain: &Chain, silhouette: &DistanceMap, (at, heading): (Vec2, Vec2), size: f32) -> Self {
        const PROBES: usize = 12;
        let mut descriptor = Self::default();
        for (ring, radius) in PROBE_RADII.into_iter().enumerate() {
            for probe in 0..PROBES {
                let way = Vec2::from_angle((probe as f32 + 0.5) * TAU / PROBES as f32);
                let place = at + heading.rotate(way) * radius * size;
                let outside = f32::from(silhouette.is_outside(place)) * OUTSIDE_WEIGHT;
                let clearance = (silhouette.clearance(place) / (radius * size)).min(1.0) * CLEARANCE_WEIGHT;
                for (field, value) in [outside, clearance].into_iter().enumerate() {
                    let (slot, value) = (2 * ring + field, value / PROBES as f32);
                    descriptor.even[slot] += value;
                    descriptor.odd[2 * slot] += value * way.x;
                    descriptor.odd[2 * slot + 1] += value * way.y;
                }
            }
        }
        // Colour, and the size and side of a fill, each count for a little less than the surroundings.
        descriptor.even[4..7].copy_from_slice(&(chain.pen.srgb * 0.6).to_array());
        if chain.painted_side != 0.0 && !chain.is_edge_of_ink {
            (descriptor.even[7], descriptor.odd[8]) =
                (0.5 * (chain.length() as f32 / size + 0.02).ln(), 0.6 * chain.painted_side);
        }
        descriptor
    }
}

/// One key's chains, and the samples along them.
pub struct SampledKey<'a> {
    pub chains: &'a [Chain],
    pub samples: Vec<Sample>,
    /// The samples of each chain.
    pub ranges: Vec<Range<usize>>,
    /// For each sample, any other line that touches it.
    pub touches: Vec<Option<Junction>>,
    pub silhouette: DistanceMap,
    /// The overall size of its moving lines, from 0 to 1.
    pub size: f32,
    /// The usual distance between samples.
    pub step: f64,
    /// The middle of its moving lines.
    pub centre: Vec2,
}

/// The middle of some lines, their length, and their spread about that middle.
fn measure(chains: &[Chain]) -> (Vec2, f64, f64) {
    let pieces = chains.iter().flat_map(|chain| {
        let count = (chain.length() / 0.02).ceil().clamp(1.0, 64.0);
        let length = chain.length() / count;
        (0..count as u32).map(move |piece| (chain.point(length * (f64::from(piece) + 0.5)).as_dvec2(), length))
    });
    let length = pieces.clone().map(|(_, length)| length).sum::<f64>().max(1e-9);
    let centre = pieces.clone().map(|(at, length)| at * length).sum::<glam::DVec2>() / length;
    let spread = (pieces.map(|(at, length)| at.distance_squared(centre) * length).sum::<f64>() / length).sqrt();
    (centre.as_vec2(), length, spread.max(1e-9))
}

impl<'a> SampledKey<'a> {
    /// The distance between samples, unless there is too much line for that.
    pub const FINEST_STEP: f64 = 0.009;

    /// Samples both keys, each at its own scale, so that the samples fall at about the same places on the drawing.
    pub fn of_keys(chains: &'a [Vec<Chain>; 2]) -> [Self; 2] {
        let measures @ [from, to] = chains.each_ref().map(|chains| measure(moving(chains)));
        // The growth is the median of 1 and the ratios of length and of spread, so both must agree for it to count.
        let mut ratios = [to.1 / from.1, to.2 / from.2, 1.0];
        ratios.sort_by(f64::total_cmp);
        let growth =
            if chains.iter().any(|chains| moving(chains).is_empty()) { 1.0 } else { ratios[1].clamp(0.1, 10.0) };
        // A small figure on a large backdrop is sampled as finely as it would be alone.
        let across = |chains: &Vec<Chain>| {
            let [low, high] = bounds(moving(chains).iter().flat_map(|chain| chain.line.points()));
            f64::from(low.distance(high)).clamp(0.1, 1.0)
        };
        let sizes = [growth.recip(), growth].map(|size| size.min(1.0) * across(&chains[0]).max(across(&chains[1])));
        let budget = 1400.0 + 6.0 * chains[0].len().max(chains[1].len()) as f64;
        let step = ((from.1 / sizes[0]).max(to.1 / sizes[1]) / budget).max(Self::FINEST_STEP);
        super::space::both(|key| Self::new(&chains[key], sizes[key] as f32, step * sizes[key], measures[key].0))
    }

    fn new(chains: &'a [Chain], size: f32, step: f64, centre: Vec2) -> Self {
        let (silhouette, mut samples, mut ranges) = (DistanceMap::new(moving(chains)), Vec::new(), Vec::new());
        for (index, chain) in chains.iter().enumerate() {
            let step = if chain.is_still { step.max(Self::FINEST_STEP) } else { step };
            let count = (chain.length() / step).round().clamp(if chain.closed { 8.0 } else { 3.0 }, MAX_CHAIN_STEPS);
            let (spacing, first) = (chain.length() / count, samples.len());
            samples.extend((0..count as usize + usize::from(!chain.closed)).map(|node| {
                let along = node as f64 * spacing;
                let (at, heading) = (chain.point(along), chain.heading(along, 0.7 * spacing));
                let descriptor = Descriptor::new(chain, &silhouette, (at, heading), size);
                Sample { chain: index, at, heading, length: spacing.max(step / 8.0) as f32, height: 0, descriptor }
            }));
            ranges.push(first..samples.len());
        }
        let ink = Self { chains, samples, ranges, touches: Vec::new(), silhouette, size, step, centre };
        Self { touches: touches(&ink), ..ink }
    }

    /// The samples that are not still.
    pub fn moving(&self) -> &[Sample] {
        &self.samples[..self.ranges.get(moving(self.chains).len()).map_or(self.samples.len(), |still| still.start)]
    }

    /// The number of steps from a chain's first sample to its end.
    pub fn step_count(&self, chain: usize) -> i32 {
        self.ranges[chain].len() as i32 - i32::from(!self.chains[chain].closed)
    }

    /// The distance between a chain's samples.
    pub fn spacing(&self, chain: usize) -> f64 {
        self.chains[chain].length() / f64::from(self.step_count(chain))
    }

    /// The index of the sample that is `step` steps along a chain. On a closed chain, steps wrap round.
    pub fn index(&self, chain: usize, step: i32) -> usize {
        self.ranges[chain].start + step.rem_euclid(self.ranges[chain].len() as i32) as usize
    }

    /// The fill layer and the hinted layer of a sample. Samples that differ in these may slide over each other.
    pub fn layer(&self, sample: usize) -> (Option<u32>, u32) {
        (self.chains[self.samples[sample].chain].layer, self.samples[sample].height)
    }

    /// How many steps along its chain a sample is.
    pub fn step_of(&self, sample: usize) -> i32 {
        (sample - self.ranges[self.samples[sample].chain].start) as i32
    }

    /// How far along its chain a sample is.
    pub fn along(&self, sample: usize) -> f64 {
        f64::from(self.step_of(sample)) * self.spacing(self.samples[sample].chain)
    }

    /// The sample nearest to a distance along a chain.
    pub fn index_at(&self, chain: usize, along: f64) -> usize {
        self.index(chain, (self.chains[chain].wrap(along) / self.spacing(chain)).round() as i32)
    }
}

/// Lines this close touch. A pen and a tracer both leave gaps of nearly 1% at junctions.
pub const TOUCH: f32 = 0.009;

/// The place on a line at which another line touches it.
#[derive(Clone, Copy, Debug)]
pub struct Junction {
    /// The chain that is touched, and the distance along it.
    pub host: usize,
    pub along: f64,
}

/// For each sample, the nearest other line of its layer that touches it. A line may come round and touch itself.
pub fn touches(ink: &SampledKey) -> Vec<Option<Junction>> {
    let tree = Nearest::new(ink.samples.iter().map(|sample| sample.at));
    let of_sample = |(index, sample): (usize, &super::ink::Sample)| {
        let (own, count) = (&ink.chains[sample.chain], ink.ranges[sample.chain].len());
        // Lines of a broad pen touch while their centre lines are still apart.
        let touch = (TOUCH * ink.size).max(own.pen.width.min(3.0 * TOUCH));
        let is_other = |other: usize| {
            let steps = if own.closed {
                other.abs_diff(index).min(count.abs_diff(other.abs_diff(index)))
            } else {
                other.abs_diff(index)
            };
            ink.chains[ink.samples[other].chain].layer == own.layer
                && (ink.samples[other].chain != sample.chain || steps > 4)
        };
        let foot = |(other, _): (usize, f32)| {
            let host = ink.samples[other].chain;
            let along = ink.chains[host].foot(sample.at, ink.along(other), ink.spacing(host));
            (ink.chains[host].point(along).distance(sample.at), Junction { host, along })
        };
        let feet = tree.some::<3>(sample.at, touch + ink.step as f32, is_other).map(foot);
        feet.filter(|(gap, _)| *gap < touch).min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, junction)| junction)
    };
    ink.samples.iter().enumerate().map(of_sample).collect()
}
