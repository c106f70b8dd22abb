//! Playing in real time: waiting when early, and dropping frames when late.

use std::collections::VecDeque;

use super::frame::{Frame, Request, WaitPolicy};
use super::overrides::Overrides;
use super::{Clock, Filter, Playback, Tempo};
use crate::cel::display_list::Look;
use crate::cel::error::Result;
use crate::cel::view::Viewport;

/// A real-time player, which keeps a [`Playback`] working ahead and hands out each frame when it is due.
///
/// It never blocks and reads no clock of its own: times are the caller's, in seconds.
pub struct Player {
    playback: Playback,
    clock: Clock,
    /// When tick 0 was on the screen.
    started: Option<f64>,
    ready: VecDeque<Frame>,
    outstanding: usize,
    last_asked: Option<u64>,
    shown: Option<Request>,
    /// The ticks between the last two frames shown. On a slow display, frames are asked for this far ahead.
    stride: u64,
    /// Whether nothing has been shown yet, so there is no key to hold.
    opening: bool,
    /// Whether waiting for the disk controller would improve the frame on show.
    rough: bool,
    /// The number of frames that were due and never shown.
    pub dropped: u64,
    /// The filter for the frames that are yet to be asked for.
    pub filter: Filter,
    look: Look,
}

impl Player {
    pub fn new(playback: Playback, clock: Clock) -> Self {
        Self {
            look: playback.scene.look,
            filter: playback.scene.budget.into(),
            playback,
            clock,
            started: None,
            ready: VecDeque::new(),
            outstanding: 0,
            last_asked: None,
            shown: None,
            stride: 1,
            opening: true,
            rough: false,
            dropped: 0,
        }
    }

    /// The clock, with its origin at the frame now shown.
    pub fn clock(&self) -> Clock {
        Clock { origin: self.shown.as_ref().map_or(self.clock.origin, |shown| shown.frame), ..self.clock }
    }

    /// The clock with its start time, which gives the film's position between ticks too.
    pub fn tempo(&self) -> Tempo {
        Tempo { clock: self.clock, started: self.started }
    }

    /// Seeks, pauses or changes speed. No frame asked for before this is ever handed out.
    pub fn set_clock(&mut self, clock: Clock) {
        self.playback.cancel();
        self.ready.clear();
        self.clock = Clock { origin: clock.origin.clamp(0.0, f64::from(clock.film_frames) - 1e-6), ..clock };
        (self.started, self.last_asked, self.shown) = (None, None, None);
        (self.outstanding, self.stride) = (0, 1);
    }

    /// Changes the look. Its first frame is waited for, since the keys that are loaded are for the old look.
    pub fn set_look(&mut self, look: Look) {
        if std::mem::replace(&mut self.look, look) != look {
            self.set_clock(self.clock());
            self.opening = true;
        }
    }

    /// The frame to show at `now`, if there is a new one. Call it again after drawing, when woken,
    /// and at [`Self::next_due`].
    pub fn poll(&mut self, now: f64, viewport: Viewport, overrides: &Overrides) -> Result<Option<Frame>> {
        while let Some(frame) = self.playback.try_frame() {
            self.outstanding -= 1;
            self.ready.push_back(frame?);
        }
        // The clock starts once the first frame is drawn, which can take a cold driver a while.
        if self.shown.is_some() && self.clock.playing {
            self.started.get_or_insert(now);
        }
        let due = self.started.map_or(0, |started| self.clock.tick_at(now - started));
        let mut frame = None;
        if !(self.opening && self.outstanding > 0) {
            while let Some(ready) = self.ready.pop_front_if(|ready| ready.request.tick <= due) {
                frame = Some(ready);
            }
        }
        if let Some(frame) = &frame {
            self.note_shown(frame);
        }
        self.ask_ahead(due, viewport, overrides);
        Ok(frame)
    }

    fn note_shown(&mut self, frame: &Frame) {
        if let Some(before) = self.shown.replace(frame.request.clone()) {
            self.stride = (frame.request.tick - before.tick).max(1);
            self.dropped += self.stride - 1;
        }
        (self.opening, self.rough) = (false, frame.rough);
        if self.clock.playing && !self.clock.looping && frame.request.frame >= self.clock.last_frame() {
            self.set_clock(Clock { playing: false, ..self.clock() });
        }
    }

    fn ask_ahead(&mut self, due: u64, viewport: Viewport, overrides: &Overrides) {
        // A long stall, such as a minimised window, must not push the next requests far into the future.
        const MAX_STRIDE: u64 = 8;
        while self.outstanding + self.ready.len() < Playback::FRAMES_AHEAD {
            let is_out_of_date = |shown: &Request| {
                self.rough || shown.viewport != viewport || shown.overrides != *overrides || shown.filter != self.filter
            };
            let tick = match self.last_asked {
                None => 0,
                Some(last) if self.clock.playing => (last + 1).max(due + self.stride.min(MAX_STRIDE) - 1).max(due + 1),
                Some(_)
                    if self.outstanding + self.ready.len() == 0 && self.shown.as_ref().is_some_and(is_out_of_date) =>
                {
                    0
                }
                Some(_) => return,
            };
            let wait_policy = match self.shown {
                _ if self.opening => WaitPolicy::OwnPair,
                Some(_) if !self.clock.playing => WaitPolicy::Full,
                _ => WaitPolicy::None,
            };
            if !self.playback.request(Request {
                tick,
                frame: self.clock.frame_at(tick),
                viewport,
                overrides: overrides.clone(),
                look: self.look,
                span_frames: self.clock.film_fps / self.clock.rate,
                // A paused frame has the film's own motion blur. There is none while playing or steering by hand.
                shutter_frames: if self.clock.playing || overrides != Overrides::OFF {
                    0.0
                } else {
                    self.playback.scene.colour_settings.shutter
                },
                filter: self.filter,
                wait_policy,
            }) {
                return;
            }
            self.outstanding += 1;
            self.last_asked = Some(tick);
        }
    }

    /// When the next finished frame falls due. With `None`, there is nothing to do until the host calls `wake`.
    pub fn next_due(&self) -> Option<f64> {
        let next = self.ready.front().filter(|_| self.shown.is_some())?;
        Some(self.started.map_or(0.0, |started| started + next.request.tick as f64 / self.clock.rate))
    }
}
