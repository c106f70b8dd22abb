//! The outline of a line of straight steps, as a nib draws it.
//!
//! Every inbetween's ink is outlined afresh. kurbo's stroker makes each round join as curves that must then be flattened,
//! which takes several times as long. And where a line only bends gently, as a flattened curve does, one point on each
//! side is enough.

use std::f32::consts::PI;

use glam::{Mat2, Vec2};
use kurbo::{Cap, Join};

use super::Nib;

/// Outlines lines with one nib, for filling by the non-zero rule.
pub struct Stroker {
    nib: Nib,
    radius: f32,
    /// The most that an outline may stray from the true one.
    tolerance: f32,
    /// The greatest angle between the points of an arc, and its rotation as a complex number.
    arc_step: (f32, Vec2),
    /// The line's points, from its start and in the space where the nib is round.
    points: Vec<Vec2>,
    outline: Vec<Vec2>,
}

/// One step of a line.
#[derive(Clone, Copy)]
struct Heading {
    way: Vec2,
    length: f32,
}

impl Stroker {
    pub fn new(nib: Nib, tolerance: f32) -> Self {
        let (radius, tolerance) = (nib.width / 2.0, tolerance.max(nib.width * 1e-5) / 2.0);
        // A chord over the angle θ is within r·θ²/8 of its arc. A small dot must have a few sides to keep its area.
        let radians = (8.0 * tolerance / radius).sqrt().min(PI / 4.0);
        let nib = Nib { slant: if nib.slant.determinant() > 1e-3 { nib.slant } else { Mat2::IDENTITY }, ..nib };
        Self {
            nib,
            radius,
            tolerance,
            arc_step: (radians, Vec2::from_angle(radians)),
            points: Vec::new(),
            outline: Vec::new(),
        }
    }

    /// Calls `emit` with each polygon of a line's outline. A closed line repeats its first point.
    pub fn stroke(&mut self, line: &[Vec2], is_closed: bool, mut emit: impl FnMut(&[Vec2])) {
        let Some(&start) = line.first().filter(|_| self.radius > 0.0) else { return };
        // Steps far below a pixel are skipped: their directions are rounding noise, and would make stray mitres.
        let (upright, least) = (self.nib.slant.inverse(), self.tolerance / 8.0);
        self.points.clear();
        self.points.extend(line.iter().map(|&at| upright * (at - start)));
        self.points.dedup_by(|next, kept| next.distance_squared(*kept) <= least * least);
        let is_closed = is_closed && self.points.len() > 1;
        if is_closed {
            self.points.pop_if(|last| last.length_squared() <= least * least);
            self.points.push(Vec2::ZERO);
        } else if self.points.len() == 1 {
            self.points.push(Vec2::X * least);
        }
        // The outline goes down one side of the line, and then back up the other.
        for side in 0..2 {
            self.trace_side(is_closed, self.nib.caps[1 - side]);
            self.points.reverse();
            if is_closed || side == 1 {
                self.outline.iter_mut().for_each(|point| *point = start + self.nib.slant * *point);
                emit(&self.outline);
                self.outline.clear();
            }
        }
    }

    fn heading(&self, step: usize) -> Heading {
        let (way, length) = (self.points[step + 1] - self.points[step]).normalize_and_length();
        Heading { way, length }
    }

    /// Adds one side of the line to the outline, and then the `cap` at its end if it is open.
    fn trace_side(&mut self, is_closed: bool, cap: Cap) {
        let (last, first) = (self.points.len() - 1, self.heading(0));
        let mut before = first;
        if !is_closed {
            self.outline.push(self.points[0] - first.way.perp() * self.radius);
        }
        for point in 1..last + usize::from(is_closed) {
            let after = if point == last { first } else { self.heading(point) };
            self.join(self.points[point], before, after);
            before = after;
        }
        if !is_closed {
            let (end, ahead) = (self.points[last], before.way * self.radius);
            self.outline.push(end - ahead.perp());
            match cap {
                Cap::Butt => {}
                Cap::Square => self.outline.extend([end + ahead - ahead.perp(), end + ahead + ahead.perp()]),
                Cap::Round => self.arc(end, -ahead.perp(), PI),
            }
        }
    }

    fn join(&mut self, at: Vec2, before: Heading, after: Heading) {
        let (sine, cosine) = (before.way.perp_dot(after.way), before.way.dot(after.way));
        let [from, to] = [before, after].map(|step| -step.way.perp() * self.radius);
        // The two edges meet at the mitre, which is the radius times √(2 / (1 + cos θ)) from the corner.
        let mitre = at + (from + to) / (1.0 + cosine);
        let is_within = |reach: f32| 2.0 * self.radius * self.radius < reach * reach * (1.0 + cosine);
        if sine < 0.0 {
            // On the inside of a bend, the mitre must not reach past the middle of either step.
            if -sine * self.radius < (1.0 + cosine) * before.length.min(after.length) / 2.0 {
                self.outline.push(mitre);
            } else {
                self.outline.extend([at + from, at, at + to]);
            }
        } else if is_within(self.radius + self.tolerance.min(0.1 * self.radius))
            || self.nib.join == Join::Miter && is_within(self.radius * self.nib.miter_limit)
        {
            self.outline.push(mitre);
        } else {
            self.outline.push(at + from);
            if self.nib.join == Join::Round {
                self.arc(at, from, sine.abs().atan2(cosine));
            }
            self.outline.push(at + to);
        }
    }

    /// Adds the points of an arc round `centre`, but for its two ends.
    fn arc(&mut self, centre: Vec2, mut spoke: Vec2, radians: f32) {
        let (step, turn) = self.arc_step;
        // The chords fall inside the circle, so their corners go outside it by enough to keep its area.
        spoke *= 1.0 + step * step / 12.0;
        for _ in 1..(radians / step - 0.01).ceil() as u32 {
            spoke = turn.rotate(spoke);
            self.outline.push(centre + spoke);
        }
    }
}
