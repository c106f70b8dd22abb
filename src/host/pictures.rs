//! Which pictures of its paintings and footage a frame shows, and at what size.

use crate::cel::drawing::{PlacedImage, point_on};
use crate::cel::motion::Moment;
use crate::cel::painting::Painting;
use crate::cel::view::{Projection, Viewport};
use crate::disk::AssetKey;
use crate::scene::{Pictures, Scene};

use glam::DVec2;

use glam::Vec2;

use kurbo::Rect;

use std::sync::Arc;

/// A thumbnail is no larger than this along a side.
const THUMBNAIL_PX: u32 = 128;

/// Footage is read this many pictures ahead.
const PICTURES_AHEAD: usize = 6;

/// The index of a piece of art, and the index of one picture within it.
pub type PictureId = (usize, usize);

/// A picture that a plane shows.
#[derive(Clone, Copy, Debug)]
pub struct ShownPicture {
    pub plane: usize,
    pub which: PictureId,
    /// See [`Painting::shrink`].
    pub shrink: u32,
    pub share: f32,
    /// Whether the picture's pixels are needed. `is_lined` says the same of its likeness in lines.
    pub is_painted: bool,
    pub is_lined: bool,
}

fn pictures(scene: &Scene, art: usize) -> Option<&Pictures> {
    scene.art[art].pictures()
}

impl ShownPicture {
    /// The pictures that a plane shows at `moment`, which falls at `frame`: one, or two during a dissolve.
    /// `magnification` is the pixels on the screen for each unit of the cel.
    pub fn at(scene: &Scene, plane: usize, moment: Moment, frame: f64, magnification: f64) -> Vec<Self> {
        let own = &scene.planes[plane];
        let wanted = |key: usize, share: f64| {
            let art = own.keys[key];
            let pictures = pictures(scene, art)?;
            let picture = if pictures.count() > 1 { pictures.at(own.frames_into(key, frame) / scene.fps) } else { 0 };
            let texels_px = (f64::from(pictures.size[0]) / pictures.page.width()).min(1.0) / magnification;
            let shrink = (2.0 * texels_px.log2() + 0.1).clamp(0.0, 30.0) as u32;
            Some(Self { plane, which: (art, picture), shrink, share: share as f32, is_painted: true, is_lined: false })
        };
        match moment {
            Moment::After(key, t)
                if own.keys[key] != own.keys[key + 1] && pictures(scene, own.keys[key + 1]).is_some() =>
            {
                let progress = own.timing.ease(key).progress(t).clamp(0.0, 1.0);
                wanted(key, 1.0 - progress)
                    .zip(wanted(key + 1, progress))
                    .map(<[_; 2]>::from)
                    .into_iter()
                    .flatten()
                    .collect()
            }
            _ => wanted(moment.key(), 1.0).into_iter().collect(),
        }
    }

    pub fn asset_key(&self) -> AssetKey {
        AssetKey::Painting { art: self.which.0, picture: self.which.1, shrink: self.shrink }
    }

    pub fn asset_keys(&self) -> impl Iterator<Item = AssetKey> + use<> {
        let likeness = AssetKey::Likeness { plane: self.plane, art: self.which.0, picture: self.which.1 };
        self.is_lined.then_some(likeness).into_iter().chain(self.is_painted.then(|| self.asset_key()))
    }

    /// The offsets at which the likeness is drawn: one, or if the plane is tiled, those in view nearest the middle.
    pub fn tiles(&self, scene: &Scene, projection: &Projection, viewport: &Viewport) -> Vec<Vec2> {
        // The most tiles on each side of the middle one. It limits the points of a plane that runs to the horizon.
        const MAX_OFF: i32 = 4;
        let (page, tile) = (self.page(scene), scene.planes[self.plane].style.tile);
        let [corner, size] =
            [(page.x0, page.y0), (page.width(), page.height())].map(|pair| DVec2::from(pair).as_vec2());
        // The middle of the view may be past the horizon, and then the bottom of the view is used instead.
        let seen = [1.0, 2.0]
            .map(|down| projection.screen_from_cel.inverse() * (viewport.centre() * DVec2::new(1.0, down)).extend(1.0));
        let middle = seen
            .iter()
            .find(|seen| seen.z > 0.0)
            .map_or(Vec2::ZERO, |seen| (((seen.truncate() / seen.z).as_vec2() - corner) / size).floor());
        let steps = |axis: usize| {
            let (reach, middle) = if tile[axis] { (MAX_OFF, middle[axis]) } else { (0, 0.0) };
            (-reach..=reach).map(move |off| middle + off as f32)
        };
        let offsets = steps(1).flat_map(|y| steps(0).map(move |x| Vec2::new(x, y) * size));
        offsets.filter(|&offset| projection.may_show([corner + offset, corner + offset + size], viewport)).collect()
    }

    /// The pictures of footage that come next.
    pub fn following(self, scene: &Scene) -> impl Iterator<Item = Self> + use<> {
        let ((art, picture), count) = (self.which, pictures(scene, self.which.0).map_or(1, Pictures::count));
        (1..count.min(PICTURES_AHEAD + 1)).map(move |ahead| Self { which: (art, (picture + ahead) % count), ..self })
    }

    pub fn thumbnail(self, scene: &Scene) -> Self {
        let side = pictures(scene, self.which.0).map_or(1, |pictures| pictures.size[0].max(pictures.size[1]));
        Self { shrink: 2 * side.div_ceil(THUMBNAIL_PX).next_power_of_two().ilog2(), ..self }
    }

    /// The rough memory that the picture takes with all its mip levels. A thumbnail tells how much of it is clear
    /// margin, and how many bytes each texel has.
    pub fn bytes(&self, scene: &Scene, thumbnail: Option<&Painting>) -> usize {
        let whole: f64 = pictures(scene, self.which.0)
            .map_or(0.0, |pictures| pictures.size.iter().map(|&side| f64::from(side)).product());
        let each = thumbnail
            .map_or(4.0, |seen| (seen.kept[1] - seen.kept[0]).element_product() * seen.texels.bytes_each() as f64);
        (whole * each * f64::from(self.is_painted) * 4.0 / 3.0) as usize >> self.shrink
    }

    pub fn page(&self, scene: &Scene) -> Rect {
        let page = pictures(scene, self.which.0).map_or(Rect::ZERO, |pictures| pictures.page);
        page - point_on(page, scene.planes[self.plane].anchor).to_vec2()
    }

    pub fn place(&self, scene: &Scene, painting: Arc<Painting>) -> PlacedImage {
        PlacedImage { painting, page: self.page(scene), share: self.share }
    }
}
