//! The space that a 3-D scene takes up over time, which its camera uses to frame it.

use glam::Vec3;

use crate::animate::figure::{Figure, Posture};
use crate::animate::solid::{Fountain, Model};
use crate::cel::error::{Error, Result};
use crate::scene::{Projector, Scene, find_clip};

/// The postures by which a plane's model is framed. They come only from its clips, so that posing the model does not
/// move the camera.
pub fn framing_postures(scene: &Scene, plane: usize) -> Vec<Posture> {
    const INSTANTS: u32 = 32;
    // Samples that are spaced by the golden ratio never fall into step with a cycle.
    const GOLDEN: f64 = 0.618_033_988_749_895;
    let (Some(figure), projector) = (&scene.planes[plane].figure, &scene.planes[plane].projector) else {
        return Vec::new();
    };
    let sample = |instant: u32| {
        let (share, clips) = ((f64::from(instant) * GOLDEN).fract(), &figure.score.clips);
        let clip = &clips[instant as usize % clips.len()];
        let posture = clip.posture(&figure.skeleton, share);
        let travelled = figure.travelled(f64::from(scene.frames) * share);
        Posture { offset: posture.offset + travelled * f64::from(!projector.is_following()), ..posture }
    };
    (0..INSTANTS).map(sample).collect()
}

/// Points that outline all the space that a 3-D scene ever takes up, with what the camera needs to follow it.
#[derive(Clone, Debug, Default)]
pub struct Extents {
    pub points: Vec<Vec3>,
    pub clip: Option<usize>,
    is_followed: bool,
}

/// A figure's position on the ground, averaged over about a stride so that the camera does not sway.
fn ground_position(model: &Model, clip: Option<usize>, seconds: f64) -> Vec3 {
    const REACH_SECONDS: f64 = 0.5;
    let length = clip.map_or(0.0, |clip| model.clips[clip].seconds);
    let reach = REACH_SECONDS.min(seconds).min(length - seconds).max(0.0);
    let roots = (-4..=4).filter_map(|step| model.root(clip, seconds + reach * f64::from(step) / 4.0));
    (roots.sum::<Vec3>() / 9.0).with_y(0.0)
}

/// A sample of `points` that is enough to frame them all: about 512 of them, and the furthest each way along each axis.
fn outline(points: &[Vec3]) -> impl Iterator<Item = Vec3> {
    const MAX_POINTS: usize = 512;
    let ways = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
    let furthest = ways.filter_map(|way| points.iter().max_by(|a, b| a.dot(way).total_cmp(&b.dot(way))));
    points.iter().step_by(points.len().div_ceil(MAX_POINTS).max(1)).chain(furthest).copied()
}

impl Extents {
    /// The extents of `model` as a plane shows it. `art` is the model's index in the scene's art.
    pub fn of_plane(scene: &Scene, plane: usize, art: usize, model: &Model) -> Result<Self> {
        let projector = &scene.planes[plane].projector;
        if let Some(rigged) = scene.planes[plane].figure.as_ref().and_then(|figure| figure.model.as_ref()) {
            let poses =
                framing_postures(scene, plane).into_iter().map(|posture| rigged.points(model, &posture, None).concat());
            let points = poses.flat_map(|points| Vec::from_iter(outline(&points))).collect();
            return Ok(Self { points, clip: None, is_followed: projector.is_following() });
        }
        Self::of_model(model, projector).map_err(|cause| {
            let file = scene.art[art].files().next().unwrap_or(scene.name()).display();
            Error::input_at(
                scene.name(),
                projector.clip.as_ref().map_or(1, |(_, line)| *line),
                format!("in {file}, {cause}"),
            )
        })
    }

    /// How far the camera has moved to follow `figure` by `frame`.
    pub fn following(&self, figure: &Figure, frame: f64) -> Vec3 {
        figure.travelled(frame).as_vec3() * f32::from(self.is_followed)
    }

    pub fn of_fountain(fountain: &Fountain) -> Self {
        let [low, high] = fountain.bounds();
        let round = (0..16_u8)
            .map(|step| glam::Vec2::from_angle(f32::from(step) * std::f32::consts::TAU / 16.0) * high.x.max(-low.x));
        Self {
            points: round.flat_map(|at| [Vec3::new(at.x, low.y, at.y), Vec3::Y * high.y]).collect(),
            ..Self::default()
        }
    }

    /// The extents of a model that plays its own clip. The error is a message that names no file or line.
    fn of_model(model: &Model, projector: &Projector) -> Result<Self, String> {
        const INSTANTS: u32 = 16;
        let clip = match &projector.clip {
            None => (!model.clips.is_empty()).then_some(0),
            Some((name, _)) => Some(find_clip(&model.clips, name)?),
        };
        let is_followed = projector.is_following();
        let mut points = Vec::new();
        for instant in 0..if clip.is_some() { INSTANTS } else { 1 } {
            let seconds =
                clip.map_or(0.0, |clip| model.clips[clip].seconds * f64::from(instant) / f64::from(INSTANTS - 1));
            let shift = ground_position(model, clip, seconds) * f32::from(is_followed);
            points.extend(outline(&model.pose(clip, seconds).concat()).map(|point| point - shift));
        }
        Ok(Self { points, clip, is_followed })
    }

    /// The time within the model's looping clip after `seconds`, and how far the camera has moved to follow the model.
    pub fn timed(&self, model: &Model, seconds: f64) -> (f64, Vec3) {
        let length = self.clip.map_or(0.0, |clip| model.clips[clip].seconds);
        // At the very end of its first pass, the clip shows its last pose instead of wrapping round to its first.
        let seconds =
            if seconds <= length + 1e-6 || length <= 0.0 { seconds.clamp(0.0, length) } else { seconds % length };
        (seconds, ground_position(model, self.clip, seconds) * f32::from(self.is_followed))
    }
}
