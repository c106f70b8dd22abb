//! The usual method, as a yardstick: a full-screen fade, one instanced quad for each segment, a
//! low-resolution blur and a tone map, in RGBA16F. Speed targets are ratios to it, so it stays
//! as it is.

use multiplane::unstable::cel::drawing::Cel;
use multiplane::unstable::display::{Gpu, Optics};
use wgpu::util::DeviceExt;
use wgpu::{BlendFactor, BufferUsages, TextureFormat, TextureUsages};

/// Draws cels that are in pixels from the middle of the frame, with σ = 1.
pub struct Usual {
    gpu: Gpu,
    /// In order, each with its bindings and its target.
    passes: Vec<(wgpu::RenderPipeline, Option<wgpu::BindGroup>, wgpu::TextureView)>,
    segments: wgpu::Buffer,
    ends: Vec<[f32; 4]>,
    /// The afterglow that outlasts a frame.
    keep: f64,
}

/// A picture that can be drawn, copied to and copied from.
pub fn target(gpu: &Gpu, [width, height]: [u32; 2], format: TextureFormat) -> wgpu::Texture {
    gpu.device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: TextureUsages::RENDER_ATTACHMENT
            | TextureUsages::TEXTURE_BINDING
            | TextureUsages::COPY_SRC
            | TextureUsages::COPY_DST,
        view_formats: &[],
    })
}

impl Usual {
    pub fn new(gpu: &Gpu, picture: &wgpu::Texture, optics: &Optics, fps: f64, max_segments: usize) -> Self {
        let (device, phosphor) = (&gpu.device, &optics.tube.phosphor);
        let size = [picture.width(), picture.height()];
        let keep = phosphor.law.light_after(1.0 / fps);
        let settings = [
            phosphor.flash.extend(0.0).to_array(),
            phosphor.afterglow.extend(0.0).to_array(),
            [size[0].into(), size[1].into(), optics.halo_shares[0], optics.halo_shares[1]],
            [optics.line_energy, 1.0 - keep, 0.0, 0.0],
        ];
        let settings = settings.map(|row| row.map(|value| value as f32));
        let contents = bytemuck::bytes_of(&settings);
        let settings = device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents,
            usage: BufferUsages::UNIFORM,
        });
        let view = |size| target(gpu, size, TextureFormat::Rgba16Float).create_view(&Default::default());
        let (light, [halo, between]) = (view(size), [(); 2].map(|()| view(size.map(|side| side / 8))));
        let filter = wgpu::FilterMode::Linear;
        let smoothly = device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: filter,
            min_filter: filter,
            ..Default::default()
        });
        let module = device.create_shader_module(wgpu::include_wgsl!("usual.wgsl"));

        let pass =
            |vertex: &str,
             fragment: &str,
             factors: Option<[BlendFactor; 2]>,
             inputs: &[(u32, &wgpu::TextureView)],
             into: &wgpu::TextureView| {
                let blend = factors.map(|[src_factor, dst_factor]| wgpu::BlendComponent {
                    src_factor,
                    dst_factor,
                    operation: wgpu::BlendOperation::Add,
                });
                let blend = blend.map(|both| wgpu::BlendState { color: both, alpha: both });
                let targets = [Some(wgpu::ColorTargetState { blend, ..into.texture().format().into() })];
                let ends = [Some(wgpu::VertexBufferLayout {
                    array_stride: 16,
                    step_mode: wgpu::VertexStepMode::Instance,
                    attributes: &wgpu::vertex_attr_array![0 => Float32x4],
                })];
                let buffers = if vertex == "segment" { &ends[..] } else { &[] };
                let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                    label: Some(fragment),
                    layout: None,
                    vertex: wgpu::VertexState {
                        module: &module,
                        entry_point: Some(vertex),
                        compilation_options: Default::default(),
                        buffers,
                    },
                    fragment: Some(wgpu::FragmentState {
                        module: &module,
                        entry_point: Some(fragment),
                        compilation_options: Default::default(),
                        targets: &targets,
                    }),
                    primitive: wgpu::PrimitiveState {
                        topology: wgpu::PrimitiveTopology::TriangleStrip,
                        ..Default::default()
                    },
                    depth_stencil: None,
                    multisample: Default::default(),
                    multiview_mask: None,
                    cache: None,
                });
                let mut entries = vec![wgpu::BindGroupEntry { binding: 0, resource: settings.as_entire_binding() }];
                entries.extend(inputs.iter().map(|&(binding, view)| wgpu::BindGroupEntry {
                    binding,
                    resource: wgpu::BindingResource::TextureView(view),
                }));
                entries.extend((!inputs.is_empty()).then_some(wgpu::BindGroupEntry {
                    binding: 3,
                    resource: wgpu::BindingResource::Sampler(&smoothly),
                }));
                let bind = || {
                    device.create_bind_group(&wgpu::BindGroupDescriptor {
                        label: None,
                        layout: &pipeline.get_bind_group_layout(0),
                        entries: &entries,
                    })
                };
                (pipeline.clone(), (fragment != "fade").then(bind), into.clone())
            };
        let passes = vec![
            pass("screen", "fade", Some([BlendFactor::Zero, BlendFactor::Constant]), &[], &light),
            pass("segment", "beam", Some([BlendFactor::One, BlendFactor::One]), &[], &light),
            pass("screen", "shrink", None, &[(1, &light)], &halo),
            pass("screen", "blur_across", None, &[(2, &halo)], &between),
            pass("screen", "blur_down", None, &[(2, &between)], &halo),
            pass("screen", "tone_map", None, &[(1, &light), (2, &halo)], &picture.create_view(&Default::default())),
        ];
        let usage = BufferUsages::VERTEX | BufferUsages::COPY_DST;
        let segments = device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: 16 * max_segments as u64,
            usage,
            mapped_at_creation: false,
        });
        Self { gpu: gpu.clone(), passes, segments, ends: Vec::new(), keep }
    }

    /// Submits one frame.
    pub fn draw(&mut self, cel: &Cel) {
        self.ends.clear();
        for line in &cel.lines {
            self.ends.extend(cel.points_of(line).windows(2).map(|ends| [ends[0].x, ends[0].y, ends[1].x, ends[1].y]));
        }
        self.gpu.queue.write_buffer(&self.segments, 0, bytemuck::cast_slice(&self.ends));
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        // The fade and the beam share a pass.
        for draws in self.passes.chunk_by(|a, b| a.2 == b.2) {
            let load = if draws.len() > 1 { wgpu::LoadOp::Load } else { wgpu::LoadOp::Clear(wgpu::Color::BLACK) };
            let ops = wgpu::Operations { load, store: wgpu::StoreOp::Store };
            let attachment =
                wgpu::RenderPassColorAttachment { view: &draws[0].2, depth_slice: None, resolve_target: None, ops };
            let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                color_attachments: &[Some(attachment)],
                ..Default::default()
            });
            pass.set_blend_constant(wgpu::Color { g: self.keep, ..wgpu::Color::TRANSPARENT });
            pass.set_vertex_buffer(0, self.segments.slice(..));
            for (index, (pipeline, bindings, _)) in draws.iter().enumerate() {
                pass.set_pipeline(pipeline);
                pass.set_bind_group(0, bindings.as_ref(), &[]);
                if index == 0 { pass.draw(0..3, 0..1) } else { pass.draw(0..4, 0..self.ends.len() as u32) }
            }
        }
        self.gpu.queue.submit([encoder.finish()]);
    }
}
