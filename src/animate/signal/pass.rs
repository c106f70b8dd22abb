//! One pass of the beam over a frame's lines, with its points shared among the lines, their corners and the jumps.

use std::collections::BinaryHeap;
use std::f32::consts::TAU;

use glam::{Vec2, Vec3};

use super::deflector::ScanQuality;
use super::{Deflector, LitLine, ScanPoint};
use crate::cel::drawing::simplified;

/// Turns sharper than this, in radians, are corners.
const CORNER: f32 = 0.55;
/// A dim line may stray this far, in the frame's half widths, so that it can be drawn quickly.
const DIM_TOLERANCE: f32 = 0.005;

/// A stretch of line with no corner, and the points of the jump or dwell that comes before it.
struct SmoothRun {
    before: Vec<ScanPoint>,
    points: Vec<Vec2>,
    srgb: Vec3,
    length: f32,
    /// The time that each unit of its length should get, as a share of what a line of full brightness gets.
    weight: f32,
    steps: usize,
}

fn turn(at: &[Vec2]) -> f32 {
    (at[1] - at[0]).angle_to(at[2] - at[1]).abs()
}

impl SmoothRun {
    fn new(before: Vec<ScanPoint>, points: &[Vec2], srgb: Vec3, weight: f32, quality: ScanQuality) -> Self {
        let length: f32 = points.windows(2).map(|ends| ends[0].distance(ends[1])).sum();
        // A step across a vertex cuts it by a quarter of step × turn, and one round a curve by step² / 8 radii.
        let max_step = |at: &[Vec2]| {
            let side = at[0].distance(at[1]).min(at[1].distance(at[2]));
            let cutting = 2.0 * quality.tolerance / turn(at);
            if cutting < side { cutting } else { (2.0 * cutting * side).sqrt().min(cutting) }
        };
        let step = points.windows(3).map(max_step).fold(quality.max_step, f32::min).max(quality.tolerance);
        let steps = ((length / step).ceil() as usize).max(usize::from(length > 0.0));
        Self { before, points: points.into(), srgb, length, weight, steps }
    }

    fn write(&self, spots: &mut Vec<ScanPoint>) {
        spots.extend(&self.before);
        let (mut side, mut passed) = (0, 0.0);
        for step in 1..=self.steps {
            let along = self.length * step as f32 / self.steps as f32;
            let length = |side: usize| self.points[side].distance(self.points[side + 1]);
            while side + 2 < self.points.len() && passed + length(side) < along {
                (passed, side) = (passed + length(side), side + 1);
            }
            let at = self.points[side].lerp(self.points[side + 1], ((along - passed) / length(side)).min(1.0));
            spots.push(ScanPoint { at, srgb: self.srgb });
        }
    }
}

/// The settings of a pass that are the same at every quality.
#[derive(Clone, Copy)]
pub struct PassOptions {
    pub deflector: Deflector,
    /// The frame's width, as a share of its longer side. The tolerance is scaled by it.
    pub width: f32,
    /// The brightness of the brightest line, if lines are dimmed by giving them less time.
    pub brightest: Option<f32>,
}

/// The plan of one pass over a frame's lines, which says how many points each stretch gets.
pub struct ScanPass {
    runs: Vec<SmoothRun>,
    quality: ScanQuality,
    deflector: Deflector,
    /// Where its first line starts, and where its last ends.
    pub ends: [Vec2; 2],
}

impl ScanPass {
    /// Plans a pass over `legs`, in order, with the fewest points that `quality` allows. With no legs it stays at
    /// `rest`.
    pub fn new(
        legs: &[LitLine],
        rest: Vec2,
        PassOptions { deflector, width, brightest }: PassOptions,
        quality: ScanQuality,
    ) -> Self {
        let (mut runs, mut waiting, start) = (Vec::new(), Vec::new(), legs.first().map_or(rest, |leg| leg.points[0]));
        let stay = |spots: &mut Vec<ScanPoint>, at, srgb, count: f32| {
            spots.extend(std::iter::repeat_n(ScanPoint { at, srgb }, count.round() as usize));
        };
        // Where the last line ended, its colour, and its dwell.
        let (mut at, mut srgb, mut dwell) = (start, Vec3::ZERO, 0.0);
        for (index, leg) in legs.iter().enumerate() {
            let weight = brightest.map_or(1.0, |_| leg.srgb.max_element());
            let haste = brightest.unwrap_or(1.0) / weight;
            let own = ScanQuality {
                tolerance: width * (quality.tolerance * haste * haste).min(quality.tolerance.max(DIM_TOLERANCE)),
                max_step: (quality.max_step * haste).min(deflector.top_speed()),
                ..quality
            };
            let points = simplified(&leg.points, own.tolerance / 2.0);
            let jump = deflector.jump(at, points[0], quality);
            if !jump.is_empty() {
                stay(&mut waiting, at, srgb, dwell);
            }
            (srgb, dwell) = (leg.srgb, quality.dwell * weight);
            let settling = if index == 0 {
                dwell.max(1.0)
            } else if jump.is_empty() {
                0.0
            } else {
                dwell
            };
            waiting.extend(jump);
            stay(&mut waiting, points[0], Vec3::ZERO, settling);
            stay(&mut waiting, points[0], srgb, if points.len() == 1 { dwell.max(1.0) } else { dwell / 3.0 });
            let mut first = 0;
            for end in 1..points.len() {
                let angle = points.get(end - 1..end + 2).map(turn);
                if angle.is_none_or(|angle| angle > CORNER || quality.dwell == 0.0) {
                    runs.push(SmoothRun::new(std::mem::take(&mut waiting), &points[first..=end], srgb, weight, own));
                    stay(&mut waiting, points[end], srgb, dwell * angle.unwrap_or(0.0) * 4.0 / TAU);
                    first = end;
                }
            }
            at = points[points.len() - 1];
        }
        stay(&mut waiting, at, srgb, dwell);
        runs.push(SmoothRun::new(waiting, &[], Vec3::ZERO, 0.0, quality));
        Self { runs, quality, deflector, ends: [start, at] }
    }

    /// The points of a jump at this pass's quality.
    pub fn jump(&self, from: Vec2, to: Vec2) -> Vec<ScanPoint> {
        self.deflector.jump(from, to, self.quality)
    }

    /// The number of points that are spent on jumps and dwells.
    pub fn overhead(&self) -> usize {
        self.runs.iter().map(|run| run.before.len()).sum()
    }

    /// The number of points that are spent along lines.
    pub fn steps(&self) -> usize {
        self.runs.iter().map(|run| run.steps).sum()
    }

    /// Gives points one by one to the run whose weighted steps are longest, which evens out the speed. It stops when
    /// there are `steps` in all, or when a weighted step would be shorter than `min_step`.
    pub fn spread(&mut self, steps: usize, min_step: f32) {
        let step = |run: &SmoothRun| (run.weight * run.length.abs() / (run.steps + 1) as f32).to_bits();
        let mut longest = BinaryHeap::from_iter(self.runs.iter().map(step).zip(0..));
        for _ in self.steps()..steps {
            let Some((_, index)) = longest.pop().filter(|(step, _)| f32::from_bits(*step) >= min_step) else { break };
            self.runs[index].steps += 1;
            longest.push((step(&self.runs[index]), index));
        }
    }

    pub fn spots(&self) -> Vec<ScanPoint> {
        let mut spots = Vec::with_capacity(self.overhead() + self.steps());
        self.runs.iter().for_each(|run| run.write(&mut spots));
        spots
    }
}
