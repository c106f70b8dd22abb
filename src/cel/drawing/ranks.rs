//! Which points of a drawing matter most, so that it can be cut down to any number of them.
//!
//! Douglas and Peucker's splitting is run to the end once, and each point records the error that leaving it out would
//! cause. Any level of detail is then a filter on that error, and a coarser level is a subset of a finer one. The error
//! is the worst over several poses of the same points, so a point is dropped from every pose or from none, and matched
//! points stay matched.

use std::ops::Range;

use glam::Vec2;

use super::bounds;

/// An error on a logarithmic scale: its eighths of an octave above one drawing unit, multiplied by [`TIES`].
pub type ErrorStep = i32;

const STEPS_PER_OCTAVE: f64 = 8.0;
/// Points with similar errors are spread over this many steps, so that hatching thins out and does not vanish at once.
const TIES: ErrorStep = 64;
const MIN_STEP: ErrorStep = -320 * TIES;
/// The error of a point at a right-angled corner is multiplied by this.
const CORNER_WEIGHT: f32 = 3.0;
/// Losing a whole line counts as an error of this share of its size, plus `MIN_LINE` of the drawing's size.
const LOST_LINE: f32 = 0.35;
const MIN_LINE: f32 = 0.005;
/// Past this depth of recursion a line is split near its middle, so that a spiral does not take quadratic time.
const DEEPEST: u32 = 24;

/// The error step at which each point of a drawing can be dropped.
#[derive(Clone, Debug)]
pub struct Ranks {
    /// The step of each point. A point is kept at any step below its own.
    steps: Vec<ErrorStep>,
    /// The coarsest step that keeps every line.
    pub sparing: ErrorStep,
    /// The steps at which points are dropped, in rising order, each with the number of points that are left.
    counts: Vec<(ErrorStep, usize)>,
    /// The corners of the box round every pose.
    pub bounds: [Vec2; 2],
}

/// The coarsest step whose error is no more than `error`.
pub fn step_within(error: f64) -> ErrorStep {
    ((error.log2() * STEPS_PER_OCTAVE).floor().clamp(-1e4, 1e4) as ErrorStep * TIES + TIES - 1).max(MIN_STEP)
}

/// The few points that keep a line within `tolerance`.
pub fn simplified(points: &[Vec2], tolerance: f32) -> Vec<Vec2> {
    let ranks = Ranks::new(&[points], std::iter::once(0..points.len()));
    let mut kept = ranks.keep(step_within(tolerance.into()).min(ranks.sparing), points);
    kept.dedup();
    kept
}

/// Fills `weights` with the factor for each point's squared error, which is larger at corners.
fn weights(poses: &[&[Vec2]], line: Range<usize>, weights: &mut Vec<f32>) {
    weights.clear();
    weights.resize(line.len(), 1.0);
    for pose in [poses[0], poses[poses.len() - 1]] {
        for (weight, at) in weights[1..].iter_mut().zip(pose[line.clone()].windows(3)) {
            let (before, after) = (at[1] - at[0], at[2] - at[1]);
            let cosine = before.dot(after) / (before.length_squared() * after.length_squared()).sqrt();
            // A turn of under about 25° is part of a curve, and gets no extra weight.
            *weight = weight.max((1.0 + (CORNER_WEIGHT - 1.0) * ((0.9 - cosine) / 0.9).min(1.0)).max(1.0).powi(2));
        }
    }
}

impl Ranks {
    /// Ranks the points that all the `poses` share. Each of `lines` is a range of those points.
    pub fn new(poses: &[&[Vec2]], lines: impl Iterator<Item = Range<usize>>) -> Self {
        let all = bounds(poses.iter().copied().flatten());
        let mut steps = vec![MIN_STEP; poses[0].len()];
        let mut sparing = ErrorStep::MAX;
        let step_of = |squared: f32, index: usize| {
            // Hashing the index with the golden ratio spreads equal errors evenly over the steps.
            let tie = ((index as u32).wrapping_mul(0x9e37_79b9) / (u32::MAX / TIES as u32 + 1)) as ErrorStep;
            ((squared.log2() * STEPS_PER_OCTAVE as f32 / 2.0).ceil().clamp(-1e4, 1e4) as ErrorStep * TIES + tie)
                .max(MIN_STEP)
        };
        let (mut own_weights, mut errors, mut spans) = (Vec::new(), Vec::new(), Vec::new());
        for (number, line) in lines.filter(|line| !line.is_empty()).enumerate() {
            let extent = |pose: &&[Vec2]| {
                let [low, high] = bounds(pose[line.clone()].iter());
                low.distance(high)
            };
            // A line's ends are dropped only with the whole line.
            let size = LOST_LINE * poses.iter().map(extent).fold(0.0, f32::max) + MIN_LINE * all[0].distance(all[1]);
            let whole = step_of(size.powi(2).max(1e-12), number);
            sparing = sparing.min(whole - 1);
            (steps[line.start], steps[line.end - 1]) = (whole, whole);
            weights(poses, line.clone(), &mut own_weights);
            spans.push((line.start, line.end - 1, whole, 0));
            while let Some((first, last, most, depth)) = spans.pop() {
                if last - first < 2 {
                    continue;
                }
                errors.clear();
                errors.resize(last - first - 1, 0.0_f32);
                for pose in poses {
                    let (from, chord) = (pose[first], pose[last] - pose[first]);
                    let along = chord / chord.length_squared().max(f32::MIN_POSITIVE);
                    for (error, &point) in errors.iter_mut().zip(&pose[first + 1..last]) {
                        *error = error
                            .max((point - from - chord * (point - from).dot(along).clamp(0.0, 1.0)).length_squared());
                    }
                }
                errors
                    .iter_mut()
                    .zip(&own_weights[first + 1 - line.start..])
                    .for_each(|(error, weight)| *error *= weight);
                let margin = if depth < DEEPEST { 0 } else { errors.len() / 4 };
                let worst = errors.iter().copied().fold(0.0, f32::max);
                let among = errors.iter().enumerate().take(errors.len() - margin).skip(margin);
                let split = first + 1 + among.max_by_key(|(_, error)| error.to_bits()).map_or(0, |(index, _)| index);
                if worst > 0.0 {
                    steps[split] = step_of(worst, split).min(most);
                    spans.extend(
                        [(first, split), (split, last)].map(|(first, last)| (first, last, steps[split], depth + 1)),
                    );
                }
            }
        }
        let (mut sorted, mut left) = (steps.clone(), steps.len());
        sorted.sort_unstable();
        let counts = sorted.chunk_by(ErrorStep::eq).map(|going| {
            left -= going.len();
            (going[0], left)
        });
        Self { counts: counts.collect(), steps, sparing, bounds: all }
    }

    /// How many points are left at `step`.
    pub fn count(&self, step: ErrorStep) -> usize {
        self.counts[..self.counts.partition_point(|&(at, _)| at <= step)]
            .last()
            .map_or(self.steps.len(), |&(_, left)| left)
    }

    /// Those of `points` that are left at `step`.
    pub fn keep<T: Copy>(&self, step: ErrorStep, points: &[T]) -> Vec<T> {
        // Every point is written, and the next overwrites it if it is dropped. A branch would often be mispredicted.
        let Some(&filler) = points.first() else { return Vec::new() };
        let (mut kept, mut count) = (vec![filler; self.count(step) + 1], 0);
        for (&point, &own) in points.iter().zip(&self.steps) {
            kept[count] = point;
            count += usize::from(own > step);
        }
        kept.truncate(count);
        kept
    }

    /// Whether each point is left at `step`.
    pub fn kept(&self, step: ErrorStep) -> impl Iterator<Item = bool> {
        self.steps.iter().map(move |&own| own > step)
    }

    /// How many of a range of points are left at `step`.
    pub fn count_among(&self, step: ErrorStep, points: Range<u32>) -> u32 {
        self.steps[points.start as usize..points.end as usize].iter().filter(|&&own| own > step).count() as u32
    }
}
