//! Making display lists. All that depends on the scene or the time is worked out here, so the display only draws.

use super::graticule::graticule;
use super::{HiddenLineRemover, Overrides};
use crate::cel::display_list::{DisplayList, Haze, Lens, PlacedCel};
use crate::cel::screen::{Canvas, ScopeTarget};
use crate::cel::view::{Pose, Viewport};
use crate::scene::{Plane, Scene};

/// If a scene has a focus and no aperture, the aperture is this share of the focus distance.
const USUAL_APERTURE: f64 = 0.015;

fn lens(scene: &Scene, frame: f64, pose: &Pose, viewport: &Viewport) -> Option<Lens> {
    let focus = scene.observer.focus.at(frame).map(|[focus]| focus.max(1e-6));
    let aperture =
        scene.observer.aperture.at(frame).map(|[aperture]| aperture).or(focus.map(|focus| focus * USUAL_APERTURE));
    Some(Lens {
        focus_nearness: focus.unwrap_or(Plane::DEFAULT_DEPTH).recip(),
        blur_px: aperture.filter(|&aperture| aperture > 0.0)? * viewport.focal_px(pose),
    })
}

/// Makes the display list for the colour look at one instant.
pub fn colour_list(
    scene: &Scene,
    planes: Vec<PlacedCel>,
    frame: f64,
    overrides: &Overrides,
    viewport: &Viewport,
) -> DisplayList {
    let swatches = scene.palette.at(frame);
    let light = |pigment| swatches.light(pigment).as_vec3();
    let haze = |Haze { colour, start_depth, half_depth }| Haze { colour: light(colour), start_depth, half_depth };
    DisplayList {
        planes,
        has_hidden_lines: false,
        graticule: None,
        background: light(scene.colour_settings.background),
        is_srgb: scene.colour_settings.is_srgb,
        haze: scene.colour_settings.haze.map(haze),
        lens: lens(scene, frame, &overrides.pose(scene, frame), viewport),
        seconds: frame / scene.fps,
        swatches,
    }
}

/// Makes the scope's display lists, frame after frame. It keeps the last frame's work, so that a cel which has not
/// changed is not cut or uploaded again.
#[derive(Default)]
pub struct ScopeListBuilder {
    /// The target for which `remover` and `graticule` were made.
    target: Option<ScopeTarget>,
    remover: HiddenLineRemover,
    graticule: Option<PlacedCel>,
}

impl ScopeListBuilder {
    /// The list that draws `planes` without their hidden lines.
    pub fn build(&mut self, planes: &[PlacedCel], target: ScopeTarget) -> DisplayList {
        let ScopeTarget { frame_size, canvas, drawn_size, graticule: brightness, .. } = target;
        if self.target.replace(target) != Some(target) {
            self.remover = HiddenLineRemover::default();
            self.graticule = (brightness > 0.0).then(|| graticule(frame_size, brightness));
        }
        let has_hidden_lines = target.will_hide(planes);
        let planes = if has_hidden_lines {
            planes.to_vec()
        } else if canvas.size == drawn_size.into() {
            self.remover.hide(planes, frame_size, canvas)
        } else {
            // At a lower resolution, lines are cut no more finely than they are drawn.
            let reduced = Vec::from_iter(planes.iter().map(|placed| target.in_drawn_pixels(placed)));
            let cut = self.remover.hide(&reduced, drawn_size, Canvas::whole(drawn_size));
            planes.iter().zip(cut).map(|(placed, cut)| PlacedCel { cel: cut.cel, ..placed.clone() }).collect()
        };
        DisplayList { has_hidden_lines, graticule: self.graticule.clone(), ..DisplayList::of(planes) }
    }
}
