//! Back-projection: the camera through which a plane shows a 3-D scene.

use glam::{Affine3A, DQuat, DVec3, Vec3};
use kurbo::Rect;

use super::{Observer, Signal};
use crate::animate::solid::{Fountain, ModelClip};
use crate::cel::error::suggest;
use crate::cel::motion::quat_from_degrees;
use crate::cel::view::Pose;
use crate::disk::Extents;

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

impl Projector {
    /// From the front right, and a little above.
    pub const USUAL_DEGREES: [f64; 3] = [40.0, -10.0, 0.0];
    const USUAL_FOV_DEGREES: f64 = 25.0;
    /// The share of the page that a scene fills.
    const FILL: f64 = 0.88;

    pub fn is_following(&self) -> bool {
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

/// By its name, or its number from 1. The error is the cause alone.
pub fn find_clip(clips: &[ModelClip], name: &str) -> Result<usize, String> {
    let numbered = name.parse::<usize>().ok().filter(|number| (1..=clips.len()).contains(number));
    clips.iter().position(|clip| clip.name == name).or(numbered.map(|number| number - 1)).ok_or_else(|| {
        let hint = suggest(name, clips.iter().map(|clip| clip.name.as_str()).filter(|name| !name.is_empty()));
        format!("there is no clip \"{name}\" among the model's {}{hint}", clips.len())
    })
}
