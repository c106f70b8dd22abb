//! Reading a glTF primitive's points, faces, morph targets and skin weights.

use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked::Valid;
use gltf::json::{self, Accessor, Index};

use super::accessor::{Accessors, in_range};
use crate::animate::solid::{Binding, Influences, Surface};
use crate::cel::limits::{MODEL_POINTS, MODEL_TRIANGLES};
use crate::formats::model::values::within;

/// What a morph target costs against the limit on numbers even when it is empty.
const TARGET_NUMBERS: usize = 8;

pub fn attribute(primitive: &Primitive, semantic: Semantic) -> Option<Index<Accessor>> {
    primitive.attributes.get(&Valid(semantic)).copied()
}

pub fn one_each(name: &str, count: usize, points: usize) -> Result<(), String> {
    if count == points { Ok(()) } else { Err(format!("{name} has {count} elements for {points} points")) }
}

/// Reads a primitive without its colours, or returns `None` if it has no points. `skin` is the index of its skin in the
/// model, and that skin's number of joints.
pub fn shape(
    primitive: &Primitive,
    node: usize,
    skin: Option<(usize, usize)>,
    accessors: &Accessors,
) -> Result<Option<(Surface, Binding)>, String> {
    accessors.spend(TARGET_NUMBERS * (1 + primitive.targets.as_ref().map_or(0, Vec::len)))?;
    let Some(positions) = attribute(primitive, Semantic::Positions) else { return Ok(None) };
    let mut surface = Surface { rest: accessors.vectors(positions)?, ..Surface::default() };
    let points = surface.rest.len();
    within(points, MODEL_POINTS, "points")?;
    let indices = match primitive.indices {
        Some(indices) => accessors.integers(indices, 1)?,
        None => (0..points as u32).collect(),
    };
    if let Some(index) = indices.iter().find(|&&index| index as usize >= points) {
        return Err(format!("vertex index {index} is out of range: there are {points}"));
    }
    let Valid(mode) = primitive.mode else { return Err("its mode is unknown".into()) };
    join(&mut surface, mode, &indices)?;

    let mut morphs = Vec::new();
    for target in primitive.targets.iter().flatten() {
        let shifts = target.positions.map(|shifts| accessors.vectors(shifts)).transpose()?;
        one_each("a morph target", shifts.as_ref().map_or(points, Vec::len), points)?;
        morphs.push(shifts.unwrap_or_default());
    }
    let influences = skin.map(|skin| influences(primitive, skin, points, accessors)).transpose()?.flatten();
    Ok((points > 0).then_some((surface, Binding { node, morphs, influences })))
}

fn join(surface: &mut Surface, mode: Mode, indices: &[u32]) -> Result<(), String> {
    let each = match mode {
        Mode::Triangles => 3,
        Mode::Lines => 2,
        _ => 1,
    };
    within(indices.len() / each, MODEL_TRIANGLES, "triangles and lines")?;
    let Surface { triangles, lines, .. } = surface;
    match mode {
        Mode::Points => lines.extend(indices.iter().map(|&point| [point; 2])),
        Mode::Lines => lines.extend_from_slice(indices.as_chunks().0),
        Mode::LineStrip | Mode::LineLoop => {
            lines.extend(indices.windows(2).map(|pair| [pair[0], pair[1]]));
            if let (Mode::LineLoop, &[first, _, .., last]) = (mode, indices) {
                lines.push([last, first]);
            }
        }
        Mode::Triangles => triangles.extend_from_slice(indices.as_chunks().0),
        Mode::TriangleStrip => {
            triangles.extend(indices.windows(3).zip(0..).map(|(run, at)| [run[0], run[1 + at % 2], run[2 - at % 2]]));
            // Strips are stitched together with triangles of no area.
            triangles.retain(|[a, b, c]| a != b && b != c && c != a);
        }
        Mode::TriangleFan => triangles.extend(indices.windows(2).skip(1).map(|pair| [pair[0], pair[1], indices[0]])),
    }
    Ok(())
}

/// Gathers every set of four joints and weights. A point with no weight follows the skin's first joint.
fn influences(
    primitive: &Primitive,
    (skin, joint_count): (usize, usize),
    points: usize,
    accessors: &Accessors,
) -> Result<Option<Influences>, String> {
    let mut sets = Vec::new();
    for set in 0.. {
        let Some(joints) = attribute(primitive, Semantic::Joints(set)) else { break };
        let weights = attribute(primitive, Semantic::Weights(set));
        let weights = weights.ok_or_else(|| format!("it has JOINTS_{set} but no WEIGHTS_{set}"))?;
        let (joints, weights) = (accessors.integers(joints, 4)?, accessors.floats(weights, 4)?);
        one_each(&format!("JOINTS_{set}"), joints.len() / 4, points)?;
        one_each(&format!("WEIGHTS_{set}"), weights.len() / 4, points)?;
        sets.push((joints, weights));
    }
    if sets.is_empty() {
        return Ok(None);
    }
    let per_point = 4 * sets.len();
    let mut pulls = Vec::with_capacity(per_point * points);
    for point in 0..points {
        for (joints, weights) in &sets {
            let pull = |slot: usize| if weights[slot] > 0.0 { (joints[slot], weights[slot]) } else { (0, 0.0) };
            pulls.extend((4 * point..4 * point + 4).map(pull));
        }
        let own = &mut pulls[point * per_point..];
        match own.iter().map(|pull| pull.1).sum::<f32>() {
            0.0 => own[0].1 = 1.0,
            total => own.iter_mut().for_each(|pull| pull.1 /= total),
        }
    }
    if let Some((joint, _)) = pulls.iter().find(|pull| pull.0 as usize >= joint_count) {
        return Err(format!("joint index {joint} is out of range: the skin has {joint_count}"));
    }
    Ok(Some(Influences { skin, per_point, pulls }))
}

/// The weight at rest of each morph target: the node's, or else the mesh's, or else zero.
pub fn weights(node: &json::Node, mesh: &json::Mesh, accessors: &Accessors) -> Result<Vec<f32>, String> {
    let targets = mesh.primitives.iter().filter_map(|primitive| primitive.targets.as_ref()).map(Vec::len).max();
    let given = node.weights.as_ref().or(mesh.weights.as_ref()).into_iter().flatten().copied();
    let weights: Vec<_> = given.chain(std::iter::repeat(0.0)).take(targets.unwrap_or(0)).collect();
    accessors.spend(weights.len())?;
    in_range(&weights)?;
    Ok(weights)
}
