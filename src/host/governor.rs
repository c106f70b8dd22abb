//! Keeping a frame's cost within its time, from what the last frames cost.
//!
//! Quality is lowered in steps, called rungs, of two kinds: fewer points and fewer pixels. Points go first, as far as
//! half a pixel of error, and then both together, so a change of level never moves a line by more than half of a pixel
//! as drawn. Where the processor is the limit only points go, since fewer pixels would not help. Quality is lowered at
//! once and raised slowly, and more slowly each time that raising it fails.

use std::time::Duration;

/// The time that one frame took, in three parts.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cost {
    /// The time to inbetween the frame and hand it to the adapter, which grows with its points.
    pub processor: Duration,
    /// The time to draw the frame, which grows with its points and its pixels.
    pub adapter: Duration,
    /// The time to put the frame in the window, which the governor cannot shorten.
    pub window: Duration,
}

impl Cost {
    pub fn total(&self) -> Duration {
        self.processor + self.adapter + self.window
    }
}

/// How far quality has been lowered, as rungs of points and of pixels. The default is full quality.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct QualityLevel {
    points: u32,
    pixels: u32,
}

impl QualityLevel {
    /// The number of rungs of points whose error stays within half a pixel.
    const FINE_RUNGS: u32 = 2;
    const MAX_PIXEL_RUNGS: u32 = 8;
    /// With more error than this the picture would be ruined, so frames are dropped instead.
    const MAX_TOLERANCE_PX: f64 = 8.0;

    /// The share of the window's width and height that is drawn: from 1 down to a quarter.
    pub fn resolution(self) -> f64 {
        0.5_f64.powf(f64::from(self.pixels) / 4.0)
    }

    /// How far filtering may move a line, in the window's pixels.
    pub fn tolerance_px(self) -> Option<f64> {
        let octaves = match self.points.checked_sub(Self::FINE_RUNGS) {
            Some(coarse) => f64::from(coarse) / 2.0,
            None => -1.0,
        };
        (self.points > 0).then(|| 0.5 * octaves.exp2() / self.resolution())
    }

    fn lowered(self, is_processor_bound: bool) -> Self {
        let lowered = if is_processor_bound || self.points < Self::FINE_RUNGS || self.pixels == Self::MAX_PIXEL_RUNGS {
            Self { points: self.points + 1, ..self }
        } else {
            Self { pixels: self.pixels + 1, ..self }
        };
        match lowered.tolerance_px() > Some(Self::MAX_TOLERANCE_PX * 1.01) {
            true if lowered.pixels > self.pixels => Self { points: self.points - 1, ..lowered },
            true => self,
            false => lowered,
        }
    }

    fn raised(self) -> Self {
        if self.points > Self::FINE_RUNGS || self.pixels == 0 {
            Self { points: self.points.saturating_sub(1), ..self }
        } else {
            Self { pixels: self.pixels - 1, ..self }
        }
    }
}

/// Shares of a frame's period. Quality is lowered when a frame takes more than the first, aiming for the second.
const TOO_SLOW: f64 = 0.92;
const AIM: f64 = 0.76;
/// The rough factor by which one rung divides a frame's cost.
const RUNG: f64 = 1.22;
/// The number of slow frames after which quality is lowered. One alone may be chance.
const SLOW_FRAMES: u32 = 4;
const FIRST_PATIENCE_SECONDS: f64 = 1.5;

/// Chooses the quality level from what recent frames cost.
#[derive(Clone, Debug)]
pub struct Governor {
    quality: QualityLevel,
    /// The count of slow frames, less one for each quick frame since, and the least load of those slow frames.
    slow: (u32, f64),
    easy_seconds: f64,
    /// How long frames must have time to spare before quality is raised by a rung.
    patience_seconds: f64,
    /// The time since quality was last raised, or `None` if it has been lowered since.
    raised_seconds: Option<f64>,
}

impl Default for Governor {
    fn default() -> Self {
        Self {
            quality: QualityLevel::default(),
            slow: (0, f64::MAX),
            easy_seconds: 0.0,
            patience_seconds: FIRST_PATIENCE_SECONDS,
            raised_seconds: None,
        }
    }
}

impl Governor {
    pub fn quality(&self) -> QualityLevel {
        self.quality
    }

    /// The part of `cost` that can be shortened, divided by the time that is available for it.
    fn load(cost: Cost, period_seconds: f64) -> f64 {
        let window = cost.window.as_secs_f64();
        // Where the window alone takes most of the time, a ruined picture would be no faster.
        (cost.processor + cost.adapter).as_secs_f64() / (AIM * period_seconds - window).max(0.9 * window)
    }

    /// The load, if the frame is too slow and lowering quality would help.
    fn overrun(cost: Cost, period_seconds: f64) -> Option<f64> {
        Some(Self::load(cost, period_seconds))
            .filter(|&load| load > 1.0 && cost.total().as_secs_f64() > TOO_SLOW * period_seconds)
    }

    fn lower_quality(&mut self, cost: Cost, overrun: f64) {
        // The most rungs to go down at once, which cuts the cost to under a third.
        const MAX_RUNGS: f64 = 6.0;
        for _ in 0..(overrun.ln() / RUNG.ln()).round().clamp(1.0, MAX_RUNGS) as u32 {
            self.quality = self.quality.lowered(cost.processor > cost.adapter);
            // Stop here, to measure what filtering saves before giving up any pixels.
            if (self.quality.points, self.quality.pixels) == (QualityLevel::FINE_RUNGS, 0) {
                break;
            }
        }
        if self.raised_seconds.take().is_some_and(|since| since < 4.0 * FIRST_PATIENCE_SECONDS) {
            self.patience_seconds *= 3.0;
        }
        (self.slow, self.easy_seconds) = ((0, f64::MAX), 0.0);
    }

    /// Takes the cost of a trial frame drawn before the film starts, and says whether another is needed.
    pub fn calibrate(&mut self, cost: Cost, period_seconds: f64) -> bool {
        let before = self.quality;
        Self::overrun(cost, period_seconds).into_iter().for_each(|overrun| self.lower_quality(cost, overrun));
        self.quality != before
    }

    /// Takes the cost of a frame that was drawn at the present quality level.
    pub fn note(&mut self, cost: Cost, period_seconds: f64) {
        self.raised_seconds.iter_mut().for_each(|since| *since += period_seconds);
        if let Some(overrun) = Self::overrun(cost, period_seconds) {
            self.slow = (self.slow.0 + 1, self.slow.1.min(overrun));
            if self.slow.0 >= SLOW_FRAMES {
                self.lower_quality(cost, self.slow.1);
            }
            return;
        }
        self.slow = if self.slow.0 > 1 { (self.slow.0 - 1, self.slow.1) } else { (0, f64::MAX) };
        let load = Self::load(cost, period_seconds);
        // With a great deal to spare, the scene has changed, and what failed before is no guide.
        let pace = if load < 0.4 { 3.0 * self.patience_seconds / FIRST_PATIENCE_SECONDS } else { 1.0 };
        self.easy_seconds = (self.easy_seconds + if load * RUNG < 1.0 { pace } else { -2.0 } * period_seconds).max(0.0);
        if self.easy_seconds >= self.patience_seconds && self.quality != QualityLevel::default() {
            (self.quality, self.easy_seconds, self.raised_seconds) = (self.quality.raised(), 0.0, Some(0.0));
        }
    }
}
