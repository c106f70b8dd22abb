//! Where a point should go, judging by the matches round it.

use glam::Vec2;

use super::claim::Run;
use super::keys::Keys;
use super::nearest::Nearest;
use super::placement::{Guess, Similarity};

/// With nothing to go by, a line is expected within this of where the whole motion puts it.
const MOST_DOUBT: f32 = 0.13;
const LEAST_DOUBT: f32 = 0.025;

/// A matched point, and how the line round it turns.
#[derive(Clone, Copy)]
pub struct Anchor {
    pub from: Vec2,
    pub motion: Similarity,
    pub weight: f32,
    /// The chain that must not be judged by it, since a short line would only confirm its own mistake.
    pub not_for: Option<usize>,
}

pub struct Warp {
    pub whole: Guess,
    anchors: Vec<Anchor>,
    tree: Nearest,
    least_doubt: f32,
}

/// How a point is expected to move, and how far off that may be.
#[derive(Clone, Copy)]
pub struct Expectation {
    pub motion: Similarity,
    pub doubt: f32,
}

impl Expectation {
    pub const STILL: Self = Self { motion: Similarity::STILL, doubt: LEAST_DOUBT };
}

/// The turn and move of the pairs round `index`, at about the scale of `whole`.
pub fn local_motion(pairs: &[[Vec2; 2]], index: usize, whole: Vec2) -> Similarity {
    const REACH: usize = 4;
    let around = pairs[index.saturating_sub(REACH)..pairs.len().min(index + REACH + 1)]
        .iter()
        .map(|&[from, to]| (from, to, 1.0));
    let turn = Similarity::fit(around, whole).turn.normalize_or(Vec2::X) * whole.length();
    Similarity::taking(pairs[index][0], pairs[index][1], turn)
}

/// Long, close matches count for most.
fn anchors(keys: &Keys, runs: &[Run], whole: Guess) -> Vec<Anchor> {
    // A run this long may judge its own chain.
    const SURE_STEPS: usize = 30;
    let mut anchors = Vec::new();
    for run in runs.iter().filter(|run| whole.moves(keys, 0, run.chains[0])) {
        let pairs: Vec<_> =
            run.path.iter().map(|step| [0, 1].map(|key| keys.sample(key, run.chains[key], step[key]).at)).collect();
        let closeness = (run.score / (2 * pairs.len()) as f32).clamp(0.05, 1.0);
        let weight = closeness.powi(3) * (pairs.len() as f32 / 40.0).min(1.0);
        let not_for = (pairs.len() < SURE_STEPS && !run.is_forced).then_some(run.chains[0]);
        let anchor = |index: usize| Anchor {
            from: pairs[index][0],
            motion: local_motion(&pairs, index, whole.motion.turn),
            weight,
            not_for,
        };
        anchors.extend((1..pairs.len()).step_by(3).map(anchor));
    }
    anchors
}

impl Warp {
    pub fn new(anchors: Vec<Anchor>, whole: Guess) -> Self {
        Self { whole, tree: Nearest::new(anchors.iter().map(|anchor| anchor.from)), anchors, least_doubt: LEAST_DOUBT }
    }

    /// For anchors that are only a guess.
    pub fn rough(anchors: Vec<Anchor>, whole: Guess) -> Self {
        Self { least_doubt: 2.0 * LEAST_DOUBT, ..Self::new(anchors, whole) }
    }

    /// The anchors of `runs`, and those of `limbs` where none of them is near.
    pub fn through(keys: &Keys, runs: &[Run], limbs: &[Anchor], whole: Guess) -> Self {
        const NEAR: f32 = 0.03;
        let mut found = anchors(keys, runs, whole);
        let known = Nearest::new(found.iter().map(|anchor| anchor.from));
        found.extend(limbs.iter().filter(|limb| known.one(limb.from).is_none_or(|(_, gap)| gap > NEAR)));
        Self::new(found, whole)
    }

    /// Each near anchor says where the point goes, and those that agree most are averaged. A
    /// plain average would be dragged by one bad match, or by a limb that is passing by.
    pub fn expect(&self, point: Vec2, chain: Option<usize>) -> Expectation {
        const VOTERS: usize = 8;
        let near = self
            .tree
            .some::<VOTERS>(point, f32::INFINITY, |index| chain.is_none() || self.anchors[index].not_for != chain);
        let (mut votes, mut count) = ([(Vec2::ZERO, Vec2::ZERO, 0.0, 0.0); VOTERS], 0);
        for (index, distance) in near {
            let Anchor { motion, weight, .. } = &self.anchors[index];
            votes[count] = (motion.apply(point), motion.turn, weight / (distance * distance + 4e-4), distance);
            count += 1;
        }
        let votes = &votes[..count];
        let support = |place: Vec2, &(at, _, weight, distance): &(Vec2, Vec2, f32, f32)| {
            weight / (1.0 + place.distance_squared(at) / (0.015 + 0.2 * distance).powi(2)).powi(2)
        };
        let backing = votes.iter().map(|vote| (vote.0, votes.iter().map(|other| support(vote.0, other)).sum::<f32>()));
        let Some((favourite, total)) = backing.max_by(|a, b| a.1.total_cmp(&b.1)) else {
            return Expectation { motion: self.whole.motion, doubt: MOST_DOUBT };
        };
        let (mut at, mut turn, mut far) = (Vec2::ZERO, Vec2::ZERO, 0.0);
        for vote in votes {
            let share = support(favourite, vote) / total;
            (at, turn, far) = (at + vote.0 * share, turn + vote.1 * share, far + vote.3 * share);
        }
        let dissent = 1.0 - total / votes.iter().map(|vote| vote.2).sum::<f32>();
        let turn = turn.normalize_or(Vec2::X) * self.whole.motion.turn.length();
        Expectation {
            motion: Similarity::taking(point, at, turn),
            doubt: (self.least_doubt + 0.45 * far + 0.04 * dissent).min(MOST_DOUBT),
        }
    }
}
