//! Bodies: drawings that fall, flap and pour.
//!
//! ```text
//! a cel's lines ─ pieces ─► separate shapes ─┬─ rigid ───────────┐
//!                                            ├─ mesh, elastic ───┼─ world ─► a motion for each ─ artwork ─► a cel
//!                                            └─ liquid ──────────┘   ▲
//! a fixed plane's lines ─ walls ─────────────────────────────────────┘
//! ```
//!
//! The bodies at one depth make a [`World`], which steps at a fixed rate. rapier finds and solves all contacts between
//! solids, with each node of a soft body or a cloth as a small body of its own, so that anything can push anything else.
//! Smoke meets nothing, and is a function of time alone.
//!
//! A world's space has y down, and the frame is [`FRAME_HEIGHT`] units tall at any depth. So a tolerance of 0.01 is a
//! pixel of a frame that is 1000 pixels tall. Lines meet at their middles, whatever their ink, as they do on the scope.

mod artwork;
mod elastic;
mod launch;
mod liquid;
mod mesh;
mod pieces;
mod rigid;
mod smoke;
mod walls;
mod world;

use std::sync::Arc;

use glam::{Affine2, Vec2};

use crate::cel::drawing::Cel;
pub use artwork::Artwork;
pub use launch::Launch;
pub use world::{BodyMotion, Role, World};

pub const STEPS_A_SECOND: u64 = 120;
const STEP_SECONDS: f32 = 1.0 / STEPS_A_SECOND as f32;
pub const FRAME_HEIGHT: f64 = 10.0;
/// Nothing is simulated further than this from the middle of the frame, where 32-bit numbers still tell pixels apart.
const REACH: f32 = 2000.0;
/// The greatest speed, which is 30 frame heights a second.
const MAX_SPEED: f32 = 300.0;

/// What a plane's drawing is made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BodyKind {
    Fixed,
    Rigid,
    Soft,
    Cloth,
    Liquid,
    Smoke,
}

/// A body's kind, and the settings that say how it behaves.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BodyMaterial {
    pub kind: BodyKind,
    /// Its mass for each unit of area.
    pub weight: f32,
    /// The share of its speed that it keeps. Of two bodies that meet, the greater share counts.
    pub bounce: f32,
    /// Of two bodies that meet, the lesser friction counts.
    pub friction: f32,
    /// How well a soft body or a cloth keeps its shape, from 0 to 1.
    pub stiffness: f32,
    /// The number of drops in a liquid, if that is not left to its size.
    pub drops: Option<usize>,
    /// The seconds that smoke takes to fade.
    pub life: f32,
}

impl BodyMaterial {
    pub const MAX_FRICTION: f32 = 10.0;

    /// The default settings. Solids float, and a wall leaves bounce and friction to whatever meets it.
    pub fn usual(kind: BodyKind) -> Self {
        let (weight, bounce, friction) = match kind {
            BodyKind::Fixed => (1.0, 0.0, Self::MAX_FRICTION),
            BodyKind::Rigid => (0.6, 0.3, 0.6),
            BodyKind::Soft => (0.6, 0.6, 0.6),
            BodyKind::Cloth => (0.6, 0.0, 0.6),
            BodyKind::Liquid | BodyKind::Smoke => (1.0, 0.0, 0.2),
        };
        Self { kind, weight, bounce, friction, stiffness: 0.5, drops: None, life: 3.0 }
    }
}

/// Gravity and the wind's velocity, in a world's space.
#[derive(Clone, Copy, Debug)]
pub struct Weather {
    pub gravity: Vec2,
    pub wind: Vec2,
}

/// A plane's lines at one instant, and where its keys put them.
#[derive(Clone, Debug)]
pub struct Placement {
    pub cel: Arc<Cel>,
    pub world_from_cel: Affine2,
}

impl Placement {
    fn in_world(&self, point: Vec2) -> Vec2 {
        within_reach(self.world_from_cel.transform_point2(point))
    }

    /// The points of each line that shows, in the world.
    fn lines(&self) -> impl Iterator<Item = Vec<Vec2>> {
        let shown = self.cel.lines.iter().filter(|line| line.pen.opacity > 0.0 && line.end > line.start);
        shown.map(|line| self.cel.points_of(line).iter().map(|&point| self.in_world(point)).collect())
    }

    /// Where a point of `other`'s cel is here, given the nearest of that cel's points. If the two cels differ in their
    /// numbers of points, it moves only with the plane.
    fn follow(&self, other: &Self, point: Vec2, nearest: usize) -> Vec2 {
        let is_alike = self.cel.points.len() == other.cel.points.len();
        self.in_world(point + if is_alike { self.cel.points[nearest] - other.cel.points[nearest] } else { Vec2::ZERO })
    }
}

/// The nearest point that is within [`REACH`]. It is finite even if `point` is not.
fn within_reach(point: Vec2) -> Vec2 {
    point.map(|part| if part.is_nan() { REACH } else { part.clamp(-REACH, REACH) })
}

/// rapier has its own version of glam.
fn to_rapier(vector: Vec2) -> rapier2d::math::Vector {
    vector.to_array().into()
}

fn from_rapier(vector: rapier2d::math::Vector) -> Vec2 {
    vector.to_array().into()
}
