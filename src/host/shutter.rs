//! Motion blur: the instants that make up a frame while the shutter is open.

use super::cue::{Cue, cues};
use super::{Request, Stand, media};
use crate::cel::display_list::Look;
use crate::cel::screen::corners;
use crate::disk::AssetKey;

/// Nothing moves further than this between the instants of a blurred frame, if there may be enough of them.
const BLUR_STEP_PX: f64 = 0.75;

/// The instants after its own that make up a request's frame, while the shutter is open.
pub fn later_frames(stand: &Stand, request: &Request, opening: &[Cue]) -> Vec<f64> {
    let (scene, frame) = (&stand.scene, request.frame);
    if request.shutter_frames <= 0.0 || request.look != Look::Colour {
        return Vec::new();
    }
    let open = scene.exposure_frames(frame, request.shutter_frames);
    let closing = cues(stand, request, frame + open * (1.0 - 1e-3));
    let travel_px = |(from, to): (&Cue, &Cue)| {
        let is_solid_or_signal = scene.art[to.art(scene)].medium.is_redrawn();
        let is_redrawn = is_solid_or_signal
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
