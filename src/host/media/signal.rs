//! The host's part in showing a signal.

use std::sync::Arc;

use super::Host;
use super::beam::SignalRequest;
use crate::cel::drawing::{Cel, PaintExtent};
use crate::cel::error::Result;
use crate::disk::off_runtime;
use crate::host::cue::Cue;
use crate::host::frame::Frame;
use crate::scene::Signal;

impl Host {
    /// The cel of a plane that shows a signal: all that the beam does while the frame is up.
    pub(super) async fn trace(&mut self, cue: &Cue, signal: &Signal, frame: &mut Frame) -> Result<Arc<Cel>> {
        let (scene, plane, signal) = (&self.scene, &self.scene.planes[cue.plane], signal.clone());
        let request = SignalRequest {
            start_seconds: plane.frames_into(cue.moment.key(), cue.frame) / scene.fps,
            seconds: frame.request.span_frames / scene.fps,
            anchor: plane.anchor,
            px_each: cue.magnification,
            afterglow: scene.tube.phosphor.exaggerated(scene.tube.persistence),
            is_inked: cue.extent() == Some(PaintExtent::Whole),
        };
        signal.warning().into_iter().for_each(&self.warn);
        let art = plane.keys[cue.moment.key()];
        let mut tracer = self.tracers.remove(&cue.plane).filter(|(own, _)| *own == art).unwrap_or_default().1;
        let (cel, tracer) = off_runtime(move || (tracer.cel(&signal, &request), tracer)).await?;
        self.tracers.insert(cue.plane, (art, tracer));
        Ok(cel.map_err(|fault| frame.fault = Some(fault)).unwrap_or_default().into())
    }
}
