//! A model's surfaces as the one mesh that the adapter draws.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Vec2, Vec3};

use crate::animate::solid::{Surface, Texture};
use crate::cel::model::{Mesh, MeshVertex};
use crate::cel::painting::{Painting, Raster, Samples};

/// A texture's mipmaps. A model is solid, so its alpha is left out.
fn mipmaps(Texture { size, pixels }: &Texture) -> Painting {
    let opaque = pixels.iter().map(|&[red, green, blue, _]| [red, green, blue, u8::MAX]);
    Painting::new(Raster { size: *size, samples: Samples::Bytes(opaque.collect()) }, 0, None, true)
}

pub fn of_surfaces(surfaces: &[Surface]) -> Mesh {
    let (mut mesh, mut textures) = (Mesh::default(), HashMap::new());
    for surface in surfaces {
        let (first, start) = (mesh.vertices.len() as u32, mesh.triangles.len() as u32);
        mesh.triangles.extend(surface.triangles.iter().map(|corners| corners.map(|corner| first + corner)));
        mesh.vertices.extend((0..surface.rest.len()).map(|point| MeshVertex {
            colour: surface.colour * surface.colours.get(point).copied().unwrap_or(Vec3::ONE),
            place: surface.texture.as_ref().map_or(Vec2::ZERO, |(_, places)| places[point]),
        }));
        let texture = surface.texture.as_ref().map(|(texture, _)| {
            textures.entry(Arc::as_ptr(texture)).or_insert_with(|| Arc::new(mipmaps(texture))).clone()
        });
        let end = mesh.triangles.len() as u32;
        match mesh.batches.last_mut() {
            Some((run, last)) if last.as_ref().map(Arc::as_ptr) == texture.as_ref().map(Arc::as_ptr) => run.end = end,
            _ => mesh.batches.push((start..end, texture)),
        }
    }
    mesh
}
