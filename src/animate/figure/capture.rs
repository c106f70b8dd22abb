//! Samples part of a model's clip as evenly spaced postures, finds a cycle in it, and closes the seam of a loop.

use glam::{DQuat, DVec3};

use super::clip::RATE;
use super::{Posed, Posture, Rigged, Skeleton, smooth};
use crate::cel::motion::short_way;

/// The shortest and the longest cycle that is looked for.
const CYCLE_SECONDS: [f64; 2] = [0.4, 2.0];
/// The end of a loop is blended into its start over this long.
const SEAM_SECONDS: f64 = 0.5;

/// Part of one of a model's clips.
#[derive(Clone, Copy, Debug)]
pub struct Excerpt {
    pub clip: usize,
    pub seconds: [f64; 2],
}

/// An excerpt, sampled on the skeleton of the performer, which is the model that the clip belongs to.
pub struct Capture<'a> {
    pub performer: &'a Rigged,
    pub excerpt: Excerpt,
    pub samples: Vec<Posed>,
    /// For each sample, the turn about the vertical from facing +z to the way that the hips face.
    pub headings: Vec<DQuat>,
}

impl Excerpt {
    pub fn length(self) -> f64 {
        self.seconds[1] - self.seconds[0]
    }

    /// The number of intervals between its samples.
    pub fn steps(self) -> usize {
        ((self.length() * RATE).round() as usize).max(1)
    }

    fn at(self, step: usize) -> f64 {
        self.seconds[0] + self.length() * step as f64 / self.steps() as f64
    }
}

impl<'a> Capture<'a> {
    pub fn new(performer: &'a Rigged, excerpt: Excerpt) -> Self {
        let Rigged { skeleton, body, .. } = performer;
        let sample = |step| skeleton.place(performer.posture(excerpt.clip, excerpt.at(step)));
        let samples: Vec<_> = (0..=excerpt.steps()).map(sample).collect();
        let left = body.attitude(skeleton) * DVec3::X;
        let heading = |posed: &Posed| {
            let left = body.spine.first().map_or(DVec3::X, |&pelvis| posed.turns[pelvis] * left);
            DQuat::from_rotation_y((-left.z).atan2(left.x))
        };
        Self { performer, excerpt, headings: samples.iter().map(heading).collect(), samples }
    }

    /// The stretch that loops best: its ends are most alike, relative to how much the pose changes between them. It is
    /// `None` if the capture is too short.
    pub fn cycle(&self) -> Option<Excerpt> {
        const MAX_JOINTS: usize = 32;
        // Also comparing the poses this many samples later tells a leg that is going forward from one coming back.
        const LATER: usize = 4;
        let root = self.performer.skeleton.root;
        let shape = |(posed, heading): (&Posed, &DQuat)| {
            let ends = posed.ends.iter().step_by(posed.ends.len().div_ceil(MAX_JOINTS));
            Vec::from_iter(ends.map(|&end| heading.inverse() * (end - posed.joints[root].with_y(0.0))))
        };
        let shapes: Vec<_> = self.samples.iter().zip(&self.headings).map(shape).collect();
        let apart = |a: usize, b: usize| -> f64 {
            let pairs = [0, LATER].into_iter().flat_map(|later| shapes[a + later].iter().zip(&shapes[b + later]));
            pairs.map(|(a, b)| a.distance_squared(*b)).sum()
        };
        let [least, most] = CYCLE_SECONDS.map(|seconds| (seconds * RATE) as usize);
        let count = shapes.len().saturating_sub(LATER);
        let spans = (0..count).flat_map(|from| (from + least..count.min(from + most)).map(move |to| [from, to]));
        let cost = |[from, to]: [usize; 2]| {
            let veer = self.headings[from].angle_between(self.headings[to]);
            (apart(from, to) / apart(from, from.midpoint(to)).max(1e-12) + 0.1 * veer * veer, [from, to])
        };
        let (_, ends) = spans.map(cost).min_by(|a, b| a.0.total_cmp(&b.0))?;
        Some(Excerpt { seconds: ends.map(|step| self.excerpt.at(step)), ..self.excerpt })
    }

    /// The sampled postures, which fit the performer's own skeleton.
    pub fn postures(self) -> Vec<Posture> {
        self.samples.into_iter().map(|posed| posed.posture).collect()
    }
}

impl Skeleton {
    /// Blends the end of a loop so that its last posture equals its first, apart from its position on the ground.
    pub fn close(&self, postures: &mut [Posture]) {
        let last = postures.len() - 1;
        let [start, end] = [0, last].map(|index| self.place(postures[index].clone()));
        let (rise, steps) =
            (end.joints[self.root].y - start.joints[self.root].y, last.min((SEAM_SECONDS * RATE) as usize));
        for (step, posture) in postures[last - steps..].iter_mut().enumerate() {
            let share = smooth(step as f64 / steps as f64);
            for (bone, turn) in posture.turns.iter_mut().enumerate() {
                let gap = start.posture.turns[bone] * end.posture.turns[bone].inverse();
                *turn = DQuat::from_scaled_axis(short_way(gap) * share) * *turn;
            }
            posture.offset.y -= rise * share;
        }
    }

    /// Sets each hinge that the scene does not give to the way that its limb mostly bends in `postures`.
    pub fn learn_bends(&mut self, postures: &[Posture]) {
        const SAMPLES: usize = 32;
        const STRAIGHT: f64 = 0.05;
        let some = postures.iter().step_by(postures.len().div_ceil(SAMPLES).max(1));
        let samples: Vec<_> = some.map(|posture| self.place(posture.clone())).collect();
        for lower in 0..self.bones.len() {
            let bend = samples.iter().map(|posed| self.bend(posed, lower)).sum::<DVec3>() / samples.len() as f64;
            if bend.length() > STRAIGHT && !self.bones[lower].hinge.is_given {
                self.bones[lower].hinge.axis = bend.normalize();
            }
        }
    }
}
