//! Lines with no partner ride along with their neighbours.

use std::ops::Range;

use glam::Vec2;

use super::{Contact, Frame, TOUCH, at_place, unwind};
use crate::inbetween::auto::links::Link;
use crate::inbetween::auto::nearest::Nearest;
use crate::inbetween::auto::placement::{Guess, Similarity};
use crate::inbetween::auto::warp::{Anchor, Warp};
use crate::inbetween::auto::whole::Wholes;

/// A closed line with no partner and no more knots than this is carried without bending.
const SMALL_LOOP_KNOTS: usize = 64;

/// Blurs values along a link, over about three knots either way.
fn even_out(mut values: Vec<Vec2>, is_loop: bool) -> Vec<Vec2> {
    let last = values.len() - 1;
    let [before_first, after_last] = if is_loop { [last - 1, 1] } else { [0, last] };
    for _ in 0..20 {
        let beside = |index: usize| {
            values[index.checked_sub(1).unwrap_or(before_first)]
                + values[if index == last { after_last } else { index + 1 }]
        };
        values = (0..=last).map(|index| values[index] / 2.0 + beside(index) / 4.0).collect();
    }
    values
}

/// Gives each point of a line the motion that most of its stretch of the line agrees with, if its
/// own is far from that. Otherwise a line that lies between two parts would be pulled out between them.
fn outvote(expected: &mut [(Vec2, Similarity)], is_loop: bool) {
    // The knots either way that have a vote.
    const REACH: usize = 12;
    // Motions that put a point nearer than this to one place agree.
    const APART: f32 = 0.04;
    let before = expected.to_vec();
    for (knot, (at, motion)) in expected.iter_mut().enumerate() {
        let is_small = is_loop && before.len() <= SMALL_LOOP_KNOTS;
        let around = if is_small {
            &before[..]
        } else {
            &before[knot.saturating_sub(REACH)..before.len().min(knot + REACH + 1)]
        };
        let voters = around.iter().step_by(around.len().div_ceil(8)).map(|(_, motion)| motion);
        let backing = |motion: &Similarity| {
            voters.clone().filter(|other| other.apply(*at).distance(motion.apply(*at)) < APART).count()
        };
        let favourite = voters.clone().max_by_key(|motion| backing(motion));
        *motion = favourite.filter(|favourite| backing(favourite) > backing(motion) + 1).copied().unwrap_or(*motion);
    }
}

/// What `knot` takes of the `misses` at the rooted knots of a line of `count`: a blend of the two either
/// side of it, or past the last, less and less.
fn spread_miss(misses: &[(usize, Vec2)], knot: usize, count: usize, is_loop: bool) -> Vec2 {
    let after = misses.partition_point(|&(root, _)| root < knot);
    let at = |index: usize, laps: f32| {
        misses.get(index).map(|&(root, miss)| (root as f32 + laps * (count - 1) as f32, miss))
    };
    let round = |index: usize, laps: f32| at(index, laps).filter(|_| is_loop);
    let before = at(after.wrapping_sub(1), 0.0).or(round(misses.len().wrapping_sub(1), -1.0));
    match (before, at(after, 0.0).or(round(0, 1.0))) {
        (Some((from, a)), Some((to, b))) => a.lerp(b, (knot as f32 - from) / (to - from).max(1.0)),
        (Some((root, miss)), None) | (None, Some((root, miss))) => {
            miss * (1.0 - (knot as f32 - root).abs() / (count - 1).min(20) as f32).max(0.0)
        }
        (None, None) => Vec2::ZERO,
    }
}

impl Frame<'_> {
    /// Where a line with no partner lies on one that has: at its tips, and wherever it runs along one.
    fn roots(&self, link: &Link, range: Range<usize>, tree: &Nearest, key: usize) -> Vec<Contact> {
        // A knot this near another line lies on it.
        const ALONG: f32 = 0.0015;
        let touches: Vec<_> = range.clone().map(|knot| (knot, self.touched(tree, knot, key))).collect();
        let is_along = |&(knot, place): &(usize, Option<f32>)| {
            place.is_some_and(|place| {
                at_place(place, |knot| self.ends[knot][key], Vec2::lerp).distance(self.ends[knot][key]) < ALONG
            })
        };
        let is_tip = |knot: usize| {
            let end = [range.start, range.end - 1].iter().position(|&tip| tip == knot);
            !link.is_loop && end.is_some_and(|end| link.attached[end] || link.attached == [false; 2])
        };
        let stretches = touches.chunk_by(|a, b| is_along(a) && is_along(b));
        let rooted =
            stretches.flat_map(|stretch| stretch.iter().filter(|(knot, _)| stretch.len() > 3 || is_tip(*knot)));
        rooted.filter_map(|&(knot, place)| Some(Contact { knot, places: [place?; 2] })).collect()
    }

    /// Gives each line with no partner a place in the other key: where its neighbours carry it.
    /// Returns where such lines are rooted.
    pub(super) fn carry_unpaired(&mut self, trees: &[Nearest; 2], limbs: &[Anchor], wholes: &Wholes) -> Vec<Contact> {
        let mut all_roots = Vec::new();
        let is_redrawn = |knot: &usize| {
            self.links[self.owners[*knot]].chains[0].is_some_and(|chain| wholes.redrawn.contains(&chain))
        };
        let (redrawn, steady): (Vec<_>, Vec<_>) = (0..self.paired).step_by(3).partition(is_redrawn);
        let guides = if steady.is_empty() { redrawn } else { steady };
        let warps = [0, 1].map(|key| {
            let sign = if key == 0 { 1.0 } else { -1.0 };
            let anchor = |&knot: &usize| {
                let (from, to) = (self.ends[knot][key], self.ends[knot][1 - key]);
                let turn = Vec2::from_angle(sign * self.turns[knot]) * self.whole.turn.length().powf(sign);
                Anchor { from, motion: Similarity::taking(from, to, turn), weight: 1.0, not_for: None }
            };
            let whole = Similarity { turn: Vec2::X * self.whole.turn.length().powf(sign), shift: Vec2::ZERO };
            let backwards =
                |limb: &Anchor| Anchor { from: limb.motion.apply(limb.from), motion: limb.motion.inverse(), ..*limb };
            // Where a limb lies over the body, the lines left without partners are the limb's.
            let limbs =
                limbs.iter().map(|limb| Anchor { weight: 1.5, ..if key == 0 { *limb } else { backwards(limb) } });
            let loose = limbs.filter(|limb| trees[key].some::<1>(limb.from, TOUCH, |_| true).next().is_none());
            Warp::new(guides.iter().map(anchor).chain(loose).collect(), Guess::of_all(whole))
        });
        for (link, range) in self.links.iter().zip(self.ranges.clone()).filter(|(link, _)| link.chains.contains(&None))
        {
            let key = usize::from(link.chains[0].is_none());
            let mut expected: Vec<_> = self.ends[range.clone()]
                .iter()
                .map(|ends| (ends[key], warps[key].expect(ends[key], None).motion))
                .collect();
            if !limbs.is_empty() {
                outvote(&mut expected, link.is_loop);
            }
            // It rides mostly as one piece, and bends only as much as its neighbours do over a long way.
            let turn = expected.iter().map(|(_, motion)| motion.turn).sum::<Vec2>().normalize_or(Vec2::X)
                * expected[0].1.turn.length();
            let shifts: Vec<_> = expected.iter().map(|(at, motion)| motion.apply(*at) - turn.rotate(*at)).collect();
            let mut shifts = if link.is_loop && shifts.len() <= SMALL_LOOP_KNOTS {
                vec![shifts.iter().sum::<Vec2>() / shifts.len() as f32; shifts.len()]
            } else {
                even_out(shifts, link.is_loop)
            };
            let roots = self.roots(link, range.clone(), &trees[key], key);
            let miss = |root: &Contact| {
                let [from, to] =
                    [key, 1 - key].map(|key| at_place(root.places[0], |knot| self.ends[knot][key], Vec2::lerp));
                (root.knot - range.start, to - turn.rotate(from) - shifts[root.knot - range.start])
            };
            let misses: Vec<_> = roots.iter().map(miss).collect();
            for (knot, shift) in shifts.iter_mut().enumerate() {
                *shift += spread_miss(&misses, knot, link.knots.len(), link.is_loop);
            }
            all_roots.extend(roots);
            self.ends[range.clone()]
                .iter_mut()
                .zip(shifts)
                .for_each(|(ends, shift)| ends[1 - key] = turn.rotate(ends[key]) + shift);
            self.turns[range]
                .fill(unwind(turn.to_angle() * if key == 0 { 1.0 } else { -1.0 }, self.whole.turn.to_angle()));
        }
        all_roots
    }
}
