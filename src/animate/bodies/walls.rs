//! Walls: the lines of a plane that follows its keys, which push other bodies and are never pushed.
//!
//! Each segment is a body of its own, so a wall that bends has the right velocity at every point.

use std::sync::Arc;

use glam::Vec2;
use rapier2d::prelude::{PhysicsWorld, Pose, RigidBodyBuilder, RigidBodyHandle, RigidBodyType, SharedShape};

use super::rigid::collider;
use super::{BodyMaterial, MAX_SPEED, Placement, STEP_SECONDS, to_rapier};
use crate::animate::spatial::Boxes;
use crate::cel::drawing::bounds;

/// Half of a wall's thickness. With none, a contact would have no side.
const RADIUS: f32 = 0.003;
/// A wall that goes further than this in a step has been cut to another place, and pushes nothing on the way.
const CUT: f32 = 1.0;

/// A segment's ends at the start of a step and at its end.
pub type Sweep = [[Vec2; 2]; 2];

/// Moving segments, with an index of the boxes round them.
pub struct Sweeps {
    pub all: Vec<Sweep>,
    boxes: Boxes,
}

impl Sweeps {
    pub fn new(all: Vec<Sweep>) -> Self {
        Self { boxes: Boxes::new(all.iter().map(|sweep| bounds(sweep.as_flattened()))), all }
    }

    pub fn meeting(&self, corners: [Vec2; 2]) -> impl Iterator<Item = &Sweep> {
        self.boxes.meeting(corners).map(|index| &self.all[index])
    }
}

/// One plane's walls.
#[derive(Clone)]
pub struct Walls {
    pub sweeps: Arc<Sweeps>,
    bodies: Vec<RigidBodyHandle>,
    /// Where the walls were at the last step, if they stood still in it.
    still: Option<Placement>,
}

fn pose([from, to]: [Vec2; 2]) -> Pose {
    Pose::new(to_rapier(from.midpoint(to)), (to - from).to_angle())
}

fn shape([from, to]: [Vec2; 2]) -> SharedShape {
    SharedShape::capsule_x((from.distance(to) / 2.0).max(RADIUS), RADIUS)
}

impl Walls {
    pub fn new() -> Self {
        Self { sweeps: Sweeps::new(Vec::new()).into(), bodies: Vec::new(), still: None }
    }

    /// Takes the walls away, and wakes whatever may have rested on them.
    pub fn clear(&mut self, physics: &mut PhysicsWorld) {
        self.bodies.iter().for_each(|&body| drop(physics.remove_body(body)));
        physics.bodies.iter_mut().filter(|(_, body)| body.is_dynamic()).for_each(|(_, body)| body.wake_up(true));
        *self = Self::new();
    }

    /// Sets the walls moving, so that they are at `placement` after the next step.
    pub fn move_to(&mut self, physics: &mut PhysicsWorld, placement: &Placement, material: &BodyMaterial) {
        let is_same =
            |own: &Placement| Arc::ptr_eq(&own.cel, &placement.cel) && own.world_from_cel == placement.world_from_cel;
        if self.still.as_ref().is_some_and(is_same) {
            return;
        }
        let sides = |line: Vec<Vec2>| (0..line.len().max(2) - 1).map(move |at| [line[at], line[(at + 1) % line.len()]]);
        let ends = Vec::from_iter(placement.lines().flat_map(sides));
        let mut sweeps = Vec::from_iter(self.sweeps.all.iter().zip(&ends).map(|([_, from], to)| [*from, *to]));
        let is_cut = |[from, to]: &Sweep| from[0].distance(to[0]).max(from[1].distance(to[1])) > CUT;
        if ends.len() != self.bodies.len() || sweeps.iter().any(is_cut) {
            self.clear(physics);
            let insert = |&ends: &[Vec2; 2]| {
                let body = RigidBodyBuilder::fixed().pose(pose(ends));
                physics.insert(body, collider(shape(ends), material)).0
            };
            self.bodies = ends.iter().map(insert).collect();
            sweeps = ends.iter().map(|&ends| [ends; 2]).collect();
        }
        for (&[from, to], &body) in sweeps.iter().zip(&self.bodies).filter(|([from, to], _)| from != to) {
            let body = &mut physics.bodies[body];
            body.set_body_type(RigidBodyType::KinematicPositionBased, true);
            body.set_soft_ccd_prediction(MAX_SPEED * STEP_SECONDS);
            body.set_next_kinematic_position(pose(to));
            if (from[0].distance(from[1]) - to[0].distance(to[1])).abs() > 1e-5 {
                physics.colliders[body.colliders()[0]].set_shape(shape(to));
            }
        }
        self.still = sweeps.iter().all(|[from, to]| from == to).then(|| placement.clone());
        self.sweeps = Sweeps::new(sweeps).into();
    }
}
