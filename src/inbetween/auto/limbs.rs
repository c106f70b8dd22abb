//! Finding parts that swing about a joint.
//!
//! A limb that swings far lies on nothing like itself, and its lines would pair with whatever
//! they happen to be near. So what the whole motion leaves unexplained in one key is turned about
//! each likely joint, to see whether it falls on what is unexplained in the other.

use glam::Vec2;

use super::align::Sample;
use super::keys::Keys;
use super::nearest::Nearest;
use super::placement::{Guess, Similarity};
use super::warp::Anchor;

/// A sample is explained by one this near that heads the same way.
const EXPLAINED: f32 = 0.014;
/// A limb is drawn afresh in each key, so it fits less closely.
const FITS: f32 = 0.022;
const LONGEST_LIMB: f32 = 0.8;
const MOST_LIMBS: usize = 4;
const MOST_SWING_DEGREES: i32 = 110;

/// Samples that can be looked up by place.
struct Cloud {
    samples: Vec<Sample>,
    tree: Nearest,
}

impl Cloud {
    fn new(samples: Vec<Sample>) -> Self {
        Self { tree: Nearest::new(samples.iter().map(|sample| sample.at)), samples }
    }

    /// From 1 for a line through `sample` that heads its way, to 0 for none within `reach`.
    fn fit(&self, sample: &Sample, reach: f32) -> f32 {
        let is_alike = |other: usize| self.samples[other].heading.dot(sample.heading).abs() > 0.85;
        self.tree.some::<1>(sample.at, reach, is_alike).next().map_or(0.0, |(_, gap)| 1.0 - (gap / reach).powi(2))
    }

    fn unexplained(&self, samples: &[Sample], reach: f32) -> Vec<Sample> {
        samples.iter().filter(|sample| self.fit(sample, reach) == 0.0).copied().collect()
    }
}

fn moved(sample: &Sample, motion: Similarity) -> Sample {
    Sample { at: motion.apply(sample.at), heading: motion.turn.normalize_or(Vec2::X).rotate(sample.heading), ..*sample }
}

fn some(samples: &[Sample], most: usize) -> impl Iterator<Item = &Sample> + Clone {
    samples.iter().step_by(samples.len().div_ceil(most).max(1))
}

/// The swing that lays most of `loose` on `vacant`, with its joint.
fn best_swing(joints: &[Sample], loose: &[Sample], vacant: &Cloud) -> Option<(Vec2, Similarity)> {
    let swing = |(joint, radians): (Vec2, f32)| Similarity::taking(joint, joint, Vec2::from_angle(radians));
    let worth = |(joint, radians): (Vec2, f32), probes: usize, reach: f32| {
        let (motion, mut fitting, mut nearest) = (swing((joint, radians)), 0.0, [LONGEST_LIMB; 3]);
        for sample in some(loose, probes) {
            let (fit, arm) = (vacant.fit(&moved(sample, motion), reach), sample.at.distance(joint));
            // The shorter swing is the likelier: each arm goes to its own side.
            fitting += fit * (1.0 - arm * radians.abs() / 2.0).max(0.0);
            if fit > 0.3 && arm < nearest[2] {
                nearest[2] = arm;
                nearest.sort_by(f32::total_cmp);
            }
        }
        // A limb starts at its joint.
        fitting / (1.0 + (nearest[2] / 0.1).powi(2))
    };
    let angles = (-MOST_SWING_DEGREES..=MOST_SWING_DEGREES)
        .step_by(10)
        .filter(|degrees| degrees.abs() > 10)
        .map(|degrees| (degrees as f32).to_radians());
    let trials = some(joints, 48).flat_map(|joint| angles.clone().map(|radians| (joint.at, radians)));
    let mut trials: Vec<_> = trials.map(|trial| (worth(trial, 64, 1.4 * FITS), trial)).collect();
    trials.sort_by(|a, b| b.0.total_cmp(&a.0));
    let refined = trials.iter().take(10).map(|&(_, trial)| {
        let mut best = (worth(trial, 150, FITS), trial);
        for step in [0.03, 0.03, 0.015, 0.015, 0.008] {
            for nudge in
                [glam::Vec3::X, glam::Vec3::Y, glam::Vec3::Z].into_iter().flat_map(|axis| [axis * step, -axis * step])
            {
                let trial = (best.1.0 + nudge.truncate(), best.1.1 + 3.0 * nudge.z);
                best = std::cmp::max_by(best, (worth(trial, 150, FITS), trial), |a, b| a.0.total_cmp(&b.0));
            }
        }
        best
    });
    refined.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, trial)| (trial.0, swing(trial)))
}

/// Anchors for each limb found, and for what `guess` explains. There are none if no limb swings.
pub fn find(keys: &Keys, guess: Guess) -> [Vec<Anchor>; 2] {
    let whole = guess.motion;
    // Short chains have more than their share of samples, and would count for too much.
    let even = |key: usize| {
        let mut along = 0.0_f64;
        keys.samples[key].iter().copied().filter(move |sample| {
            let before = along;
            along += keys.spacing(key, sample.chain) / keys.steps[key];
            along.floor() > before.floor() && guess.moves(keys, key, sample.chain)
        })
    };
    let placed = Cloud::new(even(0).map(|sample| moved(&sample, whole)).collect());
    let (targets, reach) = (Cloud::new(even(1).collect()), EXPLAINED.max(0.7 * keys.steps[1] as f32));
    let mut loose = targets.unexplained(&placed.samples, reach);
    let mut vacant = Cloud::new(placed.unexplained(&targets.samples, reach));
    let unexplained = loose.len();
    let least = (placed.samples.len() / 50).max(8);
    let anchor = |sample: &Sample, swing: Similarity| {
        let from = whole.inverse().apply(sample.at);
        Anchor {
            from,
            motion: Similarity::taking(from, swing.apply(sample.at), swing.turn.rotate(whole.turn)),
            weight: 0.1,
            not_for: None,
        }
    };
    let mut limbs = Vec::new();
    for _ in 0..MOST_LIMBS {
        let joints = [&loose[..], &some(&placed.samples, loose.len().max(1)).copied().collect::<Vec<_>>()].concat();
        let Some((joint, swing)) = (loose.len() >= least).then(|| best_swing(&joints, &loose, &vacant)).flatten()
        else {
            break;
        };
        let fits =
            |sample: &Sample| sample.at.distance(joint) < LONGEST_LIMB && vacant.fit(&moved(sample, swing), FITS) > 0.0;
        // A limb is all of a piece: a sample belongs if much of what is round it fits.
        let (around, fitting) =
            (Nearest::new(loose.iter().map(|sample| sample.at)), loose.iter().map(fits).collect::<Vec<_>>());
        let belongs = |sample: &Sample| {
            around.some::<10>(sample.at, 0.08, |_| true).filter(|&(other, _)| fitting[other]).count() >= 4
        };
        let (limb, rest): (Vec<Sample>, Vec<_>) = loose.iter().partition(|sample| belongs(sample));
        // A smaller part than this fits somewhere by chance.
        if limb.len() < least.max(unexplained / 4) {
            break;
        }
        limbs.extend(limb.iter().step_by(2).map(|sample| anchor(sample, swing)));
        let swung = Cloud::new(limb.iter().map(|sample| moved(sample, swing)).collect());
        (loose, vacant) = (rest, Cloud::new(swung.unexplained(&vacant.samples, FITS)));
    }
    // So is the body: in a limb, a few samples lie on other lines by chance.
    let fitting: Vec<_> = placed.samples.iter().map(|sample| targets.fit(sample, reach) > 0.0).collect();
    let is_body = |sample: &&Sample| {
        placed.tree.some::<16>(sample.at, 0.05, |_| true).filter(|&(other, _)| !fitting[other]).count() <= 2
    };
    let body = placed
        .samples
        .iter()
        .step_by(3)
        .filter(|sample| !limbs.is_empty() && is_body(sample))
        .map(|sample| anchor(sample, Similarity::STILL))
        .collect();
    [limbs, body]
}
