//! The asset cache, which evicts the least recently used assets first.
//!
//! Each asset has a [`Slot`]. Whoever is making an asset, or will soon need it, holds on to its slot, and a slot that
//! is held is neither counted nor evicted. So the budget is for spare assets alone, and a frame's own assets always
//! fit.

use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use tokio::sync::{OnceCell, Semaphore};

use super::content_hash::ContentHashes;
use super::{Asset, AssetKey};
use crate::cel::error::Error;
use crate::scene::Scene;

/// The limits on the spare assets that are kept in case they are wanted again, beyond what the coming frames need.
#[derive(Clone, Copy, Debug)]
pub struct CacheBudget {
    pub bytes: usize,
    /// The limit on their number, without which a long film of small keys would grow in memory for minutes on end.
    pub items: usize,
}

impl Default for CacheBudget {
    fn default() -> Self {
        Self { bytes: 256 << 20, items: 256 }
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The cache's place for one asset, which is empty until the asset has been made.
#[derive(Debug, Default)]
pub struct Slot {
    /// The asset, and the bytes that it takes.
    made: OnceCell<(Asset, usize)>,
    last_use: AtomicU64,
}

impl Slot {
    fn note_use(&self) {
        static USES: AtomicU64 = AtomicU64::new(0);
        self.last_use.store(USES.fetch_add(1, Ordering::Relaxed), Ordering::Relaxed);
    }

    /// The asset if it has been made, which counts as a use.
    pub fn get(&self) -> Option<Asset> {
        self.note_use();
        self.made.get().map(|(asset, _)| asset.clone())
    }
}

/// The store of the assets that have been made. Clones share the same store.
#[derive(Clone, Debug)]
pub struct AssetCache {
    slots: Arc<Mutex<HashMap<u64, Arc<Slot>>>>,
    budget: CacheBudget,
    /// The permit to match two drawings, which only a cache for editing has. A match cannot be stopped, and a drag
    /// calls for a new one with every move, so matches run one at a time.
    matching: Option<Arc<Semaphore>>,
}

impl AssetCache {
    /// A cache for a single scene, in which an asset is known by its key.
    pub fn for_one_scene(budget: CacheBudget) -> Self {
        Self { slots: Arc::default(), budget, matching: None }
    }

    /// A cache for every version of a scene that is being edited, in which an asset is known by its content hash.
    pub fn for_editing() -> Self {
        let budget = CacheBudget { bytes: 384 << 20, items: 2048 };
        Self { matching: Some(Semaphore::new(1).into()), ..Self::for_one_scene(budget) }
    }

    /// Removes and returns the spare assets that do not fit the budget. The caller frees them, since that can be slow.
    fn evict(&self) -> Vec<Arc<Slot>> {
        let mut slots = lock(&self.slots);
        let is_spare = |slot: &Arc<Slot>| Arc::strong_count(slot) == 1;
        slots.retain(|_, slot| !is_spare(slot) || slot.made.initialized());
        let entry = |(&id, slot): (&u64, &Arc<Slot>)| {
            let (asset, bytes) = slot.made.get().filter(|_| is_spare(slot))?;
            // Remaking an opaquing or a checkpoint means redoing all those before it, so only their bytes count.
            Some((
                slot.last_use.load(Ordering::Relaxed),
                id,
                *bytes,
                !matches!(asset, Asset::Opaquing(_) | Asset::Checkpoint(_)),
            ))
        };
        let mut spare = Vec::from_iter(slots.iter().filter_map(entry));
        spare.sort_unstable();
        let (mut bytes, mut items, mut evicted) = (0, 0, Vec::new());
        for (_, id, size, is_counted) in spare.into_iter().rev() {
            (bytes, items) = (bytes + size, items + usize::from(is_counted));
            if bytes > self.budget.bytes || is_counted && items > self.budget.items {
                evicted.extend(slots.remove(&id));
            }
        }
        evicted
    }
}

/// One scene's view of a cache, in which assets are looked up by their keys. Clones share it.
#[derive(Clone)]
pub struct SceneAssets {
    pub scene: Arc<Scene>,
    cache: AssetCache,
    /// The slots that have been looked up for this scene.
    known: Arc<Mutex<HashMap<AssetKey, Weak<Slot>>>>,
    hashes: Arc<Mutex<ContentHashes>>,
}

impl SceneAssets {
    pub fn new(scene: Arc<Scene>, cache: AssetCache) -> Self {
        Self { scene, cache, known: Arc::default(), hashes: Arc::default() }
    }

    fn id(&self, asset_key: AssetKey) -> u64 {
        match self.cache.matching {
            Some(_) => lock(&self.hashes).of(&self.scene, asset_key),
            None => BuildHasherDefault::<DefaultHasher>::new().hash_one(asset_key),
        }
    }

    /// An asset that this scene has asked for, if it has been made. This is quick, since it works out no content hash.
    pub fn get(&self, asset_key: AssetKey) -> Option<Asset> {
        lock(&self.known).get(&asset_key)?.upgrade()?.get()
    }

    /// The keys for which [`Self::get`] may give an asset.
    pub fn keys(&self) -> Vec<AssetKey> {
        lock(&self.known).keys().copied().collect()
    }

    /// Whether an asset has been made, for this scene or for another version of it.
    pub fn has(&self, asset_key: AssetKey) -> bool {
        let id = self.id(asset_key);
        lock(&self.cache.slots).get(&id).is_some_and(|slot| slot.made.initialized())
    }

    /// An asset's slot, which stays in the cache for as long as it is held.
    pub fn slot(&self, asset_key: AssetKey) -> Arc<Slot> {
        let id = self.id(asset_key);
        let slot = lock(&self.cache.slots).entry(id).or_default().clone();
        lock(&self.known).insert(asset_key, Arc::downgrade(&slot));
        slot
    }

    /// Fills a slot by `making` its asset, unless that is already under way. In a cache for editing, work that has
    /// begun is finished even if nobody waits for it, since the next version of the scene may want it.
    pub async fn fill(self, asset_key: AssetKey, making: impl Future<Output = Asset> + Send + 'static) -> Asset {
        let turn = match (&self.cache.matching, asset_key) {
            (Some(matching), AssetKey::Plan { .. }) => matching.clone().acquire_owned().await.ok(),
            _ => None,
        };
        let slot = self.slot(asset_key);
        let filling = async move {
            let measured = || async {
                let asset = making.await;
                (asset.clone(), asset.bytes())
            };
            let (asset, _) = slot.made.get_or_init(measured).await;
            drop(turn);
            slot.note_use();
            asset.clone()
        };
        if self.cache.matching.is_none() {
            return filling.await;
        }
        let failed = |error| Asset::Failed(Error::Device(format!("a worker stopped: {error}")));
        tokio::spawn(filling).await.unwrap_or_else(failed)
    }

    /// Brings the cache within its budget.
    pub fn trim(&self) {
        drop(self.cache.evict());
        lock(&self.known).retain(|_, slot| slot.strong_count() > 0);
    }
}
