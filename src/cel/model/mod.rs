//! A posed 3-D model as its camera sees it, which a cel carries as a painting that the adapter has yet to draw.
//!
//! `display/colour/model.rs` draws and shades it with the adapter's depth buffer. The processor works out depths only at
//! the pixels that it is asked about (`depth.rs`): those along the model's own lines, so that every output of lines has
//! the hidden ones cut out, and all of them only if the model's shape must cut the lines of other planes.

mod depth;
mod mesh;
mod projection;

use std::sync::Arc;

use glam::{IVec2, Vec2, Vec3};

use super::painting::{Raster, Samples};
pub use depth::Depths;
pub use mesh::{AlphaMode, Mesh, MeshBatch, MeshVertex, Wrap};
pub use projection::PixelProjection;

/// A mesh in one pose, in front of a camera.
#[derive(Debug)]
pub struct ViewedModel {
    pub mesh: Arc<Mesh>,
    /// The position of each vertex, in the camera's space.
    pub points: Vec<Vec3>,
    /// The mean normal at each vertex. It is empty if only the model's shape is wanted.
    pub normals: Vec<Vec3>,
    pub lens: PixelProjection,
    /// The corner and the size of the part of the picture that the model may cover.
    pub origin: IVec2,
    pub size: IVec2,
}

impl ViewedModel {
    pub fn new(mesh: Arc<Mesh>, points: Vec<Vec3>, lens: PixelProjection) -> Self {
        let (mut low, mut high) = (lens.size, Vec2::ZERO);
        for &point in points.iter().filter(|_| !mesh.triangles.is_empty()) {
            let (is_cut, pixel) = (-point.z < lens.near, lens.project(point).truncate());
            (low, high) = if is_cut { (Vec2::ZERO, lens.size) } else { (low.min(pixel), high.max(pixel)) };
        }
        let [origin, end] = [low - 2.0, high + 2.0].map(|corner| corner.clamp(Vec2::ZERO, lens.size).as_ivec2());
        Self { mesh, points, normals: Vec::new(), lens, origin, size: (end - origin).max(IVec2::ZERO) }
    }

    /// A black raster of `size` that is opaque wherever the model is, starting from its corner.
    pub(super) fn silhouette(&self, size @ [width, height]: [u32; 2]) -> Raster {
        let depths = Depths::everywhere(self);
        let is_covered = |pixel: IVec2| pixel.cmplt(self.size).all() && depths.nearness(pixel) > 0.0;
        let pixels = (0..height as i32).flat_map(|y| (0..width as i32).map(move |x| IVec2::new(x, y)));
        Raster {
            size,
            samples: Samples::Bytes(pixels.map(|pixel| [0, 0, 0, u8::MAX * u8::from(is_covered(pixel))]).collect()),
        }
    }
}
