//! The settings that the disk controller and the host are started with.

use std::time::Duration;

use super::WorkLog;
use super::cache::CacheBudget;

/// The settings for starting the disk controller and the host.
#[derive(Clone, Debug, Default)]
pub struct Setup {
    pub cache: CacheBudget,
    /// Whether points are ranked for the point budget as assets are made. If not, the first frame that is simplified
    /// waits for the ranking.
    pub is_ranked: bool,
    /// A delay that is added to the host's work on each frame, to simulate a slow host.
    pub host_delay: Duration,
    pub log: WorkLog,
    /// A cache to share with earlier and later versions of the scene, in place of a new one with the budget `cache`.
    pub shared_cache: Option<super::cache::AssetCache>,
}
