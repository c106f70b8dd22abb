//! The space in which two keys are matched, and doing the same work for both keys.

use glam::Vec2;
use kurbo::Point;
use serde::{Deserialize, Serialize};

use crate::cel::drawing::{Drawing, box_round};

/// Runs a function for both keys in parallel.
pub fn both<T: Send>(of_key: impl Fn(usize) -> T + Sync) -> [T; 2] {
    rayon::join(|| of_key(0), || of_key(1)).into()
}

/// The mapping from each key's own units to the space of matching, whose unit is the larger drawing's diagonal.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Space {
    pub origins: [Point; 2],
    pub diagonal: f64,
}

impl Space {
    pub fn new(keys: [&Drawing; 2], origins: [Point; 2]) -> Self {
        let diagonal = |key: &Drawing| {
            let boxes = key.strokes.iter().map(|stroke| box_round(&stroke.curve));
            let bounds = boxes.reduce(|a, b| a.union(b)).unwrap_or_default();
            // A lone dot has no size of its own.
            bounds.size().to_vec2().length().max(key.page.size().max_side() * 0.01)
        };
        Self { origins, diagonal: diagonal(keys[0]).max(diagonal(keys[1])) }
    }

    pub fn point(&self, key: usize, point: Point) -> Vec2 {
        let offset = (point - self.origins[key]) / self.diagonal;
        Vec2::new(offset.x as f32, offset.y as f32)
    }
}
