//! Turns a beam's path into a cel, in which a stretch is brighter the more slowly the beam went over it.

use glam::{Vec2, Vec3};

use crate::cel::drawing::{Cel, Line, Pen};

/// A stretch extends the last line if its brightness is within this share of the brightness that the line began with.
const ALIKE: f32 = 0.06;

/// A builder of a cel from the successive positions of a beam.
pub struct Trail {
    cel: Cel,
    /// The length of the shortest stretch that is drawn.
    least: f32,
    at: Vec2,
    /// The light that has built up while the beam has hardly moved, and is not yet drawn. `srgb` is its colour.
    pooled: f32,
    srgb: Vec3,
    /// If the last line ends where the beam is: the brightness that it began with, its light and its length.
    open: Option<[f32; 3]>,
}

impl Trail {
    /// Starts an empty trail. `least` is a distance too small to see.
    pub fn new(least: f32) -> Self {
        Self { cel: Cel::default(), least, at: Vec2::ZERO, pooled: 0.0, srgb: Vec3::ZERO, open: None }
    }

    /// Moves the beam. `light` is what it gives off on the way, as the length of ordinary line that would give as much.
    /// With no light, the move is blanked.
    pub fn go(&mut self, to: Vec2, light: f32, srgb: Vec3) {
        let length = self.at.distance(to);
        if light <= 0.0 || srgb != self.srgb || length > 3.0 * self.least {
            self.drain();
        }
        if light <= 0.0 {
            (self.at, self.open) = (to, None);
            return;
        }
        self.open = self.open.filter(|_| srgb == self.srgb);
        (self.pooled, self.srgb) = (self.pooled + light, srgb);
        if length >= self.least {
            self.lay(to, length);
        }
    }

    /// Draws any light that has built up as a speck.
    fn drain(&mut self) {
        if self.pooled > 0.0 {
            let (middle, half) = (self.at, Vec2::X * self.least / 2.0);
            (self.at, self.open) = (middle - half, None);
            self.lay(middle + half, self.least);
            (self.at, self.open) = (middle, None);
        }
    }

    fn lay(&mut self, to: Vec2, length: f32) {
        let (light, from) = (std::mem::take(&mut self.pooled), std::mem::replace(&mut self.at, to));
        let (opacity, start) = (light / length, self.cel.points.len() as u32);
        match (&mut self.open, self.cel.lines.last_mut()) {
            (Some([first, all_light, all_length]), Some(line)) if (opacity - *first).abs() < ALIKE * *first => {
                (*all_light, *all_length) = (*all_light + light, *all_length + length);
                (line.pen.opacity, line.end) = (*all_light / *all_length, start + 1);
            }
            _ => {
                let pen = Pen { srgb: self.srgb, opacity, width: 0.0 };
                self.cel.lines.push(Line { start, end: start + 2, pen, dwell: [0.0; 2] });
                self.cel.points.push(from);
                self.open = Some([opacity, light, length]);
            }
        }
        self.cel.points.push(to);
    }

    pub fn finish(mut self) -> Cel {
        self.drain();
        self.cel
    }
}
