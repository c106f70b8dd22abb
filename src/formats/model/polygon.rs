//! Cutting a polygon in space into triangles.

use earcut::Earcut;
use glam::{DVec2, DVec3, Vec3};

/// Triangulates a polygon. The triangles are indices into `corners`, and wind in the same direction as the polygon.
///
/// The polygon is projected along its mean normal. If it is convex or has no area, the result is a fan.
pub fn triangulate(corners: &[Vec3]) -> Vec<[u32; 3]> {
    let count = corners.len();
    let fan = || (2..count as u32).map(|corner| [0, corner - 1, corner]).collect();
    if count <= 3 {
        return fan();
    }
    let corner = |index: usize| corners[index].as_dvec3() - corners[0].as_dvec3();
    let area: DVec3 = (2..count).map(|index| corner(index - 1).cross(corner(index))).sum();
    let Some(normal) = area.try_normalize() else { return fan() };
    let across = normal.any_orthonormal_vector();
    let up = normal.cross(across);
    let flat: Vec<_> = (0..count).map(|index| DVec2::new(corner(index).dot(across), corner(index).dot(up))).collect();
    let turn = |[a, b, c]: [usize; 3]| (flat[b] - flat[a]).perp_dot(flat[c] - flat[b]);
    if (0..count).all(|index| turn([index, (index + 1) % count, (index + 2) % count]) > 0.0) {
        return fan();
    }
    let mut indices: Vec<u32> = Vec::new();
    Earcut::new().earcut(flat.iter().map(DVec2::to_array), &[], &mut indices);
    let wound = |&[a, b, c]: &[u32; 3]| if turn([a, b, c].map(|i| i as usize)) < 0.0 { [c, b, a] } else { [a, b, c] };
    if indices.is_empty() { fan() } else { indices.as_chunks().0.iter().map(wound).collect() }
}
