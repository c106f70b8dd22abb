//! Opening the adapter, and noticing when it fails.

use std::sync::{Arc, OnceLock};

use crate::error::{Error, Result};

const NO_ADAPTER: &str = "no graphics adapter was found. Install a Vulkan driver: on Debian or Ubuntu, \
    `sudo apt install mesa-vulkan-drivers libvulkan1`, which also works with no graphics card. \
    `multiplane render` to .svg and `multiplane check` need no adapter";

/// How the shaders are shaped. The picture is the same either way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tuning {
    /// For a driver that runs shaders on the CPU, where starting a thread and going round a loop
    /// are dear: few threads that each do much, with their loops written out.
    Software,
    /// Many small threads.
    Hardware,
}

/// A device and its queue.
#[derive(Clone, Debug)]
pub struct Gpu {
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub tuning: Tuning,
    /// The first thing that went wrong. Nothing works after it.
    fault: Arc<OnceLock<String>>,
}

impl Gpu {
    /// `WGPU_BACKEND` and wgpu's other variables are honoured.
    pub fn instance(descriptor: wgpu::InstanceDescriptor) -> wgpu::Instance {
        // Only our own shaders write indirect arguments, and checking them costs a pass each.
        wgpu::Instance::new(wgpu::InstanceDescriptor { flags: wgpu::InstanceFlags::empty(), ..descriptor }.with_env())
    }

    pub fn headless() -> Result<Self> {
        Self::open(&Self::instance(wgpu::InstanceDescriptor::new_without_display_handle()), None)
    }

    /// Asks for no optional feature but timestamps, which nothing needs, and for buffers and textures as large as the adapter has.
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
        .map_err(|error| Error::Device(format!("the adapter \"{}\" cannot run the scope: {error}", info.name)))?;
        let fault = Arc::new(OnceLock::new());
        let (on_error, on_loss) = (fault.clone(), fault.clone());
        device.on_uncaptured_error(Arc::new(move |error| drop(on_error.set(error.to_string()))));
        device.set_device_lost_callback(move |_, why| drop(on_loss.set(format!("the device was lost. {why}"))));
        let tuning = if info.device_type == wgpu::DeviceType::Cpu { Tuning::Software } else { Tuning::Hardware };
        Ok(Self { adapter, device, queue, tuning, fault })
    }

    pub fn name(&self) -> String {
        self.adapter.get_info().name
    }

    /// Waits until all that was submitted is done, and reports any failure since the device was opened.
    pub fn finish(&self) -> Result<()> {
        let waited = self.device.poll(wgpu::PollType::wait_indefinitely());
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

    /// The most bytes that a shader can be given in one buffer.
    pub(super) fn most_storage_bytes(&self) -> u64 {
        let limits = self.device.limits();
        limits.max_storage_buffer_binding_size.min(limits.max_buffer_size)
    }
}
