//! Back-projection: the camera through which a plane shows a 3-D scene.

use glam::{Affine3A, DQuat, DVec3, Vec3};
use kurbo::Rect;

use super::{Observer, Pose, Scene, Signal};
use crate::error::{Error, Result, suggest};
use crate::figure::{Figure, Posture};
use crate::motion::quat_from_degrees;
use crate::solid::{Clip, Fountain, Model};

/// A plane's settings for its 3-D scenes.
#[derive(Clone, Debug, Default)]
pub struct Projector {
    /// With no positions, it stands back far enough to see all of the scene.
    pub camera: Observer,
    /// Degrees a second by which it goes round.
    pub spin: f64,
    pub is_wireframe: bool,
    /// A clip's name, or its number from 1, with the line that names it. `None` is the first.
    pub clip: Option<(String, usize)>,
    /// Whether it keeps up with a figure that travels. `None` is yes, unless it has positions of its own.
    pub follows: Option<bool>,
}

/// What makes a piece of art one that is drawn afresh for each frame: a 3-D scene or a signal.
#[derive(Clone, Debug)]
pub struct Stage {
    /// A 3-D scene's is shaped like the frame.
    pub page: Rect,
    /// In place of a model's file.
    pub fountain: Option<Fountain>,
    pub signal: Option<Signal>,
}

impl Stage {
    pub fn new([width, height]: [u32; 2], fountain: Option<Fountain>) -> Self {
        Self { page: Rect::new(0.0, 0.0, width.into(), height.into()), fountain, signal: None }
    }

    pub fn of_signal(signal: Signal) -> Self {
        Self { page: signal.page(), fountain: None, signal: Some(signal) }
    }

    pub fn is_model(&self) -> bool {
        self.fountain.is_none() && self.signal.is_none()
    }
}

impl Scene {
    /// The postures by which a plane's model is framed. They are its clips' alone, so that posing it does not move the camera.
    pub fn survey(&self, plane: usize) -> Vec<Posture> {
        const INSTANTS: u32 = 32;
        // Steps of the golden ratio never fall in with a cycle.
        const GOLDEN: f64 = 0.618_033_988_749_895;
        let (Some(figure), projector) = (&self.planes[plane].figure, &self.planes[plane].projector) else {
            return Vec::new();
        };
        let sample = |instant: u32| {
            let (share, clips) = ((f64::from(instant) * GOLDEN).fract(), &figure.score.clips);
            let clip = &clips[instant as usize % clips.len()];
            let posture = clip.posture(&figure.skeleton, share);
            let travelled = figure.travelled(f64::from(self.frames) * share);
            Posture { offset: posture.offset + travelled * f64::from(!projector.is_following()), ..posture }
        };
        (0..INSTANTS).map(sample).collect()
    }

    /// Of `model`, which is a piece of a plane's art.
    pub fn extents(&self, plane: usize, art: usize, model: &Model) -> Result<Extents> {
        let projector = &self.planes[plane].projector;
        if let Some(rigged) = self.planes[plane].figure.as_ref().and_then(|figure| figure.model.as_ref()) {
            let poses = self.survey(plane).into_iter().map(|posture| rigged.points(model, &posture, None).concat());
            let points = poses.flat_map(|points| Vec::from_iter(outline(&points))).collect();
            return Ok(Extents { points, clip: None, is_followed: projector.is_following() });
        }
        Extents::of_model(model, projector).map_err(|cause| {
            let file = self.art[art].files().next().unwrap_or(self.name()).display();
            Error::input_at(
                self.name(),
                projector.clip.as_ref().map_or(1, |(_, line)| *line),
                format!("in {file}, {cause}"),
            )
        })
    }
}

/// Points that outline all that a scene ever takes up, and where it is at some instant.
#[derive(Clone, Debug, Default)]
pub struct Extents {
    points: Vec<Vec3>,
    pub clip: Option<usize>,
    is_followed: bool,
}

/// Where a figure is over the ground. It is a mean over about a stride, so that the camera does not sway.
fn whereabouts(model: &Model, clip: Option<usize>, seconds: f64) -> Vec3 {
    const REACH_SECONDS: f64 = 0.5;
    let length = clip.map_or(0.0, |clip| model.clips[clip].seconds);
    let reach = REACH_SECONDS.min(seconds).min(length - seconds).max(0.0);
    let roots = (-4..=4).filter_map(|step| model.root(clip, seconds + reach * f64::from(step) / 4.0));
    (roots.sum::<Vec3>() / 9.0).with_y(0.0)
}

/// By its name, or its number from 1. The error is the cause alone.
pub(super) fn find_clip(clips: &[Clip], name: &str) -> Result<usize, String> {
    let numbered = name.parse::<usize>().ok().filter(|number| (1..=clips.len()).contains(number));
    clips.iter().position(|clip| clip.name == name).or(numbered.map(|number| number - 1)).ok_or_else(|| {
        let hint = suggest(name, clips.iter().map(|clip| clip.name.as_str()).filter(|name| !name.is_empty()));
        format!("there is no clip \"{name}\" among the model's {}{hint}", clips.len())
    })
}

/// Enough of some points to frame them all by.
fn outline(points: &[Vec3]) -> impl Iterator<Item = Vec3> {
    const MOST_POINTS: usize = 512;
    let ways = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
    let furthest = ways.filter_map(|way| points.iter().max_by(|a, b| a.dot(way).total_cmp(&b.dot(way))));
    points.iter().step_by(points.len().div_ceil(MOST_POINTS).max(1)).chain(furthest).copied()
}

impl Extents {
    /// How far the camera has gone along with a figure.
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

    /// The error is the cause alone.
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
            let shift = whereabouts(model, clip, seconds) * f32::from(is_followed);
            points.extend(outline(&model.pose(clip, seconds).concat()).map(|point| point - shift));
        }
        Ok(Self { points, clip, is_followed })
    }

    /// The time in its clip, which loops, and how far the camera has gone along with it.
    pub fn timed(&self, model: &Model, seconds: f64) -> (f64, Vec3) {
        let length = self.clip.map_or(0.0, |clip| model.clips[clip].seconds);
        // The end of the first showing is the clip's last pose.
        let seconds =
            if seconds <= length + 1e-6 || length <= 0.0 { seconds.clamp(0.0, length) } else { seconds % length };
        (seconds, whereabouts(model, self.clip, seconds) * f32::from(self.is_followed))
    }
}

impl Projector {
    /// From the front right, and a little above.
    pub const USUAL_DEGREES: [f64; 3] = [40.0, -10.0, 0.0];
    const USUAL_FOV_DEGREES: f64 = 25.0;
    /// The share of the page that a scene fills.
    const FILL: f64 = 0.88;

    fn is_following(&self) -> bool {
        self.follows.unwrap_or(self.camera.travel.position.timing().key_count() == 0)
    }

    /// The camera at `frame`: the way from the world to its own space, its view's height one unit away, and its near plane.
    pub fn camera(&self, frame: f64, seconds: f64, extents: &Extents, shift: Vec3, page: Rect) -> (Affine3A, f32, f32) {
        let (travel, mut pose) = (&self.camera.travel, self.camera.at(frame));
        let [low, high] = [Vec3::min, Vec3::max]
            .map(|pick| extents.points.iter().copied().reduce(pick).unwrap_or_default().as_dvec3());
        let (middle, radius) = (low.midpoint(high), (low.distance(high) / 2.0).max(1e-6));
        let spin = DQuat::from_rotation_y((self.spin * seconds).to_radians());
        if travel.position.timing().key_count() > 0 {
            pose = Pose { position: middle + spin * (pose.position - middle), rotation: spin * pose.rotation, ..pose };
        } else {
            let turns = travel.rotation.timing().key_count();
            pose.rotation = spin * if turns == 0 { quat_from_degrees(Self::USUAL_DEGREES) } else { pose.rotation };
            if self.camera.fov_degrees.timing().key_count() == 0 {
                pose.fov_degrees = Self::USUAL_FOV_DEGREES;
            }
            // Its distance suits the first field of view, so that a later one zooms, and does not change as it goes round.
            let first = self.camera.fov_degrees.at(f64::MIN).map_or(pose, |[fov_degrees]| Pose { fov_degrees, ..pose });
            let [across, up] =
                [page.width() / page.height(), 1.0].map(|shape| shape * first.view_height() / 2.0 * Self::FILL);
            let needed = |point: &Vec3| {
                let off = point.as_dvec3() - middle;
                let tilt = pose.rotation.mul_vec3(DVec3::Z).y.abs();
                let (own, round) = (pose.rotation.inverse() * off, off.with_y(0.0).length());
                match (turns > 1, self.spin != 0.0) {
                    (true, _) => off.length() * (1.0 + 1.0 / across.min(up).powi(2)).sqrt(),
                    (false, true) => {
                        (round * (1.0 + across.powi(-2)).sqrt()).max(round + (off.y.abs() + round * tilt) / up)
                    }
                    (false, false) => own.z + (own.x.abs() / across).max(own.y.abs() / up),
                }
            };
            pose.position =
                middle + pose.rotation * DVec3::Z * extents.points.iter().map(needed).fold(radius, f64::max);
        }
        let world_from_view =
            glam::DAffine3::from_rotation_translation(pose.rotation, pose.position + shift.as_dvec3());
        let view_from_world = world_from_view.inverse().to_cols_array().map(|part| part as f32);
        (Affine3A::from_cols_array(&view_from_world), pose.view_height() as f32, (radius * 1e-3) as f32)
    }
}
