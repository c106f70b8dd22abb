//! Single assets that the studio's panels ask for, which are made without a disk controller.

use kurbo::Point;

use std::collections::HashMap;

use std::sync::Arc;

use super::asset_key::is_matched;
use super::cache::SceneAssets;
use super::{Asset, AssetKey, DetailLevel, Disk, PaintRequest};
use crate::animate::inbetween::Tween;
use crate::cel::drawing::{Drawing, PaintExtent};

impl SceneAssets {
    /// Makes one asset, after whatever it needs.
    async fn make(&self, disk: &impl Disk, asset_key: AssetKey) -> Option<Asset> {
        let (mut waiting, mut made) = (vec![asset_key], HashMap::<AssetKey, Asset>::new());
        while let Some(&next) = waiting.last() {
            let (slot, needs) = (self.slot(next), next.needs(&self.scene));
            let asset = match (slot.get(), needs.iter().find(|need| !made.contains_key(need))) {
                (Some(asset), _) => asset,
                (None, Some(&need)) => {
                    waiting.push(need);
                    continue;
                }
                (None, None) => {
                    let needs = needs.iter().map(|need| made[need].clone()).collect();
                    self.clone().fill(next, next.make(self.scene.clone(), disk.clone(), needs, false)).await
                }
            };
            made.insert(next, asset);
            waiting.pop();
        }
        self.trim();
        made.remove(&asset_key)
    }

    /// The tween from a plane's key to its next, without the colours of any seeds.
    pub async fn tween(
        &self,
        disk: &impl Disk,
        plane: usize,
        key: usize,
        level: DetailLevel,
        is_painted: bool,
    ) -> Option<Arc<Tween>> {
        let paint_request = is_painted.then_some(PaintRequest { extent: PaintExtent::Whole, seed_key: None });
        let Asset::Tween(tween) = self.make(disk, AssetKey::Tween { plane, key, level, paint_request }).await? else {
            return None;
        };
        Some(tween)
    }

    /// The confidence of the match between a plane's key and its next, if they are matched.
    pub async fn confidence(&self, disk: &impl Disk, plane: usize, key: usize, is_painted: bool) -> Option<f32> {
        let asset_key = is_matched(&self.scene, &self.scene.planes[plane], key).then_some(AssetKey::Plan {
            plane,
            key,
            is_painted,
        })?;
        let Asset::Plan(plan) = self.make(disk, asset_key).await? else { return None };
        Some(plan.confidence)
    }

    /// A seed key's drawing, with two lists of points on it: the seeds that escape, whether its own or carried to it,
    /// and the places to which regions of the key before were carried and found no successor.
    pub async fn escapes(
        &self,
        disk: &impl Disk,
        plane: usize,
        seed_key: usize,
    ) -> Option<(Arc<Drawing>, [Vec<Point>; 2])> {
        let (own, asset_key) =
            (&self.scene.planes[plane], AssetKey::Opaquing { plane, seed_key, is_handed_on: false, is_painted: true });
        let carried = asset_key
            .inherits_from(&self.scene)
            .filter(|inherits_from| matches!(inherits_from, AssetKey::Opaquing { is_handed_on: true, .. }));
        let [mut seeds, mut orphans] = [Vec::new(), Vec::new()];
        for asset_key in carried.into_iter().chain([asset_key]) {
            let Asset::Opaquing(opaquing) = self.make(disk, asset_key).await? else { return None };
            seeds.extend(opaquing.escaped.iter().map(|seed| seed.at));
            orphans.extend(opaquing.orphans.iter().map(|[_, carried]| carried.at));
        }
        let Asset::Drawing(drawing) =
            self.make(disk, AssetKey::Drawing(own.keys[own.seeding.seed_keys[seed_key].key])).await?
        else {
            return None;
        };
        Some((drawing, [seeds, orphans]))
    }
}
