//! The `auto` method, which makes inbetweens for any two drawings. The diagram names the module for each stage.
//!
//! ```text
//! strokes ─ chains, backdrop ─► the lines that move ─ ink ─► samples, each with what lies round it
//!     ┌────────────────────────────────────────────────────────┘
//!     └─ twins, register, swings ─► where every sample goes ─ runs, redrawn ─► stretches that pair ─┐
//!     ┌─────────────────────────────────────────────────────────────────────────────────────────────┘
//!     └─ links, net ─► every line covered and tied ─ poses, leftovers ─► paths and lifetimes ─ sample ─► Tween
//! ```
//!
//! The whole drawing is registered (warped to fit over the other) first, by the cost that `register` describes. Only
//! then is each line matched with the line that it has landed on. Matching each line by itself would scatter a figure's
//! lines among others that look like them. Bending only one key keeps it whole, but jumps when the other takes over.
//!
//! A poor match bends the drawing and does not cut it. Wherever the keys are joined up differently, the lines are left
//! without partners. They move with the lines that they are tied to, until they change over or go behind a part that
//! `fronts` has found.
//!
//! A *chain* is a line made of strokes joined end to end, and its *tips* are its ends. A *link* is a stretch of a chain
//! with its partner, if it has one, and its *knots* are its control points. *Twins* are chains that pair from end to
//! end. Lengths in this module are in diagonals of the larger drawing.

mod align;
mod backdrop;
mod chain;
mod chains;
mod fronts;
mod guidance;
mod hints;
mod ink;
mod junctions;
mod lattice;
mod layers;
mod leftovers;
mod level;
mod links;
mod nearest;
mod net;
mod pair;
mod pins;
mod poses;
mod redrawn;
mod register;
mod runs;
mod sample;
mod sides;
mod silhouette;
mod solve;
mod space;
mod starts;
mod swings;
mod twins;

use kurbo::Point;
use serde::{Deserialize, Serialize};

use super::Hint;
use crate::cel::drawing::Drawing;
use chain::Chain;
pub use hints::{StrayHint, check_hints};
use ink::SampledKey;
pub use lattice::{Lattice, Moved};
use links::Link;
use net::Net;
use space::Space;

/// A control point of a link, and how it moves.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Knot {
    poses: poses::PointPath,
    /// How far the line round it turns from key to key.
    turn_radians: f32,
    /// For a line with no partner, the share of the way from its own key for which it shows.
    lifetime: f32,
}

/// Which lines of two keys go to which, and by what paths. One plan can make tweens at any flattening tolerance.
#[derive(Debug, Serialize, Deserialize)]
pub struct MatchPlan {
    /// The share of the keys' lines that have a partner, from 0 to 1. A line that stretches or bends counts less.
    pub confidence: f32,
    space: Space,
    chains: [Vec<Chain>; 2],
    links: Vec<Link>,
    fronts: Vec<fronts::Front>,
    /// The knots of each link, in the order of the links.
    knots: Vec<Vec<Knot>>,
}

impl MatchPlan {
    /// With less confidence than this, an inbetween is likely to need hints or another key.
    pub const UNSURE: f32 = 0.6;

    /// Matches two keys, each measured from its `origin`.
    pub fn new(drawings: [&Drawing; 2], origins: [Point; 2], hints: &[Hint]) -> Result<Self, StrayHint> {
        let space = Space::new(drawings, origins);
        let mut chains = chains::of_keys(drawings, &space);
        let pins = hints::pins(&chains, &space, hints)?;
        backdrop::set_aside(&mut chains, &pins);
        // The chains have been reordered, so the hints must be found again.
        let pins = hints::pins(&chains, &space, hints)?;
        let twins = twins::twins(&mut chains, &pins);
        let mut inks = SampledKey::of_keys(&chains);
        let mut fronts: Vec<_> = (0..2).flat_map(|key| fronts::by_hints(&mut inks[key], key, &pins)).collect();
        let motion = register::register(&inks, &twins, &pins);
        let mut junctions = inks.each_ref().map(junctions::junctions);
        (0..2).for_each(|key| fronts.extend(fronts::by_junctions(&inks[key], key, &motion[key], &mut junctions[key])));

        let mut runs = runs::match_lines(&inks, &motion, &twins.sure, &pins);
        redrawn::pair_whole(&inks, &motion, &twins.sure, &pins, &mut runs);
        let links = links::cover(&inks, &junctions, &runs, &pins);
        let net = Net::new(&inks, &motion, &links, &junctions, &fronts);
        let mut paths = poses::paths(&net);
        let lifetimes = leftovers::lifetimes(&inks, &net, &mut paths);
        let knot = |knot: usize| Knot { poses: paths[knot], turn_radians: net.turns[knot], lifetime: lifetimes[knot] };
        let knots = net.ranges.iter().map(|range| range.clone().map(knot).collect()).collect();
        Ok(Self { confidence: net.confidence(), space, chains, links, fronts, knots })
    }

    /// Roughly the memory it takes, for cache budgets.
    pub fn bytes(&self) -> usize {
        let lines = self.chains.iter().flatten().map(|chain| size_of::<Chain>() + 16 * chain.line.points().len());
        lines.chain(self.knots.iter().map(|knots| 2 * size_of_val(&knots[..]))).sum()
    }
}
