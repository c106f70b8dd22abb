//! Spatial indexes of line segments and of boxes, for finding those that are near a point.

use glam::{DVec2, Vec2};
use rstar::primitives::{GeomWithData, Line, Rectangle};
use rstar::{AABB, RTree};

use crate::cel::screen::around;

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

/// An R-tree of segments. A long, slanting one has a large box that most searches would meet, so it is entered in pieces.
pub struct Segments<T>(RTree<GeomWithData<Line<[f64; 2]>, Segment<T>>>);

impl<T: Copy> Segments<T> {
    /// Indexes the segments, leaving out those of no length.
    pub fn new(segments: impl IntoIterator<Item = Segment<T>>) -> Self {
        // A segment that crosses the whole drawing is cut into about this many pieces.
        const PIECES: f64 = 32.0;
        let usable = |Segment { ends: [from, to], .. }: &Segment<T>| from.distance_squared(*to).is_normal();
        let segments: Vec<_> = segments.into_iter().filter(usable).collect();
        let longest = around(segments.iter().flat_map(|segment| segment.ends)).size().max_side() / PIECES;
        let pieces = |segment: Segment<T>| {
            let count = ((segment.ends[1] - segment.ends[0]).abs().min_element() / longest).ceil().max(1.0);
            let at = move |piece: u32| segment.at(f64::from(piece) / count).into();
            (0..count as u32).map(move |piece| GeomWithData::new(Line::new(at(piece), at(piece + 1)), segment))
        };
        Self(RTree::bulk_load(segments.into_iter().flat_map(pieces).collect()))
    }

    pub fn nearest(&self, point: DVec2) -> Option<Segment<T>> {
        self.0.nearest_neighbor(point.into()).map(|found| found.data)
    }

    /// The segments within `reach` of a point. A long one may come more than once.
    pub fn within(&self, point: DVec2, reach: f64) -> impl Iterator<Item = Segment<T>> {
        self.0.locate_within_distance(point.into(), reach * reach).map(|found| found.data)
    }
}

/// An R-tree of boxes, each given by its low and high corners and known by its place in the order in which they came.
pub struct Boxes(RTree<GeomWithData<Rectangle<[f32; 2]>, usize>>);

impl Boxes {
    /// Indexes the boxes, leaving out those that are round no points.
    pub fn new(boxes: impl Iterator<Item = [Vec2; 2]>) -> Self {
        let usable = boxes.enumerate().filter(|(_, [low, high])| low.cmple(*high).all() && (*high - *low).is_finite());
        let entry = |(index, [low, high]): (usize, [Vec2; 2])| {
            GeomWithData::new(Rectangle::from_corners(low.into(), high.into()), index)
        };
        Self(RTree::bulk_load(usable.map(entry).collect()))
    }

    /// The indices of the boxes that meet another box, in no order.
    pub fn meeting(&self, [low, high]: [Vec2; 2]) -> impl Iterator<Item = usize> {
        self.0.locate_in_envelope_intersecting(AABB::from_corners(low.into(), high.into())).map(|found| found.data)
    }
}
