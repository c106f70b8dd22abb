//! All the bodies at one depth, at one step.

use std::sync::Arc;

use glam::{Affine2, Vec2};
use rapier2d::prelude::{PairFilterContext, PhysicsHooks, PhysicsWorld, SolverFlags};
use rstar::RTree;
use rstar::primitives::GeomWithData;

use super::elastic::ElasticPiece;
use super::launch::{Launch, PreparedBody};
use super::liquid::{Liquid, Swimmer, drop_spacing};
use super::mesh::NodeMesh;
use super::rigid::RigidPiece;
use super::smoke::SmokeFlow;
use super::walls::Walls;
use super::{BodyKind, BodyMaterial, MAX_SPEED, Placement, STEP_SECONDS, Weather, from_rapier, to_rapier};
use crate::cel::drawing::bounds;

/// What a plane does in one step. Its placement is the one for the end of the step.
pub enum Role {
    /// It has no part in the step: it is out of the film, or it is a liquid or smoke that is yet to be let go.
    Absent,
    Wall(Placement),
    /// It has been let go. A body with pins has a placement.
    Free(Option<Placement>),
}

/// Where a body's drawing has gone.
pub enum BodyMotion {
    /// A motion for each rigid piece, or for each node of each mesh in turn.
    Carried(Vec<Affine2>),
    /// A liquid's outlines.
    Poured(Vec<Vec<Vec2>>),
    Blown(SmokeFlow),
}

#[derive(Clone)]
enum BodyState {
    Absent,
    Walls(Walls),
    Rigid(Vec<RigidPiece>),
    Elastic(Vec<ElasticPiece>),
    /// It is smoke, or its drops are in the world's liquid.
    Fluid,
}

/// The bodies at one depth.
pub struct World {
    /// The number of steps that have been taken.
    pub steps: u64,
    pub bodies: Arc<[PreparedBody]>,
    weather: Weather,
    physics: PhysicsWorld,
    states: Vec<BodyState>,
    liquid: Liquid,
    /// The motions of each body as they were a step ago.
    earlier: Vec<Vec<Affine2>>,
}

/// Keeps the nodes of one mesh from colliding with each other.
struct OwnNodes;

impl PhysicsHooks for OwnNodes {
    fn filter_contact_pair(&self, pair: &PairFilterContext) -> Option<SolverFlags> {
        let [a, b] = [pair.collider1, pair.collider2].map(|own| pair.colliders[own].user_data);
        (a != b).then_some(SolverFlags::COMPUTE_RIGID_IMPULSES)
    }
}

impl PreparedBody {
    fn let_go(&self, index: usize, physics: &mut PhysicsWorld, liquid: &mut Liquid) -> BodyState {
        let (material, velocity) = (&self.material, |at| self.velocity(at));
        match material.kind {
            BodyKind::Rigid => BodyState::Rigid(
                self.pieces.iter().map(|piece| RigidPiece::new(physics, piece, material, velocity)).collect(),
            ),
            BodyKind::Soft | BodyKind::Cloth => {
                let new = |(piece, mesh): (usize, &Arc<NodeMesh>)| {
                    ElasticPiece::new(
                        physics,
                        mesh.clone(),
                        piece * crate::cel::limits::PLANES + index,
                        material,
                        velocity,
                    )
                };
                let mut pieces = Vec::from_iter(self.meshes.iter().enumerate().map(new));
                let nodes = self.meshes.iter().enumerate().flat_map(|(piece, mesh)| {
                    mesh.lattice
                        .rest
                        .iter()
                        .enumerate()
                        .map(move |(node, &at)| GeomWithData::new(<[f32; 2]>::from(at), (piece, node)))
                });
                let nodes = RTree::bulk_load(nodes.collect());
                for (pin, at) in self.pins_at(&self.launch.placement).into_iter().enumerate() {
                    if let Some(&GeomWithData { data: (piece, node), .. }) = nodes.nearest_neighbor(at.into()) {
                        pieces[piece].pin(physics, node, pin, at);
                    }
                }
                BodyState::Elastic(pieces)
            }
            BodyKind::Liquid => {
                liquid.add(index, &self.pieces, material, |at| {
                    velocity(at) - from_rapier(physics.gravity) * STEP_SECONDS / 2.0
                });
                BodyState::Fluid
            }
            BodyKind::Fixed | BodyKind::Smoke => BodyState::Fluid,
        }
    }
}

impl Clone for World {
    /// rapier's pipelines are left behind. They hold only scratch space.
    fn clone(&self) -> Self {
        let own = &self.physics;
        let physics = PhysicsWorld {
            gravity: own.gravity,
            integration_parameters: own.integration_parameters,
            islands: own.islands.clone(),
            broad_phase: own.broad_phase.clone(),
            narrow_phase: own.narrow_phase.clone(),
            bodies: own.bodies.clone(),
            colliders: own.colliders.clone(),
            ..PhysicsWorld::default()
        };
        let (bodies, states, liquid, earlier) =
            (self.bodies.clone(), self.states.clone(), self.liquid.clone(), self.earlier.clone());
        Self { physics, bodies, states, liquid, earlier, ..*self }
    }
}

impl std::fmt::Debug for World {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "World({} bodies, step {})", self.bodies.len(), self.steps)
    }
}

impl World {
    /// A world in which nothing has been let go. Its steps count from `first_step`.
    pub fn new(bodies: Vec<(BodyMaterial, Launch)>, weather: Weather, first_step: u64) -> Self {
        let bodies: Arc<[_]> =
            bodies.into_iter().map(|(material, launch)| PreparedBody::new(material, launch)).collect();
        let weather = Weather {
            gravity: weather.gravity.clamp_length_max(10.0 * MAX_SPEED),
            wind: weather.wind.clamp_length_max(MAX_SPEED),
        };
        let mut physics = PhysicsWorld { gravity: to_rapier(weather.gravity), ..PhysicsWorld::default() };
        let settings = &mut physics.integration_parameters;
        (settings.dt, settings.normalized_max_linear_velocity) = (STEP_SECONDS, MAX_SPEED);
        settings.normalized_allowed_linear_error = 0.002;
        let liquids = bodies.iter().filter(|body| body.material.kind == BodyKind::Liquid);
        let spacing = drop_spacing(liquids.map(|body| (body.area(), body.material.drops)));
        let (states, earlier) = (vec![BodyState::Absent; bodies.len()], vec![Vec::new(); bodies.len()]);
        Self { steps: first_step, bodies, weather, physics, states, liquid: Liquid::new(spacing), earlier }
    }

    /// Roughly the memory it takes, for cache budgets.
    pub fn bytes(&self) -> usize {
        1500 * (self.physics.colliders.len() + self.physics.narrow_phase.contact_pairs().count()) + self.liquid.bytes()
    }

    fn motions(&self, body: usize) -> Vec<Affine2> {
        match &self.states[body] {
            BodyState::Rigid(pieces) => {
                pieces.iter().map(|piece| piece.motion(&self.physics.bodies[piece.body])).collect()
            }
            BodyState::Elastic(pieces) => {
                pieces.iter().flat_map(|piece| piece.motions(&self.physics, self.bodies[body].material.kind)).collect()
            }
            _ => Vec::new(),
        }
    }

    /// Changes a body's state to suit its role.
    fn cast(&mut self, index: usize, role: &Role) {
        let (body, state, physics) = (&self.bodies[index], &mut self.states[index], &mut self.physics);
        let mut remove = |handle| drop(physics.remove_body(handle));
        match (&mut *state, role) {
            (BodyState::Walls(_), Role::Wall(_)) | (BodyState::Absent, Role::Absent) => return,
            (BodyState::Rigid(_) | BodyState::Elastic(_) | BodyState::Fluid, Role::Free(_)) => return,
            (BodyState::Absent, _) => {}
            (BodyState::Walls(walls), _) => walls.clear(physics),
            (BodyState::Rigid(pieces), _) => pieces.iter().for_each(|piece| remove(piece.body)),
            (BodyState::Elastic(pieces), _) => pieces.iter().flat_map(|piece| &piece.nodes).copied().for_each(remove),
            (BodyState::Fluid, _) => self.liquid.remove(index),
        }
        *state = match role {
            Role::Absent => BodyState::Absent,
            Role::Wall(_) => BodyState::Walls(Walls::new()),
            Role::Free(_) => body.let_go(index, physics, &mut self.liquid),
        };
    }

    /// Takes one step, given each body's role in it. If it `is_shown`, [`Self::motion`] may be asked for any time within it.
    pub fn step(&mut self, roles: &[Role], is_shown: bool) {
        roles.iter().enumerate().for_each(|(body, role)| self.cast(body, role));
        if is_shown {
            self.earlier = (0..roles.len()).map(|body| self.motions(body)).collect();
        }
        let seconds = self.steps as f32 * STEP_SECONDS;
        for ((body, state), role) in self.bodies.iter().zip(&mut self.states).zip(roles) {
            match (state, role) {
                (BodyState::Walls(walls), Role::Wall(placement)) => {
                    walls.move_to(&mut self.physics, placement, &body.material)
                }
                (BodyState::Rigid(pieces), _) => pieces.iter().for_each(|piece| piece.prepare(&mut self.physics)),
                (BodyState::Elastic(pieces), Role::Free(placement)) => {
                    let pins = body.pins_at(placement.as_ref().unwrap_or(&body.launch.placement));
                    pieces
                        .iter_mut()
                        .for_each(|piece| piece.drive(&mut self.physics, &body.material, self.weather, seconds, &pins));
                }
                _ => {}
            }
        }
        self.step_liquid();
        self.physics.step_with_events(&OwnNodes, &());
        self.steps += 1;
    }

    fn step_liquid(&mut self) {
        if self.liquid.is_empty() {
            return;
        }
        let (mut walls, mut swimmers, wet) = (Vec::new(), Vec::new(), self.liquid.wet_test());
        for (body, state) in self.bodies.iter().zip(&self.states) {
            let (physics, weight, spacing) = (&self.physics, body.material.weight, self.liquid.spacing);
            match state {
                BodyState::Walls(own) => walls.push(&*own.sweeps),
                BodyState::Rigid(pieces) => swimmers.extend(
                    pieces
                        .iter()
                        .zip(&body.pieces)
                        .filter_map(|(own, piece)| Swimmer::of_rigid(physics, own, piece, weight, spacing, &wet)),
                ),
                BodyState::Elastic(pieces) => swimmers
                    .extend(pieces.iter().filter_map(|own| Swimmer::of_elastic(physics, own, weight, spacing, &wet))),
                _ => {}
            }
        }
        self.liquid.step(self.weather.gravity, &walls, &swimmers, &mut self.physics);
    }

    /// Where a body is, `behind` of a step before the end of the last one.
    pub fn motion(&self, index: usize, behind: f32) -> BodyMotion {
        let body = &self.bodies[index];
        match body.material.kind {
            BodyKind::Liquid => BodyMotion::Poured(self.liquid.outlines(index, behind)),
            BodyKind::Smoke => {
                let (corners, steps) =
                    (bounds(body.launch.lines().iter().flatten()), self.steps.saturating_sub(body.launch.step));
                let velocity = body.velocity(super::within_reach(corners[0].midpoint(corners[1])));
                BodyMotion::Blown(SmokeFlow::new(
                    corners,
                    &body.material,
                    self.weather,
                    velocity,
                    body.launch.step,
                    (steps as f32 - behind) * STEP_SECONDS,
                ))
            }
            _ => {
                let mut motions = self.motions(index);
                for (now, was) in motions.iter_mut().zip(&self.earlier[index]).filter(|_| behind > 0.0) {
                    *now = Affine2::from_mat2_translation(
                        now.matrix2 + (was.matrix2 - now.matrix2) * behind,
                        now.translation.lerp(was.translation, behind),
                    );
                }
                BodyMotion::Carried(motions)
            }
        }
    }
}
