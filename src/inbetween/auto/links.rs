//! From runs to links, which cover every line of both keys exactly once.

use super::chains::Chain;
use super::claim::Run;
use super::keys::Keys;
use super::pair::Pair;
use super::pins::{corners, pin, start_loop_exactly};
use super::sides::match_corners;

/// A stretch of line and what becomes of it.
#[derive(Clone, Debug)]
pub struct Link {
    /// Its chain in each key. A line with no partner has only one.
    pub chains: [Option<usize>; 2],
    /// Distances along each chain that go together, each rising or falling throughout.
    pub knots: Vec<[f64; 2]>,
    /// Whether it ends where it starts.
    pub is_loop: bool,
    /// For a line with no partner: whether each end carries on from a line that has one.
    pub attached: [bool; 2],
}

impl Link {
    /// The key that has it, if only one does.
    pub fn lone_key(&self) -> Option<usize> {
        Some(1 - self.chains.iter().position(Option::is_none)?)
    }
}

/// A stretch of a chain that no pair has, and the ends of pairs, as (pair, end), either side of it.
struct Gap {
    chain: usize,
    span: [f64; 2],
    neighbours: [Option<(usize, usize)>; 2],
}

impl Gap {
    fn length(&self) -> f64 {
        (self.span[1] - self.span[0]).max(0.0)
    }
}

/// Every gap in one key, even those of no length between pairs that abut.
fn gaps(chains: &[Chain], key: usize, pairs: &[Pair]) -> Vec<Gap> {
    let mut on_chain = vec![Vec::new(); chains.len()];
    for (index, pair) in pairs.iter().enumerate() {
        let (chain, low_end) = (&chains[pair.chains[key]], usize::from(pair.direction(key) < 0.0));
        let low = if chain.closed { chain.wrap(pair.ends(key)[low_end]) } else { pair.ends(key)[low_end] };
        on_chain[pair.chains[key]].push((low, low + pair.length(key), index, low_end));
    }
    let mut gaps = Vec::new();
    for (index, (chain, mut taken)) in chains.iter().zip(on_chain).enumerate() {
        taken.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut starts: Vec<_> =
            taken.iter().map(|&(_, high, pair, low_end)| (high, Some((pair, 1 - low_end)))).collect();
        let mut ends: Vec<_> = taken.iter().map(|&(low, _, pair, low_end)| (low, Some((pair, low_end)))).collect();
        if chain.closed && !taken.is_empty() {
            ends[0].0 += chain.length();
            ends.rotate_left(1);
        } else {
            starts.insert(0, (0.0, None));
            ends.push((chain.length(), None));
        }
        gaps.extend(starts.into_iter().zip(ends).map(|(start, end)| Gap {
            chain: index,
            span: [start.0, end.0],
            neighbours: [start.1, end.1],
        }));
    }
    gaps
}

/// Joins pairs that follow each other in both keys, and closes a loop that is left open in both.
fn bridge(keys: &Keys, mut pairs: Vec<Pair>) -> Vec<Pair> {
    // The longest gap that is bridged, unless the pair before it is longer still.
    const LONGEST: f64 = 0.35;
    let mut next: Vec<Option<(usize, [f64; 2])>> = vec![None; pairs.len()];
    let mut after = vec![[None; 2]; pairs.len()];
    for (key, chains) in keys.chains.iter().enumerate() {
        for gap in gaps(chains, key, &pairs) {
            if let [Some((before, 1)), Some((following, 0))] | [Some((following, 0)), Some((before, 1))] =
                gap.neighbours
            {
                after[before][key] = Some((following, gap.length()));
            }
        }
    }
    for (pair, after) in after.into_iter().enumerate() {
        if let [Some((first, from)), Some((second, to))] = after {
            next[pair] =
                (first == second && from.max(to) < LONGEST.max(pairs[pair].length(0))).then_some((first, [from, to]));
        }
    }
    let mut is_followed = vec![false; pairs.len()];
    next.iter().flatten().for_each(|&(pair, _)| is_followed[pair] = true);
    let mut bridged = Vec::new();
    for first in (0..pairs.len()).filter(|&pair| !is_followed[pair]).chain(0..pairs.len()) {
        let mut pair = Pair { knots: std::mem::take(&mut pairs[first].knots), ..pairs[first] };
        let mut last = first;
        while let Some((following, lengths)) = next[last].take() {
            pair.extend(lengths, keys.steps);
            let (knots, reached) = (std::mem::take(&mut pairs[following].knots), pair.knots[pair.knots.len() - 1]);
            pair.knots
                .extend(knots.iter().skip(1).map(|knot| [0, 1].map(|key| reached[key] + knot[key] - knots[0][key])));
            (pair.is_loop, last) = (following == first, following);
        }
        bridged.extend((!pair.knots.is_empty()).then_some(pair));
    }
    bridged
}

/// Carries a pair on to the tips of its chains, where both have a like length left. It is the
/// rest of a limb, which has swung too far to be matched by its place.
fn reach_tips(keys: &Keys, pairs: &mut [Pair]) {
    let mut left = vec![[[0.0; 2]; 2]; pairs.len()];
    for (key, chains) in keys.chains.iter().enumerate() {
        for gap in gaps(chains, key, pairs) {
            if let [Some((pair, end)), None] | [None, Some((pair, end))] = gap.neighbours {
                left[pair][end][key] = gap.length();
            }
        }
    }
    for (pair, [at_start, at_end]) in pairs.iter_mut().zip(left) {
        for lengths in [at_end, at_start] {
            if (0.6..1.7).contains(&(lengths[0] * f64::from(keys.scale) / lengths[1])) {
                pair.extend(lengths, keys.steps);
            }
            pair.knots.reverse();
        }
    }
}

/// Stretches pairs over the gaps beside them that are too short to be lines of their own.
fn absorb(keys: &Keys, pairs: &mut [Pair]) {
    let mut sharers = keys.chains.each_ref().map(|chains| vec![0; chains.len()]);
    pairs.iter().for_each(|pair| (0..2).for_each(|key| sharers[key][pair.chains[key]] += 1));
    for key in 0..2 {
        for gap in gaps(&keys.chains[key], key, pairs) {
            let neighbours: Vec<_> =
                gap.neighbours.into_iter().flatten().filter(|&(pair, _)| !pairs[pair].is_loop).collect();
            let reach = |&(pair, _): &(usize, usize)| {
                // Two open lines that have only each other are one line, grown or shrunk.
                let is_alone = (0..2).all(|key| {
                    sharers[key][pairs[pair].chains[key]] == 1 && !keys.chains[key][pairs[pair].chains[key]].closed
                });
                (2.6 * keys.spacing(key, gap.chain)).max(if is_alone {
                    0.6 * pairs[pair].length(key)
                } else {
                    (0.15 * pairs[pair].length(key)).min(0.05)
                })
            };
            let reaches: Vec<_> = neighbours.iter().map(reach).collect();
            let total: f64 = reaches.iter().sum();
            for (&(pair, end), reach) in neighbours.iter().zip(reaches).filter(|_| gap.length() <= total) {
                pairs[pair].stretch(key, end, gap.length() * reach / total, keys.steps[key]);
            }
        }
    }
}

/// The links for a gap. One between two pairs draws back to both.
fn unpaired(keys: &Keys, key: usize, gap: &Gap) -> Vec<Link> {
    let [from, to] = gap.span;
    let link = |[from, to]: [f64; 2], attached: [bool; 2]| {
        let is_loop = attached == [false; 2] && keys.chains[key][gap.chain].closed;
        let count = ((to - from) / keys.spacing(key, gap.chain)).ceil().max(1.0);
        let knots = (0..=count as usize).map(|step| [from + (to - from) * step as f64 / count; 2]).collect();
        Link { chains: [0, 1].map(|own| (own == key).then_some(gap.chain)), knots, is_loop, attached }
    };
    match gap.neighbours.map(|neighbour| neighbour.is_some()) {
        [false, false] => vec![link(gap.span, [false; 2])],
        _ if gap.length() < 1e-7 => Vec::new(),
        [true, true] => {
            vec![link([from, from.midpoint(to)], [true, false]), link([from.midpoint(to), to], [false, true])]
        }
        attached => vec![link(gap.span, attached)],
    }
}

pub fn cover(keys: &Keys, runs: &[Run]) -> Vec<Link> {
    let pair = |run: &Run| {
        let knots = run
            .path
            .iter()
            .map(|step| [0, 1].map(|key| f64::from(step[key]) * keys.spacing(key, run.chains[key])))
            .collect();
        Pair { chains: run.chains, knots, is_loop: false }
    };
    let mut pairs = bridge(keys, runs.iter().map(pair).collect());
    reach_tips(keys, &mut pairs);
    pairs.iter_mut().for_each(Pair::smooth);
    absorb(keys, &mut pairs);
    let corners =
        [0, 1].map(|key| keys.chains[key].iter().map(|chain| corners(chain, keys.steps[key])).collect::<Vec<_>>());
    for pair in &mut pairs {
        let corners = [0, 1].map(|key| &corners[key][pair.chains[key]][..]);
        match_corners(keys, pair);
        if pair.is_loop {
            start_loop_exactly(keys, pair, corners);
        }
        pin(keys, pair, corners);
    }
    let left: Vec<_> = (0..2)
        .flat_map(|key| gaps(&keys.chains[key], key, &pairs).into_iter().flat_map(move |gap| unpaired(keys, key, &gap)))
        .collect();
    let paired = pairs.into_iter().map(|Pair { chains, knots, is_loop }| Link {
        chains: chains.map(Some),
        knots,
        is_loop,
        attached: [false; 2],
    });
    paired.chain(left).collect()
}
