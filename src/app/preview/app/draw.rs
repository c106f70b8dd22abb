//! Drawing one frame in the window, and counting what it cost.

use std::time::{Duration, Instant};

use winit::event_loop::ActiveEventLoop;

use super::PreviewApp;
use crate::app::preview::mirrors;
use crate::app::preview::overlay::Status;
use crate::app::window::{MAX_FAILURES, WindowContent};
use crate::cel::error::Result;
use crate::cel::phosphor::Tube;
use crate::cel::view::Viewport;
use crate::disk::Device;

impl PreviewApp {
    /// Prepares the driver and the controls for the first frame. If the command line asks for a take and it cannot
    /// start, the window closes with that error.
    fn begin(&mut self, event_loop: &ActiveEventLoop, viewport: Viewport) -> Result<()> {
        let (tube, Some(frame), Some(screen)) = (self.tube(), &self.frame, &mut self.screen) else { return Ok(()) };
        screen.warm_up(viewport, &tube, || self.beam_overlay.view(frame, &viewport))?;
        self.flight_controls.follow(&frame.stand, false);
        let started = self.start_take_if_due();
        self.stop_on(event_loop, started);
        Ok(())
    }

    /// Draws if the picture has changed or is still fading. If it has changed, returns the time that the processor took.
    fn expose(&mut self, viewport: Viewport, tube: &Tube) -> Result<Option<Duration>> {
        let (rate, is_fading) = (self.draw_rate(), self.glow_due().is_some_and(|due| due <= Instant::now()));
        let (Some(frame), Some(screen)) = (&self.frame, &mut self.screen) else { return Ok(None) };
        let mut own_time = None;
        let beam_overlay = self.flight_controls.beam_overlay(&self.show.player.tempo());
        let is_changed = self.is_fresh || beam_overlay != self.beam_overlay;
        if let Some(transmitter) = &mut self.show.transmitter {
            transmitter.follow(
                frame,
                &beam_overlay.overrides,
                self.show.player.clock(),
                self.is_fresh || beam_overlay.is_steered_from(&self.beam_overlay) || self.tally.frames() == 0,
            );
        }
        if is_changed || is_fading || !screen.fits(viewport, tube) {
            let exposure = self.glow.exposure(rate, !is_changed && !self.show.player.clock().playing);
            let seconds = self.show.player.clock().rate.clamp(20.0, 60.0).recip();
            let content = || match &mut self.mirrors {
                Some(scanner) => WindowContent::Lines(vec![mirrors::view(
                    scanner,
                    frame,
                    &beam_overlay.overrides,
                    &viewport,
                    seconds,
                )]),
                None => beam_overlay.view(frame, &viewport),
            };
            let view = || ({ content }(), beam_overlay.inset(frame, &viewport));
            let (horizon_seconds, time) = screen.expose(viewport, tube, view, self.pace.resolution(), exposure)?;
            own_time = is_changed.then_some(time);
            if is_changed && self.tally.frames() > 0 {
                self.glow.note_change(horizon_seconds);
            }
        }
        self.beam_overlay = beam_overlay;
        Ok(own_time)
    }

    fn draw(&mut self, event_loop: &ActiveEventLoop) -> Result<()> {
        let Some(viewport) = self.viewport().filter(|_| self.frame.is_some()) else { return Ok(()) };
        if self.flight_controls.pilot.is_none() {
            self.begin(event_loop, viewport)?;
        }
        let Some(screen) = &mut self.screen else { return Ok(()) };
        if let Some(loss) = self.options.lose.take_if(|_| self.tally.frames() >= 5) {
            screen.lose(loss)?;
        }
        // In flight, wait for the monitor first, so that the controls are read as late as possible. Otherwise draw first,
        // so that the adapter has this frame to work on as soon as it has finished the last.
        let early =
            self.flight_controls.is_moving().then(|| screen.window_surface.acquire(viewport.output)).transpose()?;
        self.drawn = Instant::now();
        self.listen(event_loop);
        let tube = self.tube();
        let own_time = self.expose(viewport, &tube)?;
        let (Some(frame), Some(screen)) = (&self.frame, &mut self.screen) else { return Ok(()) };
        let exposed = self.drawn.elapsed();
        let Some(texture) = early.map_or_else(|| screen.window_surface.acquire(viewport.output), Ok)? else {
            self.tally.dropped += u64::from(std::mem::take(&mut self.is_fresh));
            (self.repaint_at, self.flight_controls.unshown) = (None, None);
            return Ok(());
        };
        let (acquired, quality) = (Instant::now(), self.pace.remark(frame));
        let status = Status {
            log: &self.show.log,
            pace: &self.pace,
            quality,
            scene: &self.show.scene,
            clock: self.show.player.clock(),
            phosphor: &tube.phosphor.name,
            held: frame.held,
            fault: self.show.fault.as_ref(),
            flight_controls: &self.flight_controls,
            overrides: &self.beam_overlay.overrides,
            replaying: self.takes.replaying.as_ref().map(|(saved, _)| saved),
            latency_ms: self.latency_ms,
            is_armed: self.show.transmitter.as_ref().and_then(|own| Some(own.switch.as_ref()?.is_armed())),
            inset: screen.inset(),
        };
        let mut commands = Vec::new();
        let layout = screen.lay_out(|ui| {
            self.overlay.draw(ui, &status, &mut commands);
            if let Some(chosen) = self.chooser.as_mut().and_then(|chooser| chooser.show(ui)) {
                (self.chooser, (self.dropped_files, self.dropped_as)) = (None, chosen);
                ui.ctx().request_repaint();
            }
        });
        // The chooser's thumbnails arrive from a thread that cannot wake the window.
        let again = layout.again.min(if self.chooser.is_some() { Duration::from_millis(150) } else { Duration::MAX });
        screen.present(texture, layout)?;
        // A frame that answers the controls is waited for, so that the next does not queue behind it and show them late.
        if self.flight_controls.unshown.is_some() || self.flight_controls.is_moving() || self.pace.is_calibrating() {
            screen.window_surface.gpu.finish()?;
        }
        self.repaint_at = Instant::now().checked_add(again).filter(|_| !status.clock.playing);
        let host_time = if std::mem::take(&mut self.is_fresh) { frame.host_time } else { Duration::ZERO };
        if let Some(own_time) = own_time {
            self.tally.reduced += u64::from(status.quality.is_some());
            self.show.log.note(Device::Display, "draw", frame.request.tick, self.drawn);
            let cost = screen.cost([host_time, own_time], exposed + acquired.elapsed())?;
            if self.pace.note(frame, cost) {
                // That was a trial frame, so restart the film at the quality that this machine can sustain.
                self.tally.reduced = 0;
                self.show.player.set_clock(self.show.player.clock());
                return Ok(());
            }
            self.tally.record(cost.total(), frame.point_count(), frame.held > 0);
            self.tally.record_processor(cost.processor, &frame.stand);
        }
        if let Some(latency) = self.flight_controls.unshown.take().map(|pushed| pushed.elapsed()) {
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

    pub(super) fn draw_or_recover(&mut self, event_loop: &ActiveEventLoop) -> Result<()> {
        let Err(error) = self.draw(event_loop) else { return Ok(()) };
        self.failures += 1;
        if self.failures >= MAX_FAILURES {
            return Err(error);
        }
        self.tally.recoveries += 1;
        self.open_screen(event_loop)
    }
}
