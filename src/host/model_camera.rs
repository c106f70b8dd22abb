//! The camera through which a plane shows a 3-D scene.

use crate::cel::motion::quat_from_degrees;
use crate::cel::view::Pose;
use crate::disk::Extents;
use crate::scene::Projector;

use glam::Affine3A;

use glam::DQuat;

use glam::DVec3;

use glam::Vec3;

use kurbo::Rect;

const USUAL_FOV_DEGREES: f64 = 25.0;

/// The share of the page that a scene fills.
const FILL: f64 = 0.88;

/// The camera at `frame`: its view-from-world transform, its view's height one unit away, and its near plane's depth.
pub fn model_camera(
    projector: &Projector,
    frame: f64,
    seconds: f64,
    extents: &Extents,
    shift: Vec3,
    page: Rect,
) -> (Affine3A, f32, f32) {
    let (travel, mut pose) = (&projector.camera.travel, projector.camera.at(frame));
    let [low, high] =
        [Vec3::min, Vec3::max].map(|pick| extents.points.iter().copied().reduce(pick).unwrap_or_default().as_dvec3());
    let (middle, radius) = (low.midpoint(high), (low.distance(high) / 2.0).max(1e-6));
    let spin = DQuat::from_rotation_y((projector.spin * seconds).to_radians());
    if travel.position.timing().key_count() > 0 {
        pose = Pose { position: middle + spin * (pose.position - middle), rotation: spin * pose.rotation, ..pose };
    } else {
        let turns = travel.rotation.timing().key_count();
        pose.rotation = spin * if turns == 0 { quat_from_degrees(Projector::USUAL_DEGREES) } else { pose.rotation };
        if projector.camera.fov_degrees.timing().key_count() == 0 {
            pose.fov_degrees = USUAL_FOV_DEGREES;
        }
        // The distance suits the first field of view, so a later one zooms. It stays the same as the camera orbits.
        let first =
            projector.camera.fov_degrees.at(f64::MIN).map_or(pose, |[fov_degrees]| Pose { fov_degrees, ..pose });
        let [across, up] = [page.width() / page.height(), 1.0].map(|shape| shape * first.view_height() / 2.0 * FILL);
        let needed = |point: &Vec3| {
            let off = point.as_dvec3() - middle;
            let tilt = pose.rotation.mul_vec3(DVec3::Z).y.abs();
            let (own, round) = (pose.rotation.inverse() * off, off.with_y(0.0).length());
            match (turns > 1, projector.spin != 0.0) {
                (true, _) => off.length() * (1.0 + 1.0 / across.min(up).powi(2)).sqrt(),
                (false, true) => {
                    (round * (1.0 + across.powi(-2)).sqrt()).max(round + (off.y.abs() + round * tilt) / up)
                }
                (false, false) => own.z + (own.x.abs() / across).max(own.y.abs() / up),
            }
        };
        pose.position = middle + pose.rotation * DVec3::Z * extents.points.iter().map(needed).fold(radius, f64::max);
    }
    let world_from_view = glam::DAffine3::from_rotation_translation(pose.rotation, pose.position + shift.as_dvec3());
    let view_from_world = world_from_view.inverse().to_cols_array().map(|part| part as f32);
    (Affine3A::from_cols_array(&view_from_world), pose.view_height() as f32, (radius * 1e-3) as f32)
}
