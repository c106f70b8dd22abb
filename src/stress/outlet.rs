//! Where a stress test's frames go.

use crate::display::{Gpu, Pixels, Presenter, Scope};
use crate::error::Result;

pub trait Outlet {
    fn gpu(&self) -> &Gpu;

    fn pixels(&self) -> Pixels;

    /// Asks for a size, and returns the one that it has.
    fn resize(&mut self, size: [u32; 2]) -> Result<[u32; 2]>;

    /// Puts the scope's picture where it is seen, and waits for the adapter.
    fn show(&mut self, scope: &Scope) -> Result<()>;
}

/// A texture that nobody looks at.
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

    fn resize(&mut self, size @ [width, height]: [u32; 2]) -> Result<[u32; 2]> {
        self.texture = Some(self.gpu.device.create_texture(&wgpu::TextureDescriptor {
            label: Some("stress"),
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: wgpu::TextureFormat::Rgba8Unorm,
            usage: wgpu::TextureUsages::COPY_DST | wgpu::TextureUsages::RENDER_ATTACHMENT,
            view_formats: &[],
        }));
        self.gpu.finish().map(|()| size)
    }

    fn show(&mut self, scope: &Scope) -> Result<()> {
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        self.texture.iter().for_each(|texture| self.presenter.present(&self.gpu, &mut encoder, scope, None, texture));
        self.gpu.queue.submit([encoder.finish()]);
        self.gpu.finish()
    }
}
