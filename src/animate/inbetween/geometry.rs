//! The lines of a tween: where their points are in each pose, and where each lies on the two keys.

use crate::cel::drawing::Pen;

use glam::Vec2;

/// The number of poses on a curved path: the two keys and five between, which make two cubics. A single cubic would
/// flatten half a turn by 2%.
pub(super) const CURVED_POSES: usize = 7;

/// Poses of the same points at even steps from key to key, and the lines that run through them.
#[derive(Debug, Default)]
pub(super) struct TweenGeometry {
    /// The positions of the points in each pose. There are two poses for straight paths, or else [`CURVED_POSES`].
    pub poses: Vec<Vec<Vec2>>,
    /// Where each point lies on each key's drawing.
    pub spots: [Vec<KeyPlace>; 2],
    /// Where the middle of the step (segment) that leads to each point lies on each key's drawing.
    pub ways: [Vec<KeyPlace>; 2],
    /// For each point of a line that only one key has, the share of the way from that key for which it shows.
    pub lifetimes: Vec<f32>,
    pub lines: Vec<TweenLine>,
}

/// A place on a key's drawing.
#[derive(Clone, Copy, Debug)]
pub(super) struct KeyPlace {
    pub stroke: u32,
    /// How far along the stroke the place is, as a share of the stroke's length.
    pub along: f32,
}

impl KeyPlace {
    /// The place of a point whose line is not in this key.
    pub const NOWHERE: Self = Self { stroke: u32::MAX, along: 0.0 };

    pub fn is_somewhere(self) -> bool {
        self.stroke != Self::NOWHERE.stroke
    }
}

/// A line of a tween, and how it looks in each key. Its points run from the `end` of the line before to its own.
#[derive(Clone, Copy, Debug)]
pub(super) struct TweenLine {
    pub end: u32,
    pub pens: [Pen; 2],
    pub dwells: [[f32; 2]; 2],
    /// The key that has this line, if only one does.
    pub lone_key: Option<usize>,
}

/// The weights at `x` of the cubic through four evenly spaced poses. `x` is 0 at the first pose and 3 at the last.
fn cubic_weights(x: f32) -> [f32; 4] {
    let (a, b, c) = (x - 1.0, x - 2.0, x - 3.0);
    [-a * b * c / 6.0, x * b * c / 2.0, -x * a * c / 2.0, x * a * b / 6.0]
}

impl TweenGeometry {
    /// The poses whose weighted sum is the pose at `progress`, each with its weight.
    pub fn weighted_poses(&self, progress: f32) -> impl Iterator<Item = (&[Vec2], f32)> {
        // An ease may overshoot, but a cubic is unreliable far beyond its poses, so progress is limited.
        let (x, half) = (6.0 * progress.clamp(-0.5, 1.5), if progress < 0.5 { 0 } else { 3 });
        let (first, weights) = match self.poses.len() {
            2 => (0, [1.0 - progress, progress, 0.0, 0.0]),
            _ => (half, cubic_weights(x - half as f32)),
        };
        self.poses[first..].iter().map(Vec::as_slice).zip(weights)
    }

    /// Where one point is at `progress`.
    pub fn point_at(&self, point: usize, progress: f32) -> Vec2 {
        self.weighted_poses(progress).map(|(pose, weight)| pose[point] * weight).sum()
    }

    pub fn point_count(&self) -> usize {
        self.poses[0].len()
    }

    pub fn pose_at(&self, key: usize) -> &[Vec2] {
        &self.poses[key * (self.poses.len() - 1)]
    }

    pub fn middle_pose(&self) -> Vec<Vec2> {
        let [before, after] = [self.poses.len() - 1, self.poses.len()].map(|twice| &self.poses[twice / 2]);
        before.iter().zip(after).map(|(before, after)| before.midpoint(*after)).collect()
    }

    /// The range of point indices of each line.
    pub fn line_spans(&self) -> impl Iterator<Item = std::ops::Range<u32>> {
        self.lines.iter().scan(0, |start, line| Some(std::mem::replace(start, line.end)..line.end))
    }

    /// For each of a key's strokes, the steps along it in order. A step is given by the point that it leads to.
    pub fn steps_along(&self, key: usize, strokes: usize) -> Vec<Vec<u32>> {
        let (ways, mut steps) = (&self.ways[key], vec![Vec::new(); strokes]);
        for point in self.line_spans().flat_map(|span| span.start + 1..span.end) {
            steps.get_mut(ways[point as usize].stroke as usize).into_iter().for_each(|steps| steps.push(point));
        }
        let along = |point: &u32| ways[*point as usize].along;
        steps.iter_mut().for_each(|steps| steps.sort_by(|a, b| along(a).total_cmp(&along(b))));
        steps
    }

    /// The points along one of a key's strokes in order, given the `steps` along it.
    pub fn course(&self, key: usize, steps: &[u32]) -> Vec<u32> {
        let mut points = Vec::new();
        for &step in steps {
            // An end that is on the next stroke, or across the seam of a closed one, cannot show the step's direction.
            let lead = |end: u32| {
                let (spot, middle) = (self.spots[key][end as usize], self.ways[key][step as usize]);
                let is_telling = spot.stroke == middle.stroke && (spot.along - middle.along).abs() <= 0.5001;
                if is_telling { spot.along - middle.along } else { 0.0 }
            };
            let ends = if lead(step) >= lead(step - 1) { [step - 1, step] } else { [step, step - 1] };
            points.extend(&ends[usize::from(points.last() == Some(&ends[0]))..]);
        }
        points
    }

    /// The [`Self::course`] of each of a key's strokes.
    pub fn courses(&self, key: usize, strokes: usize) -> Vec<Vec<u32>> {
        self.steps_along(key, strokes).iter().map(|steps| self.course(key, steps)).collect()
    }

    /// A point's velocity at a key, per unit of progress.
    pub fn velocity(&self, key: usize, point: usize) -> Vec2 {
        let last = self.poses.len() - 1;
        let from_key = |step: usize| self.poses[if key == 0 { step } else { last - step }][point];
        let away = |step| from_key(step) - from_key(0);
        let outward = if last == 1 { away(1) } else { 18.0 * away(1) - 9.0 * away(2) + 2.0 * away(3) };
        if key == 0 { outward } else { -outward }
    }
}
