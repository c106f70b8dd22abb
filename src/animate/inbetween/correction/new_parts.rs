//! The lines and fills that a breakdown adds to its inbetween. In nearby frames they move with the lines round them.

use std::sync::Arc;

use glam::Vec2;

use super::{BreakdownKey, Segments};
use crate::animate::polygon::Polygon;
use crate::cel::drawing::{Cel, Line, Mark, MarkRole, Nib, Paint, Pen, Pigment, Polyline};

/// A part is tied to the tween at about this many places.
const TIES: usize = 12;
/// Lines are tested for being new at places that are this many times the slack apart.
const SPACING: f64 = 3.0;

/// One line, or the outlines of one fill.
#[derive(Debug)]
pub struct NewPart {
    outlines: Vec<Vec<Vec2>>,
    role: MarkRole,
    paint: Paint,
    opacity: f32,
    /// The pen with which the scope draws it. A flood has none.
    pen: Option<Pen>,
    even_odd: bool,
    /// The tween's points that carry it, each with where it is on the breakdown.
    ties: Vec<(u32, Vec2)>,
}

/// The breakdown's ink that is away from the first set of `known` lines, and its fills that are mostly away from the second.
/// `drawn` is its cel, with a line for each stroke.
pub fn find(key: &BreakdownKey, drawn: &Cel, known: [&Segments<()>; 2], slack: f64) -> Vec<NewPart> {
    let samples = |line: &Line, known: &Segments<()>| {
        let line = Polyline::new(drawn.points_of(line).into());
        let count = (line.length() / (SPACING * slack)).ceil().min(1e4);
        let places = (0..=count as u32).map(|step| line.point_at(f64::from(step) / count.max(1.0)));
        Vec::from_iter(places.map(|at| (at, known.within(at.as_dvec2(), 1.5 * slack).next().is_none())))
    };
    let (strokes, mut parts) = (Vec::from_iter(key.drawing.strokes.iter().zip(&drawn.lines)), Vec::new());
    for shape in strokes.chunk_by(|a, b| a.0.shape == b.0.shape) {
        let (style, pen) = (shape[0].0.style, Some(shape[0].1.pen));
        let part = |outlines, role, srgb, opacity| NewPart {
            outlines,
            role,
            paint: Paint::flat(Pigment::Art(srgb)),
            opacity,
            pen,
            even_odd: style.fill.is_some_and(|fill| fill.even_odd),
            ties: Vec::new(),
        };
        if let Some(fill) = style.fill {
            let all = Vec::from_iter(shape.iter().flat_map(|(_, line)| samples(line, known[1])));
            if 2 * all.iter().filter(|(_, is_new)| *is_new).count() > all.len() {
                let outlines = shape.iter().map(|(_, line)| drawn.points_of(line).into()).collect();
                parts.push(NewPart {
                    pen: pen.filter(|_| style.ink.is_none()),
                    ..part(outlines, MarkRole::Fill, fill.srgb, fill.opacity)
                });
            }
        }
        for (ink, all) in shape.iter().filter_map(|(stroke, line)| Some((stroke.style.ink?, samples(line, known[0])))) {
            // A place next to a new one counts as new, so that a line is not broken where it crosses or joins an old one.
            let is_new = |place: &usize| {
                all[place.saturating_sub(1)..all.len().min(place + 2)].iter().any(|(_, is_new)| *is_new)
            };
            for run in Vec::from_iter((0..all.len()).filter(is_new)).chunk_by(|a, b| a + 1 == *b) {
                parts.push(part(
                    vec![run.iter().map(|&place| all[place].0).collect()],
                    MarkRole::Ink,
                    ink.srgb,
                    ink.opacity,
                ));
            }
        }
    }
    parts
}

/// The floods of the breakdown's own seeds.
pub fn floods(key: &BreakdownKey) -> Vec<NewPart> {
    let Some(paint) = &key.cel.vector_paint else { return Vec::new() };
    let part = |mark: &Mark| NewPart {
        outlines: paint.polygons(&mark.area).map(Vec::from).collect(),
        role: MarkRole::Flood,
        paint: mark.paint.clone(),
        opacity: mark.opacity,
        pen: None,
        even_odd: false,
        ties: Vec::new(),
    };
    paint.marks[..paint.flood_count()].iter().map(part).collect()
}

impl NewPart {
    pub fn encloses(&self, point: Vec2) -> bool {
        Polygon::new(&self.outlines, self.even_odd).encloses(point)
    }

    /// Ties the part to the nearest of the tween's steps that are `shown`. `points` are the tween's, on the breakdown.
    pub fn tie_to(&mut self, shown: &Segments<[u32; 2]>, points: &[Vec2]) {
        let all = self.outlines.concat();
        let nearest =
            all.iter().step_by(all.len() / TIES + 1).chain(all.last()).filter_map(|at| shown.nearest(at.as_dvec2()));
        self.ties = nearest.map(|near| (near.tag[1], points[near.tag[1] as usize])).collect();
    }

    /// Adds the part to a cel of its tween. Each point moves as its ties have, by the inverse square of their distances.
    pub fn add_to(&self, cel: &mut Cel, tolerance: f64) {
        let carried = |&at: &Vec2| {
            let pull = |&(point, was): &(u32, Vec2)| {
                (cel.points[point as usize] - was).extend(1.0) / (was.distance_squared(at) + 1e-9)
            };
            let sum: glam::Vec3 = self.ties.iter().map(pull).sum();
            at + sum.truncate() / sum.z.max(f32::MIN_POSITIVE)
        };
        let outlines = Vec::from_iter(self.outlines.iter().map(|outline| Vec::from_iter(outline.iter().map(carried))));
        for (outline, pen) in outlines.iter().filter_map(|outline| Some((outline, self.pen?))) {
            let start = cel.points.len() as u32;
            cel.points.extend(outline);
            cel.lines.push(Line { start, end: cel.points.len() as u32, pen, dwell: [0.0; 2] });
        }
        let Some(paint) = cel.vector_paint.as_mut().map(Arc::make_mut) else { return };
        let area = match self.pen.filter(|_| self.role == MarkRole::Ink) {
            Some(pen) => paint.inked(outlines.iter().map(|line| (line, false)), Nib::round(pen.width), tolerance),
            None => paint.area(&outlines, self.even_odd),
        };
        let place = if self.role == MarkRole::Flood { paint.flood_count() } else { paint.marks.len() };
        let (role, opacity) = (self.role, self.opacity);
        paint
            .marks
            .insert(place, Mark { area, role, paint: self.paint.clone(), opacity, group: None, is_cropped: false });
    }
}
