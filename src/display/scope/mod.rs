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
//! buffers, and the picture is copied out at the end. A tube with three guns has three of each value, and goes through the
//! stages once.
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
mod uniforms;

use super::colour::OcclusionMap;
use super::frames::AdapterWork;
use super::shader::{BindGroups, StagePass};
use super::{Gpu, Monitor, PictureSource, Pixels, Tuning};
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
pub use uniforms::Exposure;

/// The renderer of the scope look: one tube, with the afterglow of what it has shown.
pub struct Scope {
    gpu: Gpu,
    viewport: Viewport,
    /// The part of the viewport that it draws.
    canvas: Canvas,
    optics: Optics,
    stages: Stages,
    buffers: ScopeBuffers,
    beam: BeamBuffers,
    occlusion: OcclusionMap,
    bind_groups: BindGroups,
    /// The reducer is made when the resolution is first changed.
    reducer: Option<Reducer>,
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
        Ok(Self {
            gpu: gpu.clone(),
            viewport,
            canvas,
            buffers: ScopeBuffers::new(gpu, canvas.size.into(), &stages.variant)?,
            beam: BeamBuffers::new(gpu, tube.dwell, stages.variant.guns > 1),
            stages,
            occlusion: OcclusionMap::new(gpu),
            bind_groups: BindGroups::default(),
            reducer: None,
            optics: Optics::new(tube, viewport.size),
        })
    }

    /// Makes later frames draw at this share of the full width and height, and then enlarge the result. The afterglow
    /// is kept. The picture must be 8-bit.
    pub fn set_resolution(&mut self, share: f64) -> Result<()> {
        let size = self.viewport.size.map(|side| (f64::from(side) * share.min(1.0)).round().max(1.0) as u32);
        if size != self.buffers.size {
            let buffers = ScopeBuffers::new(&self.gpu, size, &self.stages.variant)?;
            let reducer = self
                .reducer
                .get_or_insert_with(|| Reducer::new(&self.gpu, self.stages.carry(&self.gpu), &self.buffers));
            reducer.change(&self.gpu, &self.buffers, &buffers);
            (self.buffers, self.optics) = (buffers, Optics::reduced(&self.optics.tube, size, self.viewport.size));
        }
        Ok(())
    }

    /// Compiles the pipelines that hide lines, if the scope does that itself, so that none is compiled during a film.
    pub fn compile_all(&mut self) {
        if self.target().hides_lines {
            self.occlusion.compile_all(&self.gpu);
        }
    }

    /// The target for which this scope's display lists must be made.
    pub fn target(&self) -> ScopeTarget {
        let (frame_size, drawn_size) = (self.viewport.size, self.buffers.size);
        let fits = self.canvas.size.max_element() <= self.gpu.device.limits().max_texture_dimension_2d;
        // A beam of limited speed spends no time on a line that is hidden, so it must have those cut out.
        let hides_lines = self.gpu.tuning == Tuning::Hardware && fits && self.optics.tube.writing_speed.is_none();
        ScopeTarget { frame_size, canvas: self.canvas, drawn_size, graticule: self.optics.tube.graticule, hides_lines }
    }

    pub fn optics(&self) -> &Optics {
        &self.optics
    }

    /// The number of points sent to the adapter so far. A cel that is held is sent once.
    pub fn points_uploaded(&self) -> u64 {
        self.beam.points_uploaded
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
        let (gpu, buffers, target) = (&self.gpu, &self.buffers, self.target());
        let planes = Vec::from_iter(display_list.planes.iter().map(|placed| target.in_drawn_pixels(placed)));
        let graticule = display_list.graticule.as_ref().map(|placed| target.in_drawn_pixels(placed));
        let hiding = if display_list.has_hidden_lines { &planes[..] } else { &[] };
        let (map, fading) = self.occlusion.draw(gpu, hiding, buffers.size)?.unzip();
        let length_px = self.beam.load(gpu, &planes, graticule.as_ref(), fading.as_deref());
        let uniforms = Uniforms::new(&self.optics, buffers, exposure, length_px);
        gpu.queue.write_buffer(&buffers.uniforms, 0, bytemuck::bytes_of(&uniforms));
        let planes = (self.beam.planes(), map.as_ref().unwrap_or(self.occlusion.none()));

        gpu.submit(AdapterWork::Beam, |encoder| buffers.begin_frame(encoder, gpu.tuning));
        // One submission for each page keeps every one short enough for a driver's watchdog, and sets the adapter to
        // work while the rest is encoded.
        for page in self.beam.pages() {
            gpu.submit(AdapterWork::Beam, |encoder| {
                self.stages.write(&mut StagePass::begin(gpu, encoder, &mut self.bind_groups), buffers, planes, page);
            });
        }
        gpu.submit(AdapterWork::Phosphor, |encoder| {
            let mut pass = StagePass::begin(gpu, encoder, &mut self.bind_groups);
            self.stages.run_after_beam(&mut pass, buffers, planes);
            self.reducer.iter().for_each(|reducer| reducer.enlarge(&mut pass, buffers));
        });
        self.bind_groups.sweep();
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
            None => (&self.buffers.picture, self.buffers.picture_row_bytes),
        };
        let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(row_bytes), rows_per_image: None };
        PictureSource::Buffer(wgpu::TexelCopyBufferInfo { buffer, layout })
    }
}
