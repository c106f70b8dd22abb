//! The host's end of the disk controller, through which the host asks for assets and waits for them.

use std::sync::Arc;

use tokio::runtime::Handle;
use tokio::sync::watch;

use super::cache::SceneAssets;
use super::{Asset, AssetCache, AssetKey, Disk, DiskController, Setup};
use crate::cel::error::{Error, Report, Result};
use crate::scene::Scene;

/// A handle to a running disk controller for one scene. The controller stops when the handle is dropped.
pub struct AssetFeed {
    pub assets: SceneAssets,
    /// The assets that are wanted, most urgent first. Each list takes the place of the one before.
    pub wanted: watch::Sender<Vec<AssetKey>>,
    arrived: watch::Receiver<()>,
    /// Passes a warning on to the user.
    pub warn: Box<dyn Fn(Report) + Send + Sync>,
}

impl AssetFeed {
    pub fn start(runtime: &Handle, scene: Arc<Scene>, disk: impl Disk, setup: Setup) -> Self {
        let cache = setup.shared_cache.clone().unwrap_or_else(|| AssetCache::for_one_scene(setup.cache));
        let (assets, own_disk) = (SceneAssets::new(scene, cache), disk.clone());
        let ((wanted, requests), (announcer, arrived)) = (watch::channel(Vec::new()), watch::channel(()));
        runtime.spawn(DiskController { assets: assets.clone(), disk, setup, arrived: announcer }.run(requests));
        Self { assets, wanted, arrived, warn: Box::new(move |warning| own_disk.warn(warning)) }
    }

    /// Waits until an asset that is wanted has been made.
    pub async fn wait_for(&mut self, asset_key: AssetKey) -> Result<Asset> {
        loop {
            if let Some(asset) = self.assets.get(asset_key) {
                return Ok(asset);
            }
            self.arrived.changed().await.map_err(|_| stopped())?;
        }
    }
}

/// The error that one stage of playback gives when the stage that it talks to has stopped.
pub fn stopped() -> Error {
    Error::Device("playback has stopped".into())
}
