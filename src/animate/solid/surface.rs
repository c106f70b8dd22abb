//! The parts of a model that stay the same while it moves.

use std::sync::Arc;

use glam::{Vec2, Vec3};

/// Triangles and lines through some points. Points need not be shared where faces meet.
#[derive(Clone, Debug, Default)]
pub struct Surface {
    /// Where each point is before it moves, in any space in which points that are one coincide.
    pub rest: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
    /// For each triangle, the number of the polygon that it was cut from. Empty if each is its own.
    pub polygons: Vec<u32>,
    /// Lines that belong to no face. A point alone is a line from itself to itself.
    pub lines: Vec<[u32; 2]>,
    /// Linear light, which any `colours` and `texture` multiply.
    pub colour: Vec3,
    /// One for each point, or none.
    pub colours: Vec<Vec3>,
    /// With a place on it for each point, where y runs down. It repeats.
    pub texture: Option<(Arc<Texture>, Vec<Vec2>)>,
}

/// Rows of sRGB, top first.
#[derive(Debug)]
pub struct Texture {
    pub size: [u32; 2],
    pub pixels: Vec<[u8; 4]>,
}
