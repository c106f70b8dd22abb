//! Sending a picture's samples, over and over, to a scope or a laser. This runs in the device's callback.

use std::sync::mpsc::{Receiver, SyncSender};

use glam::Vec3;

/// An instruction to the [`Sender`].
pub enum SendCommand {
    /// Repeat these samples until told otherwise. The beam blanks after the given number of samples, or never for a
    /// still picture (`None`).
    Scan(Vec<Vec3>, Option<usize>),
    Blank,
}

/// The source of a beam's signal. It repeats the latest picture into the device's buffers.
pub struct Sender {
    drives: Receiver<SendCommand>,
    /// Old samples are sent here so that they are freed outside the callback.
    spent: SyncSender<Vec<Vec3>>,
    has_blanking: bool,
    state: Sending,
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
        Self { drives, spent, has_blanking, state: Sending { samples: idle, place: 0, life: None, next: None } }
    }

    /// Fills `out` with X, Y and brightness. A new picture waits for the old one's end, so that no line is cut short.
    /// With no blanking channel, the last picture stays up through a pause or an underrun, as a still beam would burn.
    pub fn fill(&mut self, out: &mut [[f32; 3]]) {
        let Sending { samples, place, life, next } = &mut self.state;
        let free = |old: Option<Vec<Vec3>>| old.into_iter().for_each(|old| drop(self.spent.try_send(old)));
        for drive in self.drives.try_iter() {
            *life = match drive {
                SendCommand::Scan(new, lasting) => {
                    free(next.replace(new));
                    lasting
                }
                SendCommand::Blank => Some(0),
            };
        }
        for out in out {
            if *place >= samples.len() {
                *place = 0;
                free(next.take().map(|next| std::mem::replace(samples, next)));
            }
            let sample = samples.get(*place).copied().unwrap_or_default();
            *out = sample.with_z(if *life == Some(0) || !self.has_blanking { 0.0 } else { sample.z }).into();
            (*place, *life) = (*place + 1, life.map(|life| life.saturating_sub(1)));
        }
    }
}
