//! Sending what the window shows to a real scope or laser, through a sound device (`sound`) or a laser's DAC (`laser`).
//!
//! The thread keeps the last frame. When a control moves it places that frame again at once, with the control's new
//! level, so the signal never waits for the window.

mod laser;
mod sound;

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use super::Warn;
use crate::animate::signal::{LitLine, Scan, Scanner};
use crate::app::desk::Desk;
use crate::app::film::{SignalDevice, legs};
use crate::app::laser::{LaserAddress, LaserSwitch};
use crate::app::stats::Percentiles;
use crate::cel::error::{Error, Report, Result};
use crate::host::{Clock, Frame, Overrides};

/// With no new frame for this long, and two frames more, the beam is blanked.
const UNDERRUN_SECONDS: f64 = 0.15;
/// How often to check for a lost device while no frames arrive.
const LOOK_EVERY: Duration = Duration::from_millis(100);
/// How often a pitch is brought up to date, so that notes start on time between frames.
const TUNE_EVERY: Duration = Duration::from_millis(3);

/// A frame that the window has shown.
struct SentFrame {
    frame: Frame,
    overrides: Overrides,
    clock: Clock,
    since: Instant,
}

impl SentFrame {
    fn legs(&self) -> Vec<LitLine> {
        legs(&self.frame, &self.overrides, &self.frame.request.viewport)
    }

    /// For how much longer it may be lit. A film of one frame has no limit.
    fn life(&self) -> Option<Duration> {
        let seconds = if self.clock.playing { UNDERRUN_SECONDS + 2.0 / self.clock.rate } else { 0.0 };
        (self.clock.film_frames > 1).then(|| Duration::from_secs_f64(seconds).saturating_sub(self.since.elapsed()))
    }

    /// The scene's pitch at this instant, and whether it is sounding.
    fn pitch(&self) -> Option<(f64, bool)> {
        let seconds =
            if self.clock.playing { self.since.elapsed().as_secs_f64().min(self.clock.rate.recip()) } else { 0.0 };
        let frame = self.frame.request.frame + seconds * self.clock.speed * self.clock.film_fps;
        self.frame.stand.scene.pitch(frame, &self.overrides.played)
    }

    /// Even a slow film is scanned in short pieces, so that the device keeps up with the controls.
    fn scan(&self, scanner: &mut Scanner, warn: &dyn Fn(String)) -> Scan {
        let rate = if self.overrides.played.is_empty() { self.clock.rate.clamp(20.0, 60.0) } else { 60.0 };
        scanner.fit(self.frame.request.viewport.size);
        let scan = scanner.scan(&self.legs(), (scanner.pps / rate) as usize);
        SignalDevice::flicker(&scan, scanner.pps).into_iter().for_each(warn);
        scan
    }
}

/// A device that frames are sent to. Dropping it blanks the beam.
trait BeamDevice {
    /// Sends a new frame, or the last one again with new levels. `played` is when a control moved, if one has.
    fn send(&mut self, sent: &SentFrame, is_new: bool, played: Option<Instant>, warn: &dyn Fn(String));

    /// Follows the pitch between frames.
    fn tune(&mut self, _: &SentFrame) {}

    /// The error that ends the show, if the device has been lost. No other device is tried.
    fn check(&self) -> Result<()>;

    /// The times from a control's moving until the device's buffer had the change.
    fn lags(&self) -> Option<Percentiles> {
        None
    }
}

enum TransmitterMessage {
    Frame(Box<SentFrame>),
    Played,
    Stop,
}

/// A thread that turns frames into a signal and sends it. Dropping it blanks the beam.
pub struct Transmitter {
    messages: mpsc::Sender<TransmitterMessage>,
    thread: Option<JoinHandle<Option<Percentiles>>>,
    was_playing: bool,
    /// The switch that arms the device, if it is a laser's DAC.
    pub switch: Option<LaserSwitch>,
}

fn transmit(
    device: &mut dyn BeamDevice,
    inbox: &mpsc::Receiver<TransmitterMessage>,
    desk: &Desk,
    warn: &dyn Fn(String),
) -> Result<()> {
    let mut last = None::<Box<SentFrame>>;
    loop {
        device.check()?;
        let is_tuning = last.as_ref().is_some_and(|last| last.clock.playing && last.pitch().is_some());
        let first = match inbox.recv_timeout(if is_tuning { TUNE_EVERY } else { LOOK_EVERY }) {
            Err(RecvTimeoutError::Disconnected) => return Ok(()),
            first => first.ok(),
        };
        let mut is_new = false;
        for message in first.into_iter().chain(inbox.try_iter()) {
            match message {
                TransmitterMessage::Frame(sent) => (last, is_new) = (Some(sent), true),
                TransmitterMessage::Played => {}
                TransmitterMessage::Stop => return Ok(()),
            }
        }
        let (played, Some(last)) = (desk.take_unsent(), &mut last) else { continue };
        last.overrides.played = desk.played();
        if is_new || played.is_some() {
            device.send(last, is_new, played, warn);
        }
        device.tune(last);
    }
}

impl Transmitter {
    /// Opens the named or default device, and waits to learn if it is usable. `stop` is called if it is lost later.
    pub fn start(
        rig: SignalDevice,
        name: Option<String>,
        desk: Desk,
        warn: Warn,
        stop: impl FnOnce(Error) + Send + 'static,
    ) -> Result<Self> {
        let ((messages, inbox), (report, opened)) = (mpsc::channel(), mpsc::channel());
        let dac = name.as_deref().and_then(LaserAddress::named).map(|address| (address, LaserSwitch::default()));
        let (switch, on_play) = (dac.as_ref().map(|(_, switch)| switch.clone()), messages.clone());
        desk.watch(move || drop(on_play.send(TransmitterMessage::Played)));
        let thread = std::thread::spawn(move || {
            let (output, has_warned) =
                (if dac.is_some() { "laser" } else { "sound output" }, std::cell::Cell::new(false));
            let warn = |cause: String| {
                if !has_warned.replace(true) {
                    warn(&Report::new(output.as_ref(), None, cause));
                }
            };
            let device = match dac {
                Some((address, switch)) => laser::open(&rig, &address, switch).map(Some),
                None => sound::open(rig, name.as_deref()),
            };
            let _ = report.send(device.as_ref().err().cloned());
            let Some(mut device) = device.ok()? else {
                warn("there is no sound device, so nothing is sent".into());
                return None;
            };
            transmit(&mut *device, &inbox, &desk, &warn).unwrap_or_else(stop);
            device.lags()
        });
        let transmitter = Self { messages, thread: Some(thread), was_playing: false, switch };
        opened.recv().ok().flatten().map_or(Ok(transmitter), Err)
    }

    /// Sends the frame if the picture `is_changed`, or if the film has just started or stopped playing.
    pub fn follow(&mut self, frame: &Frame, overrides: &Overrides, clock: Clock, is_changed: bool) {
        if std::mem::replace(&mut self.was_playing, clock.playing) != clock.playing || is_changed {
            let sent = SentFrame { frame: frame.clone(), overrides: overrides.clone(), clock, since: Instant::now() };
            drop(self.messages.send(TransmitterMessage::Frame(sent.into())));
        }
    }

    /// Blanks the beam and closes the device. Returns how soon controls reached a sound device's buffer, if any moved.
    pub fn stop(&mut self) -> Option<Percentiles> {
        self.switch.iter().for_each(|switch| _ = switch.set_armed(false));
        drop(self.messages.send(TransmitterMessage::Stop));
        self.thread.take()?.join().ok()?
    }
}

impl Drop for Transmitter {
    fn drop(&mut self) {
        self.stop();
    }
}
