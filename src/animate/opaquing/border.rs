//! Traces a region's border in any frame, wherever its strokes have moved to.

use glam::Vec2;
use serde::{Deserialize, Serialize};

/// The stretches of stroke round a region's outside or round one of its holes, in order.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Border(pub Vec<BorderEdge>);

/// One stretch of a stroke that is part of a border.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct BorderEdge {
    pub stroke: usize,
    /// Its start and end, as shares of the stroke's length on the key. Round a closed stroke they may pass 0 or 1.
    pub span: [f64; 2],
    /// How far its end is from the start of the next edge, on the key.
    pub gap: f32,
}

/// The polyline that a stroke follows at one instant. A place on it is a point's index plus a share of the next step.
#[derive(Clone, Copy)]
pub struct Course<'a> {
    /// There is at least one point. A closed stroke repeats its first.
    pub points: &'a [Vec2],
    /// For each point, the share of the stroke's length that lies before it on the key.
    pub shares: &'a [f32],
    pub closed: bool,
}

/// A corner slides no further than this many times the distance by which its lines have parted.
const SLIDE_REACH: f32 = 8.0;
/// The cost of sliding a corner by some distance, where leaving its lines that far apart costs 1.
const SLIDE_COST: f32 = 0.02;

/// One segment of a course: the index of its first point, its ends, and its distance along the course from a corner.
struct CourseStep {
    place: i64,
    ends: [Vec2; 2],
    slide: f32,
}

impl Course<'_> {
    fn steps(&self) -> i64 {
        (self.points.len() as i64 - 1).max(1)
    }

    fn vertex(&self, index: i64) -> Vec2 {
        let index = if self.closed { index.rem_euclid(self.steps()) } else { index.max(0) };
        self.points[(index as usize).min(self.points.len() - 1)]
    }

    fn point(&self, place: f64) -> Vec2 {
        let index = place.floor();
        self.vertex(index as i64).lerp(self.vertex(index as i64 + 1), (place - index) as f32)
    }

    fn place(&self, share: f64) -> f64 {
        if self.points.len() < 2 {
            return 0.0;
        }
        let laps = if self.closed { share.floor() } else { 0.0 };
        let share = (share - laps) as f32;
        let after = self.shares.partition_point(|&passed| passed <= share).clamp(1, self.shares.len() - 1);
        let (from, to) = (self.shares[after - 1], self.shares[after]);
        let within = ((share - from) / (to - from).max(f32::MIN_POSITIVE)).clamp(0.0, 1.0);
        laps * self.steps() as f64 + (after - 1) as f64 + f64::from(within)
    }

    /// The steps that are within a distance `reach` of `place` along the course, and no more than `most` steps from it.
    fn around(&self, place: f64, reach: f32, most: i64) -> Vec<CourseStep> {
        let own = if self.closed { place.floor() as i64 } else { (place as i64).min(self.steps() - 1) };
        let step = |place: i64, slide| CourseStep { place, ends: [self.vertex(place), self.vertex(place + 1)], slide };
        let mut steps = vec![step(own, 0.0)];
        for (way, side) in [(-1, 0), (1, 1)] {
            let mut slide = self.point(place).distance(steps[0].ends[side]);
            let places = (1..=most.min(self.steps() / if self.closed { 2 } else { 1 })).map(|by| own + way * by);
            for place in places.take_while(|place| self.closed || (0..self.steps()).contains(place)) {
                if slide > reach {
                    break;
                }
                steps.push(step(place, slide));
                slide += self.vertex(place).distance(self.vertex(place + 1));
            }
        }
        steps
    }
}

/// The shares of the way along two segments at which they are nearest.
fn nearest([a, b]: [Vec2; 2], [c, d]: [Vec2; 2]) -> [f32; 2] {
    let (first, second) = (b - a, d - c);
    let crossing = [(c - a).perp_dot(second), (c - a).perp_dot(first)].map(|area| area / first.perp_dot(second));
    if crossing.iter().all(|share| (0.0..=1.0).contains(share)) {
        return crossing;
    }
    let foot = |point: Vec2, from: Vec2, step: Vec2| {
        ((point - from).dot(step) / step.length_squared().max(f32::MIN_POSITIVE)).clamp(0.0, 1.0)
    };
    let apart = |[s, t]: [f32; 2]| (a + first * s).distance_squared(c + second * t);
    [[0.0, foot(a, c, second)], [1.0, foot(b, c, second)], [foot(c, a, first), 0.0], [foot(d, a, first), 1.0]]
        .into_iter()
        .fold([0.0; 2], |best, other| if apart(other) < apart(best) { other } else { best })
}

/// The places where two courses meet in this frame, given that on the key they met at `places`, `gap` apart. The corner
/// may slide along both of them.
fn corner(courses: [Course; 2], places: [f64; 2], gap: f32, is_one_stroke: bool) -> [f64; 2] {
    let starts = [0, 1].map(|side| courses[side].point(places[side]));
    let parted = starts[0].distance(starts[1]);
    // A stroke meets itself everywhere, so its two stretches are kept apart.
    let (between, lap) = ((places[0] - places[1]).abs(), courses[0].steps() as f64);
    let between = if courses[0].closed { (between % lap).min(lap - between % lap) } else { between };
    let most = if is_one_stroke { between as i64 / 3 } else { i64::MAX };
    if is_one_stroke && between < 3.0 {
        return places;
    }
    let [firsts, seconds] = [0, 1].map(|side| courses[side].around(places[side], SLIDE_REACH * parted, most));
    let circle = |step: &CourseStep| (step.ends[0].midpoint(step.ends[1]), step.ends[0].distance(step.ends[1]) / 2.0);
    let circles: Vec<_> = seconds.iter().map(circle).collect();
    let mut best = (parted, places);
    for first in &firsts {
        let (middle, radius) = circle(first);
        for (second, &(other, other_radius)) in seconds.iter().zip(&circles) {
            let spare = best.0 - SLIDE_COST * (first.slide + second.slide);
            if spare > gap && middle.distance_squared(other) < (spare + radius + other_radius).powi(2) {
                let (steps, shares) = ([first, second], nearest(first.ends, second.ends));
                let at = [0, 1].map(|side| steps[side].ends[0].lerp(steps[side].ends[1], shares[side]));
                let slid: f32 = (0..2).map(|side| steps[side].slide.max(at[side].distance(starts[side]))).sum();
                let cost = at[0].distance(at[1]).max(gap) + SLIDE_COST * slid;
                if cost < best.0 {
                    best = (cost, [0, 1].map(|side| steps[side].place as f64 + f64::from(shares[side])));
                }
            }
        }
    }
    best.1
}

impl Border {
    /// The points of each edge, which make the border's polygon when joined end to end. Lines that have parted by no
    /// more than `slack` still count as meeting.
    pub fn trace<'a>(&self, course: impl Fn(usize) -> Course<'a>, slack: f32) -> Vec<Vec<Vec2>> {
        let edges = &self.0;
        let mut places: Vec<_> =
            edges.iter().map(|edge| edge.span.map(|share| course(edge.stroke).place(share))).collect();
        let (keyed, after) = (places.clone(), |index: usize| (index + 1) % edges.len());
        // The two points of the corner after edge `index`: that edge's end, and the start of the next.
        let tips = |places: &[[f64; 2]], index: usize| {
            [(index, 1), (after(index), 0)].map(|(edge, end)| course(edges[edge].stroke).point(places[edge][end]))
        };
        let parting = |places: &[[f64; 2]], index: usize| {
            let [from, to] = tips(places, index);
            from.distance(to) - edges[index].gap - slack
        };
        let holding: Vec<_> = (0..edges.len()).filter(|&index| parting(&keyed, index) <= 0.0).collect();
        for (index, edge) in edges.iter().enumerate().filter(|(index, _)| holding.binary_search(index).is_err()) {
            let (next, met) = (after(index), [keyed[index][1], keyed[after(index)][0]]);
            let strokes = [edge.stroke, edges[next].stroke];
            let slid = corner(strokes.map(&course), met, edge.gap, strokes[0] == strokes[1]);
            // Lines that have come apart here may still meet at another corner, which is not this one.
            let is_other = |&other: &usize| {
                [edges[after(other)].stroke, edges[other].stroke] == strokes
                    && tips(&keyed, other)[0].distance(course(strokes[1]).point(slid[1]))
                        <= edges[other].gap + 8.0 * slack
            };
            [places[index][1], places[next][0]] = if holding.iter().any(is_other) { met } else { slid };
        }
        // An edge is left out if its line has moved away from both neighbours and the edge has shrunk to nothing.
        let has_left = |index: usize| {
            let [start, end] = [(index + edges.len() - 1) % edges.len(), index];
            let parted = parting(&places, start).min(parting(&places, end));
            let [own, keyed] = [&places, &keyed]
                .map(|places| (places[index][1] - places[index][0]) * (keyed[index][1] - keyed[index][0]).signum());
            parted > 0.0
                && own < keyed / 2.0
                && tips(&places, start)[1].distance(tips(&places, end)[0]) < parted + 8.0 * slack
        };
        let has_left: Vec<_> = (0..edges.len()).map(has_left).collect();
        let points = |(edge, [from, to]): (&BorderEdge, [f64; 2])| {
            let course = course(edge.stroke);
            let inner = from.min(to).floor() as i64 + 1..from.max(to).ceil() as i64;
            let mut points: Vec<_> =
                [course.point(from.min(to))].into_iter().chain(inner.map(|index| course.vertex(index))).collect();
            points.push(course.point(from.max(to)));
            if to < from {
                points.reverse();
            }
            points
        };
        edges
            .iter()
            .zip(places)
            .zip(has_left)
            .map(|(edge, has_left)| if has_left { Vec::new() } else { points(edge) })
            .collect()
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.0[..])
    }
}
