//! Signals: XY sound, laser files and live input.

use std::sync::Arc;

use super::PlaneJob;
use super::state::MediumState;
use crate::cel::drawing::{Cel, PaintExtent};
use crate::cel::error::Result;
use crate::disk::off_runtime;
use crate::host::{SignalRenderer, SignalRequest};
use crate::scene::Signal;

/// Draws all that the beam traces while the frame is on the screen.
pub async fn cel(job: &mut PlaneJob<'_>, signal: &Signal) -> Result<Arc<Cel>> {
    let (scene, cue, signal) = (job.scene, job.cue, signal.clone());
    let request = SignalRequest {
        start_seconds: job.seconds(),
        seconds: job.frame.request.span_frames / scene.fps,
        anchor: scene.planes[cue.plane].anchor,
        px_each: cue.magnification,
        afterglow: scene.tube.phosphor.exaggerated(scene.tube.persistence),
        is_inked: cue.extent == Some(PaintExtent::Whole),
    };
    signal.warning().into_iter().for_each(&job.feed.warn);
    let mut renderer = match std::mem::take(&mut job.state.medium) {
        MediumState::Signal(art, renderer) if art == cue.art(scene) => renderer,
        _ => SignalRenderer::default(),
    };
    let (cel, renderer) = off_runtime(move || (renderer.cel(&signal, &request), renderer)).await?;
    job.state.medium = MediumState::Signal(cue.art(scene), renderer);
    Ok(cel.map_err(|fault| job.frame.fault = Some(fault)).unwrap_or_default().into())
}
