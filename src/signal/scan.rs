//! Sharing a frame's points among its lines, their corners and the jumps between them.

use std::collections::BinaryHeap;
use std::f32::consts::TAU;

use glam::{Vec2, Vec3};

use super::{Leg, Spot, Tour};
use crate::drawing::simplified;

/// A lit beam never moves more slowly than this in a second. Spare points are blanked.
const LEAST_SPEED: f32 = 8.0;
/// The longest that a lit beam stays in one place, lest it burn.
const MOST_DWELL_SECONDS: f64 = 5e-4;
/// Ends that are nearer than this are joined without a jump.
const TOUCHING: f32 = 2e-4;
/// Turns sharper than this, in radians, are corners.
const CORNER: f32 = 0.55;

/// What moves the beam.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Deflector {
    /// Plates, driven by sound. They have no mass, but a sudden jump would ring.
    Plates,
    Mirrors,
}

/// How much care a pass is made with. Counts are of points.
#[derive(Clone, Copy)]
struct Care {
    tolerance: f32,
    most_step: f32,
    /// At a right angle, and at each end of a jump. With none, every turn of a line has a point on it instead.
    dwell: f32,
    /// A jump takes the first of these, and the second times the root of its length.
    jump: [f32; 2],
}

impl Deflector {
    /// From the best down to the least that still keeps a line within 0.4% of the frame's width.
    fn cares(self) -> &'static [Care] {
        match self {
            Self::Plates => &[
                Care { tolerance: 0.001, most_step: 0.015, dwell: 2.0, jump: [2.0, 4.0] },
                Care { tolerance: 0.002, most_step: 0.03, dwell: 1.0, jump: [2.0, 4.0] },
                Care { tolerance: 0.005, most_step: 0.06, dwell: 0.5, jump: [1.0, 4.0] },
            ],
            Self::Mirrors => &[
                Care { tolerance: 0.001, most_step: 0.03, dwell: 3.0, jump: [2.0, 10.0] },
                Care { tolerance: 0.002, most_step: 0.05, dwell: 2.0, jump: [1.0, 6.0] },
                Care { tolerance: 0.004, most_step: 0.1, dwell: 1.0, jump: [0.0, 3.0] },
                Care { tolerance: 0.014, most_step: 0.15, dwell: 0.0, jump: [0.0, 2.5] },
            ],
        }
    }

    /// The passes a second that are made if there is time for them.
    fn steady_hz(self) -> f64 {
        match self {
            Self::Plates => 48.0,
            Self::Mirrors => Scan::FLICKER_HZ,
        }
    }
}

/// A stretch of line with no corner, and what comes before it.
struct Run {
    before: Vec<Spot>,
    points: Vec<Vec2>,
    srgb: Vec3,
    length: f32,
    steps: usize,
}

/// One trip round a frame's lines, which ends where it began.
struct Pass(Vec<Run>);

fn turn(at: &[Vec2]) -> f32 {
    (at[1] - at[0]).angle_to(at[2] - at[1]).abs()
}

impl Run {
    fn new(before: Vec<Spot>, points: &[Vec2], srgb: Vec3, care: Care) -> Self {
        let length: f32 = points.windows(2).map(|ends| ends[0].distance(ends[1])).sum();
        // A step across a vertex cuts it by a quarter of step × turn, and one round a curve by step² / 8 radii.
        let most_step = |at: &[Vec2]| {
            let side = at[0].distance(at[1]).min(at[1].distance(at[2]));
            let cutting = 2.0 * care.tolerance / turn(at);
            if cutting < side { cutting } else { (2.0 * cutting * side).sqrt().min(cutting) }
        };
        let step = points.windows(3).map(most_step).fold(care.most_step, f32::min).max(care.tolerance);
        let steps = ((length / step).ceil() as usize).max(usize::from(length > 0.0));
        Self { before, points: points.into(), srgb, length, steps }
    }

    fn write(&self, spots: &mut Vec<Spot>) {
        spots.extend(&self.before);
        let (mut side, mut passed) = (0, 0.0);
        for step in 1..=self.steps {
            let along = self.length * step as f32 / self.steps as f32;
            let length = |side: usize| self.points[side].distance(self.points[side + 1]);
            while side + 2 < self.points.len() && passed + length(side) < along {
                (passed, side) = (passed + length(side), side + 1);
            }
            let at = self.points[side].lerp(self.points[side + 1], ((along - passed) / length(side)).min(1.0));
            spots.push(Spot { at, srgb: self.srgb });
        }
    }
}

impl Pass {
    fn new(legs: &[Leg], care: Care) -> Self {
        let (mut runs, mut rest) = (Vec::new(), Vec::new());
        let stay = |spots: &mut Vec<Spot>, at, srgb, count: f32| {
            spots.extend(std::iter::repeat_n(Spot { at, srgb }, count.round() as usize));
        };
        for (index, (leg, last)) in legs.iter().zip(legs.iter().cycle().skip(legs.len().saturating_sub(1))).enumerate()
        {
            let (points, from) = (simplified(&leg.points, care.tolerance / 2.0), last.points[last.points.len() - 1]);
            let (start, apart) = (points[0], from.distance(points[0]));
            if apart > TOUCHING {
                stay(&mut rest, from, last.srgb, if index > 0 { care.dwell } else { 0.0 });
                let count = (care.jump[0] + care.jump[1] * apart.sqrt()).ceil().max(1.0);
                let eased = |step: usize| step as f32 / count - (TAU * step as f32 / count).sin() / TAU;
                rest.extend((1..=count as usize).map(|step| Spot::blanked(from.lerp(start, eased(step)))));
                stay(&mut rest, start, Vec3::ZERO, care.dwell);
            } else if index == 0 {
                // The beam may come from anywhere.
                stay(&mut rest, start, Vec3::ZERO, 1.0);
            }
            stay(&mut rest, start, leg.srgb, if points.len() == 1 { care.dwell.max(1.0) } else { care.dwell / 3.0 });
            let mut first = 0;
            for end in 1..points.len() {
                let angle = points.get(end - 1..end + 2).map(turn);
                if angle.is_none_or(|angle| angle > CORNER || care.dwell == 0.0) {
                    runs.push(Run::new(std::mem::take(&mut rest), &points[first..=end], leg.srgb, care));
                    stay(&mut rest, points[end], leg.srgb, care.dwell * angle.unwrap_or(0.0) * 4.0 / TAU);
                    first = end;
                }
            }
        }
        legs.last()
            .into_iter()
            .for_each(|last| stay(&mut rest, last.points[last.points.len() - 1], last.srgb, care.dwell));
        runs.push(Run::new(rest, &[], Vec3::ZERO, care));
        Self(runs)
    }

    fn count(&self) -> usize {
        self.0.iter().map(|run| run.before.len() + run.steps).sum()
    }

    /// Gives spare points one by one to the run whose steps are longest, which evens out the speed.
    fn spread(&mut self, count: usize, least_step: f32) {
        let step = |run: &Run| (run.length.abs() / (run.steps + 1) as f32).to_bits();
        let mut longest = BinaryHeap::from_iter(self.0.iter().map(step).zip(0..));
        for _ in self.count()..count {
            let Some((_, index)) = longest.pop().filter(|(step, _)| f32::from_bits(*step) >= least_step) else { break };
            self.0[index].steps += 1;
            longest.push((step(&self.0[index]), index));
        }
    }
}

/// A frame as points.
pub struct Scan {
    /// As many as were asked for, or more if its lines cannot be drawn with so few.
    pub spots: Vec<Spot>,
    /// How often its lines are gone over. An empty frame has none.
    pub refresh_hz: Option<f64>,
}

impl Scan {
    /// A picture that is drawn less often than this in a second flickers.
    pub const FLICKER_HZ: f64 = 20.0;
}

/// Turns the lines of each frame in turn into points for one device.
pub struct Scanner {
    deflector: Deflector,
    /// Points a second.
    pub pps: f64,
    /// The frame's, as a share of its longer side.
    width: f32,
    has_blanking: bool,
    tour: Tour,
}

impl Scanner {
    pub fn new(deflector: Deflector, pps: f64, has_blanking: bool) -> Self {
        Self { deflector, pps, width: 1.0, has_blanking, tour: Tour::default() }
    }

    /// From now on its frames have this size. Lines are kept within a share of the width, so a tall frame needs more care.
    pub fn fit(&mut self, [width, height]: [u32; 2]) {
        self.width = (f64::from(width) / f64::from(height)).min(1.0) as f32;
    }

    /// `count` points, or more, that go over `legs` a whole number of times.
    pub fn scan(&mut self, legs: &[Leg], count: usize) -> Scan {
        let cares = self.deflector.cares().iter().map(|&care| Care { tolerance: care.tolerance * self.width, ..care });
        let (legs, count, cares) = (self.tour.order(legs), count.max(1), Vec::from_iter(cares));
        let mut pass = Pass::new(&legs, cares[0]);
        let most_passes = (self.deflector.steady_hz() * count as f64 / self.pps - 0.01).ceil().max(1.0) as usize;
        // With no blanking, a small picture is gone over again in place of resting.
        let slowest = pass.0.iter().map(|run| run.length).sum::<f32>() * self.pps as f32 / LEAST_SPEED;
        let filling = if self.has_blanking || slowest < 8.0 { 1 } else { count.div_ceil(slowest as usize) };
        let passes = (count / pass.count().max(1)).clamp(1, most_passes.max(filling));
        for &care in &cares[1..] {
            if pass.count() > count {
                pass = Pass::new(&legs, care);
            }
        }
        let mut spots = Vec::with_capacity(count);
        // The passes grow, so each is made from the one before.
        for number in (0..passes).rev() {
            let (share, start) = ((count + passes - 1 - number) / passes, spots.len());
            pass.spread(share, LEAST_SPEED / self.pps as f32);
            pass.0.iter().for_each(|run| run.write(&mut spots));
            self.idle((start + share).saturating_sub(spots.len()), &mut spots);
        }
        self.cap_dwell(&mut spots);
        Scan { refresh_hz: (!legs.is_empty()).then_some(self.pps * passes as f64 / spots.len() as f64), spots }
    }

    /// However many lines crowd into one place, the beam is lit there for only so long at a time.
    fn cap_dwell(&self, spots: &mut [Spot]) {
        // Spots this near each other, in full scales, are in one place.
        const PLACE: f32 = 0.002;
        let (most, mut place, mut count) = ((MOST_DWELL_SECONDS * self.pps).max(8.0) as usize, Vec2::INFINITY, 0);
        for spot in spots.iter_mut().filter(|spot| spot.is_lit()) {
            (place, count) = if spot.at.distance(place) < PLACE { (place, count + 1) } else { (spot.at, 1) };
            if count > most {
                *spot = Spot::blanked(if self.has_blanking {
                    spot.at
                } else {
                    Vec2::new((count as f32 / 8.0).sin(), -1.0)
                });
            }
        }
    }

    /// With no blanking, the beam is kept moving along the very bottom, which is outside a wide frame.
    fn idle(&self, count: usize, spots: &mut Vec<Spot>) {
        let (at, laps) =
            (spots.last().map_or(Vec2::ZERO, |last| last.at), (count as f32 * 200.0 / self.pps as f32).ceil());
        let swept = |step: usize| Vec2::new((TAU * laps * step as f32 / count as f32).sin(), -1.0);
        spots.extend((0..count).map(|step| Spot::blanked(if self.has_blanking { at } else { swept(step) })));
    }
}

impl Scan {
    /// As `count` samples of sound that last as long.
    pub fn samples(&self, count: usize) -> impl Iterator<Item = Vec3> {
        (1..=count).map(move |sample| {
            let (whole, part) = ((sample * self.spots.len()).div_ceil(count) - 1, sample * self.spots.len() % count);
            let (from, to) = (self.spots[whole.saturating_sub(1)], self.spots[whole]);
            Spot { at: if part == 0 { to.at } else { from.at.lerp(to.at, part as f32 / count as f32) }, ..to }.sample()
        })
    }
}
