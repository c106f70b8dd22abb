//! What the disk controller should make ready for the frames to come.

use super::cue::Cue;
use super::pictures::ShownPicture;
use super::{Request, media, picture_budget};
use crate::disk::AssetKey;
use crate::scene::Scene;

/// Keys within this time are prepared, and so is the next key however far off it is.
const LOOK_AHEAD_SECONDS: f64 = 0.5;

const MAX_KEYS_AHEAD: usize = 12;

/// Lists the assets that the coming frames need, soonest first, wrapping from the film's end to its start. `showing`
/// has this frame's pictures.
pub fn assets_ahead(scene: &Scene, request: &Request, cues: &[Cue], showing: &[ShownPicture]) -> Vec<AssetKey> {
    let (frame, reach, length) = (request.frame, LOOK_AHEAD_SECONDS * scene.fps, f64::from(scene.frames));
    let (mut ahead, mut pictures) = (Vec::new(), Vec::new());
    for cue in cues.iter().filter(|cue| cue.is_in_look) {
        let (timing, shown) = (&scene.planes[cue.plane].timing, &scene.planes[cue.plane].shown);
        for (from, wait) in [(frame, 0.0), (0.0, length - frame)] {
            // A plane's first pair is loaded while its last one plays.
            let on_last_pair = timing.moment(frame).key() + 2 >= timing.key_count();
            if (wait > reach && !on_last_pair) || from >= shown.end {
                continue;
            }
            let start = from.max(shown.start);
            ahead.extend(cue.weights(scene).map(|asset_key| (wait + start - from, asset_key)));
            for (in_frames, moment) in timing.moments_ahead(start, reach).take(2 * MAX_KEYS_AHEAD) {
                let (wait, later) = (wait + start - from + in_frames, Cue { moment, frame: start + in_frames, ..*cue });
                ahead.extend(media::needs(scene, &later).map(|asset_key| (wait, asset_key)));
                let wanted_pictures = later.wanted_pictures(scene, request).into_iter();
                let is_new = |wanted: &ShownPicture| {
                    !cue.is_shown(scene)
                        || cue.wanted_pictures(scene, request).iter().all(|now| now.which != wanted.which)
                };
                pictures.extend(wanted_pictures.filter(is_new).map(|wanted| (wait, wanted)));
            }
        }
    }
    pictures.extend(showing.iter().flat_map(|wanted| (1..).map(f64::from).zip(wanted.following(scene))));
    pictures.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut room = scene.colour_settings.painting_bytes / 2;
    let fits = |(_, wanted): &(f64, ShownPicture)| {
        room.checked_sub(picture_budget::bytes(scene, &[*wanted], &Default::default()))
            .map(|left| room = left)
            .is_some()
    };
    ahead.extend(
        pictures
            .into_iter()
            .take_while(fits)
            .flat_map(|(wait, wanted)| wanted.asset_keys().map(move |asset_key| (wait, asset_key))),
    );
    ahead.sort_by(|a, b| a.0.total_cmp(&b.0));
    ahead.into_iter().map(|(_, asset_key)| asset_key).collect()
}
