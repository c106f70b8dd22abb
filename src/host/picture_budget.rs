//! Keeping the paintings that one frame shows within their budget of memory.

use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use glam::DVec2;

use super::cue::Cue;
use super::pictures::{PictureId, ShownPicture};
use super::{Request, Stand};
use crate::cel::display_list::PlacedCel;
use crate::cel::error::{Report, Result};
use crate::cel::painting::{Cover, Painting};
use crate::cel::screen::{Canvas, ScreenImage, ScreenMapping, corners};
use crate::disk::{Asset, AssetFeed};
use crate::scene::Scene;

/// The memory that some pictures take together. A picture that several planes show is counted once.
pub fn bytes(scene: &Scene, wanted_pictures: &[ShownPicture], thumbnails: &HashMap<PictureId, Arc<Painting>>) -> usize {
    let each = wanted_pictures
        .iter()
        .map(|wanted| (wanted.asset_key(), wanted.bytes(scene, thumbnails.get(&wanted.which).map(|seen| &**seen))));
    each.collect::<HashMap<_, _>>().values().sum()
}

/// Shrinks the largest picture, and among equals the furthest, until all fit. `wanted_pictures` has the nearest first.
/// Returns whether they were over the budget.
fn shrink_to_fit(
    scene: &Scene,
    wanted_pictures: &mut [ShownPicture],
    thumbnails: &HashMap<PictureId, Arc<Painting>>,
) -> bool {
    let size = |wanted: &ShownPicture| wanted.bytes(scene, thumbnails.get(&wanted.which).map(|seen| &**seen));
    let mut over = bytes(scene, wanted_pictures, thumbnails).saturating_sub(scene.colour_settings.painting_bytes);
    let mut by_size: BTreeSet<_> =
        wanted_pictures.iter().enumerate().map(|(index, wanted)| (size(wanted), index)).collect();
    let is_over = over > 0;
    while over > 0
        && let Some((before, index)) = by_size.pop_last().filter(|&(bytes, _)| bytes > 64)
    {
        let asset_key = wanted_pictures[index].asset_key();
        for (index, wanted) in
            wanted_pictures.iter_mut().enumerate().filter(|(_, wanted)| wanted.asset_key() == asset_key)
        {
            by_size.remove(&(before, index));
            wanted.shrink += 1;
            by_size.insert((size(wanted), index));
        }
        over = over.saturating_sub(before - size(&wanted_pictures[index]));
    }
    is_over
}

/// A plane that is opaque all over the frame.
struct OpaqueBackdrop(ScreenMapping);

impl OpaqueBackdrop {
    /// Returns `None` unless `wanted` covers the frame. `placed` is its plane, and `thumbnail` a small copy of it.
    fn new(
        wanted: &ShownPicture,
        thumbnail: &Arc<Painting>,
        placed: &PlacedCel,
        scene: &Scene,
        frame: Canvas,
    ) -> Option<Self> {
        let (mapping, style) = (ScreenMapping::new(placed, wanted.plane, DVec2::ONE)?, placed.style.as_ref()?);
        let screen_image = ScreenImage::new(&wanted.place(scene, thumbnail.clone()), &mapping, style.tile);
        let is_solid = wanted.share >= 1.0
            && placed.is_opaque()
            && corners(frame.rect()).iter().all(|&at| mapping.is_solid_at(at));
        (is_solid && screen_image.cover(frame.rect()) == Cover::Opaque).then_some(Self(mapping))
    }

    fn hides(&self, plane: usize, placed: &PlacedCel, frame: Canvas) -> bool {
        let is_behind = |mapping: ScreenMapping| corners(frame.rect()).iter().all(|&at| self.0.is_before(&mapping, at));
        ScreenMapping::new(placed, plane, DVec2::ONE).is_none_or(is_behind)
    }
}

/// Decides how large each picture may be, so that a frame's pictures fit in the memory that the scene allows.
#[derive(Default)]
pub struct PictureBudget {
    /// The thumbnails of the pictures in view, while those are over the budget.
    thumbnails: HashMap<PictureId, Arc<Painting>>,
}

impl PictureBudget {
    /// Lists the pictures for each instant. If they would not fit, it drops hidden ones and then shrinks the rest.
    pub async fn fit_to_budget(
        &mut self,
        feed: &mut AssetFeed,
        stand: &Stand,
        request: &Request,
        shown: &[Vec<&Cue>],
    ) -> Result<Vec<Vec<ShownPicture>>> {
        let (scene, frame) = (stand.scene.clone(), Canvas::whole(request.viewport.size));
        let mut wanted_pictures: Vec<Vec<_>> = shown
            .iter()
            .map(|cues| cues.iter().flat_map(|cue| cue.wanted_pictures(&scene, request)).collect())
            .collect();
        let known = std::mem::take(&mut self.thumbnails);
        if bytes(&scene, &wanted_pictures[0], &self.thumbnails) <= scene.colour_settings.painting_bytes {
            return Ok(wanted_pictures);
        }
        // Thumbnails show which parts are clear and which pictures are hidden, so even a window waits for them.
        self.thumbnails = known;
        let place = |wanted: &ShownPicture| {
            stand.place(wanted.plane, Arc::default(), request.frame, &request.overrides, &request.viewport)
        };
        let mut queue: Vec<_> = wanted_pictures[0].iter().map(|wanted| (*wanted, place(wanted))).collect();
        let depth = |placed: &PlacedCel| placed.projection.screen_from_cel.z_axis.z;
        queue.sort_by(|a, b| depth(&a.1).total_cmp(&depth(&b.1)).then(b.0.plane.cmp(&a.0.plane)));
        let (mut backdrop, mut seen, standing) = (None::<OpaqueBackdrop>, Vec::new(), feed.wanted.borrow().clone());
        for (index, (wanted, placed)) in queue.iter().enumerate() {
            if backdrop.as_ref().is_some_and(|backdrop| backdrop.hides(wanted.plane, placed, frame)) {
                continue;
            }
            if let Entry::Vacant(place) = self.thumbnails.entry(wanted.which) {
                let next = queue[index..].iter().take(3).map(|(wanted, _)| wanted.thumbnail(&scene).asset_key());
                feed.wanted.send_replace(next.chain(standing.iter().copied()).collect());
                if let Asset::Painting(thumbnail) = feed.wait_for(wanted.thumbnail(&scene).asset_key()).await? {
                    place.insert(thumbnail);
                }
            }
            backdrop = backdrop
                .or_else(|| OpaqueBackdrop::new(wanted, self.thumbnails.get(&wanted.which)?, placed, &scene, frame));
            seen.push(*wanted);
        }
        self.thumbnails.retain(|which, _| queue.iter().any(|(wanted, _)| wanted.which == *which));
        if shrink_to_fit(&scene, &mut seen, &self.thumbnails) {
            let mib = scene.colour_settings.painting_bytes >> 20;
            let cause = format!(
                "the paintings in view need more than {mib} MiB, so some are shown less sharply; raise \"memory\" under [colour]"
            );
            (feed.warn)(Report::new(scene.name(), None, cause));
        }
        let shrinks: HashMap<_, _> = seen.iter().map(|wanted| (wanted.plane, wanted.shrink)).collect();
        let rationed = |wanted: &ShownPicture| Some(ShownPicture { shrink: *shrinks.get(&wanted.plane)?, ..*wanted });
        wanted_pictures
            .iter_mut()
            .for_each(|wanted_pictures| *wanted_pictures = wanted_pictures.iter().filter_map(rationed).collect());
        wanted_pictures[0] = seen;
        Ok(wanted_pictures)
    }
}
