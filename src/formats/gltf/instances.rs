//! Reading `EXT_mesh_gpu_instancing`, with which a node shows many copies of its mesh.

use glam::{Affine3A, Quat, Vec3, Vec4};
use gltf::json::{Index, Node};

use super::accessor::Accessors;
use crate::animate::solid::{Binding, Surface};
use crate::cel::limits::{MODEL_POINTS, MODEL_TRIANGLES};
use crate::formats::model::values::within;

pub const EXTENSION: &str = "EXT_mesh_gpu_instancing";

/// The transform of each copy within its node, if the node has copies.
pub fn of(node: &Node, accessors: &Accessors) -> Result<Option<Vec<Affine3A>>, String> {
    let Some(extension) = node.extensions.as_ref().and_then(|own| own.others.get(EXTENSION)) else { return Ok(None) };
    let read = |name: &str, width: usize| match extension["attributes"][name].as_u64() {
        Some(index) => accessors.floats(Index::new(index.min(u32::MAX.into()) as u32), width),
        None => Ok(Vec::new()),
    };
    let (moves, turns, scales) = (read("TRANSLATION", 3)?, read("ROTATION", 4)?, read("SCALE", 3)?);
    let (moves, turns, scales) = (moves.as_chunks().0, turns.as_chunks().0, scales.as_chunks().0);
    let copy = |index: usize| {
        let turn = turns.get(index).and_then(|&turn| Vec4::from_array(turn).try_normalize());
        Affine3A::from_scale_rotation_translation(
            scales.get(index).copied().map_or(Vec3::ONE, Vec3::from_array),
            turn.map_or(Quat::IDENTITY, Quat::from_vec4),
            moves.get(index).copied().map_or(Vec3::ZERO, Vec3::from_array),
        )
    };
    let count = moves.len().max(turns.len()).max(scales.len());
    Ok((count > 0).then(|| (0..count).map(copy).collect()))
}

/// Makes one surface of all the copies of one that has no skin.
pub fn multiply(surface: &mut Surface, binding: &mut Binding, copies: &[Affine3A]) -> Result<(), String> {
    let (points, count) = (surface.rest.len(), copies.len());
    within(points.saturating_mul(count).saturating_mul(1 + binding.morphs.len()), MODEL_POINTS, "points")?;
    within(
        (surface.triangles.len() + surface.lines.len()).saturating_mul(count),
        MODEL_TRIANGLES,
        "triangles and lines",
    )?;
    fn renumbered<const N: usize>(pieces: &[[u32; N]], points: usize, count: usize) -> Vec<[u32; N]> {
        let firsts = (0..count).map(|copy| (copy * points) as u32);
        firsts.flat_map(|first| pieces.iter().map(move |piece| piece.map(|point| first + point))).collect()
    }
    let moved = |points: &[Vec3], by: fn(&Affine3A, Vec3) -> Vec3| {
        copies.iter().flat_map(|copy| points.iter().map(move |&point| by(copy, point))).collect()
    };
    surface.rest = moved(&surface.rest, Affine3A::transform_point3);
    binding.morphs.iter_mut().for_each(|morph| *morph = moved(morph, Affine3A::transform_vector3));
    surface.triangles = renumbered(&surface.triangles, points, count);
    surface.lines = renumbered(&surface.lines, points, count);
    (surface.colours, surface.opacities) = (surface.colours.repeat(count), surface.opacities.repeat(count));
    surface.texture.iter_mut().for_each(|(_, places)| *places = places.repeat(count));
    Ok(())
}
