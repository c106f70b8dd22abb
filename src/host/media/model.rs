//! 3-D scenes: posing a model or the fountain, and drawing it as a cel through the plane's own camera.

use glam::Vec3;

use kurbo::Rect;

use std::sync::Arc;

use super::PlaneJob;
use super::state::MediumState;
use crate::animate::solid::{Fountain, ModelCamera, spray};
use crate::cel::drawing::{Cel, point_on};
use crate::cel::error::Result;
use crate::disk::{Asset, AssetKey, Extents, off_runtime};
use crate::host::cue::Cue;
use crate::host::model_camera;
use crate::scene::Plane;

/// The camera that frames `extents` on `page`, after it has followed a figure by `shift`.
fn camera(job: &PlaneJob, page: Rect, extents: &Extents, shift: Vec3) -> ModelCamera {
    let (cue, Plane { projector, anchor, .. }) = (job.cue, &job.scene.planes[job.cue.plane]);
    let page = page - point_on(page, *anchor).to_vec2();
    let (view_from_world, view_height, near) = model_camera(projector, cue.frame, job.seconds(), extents, shift, page);
    let (px_each, is_wireframe) = (cue.magnification.max(1e-9), projector.is_wireframe);
    ModelCamera { view_from_world, view_height, near, page, px_each, extent: cue.extent, is_wireframe }
}

pub async fn fountain_cel(job: &PlaneJob<'_>, page: Rect, fountain: Fountain) -> Result<Arc<Cel>> {
    let (camera, seconds) = (camera(job, page, &Extents::of_fountain(&fountain), Vec3::ZERO), job.seconds());
    off_runtime(move || spray(&fountain.drops(seconds), &camera).into()).await
}

/// Poses and draws a model. A plane whose model is not ready keeps what it last showed.
pub async fn model_cel(job: &mut PlaneJob<'_>, page: Rect) -> Result<Arc<Cel>> {
    let (&Cue { plane, frame, .. }, art) = (job.cue, job.cue.art(job.scene));
    let (figure, asset) = (&job.scene.planes[plane].figure, job.ask(AssetKey::Extents { plane, art }).await?);
    let Some(Asset::Extents(prepared, extents)) = asset else { return Ok(job.hold(asset)) };
    let (seconds, shift) = match figure {
        Some(figure) => (frame / job.scene.fps, extents.following(figure, frame)),
        None => extents.timed(&prepared.model, job.seconds()),
    };
    let camera = camera(job, page, &extents, shift);
    if !matches!(job.state.medium, MediumState::Model(last) if last == (art, seconds, camera)) {
        let rigged = figure.as_ref().and_then(|figure| Some((figure.model.clone()?, figure.score.source(frame))));
        let posed = rigged.zip(job.frame.stand.posed(plane, frame));
        let draw = move || {
            let points = match posed {
                Some(((rigged, source), posed)) => rigged.points(&prepared.model, &posed.posture, source),
                None => prepared.model.pose(extents.clip, seconds),
            };
            prepared.cel(points, &camera).into()
        };
        (job.state.last, job.state.medium) = (off_runtime(draw).await?, MediumState::Model((art, seconds, camera)));
    }
    Ok(job.state.last.clone())
}
