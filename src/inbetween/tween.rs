//! A pair of keys, ready to blend.

use glam::Vec2;

use crate::drawing::{Cel, Line, Pen};

/// Two poses of the same points, and the lines that run through them.
#[derive(Debug, Default)]
pub struct Tween {
    pub(super) poses: [Vec<Vec2>; 2],
    pub(super) lines: Vec<TweenLine>,
}

/// A line's look in each key. It takes the points after the line before it.
#[derive(Clone, Copy, Debug)]
pub(super) struct TweenLine {
    pub end: u32,
    pub pens: [Pen; 2],
    pub dwells: [[f32; 2]; 2],
}

impl Tween {
    pub fn point_count(&self) -> usize {
        self.poses[0].len()
    }

    /// Roughly the memory it takes, for cache budgets.
    pub fn bytes(&self) -> usize {
        self.poses.len() * self.point_count() * size_of::<Vec2>() + size_of_val(&self.lines[..])
    }

    /// Draws into `cel` the picture at `progress`, which is 0 at the first key and 1 at the second.
    pub fn blend(&self, progress: f32, cel: &mut Cel) {
        cel.reuse(self.point_count());
        for ((point, from), to) in cel.points.iter_mut().zip(&self.poses[0]).zip(&self.poses[1]) {
            *point = *from + (*to - *from) * progress;
        }
        let mut start = 0;
        for &TweenLine { end, pens, dwells } in &self.lines {
            let dwell = Vec2::from(dwells[0]).lerp(dwells[1].into(), progress).into();
            cel.lines.push(Line { start, end, pen: pens[0].lerp(pens[1], progress), dwell });
            start = end;
        }
    }
}
