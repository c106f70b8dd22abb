//! The disk controller's task, which schedules the jobs that make the assets that the host wants, most urgent first.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::time::Instant;

use tokio::sync::watch;
use tokio::task::{AbortHandle, JoinSet};

use super::asset::Asset;
use super::asset_key::AssetKey;
use super::cache::{SceneAssets, Slot};
use super::drive::Disk;
use super::log::Device;
use super::setup::Setup;

/// One job can wait on the disk while another computes; more would take cores from the display.
const JOBS_AT_ONCE: usize = 2;

/// The task that makes one scene's assets as the host asks for them.
pub struct DiskController<D> {
    pub assets: SceneAssets,
    pub disk: D,
    pub setup: Setup,
    /// Tells the host that the cache may have something new.
    pub arrived: watch::Sender<()>,
}

/// The slots of the assets that the host wants. Holding them keeps those assets in the cache.
type HeldSlots = HashMap<AssetKey, Arc<Slot>>;

impl<D: Disk> DiskController<D> {
    /// Makes the assets on the latest list of `requests`, until the host closes that channel.
    pub async fn run(self, mut requests: watch::Receiver<Vec<AssetKey>>) {
        let (mut jobs, mut running) = (JoinSet::new(), HashMap::<AssetKey, AbortHandle>::new());
        let (scene, mut held, mut due) = (&self.assets.scene, HeldSlots::new(), VecDeque::new());
        // Planning takes time for every asset that is wanted, so it is not done again after every job.
        let mut is_plan_stale = true;
        loop {
            if is_plan_stale {
                let (latest, held_before) = (requests.borrow_and_update().clone(), std::mem::take(&mut held));
                due.clear();
                latest.into_iter().for_each(|asset_key| self.plan(asset_key, &mut held, &mut due));
                drop(held_before);
                running.extract_if(|asset_key, _| !held.contains_key(asset_key)).for_each(|(_, job)| job.abort());
            }
            self.arrived.send_replace(());
            for &asset_key in &due {
                if running.len() == JOBS_AT_ONCE {
                    break;
                }
                if !running.keys().any(|&other| self.must_follow(asset_key, other))
                    && let Some(needs) = asset_key.needs(scene).into_iter().map(|need| self.assets.get(need)).collect()
                {
                    running.insert(asset_key, jobs.spawn(self.job(asset_key, needs)));
                }
            }
            self.assets.trim();
            is_plan_stale = tokio::select! {
                open = requests.changed() => if open.is_ok() { true } else { return },
                Some(finished) = jobs.join_next() => finished.is_ok_and(|asset_key| {
                    running.remove(&asset_key);
                    due.iter().position(|&own| own == asset_key).and_then(|index| due.remove(index));
                    // Only the earliest missing opaquing is planned, so the next may now be due.
                    matches!(asset_key, AssetKey::Opaquing { .. })
                }) || due.is_empty(),
            };
        }
    }

    /// Makes one asset from those that it `needs`, and logs the work.
    fn job(&self, asset_key: AssetKey, needs: Vec<Asset>) -> impl Future<Output = AssetKey> + use<D> {
        let making = asset_key.make(self.assets.scene.clone(), self.disk.clone(), needs, self.setup.is_ranked);
        let (log, (work, number)) = (self.setup.log.clone(), asset_key.work());
        let filling = self.assets.clone().fill(asset_key, async move {
            let (started, asset) = (Instant::now(), making.await);
            log.note(Device::Disk, work, number as u64, started);
            asset
        });
        async move {
            filling.await;
            asset_key
        }
    }

    /// Whether `asset_key` must wait for the job `running`. The pictures of an animated file are decoded in turn.
    fn must_follow(&self, asset_key: AssetKey, running: AssetKey) -> bool {
        match (asset_key, running) {
            (AssetKey::Painting { art, .. }, AssetKey::Painting { art: other, .. }) if art == other => {
                asset_key == running
                    || self.assets.scene.art[art].pictures().is_some_and(|pictures| pictures.files.len() == 1)
            }
            _ => asset_key == running,
        }
    }

    /// Holds an asset's slot. If the asset is yet to be made, adds it to `due` after what it needs.
    fn plan(&self, asset_key: AssetKey, held: &mut HeldSlots, due: &mut VecDeque<AssetKey>) {
        let scene = &self.assets.scene;
        if held.contains_key(&asset_key) {
            return;
        }
        let is_opaquing = matches!(asset_key, AssetKey::Opaquing { .. });
        if is_opaquing {
            // Seeds may be inherited from any number of keys back, so plan only the earliest opaquing that is missing.
            let ancestry = std::iter::successors(Some(asset_key), |asset_key| asset_key.inherits_from(scene));
            let next = ancestry.take_while(|&asset_key| !self.assets.has(asset_key)).last();
            if let Some(next) = next.filter(|&next| next != asset_key) {
                return self.plan(next, held, due);
            }
        }
        let is_made = held.entry(asset_key).or_insert(self.assets.slot(asset_key)).get().is_some();
        if !(is_opaquing && is_made) {
            asset_key.needs(scene).into_iter().for_each(|need| self.plan(need, held, due));
        }
        due.extend((!is_made).then_some(asset_key));
    }
}
