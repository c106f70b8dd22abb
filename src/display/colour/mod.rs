//! The colour display: cels and paintings, composited in a raster pass.
//!
//! ```text
//! vector paint ─ coverage cells ─┐                                  ┌─ layer, blur ─┐
//!                                ├─ occlusion grid ─ back to front ─┴───────────────┴─► light ─► sum of ─► picture
//! painting ──────────────────────┘  (what shows)     (in pieces)                                 instants
//! ```
//!
//! A pixel that is drawn and then covered is the chief cost on any adapter that is short of bandwidth. So each plane is
//! first sorted into blocks that are clear, opaque or partly covered (`cel/screen/`). Only the blocks that show are
//! drawn, and only the partly covered ones are blended. For vector paint that changes, the processor works out how much
//! of a pixel each mark covers, and the shaders work out its colour. A graphics card keeps the paint of a key as a tree
//! in the plane's own space, and works out both.
//!
//! `plan/` decides what to draw, with `paints.rs` for colour tables and `sampling.rs` for texture filters.
//! `recording.rs` gathers the draws, `pipelines.rs` compiles their shaders, and `pool.rs` caches resources.
//! `model.rs` draws the paintings of 3-D models. `occlusion.rs` uses the same parts to find what hides the lines on the scope.

mod model;
mod occlusion;
mod paints;
mod pipelines;
mod plan;
mod pool;
mod recording;
mod sampling;

use glam::{DVec2, UVec2};
use wgpu::TextureFormat;

use super::monitor::Pixels;
use super::{Gpu, Monitor, PictureSource};
use crate::cel::display_list::DisplayList;
use crate::cel::error::Result;
use crate::cel::screen::{Canvas, CoverageCache};
use crate::cel::view::Viewport;
pub(super) use occlusion::OcclusionMap;
use pipelines::{Blend, ColourSource, PipelineVariant};
use plan::{DrawPlan, PlanOutput};
use pool::{LIGHT, ResourcePool};
use recording::{Draw, DrawBindings, DrawRecorder, DrawSubmitter, RenderTarget};

/// A frame of up to this many planes may be blended straight into its 8-bit picture, which saves a pass. Each blend
/// then rounds a pixel by up to half a code, so a frame with more planes goes through a half-float layer.
const MAX_DIRECT_PLANES: usize = 16;

/// The renderer of the colour look, which composites display lists into a texture.
pub struct ColourRenderer {
    gpu: Gpu,
    viewport: Viewport,
    /// The part of the frame that is drawn.
    canvas: Canvas,
    resolution: f64,
    format: TextureFormat,
    has_alpha: bool,
    picture: Option<wgpu::TextureView>,
    submitter: DrawSubmitter,
    coverage_cache: CoverageCache,
    pool: ResourcePool,
}

impl ColourRenderer {
    /// With `has_alpha`, the background is left out.
    pub fn new(gpu: &Gpu, viewport: Viewport, pixels: Pixels, has_alpha: bool) -> Self {
        Self {
            gpu: gpu.clone(),
            viewport,
            canvas: Canvas::whole(viewport.size),
            resolution: 1.0,
            format: match pixels {
                Pixels::Rgba8 => TextureFormat::Rgba8UnormSrgb,
                Pixels::Bgra8 => TextureFormat::Bgra8UnormSrgb,
                Pixels::Linear => TextureFormat::Rgba32Float,
            },
            has_alpha,
            picture: None,
            submitter: DrawSubmitter::new(gpu),
            coverage_cache: CoverageCache::default(),
            pool: ResourcePool::default(),
        }
    }

    /// Makes later frames draw the part `canvas` of `viewport`.
    pub fn refit(&mut self, viewport: Viewport, canvas: Canvas) {
        (self.viewport, self.canvas) = (viewport, canvas);
    }

    /// Makes later frames draw at this share of the full width and height, and then enlarge the result.
    pub fn set_resolution(&mut self, share: f64) {
        self.resolution = share.min(1.0);
    }

    /// Compiles every pipeline that a graphics card may need, so that none is compiled in the middle of a film.
    pub fn compile_all(&mut self) {
        self.pool.compile_models(&self.gpu);
        let pipelines = &mut self.submitter.pipelines;
        pipelines.compile_all(&self.gpu, &[Blend::Replace, Blend::Over, Blend::Screen, Blend::Add], LIGHT);
        pipelines.compile_all(&self.gpu, &[Blend::Replace, Blend::Over, Blend::Screen], self.format);
    }

    /// The number of pipelines that have been compiled.
    pub fn pipeline_count(&self) -> usize {
        self.submitter.pipelines.count()
    }

    /// The bytes of vector paint that have been sent to the adapter so far.
    pub fn paint_bytes_uploaded(&self) -> u64 {
        self.pool.paint_bytes_uploaded
    }

    /// The bytes of paintings that are on the adapter.
    pub fn painting_bytes(&self) -> usize {
        self.pool.painting_bytes()
    }

    /// Submits one frame, which is the mean of `instants`, without waiting for it.
    pub fn draw(&mut self, instants: &[DisplayList]) -> Result<()> {
        let (gpu, shown) = (&self.gpu, UVec2::from(self.viewport.size));
        let drawn = (shown.as_dvec2() * self.resolution).round().as_uvec2().max(UVec2::ONE);
        let (frame, scale) = (Canvas::whole(drawn.into()), drawn.as_dvec2() / shown.as_dvec2());
        let canvas = if drawn == shown { self.canvas } else { frame };
        let fits =
            |view: &wgpu::TextureView| UVec2::new(view.texture().width(), view.texture().height()) == self.canvas.size;
        let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC;
        let make =
            || gpu.texture("picture", self.canvas.size.into(), 1, self.format, usage).create_view(&Default::default());
        let picture = RenderTarget { view: self.picture.take().filter(fits).unwrap_or_else(make), canvas: self.canvas };
        self.picture = Some(picture.view.clone());
        let is_plain = drawn == shown && self.format.is_srgb() && !self.has_alpha;
        let is_direct =
            is_plain && matches!(instants, [only] if !only.is_srgb && only.planes.len() <= MAX_DIRECT_PLANES);
        let light = if is_direct { picture.clone() } else { self.pool.layer(gpu, "light", canvas) };
        let sums = (instants.len() > 1).then(|| ["later", "sum"].map(|job| self.pool.layer(gpu, job, canvas)));
        let output = if self.has_alpha { PlanOutput::Alpha } else { PlanOutput::Picture };
        for (index, display_list) in instants.iter().enumerate() {
            let mut recording = DrawRecorder::default();
            let plan = DrawPlan::new(gpu, display_list, [frame, canvas], scale, output, &mut self.coverage_cache);
            let later = sums.as_ref().filter(|_| index > 0);
            plan.record(gpu, &mut self.pool, &mut recording, later.map_or(&light, |[later, _]| later))?;
            // Only differences from the first instant are summed, so what stands still is not rounded.
            if let Some([later, sum]) = later {
                let (variant, draw) =
                    (PipelineVariant::new(ColourSource::Copy, Blend::Add), Draw::of_layer(canvas, DVec2::ONE));
                let share = Draw { gain: [1.0, 1.0, 1.0, 1.0 / instants.len() as f32], ..draw };
                let both = DrawBindings { second: light.bindings().picture, ..later.bindings() };
                recording.begin(sum, (index == 1).then_some(wgpu::Color::TRANSPARENT));
                recording.draw(
                    PipelineVariant { is_graded: true, is_less_first: true, ..variant },
                    share,
                    both,
                    [canvas],
                );
                recording.begin(&light, None);
                recording.draw(variant, draw, sum.bindings(), (index + 1 == instants.len()).then_some(canvas));
            }
            if index + 1 == instants.len() && !is_direct {
                let is_straight = self.has_alpha && self.format.is_srgb();
                let variant = PipelineVariant {
                    is_straight,
                    is_from_srgb: display_list.is_srgb,
                    filter: (drawn != shown).into(),
                    ..PipelineVariant::new(ColourSource::Copy, Blend::Replace)
                };
                recording.begin(&picture, None);
                recording.draw(variant, Draw::of_layer(canvas, scale), light.bindings(), [self.canvas]);
            }
            self.submitter.submit(gpu, recording);
        }
        self.pool.sweep();
        self.submitter.bind_groups.sweep();
        Ok(())
    }
}

impl Monitor for ColourRenderer {
    fn viewport(&self) -> Viewport {
        self.viewport
    }

    fn canvas(&self) -> Canvas {
        self.canvas
    }

    fn picture(&self) -> PictureSource<'_> {
        self.picture.as_ref().map_or(PictureSource::Blank, |view| PictureSource::Texture(view.texture()))
    }
}
