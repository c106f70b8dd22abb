//! What is particular to one laser projector and its place: its speed, its power, its keystone and its masked zones.

use glam::{Mat2, Mat3, Vec2, Vec3};

use super::{LitLine, ScanPoint};
use crate::cel::drawing::{bounds, overlap};

/// A projector's profile. Places are in full scales.
#[derive(Clone, Debug, PartialEq)]
pub struct LaserProfile {
    /// The speed of its mirrors, in points a second.
    pub pps: Option<f64>,
    /// The time by which its mirrors lag, and by which the colours are therefore delayed.
    pub colour_delay_seconds: f64,
    /// Multiplies every colour.
    pub power: f32,
    /// Where the field's corners are sent, clockwise from the top left.
    pub corners: [Vec2; 4],
    /// The low and high corners of each box in which the beam is never lit.
    pub masks: Vec<[Vec2; 2]>,
}

impl Default for LaserProfile {
    fn default() -> Self {
        let corners = [[-1.0, 1.0], [1.0, 1.0], [1.0, -1.0], [-1.0, -1.0]].map(Vec2::from);
        Self { pps: None, colour_delay_seconds: 0.0, power: 1.0, corners, masks: Vec::new() }
    }
}

impl LaserProfile {
    /// Whether the corners make a shape with no dent or twist, as the picture of a square must.
    pub fn is_convex(&self) -> bool {
        let side = |from: usize| self.corners[(from + 1) % 4] - self.corners[from % 4];
        let turns = [0, 1, 2, 3].map(|corner| side(corner).perp_dot(side(corner + 1)));
        turns.iter().all(|turn| turn * turns[0].signum() > 1e-6)
    }

    /// The lines as the keystone moves them. It is a perspective, so they stay straight.
    pub fn keystoned(&self, legs: &[LitLine]) -> Vec<LitLine> {
        let [top_left, top_right, bottom_right, bottom_left] = self.corners;
        let sides = Mat2::from_cols(bottom_right - top_right, top_left - top_right);
        let lean = sides.inverse() * (bottom_left - bottom_right + top_right - top_left);
        let axis = |end: Vec2, lean: f32| (end * (1.0 + lean) - bottom_left).extend(lean);
        let from_square = Mat3::from_cols(axis(bottom_right, lean.x), axis(top_left, lean.y), bottom_left.extend(1.0));
        let moved = |at: &Vec2| {
            let seen = from_square * ((*at + 1.0) / 2.0).extend(1.0);
            seen.truncate() / seen.z
        };
        legs.iter().map(|leg| LitLine { points: leg.points.iter().map(moved).collect(), ..*leg }).collect()
    }

    /// The number of points by which the colours are delayed.
    pub fn delay(&self, pps: f64) -> usize {
        (self.colour_delay_seconds * pps).round() as usize
    }

    fn mask(&self, spots: &mut [ScanPoint]) {
        for index in 0..spots.len() {
            let step = bounds([
                &spots[index.saturating_sub(1)].at,
                &spots[index].at,
                &spots[(index + 1).min(spots.len() - 1)].at,
            ]);
            if self.masks.iter().any(|&mask| overlap(mask, step)) {
                spots[index].srgb = Vec3::ZERO;
            }
        }
    }

    /// Masks, dims and delays the colours of a frame, which grows by `delay` points.
    pub fn finish(&self, spots: &mut Vec<ScanPoint>, delay: usize) {
        self.mask(spots);
        spots.extend(std::iter::repeat_n(spots.last().copied().unwrap_or_default(), delay));
        for index in (0..spots.len()).rev() {
            spots[index].srgb = index.checked_sub(delay).map_or(Vec3::ZERO, |earlier| spots[earlier].srgb * self.power);
        }
        // It is masked again, so that a zone stays dark even if the mirrors do not lag as the profile says.
        self.mask(spots);
    }
}
