//! The vector scope: a Gaussian beam on decaying phosphor.
//!
//! ```text
//! points ─ beam, long_beam ─► splat grid ─ gather, spot ─► drive ───────────── expose ─► picture
//!                                                            └─ halo_light, ─────┘ │
//!                                                        halo_across, halo_down  levels
//! ```
//!
//! A spot swept along a line is the line blurred by the spot. So the beam lays down only the line,
//! three or four cells wide, and the blur is done once for each tile that was touched. Evaluating the
//! Gaussian integral round every segment costs four times the atomic adds, and more again as the
//! spot grows; blended quads cost more still, and half floats lose faint light.
//!
//! Everything after the beam works on lists of 8×8 tiles, so a dark part of the screen costs
//! nothing, and it all happens in buffers: the picture is copied out at the end.

mod display_list;
mod graticule;
mod optics;
mod stages;
mod store;
mod uniforms;

use std::ops::Range;

use super::Gpu;
use crate::error::{Error, Result};
use crate::limits;
use crate::scene::{Placed, Tube, Viewport};
use display_list::DisplayList;
pub use optics::Optics;
use stages::{Stages, Variant};
use store::Store;
use uniforms::Uniforms;

/// What a scope's picture holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pixels {
    /// Tone-mapped and dithered sRGB.
    Rgba8,
    Bgra8,
    /// Linear light, as four 32-bit floats.
    Linear,
}

/// The time whose light a frame shows.
#[derive(Clone, Debug, PartialEq)]
pub struct Exposure {
    /// It starts where the last one ended, so a dropped frame still ages the phosphor.
    pub seconds: Range<f64>,
    /// Forgets the past: the tube has long shown this very picture.
    pub settled: bool,
}

impl Exposure {
    /// The light of the interval that ends at `frame`.
    pub fn of_frame(frame: i64, fps: f64, settled: bool) -> Self {
        Self { seconds: (frame - 1) as f64 / fps..frame as f64 / fps, settled }
    }
}

/// One tube, with the afterglow of what it has shown.
pub struct Scope {
    gpu: Gpu,
    viewport: Viewport,
    optics: Optics,
    graticule: Option<Placed>,
    stages: Stages,
    store: Store,
    list: DisplayList,
}

impl Scope {
    pub fn new(gpu: &Gpu, viewport: Viewport, tube: &Tube, pixels: Pixels) -> Result<Self> {
        let variant = Variant::new(&Optics::new(tube, viewport.size), pixels);
        Self::with_stages(gpu, viewport, tube, Stages::new(gpu, variant))
    }

    /// A dark scope of another size or tube, which compiles no shader that this one has.
    pub fn refitted(&self, viewport: Viewport, tube: &Tube) -> Result<Self> {
        let variant = Variant::new(&Optics::new(tube, viewport.size), self.stages.variant.pixels);
        let stages = if variant == self.stages.variant { self.stages.clone() } else { Stages::new(&self.gpu, variant) };
        Self::with_stages(&self.gpu, viewport, tube, stages)
    }

    /// A dark scope like this one but no larger. It compiles nothing, since blurs that reach further
    /// than they need give the same picture.
    pub fn smaller(&self, viewport: Viewport) -> Result<Self> {
        Self::with_stages(&self.gpu, viewport, &self.optics.tube, self.stages.clone())
    }

    fn with_stages(gpu: &Gpu, viewport: Viewport, tube: &Tube, stages: Stages) -> Result<Self> {
        Ok(Self {
            gpu: gpu.clone(),
            viewport,
            graticule: (tube.graticule > 0.0).then(|| graticule::graticule(viewport.size, tube.graticule)),
            store: Store::new(gpu, viewport.size, &stages.variant)?,
            stages,
            list: DisplayList::new(gpu, tube.dwell),
            optics: Optics::new(tube, viewport.size),
        })
    }

    pub fn viewport(&self) -> Viewport {
        self.viewport
    }

    pub fn optics(&self) -> &Optics {
        &self.optics
    }

    /// The points sent to the adapter so far. A cel that is held is sent once.
    pub fn points_uploaded(&self) -> u64 {
        self.list.points_uploaded
    }

    /// The last frame drawn, the size of the viewport.
    pub(super) fn picture(&self) -> wgpu::TexelCopyBufferInfo<'_> {
        let layout = wgpu::TexelCopyBufferLayout {
            offset: 0,
            bytes_per_row: Some(self.store.picture_row_bytes),
            rows_per_image: None,
        };
        wgpu::TexelCopyBufferInfo { buffer: &self.store.picture, layout }
    }

    /// Submits one frame, without waiting for it.
    pub fn draw(&mut self, planes: &[Placed], exposure: &Exposure) -> Result<()> {
        let points: usize = planes.iter().map(|placed| placed.cel.points.len()).sum();
        if points > limits::FRAME_POINTS {
            return Err(Error::Device(format!(
                "a frame has {points} points, past the limit of {}",
                limits::FRAME_POINTS
            )));
        }
        let (gpu, store) = (&self.gpu, &self.store);
        let length_px = self.list.load(gpu, planes, self.graticule.as_ref());
        let uniforms = Uniforms::new(&self.optics, store, exposure, length_px);
        gpu.queue.write_buffer(&store.uniforms, 0, bytemuck::bytes_of(&uniforms));

        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        store.begin_frame(&mut encoder);
        for (index, page) in self.list.pages().enumerate() {
            // One submission for each page keeps every one short enough for a driver's watchdog.
            if index > 0 {
                let fresh = gpu.device.create_command_encoder(&Default::default());
                gpu.queue.submit([std::mem::replace(&mut encoder, fresh).finish()]);
            }
            self.stages.write(
                gpu,
                &mut encoder.begin_compute_pass(&Default::default()),
                store,
                self.list.planes(),
                page,
            );
        }
        self.stages.develop(gpu, &mut encoder.begin_compute_pass(&Default::default()), store, self.list.planes());
        gpu.queue.submit([encoder.finish()]);
        Ok(())
    }
}
