//! Rigid bodies: a piece of a drawing as one of rapier's bodies.

use glam::{Affine2, Vec2};
use rapier2d::parry::shape::{Compound, TriMesh};
use rapier2d::prelude::{
    CoefficientCombineRule, ColliderBuilder, PhysicsWorld, Pose, RigidBody, RigidBodyBuilder, RigidBodyHandle,
    SharedShape,
};

use super::pieces::{DrawnPiece, TOLERANCE, spaced};
use super::{BodyMaterial, MAX_SPEED, REACH, STEP_SECONDS, from_rapier, to_rapier};
use crate::animate::inbetween::Similarity;
use crate::cel::drawing::bounds;

/// Half of the thickness of a line that encloses nothing.
pub const CORD_RADIUS: f32 = 0.008;
/// Such a line weighs as much as a strip of this width.
pub const CORD_WEIGHT_WIDTH: f32 = 0.1;
/// The share of its spin that a body loses each second, without which a ball would roll for ever.
const SPIN_DAMPING: f32 = 0.3;
/// rapier finds the contacts of a body that goes less far than this in a step without looking ahead.
const FAST_STEP: f32 = 0.015;

pub fn collider(shape: SharedShape, material: &BodyMaterial) -> ColliderBuilder {
    let rubbing =
        ColliderBuilder::new(shape).friction(material.friction).friction_combine_rule(CoefficientCombineRule::Min);
    rubbing.restitution(material.bounce).restitution_combine_rule(CoefficientCombineRule::Max)
}

/// The convex parts of a solid. A circle is a true one, so that it rolls smoothly and bounces straight.
fn convex_parts(outline: &[Vec2], origin: Vec2) -> Vec<(Pose, SharedShape)> {
    let [low, high] = bounds(outline);
    let (centre, radius) = (low.midpoint(high), (high - low).element_sum() / 4.0);
    let is_on_circle =
        |at: &Vec2| (at.distance(centre) - radius).abs() < (1.5 * TOLERANCE).min(0.1 * radius) + 0.005 * radius;
    if outline.iter().all(is_on_circle) && spaced(outline, radius / 4.0).iter().all(is_on_circle) {
        let radius = outline.iter().map(|at| at.distance(centre)).sum::<f32>() / outline.len() as f32;
        return vec![(Pose::new(to_rapier(centre - origin), 0.0), SharedShape::ball(radius))];
    }
    let points = Vec::from_iter(outline[1..].iter().map(|&at| to_rapier(at - origin)));
    let parts = TriMesh::from_polygon(points.clone()).and_then(|mesh| Compound::decompose_trimesh(&mesh));
    let hull = || SharedShape::convex_hull(&points).map(|hull| (Pose::IDENTITY, hull)).into_iter().collect();
    parts.map_or_else(hull, |parts| parts.shapes().to_vec())
}

/// A piece that has been let go as a rigid body.
#[derive(Clone, Copy)]
pub struct RigidPiece {
    pub body: RigidBodyHandle,
    /// The point of the drawing that is the body's origin.
    origin: Vec2,
}

impl RigidPiece {
    /// `velocity` gives the velocity with which each point of the drawing starts.
    pub fn new(
        physics: &mut PhysicsWorld,
        piece: &DrawnPiece,
        material: &BodyMaterial,
        velocity: impl Fn(Vec2) -> Vec2,
    ) -> Self {
        let [low, high] = piece.bounds();
        let origin = low.midpoint(high);
        let builder = RigidBodyBuilder::dynamic().translation(to_rapier(origin));
        let body = physics.insert_body(builder.angular_damping(SPIN_DAMPING));
        let solids = piece.solids.iter().flat_map(|solid| convex_parts(solid, origin)).map(|part| (part, 1.0));
        let sides = piece
            .cords
            .iter()
            .flat_map(|cord| (0..cord.len().max(2) - 1).map(|at| [at, (at + 1) % cord.len()].map(|at| cord[at])));
        let capsule = |[from, to]: [Vec2; 2]| {
            let shape = SharedShape::capsule_x((from.distance(to) / 2.0).max(CORD_RADIUS), CORD_RADIUS);
            (
                (Pose::new(to_rapier(from.midpoint(to) - origin), (to - from).to_angle()), shape),
                CORD_WEIGHT_WIDTH / CORD_RADIUS / 2.0,
            )
        };
        for ((pose, shape), density) in solids.chain(sides.map(capsule)) {
            physics.insert_collider(
                collider(shape, material).position(pose).density(density * material.weight),
                Some(body),
            );
        }
        // The spin is that of the rigid motion which best fits those velocities, over a short time.
        let points = Vec::from_iter(piece.lines.iter().flatten().map(|&at| (at, velocity(at))));
        let moved = points.iter().map(|&(at, velocity)| (at - origin, at - origin + velocity * STEP_SECONDS, 1.0));
        let (fit, own) = (Similarity::fit(moved, Vec2::X), &mut physics.bodies[body]);
        let centre = from_rapier(own.center_of_mass()) - origin;
        own.set_linvel(to_rapier((fit.apply(centre) - centre) / STEP_SECONDS), true);
        own.set_angvel(fit.turn.y / STEP_SECONDS, true);
        Self { body, origin }
    }

    /// Readies it for a step. Only a fast body looks ahead for what it will hit, since that is slow.
    pub fn prepare(&self, physics: &mut PhysicsWorld) {
        let body = &physics.bodies[self.body];
        let is_fast = (body.linvel().length() + physics.gravity.length() * STEP_SECONDS) * STEP_SECONDS > FAST_STEP;
        let is_lost = body.is_enabled() && body.translation().abs().max_element() > REACH;
        if is_fast != body.is_ccd_enabled() || is_lost {
            let body = &mut physics.bodies[self.body];
            body.enable_ccd(is_fast);
            body.set_soft_ccd_prediction(if is_fast { MAX_SPEED * STEP_SECONDS } else { 0.0 });
            body.set_enabled(!is_lost);
        }
    }

    /// The motion that takes the piece from where it was drawn to where `body` is.
    pub fn motion(&self, body: &RigidBody) -> Affine2 {
        let pose = body.position();
        Affine2::from_angle_translation(pose.rotation.angle(), from_rapier(pose.translation))
            * Affine2::from_translation(-self.origin)
    }
}
