//! Cuts a tween's long steps into short ones, so that its straight lines can be bent.

use glam::Vec2;

use super::Tween;
use super::geometry::{KeyPlace, TweenGeometry};

/// The most steps that one step is cut into.
const MAX_CUTS: f32 = 400.0;

/// For each point of a refined tween, the step of the plain tween that it is on, and how far it is from that step's end.
#[derive(Debug)]
pub struct Refinement(Vec<(u32, f32)>);

impl Refinement {
    /// The values at the refined points, given those at the plain ones.
    fn spread<T: Copy>(&self, plain: &[T], lerp: impl Fn(T, T, f32) -> T) -> impl Iterator<Item = T> {
        self.0.iter().map(move |&(point, back)| match point as usize {
            point if back > 0.0 => lerp(plain[point], plain[point - 1], back),
            point => plain[point],
        })
    }

    pub(super) fn points(&self, plain: &[Vec2]) -> Vec<Vec2> {
        self.spread(plain, Vec2::lerp).collect()
    }
}

/// The place on a key that is the share `back` of the way from the end of a step to its start.
fn place_on(tween: &TweenGeometry, key: usize, step: usize, back: f32) -> KeyPlace {
    let middle = tween.ways[key][step];
    // An end that is on the next stroke, or across the seam of a closed one, says nothing of the step's length.
    let lead = |end: usize| {
        let spot = tween.spots[key][end];
        Some(spot.along - middle.along).filter(|lead| spot.stroke == middle.stroke && lead.abs() <= 0.5001)
    };
    let half = lead(step).or(lead(step - 1).map(|lead| -lead)).unwrap_or(0.0);
    KeyPlace { along: middle.along + half * (1.0 - 2.0 * back), ..middle }
}

impl Tween {
    /// The same motion, with no step longer than `longest` in either key. It must not yet be cropped or painted.
    pub fn refined(self, longest: f32) -> (Self, Refinement) {
        let (plain, mut places, mut renumbered) = (&self.geometry, Vec::new(), Vec::new());
        let mut fine = TweenGeometry::default();
        for (span, line) in plain.line_spans().zip(&plain.lines) {
            for point in span.start as usize..span.end as usize {
                let length = |key: usize| plain.pose_at(key)[point].distance(plain.pose_at(key)[point - 1]);
                let is_first = point == span.start as usize;
                let count =
                    if is_first { 1.0 } else { (length(0).max(length(1)) / longest).ceil().clamp(1.0, MAX_CUTS) };
                for back in (0..count as u16).rev().map(|cut| f32::from(cut) / count) {
                    places.push((point as u32, back));
                    for key in 0..2 {
                        let place = |back| place_on(plain, key, point, back);
                        fine.spots[key].push(if back > 0.0 { place(back) } else { plain.spots[key][point] });
                        fine.ways[key].push(if count > 1.0 {
                            place(back + 0.5 / count)
                        } else {
                            plain.ways[key][point]
                        });
                    }
                }
                renumbered.push(places.len() as u32 - 1);
            }
            fine.lines.push(super::geometry::TweenLine { end: places.len() as u32, ..*line });
        }
        let (refinement, mut tween) = (Refinement(places), Self::empty(0));
        fine.poses = plain.poses.iter().map(|pose| refinement.points(pose)).collect();
        fine.lifetimes = refinement.spread(&plain.lifetimes, |from, to, t| from + (to - from) * t).collect();
        tween.occluders = self.occluders.iter().map(|front| front.renumbered(&renumbered)).collect();
        tween.geometry = fine;
        (tween, refinement)
    }
}
