//! Opening the adapter, and noticing when it fails.

use std::sync::{Arc, Mutex, OnceLock};

use super::frames::FrameRecord;
use crate::cel::error::{Error, Result};

const NO_ADAPTER: &str = "no graphics adapter was found. Install a Vulkan driver: on Debian or Ubuntu, \
    `sudo apt install mesa-vulkan-drivers libvulkan1`, which also works with no graphics card. \
    `multiplane render` to .svg and `multiplane check` need no adapter";

/// The kind of adapter that the display is tuned for. The picture is the same either way, to within rounding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tuning {
    /// For a driver that runs shaders on the CPU, where starting a thread and going round a loop are costly. It uses
    /// few threads that each do much, and unrolls their loops. What the processor can do instead of a shader, it does.
    Software,
    /// For a graphics card. It uses many threads that each do little, and leaves the processor as little as it can.
    Hardware,
}

/// An open adapter, with its device and queue.
#[derive(Clone, Debug)]
pub struct Gpu {
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub tuning: Tuning,
    /// The first thing that went wrong. Nothing works after it.
    fault: Arc<OnceLock<String>>,
    /// The record of the frame that is being drawn, if frames are being timed.
    pub(super) record: Arc<Mutex<Option<FrameRecord>>>,
}

impl Gpu {
    /// Creates a wgpu instance, honouring `WGPU_BACKEND` and wgpu's other environment variables.
    pub fn instance(descriptor: wgpu::InstanceDescriptor) -> wgpu::Instance {
        // Only our own shaders write indirect arguments, and checking them costs a pass each.
        wgpu::Instance::new(wgpu::InstanceDescriptor { flags: wgpu::InstanceFlags::empty(), ..descriptor }.with_env())
    }

    pub fn headless() -> Result<Self> {
        Self::open(&Self::instance(wgpu::InstanceDescriptor::new_without_display_handle()), None)
    }

    /// Opens wgpu's no-op back end, which takes the commands that a graphics card would be given and draws nothing.
    pub fn without_adapter() -> Result<Self> {
        let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
        (descriptor.backends, descriptor.flags) = (wgpu::Backends::NOOP, wgpu::InstanceFlags::empty());
        descriptor.backend_options.noop.enable = true;
        Self::open(&wgpu::Instance::new(descriptor), None)
    }

    /// Opens an adapter, with buffers and textures as large as it allows. The only optional feature that is asked for
    /// is timestamps, and drawing works without them.
    pub fn open(instance: &wgpu::Instance, surface: Option<&wgpu::Surface>) -> Result<Self> {
        let power_preference = wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance);
        let options =
            wgpu::RequestAdapterOptions { power_preference, compatible_surface: surface, ..Default::default() };
        let adapter =
            pollster::block_on(instance.request_adapter(&options)).map_err(|_| Error::Device(NO_ADAPTER.into()))?;
        let (info, offered) = (adapter.get_info(), adapter.limits());
        let required_limits = wgpu::Limits {
            max_buffer_size: offered.max_buffer_size,
            max_storage_buffer_binding_size: offered.max_storage_buffer_binding_size,
            max_storage_buffers_per_shader_stage: 8,
            ..wgpu::Limits::downlevel_defaults().using_resolution(offered)
        };
        let required_features = adapter.features() & wgpu::Features::TIMESTAMP_QUERY;
        let (device, queue) = pollster::block_on(adapter.request_device(&wgpu::DeviceDescriptor {
            required_features,
            required_limits,
            ..Default::default()
        }))
        .map_err(|error| Error::Device(format!("the adapter \"{}\" cannot run the display: {error}", info.name)))?;
        let fault = Arc::new(OnceLock::new());
        let (on_error, on_loss) = (fault.clone(), fault.clone());
        device.on_uncaptured_error(Arc::new(move |error| drop(on_error.set(error.to_string()))));
        device.set_device_lost_callback(move |_, why| drop(on_loss.set(format!("the device was lost. {why}"))));
        let tuning = match std::env::var("MULTIPLANE_TUNING").as_deref() {
            Ok("software") => Tuning::Software,
            Ok("hardware") => Tuning::Hardware,
            Ok(other) if !other.is_empty() => {
                return Err(Error::Usage(format!(
                    "MULTIPLANE_TUNING must be \"software\" or \"hardware\", not {other:?}"
                )));
            }
            _ if info.device_type == wgpu::DeviceType::Cpu && info.backend != wgpu::Backend::Noop => Tuning::Software,
            _ => Tuning::Hardware,
        };
        Ok(Self { adapter, device, queue, tuning, fault, record: Arc::default() })
    }

    pub fn name(&self) -> String {
        let info = self.adapter.get_info();
        if info.backend == wgpu::Backend::Noop { "none".into() } else { info.name }
    }

    /// Waits until all that was submitted is done, and reports any failure since the device was opened.
    pub fn finish(&self) -> Result<()> {
        self.wait_for(None)
    }

    /// Like [`Self::finish`], but if a submission is given it waits only for that one.
    pub(super) fn wait_for(&self, submission_index: Option<wgpu::SubmissionIndex>) -> Result<()> {
        self.poll(wgpu::PollType::Wait { submission_index, timeout: None })
    }

    /// Reports any failure so far, without waiting.
    pub fn check(&self) -> Result<()> {
        self.poll(wgpu::PollType::Poll)
    }

    fn poll(&self, wait: wgpu::PollType) -> Result<()> {
        let waited = self.device.poll(wait);
        let fault = self.fault.get().cloned().or(waited.err().map(|error| error.to_string()));
        fault.map_or(Ok(()), |fault| Err(Error::Device(format!("the adapter \"{}\" failed: {fault}", self.name()))))
    }

    /// A buffer of zeros.
    pub(super) fn buffer(&self, label: &str, bytes: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some(label),
            size: bytes,
            usage,
            mapped_at_creation: false,
        })
    }

    pub fn texture(
        &self,
        label: &str,
        [width, height]: [u32; 2],
        mip_level_count: u32,
        format: wgpu::TextureFormat,
        usage: wgpu::TextureUsages,
    ) -> wgpu::Texture {
        self.device.create_texture(&wgpu::TextureDescriptor {
            label: Some(label),
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage,
            view_formats: &[],
        })
    }

    /// A texture for shaders to read, made from the size and the bytes of each of its mip levels.
    pub(super) fn texture_of(
        &self,
        label: &str,
        format: wgpu::TextureFormat,
        levels: &[([u32; 2], &[u8])],
    ) -> wgpu::Texture {
        let usage = wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST;
        let texture = self.texture(label, levels[0].0, levels.len() as u32, format, usage);
        for (mip_level, &([width, height], bytes)) in (0..).zip(levels) {
            let bytes_per_row = Some((bytes.len() / height as usize) as u32);
            self.queue.write_texture(
                wgpu::TexelCopyTextureInfo { mip_level, ..texture.as_image_copy() },
                bytes,
                wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row, rows_per_image: None },
                wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            );
        }
        texture
    }

    /// A bind group with `resources` as its bindings, numbered from 0.
    pub(super) fn bind_group<'a>(
        &self,
        layout: &wgpu::BindGroupLayout,
        resources: impl IntoIterator<Item = wgpu::BindingResource<'a>>,
    ) -> wgpu::BindGroup {
        let entries: Vec<_> =
            (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
    }

    /// A render pipeline for a module that has one vertex stage and one fragment stage.
    pub(super) fn raster_pipeline(
        &self,
        module: &wgpu::ShaderModule,
        layout: Option<&wgpu::PipelineLayout>,
        buffers: &[Option<wgpu::VertexBufferLayout>],
        target: wgpu::ColorTargetState,
        depth_stencil: Option<wgpu::DepthStencilState>,
    ) -> wgpu::RenderPipeline {
        self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout,
            vertex: wgpu::VertexState { module, entry_point: None, compilation_options: Default::default(), buffers },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                targets: &[Some(target)],
            }),
            primitive: Default::default(),
            depth_stencil,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        })
    }

    /// The most bytes that a shader can be given in one buffer.
    pub fn max_storage_bytes(&self) -> u64 {
        let limits = self.device.limits();
        limits.max_storage_buffer_binding_size.min(limits.max_buffer_size)
    }
}
