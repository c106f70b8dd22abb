//! Divides a drawing into its separate shapes, and finds what each encloses.
//!
//! Closed shapes that only touch are separate, as bricks are, and those that overlap are one. An open line belongs to the
//! shape that it lies in, or else joins whatever it touches.

use glam::Vec2;
use i_overlay::core::fill_rule::FillRule;
use i_overlay::float::simplify::SimplifyShape;

use crate::animate::groups::Groups;
use crate::animate::opaquing::{enclosed, samples};
use crate::animate::polygon::Polygon;
use crate::animate::spatial::{Boxes, Segment, Segments};
use crate::cel::drawing::{Polyline, bounds, signed_area, simplified};

/// Lines this close together touch.
const TOUCH: f32 = 0.06;
/// The widest gap in an outline that still encloses something.
const GAP: f64 = 0.15;
/// Two shapes are one if more than this share of either is within the other.
const OVERLAP: f32 = 0.1;
/// How far an outline may stray from the drawing.
pub const TOLERANCE: f32 = 0.004;

/// One separate shape.
#[derive(Debug)]
pub struct DrawnPiece {
    /// All of its lines.
    pub lines: Vec<Vec<Vec2>>,
    /// The outlines of the areas that it encloses. Each has a positive signed area, and repeats its first point.
    pub solids: Vec<Vec<Vec2>>,
    /// The stretches of its lines that are outside those areas. A single point is a dot.
    pub cords: Vec<Vec<Vec2>>,
}

fn is_closed(line: &[Vec2]) -> bool {
    line.len() > 3 && line[0].distance(line[line.len() - 1]) < TOLERANCE
}

/// Points along a line that divide it evenly, no more than `step` apart.
pub fn spaced(line: &[Vec2], step: f32) -> Vec<Vec2> {
    let line = Polyline::new(line.into());
    let count = (line.length() / f64::from(step)).ceil().clamp(1.0, 2000.0);
    (0..=count as u32).map(|point| line.point_at(f64::from(point) / count)).collect()
}

/// An index of some lines' segments, each with its line's tag. A dot is entered as a very short segment.
pub fn indexed<'a, T: Copy>(lines: impl Iterator<Item = (&'a Vec<Vec2>, T)>) -> Segments<T> {
    Segments::new(lines.flat_map(|(line, tag)| {
        let dot = [line[0], line[0] + TOLERANCE];
        let sides =
            line.windows(2).map(|ends| [ends[0], ends[1]]).chain(line.iter().all(|&at| at == line[0]).then_some(dot));
        sides.map(move |ends| Segment { ends: ends.map(|end| end.as_dvec2()), tag })
    }))
}

/// The outer outlines of the union of some polygons.
fn union(polygons: impl Iterator<Item = Vec<Vec2>>) -> Vec<Vec<Vec2>> {
    let alone = |polygon: Vec<Vec2>| {
        Vec::from_iter(polygon.iter().map(|at| at.as_dvec2().to_array())).simplify_shape(FillRule::NonZero)
    };
    let outer = Vec::from_iter(polygons.flat_map(alone).filter_map(|shape| shape.into_iter().next()));
    let outline = |shape: Vec<Vec<[f64; 2]>>| {
        let points = shape[0].iter().chain(shape[0].first()).map(|&at| glam::DVec2::from(at).as_vec2());
        let mut outline = simplified(&Vec::from_iter(points), TOLERANCE);
        if signed_area(&outline) < 0.0 {
            outline.reverse();
        }
        (signed_area(&outline) > 4.0 * TOLERANCE * TOLERANCE).then_some(outline)
    };
    outer.simplify_shape(FillRule::NonZero).into_iter().filter_map(outline).collect()
}

impl DrawnPiece {
    fn new(lines: Vec<Vec<Vec2>>) -> Self {
        let is_all_closed = lines.iter().all(|line| is_closed(line));
        let solids = union(if is_all_closed { lines.clone() } else { enclosed(&lines, GAP) }.into_iter());
        let (inside, edges) = (Polygon::new(&solids, false), indexed(solids.iter().zip(0..)));
        let is_loose = |at: &Vec2| !inside.encloses(*at) && edges.within(at.as_dvec2(), 0.02).next().is_none();
        let mut cords = Vec::new();
        for line in lines.iter().filter(|line| !is_closed(line) || solids.is_empty()) {
            let points = if solids.is_empty() { line.clone() } else { spaced(line, 0.02) };
            cords.extend(
                points.split(|at| !is_loose(at)).filter(|run| !run.is_empty()).map(|run| simplified(run, TOLERANCE)),
            );
        }
        Self { lines, solids, cords }
    }

    pub fn area(&self) -> f32 {
        self.solids.iter().map(|solid| signed_area(solid)).sum()
    }

    pub fn bounds(&self) -> [Vec2; 2] {
        bounds(self.lines.iter().flatten())
    }

    /// The points of a square grid that are within its solids.
    pub fn grid_points(&self, spacing: f32) -> Vec<Vec2> {
        let within = |solid: &Vec<Vec2>| {
            let ([low, high], mut points) = (bounds(solid).map(|corner| corner / spacing), Vec::new());
            for y in (low.y.floor() as i32..high.y.ceil() as i32).map(|row| (row as f32 + 0.5) * spacing) {
                let sides = solid.windows(2).filter(|ends| (ends[0].y <= y) != (ends[1].y <= y));
                let at_y = |ends: &[Vec2]| ends[0].lerp(ends[1], (y - ends[0].y) / (ends[1].y - ends[0].y)).x;
                let mut columns = Vec::from_iter(sides.map(|ends| (at_y(ends) / spacing).round() as i32));
                columns.sort_unstable();
                let row = columns.as_chunks().0.iter().flat_map(|&[from, to]| from..to);
                points.extend(row.map(|column| Vec2::new((column as f32 + 0.5) * spacing, y)));
            }
            points
        };
        self.solids.iter().flat_map(within).collect()
    }

    /// Points spread over it, each with the weight that it stands for.
    fn samples(&self) -> Vec<(Vec2, f32)> {
        match &self.solids[..] {
            [] => self.lines.iter().flat_map(|line| spaced(line, TOUCH)).map(|at| (at, 1.0)).collect(),
            solids => samples(solids),
        }
    }
}

/// For each piece, the pieces whose solids hold more than `least` of it.
fn holders(pieces: &[DrawnPiece], least: f32) -> impl Iterator<Item = Vec<usize>> {
    let insides = Vec::from_iter(pieces.iter().map(|piece| Polygon::new(&piece.solids, false)));
    let boxes = Boxes::new(insides.iter().map(|inside| inside.corners));
    pieces.iter().enumerate().map(move |(own, piece)| {
        let samples = std::cell::LazyCell::new(|| piece.samples());
        let holds = |other: &usize| {
            let excess = |&(at, weight): &(Vec2, f32)| weight * (f32::from(insides[*other].encloses(at)) - least);
            *other != own && samples.iter().map(excess).sum::<f32>() > 0.0
        };
        boxes.meeting(piece.bounds()).filter(holds).collect()
    })
}

fn joined(pieces: Vec<DrawnPiece>, groups: Groups) -> Vec<DrawnPiece> {
    let (count, mut pieces) = (pieces.len(), Vec::from_iter(pieces.into_iter().map(Some)));
    let join = |members: Vec<usize>| match members[..] {
        [alone] => pieces[alone].take(),
        _ => Some(DrawnPiece::new(
            members.iter().flat_map(|&own| pieces[own].take()).flat_map(|own| own.lines).collect(),
        )),
    };
    groups.of(0..count).into_iter().filter_map(join).collect()
}

/// The separate shapes among some lines.
pub fn pieces(lines: Vec<Vec<Vec2>>) -> Vec<DrawnPiece> {
    let lines = Vec::from_iter(lines.into_iter().map(|line| DrawnPiece::new(vec![line])));
    let (mut groups, mut is_detail) = (Groups::new(lines.len()), vec![false; lines.len()]);
    for (own, holders) in holders(&lines, 0.6).enumerate() {
        holders.iter().for_each(|&holder| groups.merge(own, holder));
        is_detail[own] = !holders.is_empty();
    }
    let outer = || lines.iter().map(|piece| &piece.lines[0]).zip(0..).filter(|&(_, own)| !is_detail[own]);
    let segments = std::cell::LazyCell::new(|| indexed(outer()));
    for (line, own) in outer().filter(|(line, _)| !is_closed(line)) {
        for at in spaced(line, TOUCH) {
            segments.within(at.as_dvec2(), TOUCH.into()).for_each(|other| groups.merge(own, other.tag));
        }
    }
    let pieces = joined(lines, groups);
    let mut groups = Groups::new(pieces.len());
    for (own, holders) in holders(&pieces, OVERLAP).enumerate() {
        holders.iter().for_each(|&holder| groups.merge(own, holder));
    }
    joined(pieces, groups)
}
