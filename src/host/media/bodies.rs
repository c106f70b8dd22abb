//! Bodies: stepping the world that a plane is in up to an instant, and making its cel from the result.
//!
//! The world is copied into the asset cache at each whole second, and always goes on from that copy. So a frame is the
//! same however it was reached, and a seek to a time that has been passed takes under a second of steps.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Instant;

use glam::{Affine2, DVec2, Vec2};

use super::state::MediumState;
use super::{PlaneJob, PlaneState, drawing, run_sized};
use crate::animate::bodies::{
    Artwork, BodyKind, FRAME_HEIGHT, Launch, Placement, Role, STEPS_A_SECOND, Weather, World,
};
use crate::cel::drawing::{Cel, PaintExtent, TOLERANCE_PX};
use crate::cel::error::{Report, Result};
use crate::cel::view::Pose;
use crate::disk::{Asset, AssetKey, DetailLevel, off_runtime};
use crate::host::cue::Cue;
use crate::host::{Overrides, Stand, WaitPolicy};
use crate::scene::{BodySettings, Scene};

/// A world sees its drawings as they would be flattened for a frame of this many pixels, whatever the real one's size.
const FRAME_PX: f64 = 700.0;
/// A window that is behind takes no more than this many steps for a frame, so that it catches up in view.
const MAX_STEPS_UNWAITED: u64 = STEPS_A_SECOND / 2;
/// Carrying a point and inking it takes about as long as blending this many.
const CARRYING_COST: usize = 50;

/// What the host keeps of a scene's bodies from one frame to the next.
#[derive(Default)]
pub struct Simulations {
    /// Each world where it was last needed, by the index of its first plane.
    worlds: HashMap<usize, World>,
    /// For each plane, the state with which its lines are made for its world.
    states: HashMap<usize, PlaneState>,
}

/// The units of a plane's world that make one of the scene's.
fn world_scale(scene: &Scene, plane: usize) -> f64 {
    FRAME_HEIGHT / (scene.planes[plane].depth * Pose::default().view_height())
}

/// A vector of the scene, whose y is up, in a plane's world.
fn in_world(scene: &Scene, plane: usize, vector: DVec2) -> Vec2 {
    (vector * DVec2::new(1.0, -1.0) * world_scale(scene, plane)).as_vec2()
}

/// Where a plane's keys put its cel in its world. Any move in depth is left out.
fn world_from_cel(stand: &Stand, plane: usize, frame: f64) -> Affine2 {
    let columns = stand.world_from_cel(plane, frame, Overrides::OFF).to_cols_array_2d();
    let column = |index: usize| in_world(&stand.scene, plane, DVec2::from_slice(&columns[index]));
    Affine2::from_cols(column(0), column(1), column(3))
}

/// The cue for a plane's lines as its world sees them. `like` supplies the fields that do not matter.
fn world_cue(stand: &Stand, plane: usize, frame: f64, like: &Cue) -> Cue {
    let px_each =
        stand.width(plane) / stand.page(plane).width() * world_scale(&stand.scene, plane) * FRAME_PX / FRAME_HEIGHT;
    let moment = stand.scene.planes[plane].timing.moment(frame);
    Cue { plane, frame, moment, level: px_each.log2().round() as DetailLevel, extent: None, ..*like }
}

/// The cue for the drawing that a plane had when it was let go, if it has been. Its ink keeps its width as it bends.
pub fn released_cue(scene: &Scene, cue: &Cue) -> Option<Cue> {
    let own = &scene.planes[cue.plane];
    let frame = own.body.as_ref().filter(|body| body.is_free(cue.frame, scene.fps))?.release_frame(scene.fps);
    let extent = cue.extent.map(|extent| if extent == PaintExtent::Whole { PaintExtent::Editable } else { extent });
    Some(Cue { frame, moment: own.timing.moment(frame), extent, ..*cue })
}

/// The assets that the worlds will need in the next half second, for the walls that are inbetweened.
pub fn walls_ahead(stand: &Stand, cues: &[Cue]) -> Vec<AssetKey> {
    let scene = &stand.scene;
    let is_wall =
        |cue: &&Cue| scene.planes[cue.plane].body.as_ref().is_some_and(|body| !body.is_free(cue.frame, scene.fps));
    let ahead =
        |cue: &Cue| [0.0, 0.25, 0.5].map(|seconds| world_cue(stand, cue.plane, cue.frame + seconds * scene.fps, cue));
    cues.iter().filter(is_wall).flat_map(ahead).map(|cue| drawing::asset_key(scene, &cue)).collect()
}

/// Gets an asset, whether or not it was asked for ahead of time.
async fn demand(job: &mut PlaneJob<'_>, asset_key: AssetKey) -> Result<Asset> {
    if job.feed.assets.get(asset_key).is_none() {
        job.feed.wanted.send_modify(|wanted| wanted.insert(0, asset_key));
    }
    job.feed.wait_for(asset_key).await
}

/// The exact cel for a cue of any plane with a body, as its keys and bones make it. Art that cannot be read gives none.
async fn keyed_cel(job: &mut PlaneJob<'_>, simulations: &mut Simulations, cue: &Cue) -> Result<Arc<Cel>> {
    let state = simulations.states.entry(cue.plane).or_default();
    let job = &mut PlaneJob { scene: job.scene, cue, state, feed: job.feed, frame: job.frame, log: job.log };
    match (demand(job, drawing::asset_key(job.scene, cue)).await?, cue.weights(job.scene)) {
        (failed @ Asset::Failed(_), _) => Ok(job.hold(Some(failed))),
        (asset, Some(weights)) => {
            demand(job, weights).await?;
            drawing::bend(job, asset, weights).await
        }
        (asset, None) => job.state.inbetween(job.scene, cue, asset).await,
    }
}

async fn placement(
    job: &mut PlaneJob<'_>,
    simulations: &mut Simulations,
    plane: usize,
    frame: f64,
) -> Result<Placement> {
    let stand = job.frame.stand.clone();
    let cel = keyed_cel(job, simulations, &world_cue(&stand, plane, frame, job.cue)).await?;
    Ok(Placement { cel, world_from_cel: world_from_cel(&stand, plane, frame) })
}

/// A world of `members` in which nothing has been let go.
async fn new_world(
    job: &mut PlaneJob<'_>,
    simulations: &mut Simulations,
    members: &[(usize, &BodySettings)],
    first_step: u64,
) -> Result<World> {
    let (scene, stand, mut bodies) = (job.scene, job.frame.stand.clone(), Vec::new());
    for &(plane, body) in members {
        let (own, frame, page) = (&scene.planes[plane], body.release_frame(scene.fps), stand.page(plane));
        // A plane on twos has the speed that it averaged since its last pose.
        let timings = [own.travel.position.timing(), own.travel.rotation.timing(), &own.timing];
        let held = |frame: f64| timings.iter().map(|timing| timing.held_frame(frame)).fold(frame, f64::min);
        let earlier = held(held(frame) - scene.fps / STEPS_A_SECOND as f64);
        let before = placement(job, simulations, plane, if body.keeps_speed { earlier } else { frame }).await?;
        let launch = Launch {
            step: body.release_step,
            placement: placement(job, simulations, plane, frame).await?,
            before: (before, ((held(frame) - earlier) / scene.fps) as f32),
            velocity: in_world(scene, plane, body.velocity),
            page: [(page.x0, page.y0), (page.x1, page.y1)].map(|corner| DVec2::from(corner).as_vec2()),
            pins: body
                .pins
                .as_ref()
                .map(|pins| pins.iter().map(|&pin| (pin - stand.origin(plane)).as_vec2()).collect()),
        };
        bodies.push((body.material, launch));
    }
    let [gravity, wind] = [DVec2::NEG_Y * scene.gravity, scene.wind].map(|own| in_world(scene, job.cue.plane, own));
    let world = off_runtime(move || World::new(bodies, Weather { gravity, wind }, first_step)).await?;
    for (&(plane, _), body) in members.iter().zip(&*world.bodies) {
        if body.material.kind == BodyKind::Liquid && body.area() == 0.0 {
            let cause = format!(
                "the lines of \"{}\" enclose nothing, so it has no liquid; close its outline",
                scene.planes[plane].name
            );
            (job.feed.warn)(Report::new(scene.name(), None, cause));
        }
    }
    Ok(world)
}

/// What each of `members` does in a step.
async fn roles(
    job: &mut PlaneJob<'_>,
    simulations: &mut Simulations,
    members: &[(usize, &BodySettings)],
    step: u64,
) -> Result<Vec<Role>> {
    let ([from, to], mut roles) =
        ([step, step + 1].map(|step| BodySettings::frame_of_step(step, job.scene.fps)), Vec::new());
    for &(plane, body) in members {
        let is_free = body.is_free(to, job.scene.fps);
        roles.push(match body.material.kind {
            _ if !job.scene.planes[plane].is_shown(from) => Role::Absent,
            kind if is_free && (kind == BodyKind::Cloth || body.pins.is_some()) => {
                Role::Free(Some(placement(job, simulations, plane, to).await?))
            }
            _ if is_free => Role::Free(None),
            BodyKind::Fixed | BodyKind::Rigid | BodyKind::Soft => {
                Role::Wall(placement(job, simulations, plane, to).await?)
            }
            BodyKind::Cloth | BodyKind::Liquid | BodyKind::Smoke => Role::Absent,
        });
    }
    Ok(roles)
}

/// Keeps a world in the cache, and returns a copy to go on with.
async fn checkpoint(job: &PlaneJob<'_>, plane: usize, world: World) -> World {
    let (copy, asset_key) = (world.clone(), AssetKey::Checkpoint { plane, second: world.steps / STEPS_A_SECOND });
    job.feed.assets.clone().fill(asset_key, async { Asset::Checkpoint(world.into()) }).await;
    job.feed.assets.trim();
    copy
}

/// The world of `members` after `steps`, or as near to that as the request will wait for.
async fn world_at(
    job: &mut PlaneJob<'_>,
    simulations: &mut Simulations,
    members: &[(usize, &BodySettings)],
    steps: u64,
) -> Result<World> {
    let (plane, assets) = (members[0].0, job.feed.assets.clone());
    let moving = members.iter().filter(|(_, body)| body.material.kind != BodyKind::Fixed);
    let first_second = moving.map(|(_, body)| body.release_step).min().unwrap_or(0) / STEPS_A_SECOND;
    let own = simulations.worlds.remove(&plane).filter(|world| world.steps <= steps);
    let seconds = own.as_ref().map_or(first_second, |world| world.steps / STEPS_A_SECOND + 1)..=steps / STEPS_A_SECOND;
    let mut kept =
        seconds.rev().map(|second| AssetKey::Checkpoint { plane, second }).filter(|&asset_key| assets.has(asset_key));
    let mut world = match (kept.find_map(|asset_key| assets.slot(asset_key).get()), own) {
        (Some(Asset::Checkpoint(world)), _) => World::clone(&world),
        (_, Some(world)) => world,
        _ => {
            let world = new_world(job, simulations, members, first_second * STEPS_A_SECOND).await?;
            checkpoint(job, plane, world).await
        }
    };
    let is_unwaited = job.frame.request.wait_policy == WaitPolicy::None;
    let steps = if is_unwaited { steps.min(world.steps + MAX_STEPS_UNWAITED) } else { steps };
    while world.steps < steps {
        let mut script = Vec::new();
        for step in world.steps..steps.min((world.steps + 1).next_multiple_of(STEPS_A_SECOND)) {
            script.push(roles(job, simulations, members, step).await?);
        }
        let (started, run) = (Instant::now(), move || {
            (1..).zip(&script).for_each(|(count, roles)| world.step(roles, count == script.len()));
            world
        });
        world = off_runtime(run).await?;
        if world.steps.is_multiple_of(STEPS_A_SECOND) {
            world = checkpoint(job, plane, world).await;
        }
        job.log_work("simulate", started);
    }
    Ok(world)
}

/// Binds the drawing of the `released` cue to the world's body at `index`. It is done again only for a finer drawing.
async fn artwork(
    job: &mut PlaneJob<'_>,
    simulations: &mut Simulations,
    released: &Cue,
    world: &World,
    index: usize,
) -> Result<Arc<Artwork>> {
    let wanted = drawing::asset_key(job.scene, released);
    let must_make_do = job.frame.request.wait_policy == WaitPolicy::None && job.feed.assets.get(wanted).is_none();
    if let MediumState::Body(own, artwork) = &job.state.medium
        && (*own == wanted || must_make_do)
    {
        job.frame.rough |= *own != wanted;
        return Ok(artwork.clone());
    }
    let (cel, bodies) = (keyed_cel(job, simulations, released).await?, world.bodies.clone());
    let artwork = Arc::new(off_runtime(move || Artwork::new(cel, &bodies[index])).await?);
    job.state.medium = MediumState::Body(wanted, artwork.clone());
    Ok(artwork)
}

/// The cel of a plane that has been let go. `released` is its [`released_cue`].
pub async fn cel(job: &mut PlaneJob<'_>, simulations: &mut Simulations, released: &Cue) -> Result<Arc<Cel>> {
    let (&Cue { plane, frame, magnification, extent, .. }, scene) = (job.cue, job.scene);
    let members = Vec::from_iter(scene.bodies_beside(plane));
    let (index, exact) =
        (members.partition_point(|&(other, _)| other < plane), BodySettings::steps_to(frame, scene.fps));
    let (world, steps) = (world_at(job, simulations, &members, exact.ceil() as u64).await?, exact.ceil() as u64);
    let artwork = artwork(job, simulations, released, &world, index).await?;
    let (started, is_behind) = (Instant::now(), world.steps < steps);
    let motion =
        (world.steps > members[index].1.release_step).then(|| world.motion(index, (exact.ceil() - exact) as f32));
    simulations.worlds.insert(members[0].0, world);
    (job.frame.rough, job.frame.held) = (job.frame.rough || is_behind, job.frame.held + usize::from(is_behind));
    // The display applies the plane's keys, so they are undone here. A plane that is edge on shows nothing.
    let cel_from_world =
        Some(world_from_cel(&job.frame.stand, plane, frame)).filter(|own| own.matrix2.determinant().is_normal());
    let Some((motion, cel_from_world)) = motion.zip(cel_from_world.map(|own| own.inverse())) else {
        return Ok(Arc::default());
    };
    let side = job.frame.stand.page(plane).size().max_side();
    let (tolerance, cost) =
        ((TOLERANCE_PX / magnification).clamp(1e-6 * side, 1e-2 * side), CARRYING_COST * artwork.point_count());
    let cel = run_sized(cost, move || {
        artwork.moved(&motion, cel_from_world, tolerance, extent == Some(PaintExtent::Editable))
    })
    .await?;
    job.log_work("carry", started);
    Ok(cel.into())
}
