//! The triangles of a model, with their colours and how much light they let through.

use std::ops::Range;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec4};

use crate::cel::painting::Painting;

/// What stays the same about a point of a model. It matches the last vertex buffer of `colour/model.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct MeshVertex {
    /// In linear light.
    pub colour: Vec3,
    pub opacity: f32,
    /// The coordinates on the texture, with y down.
    pub place: Vec2,
    /// A cut-out is solid where its alpha is at least this, and is not there elsewhere.
    pub cutoff: f32,
}

/// What a texture has past its edges.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Wrap {
    #[default]
    Repeat,
    Mirror,
    Clamp,
}

impl Wrap {
    /// The coordinate from 0 to 1 that stands for any other.
    pub fn apply(self, place: f32) -> f32 {
        match self {
            Self::Repeat => place.rem_euclid(1.0),
            Self::Mirror => 1.0 - (place.rem_euclid(2.0) - 1.0).abs(),
            Self::Clamp => place.clamp(0.0, 1.0),
        }
    }
}

/// What a surface's alpha means.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum AlphaMode {
    #[default]
    Opaque,
    /// The surface is cut away where its alpha is below this.
    CutOut(f32),
    Blended,
}

/// A run of triangles that are drawn alike.
#[derive(Debug)]
pub struct MeshBatch {
    pub triangles: Range<u32>,
    /// The texture that multiplies their colours. It is opaque if they are.
    pub texture: Option<Arc<Painting>>,
    pub wrap: [Wrap; 2],
    pub alpha_mode: AlphaMode,
}

/// The triangles of all a model's surfaces, with their colours.
#[derive(Debug, Default)]
pub struct Mesh {
    pub triangles: Vec<[u32; 3]>,
    pub vertices: Vec<MeshVertex>,
    pub batches: Vec<MeshBatch>,
}

impl MeshBatch {
    /// The alpha at a point, given as the weights of some vertices.
    pub fn alpha(&self, mesh: &Mesh, corners: [u32; 3], weights: Vec3) -> f32 {
        let weighted = corners.into_iter().zip(weights.to_array()).map(|(corner, weight)| {
            let MeshVertex { opacity, place, .. } = mesh.vertices[corner as usize];
            Vec4::new(place.x, place.y, 0.0, opacity) * weight
        });
        let mean: Vec4 = weighted.sum();
        let Some(texture) = &self.texture else { return mean.w };
        let size = texture.levels[0].size;
        let texel =
            [0, 1].map(|axis| ((self.wrap[axis].apply(mean[axis]) * size[axis] as f32) as u32).min(size[axis] - 1));
        mean.w * f32::from(texture.alpha(texel)) / 255.0
    }

    /// The least alpha at which these triangles hide lines.
    pub fn hiding_alpha(&self) -> f32 {
        match self.alpha_mode {
            AlphaMode::Opaque => 0.0,
            AlphaMode::CutOut(cutoff) => cutoff,
            AlphaMode::Blended => 0.5,
        }
    }
}

impl Mesh {
    pub fn bytes(&self) -> usize {
        let textures: usize = self.batches.iter().filter_map(|batch| Some(batch.texture.as_ref()?.bytes())).sum();
        size_of_val(&self.triangles[..]) + size_of_val(&self.vertices[..]) + textures
    }

    pub fn triangles_of(&self, batch: &MeshBatch) -> &[[u32; 3]] {
        &self.triangles[batch.triangles.start as usize..batch.triangles.end as usize]
    }
}
