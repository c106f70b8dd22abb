//! A map of the paint that hides lines on the scope, drawn by the adapter for `splat.wgsl` to read.
//!
//! A pixel's red is one more than the index of the nearest solid plane that is painted there, or 0 if there is none. A
//! plane that is fading only dims what is behind it, so each of those in front of that one sets a bit of the other three
//! channels. The beam compares its own depth with theirs, so planes may cross and may be as close as they like.

use glam::DVec2;

use super::pipelines::Blend;
use super::plan::{DrawPlan, PlanOutput};
use super::pool::{LIGHT, ResourcePool};
use super::recording::{DrawRecorder, DrawSubmitter};
use crate::cel::display_list::{DisplayList, PlacedCel};
use crate::cel::error::Result;
use crate::cel::screen::{Canvas, CoverageCache, ScopeTarget};
use crate::display::Gpu;

/// The bits that each of the three channels holds.
const CHANNEL_BITS: usize = ScopeTarget::MAX_FADING / 3;

/// The renderer of the map, with what it keeps from one frame to the next.
pub struct OcclusionMap {
    submitter: DrawSubmitter,
    coverage_cache: CoverageCache,
    pool: ResourcePool,
}

impl OcclusionMap {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            submitter: DrawSubmitter::new(gpu),
            coverage_cache: CoverageCache::default(),
            pool: ResourcePool::default(),
        }
    }

    /// Compiles every pipeline that the map may need.
    pub fn compile_all(&mut self, gpu: &Gpu) {
        self.pool.compile_models(gpu);
        self.submitter.pipelines.compile_all(gpu, &[Blend::Replace, Blend::Over, Blend::Add], LIGHT);
    }

    /// A texture to bind when there is no map.
    pub fn none(&self) -> &wgpu::TextureView {
        &self.submitter.pipelines.no_picture
    }

    /// Draws the map of some `planes` in a frame of `size`. Returns it with the index of the plane that each bit stands
    /// for, or `None` if no plane hides anything.
    pub fn draw(
        &mut self,
        gpu: &Gpu,
        planes: &[PlacedCel],
        size: [u32; 2],
    ) -> Result<Option<(wgpu::TextureView, Vec<usize>)>> {
        let mut fading = Vec::new();
        let value = |(index, placed): (usize, &PlacedCel)| {
            let mut value = (placed.hides_lines() && planes.len() > 1).then_some([0.0; 4])?;
            if placed.opacity < 1.0 {
                *value.get_mut(1 + fading.len() / CHANNEL_BITS)? = (1 << (fading.len() % CHANNEL_BITS)) as f32;
                fading.push(index);
            } else {
                value[0] = (index + 1) as f32;
            }
            Some(value)
        };
        let (values, mut map): (Vec<_>, _) = (planes.iter().enumerate().map(value).collect(), None);
        if values.iter().any(Option::is_some) {
            let (display_list, frame, mut recording) =
                (DisplayList::of(planes), Canvas::whole(size), DrawRecorder::default());
            let plan = DrawPlan::new(
                gpu,
                &display_list,
                [frame; 2],
                DVec2::ONE,
                PlanOutput::Mask(&values),
                &mut self.coverage_cache,
            );
            let target = self.pool.layer(gpu, "occlusion", frame);
            plan.record(gpu, &mut self.pool, &mut recording, &target)?;
            self.submitter.submit(gpu, recording);
            map = Some((target.view, fading));
        }
        self.pool.sweep();
        self.submitter.bind_groups.sweep();
        Ok(map)
    }
}
