//! A plane's body: what its drawing is made of, and when it is let go.

use glam::DVec2;

use super::Scene;
use crate::animate::bodies::{BodyKind, BodyMaterial, STEPS_A_SECOND};

/// The settings of a plane that is simulated, or that is a wall.
#[derive(Clone, Debug)]
pub struct BodySettings {
    pub material: BodyMaterial,
    /// The first step that it takes by itself. Steps count from frame 0.
    pub release_step: u64,
    /// Whether it is let go at the speed that its keys gave it, and not from rest.
    pub keeps_speed: bool,
    /// A velocity that is added as it is let go, in the scene's units a second.
    pub velocity: DVec2,
    /// The points that keep following its keys, in the art's units.
    pub pins: Option<Vec<DVec2>>,
}

impl BodySettings {
    /// The steps from frame 0 to `frame`. A frame that falls on a step gives a whole number, despite rounding.
    pub fn steps_to(frame: f64, fps: f64) -> f64 {
        let steps = frame / fps * STEPS_A_SECOND as f64;
        if (steps - steps.round()).abs() < 1e-5 { steps.round() } else { steps }
    }

    pub fn frame_of_step(step: u64, fps: f64) -> f64 {
        step as f64 * fps / STEPS_A_SECOND as f64
    }

    pub fn release_frame(&self, fps: f64) -> f64 {
        Self::frame_of_step(self.release_step, fps)
    }

    /// Whether it has been let go before `frame`.
    pub fn is_free(&self, frame: f64, fps: f64) -> bool {
        self.material.kind != BodyKind::Fixed && Self::steps_to(frame, fps) > self.release_step as f64
    }
}

impl Scene {
    /// The planes with bodies that are at the depth of `plane`, in order, each with its index.
    pub fn bodies_beside(&self, plane: usize) -> impl Iterator<Item = (usize, &BodySettings)> {
        let beside = self.planes.iter().enumerate().filter(move |(_, own)| own.depth == self.planes[plane].depth);
        beside.filter_map(|(index, own)| Some((index, own.body.as_ref()?)))
    }
}
