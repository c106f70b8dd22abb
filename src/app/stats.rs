//! Statistics about a run's frames, kept in memory that does not grow with the length of the run.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use hdrhistogram::Histogram;
use serde::Serialize;

use crate::host::Stand;

/// The summary of a run that `--stats` writes. Scripts rely on these names.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Stats {
    pub adapter: String,
    /// The number of frames shown.
    pub frames: u64,
    /// The number of frames that were due and never shown.
    pub dropped: u64,
    /// The number of frames in which a plane was not ready and held a key.
    pub held: u64,
    /// The number of frames that were filtered or drawn with fewer pixels, to keep up or to stay within a budget.
    pub reduced: u64,
    /// The median number of points drawn in a frame.
    pub points: u64,
    /// The time to make a frame until the adapter has finished it, not counting any wait for the clock.
    pub frame_ms: Percentiles,
    /// The time that Multiplane's own code took over a frame, on the host and in handing it to the adapter.
    pub processor_ms: Percentiles,
    /// The mean of the part of that time that can be put down to each plane, summed over threads.
    pub planes: Vec<PlaneTime>,
    /// The time from an input until the first frame that shows it is presented. `None` if there was no input.
    pub input_ms: Option<Percentiles>,
    /// The time from a played control until its change is in the sound device's buffer. `None` if none was sent.
    pub control_ms: Option<Percentiles>,
    /// The number of MIDI and OSC messages that were malformed or came too fast.
    pub dropped_messages: u64,
    /// The number of times that a lost surface or device was made again.
    pub recoveries: u64,
}

/// The processor's mean time on one plane in a frame.
#[derive(Clone, Debug, Serialize)]
pub struct PlaneTime {
    pub name: String,
    pub processor_ms: f64,
}

/// The median, the 90th and 99th percentiles and the maximum of some durations, in milliseconds.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Percentiles {
    pub p50: f64,
    pub p90: f64,
    pub p99: f64,
    pub max: f64,
}

/// A histogram of durations in microseconds, accurate to four significant figures.
pub struct Times(Histogram<u64>);

fn histogram() -> Histogram<u64> {
    Histogram::new(4).expect("four figures are within what a histogram keeps")
}

impl Default for Times {
    fn default() -> Self {
        Self(histogram())
    }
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

/// The running totals from which [`Stats`] are made, updated as frames are shown.
#[derive(Default)]
pub struct Tally {
    costs: Times,
    processor_times: Times,
    /// The stand of the latest frame, the number of frames that it has had, and the total time on each of its planes.
    planes: Option<(Arc<Stand>, u32, Vec<Duration>)>,
    pub latencies: Times,
    /// A histogram of point counts. Each key is a count cut to its top 16 significant bits, and its value is the first
    /// count that fell there and the number of frames that did.
    points: BTreeMap<u64, (u64, u64)>,
    held: u64,
    pub dropped: u64,
    pub reduced: u64,
    pub recoveries: u64,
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

    /// Records the processor's time on a frame, and takes what has been counted for each plane of its `stand`.
    pub fn record_processor(&mut self, time: Duration, stand: &Arc<Stand>) {
        self.processor_times.record(time);
        let known = self.planes.take().filter(|(own, ..)| Arc::ptr_eq(own, stand));
        let (_, frames, totals) =
            self.planes.insert(known.unwrap_or_else(|| (stand.clone(), 0, vec![Duration::ZERO; stand.meters.len()])));
        *frames += 1;
        totals.iter_mut().zip(&stand.meters).for_each(|(total, meter)| *total += meter.take());
    }

    fn plane_times(&self) -> Vec<PlaneTime> {
        let Some((stand, frames, totals)) = &self.planes else { return Vec::new() };
        let means = totals.iter().map(|&total| (total / *frames).as_micros() as f64 / 1e3);
        stand
            .scene
            .planes
            .iter()
            .zip(means)
            .map(|(plane, processor_ms)| PlaneTime { name: plane.name.clone(), processor_ms })
            .collect()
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
            processor_ms: self.processor_times.percentiles(),
            planes: self.plane_times(),
            control_ms: None,
            dropped_messages: 0,
            recoveries: self.recoveries,
        }
    }
}

/// Formats a number with commas between the thousands, as in 28,000.
pub fn grouped(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}
