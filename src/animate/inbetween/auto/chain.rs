//! A line as the eye sees it, which may be made of several strokes.

use std::ops::Range;
use std::sync::Arc;

use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::cel::drawing::{Pen, Polyline, signed_area};

/// One or more strokes joined end to end, with what is known about the line that they make.
#[derive(Debug, Serialize, Deserialize)]
pub struct Chain {
    pub line: Polyline,
    pub closed: bool,
    pub parts: Vec<ChainStroke>,
    /// Its SVG id, if both keys have that id and a person seems to have chosen it.
    pub name: Option<Arc<str>>,
    /// The side that the paint is on, as 1 or -1, if it is the outline of a fill. Otherwise it is 0.
    pub painted_side: f32,
    /// The pen that draws it, with its width in diagonals.
    pub pen: Pen,
    /// The number of the shape that it is an outline of, if that is filled.
    pub fill: Option<u32>,
    /// Whether that shape has many outlines. If so, it is ink saved as a fill, and this chain is one edge of its lines.
    pub is_edge_of_ink: bool,
    /// Its layer, which is the shape number of the large fill that it moves with, if there is one.
    pub layer: Option<u32>,
    /// Whether the other key has the very same line in the same place.
    pub is_still: bool,
    /// Whether it is the outline of its layer's fill.
    pub is_layer: bool,
    /// The number that it shares with its twin in the other key, if it has one.
    pub twins: Option<usize>,
    /// The `twins` number of its layer's outline.
    pub layer_twins: Option<usize>,
}

/// One stroke of a chain.
#[derive(Debug, Serialize, Deserialize)]
pub struct ChainStroke {
    pub stroke: usize,
    pub reversed: bool,
    /// The distances along the chain at which the stroke starts and ends.
    pub span: Range<f64>,
}

impl Chain {
    /// The cost of pairing it with a chain of the other key, judged by whether the two seem to draw different things.
    pub fn unlikeness(&self, other: &Self) -> f32 {
        let is_inked = |chain: &Self| chain.pen.width > 0.0;
        // Twins pair only with each other, and details stay on their layers. A fill seldom becomes an inked line, and a
        // change of colour counts for a little.
        30.0 * f32::from(self.twins != other.twins)
            + f32::from(self.layer_twins.zip(other.layer_twins).is_some_and(|(own, other)| own != other))
            + 0.6 * f32::from(is_inked(self) != is_inked(other))
            + 0.2 * self.pen.srgb.distance(other.pen.srgb)
    }

    /// Its length, which is never quite zero, so that even a dot has a start and an end.
    pub fn length(&self) -> f64 {
        self.line.length().max(1e-6)
    }

    /// The area that it encloses, which is negative if it runs anticlockwise on the page.
    pub fn area(&self) -> f32 {
        signed_area(self.line.points())
    }

    /// Brings a distance into the chain's length. It wraps round a closed chain, and is clamped on an open one.
    pub fn wrap(&self, along: f64) -> f64 {
        if self.closed { along.rem_euclid(self.length()) } else { along.clamp(0.0, self.length()) }
    }

    pub fn point(&self, along: f64) -> Vec2 {
        self.line.point_at(self.wrap(along) / self.length())
    }

    /// The distance along the chain of each of its points except the last.
    pub fn point_alongs(&self) -> impl Iterator<Item = f64> {
        (0..self.line.points().len() - 1).map(|point| self.line.fraction_at(point) * self.line.length())
    }

    /// The unit vector along the chord from `reach` before `along` to `reach` after it.
    pub fn heading(&self, along: f64, reach: f64) -> Vec2 {
        (self.point(along + reach) - self.point(along - reach)).normalize_or(Vec2::X)
    }

    /// The distance along the chain of its point nearest to `target`, searching from `along` by up to `step` at a time.
    pub fn foot(&self, target: Vec2, along: f64, step: f64) -> f64 {
        let nearer = |along: f64, _| {
            along + f64::from((target - self.point(along)).dot(self.heading(along, step / 8.0))).clamp(-step, step)
        };
        let along = (0..4).fold(along, nearer);
        if self.closed { along } else { self.wrap(along) }
    }

    /// The signed angle that the line turns at `along`, between the chords `reach` either side.
    pub fn bend(&self, along: f64, reach: f64) -> f32 {
        let [before, at, after] = [along - reach, along, along + reach].map(|along| self.point(along));
        let (from, to) = (at - before, after - at);
        from.perp_dot(to).atan2(from.dot(to) + 1e-14)
    }

    /// The distance `along`, plus whole laps of a closed chain, that first falls in the span or at one of its ends.
    pub fn lap_within(&self, along: f64, [from, to]: [f64; 2]) -> Option<f64> {
        self.laps_within(&[self.wrap(along)], [from.min(to) - 1e-7, from.max(to) + 1e-7]).first().copied()
    }

    /// Each of `alongs`, on every lap of a closed chain, that is strictly within a span. The span may run backwards.
    pub fn laps_within(&self, alongs: &[f64], [from, to]: [f64; 2]) -> Vec<f64> {
        let (low, high) = (from.min(to), from.max(to));
        let laps = if self.closed {
            (low / self.length()).floor() as i32..=(high / self.length()).floor() as i32
        } else {
            0..=0
        };
        let in_lap = |lap: i32| {
            let start = f64::from(lap) * self.length();
            let [first, end] = [low, high].map(|bound| alongs.partition_point(|along| start + along <= bound));
            alongs[first..end].iter().map(move |along| start + along).filter(|&along| along < high)
        };
        laps.flat_map(in_lap).collect()
    }
}

/// The chains that are not still.
pub fn moving(chains: &[Chain]) -> &[Chain] {
    &chains[..chains.partition_point(|chain| !chain.is_still)]
}

/// Shapes are compared each with each, so only this many of a key's are looked at.
pub const MAX_SHAPES: usize = 24;
