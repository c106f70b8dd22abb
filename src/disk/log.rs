//! A log of the work that each stage of playback did, and when, for the timeline and the stress test.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// How long a span stays in the log, unless it is taken out first.
const KEPT: Duration = Duration::from_secs(4);
const MAX_SPANS: usize = 1 << 16;

/// One of the three stages of playback: the disk controller, the host or the display processor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Device {
    Disk,
    Host,
    Display,
}

impl Device {
    pub const ALL: [Self; 3] = [Self::Disk, Self::Host, Self::Display];

    pub fn name(self) -> &'static str {
        match self {
            Self::Disk => "disk",
            Self::Host => "host",
            Self::Display => "display",
        }
    }
}

/// One piece of work by one device, with the times at which it started and ended.
#[derive(Clone, Copy, Debug)]
pub struct WorkSpan {
    pub device: Device,
    pub work: &'static str,
    /// The index of the art that was read, or else of the plane or the frame that was worked on.
    pub number: u64,
    pub start: Instant,
    pub end: Instant,
}

/// A log of the latest spans of work, in the order in which they ended. Clones share the same log.
#[derive(Clone, Debug, Default)]
pub struct WorkLog(Arc<Mutex<VecDeque<WorkSpan>>>);

impl WorkLog {
    pub fn spans(&self) -> MutexGuard<'_, VecDeque<WorkSpan>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Notes work that ends now, and returns how long it took.
    pub fn note(&self, device: Device, work: &'static str, number: u64, start: Instant) -> Duration {
        let mut spans = self.spans();
        let end = Instant::now();
        while spans.len() >= MAX_SPANS || spans.front().is_some_and(|old| old.end + KEPT < end) {
            spans.pop_front();
        }
        spans.push_back(WorkSpan { device, work, number, start, end });
        end - start
    }
}
