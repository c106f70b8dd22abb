//! Between the screen's points, the world, and a key's own units.

use egui::{Pos2, pos2};
use glam::{DAffine3, DMat3, DVec2, DVec3};
use kurbo::{Point, Rect};

use crate::cel::drawing::{Cel, Line, point_on};
use crate::cel::view::Pose;

/// A camera whose picture is somewhere in the window.
#[derive(Clone, Copy, Debug)]
pub struct ViewCamera {
    pub pose: Pose,
    /// The height of its frame, and the middle of that.
    pub height: f32,
    pub middle: Pos2,
}

/// A plane, as an eye sees it.
#[derive(Clone, Copy, Debug)]
pub struct PlaneOnScreen {
    screen_from_art: DMat3,
    pub page: Rect,
    /// The point of the page that is its cels' origin.
    pub origin: Point,
}

/// Nothing is drawn further off the screen than this.
const FAR_POINTS: f64 = 1e5;

fn on_screen(seen: DVec3) -> Option<Pos2> {
    let at = seen.truncate() / seen.z;
    (seen.z > 0.0 && at.abs().max_element() < FAR_POINTS).then(|| pos2(at.x as f32, at.y as f32))
}

impl ViewCamera {
    fn screen_from_world(&self) -> DMat3 {
        let focal = f64::from(self.height) / self.pose.view_height();
        let back = -DVec3::new(self.middle.x.into(), self.middle.y.into(), 1.0);
        DMat3::from_cols(DVec3::X * focal, DVec3::Y * -focal, back) * DMat3::from_quat(self.pose.rotation.inverse())
    }

    pub fn see(&self, at: DVec3) -> Option<Pos2> {
        on_screen(self.screen_from_world() * (at - self.pose.position))
    }

    /// The way from the eye through a point of the screen, one unit deep.
    pub fn ray(&self, at: Pos2) -> DVec3 {
        self.screen_from_world().inverse() * DVec3::new(at.x.into(), at.y.into(), 1.0)
    }

    /// The length in the world of one point of the screen, at a place.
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

    /// `None` if the plane is not under that point, even far off its page.
    pub fn under(&self, at: Pos2) -> Option<Point> {
        let found = self.screen_from_art.inverse() * DVec3::new(at.x.into(), at.y.into(), 1.0);
        let at = Point::new(found.x / found.z, found.y / found.z);
        (found.z > 0.0 && at.distance(self.page.center()) < 100.0 * self.page.size().max_side()).then_some(at)
    }

    /// About how many of its units one point of the screen covers, at a place.
    pub fn point_at(&self, at: Point) -> f64 {
        ((self.screen_from_art * DVec3::new(at.x, at.y, 1.0)).z.powi(3) / self.screen_from_art.determinant())
            .abs()
            .sqrt()
    }

    /// Without the points that cannot be seen, or that are too close to the last to matter.
    pub fn line(&self, points: impl IntoIterator<Item = Point>) -> Vec<Pos2> {
        let mut line: Vec<_> = points.into_iter().filter_map(|at| self.see(at)).collect();
        let last = line.pop();
        line.dedup_by(|next, kept| next.distance_sq(*kept) < 1.0);
        line.extend(last);
        line
    }

    /// Of points in a cel's space.
    pub fn trail(&self, points: &[glam::Vec2]) -> Vec<Pos2> {
        self.line(points.iter().map(|at| self.origin + (f64::from(at.x), f64::from(at.y))))
    }

    /// Some of a cel's lines, if it has more points than can be drawn briskly.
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

    /// Going round a box, back to its first corner.
    pub fn outline(&self, Rect { x0, y0, x1, y1 }: Rect) -> Vec<Pos2> {
        self.line([(x0, y0), (x1, y0), (x1, y1), (x0, y1), (x0, y0)].map(Point::from))
    }

    /// A texture over a box, in `cuts` by `cuts` pieces, since egui knows no perspective.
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
