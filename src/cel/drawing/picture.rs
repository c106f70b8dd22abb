//! Paint that is made of pixels: what an SVG's filters, soft masks, blend modes, patterns and images draw.
//!
//! A drawing keeps only the means to draw each picture. Its pixels are made when the drawing is flattened, as finely as
//! its curves are, so a picture is redrawn as the observer comes nearer.

use std::fmt::{self, Debug};
use std::sync::{Arc, Mutex, PoisonError, Weak};

use glam::{Affine2, UVec2, Vec2};
use kurbo::Rect;
use rayon::prelude::*;

use super::{Paint, Shape, TOLERANCE_PX};
use crate::cel::limits::{DRAWING_PIXELS, PICTURE_SIDE_PX};

/// A function that draws a rectangle of its own space at a size in pixels, as rows of premultiplied sRGB.
type DrawPicture = dyn Fn(Rect, UVec2) -> Vec<[u8; 4]> + Send + Sync;

/// The means to draw a picture at any size, and the pixels that it last gave, for as long as they are in use.
struct PictureMaker {
    draw: Box<DrawPicture>,
    last: Mutex<(Rect, Weak<PicturePixels>)>,
}

/// A picture at one size.
pub struct PicturePixels {
    pub size: UVec2,
    /// Rows of premultiplied sRGB, followed by each smaller mip level. A level's sides are half the last's, rounded up.
    pub texels: Vec<[u8; 4]>,
}

/// A picture, and its place on a drawing or a cel.
#[derive(Clone)]
pub struct Picture {
    source: Arc<PictureMaker>,
    /// The part of its own space that is drawn.
    pub window: Rect,
    pub cel_from_own: Affine2,
    /// Whether the window repeats without end, as a pattern's tile does.
    pub is_tiled: bool,
    pub is_opaque: bool,
    /// This is `None` until [`Paint::rasterised`] has been called.
    pub pixels: Option<Arc<PicturePixels>>,
}

impl Debug for Picture {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Picture({:?}, {}, {})", self.window, self.cel_from_own, self.is_opaque)
    }
}

impl PartialEq for Picture {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.source, &other.source)
            && (self.window, self.cel_from_own) == (other.window, other.cel_from_own)
    }
}

impl PicturePixels {
    fn new(size: UVec2, mut texels: Vec<[u8; 4]>) -> Self {
        let (mut start, mut level) = (0, size);
        while level != UVec2::ONE {
            let (end, half) = (texels.len(), (level + 1) / 2);
            for (x, y) in (0..half.y).flat_map(|y| (0..half.x).map(move |x| (x, y))) {
                let [xs, ys] = [(x, level.x), (y, level.y)].map(|(at, side)| [2 * at, (2 * at + 1).min(side - 1)]);
                let four = ys.map(|y| xs.map(|x| texels[start + (y * level.x + x) as usize]));
                let sum = |part: usize| four.as_flattened().iter().map(|texel| u16::from(texel[part])).sum::<u16>();
                texels.push(std::array::from_fn(|part| ((sum(part) + 2) / 4) as u8));
            }
            (start, level) = (end, half);
        }
        Self { size, texels }
    }
}

impl Picture {
    pub fn new(window: Rect, draw: impl Fn(Rect, UVec2) -> Vec<[u8; 4]> + Send + Sync + 'static) -> Self {
        let source = PictureMaker { draw: Box::new(draw), last: Mutex::default() }.into();
        Self { source, window, cel_from_own: Affine2::IDENTITY, is_tiled: false, is_opaque: false, pixels: None }
    }

    /// The same picture, transformed along with its shape.
    pub fn moved(&self, new_from_old: Affine2) -> Self {
        Self { cel_from_own: new_from_old * self.cel_from_own, ..self.clone() }
    }

    /// The same picture, with as much of its window as a box on the cel needs.
    pub fn within(&self, bounds: Rect) -> Self {
        let own_from_cel = kurbo::Affine::new(self.cel_from_own.inverse().to_cols_array().map(f64::from));
        let window = own_from_cel.transform_rect_bbox(bounds).intersect(self.window);
        Self { window: if window.area() > 0.0 { window } else { self.window }, ..self.clone() }
    }

    /// The transform to the cel from the unit square, which stands for the window.
    pub fn cel_from_window(&self) -> Affine2 {
        let Rect { x0, y0, x1, y1 } = self.window;
        let [corner, size] = [[x0, y0], [x1 - x0, y1 - y0]].map(|pair| Vec2::from(pair.map(|part| part as f32)));
        self.cel_from_own * Affine2::from_scale_angle_translation(size, 0.0, corner)
    }

    /// The corners of the window on the cel, going round it.
    pub fn corners(&self) -> [Vec2; 4] {
        [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y].map(|corner| self.cel_from_window().transform_point2(corner))
    }

    /// The lengths of the window's sides on the cel.
    pub fn sides(&self) -> Vec2 {
        let matrix = self.cel_from_window().matrix2;
        Vec2::new(matrix.x_axis.length(), matrix.y_axis.length())
    }

    /// The size at which the picture has `px_each` pixels for each unit of the cel.
    pub fn size_at(&self, px_each: f64) -> UVec2 {
        (self.sides() * px_each as f32).round().as_uvec2().clamp(UVec2::ONE, UVec2::splat(PICTURE_SIDE_PX))
    }

    /// Draws the window as rows of premultiplied sRGB.
    pub fn draw(&self, size: UVec2) -> Vec<[u8; 4]> {
        (self.source.draw)(self.window, size)
    }

    pub(super) fn pixels_at(&self, px_each: f64) -> Arc<PicturePixels> {
        let (size, mut last) = (self.size_at(px_each), self.source.last.lock().unwrap_or_else(PoisonError::into_inner));
        let known = last.1.upgrade().filter(|known| (last.0, known.size) == (self.window, size));
        let pixels = known.unwrap_or_else(|| PicturePixels::new(size, self.draw(size)).into());
        *last = (self.window, Arc::downgrade(&pixels));
        pixels
    }
}

/// The pixels for each unit at which the pictures among `shapes` are as fine as curves within `tolerance`, or as near
/// to that as the limit on their pixels allows.
pub fn picture_px_each<'a>(shapes: impl IntoIterator<Item = &'a Shape>, tolerance: f64) -> f64 {
    let mut met = std::collections::HashSet::new();
    let pictures = shapes.into_iter().flat_map(|shape| shape.paint.pictures());
    let distinct = pictures.filter(|picture| met.insert(Arc::as_ptr(&picture.source).addr()));
    let area: f64 = distinct.map(|picture| f64::from(picture.sides().element_product())).sum();
    (TOLERANCE_PX / tolerance).min((DRAWING_PIXELS as f64 / area).sqrt())
}

/// Makes the pixels of every picture among `paints`, on all cores.
pub fn rasterise<'a>(paints: impl Iterator<Item = &'a mut Paint>, px_each: f64) {
    let pictured = Vec::from_iter(paints.filter(|paint| matches!(paint, Paint::Pictured(_))));
    pictured.into_par_iter().for_each(|paint| *paint = paint.rasterised(px_each));
}
