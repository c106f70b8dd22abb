//! Turns a cel's editable paint back into shapes, as art that can be saved and drawn on.
//!
//! A key's own curves are kept if the page is seen without perspective, and anything else has curves fitted to it. An
//! inbetween's ink comes in as many pieces as it was matched in, so those are joined up again, and a line that runs
//! round a fill becomes that fill's outline.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Affine2, DMat2, DMat3, DVec2, DVec3, Mat2};
use kurbo::{Affine, Point, Rect, Shape as _};

use super::{Area, Mark, Nib, Outline, Paint, Shape, ShapeGroup, ShapeKind, VectorPaint, bounds, box_round, fitted};
use crate::cel::screen::{clipped, corners};

/// A line that goes into the distance is cut wherever its width has changed by this ratio, since a path has one width.
const WIDTH_STEP: f64 = 1.08;

/// The page onto which a cel is drawn as art.
#[derive(Clone, Copy)]
pub struct ArtSpace {
    /// Takes (x, y, 1) in the cel to (x·depth, y·depth, depth) on the page.
    pub page_from_cel: DMat3,
    /// Anything at a smaller depth is left out.
    pub near: f64,
    /// How far a fitted curve may stray, in the page's units.
    pub tolerance: f64,
    /// The part of the page that shows. If it is given, paint that is cropped to its own page gets a clip.
    pub frame: Option<Rect>,
}

impl ArtSpace {
    fn depth(&self, at: DVec2) -> f64 {
        self.page_from_cel.row(2).dot(at.extend(1.0))
    }

    fn point(&self, at: DVec2) -> Point {
        let seen = self.page_from_cel * at.extend(1.0);
        Point::new(seen.x / seen.z, seen.y / seen.z)
    }

    /// The affine transform that agrees with the projection near a point of the cel.
    fn around(&self, at: DVec2) -> Affine {
        let (seen, depth) = (self.point(at), self.depth(at).max(self.near));
        let [x, y] = [self.page_from_cel.x_axis, self.page_from_cel.y_axis]
            .map(|axis| (axis.truncate() - DVec2::new(seen.x, seen.y) * axis.z) / depth);
        Affine::new([x.x, x.y, y.x, y.y, seen.x, seen.y]) * Affine::translate((-at.x, -at.y))
    }

    /// The projection as an affine transform, if there is no perspective.
    fn flat(&self) -> Option<Affine> {
        let depths = self.page_from_cel.row(2);
        (depths.truncate().length() < 1e-12 * depths.z).then(|| self.around(DVec2::ZERO))
    }

    fn nib(&self, nib: Nib, at: DVec2) -> Nib {
        let [a, b, c, d, ..] = self.around(at).as_coeffs();
        let tip = DMat2::from_cols_array(&[a, b, c, d]).as_mat2() * nib.slant;
        let scale = tip.determinant().abs().sqrt();
        let (x, y) = (tip.x_axis / scale, tip.y_axis * tip.determinant().signum() / scale);
        let slant = if x.perp().abs_diff_eq(y, 0.02) { Mat2::IDENTITY } else { Mat2::from_cols(x, y) };
        Nib { width: nib.width * scale, slant, ..nib }
    }

    fn polygon(&self, points: &[DVec2]) -> Option<Outline> {
        let points = clipped(points, self.page_from_cel.row(2) - DVec3::Z * self.near);
        let round = points.iter().chain([points.first()?]).map(|&at| self.point(at));
        Some(Outline { curve: fitted(round, self.tolerance), closed: true })
    }

    /// The stretches of a line that are in front of the observer, each of about one width on the page.
    fn stretches(&self, line: Vec<DVec2>) -> Vec<Vec<DVec2>> {
        if self.flat().is_some() || line.len() < 2 {
            return Vec::from_iter((self.depth(line[0]) >= self.near).then_some(line));
        }
        let level = |at: DVec2| self.depth(at).max(self.near / WIDTH_STEP).log(WIDTH_STEP);
        let steps = line.windows(2).flat_map(|ends| {
            let count = (3.0 * (level(ends[0]) - level(ends[1])).abs()).ceil().max(1.0) as u32;
            (0..count)
                .map(move |step| [step, step + 1].map(|end| ends[0].lerp(ends[1], f64::from(end) / f64::from(count))))
        });
        let steps = Vec::from_iter(steps.filter(|ends| ends.iter().all(|&at| self.depth(at) >= self.near)));
        let runs = steps.chunk_by(|a, b| a[1].abs_diff_eq(b[0], 1e-9) && level(a[0]).floor() == level(b[0]).floor());
        runs.map(|run| run.iter().map(|step| step[0]).chain([run[run.len() - 1][1]]).collect()).collect()
    }
}

/// Joins the lines whose ends meet to within about `tolerance`, and that have about the same nib.
fn joined(pieces: Vec<(Vec<DVec2>, Nib)>, tolerance: f64) -> Vec<(Vec<DVec2>, Nib)> {
    let place = |at: DVec2, nib: Nib| {
        ((at / tolerance).round().to_array().map(|part| part as i64), (nib.width.ln() * 50.0).round() as i32)
    };
    let mut tips = HashMap::<_, Vec<usize>>::new();
    for (index, (line, nib)) in pieces.iter().enumerate().filter(|(_, (line, _))| line[0] != line[line.len() - 1]) {
        [line[0], line[line.len() - 1]]
            .into_iter()
            .for_each(|tip| tips.entry(place(tip, *nib)).or_default().push(index));
    }
    let (mut left, mut lines) = (Vec::from_iter(pieces.into_iter().map(Some)), Vec::new());
    for index in 0..left.len() {
        let Some((mut line, nib)) = left[index].take() else { continue };
        for _ in 0..2 {
            while let tip = place(line[line.len() - 1], nib)
                && tip != place(line[0], nib)
                && let Some((mut next, own)) = tips.get(&tip).into_iter().flatten().find_map(|&next| left[next].take())
            {
                if place(next[0], own) != tip {
                    next.reverse();
                }
                line.extend(&next[1..]);
            }
            line.reverse();
        }
        lines.push((line, nib));
    }
    lines
}

/// Whether a line of ink runs round a fill's outline.
fn is_round(ink: &Outline, fill: &Outline, tolerance: f64) -> bool {
    let [a, b] = [ink, fill].map(|outline| box_round(&outline.curve));
    let lengths = || [ink, fill].map(|outline| outline.curve.perimeter(tolerance));
    let opening = || ink.curve.elements().first()?.end_point().zip(ink.curve.elements().last()?.end_point());
    [a.x0 - b.x0, a.y0 - b.y0, a.x1 - b.x1, a.y1 - b.y1].iter().all(|off| off.abs() < 3.0 * tolerance)
        && opening()
            .is_some_and(|(start, end)| ((lengths()[0] + start.distance(end)) / lengths()[1] - 1.0).abs() < 0.01)
}

/// Numbers the shapes. A fill that is followed by ink round all its outlines is given that ink's outlines and number.
fn numbered(shapes: &[Shape], tolerance: f64) -> Vec<Shape> {
    let (mut done, mut rest) = (Vec::new(), shapes);
    while let [first, later @ ..] = rest {
        let number = done.len() as u32;
        let is_its_ink = |(ink, fill): (&Shape, &Outline)| {
            matches!((first.tool, ink.tool), (ShapeKind::Fill { .. }, ShapeKind::Ink(_)))
                && (ink.tool, &ink.paint) == (later[0].tool, &later[0].paint)
                && is_round(&ink.outlines[0], fill, tolerance)
        };
        let inks = later.get(..first.outlines.len()).filter(|inks| inks.iter().zip(&*first.outlines).all(is_its_ink));
        let inks = inks.unwrap_or_default();
        let outlines: Arc<[_]> = if inks.is_empty() {
            first.outlines.clone()
        } else {
            inks.iter().map(|ink| ink.outlines[0].clone()).collect()
        };
        let own = [first].into_iter().chain(inks.first());
        done.extend(own.map(|shape| Shape { number, outlines: outlines.clone(), ..shape.clone() }));
        rest = &later[inks.len()..];
    }
    done
}

impl VectorPaint {
    fn points_of(&self, polygon: u32) -> Vec<DVec2> {
        self.polygons(&Area { polygons: polygon..polygon + 1, even_odd: false })
            .flatten()
            .map(|at| at.as_dvec2())
            .collect()
    }

    fn own_curve(&self, polygon: u32, closed: bool, space: &ArtSpace) -> Option<Outline> {
        Some(Outline { curve: space.flat()? * self.curves.get(&polygon)?, closed })
    }

    fn outlines(&self, area: &Area, space: &ArtSpace) -> Vec<Outline> {
        let outline =
            |polygon| self.own_curve(polygon, true, space).or_else(|| space.polygon(&self.points_of(polygon)));
        area.polygons.clone().filter_map(outline).collect()
    }

    /// The lines of some marks of ink that have one paint.
    fn lines(&self, marks: &[Mark], space: &ArtSpace, scale: f64) -> Vec<(Outline, Nib)> {
        let (mut lines, mut pieces) = (Vec::new(), Vec::new());
        for polygon in marks.iter().flat_map(|mark| mark.area.polygons.clone()) {
            let Some(line) = self.centre_lines.as_ref().and_then(|lines| lines.get(&polygon)) else { continue };
            match self.own_curve(polygon, line.closed, space) {
                Some(outline) => lines.push((outline, space.nib(line.nib, DVec2::ZERO))),
                None => pieces.push((self.points_of(polygon), line.nib)),
            }
        }
        for (line, nib) in joined(pieces, space.tolerance / scale) {
            for mut stretch in space.stretches(line) {
                let (start, nib) = (stretch[0], space.nib(nib, stretch[(stretch.len() - 1) / 2]));
                let closed =
                    stretch.len() > 3 && stretch.pop_if(|end| end.distance(start) < space.tolerance / scale).is_some();
                let points = stretch.into_iter().chain(closed.then_some(start)).map(|at| space.point(at));
                lines.push((Outline { curve: fitted(points, space.tolerance), closed }, nib));
            }
        }
        lines
    }

    /// The paint as shapes on a page, from back to front. `paint_of` gives the paint to use for a mark, in the cel's space.
    pub fn shapes(&self, space: &ArtSpace, paint_of: impl Fn(&Mark) -> Paint) -> Vec<Shape> {
        let mut groups: Vec<Arc<ShapeGroup>> = Vec::new();
        for group in &self.groups {
            let clip = group.clip.as_ref().map(|clip| (self.outlines(clip, space), clip.even_odd));
            let parent = group.parent.and_then(|parent| groups.get(parent).cloned());
            groups.push(ShapeGroup { parent, opacity: group.opacity, clip }.into());
        }
        let page = space.polygon(&corners(self.page));
        let shows_edge = |frame: Rect| {
            let inside = corners(frame.inset(-space.tolerance));
            page.as_ref().is_some_and(|page| inside.iter().any(|at| !page.curve.contains(Point::new(at.x, at.y))))
        };
        let (is_clipped, mut cropped, mut shapes) = (space.frame.is_some_and(shows_edge), HashMap::new(), Vec::new());
        let is_ink = |mark: &Mark| {
            let mut polygons = mark.area.polygons.clone();
            polygons.any(|polygon| self.centre_lines.as_ref().is_some_and(|lines| lines.contains_key(&polygon)))
        };
        let is_one_run = |a: &Mark, b: &Mark| {
            is_ink(a)
                && is_ink(b)
                && (&a.paint, a.opacity, a.group, a.is_cropped) == (&b.paint, b.opacity, b.group, b.is_cropped)
        };
        for marks in self.marks.chunk_by(is_one_run).filter(|marks| marks[0].opacity > 0.0) {
            let (mark, parent) = (&marks[0], marks[0].group.map(|group| groups[group].clone()));
            let crop = || ShapeGroup {
                parent: parent.clone(),
                opacity: 1.0,
                clip: Some((page.iter().cloned().collect(), false)),
            };
            let group = if mark.is_cropped && is_clipped {
                Some(Arc::clone(cropped.entry(mark.group).or_insert_with(|| crop().into())))
            } else {
                parent
            };
            let [low, high] = bounds(self.polygons(&mark.area).flatten());
            let near_by = space.around(low.midpoint(high).as_dvec2());
            let paint = paint_of(mark).moved(Affine2::from_cols_array(&near_by.as_coeffs().map(|part| part as f32)));
            let shape = |outlines: Vec<Outline>, tool| Shape {
                number: 0,
                outlines: outlines.into(),
                tool,
                paint: paint.clone(),
                opacity: mark.opacity,
                group: group.clone(),
                is_cropped: false,
            };
            if is_ink(mark) {
                let lines = self.lines(marks, space, near_by.determinant().abs().sqrt());
                shapes.extend(lines.into_iter().map(|(line, nib)| shape(vec![line], ShapeKind::Ink(nib))));
            } else if paint.pictures().any(|picture| !picture.is_tiled) {
                shapes.push(shape(Vec::new(), ShapeKind::Picture { last: 0, is_shadow: false }));
            } else if let outlines = self.outlines(&mark.area, space)
                && !outlines.is_empty()
            {
                shapes.push(shape(outlines, ShapeKind::Fill { even_odd: mark.area.even_odd }));
            }
        }
        numbered(&shapes, space.tolerance)
    }
}
