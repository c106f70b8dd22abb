//! A tween as it is shown to the artist: which line becomes which, and along what paths.

use glam::Vec2;

use super::Tween;

/// A line that is unbroken in both keys, and how it moves from one to the other.
#[derive(Clone, Debug)]
pub struct Route {
    /// The line's points in each key. There are none in a key that lacks the line.
    pub ends: [Vec<Vec2>; 2],
    /// The paths of its first, middle and last points through the tween's poses.
    pub paths: Vec<Vec<Vec2>>,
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
            let path = |third: usize| {
                self.geometry.poses.iter().map(|pose| pose[span.start + (span.len() - 1) * third / 2]).collect()
            };
            Route { ends: [0, 1].map(end), paths: (0..3).map(path).collect() }
        };
        lines.chunk_by(|a, b| a.1 == b.1 && meets(a.0.end - 1, b.0.start)).map(route).collect()
    }
}
