//! Which of a surface's edges are drawn: its borders, its creases, and its silhouette as the camera sees it.

use std::collections::HashMap;

use glam::Vec3;

use crate::animate::solid::Surface;

/// Faces that meet at more than 45° make a crease.
const CREASE_COSINE: f32 = std::f32::consts::FRAC_1_SQRT_2;

#[derive(Clone, Copy, Debug)]
struct MeshEdge {
    /// The points at the edge's ends. Where several points coincide, the first stands for them all.
    ends: [u32; 2],
    /// The triangles on either side. A border has the same triangle twice.
    faces: [u32; 2],
    /// Whether its faces wind opposite ways, as they should not.
    is_flipped: bool,
    /// Whether it is a border or a crease, which is drawn from every viewpoint.
    is_hard: bool,
    /// Whether it only cuts a polygon into triangles.
    is_diagonal: bool,
}

/// The edges of one surface, with the faces that meet at each.
#[derive(Debug)]
pub struct MeshEdges {
    edges: Vec<MeshEdge>,
    /// For each point, the index of the first point at the same position.
    firsts: Vec<u32>,
}

/// The normal of each triangle, with a length of twice the triangle's area.
pub fn normals(surface: &Surface, points: &[Vec3]) -> Vec<Vec3> {
    let normal = |corners: &[u32; 3]| {
        let [a, b, c] = corners.map(|corner| points[corner as usize]);
        (b - a).cross(c - a)
    };
    surface.triangles.iter().map(normal).collect()
}

/// Joins edges end to end into long lines, greedily.
fn chains(edges: &[[u32; 2]]) -> Vec<Vec<u32>> {
    let mut ways: Vec<_> = (0..).zip(edges).flat_map(|(edge, &[a, b])| [(a, b, edge), (b, a, edge)]).collect();
    ways.sort_unstable();
    let (mut is_taken, mut chains) = (vec![false; edges.len()], Vec::new());
    for (edge, &ends) in edges.iter().enumerate() {
        if std::mem::replace(&mut is_taken[edge], true) {
            continue;
        }
        let mut chain = ends.to_vec();
        for _ in 0..2 {
            chain.reverse();
            while let Some(&tip) = chain.last()
                && let mut onward =
                    ways[ways.partition_point(|way| way.0 < tip)..].iter().take_while(|way| way.0 == tip)
                && let Some(&(_, next, edge)) = onward.find(|&&(.., edge): &&(_, _, usize)| !is_taken[edge])
            {
                is_taken[edge] = true;
                chain.push(next);
            }
        }
        chains.push(chain);
    }
    chains
}

impl MeshEdges {
    /// Creases are judged in the rest pose, so that none comes or goes as the surface moves.
    pub fn new(surface: &Surface) -> Self {
        let mut places = HashMap::new();
        // Adding zero turns -0 into 0.
        let firsts: Vec<u32> = (0..)
            .zip(&surface.rest)
            .map(|(point, &at)| *places.entry((at + 0.0).to_array().map(f32::to_bits)).or_insert(point))
            .collect();
        let normals: Vec<_> = normals(surface, &surface.rest).into_iter().map(Vec3::normalize_or_zero).collect();
        let mut sides = Vec::new();
        for (face, corners) in (0_u32..).zip(&surface.triangles) {
            let [a, b, c] = corners.map(|corner| firsts[corner as usize]);
            sides.extend(
                [[a, b], [b, c], [c, a]]
                    .map(|[from, to]| ([from.min(to), from.max(to)], face, from < to))
                    .into_iter()
                    .filter(|_| a != b && b != c && c != a),
            );
        }
        sides.sort_unstable();
        let edge = |sides: &[([u32; 2], u32, bool)]| {
            let ((ends, first, way), (_, second, other_way)) = (sides[0], sides[sides.len() - 1]);
            let ([a, b], is_flipped) = ([first, second].map(|face| face as usize), way == other_way);
            let is_diagonal =
                sides.len() == 2 && !surface.polygons.is_empty() && surface.polygons[a] == surface.polygons[b];
            let cosine = normals[a].dot(normals[b]) * if is_flipped { -1.0 } else { 1.0 };
            let is_crease =
                cosine < CREASE_COSINE && normals[a] != Vec3::ZERO && normals[b] != Vec3::ZERO && !is_diagonal;
            MeshEdge { ends, faces: [first, second], is_flipped, is_hard: sides.len() != 2 || is_crease, is_diagonal }
        };
        Self { edges: sides.chunk_by(|a, b| a.0 == b.0).map(edge).collect(), firsts }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.edges[..]) + size_of_val(&self.firsts[..])
    }

    /// For each point, the mean of the `normals` of the triangles that meet at its position.
    pub fn mean_normals(&self, surface: &Surface, normals: &[Vec3]) -> impl Iterator<Item = Vec3> {
        let mut sums = vec![Vec3::ZERO; self.firsts.len()];
        for (corners, &normal) in surface.triangles.iter().zip(normals) {
            corners.iter().for_each(|&corner| sums[self.firsts[corner as usize] as usize] += normal);
        }
        self.firsts.iter().map(move |&first| sums[first as usize].normalize_or_zero())
    }

    /// The lines to draw, as lists of point indices, for a pose in the camera's space.
    pub fn drawn(&self, surface: &Surface, points: &[Vec3], normals: &[Vec3], is_wireframe: bool) -> Vec<Vec<u32>> {
        let faces: Vec<_> = surface
            .triangles
            .iter()
            .zip(normals)
            .map(|(corners, normal)| normal.dot(points[corners[0] as usize]) < 0.0)
            .collect();
        let is_drawn = |edge: &&MeshEdge| match is_wireframe {
            true => !edge.is_diagonal,
            false => {
                edge.is_hard || (faces[edge.faces[0] as usize] != faces[edge.faces[1] as usize]) != edge.is_flipped
            }
        };
        chains(&Vec::from_iter(
            self.edges.iter().filter(is_drawn).map(|edge| edge.ends).chain(surface.lines.iter().copied()),
        ))
    }
}
