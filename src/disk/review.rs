//! Checks a film's seeds and matches without playing it, for the `check` command.

use std::collections::{BTreeMap, HashMap};

use rayon::prelude::*;

use super::asset::Asset;
use super::reader::Reader;
use super::seeds::{escapes, orphans};
use crate::disk::asset_key::{AssetKey, is_matched};
use crate::scene::Scene;

fn make(asset_key: AssetKey, scene: &Scene, reader: &Reader, made: &mut HashMap<AssetKey, Asset>) -> Asset {
    if let Some(asset) = made.get(&asset_key) {
        return asset.clone();
    }
    let needs: Vec<_> = asset_key.needs(scene).into_iter().map(|need| make(need, scene, reader, made)).collect();
    let asset = match asset_key {
        AssetKey::Drawing(art) => reader.drawing(&scene.art[art]).map(Asset::Drawing),
        _ => asset_key.prepare(scene, &needs),
    };
    let asset = asset.unwrap_or_else(Asset::Failed);
    let warnings = escapes(scene, asset_key, &asset).into_iter().chain(orphans(scene, asset_key, &asset));
    warnings.for_each(|warning| reader.warn(warning));
    made.entry(asset_key).or_insert(asset).clone()
}

/// Follows every seed through the film, and warns of those that escape and of regions that have no successor.
pub fn check_seeds(scene: &Scene, reader: &Reader) {
    for (plane, own) in scene.planes.iter().enumerate() {
        let mut made = HashMap::new();
        for seed_key in 0..own.seeding.seed_keys.len() {
            let asset_key = AssetKey::Opaquing { plane, seed_key, is_handed_on: false, is_painted: true };
            make(asset_key, scene, reader, &mut made);
            made.retain(|&known, _| {
                known == asset_key || known == AssetKey::Drawing(own.keys[own.seeding.seed_keys[seed_key].key])
            });
        }
    }
}

/// Each of a plane's keys that is matched with the next, and the confidence of that match. A pair of drawings that
/// comes again with no hints is matched once.
pub fn confidences(scene: &Scene, plane: usize, reader: &Reader) -> Vec<(usize, f32)> {
    let (own, mut alike) = (&scene.planes[plane], BTreeMap::<_, Vec<_>>::new());
    for key in (0..own.keys.len()).filter(|&key| is_matched(scene, own, key)) {
        alike.entry((&own.keys[key..=key + 1], own.hints.contains_key(&key).then_some(key))).or_default().push(key);
    }
    let measure = |(_, keys): (_, Vec<usize>)| match make(
        AssetKey::Plan { plane, key: keys[0], is_painted: true },
        scene,
        reader,
        &mut HashMap::new(),
    ) {
        Asset::Plan(plan) => keys.into_iter().map(|key| (key, plan.confidence)).collect(),
        _ => Vec::new(),
    };
    let mut confidences: Vec<_> = alike.into_par_iter().flat_map_iter(measure).collect();
    confidences.sort_by_key(|&(key, _)| key);
    confidences
}
