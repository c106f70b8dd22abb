//! The colour shaders and their pipelines.
//!
//! A software adapter runs both sides of a branch, so for one of those each shader is compiled with only what a draw
//! needs. A graphics card reads the same flags from the draw's uniforms. It then needs so few pipelines that all can be
//! compiled before a film starts.

use std::collections::HashMap;

use wgpu::{BindingType, BufferBindingType, ShaderStages, TextureFormat};

use super::recording::Draw;
use crate::display::{Gpu, Tuning};

/// Where a draw's colour comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ColourSource {
    /// Vector paint, from its cells on the screen.
    Cells,
    /// Vector paint, from its tree in the plane's own space.
    Tree,
    Painting,
    Indexed,
    Copy,
    Blur,
}

/// How a draw's colour is combined with what is already in the target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Blend {
    Replace,
    Over,
    Add,
    /// Lights what is not yet lit: source + target × (1 − source).
    Screen,
}

/// All that decides what a draw's shader does. [`Self::shader`] names each flag for the shaders.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PipelineVariant {
    pub source: ColourSource,
    pub blend: Blend,
    pub filter: u8,
    pub is_tilted: bool,
    pub is_graded: bool,
    pub is_cut: bool,
    pub is_crisp: bool,
    pub is_straight: bool,
    pub is_less_first: bool,
    pub is_to_srgb: bool,
    pub is_from_srgb: bool,
    pub is_on_paper: bool,
    pub has_pairs: bool,
    pub has_gradients: bool,
    pub has_pictures: bool,
    pub has_groups: bool,
    /// Whether it writes the draw's `gain` wherever the source is mostly opaque, and nothing elsewhere.
    pub is_mask: bool,
}

macro_rules! files {
    ($($name:literal),+) => {
        &[include_str!("../../../shaders/colour/common.wgsl"), $(include_str!(concat!("../../../shaders/colour/", $name, ".wgsl"))),+][..]
    };
}

impl PipelineVariant {
    pub fn new(source: ColourSource, blend: Blend) -> Self {
        Self {
            source,
            blend,
            filter: 0,
            is_tilted: false,
            is_graded: false,
            is_cut: false,
            is_crisp: false,
            is_straight: false,
            is_less_first: false,
            is_to_srgb: false,
            is_from_srgb: false,
            is_on_paper: false,
            has_pairs: false,
            has_gradients: false,
            has_pictures: false,
            has_groups: false,
            is_mask: false,
        }
    }

    fn flags(&self) -> [(&'static str, bool); 17] {
        [
            ("OPAQUE", self.blend == Blend::Replace && !self.is_mask),
            ("FILTERED", self.filter > 0),
            ("SLANTED", self.filter > 1),
            ("TILTED", self.is_tilted),
            ("GRADED", self.is_graded),
            ("CUT", self.is_cut),
            ("CRISP", self.is_crisp),
            ("STRAIGHT", self.is_straight),
            ("LESS_FIRST", self.is_less_first),
            ("TO_SRGB", self.is_to_srgb),
            ("FROM_SRGB", self.is_from_srgb),
            ("PAPER", self.is_on_paper),
            ("PAIRS", self.has_pairs),
            ("GRADIENTS", self.has_gradients),
            ("PICTURES", self.has_pictures),
            ("GROUPS", self.has_groups),
            ("MASK", self.is_mask),
        ]
    }

    /// The value of [`Draw::flags`].
    pub fn flag_bits(&self) -> u32 {
        self.flags().iter().rev().fold(0, |bits, &(_, flag)| bits << 1 | u32::from(flag))
    }

    pub fn shader(&self, tuning: Tuning) -> String {
        let files = match self.source {
            ColourSource::Cells => files!("vector_paint", "cells"),
            ColourSource::Tree => files!("vector_paint", "tree"),
            ColourSource::Painting => files!("image", "painting"),
            ColourSource::Indexed => files!("image", "indexed"),
            ColourSource::Copy => files!("layer", "copy"),
            ColourSource::Blur => files!("layer", "blur"),
        };
        let flag = |(bit, (name, is_set)): (usize, (&str, bool))| match tuning {
            Tuning::Software => (format!("const {name} = {is_set};\n"), String::new()),
            Tuning::Hardware => {
                (format!("var<private> {name}: bool;\n"), format!("{name} = (draw.flags & {}u) != 0u;\n", 1 << bit))
            }
        };
        let (declarations, reads): (String, String) = self.flags().into_iter().enumerate().map(flag).unzip();
        format!("{declarations}fn read_flags() {{\n{reads}}}\n{}", files.concat())
    }
}

/// The colour pipelines, each compiled no later than its first use, and the layouts and samplers that they share.
pub struct Pipelines {
    pub bindings: wgpu::BindGroupLayout,
    layout: wgpu::PipelineLayout,
    /// The samplers, indexed by whether they repeat across and then by whether they repeat down.
    pub samplers: [[wgpu::Sampler; 2]; 2],
    /// This and `no_picture` are placeholders for the bindings that a draw does not use.
    pub no_buffer: wgpu::Buffer,
    pub no_picture: wgpu::TextureView,
    made: HashMap<(PipelineVariant, TextureFormat), wgpu::RenderPipeline>,
}

impl Pipelines {
    pub fn new(gpu: &Gpu) -> Self {
        let storage = BindingType::Buffer {
            ty: BufferBindingType::Storage { read_only: true },
            has_dynamic_offset: false,
            min_binding_size: None,
        };
        let texture = BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Float { filterable: true },
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        };
        let kinds = [
            BindingType::Buffer {
                ty: BufferBindingType::Uniform,
                has_dynamic_offset: true,
                min_binding_size: wgpu::BufferSize::new(size_of::<Draw>() as u64),
            },
            storage,
            storage,
            storage,
            texture,
            BindingType::Sampler(wgpu::SamplerBindingType::Filtering),
            texture,
            storage,
        ];
        let entry = |(binding, ty)| {
            let visibility = if binding == 0 { ShaderStages::VERTEX_FRAGMENT } else { ShaderStages::FRAGMENT };
            wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None }
        };
        let entries: Vec<_> = (0..).zip(kinds).map(entry).collect();
        let bindings =
            gpu.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries });
        let modes = [wgpu::AddressMode::ClampToEdge, wgpu::AddressMode::Repeat];
        let sampler = |address_mode_u, address_mode_v| {
            gpu.device.create_sampler(&wgpu::SamplerDescriptor {
                address_mode_u,
                address_mode_v,
                mag_filter: wgpu::FilterMode::Linear,
                min_filter: wgpu::FilterMode::Linear,
                mipmap_filter: wgpu::MipmapFilterMode::Linear,
                ..Default::default()
            })
        };
        let no_picture =
            gpu.texture("none", [1; 2], 1, TextureFormat::Rgba8Unorm, wgpu::TextureUsages::TEXTURE_BINDING);
        Self {
            layout: gpu.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                bind_group_layouts: &[Some(&bindings)],
                ..Default::default()
            }),
            bindings,
            samplers: modes.map(|across| modes.map(|down| sampler(across, down))),
            no_buffer: gpu.buffer("none", 16, wgpu::BufferUsages::STORAGE),
            no_picture: no_picture.create_view(&Default::default()),
            made: HashMap::new(),
        }
    }

    /// Compiles every pipeline that a graphics card may need to draw into `format` with one of `blends`.
    pub fn compile_all(&mut self, gpu: &Gpu, blends: &[Blend], format: TextureFormat) {
        use ColourSource::{Blur, Cells, Copy, Indexed, Painting, Tree};
        for source in
            [Cells, Tree, Painting, Indexed, Copy, Blur].into_iter().filter(|_| gpu.tuning == Tuning::Hardware)
        {
            blends.iter().for_each(|&blend| _ = self.get(gpu, PipelineVariant::new(source, blend), format));
        }
    }

    /// The number of pipelines that have been compiled.
    pub fn count(&self) -> usize {
        self.made.len()
    }

    pub fn get(&mut self, gpu: &Gpu, variant: PipelineVariant, format: TextureFormat) -> &wgpu::RenderPipeline {
        let variant =
            if gpu.tuning == Tuning::Software { variant } else { PipelineVariant::new(variant.source, variant.blend) };
        self.made.entry((variant, format)).or_insert_with(|| {
            let module = gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor {
                label: Some("colour"),
                source: wgpu::ShaderSource::Wgsl(variant.shader(gpu.tuning).into()),
            });
            let add = wgpu::BlendComponent { dst_factor: wgpu::BlendFactor::One, ..wgpu::BlendComponent::REPLACE };
            let screen = wgpu::BlendComponent { dst_factor: wgpu::BlendFactor::OneMinusSrc, ..add };
            let blend = match variant.blend {
                Blend::Replace => None,
                Blend::Over => Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING),
                Blend::Add => Some(wgpu::BlendState { color: add, alpha: add }),
                Blend::Screen => Some(wgpu::BlendState { color: screen, alpha: screen }),
            };
            let corners = wgpu::VertexBufferLayout {
                array_stride: size_of::<[f32; 2]>() as u64,
                step_mode: wgpu::VertexStepMode::Vertex,
                attributes: &wgpu::vertex_attr_array![0 => Float32x2],
            };
            gpu.raster_pipeline(
                &module,
                Some(&self.layout),
                &[Some(corners)],
                wgpu::ColorTargetState { blend, ..format.into() },
                None,
            )
        })
    }
}
