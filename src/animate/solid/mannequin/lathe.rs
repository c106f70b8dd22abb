//! Closed, rounded shapes, turned about an axis with as few faces as show no crease.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3};

use crate::animate::solid::Surface;

/// The most that the outline turns at a ring, safely short of a crease of 35 degrees.
const MAX_TURN: f32 = 32.5f32.to_radians();
/// The number of stations, which are the places along the outline from which the rings are chosen.
const STATIONS: usize = 72;

/// A closed, rounded shape with an elliptical cross-section, as if turned on a lathe.
#[derive(Clone, Copy)]
pub struct LathedShape {
    /// Its two poles.
    pub ends: [Vec3; 2],
    /// Roughly the direction of its width.
    pub across: Vec3,
    /// Half its width and half its depth, at its fullest.
    pub radii: Vec2,
    /// Where it is fullest, as a share of its length.
    pub belly: f32,
    /// The share of its fullness that is left at each end, before that is rounded off.
    pub taper: [f32; 2],
    /// The number of faces round the axis, which must be at least 11.
    pub sides: u32,
}

impl LathedShape {
    pub fn spindle(ends: [Vec3; 2], radius: f32, belly: f32, taper: [f32; 2]) -> Self {
        Self { ends, across: Vec3::X, radii: Vec2::splat(radius), belly, taper, sides: 11 }
    }

    pub fn ball(centre: Vec3, axis: Vec3, radius: f32) -> Self {
        let half = axis.normalize_or(Vec3::Y) * radius;
        Self::spindle([centre - half, centre + half], radius, 0.5, [1.0; 2])
    }

    /// How far along the axis a point is, from 0 at the first pole to 1 at the second.
    pub fn share(&self, point: Vec3) -> f32 {
        let axis = self.ends[1] - self.ends[0];
        (point - self.ends[0]).dot(axis) / axis.length_squared()
    }

    /// Builds the surface, wound anticlockwise as seen from outside. A shape with no size gives `None`.
    pub fn turn(&self) -> Option<Surface> {
        let [start, end] = self.ends;
        let (axis, length) = ((end - start).try_normalize()?, start.distance(end));
        if !(self.radii.element_product() * length * length).is_normal() {
            return None;
        }
        let across = axis.cross(self.across).cross(axis);
        let across = if across.length() > 0.1 * self.across.length() {
            across.normalize()
        } else {
            axis.any_orthonormal_vector()
        };
        let (section, rings) = (self.section(), self.rings(length));

        let mut surface = Surface { rest: vec![start, end], ..Surface::default() };
        for ring in &rings {
            let point =
                |corner: &Vec2| start + axis * ring.x + (across * corner.x + axis.cross(across) * corner.y) * ring.y;
            surface.rest.extend(section.iter().map(point));
        }
        let (sides, last) = (self.sides, rings.len().checked_sub(1)? as u32);
        let mut face = |triangles: &[[u32; 3]]| {
            let polygon = surface.polygons.last().map_or(0, |last| last + 1);
            surface.triangles.extend(triangles);
            surface.polygons.resize(surface.triangles.len(), polygon);
        };
        for side in 0..sides {
            let edge = |ring: u32| [side, (side + 1) % sides].map(|side| 2 + ring * sides + side);
            face(&[[0, edge(0)[1], edge(0)[0]]]);
            for ring in 0..last {
                let ([a, b], [d, c]) = (edge(ring), edge(ring + 1));
                face(&[[a, b, c], [a, c, d]]);
            }
            face(&[[1, edge(last)[0], edge(last)[1]]]);
        }
        Some(surface)
    }

    /// The corners of the elliptical cross-section. Their spacing is a compromise between equal steps of the ellipse's
    /// parameter, which suit the faces near the poles, and equal turns of its normal, which suit those at the belly.
    fn section(&self) -> Vec<Vec2> {
        let corner = |side: u32| {
            let even = Vec2::from_angle(TAU * (side as f32 + 0.5) / self.sides as f32);
            (even * self.radii.powf(0.8)).normalize() * self.radii
        };
        (0..self.sides).map(corner).collect()
    }

    /// The relative radius at a share of the length: a parabola each side of the belly, rounded off by an ellipse.
    fn fullness(&self, share: f32, length: f32) -> f32 {
        let (inward, span, taper) = match share < self.belly {
            true => (share, self.belly, self.taper[0]),
            false => (1.0 - share, 1.0 - self.belly, self.taper[1]),
        };
        let cap = (taper * self.radii.element_product().sqrt() / length).min(span);
        let rounding = 1.0 - (1.0 - inward / cap).max(0.0).powi(2);
        (1.0 - (1.0 - taper) * (1.0 - inward / span).powi(2)) * rounding.max(0.0).sqrt()
    }

    /// Each ring's distance along the axis and its fullness. The rings are the cheapest path over the stations that
    /// never turns too sharply, where each ring has a cost and so has the area that a chord cuts off.
    fn rings(&self, length: f32) -> Vec<Vec2> {
        const RING_PRICE: f32 = 0.012; // As a share of the outline's bounding box.
        const KINK_PRICE: f32 = 100.0; // For each radian too many, so that there is always a path.
        let station = |index: usize| {
            // Stations crowd towards the poles, where the outline turns fastest.
            let ease = |share: f32| (1.0 - (PI * share).cos()) / 2.0;
            let even = ease(index as f32 / (STATIONS - 1) as f32);
            let share = even.midpoint(ease(even));
            Vec2::new(share, self.fullness(share, length))
        };
        let stations: Vec<_> = (0..STATIONS).map(station).collect();
        let under = |a: usize, b: usize| (stations[b].x - stations[a].x) * stations[a].y.midpoint(stations[b].y);
        let slopes = |a: usize, b: usize| {
            let chord = stations[b] - stations[a];
            self.radii.map(|radius| (chord.y * radius).atan2(chord.x * length))
        };
        let kink = |turn: Vec2| KINK_PRICE * (turn.abs().max_element() - MAX_TURN).max(0.0);

        // `best[to][from]` holds the least cost up to that chord, the station before it, and the chord's slopes.
        let mut best: Vec<Vec<(f32, usize, Vec2)>> = vec![Vec::new()];
        for to in 1..STATIONS {
            let chord = |from: usize| {
                let slope = slopes(from, to);
                let cut = (from..to).map(|at| under(at, at + 1)).sum::<f32>() - under(from, to);
                let ways = best[from].iter().zip(0..).map(|(way, before)| (way.0 + kink(way.2 - slope), before));
                // At a pole the outline meets its mirror image.
                let (price, before) = ways.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or((kink(PI - 2.0 * slope), 0));
                let closing = if to == STATIONS - 1 { kink(PI + 2.0 * slope) } else { 0.0 };
                (price + closing + cut.abs() + RING_PRICE, before, slope)
            };
            best.push((0..to).map(chord).collect());
        }
        let mut to = STATIONS - 1;
        let mut from = (1..to).min_by(|&a, &b| best[to][a].0.total_cmp(&best[to][b].0)).unwrap_or(0);
        let mut rings = Vec::new();
        while from > 0 {
            rings.push(stations[from] * Vec2::new(length, 1.0));
            (from, to) = (best[to][from].1, from);
        }
        rings.reverse();
        rings
    }
}
