//! Finds bridges: invisible lines that close the small gaps that an inker leaves.

use glam::{DVec2, Vec2};
use rayon::prelude::*;

use crate::animate::spatial::{Segment, Segments};
use crate::cel::drawing::{Polyline, bounds};

/// One stroke, flattened.
pub struct FlatStroke {
    pub line: Polyline,
    pub closed: bool,
    pub width: f64,
    /// The segments that no fill hides, in order along the stroke.
    pub shown: Vec<Segment<StrokePlace>>,
}

/// The index of a segment's stroke, and the shares of the stroke's length at the segment's ends.
pub type StrokePlace = (usize, [f64; 2]);

/// An invisible straight line that closes a gap, from a point on one line to a point on another.
#[derive(Clone, Copy, PartialEq)]
pub struct Bridge {
    pub from: DVec2,
    pub to: DVec2,
    /// The length of the part that is not under ink.
    pub open: f64,
}

/// A neck is where two lines come close and part again. If they stay close for more than this many gap widths, the
/// space between them is a thin region instead, and is not bridged.
const LONGEST_NECK: usize = 16;

/// In a crowd of lines the nearest is close by, so searches go only these shares of their way until they find it.
const REACHES: [f64; 3] = [1.0 / 16.0, 0.25, 1.0];

pub fn segments(strokes: &[FlatStroke]) -> impl Iterator<Item = Segment<StrokePlace>> {
    strokes.iter().flat_map(|inked| inked.shown.iter().copied())
}

/// The corners of the box round some strokes.
pub fn extent(strokes: &[FlatStroke]) -> [Vec2; 2] {
    bounds(strokes.iter().flat_map(|inked| inked.line.points()))
}

impl Segment<StrokePlace> {
    /// The part of the segment between two `shares` of its length.
    pub fn part(&self, shares: [f64; 2]) -> Self {
        let (stroke, [start, end]) = self.tag;
        Self {
            ends: shares.map(|share| self.at(share)),
            tag: (stroke, shares.map(|share| start + (end - start) * share)),
        }
    }
}

struct GapFinder<'a> {
    strokes: &'a [FlatStroke],
    lines: Segments<StrokePlace>,
    gap: f64,
    widest: f64,
}

impl GapFinder<'_> {
    /// A bridge to every segment whose ink comes within a gap of the ink at `from`, each with whether it lands on a
    /// stroke's end. `from` is `share` of the way along `stroke`, whose own adjoining stretch is left out.
    /// Only the share `reach` of the way to the furthest such segment is searched.
    fn near(&self, stroke: usize, share: f64, from: DVec2, reach: f64) -> impl Iterator<Item = (Bridge, bool)> {
        let own = &self.strokes[stroke];
        let at = own.shown.partition_point(|segment| segment.tag.1[1] < share - 1e-9);
        let is_shown = own.shown.get(at).is_some_and(|segment| segment.tag.1[0] <= share + 1e-9);
        let near = is_shown.then(|| self.lines.within(from, reach * (self.gap + own.width.midpoint(self.widest))));
        near.into_iter().flatten().filter_map(move |segment| {
            let ((index, [start, end]), along) = (segment.tag, segment.share(from));
            let (other, to) = (&self.strokes[index], segment.at(along));
            let reached = start + (end - start) * along;
            let apart = (reached - share).abs();
            let round_about = own.line.length() * if own.closed { apart.min(1.0 - apart) } else { apart };
            let is_own = index == stroke && round_about <= 3.0 * from.distance(to) + 1e-4 * own.line.length();
            let is_end = !other.closed && !(1e-9..1.0 - 1e-9).contains(&reached);
            let open = (from.distance(to) - own.width.midpoint(other.width)).max(0.0);
            (!is_own && open <= self.gap).then_some((Bridge { from, to, open }, is_end))
        })
    }

    /// Bridges each end of a stroke to the nearest line, the nearest line that it points at, and the nearest other end.
    fn close_ends(&self, stroke: usize, bridges: &mut Vec<Bridge>) {
        let line = &self.strokes[stroke].line;
        let back = (self.gap / line.length()).clamp(1e-3, 0.5);
        for (share, inward) in [(0.0, back), (1.0, 1.0 - back)] {
            let from = line.point_at(share).as_dvec2();
            let ahead = (from - line.point_at(inward).as_dvec2()).normalize_or_zero();
            // An end that touches a line needs no further bridges.
            let is_touching = |way: &Bridge| way.length() <= self.gap / 16.0;
            let mut near: Vec<_> = self.near(stroke, share, from, REACHES[0]).collect();
            if !near.iter().any(|(way, _)| is_touching(way)) {
                near = self.near(stroke, share, from, 1.0).collect();
            }
            let nearest = |counts: &dyn Fn(DVec2, bool) -> bool| {
                let counted = near.iter().filter(|(way, is_end)| counts(way.to, *is_end));
                shortest(counted.map(|&(way, _)| way))
            };
            let first = nearest(&|_, _| true);
            let is_free = first.is_some_and(|way| !is_touching(&way));
            let is_ahead = |to: DVec2, _| (to - from).normalize_or_zero().dot(ahead) > 0.5;
            let others = [nearest(&is_ahead), nearest(&|_, is_end| is_end)].into_iter().flatten();
            let others = others.filter(|&way| is_free && Some(way) != first);
            bridges.extend(first.into_iter().chain(others));
        }
    }

    /// Bridges each place where a stroke comes close to another line and leaves it again, at the narrowest point.
    fn close_necks(&self, stroke: usize, bridges: &mut Vec<Bridge>) {
        // Bounds the work on a long line with a small gap.
        const MAX_STEPS: f64 = 4096.0;
        let FlatStroke { line, width, .. } = &self.strokes[stroke];
        let steps = (2.0 * line.length() / (self.gap + width)).ceil().clamp(4.0, MAX_STEPS);
        let corners =
            (0..line.points().len()).filter(|_| line.points().len() < 64).map(|point| line.fraction_at(point));
        let mut shares: Vec<_> = (0..=steps as usize).map(|step| step as f64 / steps).chain(corners).collect();
        shares.sort_by(f64::total_cmp);
        let either_side = |&share: &f64| {
            let [before, from, after] = [-0.5, 0.0, 0.5].map(|by| line.point_at(share + by / steps).as_dvec2());
            let (left, mut sides) = ((after - before).perp().normalize_or_zero(), [None::<Bridge>; 2]);
            for reach in REACHES {
                for (way, _) in self.near(stroke, share, from, reach) {
                    let facing = (way.to - from).normalize_or_zero().dot(left);
                    let side = &mut sides[usize::from(facing > 0.0)];
                    if facing.abs() > 0.7 && side.is_none_or(|best| way.length() < best.length()) {
                        *side = Some(way);
                    }
                }
                if !sides.contains(&None) {
                    break;
                }
            }
            sides
        };
        let found: Vec<_> = shares.iter().map(either_side).collect();
        for side in 0..2 {
            let runs = found.chunk_by(|a, b| a[side].is_some() == b[side].is_some());
            for run in runs.filter(|run| run.len() <= 2 * LONGEST_NECK && run.len() < found.len()) {
                bridges.extend(shortest(run.iter().filter_map(|sides| sides[side])));
            }
        }
    }
}

fn shortest(bridges: impl Iterator<Item = Bridge>) -> Option<Bridge> {
    bridges.min_by(|a, b| a.length().total_cmp(&b.length()))
}

impl Bridge {
    pub fn length(&self) -> f64 {
        self.from.distance(self.to)
    }
}

/// The bridges that close every gap up to `gap` wide, measured between the edges of the ink.
pub fn bridges(strokes: &[FlatStroke], gap: f64) -> Vec<Bridge> {
    let widest = strokes.iter().map(|inked| inked.width).fold(0.0, f64::max);
    let gap_finder = GapFinder { strokes, lines: Segments::new(segments(strokes)), gap, widest };
    let of_stroke = |(stroke, inked): (usize, &FlatStroke)| {
        let mut bridges = Vec::new();
        if !inked.closed {
            gap_finder.close_ends(stroke, &mut bridges);
        }
        gap_finder.close_necks(stroke, &mut bridges);
        bridges
    };
    let drawn =
        strokes.par_iter().enumerate().filter(|(_, inked)| inked.line.length() > 0.0 && !inked.shown.is_empty());
    drawn.flat_map_iter(of_stroke).collect()
}
