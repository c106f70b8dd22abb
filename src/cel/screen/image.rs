//! A painting as it falls on the screen.

use std::sync::Arc;

use glam::{DMat2, DMat3, DVec2};
use kurbo::Rect;

use super::ScreenMapping;
use super::mapping::{around, corners};
use crate::cel::drawing::PlacedImage;
use crate::cel::painting::{Cover, Painting};

/// A painting mapped onto the screen. Its texels are those of the painting's first level.
#[derive(Clone, Debug)]
pub struct ScreenImage {
    pub painting: Arc<Painting>,
    /// Like [`ScreenMapping::cel_from_screen`], but it gives texels.
    pub texel_from_screen: DMat3,
    pub tile: [bool; 2],
    pub share: f32,
}

impl ScreenImage {
    /// The part of the cel that a painting can show on.
    pub fn bounds(placed_image: &PlacedImage, tile: [bool; 2]) -> Rect {
        let [low, high] = Self::kept(placed_image);
        let [[x0, x1], [y0, y1]] =
            [0, 1].map(|axis| if tile[axis] { [f64::NEG_INFINITY, f64::INFINITY] } else { [low[axis], high[axis]] });
        Rect { x0, y0, x1, y1 }
    }

    fn kept(PlacedImage { painting, page, .. }: &PlacedImage) -> [DVec2; 2] {
        painting.kept.map(|shares| DVec2::new(page.x0, page.y0) + shares * DVec2::new(page.width(), page.height()))
    }

    pub fn new(placed_image: &PlacedImage, mapping: &ScreenMapping, tile: [bool; 2]) -> Self {
        let ([low, high], painting) = (Self::kept(placed_image), placed_image.painting.clone());
        let scale = DVec2::from(painting.levels[0].size.map(f64::from)) / (high - low);
        let texel_from_screen = DMat3::from_scale(scale) * DMat3::from_translation(-low) * mapping.cel_from_screen;
        Self { painting, texel_from_screen, tile, share: placed_image.share }
    }

    pub fn size(&self) -> DVec2 {
        self.painting.levels[0].size.map(f64::from).into()
    }

    /// The position in texels that a pixel shows, or `None` past the plane's horizon.
    fn texel(&self, pixel: DVec2) -> Option<DVec2> {
        let point = self.texel_from_screen * pixel.extend(1.0);
        (point.z > 0.0).then(|| point.truncate() / point.z)
    }

    /// The texels that a step of one pixel covers, across and down.
    pub fn footprint(&self, pixel: DVec2) -> DMat2 {
        let (matrix, point) = (self.texel_from_screen, self.texel_from_screen * pixel.extend(1.0));
        let step = |axis: glam::DVec3| (axis.truncate() - point.truncate() * axis.z / point.z) / point.z;
        DMat2::from_cols(step(matrix.x_axis), step(matrix.y_axis))
    }

    /// The painting's cover of a rectangle of whole pixels, allowing for the reach of the texture filter.
    pub fn cover(&self, pixels: Rect) -> Cover {
        let texels = corners(pixels).map(|corner| self.texel(corner));
        if texels.contains(&None) {
            return if texels == [None; 4] { Cover::Clear } else { Cover::Partial };
        }
        let (Rect { x0, y0, x1, y1 }, size) = (around(texels.into_iter().flatten()), self.size());
        let each = (x1 - x0).max(y1 - y0) / pixels.size().min_side();
        let (reach, slack, mut is_inside) = (1.0 + 3.0 * each, 1e-3 * each, true);
        // A tiled span may wrap round the painting's edge, and so split in two.
        let [across, down] = [(0, x0, x1), (1, y0, y1)].map(|(axis, low, high)| {
            let side = size[axis];
            let span =
                |low: f64, high: f64| (low < side && high > 0.0).then(|| low as u32..high.min(side).ceil() as u32);
            is_inside &= self.tile[axis] || (low > -slack && high < side + slack);
            let laps = if self.tile[axis] { ((low - reach) / side).floor() * side } else { 0.0 };
            let (low, high) = (low - reach - laps, high + reach - laps);
            [span(low, high), span(0.0, high - side).filter(|_| self.tile[axis])]
        });
        let boxes = across.iter().flatten().flat_map(|x| down.iter().flatten().map(|y| [x.clone(), y.clone()]));
        let of_box = |texels| {
            self.painting.model.as_ref().map_or_else(|| self.painting.silhouette.cover(texels), |_| Cover::Partial)
        };
        let cover = boxes.map(of_box).reduce(Cover::and).unwrap_or(Cover::Clear);
        if is_inside { cover } else { cover.and(Cover::Clear) }
    }

    /// The alpha of the texel nearest to a pixel.
    pub fn alpha(&self, pixel: DVec2) -> f32 {
        let (Some(texel), size) = (self.texel(pixel), self.size()) else { return 0.0 };
        let texel = DVec2::select(self.tile.into(), texel.rem_euclid(size), texel);
        let is_inside = texel.cmpge(DVec2::ZERO).all() && texel.cmplt(size).all();
        if is_inside { f32::from(self.painting.alpha(texel.as_uvec2().into())) / 255.0 } else { 0.0 }
    }
}
