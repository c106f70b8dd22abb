//! The figures of a run, in memory that does not grow with its length.

use std::collections::BTreeMap;
use std::time::Duration;

use hdrhistogram::Histogram;
use serde::Serialize;

/// What `--stats` writes. Scripts rely on these names.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Stats {
    pub adapter: String,
    /// Frames shown.
    pub frames: u64,
    /// Frames that were due and never shown.
    pub dropped: u64,
    /// Frames in which a plane was not ready and held a key.
    pub held: u64,
    /// Frames that were filtered or drawn with fewer pixels, to keep up or to keep a budget.
    pub reduced: u64,
    /// Drawn in the median frame.
    pub points: u64,
    /// A frame's cost up to the adapter's finishing it, without waiting for the clock.
    pub frame_ms: Percentiles,
    /// From a push of the controls to the presenting of the first frame that shows it; `None` with no push.
    pub input_ms: Option<Percentiles>,
    /// Times that a lost surface or device was made again.
    pub recoveries: u64,
}

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Percentiles {
    pub p50: f64,
    pub p90: f64,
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
        let [p50, p90, p99, max] = [0.5, 0.9, 0.99, 1.0].map(|share| self.0.value_at_quantile(share) as f64 / 1e3);
        Percentiles { p50, p90, p99, max }
    }
}

/// Counts frames as they are shown.
pub struct Tally {
    costs: Times,
    pub latencies: Times,
    /// Each count of points, to its first 16 bits, with a count that it stands for and how often it came.
    points: BTreeMap<u64, (u64, u64)>,
    held: u64,
    pub dropped: u64,
    pub reduced: u64,
    pub recoveries: u64,
}

impl Default for Tally {
    fn default() -> Self {
        Self {
            costs: Times(histogram()),
            latencies: Times(histogram()),
            points: BTreeMap::new(),
            held: 0,
            dropped: 0,
            reduced: 0,
            recoveries: 0,
        }
    }
}

impl Tally {
    pub fn frames(&self) -> u64 {
        self.costs.0.len()
    }

    pub fn record(&mut self, cost: Duration, points: usize, held: bool) {
        self.costs.record(cost);
        let points = points as u64;
        let spare_bits = 48 - points.leading_zeros().min(48);
        self.points.entry(points >> spare_bits << spare_bits).or_insert((points, 0)).1 += 1;
        self.held += u64::from(held);
    }

    pub fn stats(&self, adapter: String) -> Stats {
        let mut before = 0;
        let median = self.points.values().find(|(_, frames)| {
            before += frames;
            2 * before >= self.frames()
        });
        let points = median.map_or(0, |(points, _)| *points);
        let (frames, frame_ms) = (self.frames(), self.costs.percentiles());
        let input_ms = (!self.latencies.0.is_empty()).then(|| self.latencies.percentiles());
        Stats {
            adapter,
            frames,
            input_ms,
            dropped: self.dropped,
            reduced: self.reduced,
            held: self.held,
            points,
            frame_ms,
            recoveries: self.recoveries,
        }
    }
}

/// As in 28,000.
pub fn grouped(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}
