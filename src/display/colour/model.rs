//! Drawing a 3-D model with the adapter's depth buffer, into a texture that is then used as its plane's painting.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use glam::{Mat4, Vec2, Vec3, Vec4};
use wgpu::util::{TextureBlitter, TextureBlitterBuilder};
use wgpu::{BindingResource, BufferUsages, TextureFormat, TextureUsages, TextureView};

use crate::cel::model::{AlphaMode, Mesh, MeshVertex, ViewedModel, Wrap};
use crate::cel::painting::Painting;
use crate::display::Gpu;
use crate::display::frames::AdapterWork;
use crate::display::reuse::{FrameCache, Table};

const FORMAT: TextureFormat = TextureFormat::Rgba8UnormSrgb;
const DEPTH_FORMAT: TextureFormat = TextureFormat::Depth32Float;

/// The textures that one plane's model is drawn into.
struct ModelTarget {
    /// A view of each mip level.
    levels: Vec<TextureView>,
    depths: TextureView,
    /// The serial of the painting that it holds, and the number of its levels that have been drawn.
    holds: Option<(u64, usize)>,
}

/// A mesh on the adapter. Keeping the `Arc` stops its address from being used for another.
struct ResidentMesh {
    triangles: Table,
    vertices: Table,
    _mesh: Arc<Mesh>,
}

/// The pipeline that draws models, and what it keeps from one frame to the next.
pub struct ModelRenderer {
    /// The pipelines for opaque, cut-out and blended surfaces.
    pipelines: [wgpu::RenderPipeline; 3],
    reducer: TextureBlitter,
    samplers: HashMap<[Wrap; 2], wgpu::Sampler>,
    /// The texture of a surface that has none.
    white: TextureView,
    camera: Table,
    /// The points of the model that is being drawn, and then their normals.
    pose: Table,
    /// Its blended triangles, from back to front.
    sorted: Table,
    meshes: FrameCache<usize, ResidentMesh>,
    bind_groups: FrameCache<(usize, TextureView, [Wrap; 2]), wgpu::BindGroup>,
    /// The targets, by the plane's index and their size.
    targets: FrameCache<(usize, [u32; 2]), ModelTarget>,
}

/// The projection onto a texture of `size`. Depth runs from 1 at the near plane to 0 far off, which keeps its precision.
fn clip_from_view(ViewedModel { lens, origin, .. }: &ViewedModel, size: Vec2) -> Mat4 {
    let (scale, centre) = (2.0 * lens.focal_px / size, (lens.size - 2.0 * origin.as_vec2()) / size - 1.0);
    Mat4::from_cols(
        Vec4::X * scale.x,
        Vec4::Y * scale.y,
        Vec4::new(-centre.x, centre.y, 0.0, -1.0),
        Vec4::Z * lens.near,
    )
}

fn pipeline(gpu: &Gpu, mode: AlphaMode) -> wgpu::RenderPipeline {
    let is_cut_out = matches!(mode, AlphaMode::CutOut(_));
    let source = format!("const IS_CUT_OUT = {is_cut_out};\n{}", include_str!("../../../shaders/colour/model.wgsl"));
    let source = wgpu::ShaderSource::Wgsl(source.into());
    let module = &gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some("model"), source });
    let [points, normals] = wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3]
        .map(|own| [wgpu::VertexAttribute { offset: 0, ..own }]);
    let colours = wgpu::vertex_attr_array![2 => Float32x4, 3 => Float32x3];
    let buffers = [(12, &points[..]), (12, &normals), (size_of::<MeshVertex>() as u64, &colours)].map(
        |(array_stride, attributes)| {
            Some(wgpu::VertexBufferLayout { array_stride, step_mode: wgpu::VertexStepMode::Vertex, attributes })
        },
    );
    let depth = wgpu::DepthStencilState {
        format: DEPTH_FORMAT,
        depth_write_enabled: Some(mode != AlphaMode::Blended),
        depth_compare: Some(wgpu::CompareFunction::Greater),
        stencil: Default::default(),
        bias: Default::default(),
    };
    let blend = (mode == AlphaMode::Blended).then_some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
    gpu.raster_pipeline(module, None, &buffers, wgpu::ColorTargetState { blend, ..FORMAT.into() }, Some(depth))
}

fn sampler(gpu: &Gpu, wrap: [Wrap; 2]) -> wgpu::Sampler {
    let [address_mode_u, address_mode_v] = wrap.map(|wrap| match wrap {
        Wrap::Repeat => wgpu::AddressMode::Repeat,
        Wrap::Mirror => wgpu::AddressMode::MirrorRepeat,
        Wrap::Clamp => wgpu::AddressMode::ClampToEdge,
    });
    gpu.device.create_sampler(&wgpu::SamplerDescriptor {
        address_mode_u,
        address_mode_v,
        mag_filter: wgpu::FilterMode::Linear,
        min_filter: wgpu::FilterMode::Linear,
        mipmap_filter: wgpu::MipmapFilterMode::Linear,
        ..Default::default()
    })
}

/// The index of a batch, and a range of triangles that are drawn as it says.
type BatchRun = (usize, Range<u32>);

/// A model's blended triangles from back to front, and the runs of them that are of one batch.
fn sorted_blends(ViewedModel { mesh, points, .. }: &ViewedModel) -> (Vec<[u32; 3]>, Vec<BatchRun>) {
    let blended = mesh.batches.iter().enumerate().filter(|(_, batch)| batch.alpha_mode == AlphaMode::Blended);
    let distance =
        |corners: &[u32; 3]| corners.iter().map(|&corner| points[corner as usize]).sum::<Vec3>().length_squared();
    let mut triangles: Vec<_> = blended
        .flat_map(|(index, batch)| mesh.triangles_of(batch).iter().map(move |own| (distance(own), index, *own)))
        .collect();
    triangles.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut end = 0;
    let runs = triangles.chunk_by(|a, b| a.1 == b.1).map(|run| {
        end += run.len() as u32;
        (run[0].1, end - run.len() as u32..end)
    });
    (triangles.iter().map(|(.., corners)| *corners).collect(), runs.collect())
}

impl ModelTarget {
    fn new(gpu: &Gpu, painting: &Painting) -> Self {
        let (size, count) = (painting.levels[0].size, painting.levels.len() as u32);
        let texture = gpu.texture(
            "model",
            size,
            count,
            FORMAT,
            TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING,
        );
        let level = |base_mip_level| {
            texture.create_view(&wgpu::TextureViewDescriptor {
                base_mip_level,
                mip_level_count: Some(1),
                ..Default::default()
            })
        };
        let depths = gpu.texture("depths", size, 1, DEPTH_FORMAT, TextureUsages::RENDER_ATTACHMENT);
        Self { levels: (0..count).map(level).collect(), depths: depths.create_view(&Default::default()), holds: None }
    }

    fn begin<'a>(&self, encoder: &'a mut wgpu::CommandEncoder) -> wgpu::RenderPass<'a> {
        let ops = wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT), store: wgpu::StoreOp::Store };
        let colour =
            wgpu::RenderPassColorAttachment { view: &self.levels[0], depth_slice: None, resolve_target: None, ops };
        let depth_ops = Some(wgpu::Operations { load: wgpu::LoadOp::Clear(0.0), store: wgpu::StoreOp::Discard });
        let depths = wgpu::RenderPassDepthStencilAttachment { view: &self.depths, depth_ops, stencil_ops: None };
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(colour)],
            depth_stencil_attachment: Some(depths),
            ..Default::default()
        })
    }
}

impl ModelRenderer {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            pipelines: [AlphaMode::Opaque, AlphaMode::CutOut(0.0), AlphaMode::Blended].map(|mode| pipeline(gpu, mode)),
            reducer: TextureBlitterBuilder::new(&gpu.device, FORMAT).sample_type(wgpu::FilterMode::Linear).build(),
            samplers: HashMap::new(),
            sorted: Table::new(gpu, BufferUsages::INDEX),
            white: gpu.texture_of("white", FORMAT, &[([1; 2], &[u8::MAX; 4])]).create_view(&Default::default()),
            camera: Table::new(gpu, BufferUsages::UNIFORM),
            pose: Table::new(gpu, BufferUsages::VERTEX),
            meshes: FrameCache::default(),
            bind_groups: FrameCache::default(),
            targets: FrameCache::default(),
        }
    }

    /// The texture of a plane's `painting` of a `model`, with at least its first `levels` drawn. `textures` has a view
    /// for each of the mesh's batches that has a texture.
    pub fn draw(
        &mut self,
        gpu: &Gpu,
        plane: usize,
        (painting, model): (&Painting, &ViewedModel),
        levels: usize,
        textures: &[Option<TextureView>],
    ) -> wgpu::Texture {
        let (size, mesh) = (painting.levels[0].size, &model.mesh);
        let target = self.targets.get((plane, size), || ModelTarget::new(gpu, painting));
        let resident = self.meshes.get(Arc::as_ptr(mesh).addr(), || {
            let [mut triangles, mut vertices] =
                [BufferUsages::INDEX, BufferUsages::VERTEX].map(|usage| Table::new(gpu, usage));
            triangles.write(gpu, &[bytemuck::cast_slice(&mesh.triangles)]);
            vertices.write(gpu, &[bytemuck::cast_slice(&mesh.vertices)]);
            ResidentMesh { triangles, vertices, _mesh: mesh.clone() }
        });
        if target.holds.is_some_and(|(serial, drawn)| serial == painting.serial() && drawn >= levels) {
            return target.levels[0].texture().clone();
        }
        target.holds = Some((painting.serial(), levels));
        self.camera.write(gpu, &[bytemuck::bytes_of(&clip_from_view(model, size.map(|side| side as f32).into()))]);
        self.pose.write(gpu, &[&model.points, &model.normals].map(|values| bytemuck::cast_slice(values)));
        let (sorted, blended) = sorted_blends(model);
        self.sorted.write(gpu, &[bytemuck::cast_slice(&sorted)]);
        let solid = mesh.batches.iter().enumerate().filter(|(_, batch)| batch.alpha_mode != AlphaMode::Blended);
        let runs = solid.map(|(index, batch)| (index, batch.triangles.clone())).chain(blended);
        gpu.submit(AdapterWork::Paint, |encoder| {
            let mut pass = target.begin(encoder);
            pass.set_scissor_rect(0, 0, model.size.x as u32, model.size.y as u32);
            pass.set_vertex_buffer(0, self.pose.buffer.slice(..));
            // If only the model's shape is wanted it has no normals, and its points stand in for them.
            pass.set_vertex_buffer(1, self.pose.buffer.slice(size_of_val(&model.normals[..]) as u64..));
            pass.set_vertex_buffer(2, resident.vertices.buffer.slice(..));
            for (index, run) in runs {
                let (batch, texture) = (&mesh.batches[index], textures[index].as_ref().unwrap_or(&self.white));
                let (pipeline, triangles) = match batch.alpha_mode {
                    AlphaMode::Opaque => (0, &resident.triangles),
                    AlphaMode::CutOut(_) => (1, &resident.triangles),
                    AlphaMode::Blended => (2, &self.sorted),
                };
                let resources = [
                    self.camera.buffer.as_entire_binding(),
                    BindingResource::TextureView(texture),
                    BindingResource::Sampler(
                        self.samplers.entry(batch.wrap).or_insert_with(|| sampler(gpu, batch.wrap)),
                    ),
                ];
                let make = || gpu.bind_group(&self.pipelines[pipeline].get_bind_group_layout(0), resources);
                pass.set_pipeline(&self.pipelines[pipeline]);
                pass.set_index_buffer(triangles.buffer.slice(..), wgpu::IndexFormat::Uint32);
                pass.set_bind_group(0, &*self.bind_groups.get((pipeline, texture.clone(), batch.wrap), make), &[]);
                pass.draw_indexed(3 * run.start..3 * run.end, 0, 0..1);
            }
            drop(pass);
            target.levels[..levels]
                .array_windows()
                .for_each(|[from, to]| self.reducer.copy(&gpu.device, encoder, from, to));
        });
        target.levels[0].texture().clone()
    }

    pub fn sweep(&mut self) {
        self.meshes.sweep();
        self.bind_groups.sweep();
        self.targets.sweep();
    }
}
