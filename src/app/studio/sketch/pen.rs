//! From the places that a pen passes to a steady line of a few curves.

use kurbo::{BezPath, Point, Vec2};

use super::{SketchItem, ink};
use crate::cel::drawing::{Ranks, step_within};

/// A line's width changes in steps of this ratio, which the eye does not find. SVG has one width to a path.
const WIDTH_STEP: f64 = 1.12;
/// The lightest touch draws this share of the full width.
const THINNEST: f64 = 0.15;
/// A turn of more radians than this is a corner.
const CORNER: f64 = 1.0;

/// Lengths are in the art's units.
#[derive(Clone, Debug)]
pub struct PenSmoother {
    pub width: f64,
    /// How far the line trails the pen. A tremor much shorter than this is lost.
    steadying: f64,
    /// Each with its width, in steps below the full.
    line: Vec<(Point, i32)>,
    tip: Point,
    pressure: f64,
}

fn steps(pressure: f64) -> f64 {
    (THINNEST + (1.0 - THINNEST) * pressure.clamp(0.0, 1.0)).log(WIDTH_STEP)
}

impl PenSmoother {
    /// A mouse has a `pressure` of 1.
    pub fn new(at: Point, pressure: f64, width: f64, steadying: f64) -> Self {
        Self { width, steadying, line: vec![(at, steps(pressure).round() as i32)], tip: at, pressure }
    }

    /// The line is drawn after the pen by distance and not by time, so it is the same at any rate of samples.
    pub fn move_to(&mut self, to: Point, pressure: f64) {
        let (from, (mut at, mut step)) = (std::mem::replace(&mut self.tip, to), self.line[self.line.len() - 1]);
        let distance = from.distance(to);
        // A leap is no tremor, and keeps its corners.
        if distance > 4.0 * self.steadying {
            self.line.extend((at != from).then_some((from, step)));
            (at, self.pressure) = (to, pressure);
        } else if distance > 0.0 {
            // The exact trail of a point on a string that shortens as it goes, behind a pen that moves straight.
            let (kept, lag) = ((-distance / self.steadying).exp(), (to - from) * (self.steadying / distance));
            at = to - lag + (at - from + lag) * kept;
            self.pressure = pressure + (self.pressure - pressure) * kept;
        }
        if (steps(self.pressure) - f64::from(step)).abs() > 0.75 {
            step = steps(self.pressure).round() as i32;
        }
        self.line.extend((distance > 0.0).then_some((at, step)));
    }

    /// The line so far, up to the pen itself, each point with its width.
    pub fn points(&self) -> Vec<(Point, f64)> {
        let last = self.line.last().filter(|(at, _)| *at != self.tip).map(|&(_, step)| (self.tip, step));
        self.line.iter().copied().chain(last).map(|(at, step)| (at, self.width * WIDTH_STEP.powi(step))).collect()
    }

    /// Curves within about three times `tolerance` of the line.
    pub fn figure(&self, tolerance: f64, colour: [u8; 3]) -> SketchItem {
        let line = self.points();
        let points: Vec<_> =
            line.iter().map(|(at, _)| *at - line[0].0).map(|off| glam::Vec2::new(off.x as f32, off.y as f32)).collect();
        let ranks = Ranks::new(&[&points], std::iter::once(0..points.len()));
        let is_needed =
            |&(at, is_kept): &(usize, bool)| is_kept || at == 0 || at + 1 == line.len() || line[at].1 != line[at - 1].1;
        let kept = ranks.kept(step_within(tolerance).min(ranks.sparing)).enumerate().filter(is_needed);
        let mut knots: Vec<_> = kept.map(|(at, _)| line[at]).collect();
        knots.dedup_by_key(|(at, _)| *at);
        let way = |from: usize| (knots[from + 1].0 - knots[from].0).normalize();
        // From a knot along the segment that starts at `from`. It is short enough for the curve not to bulge.
        let handle = |knot: usize, from: usize| {
            let bends = knot > 0 && knot + 1 < knots.len() && way(knot - 1).dot(way(knot)) > CORNER.cos();
            let heading: Vec2 = if bends { (way(knot - 1) + way(knot)).normalize() } else { way(from) };
            heading
                * (knots[from].0.distance(knots[from + 1].0) / 3.0)
                    .min(2.5 * tolerance / heading.cross(way(from)).abs())
        };
        let segments: Vec<_> = (0..knots.len() - 1).collect();
        let run = |run: &[usize]| {
            let mut curve = BezPath::new();
            curve.move_to(knots[run[0]].0);
            for &from in run {
                let [start, end] = [from, from + 1].map(|knot| knots[knot].0);
                curve.curve_to(start + handle(from, from), end - handle(from + 1, from), end);
            }
            ink(curve, false, knots[run[0]].1, colour)
        };
        let dot = segments
            .is_empty()
            .then(|| ink(vec![kurbo::PathEl::MoveTo(line[0].0)].into_iter().collect(), false, line[0].1, colour));
        SketchItem(segments.chunk_by(|&a, &b| knots[a].1 == knots[b].1).map(run).chain(dot).collect())
    }
}
