//! A tween as it is shown to the artist: which line becomes which, and along what paths.

use glam::Vec2;

use super::Tween;
use crate::animate::spatial::Segment;

const PATH_STEPS: usize = 12;

/// A line that is unbroken in both keys, and how it moves from one to the other.
#[derive(Clone, Debug)]
pub struct Route {
    /// The line's points in each key. There are none in a key that lacks the line.
    pub ends: [Vec<Vec2>; 2],
    /// The path of each of its points, at even steps of progress.
    paths: Vec<[Vec2; PATH_STEPS + 1]>,
}

impl Route {
    pub fn is_paired(&self) -> bool {
        self.ends.iter().all(|line| !line.is_empty())
    }

    /// The paths of its first, middle and last points.
    pub fn main_paths(&self) -> [&[Vec2]; 3] {
        [0, 1, 2].map(|half| &self.paths[(self.paths.len() - 1) * half / 2][..])
    }

    /// Finds the place on the line that is nearest to `at` at `progress`. Returns its distance and its path.
    pub fn path_near(&self, at: Vec2, progress: f32) -> Option<(f64, Vec<Vec2>)> {
        let steps = progress * PATH_STEPS as f32;
        let (step, at) = ((steps as usize).min(PATH_STEPS - 1), at.as_dvec2());
        let now = |path: &[Vec2]| path[step].lerp(path[step + 1], steps - step as f32).as_dvec2();
        let apart = |side: &Segment<_>| side.nearest(at).distance(at);
        let sides = self.paths.windows(2).map(|tag| Segment { ends: [now(&tag[0]), now(&tag[1])], tag });
        let side = sides.min_by(|a, b| apart(a).total_cmp(&apart(b)))?;
        let path = side.tag[0].iter().zip(side.tag[1]).map(|(from, to)| from.lerp(to, side.share(at) as f32));
        Some((apart(&side), path.collect()))
    }
}

impl Tween {
    pub fn routes(&self) -> Vec<Route> {
        let lines: Vec<_> = self
            .geometry
            .line_spans()
            .zip(&self.geometry.lines)
            .map(|(span, line)| (span.start as usize..span.end as usize, line.lone_key))
            .filter(|(span, _)| !span.is_empty())
            .collect();
        let meets = |end: usize, start: usize| {
            (0..2).all(|key| {
                self.geometry.pose_at(key)[end]
                    .abs_diff_eq(self.geometry.pose_at(key)[start], 1e-5 * self.geometry.pose_at(key)[end].length())
            })
        };
        let route = |run: &[(std::ops::Range<usize>, Option<usize>)]| {
            let (span, only_in) = (run[0].0.start..run[run.len() - 1].0.end, run[0].1);
            let end = |key: usize| {
                if only_in.is_none_or(|own| own == key) {
                    self.geometry.pose_at(key)[span.clone()].into()
                } else {
                    Vec::new()
                }
            };
            let path =
                |point| std::array::from_fn(|step| self.geometry.point_at(point, step as f32 / PATH_STEPS as f32));
            Route { ends: [0, 1].map(end), paths: span.clone().map(path).collect() }
        };
        lines.chunk_by(|a, b| a.1 == b.1 && meets(a.0.end - 1, b.0.start)).map(route).collect()
    }
}
