//! Finding the nearest of many points.

use glam::Vec2;
use rstar::RTree;
use rstar::primitives::GeomWithData;

/// An R-tree of points, each identified by its index in the order in which they were given.
pub struct Nearest(RTree<GeomWithData<[f32; 2], usize>>);

impl Nearest {
    pub fn new(points: impl IntoIterator<Item = Vec2>) -> Self {
        let finite = points.into_iter().enumerate().filter(|(_, point)| point.is_finite());
        Self(RTree::bulk_load(finite.map(|(index, point)| GeomWithData::new(point.into(), index)).collect()))
    }

    /// The indices and distances of up to `K` `wanted` points within `reach`, nearest first.
    pub fn some<const K: usize>(
        &self,
        target: Vec2,
        reach: f32,
        wanted: impl Fn(usize) -> bool,
    ) -> impl Iterator<Item = (usize, f32)> {
        let all = target.is_finite().then(|| self.0.nearest_neighbor_iter_with_distance_2(target.into()));
        let near = all.into_iter().flatten().take_while(move |&(_, squared)| squared < reach * reach);
        near.filter(move |(point, _)| wanted(point.data)).take(K).map(|(point, squared)| (point.data, squared.sqrt()))
    }

    /// The index and distance of the nearest point, if that is within `reach`.
    pub fn within(&self, target: Vec2, reach: f32) -> Option<(usize, f32)> {
        self.one(target).filter(|&(_, distance)| distance < reach)
    }

    pub fn one(&self, target: Vec2) -> Option<(usize, f32)> {
        let (point, squared) = target.is_finite().then(|| self.0.nearest_neighbor_with_distance_2(target.into()))??;
        Some((point.data, squared.sqrt()))
    }
}
