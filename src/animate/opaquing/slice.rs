//! Cuts the page into faces with `i_overlay`, and finds which stretches of stroke border each.

use glam::{DVec2, Vec2};
use i_overlay::core::fill_rule::FillRule;
use i_overlay::float::slice::FloatSlice;
use rayon::iter::Either;
use rayon::prelude::*;

use super::border::{Border, BorderEdge};
use super::face::Face;
use super::gaps::{self, Bridge, FlatStroke, StrokePlace};
use crate::animate::spatial::{Segment, Segments};
use crate::cel::drawing::{bounds, stretch_within};

/// The distance within which points coincide, as a share of the drawing's size. It is far below the flatness, and far
/// above the grid that `i_overlay` rounds to.
const EPSILON: f64 = 1e-6;

/// What a piece of line belongs to.
#[derive(Clone, Copy, PartialEq)]
enum Owner {
    Stroke(StrokePlace),
    Bridge(usize),
}

/// Cuts the page along the parts of the strokes and bridges that are within `window`. Returns the faces, and the bridges
/// that border the outside.
pub fn slice(strokes: &[FlatStroke], bridges: &[Bridge], window: [Vec2; 2]) -> (Vec<Face>, Vec<usize>) {
    let [low, high] = gaps::extent(strokes).map(|corner| corner.as_dvec2());
    let size = (high - low).max_element();
    if !(size > 0.0 && size.is_finite()) {
        return Default::default();
    }
    let hair = EPSILON * size;
    let margins =
        |at: DVec2| [at.as_vec2() - window[0], window[1] - at.as_vec2()].map(<[f32; 2]>::from).into_iter().flatten();
    let within = |[from, to]: [DVec2; 2]| stretch_within(margins(from).zip(margins(to)));
    let clipped = |segment: Segment<StrokePlace>| {
        let Segment { ends, tag } = segment.part(within(segment.ends)?.map(f64::from));
        Some(Segment { ends, tag: Owner::Stroke(tag) })
    };
    let mut segments: Vec<_> = gaps::segments(strokes).filter_map(clipped).collect();
    let mut crosses = Vec::new();
    for (index, &Bridge { from, to, .. }) in
        bridges.iter().enumerate().filter(|(_, own)| within([own.from, own.to]).is_some())
    {
        segments.push(Segment { ends: [from, to], tag: Owner::Bridge(index) });
        // A small cross at each end makes sure that it meets its line, however that is rounded.
        let arms = [DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y].map(|way| way * hair);
        crosses.extend([from, to].into_iter().flat_map(|end| arms.map(|arm| [end, end + arm])));
    }
    let (low, high) = (low - 0.1 * size, high + 0.1 * size);
    let page = vec![[low.x, low.y], [high.x, low.y], [high.x, high.y], [low.x, high.y]];
    let cuts: Vec<_> = segments
        .iter()
        .map(|segment| segment.ends)
        .chain(crosses)
        .map(|ends| ends.map(<[f64; 2]>::from).to_vec())
        .collect();
    let (pieces, lines) = rayon::join(|| page.slice_by(&cuts, FillRule::NonZero), || Segments::new(segments));
    let face = |piece: Vec<Vec<[f64; 2]>>| {
        let polygons: Vec<Vec<_>> =
            piece.iter().map(|polygon| polygon.iter().map(|&at| DVec2::from(at).as_vec2()).collect()).collect();
        let [least, most] = bounds(polygons.first()?);
        let is_outside = f64::from(least.x) < low.x + 0.05 * size;
        if f64::from((most - least).max_element()) < 8.0 * hair {
            return None;
        }
        let mut bridges = Vec::new();
        let borders = piece
            .iter()
            .skip(is_outside.into())
            .filter_map(|polygon| follow(polygon, strokes, &lines, hair, &mut bridges))
            .collect();
        bridges.sort_unstable();
        bridges.dedup();
        Some((Face { polygons, borders, bounds: [least, most], bridges, inside: Default::default() }, is_outside))
    };
    let sorted =
        |(face, is_outside): (Face, bool)| if is_outside { Either::Right(face.bridges) } else { Either::Left(face) };
    let (faces, outer_bridges): (Vec<_>, Vec<_>) = pieces.into_par_iter().filter_map(face).partition_map(sorted);
    (faces, outer_bridges.concat())
}

/// Finds the strokes that a polygon runs along, and adds the bridges to `bridges`.
fn follow(
    polygon: &[[f64; 2]],
    strokes: &[FlatStroke],
    lines: &Segments<Owner>,
    hair: f64,
    bridges: &mut Vec<usize>,
) -> Option<Border> {
    let mut edges: Vec<(BorderEdge, [DVec2; 2])> = Vec::new();
    for (&from, &to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
        let (mut at, to) = (DVec2::from(from), DVec2::from(to));
        let heading = (to - at).normalize_or_zero();
        // One side of the polygon may run along several segments.
        while (to - at).dot(heading) > 3.0 * hair {
            let (probe, last) = (at + heading * 2.0 * hair, edges.last().map(|(edge, _)| edge.stroke));
            let choice = |segment: &Segment<Owner>| match segment.tag {
                Owner::Stroke((stroke, _)) => (0, Some(stroke) != last, stroke),
                Owner::Bridge(bridge) => (1, true, bridge),
            };
            let reach = |segment: &Segment<Owner>| {
                segment.ends.map(|end| (end - at).dot(heading)).into_iter().fold(0.0, f64::max)
            };
            // At a shallow crossing both lines pass the probe, and only one of them goes the same way.
            let runs_along = |segment: &Segment<Owner>| {
                let far = at + heading * reach(segment).min(at.distance(to));
                segment.nearest(far).distance(far) < hair
            };
            let near = lines.within(probe, hair / 2.0).filter(runs_along).min_by_key(choice);
            let segment = near.or_else(|| lines.nearest(probe))?;
            let next = at + heading * reach(&segment).min(at.distance(to)).max(2.0 * hair);
            match segment.tag {
                Owner::Bridge(bridge) => bridges.push(bridge),
                Owner::Stroke((stroke, [start, end])) => {
                    let FlatStroke { line, closed, .. } = &strokes[stroke];
                    let span = [at, next].map(|at| start + (end - start) * segment.share(at));
                    let seam = |before: &BorderEdge| if *closed { (before.span[1] - span[0]).round() } else { 0.0 };
                    let carries_on = |before: &BorderEdge| {
                        before.stroke == stroke
                            && (before.span[1] - span[0] - seam(before)).abs() * line.length() < 16.0 * hair
                            && (before.span[1] - before.span[0]) * (span[1] - span[0]) >= 0.0
                    };
                    match edges.last_mut().filter(|(before, _)| carries_on(before)) {
                        Some((before, ends)) => (before.span[1], ends[1]) = (span[1] + seam(before), next),
                        None => edges.push((BorderEdge { stroke, span, gap: 0.0 }, [at, next])),
                    }
                }
            }
            at = next;
        }
    }
    let start = |index: usize| edges[index % edges.len()].1[0];
    let gapped = edges
        .iter()
        .enumerate()
        .map(|(index, (edge, ends))| BorderEdge { gap: ends[1].distance(start(index + 1)) as f32, ..*edge });
    (!edges.is_empty()).then(|| Border(gapped.collect()))
}
