//! A 3-D scene's camera, as a projection onto the pixels of its picture.

use glam::{Vec2, Vec3};
use kurbo::Rect;

use crate::cel::drawing::stretch_within;

/// The projection from the camera's space to the pixels of a picture of the page.
#[derive(Clone, Copy, Debug)]
pub struct PixelProjection {
    pub size: Vec2,
    pub focal_px: f32,
    pub near: f32,
    pub page: Rect,
}

impl PixelProjection {
    /// Returns a point's position in pixels, and one over its depth.
    pub fn project(&self, point: Vec3) -> Vec3 {
        let nearness = -point.z.recip();
        (self.size / 2.0 + Vec2::new(point.x, -point.y) * (self.focal_px * nearness)).extend(nearness)
    }

    pub fn on_page(&self, pixel: Vec2) -> Vec2 {
        let Rect { x0, y0, x1, y1 } = self.page;
        Vec2::new(x0 as f32, y0 as f32) + pixel / self.size * Vec2::new((x1 - x0) as f32, (y1 - y0) as f32)
    }

    /// The part of a segment that is in the picture, projected.
    pub fn clip(&self, [from, to]: [Vec3; 2]) -> Option<[Vec3; 2]> {
        let reach = self.size / (2.0 * self.focal_px);
        let margins = |at: Vec3| {
            [
                -at.z - self.near,
                -at.z * reach.x - at.x,
                -at.z * reach.x + at.x,
                -at.z * reach.y - at.y,
                -at.z * reach.y + at.y,
            ]
        };
        let shares = stretch_within(margins(from).into_iter().zip(margins(to)))?;
        Some(shares.map(|share| self.project(if share == 1.0 { to } else { from.lerp(to, share) })))
    }
}
