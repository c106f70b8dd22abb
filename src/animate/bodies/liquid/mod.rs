//! Liquid, as drops that carry its velocity and a grid that keeps it from being squeezed (the FLIP method).
//!
//! In each step the drops give their momentum to the `grid`, whose `pressure` takes the divergence out of it. The change
//! goes back to the drops, which move until they meet a `shore`. Their `surface` is drawn. Pushing neighbouring drops
//! apart would need no grid, but a deep pool would then be springy at any rate of steps that can be afforded.
//!
//! A solid that is in the liquid is a `swimmer`. It takes part as drops of its own weight, and is given their change of
//! momentum, which makes it float or sink.

mod grid;
mod pressure;
mod shore;
mod surface;
mod swimmer;

use glam::{IVec2, Vec2};
use rapier2d::prelude::PhysicsWorld;
use rustc_hash::{FxHashMap, FxHashSet};

use super::pieces::DrawnPiece;
use super::walls::{Sweep, Sweeps};
use super::{BodyMaterial, MAX_SPEED, REACH, STEP_SECONDS, to_rapier};
use crate::cel::drawing::bounds;
use crate::cel::limits;
use grid::LiquidGrid;
pub use swimmer::Swimmer;

/// The spacing of drops by default, and the range of their number that it is changed to keep within.
const USUAL_SPACING: f32 = 0.04;
const USUAL_COUNTS: [f32; 2] = [400.0, 5000.0];
/// The least spacing of drops, which is half a pixel in a frame of 1000.
const MIN_SPACING: f32 = 0.005;

#[derive(Clone, Copy)]
pub struct LiquidDrop {
    at: Vec2,
    /// Where it was a step ago.
    was: Vec2,
    velocity: Vec2,
    weight: f32,
    friction: f32,
    /// The index of its body in the world. A swimmer's drop has [`GHOST`] and its index among all such drops.
    owner: u32,
}

const GHOST: u32 = 1 << 31;

/// The drops of all the liquids in a world.
#[derive(Clone)]
pub struct Liquid {
    pub spacing: f32,
    drops: Vec<LiquidDrop>,
    /// The pressure in each cell at the last step, from which the next solve starts.
    pressures: FxHashMap<IVec2, f32>,
    is_odd_step: bool,
}

/// The spacing of drops that suits some liquids, each of which has an area and may ask for a number of drops.
pub fn drop_spacing(liquids: impl Iterator<Item = (f32, Option<usize>)>) -> f32 {
    let usual = |area: f32| (area / USUAL_SPACING.powi(2)).clamp(USUAL_COUNTS[0], USUAL_COUNTS[1]);
    let add = |sum: [f32; 2], (area, drops): (f32, Option<usize>)| {
        [sum[0] + area, sum[1] + drops.map_or(usual(area), |own| own as f32)]
    };
    let [area, count] = liquids.fold([0.0; 2], add);
    (area / count.clamp(1.0, limits::LIQUID_DROPS as f32)).sqrt().max(MIN_SPACING)
}

impl Liquid {
    pub fn new(spacing: f32) -> Self {
        Self { spacing, drops: Vec::new(), pressures: FxHashMap::default(), is_odd_step: false }
    }

    pub fn add(
        &mut self,
        owner: usize,
        pieces: &[DrawnPiece],
        material: &BodyMaterial,
        velocity: impl Fn(Vec2) -> Vec2,
    ) {
        let (BodyMaterial { weight, friction, .. }, owner) = (*material, owner as u32);
        let drop = |at| LiquidDrop { at, was: at, velocity: velocity(at), weight, friction, owner };
        self.drops.extend(pieces.iter().flat_map(|piece| piece.grid_points(self.spacing)).map(drop));
    }

    pub fn remove(&mut self, owner: usize) {
        self.drops.retain(|drop| drop.owner != owner as u32);
    }

    pub fn is_empty(&self) -> bool {
        self.drops.is_empty()
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.drops[..]) + 16 * self.pressures.capacity()
    }

    /// A quick test of whether there may be drops in or near a box.
    pub fn wet_test(&self) -> impl Fn([Vec2; 2]) -> bool + use<> {
        let scale = 1.0 / (8.0 * self.spacing);
        let square = move |at: Vec2| grid::floor(at * scale);
        let mut wet = Vec::from_iter(self.drops.iter().map(|drop| square(drop.at)));
        wet.dedup();
        let wet = FxHashSet::from_iter(wet);
        move |[low, high]| {
            let (low, high) = (square(low) - 1, square(high) + 1);
            if (high - low).as_vec2().element_product() > wet.len() as f32 {
                return wet.iter().any(|own| own.cmpge(low).all() && own.cmple(high).all());
            }
            (low.y..=high.y).any(|y| (low.x..=high.x).any(|x| wet.contains(&IVec2::new(x, y))))
        }
    }

    /// The outlines of one body's drops, `behind` of a step ago.
    pub fn outlines(&self, owner: usize, behind: f32) -> Vec<Vec<Vec2>> {
        let own = self.drops.iter().filter(|drop| drop.owner == owner as u32);
        surface::outlines(&Vec::from_iter(own.map(|drop| drop.at.lerp(drop.was, behind))), self.spacing)
    }

    pub fn step(&mut self, gravity: Vec2, walls: &[&Sweeps], swimmers: &[Swimmer], physics: &mut PhysicsWorld) {
        let ghosts = Vec::from_iter(swimmers.iter().flat_map(|own| own.ghosts.iter().map(move |ghost| (own, ghost))));
        self.drops.iter_mut().for_each(|drop| drop.velocity += gravity * STEP_SECONDS);
        self.drops.extend(ghosts.iter().zip(GHOST..).map(|(&(own, &(at, velocity, _)), owner)| LiquidDrop {
            at,
            was: at,
            velocity,
            weight: own.weight,
            friction: 0.0,
            owner,
        }));
        let mut grid = LiquidGrid::new(2.0 * self.spacing, walls);
        let blocks = grid.gather(&mut self.drops);
        pressure::project(&mut grid, &mut self.pressures);

        // Every other step is often enough to keep drops apart.
        self.is_odd_step ^= true;
        let separations = if self.is_odd_step { grid.separations(&blocks, &self.drops) } else { Vec::new() };
        let mut separations = separations.into_iter().chain(std::iter::repeat(Vec2::ZERO));
        let skins = Sweeps::new(swimmers.iter().flat_map(|own| own.skin.iter().copied()).collect());
        let (mut near_walls, mut near_skins) = (Vec::<&Sweep>::new(), Vec::<&Sweep>::new());
        for block in blocks {
            let drops = &mut self.drops[block.drops.clone()];
            for (drop, separation) in drops.iter_mut().zip(&mut separations) {
                let (velocity, shift) = grid.result(&block, drop, gravity);
                if let Some(&(own, &(.., body))) = drop.owner.checked_sub(GHOST).map(|ghost| &ghosts[ghost as usize]) {
                    let impulse = (velocity - drop.velocity) * own.ghost_mass;
                    physics.bodies[body].apply_impulse_at_point(to_rapier(impulse), to_rapier(drop.at), true);
                }
                drop.velocity = velocity.clamp_length_max(MAX_SPEED);
                (drop.was, drop.at) = (drop.at, drop.at + drop.velocity * STEP_SECONDS + shift + separation);
            }
            let [low, high] = bounds(drops.iter().flat_map(|drop| [&drop.was, &drop.at]));
            let around = [low - 1.5 * self.spacing, high + 1.5 * self.spacing];
            if skins.all.is_empty() && grid.is_clear(&block, around) {
                continue;
            }
            near_walls.splice(.., walls.iter().flat_map(|walls| walls.meeting(around)));
            near_skins.splice(.., skins.meeting(around));
            if near_walls.len() + near_skins.len() > 0 {
                let real = drops.iter_mut().filter(|drop| drop.owner < GHOST);
                real.for_each(|drop| shore::collide(drop, &near_skins, &near_walls, self.spacing));
            }
        }
        self.drops.retain(|drop| drop.owner < GHOST && drop.at.abs().cmplt(Vec2::splat(REACH)).all());
    }
}
