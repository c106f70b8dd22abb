//! What a stress test draws.

use std::sync::Arc;

use kurbo::PathEl;

use crate::animate::inbetween::Method;
use crate::app::stats::grouped;
use crate::cel::drawing::{Drawing, Stroke, wandering_keys};
use crate::cel::motion::{Ease, Repeat, Timing};
use crate::scene::{Art, ArtSource, Plane, Scene};

/// The number of frames from key to key, which is as long as P7's trails take to reach their full length.
const INTERVAL: f64 = 48.0;
/// The number of keys in a load with `has_fresh_keys`, which is more than the asset cache keeps.
const FRESH_KEYS: usize = 400;

/// A scene to be measured, with the size in pixels at which it is drawn.
pub struct Load {
    /// The name by which the same load is found in the findings of another test.
    pub name: String,
    pub scene: Arc<Scene>,
    pub size: [u32; 2],
    /// Whether it costs about the same in every frame, as generated strokes do.
    pub is_steady: bool,
}

/// The standard load: wandering strokes that all move.
#[derive(Clone, Copy, Debug)]
pub struct Strokes {
    pub points: usize,
    pub planes: usize,
    /// The length of each segment, in pixels at 1080p.
    pub segment_px: f64,
    /// Whether each key is new art, which the disk must read. Otherwise two keys take turns.
    pub has_fresh_keys: bool,
}

/// Splits `drawing` into one drawing for each plane, sharing out its points evenly and in order.
fn dealt(drawing: Drawing, points: usize, planes: usize) -> Vec<Arc<Drawing>> {
    let mut shares = vec![Drawing::new(drawing.page, Vec::new()); planes];
    let mut before = 0;
    for stroke in drawing.strokes {
        let own = stroke.curve.elements().iter().filter_map(PathEl::end_point);
        let own: Vec<_> = (before..).map(|point| point * planes / points).zip(own).collect();
        before += own.len();
        for share in own.chunk_by(|a, b| a.0 == b.0) {
            shares[share[0].0].strokes.push(Stroke::through(share.iter().map(|(_, point)| *point)));
        }
    }
    shares.into_iter().map(Arc::new).collect()
}

impl Strokes {
    pub const OF_1977: Self = Self { points: 2800, planes: 1, segment_px: 3.0, has_fresh_keys: false };

    pub fn name(&self) -> String {
        let planes = if self.planes == 1 { String::new() } else { format!(" on {} planes", self.planes) };
        let segments = if self.segment_px == Self::OF_1977.segment_px {
            String::new()
        } else {
            format!(", {} px apart", self.segment_px)
        };
        let noun = if self.points == 1 { "point" } else { "points" };
        format!("{} {noun}{planes}{segments}", grouped(self.points as u64))
    }

    /// Makes the load's scene. Its planes stand at different depths, and together show the same picture as one would.
    pub fn scene(&self) -> Scene {
        let keys = wandering_keys(self.points, self.segment_px, 1977).map(|key| dealt(key, self.points, self.planes));
        let count = if self.has_fresh_keys { FRESH_KEYS } else { 2 };
        let timing =
            Timing::new((0..count).map(|key| (key as f64 * INTERVAL, Ease::Linear))).repeating(Repeat::PingPong);
        let plane = |plane: usize| Plane {
            method: Method::Linear,
            ..Plane::new(
                format!("plane {}", plane + 1),
                20.0 - 10.0 * plane as f64 / self.planes as f64,
                timing.clone(),
                (plane * count..(plane + 1) * count).collect(),
            )
        };
        let art = (0..self.planes * count).map(|art| Art::new(ArtSource::Memory(keys[art % 2][art / count].clone())));
        let frames = 2 * (count - 1) as u32 * INTERVAL as u32;
        Scene { frames, ..Scene::new((0..self.planes).map(plane).collect(), art.collect()) }
    }
}
