//! Finding the nearest points, with a k-d tree kept in one array.

use glam::Vec2;

/// Points with their indices. The middle of each range splits it, on alternate axes.
pub struct Nearest(Vec<(Vec2, u32)>);

/// A range this short is searched from end to end.
const LEAF: usize = 8;

fn arrange(points: &mut [(Vec2, u32)], axis: usize) {
    if points.len() > LEAF {
        let (before, _, after) =
            points.select_nth_unstable_by(points.len() / 2, |a, b| a.0[axis].total_cmp(&b.0[axis]));
        arrange(before, 1 - axis);
        arrange(after, 1 - axis);
    }
}

struct Search<F, const K: usize> {
    target: Vec2,
    wanted: F,
    /// Squared distances and indices, nearest first.
    best: [(f32, usize); K],
}

impl<F: Fn(usize) -> bool, const K: usize> Search<F, K> {
    fn offer(&mut self, (point, index): (Vec2, u32)) {
        let squared = point.distance_squared(self.target);
        if squared < self.best[K - 1].0 && (self.wanted)(index as usize) {
            let mut slot = K - 1;
            while slot > 0 && self.best[slot - 1].0 > squared {
                self.best[slot] = self.best[slot - 1];
                slot -= 1;
            }
            self.best[slot] = (squared, index as usize);
        }
    }

    fn visit(&mut self, points: &[(Vec2, u32)], axis: usize) {
        if points.len() <= LEAF {
            return points.iter().for_each(|&point| self.offer(point));
        }
        let (before, split, after) =
            (&points[..points.len() / 2], points[points.len() / 2], &points[points.len() / 2 + 1..]);
        let past = self.target[axis] - split.0[axis];
        let (near, far) = if past < 0.0 { (before, after) } else { (after, before) };
        self.visit(near, 1 - axis);
        if past * past < self.best[K - 1].0 {
            self.offer(split);
            self.visit(far, 1 - axis);
        }
    }
}

impl Nearest {
    pub fn new(points: impl IntoIterator<Item = Vec2>) -> Self {
        let mut points: Vec<_> = points.into_iter().zip(0..).collect();
        arrange(&mut points, 0);
        Self(points)
    }

    /// The indices and distances of up to `K` `wanted` points within `reach`, nearest first.
    pub fn some<const K: usize>(
        &self,
        target: Vec2,
        reach: f32,
        wanted: impl Fn(usize) -> bool,
    ) -> impl Iterator<Item = (usize, f32)> {
        let mut search = Search::<_, K> { target, wanted, best: [(reach * reach, usize::MAX); K] };
        search.visit(&self.0, 0);
        search
            .best
            .into_iter()
            .filter(|&(_, index)| index != usize::MAX)
            .map(|(squared, index)| (index, squared.sqrt()))
    }

    /// The index and distance of the nearest point, if that is within `reach`.
    pub fn within(&self, target: Vec2, reach: f32) -> Option<(usize, f32)> {
        self.some::<1>(target, reach, |_| true).next()
    }

    pub fn one(&self, target: Vec2) -> Option<(usize, f32)> {
        self.within(target, f32::INFINITY)
    }
}
