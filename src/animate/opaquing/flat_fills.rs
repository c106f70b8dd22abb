//! A drawing's own fills, flattened to find which one is under a seed and which lines they hide. Points are measured
//! from the page's corner.

use glam::{DVec2, Vec2};

use crate::animate::polygon::Polygon;
use crate::cel::drawing::{Drawing, Paint, Shape, ShapeKind, bounds, flatten_into, overlap};

/// One fill, flattened.
pub struct FlatFill {
    /// Its index among the drawing's shapes.
    pub index: usize,
    pub number: u32,
    pub paint: Paint,
    /// Whether it covers the whole page, so that its outline is the page's edge and not a line of the drawing.
    pub is_paper: bool,
    /// Whether it hides whatever is under it.
    is_solid: bool,
    polygon: Polygon,
}

/// All the fills of a drawing, from back to front.
pub struct FlatFills(Vec<FlatFill>);

impl FlatFills {
    pub fn new(drawing: &Drawing, flatness: f64) -> Self {
        let page = Vec2::new(drawing.page.width() as f32, drawing.page.height() as f32);
        let ground = |(index, shape): (usize, &Shape)| {
            let ShapeKind::Fill { even_odd } = shape.tool else { return None };
            let mut polygons = vec![Vec::new(); shape.outlines.len()];
            for (outline, polygon) in shape.outlines.iter().zip(&mut polygons) {
                flatten_into(&outline.curve, drawing.page.origin(), flatness, polygon);
            }
            let is_solid = shape.opacity * shape.paint.opacities()[0] >= 1.0 && shape.group.is_none();
            let polygon = Polygon::new(&polygons, even_odd);
            let spots = [(0.01, 0.01), (0.99, 0.01), (0.01, 0.99), (0.99, 0.99), (0.5, 0.5)];
            let is_paper =
                polygons.len() == 1 && spots.into_iter().all(|spot| polygon.encloses(page * Vec2::from(spot)));
            Some(FlatFill { index, number: shape.number, paint: shape.paint.clone(), is_paper, is_solid, polygon })
        };
        Self(drawing.shapes().iter().enumerate().filter_map(ground).collect())
    }

    /// Whether there is any fill but paper.
    pub fn has_fills(&self) -> bool {
        self.0.iter().any(|ground| !ground.is_paper)
    }

    /// The topmost fill at a point.
    pub fn under(&self, point: Vec2) -> Option<&FlatFill> {
        self.0.iter().rfind(|ground| ground.polygon.encloses(point))
    }

    pub fn is_paper(&self, number: u32) -> bool {
        self.0.iter().any(|ground| ground.is_paper && ground.number == number)
    }

    /// The solid fills that may hide some of a line which belongs to the shape `number`.
    pub fn over(&self, number: u32, line: &[Vec2]) -> FillCover<'_> {
        let reach = bounds(line);
        let later = self.0[self.0.partition_point(|ground| ground.number <= number)..].iter();
        FillCover(later.filter(|ground| ground.is_solid && overlap(ground.polygon.corners, reach)).collect())
    }
}

/// The solid fills that may lie over one line.
pub struct FillCover<'a>(Vec<&'a FlatFill>);

impl FillCover<'_> {
    /// The stretches of a segment that no fill hides, as shares of its length. The segment is tested at intervals of
    /// `step`, and each stretch is extended by `overlap` under the fill that ends it.
    pub fn shown(&self, [from, to]: [DVec2; 2], step: f64, overlap: f64) -> Vec<[f64; 2]> {
        // Bounds the work on a segment that runs far off the page.
        const MAX_STEPS: f64 = 1000.0;
        if self.0.is_empty() {
            return vec![[0.0, 1.0]];
        }
        let shows = |share: f64| !self.0.iter().any(|ground| ground.polygon.encloses(from.lerp(to, share).as_vec2()));
        let (steps, overlap) = ((from.distance(to) / step).ceil().clamp(1.0, MAX_STEPS), overlap / from.distance(to));
        let (mut stretches, mut start) = (Vec::new(), shows(0.0).then_some(0.0));
        for step in (0..steps as u32).map(f64::from) {
            let mut ends = [step / steps, (step + 1.0) / steps];
            if shows(ends[1]) != start.is_some() {
                for _ in 0..12 {
                    let middle = ends[0].midpoint(ends[1]);
                    ends[usize::from(shows(middle) != start.is_some())] = middle;
                }
                match start.take() {
                    Some(start) => stretches.push([start, (ends[1] + overlap).min(1.0)]),
                    None => start = Some((ends[0] - overlap).max(0.0)),
                }
            }
        }
        stretches.extend(start.map(|start| [start, 1.0]));
        stretches
    }
}
