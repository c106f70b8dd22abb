//! The cache between the disk controller and the host.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::asset::Asset;
use super::asset_key::AssetKey;

/// How much is kept in case it is wanted again, beyond what the coming frames need.
#[derive(Clone, Copy, Debug)]
pub struct CacheBudget {
    pub bytes: usize,
    /// Keeps a long film of small keys from growing for minutes on end.
    pub items: usize,
}

impl Default for CacheBudget {
    fn default() -> Self {
        Self { bytes: 256 << 20, items: 256 }
    }
}

/// What has been made, least lately used first to go.
#[derive(Default)]
pub struct Shelf {
    items: HashMap<AssetKey, (Asset, usize, u64)>,
    uses: u64,
}

/// One shelf, shared. It is held only for look-ups, never while work is done.
#[derive(Clone, Default)]
pub struct SharedShelf(Arc<Mutex<Shelf>>);

impl SharedShelf {
    pub fn lock(&self) -> MutexGuard<'_, Shelf> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Shelf {
    pub fn has(&self, asset_key: AssetKey) -> bool {
        self.items.contains_key(&asset_key)
    }

    pub fn asset_keys(&self) -> impl Iterator<Item = AssetKey> {
        self.items.keys().copied()
    }

    pub fn get(&mut self, asset_key: AssetKey) -> Option<Asset> {
        let (asset, _, last_use) = self.items.get_mut(&asset_key)?;
        self.uses += 1;
        *last_use = self.uses;
        Some(asset.clone())
    }

    pub fn put(&mut self, asset_key: AssetKey, asset: Asset) {
        self.uses += 1;
        let bytes = asset.bytes();
        self.items.insert(asset_key, (asset, bytes, self.uses));
    }

    /// Takes off whatever is not `wanted` and does not fit the budget.
    pub fn trim(&mut self, wanted: &HashSet<AssetKey>, budget: CacheBudget) -> Vec<Asset> {
        let spare = self.items.iter().filter(|(asset_key, _)| !wanted.contains(asset_key));
        let mut spare: Vec<_> = spare.map(|(&asset_key, &(_, bytes, last_use))| (last_use, bytes, asset_key)).collect();
        spare.sort_unstable_by_key(|&(last_use, ..)| std::cmp::Reverse(last_use));
        let mut bytes = 0;
        let fits = |(_, more, _): &&(u64, usize, AssetKey)| {
            bytes += more;
            bytes <= budget.bytes
        };
        // Opaquings are small, and each is the work of all the keys before it, so only their bytes count.
        let (within, beyond) = spare.split_at(spare.iter().take_while(fits).count());
        let counted = within.iter().filter(|(.., asset_key)| !matches!(asset_key, AssetKey::Opaquing { .. }));
        counted
            .skip(budget.items)
            .chain(beyond)
            .filter_map(|(.., asset_key)| self.items.remove(asset_key))
            .map(|(asset, ..)| asset)
            .collect()
    }
}
