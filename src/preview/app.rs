//! The window's event loop: what to do, when to draw, and when to rest.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use winit::application::ApplicationHandler;
use winit::dpi::{LogicalSize, PhysicalSize, Size};
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow};
use winit::window::{Fullscreen, Window, WindowId};

use super::cockpit::{Cockpit, Sight};
use super::glow::Glow;
use super::keys::Keys;
use super::overlay::{Overlay, Status};
use super::pace::Pace;
use super::screen::Screen;
use super::show::Show;
use super::takes::Takes;
use super::{News, Options, Rate, Tell, timeline};
use crate::controls::{Command, Config};
use crate::error::{Error, Result};
use crate::playback::{Clock, Cost, Device, Frame};
use crate::scene::{Hands, Phosphor, Tube, Viewport};
use crate::stress::{Stats, Tally};
use crate::take::Saved;

/// A device that fails this many times with no frame between is not coming back.
const MOST_FAILURES: u32 = 3;

/// How often a take is brought up to date while nothing is drawn.
const NOTE_EVERY: Duration = Duration::from_millis(100);

pub struct App {
    show: Show,
    options: Options,
    window: Option<Arc<Window>>,
    screen: Option<Screen>,
    overlay: Overlay,
    keys: Keys,
    cockpit: Cockpit,
    takes: Takes,
    pace: Pace,
    /// Settings made in the window, which outlast a reload.
    phosphor: Option<String>,
    flip_graticule: bool,
    frame: Option<Frame>,
    /// Whether `frame` is yet to be shown.
    is_fresh: bool,
    /// What the beam last drew of the controls, and when.
    sight: Sight,
    drawn: Instant,
    /// The monitor's.
    refresh_hz: f64,
    latency_ms: Option<f64>,
    glow: Glow,
    repaint_at: Option<Instant>,
    is_hidden: bool,
    dropped_files: Vec<PathBuf>,
    epoch: Instant,
    exit_at: Option<Instant>,
    tally: Tally,
    adapter: String,
    failures: u32,
    outcome: Result<()>,
}

impl App {
    pub fn new(show: Show, options: Options, config: Config, tell: Tell) -> Self {
        let epoch = Instant::now();
        Self {
            takes: Takes::new(options.record.clone(), options.steady_seconds.unwrap_or(config.steady_seconds)),
            cockpit: Cockpit::new(config, epoch, tell),
            keys: Keys::default(),
            pace: Pace::new(!options.is_unfiltered),
            sight: Sight::default(),
            drawn: epoch,
            refresh_hz: 60.0,
            latency_ms: None,
            show,
            options,
            window: None,
            screen: None,
            overlay: Overlay::default(),
            phosphor: None,
            flip_graticule: false,
            frame: None,
            is_fresh: false,
            glow: Glow::default(),
            repaint_at: None,
            is_hidden: false,

            dropped_files: Vec::new(),
            epoch,
            exit_at: None,
            tally: Tally::default(),
            adapter: String::new(),
            failures: 0,
            outcome: Ok(()),
        }
    }

    pub fn finish(mut self) -> Result<(Stats, Vec<Saved>)> {
        self.tally.dropped += self.show.player.dropped;
        self.cockpit.sight(&self.show.player.tempo());
        let takes = self.takes.finish(&mut self.cockpit);
        self.outcome.and(takes).map(|takes| (self.tally.stats(self.adapter), takes))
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
                self.screen.insert(Screen::new(window.clone(), event_loop.owned_display_handle())?).pane.gpu.name();
        }
        Ok(())
    }

    fn follow_rate(&mut self) {
        let refresh = || self.window.as_ref()?.current_monitor()?.refresh_rate_millihertz().filter(|&rate| rate > 0);
        self.refresh_hz = refresh().map_or(60.0, |millihertz| f64::from(millihertz) / 1e3);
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
        let is_recording = self.cockpit.recorder.is_some();
        match command {
            Command::HandBack | Command::Orbit | Command::Choose(_) | Command::MovePlane | Command::Stand => {
                self.overlay.show_instruments();
                return self.repaint();
            }
            Command::Transport(_) | Command::NextRate | Command::NextPhosphor | Command::Steady if is_recording => {
                self.overlay.remark("Not while a take is being recorded")
            }
            Command::Record => self.toggle_take(),
            Command::Keep => self
                .takes
                .keep()
                .into_iter()
                .for_each(|saved| self.overlay.remark(format!("Kept {}", saved.path.display()))),
            Command::Discard => match self.takes.discard(&mut self.cockpit, &mut self.show) {
                Ok(true) => self.overlay.remark("The take was thrown away"),
                Ok(false) => {}
                Err(fault) => self.show.note_fault(fault),
            },
            Command::Steady => {
                self.takes.is_steadied ^= true;
                self.overlay.remark(if self.takes.is_steadied {
                    "The next take will be steadied"
                } else {
                    "The next take will be just as it is flown"
                });
            }
            Command::NextLook => self.overlay.remark("This version has only the scope"),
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
            Command::Lanes => self.overlay.lanes ^= true,
            Command::Help => self.overlay.help ^= true,
            Command::Back if self.overlay.help => self.overlay.help = false,
            Command::Back if is_recording => self.toggle_take(),
            Command::Back if self.show.has_bad_drop() => self.show.forget_drop(),
            Command::Back if window.fullscreen().is_some() => window.set_fullscreen(None),
            Command::Back | Command::Quit => event_loop.exit(),
        }
        self.rouse();
    }

    fn toggle_take(&mut self) {
        if let Err(fault) = self.takes.toggle(&mut self.cockpit, &mut self.show) {
            self.show.note_fault(fault);
        }
    }

    /// Acts on the controls, up to this instant.
    fn listen(&mut self, event_loop: &ActiveEventLoop) {
        loop {
            let commands = self.cockpit.catch_up(&self.show.player.tempo());
            if commands.is_empty() {
                break;
            }
            commands.into_iter().for_each(|command| self.obey(event_loop, command));
        }
        if self.cockpit.is_moving() {
            self.overlay.show_instruments();
        }
        if let Some(remark) = self.cockpit.remark.take() {
            self.overlay.remark(remark);
            self.repaint();
        }
        if std::mem::take(&mut self.cockpit.has_heard) && self.overlay.help {
            self.repaint();
        }
        self.cockpit
            .recorder
            .iter()
            .filter_map(|recorder| recorder.fault())
            .for_each(|fault| self.show.note_fault(fault));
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
        Some(Viewport::fit(self.show.scene.size, self.screen.as_ref()?.pane.size().filter(|_| !is_minimised)?))
    }

    /// How often the scope draws just now, in a second.
    fn draw_rate(&self) -> f64 {
        let clock = self.show.player.clock();
        match (self.cockpit.is_moving(), clock.playing) {
            (true, _) => self.refresh_hz,
            (false, true) => clock.rate,
            (false, false) => clock.rate.max(12.0),
        }
    }

    /// When a paused picture's afterglow is next to be stepped.
    fn glow_due(&self) -> Option<Instant> {
        self.glow.due(self.draw_rate()).filter(|_| !self.show.player.clock().playing)
    }

    /// Takes the news from the controls and the player, and returns when there will next be something to draw.
    fn advance(&mut self, event_loop: &ActiveEventLoop) -> Result<Option<Instant>> {
        self.listen(event_loop);
        if !self.dropped_files.is_empty() {
            if self.cockpit.recorder.is_some() {
                self.toggle_take();
            }
            self.takes.keep();
            self.show.play_dropped(std::mem::take(&mut self.dropped_files));
        }
        let Some(viewport) = self.viewport() else { return Ok(None) };
        self.pace.follow(self.show.player.clock(), self.cockpit.is_moving());
        if let Some(frame) = self.frame.as_ref().filter(|frame| Arc::ptr_eq(&frame.stand.scene, &self.show.scene)) {
            self.show.player.filter = self.pace.filter(frame);
        }
        let (scene, fault) = (self.show.scene.clone(), self.show.fault.as_ref().map(Error::to_string));
        if let Some(frame) = self.show.poll(self.epoch.elapsed().as_secs_f64(), viewport.output, &self.sight.hands)? {
            self.tally.dropped += u64::from(self.is_fresh && self.show.player.clock().playing);
            // Nothing is flown until there is something to see.
            if self.cockpit.pilot.is_some() {
                self.cockpit.follow(&frame.stand, self.show.is_edit);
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
        if fault != self.show.fault.as_ref().map(Error::to_string) {
            self.repaint();
        }
        if self.cockpit.is_moving() {
            // A little early, so that on a real monitor it is the monitor that is waited for.
            return Ok(Some(self.drawn + Duration::from_secs_f64(0.9 / self.refresh_hz)));
        }
        let is_stale = self.screen.as_ref().is_some_and(|screen| !screen.fits(viewport, &self.tube()));
        let now = (self.is_fresh || is_stale).then_some(self.epoch);
        let times = [now, self.glow_due(), self.repaint_at, self.overlay.changes_at(), self.cockpit.marked_until];
        Ok(times.into_iter().flatten().min().filter(|_| self.frame.is_some()))
    }

    fn start_take_if_due(&mut self) -> Result<()> {
        let is_overruled = self.phosphor.is_some() || self.show.inputs.overrides.phosphor.is_some();
        let phosphor = is_overruled.then(|| self.tube().phosphor.name);
        self.takes.start_if_due(&mut self.cockpit, &mut self.show, phosphor.as_deref())
    }

    /// Readies the driver and the controls for the first frame. A take that the command line asks
    /// for must start, or there is no use in playing.
    fn begin(&mut self, event_loop: &ActiveEventLoop, viewport: Viewport) -> Result<()> {
        let (tube, Some(frame), Some(screen)) = (self.tube(), &self.frame, &mut self.screen) else { return Ok(()) };
        screen.warm_up(viewport, &tube, &frame.place(Hands::OFF, &viewport))?;
        self.cockpit.follow(&frame.stand, false);
        let started = self.start_take_if_due();
        self.stop_on(event_loop, started);
        Ok(())
    }

    /// Draws on the scope if anything has changed or is still fading, and says whether anything has changed.
    fn expose(&mut self, viewport: Viewport, tube: &Tube) -> Result<bool> {
        let (rate, is_fading) = (self.draw_rate(), self.glow_due().is_some_and(|due| due <= Instant::now()));
        let (Some(frame), Some(screen)) = (&self.frame, &mut self.screen) else { return Ok(false) };
        let sight = self.cockpit.sight(&self.show.player.tempo());
        let is_changed = self.is_fresh || sight != self.sight;
        if is_changed || is_fading || !screen.fits(viewport, tube) {
            let exposure = self.glow.exposure(rate, !is_changed && !self.show.player.clock().playing);
            let (picture, inset) = (sight.picture(frame, &viewport), sight.inset(frame, &viewport));
            let horizon_seconds = screen.expose(viewport, tube, &picture, inset, self.pace.resolution(), exposure)?;
            if is_changed && self.tally.frames() > 0 {
                self.glow.note_change(horizon_seconds);
            }
        }
        self.sight = sight;
        Ok(is_changed)
    }

    fn draw(&mut self, event_loop: &ActiveEventLoop) -> Result<()> {
        let Some(viewport) = self.viewport().filter(|_| self.frame.is_some()) else { return Ok(()) };
        if self.cockpit.pilot.is_none() {
            self.begin(event_loop, viewport)?;
        }
        let Some(screen) = &mut self.screen else { return Ok(()) };
        if let Some(loss) = self.options.lose.take_if(|_| self.tally.frames() >= 5) {
            screen.lose(loss)?;
        }
        // The monitor is waited for first, so that the controls are read as late as can be.
        let texture = screen.pane.acquire(viewport.output)?;
        self.drawn = Instant::now();
        let Some(texture) = texture else {
            self.tally.dropped += u64::from(std::mem::take(&mut self.is_fresh));
            (self.repaint_at, self.cockpit.unshown) = (None, None);
            return Ok(());
        };
        self.listen(event_loop);
        let tube = self.tube();
        let is_changed = self.expose(viewport, &tube)?;
        let (Some(frame), Some(screen)) = (&self.frame, &mut self.screen) else { return Ok(()) };
        let uploaded = screen.upload_time();
        screen.pane.gpu.finish()?;
        let (exposed, economy) = (self.drawn.elapsed(), self.pace.remark(frame));
        let status = Status {
            log: &self.show.log,
            pace: &self.pace,
            economy,
            scene: &self.show.scene,
            clock: self.show.player.clock(),
            phosphor: &tube.phosphor.name,
            held: frame.held,
            fault: self.show.fault.as_ref(),
            cockpit: &self.cockpit,
            hands: &self.sight.hands,
            replaying: self.takes.replaying.as_ref().map(|(saved, _)| saved),
            latency_ms: self.latency_ms,
            inset: screen.inset(),
        };
        let mut commands = Vec::new();
        let again = screen.present(texture, |ui| self.overlay.draw(ui, &status, &mut commands))?;
        self.repaint_at = Instant::now().checked_add(again).filter(|_| !status.clock.playing);
        let host_time = if std::mem::take(&mut self.is_fresh) { frame.host_time } else { Duration::ZERO };
        if is_changed {
            self.tally.reduced += u64::from(status.economy.is_some());
            let window = self.show.log.note(Device::Display, "draw", frame.request.tick, self.drawn) - exposed;
            let cost = Cost { processor: host_time + uploaded, adapter: exposed.saturating_sub(uploaded), window };
            if self.pace.note(frame, cost) {
                // The film starts again, now that more is known of what this machine holds.
                self.tally.reduced = 0;
                self.show.player.set_clock(self.show.player.clock());
                return Ok(());
            }
            self.tally.record(cost.total(), frame.point_count(), frame.held > 0);
        }
        if let Some(latency) = self.cockpit.unshown.take().map(|pushed| pushed.elapsed()) {
            self.tally.latencies.record(latency);
            let ms = latency.as_secs_f64() * 1e3;
            self.latency_ms = Some(self.latency_ms.map_or(ms, |lately| lately + (ms - lately) / 8.0));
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
            News::NoPads(cause) => self.cockpit.remark = Some(format!("No gamepad can be used: {cause}")),
            News::Interrupted => event_loop.exit(),
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        if let (Some(window), Some(screen)) = (&self.window, &mut self.screen) {
            let _ = screen.egui.on_window_event(window, &event);
            let height_px = f64::from(window.inner_size().height.max(1));
            let is_on_picture = self.keys.pointer.y < height_px - f64::from(timeline::HEIGHT) * window.scale_factor();
            self.keys.hear(&event, height_px, is_on_picture).into_iter().for_each(|heard| self.cockpit.hear(heard));
        }
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => event_loop.exit(),
            WindowEvent::RedrawRequested if !event_loop.exiting() => {
                let drawn = self.draw_or_recover(event_loop);
                self.stop_on(event_loop, drawn);
            }
            WindowEvent::Occluded(is_hidden) => self.is_hidden = is_hidden,
            WindowEvent::Moved(_) | WindowEvent::ScaleFactorChanged { .. } => self.follow_rate(),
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
        let note_at = self.cockpit.recorder.as_ref().map(|_| Instant::now() + NOTE_EVERY);
        let wake_at = [draw_at, frame_at, note_at, self.exit_at].into_iter().flatten().min();
        event_loop.set_control_flow(wake_at.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The surface must go while the display is still connected.
        (self.screen, self.window) = (None, None);
    }
}
