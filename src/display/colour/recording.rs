//! Recording draws, so that all their uniforms and vertices can be uploaded together.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{DVec2, Vec4};
use wgpu::{BindingResource, BufferUsages};

use super::pipelines::{PipelineVariant, Pipelines};
use crate::cel::screen::Canvas;
use crate::display::Gpu;
use crate::display::frames::AdapterWork;
use crate::display::present::pass_into;
use crate::display::reuse::{FrameCache, Table};

/// The most cuts in a draw, as in `colour/common.wgsl`. A piece with more keeps only the last ones.
pub const MAX_CUTS: usize = 16;
/// The bytes from one draw to the next in their buffer: a multiple of any adapter's alignment.
const DRAW_STRIDE: usize = 512;

/// The uniforms of one draw. `Draw` in `colour/common.wgsl` says what each field is.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Draw {
    pub own_x: [f32; 4],
    pub own_y: [f32; 4],
    pub nearness: [f32; 4],
    pub canvas: [f32; 4],
    pub gain: [f32; 4],
    pub haze: [f32; 4],
    pub paper: [f32; 4],
    pub extent: [f32; 4],
    pub grid: [i32; 4],
    pub blur: [f32; 4],
    pub heading: [f32; 2],
    pub haze_start: f32,
    pub masks_start: u32,
    pub cut_count: i32,
    pub flags: u32,
    pub spare: [u32; 2],
    pub cuts: [[f32; 4]; MAX_CUTS],
}

fn numbers(canvas: Canvas) -> [f32; 4] {
    Vec4::from((canvas.origin.as_vec2(), canvas.size.as_vec2())).into()
}

impl Draw {
    /// A draw that leaves its source's colour as it is.
    pub fn plain() -> Self {
        Self { nearness: [0.0, 0.0, 1.0, 0.0], gain: [1.0; 4], ..Self::zeroed() }
    }

    /// A draw that reads a layer. The layer holds `canvas` of a frame that is `scale` times as large as the target's.
    pub fn of_layer(canvas: Canvas, scale: DVec2) -> Self {
        let (own_x, own_y) = ([scale.x as f32, 0.0, 0.0, 0.0], [0.0, scale.y as f32, 0.0, 0.0]);
        Self { own_x, own_y, extent: numbers(canvas), ..Self::plain() }
    }
}

/// The buffers and textures that a draw reads.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct DrawBindings {
    pub cells: Option<wgpu::Buffer>,
    pub paints: Option<wgpu::Buffer>,
    pub texels: Option<wgpu::Buffer>,
    pub picture: Option<wgpu::TextureView>,
    pub second: Option<wgpu::TextureView>,
    pub tile: [bool; 2],
}

/// A texture to draw into. Its top left corner holds the part `canvas` of a frame.
#[derive(Clone)]
pub struct RenderTarget {
    pub view: wgpu::TextureView,
    pub canvas: Canvas,
}

impl RenderTarget {
    pub fn bindings(&self) -> DrawBindings {
        DrawBindings { picture: Some(self.view.clone()), ..DrawBindings::default() }
    }
}

struct RecordedPass {
    target: RenderTarget,
    clear: Option<wgpu::Color>,
    /// Each draw's pipeline, bindings, offset in the buffer of draws, and range of vertices.
    calls: Vec<(PipelineVariant, DrawBindings, usize, Range<u32>)>,
}

/// The passes and draws of one instant, gathered until a [`DrawSubmitter`] encodes them.
#[derive(Default)]
pub struct DrawRecorder {
    passes: Vec<RecordedPass>,
    draws: Vec<u8>,
    corners: Vec<[f32; 2]>,
}

impl DrawRecorder {
    /// Begins a pass. Later draws go to `target`.
    pub fn begin(&mut self, target: &RenderTarget, clear: Option<wgpu::Color>) {
        self.passes.push(RecordedPass { target: target.clone(), clear, calls: Vec::new() });
    }

    pub fn draw(
        &mut self,
        variant: PipelineVariant,
        draw: Draw,
        bindings: DrawBindings,
        boxes: impl IntoIterator<Item = Canvas>,
    ) {
        let (first, offset) = (self.corners.len() as u32, self.draws.len());
        for [[x0, y0], [x1, y1]] in
            boxes.into_iter().map(|part| [part.origin, part.end()].map(|at| at.as_vec2().to_array()))
        {
            self.corners.extend([[x0, y0], [x1, y0], [x0, y1], [x0, y1], [x1, y0], [x1, y1]]);
        }
        let Some(pass) = self.passes.last_mut().filter(|_| self.corners.len() as u32 > first) else { return };
        let texture = pass.target.view.texture();
        let whole = Canvas { size: [texture.width(), texture.height()].into(), ..pass.target.canvas };
        self.draws.extend(bytemuck::bytes_of(&Draw { canvas: numbers(whole), flags: variant.flag_bits(), ..draw }));
        self.draws.resize(offset + DRAW_STRIDE, 0);
        pass.calls.push((variant, bindings, offset, first..self.corners.len() as u32));
    }
}

/// What is needed to submit recorded draws, and is kept from one instant to the next.
pub struct DrawSubmitter {
    pub pipelines: Pipelines,
    draws: Table,
    corners: Table,
    /// The bind groups, by the buffer of draws and whatever else they bind.
    pub bind_groups: FrameCache<(wgpu::Buffer, DrawBindings), wgpu::BindGroup>,
}

fn bind_group(gpu: &Gpu, pipelines: &Pipelines, draws: &wgpu::Buffer, bindings: &DrawBindings) -> wgpu::BindGroup {
    let size = wgpu::BufferSize::new(size_of::<Draw>() as u64);
    let [cells, paints, texels] = [&bindings.cells, &bindings.paints, &bindings.texels]
        .map(|buffer| buffer.as_ref().unwrap_or(&pipelines.no_buffer));
    let resources = [
        BindingResource::Buffer(wgpu::BufferBinding { buffer: draws, offset: 0, size }),
        cells.as_entire_binding(),
        cells.as_entire_binding(),
        paints.as_entire_binding(),
        BindingResource::TextureView(bindings.picture.as_ref().unwrap_or(&pipelines.no_picture)),
        BindingResource::Sampler(&pipelines.samplers[usize::from(bindings.tile[0])][usize::from(bindings.tile[1])]),
        BindingResource::TextureView(bindings.second.as_ref().unwrap_or(&pipelines.no_picture)),
        texels.as_entire_binding(),
    ];
    gpu.bind_group(&pipelines.bindings, resources)
}

impl DrawSubmitter {
    pub fn new(gpu: &Gpu) -> Self {
        let [draws, corners] = [BufferUsages::UNIFORM, BufferUsages::VERTEX].map(|usage| Table::new(gpu, usage));
        Self { pipelines: Pipelines::new(gpu), draws, corners, bind_groups: FrameCache::default() }
    }

    pub fn submit(&mut self, gpu: &Gpu, recording: DrawRecorder) {
        self.draws.write(gpu, &[&recording.draws]);
        self.corners.write(gpu, &[bytemuck::cast_slice(&recording.corners)]);
        let passes = recording.passes.into_iter().filter(|pass| pass.clear.is_some() || !pass.calls.is_empty());
        gpu.submit(AdapterWork::Paint, |encoder| {
            for RecordedPass { target, clear, calls } in passes {
                let mut pass = pass_into(encoder, &target.view, clear.map_or(wgpu::LoadOp::Load, wgpu::LoadOp::Clear));
                pass.set_vertex_buffer(0, self.corners.buffer.slice(..));
                for (variant, bindings, offset, corners) in calls {
                    let make = || bind_group(gpu, &self.pipelines, &self.draws.buffer, &bindings);
                    let bound = self.bind_groups.get((self.draws.buffer.clone(), bindings.clone()), make);
                    pass.set_bind_group(0, &*bound, &[offset as u32]);
                    pass.set_pipeline(self.pipelines.get(gpu, variant, target.view.texture().format()));
                    pass.draw(corners, 0..1);
                }
            }
        });
    }
}

#[cfg(test)]
mod tests {
    use super::super::pipelines::{Blend, ColourSource};
    use super::*;
    use crate::cel::screen::{Branch, CellNode};
    use crate::display::Tuning;
    use crate::display::shader::tests::assert_layout;

    #[test]
    fn the_shader_lays_out_a_draw_and_a_node_the_same() {
        let source = PipelineVariant::new(ColourSource::Tree, Blend::Over).shader(Tuning::Hardware);
        assert_layout!(source, Draw: own_x, own_y, nearness, canvas, gain, haze, paper, extent, grid, blur, heading,
            haze_start, masks_start, cut_count, flags, cuts);
        assert_layout!(source, CellNode: below, step, mask, opacity);
        assert_layout!(source, Branch: corners, after, head, is_opaque, spare);
        assert!(size_of::<Draw>() <= DRAW_STRIDE);
    }
}
