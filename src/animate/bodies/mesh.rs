//! The nodes and links that stand for a piece of a soft body or a cloth.

use glam::{Affine2, Mat2, Vec2};
use rapier2d::prelude::{Pose, SharedShape};

use super::pieces::{DrawnPiece, indexed, spaced};
use super::rigid::{CORD_RADIUS, CORD_WEIGHT_WIDTH};
use super::to_rapier;
use crate::animate::inbetween::Lattice;
use crate::animate::polygon::Polygon;
use crate::cel::drawing::{Polyline, signed_area};

/// About the number of nodes in a piece that is all solid, and in one that is all cord.
const SOLID_NODES: f32 = 70.0;
const CORD_NODES: f32 = 48.0;
/// Nodes are never closer than this, so a small piece has few.
const MIN_SPACING: f32 = 0.05;
/// The cosine of the least turn that makes a corner, which keeps a node of its own.
const CORNER: f32 = 0.7;

/// A piece as nodes, at rest.
pub struct NodeMesh {
    pub lattice: Lattice,
    /// The area that each node stands for.
    pub areas: Vec<f32>,
    /// The nodes round each solid, with the first repeated, and the area that they enclose.
    pub rings: Vec<(Vec<usize>, f32)>,
    /// Each link's nodes and its length.
    pub links: Vec<([usize; 2], f32)>,
    /// What each node collides with, relative to the node. Those within a solid have nothing.
    pub shapes: Vec<Option<(Pose, SharedShape)>>,
    /// The length of the diagonal of the box round it.
    pub size: f32,
}

/// Points no more than `spacing` apart along a line, including its corners.
fn divided(line: &[Vec2], spacing: f32) -> Vec<Vec2> {
    let is_corner =
        |&at: &usize| (line[at] - line[at - 1]).normalize().dot((line[at + 1] - line[at]).normalize()) < CORNER;
    let corners = Vec::from_iter([0].into_iter().chain((1..line.len() - 1).filter(is_corner)).chain([line.len() - 1]));
    corners.windows(2).flat_map(|ends| spaced(&line[ends[0]..=ends[1]], spacing)).collect()
}

impl NodeMesh {
    pub fn new(piece: &DrawnPiece) -> Self {
        let length =
            |lines: &[Vec<Vec2>]| lines.iter().map(|line| Polyline::new(line.clone()).length() as f32).sum::<f32>();
        let size = piece.bounds()[0].distance(piece.bounds()[1]);
        let along_lines = (length(&piece.cords) + length(&piece.solids) / 2.0).min(4.0 * size) / CORD_NODES;
        let spacing = (piece.area() / SOLID_NODES).sqrt().max(along_lines).max(MIN_SPACING);
        let mut rest = Vec::<Vec2>::new();
        let mut nodes_along = |line: &Vec<Vec2>| {
            let node = |at: Vec2| {
                rest.iter().position(|other| other.distance(at) < 0.45 * spacing).unwrap_or_else(|| {
                    rest.push(at);
                    rest.len() - 1
                })
            };
            let mut nodes = Vec::from_iter(divided(line, spacing).into_iter().map(node));
            nodes.dedup();
            nodes
        };
        let [rings, cords] =
            [&piece.solids, &piece.cords].map(|lines| Vec::from_iter(lines.iter().map(&mut nodes_along)));
        let (inside, edges) = (Polygon::new(&piece.solids, false), indexed(piece.solids.iter().zip(0..)));
        let clearance = |at: Vec2| {
            edges.nearest(at.as_dvec2()).map_or(0.0, |edge| edge.nearest(at.as_dvec2()).as_vec2().distance(at))
        };
        let outer_count = rest.len();
        rest.extend(piece.grid_points(spacing).into_iter().filter(|&at| clearance(at) > 0.5 * spacing));

        let mut pairs = Vec::from_iter(
            rings.iter().chain(&cords).flat_map(|nodes| nodes.windows(2)).map(|ends| [ends[0], ends[1]]),
        );
        let is_across = |&[a, b]: &[usize; 2]| {
            rest[a].distance(rest[b]) < 1.7 * spacing && inside.encloses(rest[a].midpoint(rest[b]))
        };
        pairs.extend((0..rest.len()).flat_map(|b| (0..b).map(move |a| [a, b])).filter(is_across));
        pairs.iter_mut().for_each(|pair| pair.sort_unstable());
        pairs.sort_unstable();
        pairs.dedup();

        let mut shapes = vec![None; rest.len()];
        shapes[..outer_count].fill(Some((Pose::IDENTITY, SharedShape::ball(2.0 * CORD_RADIUS))));
        // A node of a cord has a rod that reaches half way to each neighbour.
        for nodes in &cords {
            for (index, &node) in nodes.iter().enumerate().filter(|_| nodes.len() > 1) {
                let ends = [index.saturating_sub(1), (index + 1).min(nodes.len() - 1)]
                    .map(|end| (rest[nodes[end]] - rest[node]) / 2.0);
                let rod = SharedShape::capsule_x(ends[0].distance(ends[1]) / 2.0 + 1e-4, CORD_RADIUS);
                shapes[node] =
                    Some((Pose::new(to_rapier(ends[0].midpoint(ends[1])), (ends[1] - ends[0]).to_angle()), rod));
            }
        }
        // A node of an outline has the largest ball that touches it from within, so that the skin is thick and has no gaps.
        for nodes in rings.iter().filter(|nodes| nodes.len() > 3) {
            for (index, &node) in nodes[1..].iter().enumerate() {
                let inward =
                    (rest[nodes[(index + 1) % (nodes.len() - 1) + 1]] - rest[nodes[index]]).perp().normalize_or_zero();
                let fits = |&radius: &f32| clearance(rest[node] + inward * radius) > 0.9 * radius;
                let radius =
                    [1.2, 0.8, 0.5, 0.3].map(|share| share * spacing).into_iter().find(fits).unwrap_or(0.15 * spacing);
                shapes[node] = Some((Pose::new(to_rapier(inward * radius), 0.0), SharedShape::ball(radius)));
            }
        }

        let mut areas = vec![spacing * spacing; rest.len()];
        areas[..outer_count].fill(0.6 * spacing * spacing);
        cords.iter().flatten().for_each(|&node| areas[node] = spacing * CORD_WEIGHT_WIDTH);
        let links = pairs.iter().map(|&[a, b]| ([a, b], rest[a].distance(rest[b]))).collect();
        let with_area = |nodes: Vec<usize>| {
            let area = signed_area(&Vec::from_iter(nodes.iter().map(|&node| rest[node])));
            (nodes, area)
        };
        let rings = rings.into_iter().filter(|nodes| nodes.len() > 3).map(with_area).collect();
        Self { lattice: Lattice::of_mesh(rest, &pairs, spacing), areas, rings, links, shapes, size }
    }

    /// For each node, the affine motion that best fits the links round it. Across a cord, it is the node's rotation.
    pub fn motions(&self, places: &[Vec2], radians: impl Iterator<Item = f32>) -> Vec<Affine2> {
        let (rest, prior) = (&self.lattice.rest, 0.05 * self.lattice.spacing.powi(2));
        let mut sums = Vec::from_iter(radians.map(|own| [Mat2::from_angle(own) * prior, Mat2::IDENTITY * prior]));
        for &([a, b], _) in &self.links {
            let was = rest[b] - rest[a];
            let products = [places[b] - places[a], was].map(|own| Mat2::from_cols(own * was.x, own * was.y));
            [a, b].into_iter().for_each(|end| sums[end] = [0, 1].map(|sum| sums[end][sum] + products[sum]));
        }
        let motion = |(node, [moved, spread]): (usize, [Mat2; 2])| {
            let matrix = moved * spread.inverse();
            Affine2::from_mat2_translation(matrix, places[node] - matrix * rest[node])
        };
        sums.into_iter().enumerate().map(motion).collect()
    }
}
