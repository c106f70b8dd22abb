//! The signals of real scopes and lasers, in and out.

mod controls;
mod dacs;
mod laser;
mod live;
mod out;
mod pitch;
mod profile;
mod safety;
mod sound;

use glam::DVec2;
use multiplane::unstable::formats::polylines::OutputLine;
use multiplane::unstable::scene::Scene;

use crate::support::Folder;

impl Folder {
    /// A bare file, in a frame of 1000 by 1000.
    fn bare(&self, name: &str) -> Scene {
        Scene { size: [1000; 2], ..self.open(name).unwrap() }
    }
}

/// A point of that frame, in full scales.
fn scaled(at: DVec2) -> DVec2 {
    (at - 500.0) / DVec2::new(500.0, -500.0)
}

/// The middle of each segment, in full scales, with its brightness and its length.
fn segments(pieces: &[OutputLine]) -> Vec<(DVec2, f64, f64)> {
    let segment =
        |ends: &[DVec2], opacity: f32| (scaled(ends[0].midpoint(ends[1])), opacity.into(), ends[0].distance(ends[1]));
    pieces.iter().flat_map(|piece| piece.points.windows(2).map(move |ends| segment(ends, piece.opacity))).collect()
}
