//! The host's part in back-projection: posing a 3-D scene and drawing it as a cel.

use std::sync::Arc;

use super::Host;
use crate::animate::solid::{ModelCamera, spray};
use crate::cel::drawing::{Cel, point_on};
use crate::cel::error::Result;
use crate::disk::{Asset, AssetKey, Extents, off_runtime};
use crate::host::cue::Cue;
use crate::host::frame::Frame;
use crate::scene::Stage;

/// What a plane last projected: its art, the time in that, and the shot.
pub type Projected = (usize, f64, ModelCamera);

impl Host {
    /// The cel of a plane that shows a 3-D scene. One that is not ready keeps what it last showed.
    pub(super) async fn project(&mut self, cue: &Cue, stage: &Stage, frame: &mut Frame) -> Result<Arc<Cel>> {
        let scene = self.scene.clone();
        let (plane, own) = (cue.plane, &scene.planes[cue.plane]);
        let (art, seconds) = (own.keys[cue.moment.key()], own.frames_into(cue.moment.key(), cue.frame) / scene.fps);
        let page = stage.page - point_on(stage.page, own.anchor).to_vec2();
        let shot = |extents: &Extents, shift| {
            let (view_from_world, view_height, near) = own.projector.camera(cue.frame, seconds, extents, shift, page);
            let (px_each, is_wireframe) = (cue.magnification.max(1e-9), own.projector.is_wireframe);
            ModelCamera { view_from_world, view_height, near, page, px_each, extent: cue.extent(), is_wireframe }
        };
        if let Some(fountain) = stage.fountain {
            let shot = shot(&Extents::of_fountain(&fountain), glam::Vec3::ZERO);
            return off_runtime(move || spray(&fountain.drops(seconds), &shot).into()).await;
        }
        let asset = self.ask(AssetKey::Extents { plane, art }, frame).await?;
        let Some(Asset::Extents(prepared, extents)) = asset else { return Ok(self.hold(plane, asset, frame)) };
        let (seconds, shift) = match &own.figure {
            Some(figure) => (cue.frame / scene.fps, extents.following(figure, cue.frame)),
            None => extents.timed(&prepared.model, seconds),
        };
        let (shot, clip) = (shot(&extents, shift), extents.clip);
        if self.projected[plane] != Some((art, seconds, shot)) {
            let rigged =
                own.figure.as_ref().and_then(|figure| Some((figure.model.clone()?, figure.score.source(cue.frame))));
            let posed = rigged.zip(frame.stand.posed(plane, cue.frame));
            let draw = move || {
                let points = match posed {
                    Some(((rigged, source), posed)) => rigged.points(&prepared.model, &posed.posture, source),
                    None => prepared.model.pose(clip, seconds),
                };
                prepared.cel(points, &shot).into()
            };
            self.placed_image[plane] = off_runtime(draw).await?;
            (self.projected[plane], self.picture_inputs[plane]) = (Some((art, seconds, shot)), None);
        }
        Ok(self.placed_image[plane].clone())
    }
}
