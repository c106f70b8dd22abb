//! The vector scope: a Gaussian beam on decaying phosphor.
//!
//! ```text
//! points ─ beam, long_beam ─► splat grid ─ gather, spot ─┬─► drives ───────────────────────────┬─ expose ─► picture
//!                                                        └─ halo_light, halo_across, halo_down ┘    ↕
//!                                                                                            afterglow levels
//! ```
//!
//! A spot swept along a line is the line blurred by the spot. So the beam lays down only the line, three or four cells
//! wide, and the blur is done once for each tile that was touched. Evaluating the Gaussian integral round every segment
//! costs four times the atomic adds, and more again as the spot grows; blended quads cost more still, and half floats
//! lose faint light.
//!
//! Everything after the beam works on lists of 8×8 tiles, so a dark part of the screen costs nothing. It all happens in
//! buffers, and the picture is copied out at the end. A tube with three guns does all of this three times, and each gun
//! writes one channel of the same picture.
//!
//! `stages.rs` runs the shaders on the data in `beam_buffers.rs` and `buffers.rs`, laid out as in `layout.rs`.
//! `optics.rs`, `decay.rs` and `uniforms.rs` work out their numbers, and `reduce.rs` lowers the resolution.

mod beam_buffers;
mod buffers;
mod decay;
mod layout;
mod optics;
mod reduce;
mod sizes;
mod stages;
mod stopwatch;
mod uniforms;

use std::time::{Duration, Instant};

use super::{Gpu, Monitor, PictureSource, Pixels};
use crate::cel::display_list::DisplayList;
use crate::cel::error::{Error, Result};
use crate::cel::limits;
use crate::cel::phosphor::Tube;
use crate::cel::screen::{Canvas, ScopeTarget};
use crate::cel::view::Viewport;
use beam_buffers::BeamBuffers;
use buffers::ScopeBuffers;
pub use decay::Decay;
use layout::{ScopeVariant, Uniforms};
pub use optics::Optics;
use reduce::Reducer;
use stages::Stages;
use stopwatch::Stopwatch;
pub use uniforms::Exposure;

/// The renderer of the scope look: one tube, with the afterglow of what it has shown.
pub struct Scope {
    gpu: Gpu,
    viewport: Viewport,
    /// The part of the viewport that it draws.
    canvas: Canvas,
    optics: Optics,
    stages: Stages,
    /// This and `beams` have one element for each gun.
    gun_buffers: Vec<ScopeBuffers>,
    beams: Vec<BeamBuffers>,
    upload_time: Duration,
    /// The reducer is made when the resolution is first changed.
    reducer: Option<Reducer>,
    stopwatch: Option<Stopwatch>,
}

impl Scope {
    pub fn new(gpu: &Gpu, viewport: Viewport, tube: &Tube, pixels: Pixels) -> Result<Self> {
        let variant = ScopeVariant::new(&Optics::new(tube, viewport.size), pixels);
        Self::with_stages(gpu, viewport, Canvas::whole(viewport.size), tube, Stages::new(gpu, variant))
    }

    /// Makes scopes for a frame that may be too large for one, each with the part that it draws correctly. Together
    /// those parts are the frame. No scope's side is longer than `max_px`, unless its halo is too wide for that.
    pub fn tiled(
        gpu: &Gpu,
        viewport: Viewport,
        tube: &Tube,
        pixels: Pixels,
        max_px: u32,
    ) -> Result<Vec<(Self, Canvas)>> {
        // Parts are aligned to this many pixels, after which the dither's pattern repeats.
        const STEP_PX: u32 = 64;
        let variant = ScopeVariant::new(&Optics::new(tube, viewport.size), pixels);
        let (frame, margin) = (Canvas::whole(viewport.size), variant.reach_px().next_multiple_of(STEP_PX));
        let max_area = gpu.max_storage_bytes() / variant.max_bytes_a_pixel() * 15 / 16;
        let is_whole =
            frame.size.max_element() <= max_px && (frame.size + STEP_PX).as_u64vec2().element_product() <= max_area;
        let side =
            (max_area.isqrt().min(max_px.into()) as u32).saturating_sub(2 * margin).max(STEP_PX) / STEP_PX * STEP_PX;
        let stages = Stages::new(gpu, variant);
        let tile = |part: Canvas| {
            let canvas = frame.part(part.rect().inflate(margin.into(), margin.into()));
            Ok((Self::with_stages(gpu, viewport, canvas, tube, stages.clone())?, part))
        };
        frame.tiles(if is_whole { frame.size.max_element() } else { side }).map(tile).collect()
    }

    /// A new, dark scope with another size or tube. It shares this one's compiled shaders if they suit.
    pub fn refitted(&self, viewport: Viewport, tube: &Tube) -> Result<Self> {
        let variant = ScopeVariant::new(&Optics::new(tube, viewport.size), self.stages.variant.pixels);
        let stages = if variant == self.stages.variant { self.stages.clone() } else { Stages::new(&self.gpu, variant) };
        Self::with_stages(&self.gpu, viewport, Canvas::whole(viewport.size), tube, stages)
    }

    /// A new, dark scope with the same tube and a viewport that is no larger. It compiles nothing, since blurs that
    /// reach further than they need give the same picture.
    pub fn smaller(&self, viewport: Viewport) -> Result<Self> {
        Self::with_stages(&self.gpu, viewport, Canvas::whole(viewport.size), &self.optics.tube, self.stages.clone())
    }

    fn with_stages(gpu: &Gpu, viewport: Viewport, canvas: Canvas, tube: &Tube, stages: Stages) -> Result<Self> {
        let guns = stages.variant.guns;
        Ok(Self {
            gpu: gpu.clone(),
            viewport,
            canvas,
            gun_buffers: ScopeBuffers::all(gpu, canvas.size.into(), &stages.variant)?,
            stages,
            beams: (0..guns).map(|gun| BeamBuffers::new(gpu, tube.dwell, (guns > 1).then_some(gun))).collect(),
            upload_time: Duration::ZERO,
            reducer: None,
            stopwatch: None,
            optics: Optics::new(tube, viewport.size),
        })
    }

    /// Makes later frames draw at this share of the full width and height, and then enlarge the result. The afterglow
    /// is kept. The picture must be 8-bit.
    pub fn set_resolution(&mut self, share: f64) -> Result<()> {
        let size = self.viewport.size.map(|side| (f64::from(side) * share.min(1.0)).round().max(1.0) as u32);
        if size != self.gun_buffers[0].size {
            let gun_buffers = ScopeBuffers::all(&self.gpu, size, &self.stages.variant)?;
            let reducer = self
                .reducer
                .get_or_insert_with(|| Reducer::new(&self.gpu, self.stages.carry(&self.gpu), &self.gun_buffers[0]));
            self.gun_buffers.iter().zip(&gun_buffers).for_each(|(old, new)| reducer.change(&self.gpu, old, new));
            (self.gun_buffers, self.optics) =
                (gun_buffers, Optics::reduced(&self.optics.tube, size, self.viewport.size));
        }
        Ok(())
    }

    /// Times each frame from now on, if the adapter can. Each must then be read before the next is drawn.
    pub fn start_stopwatch(&mut self) {
        self.stopwatch = Stopwatch::new(&self.gpu);
    }

    /// The adapter's time for the beam, and for the stages after it, in the last frame. That frame must have finished.
    pub fn read_stopwatch(&self) -> Option<[Duration; 2]> {
        self.stopwatch.as_ref()?.read(&self.gpu)
    }

    /// The target for which this scope's display lists must be made.
    pub fn target(&self) -> ScopeTarget {
        let (frame_size, drawn_size) = (self.viewport.size, self.gun_buffers[0].size);
        ScopeTarget { frame_size, canvas: self.canvas, drawn_size, graticule: self.optics.tube.graticule }
    }

    pub fn optics(&self) -> &Optics {
        &self.optics
    }

    /// The number of points sent to the adapter so far. A cel that is held is sent once.
    pub fn points_uploaded(&self) -> u64 {
        self.beams[0].points_uploaded
    }

    /// The processor's time on the last frame's points. It leaves out submitting them, which may wait for the adapter.
    pub fn upload_time(&self) -> Duration {
        self.upload_time
    }

    /// Submits one frame, without waiting for it.
    pub fn draw(&mut self, display_list: &DisplayList, exposure: &Exposure) -> Result<()> {
        let points: usize = display_list.planes.iter().map(|placed| placed.cel.points.len()).sum();
        if points > limits::FRAME_POINTS {
            return Err(Error::Device(format!(
                "a frame has {points} points, past the limit of {}",
                limits::FRAME_POINTS
            )));
        }
        let (gpu, buffers) = (&self.gpu, &self.gun_buffers[0]);
        let (started, target) = (Instant::now(), self.target());
        let planes = Vec::from_iter(display_list.planes.iter().map(|placed| target.in_drawn_pixels(placed)));
        let graticule = display_list.graticule.as_ref().map(|placed| target.in_drawn_pixels(placed));
        for (gun, (buffers, beam)) in self.gun_buffers.iter().zip(&mut self.beams).enumerate() {
            let length_px = beam.load(gpu, &planes, graticule.as_ref());
            let uniforms = Uniforms::new(&self.optics, buffers, exposure, length_px, gun);
            gpu.queue.write_buffer(&buffers.uniforms, 0, bytemuck::bytes_of(&uniforms));
        }
        self.upload_time = started.elapsed();
        let guns = || self.gun_buffers.iter().zip(&self.beams);

        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let stamped =
            |start, end| self.stopwatch.as_ref().map(|stopwatch| stopwatch.pass(start, end)).unwrap_or_default();
        self.stopwatch.iter().for_each(|_| drop(encoder.begin_compute_pass(&stamped(0, None))));
        self.gun_buffers.iter().for_each(|buffers| buffers.begin_frame(&mut encoder));
        for (buffers, beam, page) in
            guns().flat_map(|(buffers, beam)| beam.pages().map(move |page| (buffers, beam, page)))
        {
            self.stages.write(gpu, &mut encoder.begin_compute_pass(&Default::default()), buffers, beam.planes(), page);
            // One submission for each page keeps every one short enough for a driver's watchdog, and
            // sets the adapter to work while the rest is encoded.
            let fresh = gpu.device.create_command_encoder(&Default::default());
            gpu.queue.submit([std::mem::replace(&mut encoder, fresh).finish()]);
        }
        let mut pass = encoder.begin_compute_pass(&stamped(1, Some(2)));
        guns().for_each(|(buffers, beam)| self.stages.run_after_beam(gpu, &mut pass, buffers, beam.planes()));
        self.reducer.iter().for_each(|reducer| reducer.enlarge(gpu, &mut pass, buffers));
        drop(pass);
        self.stopwatch.iter().for_each(|stopwatch| stopwatch.stop(&mut encoder));
        gpu.queue.submit([encoder.finish()]);
        Ok(())
    }
}

impl Monitor for Scope {
    fn viewport(&self) -> Viewport {
        self.viewport
    }

    fn canvas(&self) -> Canvas {
        self.canvas
    }

    fn picture(&self) -> PictureSource<'_> {
        let (buffer, row_bytes) = match self.reducer.as_ref().filter(|reducer| reducer.is_reducing()) {
            Some(reducer) => (&reducer.picture, reducer.row_bytes),
            None => (&self.gun_buffers[0].picture, self.gun_buffers[0].picture_row_bytes),
        };
        let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(row_bytes), rows_per_image: None };
        PictureSource::Buffer(wgpu::TexelCopyBufferInfo { buffer, layout })
    }
}
