//! The studio's window: it draws when something has changed, and otherwise sleeps.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use winit::application::ApplicationHandler;
use winit::dpi::{LogicalSize, PhysicalSize, Size};
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow};
use winit::window::{Window, WindowId};

use super::filing::Leaving;
use super::tablet::{self, Tablet};
use super::{Studio, WindowWaker};
use crate::app::controls::{self, Config, InputEvent};
use crate::app::desk::ListenTo;
use crate::app::stats::{Stats, Tally};
use crate::app::window::{Glow, MAX_FAILURES, Screen, WindowContent, event_loop, interrupted, open_window};
use crate::cel::display_list::Look;
use crate::cel::error::{Error, Result};
use crate::cel::view::Viewport;
use crate::display::Exposure;
use crate::host::Overrides;

enum StudioEvent {
    Wake,
    Pad(Instant, InputEvent),
    Interrupted,
}

struct StudioApp {
    studio: Studio,
    size: Option<[u32; 2]>,
    window: Option<Arc<Window>>,
    screen: Option<Screen>,
    tablet: Option<Box<dyn Tablet>>,
    title: String,
    adapter: String,
    /// The viewport and the overrides with which the frame was last drawn, and whether it was playing.
    exposed: Option<(Viewport, Overrides, bool)>,
    glow: Glow,
    draw_at: Option<Instant>,
    /// When the pen first moved since a frame was last shown.
    unshown: Option<Instant>,
    tally: Tally,
    failures: u32,
    outcome: Result<()>,
}

/// Runs the studio until its window is closed. It must be called on the main thread, and only once.
pub fn edit(path: Option<&Path>, size: Option<[u32; 2]>, listen_to: &ListenTo) -> Result<Stats> {
    let config = Config::load()?;
    // An error from the event loop is held back, so that a bad scene is reported before a missing display.
    let event_loop = event_loop::<StudioEvent>();
    let proxy = event_loop.as_ref().ok().map(|event_loop| event_loop.create_proxy());
    let tell = Arc::new(move |news| proxy.as_ref().is_some_and(|proxy| proxy.send_event(news).is_ok()));
    let (on_wake, on_pad) = (tell.clone(), tell.clone());
    let studio = Studio::open(
        path,
        &super::usual_autosaves(),
        config,
        WindowWaker::new(move || _ = on_wake(StudioEvent::Wake)),
    )?;
    let (_listeners, desk) = (listen_to.start(&studio.desk)?, studio.desk.clone());
    let event_loop = event_loop?;
    controls::listen(move |signal| desk.hear_pad(&signal) || on_pad(StudioEvent::Pad(Instant::now(), signal)), drop);
    studio.runtime.handle().spawn(async move {
        interrupted().await;
        tell(StudioEvent::Interrupted);
    });
    let (window, screen, tablet, title, adapter, exposed, glow, draw_at, unshown, tally) = Default::default();
    let mut app = StudioApp {
        studio,
        size,
        window,
        screen,
        tablet,
        title,
        adapter,
        exposed,
        glow,
        draw_at,
        unshown,
        tally,
        failures: 0,
        outcome: Ok(()),
    };
    let ran = event_loop.run_app(&mut app).map_err(|error| Error::Device(format!("the window failed: {error}")));
    app.studio.shut_down();
    ran.and(app.outcome).map(|()| app.tally.stats(app.adapter))
}

impl StudioApp {
    fn open(&mut self, event_loop: &ActiveEventLoop) -> Result<()> {
        let size =
            self.size.map_or(LogicalSize::new(1280, 720).into(), |size| Size::from(PhysicalSize::<u32>::from(size)));
        let attributes = Window::default_attributes()
            .with_title(self.studio.title())
            .with_inner_size(size)
            .with_min_inner_size(LogicalSize::new(860, 480));
        let window = match self.window.clone() {
            Some(window) => window,
            None => open_window(event_loop, attributes)?,
        };
        self.tablet = self.tablet.take().or_else(|| tablet::open(&window));
        // A window can have only one surface, so the old one is dropped first.
        (self.window, self.screen, self.exposed) = (Some(window.clone()), None, None);
        (self.screen, self.draw_at) =
            (Some(Screen::new(window, event_loop.owned_display_handle())?), Some(Instant::now()));
        Ok(())
    }

    fn draw(&mut self) -> Result<()> {
        let (studio, started) = (&mut self.studio, Instant::now());
        let Some(screen) = self.screen.as_mut().filter(|screen| screen.window_surface.size().is_some()) else {
            return Ok(());
        };
        let layout = screen.lay_out(|ui| studio.show(ui));
        // Advancing here lets the work that the panels have just asked for run while they are drawn.
        self.draw_at = Instant::now().checked_add(if studio.advance() { Duration::ZERO } else { layout.again });
        let (fps, tube, studio_player) = (studio.scene().fps, studio.scene().tube.clone(), &mut studio.studio_player);
        let Some([plain, lens]) = studio_player.viewports else { return Ok(()) };
        let Some(texture) = screen.window_surface.acquire(plain.output)? else { return Ok(()) };
        let (overrides, is_playing) = (&studio_player.overrides, studio_player.run.is_some());
        let (drawn_with, is_fresh) =
            (Some((lens, overrides.clone(), is_playing)), std::mem::take(&mut studio_player.is_fresh));
        let mut own_time = Duration::ZERO;
        if is_fresh || self.exposed != drawn_with {
            let view = || match &studio_player.frame {
                Some(frame) if frame.request.look == Look::Colour => {
                    WindowContent::Colour(frame.display_lists(overrides, &lens))
                }
                frame => WindowContent::Lines(frame.iter().flat_map(|frame| frame.place(overrides, &lens)).collect()),
            };
            // Unless the film is playing there is no afterglow, which would only muddy a drawing that is being edited.
            let exposure = Exposure { settled: !is_playing, ..self.glow.exposure(fps, !is_playing) };
            let resolution = if is_playing { studio_player.pace.resolution() } else { 1.0 };
            (_, own_time) = screen.expose(plain, &tube, || (view(), None), resolution, exposure)?;
            self.exposed = drawn_with;
        }
        screen.present(texture, layout)?;
        // Only a film that is playing keeps two frames in flight. An edit must not queue behind the frame before it.
        if !is_playing || studio_player.pace.is_calibrating() {
            screen.window_surface.gpu.finish()?;
        }
        if let Some(frame) = studio_player.frame.as_ref().filter(|_| is_fresh) {
            let cost = screen.cost([frame.host_time, own_time], started.elapsed())?;
            self.tally.record_processor(cost.processor, &frame.stand);
            if is_playing {
                studio_player.pace.note(frame, cost);
            }
        }
        self.tally.record(
            started.elapsed(),
            studio_player.frame.as_ref().map_or(0, |frame| frame.point_count()),
            false,
        );
        self.unshown.take().into_iter().for_each(|moved| self.tally.latencies.record(moved.elapsed()));
        self.failures = 0;
        Ok(())
    }

    fn stop_on(&mut self, event_loop: &ActiveEventLoop, result: Result<()>) {
        if result.is_err() {
            self.outcome = result;
            event_loop.exit();
        }
    }

    /// Adds the tablet's events to egui's input, and returns whether there were any.
    fn pump(&mut self) -> bool {
        let (Some(tablet), Some(screen)) = (&mut self.tablet, &mut self.screen) else { return false };
        let (scale, input) = (screen.egui.egui_ctx().pixels_per_point(), screen.egui.egui_input_mut());
        let before = input.events.len();
        tablet.pump(input, scale);
        input.events.len() > before
    }
}

impl ApplicationHandler<StudioEvent> for StudioApp {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let opened = if self.window.is_none() { self.open(event_loop) } else { Ok(()) };
        self.stop_on(event_loop, opened);
    }

    fn user_event(&mut self, event_loop: &ActiveEventLoop, news: StudioEvent) {
        match news {
            StudioEvent::Wake => {}
            StudioEvent::Pad(at, signal) => self.studio.flight.hear(at, signal),
            StudioEvent::Interrupted => event_loop.exit(),
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        self.pump();
        match (&event, &self.window, &mut self.screen) {
            (WindowEvent::Destroyed, ..) => event_loop.exit(),
            (WindowEvent::RedrawRequested, ..) if !event_loop.exiting() => {
                self.draw_at = None;
                if let Err(fault) = self.draw() {
                    self.failures += 1;
                    self.tally.recoveries += 1;
                    let recovered = if self.failures < MAX_FAILURES { self.open(event_loop) } else { Err(fault) };
                    self.stop_on(event_loop, recovered);
                }
            }
            (WindowEvent::CloseRequested, ..) => {
                self.studio.leave(Leaving::Quit);
                self.draw_at = Some(Instant::now());
            }
            // Nothing could be drawn while the window was covered, and on macOS a window starts out covered.
            (WindowEvent::Occluded(false), ..) => self.draw_at = Some(Instant::now()),
            (_, Some(window), Some(screen)) => {
                if screen.egui.on_window_event(window, &event).repaint {
                    self.draw_at = Some(Instant::now());
                }
                if matches!(event, WindowEvent::CursorMoved { .. }) && self.studio.tool_state.is_down() {
                    self.unshown.get_or_insert_with(Instant::now);
                }
                self.pump();
            }
            _ => {}
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        if self.studio.has_quit || event_loop.exiting() {
            return event_loop.exit();
        }
        let (has_news, Some(window)) = (self.pump() | self.studio.advance(), &self.window) else { return };
        if self.draw_at.take_if(|at| *at <= Instant::now()).is_some() || has_news {
            window.request_redraw();
        }
        if std::mem::replace(&mut self.title, self.studio.title()) != self.title {
            window.set_title(&self.title);
        }
        let poll_at = self.tablet.as_ref().and_then(|tablet| tablet.poll_after()).map(|after| Instant::now() + after);
        let wake_at = [self.draw_at, self.studio.next_due(), poll_at].into_iter().flatten().min();
        event_loop.set_control_flow(wake_at.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // When macOS ends the program, as from the Dock, nothing runs after this.
        self.studio.shut_down();
        // The surface must be dropped while the display is still connected.
        self.adapter = self.screen.take().map(|screen| screen.window_surface.gpu.name()).unwrap_or_default();
        (self.tablet, self.window) = (None, None);
    }
}
