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
    pub stocked: watch::Sender<()>,
}

impl<D: Disk> DiskController<D> {
    /// Runs until the host hangs up.
    pub async fn run(self, mut orders: watch::Receiver<Vec<AssetKey>>) {
        let mut jobs: JoinSet<(AssetKey, Asset)> = JoinSet::new();
        let (mut running, mut recipes) = (HashMap::<AssetKey, AbortHandle>::new(), Recipes::default());
        loop {
            let orders_now = orders.borrow_and_update().clone();
            let mut has_found = false;
            let evicted = {
                let mut shelf = self.shelf.lock();
                let (mut wanted, mut due) = (HashSet::new(), Vec::new());
                orders_now.iter().for_each(|&order| self.plan(order, &shelf, &mut wanted, &mut due));
                running.extract_if(|order, _| !wanted.contains(order)).for_each(|(_, job)| job.abort());
                for order in due {
                    let morgue = self.setup.morgue.clone().map(|morgue| (morgue, recipes.of(&self.scene, order)));
                    if let Some(stock) = morgue.as_ref().and_then(|(morgue, recipe)| morgue.get(*recipe)) {
                        shelf.put(order, stock);
                        self.stocked.send_replace(());
                        has_found = true;
                    } else if running.len() < JOBS_AT_ONCE
                        && !running.keys().any(|&other| self.must_follow(order, other))
                        && let Some(needs) = order.needs(&self.scene).into_iter().map(|need| shelf.get(need)).collect()
                    {
                        let filling = order.fill(self.scene.clone(), self.disk.clone(), needs, self.setup.is_ranked);
                        let (log, (work, number)) = (self.setup.log.clone(), order.work());
                        let filling = async move {
                            let (started, stock) = (Instant::now(), filling.await);
                            log.note(Device::Disk, work, number as u64, started);
                            stock
                        };
                        let job = match morgue {
                            Some((morgue, recipe)) => {
                                jobs.spawn(async move { (order, morgue.fill(recipe, order, filling).await) })
                            }
                            None => jobs.spawn(async move { (order, filling.await) }),
                        };
                        running.insert(order, job);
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
                open = orders.changed() => if open.is_err() { return },
                Some(finished) = jobs.join_next() => if let Ok((order, stock)) = finished {
                    running.remove(&order);
                    self.shelf.lock().put(order, stock);
                    self.stocked.send_replace(());
                },
            }
        }
    }

    /// Whether `order` cannot start while `running` does. The pictures of an animated file are decoded in turn.
    fn must_follow(&self, order: AssetKey, running: AssetKey) -> bool {
        match (order, running) {
            (AssetKey::Painting { art, .. }, AssetKey::Painting { art: other, .. }) if art == other => {
                order == running
                    || self.scene.art[art].pictures.as_ref().is_some_and(|pictures| pictures.files.len() == 1)
            }
            _ => order == running,
        }
    }

    /// Marks `order` as wanted. If it is yet to be made, adds it to `due` after what it needs.
    fn plan(&self, order: AssetKey, shelf: &Shelf, wanted: &mut HashSet<AssetKey>, due: &mut Vec<AssetKey>) {
        if let AssetKey::Opaquing { .. } = order {
            // Seeds come down from any number of keys back. Only the next step from what is known is taken.
            let line = std::iter::successors(Some(order), |order| order.forebear(&self.scene));
            match line.take_while(|&order| !shelf.has(order)).last() {
                None => return wanted.extend([order]),
                Some(next) if next != order => return self.plan(next, shelf, wanted, due),
                Some(_) => {}
            }
        }
        if wanted.insert(order) {
            order.needs(&self.scene).into_iter().for_each(|need| self.plan(need, shelf, wanted, due));
            due.extend((!shelf.has(order)).then_some(order));
        }
    }
}
