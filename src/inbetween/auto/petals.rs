//! Pairing loops that keep their shape and swing far.
//!
//! A petal that opens lies on nothing like itself, or on its neighbour. Since the best match claims
//! first, it is then bent into the wrong petal, or vanishes beside one that appears. So a loop with no sure
//! match is tried at every turn on those near it, and takes another's partner if that leaves both better off.

use std::collections::BTreeMap;

use glam::Vec2;

use super::claim::Run;
use super::keys::Keys;
use super::nearest::Nearest;
use super::placement::Similarity;
use super::whole::{Figure, untied};

/// The most mean square, in spreads, that a turn may leave between loops of one shape.
const MOST_MISFIT: f32 = 0.08;
const MOST_GROWTH: f32 = 1.5;
/// How far a loop's middle may go, in its spreads: a petal's when it swings a third of a turn.
const REACH: f32 = 3.0;
/// A cost is a mean square of travel, in spreads. A misfit counts this many times as much.
const MISFIT_COST: f32 = 30.0;
/// For a loop to have no partner: about half of the farthest swing.
const STRAY_COST: f32 = 6.0;
/// A smaller saving is not worth overruling a match for.
const LEAST_GAIN: f32 = 2.0;

/// The loops that nothing ties down, in each key by chain, and how they are paired so far.
struct Bed<'a> {
    keys: &'a Keys<'a>,
    loops: [BTreeMap<usize, Figure>; 2],
    whole: Similarity,
    partners: [BTreeMap<usize, usize>; 2],
    /// Of each of the first key's that has a partner.
    costs: BTreeMap<usize, f32>,
}

#[derive(Clone, Copy)]
struct Swing {
    chains: [usize; 2],
    turn: Vec2,
    misfit: f32,
    cost: f32,
}

impl Bed<'_> {
    fn figures(&self, chains: [usize; 2]) -> [&Figure; 2] {
        [0, 1].map(|key| &self.loops[key][&chains[key]])
    }

    /// For `pairs` of points, each in its own figure's spreads from its middle.
    fn swing(&self, chains: [usize; 2], pairs: impl Iterator<Item = (Vec2, Vec2, f32)> + Clone) -> Swing {
        let ([from, to], expected) = (self.figures(chains), self.whole);
        let (fit, count) = (Similarity::fit(pairs.clone(), Vec2::X), pairs.clone().count() as f32);
        let misfit = pairs.map(|(from, to, _)| fit.apply(from).distance_squared(to)).sum::<f32>() / count;
        let (turn, gap) = (fit.turn.normalize_or(Vec2::X), expected.apply(from.centre).distance(to.centre) / to.spread);
        let travel = gap * gap + turn.distance_squared(expected.turn.normalize_or(Vec2::X));
        Swing { chains, turn, misfit, cost: travel + MISFIT_COST * misfit }
    }

    /// The cheapest way to lay one loop on another, if they are of one shape.
    fn best_swing(&self, chains: [usize; 2]) -> Option<Swing> {
        let ([from, to], keys) = (self.figures(chains), self.keys);
        let is_alike = keys.chains[0][from.chain].pen.srgb.distance(keys.chains[1][to.chain].pen.srgb) < 0.3
            && (from.spread * keys.scale / to.spread).ln().abs() < MOST_GROWTH.ln()
            && self.whole.apply(from.centre).distance(to.centre) < REACH * to.spread;
        let steps = to.samples.len() - 1;
        let ways = (0..if is_alike { steps } else { 0 }).flat_map(|start| [(start, 1), (start, steps - 1)]);
        let swings = ways.map(|(start, stride)| {
            let pair = move |step: usize| (from.samples[step].at, to.samples[(start + stride * step) % steps].at, 1.0);
            self.swing(chains, (0..steps).map(pair))
        });
        swings.filter(|swing| swing.misfit < MOST_MISFIT).min_by(|a, b| a.cost.total_cmp(&b.cost))
    }

    /// What is saved if these pair, and any others that they had are left stray.
    fn gain(&self, swings: &[Swing]) -> f32 {
        let owners = |swing: &Swing| [Some(swing.chains[0]), self.partners[1].get(&swing.chains[1]).copied()];
        let broken: BTreeMap<_, _> =
            swings.iter().flat_map(owners).flatten().filter_map(|chain| self.costs.get_key_value(&chain)).collect();
        let saving = |cost: f32| 2.0 * STRAY_COST - cost.min(2.0 * STRAY_COST);
        swings.iter().map(|swing| saving(swing.cost)).sum::<f32>()
            - broken.into_values().map(|&cost| saving(cost)).sum::<f32>()
    }

    /// Takes in a run that goes all the way round. A loop that it pairs with one that is tied down is tied too.
    fn note(&mut self, run: &Run) {
        if !(0..2).all(|key| self.loops[key].contains_key(&run.chains[key])) {
            let unpaired = (0..2).filter(|&key| !self.partners[key].contains_key(&run.chains[key]));
            return unpaired.for_each(|key| drop(self.loops[key].remove(&run.chains[key])));
        }
        let figures = self.figures(run.chains);
        let at = |key: usize, node: i32| {
            (self.keys.sample(key, run.chains[key], node).at - figures[key].centre) / figures[key].spread
        };
        self.pair(self.swing(run.chains, run.path.iter().map(|&[from, to]| (at(0, from), at(1, to), 1.0))));
    }

    fn pair(&mut self, Swing { chains, cost, .. }: Swing) {
        for (key, chain) in chains.into_iter().enumerate() {
            if let Some(other) =
                self.partners[key].insert(chain, chains[1 - key]).filter(|&other| other != chains[1 - key])
            {
                self.partners[1 - key].remove(&other);
                self.costs.remove(&[chain, other][key]);
            }
        }
        self.costs.insert(chains[0], cost);
    }
}

/// One key's loops that no name, hint or sure match ties down.
fn loose_loops(keys: &Keys, runs: &[Run], key: usize) -> BTreeMap<usize, Figure> {
    let is_loop = |chain: usize| keys.chains[key][chain].closed && !keys.is_backdrop[key][chain];
    untied(keys, runs.iter(), key, is_loop).into_iter().map(|figure| (figure.chain, figure)).collect()
}

/// Runs that pair such loops whole, to be put in place of any that their chains have. Swings are measured from
/// the `whole` drawing's motion, since a neighbour's says nothing: the next petal goes the other way.
pub fn rehome(keys: &Keys, runs: &[Run], whole: Similarity) -> Vec<Run> {
    let loops = [0, 1].map(|key| loose_loops(keys, runs, key));
    let mut bed = Bed { keys, loops, whole, partners: Default::default(), costs: BTreeMap::new() };
    for run in
        runs.iter().filter(|run| (0..2).all(|key| 10 * run.steps(key) > 9 * keys.step_count(key, run.chains[key])))
    {
        bed.note(run);
    }
    let targets: Vec<_> = bed.loops[1].keys().copied().collect();
    let tree = Nearest::new(bed.loops[1].values().map(|figure| figure.centre));
    let mut swung = BTreeMap::new();
    for own in Vec::from_iter(bed.loops[0].keys().copied()) {
        let near = |chain: usize| {
            let place = whole.apply(bed.loops[0][&chain].centre);
            tree.some::<4>(place, f32::INFINITY, |_| true).map(|(index, _)| targets[index])
        };
        let mut deals = Vec::new();
        for swing in near(own).filter_map(|other| bed.best_swing([own, other])) {
            let Some(&owner) = bed.partners[1].get(&swing.chains[1]).filter(|&&owner| owner != own) else {
                deals.push(vec![swing]);
                continue;
            };
            let spare = near(owner).filter(|other| bed.partners[1].get(other).is_none_or(|&has| has == own));
            deals.extend(spare.filter_map(|other| Some(vec![swing, bed.best_swing([owner, other])?])));
        }
        let best = deals.into_iter().map(|deal| (bed.gain(&deal), deal)).max_by(|a, b| a.0.total_cmp(&b.0));
        for swing in best.into_iter().filter(|(gain, _)| *gain > LEAST_GAIN).flat_map(|(_, deal)| deal) {
            bed.pair(swing);
            swung.insert(swing.chains[0], swing);
        }
    }
    let run = |swing: Swing| {
        let [from, to] = bed.figures(swing.chains);
        from.run_round(to, swing.turn, keys)
    };
    swung.into_values().map(run).collect()
}
