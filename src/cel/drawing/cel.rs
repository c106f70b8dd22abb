//! What a plane shows at one instant.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};

use super::{ErrorStep, Ranks, VectorPaint};
use crate::cel::painting::Painting;

/// One plane's lines and paint at one instant, in the plane's own space: art units from the page's anchor, y down.
///
/// Every medium gives cels, and everything downstream of the host takes only cels.
#[derive(Debug)]
pub struct Cel {
    pub points: Vec<Vec2>,
    pub lines: Vec<Line>,
    /// The cel's fills and ink, if they were asked for.
    pub vector_paint: Option<Arc<VectorPaint>>,
    /// The cel's painting, if it has one. There are two while one dissolves into the next.
    pub paintings: Vec<PlacedImage>,
    serial: u64,
    ranks: OnceLock<Ranks>,
}

/// A painting on a cel.
#[derive(Clone, Debug)]
pub struct PlacedImage {
    pub painting: Arc<Painting>,
    /// The rectangle that the painting fills, in the cel's space.
    pub page: kurbo::Rect,
    /// The painting's weight in a dissolve. The shares of a cel's paintings add up to 1.
    pub share: f32,
}

/// A run of a cel's points. A closed line repeats its first point; a single point is a dot.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Line {
    pub start: u32,
    pub end: u32,
    pub pen: Pen,
    /// How much the beam lingers at each end, from 0 to 1.
    pub dwell: [f32; 2],
}

/// The colour, opacity and width of a line, in a form that can be interpolated.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pen {
    pub srgb: Vec3,
    pub opacity: f32,
    pub width: f32,
}

impl Pen {
    pub fn lerp(self, other: Self, t: f32) -> Self {
        Self {
            srgb: self.srgb.lerp(other.srgb, t),
            opacity: self.opacity + (other.opacity - self.opacity) * t,
            width: self.width + (other.width - self.width) * t,
        }
    }

    /// The same pen, leaving no mark.
    pub fn faded(self) -> Self {
        Self { opacity: 0.0, ..self }
    }
}

fn next_serial() -> u64 {
    static SERIAL: AtomicU64 = AtomicU64::new(0);
    SERIAL.fetch_add(1, Ordering::Relaxed)
}

impl Default for Cel {
    fn default() -> Self {
        Self {
            points: Vec::new(),
            lines: Vec::new(),
            vector_paint: None,
            paintings: Vec::new(),
            serial: next_serial(),
            ranks: OnceLock::new(),
        }
    }
}

impl Cel {
    /// A number that identifies this picture, so that the display uploads it once however long it is held.
    pub fn serial(&self) -> u64 {
        self.serial
    }

    /// Readies the cel for another picture of `points` points, keeping its memory.
    pub fn reuse(&mut self, points: usize) {
        self.serial = next_serial();
        self.ranks.take();
        self.lines.clear();
        self.vector_paint = None;
        self.points.resize(points, Vec2::ZERO);
    }

    /// Adds the lines of `other`, moved by `offset` and with a `share` of their opacity.
    pub fn add(&mut self, other: &Self, offset: Vec2, share: f32) {
        let first = self.points.len() as u32;
        let moved = |line: &Line| Line {
            start: first + line.start,
            end: first + line.end,
            pen: Pen { opacity: line.pen.opacity * share, ..line.pen },
            ..*line
        };
        self.lines.extend(other.lines.iter().map(moved));
        self.points.extend(other.points.iter().map(|&point| point + offset));
    }

    pub fn points_of(&self, line: &Line) -> &[Vec2] {
        &self.points[line.start as usize..line.end as usize]
    }

    /// How much each point matters, for thinning the cel. The ranks are worked out when first asked for.
    pub fn ranks(&self) -> &Ranks {
        let lines = self.lines.iter().map(|line| line.start as usize..line.end as usize);
        self.ranks.get_or_init(|| Ranks::new(&[&self.points], lines))
    }

    /// A copy with all its lines in one colour.
    pub fn recoloured(&self, srgb: Vec3) -> Self {
        let lines = self.lines.iter().map(|line| Line { pen: Pen { srgb, ..line.pen }, ..*line }).collect();
        Self {
            points: self.points.clone(),
            lines,
            vector_paint: self.vector_paint.clone(),
            paintings: self.paintings.clone(),
            ..Self::default()
        }
    }

    /// A copy with only the points that are needed at `step`.
    pub fn thinned(&self, step: ErrorStep) -> Self {
        let (ranks, mut end) = (self.ranks(), 0);
        let line = |line: &Line| {
            let start = end;
            end += ranks.count_among(step, line.start..line.end);
            (end > start).then_some(Line { start, end, ..*line })
        };
        Self {
            points: ranks.keep(step, &self.points),
            lines: self.lines.iter().filter_map(line).collect(),
            vector_paint: self.vector_paint.clone(),
            paintings: self.paintings.clone(),
            ..Self::default()
        }
    }

    /// Roughly the memory it takes, for cache budgets.
    pub fn bytes(&self) -> usize {
        size_of_val(&self.points[..])
            + size_of_val(&self.lines[..])
            + self.vector_paint.as_deref().map_or(0, VectorPaint::bytes)
    }
}
