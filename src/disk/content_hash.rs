//! Content hashes, which name an asset by everything that goes into it, down to the identity of its art.
//!
//! An [`AssetKey`] names an asset by its place in one scene. A content hash stays the same when planes are reordered or
//! an edit is undone, so the studio finds its old work again, and nothing has to work out what an edit has made stale.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use super::AssetKey;
use super::extents::framing_postures;
use crate::animate::inbetween::Hint;
use crate::scene::{Plane, Scene};

/// The content hashes that have been worked out for one scene's assets.
#[derive(Default)]
pub struct ContentHashes(HashMap<AssetKey, u64>);

/// The identity of a key's art and the hints from it to the next key, in a form that can be hashed.
fn hinted(scene: &Scene, plane: &Plane, key: usize) -> impl Hash {
    let bits = |hint: &Hint| (hint.points.map(|at| [at.x, at.y].map(f64::to_bits)), hint.layer);
    (scene.art[plane.keys[key]].identity(), Vec::from_iter(plane.hints_at(key).iter().map(bits)))
}

/// Hashes all that moves the bodies at the depth of `plane`: their planes, those that carry them, and the weather.
fn hash_world(scene: &Scene, plane: usize, hasher: &mut DefaultHasher) {
    format!("{:?}", (scene.size, scene.fps, scene.gravity, scene.wind)).hash(hasher);
    let lineage = |plane: usize| std::iter::successors(Some(plane), |&plane| scene.planes[plane].parent);
    for own in scene.bodies_beside(plane).flat_map(|(plane, _)| lineage(plane)).map(|plane| &scene.planes[plane]) {
        let (observer, driven) = (own.billboard.map(|_| &scene.observer), (&scene.performance, &scene.sound));
        format!("{own:?} {observer:?} {:?}", (!own.drives.is_empty()).then_some(driven)).hash(hasher);
        (0..own.drawing_count()).for_each(|drawing| scene.art[own.art_of_drawing(drawing)].identity().hash(hasher));
    }
}

impl ContentHashes {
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
                format!("{:?}", (&scene.planes[plane].projector, framing_postures(scene, plane))).hash(own)
            }
            AssetKey::Weights(plane) => format!("{:?}", Plane::bones_on_page(&scene.planes, plane)).hash(own),
            AssetKey::Checkpoint { plane, second: 0 } => hash_world(scene, plane, own),
            AssetKey::Checkpoint { plane, second } => {
                (second, self.of(scene, AssetKey::Checkpoint { plane, second: 0 })).hash(own)
            }
            AssetKey::Plan { plane, key, is_painted } => {
                (hinted(scene, &scene.planes[plane], key), is_painted).hash(own)
            }
            AssetKey::Cel { level, paint_request, .. } => (level, paint_request.map(|own| own.extent)).hash(own),
            AssetKey::Tween { plane, key, level, paint_request } => {
                (level, paint_request.map(|own| own.extent), format!("{:?}", scene.planes[plane].arcs_at(key)))
                    .hash(own)
            }
            AssetKey::Corrected { plane, key, .. } => {
                let Plane { timing, seeding, .. } = &scene.planes[plane];
                let pair = (timing.frame(key), timing.interval(key), timing.ease(key), seeding.gap);
                format!("{pair:?} {:?}", scene.planes[plane].breakdowns_after(key)).hash(own)
            }
            AssetKey::Flow { plane, key, .. } => (key, format!("{:?}", scene.planes[plane].timing)).hash(own),
            // An opaquing depends on every earlier seed key. They may be too many to recurse through, so this loops.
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
