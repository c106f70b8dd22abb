//! Carries the colours of seeds from key to key, and words the warnings about seeds that go wrong.

use std::convert::Infallible;

use super::asset::Asset;
use super::match_cache::remembered;
use crate::animate::inbetween::{self, MatchPlan, PaintedKey};
use crate::animate::opaquing::{Opaquing, Seed};
use crate::cel::drawing::Drawing;
use crate::cel::error::Report;
use crate::disk::asset_key::AssetKey;
use crate::scene::{Plane, Scene};

/// The tolerance to which curves are flattened for carrying regions, as a share of the page's longer side.
const FLATNESS: f64 = 2e-4;

/// Colours a drawing from two lists of seeds, of which the second overrides the first.
fn sow(drawing: &Drawing, gap: Option<f64>, seeds: [&[Seed]; 2]) -> Opaquing {
    let Ok(made) =
        remembered(&[drawing], (gap, seeds), || Ok::<_, Infallible>(Opaquing::new(drawing, gap, &[], seeds)));
    made
}

/// The colouring that a key hands on to the next. `plan` is the match between the two, or `None` if they are
/// inbetweened linearly.
pub fn inherit(
    scene: &Scene,
    plane: usize,
    seed_key: usize,
    own: &Opaquing,
    keys: [&Drawing; 2],
    plan: Option<&MatchPlan>,
) -> Opaquing {
    let Plane { seeding, keys: art, anchor, .. } = &scene.planes[plane];
    let (origins, tolerance) = (keys.map(|key| key.point_on_page(*anchor)), FLATNESS * keys[0].page.size().max_side());
    let carry = || {
        let tween =
            plan.map_or_else(|| inbetween::linear(keys, origins, tolerance), |plan| plan.tween(keys, tolerance));
        let [from, onto] = [0, 1].map(|key| PaintedKey {
            drawing: keys[key],
            origin: origins[key],
            regions: &own.regions,
            fresh: &[],
        });
        Ok::<_, Infallible>(Opaquing::new(keys[1], seeding.gap, &tween.carry_regions(from, onto, tolerance), [&[]; 2]))
    };
    let handed_on = || {
        if own.regions.is_empty() {
            return Opaquing::default();
        }
        let hints = plan.map(|_| scene.planes[plane].hints_at(seeding.seed_keys[seed_key].key));
        let Ok(made) = remembered(&keys, (origins, hints, seeding.gap, &own.regions), carry);
        made
    };
    // A drawing that was shown before gets its earlier colours back, unless hints are moving it onto itself.
    let [from, to] = [0, 1].map(|next| art[seeding.seed_keys[seed_key].key + next]);
    let add_seeds = |seeds: &[Seed]| sow(keys[1], seeding.gap, [seeds, &[]]);
    let recalled = (from != to).then(|| own.history.recall(scene.art[to].identity(), handed_on, add_seeds)).flatten();
    Opaquing { history: own.history.clone(), ..recalled.unwrap_or_else(handed_on) }
}

/// The colouring of a seed key: the colouring that it inherits (`before`), with its own seeds added.
pub fn add_seeds(
    scene: &Scene,
    plane: usize,
    seed_key: usize,
    drawing: &Drawing,
    before: Option<&Opaquing>,
) -> Opaquing {
    let (Plane { seeding, keys, .. }, before) = (&scene.planes[plane], before.cloned().unwrap_or_default());
    let (own, old) = (&seeding.seed_keys[seed_key], before.seeds().collect::<Vec<_>>());
    let made = if own.seeds.is_empty() {
        Opaquing { regions: before.regions.clone(), ..Opaquing::default() }
    } else {
        sow(drawing, seeding.gap, [&old, &own.seeds])
    };
    let art = scene.art[keys[own.key]].identity();
    Opaquing { history: before.history.with(art, &own.seeds, [&before.regions, &made.regions]), ..made }
}

/// Where a seed is, as it would be written in a scene.
fn place(seed: &Seed) -> String {
    let [x, y] = [seed.at.x, seed.at.y].map(|part| (part * 100.0).round() / 100.0);
    format!("[{x}, {y}]")
}

const ESCAPES: &str = "escapes and colours nothing, since it is not inside the lines";

/// Whether a warning is about a seed that escapes, which means that no lines enclose it.
pub fn is_escape(warning: &Report) -> bool {
    warning.cause.contains(ESCAPES)
}

/// A warning for each seed that escapes or clashes, if `asset` is an opaquing.
pub fn escapes(scene: &Scene, asset_key: AssetKey, asset: &Asset) -> Vec<Report> {
    let (AssetKey::Opaquing { plane, seed_key, is_handed_on, .. }, Asset::Opaquing(opaquing)) = (asset_key, asset)
    else {
        return Vec::new();
    };
    let (plane, file) = (&scene.planes[plane], scene.name());
    let seed_key = &plane.seeding.seed_keys[seed_key];
    let (frame, how) =
        if is_handed_on { (plane.timing.frame(seed_key.key + 1), "carried to") } else { (seed_key.frame, "at") };
    let report = |seed: &Seed, cause: String| {
        let cause = format!(
            "on plane \"{}\" at frame {frame}, {cause}; close the outline, or raise the plane's \"gap\"",
            plane.name
        );
        Report::new(file, Some(seed.line), cause)
    };
    let escaped = opaquing.escaped.iter().map(|seed| report(seed, format!("the seed {how} {} {ESCAPES}", place(seed))));
    let clashes = opaquing.clashes.iter().map(|[first, second]| {
        report(second, format!("the seeds at {} and {} give one region two colours", place(first), place(second)))
    });
    escaped.chain(clashes).collect()
}

/// A warning for each painted region that has no successor on the next key, if `asset` is an opaquing.
pub fn orphans(scene: &Scene, asset_key: AssetKey, asset: &Asset) -> Vec<Report> {
    let (AssetKey::Opaquing { plane, seed_key, .. }, Asset::Opaquing(opaquing)) = (asset_key, asset) else {
        return Vec::new();
    };
    let (plane, key) = (&scene.planes[plane], scene.planes[plane].seeding.seed_keys[seed_key].key);
    let report = |[own, carried]: &[Seed; 2]| {
        let cause = format!(
            "on plane \"{}\", the region at {} on frame {} has no successor near {} on frame {}; if it should, add a hint or a seed",
            plane.name,
            place(own),
            plane.timing.frame(key),
            place(carried),
            plane.timing.frame(key + 1)
        );
        Report::new(scene.name(), Some(own.line), cause)
    };
    opaquing.orphans.iter().map(report).collect()
}
