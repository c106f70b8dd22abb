//! How far an error in a stance can move the picture.

use glam::{DVec2, DVec3};

use crate::cel::motion::short_way;
use crate::host::{Overrides, Stand};
use crate::scene::{Stance, Subject};

/// The shorter side of the frame in which errors are measured.
const SIDE_PX: f64 = 1080.0;
/// The least distance from the camera to a plane that is assumed, as a share of the nearest plane's depth.
const AGAINST: f64 = 0.1;

/// The most pixels by which any line moves for an error of one unit in position, one radian or one unit of size.
#[derive(Clone, Copy, Debug)]
pub struct ErrorScale {
    pub position: f64,
    pub radian: f64,
    pub size: f64,
}

fn distance_to_page(from: DVec3, [corner, across, _, down]: [DVec3; 4]) -> f64 {
    let along =
        |side: DVec3| side * ((from - corner).dot(side) / side.length_squared().max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
    from.distance(corner + along(across - corner) + along(down - corner))
}

impl ErrorScale {
    pub fn of(stand: &Stand, subject: Subject, frame: f64, overrides: &Overrides) -> Self {
        let (scene, pose) = (&stand.scene, overrides.pose(&stand.scene, frame));
        let size = DVec2::from(scene.size.map(f64::from));
        let size_px = size * SIDE_PX / size.min_element();
        let (focal_px, corner_px) = (size_px.y / pose.view_height(), size_px.length() / 2.0);
        // A turn moves the corner of the frame most: by sec² of its angle off the axis.
        let radian = focal_px + corner_px * corner_px / focal_px;
        let is_moved = |&plane: &usize| match subject {
            Subject::Observer => true,
            Subject::Plane(carrier) => stand.carries(carrier, plane),
        };
        let pages: Vec<_> =
            (0..scene.planes.len()).filter(is_moved).map(|plane| stand.corners(plane, frame, overrides)).collect();
        let nearest = pages.iter().map(|&page| distance_to_page(pose.position, page)).fold(f64::MAX, f64::min);
        let position = radian / nearest.max(AGAINST * stand.depths().start());
        let Subject::Plane(plane) = subject else {
            return Self { position, radian, size: corner_px.to_radians() / pose.fov_degrees.to_radians().sin() };
        };
        let (pivot, parent) = (stand.pivot(plane, frame, overrides), stand.world_from_parent(plane, frame, overrides));
        let reach = pages.iter().flatten().map(|corner| corner.distance(pivot)).fold(0.0, f64::max);
        let scale = overrides.stance(scene, subject, frame).size.abs().min_element().max(1e-3);
        Self {
            position: position * (0..3).map(|axis| parent.col(axis).length()).fold(0.0, f64::max),
            radian: position * reach,
            size: position * reach / scale,
        }
    }

    /// A bound on how far apart two stances put any line.
    pub fn pixels(&self, a: &Stance, b: &Stance) -> f64 {
        a.position.distance(b.position) * self.position
            + short_way(a.rotation.inverse() * b.rotation).length() * self.radian
            + (a.size - b.size).abs().max_element() * self.size
    }
}
