//! Sending what the window shows to a real scope or laser, through the sound device.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::JoinHandle;
use std::time::Duration;

use glam::Vec3;

use super::Warn;
use crate::animate::signal::Scan;
use crate::app::film::{SignalDevice, legs};
use crate::app::sound::{DeviceRequest, SendCommand, Sender, Speaker, beam_output};
use crate::cel::error::{Error, Report, Result};
use crate::host::{Clock, Frame, Overrides};

/// With no new frame for this long, and two frames more, the beam is blanked.
const UNDERRUN_SECONDS: f64 = 0.15;
/// The wait after blanking, which is long enough for a device to play the samples that it was last given.
const BLANKING_WAIT: Duration = Duration::from_millis(200);
/// How often to check for a lost device while no frames arrive.
const LOOK_EVERY: Duration = Duration::from_millis(100);
/// The sample rate assumed for the idle scan, which the beam follows until the first frame and which is made before the
/// device's rate is known. At any lower rate, that scan only plays more slowly.
const HIGHEST_USUAL_RATE: f64 = 192_000.0;

type SentFrame = (Frame, Overrides, Clock);

/// A thread that turns frames into XY sound and plays them. Dropping it blanks the beam.
pub struct Transmitter {
    frames: Option<mpsc::Sender<SentFrame>>,
    thread: Option<JoinHandle<()>>,
    was_playing: bool,
}

impl Transmitter {
    /// Opens the named or default `device`, and waits to learn if it is usable. `stop` is called if it is lost later.
    pub fn start(
        rig: SignalDevice,
        device: Option<String>,
        warn: Warn,
        stop: impl FnOnce(Error) + Send + 'static,
    ) -> Result<Self> {
        let ((frames, shown), (report, opened)) = (mpsc::channel(), mpsc::channel());
        let thread = std::thread::spawn(move || {
            let warn = |cause: &str| warn(&Report::new("sound output".as_ref(), None, cause));
            let line = OpenDevice::open(rig, device.as_deref());
            let _ = report.send(line.as_ref().err().cloned());
            match line {
                Ok(Some(line)) => line.transmit(&shown, warn).unwrap_or_else(stop),
                Ok(None) => warn("there is no sound device, so nothing is sent"),
                Err(_) => {}
            }
        });
        let transmitter = Self { frames: Some(frames), thread: Some(thread), was_playing: false };
        opened.recv().ok().flatten().map_or(Ok(transmitter), Err)
    }

    /// Sends the frame if the picture `is_changed`, or if the film has just started or stopped playing.
    pub fn follow(&mut self, frame: &Frame, overrides: &Overrides, clock: Clock, is_changed: bool) {
        if std::mem::replace(&mut self.was_playing, clock.playing) != clock.playing || is_changed {
            self.frames.iter().for_each(|frames| drop(frames.send((frame.clone(), overrides.clone(), clock))));
        }
    }
}

impl Drop for Transmitter {
    fn drop(&mut self) {
        self.frames = None;
        self.thread.take().map(JoinHandle::join);
    }
}

/// An open sound device, with the channels to and from its audio callback.
struct OpenDevice {
    rig: SignalDevice,
    speaker: Speaker,
    drive: mpsc::SyncSender<SendCommand>,
    to_free: mpsc::Receiver<Vec<Vec3>>,
}

fn samples(scan: &Scan, pps: f64, rate: f64) -> Vec<Vec3> {
    scan.samples((scan.spots.len() as f64 * rate / pps).ceil() as usize).collect()
}

impl OpenDevice {
    fn open(rig: SignalDevice, name: Option<&str>) -> Result<Option<Self>> {
        let ((drive, drives), (spent, to_free)) = (mpsc::sync_channel(4), mpsc::sync_channel(16));
        let rate = rig.rate.map_or(HIGHEST_USUAL_RATE, f64::from);
        let mut scanner = rig.for_sound(rate);
        let idle = samples(&scanner.scan(&[], (scanner.pps / 60.0) as usize), scanner.pps, rate);
        let mut sender = Sender::new(drives, spent, rig.has_blanking, idle);
        let wanted = DeviceRequest { name, rate: rig.rate, channels: if rig.has_blanking { 3 } else { 2 } };
        let speaker = beam_output::open(wanted, Box::new(move |out, _, _| sender.fill(out)))?;
        Ok(speaker.map(|speaker| Self { rig, speaker, drive, to_free }))
    }

    /// Sends frames until their channel closes. If the device is lost first, no other is tried.
    fn transmit(self, shown: &mpsc::Receiver<SentFrame>, warn: impl Fn(&str)) -> Result<()> {
        let (rate, mut has_warned) = (self.speaker.rate, false);
        let mut scanner = self.rig.for_sound(rate);
        while !self.speaker.is_lost() {
            let (frame, overrides, clock) = match shown.recv_timeout(LOOK_EVERY) {
                Ok(first) => shown.try_iter().last().unwrap_or(first),
                Err(RecvTimeoutError::Timeout) => continue,
                Err(RecvTimeoutError::Disconnected) => {
                    // A full queue means that the device has stalled, so there is no point in waiting for it.
                    if self.drive.try_send(SendCommand::Blank).is_ok() && self.rig.has_blanking {
                        std::thread::sleep(BLANKING_WAIT);
                    }
                    return Ok(());
                }
            };
            // Even a slow film is sent in short pieces, so that the device keeps up with the controls.
            let seconds = clock.rate.clamp(20.0, 60.0).recip();
            scanner.fit(frame.request.viewport.size);
            let scan =
                scanner.scan(&legs(&frame, &overrides, &frame.request.viewport), (scanner.pps * seconds) as usize);
            if let Some(cause) = SignalDevice::flicker(&scan, scanner.pps).filter(|_| !has_warned) {
                warn(&cause);
                has_warned = true;
            }
            let life = if clock.playing { (UNDERRUN_SECONDS + 2.0 / clock.rate) * rate } else { 0.0 };
            let life = (clock.film_frames > 1).then_some(life as usize);
            let _ = self.drive.try_send(SendCommand::Scan(samples(&scan, scanner.pps, rate), life));
            self.to_free.try_iter().for_each(drop);
        }
        Err(Error::Device("the sound device has gone or changed, so sending has stopped".into()))
    }
}
