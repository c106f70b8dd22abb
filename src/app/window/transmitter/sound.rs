//! Transmitting as XY sound: frame by frame, or at a pitch.

use std::sync::mpsc;
use std::time::{Duration, Instant};

use glam::Vec3;

use super::{BeamDevice, SentFrame};
use crate::animate::signal::{CycleMaker, Scan, Scanner};
use crate::app::film::SignalDevice;
use crate::app::sound::{DeviceRequest, SendCommand, Sender, Speaker, beam_output};
use crate::app::stats::{Percentiles, Times};
use crate::cel::error::{Error, Result};

/// The wait after blanking, which is long enough for a device to play the samples that it was last given.
const BLANKING_WAIT: Duration = Duration::from_millis(200);
/// The sample rate assumed for the idle scan, which the beam follows until the first frame and which is made before the
/// device's rate is known. At any lower rate, that scan only plays more slowly.
const HIGHEST_USUAL_RATE: f64 = 192_000.0;
/// The time over which a pitched picture glides to a control's new level.
const CONTROL_GLIDE_SECONDS: f64 = 0.01;
/// The most commands that wait for the device's callback.
const QUEUE: usize = 64;

/// An open sound device, with the channels to and from its callback.
struct OpenSpeaker {
    rig: SignalDevice,
    speaker: Speaker,
    commands: mpsc::SyncSender<SendCommand>,
    to_free: mpsc::Receiver<Vec<Vec3>>,
    lags: (mpsc::Receiver<Duration>, Option<Times>),
    scanner: Scanner,
    cycles: CycleMaker,
    /// The pitch that the callback was last given.
    hz: Option<f64>,
}

fn samples(scan: &Scan, pps: f64, rate: f64) -> Vec<Vec3> {
    scan.samples((scan.spots.len() as f64 * rate / pps).ceil() as usize).collect()
}

/// Returns `None` if no device was named and the system has none.
pub fn open(rig: SignalDevice, name: Option<&str>) -> Result<Option<Box<dyn BeamDevice>>> {
    let ((commands, inbox), (spent, to_free)) = (mpsc::sync_channel(QUEUE), mpsc::sync_channel(2 * QUEUE));
    let (rate, (note_lag, lags)) = (rig.rate.map_or(HIGHEST_USUAL_RATE, f64::from), mpsc::sync_channel(QUEUE));
    let mut scanner = rig.for_sound(rate);
    let idle = samples(&scanner.scan(&[], (scanner.pps / 60.0) as usize), scanner.pps, rate);
    let mut sender = Sender::new(inbox, spent, rig.has_blanking, idle);
    sender.lags = Some(note_lag);
    let wanted = DeviceRequest { name, rate: rig.rate, channels: if rig.has_blanking { 3 } else { 2 } };
    let Some(speaker) = beam_output::open(wanted, Box::new(move |out, _, rate| sender.fill(out, rate)))? else {
        return Ok(None);
    };
    let (scanner, cycles) = (rig.for_sound(speaker.rate), CycleMaker::new(speaker.rate, rig.modulation()));
    Ok(Some(Box::new(OpenSpeaker { rig, speaker, commands, to_free, lags: (lags, None), scanner, cycles, hz: None })))
}

impl BeamDevice for OpenSpeaker {
    fn send(&mut self, sent: &SentFrame, is_new: bool, played: Option<Instant>, warn: &dyn Fn(String)) {
        let rate = self.speaker.rate;
        let life = sent.life().map(|life| (life.as_secs_f64() * rate) as usize);
        let command = match sent.pitch().filter(|_| self.rig.pps.is_none()) {
            Some((hz, _)) => {
                let table = self.cycles.table(&sent.legs(), hz);
                table.iter().filter_map(|table| SignalDevice::too_coarse(table, hz)).for_each(warn);
                let is_gliding = is_new && sent.clock.playing && played.is_none();
                SendCommand::Tone(table, if is_gliding { sent.clock.rate.recip() } else { CONTROL_GLIDE_SECONDS }, life)
            }
            None => SendCommand::Scan(samples(&sent.scan(&mut self.scanner, warn), self.scanner.pps, rate), life),
        };
        self.tune(sent);
        [command]
            .into_iter()
            .chain(played.map(SendCommand::Time))
            .for_each(|command| drop(self.commands.try_send(command)));
        self.to_free.try_iter().for_each(drop);
        self.lags.0.try_iter().for_each(|lag| self.lags.1.get_or_insert_default().record(lag));
    }

    fn tune(&mut self, sent: &SentFrame) {
        let hz = sent.pitch().and_then(|(hz, is_sounding)| is_sounding.then_some(hz));
        if hz != self.hz && self.commands.try_send(SendCommand::Pitch(hz)).is_ok() {
            self.hz = hz;
        }
    }

    fn check(&self) -> Result<()> {
        let cause = "the sound device has gone or changed, so sending has stopped";
        if self.speaker.is_lost() { Err(Error::Device(cause.into())) } else { Ok(()) }
    }

    fn lags(&self) -> Option<Percentiles> {
        self.lags.1.as_ref().map(Times::percentiles)
    }
}

impl Drop for OpenSpeaker {
    fn drop(&mut self) {
        // A full queue means that the device has stalled, so there is no point in waiting for it.
        if !self.speaker.is_lost() && self.commands.try_send(SendCommand::Blank).is_ok() && self.rig.has_blanking {
            std::thread::sleep(BLANKING_WAIT);
        }
    }
}
