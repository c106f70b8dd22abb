//! The disk controller: loads and prepares what the host will want, most urgent first.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Instant;

use tokio::sync::watch;
use tokio::task::{AbortHandle, JoinSet};

use super::asset::Asset;
use super::asset_key::AssetKey;
use super::cache::Recipes;
use super::drive::Disk;
use super::log::Device;
use super::setup::Setup;
use super::shelf::{SharedShelf, Shelf};
use crate::scene::Scene;

/// One job can wait on the disk while another computes; more would take cores from the display.
const JOBS_AT_ONCE: usize = 2;

pub struct DiskController<D> {
    pub scene: Arc<Scene>,
    pub disk: D,
    pub shelf: SharedShelf,
    pub setup: Setup,
    /// Tells the host that the shelf has something new.
    pub arrived: watch::Sender<()>,
}

impl<D: Disk> DiskController<D> {
    /// Runs until the host hangs up.
    pub async fn run(self, mut asset_keys: watch::Receiver<Vec<AssetKey>>) {
        let mut jobs: JoinSet<(AssetKey, Asset)> = JoinSet::new();
        let (mut running, mut recipes) = (HashMap::<AssetKey, AbortHandle>::new(), Recipes::default());
        loop {
            let keys_now = asset_keys.borrow_and_update().clone();
            let mut has_found = false;
            let evicted = {
                let mut shelf = self.shelf.lock();
                let (mut wanted, mut due) = (HashSet::new(), Vec::new());
                keys_now.iter().for_each(|&asset_key| self.plan(asset_key, &shelf, &mut wanted, &mut due));
                running.extract_if(|asset_key, _| !wanted.contains(asset_key)).for_each(|(_, job)| job.abort());
                for asset_key in due {
                    let shared_cache = self
                        .setup
                        .shared_cache
                        .clone()
                        .map(|shared_cache| (shared_cache, recipes.of(&self.scene, asset_key)));
                    if let Some(asset) =
                        shared_cache.as_ref().and_then(|(shared_cache, recipe)| shared_cache.get(*recipe))
                    {
                        shelf.put(asset_key, asset);
                        self.arrived.send_replace(());
                        has_found = true;
                    } else if running.len() < JOBS_AT_ONCE
                        && !running.keys().any(|&other| self.must_follow(asset_key, other))
                        && let Some(needs) =
                            asset_key.needs(&self.scene).into_iter().map(|need| shelf.get(need)).collect()
                    {
                        let filling =
                            asset_key.fill(self.scene.clone(), self.disk.clone(), needs, self.setup.is_ranked);
                        let (log, (work, number)) = (self.setup.log.clone(), asset_key.work());
                        let filling = async move {
                            let (started, asset) = (Instant::now(), filling.await);
                            log.note(Device::Disk, work, number as u64, started);
                            asset
                        };
                        let job = match shared_cache {
                            Some((shared_cache, recipe)) => jobs
                                .spawn(async move { (asset_key, shared_cache.fill(recipe, asset_key, filling).await) }),
                            None => jobs.spawn(async move { (asset_key, filling.await) }),
                        };
                        running.insert(asset_key, job);
                    }
                }
                shelf.trim(&wanted, self.setup.cache)
            };
            // Freeing a large drawing takes a while, so it waits until the shelf is let go.
            drop(evicted);
            // Seeds take one step at a time, and the next may now be due.
            if has_found {
                continue;
            }
            tokio::select! {
                open = asset_keys.changed() => if open.is_err() { return },
                Some(finished) = jobs.join_next() => if let Ok((asset_key, asset)) = finished {
                    running.remove(&asset_key);
                    self.shelf.lock().put(asset_key, asset);
                    self.arrived.send_replace(());
                },
            }
        }
    }

    /// Whether `asset_key` cannot start while `running` does. The pictures of an animated file are decoded in turn.
    fn must_follow(&self, asset_key: AssetKey, running: AssetKey) -> bool {
        match (asset_key, running) {
            (AssetKey::Painting { art, .. }, AssetKey::Painting { art: other, .. }) if art == other => {
                asset_key == running
                    || self.scene.art[art].pictures.as_ref().is_some_and(|pictures| pictures.files.len() == 1)
            }
            _ => asset_key == running,
        }
    }

    /// Marks `asset_key` as wanted. If it is yet to be made, adds it to `due` after what it needs.
    fn plan(&self, asset_key: AssetKey, shelf: &Shelf, wanted: &mut HashSet<AssetKey>, due: &mut Vec<AssetKey>) {
        if let AssetKey::Opaquing { .. } = asset_key {
            // Seeds come down from any number of keys back. Only the next step from what is known is taken.
            let line = std::iter::successors(Some(asset_key), |asset_key| asset_key.inherits_from(&self.scene));
            match line.take_while(|&asset_key| !shelf.has(asset_key)).last() {
                None => return wanted.extend([asset_key]),
                Some(next) if next != asset_key => return self.plan(next, shelf, wanted, due),
                Some(_) => {}
            }
        }
        if wanted.insert(asset_key) {
            asset_key.needs(&self.scene).into_iter().for_each(|need| self.plan(need, shelf, wanted, due));
            due.extend((!shelf.has(asset_key)).then_some(asset_key));
        }
    }
}
