//! A spatial index of line segments, for finding those that pass near a point.

use glam::DVec2;
use rstar::RTree;
use rstar::primitives::{GeomWithData, Line};

/// A straight piece of line, with a tag that identifies it to the caller.
#[derive(Clone, Copy, Debug)]
pub struct Segment<T> {
    pub ends: [DVec2; 2],
    pub tag: T,
}

impl<T> Segment<T> {
    /// How far along the segment its nearest point to `point` is, from 0 to 1.
    pub fn share(&self, point: DVec2) -> f64 {
        let step = self.ends[1] - self.ends[0];
        ((point - self.ends[0]).dot(step) / step.length_squared().max(f64::MIN_POSITIVE)).clamp(0.0, 1.0)
    }

    pub fn at(&self, share: f64) -> DVec2 {
        if share == 1.0 { self.ends[1] } else { self.ends[0].lerp(self.ends[1], share) }
    }

    pub fn nearest(&self, point: DVec2) -> DVec2 {
        self.at(self.share(point))
    }
}

/// An R-tree of segments.
pub struct Segments<T>(RTree<GeomWithData<Line<[f64; 2]>, T>>);

impl<T: Copy> Segments<T> {
    /// Indexes the segments, leaving out those of no length.
    pub fn new(segments: impl IntoIterator<Item = Segment<T>>) -> Self {
        let usable = |Segment { ends: [from, to], .. }: &Segment<T>| from.distance_squared(*to).is_normal();
        let line = |Segment { ends: [from, to], tag }| GeomWithData::new(Line::new(from.into(), to.into()), tag);
        Self(RTree::bulk_load(segments.into_iter().filter(usable).map(line).collect()))
    }

    fn unpack(found: &GeomWithData<Line<[f64; 2]>, T>) -> Segment<T> {
        Segment { ends: [found.geom().from, found.geom().to].map(DVec2::from), tag: found.data }
    }

    pub fn nearest(&self, point: DVec2) -> Option<Segment<T>> {
        self.0.nearest_neighbor(point.into()).map(Self::unpack)
    }

    pub fn within(&self, point: DVec2, reach: f64) -> impl Iterator<Item = Segment<T>> {
        self.0.locate_within_distance(point.into(), reach * reach).map(Self::unpack)
    }
}
