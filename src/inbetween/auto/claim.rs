//! One round of matching: the best alignments claim their stretches of line first, and what they
//! leave is offered again.

use std::collections::{BTreeSet, BinaryHeap, HashMap};

use glam::Vec2;

use super::align::{Sample, Terms, align};
use super::chains::Chain;
use super::keys::Keys;
use super::nearest::Nearest;
use super::warp::{Expectation, Warp};
use super::whole::Wholes;

/// An alignment that earns less is no match.
const LEAST_SCORE: f32 = 1.0;

/// A stretch of a chain of each key, paired node by node. The first key's nodes rise.
#[derive(Clone, Debug)]
pub struct Run {
    pub chains: [usize; 2],
    pub path: Vec<[i32; 2]>,
    pub score: f32,
    /// Whether a name or a hint asked for it.
    pub is_forced: bool,
}

impl Run {
    /// The steps that it covers of one chain.
    pub fn steps(&self, key: usize) -> i32 {
        (self.path[self.path.len() - 1][key] - self.path[0][key]).abs()
    }

    /// Whether it is too close to be chance.
    pub fn is_sure(&self) -> bool {
        self.is_forced || self.score > 1.4 * self.path.len() as f32
    }

    /// Its score, but no more than a perfect match would earn unforced.
    pub fn worth(&self) -> f32 {
        self.score.min(2.5 * self.path.len() as f32)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Round {
    Strict,
    /// Ends by pairing what is left with anything near and at all like it.
    Last,
}

/// Nodes of a chain that no run has yet.
#[derive(Clone, Copy, PartialEq)]
struct Free {
    nodes: [i32; 2],
    is_loop: bool,
}

struct Matcher<'a> {
    keys: &'a Keys<'a>,
    /// The first key's samples, where they are expected in the second.
    expected: Vec<Sample>,
    free: [Vec<Vec<Free>>; 2],
    reward: f32,
    round: Round,
    runs: Vec<Run>,
}

/// The `wholes` are taken as they are.
pub fn round(keys: &Keys, warp: &Warp, wholes: &Wholes, round: Round) -> Vec<Run> {
    // In place of 1, so that a pair which is a little worse than none still earns something.
    const LENIENT_REWARD: f32 = 1.3;
    let mut matcher = Matcher::new(keys, warp, round);
    for (free, taken) in matcher.free.iter_mut().zip(&wholes.taken) {
        taken.iter().for_each(|&chain| free[chain].clear());
    }
    matcher.runs.clone_from(&wholes.runs);
    matcher.claim_all(matcher.forced_pairs(), true);
    matcher.claim_all(matcher.likely_pairs(&keys.tree, None), false);
    if round == Round::Last {
        matcher.claim_all(matcher.hinged_pairs(), true);
        matcher.reward = LENIENT_REWARD;
        matcher.expected.iter_mut().for_each(|sample| sample.sureness = sample.sureness.min(keys.room.powi(-2)));
        let left: Vec<_> = (0..keys.chains[1].len()).flat_map(|chain| matcher.free_samples(1, chain)).collect();
        let tree = Nearest::new(left.iter().map(|&index| keys.samples[1][index].at));
        matcher.claim_all(matcher.likely_pairs(&tree, Some(&left)), false);
    }
    matcher.runs
}

impl<'a> Matcher<'a> {
    fn new(keys: &'a Keys, warp: &Warp, round: Round) -> Self {
        let mut expected = keys.samples[0].clone();
        // Three samples in a row share one opinion.
        for range in &keys.ranges[0] {
            for samples in expected[range.clone()].chunks_mut(3) {
                let middle = samples[samples.len() / 2];
                let stays = warp.whole.holds_backdrop && keys.is_backdrop[0][middle.chain];
                let expectation = if stays { Expectation::STILL } else { warp.expect(middle.at, Some(middle.chain)) };
                for sample in samples {
                    sample.at = expectation.motion.apply(sample.at);
                    sample.heading = expectation.motion.turn.normalize_or(Vec2::X).rotate(sample.heading);
                    sample.sureness = (expectation.doubt
                        * if round == Round::Last { (keys.room / 0.06).clamp(0.5, 1.0) } else { 1.0 })
                    .powi(-2);
                }
            }
        }
        let whole = |key: usize, chain: usize| {
            vec![Free { nodes: [0, keys.step_count(key, chain)], is_loop: keys.chains[key][chain].closed }]
        };
        let free = [0, 1].map(|key| (0..keys.chains[key].len()).map(|chain| whole(key, chain)).collect());
        Self { keys, expected, free, reward: 1.0, round, runs: Vec::new() }
    }

    fn free_samples(&self, key: usize, chain: usize) -> impl Iterator<Item = usize> {
        self.free[key][chain]
            .iter()
            .flat_map(move |free| (free.nodes[0]..=free.nodes[1]).map(move |node| self.keys.index(key, chain, node)))
    }

    fn forced_pairs(&self) -> BTreeSet<[usize; 2]> {
        // Text is one id with hundreds of outlines, which then pair as any others do.
        const MOST_NAMESAKES: usize = 24;
        let mut named: HashMap<_, Vec<_>> = HashMap::new();
        for (index, chain) in self.keys.chains[1].iter().enumerate() {
            chain.name.iter().for_each(|name| named.entry(name).or_default().push(index));
        }
        let namesakes = |chain: &Chain| {
            chain.name.as_ref().and_then(|name| named.get(name)).filter(|others| others.len() <= MOST_NAMESAKES)
        };
        let by_name = self.keys.chains[0]
            .iter()
            .enumerate()
            .flat_map(|(from, chain)| namesakes(chain).into_iter().flatten().map(move |&to| [from, to]));
        by_name.chain(self.keys.pins.iter().map(|pin| pin.chains)).collect()
    }

    /// Open chains, still wholly free, that are as long as each other and share an end. However
    /// far apart the rest lies, that is one line swinging.
    fn hinged_pairs(&self) -> BTreeSet<[usize; 2]> {
        // Ends this near are shared.
        const HINGE: f32 = 0.03;
        let keys = self.keys;
        let [from, to] = [0, 1].map(|key| {
            let whole = |chain: usize| Free { nodes: [0, keys.step_count(key, chain)], is_loop: false };
            let open = (0..self.free[key].len()).filter(|&chain| self.free[key][chain] == [whole(chain)]);
            open.flat_map(|chain| whole(chain).nodes.map(|node| keys.index(key, chain, node))).collect::<Vec<_>>()
        });
        let tree = Nearest::new(to.iter().map(|&end| keys.samples[1][end].at));
        let steps = |key: usize, chain: usize| keys.chains[key][chain].length() / keys.steps[key];
        let partners = |end: &Sample| {
            let near =
                tree.some::<3>(end.at, HINGE, |_| true).map(|(other, _)| [end.chain, keys.samples[1][to[other]].chain]);
            near.filter(|&[from, to]| steps(0, from) > 5.0 && (steps(0, from) / steps(1, to)).ln().abs() < 0.2)
                .collect::<Vec<_>>()
        };
        from.iter().flat_map(|&end| partners(&self.expected[end])).collect()
    }

    /// Every pair, if they are few; otherwise those that pass near each other. `tree` holds the
    /// samples `among`, or all of them.
    fn likely_pairs(&self, tree: &Nearest, among: Option<&[usize]>) -> BTreeSet<[usize; 2]> {
        const FEW: usize = 400;
        let [from, to] = [0, 1].map(|key| {
            (0..self.free[key].len()).filter(|&chain| !self.free[key][chain].is_empty()).collect::<Vec<_>>()
        });
        if from.len() * to.len() <= FEW {
            return from.iter().flat_map(|&from| to.iter().map(move |&to| [from, to])).collect();
        }
        let chain_of = |index: usize| self.keys.samples[1][among.map_or(index, |among| among[index])].chain;
        let mut pairs = Vec::new();
        for chain in from {
            let mut found: Vec<usize> = Vec::new();
            for (step, sample) in self.free_samples(0, chain).enumerate().filter(|(step, _)| step % 3 == 1) {
                // Each looks past the lines that the last few found.
                let recent = found.len().saturating_sub(12);
                let near: Vec<_> = tree
                    .some::<3>(self.expected[sample].at, 0.3, |index| {
                        step % 12 == 1 || !found[recent..].contains(&chain_of(index))
                    })
                    .collect();
                found.extend(near.into_iter().map(|(index, _)| chain_of(index)));
            }
            pairs.extend(found.into_iter().map(|to| [chain, to]));
        }
        pairs.into_iter().collect()
    }

    fn claim_all(&mut self, pairs: BTreeSet<[usize; 2]>, is_forced: bool) {
        let mut offers: Vec<Option<(Run, [Free; 2])>> = Vec::new();
        let mut best_first = BinaryHeap::new();
        let mut due: Vec<_> = pairs.into_iter().collect();
        loop {
            for chains in due.drain(..) {
                let stretches = self.free[0][chains[0]]
                    .iter()
                    .flat_map(|&from| self.free[1][chains[1]].iter().map(move |&to| [from, to]));
                let runs = stretches.filter_map(|free| Some((self.best_run(chains, free, is_forced)?, free)));
                if let Some(offer) =
                    runs.max_by(|a, b| a.0.score.total_cmp(&b.0.score)).filter(|(run, _)| run.score > LEAST_SCORE)
                {
                    // Floats above zero are in the order of their bits.
                    best_first.push((offer.0.score.to_bits(), offers.len()));
                    offers.push(Some(offer));
                }
            }
            let Some((run, free)) = best_first.pop().and_then(|(_, offer)| offers[offer].take()) else { return };
            due.push(run.chains);
            if (0..2).all(|key| self.free[key][run.chains[key]].contains(&free[key])) {
                (0..2).for_each(|key| self.take(key, &run, free[key]));
                self.runs.push(run);
            }
        }
    }

    fn take(&mut self, key: usize, run: &Run, from: Free) {
        // A shorter remnant is not offered again.
        const LEAST_STEPS: i32 = 3;
        let ends = [run.path[0][key], run.path[run.path.len() - 1][key]];
        let (low, high) = (ends[0].min(ends[1]), ends[0].max(ends[1]));
        let left = if from.is_loop {
            vec![[high, low + from.nodes[1]]]
        } else {
            vec![[from.nodes[0], low], [high, from.nodes[1]]]
        };
        let free = &mut self.free[key][run.chains[key]];
        free.retain(|free| *free != from);
        free.extend(
            left.into_iter()
                .filter(|[low, high]| high - low >= LEAST_STEPS)
                .map(|nodes| Free { nodes, is_loop: false }),
        );
    }

    /// What two chains have against each other wherever they are laid together.
    fn mismatch(&self, chains: [usize; 2]) -> f32 {
        let [from, to] = [0, 1].map(|key| &self.keys.chains[key][chains[key]]);
        // Short chains have more samples for their length, so this compares their sizes.
        let sizes = [0, 1].map(|key| (self.keys.spacing(key, chains[key]) / self.keys.steps[key]).max(0.1));
        let colour = from.pen.srgb.distance(to.pen.srgb).min(1.0);
        0.45 * (sizes[0] / sizes[1]).ln().abs() as f32 + 0.25 * colour + if from.name == to.name { 0.0 } else { 0.6 }
    }

    fn best_run(&self, chains: [usize; 2], free: [Free; 2], is_forced: bool) -> Option<Run> {
        let sides: f32 = (0..2).map(|key| self.keys.chains[key][chains[key]].painted_side).product();
        let runs = [1, -1].into_iter().filter_map(|direction| {
            // Paint stays on its own side of an outline, which also keeps holes holes.
            let reward = self.reward - self.mismatch(chains) - if sides * (direction as f32) < 0.0 { 0.6 } else { 0.0 };
            self.run_along(chains, free, direction, reward, is_forced)
        });
        runs.max_by(|a, b| a.score.total_cmp(&b.score))
    }

    fn run_along(
        &self,
        chains: [usize; 2],
        free: [Free; 2],
        direction: i32,
        reward: f32,
        is_forced: bool,
    ) -> Option<Run> {
        let counts = free.map(|free| free.nodes[1] - free.nodes[0]);
        // A loop is gone round again, so that a stretch can start anywhere on it.
        let again = |key: usize| {
            if free[key].is_loop && (key == 1 || !free[1].is_loop) {
                counts[key].min(counts[1 - key] * 3 / 2)
            } else {
                0
            }
        };
        let starts = [free[0].nodes[0], if direction > 0 { free[1].nodes[0] } else { free[1].nodes[1] }];
        // Breaking a line costs more the more there was to keep whole.
        let price = 1.5 + 0.08 * counts[0].min(counts[1]) as f32;
        let at_ends = free.map(|free| if free.is_loop { price } else { 0.0 });
        let reward = reward + if is_forced { 1.5 } else { 0.0 };
        let attempt = |starts: [i32; 2], counts: [i32; 2], breaks: [f32; 2], at_ends: [f32; 2], is_even: bool| {
            let node = |key: usize, index: usize| starts[key] + index as i32 * [1, direction][key];
            let lenient = |sample: Sample| Sample {
                sureness: if is_forced { sample.sureness.min(4.0) } else { sample.sureness },
                ..sample
            };
            let a: Vec<_> = (0..=counts[0] as usize)
                .map(|index| lenient(self.expected[self.keys.index(0, chains[0], node(0, index))]))
                .collect();
            let b = (0..=counts[1] as usize).map(|index| *self.keys.sample(1, chains[1], node(1, index)));
            let b: Vec<_> = b.map(|sample| if direction > 0 { sample } else { sample.reversed() }).collect();
            let mut pins = Vec::new();
            for pin in self.keys.pins.iter().filter(|pin| pin.chains == chains) {
                let [from, to] = [0, 1].map(|key| {
                    let pinned = self.keys.index(
                        key,
                        chains[key],
                        (pin.alongs[key] / self.keys.spacing(key, chains[key])).round() as i32,
                    );
                    (0..=counts[key] as usize)
                        .filter(move |&index| self.keys.index(key, chains[key], node(key, index)) == pinned)
                });
                // A loop passes a pin on each lap. Two that shared an end would pay one line to wait for a lap of the other.
                let all = from.flat_map(|from| to.clone().map(move |to| [from, to]));
                let best = all.clone().min_by_key(|[from, to]| from.abs_diff(*to)).unwrap_or_default();
                pins.extend(all.filter(|[from, to]| (*from == best[0]) == (*to == best[1])));
            }
            // Stretching earns next to nothing, however rich the reward.
            let (reward, stretch) =
                if is_even { (reward + 0.25, reward + 2.0) } else { (reward, reward.max(1.0) - 0.1) };
            let (path, score) = align(&a, &b, &Terms { reward, stretch, breaks, at_ends, pins: &pins });
            let path: Vec<_> = path.into_iter().map(|step| [node(0, step[0]), node(1, step[1])]).collect();
            (Run { chains, path, score, is_forced }, pins.first().map(|pin| [node(0, pin[0]), node(1, pin[1])]))
        };
        let (mut run, pin) = attempt(starts, [counts[0] + again(0), counts[1] + again(1)], [price; 2], at_ends, false);
        let (first, steps) = (run.path[0], run.path.len());
        run.path.retain(|step| (0..2).all(|key| (step[key] - first[key]).abs() <= counts[key]));
        run.score *= run.path.len() as f32 / steps as f32;
        if free[0].is_loop && free[1].is_loop && run.score > -4.0 * price {
            // All the way round both, from where they agree best.
            let (whole, _) = attempt(pin.unwrap_or(run.path[run.path.len() / 2]), counts, [1e6; 2], [0.0; 2], false);
            run = if whole.score > run.score || is_forced { whole } else { run };
        }
        let is_whole = |key: usize| !free[key].is_loop && counts[key] == self.keys.step_count(key, chains[key]);
        if is_whole(0) && is_whole(1) && counts[0] >= 8 && (counts[0] - counts[1]).abs() <= 1 + counts[0] / 30 {
            // Lines that are as long as each other are likely to be one line that has only bent.
            let (even, _) = attempt(starts, counts, [1e6; 2], [0.0; 2], true);
            run = if even.score > run.score { even } else { run };
        }
        ((0..2).all(|key| run.steps(key) >= 2) && !self.is_scrap(&run)).then_some(run)
    }

    /// Whether a run is a doubtful bit of two lines, and not worth tearing them for.
    fn is_scrap(&self, run: &Run) -> bool {
        // A run of more steps is kept, whatever share of its lines it is.
        const LONG_STEPS: i32 = 24;
        let is_most = |key: usize| {
            let share = run.steps(key) as f32 / self.keys.step_count(key, run.chains[key]) as f32;
            share > if self.keys.chains[key][run.chains[key]].closed { 0.9 } else { 0.6 }
        };
        self.round == Round::Last && !run.is_sure() && !(0..2).any(|key| is_most(key) || run.steps(key) > LONG_STEPS)
    }
}
