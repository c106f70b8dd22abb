//! Drawings: finding the key or the tween that a plane shows, and bending it if the plane has bones.

use std::collections::HashMap;

use std::sync::Arc;

use std::time::Instant;

use super::state::MediumState;
use super::{PlaneJob, run_sized};
use crate::animate::figure::SkinnedCel;
use crate::cel::drawing::Cel;
use crate::cel::error::Result;
use crate::cel::motion::Moment;
use crate::disk::{Asset, AssetKey, PaintRequest};
use crate::host::WaitPolicy;
use crate::host::cue::Cue;
use crate::scene::Scene;

/// Finding the bones' weights for one point takes about as long as blending this many points.
const BINDING_COST: usize = 200;

/// Bending one point takes about as long as blending this many points.
const BENDING_COST: usize = 4;

/// Names the asset for a cue: its key's cel or the tween after that key, with the detail and paint that it calls for.
pub fn asset_key(scene: &Scene, cue: &Cue) -> AssetKey {
    let (Cue { plane, level, moment, .. }, own) = (*cue, &scene.planes[cue.plane]);
    let paint_request =
        cue.extent.map(|extent| PaintRequest { extent, seed_key: own.seeding.at(&own.timing, moment, cue.frame) });
    match moment {
        Moment::After(key, _) => AssetKey::interval(scene, plane, key, level, paint_request),
        Moment::At(key) => AssetKey::Cel { plane, art: own.keys[key], level, paint_request },
    }
}

/// Fetches the asset from which the plane's lines are drawn, after as much waiting as the request allows.
pub async fn fetch(job: &mut PlaneJob<'_>) -> Result<Option<Asset>> {
    let wanted = asset_key(job.scene, job.cue);
    match job.frame.request.wait_policy {
        WaitPolicy::None => {}
        WaitPolicy::OwnPair => drop(job.feed.wait_for(wanted.alone()).await?),
        WaitPolicy::Full => drop(job.feed.wait_for(wanted).await?),
    }
    let asset = match job.feed.assets.get(wanted).or_else(|| stand_in(job, wanted)) {
        missing @ (None | Some(Asset::Failed(_))) => {
            job.hold(missing);
            nearest_key(job)
        }
        found => found,
    };
    match (asset, job.cue.weights(job.scene)) {
        (Some(asset), Some(weights)) => {
            let (started, bent) = (Instant::now(), bend(job, asset, weights).await?);
            job.log_work("bend", started);
            Ok(Some(Asset::Cel(bent)))
        }
        // It is blended here, since it can be thinned only as a cel.
        (Some(asset @ Asset::Corrected(_)), None) => {
            let (started, cel) = (Instant::now(), job.state.inbetween(job.scene, job.cue, asset).await?);
            job.log_work("inbetween", started);
            Ok(Some(Asset::Cel(cel)))
        }
        (asset, _) => Ok(asset),
    }
}

/// Finds the same asset at the nearest level of detail, or else the version that ignores the neighbouring keys. Either
/// makes the frame rough.
fn stand_in(job: &mut PlaneJob, wanted: AssetKey) -> Option<Asset> {
    job.frame.rough = true;
    let levels = (0..16).flat_map(|apart| [job.cue.level + apart, job.cue.level - apart]);
    let mut others =
        [wanted, wanted.alone()].into_iter().flat_map(|own| levels.clone().map(move |level| own.at_level(level)));
    others.find_map(|other| job.feed.assets.get(other))
}

/// The plane's loaded key that is nearest in time.
fn nearest_key(PlaneJob { scene, cue, feed, frame, .. }: &PlaneJob) -> Option<Asset> {
    let loaded = feed.assets.keys().into_iter().filter_map(|asset_key| match asset_key {
        AssetKey::Cel { plane, art, paint_request, .. }
            if (plane, paint_request.map(|own| own.extent)) == (cue.plane, cue.extent) =>
        {
            Some((art, feed.assets.get(asset_key).filter(|asset| matches!(asset, Asset::Cel(_)))?))
        }
        _ => None,
    });
    let (loaded, plane) = (loaded.collect::<HashMap<_, _>>(), &scene.planes[cue.plane]);
    let apart = |key: usize| (plane.timing.frame(key) - frame.request.frame).abs();
    let cels = plane.keys.iter().enumerate().filter_map(|(key, art)| Some((apart(key), loaded.get(art)?)));
    cels.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, cel)| cel.clone())
}

/// Bends the cel of `asset` by the plane's bones. Until `weights` is ready, the plane keeps what it last showed.
pub async fn bend(job: &mut PlaneJob<'_>, asset: Asset, weights: AssetKey) -> Result<Arc<Cel>> {
    let found = job.ask(weights).await?;
    let (Some(Asset::Weights(weights)), Some(bones)) = (&found, job.frame.stand.bending(job.cue.plane, job.cue.frame))
    else {
        return Ok(job.hold(found));
    };
    let (rest, weights) = (job.state.inbetween(job.scene, job.cue, asset).await?, weights.clone());
    let skin = match &job.state.medium {
        MediumState::Figure(skin) if skin.serial == rest.serial() => skin.clone(),
        _ => run_sized(BINDING_COST * rest.points.len(), move || Arc::new(SkinnedCel::new(&rest, &weights))).await?,
    };
    job.state.medium = MediumState::Figure(skin.clone());
    job.state.last = job.state.draw(BENDING_COST * skin.point_count(), move |cel| skin.bend(&bones, cel)).await?;
    Ok(job.state.last.clone())
}
