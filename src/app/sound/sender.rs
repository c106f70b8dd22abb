//! Sending a picture's samples, over and over, to a scope or a laser. This runs in the device's callback.

use std::sync::mpsc::{Receiver, SyncSender};
use std::time::{Duration, Instant};

use glam::Vec3;

use crate::animate::signal::{Oscillator, Wavetable};

/// An instruction to the [`Sender`].
pub enum SendCommand {
    /// Repeat these samples until told otherwise. The beam blanks after the given number of samples, or never for a
    /// still picture (`None`).
    Scan(Vec<Vec3>, Option<usize>),
    /// Glide to this table over so many seconds, and play it at the pitch. It lasts as a scan does.
    Tone(Option<Wavetable>, f64, Option<usize>),
    /// The pitch in hertz, or `None` for a rest.
    Pitch(Option<f64>),
    /// A control moved at this time, and the commands so far have its change.
    Time(Instant),
    Blank,
}

/// The source of a beam's signal. It repeats the latest picture into the device's buffers.
pub struct Sender {
    drives: Receiver<SendCommand>,
    /// Old samples are sent here so that they are freed outside the callback.
    spent: SyncSender<Vec<Vec3>>,
    has_blanking: bool,
    state: Sending,
    oscillator: Oscillator,
    /// The pitch, and whether it is the oscillator that is being sent.
    hz: Option<f64>,
    is_pitched: bool,
    /// The time of a control's change that is not yet in the buffer, and where to send how long that took.
    moved: Option<Instant>,
    pub lags: Option<SyncSender<Duration>>,
}

struct Sending {
    samples: Vec<Vec3>,
    place: usize,
    /// The number of samples left before the beam blanks.
    life: Option<usize>,
    next: Option<Vec<Vec3>>,
}

impl Sender {
    /// Makes a sender that repeats `idle` until it is given a picture.
    pub fn new(
        drives: Receiver<SendCommand>,
        spent: SyncSender<Vec<Vec3>>,
        has_blanking: bool,
        idle: Vec<Vec3>,
    ) -> Self {
        let (state, oscillator) = (Sending { samples: idle, place: 0, life: None, next: None }, Oscillator::resting());
        Self { drives, spent, has_blanking, state, oscillator, hz: None, is_pitched: false, moved: None, lags: None }
    }

    /// Fills `out` with X, Y and brightness. A new picture waits for the old one's end, so that no line is cut short.
    /// With no blanking channel, the last picture stays up through a pause or an underrun, as a still beam would burn.
    pub fn fill(&mut self, out: &mut [[f32; 3]], rate: f64) {
        self.oscillator.rate = rate;
        let Sending { samples, place, life, next } = &mut self.state;
        let free = |old: Option<Vec<Vec3>>| old.into_iter().for_each(|old| drop(self.spent.try_send(old)));
        for drive in self.drives.try_iter() {
            match drive {
                SendCommand::Scan(new, lasting) => {
                    free(next.replace(new));
                    (*life, self.is_pitched) = (lasting, false);
                }
                SendCommand::Tone(table, seconds, lasting) => {
                    self.oscillator.glide_to(table.as_ref(), seconds);
                    [table.map(|table| table.samples), next.take()].into_iter().for_each(free);
                    (*life, self.is_pitched) = (lasting, true);
                }
                SendCommand::Pitch(hz) => self.hz = hz,
                SendCommand::Time(at) => _ = self.moved.get_or_insert(at),
                SendCommand::Blank => *life = Some(0),
            }
        }
        for out in out {
            if self.is_pitched {
                self.oscillator.hz = self.hz.filter(|_| *life != Some(0));
                let sample = self.oscillator.sample();
                *out = sample.with_z(sample.z * f32::from(self.has_blanking)).into();
                *life = life.map(|life| life.saturating_sub(1));
                continue;
            }
            if *place >= samples.len() {
                *place = 0;
                free(next.take().map(|next| std::mem::replace(samples, next)));
            }
            let sample = samples.get(*place).copied().unwrap_or_default();
            *out = sample.with_z(if *life == Some(0) || !self.has_blanking { 0.0 } else { sample.z }).into();
            (*place, *life) = (*place + 1, life.map(|life| life.saturating_sub(1)));
        }
        if let (Some(lags), Some(moved)) = (&self.lags, self.moved.take_if(|_| next.is_none())) {
            let _ = lags.try_send(moved.elapsed());
        }
    }
}
