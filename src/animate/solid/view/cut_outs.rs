//! The lines of surfaces that are partly cut away by their alpha, such as a leaf that is painted on a card.

use std::collections::HashMap;

use glam::{IVec2, Vec3};

use crate::cel::model::{AlphaMode, Mesh, MeshBatch};

/// A blended surface has an outline where its alpha falls below this.
const FAINT: f32 = 0.15;
/// Each triangle is searched on a grid of at most this many steps a side, and all of them in about this many cells.
const MAX_STEPS: i32 = 48;
const CELLS: usize = 200_000;

/// A point of a triangle, as its corners and their weights.
type TrianglePoint = ([u32; 3], Vec3);

fn is_there(mesh: &Mesh, batch: &MeshBatch, (corners, weights): TrianglePoint) -> bool {
    batch.alpha(mesh, corners, weights)
        >= if batch.alpha_mode == AlphaMode::Blended { FAINT } else { batch.hiding_alpha() }
}

/// The outlines of what is left of a mesh's surfaces, and which of its vertices are cut away.
#[derive(Debug, Default)]
pub struct CutOuts {
    pub outlines: Vec<Vec<TrianglePoint>>,
    /// This is empty if the whole mesh is opaque.
    is_gone: Vec<bool>,
}

/// Finds the outlines within one triangle, by marching over a grid of smaller ones.
fn outlines(is_there: impl Fn(Vec3) -> bool, steps: i32) -> Vec<Vec<Vec3>> {
    let weights = |at: IVec2| at.extend(steps - at.x - at.y).as_vec3() / steps as f32;
    // Each crossing is an edge of the grid, from the end that is there to the end that is not. It leads to the next.
    let mut next = HashMap::new();
    for at in (0..steps).flat_map(|y| (0..steps - y).map(move |x| IVec2::new(x, y))) {
        let (across, down) = (at + IVec2::X, at + IVec2::Y);
        let upper = (at.element_sum() + 2 <= steps).then_some([across, at + 1, down]);
        for corners in upper.into_iter().chain([[at, across, down]]) {
            let there = corners.map(|corner| is_there(weights(corner)));
            let side = |is_leaving: bool| {
                (0..3).find(|&side| (there[side], there[(side + 1) % 3]) == (is_leaving, !is_leaving))
            };
            if let Some((out, back)) = side(true).zip(side(false)) {
                next.insert([corners[out], corners[(out + 1) % 3]], [corners[(back + 1) % 3], corners[back]]);
            }
        }
    }
    let crossing = |ends: [IVec2; 2]| {
        let halve = |[inside, outside]: [Vec3; 2], _| {
            let middle = inside.midpoint(outside);
            if is_there(middle) { [middle, outside] } else { [inside, middle] }
        };
        (0..5).fold(ends.map(weights), halve)[0]
    };
    // Lines that come in across the triangle's edge are followed first, so that only closed ones are left.
    let (mut starts, reached) =
        (Vec::from_iter(next.keys().copied()), std::collections::HashSet::<_>::from_iter(next.values().copied()));
    starts.sort_by_key(|start| (reached.contains(start), start.map(|end| end.to_array())));
    let lines = starts
        .into_iter()
        .map(|start| Vec::from_iter(std::iter::successors(Some(start), |at| next.remove(at)).map(crossing)));
    lines.filter(|line| line.len() > 1).collect()
}

impl CutOuts {
    pub fn new(mesh: &Mesh) -> Self {
        let batches = mesh.batches.iter().filter(|batch| batch.alpha_mode != AlphaMode::Opaque);
        let triangles: Vec<_> =
            batches.flat_map(|batch| mesh.triangles_of(batch).iter().map(move |own| (batch, *own))).collect();
        let Some(cells_each) = CELLS.checked_div(triangles.len()) else { return Self::default() };
        let (steps, mut cut_outs) = ((cells_each.isqrt() as i32).clamp(1, MAX_STEPS), Self::default());
        cut_outs.is_gone.resize(mesh.vertices.len(), false);
        for (batch, corners) in triangles {
            let is_there = |weights| is_there(mesh, batch, (corners, weights));
            for (corner, weights) in corners.into_iter().zip(Vec3::AXES) {
                cut_outs.is_gone[corner as usize] = !is_there(weights);
            }
            let on_triangle = |line: Vec<Vec3>| line.into_iter().map(|weights| (corners, weights)).collect();
            cut_outs.outlines.extend(outlines(is_there, steps).into_iter().map(on_triangle));
        }
        cut_outs
    }

    /// The stretches of a line of vertices that are not cut away.
    pub fn left_of(&self, line: Vec<u32>) -> Vec<Vec<u32>> {
        let is_gone = |vertex: &u32| self.is_gone.get(*vertex as usize) == Some(&true);
        if !line.iter().any(is_gone) {
            return vec![line];
        }
        line.split(is_gone).filter(|piece| piece.len() > 1).map(Vec::from).collect()
    }
}
