//! The host's part in showing paintings: rationing them, and hanging them on cels.

use std::collections::HashMap;
use std::sync::Arc;

use super::Host;
use crate::cel::display_list::PlacedCel;
use crate::cel::drawing::Cel;
use crate::cel::error::{Report, Result};
use crate::cel::screen::Canvas;
use crate::disk::Asset;
use crate::host::cue::Cue;
use crate::host::frame::{Frame, Request, WaitPolicy};
use crate::host::picture_budget::{self, OpaqueBackdrop, ShownPicture};
use crate::host::stand::Stand;

/// What a plane's cel was made from: for each painting or likeness, its serial, its share and its tiles.
pub type PictureInputs = Vec<(u64, f32, Vec<glam::Vec2>)>;

impl Host {
    /// The pictures for each instant, cut down if they would not all fit in memory.
    pub(super) async fn ration(
        &mut self,
        stand: &Stand,
        request: &Request,
        shown: &[Vec<&Cue>],
    ) -> Result<Vec<Vec<ShownPicture>>> {
        let (scene, frame) = (self.scene.clone(), Canvas::whole(request.viewport.size));
        let mut wanted_pictures: Vec<Vec<_>> = shown
            .iter()
            .map(|cues| cues.iter().flat_map(|cue| cue.wanted_pictures(&scene, request)).collect())
            .collect();
        let known = std::mem::take(&mut self.thumbnails);
        if picture_budget::bytes(&scene, &wanted_pictures[0], &self.thumbnails) <= scene.colour_settings.painting_bytes
        {
            return Ok(wanted_pictures);
        }
        // Thumbnails say what is clear and what is hidden, so they are waited for even in a window.
        self.thumbnails = known;
        let place = |wanted_picture: &ShownPicture| {
            stand.place(wanted_picture.plane, Arc::default(), request.frame, &request.overrides, &request.viewport)
        };
        let mut queue: Vec<_> =
            wanted_pictures[0].iter().map(|wanted_picture| (*wanted_picture, place(wanted_picture))).collect();
        let depth = |placed: &PlacedCel| placed.projection.screen_from_cel.z_axis.z;
        queue.sort_by(|a, b| depth(&a.1).total_cmp(&depth(&b.1)).then(b.0.plane.cmp(&a.0.plane)));
        let (mut backdrop, mut seen, standing) = (None::<OpaqueBackdrop>, Vec::new(), self.asset_keys.borrow().clone());
        for (index, (wanted_picture, placed)) in queue.iter().enumerate() {
            if backdrop.as_ref().is_some_and(|backdrop| backdrop.hides(wanted_picture.plane, placed, frame)) {
                continue;
            }
            if !self.thumbnails.contains_key(&wanted_picture.which) {
                let next = queue[index..]
                    .iter()
                    .take(3)
                    .map(|(wanted_picture, _)| wanted_picture.thumbnail(&scene).asset_key());
                self.asset_keys.send_replace(next.chain(standing.iter().copied()).collect());
                if let Asset::Painting(thumbnail) = self.wait_for(wanted_picture.thumbnail(&scene).asset_key()).await? {
                    self.thumbnails.insert(wanted_picture.which, thumbnail);
                }
            }
            backdrop = backdrop.or_else(|| {
                OpaqueBackdrop::new(wanted_picture, self.thumbnails.get(&wanted_picture.which)?, placed, &scene, frame)
            });
            seen.push(*wanted_picture);
        }
        self.thumbnails.retain(|which, _| queue.iter().any(|(wanted_picture, _)| wanted_picture.which == *which));
        if picture_budget::shrink_to_fit(&scene, &mut seen, &self.thumbnails) {
            let mib = scene.colour_settings.painting_bytes >> 20;
            let cause = format!(
                "the paintings in view need more than {mib} MiB, so some are shown less sharply; raise \"memory\" under [colour]"
            );
            (self.warn)(Report::new(scene.name(), None, cause));
        }
        let shrinks: HashMap<_, _> =
            seen.iter().map(|wanted_picture| (wanted_picture.plane, wanted_picture.shrink)).collect();
        let rationed = |wanted_picture: &ShownPicture| {
            Some(ShownPicture { shrink: *shrinks.get(&wanted_picture.plane)?, ..*wanted_picture })
        };
        wanted_pictures
            .iter_mut()
            .for_each(|wanted_pictures| *wanted_pictures = wanted_pictures.iter().filter_map(rationed).collect());
        wanted_pictures[0] = seen;
        Ok(wanted_pictures)
    }

    /// The cel of a plane that shows paintings. One that is not ready keeps what it last showed.
    pub(super) async fn hang(
        &mut self,
        cue: &Cue,
        wanted_pictures: &[ShownPicture],
        frame: &mut Frame,
    ) -> Result<Arc<Cel>> {
        let (mut paintings, mut likenesses) = (Vec::new(), Vec::new());
        for (wanted_picture, asset_key) in wanted_pictures
            .iter()
            .filter(|wanted_picture| wanted_picture.plane == cue.plane)
            .flat_map(|wanted_picture| wanted_picture.asset_keys().map(move |asset_key| (wanted_picture, asset_key)))
        {
            if frame.request.wait_policy != WaitPolicy::None {
                self.wait_for(asset_key).await?;
            }
            let mut shelf = self.shelf.lock();
            let asset = shelf.get(asset_key).or_else(|| {
                frame.rough = true;
                let shrinks = (1..32)
                    .flat_map(|apart| [wanted_picture.shrink.wrapping_sub(apart), wanted_picture.shrink + apart]);
                shrinks
                    .filter(|_| asset_key == wanted_picture.asset_key())
                    .find_map(|shrink| shelf.get(ShownPicture { shrink, ..*wanted_picture }.asset_key()))
            });
            match asset {
                Some(Asset::Painting(painting)) => paintings.push(wanted_picture.hang(&self.scene, painting)),
                Some(Asset::Cel(lines)) => likenesses.push((
                    lines,
                    wanted_picture.share,
                    wanted_picture.tiles(&self.scene, &cue.projection, &frame.request.viewport),
                )),
                other => return Ok(self.hold(cue.plane, other, frame)),
            }
        }
        let painted =
            paintings.iter().map(|placed_image| (placed_image.painting.serial(), placed_image.share, Vec::new()));
        let name: PictureInputs = painted
            .chain(likenesses.iter().map(|(lines, share, tiles)| (lines.serial(), *share, tiles.clone())))
            .collect();
        if self.picture_inputs[cue.plane].as_ref() != Some(&name) {
            let mut cel = Cel::default();
            cel.paintings = paintings;
            for (lines, share, tiles) in likenesses {
                tiles.into_iter().for_each(|offset| cel.add(&lines, offset, share));
            }
            (self.placed_image[cue.plane], self.picture_inputs[cue.plane], self.projected[cue.plane]) =
                (cel.into(), Some(name), None);
        }
        Ok(self.placed_image[cue.plane].clone())
    }
}
