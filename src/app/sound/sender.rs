//! A picture on its way to a scope or a laser. This runs in the device's callback.

use std::sync::mpsc::{Receiver, SyncSender};

use glam::Vec3;

/// What the device is to do next.
pub enum SendCommand {
    /// Go round these samples until told otherwise. It blanks after so many, unless it is a still.
    Scan(Vec<Vec3>, Option<usize>),
    Blank,
}

pub struct Sender {
    drives: Receiver<SendCommand>,
    /// Where old samples go to be freed.
    spent: SyncSender<Vec<Vec3>>,
    has_blanking: bool,
    state: Sending,
}

struct Sending {
    samples: Vec<Vec3>,
    place: usize,
    /// The samples until it blanks.
    life: Option<usize>,
    next: Option<Vec<Vec3>>,
}

impl Sender {
    /// It goes round `idle` until it is given a picture.
    pub fn new(
        drives: Receiver<SendCommand>,
        spent: SyncSender<Vec<Vec3>>,
        has_blanking: bool,
        idle: Vec<Vec3>,
    ) -> Self {
        Self { drives, spent, has_blanking, state: Sending { samples: idle, place: 0, life: None, next: None } }
    }

    /// A new picture waits for the old one's end, so that no line is cut short. With no blanking the last picture is
    /// kept up through a pause or an underrun, since a beam that stood still would burn.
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
