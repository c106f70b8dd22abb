//! Binds the points of a key's paint to places on the tween's lines, so that they move with the lines.

use std::collections::HashMap;
use std::ops::Range;

use glam::Vec2;
use kurbo::Point;

use crate::animate::inbetween::geometry::TweenGeometry;
use crate::animate::opaquing::{Course, Region};
use crate::animate::spatial::{Segment, Segments};
use crate::cel::drawing::{Drawing, Outline, flatten_into};

/// An outline that is not a stroke gets a point at least this often, so that it can bend. The unit is the page's size.
const SPACING: f64 = 0.005;
const MAX_POINTS_ADDED: f32 = 400.0;

#[derive(Clone, Copy, Debug)]
struct BoundPoint {
    /// It lies `offset` from the place `share` of the way from this tween point to the next. `None` keeps it still.
    host: Option<u32>,
    share: f32,
    offset: Vec2,
}

/// The range of bound points that makes one polygon.
pub type Ring = Range<usize>;

#[derive(Clone, Debug)]
struct BindingPath {
    ring: Ring,
    shares: Vec<f32>,
    closed: bool,
    length: f32,
    /// The share of the stroke's steps that the other key lacks.
    lone_share: f32,
}

/// The points of one key's paint, each bound to a place on the tween's lines.
#[derive(Clone, Debug, Default)]
pub struct PaintBindings {
    bound_points: Vec<BoundPoint>,
    /// The bound points that follow each stroke, by the stroke's index.
    routes: HashMap<usize, BindingPath>,
}

/// The positions of a key's bound points at one instant.
pub struct PosedPaint<'a> {
    bindings: &'a PaintBindings,
    points: Vec<Vec2>,
}

impl BoundPoint {
    fn at(&self, points: &[Vec2]) -> Vec2 {
        let on = |host: u32| {
            let from = *points.get(host as usize)?;
            Some(
                points
                    .get(host as usize + 1)
                    .filter(|_| self.share > 0.0)
                    .map_or(from, |&to| from.lerp(to, self.share)),
            )
        };
        self.host.and_then(on).unwrap_or_default() + self.offset
    }
}

impl PaintBindings {
    pub fn pose(&self, points: &[Vec2]) -> PosedPaint<'_> {
        PosedPaint {
            bindings: self,
            points: self.bound_points.iter().map(|bound_point| bound_point.at(points)).collect(),
        }
    }

    /// The share of a region's border that the other key lacks.
    pub fn lone_share(&self, region: &Region) -> f32 {
        let edges = region.borders.iter().flat_map(|border| &border.0);
        let (lone, all) = edges.fold((0.0, f32::MIN_POSITIVE), |(lone, all), edge| {
            let route = &self.routes[&edge.stroke];
            let length = (edge.span[1] - edge.span[0]).abs() as f32 * route.length;
            (lone + length * route.lone_share, all + length)
        });
        lone / all
    }

    /// Binds each point again, to the last `kept` tween point at or before its host. `pose` is the tween at this key.
    pub fn rebind(&mut self, pose: &[Vec2], kept: &[bool]) {
        let mut last = None;
        let seat = |(point, &is_kept): (usize, &bool)| {
            last = if is_kept { Some((last.map_or(0, |(seat, _)| seat + 1), pose[point])) } else { last };
            last
        };
        let seats: Vec<_> = kept.iter().enumerate().map(seat).collect();
        for bound_point in &mut self.bound_points {
            let seat = bound_point.host.and_then(|host| seats[host as usize]);
            let offset = bound_point.at(pose) - seat.map_or(Vec2::ZERO, |(_, at)| at);
            *bound_point = BoundPoint { host: seat.map(|(seat, _)| seat), share: 0.0, offset };
        }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.bound_points[..])
    }
}

impl PosedPaint<'_> {
    pub fn rings(&self, rings: &[(Ring, bool)]) -> impl Iterator<Item = &[Vec2]> {
        rings.iter().map(|(ring, _)| &self.points[ring.clone()])
    }

    pub fn course(&self, stroke: usize) -> Course<'_> {
        let BindingPath { ring, shares, closed, .. } = &self.bindings.routes[&stroke];
        Course { points: &self.points[ring.clone()], shares, closed: *closed }
    }
}

/// A builder of one key's [`PaintBindings`].
pub struct BindingsBuilder<'a> {
    tween: &'a TweenGeometry,
    key: usize,
    drawing: &'a Drawing,
    /// For each stroke, the tween's steps along it in order. A step is given by the point that it leads to.
    steps: Vec<Vec<u32>>,
    bindings: PaintBindings,
}

impl<'a> BindingsBuilder<'a> {
    pub fn new(tween: &'a TweenGeometry, key: usize, drawing: &'a Drawing) -> Self {
        Self {
            tween,
            key,
            drawing,
            steps: tween.steps_along(key, drawing.strokes.len()),
            bindings: PaintBindings::default(),
        }
    }

    /// Binds the strokes round a region, and returns the share of its border that the other key lacks.
    pub fn region(&mut self, region: &Region) -> f32 {
        region.strokes().for_each(|stroke| _ = self.course(stroke));
        self.bindings.lone_share(region)
    }

    /// The share of the way for which any of `strokes` shows, or `None` if the other key has any part of them.
    pub fn lifetime(&self, strokes: &[usize]) -> Option<f32> {
        let steps = strokes.iter().flat_map(|&stroke| &self.steps[stroke]).map(|&step| step as usize);
        let is_lone = steps.clone().all(|step| !self.tween.ways[1 - self.key][step].is_somewhere());
        steps.map(|step| self.tween.lifetimes[step]).reduce(f32::max).filter(|_| is_lone)
    }

    pub fn finish(self) -> PaintBindings {
        self.bindings
    }

    /// Binds points along one of the key's strokes, unless that is already done, and returns their range.
    pub fn course(&mut self, stroke: usize) -> Ring {
        if let Some(route) = self.bindings.routes.get(&stroke) {
            return route.ring.clone();
        }
        let (pose, steps) = (self.tween.pose_at(self.key), &self.steps[stroke]);
        let (spots, hosts) = (&self.tween.spots[self.key], self.tween.course(self.key, steps));
        let (mut length, first) = (0.0, self.bindings.bound_points.len());
        let mut shares = vec![0.0];
        shares.extend(hosts.windows(2).map(|ends| {
            length += pose[ends[0] as usize].distance(pose[ends[1] as usize]);
            length
        }));
        shares.iter_mut().for_each(|share| *share /= length.max(f32::MIN_POSITIVE));
        self.bindings.bound_points.extend(hosts.iter().map(|&host| BoundPoint {
            host: Some(host),
            share: 0.0,
            offset: Vec2::ZERO,
        }));
        if hosts.is_empty() {
            let dot = spots.iter().position(|spot| spot.stroke as usize == stroke);
            self.bindings.bound_points.push(BoundPoint {
                host: dot.map(|dot| dot as u32),
                share: 0.0,
                offset: Vec2::ZERO,
            });
        }
        let paired = steps.iter().filter(|&&step| self.tween.ways[1 - self.key][step as usize].is_somewhere()).count();
        let ring = first..self.bindings.bound_points.len();
        let closed = self.drawing.strokes[stroke].closed;
        self.bindings.routes.insert(
            stroke,
            BindingPath {
                ring: ring.clone(),
                shares,
                closed,
                length,
                lone_share: 1.0 - paired as f32 / steps.len().max(1) as f32,
            },
        );
        ring
    }

    /// The tween's steps along some strokes, as the segments to which nearby outlines can be bound.
    pub fn hosts(&self, strokes: impl IntoIterator<Item = usize>) -> Segments<u32> {
        let pose = self.tween.pose_at(self.key);
        let segment =
            |&step: &u32| Segment { ends: [step - 1, step].map(|end| pose[end as usize].as_dvec2()), tag: step - 1 };
        Segments::new(strokes.into_iter().flat_map(|stroke| &self.steps[stroke]).map(segment))
    }

    /// Binds an outline that is not a stroke. Each point follows the nearest of `hosts`, or stays still without them.
    pub fn beside(&mut self, outline: &Outline, hosts: Option<&Segments<u32>>, origin: Point, tolerance: f64) -> Ring {
        let (mut points, first) = (Vec::new(), self.bindings.bound_points.len());
        flatten_into(&outline.curve, origin, tolerance, &mut points);
        let spacing = if hosts.is_some() { (SPACING * self.drawing.page.size().max_side()) as f32 } else { f32::MAX };
        let spread = points.windows(2).flat_map(|ends| {
            let count = (ends[0].distance(ends[1]) / spacing).ceil().clamp(1.0, MAX_POINTS_ADDED);
            (0..count as u16).map(move |step| ends[0].lerp(ends[1], f32::from(step) / count))
        });
        let bound_point = |at: Vec2| match hosts.and_then(|hosts| hosts.nearest(at.as_dvec2())) {
            Some(host) => {
                let share = host.share(at.as_dvec2());
                BoundPoint { host: Some(host.tag), share: share as f32, offset: at - host.at(share).as_vec2() }
            }
            None => BoundPoint { host: None, share: 0.0, offset: at },
        };
        self.bindings.bound_points.extend(spread.chain(points.last().copied()).map(bound_point));
        first..self.bindings.bound_points.len()
    }
}
