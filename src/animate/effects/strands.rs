//! A cel's lines and paint in the one form that effects and bodies work on, and the steps that effects share.

use std::sync::Arc;

use glam::{Affine2, Vec2};

use super::EffectNow;
use crate::cel::drawing::{Area, Cel, Line, Mark, MarkRole, Paint, PaintExtent, PaintGroup, Pen, VectorPaint};
use crate::cel::limits;

/// A line or an outline, as an effect sees it.
#[derive(Clone, Debug)]
pub struct Strand {
    /// Its points, of which there is at least one. A closed strand repeats its first.
    pub points: Vec<Vec2>,
    /// The index of the line or the polygon that it came from.
    source: u32,
    /// The number of the copy of the picture that it belongs to. Later copies are in front.
    copy: u32,
    /// Multiplies its opacity.
    pub strength: f32,
    /// Whether it is the outline of a fill or a clip, which must not be cut.
    pub is_outline: bool,
    /// How its gradient or picture has been moved, if it has.
    pub paint_motion: Option<Affine2>,
    /// Whether its points have had that very motion.
    pub is_rigid: bool,
}

impl Strand {
    pub fn length(&self) -> f32 {
        self.points.windows(2).map(|ends| ends[0].distance(ends[1])).sum()
    }

    pub fn is_closed(&self) -> bool {
        self.points.len() > 2 && self.points.first() == self.points.last()
    }

    /// Adds to `out` the pieces between pairs of distances along it, which must rise.
    pub fn cut(&self, stretches: impl Iterator<Item = [f32; 2]>, out: &mut Vec<Self>) {
        let (points, mut side, mut passed) = (&self.points, 0, 0.0);
        let length = |side: usize| points[side].distance(points[side + 1]);
        let mut own = length(0);
        for ends in stretches {
            let mut piece = Vec::new();
            for distance in ends {
                while side + 2 < points.len() && passed + own < distance {
                    (passed, side) = (passed + own, side + 1);
                    own = length(side);
                    piece.extend((!piece.is_empty()).then_some(points[side]));
                }
                piece.push(points[side].lerp(points[side + 1], ((distance - passed) / own.max(1e-12)).clamp(0.0, 1.0)));
            }
            out.push(Self { points: piece, ..*self });
        }
    }
}

fn point_count(strands: &[Strand]) -> usize {
    strands.iter().map(|strand| strand.points.len()).sum()
}

/// Adds points until no step is much longer than `step`, or as near to that as the limit on points allows.
pub fn subdivide(strands: &mut [Strand], step: f32) {
    let is_fine = |strand: &Strand, step: f32| {
        strand.points.windows(2).all(|ends| ends[0].distance_squared(ends[1]) < 2.25 * step * step)
    };
    let coarse = Vec::from_iter(strands.iter_mut().filter(|strand| !is_fine(strand, step)));
    let step = step.max(coarse.iter().map(|strand| strand.length()).sum::<f32>() / limits::EFFECT_POINTS as f32);
    for strand in coarse {
        let mut points = vec![strand.points[0]];
        for ends in strand.points.windows(2) {
            let pieces = (ends[0].distance(ends[1]) / step + 0.5) as u32;
            points.extend((1..pieces).map(|piece| ends[0].lerp(ends[1], piece as f32 / pieces as f32)));
            points.push(ends[1]);
        }
        strand.points = points;
    }
}

/// Moves every point by `to`, which changes over a distance of about `wavelength`.
pub fn warp(strands: &mut [Strand], wavelength: f32, to: impl Fn(Vec2) -> Vec2) {
    subdivide(strands, (wavelength / 16.0).min(0.02));
    strands.iter_mut().for_each(|strand| strand.points.iter_mut().for_each(|at| *at = to(*at)));
}

/// Replaces the picture by copies of it, from back to front. Each has a transform and a strength.
pub fn repeat(strands: &mut Vec<Strand>, copies: impl DoubleEndedIterator<Item = (Affine2, f32)>) {
    let (room, each) =
        (limits::EFFECT_POINTS / point_count(strands).max(1), strands.last().map_or(1, |last| last.copy + 1));
    let copies = Vec::from_iter(copies.rev().filter(|(_, strength)| *strength > 0.0).take(room.max(1)));
    let copy = |(&(moved, strength), number): (&(Affine2, f32), u32)| {
        strands.iter().map(move |own| Strand {
            points: own.points.iter().map(|&at| moved.transform_point2(at)).collect(),
            copy: number * each + own.copy,
            strength: own.strength * strength,
            ..*own
        })
    };
    *strands = copies.iter().rev().zip(0..).flat_map(copy).collect();
}

/// Runs the effects on some strands. `half` is half the page's shorter side.
fn run(strands: &mut Vec<Strand>, effects: &[EffectNow], half: f32) {
    let mut cel_from_strand = Affine2::IDENTITY;
    let mut measure_from = |strands: &mut [Strand], new: Affine2| {
        let moved = new.inverse() * cel_from_strand;
        if std::mem::replace(&mut cel_from_strand, new) != new {
            strands
                .iter_mut()
                .for_each(|strand| strand.points.iter_mut().for_each(|at| *at = moved.transform_point2(*at)));
        }
    };
    for effect in effects {
        measure_from(strands, Affine2::from_scale_angle_translation(Vec2::new(half, -half), 0.0, effect.centre));
        (effect.kind.apply)(strands, effect.numbers);
    }
    measure_from(strands, Affine2::IDENTITY);
}

/// Paint like `old`, with `strands` for its polygons. Its ink is given its width, unless it `stays_editable`.
fn repainted(old: &VectorPaint, strands: &[Strand], tolerance: f64, stays_editable: bool) -> VectorPaint {
    let mut paint = VectorPaint::new(if stays_editable { PaintExtent::Editable } else { PaintExtent::Whole });
    paint.page = old.page;
    for copy in strands.chunk_by(|a, b| a.copy == b.copy) {
        let of = |area: &Area| {
            let [from, to] =
                [area.polygons.start, area.polygons.end].map(|end| copy.partition_point(|own| own.source < end));
            &copy[from..to]
        };
        let first_group = paint.groups.len();
        for group in &old.groups {
            let clip =
                group.clip.as_ref().map(|clip| paint.area(of(clip).iter().map(|own| &own.points), clip.even_odd));
            paint.groups.push(PaintGroup { parent: group.parent.map(|own| own + first_group), clip, ..*group });
        }
        // The parts of a mark that have moved apart each take their own copy of its gradient.
        let parts = |mark| {
            let is_flat = matches!(mark, &Mark { paint: Paint::Flat(_), .. });
            let is_alike = move |a: &Strand, b: &Strand| is_flat || !a.is_rigid || a.paint_motion == b.paint_motion;
            of(&mark.area).chunk_by(is_alike).map(move |own| (mark, own))
        };
        for (mark, own) in old.marks.iter().flat_map(parts) {
            let area = match old.centre_line(own[0].source) {
                Some(line) => {
                    let open = |own: &Strand| own.points.len() - usize::from(own.is_closed());
                    paint.inked(own.iter().map(|own| (&own.points[..open(own)], own.is_closed())), line.nib, tolerance)
                }
                None => paint.area(own.iter().map(|own| &own.points), mark.area.even_odd),
            };
            // Only the floods at the very back can share out their pixels.
            let role = if mark.role == MarkRole::Flood && copy[0].copy > 0 { MarkRole::Fill } else { mark.role };
            let (opacity, group) = (mark.opacity * own[0].strength, mark.group.map(|group| group + first_group));
            let moved = own[0].paint_motion.map_or_else(|| mark.paint.clone(), |motion| mark.paint.moved(motion));
            paint.marks.push(Mark { area, role, paint: moved, opacity, group, is_cropped: mark.is_cropped });
        }
    }
    paint
}

/// The strands of a cel's lines, and those of its paint.
#[derive(Clone)]
pub struct CelStrands([Vec<Strand>; 2]);

impl CelStrands {
    pub fn of(cel: &Cel) -> Self {
        let strand = |points: Vec<Vec2>, source, is_outline| {
            (!points.is_empty()).then_some(Strand {
                points,
                source,
                copy: 0,
                strength: 1.0,
                is_outline,
                paint_motion: None,
                is_rigid: false,
            })
        };
        let lines =
            cel.lines.iter().zip(0..).filter_map(|(line, index)| strand(cel.points_of(line).into(), index, false));
        let polygons = cel.vector_paint.iter().flat_map(|paint| {
            paint.polygons(&paint.whole_area()).zip(0..).filter_map(|(points, index)| {
                let line = paint.centre_line(index);
                let closing =
                    (line.is_none_or(|line| line.closed) && points.first() != points.last()).then_some(points[0]);
                strand(points.iter().copied().chain(closing).collect(), index, line.is_none())
            })
        });
        Self([lines.collect(), polygons.collect()])
    }

    pub fn iter(&self) -> impl Iterator<Item = &Strand> {
        self.0.iter().flatten()
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Strand> {
        self.0.iter_mut().flatten()
    }

    pub fn retain(&mut self, keep: impl Fn(&Strand) -> bool) {
        self.0.iter_mut().for_each(|strands| strands.retain(&keep));
    }

    /// The cel that they make, given the one that they came from. `tolerance` is that of its ink.
    pub fn cel(self, old: &Cel, tolerance: f64, stays_editable: bool) -> Cel {
        let (Self([lines, polygons]), mut made) = (self, Cel::default());
        for strand in lines {
            let (line, start) = (old.lines[strand.source as usize], made.points.len() as u32);
            made.points.extend(strand.points);
            let pen = Pen { opacity: line.pen.opacity * strand.strength, ..line.pen };
            made.lines.push(Line { start, end: made.points.len() as u32, pen, ..line });
        }
        let paint = old.vector_paint.as_deref();
        made.vector_paint = paint.map(|paint| Arc::new(repainted(paint, &polygons, tolerance, stays_editable)));
        made.paintings = old.paintings.clone();
        made
    }
}

/// A cel with `effects` applied in order. `half` is half the page's shorter side, and `tolerance` is that of its ink.
pub fn apply_effects(cel: &Cel, effects: &[EffectNow], half: f32, tolerance: f64, stays_editable: bool) -> Cel {
    let mut strands = CelStrands::of(cel);
    strands.0.iter_mut().for_each(|strands| run(strands, effects, half));
    strands.cel(cel, tolerance, stays_editable)
}
