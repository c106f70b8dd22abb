//! Solids as the liquid meets them.

use glam::Vec2;
use rapier2d::prelude::{PhysicsWorld, RigidBodyHandle};

use crate::animate::bodies::elastic::ElasticPiece;
use crate::animate::bodies::pieces::DrawnPiece;
use crate::animate::bodies::rigid::RigidPiece;
use crate::animate::bodies::walls::Sweep;
use crate::animate::bodies::{STEP_SECONDS, from_rapier, to_rapier};
use crate::cel::drawing::bounds;

/// A solid that would take more drops than this only pushes the liquid, and is not pushed by it.
const MAX_GHOSTS: f32 = 20_000.0;

/// A solid that is in or near the liquid.
pub struct Swimmer {
    /// The drops that stand in for it: the place and velocity of each, and the body that is given its momentum.
    pub ghosts: Vec<(Vec2, Vec2, RigidBodyHandle)>,
    pub weight: f32,
    pub ghost_mass: f32,
    /// The sides of its outlines, which keep drops out.
    pub skin: Vec<Sweep>,
}

impl Swimmer {
    /// `solids` has its outlines, and `motion` gives the velocity at a point and the body that the point is part of.
    fn new(
        shape: &DrawnPiece,
        weight: f32,
        spacing: f32,
        motion: impl Fn(Vec2) -> (Vec2, Vec2, RigidBodyHandle),
    ) -> Self {
        let sweep = |ends: &[Vec2]| {
            let ends = [motion(ends[0]), motion(ends[1])];
            [ends.map(|(at, ..)| at), ends.map(|(at, velocity, _)| at + velocity * STEP_SECONDS)]
        };
        let skin = shape.solids.iter().flat_map(|solid| solid.windows(2)).map(sweep).collect();
        let points =
            if shape.area() < MAX_GHOSTS * spacing * spacing { shape.grid_points(spacing) } else { Vec::new() };
        let ghost_mass = weight * (shape.area() / points.len().max(1) as f32).min(spacing * spacing);
        Self { ghosts: points.into_iter().map(motion).collect(), weight, ghost_mass, skin }
    }

    /// A rigid piece, if it `is_wet`.
    pub fn of_rigid(
        physics: &PhysicsWorld,
        own: &RigidPiece,
        piece: &DrawnPiece,
        weight: f32,
        spacing: f32,
        is_wet: impl Fn([Vec2; 2]) -> bool,
    ) -> Option<Self> {
        let body = &physics.bodies[own.body];
        let motion = own.motion(body);
        let outline = Vec::from_iter(piece.solids.iter().flatten().map(|&at| motion.transform_point2(at)));
        let moving = |rest: Vec2| {
            let at = motion.transform_point2(rest);
            (at, from_rapier(body.velocity_at_point(to_rapier(at)) + physics.gravity * STEP_SECONDS), own.body)
        };
        (!outline.is_empty() && body.is_enabled() && is_wet(bounds(&outline)))
            .then(|| Self::new(piece, weight, spacing, moving))
    }

    /// A piece of a soft body or a cloth, if it `is_wet`. Its nodes must have their velocities for the coming step.
    pub fn of_elastic(
        physics: &PhysicsWorld,
        own: &ElasticPiece,
        weight: f32,
        spacing: f32,
        is_wet: impl Fn([Vec2; 2]) -> bool,
    ) -> Option<Self> {
        let places = own.places(physics);
        let solids = own.mesh.rings.iter().map(|(ring, _)| ring.iter().map(|&node| places[node]).collect()).collect();
        let shape = DrawnPiece { lines: Vec::new(), solids, cords: Vec::new() };
        let moving = |at: Vec2| {
            let nearest =
                (0..places.len()).min_by_key(|&node| places[node].distance_squared(at).to_bits()).unwrap_or(0);
            (at, from_rapier(physics.bodies[own.nodes[nearest]].linvel()), own.nodes[nearest])
        };
        // A mesh that has been turned inside out or stretched beyond reason has no inside to speak of.
        let [low, high] = bounds(&places);
        (low.distance(high) < 4.0 * own.mesh.size && is_wet([low, high]))
            .then(|| Self::new(&shape, weight, spacing, moving))
    }
}
