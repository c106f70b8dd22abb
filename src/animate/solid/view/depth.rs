//! A depth buffer that holds the nearest triangle at each pixel, and hides the lines behind it.

use glam::{IVec2, UVec2, Vec2, Vec3};

use super::PixelProjection;
use crate::animate::solid::Surface;

/// A line is hidden by what is nearer than it by this share of its depth.
const BIAS: f32 = 3e-4;
/// A partly hidden line loses any piece shorter than this, which has only leaked through beside an outline.
const MIN_PIECE_PX: f32 = 3.0;

/// A depth buffer with a triangle number at each pixel. Triangles are numbered from 1, across all the surfaces.
pub struct Depths {
    /// The corner of the part of the picture that the buffer holds.
    pub origin: IVec2,
    pub size: IVec2,
    /// For each pixel, row by row, one over its depth and the number of its triangle, or 0 if it has none.
    pub pixels: Vec<(f32, u32)>,
}

impl Depths {
    /// Rasterises some surfaces, each with its points in the camera's space.
    pub fn new<'a>(lens: &PixelProjection, surfaces: impl Iterator<Item = (&'a Surface, &'a Vec<Vec3>)>) -> Self {
        let project = |(surface, points): (&'a Surface, &'a Vec<Vec3>)| {
            (surface, points, Vec::from_iter(points.iter().map(|&at| lens.project(at))))
        };
        let surfaces: Vec<_> = surfaces.filter(|(_, points)| !points.is_empty()).map(project).collect();
        let (mut low, mut high) = (lens.size, Vec2::ZERO);
        for (point, pixel) in surfaces.iter().flat_map(|(_, points, pixels)| points.iter().zip(pixels)) {
            let is_cut = -point.z < lens.near;
            (low, high) =
                if is_cut { (Vec2::ZERO, lens.size) } else { (low.min(pixel.truncate()), high.max(pixel.truncate())) };
        }
        let [origin, end] = [low - 2.0, high + 2.0].map(|corner| corner.clamp(Vec2::ZERO, lens.size).as_ivec2());
        let size = (end - origin).max(IVec2::ZERO);
        let (mut depths, mut number) =
            (Self { origin, size, pixels: vec![(0.0, 0); size.element_product() as usize] }, 0);
        for (surface, points, pixels) in &surfaces {
            for corners in &surface.triangles {
                number += 1;
                let own = corners.map(|corner| points[corner as usize]);
                if own.iter().all(|corner| -corner.z >= lens.near) {
                    depths.fill(corners.map(|corner| pixels[corner as usize]), number);
                    continue;
                }
                let mut kept = Vec::new();
                for [from, to] in [0, 1, 2].map(|side| [own[side], own[(side + 1) % 3]]) {
                    let [start, end] = [from, to].map(|corner| -corner.z - lens.near);
                    kept.extend((start >= 0.0).then(|| lens.project(from)));
                    kept.extend(
                        ((start >= 0.0) != (end >= 0.0)).then(|| lens.project(from.lerp(to, start / (start - end)))),
                    );
                }
                (2..kept.len()).for_each(|last| depths.fill([kept[0], kept[last - 1], kept[last]], number));
            }
        }
        depths
    }

    /// Fills a triangle row by row, between the sides that cross each row. One over depth is linear on the screen.
    fn fill(&mut self, mut corners: [Vec3; 3], number: u32) {
        corners.sort_unstable_by(|a, b| a.y.total_cmp(&b.y));
        let [top, middle, bottom] = corners.map(|corner| corner - (self.origin.as_vec2() + 0.5).extend(0.0));
        let ceiling = |at: f32, most: i32| (at as i32 + i32::from(at > at as i32 as f32)).clamp(0, most);
        for y in ceiling(top.y.min(1e6), self.size.y)..ceiling(bottom.y.min(1e6), self.size.y) {
            let cross = |from: Vec3, to: Vec3| from + (to - from) * ((y as f32 - from.y) / (to.y - from.y));
            let (long, short) =
                (cross(top, bottom), if (y as f32) < middle.y { cross(top, middle) } else { cross(middle, bottom) });
            let [left, right] = if long.x < short.x { [long, short] } else { [short, long] };
            let (slope, row) =
                ((right.z - left.z) / (right.x - left.x), &mut self.pixels[(y * self.size.x) as usize..]);
            for x in ceiling(left.x.min(1e6), self.size.x)..ceiling(right.x.min(1e6), self.size.x) {
                let nearness = left.z + slope * (x as f32 - left.x);
                if nearness > row[x as usize].0 {
                    row[x as usize] = (nearness, number);
                }
            }
        }
    }

    /// The buffer's corners in the picture, unless it is empty.
    pub fn bounds(&self) -> Option<[UVec2; 2]> {
        (!self.pixels.is_empty()).then(|| [self.origin, self.origin + self.size].map(|corner| corner.as_uvec2()))
    }

    /// Whether a point is hidden. All four pixels round it must be nearer, since a line's own faces are near its depth.
    fn hides(&self, point: Vec3) -> bool {
        let corner = (point.truncate() + 0.5).as_ivec2() - 1 - self.origin;
        let is_nearer = |at: IVec2| {
            let at = at.clamp(IVec2::ZERO, self.size - 1);
            self.pixels[(at.y * self.size.x + at.x) as usize].0 > point.z * (1.0 + BIAS)
        };
        !self.pixels.is_empty()
            && [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE].into_iter().all(|by| is_nearer(corner + by))
    }

    /// The visible stretches, in pixels, of a line that is given in the camera's space.
    pub fn without_hidden_lines(
        &self,
        lens: &PixelProjection,
        line: impl Iterator<Item = Vec3> + Clone,
    ) -> Vec<Vec<Vec2>> {
        let (mut pieces, mut is_drawing, mut is_whole): (Vec<Vec<Vec2>>, _, _) = (Vec::new(), false, true);
        for (from, to) in line.clone().zip(line.skip(1)) {
            let Some([from, to]) = lens.clip([from, to]) else {
                is_drawing = false;
                continue;
            };
            is_drawing &= pieces.last().and_then(|piece| piece.last()) == Some(&from.truncate());
            let steps = if self.pixels.is_empty() { 1 } else { from.truncate().distance(to.truncate()) as u32 + 1 };
            for step in 0..steps {
                let at = |steps_on: f32| from.lerp(to, steps_on / steps as f32);
                let shows = !self.hides(at(step as f32 + 0.5));
                match pieces.last_mut() {
                    Some(piece) if is_drawing && !shows => piece.extend((step > 0).then(|| at(step as f32).truncate())),
                    _ if shows && !is_drawing => pieces.push(vec![at(step as f32).truncate()]),
                    _ => {}
                }
                (is_drawing, is_whole) = (shows, is_whole && shows);
            }
            pieces.last_mut().filter(|_| is_drawing).into_iter().for_each(|piece| piece.push(to.truncate()));
        }
        pieces.retain(|piece| {
            is_whole || piece.windows(2).map(|ends| ends[0].distance(ends[1])).sum::<f32>() >= MIN_PIECE_PX
        });
        pieces
    }
}
