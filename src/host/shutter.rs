//! Motion blur: the instants that make up a frame while the shutter is open.

use super::cue::{Cue, cues};
use super::{Request, Stand, media};
use crate::cel::display_list::Look;
use crate::cel::motion::Timing;
use crate::cel::screen::corners;
use crate::disk::AssetKey;
use crate::scene::{Plane, Scene};

/// Nothing moves further than this between the instants of a blurred frame, unless the scene's `samples` is too few.
const BLUR_STEP_PX: f64 = 0.75;

/// The times of a blurred frame's instants after the first, in the scene's frames. `opening` has the first one's cues.
pub fn later_frames(stand: &Stand, request: &Request, opening: &[Cue]) -> Vec<f64> {
    let (scene, frame) = (&stand.scene, request.frame);
    if request.shutter_frames <= 0.0 || request.look != Look::Colour {
        return Vec::new();
    }
    let open = exposure_frames(scene, frame, request.shutter_frames);
    let closing = cues(stand, request, frame + open * (1.0 - 1e-3));
    let travel_px = |(from, to): (&Cue, &Cue)| {
        let (own, played) = (&scene.planes[to.plane], &request.overrides.played);
        let is_solid_or_signal = scene.art[to.art(scene)].medium.is_redrawn();
        let is_redrawn = is_solid_or_signal
            || own.body.as_ref().is_some_and(|body| body.is_free(to.frame, scene.fps))
            || own
                .effects
                .iter()
                .any(|effect| effect.at(scene, from.frame, played) != effect.at(scene, to.frame, played))
            || to.weights(scene).is_some()
            || from.moment != to.moment && !matches!(media::needs(scene, to), None | Some(AssetKey::Cel { .. }));
        let moved = |corner: glam::DVec2| {
            let [from, to] = [from, to].map(|cue| cue.projection.screen_from_cel * corner.extend(1.0));
            match from.z.min(to.z) > 0.0 {
                true => (from.truncate() / from.z).distance(to.truncate() / to.z),
                false if from == to => 0.0,
                false => f64::MAX,
            }
        };
        corners(stand.page(from.plane)).map(moved).into_iter().fold(if is_redrawn { f64::MAX } else { 0.0 }, f64::max)
    };
    let furthest =
        opening.iter().zip(&closing).filter(|(cue, _)| cue.is_shown(scene)).map(travel_px).fold(0.0, f64::max);
    let count = (furthest / BLUR_STEP_PX).ceil().clamp(1.0, scene.colour_settings.samples.into());
    (1..count as u32).map(|instant| frame + open * f64::from(instant) / count).collect()
}

fn timings(scene: &Scene) -> impl Iterator<Item = &Timing> {
    let planes = scene.planes.iter().flat_map(|plane| {
        let travel = &plane.travel;
        let moves = [travel.position.timing(), travel.rotation.timing(), plane.scale.timing()];
        moves.into_iter().chain([&plane.timing, plane.opacity.timing(), &plane.tint.timing, plane.light.timing()])
    });
    let observer = &scene.observer;
    let lens = [&observer.fov_degrees, &observer.focus, &observer.aperture].map(|track| track.timing());
    let palette = scene.palette.entries.iter().map(|entry| entry.oklab.timing());
    planes.chain(lens).chain([observer.travel.position.timing(), observer.travel.rotation.timing()]).chain(palette)
}

/// How long a shutter that opens at `frame` stays open: for `frames`, or until the next cut if that is sooner.
fn exposure_frames(scene: &Scene, frame: f64, frames: f64) -> f64 {
    let is_cut_by = |end: f64| {
        let jumps = |timing: &Timing| {
            let steps = timing.held_frame(end) != end && timing.held_frame(end) > frame + 1e-6;
            timing.key_count() > 1 && (timing.may_cut_between(frame, end) || steps)
        };
        let comes_or_goes = |plane: &Plane| plane.is_shown(frame) != plane.is_shown(end);
        timings(scene).any(jumps) || scene.planes.iter().any(comes_or_goes)
    };
    let (mut open, mut shut) = (0.0, frames);
    if !is_cut_by(frame + frames * (1.0 - 1e-4)) {
        return frames;
    }
    for _ in 0..10 {
        let middle = f64::midpoint(open, shut);
        *(if is_cut_by(frame + middle) { &mut shut } else { &mut open }) = middle;
    }
    open
}
