//! Registration: warping each key to fit over the other.
//!
//! A lattice on each key is bent towards the other key. At first partners may be far off and the lattices are coarse
//! and stiff, and by the end partners are near and the lattices are fine and soft. Several first guesses (starts) are
//! tried on the coarsest lattices, and those of least cost go on to the next stage:
//!
//! ```text
//! cost = (misfit + strain + floor) × (1 + effort)
//! ```
//!
//! Misfit is how badly the lines lie on each other, strain is how much the lattices are bent, and effort is how far
//! they move and turn. Effort multiplies, so a drawing that fits well may turn far, and a doubtful one stays put.

use rayon::prelude::*;

use super::guidance::Guidance;
use super::hints::Pin;
use super::ink::SampledKey;
use super::lattice::Moved;
use super::level::{Displacements, LatticePair};
use super::starts::{FAR, Start, TIGHT, body, starts, torn};
use super::swings::swings;
use super::twins::FoundTwins;

/// The weight of strain, against 1 for misfit.
const STRAIN_COST: f32 = 0.6;
/// This is added to misfit and strain, so that effort still decides between two perfect fits.
const FLOOR: f32 = 0.05;
/// The effort of moving by a diagonal.
const MOVE_EFFORT: f32 = 0.3;
/// The effort of turning by a radian.
const TURN_EFFORT: f32 = 0.05;
/// A node that hints must leave alone is held this many times as firmly as a partner pulls.
const HOLD: f32 = 3.0;
/// The lattices are stiff over this many times the reach within which partners are looked for.
const RIGID_REACHES: f32 = 2.3;
/// The reach at the end of a stage, in that stage's node spacings.
const LAST_REACH: f32 = 0.4;
/// The next stage starts with this many times that reach, so that it can undo small mistakes.
const REHEAT: f32 = 1.6;

/// The settings for one stage of registration, which uses lattices of one fineness.
struct RegistrationStage {
    /// The least distance between nodes.
    spacing: f32,
    /// The most nodes in a lattice. Every pair of nodes is compared, so a crowded drawing spaces them wider.
    max_nodes: usize,
    /// The number of rounds of finding partners and bending.
    steps: usize,
    /// The number of registrations that go on to the next stage.
    kept: usize,
    /// Whether limbs are swung, which needs nodes close enough to show them.
    has_swings: bool,
}

const STAGES: [RegistrationStage; 3] = [
    RegistrationStage { spacing: 0.05, max_nodes: 130, steps: 20, kept: 2, has_swings: false },
    RegistrationStage { spacing: 0.025, max_nodes: 300, steps: 8, kept: 1, has_swings: true },
    RegistrationStage { spacing: 0.012, max_nodes: 650, steps: 6, kept: 1, has_swings: false },
];

/// The cost by which registrations are compared. Effort is measured from `usual`. Hints may call for a long move,
/// so with them a line is not favoured for staying where it is.
fn cost(level: &LatticePair, poses: &Displacements, usual: &Displacements, pins: &[Pin]) -> f32 {
    let effort = |(moved, usual): (&Moved, &Moved)| {
        MOVE_EFFORT * moved.to.distance(usual.to) + TURN_EFFORT * (moved.radians - usual.radians).abs()
    };
    let effort: f32 = (0..2).map(|key| level.lattices[key].mean(poses[key].iter().zip(&usual[key]).map(effort))).sum();
    (level.misfit(poses, pins.is_empty()) + STRAIN_COST * level.strain(poses) + FLOOR) * (1.0 + effort)
}

/// Refines `starts` through every stage, and returns the best registration.
fn search(
    levels: &[LatticePair],
    mut starts: Vec<Start>,
    usual: &Displacements,
    pins: &[Pin],
    guidance: &Guidance,
) -> Displacements {
    for (level, stage) in levels.iter().zip(STAGES) {
        let (last, usual) = (LAST_REACH * level.spacing(), level.poses(usual));
        let anneal = |mut poses: Displacements, first: f32, steps: usize| {
            for step in 0..steps {
                let reach = last * (first / last).max(1.0).powf(1.0 - step as f32 / (steps - 1) as f32);
                let mut pulls = level.pulls(&poses, reach);
                for (key, lattice) in level.lattices.iter().enumerate() {
                    for node in (0..lattice.rest.len()).filter(|&node| guidance.is_held(key, lattice.samples[node])) {
                        pulls[key][node] = (usual[key][node].to, HOLD * lattice.lengths[node]);
                    }
                }
                level.relax(&mut poses, pulls, RIGID_REACHES * reach, pins);
            }
            (cost(level, &poses, &usual, pins), poses)
        };
        let mut refined: Vec<_> =
            starts.par_iter().map(|(motion, first)| anneal(level.poses(motion), *first, stage.steps)).collect();
        refined.sort_by(|a, b| a.0.total_cmp(&b.0));
        if stage.has_swings {
            // A soft lattice squeezes a limb onto whatever is near, so limbs are also swung from a rigid body.
            let body = body(level, &refined[0].1);
            let mut jointed = body.clone();
            swings(level, &body).iter().rev().for_each(|swing| swing.apply(level, &mut jointed));
            let offer = |poses: Displacements, steps: usize, best: &mut Displacements| {
                let (_, swung) = anneal(poses, REHEAT * last, steps);
                // A swing takes much effort and strains its joint, so effort is ignored here and strain counts half.
                let [old, new] =
                    [&*best, &swung].map(|poses| level.misfit(poses, false) + STRAIN_COST / 2.0 * level.strain(poses));
                if new < old {
                    *best = swung;
                }
            };
            offer(jointed, stage.steps, &mut refined[0].1);
            for swing in swings(level, &refined[0].1) {
                let mut poses = refined[0].1.clone();
                swing.apply(level, &mut poses);
                offer(poses, stage.steps / 2, &mut refined[0].1);
            }
        }
        let mut kept: Vec<Displacements> = Vec::new();
        for (_, poses) in refined {
            let differs = |other: &Displacements| {
                poses[0].iter().zip(&other[0]).any(|(a, b)| a.to.distance(b.to) > level.spacing())
            };
            if kept.len() < stage.kept && kept.iter().all(differs) {
                kept.push(poses);
            }
        }
        starts = kept.iter().map(|poses| (level.motion(poses), REHEAT * last)).collect();
    }
    starts.swap_remove(0).0
}

/// Where each sample of each key goes in the other.
///
/// The keys are registered without hints first. If that misses any, they are registered again with them,
/// while the lines that are far from the missed hints are held to the first motion.
pub fn register(inks: &[SampledKey; 2], twins: &FoundTwins, pins: &[Pin]) -> Displacements {
    // Matching the lines corrects a miss that is no greater than this.
    const NEAR_MISS: f32 = 0.015;
    let still = inks.each_ref().map(|ink| ink.samples.iter().map(Moved::nowhere).collect());
    if inks.iter().any(|ink| ink.moving().is_empty()) {
        return still;
    }
    let levels = |guidance: &Guidance| -> Vec<_> {
        STAGES.par_iter().map(|stage| LatticePair::new(inks, stage.spacing, stage.max_nodes, guidance)).collect()
    };
    let unguided = Guidance::default();
    let plain = levels(&unguided);
    let unhinted = search(&plain, starts(&plain[0], twins, &[]), &still, &[], &unguided);
    let miss = |pin: &Pin, key: usize| unhinted[key][pin.sample(&inks[key], key)].to.distance(pin.points[1 - key]);
    let missed: Vec<_> =
        pins.iter().map(|pin| (pin, miss(pin, 0).max(miss(pin, 1)))).filter(|&(_, miss)| miss > NEAR_MISS).collect();
    if missed.is_empty() {
        return unhinted;
    }
    let guidance = Guidance::new(inks, &plain[STAGES.len() - 1].lattices, &missed);
    let guided = levels(&guidance);
    let mut starts = starts(&guided[0], twins, pins);
    starts.extend([(unhinted.clone(), TIGHT), (unhinted.clone(), FAR), (torn(inks, &unhinted, pins), TIGHT)]);
    let mut hinted = search(&guided, starts, &unhinted, pins, &guidance);
    for key in 0..2 {
        (0..hinted[key].len())
            .filter(|&sample| guidance.is_held(key, sample))
            .for_each(|sample| hinted[key][sample] = unhinted[key][sample]);
    }
    hinted
}
