//! The window's event loop: when to draw, and when to rest.

mod draw;
mod obey;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use winit::application::ApplicationHandler;
use winit::dpi::{LogicalSize, PhysicalSize, Size};
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow};
use winit::keyboard::NamedKey;
use winit::window::{Window, WindowId};

use super::flight_controls::{BeamOverlay, FlightControls};
use super::keys::Keys;
use super::overlay::Overlay;
use super::show::Show;
use super::takes::Takes;
use super::{EventSender, Options, PreviewEvent, Rate, timeline};
use crate::animate::signal::{Modulation, Scanner};
use crate::app::controls::Config;
use crate::app::controls::InputEvent;
use crate::app::desk::Desk;
use crate::app::laser::LaserSwitch;
use crate::app::preview::keys::ControlInput;
use crate::app::stats::{Percentiles, Stats, Tally};
use crate::app::studio::{ImportOptions, PlayChooser};
use crate::app::take::Saved;
use crate::app::window::{Glow, Pace, Screen, open_window};
use crate::cel::display_list::Look;
use crate::cel::error::{Error, Result};
use crate::cel::phosphor::{Phosphor, Tube};
use crate::cel::view::Viewport;
use crate::host::{Clock, Frame};

/// How often a take that is being recorded is brought up to date while nothing is drawn.
const NOTE_EVERY: Duration = Duration::from_millis(100);
/// The refresh rate assumed for a monitor that does not report one.
const USUAL_REFRESH_HZ: f64 = 60.0;

/// The state of the playing window, which winit's event loop drives.
pub struct PreviewApp {
    show: Show,
    options: Options,
    window: Option<Arc<Window>>,
    screen: Option<Screen>,
    overlay: Overlay,
    keys: Keys,
    flight_controls: FlightControls,
    takes: Takes,
    pace: Pace,
    /// The phosphor chosen in the window. Like the next two settings, it survives a reload.
    phosphor: Option<String>,
    look: Option<Look>,
    flip_graticule: bool,
    /// The scanner whose points are shown as a laser's mirrors would draw them, if that view is chosen.
    mirrors: Option<Scanner>,
    /// Whether the laser was armed when the overlay was last drawn.
    was_armed: bool,
    control_ms: Option<Percentiles>,
    frame: Option<Frame>,
    /// Whether `frame` is yet to be shown.
    is_fresh: bool,
    /// What the controls added to the last picture drawn. `drawn` is when that drawing began.
    beam_overlay: BeamOverlay,
    drawn: Instant,
    /// The monitor's refresh rate.
    refresh_hz: f64,
    latency_ms: Option<f64>,
    glow: Glow,
    repaint_at: Option<Instant>,
    is_hidden: bool,
    dropped_files: Vec<PathBuf>,
    /// What the viewer has said of those files, if they came from the chooser.
    dropped_as: ImportOptions,
    chooser: Option<PlayChooser>,
    epoch: Instant,
    exit_at: Option<Instant>,
    tally: Tally,
    adapter: String,
    failures: u32,
    outcome: Result<()>,
}

impl PreviewApp {
    pub fn new(show: Show, options: Options, config: Config, desk: Desk, tell: EventSender) -> Self {
        let epoch = Instant::now();
        Self {
            takes: Takes::new(options.record.clone(), options.steady_seconds.unwrap_or(config.steady_seconds)),
            flight_controls: FlightControls::new(config, desk, epoch, tell),
            keys: Keys::default(),
            pace: Pace::new(!options.is_unfiltered),
            beam_overlay: BeamOverlay::default(),
            drawn: epoch,
            refresh_hz: USUAL_REFRESH_HZ,
            latency_ms: None,
            mirrors: options.shows_mirrors.then(|| options.rig.for_laser(Modulation::Level)),
            was_armed: false,
            control_ms: None,
            show,
            options,
            window: None,
            screen: None,
            overlay: Overlay::default(),
            phosphor: None,
            look: None,
            flip_graticule: false,
            frame: None,
            is_fresh: false,
            glow: Glow::default(),
            repaint_at: None,
            is_hidden: false,
            dropped_files: Vec::new(),
            dropped_as: ImportOptions::default(),
            chooser: None,
            epoch,
            exit_at: None,
            tally: Tally::default(),
            adapter: String::new(),
            failures: 0,
            outcome: Ok(()),
        }
    }

    /// Blanks the beam and keeps any take. It is safe to call this twice.
    fn shut_down(&mut self) {
        self.control_ms = self.show.transmitter.take().map_or(self.control_ms, |mut own| own.stop());
        self.flight_controls.catch_up(&self.show.player.tempo());
        self.flight_controls.beam_overlay(&self.show.player.tempo());
        self.takes.finish(&mut self.flight_controls);
    }

    pub fn finish(mut self) -> Result<(Stats, Vec<Saved>)> {
        self.shut_down();
        self.tally.dropped += self.show.player.dropped;
        let (control_ms, dropped_messages) = (self.control_ms, self.flight_controls.desk.dropped());
        let stats = Stats { control_ms, dropped_messages, ..self.tally.stats(self.adapter) };
        self.outcome.and(self.takes.into_kept()).map(|takes| (stats, takes))
    }

    fn laser(&self) -> Option<&LaserSwitch> {
        self.show.transmitter.as_ref()?.switch.as_ref()
    }

    fn stop_on(&mut self, event_loop: &ActiveEventLoop, result: Result<()>) {
        if result.is_err() && self.outcome.is_ok() {
            self.outcome = result;
            event_loop.exit();
        }
    }

    fn open_window(&mut self, event_loop: &ActiveEventLoop) -> Result<()> {
        let size = match self.options.inputs.scene_options.size {
            Some(size) => Size::from(PhysicalSize::<u32>::from(size)),
            None => LogicalSize::<u32>::from(Viewport::fit(self.show.scene.size, [1280, 720]).size).into(),
        };
        let attributes = Window::default_attributes()
            .with_title(super::title(&self.show.inputs, &self.show.scene))
            .with_inner_size(size);
        self.window = Some(open_window(event_loop, attributes)?);
        self.open_screen(event_loop)
    }

    fn open_screen(&mut self, event_loop: &ActiveEventLoop) -> Result<()> {
        // A window can have only one surface.
        self.screen = None;
        if let Some(window) = &self.window {
            self.adapter = self
                .screen
                .insert(Screen::new(window.clone(), event_loop.owned_display_handle())?)
                .window_surface
                .gpu
                .name();
        }
        Ok(())
    }

    fn follow_rate(&mut self) {
        let refresh = || self.window.as_ref()?.current_monitor()?.refresh_rate_millihertz().filter(|&rate| rate > 0);
        self.refresh_hz = refresh().map_or(USUAL_REFRESH_HZ, |millihertz| f64::from(millihertz) / 1e3);
        let clock = self.show.player.clock();
        let rate = match self.options.rate {
            Rate::Film => self.show.scene.fps,
            Rate::Fixed(fps) => fps,
            Rate::Display => self.refresh_hz,
        };
        if clock.rate != rate {
            self.show.player.set_clock(Clock { rate, ..clock });
        }
    }

    fn look(&self) -> Look {
        self.look.unwrap_or(self.show.scene.look)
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

    fn wake_timeline(&mut self) {
        self.overlay.wake_timeline();
        self.repaint();
    }

    /// Asks for the overlay to be repainted. If the film is playing at 20 fps or more, its next frame is soon enough.
    fn repaint(&mut self) {
        let clock = self.show.player.clock();
        if !clock.playing || clock.rate < 20.0 {
            self.repaint_at = Some(Instant::now());
        }
    }

    /// The picture's place in the window, or `None` if the window is hidden or has no area.
    fn viewport(&self) -> Option<Viewport> {
        let is_minimised = self.is_hidden || self.window.as_ref()?.is_minimized() == Some(true);
        Some(Viewport::fit(
            self.show.scene.size,
            self.screen.as_ref()?.window_surface.size().filter(|_| !is_minimised)?,
        ))
    }

    /// How many times a second the scope should draw at present.
    fn draw_rate(&self) -> f64 {
        let clock = self.show.player.clock();
        match (self.flight_controls.is_moving(), clock.playing) {
            (true, _) => self.refresh_hz,
            (false, true) => clock.rate,
            (false, false) => clock.rate.max(12.0),
        }
    }

    /// When a paused picture's afterglow is next to be stepped.
    fn glow_due(&self) -> Option<Instant> {
        self.glow.due(self.draw_rate()).filter(|_| !self.show.player.clock().playing)
    }

    /// Polls the controls and the player, and returns when there will next be something to draw.
    fn advance(&mut self, event_loop: &ActiveEventLoop) -> Result<Option<Instant>> {
        self.listen(event_loop);
        if !self.dropped_files.is_empty() {
            if self.flight_controls.recorder.is_some() {
                self.toggle_take();
            }
            self.takes.keep();
            self.show.play_dropped(std::mem::take(&mut self.dropped_files), std::mem::take(&mut self.dropped_as));
        }
        let Some(viewport) = self.viewport() else { return Ok(None) };
        let look = self.look();
        self.show.player.set_look(look);
        self.pace.follow(self.show.player.clock(), self.flight_controls.is_moving());
        if let Some(frame) = self.frame.as_ref().filter(|frame| Arc::ptr_eq(&frame.stand.scene, &self.show.scene)) {
            self.show.player.filter = self.pace.filter(frame);
        }
        let (scene, fault) = (self.show.scene.clone(), self.show.fault.as_ref().map(Error::to_string));
        if let Some(frame) =
            self.show.poll(self.epoch.elapsed().as_secs_f64(), viewport.output, &self.beam_overlay.overrides)?
        {
            self.tally.dropped += u64::from(self.is_fresh && self.show.player.clock().playing);
            // The pilot is not created until the first frame is drawn, so nothing can be flown before then.
            if self.flight_controls.pilot.is_some() {
                self.flight_controls.follow(&frame.stand, self.show.is_edit);
            }
            (self.frame, self.is_fresh) = (Some(frame), true);
        }
        if !Arc::ptr_eq(&scene, &self.show.scene) {
            self.window.iter().for_each(|window| window.set_title(&super::title(&self.show.inputs, &self.show.scene)));
            self.follow_rate();
        }
        if let Err(fault) = self.start_take_if_due() {
            self.show.note_fault(fault);
        }
        if self.is_fresh {
            self.flight_controls.desk.measure_input(&self.show.scene);
        }
        let is_armed = self.laser().is_some_and(LaserSwitch::is_armed);
        if fault != self.show.fault.as_ref().map(Error::to_string)
            || std::mem::replace(&mut self.was_armed, is_armed) != is_armed
            || self.flight_controls.desk.played() != self.beam_overlay.overrides.played
        {
            self.repaint();
        }
        if self.flight_controls.is_moving() {
            // Wake a little early, so that on a real monitor the vertical sync sets the pace.
            return Ok(Some(self.drawn + Duration::from_secs_f64(0.9 / self.refresh_hz)));
        }
        let is_stale = self.screen.as_ref().is_some_and(|screen| !screen.fits(viewport, &self.tube()));
        let now = (self.is_fresh || is_stale).then_some(self.epoch);
        let times =
            [now, self.glow_due(), self.repaint_at, self.overlay.changes_at(), self.flight_controls.marked_until];
        Ok(times.into_iter().flatten().min().filter(|_| self.frame.is_some()))
    }

    fn start_take_if_due(&mut self) -> Result<()> {
        let is_overruled = self.phosphor.is_some() || self.show.inputs.scene_options.phosphor.is_some();
        let look = self.look.or(self.show.inputs.scene_options.look);
        let phosphor = is_overruled.then(|| self.tube().phosphor.name);
        self.takes.start_if_due(&mut self.flight_controls, &mut self.show, phosphor.as_deref(), look)
    }
}

impl ApplicationHandler<PreviewEvent> for PreviewApp {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.window.is_none() {
            let opened = self.open_window(event_loop);
            self.stop_on(event_loop, opened);
            self.follow_rate();
        }
    }

    fn user_event(&mut self, event_loop: &ActiveEventLoop, news: PreviewEvent) {
        match news {
            PreviewEvent::Ready => {}
            PreviewEvent::Saved(paths) => self.show.note_saved(paths),
            PreviewEvent::NoPads(cause) => {
                self.flight_controls.remark = Some(format!("No gamepad can be used: {cause}"))
            }
            PreviewEvent::Failed(fault) => self.stop_on(event_loop, Err(fault)),
            PreviewEvent::Interrupted => event_loop.exit(),
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        // Escape disarms a laser at once, whatever it is bound to and whichever dialog is open. It then does nothing else.
        if let (WindowEvent::KeyboardInput { event: key, .. }, Some(laser)) = (&event, self.laser())
            && key.logical_key == NamedKey::Escape
            && key.state.is_pressed()
            && (laser.set_armed(false) || key.repeat)
        {
            return;
        }
        if let (Some(window), Some(screen)) = (&self.window, &mut self.screen) {
            let is_changed = screen.egui.on_window_event(window, &event).repaint;
            if is_changed && self.chooser.is_some() && event != WindowEvent::RedrawRequested {
                self.repaint_at = Some(Instant::now());
            }
            let height_px = f64::from(window.inner_size().height.max(1));
            let is_on_picture = self.keys.pointer.y < height_px - f64::from(timeline::HEIGHT) * window.scale_factor();
            self.keys
                .hear(&event, height_px, is_on_picture)
                .into_iter()
                .filter(|heard| {
                    self.chooser.is_none() || matches!(heard, ControlInput::Signal(InputEvent::KeyUp { .. }))
                })
                .for_each(|heard| self.flight_controls.hear(heard));
        }
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => event_loop.exit(),
            WindowEvent::RedrawRequested if !event_loop.exiting() => {
                let drawn = self.draw_or_recover(event_loop);
                self.stop_on(event_loop, drawn);
            }
            WindowEvent::Occluded(is_hidden) => {
                // A frame that arrived while the window was covered was not drawn, and a still has no later frame to
                // replace it. On macOS, every window starts out covered.
                self.is_hidden = is_hidden;
                self.is_fresh |= !is_hidden && self.frame.is_some() && !self.show.player.clock().playing;
            }
            WindowEvent::Moved(_) | WindowEvent::ScaleFactorChanged { .. } => self.follow_rate(),
            WindowEvent::CursorMoved { .. } | WindowEvent::MouseInput { .. } => self.wake_timeline(),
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
        let mut draw_at = self.advance(event_loop).unwrap_or_else(|error| {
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
        let note_at = self.flight_controls.recorder.as_ref().map(|_| Instant::now() + NOTE_EVERY);
        let armed = self.laser().filter(|laser| laser.is_armed()).inspect(|laser| laser.keep_alive());
        let alive_at = armed.map(|_| Instant::now() + LaserSwitch::STALL / 4);
        let wake_at = [draw_at, frame_at, note_at, alive_at, self.exit_at].into_iter().flatten().min();
        event_loop.set_control_flow(wake_at.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // When macOS ends the program, as from the Dock, nothing runs after this.
        self.shut_down();
        // The surface must be dropped while the display is still connected.
        (self.screen, self.window) = (None, None);
    }
}
