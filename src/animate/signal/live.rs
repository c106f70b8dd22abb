//! The samples of a live signal, which a capture thread adds to while the host reads them.

use crate::cel::error::Report;

use super::ScanPoint;
use std::collections::VecDeque;
use std::path::Path;
use std::sync::Arc;
use std::sync::MutexGuard;
use std::sync::PoisonError;
use std::time::Duration;

use std::sync::Mutex;

use std::time::Instant;

/// The latest samples of a live signal.
#[derive(Default)]
pub struct LiveSamples {
    pub samples: VecDeque<ScanPoint>,
    pub rate: f64,
    pub is_mono: bool,
    /// Whether the samples have colours of their own.
    pub is_coloured: bool,
    /// When samples last arrived.
    pub at: Option<Instant>,
    /// A problem with the input that has not yet been reported.
    pub warning: Option<Report>,
}

/// The shared buffer of a live signal. Its input keeps listening until it is dropped.
#[derive(Default)]
pub struct LiveSignal(Mutex<LiveSamples>);

impl std::fmt::Debug for LiveSignal {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("live")
    }
}
impl LiveSignal {
    pub fn samples(&self) -> MutexGuard<'_, LiveSamples> {
        let mut latest = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if latest.at.is_some_and(|at| at.elapsed() > Self::STALE) {
            latest.samples.clear();
        }
        latest
    }

    /// The picture goes dark when nothing has come for this long.
    pub const STALE: Duration = Duration::from_millis(400);
}

/// A source of live samples, such as a sound input.
pub trait LiveInput: std::fmt::Debug + Send + Sync {
    /// The name by which messages refer to the input.
    fn name(&self) -> &'static Path;

    /// Starts listening, until the signal is dropped.
    fn start(&self) -> Arc<LiveSignal>;
}
