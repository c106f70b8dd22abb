//! Finds limbs that swing about a joint.
//!
//! A limb that swings far lies on nothing like itself, so nothing pulls it the right way. Each part that a registration
//! leaves without partners is therefore turned about the joints beside it, to see if it lands on another such part.

use glam::Vec2;

use super::lattice::Moved;
use super::level::{Displacements, LatticePair};
use super::nearest::Nearest;
use crate::animate::groups::Groups;
use crate::animate::inbetween::similarity::Similarity;

/// A node has no partner if the odds of its likeliest are below this.
const LOOSE: f32 = 0.45;
/// The worth of landing on a line that already has a partner, as an arm does on a head, against 1 for a free line.
const TAKEN: f32 = 0.4;
/// A swing is worth trying if this share of its part finds partners.
const MIN_SHARE: f32 = 0.3;
/// Only the largest `PARTS` parts of each key are tried, each about at most `JOINTS` joints.
const PARTS: usize = 3;
const JOINTS: usize = 16;
/// A joint is at most this far from its part. The top of a limb often finds some partner, and so is not in the part.
const JOINT_REACH: f32 = 0.1;
/// The swings that are tried are up to this many steps of 0.2 radians either way.
const STEPS: i32 = 11;

/// A part of one key, and a motion for it.
pub struct Swing {
    key: usize,
    nodes: Vec<usize>,
    /// The nodes of the other key that the part lands on.
    landings: Vec<usize>,
    motion: Similarity,
    radians: f32,
    /// About how many of its nodes find a partner.
    worth: f32,
}

impl Swing {
    /// Moves the part, and moves the nodes that it lands on by the inverse motion.
    pub fn apply(&self, level: &LatticePair, poses: &mut Displacements) {
        let ways =
            [(self.key, &self.nodes, self.motion, 1.0), (1 - self.key, &self.landings, self.motion.inverse(), -1.0)];
        for (key, nodes, motion, sign) in ways {
            nodes.iter().for_each(|&node| {
                poses[key][node] = Moved::by(motion, level.lattices[key].rest[node], sign * self.radians)
            });
        }
    }
}

/// The best swing for each of the largest parts that `poses` leave without partners, the best first.
pub fn swings(level: &LatticePair, poses: &Displacements) -> Vec<Swing> {
    let is_loose = level.fits(poses, false).map(|fits| fits.iter().map(|&fit| fit < LOOSE).collect::<Vec<_>>());
    let heading = |key: usize, node: usize| level.sample(key, node).heading;
    let of_key = |key: usize| {
        let (own, other) = (&level.lattices[key], &level.lattices[1 - key]);
        let (mut groups, others) = (Groups::new(own.rest.len()), Nearest::new(other.rest.iter().copied()));
        let are_joined = |&[a, b]: &[usize; 2]| {
            is_loose[key][a] && is_loose[key][b] && own.rest[a].distance(own.rest[b]) < 3.0 * own.spacing
        };
        own.neighbours().filter(are_joined).for_each(|[a, b]| groups.merge(a, b));
        let mut parts = groups.of((0..own.rest.len()).filter(|&node| is_loose[key][node]));
        parts.sort_by_key(|part| std::cmp::Reverse(part.len()));
        let best_swing = |nodes: &Vec<usize>| {
            let part = Nearest::new(nodes.iter().map(|&node| own.rest[node]));
            let is_joint = |&node: &usize| !is_loose[key][node] && part.within(own.rest[node], JOINT_REACH).is_some();
            let joints: Vec<_> = (0..own.rest.len()).filter(is_joint).collect();
            let swing = |(joint, step): (usize, i32)| {
                let radians = poses[key][joint].radians + 0.2 * step as f32;
                let turn = Vec2::from_angle(radians);
                let motion = Similarity::taking(own.rest[joint], poses[key][joint].to, turn * level.growth(key));
                let (mut landings, mut worth) = (Vec::new(), 0.0);
                for &node in nodes {
                    if let Some((landing, gap)) = others.within(motion.apply(own.rest[node]), 2.0 * other.spacing) {
                        let vacancy = if is_loose[1 - key][landing] { 1.0 } else { TAKEN };
                        worth += vacancy * turn.rotate(heading(key, node)).dot(heading(1 - key, landing)).powi(2)
                            / (1.0 + (gap / other.spacing).powi(2));
                        landings.extend(is_loose[1 - key][landing].then_some(landing));
                    }
                }
                // A shorter swing is favoured, so that each arm goes to its own side.
                Swing {
                    key,
                    nodes: Vec::new(),
                    landings,
                    motion,
                    radians,
                    worth: worth * (1.0 - 0.02 * step.abs() as f32),
                }
            };
            let tried = joints
                .iter()
                .step_by(joints.len().div_ceil(JOINTS).max(1))
                .flat_map(|&joint| (-STEPS..=STEPS).map(move |step| (joint, step)));
            let best = tried.map(swing).max_by(|a, b| a.worth.total_cmp(&b.worth))?;
            (best.worth > (MIN_SHARE * nodes.len() as f32).max(2.0)).then(|| Swing { nodes: nodes.clone(), ..best })
        };
        parts.iter().take(PARTS).filter_map(best_swing).collect::<Vec<_>>()
    };
    let mut swings: Vec<_> = super::space::both(of_key).into_iter().flatten().collect();
    swings.sort_by(|a, b| b.worth.total_cmp(&a.worth));
    swings
}
