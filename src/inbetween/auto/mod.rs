//! Inbetweens for any two drawings.
//!
//! ```text
//! strokes ─ chains ─► lines, however the pen went ─ placement ─► a few guesses at the whole motion
//!     ┌──────────────────────────────────────────────────────────────┘
//!     └─► warp: where each line should go ─ align, claim ─► runs: stretches that pair ─┐
//!          ▲───────────────────────────────────────────────────────────────────────────┤
//!     Tween ◄─ sample ─ poses: lengths and angles blended ◄─ links: every line covered ◄┘
//! ```
//!
//! Matching is by stretches of line, not by strokes: assigning whole strokes one to one cannot
//! pair one with two, or with part of one. It is not by clouds of points either: those fit well
//! but tear lines apart. Each round's matches say where their neighbours should go in the next,
//! so sure matches guide the doubtful ones. `limbs` looks for parts that swing too far for that,
//! `whole` for lines that change too much, and `petals` for loops that swing onto their neighbours.
//! `arrival` deals with what is left over.
//!
//! Lengths in this module are in diagonals of the larger drawing.

mod align;
mod arrival;
mod chains;
mod claim;
mod hints;
mod keys;
mod limbs;
mod links;
mod nearest;
mod pair;
mod petals;
mod pins;
mod placement;
mod poses;
mod sample;
mod sides;
mod solve;
mod warp;
mod whole;

use glam::Vec2;
use kurbo::Point;

use super::Hint;
use crate::drawing::{Drawing, box_round};
use chains::Chain;
use claim::Round;
pub use hints::{StrayHint, check_hints};
use keys::Keys;
use links::Link;
use placement::Guess;
pub(super) use placement::Similarity;
use poses::Knot;
use warp::Warp;
use whole::Wholes;

/// Which lines of two keys go to which, and by what paths. It serves any fineness of flattening.
#[derive(Debug)]
pub struct Plan {
    space: Space,
    chains: [Vec<Chain>; 2],
    links: Vec<Link>,
    /// Each link's.
    knots: Vec<Vec<Knot>>,
    manners: Vec<arrival::Manners>,
}

/// From each key's own units to diagonals.
#[derive(Clone, Copy, Debug)]
struct Space {
    origins: [Point; 2],
    diagonal: f64,
}

impl Space {
    fn new(keys: [&Drawing; 2], origins: [Point; 2]) -> Self {
        let diagonal = |key: &Drawing| {
            let boxes = key.strokes.iter().map(|stroke| box_round(&stroke.curve));
            let bounds = boxes.reduce(|a, b| a.union(b)).unwrap_or_default();
            // A lone dot has no size of its own.
            bounds.size().to_vec2().length().max(key.page.size().max_side() * 0.01)
        };
        Self { origins, diagonal: diagonal(keys[0]).max(diagonal(keys[1])) }
    }

    fn point(&self, key: usize, point: Point) -> Vec2 {
        let offset = (point - self.origins[key]) / self.diagonal;
        Vec2::new(offset.x as f32, offset.y as f32)
    }
}

impl Plan {
    /// Matches two keys, each measured from its `origin`.
    pub fn new(drawings: [&Drawing; 2], origins: [Point; 2], hints: &[Hint]) -> Result<Self, StrayHint> {
        let space = Space::new(drawings, origins);
        let chains = chains::of_keys(drawings, &space);
        let pins = hints::pins(&chains, &space, hints)?;
        let keys = Keys::new(&chains, &pins);
        let Matches { runs, limbs, wholes } = match_keys(&keys);
        let links = links::cover(&keys, &runs);
        let knots = poses::pose(&chains, &links, &limbs, &wholes);
        Ok(Self { manners: arrival::manners(&links, &knots), space, chains, links, knots })
    }

    /// Roughly the memory it takes, for cache budgets.
    pub fn bytes(&self) -> usize {
        let lines = self.chains.iter().flatten().map(|chain| size_of::<Chain>() + 16 * chain.line.points().len());
        lines.chain(self.knots.iter().map(|knots| 2 * size_of_val(&knots[..]))).sum()
    }
}

#[derive(Default)]
struct Matches {
    runs: Vec<claim::Run>,
    limbs: Vec<warp::Anchor>,
    wholes: Wholes,
}

/// Tries each guess at the whole motion, and refines the one that matches best.
fn match_keys(keys: &Keys) -> Matches {
    /// The share of a match's worth that is lost by half a turn, so that a symmetrical drawing
    /// stays upright.
    const TURN_COST: f32 = 0.16;
    /// Likewise for needing two motions where one will do.
    const BACKDROP_COST: f32 = 0.01;
    /// And for going against a hint on a line that is the whole drawing.
    const DEFIANCE_COST: f32 = 0.7;
    let worth = |runs: &[claim::Run]| runs.iter().map(claim::Run::worth).sum::<f32>();
    let none = Wholes::default();
    let attempt = |guess: Guess, [limbs, body]: [Vec<warp::Anchor>; 2]| {
        let first = claim::round(keys, &Warp::rough([&limbs[..], &body].concat(), guess), &none, Round::Strict);
        let second = claim::round(keys, &Warp::through(keys, &first, &limbs, guess), &none, Round::Strict);
        (first, second, limbs)
    };
    let tried = placement::guesses(keys).into_iter().map(|guess| {
        let (first, second, _) = attempt(guess, Default::default());
        let turn = guess.motion.turn.to_angle().abs() / std::f32::consts::PI;
        (
            (worth(&first) + worth(&second))
                * (1.0 - DEFIANCE_COST * placement::defiance(keys, guess))
                * (1.0 - TURN_COST * turn - BACKDROP_COST * f32::from(guess.holds_backdrop)),
            guess,
            second,
        )
    });
    let Some((_, mut guess, mut runs)) = tried.max_by(|a, b| a.0.total_cmp(&b.0)) else { return Default::default() };
    let (mut limbs, mut rival) = (Vec::new(), Vec::new());
    // Poor matches are found anywhere, so they count for little against a limb that fits.
    let is_poor = worth(&runs) < 0.4 * (keys.samples[0].len() + keys.samples[1].len()) as f32;
    // A body that stands still is easily outvoted by its limbs, so that is always tried.
    let still = Guess { motion: Similarity::STILL, ..guess };
    for body in [still].into_iter().chain((guess != still).then_some(guess)) {
        let found = limbs::find(keys, body);
        if !found[0].is_empty() {
            let (_, jointed, swung) = attempt(body, found);
            if worth(&jointed) > worth(&runs) * if limbs.is_empty() && is_poor { 0.75 } else { 1.03 } {
                // What matched well without the limbs still has a say: a hand may stay planted.
                rival = std::mem::replace(&mut runs, jointed);
                (guess, limbs) = (body, swung);
            }
        }
    }
    runs.append(&mut rival);
    let warp = Warp::through(keys, &runs, &limbs, guess);
    runs = claim::round(keys, &warp, &none, Round::Strict);
    let sure: Vec<_> = runs.iter().filter(|run| run.is_sure()).cloned().collect();
    let mut wholes = whole::pair(keys, &runs, &Warp::through(keys, &sure, &limbs, guess), &limbs);
    runs.retain(|run| (0..2).all(|key| !wholes.taken[key].contains(&run.chains[key])));
    runs.extend(wholes.runs.iter().cloned());
    runs = claim::round(keys, &Warp::through(keys, &runs, &limbs, guess), &wholes, Round::Strict);
    let warp = Warp::through(keys, &runs, &limbs, guess);
    runs = claim::round(keys, &warp, &wholes, Round::Last);
    let rehomed = petals::rehome(keys, &runs, guess.motion);
    if !rehomed.is_empty() {
        wholes.overrule(rehomed);
        runs = claim::round(keys, &warp, &wholes, Round::Last);
    }
    Matches { runs, limbs, wholes }
}
