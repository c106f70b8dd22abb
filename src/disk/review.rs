//! Going through a film's keys without playing it, for `check`.

use std::collections::{BTreeMap, HashMap};

use rayon::prelude::*;

use super::asset::Asset;
use super::reader::Reader;
use super::seeds::{escapes, orphans};
use crate::disk::asset_key::{AssetKey, is_matched};
use crate::scene::Scene;

fn make(order: AssetKey, scene: &Scene, reader: &Reader, made: &mut HashMap<AssetKey, Asset>) -> Asset {
    if let Some(stock) = made.get(&order) {
        return stock.clone();
    }
    let needs: Vec<_> = order.needs(scene).into_iter().map(|need| make(need, scene, reader, made)).collect();
    let stock = match order {
        AssetKey::Drawing(art) => reader.drawing(&scene.art[art]).map(Asset::Drawing),
        _ => order.prepare(scene, &needs),
    };
    let stock = stock.unwrap_or_else(Asset::Failed);
    let warnings = escapes(scene, order, &stock).into_iter().chain(orphans(scene, order, &stock));
    warnings.for_each(|warning| reader.warn(warning));
    made.entry(order).or_insert(stock).clone()
}

/// Follows every seed through the film, and warns of those that escape and of regions that have no successor.
pub fn check_seeds(scene: &Scene, reader: &Reader) {
    for (plane, own) in scene.planes.iter().enumerate() {
        let mut made = HashMap::new();
        for sowing in 0..own.seeding.sowings.len() {
            let order = AssetKey::Opaquing { plane, sowing, is_handed_on: false, is_painted: true };
            make(order, scene, reader, &mut made);
            made.retain(|&known, _| {
                known == order || known == AssetKey::Drawing(own.keys[own.seeding.sowings[sowing].key])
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
