//! Turns matched runs into links, which cover every line of both keys exactly once.

use serde::{Deserialize, Serialize};

use super::chain::Chain;
use super::hints::Pin;
use super::ink::{Junction, SampledKey};
use super::junctions::Junctions;
use super::pair::Pair;
use super::pins::{corners, pin, start_loop_exactly};
use super::runs::MatchedRun;
use super::sides::match_corners;

/// A junction has come apart if its two lines are this far from each other in the other key.
const PARTS: f32 = 0.015;
/// Where a line jumps sideways from one partner to another, the change is spread over this many times the jump.
const EASE: f32 = 3.0;

/// A stretch of a chain, together with its partner in the other key if it has one.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Link {
    /// Its chain in each key. A line with no partner has only one.
    pub chains: [Option<usize>; 2],
    /// Pairs of corresponding distances along the two chains. Each chain's distances only rise or only fall.
    pub knots: Vec<[f64; 2]>,
    /// Whether it ends where it starts.
    pub is_loop: bool,
    /// For each end of a line with no partner, the link that it continues from, and which end of that link.
    pub attached: [Option<(usize, usize)>; 2],
}

impl Link {
    /// An end that would slide more than this many knots along the line that it touches is touching it only by chance.
    pub const MAX_SLIDE_KNOTS: f32 = 12.0;

    fn paired(Pair { chains, knots, is_loop }: &Pair) -> Self {
        Self { chains: chains.map(Some), knots: knots.clone(), is_loop: *is_loop, attached: [None; 2] }
    }

    fn end(&self, end: usize) -> [f64; 2] {
        self.knots[end * (self.knots.len() - 1)]
    }

    /// Its chain in each key that has it.
    pub fn own_chains<'a>(&'a self, inks: &'a [SampledKey; 2]) -> impl Iterator<Item = &'a Chain> {
        inks.iter().zip(self.chains).filter_map(|(ink, chain)| Some(&ink.chains[chain?]))
    }

    /// The junction at one of its ends in a key, if that end is the tip of a chain and touches a line.
    pub fn junction(
        &self,
        inks: &[SampledKey; 2],
        junctions: &[Junctions; 2],
        key: usize,
        end: usize,
    ) -> Option<Junction> {
        let chain = self.chains[key]?;
        let tip =
            [0.0, inks[key].chains[chain].length()].iter().position(|tip| (tip - self.end(end)[key]).abs() < 1e-7)?;
        junctions[key][chain][tip]
    }

    /// The key that has this link's line, if only one does.
    pub fn lone_key(&self) -> Option<usize> {
        Some(1 - self.chains.iter().position(Option::is_none)?)
    }
}

/// An index for finding the link at a place on a chain.
pub struct Places<'a> {
    inks: &'a [SampledKey<'a>; 2],
    links: &'a [Link],
    /// For each chain of each key, the links on it.
    on_chains: [Vec<Vec<usize>>; 2],
}

impl<'a> Places<'a> {
    pub fn new(inks: &'a [SampledKey<'a>; 2], links: &'a [Link]) -> Self {
        let mut on_chains = inks.each_ref().map(|ink| vec![Vec::new(); ink.chains.len()]);
        for (index, link) in links.iter().enumerate() {
            (0..2).for_each(|key| link.chains[key].into_iter().for_each(|chain| on_chains[key][chain].push(index)));
        }
        Self { inks, links, on_chains }
    }

    /// The first link at a place on a chain, and the place on it as a knot's index plus a share of the next step.
    pub fn find(&self, key: usize, chain: usize, along: f64) -> Option<(usize, f32)> {
        let on_link = |&index: &usize| {
            let (link, chain) = (&self.links[index], &self.inks[key].chains[chain]);
            let [from, to] = [0, 1].map(|end| link.end(end)[key]);
            let along = chain.lap_within(along, [from, to])?;
            let after =
                1 + link.knots[1..link.knots.len() - 1].partition_point(|knot| (knot[key] < along) == (from < to));
            let [before, next] = [after - 1, after].map(|knot| link.knots[knot][key]);
            Some((
                index,
                after as f32 - 1.0 + (((along - before).abs() / (next - before).abs().max(1e-12)) as f32).min(1.0),
            ))
        };
        self.on_chains[key][chain].iter().find_map(on_link)
    }
}

/// A stretch of a chain that is in no pair. Its `neighbours` are the pairs on either side, each as (pair, end).
struct UnpairedStretch {
    chain: usize,
    span: [f64; 2],
    neighbours: [Option<(usize, usize)>; 2],
}

impl UnpairedStretch {
    fn length(&self) -> f64 {
        (self.span[1] - self.span[0]).max(0.0)
    }
}

/// Every unpaired stretch of one key, including those of no length between pairs that abut.
fn gaps(chains: &[Chain], key: usize, pairs: &[Pair]) -> Vec<UnpairedStretch> {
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
        gaps.extend(starts.into_iter().zip(ends).map(|(start, end)| UnpairedStretch {
            chain: index,
            span: [start.0, end.0],
            neighbours: [start.1, end.1],
        }));
    }
    gaps
}

/// Joins pairs that follow each other in both keys, and closes a loop that is left open in both.
fn bridge(inks: &[SampledKey; 2], mut pairs: Vec<Pair>) -> Vec<Pair> {
    // The longest gap that is bridged, unless the pair before it is longer still.
    const LONGEST: f64 = 0.5;
    // The limit is shorter on ink that was saved as a fill, since one edge must not move far without the other.
    const LONGEST_ON_EDGE: f64 = 0.04;
    let longest = |pair: &Pair| {
        if inks[0].chains[pair.chains[0]].is_edge_of_ink { LONGEST_ON_EDGE } else { LONGEST.max(pair.length(0)) }
    };
    let mut next: Vec<Option<(usize, [f64; 2])>> = vec![None; pairs.len()];
    let mut after = vec![[None; 2]; pairs.len()];
    for (key, chains) in inks.iter().map(|ink| ink.chains).enumerate() {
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
            next[pair] = (first == second && from.max(to) < longest(&pairs[pair])).then_some((first, [from, to]));
        }
    }
    let mut is_followed = vec![false; pairs.len()];
    next.iter().flatten().for_each(|&(pair, _)| is_followed[pair] = true);
    let mut bridged = Vec::new();
    for first in (0..pairs.len()).filter(|&pair| !is_followed[pair]).chain(0..pairs.len()) {
        let mut pair = Pair { knots: std::mem::take(&mut pairs[first].knots), ..pairs[first] };
        let mut last = first;
        while let Some((following, lengths)) = next[last].take() {
            pair.extend(lengths, inks.each_ref().map(|ink| ink.step));
            let (knots, reached) = (std::mem::take(&mut pairs[following].knots), pair.knots[pair.knots.len() - 1]);
            pair.knots
                .extend(knots.iter().skip(1).map(|knot| [0, 1].map(|key| reached[key] + knot[key] - knots[0][key])));
            (pair.is_loop, last) = (following == first, following);
        }
        bridged.extend((!pair.knots.is_empty()).then_some(pair));
    }
    bridged
}

/// Stretches pairs out to the tips of their chains, where what is left is too short to be a line of its own.
fn reach_tips(inks: &[SampledKey; 2], pairs: &mut [Pair]) {
    // What is left is too short if it is within `STEPS` steps, or within `SHARE` of the pair's length.
    const STEPS: f64 = 2.6;
    const SHARE: f64 = 0.15;
    for (key, ink) in inks.iter().enumerate() {
        for gap in gaps(ink.chains, key, pairs) {
            if let [Some((pair, end)), None] | [None, Some((pair, end))] = gap.neighbours
                && gap.length() <= (STEPS * ink.step).max(SHARE * pairs[pair].length(key))
            {
                pairs[pair].stretch(key, end, gap.length(), ink.step);
            }
        }
    }
}

/// Shortens pairs at the ends that are joined to something in one key and not in the other. The piece that is given up
/// has no partner, so it keeps the join closed until it changes over. The further the join parts, the more is given up,
/// so that the line bends there and does not kink. A pair that is too short for that is dropped.
fn loosen(inks: &[SampledKey; 2], junctions: &[Junctions; 2], pairs: &mut Vec<Pair>, hints: &[Pin]) {
    // The share of its length that a pair can give up.
    const MAX_GIVEN: f64 = 0.9;
    loop {
        let links: Vec<_> = pairs.iter().map(Link::paired).collect();
        let places = Places::new(inks, &links);
        let point =
            |pair: usize, key: usize, knot: [f64; 2]| inks[key].chains[pairs[pair].chains[key]].point(knot[key]);
        let mut wanted = vec![[0.0_f64; 2]; pairs.len()];
        for (index, link) in links.iter().enumerate().filter(|(_, link)| !link.is_loop) {
            for (end, wanted) in wanted[index].iter_mut().enumerate() {
                let hosts = [0, 1]
                    .map(|key| link.junction(inks, junctions, key, end).map(|at| places.find(key, at.host, at.along)));
                if matches!(hosts, [Some(Some(from)), Some(Some(to))] if from.0 == to.0 && (from.1 - to.1).abs() < Link::MAX_SLIDE_KNOTS)
                {
                    continue;
                }
                for (key, host) in hosts.into_iter().enumerate().filter_map(|(key, host)| Some((key, host?))) {
                    let gap = host.map(|(host, place)| {
                        point(host, 1 - key, links[host].knots[place.round() as usize]).distance(point(
                            index,
                            1 - key,
                            link.end(end),
                        ))
                    });
                    if gap.is_none_or(|gap| gap > PARTS) {
                        *wanted = wanted.max(inks[0].step.max(gap.unwrap_or(0.0).into()));
                    }
                }
            }
        }
        for key in 0..2 {
            for gap in gaps(inks[key].chains, key, pairs) {
                let [Some(before), Some(after)] = gap.neighbours else { continue };
                let [own, other] = [key, 1 - key].map(|key| {
                    let [from, to] = [before, after].map(|(pair, end)| point(pair, key, links[pair].end(end)));
                    let ways = [(before, 1.0), (after, -1.0)].map(|((pair, end), sign)| {
                        let ahead = inks[key].chains[pairs[pair].chains[key]]
                            .heading(links[pair].end(end)[key], 2.0 * inks[key].step);
                        ahead * (sign * pairs[pair].direction(key) * (2.0 * end as f64 - 1.0)) as f32
                    });
                    ways.map(|way| glam::Vec2::new(way.dot(to - from), way.perp_dot(to - from)) / inks[key].size)
                });
                let jump = own[0].distance(other[0]).min(own[1].distance(other[1])) * inks[0].size;
                let more = (f64::from(jump * EASE) - gap.length()) / 2.0;
                [before, after]
                    .into_iter()
                    .filter(|&(pair, _)| !pairs[pair].is_loop)
                    .for_each(|(pair, end)| wanted[pair][end] = wanted[pair][end].max(more));
            }
        }
        let is_hinted = |pair: &Pair| hints.iter().any(|pin| pin.chains == pair.chains);
        // Only the worst pairs are dropped in each round, since their neighbours may then be long enough.
        let excess: Vec<_> = pairs
            .iter()
            .zip(&wanted)
            .map(|(pair, [start, end])| if is_hinted(pair) { 0.0 } else { (start + end) / pair.length(0) })
            .collect();
        let limit = (excess.iter().copied().fold(0.0, f64::max) / 2.0).max(MAX_GIVEN);
        if excess.iter().all(|&excess| excess <= limit) {
            for (pair, wanted) in pairs.iter_mut().zip(wanted) {
                let share = (MAX_GIVEN * pair.length(0) / (wanted[0] + wanted[1])).min(1.0);
                (0..2).filter(|&end| wanted[end] > 1e-4).for_each(|end| pair.shorten(end, wanted[end] * share));
            }
            return;
        }
        let mut excess = excess.into_iter();
        pairs.retain(|_| excess.next().is_some_and(|excess| excess <= limit));
    }
}

/// The link for an unpaired stretch. There is none for a stretch of no length, unless it is a whole chain.
fn unpaired(ink: &SampledKey, key: usize, gap: &UnpairedStretch) -> Option<Link> {
    let ([from, to], is_whole) = (gap.span, gap.neighbours == [None; 2]);
    let count = ((to - from) / ink.spacing(gap.chain)).ceil().max(2.0);
    (is_whole || gap.length() > 1e-7).then(|| Link {
        chains: [0, 1].map(|own| (own == key).then_some(gap.chain)),
        knots: (0..=count as usize).map(|step| [from + (to - from) * step as f64 / count; 2]).collect(),
        is_loop: is_whole && ink.chains[gap.chain].closed,
        attached: gap.neighbours,
    })
}

/// Makes the links that cover both keys. Those that both keys have come first, and those with no partner follow.
pub fn cover(inks: &[SampledKey; 2], junctions: &[Junctions; 2], runs: &[MatchedRun], hints: &[Pin]) -> Vec<Link> {
    let pair = |run: &MatchedRun| {
        let knot = |step: &[i32; 2]| [0, 1].map(|key| f64::from(step[key]) * inks[key].spacing(run.chains[key]));
        Pair { chains: run.chains, knots: run.path.iter().map(knot).collect(), is_loop: false }
    };
    let mut pairs = bridge(inks, runs.iter().map(pair).collect());
    pairs.iter_mut().for_each(Pair::smooth);
    reach_tips(inks, &mut pairs);
    let corners =
        inks.each_ref().map(|ink| ink.chains.iter().map(|chain| corners(chain, ink.step)).collect::<Vec<_>>());
    for pair in &mut pairs {
        let corners = [0, 1].map(|key| &corners[key][pair.chains[key]][..]);
        match_corners(inks, pair, hints);
        if pair.is_loop {
            start_loop_exactly(inks, pair, corners, hints);
        }
        pin(inks, pair, corners, hints);
    }
    loosen(inks, junctions, &mut pairs, hints);
    let left = (0..2).flat_map(|key| {
        gaps(inks[key].chains, key, &pairs).into_iter().filter_map(move |gap| unpaired(&inks[key], key, &gap))
    });
    pairs.iter().map(Link::paired).chain(left).collect()
}
