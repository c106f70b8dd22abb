//! Chooses the order and direction in which the beam draws a frame's lines, to shorten its blanked travel. Each line is
//! one leg of the tour, and so are lines that follow on from one another with no jump.

use glam::{Vec2, Vec3};
use rstar::RTree;
use rstar::primitives::GeomWithData;

/// The last frame's order is kept until its blanked travel is this many times the shortest that can be found.
const REORDER_RATIO: f32 = 1.3;
/// The most legs in a stretch of the tour that [`improve`] tries reversing.
const MAX_TURNED: usize = 200;

/// A line for the beam to draw, in one colour. It has at least one point.
#[derive(Clone, Debug, PartialEq)]
pub struct LitLine {
    pub points: Vec<Vec2>,
    pub srgb: Vec3,
}

/// One way to draw a leg: its direction, and where the beam enters and leaves it.
#[derive(Clone, Copy)]
struct Visit {
    leg: usize,
    is_reversed: bool,
    /// The index of the point at which a closed leg is entered.
    entry: usize,
    ends: [Vec2; 2],
}

impl LitLine {
    fn is_closed(&self) -> bool {
        self.points.len() > 3 && self.points.first() == self.points.last()
    }

    /// The line's ends and the mean of its points, by which it is recognised in the next frame.
    fn marks(&self) -> [f32; 6] {
        let middle = self.points.iter().sum::<Vec2>() / self.points.len() as f32;
        bytemuck::cast([self.points[0], self.points[self.points.len() - 1], middle])
    }

    fn visit(&self, leg: usize, is_reversed: bool, entry: usize) -> Visit {
        let entry = if self.is_closed() { entry } else { 0 };
        let ends = [self.points[entry], self.points[if self.is_closed() { entry } else { self.points.len() - 1 }]];
        Visit { leg, is_reversed, entry, ends: if is_reversed { [ends[1], ends[0]] } else { ends } }
    }

    /// The index of the point of a closed leg for which `cost` is least.
    fn cheapest(&self, cost: impl Fn(Vec2) -> f32) -> usize {
        (0..self.points.len() - 1).min_by_key(|&index| cost(self.points[index]).to_bits()).unwrap_or(0)
    }
}

/// The total length of the jumps from each leg to the next, and from the last back to the first.
fn travel(visits: &[Visit]) -> f32 {
    visits.iter().zip(visits.iter().cycle().skip(1)).map(|(from, to)| from.ends[1].distance(to.ends[0])).sum()
}

/// Makes a tour by always going on to the nearest leg that is left.
fn greedy(legs: &[LitLine]) -> Vec<Visit> {
    let ways_in = |leg: usize| {
        let own = &legs[leg];
        let ways: Vec<_> = match own.is_closed() {
            true => (0..own.points.len() - 1).step_by(own.points.len().div_ceil(8)).map(|at| (false, at)).collect(),
            false => vec![(false, 0), (true, 0)],
        };
        ways.into_iter().map(move |(is_reversed, entry)| {
            GeomWithData::new(own.visit(leg, is_reversed, entry).ends[0].to_array(), (leg, is_reversed, entry))
        })
    };
    let (mut left, mut visits) = (RTree::bulk_load((0..legs.len()).flat_map(ways_in).collect()), Vec::<Visit>::new());
    let mut is_taken = vec![false; legs.len()];
    while let Some(way) = left.pop_nearest_neighbor(visits.last().map_or(Vec2::NEG_ONE, |last| last.ends[1]).to_array())
    {
        let (leg, is_reversed, entry) = way.data;
        if !std::mem::replace(&mut is_taken[leg], true) {
            visits.push(legs[leg].visit(leg, is_reversed, entry));
        }
    }
    visits
}

/// Shortens a tour with one round of Croes's 2-opt, and then picks the best place to enter each closed leg.
fn improve(visits: &mut [Visit], legs: &[LitLine]) {
    let count = visits.len();
    for first in 1..count {
        for last in first..count.min(first + MAX_TURNED) {
            let (before, after) = (visits[first - 1].ends[1], visits[(last + 1) % count].ends[0]);
            let (start, end) = (visits[first].ends[0], visits[last].ends[1]);
            if before.distance(end) + start.distance(after) < before.distance(start) + end.distance(after) - 1e-6 {
                visits[first..=last].reverse();
                for visit in &mut visits[first..=last] {
                    visit.is_reversed ^= true;
                    visit.ends.reverse();
                }
            }
        }
    }
    for index in (0..count).filter(|_| count > 1) {
        let (Visit { leg, is_reversed, .. }, after) = (visits[index], visits[(index + 1) % count].ends[0]);
        if legs[leg].is_closed() {
            let before = visits[(index + count - 1) % count].ends[1];
            let entry = legs[leg].cheapest(|at| at.distance(before) + at.distance(after));
            visits[index] = legs[leg].visit(leg, is_reversed, entry);
        }
    }
}

/// The planner of each frame's order of lines. It remembers the last frame's order, since a picture whose order changes
/// seems to shimmer.
#[derive(Default)]
pub struct Tour {
    last: Vec<(Visit, [f32; 6])>,
}

impl Tour {
    /// The tour in the last frame's order. Each leg takes the place of the old leg with the same index, if
    /// `is_by_number` and there are as many legs as before. Otherwise it takes the place of the nearest old leg.
    fn as_before(&self, legs: &[LitLine], is_by_number: bool) -> Option<Vec<Visit>> {
        let mut places: Vec<_> = self.last.iter().enumerate().map(|(place, (visit, _))| (place, visit.leg)).collect();
        if !is_by_number || legs.len() != self.last.len() {
            let known = self.last.iter().enumerate().map(|(place, (_, marks))| GeomWithData::new(*marks, place));
            let known = RTree::bulk_load(known.collect());
            let place = |(leg, own): (usize, &LitLine)| Some((known.nearest_neighbor(own.marks())?.data, leg));
            places = legs.iter().enumerate().map(place).collect::<Option<_>>()?;
            places.sort_unstable();
        }
        let visit = |(place, leg): (usize, usize)| {
            let (Visit { is_reversed, ends, .. }, _) = self.last[place];
            legs[leg].visit(leg, is_reversed, legs[leg].cheapest(|at| at.distance(ends[0])))
        };
        Some(places.into_iter().map(visit).collect())
    }

    /// The visits that make up this frame's tour.
    fn plan(&mut self, legs: &[LitLine]) -> Vec<Visit> {
        let mut visits = greedy(legs);
        (0..3).for_each(|_| improve(&mut visits, legs));
        if let Some((first, _)) = self.last.first() {
            let apart = |&index: &usize| visits[index].ends[0].distance(first.ends[0]).to_bits();
            let start = (0..visits.len()).min_by_key(apart).unwrap_or(0);
            visits.rotate_left(start);
        }
        let mut old = [true, false].into_iter().filter_map(|is_by_number| self.as_before(legs, is_by_number));
        let visits = old.find(|old| travel(old) <= REORDER_RATIO * travel(&visits) + 0.05).unwrap_or(visits);
        self.last = visits.iter().map(|&visit| (visit, legs[visit.leg].marks())).collect();
        visits
    }

    /// The same lines in the order in which to draw them, each with its points in drawing order too.
    pub fn order(&mut self, lines: &[LitLine]) -> Vec<LitLine> {
        // A trace from sound is one line that is cut wherever its brightness changes, into thousands of pieces.
        let follows_on =
            |a: &LitLine, b: &LitLine| a.points.last() == b.points.first() && !a.is_closed() && !b.is_closed();
        let runs = Vec::from_iter(lines.chunk_by(follows_on));
        let leg = |run: &&[LitLine]| match run {
            [first, .., last] => {
                let marks = [first.points[0], run[run.len() / 2].points[0], last.points[last.points.len() - 1]];
                LitLine { points: marks.into(), srgb: first.srgb }
            }
            _ => run[0].clone(),
        };
        let mut ordered = Vec::with_capacity(lines.len());
        for Visit { leg, is_reversed, entry, .. } in self.plan(&Vec::from_iter(runs.iter().map(leg))) {
            let start = ordered.len();
            ordered.extend(runs[leg].iter().map(|LitLine { points, srgb }| LitLine {
                points: [&points[entry..], &points[1..=entry]].concat(),
                srgb: *srgb,
            }));
            if is_reversed {
                ordered[start..].reverse();
                ordered[start..].iter_mut().for_each(|line| line.points.reverse());
            }
        }
        ordered
    }
}
