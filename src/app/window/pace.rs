//! The point budget in the window: choosing each frame's quality level, and describing what it gives up.

use std::collections::VecDeque;

use crate::app::stats::grouped;
use crate::host::{Clock, Cost, Filter, Frame, Governor, QualityLevel};

/// With fewer points than this, filtering would save nothing.
const FEW_POINTS: usize = 4000;
/// The lowest frame rate to keep while flying, whatever the film's rate.
const FLYING_RATE: f64 = 24.0;
/// The most trial frames that may be drawn to measure the machine.
const MAX_TRIALS: u32 = 8;
/// The number of recent frame costs to keep, which is enough to fill their graph.
const COSTS_KEPT: usize = 200;

/// Keeps a window at its frame rate, by measuring what frames cost and reducing their points and resolution.
pub struct Pace {
    /// `None` if the quality is never to be lowered.
    governor: Option<Governor>,
    /// Frames that may still be drawn to measure the machine, before the film starts.
    trials: u32,
    pub costs_ms: VecDeque<f32>,
    /// The frame rate to keep, or `None` while the picture is at rest and has no deadline.
    pub rate: Option<f64>,
}

impl Pace {
    pub fn new(is_governed: bool) -> Self {
        Self {
            governor: is_governed.then(Governor::default),
            trials: MAX_TRIALS,
            costs_ms: VecDeque::new(),
            rate: None,
        }
    }

    /// Resets the governor when the look changes, since the cost of one look says nothing about the other.
    pub fn start_again(&mut self) {
        self.governor.iter_mut().for_each(|governor| *governor = Governor::default());
    }

    pub fn follow(&mut self, clock: Clock, is_flying: bool) {
        self.rate = [clock.playing.then_some(clock.rate), is_flying.then_some(FLYING_RATE)]
            .into_iter()
            .flatten()
            .reduce(f64::max);
    }

    fn quality(&self) -> QualityLevel {
        self.governor.as_ref().filter(|_| self.rate.is_some()).map(Governor::quality).unwrap_or_default()
    }

    pub fn resolution(&self) -> f64 {
        self.quality().resolution()
    }

    /// The point filter for the frames after `frame`. A scene's own budget overrides the governor's.
    pub fn filter(&self, frame: &Frame) -> Filter {
        let within = self.quality().tolerance_px().filter(|_| frame.whole_points > FEW_POINTS);
        frame.stand.scene.budget.map(Filter::Points).or(within.map(Filter::Within)).unwrap_or_default()
    }

    /// Whether frames are still being drawn only to measure the machine.
    pub fn is_calibrating(&self) -> bool {
        self.trials > 0
    }

    /// Records what `frame` cost. Returns true if it was only a trial, and should be drawn again more cheaply.
    pub fn note(&mut self, frame: &Frame, cost: Cost) -> bool {
        self.costs_ms.push_back(cost.total().as_secs_f32() * 1e3);
        self.costs_ms.drain(..self.costs_ms.len().saturating_sub(COSTS_KEPT));
        // A frame that was requested before the filter changed says nothing about the new filter.
        let is_current = frame.request.filter == self.filter(frame);
        let (Some(governor), Some(rate)) = (&mut self.governor, self.rate) else {
            self.trials = 0;
            return false;
        };
        if self.trials > 0 {
            self.trials = if !is_current || governor.calibrate(cost, rate.recip()) { self.trials - 1 } else { 0 };
            return self.trials > 0;
        }
        if is_current {
            governor.note(cost, rate.recip());
        }
        false
    }

    /// Describes the points and resolution that `frame` has given up, if any.
    pub fn remark(&self, frame: &Frame) -> Option<String> {
        let (kept, whole) = (frame.point_count() as u64, frame.whole_points as u64);
        let points = (kept < whole).then(|| format!("{} of {} points", grouped(kept), grouped(whole)));
        let pixels = (self.resolution() < 1.0).then(|| format!("{:.0}% resolution", 100.0 * self.resolution()));
        points.into_iter().chain(pixels).reduce(|points, pixels| format!("{points} · {pixels}"))
    }
}
