//! The GPU resources of a window: its surface, the scope and colour renderers, and egui's renderer. They are all made
//! again when the device is lost.

use std::sync::Arc;
use std::time::Duration;

use winit::event_loop::OwnedDisplayHandle;
use winit::window::Window;

use super::Loss;
use super::kept::KeptWindow;
use super::surface::{WindowSurface, surface_lost};
use crate::cel::display_list::{DisplayList, PlacedCel};
use crate::cel::error::Result;
use crate::cel::phosphor::Tube;
use crate::cel::screen::Canvas;
use crate::cel::view::Viewport;
use crate::display::{ColourRenderer, Exposure, FrameQueue, Gpu, Monitor, Presenter, Scope};
use crate::host::{Cost, ScopeListBuilder};

/// The picture to draw in the window: cels for the scope, or display lists in colour, one for each instant.
pub enum WindowContent {
    Lines(Vec<PlacedCel>),
    Colour(Vec<DisplayList>),
}

/// A window's surface with the renderers that draw on it.
pub struct Screen {
    pub window_surface: WindowSurface,
    scope: Option<Scope>,
    colour: Option<ColourRenderer>,
    /// Whether the last picture was drawn in colour, and not on the scope.
    is_colour: bool,
    inset: Option<Scope>,
    /// The display list builders of the main scope and of the inset, in that order.
    builders: [ScopeListBuilder; 2],
    frame_queue: FrameQueue,
    presenter: Presenter,
    kept: KeptWindow,
    /// egui's state, which is made again with the rest because its textures are on the device.
    pub egui: egui_winit::State,
    painter: egui_wgpu::Renderer,
}

/// The shapes that egui has laid out for one frame, and the delay until it wants to repaint.
pub struct Layout {
    shapes: Vec<egui::epaint::ClippedShape>,
    pixels_per_point: f32,
    freed: Vec<egui::TextureId>,
    pub again: Duration,
}

/// Gives egui a dark theme and the fonts that SVG text also falls back on.
pub fn apply_theme(context: &egui::Context) {
    let mut fonts = egui::FontDefinitions::empty();
    for (name, bytes) in [("Ubuntu", epaint_default_fonts::UBUNTU_LIGHT), ("Hack", epaint_default_fonts::HACK_REGULAR)]
    {
        fonts.font_data.insert(name.into(), egui::FontData::from_static(bytes).into());
    }
    fonts.families.insert(egui::FontFamily::Proportional, vec!["Ubuntu".into(), "Hack".into()]);
    fonts.families.insert(egui::FontFamily::Monospace, vec!["Hack".into(), "Ubuntu".into()]);
    context.set_fonts(fonts);
    context.set_theme(egui::Theme::Dark);
}

impl Screen {
    pub fn new(window: Arc<Window>, display: OwnedDisplayHandle) -> Result<Self> {
        let window_surface = WindowSurface::new(window.clone(), display, wgpu::PresentMode::Fifo)?;
        let context = egui::Context::default();
        apply_theme(&context);
        let egui = egui_winit::State::new(
            context,
            egui::ViewportId::ROOT,
            &window,
            Some(window.scale_factor() as f32),
            None,
            None,
        );
        let painter = egui_wgpu::Renderer::new(
            &window_surface.gpu.device,
            window_surface.config.format,
            egui_wgpu::RendererOptions { dithering: false, ..Default::default() },
        );
        Ok(Self {
            frame_queue: FrameQueue::new(&window_surface.gpu),
            window_surface,
            scope: None,
            colour: None,
            is_colour: false,
            inset: None,
            builders: Default::default(),
            kept: KeptWindow::default(),
            presenter: Presenter::default(),
            egui,
            painter,
        })
    }

    /// Whether the scope is already set up for this viewport and tube.
    pub fn fits(&self, viewport: Viewport, tube: &Tube) -> bool {
        self.scope.as_ref().is_some_and(|scope| scope.viewport() == viewport && scope.optics().tube == *tube)
    }

    /// Draws `view` and any inset. Returns how many seconds their afterglow lasts, and the time that the processor took.
    /// A new scope has no earlier frames, so it starts settled, as if it had long shown this picture.
    pub fn expose(
        &mut self,
        viewport: Viewport,
        tube: &Tube,
        view: impl FnOnce() -> (WindowContent, Option<(Viewport, Vec<PlacedCel>)>),
        resolution: f64,
        mut exposure: Exposure,
    ) -> Result<(f64, Duration)> {
        let (is_new, gpu, pixels) =
            (!self.fits(viewport, tube), &self.window_surface.gpu, self.window_surface.pixels());
        let scope = match self.scope.take() {
            Some(scope) if is_new => scope.refitted(viewport, tube)?,
            Some(scope) => scope,
            None => Scope::new(gpu, viewport, tube, pixels)?,
        };
        let scope = self.scope.insert(scope);
        self.kept.forget();
        self.frame_queue.draw(|| {
            let (view, inset) = view();
            let was_colour = std::mem::replace(&mut self.is_colour, matches!(view, WindowContent::Colour(_)));
            exposure.settled |= is_new || was_colour != self.is_colour;
            match view {
                WindowContent::Lines(planes) => {
                    scope.compile_all();
                    scope.set_resolution(resolution)?;
                    scope.draw(&self.builders[0].build(&planes, scope.target()), &exposure)?;
                }
                WindowContent::Colour(instants) => {
                    let colour = self.colour.get_or_insert_with(|| ColourRenderer::new(gpu, viewport, pixels, false));
                    colour.compile_all();
                    colour.refit(viewport, Canvas::whole(viewport.size));
                    colour.set_resolution(resolution);
                    colour.draw(&instants)?;
                }
            }
            let old = self.inset.take().filter(|_| !is_new);
            if let Some((viewport, planes)) = inset {
                exposure.settled |= old.is_none();
                let inset = self.inset.insert(old.map_or_else(|| scope.smaller(viewport), Ok)?);
                inset.draw(&self.builders[1].build(&planes, inset.target()), &exposure)?;
            }
            Ok(if self.is_colour && self.inset.is_none() { 0.0 } else { scope.optics().decay.horizon_seconds })
        })
    }

    /// The cost of a frame that has just been presented. Making it took the `host` and then the `display` thread those
    /// times, and `elapsed` is all the time for which it kept the window's thread, but for waiting for the monitor.
    pub fn cost(&mut self, [host, display]: [Duration; 2], elapsed: Duration) -> Result<Cost> {
        // The adapter may not have finished this frame, and then the one before stands for it.
        let adapter = self.frame_queue.adapter_times()?.into_iter().sum();
        Ok(Cost { processor: host + display, adapter, window: elapsed.saturating_sub(display + adapter) })
    }

    /// The origin and size of the inset in pixels, if there is one.
    pub fn inset(&self) -> Option<[[u32; 2]; 2]> {
        let size = self.inset.as_ref()?.viewport().size;
        Some([Presenter::inset_origin(self.scope.as_ref()?.viewport(), size), size])
    }

    /// Runs `panels` on all of egui's pending input. Each key press and each press or release of a button gets its own
    /// pass, so that it sees the effect of the one before, however slow the frame is.
    pub fn lay_out(&mut self, mut panels: impl FnMut(&mut egui::Ui)) -> Layout {
        let (mut input, context) =
            (self.egui.take_egui_input(&self.window_surface.window), self.egui.egui_ctx().clone());
        let is_press = |event: &egui::Event| {
            matches!(event, egui::Event::PointerButton { .. } | egui::Event::Key { pressed: true, .. })
        };
        let mut output = egui::FullOutput::default();
        while let Some(first) = input.events.iter().position(is_press).filter(|&first| first + 1 < input.events.len()) {
            // A dialog takes two more passes to open and take the keyboard.
            for events in [input.events.drain(..=first).collect(), Vec::new(), Vec::new()] {
                output.append(
                    context.run_ui(egui::RawInput { events, dropped_files: Vec::new(), ..input.clone() }, &mut panels),
                );
            }
        }
        output.append(context.run_ui(input, &mut panels));
        let again = output
            .viewport_output
            .get(&egui::ViewportId::ROOT)
            .map_or(Duration::MAX, |viewport| viewport.repaint_delay);
        self.egui.handle_platform_output(&self.window_surface.window, output.platform_output);
        let Gpu { device, queue, .. } = &self.window_surface.gpu;
        for (id, deltas) in output.textures_delta.set.drain() {
            deltas.iter().for_each(|delta| self.painter.update_texture(device, queue, id, delta));
            self.kept.forget();
        }
        let (freed, pixels_per_point) = (output.textures_delta.free.drain().collect(), output.pixels_per_point);
        Layout { shapes: output.shapes, pixels_per_point, freed, again }
    }

    /// Presents the last picture with egui's layout over it, without waiting for the adapter.
    pub fn present(
        &mut self,
        texture: wgpu::SurfaceTexture,
        Layout { shapes, pixels_per_point, freed, .. }: Layout,
    ) -> Result<()> {
        let (gpu, target) = (&self.window_surface.gpu, &texture.texture);
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let monitor: Option<&dyn Monitor> = if self.is_colour {
            self.colour.as_ref().map(|own| own as _)
        } else {
            self.scope.as_ref().map(|own| own as _)
        };
        let inset = self.inset.as_ref().map(|inset| inset as _);
        let draw_picture = |encoder: &mut wgpu::CommandEncoder, to: &wgpu::Texture| {
            monitor.into_iter().for_each(|monitor| self.presenter.present(gpu, encoder, monitor, inset, to))
        };
        let (canvas, shapes) = self.kept.prepare(gpu, &mut encoder, target, (shapes, pixels_per_point), draw_picture);
        let (shapes, mut uploads) = (self.egui.egui_ctx().tessellate(shapes, pixels_per_point), Vec::new());
        if !shapes.is_empty() {
            let screen =
                egui_wgpu::ScreenDescriptor { size_in_pixels: [target.width(), target.height()], pixels_per_point };
            uploads = self.painter.update_buffers(&gpu.device, &gpu.queue, &mut encoder, &shapes, &screen);
            self.painter.render(&mut Presenter::overlay(&mut encoder, &canvas).forget_lifetime(), &shapes, &screen);
        }
        if canvas != *target {
            encoder.copy_texture_to_texture(canvas.as_image_copy(), target.as_image_copy(), target.size());
        }
        gpu.queue.submit(uploads.into_iter().chain([encoder.finish()]));
        self.window_surface.present(texture)?;
        freed.iter().for_each(|id| self.painter.free_texture(id));
        Ok(())
    }

    /// Makes the driver compile every shader, including the overlay's, so that none makes the film stutter later.
    pub fn warm_up(&mut self, viewport: Viewport, tube: &Tube, view: impl Fn() -> WindowContent) -> Result<()> {
        let dark = || if let WindowContent::Lines(_) = view() { WindowContent::Lines(Vec::new()) } else { view() };
        self.expose(viewport, tube, || (dark(), None), 0.25, Exposure::of_frame(0, 1.0, true))?;
        self.expose(viewport, tube, || (view(), None), 1.0, Exposure::of_frame(0, 1.0, true))?;
        let speck = egui::Rect::from_min_size(egui::Pos2::ZERO, egui::Vec2::splat(1.0));
        let Some(texture) = self.window_surface.acquire(viewport.output)? else { return Ok(()) };
        let layout = self.lay_out(|ui| _ = ui.painter().rect_filled(speck, 0.0, egui::Color32::from_black_alpha(1)));
        self.present(texture, layout)?;
        self.window_surface.gpu.finish()
    }

    /// Simulates the loss of the surface or the device, to test recovery.
    pub fn lose(&self, loss: Loss) -> Result<()> {
        match loss {
            Loss::Surface => Err(surface_lost()),
            Loss::Device => {
                self.window_surface.gpu.device.destroy();
                Ok(())
            }
        }
    }
}
