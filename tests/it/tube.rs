//! A scope on the test bench.

use std::sync::Arc;

use kurbo::{Point, Rect};
use multiplane::unstable::cel::display_list::PlacedCel;
use multiplane::unstable::cel::drawing::{Drawing, Stroke};
use multiplane::unstable::cel::phosphor::{Phosphor, Tube};
use multiplane::unstable::cel::view::Viewport;
use multiplane::unstable::display::{Exposure, Monitor, Pixels, Scope, read_back};
use multiplane::unstable::host::ScopeListBuilder;

use crate::support::GPU;

/// Odd, so that rows and tiles are both padded.
pub const SIZE: [u32; 2] = [357, 270];

pub fn phosphor(name: &str) -> Phosphor {
    Phosphor::find(&Phosphor::presets(), name).unwrap()
}

/// σ is 1 px at [`SIZE`], and there is nothing but the lines.
pub fn bare(name: &str) -> Tube {
    Tube { phosphor: phosphor(name), focus: 4.0, glow: 0.0, dwell: 0.0, ..Tube::default() }
}

/// Strokes in pixels.
pub fn flat(strokes: impl IntoIterator<Item = Vec<Point>>) -> PlacedCel {
    let drawing = Drawing::new(Rect::new(0.0, 0.0, 100.0, 100.0), strokes.into_iter().map(Stroke::through).collect());
    PlacedCel::flat(Arc::new(drawing.cel(Point::ZERO, 0.01)))
}

pub fn line(from: (f64, f64), to: (f64, f64)) -> Vec<Point> {
    vec![from.into(), to.into()]
}

/// A scope that gives linear light.
pub struct Bench {
    pub scope: Scope,
}

/// One channel of a picture.
pub struct Light {
    pub width: usize,
    pub values: Vec<f64>,
}

impl Light {
    pub fn total(&self) -> f64 {
        self.values.iter().sum()
    }

    pub fn peak(&self) -> f64 {
        self.values.iter().copied().fold(0.0, f64::max)
    }

    /// Each pixel's centre, and its light.
    pub fn pixels(&self) -> impl Iterator<Item = (Point, f64)> + Clone {
        let centre = |index: usize| Point::new((index % self.width) as f64 + 0.5, (index / self.width) as f64 + 0.5);
        self.values.iter().enumerate().map(move |(index, &light)| (centre(index), light))
    }

    /// The mean of `measure`, weighted by light.
    pub fn mean(&self, measure: impl Fn(Point) -> f64) -> f64 {
        self.pixels().map(|(at, light)| measure(at) * light).sum::<f64>() / self.total()
    }

    pub fn worst_difference(&self, other: &Self) -> f64 {
        self.values.iter().zip(&other.values).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max)
    }
}

impl Bench {
    pub fn new(tube: &Tube) -> Self {
        Self::sized(SIZE, tube)
    }

    pub fn sized(size: [u32; 2], tube: &Tube) -> Self {
        Self { scope: Scope::new(&GPU, Viewport::fit(size, size), tube, Pixels::Linear).unwrap() }
    }

    /// The green of a frame. In P7 that is the afterglow alone.
    pub fn frame(&mut self, planes: &[PlacedCel], exposure: &Exposure) -> Light {
        self.scope.draw(&ScopeListBuilder::default().build(planes, self.scope.target()), exposure).unwrap();
        let pixels = read_back::<[f32; 4]>(&GPU, &self.scope).unwrap();
        Light {
            width: self.scope.viewport().output[0] as usize,
            values: pixels.iter().map(|pixel| pixel[1].into()).collect(),
        }
    }

    pub fn still(&mut self, placed: PlacedCel) -> Light {
        self.frame(&[placed], &Exposure::of_frame(0, 24.0, true))
    }
}
