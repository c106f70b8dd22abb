//! The scope's shaders: compiling them for a tube, and running them in order.

use wgpu::{Buffer, ComputePass, TextureView};

use super::beam_buffers::Page;
use super::buffers::ScopeBuffers;
use super::layout::{ScopeVariant, TileQueue};
use super::sizes::GROUP;
use crate::display::shader::{self, ComputeStage, Constants, StagePass};
use crate::display::{Gpu, Tuning};

/// A stage's name and its files, after `common.wgsl`.
macro_rules! files {
    ($main:literal $(, $shared:literal)*) => {
        ($main, &[
            include_str!("../../../shaders/common.wgsl"),
            $(include_str!(concat!("../../../shaders/", $shared, ".wgsl")),)*
            include_str!(concat!("../../../shaders/", $main, ".wgsl")),
        ][..])
    };
}

/// The scope's compiled compute stages.
#[derive(Clone)]
pub struct Stages {
    pub variant: ScopeVariant,
    beam: ComputeStage,
    long_beam: ComputeStage,
    gather: ComputeStage,
    spot: ComputeStage,
    /// Only a graphics card has this stage.
    wipe: Option<ComputeStage>,
    halo_light: ComputeStage,
    halo_across: ComputeStage,
    halo_down: ComputeStage,
    expose: [(TileQueue, ComputeStage); 2],
}

impl Stages {
    pub fn new(gpu: &Gpu, variant: ScopeVariant) -> Self {
        let constants = variant.constants(gpu.tuning);
        let compile = |(name, files), constants: &Constants| {
            ComputeStage::new(gpu, name, shader::source(files, constants, gpu.tuning))
        };
        let expose = |queue: TileQueue| {
            let constants = [&constants[..], &[("QUEUE", (queue as u32).to_string())]].concat();
            (queue, compile(files!("expose", "phosphor"), &constants))
        };
        let spot = match gpu.tuning {
            Tuning::Software => files!("spot_software", "spot"),
            Tuning::Hardware => files!("spot_hardware", "spot"),
        };
        Self {
            variant,
            beam: compile(files!("beam", "splat"), &constants),
            long_beam: compile(files!("long_beam", "splat"), &constants),
            gather: compile(files!("gather", "enqueue"), &constants),
            spot: compile(spot, &constants),
            wipe: (gpu.tuning == Tuning::Hardware).then(|| compile(files!("wipe"), &constants)),
            halo_light: compile(files!("halo_light", "phosphor"), &constants),
            halo_across: compile(files!("halo_across", "halo"), &constants),
            halo_down: compile(files!("halo_down", "enqueue", "halo"), &constants),
            expose: [TileQueue::Charged, TileQueue::Haloed].map(expose),
        }
    }

    /// Compiles the stage that moves afterglow to another size. It is made on demand, since most scopes never need it.
    pub fn carry(&self, gpu: &Gpu) -> ComputeStage {
        let (name, files) = files!("carry", "phosphor");
        ComputeStage::new(gpu, name, shader::source(files, &self.variant.constants(gpu.tuning), gpu.tuning))
    }

    /// Runs the beam over one page of the display list.
    pub fn write(
        &self,
        pass: &mut StagePass,
        buffers: &ScopeBuffers,
        (planes, occlusion): (&Buffer, &TextureView),
        page: &Page,
    ) {
        let ScopeBuffers { uniforms, splat, touched, long_beams, queues, .. } = buffers;
        let bound =
            [uniforms, splat, touched, planes, &page.batches.buffer, &page.points, long_beams, queues, &page.colours];
        pass.bind(&self.beam, &bound, Some(occlusion)).dispatch_workgroups(page.batch_count(), 1, 1);
    }

    /// Runs all the later stages, from the long segments to the finished picture.
    pub fn run_after_beam(
        &self,
        pass: &mut StagePass,
        buffers: &ScopeBuffers,
        (planes, occlusion): (&Buffer, &TextureView),
    ) {
        let ScopeBuffers { uniforms, splat, touched, queues, lists, drives, halo_rows, halo, .. } = buffers;
        let ScopeBuffers { corner_shares, corner_levels, corner_light, corner_lives, tiles: [across, down], .. } =
            buffers;
        let work_through =
            |pass: &mut ComputePass, queue: TileQueue| pass.dispatch_workgroups_indirect(queues, 16 * queue as u64);

        let bound = [uniforms, splat, touched, planes, &buffers.long_beams, queues];
        work_through(pass.bind(&self.long_beam, &bound, Some(occlusion)), TileQueue::LongBeams);
        pass.bind(&self.gather, &[uniforms, queues, lists, touched], None).dispatch_workgroups(
            across.div_ceil(GROUP),
            down.div_ceil(8),
            1,
        );
        work_through(
            pass.bind(&self.spot, &[uniforms, queues, lists, splat, drives, corner_shares], None),
            TileQueue::Touched,
        );
        if let Some(wipe) = &self.wipe {
            work_through(pass.bind(wipe, &[uniforms, queues, lists, splat], None), TileQueue::Touched);
        }
        let bound = [uniforms, corner_levels, corner_shares, corner_light, corner_lives];
        pass.bind(&self.halo_light, &bound, None).dispatch_workgroups((across + 1).div_ceil(4 * GROUP), down + 1, 1);
        let (bound, rows) = ([uniforms, corner_light, halo_rows], self.variant.halo_layers() * (down + 1));
        pass.bind(&self.halo_across, &bound, None).dispatch_workgroups(
            (across + 2).div_ceil(64),
            rows.div_ceil(GROUP / 8),
            1,
        );
        let bound = [uniforms, queues, lists, halo_rows, halo, touched, &buffers.lives];
        pass.bind(&self.halo_down, &bound, None).dispatch_workgroups(
            (across + 2).div_ceil(GROUP),
            (down + 2).div_ceil(8),
            1,
        );
        let bound =
            [uniforms, &buffers.levels, queues, lists, touched, drives, halo, &buffers.picture, &buffers.quad_lives];
        self.expose.iter().for_each(|(queue, expose)| work_through(pass.bind(expose, &bound, None), *queue));
    }
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;
    use crate::display::{Optics, Pixels};

    pub fn beam_source() -> String {
        let variant = ScopeVariant::new(&Optics::new(&Default::default(), [64, 64]), Pixels::Rgba8);
        shader::source(files!("beam", "splat").1, &variant.constants(Tuning::Hardware), Tuning::Hardware)
    }

    #[test]
    fn the_long_beams_have_the_room_that_the_shader_takes() {
        assert_eq!(shader::tests::layout(&beam_source(), "Beam").0 as u64, crate::display::scope::buffers::BEAM_BYTES);
    }
}
