//! One level of the registration: a lattice on each key, equally fine, and how they pull each other into place.
//!
//! Every node of one is compared with every node of the other, and each node's length of line is shared out among its
//! likely partners. Taking the nearest points could send two legs to the same leg. Sharing out (Sinkhorn's scaling)
//! gives each piece of line only about its own length of partners, so the second leg has to look further.

use glam::{Vec2, Vec4};

use super::align::OTHER_LAYER_COST;
use super::guidance::Guidance;
use super::hints::Pin;
use super::ink::{Sample, SampledKey};
use super::lattice::{Lattice, Moved, Pull};

/// The cost of a partner that is not in the same place. It keeps still what need not move.
const INERTIA: f32 = 0.6;
/// A partner at this distance incurs half of [`INERTIA`].
const SAME_PLACE: f32 = 0.03;
/// A fit is judged with a reach of this many node spacings, since no two nodes lie exactly on each other.
const JUDGING_REACH: f32 = 0.9;
/// The odds of having no partner, against about 1 for a line that runs right through the node.
const LONE: f32 = 0.08;
/// The cost of crossing a partner at right angles.
const CROSSING_COST: f32 = 2.5;

/// For each key, where each of its samples or nodes goes in the other.
pub type Displacements = [Vec<Moved>; 2];

/// A lattice on each key, and the fixed costs of pairing their nodes.
pub struct LatticePair<'a> {
    pub inks: &'a [SampledKey<'a>; 2],
    pub lattices: [Lattice; 2],
    /// For each pair of nodes, row by row, the part of their cost that does not depend on the pose. It is kept as the
    /// two numbers of [`Descriptor::compare`](super::ink::Descriptor::compare).
    unlike: [Vec<f32>; 2],
    /// For each pair of nodes, the cost of their distance on the page. It is 0 only for lines in the very same place.
    travel: Vec<f32>,
}

/// A matrix with a row for each node of the first key, which says how likely each node of the second is as its partner.
struct MatchProbabilities {
    values: Vec<f32>,
    columns: usize,
}

impl MatchProbabilities {
    fn rows(&self) -> impl Iterator<Item = &[f32]> {
        self.values.chunks_exact(self.columns)
    }

    /// For each of a key's nodes, the sum of its odds, each times the weight of the other node.
    fn weigh(&self, key: usize, weights: &[f32]) -> Vec<f32> {
        if key == 0 {
            let dot = |row: &[f32]| {
                let ((a, a_rest), (b, b_rest)) = (row.as_chunks(), weights.as_chunks());
                let sums: Vec4 = a.iter().zip(b).map(|(&a, &b)| Vec4::from_array(a) * Vec4::from_array(b)).sum();
                sums.element_sum() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f32>()
            };
            return self.rows().map(dot).collect();
        }
        let mut sums = vec![0.0; self.columns];
        for (row, weight) in self.rows().zip(weights) {
            sums.iter_mut().zip(row).for_each(|(sum, odds)| *sum += odds * weight);
        }
        sums
    }
}

impl<'a> LatticePair<'a> {
    /// Builds both lattices as [`Lattice::of_keys`] does, and compares every pair of their nodes.
    pub fn new(inks: &'a [SampledKey<'a>; 2], finest: f32, max_nodes: usize, guidance: &Guidance) -> Self {
        let lattices = Lattice::of_keys(inks, finest, max_nodes);
        let pairs = lattices[0].samples.iter().flat_map(|&from| lattices[1].samples.iter().map(move |&to| [from, to]));
        let compare = |pair: [usize; 2]| {
            let [a, b] = [0, 1].map(|key| &inks[key].samples[pair[key]]);
            let unlike = inks[0].chains[a.chain].unlikeness(&inks[1].chains[b.chain])
                + OTHER_LAYER_COST * f32::from(a.height != b.height);
            // Near a hint, the hint is a better guide than a line's surroundings, so those count for less.
            let trust = 1.0 - 0.8 * guidance.nearness(0, pair[0]).max(guidance.nearness(1, pair[1])).sqrt();
            let [apart, agreement] = a.descriptor.compare(&b.descriptor).map(|part| trust * part);
            (apart + 2.0 * unlike + guidance.cost(pair), agreement)
        };
        let (apart, agreement) = pairs.clone().map(compare).unzip();
        let distances = pairs.map(|[from, to]| inks[0].samples[from].at.distance(inks[1].samples[to].at));
        let travel = distances.map(|distance| distance / (distance + SAME_PLACE)).collect();
        Self { inks, lattices, unlike: [apart, agreement], travel }
    }

    /// The sample that one of a key's nodes lies on.
    pub fn sample(&self, key: usize, node: usize) -> &Sample {
        &self.inks[key].samples[self.lattices[key].samples[node]]
    }

    /// The distance between nodes, for the larger key.
    pub fn spacing(&self) -> f32 {
        self.lattices[0].spacing / self.inks[0].size
    }

    /// How much larger the other key is than `key`.
    pub fn growth(&self, key: usize) -> f32 {
        self.inks[1 - key].size / self.inks[key].size
    }

    /// The poses of the nodes, given the motion of the samples.
    pub fn poses(&self, motion: &Displacements) -> Displacements {
        [0, 1].map(|key| self.lattices[key].samples.iter().map(|&sample| motion[key][sample]).collect())
    }

    /// The motion of the samples, given the poses of the nodes.
    pub fn motion(&self, poses: &Displacements) -> Displacements {
        [0, 1].map(|key| self.lattices[key].carry(&self.inks[key], &poses[key]))
    }

    /// The coordinates by which one key's nodes are compared: their positions in the first key and in the second, in
    /// `units`, and their headings half way. Each coordinate has its own list, so that the comparison is vectorised.
    fn coordinates(&self, key: usize, pose: &[Moved], units: [f32; 2]) -> [Vec<f32>; 6] {
        let mut lists: [Vec<f32>; 6] = Default::default();
        for (&sample, moved) in self.lattices[key].samples.iter().zip(pose) {
            let Sample { at, heading, .. } = self.inks[key].samples[sample];
            let [first, second] = moved.places(at, key);
            let values = [first / units[0], second / units[1], moved.half_way(heading)].map(<[f32; 2]>::from);
            lists.iter_mut().zip(values.as_flattened()).for_each(|(list, &value)| list.push(value));
        }
        lists
    }

    /// The odds of each pair of nodes, if partners are expected within about `reach`. `inertia` is the cost of moving.
    fn odds(&self, poses: &Displacements, reach: f32, inertia: f32) -> MatchProbabilities {
        let units = self.inks.each_ref().map(|ink| 2.0 * reach * ink.size);
        let [from, to] = [0, 1].map(|key| self.coordinates(key, &poses[key], units));
        let columns = to[0].len();
        let mut values = vec![0.0; from[0].len() * columns];
        for (node, row) in values.chunks_exact_mut(columns).enumerate() {
            let (own, to) = (from.each_ref().map(|list| list[node]), to.each_ref().map(|list| &list[..columns]));
            let [apart, agreement, travel] =
                [&self.unlike[0], &self.unlike[1], &self.travel].map(|all| &all[node * columns..][..columns]);
            for other in 0..columns {
                let away: f32 = (0..4).map(|axis| (own[axis] - to[axis][other]).powi(2)).sum();
                let aligned = own[4] * to[4][other] + own[5] * to[5][other];
                let cost = away + apart[other] + inertia * travel[other] + CROSSING_COST
                    - (agreement[other] + CROSSING_COST * aligned).abs();
                // This is nearly exp(-cost), with a longer tail. It is kept clear of subnormal numbers, which are slow.
                row[other] = (1.0 + cost / 6.0).recip().max(0.01).powi(6);
            }
        }
        MatchProbabilities { values, columns }
    }

    /// How badly the keys lie on each other: 0 if every node has a perfect partner, and 1 if none has any.
    pub fn misfit(&self, poses: &Displacements, has_inertia: bool) -> f32 {
        let fits = self.fits(poses, has_inertia);
        let [from, to] = [0, 1].map(|key| self.lattices[key].mean(fits[key].iter().map(|fit| (1.0 - fit).powi(2))));
        from.midpoint(to)
    }

    /// The mean of the two lattices' [`Lattice::strain`].
    pub fn strain(&self, poses: &Displacements) -> f32 {
        self.lattices[0].strain(&poses[0]).midpoint(self.lattices[1].strain(&poses[1]))
    }

    /// For each node, the odds of its likeliest partner. With `has_inertia`, only one in the same place is perfect.
    pub fn fits(&self, poses: &Displacements, has_inertia: bool) -> [Vec<f32>; 2] {
        let odds = self.odds(poses, JUDGING_REACH * self.spacing(), INERTIA * f32::from(has_inertia));
        let mut likeliest = [Vec::new(), vec![0.0_f32; odds.columns]];
        for row in odds.rows() {
            likeliest[0].push(row.iter().copied().fold(0.0, f32::max));
            likeliest[1].iter_mut().zip(row).for_each(|(most, &odds)| *most = most.max(odds));
        }
        likeliest
    }

    /// Each node's pull towards the weighted mean of its likely partners, which are expected within about `reach`.
    pub fn pulls(&self, poses: &Displacements, reach: f32) -> [Vec<Pull>; 2] {
        // More rounds of Sinkhorn's scaling would insist that the keys have the same amount of line everywhere.
        const ROUNDS: usize = 3;
        let odds = self.odds(poses, reach, INERTIA);
        let lengths: [Vec<f32>; 2] = [0, 1].map(|key| {
            self.lattices[key].lengths.iter().map(|length| length / (2.0 * reach * self.inks[key].size)).collect()
        });
        let mut offers = lengths.clone();
        for _ in 0..ROUNDS {
            for (key, totals) in [0, 1].map(|key| odds.weigh(key, &offers[1 - key])).into_iter().enumerate() {
                for ((offer, length), total) in offers[key].iter_mut().zip(&lengths[key]).zip(totals) {
                    *offer = (*offer * length / (total + LONE)).sqrt();
                }
            }
        }
        [0, 1].map(|key| {
            let offered = offers[1 - key].iter().zip(&self.lattices[1 - key].rest);
            let [totals, xs, ys] = [|_| 1.0, |at: Vec2| at.x, |at: Vec2| at.y]
                .map(|part| odds.weigh(key, &offered.clone().map(|(offer, &at)| offer * part(at)).collect::<Vec<_>>()));
            let pull = |(node, length): (usize, &f32)| {
                (Vec2::new(xs[node], ys[node]) / totals[node], length * totals[node] / (totals[node] + LONE))
            };
            self.lattices[key].lengths.iter().enumerate().map(pull).collect()
        })
    }

    /// Bends both lattices to follow `pulls` and, more strongly, `pins`. See [`Lattice::relax`] for `rigid`.
    pub fn relax(&self, poses: &mut Displacements, mut pulls: [Vec<Pull>; 2], rigid: f32, pins: &[Pin]) {
        for (key, (ink, lattice)) in self.inks.iter().zip(&self.lattices).enumerate() {
            Lattice::shift(&mut poses[key], &pulls[key]);
            for pin in pins {
                // A pin pulls ten times as hard as all the line within the distance over which the lattice is stiff.
                let (node, weight) = (lattice.carriers[pin.sample(ink, key)], 10.0 * rigid * ink.size);
                let target = pin.points[1 - key] - poses[key][node].turn().rotate(pin.points[key] - lattice.rest[node]);
                let (old, old_weight) = pulls[key][node];
                pulls[key][node] = (old.lerp(target, weight / (weight + old_weight)), weight + old_weight);
            }
            lattice.relax(&mut poses[key], &pulls[key], rigid * ink.size, self.growth(key));
        }
    }
}
