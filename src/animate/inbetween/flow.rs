//! The `smooth` ease for drawings, which moves their points through each key without stopping.
//!
//! Easing each interval to rest would show the tempo of the keys. Instead, every point passes a key at a velocity that
//! is worked out from where it has come from and where it is going, as on any other smooth track. The part of that
//! velocity which all points share sets the pace along their paths, which keeps shapes whole. Only the remainder is
//! added to each point as a correction.

use std::sync::Arc;

use glam::Vec2;

use super::Tween;
use super::correction::Retouch;
use super::geometry::KeyPlace;
use crate::cel::drawing::{Cel, ErrorStep, Ranks};
use crate::cel::motion::{Timing, hermite};

/// A tween with the `smooth` ease, whose velocities at its keys agree with the tweens before and after it.
#[derive(Debug)]
pub struct Flow {
    tween: Arc<Tween>,
    /// The rate of progress at each key, per interval of time. `corrections` holds each point's remaining velocity.
    paces: [f32; 2],
    corrections: Option<[Vec<Vec2>; 2]>,
}

/// How fast each place on a key's drawing moves in one tween.
struct Velocities(Vec<(KeyPlace, Vec2)>);

impl Velocities {
    fn of(tween: &Tween, key: usize) -> Self {
        let mut known: Vec<_> = tween.geometry.spots[key]
            .iter()
            .enumerate()
            .map(|(point, &spot)| (spot, tween.geometry.velocity(key, point)))
            .collect();
        known.sort_by(|(a, _), (b, _)| a.stroke.cmp(&b.stroke).then(a.along.total_cmp(&b.along)));
        Self(known)
    }

    fn at(&self, spot: KeyPlace) -> Option<Vec2> {
        let next = self.0.partition_point(|(known, _)| (known.stroke, known.along) < (spot.stroke, spot.along));
        let on_stroke =
            |index: usize| self.0.get(index).filter(|(known, _)| known.stroke == spot.stroke && spot.is_somewhere());
        match (on_stroke(next.wrapping_sub(1)), on_stroke(next)) {
            (Some((before, from)), Some((after, to))) => {
                Some(from.lerp(*to, (spot.along - before.along) / (after.along - before.along)))
            }
            (before, after) => before.or(after).map(|(_, velocity)| *velocity),
        }
    }
}

impl Flow {
    /// Eases `tween`, which is the interval after `key`. `neighbours` are the tweens before and after it. On a side
    /// that has no neighbour, it starts or ends at rest.
    pub fn new(tween: Arc<Tween>, neighbours: [Option<&Tween>; 2], timing: &Timing, key: usize) -> Self {
        let ends = [0, 1].map(|end| {
            let (Some(neighbour), Some(around)) = (neighbours[end], timing.intervals_around(key + end)) else {
                return (0.0, vec![Vec2::ZERO; tween.point_count()]);
            };
            let theirs = Velocities::of(neighbour, 1 - end);
            let passing = |point: usize| {
                let (own, other) = (tween.geometry.velocity(end, point), theirs.at(tween.geometry.spots[end][point])?);
                let [before, after] = if end == 0 { [other, own] } else { [own, other] };
                let slope = |axis: usize| {
                    timing.slope_between(around, [before[axis].into(), after[axis].into()]) * timing.interval(key)
                };
                Some((own, Vec2::new(slope(0) as f32, slope(1) as f32)))
            };
            let passing: Vec<_> = (0..tween.point_count()).map(passing).collect();
            let total = |product: fn(&(Vec2, Vec2)) -> f32| {
                passing.iter().flatten().map(|pair| f64::from(product(pair))).sum::<f64>()
            };
            let pace = (total(|(own, wanted)| own.dot(*wanted)) / total(|(own, _)| own.length_squared()).max(1e-30))
                .clamp(0.0, 3.0) as f32;
            (pace, passing.iter().map(|pair| pair.map_or(Vec2::ZERO, |(own, wanted)| wanted - own * pace)).collect())
        });
        let needs_correcting =
            ends.iter().flat_map(|(_, corrections)| corrections).any(|&correction| correction != Vec2::ZERO);
        Self {
            tween,
            paces: [ends[0].0, ends[1].0],
            corrections: needs_correcting.then(|| ends.map(|(_, corrections)| corrections)),
        }
    }

    pub fn point_count(&self) -> usize {
        self.tween.point_count()
    }

    pub fn ranks(&self) -> &Ranks {
        self.tween.ranks()
    }

    /// A copy with only the points that are needed at `step`.
    pub fn thinned(&self, step: ErrorStep) -> Self {
        let corrections = self.corrections.as_ref().map(|ends| ends.each_ref().map(|end| self.ranks().keep(step, end)));
        Self { tween: self.tween.thinned(step).into(), paces: self.paces, corrections }
    }

    /// Roughly the memory it takes beyond its tween's, for cache budgets.
    pub fn bytes(&self) -> usize {
        self.corrections.iter().flatten().map(|corrections| size_of_val(&corrections[..])).sum()
    }

    /// Draws into `cel` the picture after the share `t` of the interval.
    pub fn blend(&self, t: f64, cel: &mut Cel) {
        let progress = self.pose(t, cel);
        self.tween.finish(progress, Retouch::NONE, cel);
    }

    /// Gives `cel` the points after the share `t` of the interval, and returns the tween's progress there.
    pub(super) fn pose(&self, t: f64, cel: &mut Cel) -> f32 {
        let [change, leaving, arriving] = hermite(t).map(|weight| weight as f32);
        let more = self.corrections.as_ref().map(|[first, second]| [(&first[..], leaving), (&second[..], arriving)]);
        let progress = change + self.paces[0] * leaving + self.paces[1] * arriving;
        self.tween.pose(progress, more, cel);
        progress
    }
}
