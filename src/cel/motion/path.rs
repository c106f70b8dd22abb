//! A spline through a track's positions, walked by distance.
//!
//! The eases act on the distance along the curve, so `linear` is even speed however the points are
//! spaced, and `smooth` keeps its speed through the keys. A hold is a cut, and starts a new curve.

use glam::{DQuat, DVec3};

use super::facing::{Bearings, Facing};
use super::spline::{SplineSegment, segments_through};
use super::{Ease, Moment, Timing, Track};

/// Points nearer than this, in world units, are one point.
const SAME_POINT: f64 = 1e-9;

/// The curve that a position track follows.
#[derive(Clone, Debug)]
pub struct MotionPath {
    legs: Vec<SplineSegment>,
    /// The distance along the curve to each segment's start, and then to the end.
    distances: Vec<f64>,
    /// The bearings of each segment. It is empty if nothing faces along the path.
    bearings: Vec<Bearings>,
    stops: Vec<PathKey>,
}

/// Where a key lies on the curve.
#[derive(Clone, Copy, Debug)]
struct PathKey {
    legs_before: usize,
    /// Whether the next segment starts at this key, and not beyond a cut.
    leads_on: bool,
}

impl MotionPath {
    /// `via` has, for each key, the points to pass on the way to the next.
    pub fn new(keys: &Track<3>, via: &[Vec<DVec3>], facing: Option<Facing>) -> Self {
        let (timing, positions) = (keys.timing(), keys.values());
        let mut path = Self { legs: Vec::new(), distances: vec![0.0], bearings: Vec::new(), stops: Vec::new() };
        let (mut points, mut first_key) = (Vec::<DVec3>::new(), 0);
        let pass = |points: &mut Vec<DVec3>, point: DVec3| {
            if points.last().is_none_or(|last| last.distance(point) > SAME_POINT) {
                points.push(point);
            }
        };
        for (key, &position) in positions.iter().enumerate() {
            pass(&mut points, position.into());
            path.stops.push(PathKey { legs_before: path.legs.len() + points.len() - 1, leads_on: false });
            let is_last = key + 1 == positions.len();
            if !is_last && timing.ease(key) != Ease::Hold {
                via.get(key).into_iter().flatten().for_each(|&point| pass(&mut points, point));
                continue;
            }
            let has_seam = timing.repeat().has_seam() && first_key == 0 && is_last;
            let legs = segments_through(&std::mem::take(&mut points), has_seam);
            path.bearings.extend(facing.into_iter().flat_map(|facing| facing.along(&legs, has_seam)));
            path.legs.extend(legs);
            for stop in &mut path.stops[first_key..] {
                stop.leads_on = stop.legs_before < path.legs.len();
            }
            first_key = key + 1;
        }
        for (index, leg) in path.legs.iter().enumerate() {
            path.distances.push(path.distances[index] + leg.length());
        }
        path
    }

    pub fn turns_its_traveller(&self) -> bool {
        !self.bearings.is_empty()
    }

    /// The length of the curve from `key` to the next.
    fn length_after(&self, key: usize) -> f64 {
        self.distances[self.stops[key + 1].legs_before] - self.distances[self.stops[key].legs_before]
    }

    fn attitude(&self, leg: usize, u: f64) -> DQuat {
        self.bearings.get(leg).map_or(DQuat::IDENTITY, |bearings| bearings.at(&self.legs[leg], u))
    }

    /// The offset from the moment's key, and the attitude there. An ease that overshoots its interval goes straight on.
    pub fn at(&self, timing: &Timing, moment: Moment) -> (DVec3, DQuat) {
        let Some(&PathKey { legs_before: first, leads_on }) = self.stops.get(moment.key()) else {
            return (DVec3::ZERO, DQuat::IDENTITY);
        };
        let (key, t) = match moment {
            Moment::After(key, t) if self.stops[key + 1].legs_before > first => (key, t),
            _ if leads_on || first == 0 => return (DVec3::ZERO, self.attitude(first, 0.0)),
            _ => return (DVec3::ZERO, self.attitude(first - 1, 1.0)),
        };
        // Velocity is continuous through a cusp only if it is zero there.
        let speed = |key: usize| match self.legs[self.stops[key].legs_before % self.legs.len()].doubles_back {
            true => [0.0],
            false => timing.slope_at(key, |key| [self.length_after(key)]),
        };
        let distance = self.distances[first] + timing.eased(key, t, [self.length_after(key)], speed)[0];
        let later_starts = &self.distances[first + 1..self.stops[key + 1].legs_before];
        let index = first + later_starts.partition_point(|&start| start <= distance);
        let (leg, along) = (&self.legs[index], distance - self.distances[index]);
        let (u, beyond) = (leg.parameter_at(along), along - along.clamp(0.0, leg.length()));
        (leg.point(u) + leg.direction(u) * beyond - self.legs[first].point(0.0), self.attitude(index, u))
    }
}
