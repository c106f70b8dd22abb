//! The parts of a model that stay the same while it moves.

use std::sync::Arc;

use glam::{Vec2, Vec3};

use crate::cel::model::{AlphaMode, Wrap};

/// Triangles and lines through some points. Points need not be shared where faces meet.
#[derive(Clone, Debug, Default)]
pub struct Surface {
    /// Where each point is before it moves. Any space will do, if points that are joined have equal coordinates in it.
    pub rest: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
    /// For each triangle, the number of the polygon that it was cut from. It is empty if each is its own polygon.
    pub polygons: Vec<u32>,
    /// Lines that belong to no face. A point alone is a line from itself to itself.
    pub lines: Vec<[u32; 2]>,
    /// The base colour in linear light, which any `colours` and `texture` multiply.
    pub colour: Vec3,
    /// The colour of each point. It may be empty.
    pub colours: Vec<Vec3>,
    /// A texture, and each point's coordinates on it, with y down.
    pub texture: Option<(Arc<Texture>, Vec<Vec2>)>,
    pub wrap: [Wrap; 2],
    pub alpha_mode: AlphaMode,
    /// The alpha of each point, which the texture's multiplies. It is empty if the surface is opaque.
    pub opacities: Vec<f32>,
}

/// An image for a surface, as rows of sRGB pixels, top first.
#[derive(Debug)]
pub struct Texture {
    pub size: [u32; 2],
    pub pixels: Vec<[u8; 4]>,
}
