//! A coarse picture of a drawing: how far each place is from its ink, and whether its lines enclose that place.

use glam::{IVec2, Vec2};

use super::chain::Chain;
use crate::cel::drawing::bounds;

/// The number of cells along the drawing's diagonal. Limbs that are 1% of the diagonal apart are still told apart.
const CELLS: f32 = 256.0;
/// The number of empty cells round the drawing, which let the outside reach all the way round it.
const MARGIN: i32 = 6;
/// The outside does not get in through a gap that is narrower than twice this many cells.
const GAP_CELLS: f32 = 2.5;

/// A grid that holds each cell's distance from the ink, and whether the cell is outside the drawing's silhouette.
pub struct DistanceMap {
    corner: Vec2,
    cell: f32,
    size: IVec2,
    /// For each cell, the distance to the nearest ink, in cells.
    distances: Vec<f32>,
    is_outside: Vec<bool>,
}

impl DistanceMap {
    pub fn new(chains: &[Chain]) -> Self {
        let [low, high] = if chains.is_empty() {
            [Vec2::ZERO; 2]
        } else {
            bounds(chains.iter().flat_map(|chain| chain.line.points()))
        };
        let cell = (low.distance(high) / CELLS).max(1e-5);
        let size = ((high - low) / cell).as_ivec2() + 2 * MARGIN + 1;
        let count = size.element_product() as usize;
        let corner = low - MARGIN as f32 * cell;
        let mut made = Self { corner, cell, size, distances: vec![CELLS; count], is_outside: vec![false; count] };
        for ends in chains.iter().flat_map(|chain| chain.line.points().windows(2)) {
            let steps = (2.0 * ends[0].distance(ends[1]) / cell).ceil().max(1.0);
            for step in 0..=steps as u32 {
                let index = made.index(ends[0].lerp(ends[1], step as f32 / steps));
                made.distances[index] = 0.0;
            }
        }
        made.measure_distances();
        made.flood_outside();
        made
    }

    /// The cell at a point, or the nearest one.
    fn index(&self, point: Vec2) -> usize {
        let at = ((point - self.corner) / self.cell).as_ivec2().clamp(IVec2::ONE, self.size - 2);
        (at.y * self.size.x + at.x) as usize
    }

    /// The chamfer distance transform: one pass down the picture and one pass up it.
    fn measure_distances(&mut self) {
        let width = self.size.x as usize;
        for _ in 0..2 {
            let cells = &mut self.distances;
            for index in width + 1..cells.len() {
                let straight = cells[index - 1].min(cells[index - width]) + 1.0;
                let slanted = cells[index - width - 1].min(cells[index - width + 1]) + std::f32::consts::SQRT_2;
                cells[index] = cells[index].min(straight).min(slanted);
            }
            cells.reverse();
        }
    }

    /// Marks the outside by flooding from the corner. Near the ink, the flood may only move closer to the ink.
    fn flood_outside(&mut self) {
        let (width, mut stack) = (self.size.x as usize, vec![0_usize]);
        while let Some(from) = stack.pop() {
            for to in [from.wrapping_sub(1), from + 1, from.wrapping_sub(width), from + width] {
                let (here, Some(&there)) = (self.distances[from], self.distances.get(to)) else { continue };
                let is_open = there > 0.0 && (here > GAP_CELLS || there < here);
                if is_open && !std::mem::replace(&mut self.is_outside[to], true) {
                    stack.push(to);
                }
            }
        }
    }

    pub fn is_outside(&self, point: Vec2) -> bool {
        self.is_outside[self.index(point)]
    }

    /// The distance from a point to the nearest ink.
    pub fn clearance(&self, point: Vec2) -> f32 {
        let within = point.clamp(self.corner, self.corner + self.size.as_vec2() * self.cell);
        self.distances[self.index(point)] * self.cell + within.distance(point)
    }
}
