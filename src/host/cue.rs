//! What each plane is to show at an instant.

use glam::Vec2;

use super::frame::Request;
use super::pictures::ShownPicture;
use super::stand::Stand;
use crate::cel::display_list::Look;
use crate::cel::drawing::PaintExtent;
use crate::cel::motion::Moment;
use crate::cel::view::Projection;
use crate::disk::{AssetKey, DetailLevel};
use crate::scene::{Plane, Scene};

/// A page is never flattened for more pixels than this: 32-bit points could not use them.
const LARGEST_PAGE_PX: f64 = 1e6;
/// What a plane shows at one instant.
#[derive(Clone, Copy)]
pub struct Cue {
    pub plane: usize,
    pub frame: f64,
    pub moment: Moment,
    pub level: DetailLevel,
    pub projection: Projection,
    /// The pixels on the screen for each unit of the cel.
    pub magnification: f64,
    /// How much of the plane's paint is needed, or `None` for lines alone.
    pub extent: Option<PaintExtent>,
    /// Whether the plane shows in the look that was asked for.
    pub is_in_look: bool,
}

/// The cue of every plane at `frame`, whether it is shown or not.
pub fn cues(stand: &Stand, request: &Request, frame: f64) -> Vec<Cue> {
    let (scene, pose) = (&stand.scene, request.overrides.pose(&stand.scene, frame));
    let is_drawn = |own: &Plane| scene.art[own.keys[own.timing.moment(frame).key()]].is_drawing();
    let cue = |plane: usize| {
        let (own, page) = (&scene.planes[plane], stand.page(plane));
        let projection = stand.projection_from(&pose, plane, frame, &request.overrides, &request.viewport);
        let is_endless = own.style.tile.contains(&true);
        let magnification =
            projection.magnification(if is_endless { page.scale_from_origin(1e3) } else { page }, &request.viewport);
        let page_px = (magnification * page.size().max_side()).clamp(16.0, LARGEST_PAGE_PX);
        let level = (page_px / page.size().max_side()).log2().ceil() as DetailLevel;
        let extent = match request.look {
            Look::Colour if (scene.colour_settings.is_editable || !own.effects.is_empty()) && is_drawn(own) => {
                Some(PaintExtent::Editable)
            }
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
            is_in_look: !own.is_left_out && own.look.is_none_or(|look| look == request.look),
        }
    };
    (0..scene.planes.len()).map(cue).collect()
}

impl Cue {
    pub fn is_shown(&self, scene: &Scene) -> bool {
        self.is_in_look && scene.planes[self.plane].is_shown(self.frame)
    }

    /// The index of the art that the plane shows. Between two keys, it is the earlier key's art.
    pub fn art(&self, scene: &Scene) -> usize {
        scene.planes[self.plane].keys[self.moment.key()]
    }

    /// Names the bone weights that the plane needs, if bones bend it.
    pub fn weights(&self, scene: &Scene) -> Option<AssetKey> {
        Some(AssetKey::Weights(scene.planes[self.plane].skin.as_ref()?.twin))
    }

    /// The pictures that the plane shows, or none if they are all out of view.
    pub fn wanted_pictures(&self, scene: &Scene, request: &Request) -> Vec<ShownPicture> {
        let own = &scene.planes[self.plane];
        if scene.art[self.art(scene)].pictures().is_none() {
            return Vec::new();
        }
        let may_show = |wanted: &ShownPicture| {
            let page = wanted.page(scene);
            let corners = [(page.x0, page.y0), (page.x1, page.y1)].map(|(x, y)| Vec2::new(x as f32, y as f32));
            own.style.tile.contains(&true) || self.projection.may_show(corners, &request.viewport)
        };
        let mut wanted_pictures = ShownPicture::at(scene, self.plane, self.moment, self.frame, self.magnification);
        wanted_pictures.iter_mut().for_each(|wanted| {
            (wanted.is_painted, wanted.is_lined) = (self.extent.is_some(), request.look == Look::Scope)
        });
        if wanted_pictures.iter().any(may_show) { wanted_pictures } else { Vec::new() }
    }
}
