//! A model's surfaces as the one mesh that the adapter draws.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Vec2, Vec3};

use crate::animate::solid::{Surface, Texture};
use crate::cel::model::{AlphaMode, Mesh, MeshBatch, MeshVertex};
use crate::cel::painting::{Painting, Raster, Samples};

fn mipmaps(Texture { size, pixels }: &Texture, is_opaque: bool) -> Painting {
    let pixels =
        pixels.iter().map(|&[red, green, blue, alpha]| [red, green, blue, if is_opaque { u8::MAX } else { alpha }]);
    Painting::new(Raster { size: *size, samples: Samples::Bytes(pixels.collect()) }, 0, None, true)
}

pub fn of_surfaces(surfaces: &[Surface]) -> Mesh {
    let (mut mesh, mut textures) = (Mesh::default(), HashMap::new());
    for surface in surfaces {
        let (first, start) = (mesh.vertices.len() as u32, mesh.triangles.len() as u32);
        mesh.triangles.extend(surface.triangles.iter().map(|corners| corners.map(|corner| first + corner)));
        let &Surface { wrap, alpha_mode, .. } = surface;
        let cutoff = if let AlphaMode::CutOut(cutoff) = alpha_mode { cutoff } else { 0.0 };
        mesh.vertices.extend((0..surface.rest.len()).map(|point| MeshVertex {
            colour: surface.colour * surface.colours.get(point).copied().unwrap_or(Vec3::ONE),
            opacity: surface.opacities.get(point).copied().unwrap_or(1.0),
            cutoff,
            place: surface.texture.as_ref().map_or(Vec2::ZERO, |(_, places)| places[point]),
        }));
        let texture = surface.texture.as_ref().map(|(texture, _)| {
            let is_opaque = alpha_mode == AlphaMode::Opaque;
            textures
                .entry((Arc::as_ptr(texture), is_opaque))
                .or_insert_with(|| Arc::new(mipmaps(texture, is_opaque)))
                .clone()
        });
        let batch = MeshBatch { triangles: start..mesh.triangles.len() as u32, texture, wrap, alpha_mode };
        let manner = |own: &MeshBatch| (own.texture.as_ref().map(Arc::as_ptr), own.wrap, own.alpha_mode);
        match mesh.batches.last_mut() {
            Some(last) if manner(last) == manner(&batch) => last.triangles.end = batch.triangles.end,
            _ => mesh.batches.push(batch),
        }
    }
    mesh
}
