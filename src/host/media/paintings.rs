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
pub type Hanging = Vec<(u64, f32, Vec<glam::Vec2>)>;

impl Host {
    /// The pictures for each instant, cut down if they would not all fit in memory.
    pub(super) async fn ration(
        &mut self,
        stand: &Stand,
        request: &Request,
        shown: &[Vec<&Cue>],
    ) -> Result<Vec<Vec<ShownPicture>>> {
        let (scene, frame) = (self.scene.clone(), Canvas::whole(request.viewport.size));
        let mut wants: Vec<Vec<_>> =
            shown.iter().map(|cues| cues.iter().flat_map(|cue| cue.wants(&scene, request)).collect()).collect();
        let known = std::mem::take(&mut self.thumbnails);
        if picture_budget::bytes(&scene, &wants[0], &self.thumbnails) <= scene.rostrum.painting_bytes {
            return Ok(wants);
        }
        // Thumbnails say what is clear and what is hidden, so they are waited for even in a window.
        self.thumbnails = known;
        let place = |want: &ShownPicture| {
            stand.place(want.plane, Arc::default(), request.frame, &request.hands, &request.viewport)
        };
        let mut queue: Vec<_> = wants[0].iter().map(|want| (*want, place(want))).collect();
        let depth = |placed: &PlacedCel| placed.projection.screen_from_cel.z_axis.z;
        queue.sort_by(|a, b| depth(&a.1).total_cmp(&depth(&b.1)).then(b.0.plane.cmp(&a.0.plane)));
        let (mut wall, mut seen, standing) = (None::<OpaqueBackdrop>, Vec::new(), self.orders.borrow().clone());
        for (index, (want, placed)) in queue.iter().enumerate() {
            if wall.as_ref().is_some_and(|wall| wall.hides(want.plane, placed, frame)) {
                continue;
            }
            if !self.thumbnails.contains_key(&want.which) {
                let next = queue[index..].iter().take(3).map(|(want, _)| want.thumbnail(&scene).order());
                self.orders.send_replace(next.chain(standing.iter().copied()).collect());
                if let Asset::Painting(thumbnail) = self.wait_for(want.thumbnail(&scene).order()).await? {
                    self.thumbnails.insert(want.which, thumbnail);
                }
            }
            wall = wall.or_else(|| OpaqueBackdrop::new(want, self.thumbnails.get(&want.which)?, placed, &scene, frame));
            seen.push(*want);
        }
        self.thumbnails.retain(|which, _| queue.iter().any(|(want, _)| want.which == *which));
        if picture_budget::shrink_to_fit(&scene, &mut seen, &self.thumbnails) {
            let mib = scene.rostrum.painting_bytes >> 20;
            let cause = format!(
                "the paintings in view need more than {mib} MiB, so some are shown less sharply; raise \"memory\" under [colour]"
            );
            (self.warn)(Report::new(scene.name(), None, cause));
        }
        let shrinks: HashMap<_, _> = seen.iter().map(|want| (want.plane, want.shrink)).collect();
        let rationed = |want: &ShownPicture| Some(ShownPicture { shrink: *shrinks.get(&want.plane)?, ..*want });
        wants.iter_mut().for_each(|wants| *wants = wants.iter().filter_map(rationed).collect());
        wants[0] = seen;
        Ok(wants)
    }

    /// The cel of a plane that shows paintings. One that is not ready keeps what it last showed.
    pub(super) async fn hang(&mut self, cue: &Cue, wants: &[ShownPicture], frame: &mut Frame) -> Result<Arc<Cel>> {
        let (mut paintings, mut likenesses) = (Vec::new(), Vec::new());
        for (want, order) in wants
            .iter()
            .filter(|want| want.plane == cue.plane)
            .flat_map(|want| want.orders().map(move |order| (want, order)))
        {
            if frame.request.patience != WaitPolicy::None {
                self.wait_for(order).await?;
            }
            let mut shelf = self.shelf.lock();
            let stock = shelf.get(order).or_else(|| {
                frame.rough = true;
                let shrinks = (1..32).flat_map(|apart| [want.shrink.wrapping_sub(apart), want.shrink + apart]);
                shrinks
                    .filter(|_| order == want.order())
                    .find_map(|shrink| shelf.get(ShownPicture { shrink, ..*want }.order()))
            });
            match stock {
                Some(Asset::Painting(painting)) => paintings.push(want.hang(&self.scene, painting)),
                Some(Asset::Cel(lines)) => likenesses.push((
                    lines,
                    want.share,
                    want.tiles(&self.scene, &cue.projection, &frame.request.viewport),
                )),
                other => return Ok(self.hold(cue.plane, other, frame)),
            }
        }
        let painted = paintings.iter().map(|hung| (hung.painting.serial(), hung.share, Vec::new()));
        let name: Hanging = painted
            .chain(likenesses.iter().map(|(lines, share, tiles)| (lines.serial(), *share, tiles.clone())))
            .collect();
        if self.hanging[cue.plane].as_ref() != Some(&name) {
            let mut cel = Cel::default();
            cel.paintings = paintings;
            for (lines, share, tiles) in likenesses {
                tiles.into_iter().for_each(|offset| cel.add(&lines, offset, share));
            }
            (self.hung[cue.plane], self.hanging[cue.plane], self.projected[cue.plane]) = (cel.into(), Some(name), None);
        }
        Ok(self.hung[cue.plane].clone())
    }
}
