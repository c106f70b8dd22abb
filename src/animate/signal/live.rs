//! The samples of a live signal, which a capture thread adds to while the host reads them.

use crate::cel::error::Report;

use glam::Vec3;

use std::collections::VecDeque;

use std::sync::Mutex;

use std::time::Instant;

/// The latest samples.
#[derive(Default)]
pub struct LiveSamples {
    pub samples: VecDeque<Vec3>,
    pub rate: f64,
    pub is_mono: bool,
    pub at: Option<Instant>,
    /// What has gone wrong, and is yet to be passed on.
    pub news: Option<Report>,
}

/// It listens until it is dropped.
#[derive(Default)]
pub struct LiveSignal(pub Mutex<LiveSamples>);

impl std::fmt::Debug for LiveSignal {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("live")
    }
}
