//! Makes the asset for an [`AssetKey`], by reading it from the disk or by preparing it from the assets that it needs.

use std::sync::Arc;

use glam::DVec2;
use kurbo::{PathSeg, Shape};

use super::asset::Asset;
use super::asset_key::{AssetKey, DetailLevel, PaintRequest, neighbours};
use super::drive::Disk;
use super::match_cache::remembered;
use super::{Extents, seeds};
use crate::animate::figure::Weights;
use crate::animate::inbetween::{self, BreakdownKey, CorrectedTween, Flow, MatchPlan, PaintedKey, PairMotion, Tween};
use crate::animate::opaquing::{Opaquing, Region, paint_of_key};
use crate::cel::drawing::{Drawing, PaintExtent, Shape as PaintShape, TOLERANCE_PX};
use crate::cel::error::{Error, Result};
use crate::cel::limits;
use crate::cel::painting::Painting;
use crate::disk::drive::off_runtime;
use crate::scene::{Art, Breakdown, Plane, Scene, Tracing};

/// The longest step of a tween that breakdowns correct, as a share of the page's longer side.
const LONGEST_STEP: f64 = 0.004;

impl AssetKey {
    /// Makes the asset, given the assets for its [`Self::needs`]. A failure is an asset too, so it is not tried again.
    pub async fn make(self, scene: Arc<Scene>, disk: impl Disk, needs: Vec<Asset>, is_ranked: bool) -> Asset {
        let (own_scene, prepare) = (scene.clone(), move |asset: &Asset| _ = is_ranked.then(|| asset.ranks()));
        let made = match self {
            Self::Drawing(art) => disk.read(&scene.art[art]).await.map(Asset::Drawing),
            Self::Model(art) => disk.build(&scene.art[art]).await.map(Asset::Model),
            Self::Likeness { plane, art, picture } => {
                let own = &scene.planes[plane];
                let traced = Art {
                    tracing: Some(Tracing::Likeness { picture, points: own.likeness_points }),
                    ..scene.art[art].clone()
                };
                let cel =
                    |drawing: Arc<Drawing>| Asset::Cel(drawing.cel(drawing.point_on_page(own.anchor), 1.0).into());
                disk.read(&traced).await.map(cel)
            }
            Self::Painting { art, picture, shrink } => {
                let make_painting = move |raster| {
                    let pictures = own_scene.art[art].pictures();
                    let (indexing, is_tiled) =
                        pictures.map_or((None, false), |own| (own.indexing.as_ref(), own.is_tiled));
                    Asset::Painting(Painting::new(raster, shrink, indexing, is_tiled).into())
                };
                match disk.decode(&scene.art[art], picture).await {
                    Ok(raster) => off_runtime(move || make_painting(raster)).await,
                    Err(fault) => Err(fault),
                }
            }
            _ => off_runtime(move || self.prepare(&own_scene, &needs).inspect(prepare)).await.flatten(),
        };
        let asset = made.unwrap_or_else(Asset::Failed);
        seeds::escapes(&scene, self, &asset).into_iter().for_each(|warning| disk.warn(warning));
        asset
    }

    /// The part of [`Self::make`] that needs no disk. It blocks.
    pub(super) fn prepare(self, scene: &Scene, needs: &[Asset]) -> Result<Asset> {
        let (mut drawings, mut plan, mut tweens, mut opaquings) = (Vec::new(), None, Vec::new(), Vec::new());
        for asset in needs {
            match asset {
                Asset::Failed(_) => return Ok(asset.clone()),
                Asset::Drawing(drawing) => drawings.push(drawing.whole(self.is_painted())),
                Asset::Plan(made) => plan = Some(&**made),
                Asset::Tween(tween) => tweens.push(tween),
                Asset::Opaquing(opaquing) => opaquings.push(&**opaquing),
                _ => {}
            }
        }
        let origin = |plane: usize, key: &Drawing| key.point_on_page(scene.planes[plane].anchor);
        let regions = |key: usize| opaquings.get(key).map_or(&[][..], |opaquing| &opaquing.regions);
        let extent = |paint_request: Option<PaintRequest>| {
            let is_seeded = !opaquings.is_empty() || matches!(self, Self::Corrected { .. });
            Some(paint_request.filter(|&paint_request| is_seeded || !is_bare(paint_request, &drawings))?.extent)
        };
        // The cel of a key whose drawing is the `index`th of those that are needed.
        let key_cel = |plane: usize, index: usize, regions: &[Region], paint_request, tolerance| {
            let mut shown =
                needs.iter().filter_map(|need| if let Asset::Drawing(own) = need { Some(&**own) } else { None });
            let (drawing, origin) = (drawings[index], origin(plane, drawings[index]));
            let mut cel = shown.nth(index).unwrap_or(drawing).cel(origin, tolerance);
            cel.vector_paint =
                extent(paint_request).map(|extent| paint_of_key(drawing, regions, extent, origin, tolerance).into());
            cel
        };
        let bare_tween = |plane: usize, key: usize, keys: [&Drawing; 2], tolerance| {
            let origins = keys.map(|key| origin(plane, key));
            plan.map_or_else(|| inbetween::linear(keys, origins, tolerance), |plan| plan.tween(keys, tolerance))
                .arced(scene.planes[plane].arcs_at(key), origins[0])
        };
        let finished = |tween: Tween, plane: usize, keys: [&Drawing; 2], paint_request, tolerance| {
            let origins = keys.map(|key| origin(plane, key));
            // The opaquings are this key's and the one that it hands on, if it has any, and then the next key's.
            let [own, handed_on, next] = if opaquings.len() > 1 { [0, 1, 2] } else { [1, 1, 0] }.map(regions);
            let is_fresh = |region: &&Region| handed_on.iter().all(|old| old.seed.number != region.seed.number);
            let fresh: Vec<_> = next.iter().filter(is_fresh).cloned().collect();
            let painted = [(0, own, &[][..]), (1, handed_on, &fresh)].map(|(key, regions, fresh)| PaintedKey {
                drawing: keys[key],
                origin: origins[key],
                regions,
                fresh,
            });
            let tween = tween.cropped(keys, origins);
            match extent(paint_request) {
                Some(extent) => tween.painted(painted, extent, tolerance),
                None => tween,
            }
        };
        Ok(match (self, &drawings[..], &tweens[..]) {
            (Self::Cel { plane, level, paint_request, .. }, [_], _) => {
                Asset::Cel(key_cel(plane, 0, regions(0), paint_request, tolerance(level, &drawings)).into())
            }
            (Self::Plan { plane, key, .. }, &[from, to], _) => {
                let (hints, origins) = (scene.planes[plane].hints_at(key), [from, to].map(|key| origin(plane, key)));
                let plan = remembered(&drawings, (origins, hints), || MatchPlan::new([from, to], origins, hints));
                Asset::Plan(plan.map_err(|stray| scene.refuse_hint(stray))?.into())
            }
            (Self::Tween { plane, key, level, paint_request }, &[from, to], _) => {
                let (keys, tolerance) = ([from, to], tolerance(level, &drawings));
                Asset::Tween(
                    finished(bare_tween(plane, key, keys, tolerance), plane, keys, paint_request, tolerance).into(),
                )
            }
            (Self::Corrected { plane, key, level, paint_request }, &[from, to, ..], _) => {
                let (own, keys, tolerance) = (&scene.planes[plane], [from, to], tolerance(level, &[from, to]));
                let motion = match needs.last() {
                    Some(Asset::Flow(flow)) => PairMotion::Flowing(flow.clone()),
                    _ => PairMotion::Eased(tweens[0].clone(), own.timing.ease(key)),
                };
                let longest = (LONGEST_STEP * from.page.size().max_side()) as f32;
                let (fine, refinement) = bare_tween(plane, key, keys, tolerance).refined(longest);
                let breakdown = |(index, breakdown): (usize, &Breakdown)| {
                    let (drawing, origin) = (drawings[index], origin(plane, drawings[index]));
                    let regions = Opaquing::new(drawing, own.seeding.gap, &[], [&[], &breakdown.seeds]).regions;
                    let in_cel = breakdown.seeds.iter().map(|seed| (seed.at - origin, seed.pigment));
                    BreakdownKey {
                        drawing,
                        origin,
                        cel: key_cel(plane, index, &regions, paint_request, tolerance),
                        seeds: in_cel.map(|(at, pigment)| (DVec2::new(at.x, at.y).as_vec2(), pigment)).collect(),
                        shown_at: (breakdown.frame - own.timing.frame(key)) / own.timing.interval(key),
                        taken_at: breakdown.taken_at,
                    }
                };
                let breakdowns = (2..).zip(own.breakdowns_after(key)).map(breakdown).collect();
                let fine = finished(fine, plane, keys, paint_request, tolerance);
                Asset::Corrected(CorrectedTween::new(motion, fine, refinement, breakdowns, tolerance).into())
            }
            (Self::Flow { plane, key, .. }, _, [own, others @ ..]) => {
                let (plane, mut others) = (&scene.planes[plane], others.iter().map(|tween| &***tween));
                let neighbours = neighbours(scene, plane, key).map(|neighbour| neighbour.and_then(|_| others.next()));
                Asset::Flow(Flow::new(Arc::clone(own), neighbours, &plane.timing, key).into())
            }
            (Self::Opaquing { plane, seed_key, is_handed_on: false, .. }, &[drawing], _) => {
                Asset::Opaquing(seeds::add_seeds(scene, plane, seed_key, drawing, opaquings.first().copied()).into())
            }
            (Self::Opaquing { plane, seed_key, .. }, &[from, to], _) if let [own] = opaquings[..] => {
                Asset::Opaquing(seeds::inherit(scene, plane, seed_key, own, [from, to], plan).into())
            }
            (Self::Extents { plane, art }, ..) if let [Asset::Model(prepared)] = needs => {
                Asset::Extents(prepared.clone(), Extents::of_plane(scene, plane, art, &prepared.model)?.into())
            }
            (Self::Weights(plane), &[drawing], _) => {
                let origin = origin(plane, drawing);
                let in_cel = |ends: [DVec2; 2]| ends.map(|end| (end - DVec2::new(origin.x, origin.y)).as_vec2());
                let bones: Vec<_> = Plane::bones_on_page(&scene.planes, plane).into_iter().map(in_cel).collect();
                Asset::Weights(Weights::new(&drawing.cel(origin, 1e-3 * drawing.page.size().max_side()), &bones).into())
            }
            _ => return Err(Error::Device(format!("the disk controller has no way to make {self:?}"))),
        })
    }
}

/// Whether paint can be skipped, because only fills are wanted (to hide lines on the scope) and `drawings` have none.
fn is_bare(paint_request: PaintRequest, drawings: &[&Drawing]) -> bool {
    let is_filled = |drawing: &&Drawing| match &drawing.shapes {
        Some(shapes) => shapes.iter().any(PaintShape::may_hide),
        None => drawing.strokes.iter().any(|stroke| stroke.style.fill.is_some()),
    };
    paint_request.extent == PaintExtent::Fills && !drawings.iter().any(is_filled)
}

/// The tolerance for `level` in the art's units, loosened if it would pass the limit on points.
fn tolerance(level: DetailLevel, drawings: &[&Drawing]) -> f64 {
    let wanted = TOLERANCE_PX / 2.0_f64.powi(level);
    // A curve of a given size takes about √(size / tolerance) points at most.
    let segments = drawings.iter().flat_map(|drawing| &drawing.strokes).flat_map(|stroke| stroke.curve.segments());
    let curves = segments.filter(|segment| !matches!(segment, PathSeg::Line(_)));
    let roots: f64 = curves.map(|curve| curve.bounding_box().size().max_side().sqrt()).sum();
    wanted.max((roots / limits::DRAWING_POINTS as f64).powi(2))
}
