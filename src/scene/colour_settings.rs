//! The colour camera, and what it sees at one instant.

use super::{Plane, Scene};
use crate::cel::display_list::{DisplayList, Haze, Lens, PlacedCel};
use crate::cel::drawing::Pigment;
use crate::cel::motion::Timing;
use crate::cel::view::{Pose, Viewport};
use crate::host::Overrides;

/// The settings of the colour look.
#[derive(Clone, Debug, PartialEq)]
pub struct ColourSettings {
    pub background: Pigment,
    /// Whether planes are blended in sRGB, as drawing programs blend layers, and not in light.
    pub is_srgb: bool,
    pub haze: Option<Haze<Pigment>>,
    /// The share of a frame for which the shutter is open.
    pub shutter: f64,
    /// The most instants that make up a blurred frame.
    pub samples: u32,
    /// For the paintings that one frame shows.
    pub painting_bytes: usize,
}

impl Default for ColourSettings {
    fn default() -> Self {
        Self {
            background: Pigment::Fixed([u8::MAX; 3]),
            is_srgb: false,
            haze: None,
            shutter: 0.0,
            samples: 16,
            painting_bytes: 512 << 20,
        }
    }
}

impl Scene {
    /// With a focus and no aperture, the lens is this share of the distance wide.
    const USUAL_APERTURE: f64 = 0.015;

    fn lens(&self, frame: f64, pose: &Pose, viewport: &Viewport) -> Option<Lens> {
        let focus = self.observer.focus.at(frame).map(|[focus]| focus.max(1e-6));
        let aperture = self
            .observer
            .aperture
            .at(frame)
            .map(|[aperture]| aperture)
            .or(focus.map(|focus| focus * Self::USUAL_APERTURE));
        Some(Lens {
            focus_nearness: focus.unwrap_or(Plane::DEFAULT_DEPTH).recip(),
            blur_px: aperture.filter(|&aperture| aperture > 0.0)? * viewport.focal_px(pose),
        })
    }

    pub fn display_list(
        &self,
        planes: Vec<PlacedCel>,
        frame: f64,
        overrides: &Overrides,
        viewport: &Viewport,
    ) -> DisplayList {
        let swatches = self.palette.at(frame);
        let light = |pigment| swatches.light(pigment).as_vec3();
        let haze = |Haze { colour, start_depth, half_depth }| Haze { colour: light(colour), start_depth, half_depth };
        DisplayList {
            planes,
            background: light(self.colour_settings.background),
            is_srgb: self.colour_settings.is_srgb,
            haze: self.colour_settings.haze.map(haze),
            lens: self.lens(frame, &overrides.pose(self, frame), viewport),
            seconds: frame / self.fps,
            swatches,
        }
    }

    fn timings(&self) -> impl Iterator<Item = &Timing> {
        let planes = self.planes.iter().flat_map(|plane| {
            let (travel, style) = (&plane.travel, &plane.style);
            let moves = [travel.position.timing(), travel.rotation.timing(), plane.scale.timing()];
            moves.into_iter().chain([&plane.timing, style.opacity.timing(), &style.tint.timing, style.light.timing()])
        });
        let observer = &self.observer;
        let lens = [&observer.fov_degrees, &observer.focus, &observer.aperture].map(|track| track.timing());
        let palette = self.palette.entries.iter().map(|entry| entry.oklab.timing());
        planes.chain(lens).chain([observer.travel.position.timing(), observer.travel.rotation.timing()]).chain(palette)
    }

    /// How long a shutter that opens at `frame` stays open, if it would for `frames`. It closes at a cut.
    pub fn exposure_frames(&self, frame: f64, frames: f64) -> f64 {
        let is_cut_by = |end: f64| {
            let jumps = |timing: &Timing| {
                let steps = timing.held_frame(end) != end && timing.held_frame(end) > frame + 1e-6;
                timing.key_count() > 1 && (timing.may_cut_between(frame, end) || steps)
            };
            let comes_or_goes = |plane: &Plane| plane.is_shown(frame) != plane.is_shown(end);
            self.timings().any(jumps) || self.planes.iter().any(comes_or_goes)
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
}
