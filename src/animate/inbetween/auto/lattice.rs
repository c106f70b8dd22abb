//! An elastic sheet over one key, which bends as rigidly as it can.
//!
//! Its nodes lie on the ink, and springs join them along the lines and across the spaces between. A square grid would
//! glue together two legs that stand side by side. Here the springs along a line bear far more strain than the others,
//! which give way once they are overstretched, so the sheet parts into layers where it has to.

use std::collections::HashMap;

use glam::Vec2;

use super::chain::{MAX_SHAPES, moving};
use super::ink::{Sample, SampledKey};
use super::solve::Springs;
use crate::animate::inbetween::similarity::{Similarity, unwind};

/// The stiffness of the space inside the silhouette, against 1 for a line.
const INSIDE: f32 = 0.4;
/// The stiffness between two layers, which only keeps their joints together.
const BETWEEN_LAYERS: f32 = 0.1;
/// The stiffness of the space outside, which lets limbs part and still carries a loose piece along.
const OUTSIDE: f32 = 0.04;
/// The squared strain at which a spring across a space has lost half its stiffness.
const GIVE: f32 = 0.15;
/// The squared strain past which a spring across a space is torn, and costs no more.
const TORN: f32 = 0.4;
/// The squared strain at which a spring along a line has lost half its stiffness.
const LINE_GIVE: f32 = 2.0;
/// The share of a local change of size that does not count as strain.
const FREE_SCALE: f32 = 0.6;
/// For each set of pulls, the number of times that the nodes are placed and their rotations are fitted again.
const ROUNDS: usize = 2;
/// The solver's steps in each round. It need not converge, since the next round carries on from its result.
const SOLVER_STEPS: usize = 8;

/// Where a point of one key goes in the other, and how far the drawing round it turns on the way.
#[derive(Clone, Copy, Debug)]
pub struct Moved {
    pub to: Vec2,
    pub radians: f32,
    pub scale: f32,
}

impl Moved {
    /// The motion of a sample that stays where it is.
    pub fn nowhere(sample: &Sample) -> Self {
        Self { to: sample.at, radians: 0.0, scale: 1.0 }
    }

    pub fn by(motion: Similarity, from: Vec2, radians: f32) -> Self {
        Self { to: motion.apply(from), radians, scale: motion.turn.length() }
    }

    /// Where a point goes that is `offset` from this one.
    pub fn carry(&self, offset: Vec2) -> Vec2 {
        self.to + self.turn().rotate(offset)
    }

    /// The positions in the first key and in the second of this point, given that it is `at` a position in `key`.
    pub fn places(&self, at: Vec2, key: usize) -> [Vec2; 2] {
        if key == 0 { [at, self.to] } else { [self.to, at] }
    }

    /// Rotates a direction by half of this turn, so that directions from both keys can be compared.
    pub fn half_way(&self, heading: Vec2) -> Vec2 {
        Vec2::from_angle(self.radians / 2.0).rotate(heading)
    }

    /// The turn and the change of size, as a complex number.
    pub fn turn(&self) -> Vec2 {
        Vec2::from_angle(self.radians) * self.scale
    }
}

/// A position that a node is pulled towards, and the strength of the pull, measured as a length of line.
pub type Pull = (Vec2, f32);

struct Spring {
    ends: [usize; 2],
    /// The stiffness of what the spring crosses. `weight` is its own stiffness, which also depends on its length.
    material: f32,
    weight: f32,
    is_on_line: bool,
}

/// Nodes on one key's moving lines, and the springs between them.
pub struct Lattice {
    /// The sample that each node lies on.
    pub samples: Vec<usize>,
    /// Where each node is in its own key.
    pub rest: Vec<Vec2>,
    /// The length of line that each node stands for. Strokes that are drawn over each other count once.
    pub lengths: Vec<f32>,
    /// For each of the key's moving samples, the node that carries it.
    pub carriers: Vec<usize>,
    pub spacing: f32,
    springs: Vec<Spring>,
}

/// Picks samples about `spacing` apart as nodes. Returns each node's sample, and each sample's node. Nearby lines of
/// one layer that run the same way share their nodes, so the overdrawn strokes of a rough are registered as one line.
/// Each of the first [`MAX_SHAPES`] twins has nodes of its own.
fn cluster(ink: &SampledKey, spacing: f32) -> (Vec<usize>, Vec<usize>) {
    let (mut nodes, mut cells) = (Vec::<usize>::new(), HashMap::<_, Vec<usize>>::new());
    let carrier = |(index, sample): (usize, &Sample)| {
        let (cell, layer) = (
            (sample.at / (2.0 * spacing) - 0.5).floor().as_ivec2(),
            (ink.layer(index), ink.chains[sample.chain].twins.filter(|&twins| twins < MAX_SHAPES)),
        );
        let around = [[0, 0], [0, 1], [1, 0], [1, 1]].map(|step| (cell + glam::IVec2::from(step), layer));
        let apart = |&node: &usize| {
            let other = &ink.samples[nodes[node]];
            let gap = (sample.at - other.at) / spacing;
            // Being beside a node, or at an angle to it, counts for more than being further along its line.
            let across = gap.perp_dot(other.heading).powi(2) * 1.5;
            (gap.length_squared() + across + 1.2 * sample.heading.perp_dot(other.heading).powi(2), node)
        };
        let nearest =
            around.iter().filter_map(|cell| cells.get(cell)).flatten().map(apart).min_by(|a, b| a.0.total_cmp(&b.0));
        nearest.filter(|&(apart, _)| apart < 1.0).map(|(_, node)| node).unwrap_or_else(|| {
            cells.entry(((sample.at / (2.0 * spacing)).floor().as_ivec2(), layer)).or_default().push(nodes.len());
            nodes.push(index);
            nodes.len() - 1
        })
    };
    let carriers = ink.moving().iter().enumerate().map(carrier).collect();
    (nodes, carriers)
}

impl Lattice {
    /// Lattices for both keys, with nodes at least `finest` apart and no more than about `most` of them.
    pub fn of_keys(inks: &[SampledKey; 2], finest: f32, most: usize) -> [Self; 2] {
        let mut spacing = finest;
        loop {
            let [from, to] = super::space::both(|key| cluster(&inks[key], spacing * inks[key].size));
            let excess = from.0.len().max(to.0.len()) as f32 / most as f32;
            if excess < 1.15 || spacing > 1.0 {
                return super::space::both(|key| {
                    Self::new(&inks[key], spacing * inks[key].size, [&from, &to][key].clone())
                });
            }
            spacing *= excess.powf(0.7);
        }
    }

    /// A lattice whose springs join the given `pairs` of nodes, and are all as strong as those along a line. Each node
    /// is its own sample.
    pub fn of_mesh(rest: Vec<Vec2>, pairs: &[[usize; 2]], spacing: f32) -> Self {
        let spring = |&ends: &[usize; 2]| Spring { ends, material: 1.0, weight: spacing.recip(), is_on_line: true };
        let (samples, springs) = (Vec::from_iter(0..rest.len()), pairs.iter().map(spring).collect());
        Self { carriers: samples.clone(), samples, lengths: vec![spacing; rest.len()], rest, spacing, springs }
    }

    fn new(ink: &SampledKey, spacing: f32, (samples, carriers): (Vec<usize>, Vec<usize>)) -> Self {
        const SECTORS: usize = 6;
        let rest: Vec<_> = samples.iter().map(|&sample| ink.samples[sample].at).collect();
        let mut lengths = vec![0.0; samples.len()];
        ink.samples.iter().zip(&carriers).for_each(|(sample, &node)| lengths[node] += sample.length);
        lengths.iter_mut().for_each(|length| *length = length.min(1.3 * spacing));

        let mut pairs = Vec::new();
        for chain in 0..moving(ink.chains).len() {
            let node = |step: i32| carriers[ink.index(chain, step)];
            pairs.extend((0..ink.step_count(chain)).map(|step| ([node(step), node(step + 1)], true)));
        }
        // Each node is joined to the nearest of its own layer in each direction, and to the nearest of any other.
        let layers: Vec<_> = samples.iter().map(|&sample| ink.layer(sample)).collect();
        for (node, &at) in rest.iter().enumerate() {
            let (mut nearest, heading) = ([(f32::MAX, node); SECTORS + 1], ink.samples[samples[node]].heading);
            for (other, gap) in rest.iter().map(|&other| other - at).enumerate().filter(|&(other, _)| other != node) {
                let (along, across) = (gap.dot(heading), gap.perp_dot(heading));
                let sector = match along.abs() > 1.73 * across.abs() {
                    _ if layers[other] != layers[node] => SECTORS,
                    true => usize::from(along > 0.0),
                    false => 2 + usize::from(along > 0.0) + 2 * usize::from(across > 0.0),
                };
                if gap.length_squared() < nearest[sector].0 {
                    nearest[sector] = (gap.length_squared(), other);
                }
            }
            pairs.extend(nearest.map(|(_, other)| ([node, other], false)));
        }
        pairs.retain(|([from, to], _)| from != to);
        pairs.iter_mut().for_each(|(ends, _)| ends.sort_unstable());
        pairs.sort_unstable_by_key(|&(ends, is_on_line)| (ends, !is_on_line));
        pairs.dedup_by_key(|(ends, _)| *ends);
        let spring = |(ends @ [from, to], is_on_line): ([usize; 2], bool)| {
            let is_outside = |share: &f32| ink.silhouette.is_outside(rest[from].lerp(rest[to], *share));
            let is_near_ink = ink.silhouette.clearance(rest[from].midpoint(rest[to])) < 0.25 * spacing;
            let material = match () {
                () if layers[from] != layers[to] => BETWEEN_LAYERS,
                () if is_on_line => 1.0,
                () if !is_near_ink && [0.3, 0.5, 0.7].iter().any(is_outside) => OUTSIDE,
                () => INSIDE,
            };
            let length = rest[from].distance(rest[to]).max(spacing);
            Spring {
                ends,
                material,
                weight: material * (spacing / length).powf(1.25) / spacing,
                is_on_line: is_on_line && layers[from] == layers[to],
            }
        };
        let springs = pairs.into_iter().map(spring).collect();
        Self { samples, rest, lengths, carriers, spacing, springs }
    }

    /// A spring's vector at rest and in `pose`.
    fn vectors(&self, pose: &[Moved], [from, to]: [usize; 2]) -> [Vec2; 2] {
        [self.rest[to] - self.rest[from], pose[to].to - pose[from].to]
    }

    /// For each spring, the vector that it should have in `pose`, and its squared error relative to its length.
    fn strains(&self, pose: &[Moved]) -> Vec<(Vec2, f32)> {
        let turns: Vec<_> = pose.iter().map(Moved::turn).collect();
        let strain = |&Spring { ends, .. }: &Spring| {
            let [rest, now] = self.vectors(pose, ends);
            let wanted = turns[ends[0]].midpoint(turns[ends[1]]).rotate(rest);
            (
                wanted,
                now.distance_squared(wanted)
                    / (rest.length_squared() + self.spacing.powi(2))
                    / pose[ends[0]].scale.powi(2),
            )
        };
        self.springs.iter().map(strain).collect()
    }

    /// The mean strain of the springs. A spring that has given way counts for little more than one that is about to.
    pub fn strain(&self, pose: &[Moved]) -> f32 {
        let weighted = self.springs.iter().zip(self.strains(pose)).map(|(spring, (_, strain))| {
            spring.weight * (strain.min(if spring.is_on_line { f32::MAX } else { TORN }) / 0.1).ln_1p()
        });
        weighted.sum::<f32>() / self.springs.iter().map(|spring| spring.weight).sum::<f32>().max(1e-9)
    }

    /// Moves and turns all of `pose` rigidly to follow `pulls`. The springs would take many steps to do the same.
    pub fn shift(pose: &mut [Moved], pulls: &[Pull]) {
        let pulled = pose.iter().zip(pulls).map(|(moved, &(to, weight))| (moved.to, to, weight));
        let (total, centre) =
            pulled.clone().fold((1e-12, Vec2::ZERO), |sum, (at, _, weight)| (sum.0 + weight, sum.1 + at * weight));
        let fit = Similarity::fit(pulled, Vec2::X);
        let whole = Similarity::taking(centre / total, fit.apply(centre / total), fit.turn.normalize_or(Vec2::X));
        let radians = whole.turn.to_angle();
        pose.iter_mut().for_each(|moved| (moved.to, moved.radians) = (whole.apply(moved.to), moved.radians + radians));
    }

    /// Moves `pose` towards the balance of `pulls` against the springs. The drawing stays stiff over about the distance
    /// `rigid`. `growth` is the factor by which the whole drawing should grow.
    pub fn relax(&self, pose: &mut [Moved], pulls: &[Pull], rigid: f32, growth: f32) {
        for _ in 0..ROUNDS {
            let homes = pulls.iter().map(|(to, _)| [to.as_dvec2()]).collect();
            let mut springs = Springs::new(homes, pulls.iter().map(|&(_, weight)| f64::from(weight) + 1e-7).collect());
            let mut weights = Vec::with_capacity(self.springs.len());
            for (spring, (wanted, strain)) in self.springs.iter().zip(self.strains(pose)) {
                let weight = spring.weight / (1.0 + strain / if spring.is_on_line { LINE_GIVE } else { GIVE });
                springs.join(spring.ends[0], spring.ends[1], f64::from(weight * rigid * rigid), &[wanted.as_dvec2()]);
                weights.push(weight);
            }
            let settled = springs.settle_from(pose.iter().map(|moved| [moved.to.as_dvec2()]).collect(), SOLVER_STEPS);
            pose.iter_mut().zip(settled).for_each(|(moved, [to])| moved.to = to.as_vec2());

            let mut sums = vec![(Vec2::ZERO, 1e-12); pose.len()];
            for (spring, weight) in self.springs.iter().zip(weights) {
                let [rest, now] = self.vectors(pose, spring.ends);
                let weight = weight / (rest.length() + self.spacing);
                let product = Vec2::new(rest.dot(now), rest.perp_dot(now)) * weight;
                spring
                    .ends
                    .iter()
                    .for_each(|&end| sums[end] = (sums[end].0 + product, sums[end].1 + rest.length_squared() * weight));
            }
            for (moved, (product, spread)) in
                pose.iter_mut().zip(sums).filter(|(_, (product, _))| *product != Vec2::ZERO)
            {
                moved.radians = unwind(product.to_angle(), moved.radians);
                moved.scale = growth + FREE_SCALE * ((product.length() / spread).min(3.0 * growth) - growth);
            }
        }
    }

    /// The mean of one value for each node, weighted by the nodes' lengths of line.
    pub fn mean(&self, values: impl Iterator<Item = f32>) -> f32 {
        values.zip(&self.lengths).map(|(value, length)| value * length).sum::<f32>() / self.lengths.iter().sum::<f32>()
    }

    /// The distance of each node from `start`, going along springs. A weak spring counts as longer: one across the
    /// outside counts as nearly four times its length.
    pub fn distances_from(&self, start: usize) -> Vec<f32> {
        let mut distances = vec![f32::MAX; self.rest.len()];
        distances[start] = 0.0;
        // Springs are in the order of their nodes, so a few sweeps each way settle every line.
        let mut is_changed = true;
        while std::mem::take(&mut is_changed) {
            for &Spring { ends: [a, b], material, .. } in self.springs.iter().chain(self.springs.iter().rev()) {
                let length = self.rest[a].distance(self.rest[b]) / material.powf(0.4);
                for (from, to) in [(a, b), (b, a)] {
                    is_changed |= distances[from] + length < distances[to];
                    distances[to] = distances[to].min(distances[from] + length);
                }
            }
        }
        distances
    }

    /// The pairs of nodes that springs join.
    pub fn neighbours(&self) -> impl Iterator<Item = [usize; 2]> {
        self.springs.iter().map(|spring| spring.ends)
    }

    /// Where `pose` takes each of the key's samples.
    pub fn carry(&self, ink: &SampledKey, pose: &[Moved]) -> Vec<Moved> {
        let turns: Vec<_> = pose.iter().map(Moved::turn).collect();
        let carried = |(sample, &node): (&Sample, &usize)| Moved {
            to: pose[node].to + turns[node].rotate(sample.at - self.rest[node]),
            ..pose[node]
        };
        let still = ink.samples[self.carriers.len()..].iter().map(Moved::nowhere);
        ink.samples.iter().zip(&self.carriers).map(carried).chain(still).collect()
    }
}
