//! Converting between screen points, world space and the units of a key's art.

use egui::{Pos2, pos2};
use glam::{DAffine3, DMat2, DMat3, DVec2, DVec3};
use kurbo::{Point, Rect};

use crate::cel::drawing::{Cel, Line, point_on};
use crate::cel::view::Pose;

/// A camera, with the place of its picture in the window.
#[derive(Clone, Copy, Debug)]
pub struct ViewCamera {
    pub pose: Pose,
    /// The height of its frame in screen points. `middle` is the centre of that frame.
    pub height: f32,
    pub middle: Pos2,
    /// The rotation or reflection of its picture about `middle`.
    pub turn: DMat2,
}

/// The perspective mapping between a plane's art and the screen, as a [`ViewCamera`] sees it.
#[derive(Clone, Copy, Debug)]
pub struct PlaneOnScreen {
    screen_from_art: DMat3,
    pub page: Rect,
    /// The point of the page that is its cels' origin.
    pub origin: Point,
}

/// Nothing is drawn at screen coordinates larger than this.
const FAR_POINTS: f64 = 1e5;

fn on_screen(seen: DVec3) -> Option<Pos2> {
    let at = seen.truncate() / seen.z;
    (seen.z > 0.0 && at.abs().max_element() < FAR_POINTS).then(|| pos2(at.x as f32, at.y as f32))
}

impl ViewCamera {
    fn screen_from_world(&self) -> DMat3 {
        let focal = f64::from(self.height) / self.pose.view_height();
        let back = -DVec3::new(self.middle.x.into(), self.middle.y.into(), 1.0);
        let [across, up] = [self.turn.x_axis, -self.turn.y_axis].map(|axis| (axis * focal).extend(0.0));
        DMat3::from_cols(across, up, back) * DMat3::from_quat(self.pose.rotation.inverse())
    }

    pub fn see(&self, at: DVec3) -> Option<Pos2> {
        on_screen(self.screen_from_world() * (at - self.pose.position))
    }

    /// The direction from the camera through a point of the screen, scaled to one unit of depth.
    pub fn ray(&self, at: Pos2) -> DVec3 {
        self.screen_from_world().inverse() * DVec3::new(at.x.into(), at.y.into(), 1.0)
    }

    /// The length in the world that one screen point covers at the position `at`.
    pub fn point_at(&self, at: DVec3) -> f64 {
        (self.screen_from_world() * (at - self.pose.position)).z * self.pose.view_height() / f64::from(self.height)
    }

    pub fn sheet(&self, world_from_cel: DAffine3, page: Rect, origin: Point) -> PlaneOnScreen {
        let DAffine3 { matrix3, translation } = world_from_cel;
        let screen_from_cel = self.screen_from_world()
            * DMat3::from_cols(matrix3.x_axis, matrix3.y_axis, translation - self.pose.position);
        PlaneOnScreen {
            screen_from_art: screen_from_cel * DMat3::from_translation(-DVec2::new(origin.x, origin.y)),
            page,
            origin,
        }
    }
}

impl PlaneOnScreen {
    pub fn see(&self, at: Point) -> Option<Pos2> {
        on_screen(self.screen_from_art * DVec3::new(at.x, at.y, 1.0))
    }

    /// The point of the art under `at`, or `None` if the ray misses the plane or lands very far from its page.
    pub fn under(&self, at: Pos2) -> Option<Point> {
        let found = self.screen_from_art.inverse() * DVec3::new(at.x.into(), at.y.into(), 1.0);
        let at = Point::new(found.x / found.z, found.y / found.z);
        (found.z > 0.0 && at.distance(self.page.center()) < 100.0 * self.page.size().max_side()).then_some(at)
    }

    /// Roughly how many of the art's units one screen point covers near `at`.
    pub fn point_at(&self, at: Point) -> f64 {
        ((self.screen_from_art * DVec3::new(at.x, at.y, 1.0)).z.powi(3) / self.screen_from_art.determinant())
            .abs()
            .sqrt()
    }

    /// Maps a polyline to the screen, leaving out points that cannot be seen or are too close to the last to matter.
    pub fn line(&self, points: impl IntoIterator<Item = Point>) -> Vec<Pos2> {
        let mut line: Vec<_> = points.into_iter().filter_map(|at| self.see(at)).collect();
        let last = line.pop();
        line.dedup_by(|next, kept| next.distance_sq(*kept) < 1.0);
        line.extend(last);
        line
    }

    /// Maps a polyline in a cel's space to the screen.
    pub fn trail(&self, points: &[glam::Vec2]) -> Vec<Pos2> {
        self.line(points.iter().map(|at| self.origin + (f64::from(at.x), f64::from(at.y))))
    }

    /// A cel's lines on the screen. Lines are skipped evenly to keep to about `max_points`.
    pub fn lines<'a>(&'a self, cel: &'a Cel, max_points: usize) -> impl Iterator<Item = (&'a Line, Vec<Pos2>)> {
        cel.lines.iter().step_by(cel.points.len() / max_points + 1).map(|line| (line, self.trail(cel.points_of(line))))
    }

    pub fn curve(&self, curve: &kurbo::BezPath) -> Vec<Pos2> {
        let mut points = Vec::new();
        kurbo::flatten(curve, 0.25 * self.point_at(self.page.center()).max(1e-5 * self.page.width()), |element| {
            points.extend(element.end_point())
        });
        self.line(points)
    }

    /// The outline of a box on the screen, ending at its first corner.
    pub fn outline(&self, Rect { x0, y0, x1, y1 }: Rect) -> Vec<Pos2> {
        self.line([(x0, y0), (x1, y0), (x1, y1), (x0, y1), (x0, y0)].map(Point::from))
    }

    /// A mesh that lays a texture over a box. It has `cuts` by `cuts` pieces, since egui does not correct perspective.
    pub fn mesh(&self, texture: egui::TextureId, over: Rect, cuts: u32, tint: egui::Color32) -> Option<egui::Mesh> {
        let mut mesh = egui::Mesh::with_texture(texture);
        for (x, y) in (0..=cuts).flat_map(|y| (0..=cuts).map(move |x| (x, y))) {
            let share = [x, y].map(|step| f64::from(step) / f64::from(cuts));
            let pos = self.see(point_on(over, share))?;
            mesh.vertices.push(egui::epaint::Vertex { pos, uv: pos2(share[0] as f32, share[1] as f32), color: tint });
            if x > 0 && y > 0 {
                let own = y * (cuts + 1) + x;
                mesh.indices.extend([own, own - 1, own - cuts - 2, own, own - cuts - 2, own - cuts - 1]);
            }
        }
        Some(mesh)
    }
}
