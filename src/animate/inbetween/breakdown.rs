//! A tween with breakdowns: inbetweens that the artist has made into keys, in order to correct them.
//!
//! A breakdown does not cut its pair of keys in two. The pair keeps its match, its ease and its paint, and the breakdown
//! adds only the [`Correction`] by which it differs from the inbetween that it replaces. That fades out towards the keys
//! on either side. So whatever the artist leaves alone moves exactly as it did. Matching the breakdown afresh with each
//! key would not do that, and a flaw in its lines would lose the colours of every later key.

use std::sync::Arc;

use super::correction::{Correction, Retouch};
use super::{Flow, Refinement, Tween};
use crate::cel::drawing::{Cel, Drawing, Pigment};
use crate::cel::motion::Ease;

/// How a pair of keys moves if it has no breakdowns.
#[derive(Debug)]
pub enum PairMotion {
    Eased(Arc<Tween>, Ease),
    Flowing(Arc<Flow>),
}

/// One breakdown of a pair of keys.
pub struct BreakdownKey<'a> {
    pub drawing: &'a Drawing,
    pub origin: kurbo::Point,
    /// Its own lines and paint, as those of any key.
    pub cel: Cel,
    /// The places of its own seeds, in the cel's space, and their colours.
    pub seeds: Vec<(glam::Vec2, Option<Pigment>)>,
    /// The share of the interval at which it is shown.
    pub shown_at: f64,
    /// The share of the interval at which the pair would show the inbetween that it replaces.
    pub taken_at: f64,
}

#[derive(Debug)]
struct CorrectedMoment {
    shown_at: f64,
    taken_at: f64,
    correction: Correction,
    cel: Arc<Cel>,
}

/// The motion from a key to the next, through the breakdowns between them.
#[derive(Debug)]
pub struct CorrectedTween {
    motion: PairMotion,
    /// The pair's tween with shorter steps, whose points follow those of `motion`.
    fine: Tween,
    refinement: Refinement,
    breakdowns: Vec<CorrectedMoment>,
    tolerance: f64,
}

impl CorrectedTween {
    /// `breakdowns` must be in order of both their shares.
    pub fn new(
        motion: PairMotion,
        fine: Tween,
        refinement: Refinement,
        breakdowns: Vec<BreakdownKey>,
        tolerance: f64,
    ) -> Self {
        let mut made = Self { motion, fine, refinement, breakdowns: Vec::new(), tolerance };
        for mut key in breakdowns {
            let mut plain = Cel::default();
            let progress = made.pose(key.taken_at, &mut plain).clamp(0.0, 1.0);
            let correction = Correction::new(&made.fine, &plain.points, progress, &key, tolerance);
            // On its own frame a breakdown shows its own drawing, over the pair's floods.
            made.correct(progress, Retouch::new([Some(&correction), None], 0.0), &mut plain);
            if let Some((own, pairs)) = key.cel.vector_paint.as_mut().zip(plain.vector_paint) {
                Arc::make_mut(own).underlay_floods(&pairs);
            }
            let BreakdownKey { shown_at, taken_at, cel, .. } = key;
            made.breakdowns.push(CorrectedMoment { shown_at, taken_at, correction, cel: cel.into() });
        }
        made
    }

    fn pose(&self, t: f64, cel: &mut Cel) -> f32 {
        let progress = match &self.motion {
            PairMotion::Flowing(flow) => flow.pose(t, cel),
            PairMotion::Eased(tween, ease) => {
                tween.pose(ease.progress(t) as f32, None, cel);
                ease.progress(t) as f32
            }
        };
        cel.points = self.refinement.points(&cel.points);
        progress
    }

    fn correct(&self, progress: f32, retouch: Retouch, cel: &mut Cel) {
        retouch.shift(&mut cel.points);
        self.fine.finish(progress, retouch, cel);
    }

    /// The cel of the breakdown that is shown at the share `t` of the interval, if one is.
    pub fn key_at(&self, t: f64) -> Option<Arc<Cel>> {
        self.breakdowns.iter().find(|own| (own.shown_at - t).abs() < 1e-9).map(|own| own.cel.clone())
    }

    /// Draws into `cel` the inbetween after the share `t` of the interval.
    pub fn blend(&self, t: f64, cel: &mut Cel) {
        let next = self.breakdowns.partition_point(|own| own.shown_at <= t);
        let sides = [next.checked_sub(1), Some(next)].map(|side| self.breakdowns.get(side?));
        let [from, to] = [0, 1].map(|side| sides[side].map_or([side as f64; 2], |own| [own.shown_at, own.taken_at]));
        let share = (t - from[0]) / (to[0] - from[0]);
        let progress = self.pose(from[1] + (to[1] - from[1]) * share, cel);
        let retouch = Retouch::new(sides.map(|side| Some(&side?.correction)), share as f32);
        self.correct(progress, retouch, cel);
        retouch.add_new_parts(cel, self.tolerance);
    }

    pub fn point_count(&self) -> usize {
        self.fine.point_count()
    }

    /// Roughly the memory it takes beyond its pair's, for cache budgets.
    pub fn bytes(&self) -> usize {
        let each = |own: &CorrectedMoment| own.cel.bytes() + self.point_count() * size_of::<glam::Vec2>();
        self.fine.bytes() + self.breakdowns.iter().map(each).sum::<usize>()
    }
}
