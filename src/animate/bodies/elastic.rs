//! Soft bodies and cloth, which are both meshes that the inbetweener's lattice keeps in shape.
//!
//! Before each step, the nodes are moved as if nothing were in their way, and then relaxed, which is a step of implicit
//! Euler. That gives each its velocity, and rapier moves it as far as its contacts allow. A soft body also keeps its area.
//! A cloth has a weak lattice, cannot be stretched, and is dragged by the air.

use std::f32::consts::TAU;
use std::sync::Arc;

use glam::{Affine2, Vec2};
use rapier2d::prelude::{
    ActiveHooks, Collider, PhysicsWorld, QueryFilter, Ray, RigidBodyBuilder, RigidBodyHandle, RigidBodyType, Rotation,
};

use super::mesh::NodeMesh;
use super::rigid::collider;
use super::{BodyKind, BodyMaterial, MAX_SPEED, STEP_SECONDS, Weather, from_rapier, to_rapier, within_reach};
use crate::animate::inbetween::{Lattice, Moved, unwind};
use crate::cel::drawing::signed_area;

/// The square of the speed of a wave through a body of middling stiffness, for each unit of the body's size. Under the
/// default gravity a soft body then sags by a few per cent, however large it is.
const SOFT_WAVE: f32 = 70.0;
const CLOTH_WAVE: f32 = 6.0;
const CORD_WAVE: f32 = 0.1;
/// A soft body that is smaller than this is as stiff as one of this size, or a fall would flatten it.
const SMALL_SIZE: f32 = 3.0;
/// The greatest stiffness is this many times the middling one, and the least is as many times less.
const STIFFNESS_RANGE: f32 = 6.0;
/// The rate at which a body with no bounce loses its wobble, for each second.
const DAMPING: f32 = 14.0;
/// The rate at which the air takes away the speed of a sheet of unit weight, for each second. A cord has half of it.
const DRAG: f32 = 3.0;
/// The pulls on a cloth's links in a step, which are shared among them, and the range of those that each has.
const PULLS: usize = 6000;
const ROUNDS: [usize; 2] = [12, 128];
/// The share of a link's tension that the next step starts with. With none, a long cord would stretch under its weight.
const KEPT_TENSION: f32 = 0.95;
/// A node's collider turns no further than this in a step, in radians, so that it cannot swing through a wall.
const MAX_TURN: f32 = 0.15;

/// A piece that has been let go as a soft body or a cloth.
#[derive(Clone)]
pub struct ElasticPiece {
    pub mesh: Arc<NodeMesh>,
    pub nodes: Vec<RigidBodyHandle>,
    pose: Vec<Moved>,
    /// The nodes that are pinned, each with the index of its pin and its place relative to the pin.
    pins: Vec<(usize, usize, Vec2)>,
    /// How hard each link of a cloth pulled in the last step.
    tensions: Vec<f32>,
    /// The number that its colliders have, and no others.
    number: u128,
}

/// The velocity of the air at a point of a cloth of this `size`. Waves run down the wind, and it comes in gusts.
fn air(wind: Vec2, at: Vec2, size: f32, seconds: f32) -> Vec2 {
    let (along, travel) = (at.dot(wind.normalize_or_zero()) / size, (0.45 * wind.length() / size).min(4.0) * seconds);
    let waves = (TAU * 1.5 * (along - travel)).sin() + 0.5 * (TAU * 0.63 * (along - travel)).sin();
    wind * (1.0 + 0.2 * (1.7 * seconds - along).sin()) + wind.perp() * (1.3 * waves + 0.3 * (0.9 * seconds).sin())
}

impl ElasticPiece {
    /// No other piece of the world may have this `number`. `velocity` gives the velocity with which each point starts.
    pub fn new(
        physics: &mut PhysicsWorld,
        mesh: Arc<NodeMesh>,
        number: usize,
        material: &BodyMaterial,
        velocity: impl Fn(Vec2) -> Vec2,
    ) -> Self {
        // Nodes with the same number do not collide. Half a step's gravity is taken off to make a fall exact.
        let (number, lead) = (number as u128 + 1, physics.gravity * STEP_SECONDS / 2.0);
        let insert = |(node, &at): (usize, &Vec2)| {
            let body = RigidBodyBuilder::dynamic().translation(to_rapier(at)).linvel(to_rapier(velocity(at)) - lead);
            let body = body.lock_rotations().gravity_scale(0.0).can_sleep(false).ccd_enabled(true);
            let body = body.soft_ccd_prediction(MAX_SPEED * STEP_SECONDS);
            let body = physics.insert_body(body.additional_mass(mesh.areas[node] * material.weight));
            if let Some((pose, shape)) = mesh.shapes[node].clone() {
                let skin = collider(shape, material).position(pose).density(0.0).restitution(0.0);
                physics.insert_collider(
                    skin.user_data(number).active_hooks(ActiveHooks::FILTER_CONTACT_PAIRS),
                    Some(body),
                );
            }
            body
        };
        let nodes = mesh.lattice.rest.iter().enumerate().map(insert).collect();
        let pose = mesh.lattice.rest.iter().map(|&to| Moved { to, radians: 0.0, scale: 1.0 }).collect();
        Self { tensions: vec![0.0; mesh.links.len()], mesh, nodes, pose, pins: Vec::new(), number }
    }

    /// Fastens a node to the pin that has the index `pin`, and is now `at` a point.
    pub fn pin(&mut self, physics: &mut PhysicsWorld, node: usize, pin: usize, at: Vec2) {
        let body = &mut physics.bodies[self.nodes[node]];
        body.set_body_type(RigidBodyType::KinematicVelocityBased, true);
        self.pins.push((node, pin, self.mesh.lattice.rest[node] - at));
    }

    pub fn places(&self, physics: &PhysicsWorld) -> Vec<Vec2> {
        self.nodes.iter().map(|&node| within_reach(from_rapier(physics.bodies[node].translation()))).collect()
    }

    /// The motion of the drawing round each node. A soft body is given back any area that a blow took in the last step.
    pub fn motions(&self, physics: &PhysicsWorld, kind: BodyKind) -> Vec<Affine2> {
        let mut places = self.places(physics);
        if kind == BodyKind::Soft {
            self.inflate(&mut places, &vec![None; self.nodes.len()], &self.eases());
        }
        self.mesh.motions(&places, self.pose.iter().map(|moved| moved.radians))
    }

    /// How easily each node moves: the reciprocal of its area, or zero if it is pinned.
    fn eases(&self) -> Vec<f32> {
        let mut eases = Vec::from_iter(self.mesh.areas.iter().map(|area| area.recip()));
        self.pins.iter().for_each(|&(node, ..)| eases[node] = 0.0);
        eases
    }

    /// Slows the part of the nodes' velocities that is not one rigid motion.
    fn damp(&self, places: &[Vec2], velocities: &mut [Vec2], share: f32) {
        let areas = &self.mesh.areas;
        let mean = |own: &[Vec2]| {
            own.iter().zip(areas).map(|(own, area)| *own * *area).sum::<Vec2>() / areas.iter().sum::<f32>()
        };
        let (centre, drift, mut momentum, mut inertia) = (mean(places), mean(velocities), 0.0, 1e-12);
        for ((at, velocity), area) in places.iter().zip(&*velocities).zip(areas) {
            momentum += area * (*at - centre).perp_dot(*velocity - drift);
            inertia += area * at.distance_squared(centre);
        }
        for (at, velocity) in places.iter().zip(velocities) {
            *velocity = velocity.lerp(drift + (*at - centre).perp() * (momentum / inertia), share);
        }
    }

    /// Moves `targets` to where the lattice balances their inertia. A node that cannot move has an `ease` of zero.
    fn relax(&mut self, places: &[Vec2], targets: &mut [Vec2], eases: &[f32], wave_squared: f32) {
        let NodeMesh { lattice, areas, .. } = &*self.mesh;
        let pull = |node: usize| areas[node] / lattice.spacing.powi(3) * if eases[node] == 0.0 { 1e3 } else { 1.0 };
        let pulls = Vec::from_iter(targets.iter().enumerate().map(|(node, &to)| (to, pull(node))));
        self.pose.iter_mut().zip(places).for_each(|(moved, &at)| (moved.to, moved.scale) = (at, 1.0));
        Lattice::shift(&mut self.pose, &pulls);
        lattice.relax(&mut self.pose, &pulls, wave_squared.sqrt() * STEP_SECONDS / lattice.spacing, 1.0);
        // The solver stops early, and what it leaves must not push the body along.
        let missed = self.pose.iter().zip(&pulls).map(|(moved, &(to, weight))| (to - moved.to) * weight).sum::<Vec2>()
            / pulls.iter().map(|(_, weight)| weight).sum::<f32>();
        for ((target, moved), _) in targets.iter_mut().zip(&self.pose).zip(eases).filter(|(_, ease)| **ease > 0.0) {
            *target = moved.to + missed;
        }
    }

    /// For each node, where it will be stopped on the way to its target, if it will be. A node of the skin is taken to
    /// come from the middle of its collider, since it may be touching something already.
    fn stops(&self, physics: &PhysicsWorld, places: &[Vec2], targets: &[Vec2]) -> Vec<Option<Vec2>> {
        let is_other = |_, collider: &Collider| collider.user_data != self.number;
        let others = physics.query_pipeline_with_filter(QueryFilter::new().predicate(&is_other));
        let stop = |(node, &target): (usize, &Vec2)| {
            let offset = self.mesh.shapes[node].as_ref().map_or(Default::default(), |(pose, _)| pose.translation);
            let from = to_rapier(places[node]) + physics.bodies[self.nodes[node]].rotation().transform_vector(offset);
            let ray = Ray::new(from, to_rapier(target) - from);
            let (other, hit) = others.cast_ray_and_get_normal(&ray, 1.0, true)?;
            let point = ray.point_at(hit.time_of_impact);
            let moved = physics.bodies[physics.colliders[other].parent()?].velocity_at_point(point) * STEP_SECONDS;
            let depth = hit.normal.dot(point + moved - to_rapier(target));
            (depth > 0.0).then(|| target + from_rapier(hit.normal) * (depth + 1e-3))
        };
        targets.iter().enumerate().map(stop).collect()
    }

    /// Moves the skin in or out to give each solid its area. A node that has a stop is taken to be there, and stays.
    fn inflate(&self, places: &mut [Vec2], stops: &[Option<Vec2>], eases: &[f32]) {
        for (ring, area) in &self.mesh.rings {
            let points = Vec::from_iter(ring.iter().map(|&node| stops[node].unwrap_or(places[node])));
            let slope = |at: usize| (points[at - 1] - points[at % (ring.len() - 1) + 1]).perp() / 2.0;
            let free = (1..ring.len()).filter(|&at| stops[ring[at]].is_none());
            let give: f32 = free.clone().map(|at| eases[ring[at]] * slope(at).length_squared()).sum();
            let (pressure, most) = ((area - signed_area(&points)) / give.max(1e-9), self.mesh.size / 8.0);
            free.for_each(|at| places[ring[at]] += (slope(at) * eases[ring[at]] * pressure).clamp_length_max(most));
        }
    }

    /// Pulls each link that is too long back to its length, starting from the tensions of the last step.
    fn keep_lengths(&mut self, targets: &mut [Vec2], eases: &[f32]) {
        let (links, tensions) = (&self.mesh.links, &mut self.tensions);
        let mut pull = |link: usize, tension: &mut f32, is_first: bool| {
            let ([a, b], length) = links[link];
            let (way, now) = (targets[b] - targets[a]).normalize_and_length();
            let excess = (now - length) / (eases[a] + eases[b]).max(1e-9);
            let was = if is_first { 0.0 } else { *tension };
            *tension = if is_first {
                (*tension * KEPT_TENSION).min(0.3 * length / eases[a].max(eases[b]))
            } else {
                (was + excess).max(0.0)
            };
            targets[a] += way * (*tension - was) * eases[a];
            targets[b] -= way * (*tension - was) * eases[b];
        };
        for round in 0..=(PULLS / links.len().max(1)).clamp(ROUNDS[0], ROUNDS[1]) {
            for link in (0..links.len()).map(|link| if round % 2 == 0 { link } else { links.len() - 1 - link }) {
                pull(link, &mut tensions[link], round == 0);
            }
        }
    }

    /// Gives each node its velocity for the next step. `pins` has where each pin will then be.
    pub fn drive(
        &mut self,
        physics: &mut PhysicsWorld,
        material: &BodyMaterial,
        weather: Weather,
        seconds: f32,
        pins: &[Vec2],
    ) {
        let (places, size, is_cloth) =
            (self.places(physics), self.mesh.size.max(0.1), material.kind == BodyKind::Cloth);
        let mut velocities = Vec::from_iter(self.nodes.iter().map(|&node| from_rapier(physics.bodies[node].linvel())));
        if is_cloth {
            let rate = if self.mesh.rings.is_empty() { DRAG / 2.0 } else { DRAG } / material.weight;
            let share = 1.0 - (-rate * STEP_SECONDS).exp();
            velocities
                .iter_mut()
                .zip(&places)
                .for_each(|(own, &at)| *own = own.lerp(air(weather.wind, at, size, seconds), share));
        } else {
            self.damp(&places, &mut velocities, DAMPING * (1.0 - material.bounce) * STEP_SECONDS);
        }
        let free = |(at, velocity): (&Vec2, &Vec2)| *at + (*velocity + weather.gravity * STEP_SECONDS) * STEP_SECONDS;
        let mut targets = Vec::from_iter(places.iter().zip(&velocities).map(free));
        let eases = self.eases();
        self.pins.iter().for_each(|&(node, pin, offset)| targets[node] = pins[pin] + offset);
        let usual = match (is_cloth, self.mesh.rings.is_empty()) {
            (false, _) => SOFT_WAVE * size.max(SMALL_SIZE),
            (true, false) => CLOTH_WAVE * size,
            (true, true) => CORD_WAVE * size,
        };
        self.relax(&places, &mut targets, &eases, usual * STIFFNESS_RANGE.powf(2.0 * material.stiffness - 1.0));
        if is_cloth {
            self.keep_lengths(&mut targets, &eases);
        } else {
            // The first round may push the skin into something new.
            for _ in 0..2 {
                let stops = self.stops(physics, &places, &targets);
                self.inflate(&mut targets, &stops, &eases);
            }
        }
        let stops = self.stops(physics, &places, &targets);
        for (node, &handle) in self.nodes.iter().enumerate() {
            // rapier stops only the nodes that have colliders.
            targets[node] = stops[node].filter(|_| self.mesh.shapes[node].is_none()).unwrap_or(targets[node]);
            let (body, velocity) =
                (&mut physics.bodies[handle], (within_reach(targets[node]) - places[node]) / STEP_SECONDS);
            body.set_linvel(to_rapier(velocity.clamp_length_max(MAX_SPEED)), true);
            let now = body.rotation().angle();
            let turn = (unwind(self.pose[node].radians, now) - now).clamp(-MAX_TURN, MAX_TURN);
            body.set_rotation(Rotation::new(now + turn), true);
        }
    }
}
