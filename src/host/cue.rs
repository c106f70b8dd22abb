//! What each plane is to show at an instant, and what must be made for that and for the frames to come.

use glam::Vec2;

use super::frame::Request;
use super::picture_budget::{self, ShownPicture};
use super::stand::Stand;
use crate::cel::display_list::Look;
use crate::cel::drawing::PaintExtent;
use crate::cel::motion::Moment;
use crate::cel::screen::corners;
use crate::cel::view::Projection;
use crate::disk::{AssetKey, DetailLevel, PaintRequest};
use crate::scene::Scene;

/// Keys this near are made ready, as well as the next one however far off it is.
const LOOK_AHEAD_SECONDS: f64 = 0.5;
const MAX_KEYS_AHEAD: usize = 12;
/// A page is never flattened for more pixels than this: 32-bit points could not use them.
const LARGEST_PAGE_PX: f64 = 1e6;
/// Nothing moves further than this between the instants of a blurred frame, if there may be enough of them.
const BLUR_STEP_PX: f64 = 0.75;

/// What a plane shows at one instant.
pub struct Cue {
    pub plane: usize,
    pub frame: f64,
    pub moment: Moment,
    pub level: DetailLevel,
    pub projection: Projection,
    /// Pixels to a unit.
    pub magnification: f64,
    /// How much of its paint is wanted.
    extent: Option<PaintExtent>,
    is_in_look: bool,
}

/// Each plane's, shown or not.
pub fn cues(stand: &Stand, request: &Request, frame: f64) -> Vec<Cue> {
    let scene = &stand.scene;
    let cue = |plane: usize| {
        let (own, page) = (&scene.planes[plane], stand.page(plane));
        let projection = stand.projection(plane, frame, &request.overrides, &request.viewport);
        let is_endless = own.style.tile.contains(&true);
        let magnification =
            projection.magnification(if is_endless { page.scale_from_origin(1e3) } else { page }, &request.viewport);
        let page_px = (magnification * page.size().max_side()).clamp(16.0, LARGEST_PAGE_PX);
        let level = (page_px / page.size().max_side()).log2().ceil() as DetailLevel;
        let extent = match request.look {
            Look::Colour => Some(PaintExtent::Whole),
            Look::Scope => (own.style.hides && scene.planes.len() > 1).then_some(PaintExtent::Fills),
        };
        Cue {
            plane,
            frame,
            moment: own.timing.moment(frame),
            level,
            projection,
            magnification,
            extent,
            is_in_look: own.look.is_none_or(|look| look == request.look),
        }
    };
    (0..scene.planes.len()).map(cue).collect()
}

impl Cue {
    pub fn is_shown(&self, scene: &Scene) -> bool {
        self.is_in_look && scene.planes[self.plane].is_shown(self.frame)
    }

    /// `None` if it shows a painting, a signal or the fountain.
    pub fn asset_key(&self, scene: &Scene) -> Option<AssetKey> {
        self.order_at(scene, self.moment, self.frame)
    }

    fn order_at(&self, scene: &Scene, moment: Moment, frame: f64) -> Option<AssetKey> {
        let (plane, level, own) = (self.plane, self.level, &scene.planes[self.plane]);
        let paint_request =
            self.extent.map(|extent| PaintRequest { extent, seed_key: own.seeding.at(&own.timing, moment, frame) });
        let asset_key = match moment {
            Moment::After(key, _) => AssetKey::interval(scene, plane, key, level, paint_request),
            Moment::At(key) => AssetKey::Cel { plane, art: own.keys[key], level, paint_request },
        };
        let art = own.keys[moment.key()];
        match &scene.art[art].stage {
            Some(stage) => stage.is_model().then_some(AssetKey::Extents { plane, art }),
            None => scene.art[art].is_drawing().then_some(asset_key),
        }
    }

    /// What it needs in order to bend, if it does.
    pub fn weights(&self, scene: &Scene) -> Option<AssetKey> {
        Some(AssetKey::Weights(scene.planes[self.plane].skin.as_ref()?.twin))
    }

    pub fn extent(&self) -> Option<PaintExtent> {
        self.extent
    }

    /// The pictures that it shows, if they may be in view.
    pub fn wanted_pictures(&self, scene: &Scene, request: &Request) -> Vec<ShownPicture> {
        self.wanted_pictures_at(scene, request, self.moment, self.frame)
    }

    fn wanted_pictures_at(&self, scene: &Scene, request: &Request, moment: Moment, frame: f64) -> Vec<ShownPicture> {
        let own = &scene.planes[self.plane];
        if scene.art[own.keys[moment.key()]].pictures.is_none() {
            return Vec::new();
        }
        let may_show = |wanted_picture: &ShownPicture| {
            let page = wanted_picture.page(scene);
            let corners = [(page.x0, page.y0), (page.x1, page.y1)].map(|(x, y)| Vec2::new(x as f32, y as f32));
            own.style.tile.contains(&true) || self.projection.may_show(corners, &request.viewport)
        };
        let mut wanted_pictures = ShownPicture::at(scene, self.plane, moment, frame, self.magnification);
        wanted_pictures.iter_mut().for_each(|wanted_picture| {
            (wanted_picture.is_painted, wanted_picture.is_lined) = (self.extent.is_some(), request.look == Look::Scope)
        });
        if wanted_pictures.iter().any(may_show) { wanted_pictures } else { Vec::new() }
    }
}

/// The instants after its own that make up a request's frame, while the shutter is open.
pub fn later_frames(stand: &Stand, request: &Request, opening: &[Cue]) -> Vec<f64> {
    let (scene, frame) = (&stand.scene, request.frame);
    if request.shutter_frames <= 0.0 || request.look != Look::Colour {
        return Vec::new();
    }
    let open = scene.exposure_frames(frame, request.shutter_frames);
    let closing = cues(stand, request, frame + open * (1.0 - 1e-3));
    let travel_px = |(from, to): (&Cue, &Cue)| {
        let is_staged = scene.art[scene.planes[to.plane].keys[to.moment.key()]].stage.is_some();
        let is_redrawn = is_staged
            || to.weights(scene).is_some()
            || from.moment != to.moment && !matches!(to.asset_key(scene), None | Some(AssetKey::Cel { .. }));
        let moved = |corner: glam::DVec2| {
            let [from, to] = [from, to].map(|cue| cue.projection.screen_from_cel * corner.extend(1.0));
            match from.z.min(to.z) > 0.0 {
                true => (from.truncate() / from.z).distance(to.truncate() / to.z),
                false => {
                    if from == to {
                        0.0
                    } else {
                        f64::MAX
                    }
                }
            }
        };
        corners(stand.page(from.plane)).map(moved).into_iter().fold(if is_redrawn { f64::MAX } else { 0.0 }, f64::max)
    };
    let furthest =
        opening.iter().zip(&closing).filter(|(cue, _)| cue.is_shown(scene)).map(travel_px).fold(0.0, f64::max);
    let count = (furthest / BLUR_STEP_PX).ceil().clamp(1.0, scene.colour_settings.samples.into());
    (1..count as u32).map(|instant| frame + open * f64::from(instant) / count).collect()
}

/// What the coming frames need, soonest first, round the film's end to its start. `showing` is what this one has.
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
                let wait = wait + start - from + in_frames;
                ahead.extend(cue.order_at(scene, moment, start + in_frames).map(|asset_key| (wait, asset_key)));
                let wanted_pictures = cue.wanted_pictures_at(scene, request, moment, start + in_frames).into_iter();
                let is_new = |wanted_picture: &ShownPicture| {
                    !cue.is_shown(scene)
                        || cue.wanted_pictures(scene, request).iter().all(|now| now.which != wanted_picture.which)
                };
                pictures.extend(wanted_pictures.filter(is_new).map(|wanted_picture| (wait, wanted_picture)));
            }
        }
    }
    pictures
        .extend(showing.iter().flat_map(|wanted_picture| (1..).map(f64::from).zip(wanted_picture.following(scene))));
    pictures.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut room = scene.colour_settings.painting_bytes / 2;
    let fits = |(_, wanted_picture): &(f64, ShownPicture)| {
        room.checked_sub(picture_budget::bytes(scene, &[*wanted_picture], &Default::default()))
            .map(|left| room = left)
            .is_some()
    };
    ahead.extend(
        pictures
            .into_iter()
            .take_while(fits)
            .flat_map(|(wait, wanted_picture)| wanted_picture.asset_keys().map(move |asset_key| (wait, asset_key))),
    );
    ahead.sort_by(|a, b| a.0.total_cmp(&b.0));
    ahead.into_iter().map(|(_, asset_key)| asset_key).collect()
}
