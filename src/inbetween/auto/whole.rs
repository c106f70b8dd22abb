//! Pairing whole lines that have changed too much to match stretch by stretch.
//!
//! A hand that is redrawn has scraps in common with every line near it. Matched by those, it would
//! be torn up and dealt out; an animator keeps it in one piece and lets its shape change. So lines
//! with few sure matches are compared end to end, with their sizes and places taken out.

use std::collections::BTreeSet;

use glam::Vec2;

use super::align::{Sample, Terms, align};
use super::claim::Run;
use super::keys::Keys;
use super::nearest::Nearest;
use super::placement::Similarity;
use super::warp::{Anchor, Warp};

/// Lines are compared at this many steps, whatever their lengths.
const STEPS: usize = 32;
/// A line that is longer than this many times its spread winds too much to be judged in so few steps.
/// A circle's is 2π, and a W's about 10.
const MOST_WINDING: f32 = 13.0;

/// One line is no more than this many times the size of its partner.
const MOST_GROWTH: f32 = 3.5;
/// Lines whose middles and spreads differ by this share of their spread are one line, drawn twice.
const SAME: f32 = 0.12;
/// A line whose change of shape costs more than this is quite redrawn.
const REDRAWN: f32 = 0.3;

/// A chain, centred on its middle and scaled to a spread of one.
pub struct Figure {
    pub chain: usize,
    pub samples: Vec<Sample>,
    pub centre: Vec2,
    pub spread: f32,
    winding: f32,
}

impl Figure {
    fn new(keys: &Keys, key: usize, index: usize) -> Self {
        let chain = &keys.chains[key][index];
        let step = chain.length() / STEPS as f64;
        let alongs = (0..=STEPS).map(|node| node as f64 * step);
        let points = alongs.clone().map(|along| chain.point(along));
        let centre = points.clone().sum::<Vec2>() / (STEPS + 1) as f32;
        let spread = (points.map(|at| at.distance_squared(centre)).sum::<f32>() / (STEPS + 1) as f32).sqrt().max(1e-4);
        // The two sides of a thin outline are easily taken for each other.
        let winding = chain.length() as f32 / spread * if chain.painted_side == 0.0 { 1.0 } else { 1.5 };
        let sample = |along: f64| Sample {
            chain: index,
            at: (chain.point(along) - centre) / spread,
            heading: (chain.point(along + step * 0.7) - chain.point(along - step * 0.7)).normalize_or(Vec2::X),
            bends: Vec2::new(chain.bend(along, step), chain.bend(along, 2.5 * step)) * 0.6,
            sureness: 1.0,
        };
        Self { chain: index, samples: alongs.map(sample).collect(), centre, spread, winding }
    }

    /// The run all round both loops, once this one is turned.
    pub fn run_round(&self, other: &Self, turn: Vec2, keys: &Keys) -> Run {
        run_along(keys, [self.chain, other.chain], &self.laid_on(other, turn, true, &[1, -1]).0)
    }

    /// How it lies best along `other` once it is turned: pairs of nodes, and their mean cost.
    fn laid_on(&self, other: &Self, turn: Vec2, is_loop: bool, directions: &[i32]) -> (Vec<[i32; 2]>, f32) {
        let turned =
            |sample: &Sample| Sample { at: turn.rotate(sample.at), heading: turn.rotate(sample.heading), ..*sample };
        let own: Vec<_> = self.samples.iter().map(turned).collect();
        let laid = |&direction: &i32| {
            let node = |start: i32, step: usize| start + direction * step as i32;
            let sample = |node: i32| other.samples[if is_loop { node.rem_euclid(STEPS as i32) } else { node } as usize];
            let apart = |start: i32| -> f32 {
                (0..STEPS).step_by(2).map(|step| own[step].at.distance_squared(sample(node(start, step)).at)).sum()
            };
            let start = match (is_loop, direction) {
                (true, _) => (0..STEPS as i32).min_by_key(|&start| apart(start).to_bits()).unwrap_or_default(),
                (false, 1) => 0,
                (false, _) => STEPS as i32,
            };
            let theirs = (0..=STEPS).map(|step| sample(node(start, step)));
            let theirs: Vec<_> = theirs.map(|sample| if direction > 0 { sample } else { sample.reversed() }).collect();
            let terms = Terms { reward: 0.0, stretch: 0.25, breaks: [1e6; 2], at_ends: [0.0; 2], pins: &[] };
            let (path, score) = align(&own, &theirs, &terms);
            (path.iter().map(|step| [step[0] as i32, node(start, step[1])]).collect(), -score / (2 * STEPS) as f32)
        };
        directions.iter().map(laid).min_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or((Vec::new(), f32::MAX))
    }
}

/// The chains of one key that are mostly without a sure match.
fn unsettled(keys: &Keys, runs: &[Run], key: usize) -> Vec<Figure> {
    // Two lines that have only each other cannot pair both ways round.
    let mut partners = vec![BTreeSet::new(); keys.chains[key].len()];
    for run in runs {
        partners[run.chains[key]].insert((run.chains[1 - key], run.path[0][1] < run.path[run.path.len() - 1][1]));
    }
    let is_torn = |chain: usize| matches!(Vec::from_iter(&partners[chain])[..], [a, b] if a.0 == b.0);
    untied(keys, runs.iter().filter(|run| !is_torn(run.chains[key])), key, |_| true)
}

/// Of one key's chains that are wanted, the simple ones that no name, hint or sure match among `runs` ties down.
pub fn untied<'a>(
    keys: &Keys,
    runs: impl Iterator<Item = &'a Run>,
    key: usize,
    is_wanted: impl Fn(usize) -> bool,
) -> Vec<Figure> {
    let mut sure_steps = vec![0; keys.chains[key].len()];
    runs.filter(|run| run.is_sure()).for_each(|run| sure_steps[run.chains[key]] += run.steps(key));
    let is_untied = |&chain: &usize| {
        is_wanted(chain)
            && 2 * sure_steps[chain] < keys.step_count(key, chain)
            && keys.chains[key][chain].name.is_none()
            && keys.pins.iter().all(|pin| pin.chains[key] != chain)
    };
    let figures = (0..sure_steps.len()).filter(is_untied).map(|chain| Figure::new(keys, key, chain));
    figures.filter(|figure| figure.winding < MOST_WINDING).collect()
}

/// A path between figures, in the nodes of their chains.
fn run_along(keys: &Keys, chains: [usize; 2], path: &[[i32; 2]]) -> Run {
    let scale = Vec2::from([0, 1].map(|key| keys.step_count(key, chains[key]) as f32 / STEPS as f32));
    let nodes: Vec<_> = path.iter().map(|&step| glam::IVec2::from(step).as_vec2()).collect();
    // Drawn towards an even pace, so that neither line waits at one point, which would kink it.
    let (first, last) = (nodes[0], nodes[nodes.len() - 1]);
    let even = |node: Vec2| first.lerp(last, (node - first).abs().element_sum() / (2 * STEPS) as f32);
    let nodes: Vec<_> = nodes.into_iter().map(|node| node.lerp(even(node), 0.3) * scale).collect();
    let finer = scale.max_element().ceil() as usize;
    let between = |ends: &[Vec2]| {
        let (from, to) = (ends[0], ends[1]);
        (1..=finer).map(move |part| from.lerp(to, part as f32 / finer as f32))
    };
    let all = nodes[..1].iter().copied().chain(nodes.windows(2).flat_map(between));
    // Halves all round the same way, so that a loop's ends stay a whole lap apart.
    let mut path: Vec<_> = all.map(|node| (node + 0.5).floor().as_ivec2().to_array()).collect();
    path.dedup();
    Run { chains, score: path.len() as f32, path, is_forced: false }
}

/// The lines that pair whole.
#[derive(Default)]
pub struct Wholes {
    pub runs: Vec<Run>,
    /// Each key's chains that nothing else may claim: those of the runs, and any drawn over them.
    pub taken: [BTreeSet<usize>; 2],
    /// The first key's chains that change so much that they say nothing of how their neighbours move.
    pub redrawn: BTreeSet<usize>,
}

impl Wholes {
    /// Adds `runs`, and drops any that had their chains.
    pub fn overrule(&mut self, runs: Vec<Run>) {
        let taken = [0, 1].map(|key| runs.iter().map(|run| run.chains[key]).collect::<BTreeSet<_>>());
        self.runs.retain(|run| (0..2).all(|key| !taken[key].contains(&run.chains[key])));
        self.redrawn.retain(|chain| !taken[0].contains(chain));
        self.taken.iter_mut().zip(taken).for_each(|(all, more)| all.extend(more));
        self.runs.extend(runs);
    }
}

/// Pairs from end to end the chains that `runs` leave unsettled.
pub fn pair(keys: &Keys, runs: &[Run], warp: &Warp, limbs: &[Anchor]) -> Wholes {
    let figures @ [from, to] = &[0, 1].map(|key| unsettled(keys, runs, key));
    let centres = [from, to].map(|figures| Nearest::new(figures.iter().map(|figure| figure.centre)));
    let limb_tree = Nearest::new(limbs.iter().map(|limb| limb.from));
    let mut offers = Vec::new();
    for (own, figure) in from.iter().enumerate() {
        let chain = &keys.chains[0][figure.chain];
        let nearby = warp.expect(figure.centre, Some(figure.chain)).motion;
        // What a hand holds may lie over the body, and yet goes with the arm.
        let carried = limb_tree.some::<1>(figure.centre, 2.0 * figure.spread + 0.01, |_| true);
        for motion in carried.map(|(limb, _)| limbs[limb].motion).chain([nearby]) {
            let is_like = |other: usize| keys.chains[1][to[other].chain].closed == chain.closed;
            for (other, gap) in centres[1].some::<4>(motion.apply(figure.centre), 0.5, is_like) {
                offers.extend(offer(keys, [figure, &to[other]], motion, gap).map(|offer| (offer, [own, other])));
            }
        }
    }
    offers.sort_by(|a, b| b.0.worth.total_cmp(&a.0.worth));
    let (mut wholes, mut paired) = (Wholes::default(), [(); 2].map(|()| BTreeSet::new()));
    for (Offer { run, is_redrawn, .. }, ends) in offers {
        // A line that is drawn twice can go to another that is, and nowhere else.
        let [from, to] = [0, 1].map(|key| wholes.taken[key].contains(&run.chains[key]));
        if from != to || (0..2).any(|key| paired[key].contains(&ends[key])) {
            continue;
        }
        for key in 0..2 {
            let figure = &figures[key][ends[key]];
            let is_twin = |other: usize| (figures[key][other].spread - figure.spread).abs() < SAME * figure.spread;
            let twins = centres[key]
                .some::<4>(figure.centre, SAME * figure.spread, is_twin)
                .map(|(twin, _)| figures[key][twin].chain);
            wholes.taken[key].extend(twins.chain([figure.chain]));
            paired[key].insert(ends[key]);
        }
        wholes.redrawn.extend(is_redrawn.then_some(run.chains[0]));
        wholes.runs.push(run);
    }
    wholes
}

struct Offer {
    run: Run,
    worth: f32,
    is_redrawn: bool,
}

/// What it is worth for one figure, moved by `motion` to within `gap` of the other, to become it.
fn offer(keys: &Keys, figures: [&Figure; 2], motion: Similarity, gap: f32) -> Option<Offer> {
    let chains = figures.map(|figure| figure.chain);
    let [from, to] = [0, 1].map(|key| &keys.chains[key][chains[key]]);
    // The more crowded the drawing, the more lines are alike by chance.
    let most_cost = (0.35 + 11.0 * keys.room).min(1.15);
    let spreads = [figures[0].spread * keys.scale, figures[1].spread];
    let placing = 0.5 * (gap / (spreads[0] + spreads[1] + 0.02)).powi(2)
        + 0.3 * (spreads[0] / spreads[1]).ln().abs()
        + 0.25 * from.pen.srgb.distance(to.pen.srgb).min(1.0);
    if placing > most_cost || spreads[0].max(spreads[1]) > MOST_GROWTH * spreads[0].min(spreads[1]) {
        return None;
    }
    let sides = (from.painted_side * to.painted_side) as i32;
    let directions = if sides == 0 { &[1, -1][..] } else { &[sides] };
    let (path, shaping) = figures[0].laid_on(figures[1], motion.turn.normalize_or(Vec2::X), from.closed, directions);
    let cost = placing + shaping;
    let length = from.length().min(to.length()) as f32;
    (cost < most_cost).then(|| Offer {
        run: run_along(keys, chains, &path),
        worth: (most_cost - cost) * length,
        is_redrawn: shaping > REDRAWN,
    })
}
