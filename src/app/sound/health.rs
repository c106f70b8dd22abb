//! Telling whether a sound device's error is temporary or means that the device is lost.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::{Duration, Instant};

use cpal::ErrorKind;

/// A device counts as lost if its stream has not run for this long after an error.
const PATIENCE: Duration = Duration::from_secs(1);

/// A record of whether a stream is working. The stream's callbacks share it, so none of its methods blocks.
pub struct Health {
    epoch: Instant,
    /// The time of the first error since the stream last ran, in milliseconds after `epoch`, or 0 if there is none.
    failing_since: AtomicU64,
    is_gone: AtomicBool,
    /// Whether the stream must not follow the system to another device.
    is_pinned: bool,
}

impl Health {
    pub fn new(is_pinned: bool) -> Self {
        Self { epoch: Instant::now(), failing_since: 0.into(), is_gone: false.into(), is_pinned }
    }

    pub fn note_running(&self) {
        self.failing_since.store(0, Ordering::Relaxed);
    }

    pub fn note_gone(&self) {
        self.is_gone.store(true, Ordering::Relaxed);
    }

    pub fn note_error(&self, kind: ErrorKind) {
        match kind {
            ErrorKind::DeviceChanged if self.is_pinned => self.note_gone(),
            ErrorKind::DeviceNotAvailable | ErrorKind::StreamInvalidated | ErrorKind::HostUnavailable => {
                self.note_gone()
            }
            ErrorKind::DeviceChanged | ErrorKind::RealtimeDenied => {}
            // ALSA's PulseAudio plugin gives the same error when it is slow to start as when its server has died.
            _ => {
                let now = (self.epoch.elapsed().as_millis() as u64).max(1);
                let _ = self.failing_since.compare_exchange(0, now, Ordering::Relaxed, Ordering::Relaxed);
            }
        }
    }

    /// Whether the device has been unplugged, or has failed for good, by the time `now`.
    pub fn is_lost(&self, now: Instant) -> bool {
        let since = self.failing_since.load(Ordering::Relaxed);
        self.is_gone.load(Ordering::Relaxed) || since > 0 && now > self.epoch + Duration::from_millis(since) + PATIENCE
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_error_is_a_loss_only_if_the_stream_does_not_run_again() {
        let (health, later) = (Health::new(false), Instant::now() + 3600 * PATIENCE);
        health.note_error(ErrorKind::BackendError);
        assert!(!health.is_lost(health.epoch + PATIENCE / 2) && health.is_lost(later));
        health.note_running();
        assert!(!health.is_lost(later));
        health.note_error(ErrorKind::StreamInvalidated);
        assert!(health.is_lost(health.epoch));
    }

    #[test]
    fn only_a_pinned_stream_is_lost_when_the_system_moves_it() {
        for is_pinned in [false, true] {
            let health = Health::new(is_pinned);
            health.note_error(ErrorKind::DeviceChanged);
            health.note_running();
            assert_eq!(health.is_lost(Instant::now()), is_pinned);
        }
    }
}
