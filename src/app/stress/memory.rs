//! Watching how much memory the process has.

use std::sync::mpsc;
use std::thread::JoinHandle;
use std::time::Duration;

const LOOK_EVERY: Duration = Duration::from_millis(10);

/// Resident memory, in megabytes. On a software adapter that includes the adapter's.
pub fn resident_mb() -> f64 {
    memory_stats::memory_stats().map_or(0.0, |stats| (stats.physical_mem as f64 / 1e5).round() / 10.0)
}

/// A thread that tracks the peak of resident memory from the time that it is started.
pub struct Peak(mpsc::Sender<()>, JoinHandle<f64>);

impl Peak {
    pub fn start() -> Self {
        let (stop, stopped) = mpsc::channel();
        let watch = move || {
            let mut peak = resident_mb();
            while stopped.recv_timeout(LOOK_EVERY) == Err(mpsc::RecvTimeoutError::Timeout) {
                peak = peak.max(resident_mb());
            }
            peak
        };
        Self(stop, std::thread::spawn(watch))
    }

    pub fn megabytes(self) -> f64 {
        drop(self.0);
        self.1.join().unwrap_or_default().max(resident_mb())
    }
}
