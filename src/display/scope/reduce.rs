//! Drawing with fewer pixels than are shown.

use wgpu::util::DeviceExt;
use wgpu::{Buffer, BufferUsages};

use super::buffers::ScopeBuffers;
use super::sizes::GROUP;
use crate::display::Gpu;
use crate::display::shader::{BindGroups, ComputeStage, StagePass};

/// Enlarges a picture that was drawn at a lower resolution, and carries the afterglow over when the resolution changes.
pub struct Reducer {
    enlarge: ComputeStage,
    carry: ComputeStage,
    /// The picture at the size that is shown, in rows of `row_bytes`.
    pub picture: Buffer,
    pub row_bytes: u32,
    size: [u32; 2],
    sizes: Option<Buffer>,
}

/// Makes `Sizes` for `carry.wgsl` or `enlarge.wgsl`: the pixels of `from` for each pixel of `to`, followed by `rest`.
fn sizes(gpu: &Gpu, from: [u32; 2], to: [u32; 2], rest: &[[u32; 2]]) -> Buffer {
    let step = [0, 1].map(|axis| (from[axis] as f32 / to[axis] as f32).to_bits());
    let words = [&[step], rest].concat();
    gpu.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
        label: Some("sizes"),
        contents: bytemuck::cast_slice(&words),
        usage: BufferUsages::STORAGE,
    })
}

impl Reducer {
    /// `full` has the buffers at the size that is shown. The reducer takes over their picture.
    pub fn new(gpu: &Gpu, carry: ComputeStage, full: &ScopeBuffers) -> Self {
        Self {
            enlarge: ComputeStage::new(gpu, "enlarge", include_str!("../../../shaders/enlarge.wgsl").into()),
            carry,
            picture: full.picture.clone(),
            row_bytes: full.picture_row_bytes,
            size: full.size,
            sizes: None,
        }
    }

    /// Moves the afterglow from the old buffers to the new ones, which have another size.
    pub fn change(&mut self, gpu: &Gpu, old: &ScopeBuffers, new: &ScopeBuffers) {
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let mut bind_groups = BindGroups::default();
        let mut pass = StagePass::begin(gpu, &mut encoder, &mut bind_groups);
        let [across, down] = new.tiles;
        for (is_corners, extent, [old_levels, old_lives], [levels, lives]) in [
            (0, [2 * across, 8 * down], [&old.levels, &old.quad_lives], [&new.levels, &new.quad_lives]),
            (
                1,
                [(across + 1).div_ceil(4), down + 1],
                [&old.corner_levels, &old.corner_lives],
                [&new.corner_levels, &new.corner_lives],
            ),
        ] {
            let between = sizes(gpu, old.size, new.size, &[new.tiles, extent, [is_corners; 2]]);
            let bound = [&old.uniforms, levels, &between, old_levels, old_lives, lives, &new.lives];
            pass.bind(&self.carry, &bound, None).dispatch_workgroups(extent[0].div_ceil(GROUP), extent[1], 1);
        }
        drop(pass);
        gpu.queue.submit([encoder.finish()]);
        let rest = [
            new.size.map(|side| side - 1),
            [self.size[0].div_ceil(4), self.size[1]],
            [new.picture_row_bytes / 4, self.row_bytes / 16],
            [0; 2],
        ];
        self.sizes = (new.size != self.size).then(|| sizes(gpu, new.size, self.size, &rest));
    }

    pub fn is_reducing(&self) -> bool {
        self.sizes.is_some()
    }

    /// Fills the full-size picture from that of `buffers`, if that is smaller.
    pub fn enlarge(&self, pass: &mut StagePass, buffers: &ScopeBuffers) {
        if let Some(sizes) = &self.sizes {
            let pass = pass.bind(&self.enlarge, &[sizes, &buffers.picture, &self.picture], None);
            pass.dispatch_workgroups(self.size[0].div_ceil(4 * GROUP), self.size[1].div_ceil(8), 1);
        }
    }
}
