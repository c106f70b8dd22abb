//! The phosphor's own time, which runs on while the film is paused.

use std::time::{Duration, Instant};

use crate::display::Exposure;

/// The clock that ages the afterglow, and tracks whether the last change has faded yet.
#[derive(Default)]
pub struct Glow {
    seconds: f64,
    /// When the scope last drew, unless it has settled since.
    drawn: Option<Instant>,
    /// The value of `seconds` at which the last change will have faded.
    settles_at: f64,
}

impl Glow {
    /// When the afterglow is next to be stepped, at `rate` steps a second.
    pub fn due(&self, rate: f64) -> Option<Instant> {
        Some(self.drawn? + Duration::from_secs_f64(rate.recip()))
    }

    /// Advances the clock by the time since the scope last drew, and returns that interval. It is rounded to whole
    /// ticks of `rate`, so that trails are evenly spaced.
    pub fn exposure(&mut self, rate: f64, is_still: bool) -> Exposure {
        let since = self.drawn.replace(Instant::now()).map(|drawn| drawn.elapsed().as_secs_f64());
        let seconds = self.seconds..self.seconds + since.map_or(1.0, |since| (since * rate).round().max(1.0)) / rate;
        self.seconds = seconds.end;
        let settled = is_still && seconds.start >= self.settles_at;
        self.drawn.take_if(|_| settled);
        Exposure { seconds, settled }
    }

    /// Records that the picture just drawn is new, and that its afterglow lasts `horizon_seconds`.
    pub fn note_change(&mut self, horizon_seconds: f64) {
        self.settles_at = self.seconds + horizon_seconds;
    }
}
