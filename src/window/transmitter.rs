//! Sending what the window shows to a real scope or laser, through the sound device.

use std::sync::mpsc;
use std::thread::JoinHandle;
use std::time::Duration;

use super::Warn;
use crate::error::Report;
use crate::film::{Rig, legs};
use crate::playback::{Clock, Frame};
use crate::scene::Hands;
use crate::sound::{Drive, Sender, Speaker};

/// With no new frame for this long, and two frames more, the beam is blanked.
const UNDERRUN_SECONDS: f64 = 0.15;
/// Long enough for a device to have played what it was last given.
const FAREWELL: Duration = Duration::from_millis(200);

type Showing = (Frame, Hands, Clock);

/// The beam is blanked when it is dropped.
pub struct Transmitter {
    frames: Option<mpsc::Sender<Showing>>,
    thread: Option<JoinHandle<()>>,
    was_playing: bool,
}

impl Transmitter {
    pub fn start(rig: Rig, warn: Warn) -> Self {
        let (frames, shown) = mpsc::channel();
        let thread = std::thread::spawn(move || {
            transmit(rig, &shown, |cause| warn(&Report::new("sound output".as_ref(), None, cause)))
        });
        Self { frames: Some(frames), thread: Some(thread), was_playing: false }
    }

    /// `is_changed` says whether the picture is a new one.
    pub fn follow(&mut self, frame: &Frame, hands: &Hands, clock: Clock, is_changed: bool) {
        if std::mem::replace(&mut self.was_playing, clock.playing) != clock.playing || is_changed {
            self.frames.iter().for_each(|frames| drop(frames.send((frame.clone(), hands.clone(), clock))));
        }
    }
}

impl Drop for Transmitter {
    fn drop(&mut self) {
        self.frames = None;
        self.thread.take().map(JoinHandle::join);
    }
}

fn transmit(rig: Rig, shown: &mpsc::Receiver<Showing>, warn: impl Fn(&str)) {
    let ((drive, drives), (spent, to_free)) = (mpsc::sync_channel(4), mpsc::sync_channel(16));
    let mut sender = Sender { drives, spent, has_blanking: rig.has_blanking, state: Default::default() };
    let channels = if rig.has_blanking { 3 } else { 2 };
    let Some(speaker) = Speaker::open_as(rig.rate, channels, move |out, _, _| sender.fill(out)) else {
        return warn(&format!("no sound device has {channels} channels at that rate, so nothing is sent"));
    };
    let (mut scanner, mut has_warned) = (rig.for_sound(speaker.rate), false);
    while let Ok(first) = shown.recv() {
        let (frame, hands, clock) = shown.try_iter().last().unwrap_or(first);
        if speaker.is_lost() {
            return warn("the sound device has gone, so nothing more is sent");
        }
        // Even a slow film is sent in short pieces, so that the device keeps up with the controls.
        let seconds = clock.rate.clamp(20.0, 60.0).recip();
        scanner.fit(frame.request.viewport.size);
        let scan = scanner.scan(&legs(&frame, &hands, &frame.request.viewport), (scanner.pps * seconds) as usize);
        if let Some(cause) = Rig::flicker(&scan, scanner.pps).filter(|_| !has_warned) {
            warn(&cause);
            has_warned = true;
        }
        let samples =
            Vec::from_iter(scan.samples((scan.spots.len() as f64 * speaker.rate / scanner.pps).ceil() as usize));
        let life = if clock.playing { (UNDERRUN_SECONDS + 2.0 / clock.rate) * speaker.rate } else { 0.0 };
        let _ = drive.try_send(Drive::Scan(samples, (clock.film_frames > 1).then_some(life as usize)));
        to_free.try_iter().for_each(drop);
    }
    // With its queue full the device has stalled, and cannot be told anything.
    if drive.try_send(Drive::Blank).is_ok() && rig.has_blanking {
        std::thread::sleep(FAREWELL);
    }
}
