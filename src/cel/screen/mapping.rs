//! Mapping between a plane's own space and the screen's pixels, in both directions.

use glam::{DMat3, DVec2, DVec3};
use kurbo::Rect;

use crate::cel::display_list::PlacedCel;

/// The mapping between one plane and the screen. A quantity that is linear on the screen is stored as (a, b, c), and
/// its value at a pixel is a·x + b·y + c.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ScreenMapping {
    pub screen_from_cel: DMat3,
    /// Takes a pixel (x, y, 1) to (u·n, v·n, n), where (u, v) is the cel's point and n its nearness, 1 / depth.
    pub cel_from_screen: DMat3,
    /// The nearness, slightly increased for later planes so that they are in front at equal depth.
    pub precedence: DVec3,
    /// The depth at which the plane is clipped.
    pub near: f64,
}

/// Clips a polygon to where `margin` is not negative. For a concave polygon, the result is only fit for filling.
pub fn clipped(polygon: &[DVec2], margin: DVec3) -> Vec<DVec2> {
    let mut kept = Vec::with_capacity(polygon.len() + 2);
    for (&from, &to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
        let [start, end] = [from, to].map(|point| margin.dot(point.extend(1.0)));
        kept.extend((start >= 0.0).then_some(from));
        kept.extend(((start >= 0.0) != (end >= 0.0)).then(|| from.lerp(to, start / (start - end))));
    }
    kept
}

pub fn corners(Rect { x0, y0, x1, y1 }: Rect) -> [DVec2; 4] {
    [(x0, y0), (x1, y0), (x1, y1), (x0, y1)].map(DVec2::from)
}

/// The box round some points.
pub fn around(points: impl IntoIterator<Item = DVec2>) -> Rect {
    let [low, high] =
        points.into_iter().fold([DVec2::MAX, DVec2::MIN], |[low, high], point| [low.min(point), high.max(point)]);
    Rect { x0: low.x, y0: low.y, x1: high.x, y1: high.y }
}

impl ScreenMapping {
    /// A plane fades out as `near` / depth rises through this last share of the way to 1, as lines do on the scope.
    pub const NEAR_FADE: f64 = 0.8;

    /// The mapping of plane number `index`, on a screen enlarged by `scale`. It is `None` for a plane seen edge-on.
    pub fn new(placed: &PlacedCel, index: usize, scale: DVec2) -> Option<Self> {
        let projection = placed.projection;
        let screen_from_cel = DMat3::from_scale(scale) * projection.screen_from_cel;
        let is_seen = projection.standoff > projection.near * 1e-4 && screen_from_cel.determinant().is_normal();
        let cel_from_screen = is_seen.then(|| screen_from_cel.inverse())?;
        let precedence = cel_from_screen.row(2) * (1.0 + 1e-9 * index as f64);
        Some(Self { screen_from_cel, cel_from_screen, precedence, near: projection.near })
    }

    pub fn nearness(&self, pixel: DVec2) -> f64 {
        self.cel_from_screen.row(2).dot(pixel.extend(1.0))
    }

    /// Whether this plane is in front of `other` at `pixel`.
    pub fn is_before(&self, other: &Self, pixel: DVec2) -> bool {
        (self.precedence - other.precedence).dot(pixel.extend(1.0)) > 0.0
    }

    /// Whether the plane is in front of the observer at `pixel`, and too far off to be fading.
    pub fn is_solid_at(&self, pixel: DVec2) -> bool {
        (1e-300..=1.0 - Self::NEAR_FADE).contains(&(self.nearness(pixel) * self.near))
    }

    pub fn cel_point(&self, pixel: DVec2) -> DVec2 {
        let point = self.cel_from_screen * pixel.extend(1.0);
        point.truncate() / point.z
    }

    /// The part of `frame` within `margin_px` of a box in the cel, whose sides may be infinite.
    pub fn polygon(&self, bounds: Rect, frame: Rect, margin_px: f64) -> Vec<DVec2> {
        let [x, y, nearness] = [0, 1, 2].map(|row| self.cel_from_screen.row(row));
        let sides =
            [x - nearness * bounds.x0, nearness * bounds.x1 - x, y - nearness * bounds.y0, nearness * bounds.y1 - y];
        let sides = sides.into_iter().filter(|side| side.is_finite());
        let sides = sides.map(|side| side + DVec3::Z * side.truncate().length() * margin_px);
        let depths = [nearness - DVec3::Z * 1e-9 / self.near, DVec3::Z - nearness * self.near];
        sides.chain(depths).fold(corners(frame).into(), |polygon, margin| clipped(&polygon, margin))
    }

    /// Appends a polygon of the cel as it falls on the screen, cut off if it goes far outside `frame`.
    pub(super) fn project(&self, polygon: impl Iterator<Item = DVec2> + Clone, frame: Rect, pixels: &mut Vec<DVec2>) {
        // Further out than this, 32-bit coordinates would bend the lines that come back in.
        const GUARD_PX: f64 = 8192.0;
        let (guard, start) = (frame.inflate(GUARD_PX, GUARD_PX), pixels.len());
        let pixel = |point: DVec2| {
            let at = self.screen_from_cel * point.extend(1.0);
            (at.truncate() / at.z, at.z)
        };
        let mut is_tame = true;
        pixels.extend(polygon.clone().map(pixel).map(|(at, depth)| {
            is_tame &= depth >= self.near && guard.contains((at.x, at.y));
            at
        }));
        if !is_tame {
            let ([x, y, depth], edge) = ([0, 1, 2].map(|row| self.screen_from_cel.row(row)), frame.inflate(8.0, 8.0));
            let margins = [
                depth - DVec3::Z * self.near,
                x - depth * edge.x0,
                depth * edge.x1 - x,
                y - depth * edge.y0,
                depth * edge.y1 - y,
            ];
            let kept =
                margins.into_iter().fold(polygon.collect::<Vec<_>>(), |polygon, margin| clipped(&polygon, margin));
            pixels.truncate(start);
            pixels.extend(kept.into_iter().map(|point| pixel(point).0).filter(|at| at.is_finite()));
        }
    }
}
