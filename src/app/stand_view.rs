//! Line drawings of the stand as seen from outside, and of the brackets that mark the chosen plane.

use std::sync::Arc;

use glam::{DAffine3, DVec2, DVec3};
use kurbo::{Point, Rect};

use crate::animate::opaquing::paint_of_key;
use crate::cel::display_list::PlacedCel;
use crate::cel::drawing::{Cel, Drawing, Ink, PaintExtent, Stroke};
use crate::cel::motion::quat_from_degrees;
use crate::cel::view::{Pose, Projection, Viewport};
use crate::host::{Overrides, Stand};

/// The outside view's yaw, pitch and roll: from the right of the default observer, a little behind and above.
pub const ATTITUDE_DEGREES: [f64; 3] = [52.0, -22.0, 0.0];
const FOV_DEGREES: f64 = 26.0;

/// The greatest of the planes' distances, leaving out far backdrops, beside which the other planes would be specks.
pub fn foreground(distances: impl Iterator<Item = f64>) -> Option<f64> {
    const MAX_MEDIANS: f64 = 2.5;
    let mut distances: Vec<_> = distances.collect();
    distances.sort_by(f64::total_cmp);
    distances.iter().copied().rfind(|&far| far <= MAX_MEDIANS * distances[distances.len() / 2])
}

fn drawing(lines: impl IntoIterator<Item = Vec<Point>>) -> Drawing {
    Drawing::new(Rect::new(0.0, 0.0, 1.0, 1.0), lines.into_iter().map(Stroke::through).collect())
}

/// Brackets just inside the corners of `page`, and a cross at its middle.
pub fn brackets(page: Rect) -> Arc<Cel> {
    let (centre, arm) = (page.center(), page.size().min_side() * 0.1);
    let inner = page.inset(-0.3 * arm);
    let bracket = |(x, y): (f64, f64)| {
        let (across, down) = (arm.copysign(centre.x - x), arm.copysign(centre.y - y));
        vec![Point::new(x + across, y), Point::new(x, y), Point::new(x, y + down)]
    };
    let corners = [(inner.x0, inner.y0), (inner.x1, inner.y0), (inner.x1, inner.y1), (inner.x0, inner.y1)];
    let cross = [(0.25 * arm, 0.0), (0.0, 0.25 * arm)].map(|half| vec![centre - half, centre + half]);
    let mut drawing = drawing(corners.map(bracket).into_iter().chain(cross));
    let amber = Ink { srgb: [255, 184, 64], opacity: 1.0, width: 0.05 * arm as f32 };
    drawing.strokes.iter_mut().for_each(|stroke| stroke.style.ink = Some(amber));
    let mut cel = drawing.cel(Point::ZERO, 1.0);
    cel.vector_paint = Some(paint_of_key(&drawing, &[], PaintExtent::Whole, Point::ZERO, 1e-3 * arm).into());
    cel.into()
}

/// The pose with the given attitude from which all of `points` are just in view.
pub fn framing(points: &[DVec3], attitude_degrees: [f64; 3], viewport: &Viewport) -> Pose {
    const FILL: f64 = 0.92;
    let rotation = quat_from_degrees(attitude_degrees);
    let mut pose = Pose { position: DVec3::ZERO, rotation, fov_degrees: FOV_DEGREES };
    let shape = DVec2::new(f64::from(viewport.size[0]) / f64::from(viewport.size[1]), 1.0);
    let slopes = shape * pose.view_height() / 2.0 * FILL;
    // Each side of the view is pushed in until it touches a point.
    let (mut low, mut high) = (DVec2::MAX, DVec2::MIN);
    for point in points.iter().map(|&point| rotation.inverse() * point) {
        (low, high) = (low.min(point.truncate() - slopes * point.z), high.max(point.truncate() + slopes * point.z));
    }
    pose.position = rotation * low.midpoint(high).extend(((high - low) / (2.0 * slopes)).max_element());
    pose
}

/// The edges of the frustum of `pose` out to a distance of `reach`, followed by a mark that shows which way is up.
pub fn pyramid(pose: &Pose, shape: [u32; 2], reach: f64) -> Vec<[DVec3; 2]> {
    let half = DVec2::new(f64::from(shape[0]) / f64::from(shape[1]), 1.0) * pose.view_height() / 2.0;
    let corner = |x: f64, y: f64| pose.position + pose.rotation * (half * DVec2::new(x, y)).extend(-1.0) * reach;
    let corners = [corner(-1.0, -1.0), corner(1.0, -1.0), corner(1.0, 1.0), corner(-1.0, 1.0)];
    let rays = corners.map(|corner| [pose.position, corner]);
    let up = [-0.4, 0.4].map(|x| [corner(x, 1.0), corner(0.0, 1.4)]);
    rays.into_iter().chain(outline(corners)).chain(up).collect()
}

fn outline(corners: [DVec3; 4]) -> [[DVec3; 2]; 4] {
    std::array::from_fn(|side| [corners[side], corners[(side + 1) % 4]])
}

/// Projects lines in world space into a flat cel, as seen from `pose`.
fn wires(lines: impl IntoIterator<Item = [DVec3; 2]>, intensity: f64, pose: &Pose, viewport: &Viewport) -> PlacedCel {
    let near = pose.position.length() * 1e-3;
    let seen = |[from, to]: [DVec3; 2]| {
        let along = DAffine3::from_cols(to - from, DVec3::ZERO, DVec3::ZERO, from);
        let (ends, _) =
            Projection::new(along, near, pose, viewport).clip([glam::Vec2::ZERO, glam::Vec2::X], viewport.size)?;
        Some(ends.map(|end| Point::new(end.x, end.y)).into())
    };
    PlacedCel { intensity, ..PlacedCel::flat(drawing(lines.into_iter().filter_map(seen)).cel(Point::ZERO, 1.0).into()) }
}

/// The planes with their `cels`, and the observer's frustum, seen from outside.
pub fn outside(
    stand: &Stand,
    cels: &[(usize, Arc<Cel>)],
    frame: f64,
    overrides: &Overrides,
    chosen: usize,
    viewport: &Viewport,
) -> Vec<PlacedCel> {
    let (scene, observer) = (&stand.scene, overrides.pose(&stand.scene, frame));
    let depths = stand.depths();
    // The view is framed on the planes at frame 0, so that it does not sway as they move.
    let pages: Vec<_> = (0..scene.planes.len()).map(|plane| stand.corners(plane, 0.0, Overrides::OFF)).collect();
    let distance = |corners: &[DVec3; 4]| corners[0].midpoint(corners[2]).length();
    let reach = foreground(pages.iter().map(distance)).map_or(*depths.end(), |far| far.max(*depths.start()));
    let camera = pyramid(&observer, scene.size, 0.1 * reach);
    let is_framed = |&plane: &usize| {
        let page = &pages[plane];
        plane == chosen || distance(page) <= reach && page[0].distance(page[2]) < 2.0 * reach
    };
    let framed = (0..pages.len()).filter(is_framed).flat_map(|plane| pages[plane]);
    let pose = framing(&framed.chain(camera.iter().flatten().copied()).collect::<Vec<_>>(), ATTITUDE_DEGREES, viewport);
    let edges = |is_chosen: bool| {
        let planes = cels.iter().filter(move |(plane, _)| is_framed(plane) && (*plane == chosen) == is_chosen);
        planes.flat_map(|(plane, _)| outline(stand.corners(*plane, frame, overrides)))
    };
    let art = cels.iter().map(|(plane, cel)| PlacedCel {
        projection: Projection::new(
            stand.world_from_cel(*plane, frame, overrides),
            depths.start() * 1e-3,
            &pose,
            viewport,
        ),
        intensity: if *plane == chosen { 0.6 } else { 0.22 },
        ..PlacedCel::flat(cel.clone())
    });
    let frustum = pyramid(&observer, scene.size, reach).into_iter().take(8);
    art.chain([
        wires(edges(false), 0.025, &pose, viewport),
        wires(edges(true), 0.8, &pose, viewport),
        wires(frustum, 0.12, &pose, viewport),
        wires(camera, 1.6, &pose, viewport),
    ])
    .collect()
}
