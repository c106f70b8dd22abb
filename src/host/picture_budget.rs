//! Which pictures a frame shows, and how large each may be within the budget for them all.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use glam::{DVec2, Vec2};
use kurbo::Rect;

use crate::cel::display_list::PlacedCel;
use crate::cel::drawing::{PlacedImage, point_on};
use crate::cel::motion::Moment;
use crate::cel::painting::{Cover, Painting};
use crate::cel::screen::{Canvas, ScreenImage, ScreenMapping, corners};
use crate::cel::view::{Projection, Viewport};
use crate::disk::AssetKey;
use crate::scene::{Pictures, Scene};

/// A thumbnail is no larger than this along a side.
const THUMBNAIL_PX: u32 = 128;
/// Footage is read this many pictures ahead.
const PICTURES_AHEAD: usize = 6;

/// One picture of one piece of art.
pub type PictureId = (usize, usize);

/// A picture that a plane shows.
#[derive(Clone, Copy, Debug)]
pub struct ShownPicture {
    pub plane: usize,
    pub which: PictureId,
    /// See [`Painting::shrink`].
    pub shrink: u32,
    pub share: f32,
    /// Whether its pixels are wanted, and whether its likeness in lines.
    pub is_painted: bool,
    pub is_lined: bool,
}

fn pictures(scene: &Scene, art: usize) -> Option<&Pictures> {
    scene.art[art].pictures.as_ref()
}

impl ShownPicture {
    /// What a plane shows at `moment`, which falls at `frame`, with so many pixels to a unit.
    pub fn at(scene: &Scene, plane: usize, moment: Moment, frame: f64, magnification: f64) -> Vec<Self> {
        let own = &scene.planes[plane];
        let wanted_picture = |key: usize, share: f64| {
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
                wanted_picture(key, 1.0 - progress)
                    .zip(wanted_picture(key + 1, progress))
                    .map(<[_; 2]>::from)
                    .into_iter()
                    .flatten()
                    .collect()
            }
            _ => wanted_picture(moment.key(), 1.0).into_iter().collect(),
        }
    }

    pub fn asset_key(&self) -> AssetKey {
        AssetKey::Painting { art: self.which.0, picture: self.which.1, shrink: self.shrink }
    }

    pub fn asset_keys(&self) -> impl Iterator<Item = AssetKey> + use<> {
        let likeness = AssetKey::Likeness { plane: self.plane, art: self.which.0, picture: self.which.1 };
        self.is_lined.then_some(likeness).into_iter().chain(self.is_painted.then(|| self.asset_key()))
    }

    /// Where its likeness is drawn: once, or if it is tiled, on the tiles in view that are nearest the middle.
    pub fn tiles(&self, scene: &Scene, projection: &Projection, viewport: &Viewport) -> Vec<Vec2> {
        // The tiles each way from the middle one, which bounds the points of a plane that runs to the horizon.
        const MAX_OFF: i32 = 4;
        let (page, tile) = (self.page(scene), scene.planes[self.plane].style.tile);
        let [corner, size] =
            [(page.x0, page.y0), (page.width(), page.height())].map(|pair| DVec2::from(pair).as_vec2());
        // The middle of the view may be past the horizon, and then the bottom of it serves.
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

    /// About what it takes with all its levels. A thumbnail tells how much is clear margin, and how deep the rest is.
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

    pub fn hang(&self, scene: &Scene, painting: Arc<Painting>) -> PlacedImage {
        PlacedImage { painting, page: self.page(scene), share: self.share }
    }
}

/// What some wants take together. Planes that show the same picture share it.
pub fn bytes(scene: &Scene, wanted_pictures: &[ShownPicture], thumbnails: &HashMap<PictureId, Arc<Painting>>) -> usize {
    let each = wanted_pictures.iter().map(|wanted_picture| {
        (
            wanted_picture.asset_key(),
            wanted_picture.bytes(scene, thumbnails.get(&wanted_picture.which).map(|seen| &**seen)),
        )
    });
    each.collect::<HashMap<_, _>>().values().sum()
}

/// Shrinks the largest, and of those the furthest, until all fit. `wanted_pictures` has the nearest first. Says whether any was shrunk.
pub fn shrink_to_fit(
    scene: &Scene,
    wanted_pictures: &mut [ShownPicture],
    thumbnails: &HashMap<PictureId, Arc<Painting>>,
) -> bool {
    let size = |wanted_picture: &ShownPicture| {
        wanted_picture.bytes(scene, thumbnails.get(&wanted_picture.which).map(|seen| &**seen))
    };
    let mut over = bytes(scene, wanted_pictures, thumbnails).saturating_sub(scene.colour_settings.painting_bytes);
    let mut by_size: BTreeSet<_> =
        wanted_pictures.iter().enumerate().map(|(index, wanted_picture)| (size(wanted_picture), index)).collect();
    let is_over = over > 0;
    while over > 0
        && let Some((before, index)) = by_size.pop_last().filter(|&(bytes, _)| bytes > 64)
    {
        let asset_key = wanted_pictures[index].asset_key();
        for (index, wanted_picture) in
            wanted_pictures.iter_mut().enumerate().filter(|(_, wanted_picture)| wanted_picture.asset_key() == asset_key)
        {
            by_size.remove(&(before, index));
            wanted_picture.shrink += 1;
            by_size.insert((size(wanted_picture), index));
        }
        over = over.saturating_sub(before - size(&wanted_pictures[index]));
    }
    is_over
}

/// A plane that is opaque all over the frame.
pub struct OpaqueBackdrop(ScreenMapping);

impl OpaqueBackdrop {
    /// `placed` is the plane of `wanted_picture`, and `thumbnail` its picture.
    pub fn new(
        wanted_picture: &ShownPicture,
        thumbnail: &Arc<Painting>,
        placed: &PlacedCel,
        scene: &Scene,
        frame: Canvas,
    ) -> Option<Self> {
        let (mapping, style) = (ScreenMapping::new(placed, wanted_picture.plane, DVec2::ONE)?, placed.style.as_ref()?);
        let screen_image = ScreenImage::new(&wanted_picture.hang(scene, thumbnail.clone()), &mapping, style.tile);
        let is_solid = wanted_picture.share >= 1.0
            && placed.is_opaque()
            && corners(frame.rect()).iter().all(|&at| mapping.is_solid_at(at));
        (is_solid && screen_image.cover(frame.rect()) == Cover::Opaque).then_some(Self(mapping))
    }

    pub fn hides(&self, plane: usize, placed: &PlacedCel, frame: Canvas) -> bool {
        let is_behind = |mapping: ScreenMapping| corners(frame.rect()).iter().all(|&at| self.0.is_before(&mapping, at));
        ScreenMapping::new(placed, plane, DVec2::ONE).is_none_or(is_behind)
    }
}
