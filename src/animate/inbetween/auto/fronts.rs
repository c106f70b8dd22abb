//! Finds the parts of a line drawing that are in front of what they pass over, from hints or from their junctions.

use std::collections::BTreeMap;

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::chain::{Chain, MAX_SHAPES};
use super::hints::Pin;
use super::ink::{Junction, SampledKey};
use super::junctions::Junctions;
use super::lattice::Moved;
use crate::animate::polygon::Polygon;

/// A tip has left the line that it touches if they end up this far apart. Less may be only a poor registration.
const PARTING: f32 = 0.06;

/// A chain, and the distances along it at which a stretch starts and ends. It may run backwards.
pub type ChainStretch = (usize, [f64; 2]);

/// A part of one key that is in front of the lines that it passes over.
#[derive(Debug, Serialize, Deserialize)]
pub struct Front {
    pub key: usize,
    /// The lines round it, in order. Straight lines close what they leave open.
    pub outline: Vec<ChainStretch>,
    /// The area that the outline encloses on its key.
    pub polygon: Polygon,
    /// The chains that lie inside that area, such as the folds of a sleeve.
    details: Vec<usize>,
    /// The layer number that the artist gave it, or 0 if only its junctions show that it is in front.
    pub height: u32,
}

impl Front {
    /// Makes the outline by joining each stretch to the nearest end of another.
    fn new(chains: &[Chain], key: usize, mut stretches: Vec<ChainStretch>, height: u32) -> Self {
        let mut outline = Vec::from_iter(stretches.pop());
        while let Some(&(last, [_, end])) = outline.last() {
            let ways = stretches.iter().flat_map(|&(chain, [from, to])| [(chain, [from, to]), (chain, [to, from])]);
            let gap = |&(chain, [start, _]): &ChainStretch| {
                chains[chain].point(start).distance(chains[last].point(end)).to_bits()
            };
            let Some(next) = ways.min_by_key(gap) else { break };
            stretches.retain(|&(chain, _)| chain != next.0);
            outline.push(next);
        }
        let points = |&(chain, [from, to]): &ChainStretch| {
            let count = ((to - from).abs() / SampledKey::FINEST_STEP).ceil().max(1.0);
            (0..=count as u32).map(move |step| chains[chain].point(from + (to - from) * f64::from(step) / count))
        };
        let polygon = Polygon::new(&[outline.iter().flat_map(points).collect::<Vec<Vec2>>()], false);
        let is_detail =
            |&chain: &usize| [0.1, 0.5, 0.9].iter().all(|&share| polygon.covers(chains[chain].line.point_at(share)));
        Self {
            key,
            details: (0..chains.len()).filter(|chain| height > 0 && is_detail(chain)).collect(),
            outline,
            polygon,
            height,
        }
    }
}

/// The number of the frontmost hinted layer that includes a place on one of a key's `chains`, or 0 if none does.
pub fn height(fronts: &[Front], key: usize, chains: &[Chain], chain: usize, along: f64) -> u32 {
    let is_on = |&(own, span): &ChainStretch| own == chain && chains[chain].lap_within(along, span).is_some();
    let own = fronts.iter().filter(|front| {
        front.key == key && front.height > 0 && (front.outline.iter().any(is_on) || front.details.contains(&chain))
    });
    own.map(|front| front.height).max().unwrap_or(0)
}

/// The stretch of a chain that a layer's hints at `samples` pick out. It runs from the first of them to the last, and
/// on at each end until it turns a sharp corner or another line touches it. A loop with one hint is taken whole.
pub fn stretch(ink: &SampledKey, chain: usize, samples: &[usize]) -> ChainStretch {
    const CORNER_RADIANS: f32 = 1.2;
    let (count, is_loop) = (ink.step_count(chain), ink.chains[chain].closed);
    let mut steps: Vec<_> = samples.iter().map(|&sample| ink.step_of(sample)).collect();
    steps.sort_unstable();
    // Round a loop, the hints are joined the shortest way.
    let round = steps.windows(2).filter(|_| is_loop).map(|ends| [ends[1], ends[0] + count]);
    let [mut first, mut last] =
        round.chain([[steps[0], steps[steps.len() - 1]]]).min_by_key(|[first, last]| last - first).unwrap_or_default();
    let is_corner =
        |step: i32| ink.chains[chain].bend(f64::from(step) * ink.spacing(chain), 1.5 * ink.step).abs() > CORNER_RADIANS;
    let is_free =
        |step: i32| is_loop && steps.len() == 1 || ink.touches[ink.index(chain, step)].is_none() && !is_corner(step);
    while last - first < count && (is_loop || last < count) && is_free(last) {
        last += 1;
    }
    while last - first < count && (is_loop || first > 0) && is_free(first) {
        first -= 1;
    }
    (chain, [first, last].map(|step| f64::from(step) * ink.spacing(chain)))
}

/// The layers that hints make in one key. It also sets the `height` of each sample to its layer's number.
pub fn by_hints(ink: &mut SampledKey, key: usize, pins: &[Pin]) -> Vec<Front> {
    let mut layers = BTreeMap::<_, BTreeMap<_, Vec<_>>>::new();
    for (layer, pin) in pins.iter().filter_map(|pin| Some((pin.layer?, pin))) {
        layers.entry(layer).or_default().entry(pin.chains[key]).or_default().push(pin.sample(ink, key));
    }
    let front = |(height, hinted): (u32, BTreeMap<usize, Vec<usize>>)| {
        Front::new(
            ink.chains,
            key,
            hinted.iter().map(|(&chain, samples)| stretch(ink, chain, samples)).collect(),
            height,
        )
    };
    let fronts: Vec<_> = layers.into_iter().map(front).collect();
    for sample in 0..ink.samples.len() {
        ink.samples[sample].height = height(&fronts, key, ink.chains, ink.samples[sample].chain, ink.along(sample));
    }
    fronts
}

/// Finds the outlines that other lines go behind, and removes the `junctions` at which they do so.
///
/// A line goes behind its host, the line that it ends on, if extending it would take it inside what the host encloses,
/// and if the two move apart on the way to the other key.
pub fn by_junctions(ink: &SampledKey, key: usize, motion: &[Moved], junctions: &mut Junctions) -> Vec<Front> {
    // A tip is dragged by its host, so its line's motion is measured this far back from the tip.
    const BACK: f64 = 0.07;
    // A tip that moves further than this along a still line is not joined to it.
    const SLIDING: f32 = 0.03;
    let mut stems = BTreeMap::<_, Vec<_>>::new();
    for (chain, end) in (0..junctions.len()).flat_map(|chain| [(chain, 0), (chain, 1)]) {
        let Some(Junction { host, along }) = junctions[chain][end].filter(|junction| junction.host != chain) else {
            continue;
        };
        let own = &ink.chains[chain];
        let inward = |by: f64| if end == 0 { by } else { own.length() - by };
        let (tip, beyond) = (own.point(inward(0.0)), 2.0 * own.point(inward(0.0)) - own.point(inward(2.0 * ink.step)));
        let carried = |sample: usize| motion[sample].carry(tip - ink.samples[sample].at);
        let parting = carried(ink.index_at(chain, inward((BACK * f64::from(ink.size)).min(own.length() / 2.0))))
            .distance(carried(ink.index_at(host, along)));
        // A tip may slide along a still line, as a foot does on the ground. Neither should then pull on the other.
        if ink.chains[host].is_still && carried(ink.index_at(chain, inward(0.0))).distance(tip) > SLIDING * ink.size {
            junctions[chain][end] = None;
        }
        stems.entry(host).or_default().push(((chain, end), [2.0 * tip - beyond, beyond], parting > PARTING * ink.size));
    }
    let mut fronts = Vec::new();
    let mut stems: Vec<_> = stems.into_iter().filter(|(_, stems)| stems.iter().any(|(.., parts)| *parts)).collect();
    // Every line is tested against every front in every frame, so only the longest hosts are considered.
    stems.sort_by(|a, b| ink.chains[b.0].length().total_cmp(&ink.chains[a.0].length()));
    for (host, mut stems) in stems.into_iter().take(MAX_SHAPES) {
        let own = &ink.chains[host];
        let front = Front::new(ink.chains, key, vec![(host, [0.0, own.length()])], 0);
        stems.retain(|&(_, [before, beyond], _)| !front.polygon.covers(before) && front.polygon.covers(beyond));
        let encloses = f64::from(own.point(0.0).distance(own.point(own.length()))) < own.length() / 3.0;
        if encloses && stems.iter().any(|(.., parts)| *parts) {
            stems.into_iter().for_each(|((chain, end), ..)| junctions[chain][end] = None);
            fronts.push(front);
        }
    }
    fronts
}
