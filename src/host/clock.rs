//! Which frame of the film belongs to which tick of the display.

/// A mapping from the display's evenly spaced ticks to the film's frames.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Clock {
    /// The film's own frames a second.
    pub film_fps: f64,
    pub film_frames: u32,
    /// The number of ticks a second. It changes how often the film is sampled, never how fast it runs.
    pub rate: f64,
    /// The seconds of film that play in one real second.
    pub speed: f64,
    pub looping: bool,
    /// The frame that a loop goes back to.
    pub loop_start: f64,
    pub playing: bool,
    /// The frame at tick 0.
    pub origin: f64,
}

impl Clock {
    /// Plays from the start and loops. A film of one frame has nothing to play.
    pub fn new(film_fps: f64, film_frames: u32) -> Self {
        Self {
            film_fps,
            film_frames,
            rate: film_fps,
            speed: 1.0,
            looping: true,
            loop_start: 0.0,
            playing: film_frames > 1,
            origin: 0.0,
        }
    }

    pub fn last_frame(&self) -> f64 {
        f64::from(self.film_frames - 1)
    }

    pub fn frame_at(&self, tick: u64) -> f64 {
        self.frames_on(tick as f64 * self.speed * self.film_fps / self.rate)
    }

    fn frames_on(&self, frames: f64) -> f64 {
        let frame = self.origin + frames;
        let lap = f64::from(self.film_frames) - self.loop_start;
        if self.looping { self.loop_start + (frame - self.loop_start) % lap } else { frame.min(self.last_frame()) }
    }

    /// The latest tick that is due, `seconds` after tick 0.
    pub fn tick_at(&self, seconds: f64) -> u64 {
        (seconds * self.rate + 1e-6) as u64
    }
}

/// A clock and the time at which it was started. Times are in seconds, on whatever scale the caller uses.
#[derive(Clone, Copy, Debug)]
pub struct Tempo {
    pub clock: Clock,
    /// The time of tick 0, or `None` while the clock stands still at its origin.
    pub started: Option<f64>,
}

impl Tempo {
    pub fn frame_at(&self, seconds: f64) -> f64 {
        let run = self.started.map_or(0.0, |started| (seconds - started).max(0.0));
        self.clock.frames_on(run * self.clock.speed * self.clock.film_fps)
    }

    /// The time at which the clock passes `frame`, or `None` if it is not running.
    pub fn time_of(&self, frame: f64) -> Option<f64> {
        Some(self.started? + (frame - self.clock.origin) / (self.clock.speed * self.clock.film_fps))
    }
}
