//! The signals of real scopes and lasers, in and out.

mod laser;
mod live;
mod out;
mod sound;

use glam::DVec2;
use multiplane::unstable::formats::polylines::Piece;
use multiplane::unstable::scene::{Inputs, Scene};

use crate::support::{Folder, Ran, quiet_reader};

impl Folder {
    fn tool(&self, program: &str, arguments: &str) -> String {
        Ran::from(self.command(program).args(arguments.split_whitespace()).output().unwrap()).succeeds().out
    }

    /// Has ffmpeg write a formula in `t`, with a `|` between channels. `out` is a name, after any options.
    fn synthesise(&self, formula: &str, rate: u32, seconds: f64, out: &str) {
        self.tool("ffmpeg", &format!("-v error -y -f lavfi -i aevalsrc='{formula}':s={rate}:d={seconds} {out}"));
    }

    /// A bare file, in a frame of 1000 by 1000.
    fn bare(&self, name: &str) -> Scene {
        Scene { size: [1000; 2], ..Inputs::new([self.path(name)]).open(&quiet_reader()).unwrap() }
    }
}

/// A point of that frame, in full scales.
fn scaled(at: DVec2) -> DVec2 {
    (at - 500.0) / DVec2::new(500.0, -500.0)
}

/// The middle of each segment, in full scales, with its brightness and its length.
fn segments(pieces: &[Piece]) -> Vec<(DVec2, f64, f64)> {
    let segment =
        |ends: &[DVec2], opacity: f32| (scaled(ends[0].midpoint(ends[1])), opacity.into(), ends[0].distance(ends[1]));
    pieces.iter().flat_map(|piece| piece.points.windows(2).map(move |ends| segment(ends, piece.opacity))).collect()
}
