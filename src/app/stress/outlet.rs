//! Where a stress test's frames go.

use crate::cel::error::Result;
use crate::display::{Gpu, Monitor, Pixels, Presenter};

/// A place to present a stress test's frames: a window or an offscreen texture.
pub trait Outlet {
    fn gpu(&self) -> &Gpu;

    fn pixels(&self) -> Pixels;

    /// Asks for a size in pixels, and returns the size that the outlet really has.
    fn resize(&mut self, size: [u32; 2]) -> Result<[u32; 2]>;

    /// Presents the picture of `monitor`, without waiting for the adapter.
    fn show(&mut self, monitor: &dyn Monitor) -> Result<()>;
}

/// An outlet that draws into an offscreen texture.
pub struct Headless {
    gpu: Gpu,
    presenter: Presenter,
    texture: Option<wgpu::Texture>,
}

impl Headless {
    pub fn new(gpu: Gpu) -> Self {
        Self { gpu, presenter: Presenter::default(), texture: None }
    }
}

impl Outlet for Headless {
    fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    fn pixels(&self) -> Pixels {
        Pixels::Rgba8
    }

    fn resize(&mut self, size: [u32; 2]) -> Result<[u32; 2]> {
        let usage = wgpu::TextureUsages::COPY_DST | wgpu::TextureUsages::RENDER_ATTACHMENT;
        self.texture = Some(self.gpu.texture("stress", size, 1, wgpu::TextureFormat::Rgba8Unorm, usage));
        self.gpu.finish().map(|()| size)
    }

    fn show(&mut self, monitor: &dyn Monitor) -> Result<()> {
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        self.texture.iter().for_each(|texture| self.presenter.present(&self.gpu, &mut encoder, monitor, None, texture));
        self.gpu.queue.submit([encoder.finish()]);
        self.gpu.check()
    }
}
