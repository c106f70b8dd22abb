//! Running a scene through the three devices with no clock: every frame, each waited for.

use std::ops::RangeInclusive;
use std::sync::Arc;

use crate::display::{Exposure, Gpu, Pixels, Scope, read_back};
use crate::error::Result;
use crate::playback::{Disk, Files, Filter, Frame, Patience, Playback, Request, Runtime, Setup};
use crate::scene::{Hands, Reader, Scene, Viewport};

/// A scene's frames at some rate, as cels.
pub struct Reel {
    playback: Playback,
    runtime: Runtime,
    pub viewport: Viewport,
    filter: Filter,
    fps: f64,
}

impl Reel {
    /// The frames that last as long as the scene does, at `fps`.
    pub fn length(scene: &Scene, fps: f64) -> u32 {
        (f64::from(scene.frames) * fps / scene.fps - 1e-6).ceil().max(1.0) as u32
    }

    pub fn new(scene: Arc<Scene>, reader: Arc<Reader>, viewport: Viewport, fps: f64) -> Result<Self> {
        Self::on(scene, Files(reader), Setup::default(), viewport, fps)
    }

    /// With devices of the caller's choosing.
    pub fn on(scene: Arc<Scene>, disk: impl Disk, setup: Setup, viewport: Viewport, fps: f64) -> Result<Self> {
        let (runtime, filter) = (Runtime::start()?, scene.budget.map_or(Filter::None, Filter::Points));
        let playback = Playback::start(runtime.handle(), scene, disk, setup, || {});
        Ok(Self { playback, runtime, viewport, filter, fps })
    }

    /// Hands each of `frames` to `show`, while the host works on the next. Past its end the film starts again.
    pub fn run(&mut self, frames: RangeInclusive<u32>, mut show: impl FnMut(u32, Frame) -> Result<()>) -> Result<()> {
        let (viewport, film_frames_each) = (self.viewport, self.playback.scene.fps / self.fps);
        let (filter, length) = (self.filter, Self::length(&self.playback.scene, self.fps));
        let request = |number: u32| Request {
            tick: u64::from(number),
            filter,
            frame: f64::from(number % length) * film_frames_each,
            viewport,
            hands: Hands::default(),
            patience: Patience::Full,
        };
        let mut requests = frames.clone().map(request);
        for request in requests.by_ref().take(Playback::FRAMES_AHEAD - 1) {
            self.playback.request(request);
        }
        for number in frames {
            if let Some(request) = requests.next() {
                self.playback.request(request);
            }
            let mut frame = self.runtime.handle().block_on(self.playback.frame())?;
            frame.fault.take().map_or(Ok(()), Err)?;
            show(number, frame)?;
        }
        Ok(())
    }
}

/// What a camera's pictures hold.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Emulsion {
    /// Linear light, not 8-bit sRGB.
    pub is_linear: bool,
    /// The background is left out.
    pub has_alpha: bool,
}

/// One frame with its bars, top row first.
pub enum Picture {
    /// sRGB, with straight alpha.
    Display(Vec<[u8; 4]>),
    /// Premultiplied.
    Linear(Vec<[f32; 4]>),
}

/// A reel before a scope.
pub struct Camera {
    gpu: Gpu,
    reel: Reel,
    scope: Scope,
    emulsion: Emulsion,
    /// The frame that the scope's afterglow is right for.
    next: Option<u32>,
}

impl Camera {
    pub fn new(gpu: &Gpu, reel: Reel, emulsion: Emulsion) -> Result<Self> {
        let pixels = if emulsion.is_linear { Pixels::Linear } else { Pixels::Rgba8 };
        let scope = Scope::new(gpu, reel.viewport, &reel.playback.scene.tube, pixels)?;
        Ok(Self { gpu: gpu.clone(), reel, scope, emulsion, next: None })
    }

    /// Draws each of `frames` and hands its picture to `take`. The frames before them are drawn
    /// first, to build up their afterglow, unless that has just been done.
    pub fn run(
        &mut self,
        frames: RangeInclusive<u32>,
        progress: &mut impl FnMut(u64, u64),
        mut take: impl FnMut(u32, Picture) -> Result<()>,
    ) -> Result<()> {
        let (fps, viewport, (first, last)) = (self.reel.fps, self.reel.viewport, frames.into_inner());
        let pre_roll = first.saturating_sub((self.scope.optics().pre_roll_seconds() * fps).ceil() as u32 + 1);
        let resumed = self.next.take().filter(|next| (pre_roll..=first).contains(next));
        let start = resumed.unwrap_or(pre_roll);
        self.reel.run(start..=last, |number, frame| {
            let exposure = Exposure::of_frame(number.into(), fps, resumed.is_none() && number == start);
            self.scope.draw(&frame.place(Hands::OFF, &viewport), &exposure)?;
            match self.emulsion.is_linear {
                _ if number < first => self.gpu.finish(),
                true => take(number, Picture::Linear(read_back(&self.gpu, &self.scope)?)),
                false => take(number, Picture::Display(read_back(&self.gpu, &self.scope)?)),
            }?;
            progress((number - start + 1).into(), (last - start + 1).into());
            Ok(())
        })?;
        self.next = Some(last + 1);
        Ok(())
    }
}
