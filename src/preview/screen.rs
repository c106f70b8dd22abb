//! The window's surface and all that lives on its device. After a loss it is made anew.

use std::sync::Arc;
use std::time::Duration;

use wgpu::{CurrentSurfaceTexture, TextureFormat, TextureUsages};
use winit::event_loop::OwnedDisplayHandle;
use winit::window::Window;

use crate::display::{Exposure, Gpu, Pixels, Presenter, Scope};
use crate::error::{Error, Result};
use crate::scene::{Placed, Tube, Viewport};

pub struct Screen {
    pub gpu: Gpu,
    window: Arc<Window>,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    scope: Option<Scope>,
    inset: Option<Scope>,
    presenter: Presenter,
    /// It is remade with the rest, since its textures are on the device.
    pub egui: egui_winit::State,
    painter: egui_wgpu::Renderer,
}

fn surface_lost() -> Error {
    Error::Device("the window's surface was lost".into())
}

impl Screen {
    pub fn new(window: Arc<Window>, display: OwnedDisplayHandle) -> Result<Self> {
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
            present_mode: wgpu::PresentMode::Fifo,
            desired_maximum_frame_latency: 1,
            ..usual
        };
        let context = super::overlay::context();
        let egui = egui_winit::State::new(
            context,
            egui::ViewportId::ROOT,
            &window,
            Some(window.scale_factor() as f32),
            None,
            None,
        );
        let painter = egui_wgpu::Renderer::new(
            &gpu.device,
            format,
            egui_wgpu::RendererOptions { dithering: false, ..Default::default() },
        );
        Ok(Self {
            gpu,
            window,
            surface,
            config,
            scope: None,
            inset: None,
            presenter: Presenter::default(),
            egui,
            painter,
        })
    }

    /// The window's pixels, as far as the adapter can go; `None` while it has none.
    pub fn size(&self) -> Option<[u32; 2]> {
        let most = self.gpu.device.limits().max_texture_dimension_2d;
        let size: [u32; 2] = self.window.inner_size().into();
        (!size.contains(&0)).then(|| size.map(|side| side.min(most)))
    }

    /// Whether the scope is set up for this.
    pub fn fits(&self, viewport: Viewport, tube: &Tube) -> bool {
        self.scope.as_ref().is_some_and(|scope| scope.viewport() == viewport && scope.optics().tube == *tube)
    }

    /// Draws on the scope, and returns how long afterglow lasts. A new scope has no past, so it starts settled.
    pub fn expose(
        &mut self,
        viewport: Viewport,
        tube: &Tube,
        planes: &[Placed],
        inset: Option<(Viewport, Vec<Placed>)>,
        mut exposure: Exposure,
    ) -> Result<f64> {
        let is_new = !self.fits(viewport, tube);
        let pixels = if self.config.format.remove_srgb_suffix() == TextureFormat::Bgra8Unorm {
            Pixels::Bgra8
        } else {
            Pixels::Rgba8
        };
        let scope = match self.scope.take() {
            Some(scope) if is_new => scope.refitted(viewport, tube)?,
            Some(scope) => scope,
            None => Scope::new(&self.gpu, viewport, tube, pixels)?,
        };
        let scope = self.scope.insert(scope);
        exposure.settled |= is_new;
        scope.draw(planes, &exposure)?;
        let old = self.inset.take().filter(|_| !is_new);
        if let Some((viewport, planes)) = inset {
            exposure.settled |= old.is_none();
            self.inset.insert(old.map_or_else(|| scope.smaller(viewport), Ok)?).draw(&planes, &exposure)?;
        }
        Ok(scope.optics().decay.horizon_seconds)
    }

    /// Where any inset starts, and its size.
    pub fn inset(&self) -> Option<[[u32; 2]; 2]> {
        let size = self.inset.as_ref()?.viewport().size;
        Some([Presenter::inset_origin(self.scope.as_ref()?.viewport(), size), size])
    }

    /// Waits for the monitor to want another frame. `None` if the window cannot be seen just now.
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

    /// Shows the scope's last picture under the overlay, and waits for the adapter to finish.
    /// The result has the time until the overlay wants drawing again.
    pub fn present(&mut self, texture: wgpu::SurfaceTexture, overlay: impl FnMut(&mut egui::Ui)) -> Result<Duration> {
        let Some(scope) = &self.scope else { return Ok(Duration::MAX) };
        let size_in_pixels = scope.viewport().output;
        let input = self.egui.take_egui_input(&self.window);
        let mut output = self.egui.egui_ctx().run_ui(input, overlay);
        let again = output
            .viewport_output
            .get(&egui::ViewportId::ROOT)
            .map_or(Duration::MAX, |viewport| viewport.repaint_delay);
        self.egui.handle_platform_output(&self.window, output.platform_output);
        let Gpu { device, queue, .. } = self.gpu.clone();
        for (id, deltas) in output.textures_delta.set.drain() {
            deltas.iter().for_each(|delta| self.painter.update_texture(&device, &queue, id, delta));
        }
        let freed: Vec<_> = output.textures_delta.free.drain().collect();
        let shapes = self.egui.egui_ctx().tessellate(output.shapes, output.pixels_per_point);

        let mut encoder = device.create_command_encoder(&Default::default());
        self.presenter.present(&self.gpu, &mut encoder, scope, self.inset.as_ref(), &texture.texture);
        let mut uploads = Vec::new();
        if !shapes.is_empty() {
            let screen = egui_wgpu::ScreenDescriptor { size_in_pixels, pixels_per_point: output.pixels_per_point };
            uploads = self.painter.update_buffers(&device, &queue, &mut encoder, &shapes, &screen);
            self.painter.render(
                &mut Presenter::overlay(&mut encoder, &texture.texture).forget_lifetime(),
                &shapes,
                &screen,
            );
        }
        queue.submit(uploads.into_iter().chain([encoder.finish()]));
        self.window.pre_present_notify();
        queue.present(texture);
        freed.iter().for_each(|id| self.painter.free_texture(id));
        self.gpu.finish()?;
        Ok(again)
    }

    /// Has the driver compile every shader now, the overlay's too, so that none makes the film stutter.
    pub fn warm_up(&mut self, viewport: Viewport, tube: &Tube, planes: &[Placed]) -> Result<()> {
        self.expose(viewport, tube, planes, None, Exposure::of_frame(0, 1.0, true))?;
        let speck = egui::Rect::from_min_size(egui::Pos2::ZERO, egui::Vec2::splat(1.0));
        let Some(texture) = self.acquire(viewport.output)? else { return Ok(()) };
        self.present(texture, |ui| _ = ui.painter().rect_filled(speck, 0.0, egui::Color32::from_black_alpha(1)))
            .map(drop)
    }

    /// Fails as a driver would.
    pub fn lose(&self, loss: super::Loss) -> Result<()> {
        match loss {
            super::Loss::Surface => Err(surface_lost()),
            super::Loss::Device => {
                self.gpu.device.destroy();
                Ok(())
            }
        }
    }
}
