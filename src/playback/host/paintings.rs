//! The host's part in showing paintings: rationing them, and hanging them on cels.

use std::collections::HashMap;
use std::sync::Arc;

use super::Host;
use crate::compose::Canvas;
use crate::drawing::{Cel, Hung};
use crate::error::{Report, Result};
use crate::playback::cue::Cue;
use crate::playback::hanging::{self, Wall, Want};
use crate::playback::orders::Stock;
use crate::playback::{Frame, Patience, Request};
use crate::scene::{Placed, Stand};

impl Host {
    /// The pictures for each instant, cut down if they would not all fit in memory.
    pub(super) async fn ration(
        &mut self,
        stand: &Stand,
        request: &Request,
        shown: &[Vec<&Cue>],
    ) -> Result<Vec<Vec<Want>>> {
        let (scene, frame) = (self.scene.clone(), Canvas::whole(request.viewport.size));
        let mut wants: Vec<Vec<_>> =
            shown.iter().map(|cues| cues.iter().flat_map(|cue| cue.wants(&scene, request)).collect()).collect();
        let known = std::mem::take(&mut self.thumbnails);
        if hanging::bytes(&scene, &wants[0], &self.thumbnails) <= scene.rostrum.painting_bytes {
            return Ok(wants);
        }
        // Thumbnails say what is clear and what is hidden, so they are waited for even in a window.
        self.thumbnails = known;
        let place =
            |want: &Want| stand.place(want.plane, Arc::default(), request.frame, &request.hands, &request.viewport);
        let mut queue: Vec<_> = wants[0].iter().map(|want| (*want, place(want))).collect();
        let depth = |placed: &Placed| placed.projection.screen_from_cel.z_axis.z;
        queue.sort_by(|a, b| depth(&a.1).total_cmp(&depth(&b.1)).then(b.0.plane.cmp(&a.0.plane)));
        let (mut wall, mut seen, standing) = (None::<Wall>, Vec::new(), self.orders.borrow().clone());
        for (index, (want, placed)) in queue.iter().enumerate() {
            if wall.as_ref().is_some_and(|wall| wall.hides(want.plane, placed, frame)) {
                continue;
            }
            if !self.thumbnails.contains_key(&want.which) {
                let next = queue[index..].iter().take(3).map(|(want, _)| want.thumbnail(&scene).order());
                self.orders.send_replace(next.chain(standing.iter().copied()).collect());
                if let Stock::Painting(thumbnail) = self.wait_for(want.thumbnail(&scene).order()).await? {
                    self.thumbnails.insert(want.which, thumbnail);
                }
            }
            wall = wall.or_else(|| Wall::new(want, self.thumbnails.get(&want.which)?, placed, &scene, frame));
            seen.push(*want);
        }
        self.thumbnails.retain(|which, _| queue.iter().any(|(want, _)| want.which == *which));
        if hanging::shrink_to_fit(&scene, &mut seen, &self.thumbnails) {
            let mib = scene.rostrum.painting_bytes >> 20;
            let cause = format!(
                "the paintings in view need more than {mib} MiB, so some are shown less sharply; raise \"memory\" under [colour]"
            );
            (self.warn)(Report::new(scene.name(), None, cause));
        }
        let shrinks: HashMap<_, _> = seen.iter().map(|want| (want.plane, want.shrink)).collect();
        let rationed = |want: &Want| Some(Want { shrink: *shrinks.get(&want.plane)?, ..*want });
        wants.iter_mut().for_each(|wants| *wants = wants.iter().filter_map(rationed).collect());
        wants[0] = seen;
        Ok(wants)
    }

    /// The cel of a plane that shows paintings. One that is not ready keeps what it last showed.
    pub(super) async fn hang(&mut self, cue: &Cue, wants: &[Want], frame: &mut Frame) -> Result<Arc<Cel>> {
        let mut paintings = Vec::new();
        for want in wants.iter().filter(|want| want.plane == cue.plane) {
            if frame.request.patience != Patience::None {
                self.wait_for(want.order()).await?;
            }
            let mut shelf = self.shelf.lock();
            let stock = shelf.get(want.order()).or_else(|| {
                frame.rough = true;
                let shrinks = (1..32).flat_map(|apart| [want.shrink.wrapping_sub(apart), want.shrink + apart]);
                shrinks.into_iter().find_map(|shrink| shelf.get(Want { shrink, ..*want }.order()))
            });
            match stock {
                Some(Stock::Painting(painting)) => paintings.push(want.hang(&self.scene, painting)),
                other => {
                    if let Some(Stock::Failed(error)) = other {
                        frame.fault = Some(error);
                    }
                    frame.held += 1;
                    return Ok(self.hung[cue.plane].clone());
                }
            }
        }
        let name = |hung: &Hung| (hung.painting.serial(), hung.share);
        if !self.hung[cue.plane].paintings.iter().map(name).eq(paintings.iter().map(name)) {
            let mut cel = Cel::default();
            cel.paintings = paintings;
            self.hung[cue.plane] = cel.into();
        }
        Ok(self.hung[cue.plane].clone())
    }
}
