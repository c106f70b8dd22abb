//! The window's event loop: what to do, when to draw, and when to rest.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use winit::application::ApplicationHandler;
use winit::dpi::{LogicalSize, PhysicalSize, Size};
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow};
use winit::keyboard::ModifiersState;
use winit::window::{Fullscreen, Window, WindowId};

use super::commands::{self, Command, Transport};
use super::overlay::{Overlay, Status};
use super::screen::{Presented, Screen};
use super::show::Show;
use super::{News, Options, Rate};
use crate::display::Exposure;
use crate::error::{Error, Result};
use crate::playback::{Clock, Frame};
use crate::scene::{Phosphor, Tube, Viewport};
use crate::stress::{Stats, Tally};

/// A device that fails this many times with no frame between is not coming back.
const MOST_FAILURES: u32 = 3;

/// The phosphor's own time, which runs on while the film is paused.
#[derive(Default)]
struct Glow {
    seconds: f64,
    /// When the scope last drew, unless it has settled since.
    drawn: Option<Instant>,
    /// When the last change will have faded, in `seconds`.
    settles_at: f64,
}

pub struct App {
    show: Show,
    options: Options,
    window: Option<Arc<Window>>,
    screen: Option<Screen>,
    overlay: Overlay,
    /// Settings made in the window, which outlast a reload.
    phosphor: Option<String>,
    flip_graticule: bool,
    frame: Option<Frame>,
    /// Whether `frame` is yet to be shown.
    is_fresh: bool,
    glow: Glow,
    repaint_at: Option<Instant>,
    is_hidden: bool,
    modifiers: ModifiersState,
    dropped_files: Vec<PathBuf>,
    epoch: Instant,
    exit_at: Option<Instant>,
    tally: Tally,
    adapter: String,
    failures: u32,
    outcome: Result<()>,
}

impl App {
    pub fn new(show: Show, options: Options) -> Self {
        Self {
            show,
            options,
            window: None,
            screen: None,
            overlay: Overlay::new(),
            phosphor: None,
            flip_graticule: false,
            frame: None,
            is_fresh: false,
            glow: Glow::default(),
            repaint_at: None,
            is_hidden: false,
            modifiers: ModifiersState::empty(),
            dropped_files: Vec::new(),
            epoch: Instant::now(),
            exit_at: None,
            tally: Tally::default(),
            adapter: String::new(),
            failures: 0,
            outcome: Ok(()),
        }
    }

    pub fn finish(mut self) -> Result<Stats> {
        self.tally.dropped += self.show.player.dropped;
        self.outcome.map(|()| self.tally.stats(self.adapter))
    }

    fn stop_on(&mut self, event_loop: &ActiveEventLoop, result: Result<()>) {
        if result.is_err() && self.outcome.is_ok() {
            self.outcome = result;
            event_loop.exit();
        }
    }

    fn open_window(&mut self, event_loop: &ActiveEventLoop) -> Result<()> {
        let size = match self.options.inputs.overrides.size {
            Some(size) => Size::from(PhysicalSize::<u32>::from(size)),
            None => LogicalSize::<u32>::from(Viewport::fit(self.show.scene.size, [1280, 720]).size).into(),
        };
        let attributes = Window::default_attributes()
            .with_title(super::title(&self.show.inputs, &self.show.scene))
            .with_inner_size(size);
        let window = event_loop
            .create_window(attributes)
            .map_err(|error| Error::Device(format!("cannot open a window: {error}")))?;
        self.window = Some(Arc::new(window));
        self.open_screen(event_loop)
    }

    fn open_screen(&mut self, event_loop: &ActiveEventLoop) -> Result<()> {
        // A window can have only one surface.
        self.screen = None;
        if let Some(window) = &self.window {
            self.adapter =
                self.screen.insert(Screen::new(window.clone(), event_loop.owned_display_handle())?).gpu.name();
        }
        Ok(())
    }

    fn ticks_per_second(&self) -> f64 {
        let refresh = || self.window.as_ref()?.current_monitor()?.refresh_rate_millihertz().filter(|&rate| rate > 0);
        match self.options.rate {
            Rate::Film => self.show.scene.fps,
            Rate::Fixed(fps) => fps,
            Rate::Display => refresh().map_or(60.0, |millihertz| f64::from(millihertz) / 1e3),
        }
    }

    fn follow_rate(&mut self) {
        let (clock, rate) = (self.show.player.clock(), self.ticks_per_second());
        if clock.rate != rate {
            self.show.player.set_clock(Clock { rate, ..clock });
        }
    }

    fn tube(&self) -> Tube {
        let mut tube = self.show.scene.tube.clone();
        tube.phosphor = self
            .phosphor
            .as_ref()
            .and_then(|name| Phosphor::find(&self.show.scene.phosphors, name).ok())
            .unwrap_or(tube.phosphor);
        if self.flip_graticule {
            tube.graticule = if tube.graticule > 0.0 { 0.0 } else { 1.0 };
        }
        tube
    }

    fn obey(&mut self, event_loop: &ActiveEventLoop, command: Command) {
        let Some(window) = &self.window else { return };
        match command {
            Command::Transport(transport) => self.show.player.set_clock(transport.apply(self.show.player.clock())),
            Command::NextRate => {
                let rates = [Rate::Film, Rate::Fixed(12.0), Rate::Fixed(24.0), Rate::Display];
                let later = rates.into_iter().skip_while(|&rate| rate != self.options.rate).skip(1);
                self.options.rate =
                    later.into_iter().find(|&rate| rate != Rate::Fixed(self.show.scene.fps)).unwrap_or_default();
                self.follow_rate();
            }
            Command::NextPhosphor => {
                let (known, current) = (&self.show.scene.phosphors, self.tube().phosphor);
                let next = known.iter().position(|phosphor| *phosphor == current).map_or(0, |index| index + 1);
                self.phosphor = Some(known[next % known.len()].name.clone());
            }
            Command::Graticule => self.flip_graticule ^= true,
            Command::FullScreen => {
                window.set_fullscreen(window.fullscreen().is_none().then_some(Fullscreen::Borderless(None)))
            }
            Command::Help => self.overlay.help ^= true,
            Command::Back if self.overlay.help => self.overlay.help = false,
            Command::Back if self.show.has_bad_drop() => self.show.forget_drop(),
            Command::Back if window.fullscreen().is_some() => window.set_fullscreen(None),
            Command::Back | Command::Quit => event_loop.exit(),
        }
        self.rouse();
    }

    fn rouse(&mut self) {
        self.overlay.rouse();
        self.repaint();
    }

    /// While the film plays briskly, the overlay waits for its next frame.
    fn repaint(&mut self) {
        let clock = self.show.player.clock();
        if !clock.playing || clock.rate < 20.0 {
            self.repaint_at = Some(Instant::now());
        }
    }

    /// The picture's place in the window, unless nothing can be seen.
    fn viewport(&self) -> Option<Viewport> {
        let is_minimised = self.is_hidden || self.window.as_ref()?.is_minimized() == Some(true);
        Some(Viewport::fit(self.show.scene.size, self.screen.as_ref()?.size().filter(|_| !is_minimised)?))
    }

    /// When a paused picture's afterglow is next to be stepped.
    fn glow_due(&self) -> Option<Instant> {
        let clock = self.show.player.clock();
        Some(self.glow.drawn.filter(|_| !clock.playing)? + Duration::from_secs_f64(clock.rate.max(12.0).recip()))
    }

    /// Takes the player's news, and returns when there will next be something to draw.
    fn advance(&mut self) -> Result<Option<Instant>> {
        if !self.dropped_files.is_empty() {
            self.show.play_dropped(std::mem::take(&mut self.dropped_files));
        }
        let Some(viewport) = self.viewport() else { return Ok(None) };
        let (scene, fault) = (self.show.scene.clone(), self.show.fault.as_ref().map(Error::to_string));
        if let Some(frame) = self.show.poll(self.epoch.elapsed().as_secs_f64(), viewport.output, None)? {
            self.tally.dropped += u64::from(self.is_fresh && self.show.player.clock().playing);
            (self.frame, self.is_fresh) = (Some(frame), true);
        }
        if !Arc::ptr_eq(&scene, &self.show.scene) {
            self.window.iter().for_each(|window| window.set_title(&super::title(&self.show.inputs, &self.show.scene)));
            self.follow_rate();
        }
        if fault != self.show.fault.as_ref().map(Error::to_string) {
            self.repaint();
        }
        let is_stale =
            self.frame.is_some() && self.screen.as_ref().is_some_and(|screen| !screen.fits(viewport, &self.tube()));
        let now = (self.is_fresh || is_stale).then_some(self.epoch);
        Ok([now, self.glow_due(), self.repaint_at, self.overlay.hides_at]
            .into_iter()
            .flatten()
            .min()
            .filter(|_| self.frame.is_some()))
    }

    /// The time since the scope last drew, in whole ticks, so that trails are even.
    fn exposure(&mut self) -> Exposure {
        let clock = self.show.player.clock();
        let rate = if clock.playing { clock.rate } else { clock.rate.max(12.0) };
        let ticks = self
            .glow
            .drawn
            .replace(Instant::now())
            .map_or(1.0, |drawn| (drawn.elapsed().as_secs_f64() * rate).round().max(1.0));
        let seconds = self.glow.seconds..self.glow.seconds + ticks / rate;
        self.glow.seconds = seconds.end;
        let settled = !self.is_fresh && !clock.playing && seconds.start >= self.glow.settles_at;
        self.glow.drawn.take_if(|_| settled);
        Exposure { seconds, settled }
    }

    fn draw(&mut self, event_loop: &ActiveEventLoop) -> Result<()> {
        let (Some(viewport), tube, Some(screen)) = (self.viewport(), self.tube(), &mut self.screen) else {
            return Ok(());
        };
        if let Some(frame) = self.frame.as_ref().filter(|_| self.is_fresh && self.tally.frames() == 0) {
            screen.warm_up(viewport, &tube, &frame.place(&frame.keyed_pose(), &viewport))?;
        }
        let started = Instant::now();
        let is_due =
            self.is_fresh || !screen.fits(viewport, &tube) || self.glow_due().is_some_and(|due| due <= started);
        let exposure = is_due.then(|| self.exposure());
        let (Some(frame), Some(screen)) = (&self.frame, &mut self.screen) else { return Ok(()) };
        if let Some(loss) = self.options.lose.take_if(|_| self.tally.frames() >= 5) {
            screen.lose(loss)?;
        }
        if let Some(exposure) = exposure {
            let horizon_seconds =
                screen.expose(viewport, &tube, &frame.place(&frame.keyed_pose(), &viewport), exposure)?;
            if self.is_fresh && self.tally.frames() > 0 {
                self.glow.settles_at = self.glow.seconds + horizon_seconds;
            }
        }
        let status = Status {
            scene: &self.show.scene,
            clock: self.show.player.clock(),
            phosphor: &tube.phosphor.name,
            held: frame.held,
            fault: self.show.fault.as_ref(),
        };
        let mut commands = Vec::new();
        let (presented, again) = screen.present(|ui| self.overlay.draw(ui, &status, &mut commands))?;
        self.repaint_at = Instant::now().checked_add(again).filter(|_| !status.clock.playing);
        if std::mem::take(&mut self.is_fresh) {
            match presented {
                Presented::Shown(waited) => self.tally.record(
                    frame.host_time + started.elapsed().saturating_sub(waited),
                    frame.point_count(),
                    frame.held > 0,
                ),
                Presented::Skipped => self.tally.dropped += 1,
            }
        }
        self.failures = 0;
        self.exit_at = self
            .exit_at
            .or(self.options.exit_after_seconds.map(|seconds| Instant::now() + Duration::from_secs_f64(seconds)));
        commands.into_iter().for_each(|command| self.obey(event_loop, command));
        Ok(())
    }

    fn draw_or_recover(&mut self, event_loop: &ActiveEventLoop) -> Result<()> {
        let Err(error) = self.draw(event_loop) else { return Ok(()) };
        self.failures += 1;
        if self.failures >= MOST_FAILURES {
            return Err(error);
        }
        self.tally.recoveries += 1;
        self.open_screen(event_loop)
    }
}

impl ApplicationHandler<News> for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.window.is_none() {
            let opened = self.open_window(event_loop);
            self.stop_on(event_loop, opened);
            self.follow_rate();
        }
    }

    fn user_event(&mut self, event_loop: &ActiveEventLoop, news: News) {
        match news {
            News::Ready => {}
            News::Saved(paths) => self.show.note_saved(paths),
            News::Interrupted => event_loop.exit(),
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        if let (Some(window), Some(screen)) = (&self.window, &mut self.screen) {
            let _ = screen.egui.on_window_event(window, &event);
        }
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => event_loop.exit(),
            WindowEvent::RedrawRequested if !event_loop.exiting() => {
                let drawn = self.draw_or_recover(event_loop);
                self.stop_on(event_loop, drawn);
            }
            WindowEvent::Occluded(is_hidden) => self.is_hidden = is_hidden,
            WindowEvent::Moved(_) | WindowEvent::ScaleFactorChanged { .. } => self.follow_rate(),
            WindowEvent::ModifiersChanged(modifiers) => self.modifiers = modifiers.state(),
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } if event.state.is_pressed() => {
                let repeats =
                    |command: &Command| !event.repeat || matches!(command, Command::Transport(Transport::Step(_)));
                commands::for_key(&event.logical_key, self.modifiers)
                    .filter(repeats)
                    .into_iter()
                    .for_each(|command| self.obey(event_loop, command));
            }
            WindowEvent::CursorMoved { .. } | WindowEvent::MouseInput { .. } => self.rouse(),
            WindowEvent::HoveredFile(_) | WindowEvent::HoveredFileCancelled => {
                self.overlay.files_hover = matches!(event, WindowEvent::HoveredFile(_));
                self.repaint();
            }
            WindowEvent::DroppedFile(path) => {
                self.overlay.files_hover = false;
                self.dropped_files.push(path);
                self.repaint();
            }
            _ => {}
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        if self.exit_at.is_some_and(|at| at <= Instant::now()) || event_loop.exiting() {
            return event_loop.exit();
        }
        let mut draw_at = self.advance().unwrap_or_else(|error| {
            self.stop_on(event_loop, Err(error));
            None
        });
        if draw_at.take_if(|at| *at <= Instant::now()).is_some() {
            self.window.iter().for_each(|window| window.request_redraw());
        }
        let frame_at = self
            .viewport()
            .and(self.show.player.next_due())
            .map(|seconds| self.epoch + Duration::from_secs_f64(seconds));
        let wake_at = [draw_at, frame_at, self.exit_at].into_iter().flatten().min();
        event_loop.set_control_flow(wake_at.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The surface must go while the display is still connected.
        (self.screen, self.window) = (None, None);
    }
}
