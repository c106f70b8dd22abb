//! A plane as it is let go: its pieces, its pins and the velocity that it starts with.

use std::sync::Arc;

use glam::Vec2;
use rstar::RTree;
use rstar::primitives::GeomWithData;

use super::mesh::NodeMesh;
use super::pieces::{DrawnPiece, pieces};
use super::{BodyKind, BodyMaterial, MAX_SPEED, Placement};
use crate::cel::drawing::{bounds, signed_area};

/// How a plane is let go.
pub struct Launch {
    pub step: u64,
    pub placement: Placement,
    /// Where its keys had it a little before, and the seconds between the two.
    pub before: (Placement, f32),
    /// A velocity that is added to what it had.
    pub velocity: Vec2,
    /// The corners of its page, in its cel's space.
    pub page: [Vec2; 2],
    /// The points that keep following its keys, in its cel's space. With `None`, a cloth chooses its own.
    pub pins: Option<Vec<Vec2>>,
}

/// A plane's drawing, made ready to be let go.
pub struct PreparedBody {
    pub material: BodyMaterial,
    pub launch: Launch,
    pub pieces: Vec<DrawnPiece>,
    /// A mesh for each piece, if it is soft or cloth.
    pub meshes: Vec<Arc<NodeMesh>>,
    /// Each pin's place in the cel, and the index of the cel's nearest point.
    pins: Vec<(Vec2, usize)>,
    /// The cel's points in the world, each with its index.
    points: RTree<GeomWithData<[f32; 2], usize>>,
}

/// Whether some points span the page, as its paper or a clip round it does. Those stay where they are.
pub fn spans_page(points: &[Vec2], [low, high]: [Vec2; 2]) -> bool {
    let ([least, most], slack) = (bounds(points), 0.01 * (high - low));
    let is_whole = || signed_area(points).abs() > 0.98 * (most - least).element_product();
    (least - low).cmple(slack).all() && (high - most).cmple(slack).all() && is_whole()
}

/// Where a cloth hangs if it is given no pins: by the ends of a single line, or else by its two top corners.
fn usual_pins(piece: &DrawnPiece) -> Vec<Vec2> {
    let furthest = |way: Vec2| piece.lines.iter().flatten().copied().max_by(|a, b| a.dot(way).total_cmp(&b.dot(way)));
    match (&piece.solids[..], &piece.cords[..]) {
        ([], [cord]) => vec![cord[0], cord[cord.len() - 1]],
        _ => [Vec2::NEG_ONE, Vec2::new(1.0, -1.0)].into_iter().filter_map(furthest).collect(),
    }
}

impl Launch {
    pub fn page_in_world(&self) -> [Vec2; 2] {
        bounds(&self.page.map(|corner| self.placement.in_world(corner)))
    }

    /// The lines that are let go, in the world.
    pub(super) fn lines(&self) -> Vec<Vec<Vec2>> {
        let page = self.page_in_world();
        self.placement.lines().filter(|line| !spans_page(line, page)).collect()
    }
}

impl PreparedBody {
    pub(super) fn new(material: BodyMaterial, launch: Launch) -> Self {
        let placement = &launch.placement;
        let is_solid = !matches!(material.kind, BodyKind::Fixed | BodyKind::Smoke);
        let pieces = if is_solid { pieces(launch.lines()) } else { Vec::new() };
        let is_elastic = matches!(material.kind, BodyKind::Soft | BodyKind::Cloth);
        let meshes = pieces.iter().filter(|_| is_elastic).map(|piece| NodeMesh::new(piece).into()).collect();
        let entry = |(index, &point): (usize, &Vec2)| GeomWithData::new(placement.in_world(point).into(), index);
        let points = RTree::bulk_load(placement.cel.points.iter().enumerate().map(entry).collect());
        let usual = pieces.iter().filter(|_| material.kind == BodyKind::Cloth).flat_map(usual_pins);
        let usual = usual.map(|at| placement.world_from_cel.inverse().transform_point2(at));
        let with_nearest = |pin: Vec2| Some((pin, points.nearest_neighbor(placement.in_world(pin).into())?.data));
        let pins =
            launch.pins.clone().unwrap_or_else(|| usual.collect()).into_iter().filter_map(with_nearest).collect();
        Self { material, launch, pieces, meshes, pins, points }
    }

    /// The velocity with which a point of the drawing is let go.
    pub(super) fn velocity(&self, at: Vec2) -> Vec2 {
        let Launch { placement, before: (before, seconds), velocity, .. } = &self.launch;
        let point = placement.world_from_cel.inverse().transform_point2(at);
        let moved = |nearest| placement.follow(placement, point, nearest) - before.follow(placement, point, nearest);
        let own = self.points.nearest_neighbor(at.into()).map_or(Vec2::ZERO, |nearest| moved(nearest.data));
        (own / *seconds + *velocity).clamp_length_max(MAX_SPEED)
    }

    pub(super) fn pins_at(&self, placement: &Placement) -> Vec<Vec2> {
        self.pins.iter().map(|&(pin, nearest)| placement.follow(&self.launch.placement, pin, nearest)).collect()
    }

    pub fn area(&self) -> f32 {
        self.pieces.iter().map(DrawnPiece::area).sum()
    }
}
