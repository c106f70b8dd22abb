//! The knots of all links as one net, in which every knot has a place in both keys and every junction is tied.

use std::ops::Range;

use glam::Vec2;

use super::fronts::Front;
use super::ink::SampledKey;
use super::junctions::Junctions;
use super::level::Displacements;
use super::links::{Link, Places};
use super::nearest::Nearest;
use super::solve::Springs;
use crate::animate::inbetween::similarity::{Similarity, unwind};

/// How strongly a line with no partner is pulled to where the registration puts it, against 1 for keeping its shape. At
/// this strength it bends only over ten knots or more.
const CARRY: f32 = 0.01;
/// How strongly such a line is afterwards pulled to the other key's ink.
const PULL: f32 = 0.02;
/// The number of times that it is pulled, each time to the ink that is then nearest.
const PULL_ROUNDS: usize = 3;

/// A constraint that the knot at the end of a link stays on some place of the net.
#[derive(Clone, Copy, Debug)]
pub struct Tie {
    pub knot: usize,
    /// That place in each key, as a knot's index plus a share of the next step. It may slide from one to the other.
    pub places: [f32; 2],
}

impl Tie {
    /// The knot nearest to its place.
    pub fn host(&self) -> usize {
        self.places[0].midpoint(self.places[1]).round() as usize
    }
}

/// The point at a place between two knots.
pub fn at_place(place: f32, of_knot: impl Fn(usize) -> Vec2) -> Vec2 {
    of_knot(place as usize).lerp(of_knot(place.ceil() as usize), place.fract())
}

/// Replaces the registration's `turns` along a matched line with the angles that the line itself turns. These change
/// smoothly along it, even past half a turn, and each smooth stretch turns the same way round as the registration.
fn follow_turns(ends: &[[Vec2; 2]], turns: &mut [f32]) {
    // A turn is measured over `REACH` knots either way. A step of `BREAK` radians between knots ends a smooth stretch.
    const REACH: usize = 4;
    const BREAK: f32 = 0.7;
    let own = |knot: usize| {
        let around = ends[knot.saturating_sub(REACH)..ends.len().min(knot + REACH + 1)].iter();
        let fit = Similarity::fit(around.map(|&[from, to]| (from, to, 1.0)), Vec2::from_angle(turns[knot]));
        (fit.turn.to_angle(), turns[knot])
    };
    let mut pairs: Vec<_> = (0..ends.len()).map(own).collect();
    for stretch in pairs.chunk_by_mut(|a, b| unwind(b.0 - a.0, 0.0).abs() < BREAK) {
        (1..stretch.len()).for_each(|knot| stretch[knot].0 = unwind(stretch[knot].0, stretch[knot - 1].0));
        let lead = stretch.iter().map(|(own, registered)| own - registered).sum::<f32>() / stretch.len() as f32;
        stretch.iter_mut().for_each(|(own, _)| *own += unwind(lead, 0.0) - lead);
    }
    turns.iter_mut().zip(pairs).for_each(|(turn, (own, _))| *turn = own);
}

/// The knots of all links in one list, with their positions in both keys and the ties between them.
pub struct Net<'a> {
    pub links: &'a [Link],
    /// The range of each link's knots.
    pub ranges: Vec<Range<usize>>,
    /// For each knot, its link.
    pub owners: Vec<usize>,
    /// Each knot's position in each key. In a key that lacks its line, this is where the line is moved to.
    pub ends: Vec<[Vec2; 2]>,
    /// For each knot, how far the drawing round it turns from the first key to the second, in radians.
    pub turns: Vec<f32>,
    pub ties: Vec<Tie>,
    /// For each link, [`Chain::is_edge_of_ink`](super::chain::Chain::is_edge_of_ink). Such a link is not moved alone,
    /// which would thicken the line.
    pub is_edge_of_ink: Vec<bool>,
    /// For each knot with no partner, whether its position in the other key is behind something.
    pub is_covered: Vec<bool>,
    /// The size of the second key divided by that of the first.
    pub growth: f32,
}

impl<'a> Net<'a> {
    pub fn new(
        inks: &[SampledKey; 2],
        motion: &Displacements,
        links: &'a [Link],
        junctions: &[Junctions; 2],
        fronts: &[Front],
    ) -> Self {
        let growth = inks[1].size / inks[0].size;
        let is_edge_of_ink = links.iter().map(|link| link.own_chains(inks).any(|chain| chain.is_edge_of_ink)).collect();
        let mut net = Self {
            links,
            ranges: vec![],
            owners: vec![],
            ends: vec![],
            turns: vec![],
            ties: vec![],
            is_covered: vec![],
            is_edge_of_ink,
            growth,
        };
        for (index, link) in links.iter().enumerate() {
            net.ranges.push(net.ends.len()..net.ends.len() + link.knots.len());
            for knot in &link.knots {
                let sides = [0, 1].map(|key| {
                    let (chain, ink) = (link.chains[key]?, &inks[key]);
                    let (at, sample) = (ink.chains[chain].point(knot[key]), ink.index_at(chain, knot[key]));
                    let moved = motion[key][sample];
                    Some((at, moved.carry(at - ink.samples[sample].at), moved.radians))
                });
                let (ends, turn) = match sides {
                    [Some((from, _, there)), Some((to, _, back))] => ([from, to], there.midpoint(unwind(-back, there))),
                    [Some((from, to, there)), None] => ([from, to], there),
                    [None, side] => side.map(|(to, from, back)| ([from, to], -back)).unwrap_or_default(),
                };
                net.ends.push(ends);
                net.turns.push(turn);
            }
            net.owners.resize(net.ends.len(), index);
            if link.lone_key().is_none() {
                follow_turns(&net.ends[net.ranges[index].clone()], &mut net.turns[net.ranges[index].clone()]);
            }
        }
        net.is_covered = vec![false; net.ends.len()];
        net.tie(inks, junctions);
        (0..2).for_each(|key| net.carry_leftovers(key, &inks[1 - key], fronts));
        net
    }

    /// The knot at one end of a link.
    pub fn end(&self, link: usize, end: usize) -> usize {
        [self.ranges[link].start, self.ranges[link].end - 1][end]
    }

    /// The key that has a knot's line, if only one does.
    pub fn lone_key(&self, knot: usize) -> Option<usize> {
        self.links[self.owners[knot]].lone_key()
    }

    /// Whether two knots are on different links, or far apart on the same one.
    pub fn are_apart(&self, knot: usize, other: usize) -> bool {
        self.owners[other] != self.owners[knot] || other.abs_diff(knot) > 8
    }

    /// The knots that bend when the end of a link is moved, each with its share of the move.
    pub fn behind(&self, end: usize) -> impl Iterator<Item = (usize, f32)> + use<> {
        let range = self.ranges[self.owners[end]].clone();
        let reach = (range.len() - 1).min(10);
        (0..reach).map(move |back| {
            (if end == range.start { end + back } else { end - back }, 1.0 - back as f32 / reach as f32)
        })
    }

    fn tie(&mut self, inks: &[SampledKey; 2], junctions: &[Junctions; 2]) {
        let places = Places::new(inks, self.links);
        for (index, link) in self.links.iter().enumerate() {
            for end in 0..2 {
                let host = |key: usize| {
                    let junction = link.junction(inks, junctions, key, end)?;
                    let (link, place) = places.find(key, junction.host, junction.along)?;
                    Some((link, self.ranges[link].start as f32 + place))
                };
                let places = match (link.attached[end], [0, 1].map(host)) {
                    _ if link.is_loop => (end == 1).then(|| [self.ranges[index].start as f32; 2]),
                    (Some((other, end)), _) => Some([self.end(other, end) as f32; 2]),
                    (_, [Some(from), Some(to)]) if from.0 == to.0 && (from.1 - to.1).abs() < Link::MAX_SLIDE_KNOTS => {
                        Some([from.1, to.1])
                    }
                    (_, [from, to]) => from.or(to).map(|(_, place)| [place; 2]),
                };
                self.ties.extend(places.map(|places| Tie { knot: self.end(index, end), places }));
            }
        }
    }

    /// See [`MatchPlan::confidence`](super::MatchPlan::confidence).
    pub fn confidence(&self) -> f32 {
        // Stretches of this many steps are compared, so that the wobble of a hand does not count.
        const STEPS: usize = 4;
        let (mut sure, mut all) = (f32::MIN_POSITIVE, f32::MIN_POSITIVE);
        for (link, range) in self.links.iter().zip(&self.ranges) {
            for from in (range.start..range.end - 1).step_by(STEPS) {
                let [before, after] =
                    [0, 1].map(|key| self.ends[(from + STEPS).min(range.end - 1)][key] - self.ends[from][key]);
                let lengths = [before.length(), after.length()];
                let length = link.lone_key().map_or(lengths[0] + lengths[1], |key| lengths[key]);
                let slip = (Vec2::from_angle(self.turns[from]) * self.growth).rotate(before).distance(after);
                let strain = slip / (lengths[0] * self.growth).midpoint(lengths[1]).max(1e-6);
                (sure, all) =
                    (sure + f32::from(link.lone_key().is_none()) * length / (1.0 + strain * strain), all + length);
            }
        }
        sure / all
    }

    /// Whether a link is tied at both ends, so that it cannot shorten without leaving a gap in the drawing.
    pub fn is_bridge(&self, link: usize) -> bool {
        (0..2).all(|end| self.ties.binary_search_by_key(&self.end(link, end), |tie| tie.knot).is_ok())
    }

    /// Corrects where the registration takes the lines that only `key` has, so that each keeps its shape and stays
    /// tied. Those that are tied at both ends are then pulled onto the other key's nearest ink, so that they do not
    /// jump far when they change over.
    fn carry_leftovers(&mut self, key: usize, other: &SampledKey, fronts: &[Front]) {
        let sign = 1.0 - 2.0 * key as f32;
        let turns: Vec<_> =
            self.turns.iter().map(|turn| Vec2::from_angle(sign * turn) * self.growth.powf(sign)).collect();
        let own: Vec<_> = (0..self.ends.len()).filter(|&knot| self.lone_key(knot) == Some(key)).collect();
        let ties: Vec<_> = self
            .ties
            .iter()
            .filter(|tie| self.lone_key(tie.knot) == Some(key) && tie.knot != tie.host())
            .copied()
            .collect();
        let mut joins: Vec<_> = ties.iter().map(|tie| (tie.knot, tie.host(), 5.0)).collect();
        joins.extend(
            own.windows(2)
                .filter(|ends| self.owners[ends[0]] == self.owners[ends[1]])
                .map(|ends| (ends[0], ends[1], 1.0)),
        );
        let ink = Nearest::new(other.samples.iter().map(|sample| sample.at));
        for round in 0..=PULL_ROUNDS {
            let (mut homes, mut weights): (Vec<_>, _) =
                (self.ends.iter().map(|ends| [ends[1 - key].as_dvec2()]).collect(), vec![1e3; self.ends.len()]);
            for &knot in &own {
                weights[knot] = f64::from(CARRY);
                if round > 0 {
                    let nearest = ink.one(self.ends[knot][1 - key]).filter(|_| {
                        self.is_bridge(self.owners[knot])
                            && !self.is_covered[knot]
                            && !self.is_edge_of_ink[self.owners[knot]]
                    });
                    weights[knot] = nearest.map_or(1e-3, |_| f64::from(PULL));
                    nearest.into_iter().for_each(|(sample, _)| homes[knot] = [other.samples[sample].at.as_dvec2()]);
                }
            }
            let mut springs = Springs::new(homes, weights);
            for &(from, to, weight) in &joins {
                let [shape, now] = [key, 1 - key].map(|key| self.ends[to][key] - self.ends[from][key]);
                springs.join(from, to, weight, &[if round == 0 { turns[from].rotate(shape) } else { now }.as_dvec2()]);
            }
            let settled = springs.settle();
            own.iter().for_each(|&knot| self.ends[knot][1 - key] = settled[knot][0].as_vec2());
            for &knot in own.iter().filter(|_| round == 0) {
                self.is_covered[knot] =
                    fronts.iter().any(|front| front.key != key && front.polygon.covers(self.ends[knot][front.key]));
            }
        }
        for tie in ties.iter().chain(&ties) {
            let [from, to] = [key, 1 - key].map(|key| at_place(tie.places[0], |knot| self.ends[knot][key]));
            let miss = to + turns[tie.knot].rotate(self.ends[tie.knot][key] - from) - self.ends[tie.knot][1 - key];
            self.behind(tie.knot).for_each(|(knot, share)| self.ends[knot][1 - key] += miss * share);
        }
    }
}
