//! The poses between the keys.
//!
//! Each short piece of line should turn at an even rate and change its length evenly (Sederberg's
//! intrinsic blend), and so should the gap to a neighbour that moves with it. Those wishes clash
//! round loops, so the points go where they are best met (as in Alexa's as-rigid-as-possible
//! blend). Moving points on paths of their own, straight or spiral, would not keep lengths.

mod carry;

use std::f32::consts::{PI, TAU};
use std::ops::Range;

use glam::Vec2;

use super::chains::Chain;
use super::links::Link;
use super::nearest::Nearest;
use super::placement::Similarity;
use super::solve::{Between, Springs};
use super::warp::{Anchor, local_motion};
use super::whole::Wholes;
use crate::drawing::Polyline;
use crate::inbetween::tween::CURVED_POSES;

/// Lines this close are touching.
const TOUCH: f32 = 0.005;

/// One of a link's knots.
#[derive(Clone, Copy, Debug)]
pub struct Knot {
    pub poses: [Vec2; CURVED_POSES],
    /// How far the line round it turns from key to key.
    pub turn_radians: f32,
    /// For a line with no partner: whether it touches one that has.
    pub is_root: bool,
}

pub fn progress(pose: usize) -> f32 {
    pose as f32 / (CURVED_POSES - 1) as f32
}

/// A vector at `t` of its way from `from` to `to`, blended in a frame that turns by `radians`.
pub fn swing([from, to]: [Vec2; 2], radians: f32, t: f32) -> Vec2 {
    Vec2::from_angle(radians * t).rotate(from.lerp(Vec2::from_angle(-radians).rotate(to), t))
}

/// The same angle, within half a turn of `near`.
fn unwind(radians: f32, near: f32) -> f32 {
    radians - ((radians - near) / TAU).round() * TAU
}

/// Makes a line's turns change smoothly along it, even past half a turn, with each smooth stretch
/// as near to `near` as it can be.
fn unwind_along(turns: &mut [f32], near: f32) {
    for stretch in turns.chunk_by_mut(|a, b| unwind(b - a, 0.0).abs() < 0.7) {
        (1..stretch.len()).for_each(|knot| stretch[knot] = unwind(stretch[knot], stretch[knot - 1]));
        let mean = stretch.iter().sum::<f32>() / stretch.len() as f32;
        stretch.iter_mut().for_each(|turn| *turn += unwind(mean, near) - mean);
    }
}

/// A vector that turns evenly, the way round that is nearer `near`, and changes its length evenly.
/// One that nearly doubles back has no right way round, so it shrinks through the middle.
fn sweep(ends: [Vec2; 2], near: f32) -> Between {
    let own = unwind(ends[0].perp_dot(ends[1]).atan2(ends[0].dot(ends[1])), near) - near;
    // Nor has one that starts or ends with no length.
    let own = if ends[0].length().min(ends[1].length()) < 1e-5 { 0.0 } else { own };
    let radians = near + own * ((PI - own.abs()) / (0.3 * PI)).min(1.0);
    std::array::from_fn(|pose| swing(ends, radians, progress(pose + 1)).as_dvec2())
}

/// Every link's knots, end to end.
struct Frame<'a> {
    links: &'a [Link],
    ranges: Vec<Range<usize>>,
    /// Each knot's link, its place in both keys, and how far the line round it turns.
    owners: Vec<usize>,
    ends: Vec<[Vec2; 2]>,
    turns: Vec<f32>,
    /// The knots of links that both keys have, which come first.
    paired: usize,
    whole: Similarity,
}

/// Where one link's end lies on another link: at a knot's index plus a share of the next step.
#[derive(Clone, Copy)]
struct Contact {
    knot: usize,
    places: [f32; 2],
}

fn at_place<T>(place: f32, of_knot: impl Fn(usize) -> T, mix: impl Fn(T, T, f32) -> T) -> T {
    mix(of_knot(place as usize), of_knot(place.ceil() as usize), place.fract())
}

impl<'a> Frame<'a> {
    fn new(chains: &[Vec<Chain>; 2], links: &'a [Link]) -> Self {
        let (mut ranges, mut owners, mut ends) = (Vec::new(), Vec::new(), Vec::new());
        for (index, link) in links.iter().enumerate() {
            ranges.push(ends.len()..ends.len() + link.knots.len());
            ends.extend(link.knots.iter().map(|knot| {
                [0, 1].map(|key| link.chains[key].map_or(Vec2::ZERO, |chain| chains[key][chain].point(knot[key])))
            }));
            owners.resize(ends.len(), index);
        }
        let paired = owners.partition_point(|&link| !links[link].chains.contains(&None));
        let mut whole = Similarity::fit(ends[..paired].iter().map(|&[from, to]| (from, to, 1.0)), Vec2::X);
        whole.turn = whole.turn.normalize_or(Vec2::X) * whole.turn.length().clamp(0.1, 10.0);
        let mut turns = vec![0.0; ends.len()];
        for range in ranges.iter().filter(|range| range.start < paired) {
            let own = |knot: usize| local_motion(&ends[range.clone()], knot, whole.turn).turn.to_angle();
            turns[range.clone()].iter_mut().enumerate().for_each(|(knot, turn)| *turn = own(knot));
            unwind_along(&mut turns[range.clone()], whole.turn.to_angle());
        }
        Self { links, ranges, owners, ends, turns, paired, whole }
    }

    fn step(&self, from: usize, to: usize) -> [Vec2; 2] {
        [0, 1].map(|key| self.ends[to][key] - self.ends[from][key])
    }

    /// The place on a paired link that `knot` touches in one key, other than its own stretch of line.
    fn touched(&self, tree: &Nearest, knot: usize, key: usize) -> Option<f32> {
        let is_other = |other: usize| self.owners[other] != self.owners[knot] || other.abs_diff(knot) > 6;
        let on_line = |(other, _): (usize, f32)| {
            let range = &self.ranges[self.owners[other]];
            let steps = other.saturating_sub(1).max(range.start)..(other + 1).min(range.end - 1);
            steps.map(|start| {
                let (share, miss) =
                    Polyline::new(vec![self.ends[start][key], self.ends[start + 1][key]]).nearest(self.ends[knot][key]);
                (start as f32 + share as f32, miss)
            })
        };
        let nearest =
            tree.some::<4>(self.ends[knot][key], 0.06, is_other).flat_map(on_line).min_by(|a, b| a.1.total_cmp(&b.1));
        nearest.filter(|(_, miss)| *miss < TOUCH).map(|(place, _)| place)
    }

    /// The ends of paired links that touch the same stretch of line in both keys.
    fn contacts(&self, trees: &[Nearest; 2]) -> Vec<Contact> {
        // An end that slides further along its host is touching it only by chance.
        const MOST_SLIDE_KNOTS: f32 = 8.0;
        let open =
            self.links.iter().zip(&self.ranges).filter(|(link, range)| !link.is_loop && range.start < self.paired);
        let contact = |knot: usize| {
            let places = [self.touched(&trees[0], knot, 0)?, self.touched(&trees[1], knot, 1)?];
            let is_same = self.owners[places[0] as usize] == self.owners[places[1] as usize]
                && (places[0] - places[1]).abs() < MOST_SLIDE_KNOTS;
            is_same.then_some(Contact { knot, places })
        };
        open.flat_map(|(_, range)| [range.start, range.end - 1]).filter_map(contact).collect()
    }

    /// Each point's path if nothing else has a say: straight, or round with the whole drawing if
    /// that is what moves it. A point that is in the same place in both keys stays there.
    fn homes(&self) -> Springs {
        // So weak that it only settles where a loose part goes as a whole.
        const LOOSE: f64 = 1e-4;
        let paired = &self.ends[..self.paired];
        let centres = [0, 1].map(|key| paired.iter().map(|ends| ends[key]).sum::<Vec2>() / paired.len().max(1) as f32);
        let misfit = |turn: Vec2| {
            paired
                .iter()
                .map(|[from, to]| turn.rotate(*from - centres[0]).distance_squared(*to - centres[1]))
                .sum::<f32>()
        };
        let explained = 1.0 - misfit(self.whole.turn) / misfit(Vec2::X * self.whole.turn.length()).max(1e-12);
        let radians = self.whole.turn.to_angle() * ((explained - 0.5) / 0.3).clamp(0.0, 1.0);
        let home = |&[from, to]: &[Vec2; 2]| {
            let stillness = (-(from.distance(to) / 0.003).powi(2)).exp();
            let at = |t: f32| {
                (centres[0].lerp(centres[1], t) + swing([from - centres[0], to - centres[1]], radians, t))
                    .lerp(from.lerp(to, t), stillness)
            };
            (std::array::from_fn(|pose| at(progress(pose + 1)).as_dvec2()), LOOSE + f64::from(stillness))
        };
        let (homes, weights) = self.ends.iter().map(home).unzip();
        Springs::new(homes, weights)
    }

    fn springs(&self, trees: &[Nearest; 2], contacts: &[Contact]) -> Springs {
        let mut springs = self.homes();
        let mut join = |from: usize, to: usize, weight: f32| {
            springs.join(
                from,
                to,
                weight.into(),
                &sweep(self.step(from, to), self.turns[from].midpoint(unwind(self.turns[to], self.turns[from]))),
            );
        };
        for (link, range) in self.links.iter().zip(&self.ranges) {
            (range.start..range.end - 1).for_each(|knot| join(knot, knot + 1, 1.0));
            if link.is_loop {
                join(range.end - 1, range.start, 4.0);
            }
        }
        for contact in contacts {
            join(contact.knot, contact.places[0].midpoint(contact.places[1]).round() as usize, 2.0);
        }
        // Neighbours hold together as far as the gap between them turns as they both do.
        for (knot, key) in (0..self.ends.len()).zip([0, 1].into_iter().cycle()) {
            let is_other = |other: usize| self.owners[other] != self.owners[knot] || other.abs_diff(knot) > 8;
            for (other, gap) in trees[key].some::<2>(self.ends[knot][key], 0.25, is_other) {
                let [before, after] = self.step(knot, other);
                let slip = |knot: usize| {
                    (Vec2::from_angle(self.turns[knot]) * self.whole.turn.length()).rotate(before).distance(after)
                };
                let strain = slip(knot).min(slip(other)) / (0.3 * gap + 0.004);
                let weight = 0.15 * (-strain * strain).exp() / (1.0 + gap / 0.02).powi(2);
                if weight > 1e-5 {
                    join(knot, other, weight);
                }
            }
        }
        springs
    }

    /// Brings an end exactly onto the line that it touches, bending the knots behind it.
    fn mend(&self, knots: &mut [Knot], Contact { knot, places }: Contact) {
        let range = &self.ranges[self.owners[knot]];
        let reach = if knot == range.start || knot == range.end - 1 { (range.len() - 1).min(10) } else { 1 };
        let on_host = |knots: &[Knot], pose: usize| {
            at_place(places[0] + (places[1] - places[0]) * progress(pose), |host| knots[host].poses[pose], Vec2::lerp)
        };
        let offsets = [0, CURVED_POSES - 1].map(|pose| knots[knot].poses[pose] - on_host(knots, pose));
        for pose in 1..CURVED_POSES - 1 {
            let miss =
                on_host(knots, pose) + swing(offsets, self.turns[knot], progress(pose)) - knots[knot].poses[pose];
            for back in 0..reach {
                knots[if knot == range.start { knot + back } else { knot - back }].poses[pose] +=
                    miss * (1.0 - back as f32 / reach as f32);
            }
        }
    }
}

/// Each link's knots, in every pose.
pub fn pose(chains: &[Vec<Chain>; 2], links: &[Link], limbs: &[Anchor], wholes: &Wholes) -> Vec<Vec<Knot>> {
    let mut frame = Frame::new(chains, links);
    let trees = [0, 1].map(|key| Nearest::new(frame.ends[..frame.paired].iter().map(|ends| ends[key])));
    let contacts = [frame.contacts(&trees), frame.carry_unpaired(&trees, limbs, wholes)].concat();
    let between = frame.springs(&trees, &contacts).settle();
    let knot = |index: usize| {
        let mut poses = [frame.ends[index][1]; CURVED_POSES];
        poses[0] = frame.ends[index][0];
        if poses[0].distance(poses[1]) > 1e-5 {
            poses[1..].iter_mut().zip(between[index]).for_each(|(pose, between)| *pose = between.as_vec2());
        }
        Knot { poses, turn_radians: frame.turns[index], is_root: false }
    };
    let mut knots: Vec<_> = (0..frame.ends.len()).map(knot).collect();
    for (_, range) in links.iter().zip(&frame.ranges).filter(|(link, _)| link.is_loop) {
        frame.mend(&mut knots, Contact { knot: range.end - 1, places: [range.start as f32; 2] });
    }
    // Mending one end can move the line that another touches.
    contacts.iter().chain(&contacts).for_each(|&contact| frame.mend(&mut knots, contact));
    contacts.iter().for_each(|contact| knots[contact.knot].is_root = true);
    frame.ranges.iter().map(|range| knots[range.clone()].to_vec()).collect()
}
