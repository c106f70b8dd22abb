//! From runs to links, which cover every line of both keys exactly once.

use super::chains::Chain;
use super::claim::Run;
use super::keys::Keys;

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

/// A link with a chain in both keys.
struct Pair {
    chains: [usize; 2],
    knots: Vec<[f64; 2]>,
    is_loop: bool,
}

impl Pair {
    fn ends(&self, key: usize) -> [f64; 2] {
        [self.knots[0][key], self.knots[self.knots.len() - 1][key]]
    }

    fn length(&self, key: usize) -> f64 {
        (self.ends(key)[1] - self.ends(key)[0]).abs()
    }

    fn direction(&self, key: usize) -> f64 {
        (self.ends(key)[1] - self.ends(key)[0]).signum()
    }

    /// Carries on evenly for `lengths` more of each chain.
    fn extend(&mut self, lengths: [f64; 2], steps: [f64; 2]) {
        let count = (lengths[0] / steps[0]).max(lengths[1] / steps[1]).ceil();
        let (last, directions) = (self.knots[self.knots.len() - 1], [0, 1].map(|key| self.direction(key)));
        self.knots.extend(
            (1..=count as usize)
                .map(|step| [0, 1].map(|key| last[key] + directions[key] * lengths[key] * step as f64 / count)),
        );
    }

    /// Moves one end `by` outwards along one chain, taking up the change over the knots behind it.
    fn stretch(&mut self, key: usize, end: usize, by: f64, step: f64) {
        let (tip, outward) = (self.ends(key)[end], self.direction(key) * if end == 0 { -1.0 } else { 1.0 });
        let over = (4.0 * by + 2.0 * step).min(self.length(key));
        self.knots
            .iter_mut()
            .for_each(|knot| knot[key] += outward * by * (1.0 - (knot[key] - tip).abs() / over).max(0.0));
    }

    /// Evens out the alignment's stair steps, keeping its ends.
    fn smooth(&mut self) {
        for _ in 0..6 {
            let before = self.knots.clone();
            for (knot, around) in self.knots[1..].iter_mut().zip(before.windows(3)) {
                *knot = [0, 1].map(|key| (around[0][key] + 2.0 * around[1][key] + around[2][key]) / 4.0);
            }
        }
    }

    /// Where the link now takes `along` of the first chain, and the knot before it.
    fn partner(&self, along: f64) -> (usize, f64) {
        let index = self.knots[1..self.knots.len() - 1].partition_point(|knot| knot[0] < along);
        let (from, to) = (self.knots[index], self.knots[index + 1]);
        (index, from[1] + (to[1] - from[1]) * (along - from[0]) / (to[0] - from[0]).max(1e-12))
    }

    /// Makes the link pass exactly through `pins`, which rise along it, by shifting the knots between.
    fn pass_through(&mut self, pins: &[[f64; 2]]) {
        let (first, last, direction) = (self.knots[0], self.knots[self.knots.len() - 1], self.direction(1));
        // Each place that is kept, as [along the first chain, the old partner, the new one].
        let mut kept = vec![[first[0], first[1], first[1]]];
        for &[from, to] in pins {
            let ([before, old_before, new_before], old) = (kept[kept.len() - 1], self.partner(from).1);
            let is_between =
                |before: f64, at: f64| (at - before) * direction > 1e-7 && (last[1] - at) * direction > 1e-7;
            if from > before && from < last[0] && is_between(old_before, old) && is_between(new_before, to) {
                kept.push([from, old, to]);
            }
        }
        kept.push([last[0], last[1], last[1]]);
        let mut knots = vec![first];
        for ends in kept.windows(2) {
            let ([start, old_start, new_start], [end, old_end, new_end]) = (ends[0], ends[1]);
            let moved = |old: f64| new_start + (new_end - new_start) * (old - old_start) / (old_end - old_start);
            knots.extend(
                self.knots.iter().filter(|knot| knot[0] > start && knot[0] < end).map(|&[from, to]| [from, moved(to)]),
            );
            knots.push([end, new_end]);
        }
        self.knots = knots;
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

/// A chain's sharp turns, as distances along it.
fn corners(chain: &Chain, step: f64) -> Vec<f64> {
    const SHARP_RADIANS: f32 = 0.45;
    let (line, reach) = (&chain.line, (step / 4.0).min(chain.length() / 16.0));
    let turns = (0..line.points().len() - 1)
        .map(|point| line.fraction_at(point) * line.length())
        .map(|along| (along, chain.bend(along, reach).abs()));
    let sharp: Vec<_> = turns.filter(|&(_, turn)| turn > SHARP_RADIANS).collect();
    // A small rounded corner is one corner, at its sharpest.
    sharp
        .chunk_by(|a, b| b.0 - a.0 < reach)
        .filter_map(|corner| corner.iter().max_by(|a, b| a.1.total_cmp(&b.1)))
        .map(|corner| corner.0)
        .collect()
}

/// The knot with its partner moved to the very same place, if the other key's line passes there too.
fn standing_still(keys: &Keys, pair: &Pair, [from, mut to]: [f64; 2]) -> Option<[f64; 2]> {
    const SAME_PLACE: f32 = 1e-4;
    let (at, chain, step) =
        (keys.chains[0][pair.chains[0]].point(from), &keys.chains[1][pair.chains[1]], keys.spacing(1, pair.chains[1]));
    let expected = to;
    for _ in 0..4 {
        let heading = (chain.point(to + step / 8.0) - chain.point(to - step / 8.0)).normalize_or_zero();
        to += f64::from((at - chain.point(to)).dot(heading));
    }
    // A line that turns end for end is in the same place too, but runs the other way.
    let ahead = |key: usize, along: f64| {
        let chain = &keys.chains[key][pair.chains[key]];
        chain.point(along + pair.direction(key) * step / 2.0) - chain.point(along - pair.direction(key) * step / 2.0)
    };
    (ahead(0, from).dot(ahead(1, to)) > 0.0
        && chain.point(to).distance(at) < SAME_PLACE
        && (to - expected).abs() < 4.0 * step)
        .then_some([from, to])
}

/// The corners that go to corners, what stands still, and then the hints.
fn pin(keys: &Keys, pair: &mut Pair, corners: [&[f64]; 2]) {
    let chains = [0, 1].map(|key| &keys.chains[key][pair.chains[key]]);
    let [from, to] = [0, 1].map(|key| chains[key].laps_within(corners[key], pair.ends(key)));
    let (step, direction) = (keys.spacing(1, pair.chains[1]), pair.direction(1));
    let mut offers = Vec::new();
    for &corner in &from {
        let (expected, turn) = (pair.partner(corner).1, chains[0].bend(corner, keys.spacing(0, pair.chains[0]) / 2.0));
        let near = to[to.partition_point(|&other| other < expected - 3.0 * step)..]
            .iter()
            .take_while(|&&other| other < expected + 3.0 * step);
        let alike = near.filter(|&&other| chains[1].bend(other, step / 2.0) * direction as f32 * turn > 0.0);
        offers.extend(alike.map(|&other| ((other - expected).abs(), [corner, other])));
    }
    offers.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut pins: Vec<[f64; 2]> = Vec::new();
    for (_, offer) in offers {
        let place = pins.partition_point(|pin| pin[0] < offer[0]);
        let is_before = |a: &[f64; 2], b: &[f64; 2]| a[0] < b[0] && (b[1] - a[1]) * direction > 0.0;
        if pins[..place].last().is_none_or(|pin| is_before(pin, &offer))
            && pins.get(place).is_none_or(|pin| is_before(&offer, pin))
        {
            pins.insert(place, offer);
        }
    }
    pair.pass_through(&pins);

    // Lines that merely cross share one knot at most.
    let still: Vec<_> = pair.knots.iter().map(|&knot| standing_still(keys, pair, knot)).collect();
    pair.pass_through(
        &still
            .chunk_by(|a, b| a.is_some() == b.is_some())
            .filter(|stretch| stretch.len() > 2)
            .flatten()
            .flatten()
            .copied()
            .collect::<Vec<_>>(),
    );

    let on_pair = |pin: &&super::hints::Pin| pin.chains == pair.chains;
    let placed = |pin: &super::hints::Pin| {
        let [from, to] = [0, 1].map(|key| chains[key].laps_within(&[pin.alongs[key]], pair.ends(key)).first().copied());
        Some([from?, to?])
    };
    let mut hinted: Vec<_> = keys.pins.iter().filter(on_pair).filter_map(placed).collect();
    hinted.sort_by(|a, b| a[0].total_cmp(&b[0]));
    pair.pass_through(&hinted);
}

/// Turns a loop so that it starts at a pair of corners or a hint, since its ends cannot be pinned.
fn start_loop_exactly(keys: &Keys, pair: &mut Pair, corners: [&[f64]; 2]) {
    let hint = keys.pins.iter().find(|pin| pin.chains == pair.chains);
    let shifts = [0, 1].map(|key| {
        let (start, reach) = (pair.knots[0][key], 1.5 * keys.spacing(key, pair.chains[key]));
        let wanted = hint.map_or(corners[key], |pin| std::slice::from_ref(&pin.alongs[key]));
        let near = keys.chains[key][pair.chains[key]].laps_within(wanted, [start - reach, start + reach]);
        near.into_iter().map(|along| along - start).min_by(|a, b| a.abs().total_cmp(&b.abs()))
    });
    let still = standing_still(keys, pair, pair.knots[0]).filter(|_| hint.is_none());
    if let [Some(from), Some(to)] = still.map_or(shifts, |[_, to]| [Some(0.0), Some(to - pair.knots[0][1])]) {
        pair.knots.iter_mut().for_each(|knot| *knot = [knot[0] + from, knot[1] + to]);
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
