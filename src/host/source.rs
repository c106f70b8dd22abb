//! Running a scene with no clock, as for filming: every frame is made, and each is waited for.

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::Arc;

use super::frame::{Frame, Request, WaitPolicy};
use super::overrides::Overrides;
use crate::cel::error::Result;
use crate::cel::view::Viewport;
use crate::disk::{Disk, Reader, RealDisk, Setup};
use crate::host::{Filter, Playback, Runtime};
use crate::scene::{Art, Scene};

/// A source of a scene's exact frames, as cels, at a chosen frame rate.
pub struct FrameSource {
    playback: Playback,
    runtime: Runtime,
    pub viewport: Viewport,
    filter: Filter,
    pub fps: f64,
    /// The reader that knows the versions of the scene's files, and the files that are streamed as the film runs.
    pinned: Option<(Arc<Reader>, Vec<PathBuf>)>,
}

impl FrameSource {
    /// The number of frames at `fps` that last as long as the scene does.
    pub fn length(scene: &Scene, fps: f64) -> u32 {
        (f64::from(scene.frames) * fps / scene.fps - 1e-6).ceil().max(1.0) as u32
    }

    /// Reads from the real disk, and refuses any frame made from a file that has changed since `reader` first saw it.
    pub fn new(scene: Arc<Scene>, reader: Arc<Reader>, viewport: Viewport, fps: f64) -> Result<Self> {
        scene.files().for_each(|file| reader.versions.note(file));
        let signals = scene.art.iter().filter(|art| art.signal().is_some()).flat_map(Art::files);
        let streamed = signals.chain(scene.sound.iter().map(|sound| &*sound.file)).map(PathBuf::from).collect();
        let frame_source = Self::on(scene, RealDisk(reader.clone()), Setup::default(), viewport, fps)?;
        Ok(Self { pinned: Some((reader, streamed)), ..frame_source })
    }

    /// Reads from a disk of the caller's choosing, and does not check whether files change.
    pub fn on(scene: Arc<Scene>, disk: impl Disk, setup: Setup, viewport: Viewport, fps: f64) -> Result<Self> {
        let (runtime, filter) = (Runtime::start()?, scene.budget.into());
        let playback = Playback::start(runtime.handle(), scene, disk, setup, || {});
        Ok(Self { playback, runtime, viewport, filter, fps, pinned: None })
    }

    pub fn scene(&self) -> &Scene {
        &self.playback.scene
    }

    /// Hands each of `frames` to `show`, while the host works on the next. Past its end the film starts again.
    pub fn run(&mut self, frames: RangeInclusive<u32>, mut show: impl FnMut(u32, Frame) -> Result<()>) -> Result<()> {
        let (viewport, film_frames_each) = (self.viewport, self.playback.scene.fps / self.fps);
        let (filter, length) = (self.filter, Self::length(&self.playback.scene, self.fps));
        let (look, shutter_frames) =
            (self.playback.scene.look, self.playback.scene.colour_settings.shutter * film_frames_each);
        let request = |number: u32| Request {
            tick: u64::from(number),
            look,
            span_frames: film_frames_each,
            shutter_frames,
            filter,
            frame: f64::from(number % length) * film_frames_each,
            viewport,
            overrides: Overrides::default(),
            wait_policy: WaitPolicy::Full,
        };
        let mut requests = frames.clone().map(request);
        for request in requests.by_ref().take(Playback::FRAMES_AHEAD - 1) {
            self.playback.request(request);
        }
        for number in frames {
            if let Some(request) = requests.next() {
                self.playback.request(request);
            }
            let frame = self.runtime.handle().block_on(self.playback.frame());
            // Check this first: a file that is being saved may also be unreadable, and the change is the real cause.
            if let Some((reader, streamed)) = &self.pinned {
                reader.versions.check_read(streamed.iter().map(PathBuf::as_path))?;
            }
            let mut frame = frame?;
            frame.fault.take().map_or(Ok(()), Err)?;
            show(number, frame)?;
        }
        Ok(())
    }
}
