//! The figures of a run, in memory that does not grow with its length.

use std::time::Duration;

use hdrhistogram::Histogram;
use serde::Serialize;

/// What `--stats` writes. Scripts rely on these names.
#[derive(Clone, Debug, Serialize)]
pub struct Stats {
    pub adapter: String,
    /// Frames shown.
    pub frames: u64,
    /// Frames that were due and never shown.
    pub dropped: u64,
    /// Frames in which a plane was not ready and held a key.
    pub held: u64,
    /// Drawn in the median frame.
    pub points: u64,
    /// A frame's cost up to the adapter's finishing it, without waiting for the clock.
    pub frame_ms: Percentiles,
    /// From a push of the controls to the presenting of the first frame that shows it; `None` with no push.
    pub input_ms: Option<Percentiles>,
    /// Times that a lost surface or device was made again.
    pub recoveries: u64,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Percentiles {
    pub p50: f64,
    pub p99: f64,
    pub max: f64,
}

/// Durations, to four figures.
pub struct Times(Histogram<u64>);

fn histogram() -> Histogram<u64> {
    Histogram::new(4).expect("four figures are within what a histogram keeps")
}

impl Times {
    pub fn record(&mut self, time: Duration) {
        // The histogram grows to fit any value.
        let _ = self.0.record(time.as_micros() as u64);
    }

    pub fn percentiles(&self) -> Percentiles {
        let [p50, p99, max] = [0.5, 0.99, 1.0].map(|share| self.0.value_at_quantile(share) as f64 / 1e3);
        Percentiles { p50, p99, max }
    }
}

/// Counts frames as they are shown.
pub struct Tally {
    costs: Times,
    pub latencies: Times,
    points: Histogram<u64>,
    held: u64,
    pub dropped: u64,
    pub recoveries: u64,
}

impl Default for Tally {
    fn default() -> Self {
        Self {
            costs: Times(histogram()),
            latencies: Times(histogram()),
            points: histogram(),
            held: 0,
            dropped: 0,
            recoveries: 0,
        }
    }
}

impl Tally {
    pub fn frames(&self) -> u64 {
        self.points.len()
    }

    pub fn record(&mut self, cost: Duration, points: usize, held: bool) {
        self.costs.record(cost);
        let _ = self.points.record(points as u64);
        self.held += u64::from(held);
    }

    pub fn stats(&self, adapter: String) -> Stats {
        let points = self.points.lowest_equivalent(self.points.value_at_quantile(0.5));
        let (frames, frame_ms) = (self.frames(), self.costs.percentiles());
        let input_ms = (!self.latencies.0.is_empty()).then(|| self.latencies.percentiles());
        Stats {
            adapter,
            frames,
            input_ms,
            dropped: self.dropped,
            held: self.held,
            points,
            frame_ms,
            recoveries: self.recoveries,
        }
    }
}
