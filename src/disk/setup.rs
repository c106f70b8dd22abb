//! The settings that the disk controller and the host are started with.

use std::time::Duration;

use super::WorkLog;
use super::cache::CacheBudget;

/// How the devices work.
#[derive(Clone, Debug, Default)]
pub struct Setup {
    pub cache: CacheBudget,
    /// Whether drawings are made ready for filtering as they load. If not, the first filtered frame waits for that.
    pub is_ranked: bool,
    /// Added to the host's work on each frame, to simulate a slow one.
    pub host_delay: Duration,
    pub log: WorkLog,
    /// Shared with the devices of earlier and later versions of the scene.
    pub shared_cache: Option<super::cache::AssetCache>,
}
