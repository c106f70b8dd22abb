//! Turns the points that a pen passes through into a steady line made of a few curves.

use kurbo::{BezPath, Point, Vec2};

use super::{SketchItem, ink};
use crate::cel::drawing::{Ranks, step_within};

/// A line's width changes in steps of this ratio, too small to notice, because an SVG path has only one width.
const WIDTH_STEP: f64 = 1.12;
/// The lightest touch draws this share of the full width.
const THINNEST: f64 = 0.15;
/// A turn of more than this many radians is kept as a corner.
const CORNER: f64 = 1.0;

/// A pen line that is being drawn, smoothed as its points arrive. Lengths are in the art's units.
#[derive(Clone, Debug)]
pub struct PenSmoother {
    pub width: f64,
    /// How far the line trails the pen. A tremor much shorter than this is lost.
    steadying: f64,
    /// The points of the smoothed line, each with its width as the power of `WIDTH_STEP` that multiplies `width`.
    line: Vec<(Point, i32)>,
    tip: Point,
    pressure: f64,
}

fn steps(pressure: f64) -> f64 {
    (THINNEST + (1.0 - THINNEST) * pressure.clamp(0.0, 1.0)).log(WIDTH_STEP)
}

impl PenSmoother {
    /// Starts a line. A mouse has a `pressure` of 1.
    pub fn new(at: Point, pressure: f64, width: f64, steadying: f64) -> Self {
        Self { width, steadying, line: vec![(at, steps(pressure).round() as i32)], tip: at, pressure }
    }

    /// Extends the line. It trails the pen by a distance and not by a time, so it is the same at any sample rate.
    pub fn move_to(&mut self, to: Point, pressure: f64) {
        let (from, (mut at, mut step)) = (std::mem::replace(&mut self.tip, to), self.line[self.line.len() - 1]);
        let distance = from.distance(to);
        // A long jump is not a tremor, so it is not smoothed and keeps its corners.
        if distance > 4.0 * self.steadying {
            self.line.extend((at != from).then_some((from, step)));
            (at, self.pressure) = (to, pressure);
        } else if distance > 0.0 {
            // This solves d(at)/ds = (pen - at) / steadying exactly, for a pen that moves straight through distance s.
            let (kept, lag) = ((-distance / self.steadying).exp(), (to - from) * (self.steadying / distance));
            at = to - lag + (at - from + lag) * kept;
            self.pressure = pressure + (self.pressure - pressure) * kept;
        }
        if (steps(self.pressure) - f64::from(step)).abs() > 0.75 {
            step = steps(self.pressure).round() as i32;
        }
        self.line.extend((distance > 0.0).then_some((at, step)));
    }

    /// The points of the line so far, ending at the pen itself, each with its width.
    pub fn points(&self) -> Vec<(Point, f64)> {
        let last = self.line.last().filter(|(at, _)| *at != self.tip).map(|&(_, step)| (self.tip, step));
        self.line.iter().copied().chain(last).map(|(at, step)| (at, self.width * WIDTH_STEP.powi(step))).collect()
    }

    /// Fits curves to the line, to within about three times `tolerance`.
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
        // The Bézier handle at `knot` for the segment that starts at `from`, short enough for the curve not to bulge.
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
