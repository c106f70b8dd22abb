//! How a breakdown differs from the inbetween that it replaces, and how much of that a nearby frame takes.
//!
//! The two are compared as pictures, so it does not matter which tool or program changed the breakdown. A line of the
//! inbetween that the breakdown still has in the same place is unchanged. If lines have both gone and come, the two
//! drawings are matched, which says which have moved. Whatever is then left has been erased, or is one of the `new_parts`.

mod new_parts;
mod retouch;

use std::collections::HashMap;

use glam::{DVec2, Vec2};
use kurbo::Point;

use super::gaps::{HiddenStretches, steps};
use super::paint::PaintedFigure;
use super::{BreakdownKey, MatchPlan, Tween};
use crate::animate::polygon::Polygon;
use crate::animate::spatial::{Segment, Segments};
use crate::cel::drawing::{Drawing, Ink, Pen, Pigment, Stroke, Style, signed_area};
use new_parts::NewPart;
use retouch::Restyle;
pub use retouch::Retouch;

/// Beyond the errors of flattening, lines are in the same place if they are within this share of the page's longer side.
/// That is about a pixel, and twice the error with which the studio turns an inbetween into curves.
const SAME_PLACE: f64 = 4e-4;
/// A line that was only carried somewhere keeps its length to within this share.
const SAME_LENGTH: f32 = 0.05;
/// Where another line meets an erased one, up to this many times the slack of it seems to be left.
const STUB: f64 = 6.0;

/// What one breakdown changes, in terms of its pair's refined tween.
#[derive(Debug, Default)]
pub struct Correction {
    /// How far each point is moved. It is empty if none is.
    shifts: Vec<Vec2>,
    erased_steps: Vec<u32>,
    line_styles: HashMap<usize, Restyle>,
    /// The change to each place in the painting order that has one. `None` takes the paint away.
    paint_styles: HashMap<usize, Option<Restyle>>,
    /// The new colour of each place in the painting order whose region has been seeded afresh.
    repainted: HashMap<usize, Pigment>,
    new_parts: Vec<NewPart>,
}

/// A stretch of one of the tween's lines that shows in the inbetween.
struct ShownLine {
    steps: Vec<[u32; 2]>,
    pen: Pen,
}

/// What has become of one step of the tween.
#[derive(Clone, Copy, PartialEq)]
enum Fate {
    NotShown,
    Erased,
    /// The breakdown has it, and draws it with this pen.
    Kept(Pen),
}

/// A segment for an index. A dot is given a little length, since an index leaves out segments that have none.
fn segment<T>([from, to]: [Vec2; 2], tag: T) -> Segment<T> {
    Segment { ends: [from.as_dvec2(), to.as_dvec2() + DVec2::X * if from == to { 1e-9 } else { 0.0 }], tag }
}

fn ends(points: &[Vec2], step: [u32; 2]) -> [Vec2; 2] {
    step.map(|point| points[point as usize])
}

fn middle(points: &[Vec2], step: [u32; 2]) -> DVec2 {
    points[step[0] as usize].midpoint(points[step[1] as usize]).as_dvec2()
}

fn length(points: &[Vec2], steps: impl Iterator<Item = [u32; 2]>) -> f32 {
    steps.map(|[from, to]| points[from as usize].distance(points[to as usize])).sum()
}

/// The stretches of whole steps that show. A step that is partly in a gap is left out, and so is never found to have changed.
fn shown_lines(tween: &Tween, gaps: &HiddenStretches, progress: f32) -> Vec<ShownLine> {
    let mut lines = Vec::new();
    for (span, line) in tween.geometry.line_spans().zip(&tween.geometry.lines) {
        let pen = line.pens[0].lerp(line.pens[1], progress);
        let shown = Vec::from_iter(steps(span).filter(|step| pen.opacity > 0.0 && gaps.shown_share(step[1]) == 1.0));
        lines.extend(shown.chunk_by(|a, b| a[1] == b[0]).map(|steps| ShownLine { steps: steps.into(), pen }));
    }
    lines
}

/// The tween from the inbetween's `lines`, each as one stroke, to the breakdown.
fn matched(lines: &[ShownLine], points: &[Vec2], key: &BreakdownKey, tolerance: f64) -> Option<Tween> {
    let stroke = |(ShownLine { steps, pen }, shape): (&ShownLine, u32)| {
        let own = [steps[0][0]].into_iter().chain(steps.iter().map(|step| step[1])).map(|point| points[point as usize]);
        let ink = Ink { srgb: (pen.srgb * 255.0).round().as_u8vec3().into(), opacity: pen.opacity, width: pen.width };
        let plain = Stroke::through(own.map(|at| Point::new(at.x.into(), at.y.into())));
        Stroke { style: Style { ink: Some(ink), fill: None }, shape, ..plain }
    };
    let inbetween = Drawing::new(key.drawing.page - key.origin.to_vec2(), lines.iter().zip(0..).map(stroke).collect());
    let keys = [&inbetween, key.drawing];
    Some(MatchPlan::new(keys, [Point::ZERO, key.origin], &[]).ok()?.tween(keys, tolerance))
}

/// The state of the comparison between an inbetween and its breakdown.
struct Comparison<'a> {
    points: &'a [Vec2],
    /// The distance within which lines are in the same place.
    slack: f64,
    /// The fate of the step that leads to each point.
    fates: Vec<Fate>,
    shifts: Vec<Option<Vec2>>,
    /// The stretches of the breakdown to which lines of the inbetween have moved.
    arrivals: Vec<Segment<()>>,
}

impl Comparison<'_> {
    /// Returns whether any of a line is gone. If so, its shortest pieces go too: they are where other lines met it.
    fn erase_stubs(&mut self, line: &ShownLine) -> bool {
        let is_erased = |step: &[u32; 2]| self.fates[step[1] as usize] == Fate::Erased;
        if !line.steps.iter().any(is_erased) {
            return false;
        }
        let is_stub = |run: &&[[u32; 2]]| f64::from(length(self.points, run.iter().copied())) < STUB * self.slack;
        let stubs = Vec::from_iter(line.steps.chunk_by(|a, b| is_erased(a) == is_erased(b)).filter(is_stub).flatten());
        stubs.into_iter().for_each(|step| self.fates[step[1] as usize] = Fate::Erased);
        true
    }

    /// Moves the points of the `changed` lines as the tween from the inbetween to the breakdown does.
    fn follow(&mut self, moves: &Tween, lines: &[ShownLine], changed: &[usize]) {
        let (geometry, mut of_lines) = (&moves.geometry, HashMap::<_, Vec<_>>::new());
        for (span, line) in geometry.line_spans().zip(&geometry.lines) {
            for step in steps(span) {
                let tag = (step, line.lone_key.is_none().then_some(line.pens[1]));
                let own = geometry.ways[0][step[1] as usize].stroke as usize;
                of_lines.entry(own).or_default().push(segment(ends(geometry.pose_at(0), step), tag));
            }
        }
        let gone = changed
            .iter()
            .flat_map(|&line| &lines[line].steps)
            .filter(|step| self.fates[step[1] as usize] == Fate::Erased);
        let reach = length(self.points, gone.copied());
        for (line, own) in changed.iter().filter_map(|line| Some((&lines[*line], of_lines.remove(line)?))) {
            let paired = own.iter().filter(|own| own.tag.1.is_some());
            // If a line would both change its length and go further than all the changed lines are long, then the artist
            // has erased it and drawn another somewhere else.
            let (poses, steps) = ([0, 1].map(|key| geometry.pose_at(key)), paired.clone().map(|own| own.tag.0));
            let [before, after] = poses.map(|pose| length(pose, steps.clone()));
            let is_far = |step: [u32; 2]| middle(poses[0], step).distance(middle(poses[1], step)) > f64::from(reach);
            if (after - before).abs() > SAME_LENGTH * before && steps.clone().all(is_far) {
                continue;
            }
            self.arrivals.extend(paired.map(|own| segment(ends(geometry.pose_at(1), own.tag.0), ())));
            let own = Segments::new(own);
            for &step in &line.steps {
                let pen = own.nearest(middle(self.points, step)).and_then(|near| near.tag.1);
                if pen.is_none() && self.fates[step[1] as usize] != Fate::Erased {
                    continue;
                }
                self.fates[step[1] as usize] = pen.map_or(Fate::Erased, Fate::Kept);
                for (point, at) in step.into_iter().zip(ends(self.points, step)) {
                    self.shifts[point as usize] = own.nearest(at.as_dvec2()).map(|near| {
                        let [from, to] = ends(geometry.pose_at(1), near.tag.0);
                        from.lerp(to, near.share(at.as_dvec2()) as f32) - at
                    });
                }
            }
        }
    }

    /// The shift of every point. One that does not show in the inbetween moves as the nearest one that does.
    fn all_shifts(&self, shown: &Segments<[u32; 2]>) -> Vec<Vec2> {
        let shift = |(at, own): (&Vec2, &Option<Vec2>)| {
            own.or_else(|| self.shifts[shown.nearest(at.as_dvec2())?.tag[1] as usize])
        };
        self.points.iter().zip(&self.shifts).map(|point| shift(point).unwrap_or_default()).collect()
    }

    /// The steps that lie along a fill's outline, at a few places.
    fn steps_round(&self, polygons: &[Vec<Vec2>], shown: &Segments<[u32; 2]>) -> Vec<u32> {
        const PLACES: usize = 32;
        let sides = Vec::from_iter(polygons.iter().flat_map(|polygon| polygon.windows(2)));
        let places = sides.iter().step_by(sides.len() / PLACES + 1).map(|side| side[0].midpoint(side[1]).as_dvec2());
        let step = |at: DVec2| shown.nearest(at).filter(|near| near.nearest(at).distance(at) < self.slack);
        places.filter_map(step).map(|near| near.tag[1]).collect()
    }
}

impl Correction {
    /// Applies a breakdown's seeds to the inherited `regions`, each of which is given with its place in the painting order.
    ///
    /// A seed that the breakdown's own lines enclose has a flood of its own, which replaces the regions under it. An
    /// inbetween's lines often have gaps, and then the seed paints the smallest of those regions instead.
    fn sow(&mut self, key: &BreakdownKey, mut regions: Vec<(usize, Vec<Vec<Vec2>>)>) {
        let area = |polygons: &[Vec<Vec2>]| polygons.first().map_or(0.0, |outline| signed_area(outline).abs());
        regions.sort_by(|a, b| area(&a.1).total_cmp(&area(&b.1)));
        let regions = Vec::from_iter(regions.iter().map(|(slot, polygons)| (*slot, Polygon::new(polygons, false))));
        let floods = new_parts::floods(key);
        for &(at, pigment) in &key.seeds {
            let under = regions.iter().filter(|(_, region)| region.encloses(at)).map(|(slot, _)| *slot);
            match pigment.filter(|_| !floods.iter().any(|flood| flood.encloses(at))) {
                None => self.paint_styles.extend(under.map(|slot| (slot, None))),
                Some(pigment) => {
                    let smallest = under.into_iter().find(|slot| !self.paint_styles.contains_key(slot));
                    self.repainted.extend(smallest.map(|slot| (slot, pigment)));
                }
            }
        }
    }

    /// Compares a breakdown with the inbetween in which `tween` has its `points` at `progress`.
    pub fn new(tween: &Tween, points: &[Vec2], progress: f32, key: &BreakdownKey, tolerance: f64) -> Self {
        let gaps = tween.gaps(points, progress);
        let (lines, drawn) = (shown_lines(tween, &gaps, progress), key.drawing.cel(key.origin, tolerance));
        let slack = 2.0 * tolerance + SAME_PLACE * key.drawing.page.size().max_side();
        let (fates, shifts) = (vec![Fate::NotShown; points.len()], vec![None; points.len()]);
        let mut comparison = Comparison { points, slack, fates, shifts, arrivals: Vec::new() };
        let of_drawn =
            drawn.lines.iter().flat_map(|line| steps(line.start..line.end).map(move |step| (step, line.pen)));
        let theirs = Segments::new(of_drawn.map(|(step, pen)| segment(ends(&drawn.points, step), pen)));
        let mut changed = Vec::new();
        for (index, line) in lines.iter().enumerate() {
            let unlikeness = |pen: &Pen| {
                pen.srgb.distance(line.pen.srgb) + ((pen.width + 1e-6) / (line.pen.width + 1e-6)).ln().abs()
            };
            for &step in &line.steps {
                // A line that only crosses the step is not the same line.
                let way = (points[step[1] as usize] - points[step[0] as usize]).as_dvec2();
                let is_along =
                    |near: &Segment<Pen>| way.perp_dot((near.ends[1] - near.ends[0]).normalize()).abs() < 2.0 * slack;
                let pens = theirs.within(middle(points, step), slack).filter(is_along).map(|near| near.tag);
                let pen = pens.min_by(|a, b| unlikeness(a).total_cmp(&unlikeness(b)));
                comparison.fates[step[1] as usize] = pen.map_or(Fate::Erased, Fate::Kept);
                step.into_iter().for_each(|point| comparison.shifts[point as usize] = Some(Vec2::ZERO));
            }
            if comparison.erase_stubs(line) {
                changed.push(index);
            }
        }
        let all_steps = || tween.geometry.line_spans().flat_map(steps);
        let shown =
            Segments::new(lines.iter().flat_map(|line| &line.steps).map(|&step| segment(ends(points, step), step)));
        let unmoved = Segments::new(all_steps().map(|step| segment(ends(points, step), ())));
        let mut made = Self::default();
        if !changed.is_empty()
            && !new_parts::find(key, &drawn, [&unmoved; 2], slack).is_empty()
            && let Some(moves) = matched(&lines, points, key, tolerance)
        {
            comparison.follow(&moves, &lines, &changed);
            made.shifts = comparison.all_shifts(&shown);
        }
        let mut moved = points.to_vec();
        Retouch::new([Some(&made), None], 0.0).shift(&mut moved);
        let fate = |step: u32| comparison.fates[step as usize];
        made.erased_steps = all_steps().map(|step| step[1]).filter(|&step| fate(step) == Fate::Erased).collect();

        let mut pens = vec![[Style::PLAIN.pen(); 2]; points.len()];
        for (span, line) in tween.geometry.line_spans().zip(&tween.geometry.lines) {
            pens[span.start as usize..span.end as usize].fill(line.pens);
        }
        // Most of a line must have changed, so that it does not take the pen of one that crosses it.
        let restyle = |steps: &[u32]| {
            let kept = steps
                .iter()
                .filter_map(|&step| if let Fate::Kept(pen) = fate(step) { Some((step, pen)) } else { None });
            let changes = Vec::from_iter(
                kept.clone().filter_map(|(step, pen)| Restyle::between(pens[step as usize], progress, pen)),
            );
            let erased = steps.iter().filter(|&&step| fate(step) == Fate::Erased).count();
            changes.get(changes.len() / 2).copied().filter(|_| 2 * changes.len() > kept.count().max(erased / 2))
        };
        let along = |span| Vec::from_iter(steps(span).map(|step| step[1]));
        let of_lines = tween.geometry.line_spans().enumerate();
        made.line_styles = of_lines.filter_map(|(line, span)| Some((line, restyle(&along(span))?))).collect();
        let figures =
            tween.vector_paint.iter().flat_map(|paint| paint.figures(points).into_iter().zip(paint.figures(&moved)));
        let mut regions = Vec::new();
        for (slot, figures) in figures.enumerate() {
            let is_gone =
                |steps: &[u32]| 4 * steps.iter().filter(|&&step| fate(step) == Fate::Erased).count() > 3 * steps.len();
            let change = match figures {
                (PaintedFigure::Ink(span), _) => restyle(&along(span)).map(Some),
                (PaintedFigure::Fill(polygons), _) => {
                    let mut steps = comparison.steps_round(&polygons, &shown);
                    let is_gone = is_gone(&steps);
                    // The pen of an outline that has ink says nothing of the fill.
                    steps.retain(|&step| pens[step as usize].iter().all(|pen| pen.width == 0.0));
                    if is_gone { Some(None) } else { restyle(&steps).map(Some) }
                }
                (PaintedFigure::Region(polygons), PaintedFigure::Region(now)) => {
                    regions.push((slot, now));
                    is_gone(&comparison.steps_round(&polygons, &shown)).then_some(None)
                }
                _ => None,
            };
            made.paint_styles.extend(change.map(|change| (slot, change)));
        }
        made.sow(key, regions);

        // Ink is known only where it showed. A fill's outline may also run along lines that are hidden.
        let known = [false, true].map(|is_for_fills| {
            let is_known =
                |step: &[u32; 2]| fate(step[1]) != Fate::Erased && (is_for_fills || gaps.shown_share(step[1]) > 0.0);
            let own = all_steps().filter(is_known).map(|step| segment(ends(&moved, step), ()));
            Segments::new(own.chain(comparison.arrivals.iter().copied()))
        });
        made.new_parts = new_parts::find(key, &drawn, known.each_ref(), slack);
        made.new_parts.extend(new_parts::floods(key));
        made.new_parts.iter_mut().for_each(|part| part.tie_to(&shown, &moved));
        made
    }
}
