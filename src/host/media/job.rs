//! All that a medium works with while it makes one plane's cel.

use std::sync::Arc;

use std::time::Instant;

use super::PlaneState;
use crate::cel::drawing::Cel;
use crate::cel::error::Result;
use crate::disk::{Asset, AssetFeed, AssetKey, Device, WorkLog};
use crate::host::cue::Cue;
use crate::host::{Frame, WaitPolicy};
use crate::scene::Scene;

/// The inputs and state for making one plane's cel at one instant.
pub struct PlaneJob<'a> {
    pub scene: &'a Scene,
    pub cue: &'a Cue,
    pub state: &'a mut PlaneState,
    pub feed: &'a mut AssetFeed,
    /// The frame so far, in which faults and shortcuts are noted.
    pub frame: &'a mut Frame,
    pub log: &'a WorkLog,
}

impl PlaneJob<'_> {
    /// Gets an asset, after as much waiting as the request allows. A frame that has to go without it is rough.
    pub async fn ask(&mut self, asset_key: AssetKey) -> Result<Option<Asset>> {
        let asset = match self.frame.request.wait_policy {
            WaitPolicy::None => self.feed.assets.get(asset_key),
            _ => Some(self.feed.wait_for(asset_key).await?),
        };
        self.frame.rough |= asset.is_none();
        Ok(asset)
    }

    /// Counts the plane as held and returns its last cel. If `asset` has failed, its error is noted in the frame.
    pub fn hold(&mut self, asset: Option<Asset>) -> Arc<Cel> {
        if let Some(Asset::Failed(error)) = asset {
            self.frame.fault = Some(error);
        }
        self.frame.held += 1;
        self.state.last.clone()
    }

    /// How long the plane's art has been running.
    pub fn seconds(&self) -> f64 {
        self.scene.planes[self.cue.plane].frames_into(self.cue.moment.key(), self.cue.frame) / self.scene.fps
    }

    /// Counts the time since `started` as the host's own work.
    pub fn log_work(&mut self, work: &'static str, started: Instant) {
        self.frame.count_work(self.cue.plane, self.log.note(Device::Host, work, self.cue.plane as u64, started));
    }
}
