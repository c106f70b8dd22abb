//! The handles that move, turn and scale a plane or the observer, from outside the stand or from within it.

use std::f64::consts::TAU;

use egui::{Color32, Painter, Pos2, vec2};
use glam::{DMat3, DQuat, DVec2, DVec3};

use super::{Gesture, PRESS, REACH, ToolTarget, Touch, ViewCamera, mark};
use crate::app::studio::document::tables::number;
use crate::app::studio::flight::{degrees, row_of};
use crate::app::studio::panels::ACCENT;
use crate::app::studio::{Edit, Row, Studio, TablePath, layout};
use crate::cel::motion::quat_from_degrees;
use crate::cel::view::Pose;
use crate::scene::{Fit, Stance, Subject};

/// The length of an axis arrow, in screen points. `RING` is the radius of a ring, in the same units.
const ARM: f64 = 62.0;
const RING: f64 = 40.0;
/// The colours of the x, y and z axes, as in Blender.
const COLOURS: [Color32; 3] =
    [Color32::from_rgb(240, 85, 95), Color32::from_rgb(130, 205, 70), Color32::from_rgb(80, 150, 255)];

#[derive(Clone, Copy, Debug, PartialEq)]
enum TransformGrip {
    Axis(usize),
    /// Yaw, pitch or roll.
    Ring(usize),
    Size,
    /// A move parallel to the screen.
    Slide,
    /// A change of the plane's `depth` setting, which sets no key.
    Depth,
    /// A turn of the observer, in its own view.
    Look,
}

#[derive(Clone, Copy)]
struct TransformHandles {
    subject: Subject,
    eye: ViewCamera,
    stance: Stance,
    pivot: DVec3,
    world_from_parent: DMat3,
}

impl TransformHandles {
    fn new(studio: &Studio, eye: &ViewCamera) -> Self {
        let (subject, stand, frame, overrides) =
            (studio.subject(), &studio.layout.stand, studio.frame(), &studio.flight.overrides);
        let stance = overrides.stance(&stand.scene, subject, frame);
        let (pivot, world_from_parent) = match subject {
            Subject::Observer => (stance.position, DMat3::IDENTITY),
            Subject::Plane(plane) => {
                (stand.pivot(plane, frame, overrides), stand.world_from_parent(plane, frame, overrides))
            }
        };
        Self { subject, eye: *eye, stance, pivot, world_from_parent }
    }

    /// The world axis about which yaw, pitch or roll turns.
    fn axle(&self, ring: usize) -> DVec3 {
        let yaw = DQuat::from_rotation_y(degrees(self.stance.rotation)[0].to_radians());
        (self.world_from_parent * [DVec3::Y, yaw * DVec3::X, self.stance.rotation * DVec3::Z][ring])
            .normalize_or(DVec3::Z)
    }

    /// Each handle as a line on the screen, with its colour. An arrow that points at the camera is left out.
    fn parts(&self) -> Vec<(TransformGrip, Vec<Pos2>, Color32)> {
        let (point, Some(middle)) = (self.eye.point_at(self.pivot), self.eye.see(self.pivot)) else {
            return Vec::new();
        };
        let seen = |off: DVec3| self.eye.see(self.pivot + off * point);
        let arm = |axis: usize| {
            let tip = seen(DVec3::AXES[axis] * ARM).filter(|tip| tip.distance(middle) > 20.0)?;
            Some((TransformGrip::Axis(axis), vec![middle.lerp(tip, 0.2), tip], COLOURS[axis]))
        };
        let ring = |ring: usize| {
            let (across, up) = self.axle(ring).any_orthonormal_pair();
            let rim = (0..=40)
                .map(|step| (f64::from(step) * TAU / 40.0).sin_cos())
                .filter_map(|(sine, cosine)| seen((across * cosine + up * sine) * RING));
            (TransformGrip::Ring(ring), rim.collect(), COLOURS[[1, 0, 2][ring]].gamma_multiply(0.8))
        };
        let corner = middle + vec2(1.0, -1.0) * ARM as f32 * 0.75;
        let size = (
            TransformGrip::Size,
            [(-4.0, -4.0), (4.0, -4.0), (4.0, 4.0), (-4.0, 4.0), (-4.0, -4.0)].map(|(x, y)| corner + vec2(x, y)).into(),
            Color32::WHITE,
        );
        (0..3).map(ring).chain((0..3).filter_map(arm)).chain([size]).collect()
    }

    /// The handle under `at`. Rings cross the arrows, and lie along them when seen edge-on, so an arrow comes first.
    fn grip_at(&self, at: Pos2) -> Option<TransformGrip> {
        let apart = |ends: &[Pos2]| super::bones::apart(at, [ends[0], ends[1]]);
        let near =
            |(grip, line, _): (TransformGrip, Vec<Pos2>, _)| Some((line.windows(2).map(apart).reduce(f32::min)?, grip));
        let rank = |&(apart, grip): &(f32, _)| {
            (matches!(grip, TransformGrip::Ring(_)) || apart > 0.75 * REACH, apart.to_bits())
        };
        self.parts()
            .into_iter()
            .filter_map(near)
            .filter(|(apart, _)| *apart < REACH)
            .min_by_key(rank)
            .map(|(_, grip)| grip)
    }

    /// How far the pointer is along the line through the pivot in the direction `way`.
    fn along(&self, way: DVec3, at: Pos2) -> f64 {
        let ray = self.eye.ray(at);
        let across = ray.cross(way).cross(ray);
        (self.eye.pose.position - self.pivot).dot(across) / way.dot(across)
    }

    /// Where the pointer's ray meets the plane through the pivot with this `normal`, relative to the pivot.
    fn upon(&self, normal: DVec3, at: Pos2) -> DVec3 {
        let (ray, off) = (self.eye.ray(at), self.eye.pose.position - self.pivot);
        off - ray * off.dot(normal) / ray.dot(normal)
    }

    /// The degrees by which a drag turns a ring. A ring that is seen edge-on turns as its near side is dragged.
    fn turn(&self, ring: usize, [from, to]: [Pos2; 2]) -> f64 {
        let (axle, towards) = (self.axle(ring), (self.eye.pose.position - self.pivot).normalize());
        if axle.dot(towards).abs() < 0.3 {
            let way = axle.cross(towards).normalize();
            return ((self.along(way, to) - self.along(way, from)) / (RING * self.eye.point_at(self.pivot)))
                .to_degrees();
        }
        let [from, to] = [from, to].map(|at| self.upon(axle, at));
        from.cross(to).dot(axle).atan2(from.dot(to)).to_degrees()
    }
}

struct TransformDrag {
    handles: TransformHandles,
    grip: TransformGrip,
    from: Pos2,
    /// The plane's depth and world width when the drag began, and whether the scene states that width.
    rest: (f64, f64, bool),
    has_moved: bool,
}

/// The plane under a point of the screen: the chosen one if it is there, or else the nearest.
fn plane_at(studio: &mut Studio, eye: &ViewCamera, at: Pos2) -> Option<usize> {
    let (stand, frame) = (studio.layout.stand.clone(), studio.frame());
    let mut planes: Vec<_> =
        (0..stand.scene.planes.len()).rev().filter(|&plane| stand.scene.planes[plane].is_shown(frame)).collect();
    planes.retain(|&plane| !stand.scene.planes[plane].in_studio.is_locked && !layout::is_hidden(&stand.scene, plane));
    planes.retain(|&plane| {
        studio
            .sheet(eye, ToolTarget { plane, key: 0 })
            .is_some_and(|sheet| sheet.under(at).is_some_and(|at| sheet.page.contains(at)))
    });
    let distance = |plane: usize| stand.pivot(plane, frame, &studio.flight.overrides).distance(eye.pose.position);
    planes.into_iter().min_by_key(|&plane| (Subject::Plane(plane) != studio.subject(), distance(plane).to_bits()))
}

pub fn press(studio: &mut Studio, eye: &ViewCamera, touch: Touch, is_outside: bool) -> Option<Box<dyn Gesture>> {
    let observer =
        eye.see(studio.flight.overrides.pose(studio.scene(), studio.frame()).position).filter(|_| is_outside);
    let grip = match TransformHandles::new(studio, eye).grip_at(touch.at) {
        _ if !is_outside && studio.subject() == Subject::Observer => {
            if touch.modifiers.shift {
                TransformGrip::Slide
            } else {
                TransformGrip::Look
            }
        }
        Some(grip) => grip,
        None if observer.is_some_and(|at| at.distance(touch.at) < 3.0 * REACH) => {
            studio.choose(Row::Observer);
            TransformGrip::Slide
        }
        None => {
            let plane = plane_at(studio, eye, touch.at)?;
            studio.choose(Row::Move(plane));
            if is_outside { TransformGrip::Depth } else { TransformGrip::Slide }
        }
    };
    let (mut handles, stand) = (TransformHandles::new(studio, eye), &studio.layout.stand);
    let rest = studio
        .chosen_plane()
        .map(|own| (own.depth, stand.width(studio.plane), matches!(own.fit, Fit::Units(_))))
        .unwrap_or_default();
    if !is_outside && handles.subject == Subject::Observer {
        // The picture follows the pointer at the depth of the nearest plane.
        handles.pivot += eye.pose.rotation * DVec3::NEG_Z * *stand.depths().start();
        handles.world_from_parent = -DMat3::IDENTITY;
    }
    Some(Box::new(TransformDrag { handles, grip, from: touch.at, rest, has_moved: false }))
}

impl Studio {
    /// The edit that moves a plane to `depth`, given its old depth, its width and whether the scene states that width.
    pub(in crate::app::studio) fn at_depth(
        &self,
        plane: usize,
        (old, width, has_width): (f64, f64, bool),
        depth: f64,
    ) -> Edit {
        let (place, mut edits) =
            (TablePath::plane(plane), vec![Edit::set(TablePath::plane(plane), "depth", number(depth))]);
        match (self.tool_settings.keeps_size, has_width) {
            (true, false) => {}
            (true, true) => edits.push(Edit::set(place, "width", number(width * depth / old))),
            (false, _) => edits.extend([Edit::unset(place.clone(), "fit"), Edit::set(place, "width", number(width))]),
        }
        Edit::All(edits)
    }
}

impl Gesture for TransformDrag {
    /// Ctrl keeps a turn to steps of 15°.
    fn drag(&mut self, studio: &mut Studio, touch: Touch) {
        self.has_moved |= touch.at.distance(self.from) > 3.0;
        let (handles @ TransformHandles { subject, eye, stance, .. }, ends @ [from, to]) =
            (self.handles, [self.from, touch.at]);
        let moved =
            |by: DVec3| (0, Stance { position: stance.position + handles.world_from_parent.inverse() * by, ..stance });
        let turned = |by: [f64; 3]| {
            let angles = std::array::from_fn(|ring| degrees(stance.rotation)[ring] + by[ring]);
            (
                1,
                Stance {
                    rotation: quat_from_degrees(
                        angles.map(|angle| if touch.modifiers.command { (angle / 15.0).round() * 15.0 } else { angle }),
                    ),
                    ..stance
                },
            )
        };
        let (field, stance) = match self.grip {
            _ if !self.has_moved => return,
            TransformGrip::Axis(axis) => moved(
                DVec3::AXES[axis] * (handles.along(DVec3::AXES[axis], to) - handles.along(DVec3::AXES[axis], from)),
            ),
            TransformGrip::Slide => {
                moved(handles.upon(eye.pose.rotation * DVec3::Z, to) - handles.upon(eye.pose.rotation * DVec3::Z, from))
            }
            TransformGrip::Ring(ring) => {
                turned(std::array::from_fn(|own| if own == ring { handles.turn(ring, ends) } else { 0.0 }))
            }
            TransformGrip::Look => {
                let by = eye.turn.inverse() * DVec2::new((to - from).x.into(), (to - from).y.into());
                turned((by / f64::from(eye.height) * stance.size.x).extend(0.0).into())
            }
            TransformGrip::Size => {
                let ratio = eye
                    .see(handles.pivot)
                    .map_or(1.0, |middle| f64::from(middle.distance(to).max(2.0) / middle.distance(from)));
                let size = stance.size * ratio;
                let lens = size.map(|fov| fov.clamp(*Pose::FOV_DEGREES.start(), *Pose::FOV_DEGREES.end()));
                (2, Stance { size: if subject == Subject::Observer { lens } else { size }, ..stance })
            }
            TransformGrip::Depth => {
                let depth = self.rest.0 - (handles.along(DVec3::Z, to) - handles.along(DVec3::Z, from));
                let edit =
                    studio.at_depth(studio.plane, self.rest, depth.clamp(self.rest.0 / 20.0, self.rest.0 * 20.0));
                depth.is_finite().then(|| studio.amend(PRESS, &edit));
                return;
            }
        };
        if stance.position.is_finite() && stance.rotation.is_finite() {
            // If the subject has been flown, set all its fields, or the others would jump back to their keys.
            let fields = if studio.flight.overrides.get(subject).is_some() { vec![0, 1, 2] } else { vec![field] };
            let edit = if studio.tool_settings.sets_keys { Studio::keyed } else { Studio::placed };
            studio.amend(PRESS, &edit(studio, subject, stance, &fields));
            studio.choose(row_of(subject));
            studio.flight.release();
        }
    }
}

pub fn show(studio: &mut Studio, painter: &Painter, eye: &ViewCamera, pointer: Option<Pos2>, is_outside: bool) {
    match studio.subject() {
        Subject::Observer if !is_outside => return,
        Subject::Plane(plane) if !is_outside => {
            studio
                .sheet(eye, ToolTarget { plane, key: 0 })
                .into_iter()
                .for_each(|sheet| mark(painter, sheet.outline(sheet.page), 1.0, ACCENT));
        }
        _ => {}
    }
    let handles = TransformHandles::new(studio, eye);
    let hovered = pointer.filter(|_| !studio.tool_state.is_down()).and_then(|at| handles.grip_at(at));
    for (grip, line, colour) in handles.parts() {
        let (width, colour) =
            if hovered == Some(grip) { (2.5, Color32::from_rgb(255, 235, 170)) } else { (1.5, colour) };
        if let (TransformGrip::Axis(_), &[start, tip]) = (grip, &line[..]) {
            let way = (tip - start).normalized();
            painter.add(egui::Shape::convex_polygon(
                vec![tip + way * 9.0, tip - way.rot90() * 4.0, tip + way.rot90() * 4.0],
                colour,
                egui::Stroke::NONE,
            ));
        }
        mark(painter, line, width, colour);
    }
}
