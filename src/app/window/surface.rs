//! A window's surface, and the device that draws on it.

use std::sync::Arc;

use wgpu::{CurrentSurfaceTexture, TextureFormat, TextureUsages};
use winit::event_loop::OwnedDisplayHandle;
use winit::window::Window;

use crate::cel::error::{Error, Result};
use crate::display::{Gpu, Pixels};

/// A window with its configured surface and the GPU device that draws on it.
pub struct WindowSurface {
    pub gpu: Gpu,
    pub window: Arc<Window>,
    surface: wgpu::Surface<'static>,
    pub config: wgpu::SurfaceConfiguration,
}

pub fn surface_lost() -> Error {
    Error::Device("the window's surface was lost".into())
}

impl WindowSurface {
    pub fn new(window: Arc<Window>, display: OwnedDisplayHandle, present_mode: wgpu::PresentMode) -> Result<Self> {
        let instance = Gpu::instance(wgpu::InstanceDescriptor::new_with_display_handle(Box::new(display)));
        // With no driver there is no surface either, and the missing driver is what to report.
        let surface = instance.create_surface(window.clone());
        let gpu = Gpu::open(&instance, surface.as_ref().ok())?;
        let surface = surface.map_err(|error| Error::Device(format!("cannot draw in the window: {error}")))?;
        let offered = surface.get_capabilities(&gpu.adapter);
        let wanted = [
            TextureFormat::Bgra8Unorm,
            TextureFormat::Rgba8Unorm,
            TextureFormat::Bgra8UnormSrgb,
            TextureFormat::Rgba8UnormSrgb,
        ];
        let format = wanted.into_iter().find(|format| offered.formats.contains(format));
        let (format, usual) = format.zip(surface.get_default_config(&gpu.adapter, 0, 0)).ok_or_else(|| {
            Error::Device(format!(
                "\"{}\" cannot show 8-bit colour in this window; use `multiplane render`",
                gpu.name()
            ))
        })?;
        let config = wgpu::SurfaceConfiguration {
            format,
            usage: TextureUsages::RENDER_ATTACHMENT | (offered.usages & TextureUsages::COPY_DST),
            present_mode,
            desired_maximum_frame_latency: 1,
            ..usual
        };
        Ok(Self { gpu, window, surface, config })
    }

    /// The pixel format that a renderer must write for this surface.
    pub fn pixels(&self) -> Pixels {
        if self.config.format.remove_srgb_suffix() == TextureFormat::Bgra8Unorm { Pixels::Bgra8 } else { Pixels::Rgba8 }
    }

    /// The window's size in pixels, capped at the adapter's largest texture, or `None` while it has no area.
    pub fn size(&self) -> Option<[u32; 2]> {
        let most = self.gpu.device.limits().max_texture_dimension_2d;
        let size: [u32; 2] = self.window.inner_size().into();
        (!size.contains(&0)).then(|| size.map(|side| side.min(most)))
    }

    /// Waits until the monitor is ready for another frame, and returns its texture, or `None` if the window is hidden.
    pub fn acquire(&mut self, [width, height]: [u32; 2]) -> Result<Option<wgpu::SurfaceTexture>> {
        let mut is_stale = (self.config.width, self.config.height) != (width, height);
        for _ in 0..2 {
            if is_stale {
                (self.config.width, self.config.height) = (width, height);
                self.surface.configure(&self.gpu.device, &self.config);
                self.gpu.finish()?;
            }
            match self.surface.get_current_texture() {
                CurrentSurfaceTexture::Success(texture) | CurrentSurfaceTexture::Suboptimal(texture) => {
                    return Ok(Some(texture));
                }
                CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded => break,
                CurrentSurfaceTexture::Outdated => is_stale = true,
                CurrentSurfaceTexture::Lost | CurrentSurfaceTexture::Validation => return Err(surface_lost()),
            }
        }
        Ok(None)
    }

    /// Shows what has been submitted for `texture`, without waiting for the adapter.
    pub fn present(&self, texture: wgpu::SurfaceTexture) -> Result<()> {
        self.window.pre_present_notify();
        self.gpu.queue.present(texture);
        self.gpu.check()
    }
}
