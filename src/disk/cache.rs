//! Where what has been made outlasts its scene, so that an edit costs only what it changed.
//!
//! An order names things by their place in one scene. Here each is known by its recipe: a hash of all
//! that goes into it, down to the identity of its art. So a match is found again after planes
//! are reordered or an edit is undone, and nothing has to work out what an edit made stale.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use kurbo::Point;
use tokio::sync::{OnceCell, Semaphore};

use super::asset::Asset;
use super::asset_key::{AssetKey, DetailLevel, PaintRequest, is_matched};
use super::drive::Disk;
use crate::animate::inbetween::{Hint, Tween};
use crate::cel::drawing::{Drawing, PaintExtent};
use crate::cel::error::Error;
use crate::scene::{Plane, Scene};

/// Past either of these, what was used least lately goes.
const MAX_BYTES: usize = 384 << 20;
const MAX_ITEMS: usize = 2048;

#[derive(Debug, Default)]
struct Drawers {
    /// Each with its bytes and its last use.
    items: HashMap<u64, (Arc<OnceCell<Asset>>, usize, u64)>,
    uses: u64,
}

/// Clones share what it holds.
#[derive(Clone, Debug)]
pub struct Morgue {
    drawers: Arc<Mutex<Drawers>>,
    /// A match cannot be stopped, and a drag calls for a new one with every move. They go one at a time.
    matching: Arc<Semaphore>,
}

/// The recipes of one scene's orders.
#[derive(Default)]
pub struct Recipes(HashMap<AssetKey, u64>);

/// A key's art, and the hints that lead from it.
fn hinted(scene: &Scene, plane: &Plane, key: usize) -> impl Hash {
    let bits = |hint: &Hint| (hint.points.map(|at| [at.x, at.y].map(f64::to_bits)), hint.layer);
    (scene.art[plane.keys[key]].identity(), Vec::from_iter(plane.hints.get(&key).into_iter().flatten().map(bits)))
}

impl Recipes {
    pub fn of(&mut self, scene: &Scene, asset_key: AssetKey) -> u64 {
        if let Some(&known) = self.0.get(&asset_key) {
            return known;
        }
        let mut hasher = DefaultHasher::new();
        let own = &mut hasher;
        std::mem::discriminant(&asset_key).hash(own);
        match asset_key {
            AssetKey::Drawing(art) | AssetKey::Model(art) => scene.art[art].identity().hash(own),
            AssetKey::Painting { art, picture, shrink } => (scene.art[art].identity(), picture, shrink).hash(own),
            AssetKey::Likeness { plane, art, picture } => {
                (scene.art[art].identity(), picture, scene.planes[plane].likeness_points).hash(own)
            }
            AssetKey::Extents { plane, .. } => {
                format!("{:?}", (&scene.planes[plane].projector, scene.survey(plane))).hash(own)
            }
            AssetKey::Weights(plane) => format!("{:?}", Plane::bones_on_page(&scene.planes, plane)).hash(own),
            AssetKey::Plan { plane, key, is_painted } => {
                (hinted(scene, &scene.planes[plane], key), is_painted).hash(own)
            }
            AssetKey::Cel { level, paint_request, .. } | AssetKey::Tween { level, paint_request, .. } => {
                (level, paint_request.map(|paint_request| paint_request.extent)).hash(own)
            }
            AssetKey::Flow { plane, key, .. } => (key, format!("{:?}", scene.planes[plane].timing)).hash(own),
            // It comes down from every sowing before it, which may be too many to recurse through.
            AssetKey::Opaquing { plane, seed_key, is_handed_on, is_painted } => {
                let seeding = &scene.planes[plane].seeding;
                for seed_key in &seeding.seed_keys[..=seed_key] {
                    let seeds = seed_key
                        .seeds
                        .iter()
                        .map(|seed| (seed.at.x.to_bits(), seed.at.y.to_bits(), seed.pigment, seed.number));
                    (hinted(scene, &scene.planes[plane], seed_key.key), Vec::from_iter(seeds)).hash(own);
                }
                (is_handed_on, is_painted, seeding.gap.map(f64::to_bits)).hash(own);
            }
        }
        asset_key
            .plane()
            .map(|plane| &scene.planes[plane])
            .map(|plane| (plane.anchor.map(f64::to_bits), plane.method as u8))
            .hash(own);
        let inherits_from = asset_key.inherits_from(scene);
        asset_key
            .needs(scene)
            .into_iter()
            .filter(|&need| Some(need) != inherits_from)
            .for_each(|need| self.of(scene, need).hash(own));
        *self.0.entry(asset_key).or_insert(hasher.finish())
    }
}

impl Default for Morgue {
    fn default() -> Self {
        Self { drawers: Arc::default(), matching: Semaphore::new(1).into() }
    }
}

impl Morgue {
    fn drawers(&self) -> MutexGuard<'_, Drawers> {
        self.drawers.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn get(&self, recipe: u64) -> Option<Asset> {
        let Drawers { items, uses } = &mut *self.drawers();
        let (made, _, last_use) = items.get_mut(&recipe)?;
        (*uses, *last_use) = (*uses + 1, *uses);
        made.get().cloned()
    }

    /// Makes something, unless that is already under way. Once begun it is finished, even if nobody waits.
    pub(super) async fn fill(
        self,
        recipe: u64,
        asset_key: AssetKey,
        filling: impl Future<Output = Asset> + Send + 'static,
    ) -> Asset {
        let turn =
            if let AssetKey::Plan { .. } = asset_key { self.matching.clone().acquire_owned().await.ok() } else { None };
        let cell = self.drawers().items.entry(recipe).or_insert((Arc::default(), 0, u64::MAX)).0.clone();
        let made = tokio::spawn(async move {
            let asset = cell.get_or_init(|| filling).await.clone();
            drop((turn, self.admit(recipe, &asset)));
            asset
        });
        made.await.unwrap_or_else(|error| Asset::Failed(Error::Device(format!("a worker stopped: {error}"))))
    }

    /// Counts something that has been made, and returns what has to go for it.
    fn admit(&self, recipe: u64, asset: &Asset) -> Vec<Arc<OnceCell<Asset>>> {
        let Drawers { items, uses } = &mut *self.drawers();
        *uses += 1;
        items.entry(recipe).and_modify(|(_, bytes, last_use)| (*bytes, *last_use) = (asset.bytes(), *uses));
        let mut by_use: Vec<_> =
            items.iter().map(|(&recipe, &(_, bytes, last_use))| (std::cmp::Reverse(last_use), bytes, recipe)).collect();
        by_use.sort_unstable();
        let mut room = MAX_BYTES;
        let fits = |&&(_, bytes, _): &&(_, usize, _)| room.checked_sub(bytes).map(|left| room = left).is_some();
        let kept = by_use.iter().take(MAX_ITEMS).take_while(fits).count();
        by_use[kept..].iter().filter_map(|(.., recipe)| items.remove(recipe)).map(|(cell, ..)| cell).collect()
    }

    /// One thing, and whatever it needs, without a disk controller.
    async fn make(&self, scene: &Arc<Scene>, disk: &impl Disk, asset_key: AssetKey) -> Option<Asset> {
        let (mut waiting, mut made, mut recipes) =
            (vec![asset_key], HashMap::<AssetKey, Asset>::new(), Recipes::default());
        while let Some(&next) = waiting.last() {
            let (recipe, needs) = (recipes.of(scene, next), next.needs(scene));
            let asset = match (self.get(recipe), needs.iter().find(|need| !made.contains_key(need))) {
                (Some(asset), _) => asset,
                (None, Some(&need)) => {
                    waiting.push(need);
                    continue;
                }
                (None, None) => {
                    let needs = needs.iter().map(|need| made[need].clone()).collect();
                    self.clone().fill(recipe, next, next.fill(scene.clone(), disk.clone(), needs, false)).await
                }
            };
            made.insert(next, asset);
            waiting.pop();
        }
        made.remove(&asset_key)
    }

    /// The bare lines between a plane's key and its next.
    pub async fn tween(
        &self,
        scene: &Arc<Scene>,
        disk: &impl Disk,
        plane: usize,
        key: usize,
        level: DetailLevel,
        is_painted: bool,
    ) -> Option<Arc<Tween>> {
        let paint_request = is_painted.then_some(PaintRequest { extent: PaintExtent::Whole, seed_key: None });
        let Asset::Tween(tween) = self.make(scene, disk, AssetKey::Tween { plane, key, level, paint_request }).await?
        else {
            return None;
        };
        Some(tween)
    }

    /// The confidence of the match between a plane's key and its next, if they are matched.
    pub async fn confidence(
        &self,
        scene: &Arc<Scene>,
        disk: &impl Disk,
        plane: usize,
        key: usize,
        is_painted: bool,
    ) -> Option<f32> {
        let asset_key =
            is_matched(scene, &scene.planes[plane], key).then_some(AssetKey::Plan { plane, key, is_painted })?;
        let Asset::Plan(plan) = self.make(scene, disk, asset_key).await? else { return None };
        Some(plan.confidence)
    }

    /// The drawing of a sowing, where its own seeds and those carried to it escape, and where regions of the key
    /// before have been carried and found no successor.
    pub async fn escapes(
        &self,
        scene: &Arc<Scene>,
        disk: &impl Disk,
        plane: usize,
        seed_key: usize,
    ) -> Option<(Arc<Drawing>, [Vec<Point>; 2])> {
        let (own, asset_key) =
            (&scene.planes[plane], AssetKey::Opaquing { plane, seed_key, is_handed_on: false, is_painted: true });
        let carried = asset_key
            .inherits_from(scene)
            .filter(|inherits_from| matches!(inherits_from, AssetKey::Opaquing { is_handed_on: true, .. }));
        let [mut seeds, mut orphans] = [Vec::new(), Vec::new()];
        for asset_key in carried.into_iter().chain([asset_key]) {
            let Asset::Opaquing(opaquing) = self.make(scene, disk, asset_key).await? else { return None };
            seeds.extend(opaquing.escaped.iter().map(|seed| seed.at));
            orphans.extend(opaquing.orphans.iter().map(|[_, carried]| carried.at));
        }
        let Asset::Drawing(drawing) =
            self.make(scene, disk, AssetKey::Drawing(own.keys[own.seeding.seed_keys[seed_key].key])).await?
        else {
            return None;
        };
        Some((drawing, [seeds, orphans]))
    }
}
