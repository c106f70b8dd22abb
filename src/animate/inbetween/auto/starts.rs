//! First guesses at the motion. Registration finds only the best fit near its start, so it is given several.

use std::f32::consts::TAU;

use glam::Vec2;
use rayon::prelude::*;

use super::fronts::stretch;
use super::hints::Pin;
use super::ink::SampledKey;
use super::lattice::Moved;
use super::level::{Displacements, LatticePair};
use super::nearest::Nearest;
use super::twins::{FoundTwins, Twins};
use crate::animate::inbetween::similarity::Similarity;

/// The first reach for partners, from a start that should be right already.
pub const TIGHT: f32 = 0.03;
/// The first reach from a start that should be roughly right. It is one node spacing of the coarsest lattice.
pub const NEAR: f32 = 0.05;
/// The first reach from a start whose limbs may have swung.
pub const FAR: f32 = 0.15;

/// A first guess at the motion of the samples, and the reach within which their partners are first looked for.
pub type Start = (Displacements, f32);

/// The poses in which the first key moves rigidly by `motion`, and the second moves by its inverse.
fn rigid(level: &LatticePair, motion: Similarity) -> Displacements {
    let radians = motion.turn.to_angle();
    [(0, motion, radians), (1, motion.inverse(), -radians)].map(|(key, motion, radians)| {
        level.lattices[key].rest.iter().map(|&at| Moved::by(motion, at, radians)).collect()
    })
}

/// The poses that take one key's middle to the other's, with a turn.
fn centred(level: &LatticePair, radians: f32) -> Displacements {
    let [from, to] = level.inks.each_ref().map(|ink| ink.centre);
    rigid(level, Similarity::taking(from, to, Vec2::from_angle(radians) * level.growth(0)))
}

/// The angles of the whole drawing that fit better than the angles either side of them, the best first.
fn likely_turns(level: &LatticePair) -> impl Iterator<Item = f32> {
    // The number of angles that are tried. Registration corrects an error of up to half the step between them.
    const TURNS: usize = 24;
    let radians = |turn: usize| turn as f32 * TAU / TURNS as f32;
    let misfits: Vec<_> =
        (0..TURNS).into_par_iter().map(|turn| level.misfit(&centred(level, radians(turn)), false)).collect();
    let is_best = |&turn: &usize| [1, TURNS - 1].iter().all(|by| misfits[turn] <= misfits[(turn + by) % TURNS]);
    let mut turns: Vec<_> = (0..TURNS).filter(is_best).collect();
    turns.sort_by(|&a, &b| misfits[a].total_cmp(&misfits[b]));
    turns.into_iter().map(radians)
}

/// The poses that take each point of some `pairs` to its partner, bending the lattices as little as possible.
fn through(level: &LatticePair, pairs: &[[Vec2; 2]], pins: &[Pin]) -> Displacements {
    let turn = Similarity::fit(pairs.iter().map(|&[from, to]| (from, to, 1.0)), Vec2::X).turn;
    let mut poses = centred(level, turn.to_angle());
    let trees = level.lattices.each_ref().map(|lattice| Nearest::new(lattice.rest.iter().copied()));
    // The lattices soften step by step, so that they turn before they stretch.
    for rigid in [0.3, 0.2, 0.12, 0.08, 0.06, 0.06, 0.04, 0.04] {
        let pulls = [0, 1].map(|key| {
            let (lattice, pose) = (&level.lattices[key], &poses[key]);
            let mut pulls: Vec<_> = pose.iter().map(|moved| (moved.to, 0.0)).collect();
            for (pair, (node, _)) in pairs.iter().filter_map(|pair| Some((pair, trees[key].one(pair[key])?))) {
                pulls[node] =
                    (pair[1 - key] - pose[node].turn().rotate(pair[key] - lattice.rest[node]), lattice.spacing);
            }
            pulls
        });
        level.relax(&mut poses, pulls, rigid, pins);
    }
    poses
}

/// The poses in which each of `twins` moves rigidly with its layer, and the rest of the drawing follows.
fn with_twins(level: &LatticePair, twins: &[Twins], pins: &[Pin]) -> Displacements {
    let chain = |twins: &Twins, key: usize| &level.inks[key].chains[twins.chains[key]];
    let pairs = twins
        .iter()
        .flat_map(|twins| twins.shares().map(|shares| [0, 1].map(|key| chain(twins, key).line.point_at(shares[key]))));
    let mut poses = through(level, &pairs.collect::<Vec<_>>(), pins);
    for twins in twins {
        for (key, own) in rigid(level, twins.motion).into_iter().enumerate() {
            let (ink, twin) = (&level.inks[key], chain(twins, key));
            for (node, index) in level.lattices[key].samples.iter().map(|&sample| ink.samples[sample].chain).enumerate()
            {
                if index == twins.chains[key] || twin.is_layer && ink.chains[index].layer == twin.layer {
                    poses[key][node] = own[node];
                }
            }
        }
    }
    poses
}

/// The poses in which what is inside the silhouette slides on its own, as a face does round a turning head.
fn sliding(level: &LatticePair) -> Displacements {
    let is_inner = |key: usize, node: usize| level.sample(key, node).descriptor.is_inner();
    let inner =
        [0, 1].map(|key| (0..level.lattices[key].rest.len()).filter(|&node| is_inner(key, node)).collect::<Vec<_>>());
    let middles = [0, 1].map(|key| {
        inner[key].iter().map(|&node| level.lattices[key].rest[node]).sum::<Vec2>() / inner[key].len().max(1) as f32
    });
    let (mut poses, slid) =
        (centred(level, 0.0), rigid(level, Similarity::taking(middles[0], middles[1], Vec2::X * level.growth(0))));
    (0..2).for_each(|key| inner[key].iter().for_each(|&node| poses[key][node] = slid[key][node]));
    poses
}

/// The rigid poses that best fit `poses`, ignoring the nodes that move differently from most.
pub fn body(level: &LatticePair, poses: &Displacements) -> Displacements {
    let pairs = level.lattices[0].rest.iter().zip(&poses[0]);
    let refit = |motion: Similarity, slack: f32| {
        let weighted = |(&from, moved): (&Vec2, &Moved)| {
            (from, moved.to, (1.0 + (motion.apply(from).distance(moved.to) / slack).powi(2)).powi(-2))
        };
        Similarity::fit(pairs.clone().map(weighted), motion.turn)
    };
    rigid(level, [10.0, 0.1, 0.05, 0.02, 0.02].into_iter().fold(Similarity { turn: Vec2::X, shift: Vec2::ZERO }, refit))
}

/// The `unhinted` motion, but with each hinted line moved to where its hint says. That tears the line away from
/// whatever it lay on, which the hint would otherwise drag along. The hints of one layer move it as one piece.
pub fn torn(inks: &[SampledKey; 2], unhinted: &Displacements, pins: &[Pin]) -> Displacements {
    let mut motion = unhinted.clone();
    for (key, ink) in inks.iter().enumerate() {
        for pin in pins {
            let (chain, span) = stretch(ink, pin.chains[key], &[pin.sample(ink, key)]);
            let fellows = pins
                .iter()
                .filter(|other| std::ptr::eq(*other, pin) || pin.layer.is_some() && other.layer == pin.layer);
            let usual = unhinted[key][pin.sample(ink, key)];
            let moved = Similarity::fit(fellows.map(|pin| (pin.points[key], pin.points[1 - key], 1.0)), usual.turn());
            for (index, sample) in ink.moving().iter().enumerate() {
                if pin.layer == Some(sample.height)
                    || sample.chain == chain && ink.chains[chain].lap_within(ink.along(index), span).is_some()
                {
                    motion[key][index] = Moved::by(moved, sample.at, moved.turn.to_angle());
                }
            }
        }
    }
    motion
}

/// The first guesses to try on the coarsest `level`.
pub fn starts(level: &LatticePair, twins: &FoundTwins, pins: &[Pin]) -> Vec<Start> {
    let still = rigid(level, Similarity { turn: Vec2::X, shift: Vec2::ZERO });
    let mut starts = vec![(still, NEAR), (centred(level, 0.0), FAR), (sliding(level), NEAR)];
    starts.extend(likely_turns(level).take(2).map(|radians| (centred(level, radians), NEAR)));
    let [sure, likely] = [&twins.sure, &twins.likely]
        .map(|all| Vec::from_iter(all.iter().copied().filter(|twins| !level.inks[0].chains[twins.chains[0]].is_still)));
    starts.extend((!sure.is_empty()).then(|| (with_twins(level, &sure, pins), TIGHT)));
    starts.extend((!likely.is_empty()).then(|| (with_twins(level, &[sure, likely].concat(), pins), TIGHT)));
    if !pins.is_empty() {
        // One hint alone implies no rotation, so the hints are also tried together with the drawing's middle.
        let mut pairs: Vec<_> = pins.iter().map(|pin| pin.points).collect();
        starts.push((through(level, &pairs, pins), NEAR));
        pairs.push(level.inks.each_ref().map(|ink| ink.centre));
        starts.push((through(level, &pairs, pins), NEAR));
    }
    starts.into_iter().map(|(poses, reach)| (level.motion(&poses), reach)).collect()
}
