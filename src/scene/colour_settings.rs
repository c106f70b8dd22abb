//! The settings of the colour look, and the cuts at which its shutter closes.

use super::{Plane, Scene};
use crate::cel::display_list::Haze;
use crate::cel::drawing::Pigment;
use crate::cel::motion::Timing;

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
    fn timings(&self) -> impl Iterator<Item = &Timing> {
        let planes = self.planes.iter().flat_map(|plane| {
            let travel = &plane.travel;
            let moves = [travel.position.timing(), travel.rotation.timing(), plane.scale.timing()];
            moves.into_iter().chain([&plane.timing, plane.opacity.timing(), &plane.tint.timing, plane.light.timing()])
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
