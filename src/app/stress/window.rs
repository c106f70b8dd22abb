//! A bare window for the stress test. The test pumps the window's events itself, so that it sets the pace of frames.

use std::time::{Duration, Instant};

use winit::application::ApplicationHandler;
use winit::dpi::PhysicalSize;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::keyboard::NamedKey;
use winit::platform::pump_events::EventLoopExtPumpEvents;
use winit::window::{Window, WindowId};

use crate::app::stress::Outlet;
use crate::app::window::{WindowSurface, open_window};
use crate::cel::error::{Error, Result};
use crate::display::{Gpu, Monitor, Pixels, Presenter};

/// How long a window manager is given to open or resize the window.
const PATIENCE: Duration = Duration::from_secs(2);

#[derive(Default)]
struct Events {
    opened: Option<Result<WindowSurface>>,
    is_closed: bool,
}

impl ApplicationHandler for Events {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let window = open_window(event_loop, Window::default_attributes().with_title("Stress test - Multiplane"));
        let window_surface =
            |window| WindowSurface::new(window, event_loop.owned_display_handle(), wgpu::PresentMode::AutoNoVsync);
        self.opened = Some(window.and_then(window_surface));
    }

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        self.is_closed |= match event {
            WindowEvent::KeyboardInput { event, .. } => event.logical_key == NamedKey::Escape,
            event => matches!(event, WindowEvent::CloseRequested | WindowEvent::Destroyed),
        };
    }
}

/// An outlet that shows the test's frames in a window, without waiting for vertical sync.
pub struct TestWindow {
    /// This field comes first so that it is dropped before the event loop, while the display is still connected.
    window_surface: WindowSurface,
    presenter: Presenter,
    event_loop: EventLoop<()>,
}

impl TestWindow {
    pub fn open() -> Result<Self> {
        let (mut event_loop, mut events, asked) =
            (crate::app::window::event_loop()?, Events::default(), Instant::now());
        while events.opened.is_none() && asked.elapsed() < PATIENCE {
            event_loop.pump_app_events(Some(Duration::from_millis(10)), &mut events);
        }
        let window_surface = events.opened.ok_or_else(|| Error::Device("the window did not open".into()))??;
        Ok(Self { window_surface, presenter: Presenter::default(), event_loop })
    }

    fn pump(&mut self, wait: Duration) -> Result<()> {
        let mut events = Events::default();
        self.event_loop.pump_app_events(Some(wait), &mut events);
        if events.is_closed {
            Err(Error::Device("the window was closed before the test had finished".into()))
        } else {
            Ok(())
        }
    }
}

impl Outlet for TestWindow {
    fn gpu(&self) -> &Gpu {
        &self.window_surface.gpu
    }

    fn pixels(&self) -> Pixels {
        self.window_surface.pixels()
    }

    fn resize(&mut self, size: [u32; 2]) -> Result<[u32; 2]> {
        let (_, asked) =
            (self.window_surface.window.request_inner_size(PhysicalSize::<u32>::from(size)), Instant::now());
        while self.window_surface.size() != Some(size) && asked.elapsed() < PATIENCE {
            self.pump(Duration::from_millis(10))?;
        }
        self.window_surface.size().ok_or_else(|| Error::Device("the window has no size".into()))
    }

    fn show(&mut self, monitor: &dyn Monitor) -> Result<()> {
        self.pump(Duration::ZERO)?;
        let hidden = || Error::Device("the window was hidden or resized during the test".into());
        let texture = self.window_surface.acquire(monitor.viewport().output)?.ok_or_else(hidden)?;
        let gpu = &self.window_surface.gpu;
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        self.presenter.present(gpu, &mut encoder, monitor, None, &texture.texture);
        gpu.queue.submit([encoder.finish()]);
        self.window_surface.present(texture)
    }
}
