//! Parts of a drawing that hide the lines behind them on the way from key to key.
//!
//! The lines themselves are cut, so the scope, the colour look and signals all hide alike.

use std::ops::Range;

use glam::Vec2;

use super::gaps::{HiddenStretch, steps};
use super::geometry::TweenGeometry;
use crate::animate::polygon::Polygon;
use crate::cel::drawing::{Drawing, bounds, overlap};

/// An occluder: a part of one key that hides the lines behind it.
#[derive(Clone, Debug)]
pub struct FrontPart {
    key: usize,
    /// Its outlines, as indices of the tween's points.
    rings: Vec<Vec<u32>>,
    even_odd: bool,
    /// The share of the way from its key for which the part exists.
    lifetime: f32,
    /// The ranges of the tween's points that it may hide, each with the share of the way for which it may do so.
    behind: Vec<(Range<u32>, f32)>,
}

impl FrontPart {
    /// The part inside `rings`, which may hide the ranges of points that are `behind` it.
    fn new(
        tween: &TweenGeometry,
        key: usize,
        rings: Vec<Vec<u32>>,
        even_odd: bool,
        behind: impl Iterator<Item = (Range<u32>, f32)>,
    ) -> Self {
        let lifetime = rings.iter().flatten().map(|&point| tween.lifetimes[point as usize]).fold(0.0, f32::max);
        Self { key, rings, even_odd, lifetime, behind: behind.collect() }
    }

    fn polygon(&self, points: &[Vec2]) -> Polygon {
        let ring = |ring: &Vec<u32>| ring.iter().map(|&point| points[point as usize]).collect();
        Polygon::new(&self.rings.iter().map(ring).collect::<Vec<_>>(), self.even_odd)
    }

    /// A part for each fill of a key that hides the key's earlier lines. Half way, the other key's order takes over.
    pub fn of_fills(tween: &TweenGeometry, key: usize, drawing: &Drawing) -> Vec<Self> {
        if drawing.covers.is_empty() {
            return Vec::new();
        }
        let swept = |points: &mut dyn Iterator<Item = u32>| {
            bounds(points.flat_map(|point| tween.poses.iter().map(move |pose| &pose[point as usize])))
        };
        let mut stretches = Vec::new();
        for (span, line) in tween.line_spans().zip(&tween.lines) {
            let shape = |step: &[u32; 2]| {
                drawing.strokes.get(tween.ways[key][step[1] as usize].stroke as usize).map(|stroke| stroke.shape)
            };
            for same in steps(span).collect::<Vec<_>>().chunk_by(|a, b| shape(a) == shape(b)) {
                let (span, until) =
                    (same[0][0]..same[same.len() - 1][1] + 1, if line.lone_key.is_some() { 1.0 } else { 0.5 });
                stretches.extend(shape(&same[0]).map(|shape| (shape, swept(&mut span.clone()), (span, until))));
            }
        }
        let (courses, mut first) = (tween.courses(key, drawing.strokes.len()), 0);
        let of_shape = |strokes: &[crate::cel::drawing::Stroke]| {
            let (number, rings) = (strokes[0].shape, &courses[first..first + strokes.len()]);
            first += strokes.len();
            let fill = strokes[0].style.fill.filter(|_| drawing.covers.binary_search(&number).is_ok())?;
            let reach = swept(&mut rings.iter().flatten().copied());
            let behind = stretches.iter().filter(|(shape, own, _)| *shape < number && overlap(*own, reach));
            Some(Self::new(tween, key, rings.into(), fill.even_odd, behind.map(|(.., behind)| behind.clone())))
        };
        drawing
            .strokes
            .chunk_by(|a, b| a.shape == b.shape)
            .filter_map(of_shape)
            .filter(|made| !made.behind.is_empty())
            .collect()
    }

    /// A part that is only an outline. It hides the points that `may_hide` allows, unless a key shows them inside it.
    pub fn of_outline(tween: &TweenGeometry, key: usize, ring: Vec<u32>, may_hide: impl Fn(u32) -> bool) -> Self {
        let mut is_own = vec![false; tween.point_count()];
        ring.iter().for_each(|&point| is_own[point as usize] = true);
        let bare = Self::new(tween, key, vec![ring], false, std::iter::empty());
        let polygons: Vec<_> = tween.poses.iter().map(|pose| bare.polygon(pose)).collect();
        let mut behind = Vec::new();
        for (span, line) in tween.line_spans().zip(&tween.lines) {
            let is_covered = |pose: usize, point: u32| polygons[pose].covers(tween.poses[pose][point as usize]);
            let is_behind = |&point: &u32| {
                let mut keys = (0..2).filter(|&key| line.lone_key.is_none_or(|own| own == key));
                !is_own[point as usize]
                    && may_hide(point)
                    && !keys.any(|key| is_covered(key * (polygons.len() - 1), point))
            };
            let points: Vec<_> = span.filter(is_behind).collect();
            behind.extend(points.chunk_by(|a, b| a + 1 == *b).map(|same| (same[0]..same[same.len() - 1] + 1, 1.0)));
        }
        Self { behind, ..bare }
    }

    /// The part for a copy of the tween with fewer points. `before` gives the number of kept points that come before
    /// each old point, and then their total.
    pub fn thinned(&self, before: &[u32]) -> Self {
        let kept = |&point: &u32| Some(before[point as usize]).filter(|&new| before[point as usize + 1] > new);
        let behind =
            |(span, until): &(Range<u32>, f32)| (before[span.start as usize]..before[span.end as usize], *until);
        Self {
            rings: self.rings.iter().map(|ring| ring.iter().filter_map(kept).collect()).collect(),
            behind: self.behind.iter().map(behind).collect(),
            ..*self
        }
    }

    /// The part for a copy of the tween with more points. `new` gives the new index of each old point.
    pub fn renumbered(&self, new: &[u32]) -> Self {
        let behind =
            |(span, until): &(Range<u32>, f32)| (new[span.start as usize]..new[span.end as usize - 1] + 1, *until);
        Self {
            rings: self.rings.iter().map(|ring| ring.iter().map(|&point| new[point as usize]).collect()).collect(),
            behind: self.behind.iter().map(behind).collect(),
            ..*self
        }
    }

    /// The gaps that it makes at `progress`, when the tween's points are `points`.
    pub fn gaps(&self, points: &[Vec2], progress: f32) -> Vec<HiddenStretch> {
        let (away, mut gaps, mut cuts) = ((progress - self.key as f32).abs(), Vec::new(), Vec::new());
        if away > self.lifetime {
            return gaps;
        }
        let polygon = self.polygon(points);
        for step in self.behind.iter().filter(|(_, until)| away <= *until).flat_map(|(span, _)| steps(span.clone())) {
            let ends @ [from, to] = step.map(|point| points[point as usize]);
            if overlap(polygon.corners, [from.min(to), from.max(to)]) {
                polygon.cover(ends, &mut cuts, |shares| gaps.push((step[1], shares)));
            }
        }
        gaps
    }
}
