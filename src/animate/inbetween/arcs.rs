//! Arcs, with which the artist bends the path of one part of a drawing, and makes it lead or lag the rest.
//!
//! A part is not outlined by the artist. It is the lines that are joined to a point, with those that lie among them, and
//! each takes as much of the arc as it shares of that point's motion. So a ball is moved whole, and a swinging arm is
//! moved from nothing at the shoulder to the most at the hand.

use glam::Vec2;
use kurbo::Point;

use super::Tween;
use super::gaps::steps;
use super::geometry::{CURVED_POSES, TweenGeometry};
use crate::animate::spatial::{Segment, Segments};
use crate::cel::drawing::{bounds, overlap};

/// Lines are joined if they come this close, as a share of the drawing's size.
const TOUCH: f32 = 0.01;
/// A point that has this share of the part's motion takes the whole arc, so that a part which squashes is not also bent.
const WHOLLY: f32 = 0.8;

/// A change to the path of the part that is at a point of the first key. Lengths are in that key's units.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PartArc {
    pub at: Point,
    /// How far the part is moved from its path, half way.
    pub bend: [f64; 2],
    /// From -1 to 1. Half way, the part is a quarter of this further along its path than the rest.
    pub lead: f64,
    /// The distance from `at` at which the arc has faded to nothing, if there is one.
    pub reach: Option<f64>,
}

/// How much of an arc each of the tween's points takes, from 0 to 1. `at` is in the cel's space.
fn shares(tween: &TweenGeometry, at: Vec2, reach: Option<f64>) -> Vec<f32> {
    let (pose, spans) = (tween.pose_at(0), Vec::from_iter(tween.line_spans()));
    let segment = |line: usize, ends: [u32; 2]| Segment {
        ends: ends.map(|end| pose[end as usize].as_dvec2()),
        tag: (line, ends),
    };
    let all =
        spans.iter().enumerate().flat_map(|(line, span)| steps(span.clone()).map(move |ends| segment(line, ends)));
    let (segments, [low, high]) = (Segments::new(all), bounds(pose));
    let Some(nearest) = segments.nearest(at.as_dvec2()) else { return vec![0.0; pose.len()] };
    let (mut is_in_part, mut waiting, mut part) = (vec![false; spans.len()], vec![nearest.tag.0], [at; 2]);
    is_in_part[nearest.tag.0] = true;
    while let Some(line) = waiting.pop() {
        for point in spans[line].clone().map(|point| pose[point as usize]) {
            part = [part[0].min(point), part[1].max(point)];
            let near = segments.within(point.as_dvec2(), (TOUCH * (high - low).max_element()).into());
            waiting.extend(near.map(|near| near.tag.0).filter(|&line| !std::mem::replace(&mut is_in_part[line], true)));
        }
    }
    let motion = |point: u32| tween.pose_at(1)[point as usize] - pose[point as usize];
    let own = motion(nearest.tag.1[0]).lerp(motion(nearest.tag.1[1]), nearest.share(at.as_dvec2()) as f32);
    let share = |point: u32| {
        let shared = if own.length() > TOUCH * (high - low).max_element() {
            motion(point).dot(own) / own.length_squared()
        } else {
            1.0
        };
        let away = reach.map_or(0.0, |reach| pose[point as usize].distance(at) / reach as f32);
        let shared = (shared / WHOLLY).clamp(0.0, 1.0);
        shared * (2.0 - shared) * (1.0 - away * away).max(0.0).powi(2)
    };
    let of_line = |(span, is_joined): (std::ops::Range<u32>, bool)| {
        let is_taken = is_joined || span.clone().all(|point| overlap(part, [pose[point as usize]; 2]));
        span.map(move |point| if is_taken { share(point) } else { 0.0 })
    };
    spans.iter().cloned().zip(is_in_part).flat_map(of_line).collect()
}

impl Tween {
    /// The tween with its paths changed by `arcs`. `origin` is the point of the first key that is the cel's origin.
    pub fn arced(mut self, arcs: &[PartArc], origin: Point) -> Self {
        for arc in arcs {
            let [at, bend] =
                [arc.at - origin, (arc.bend[0], arc.bend[1]).into()].map(|own| Vec2::new(own.x as f32, own.y as f32));
            let shares = shares(&self.geometry, at, arc.reach);
            let pose = |pose: usize| {
                let progress = pose as f32 / (CURVED_POSES - 1) as f32;
                let moved = |(point, share): (usize, &f32)| {
                    let swell = share * progress * (1.0 - progress);
                    self.geometry.point_at(point, progress + swell * arc.lead as f32) + bend * 4.0 * swell
                };
                shares.iter().enumerate().map(moved).collect()
            };
            self.geometry.poses = (0..CURVED_POSES).map(pose).collect();
        }
        self
    }
}
