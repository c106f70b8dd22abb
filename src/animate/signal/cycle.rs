//! One trip of the beam round a picture, as a wavetable that can be played at any pitch.
//!
//! The beam keeps an even speed and does not dwell, so a ring is a pure tone. Each frame's cycle is turned to be in phase
//! with the one before, wherever its lines happen to start.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3};

use super::exposure::ExposureCap;
use super::{Deflector, LitLine, Modulation, ScanPoint, Tour, idle};

/// The jumps between lines get no more than this share of a cycle.
const JUMPS_SHARE: f32 = 0.3;
/// The number of places at which two cycles are compared.
const MARKS: usize = 256;
/// If any part of a picture moves this far against the rest, in full scales, its cycle is no longer like the last.
const UNLIKE: f32 = 0.12;

/// A wavetable of X, Y and brightness.
pub struct Wavetable {
    pub samples: Vec<Vec3>,
    /// Whether the table before can be blended into this one. If not, the beam cuts from one to the other.
    pub follows_on: bool,
    /// The length of a step along the picture's lines, in full scales.
    pub step: f32,
}

impl Wavetable {
    pub const SAMPLES: usize = 8192;
}

/// A loop of samples at `phase`, from 0 to 1. A sample's brightness is that of the way to it.
pub fn sample_at(samples: &[Vec3], phase: f64) -> Vec3 {
    let place = phase * samples.len() as f64;
    let (from, to) = (samples[place as usize % samples.len()], samples[(place as usize + 1) % samples.len()]);
    from.lerp(to, (place - (place as usize) as f64) as f32).with_z(to.z)
}

/// One straight part of a cycle, and the time that it takes.
struct CyclePart {
    ends: [Vec2; 2],
    srgb: Vec3,
    time: f32,
}

/// `count` points that go once round the `legs`, and the length of their steps along the brightest line.
fn trip(legs: &[LitLine], count: usize, is_dimmed_by_time: bool) -> (Vec<ScanPoint>, f32) {
    /// A dot takes as long as a line of this length.
    const DOT: f32 = 0.004;
    let mut parts = Vec::new();
    for (leg, next) in legs.iter().zip(legs.iter().cycle().skip(1)) {
        let (weight, last) =
            (if is_dimmed_by_time { leg.srgb.max_element() } else { 1.0 }, leg.points[leg.points.len() - 1]);
        let part = |ends: [Vec2; 2], length: f32| CyclePart { ends, srgb: leg.srgb, time: length * weight };
        parts.extend(leg.points.windows(2).map(|ends| part([ends[0], ends[1]], ends[0].distance(ends[1]))));
        parts.extend(leg.points.iter().all(|&at| at == last).then(|| part([last; 2], DOT)));
        // The time of a jump goes smoothly to nothing with its length, so that a gap can close without a click.
        let time = 8.0 * last.distance(next.points[0]).sqrt();
        parts.push(CyclePart { ends: [last, next.points[0]], srgb: Vec3::ZERO, time });
    }
    let total =
        |is_lit: bool| parts.iter().filter(|part| (part.srgb != Vec3::ZERO) == is_lit).map(|part| part.time).sum();
    let [jumps, lines]: [f32; 2] = [false, true].map(total);
    let jumping = jumps.min(JUMPS_SHARE * count as f32);
    let (mut spots, mut passed, step) = (Vec::with_capacity(count), 0.0_f64, lines / (count as f32 - jumping));
    for CyclePart { ends: [from, to], srgb, time } in parts {
        let time =
            f64::from(if srgb == Vec3::ZERO { time * jumping / jumps.max(1e-12) } else { time / step.max(1e-12) });
        while (spots.len() as f64) < (passed + time).min(count as f64) {
            let share = ((spots.len() as f64 - passed) / time) as f32;
            let eased = if srgb == Vec3::ZERO { share - (TAU * share).sin() / TAU } else { share };
            // The first point of a line is reached by the jump before it.
            let is_landing =
                spots.last().is_some_and(|last: &ScanPoint| !last.is_lit() && last.at.distance(from) > step);
            spots.push(ScanPoint { at: from.lerp(to, eased), srgb: if is_landing { Vec3::ZERO } else { srgb } });
        }
        passed += time;
    }
    (spots, step)
}

/// A cycle's places at even steps, measured from their mean.
fn marks(samples: &[Vec3], phase: f64) -> [Vec2; MARKS] {
    let marks = std::array::from_fn(|mark| sample_at(samples, phase + mark as f64 / MARKS as f64).truncate());
    let mean = marks.iter().sum::<Vec2>() / MARKS as f32;
    marks.map(|at| at - mean)
}

/// The phase of `new` at which it is most like `old` at 0, and how alike they then are.
fn best_phase(old: &[Vec2; MARKS], new: &[Vec2; MARKS]) -> (f64, f32) {
    let twice = [*new; 2];
    let likeness: [f32; MARKS] =
        std::array::from_fn(|shift| old.iter().zip(&twice.as_flattened()[shift..]).map(|(a, b)| a.dot(*b)).sum());
    let best = (0..MARKS).max_by(|&a, &b| likeness[a].total_cmp(&likeness[b])).unwrap_or(0);
    let [before, peak, after] = [MARKS - 1, 0, 1].map(|by| likeness[(best + by) % MARKS]);
    let between = 0.5 * (after - before) / (2.0 * peak - before - after).max(1e-12);
    (((best as f64 + f64::from(between.clamp(-0.5, 0.5))) / MARKS as f64).rem_euclid(1.0), peak)
}

/// The maker of each frame's wavetable in turn, for an oscilloscope.
pub struct CycleMaker {
    rate: f64,
    modulation: Modulation,
    tour: Tour,
    cap: ExposureCap,
    /// The marks of the last cycle as it was made, and the phase at which its table starts.
    last: Option<([Vec2; MARKS], f64)>,
}

impl CycleMaker {
    pub fn new(rate: f64, modulation: Modulation) -> Self {
        let cap = ExposureCap::new(Deflector::Plates, rate, modulation);
        Self { rate, modulation, tour: Tour::default(), cap, last: None }
    }

    /// The table of some lines that are to be traced `hz` times a second, or `None` if there are none.
    pub fn table(&mut self, legs: &[LitLine], hz: f64) -> Option<Wavetable> {
        let count = ((self.rate / hz) as usize).clamp(64, Wavetable::SAMPLES);
        let (spots, step) = trip(&self.tour.order(legs), count, self.modulation == Modulation::None);
        let mut kept = self.cap.apply(&spots, count);
        let (end, spare) = (kept.last()?.at, spots.len() - kept.len());
        kept.extend(idle::circle(end, Vec2::ONE, spare));
        let forwards = Vec::from_iter(kept.iter().map(ScanPoint::sample));
        let (mut samples, mut start, mut follows_on) = (forwards, 0.0, false);
        if let Some((old, old_start)) = &self.last {
            let count = samples.len();
            let backwards = Vec::from_iter((0..count).rev().map(|at| samples[at].with_z(samples[(at + 1) % count].z)));
            let [ahead, behind] = [&samples, &backwards].map(|own| best_phase(old, &marks(own, 0.0)));
            let phase;
            (samples, phase) = if behind.1 > 1.02 * ahead.1 { (backwards, behind.0) } else { (samples, ahead.0) };
            follows_on = old.iter().zip(marks(&samples, phase)).all(|(old, new)| old.distance(new) < UNLIKE);
            start = (old_start + phase).fract();
        }
        self.last = Some((marks(&samples, 0.0), start));
        let resampled =
            (0..Wavetable::SAMPLES).map(|at| sample_at(&samples, start + at as f64 / Wavetable::SAMPLES as f64));
        Some(Wavetable {
            samples: resampled.collect(),
            follows_on,
            step: step * (count as f64 * hz / self.rate) as f32,
        })
    }
}
