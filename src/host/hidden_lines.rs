//! Removing the lines that are hidden by paint in front of them.
//!
//! The lines are cut, as SVG, sound and laser output need. The scope has them cut too, unless a graphics card can mask
//! them instead (`display/colour/occlusion.rs`).

use std::collections::HashMap;
use std::sync::Arc;

use glam::{DVec2, Vec2};
use kurbo::Rect;
use rayon::prelude::*;

use crate::cel::display_list::PlacedCel;
use crate::cel::drawing::{Cel, Line, Pen, PlacedImage, bounds};
use crate::cel::painting::Cover;
use crate::cel::screen::{Canvas, CoverageCache, CoverageCells, ScreenImage, ScreenMapping, around, corners};
use crate::cel::style::PlaneStyle;
use crate::cel::view::Projection;

/// Paint hides lines where its alpha is at least this.
const SOLID: f32 = 0.5;

/// A plane of the scene that is not edge-on, with its index.
type VisiblePlane<'a> = (usize, &'a PlacedCel, &'a PlaneStyle, ScreenMapping);

/// A plane whose paint can hide lines behind it.
struct Occluder<'a> {
    placed: &'a PlacedCel,
    mapping: ScreenMapping,
    rect: Rect,
    cells: Option<Arc<CoverageCells>>,
    screen_images: Vec<ScreenImage>,
}

impl Occluder<'_> {
    /// Whether, at `pixel`, this plane lies between the near plane and the plane `behind`.
    fn is_between(&self, behind: &ScreenMapping, pixel: DVec2) -> bool {
        self.mapping.is_before(behind, pixel) && self.mapping.nearness(pixel) * self.mapping.near < 1.0
    }

    /// Whether there is solid paint all round `pixel`. Testing one point would break a line on its edge into dashes.
    fn covers(&self, pixel: DVec2) -> bool {
        let is_painted = |pixel: DVec2| {
            let painted: f32 =
                self.screen_images.iter().map(|screen_image| screen_image.alpha(pixel) * screen_image.share).sum();
            let within =
                pixel.clamp(DVec2::new(self.rect.x0, self.rect.y0), DVec2::new(self.rect.x1, self.rect.y1) - 0.01);
            painted + self.cells.as_ref().map_or(0.0, |cells| cells.alpha(within.as_uvec2())) >= SOLID
        };
        self.rect.inflate(0.01, 0.01).contains((pixel.x, pixel.y))
            && corners(Rect::new(-0.5, -0.5, 0.5, 0.5)).iter().all(|&nudge| is_painted(pixel + nudge))
    }

    /// Whether this surely hides all of `rect` on the plane `behind`, or surely none. It tests blocks, not pixels.
    fn cover(&self, rect: Rect, behind: &ScreenMapping) -> Cover {
        if !self.rect.overlaps(rect) {
            return Cover::Clear;
        }
        let reach = rect.inflate(1.0, 1.0);
        let vector_paint =
            self.cells.iter().map(|cells| (cells.blocks.cover(reach, Canvas::whole([u32::MAX; 2])), 1.0));
        let (mut surely, mut at_most) = (0.0, 0.0);
        for (cover, share) in vector_paint
            .chain(self.screen_images.iter().map(|screen_image| (screen_image.cover(reach), screen_image.share)))
        {
            surely += share * f32::from(cover == Cover::Opaque);
            at_most += share * f32::from(cover != Cover::Clear);
        }
        let is_solid = surely >= SOLID && self.placed.opacity == 1.0 && self.rect.contains_rect(rect);
        if at_most < SOLID {
            Cover::Clear
        } else if is_solid && corners(rect).iter().all(|&at| self.is_between(behind, at)) {
            Cover::Opaque
        } else {
            Cover::Partial
        }
    }
}

/// Fills `near` with the occluders that matter within `rect`. Returns true if `rect` is all hidden or all clear.
fn sift<'a>(
    occluders: &[&'a Occluder<'a>],
    rect: Rect,
    behind: &ScreenMapping,
    near: &mut Vec<&'a Occluder<'a>>,
) -> bool {
    near.clear();
    for &occluder in occluders {
        match occluder.cover(rect, behind) {
            Cover::Clear => {}
            Cover::Partial => near.push(occluder),
            Cover::Opaque => {
                near.splice(.., [occluder]);
                return true;
            }
        }
    }
    near.is_empty()
}

/// What a plane's cut lines depend on: the cel's serial, projection and opacity, for it and each occluder in front.
type HidingInputs = Vec<(u64, Projection, f64)>;

/// Cuts hidden lines out of cels. It keeps the last frame's work, so that a still plane behind a still plane is cut and
/// uploaded only once.
#[derive(Default)]
pub struct HiddenLineRemover {
    coverage_cache: CoverageCache,
    cut: HashMap<usize, (HidingInputs, Arc<Cel>)>,
}

impl HiddenLineRemover {
    /// Returns `planes` without their hidden lines, within `canvas` of a frame of `size`.
    pub fn hide<'a>(&mut self, planes: &'a [PlacedCel], size: [u32; 2], canvas: Canvas) -> Vec<PlacedCel> {
        let seen: Vec<_> = planes
            .iter()
            .enumerate()
            .filter_map(|(index, placed)| {
                Some((index, placed, placed.style.as_deref()?, ScreenMapping::new(placed, index, DVec2::ONE)?))
            })
            .collect();
        let is_before = |mapping: &ScreenMapping, other: &ScreenMapping, rect: Rect| {
            corners(rect).iter().any(|&at| mapping.is_before(other, at))
        };
        let hiding: Vec<_> = seen
            .iter()
            .filter(|(_, placed, _, mapping)| {
                let hides_any = || {
                    seen.iter().any(|(_, other, _, behind)| {
                        !other.cel.lines.is_empty() && is_before(mapping, behind, canvas.rect())
                    })
                };
                placed.hides_lines() && hides_any()
            })
            .collect();
        let vector_paints: Vec<_> =
            hiding.iter().map(|(_, placed, _, mapping)| Some((*placed, *mapping, canvas))).collect();
        let occluder = |(&&(_, placed, style, mapping), cells): (&&VisiblePlane<'a>, Option<Arc<CoverageCells>>)| {
            let cel = &placed.cel;
            let painted = cel.paintings.iter().flat_map(|placed_image| {
                mapping.polygon(ScreenImage::bounds(placed_image, style.tile), canvas.rect(), 1.0)
            });
            let part = cells.as_ref().map_or_else(|| canvas.part(around(painted)), |cells| cells.blocks.canvas);
            let readable = |own: &PlacedImage| ScreenImage {
                painting: placed.meter.time(|| own.painting.readable()),
                ..ScreenImage::new(own, &mapping, style.tile)
            };
            let screen_images = cel.paintings.iter().map(readable).collect();
            (!part.is_empty()).then(|| Occluder { placed, mapping, rect: part.rect(), cells, screen_images })
        };
        let occluders: Vec<_> =
            hiding.iter().zip(self.coverage_cache.cells(&vector_paints)).filter_map(occluder).collect();

        let cut = |&(index, placed, _, mapping): &VisiblePlane| {
            let occluders: Vec<_> =
                occluders.iter().filter(|occluder| is_before(&occluder.mapping, &mapping, occluder.rect)).collect();
            if occluders.is_empty() || placed.cel.lines.is_empty() {
                return None;
            }
            let involved = [placed].into_iter().chain(occluders.iter().map(|occluder| occluder.placed));
            let inputs: HidingInputs =
                involved.map(|placed| (placed.cel.serial(), placed.projection, placed.opacity)).collect();
            let known = self.cut.get(&index).filter(|(known, _)| *known == inputs);
            let make = || placed.meter.time(|| without_hidden_lines(placed, &mapping, &occluders, size));
            let cel = known.map_or_else(make, |(_, cel)| cel.clone());
            Some((index, (inputs, cel)))
        };
        // Most frames have no occluders, and then no threads need to be woken.
        self.cut = if occluders.is_empty() { HashMap::new() } else { seen.par_iter().filter_map(cut).collect() };
        let mut planes = planes.to_vec();
        self.cut.iter().for_each(|(&index, (_, cel))| planes[index].cel = cel.clone());
        planes
    }
}

/// The points of a stretch of line, and the share of its light that gets through.
type LineStretch = (Vec<Vec2>, f32);

/// Splits a line into stretches, wherever the share of its light that gets past `occluders` changes.
fn runs(
    points: &[Vec2],
    projection: &Projection,
    mapping: &ScreenMapping,
    occluders: &[&Occluder],
    size: [u32; 2],
) -> Vec<LineStretch> {
    let mut runs: Vec<LineStretch> = vec![(vec![points[0]], f32::NAN)];
    let mut near = Vec::new();
    // A dot is one segment of no length.
    for index in 1..points.len().max(2) {
        let ends = [points[index - 1], points[index.min(points.len() - 1)]];
        if let Some(([from, to], _)) = projection.clip(ends, size) {
            let is_even = sift(occluders, around([from, to]), mapping, &mut near);
            let steps = if is_even { 1.0 } else { (2.0 * from.distance(to)).ceil().max(1.0) };
            for step in (0..steps as u32).map(f64::from) {
                let pixel = from.lerp(to, (step + 0.5) / steps);
                let hides = |occluder: &&&Occluder| occluder.is_between(mapping, pixel) && occluder.covers(pixel);
                let mut through = 1.0;
                for occluder in near.iter().filter(hides) {
                    through *= 1.0 - occluder.placed.opacity as f32;
                    if through == 0.0 {
                        break;
                    }
                }
                let last = runs.len() - 1;
                if runs[last].1.is_nan() {
                    runs[last].1 = through;
                } else if runs[last].1 != through {
                    let cut = mapping.cel_point(from.lerp(to, step / steps)).as_vec2();
                    runs[last].0.push(cut);
                    runs.push((vec![cut], through));
                }
            }
        }
        runs.last_mut().into_iter().filter(|_| points.len() > 1).for_each(|(run, _)| run.push(ends[1]));
    }
    runs.iter_mut().filter(|(_, through)| through.is_nan()).for_each(|(_, through)| *through = 1.0);
    runs
}

/// Returns a plane's cel without its hidden lines. If nothing is hidden, that is the very same cel.
fn without_hidden_lines(
    placed: &PlacedCel,
    mapping: &ScreenMapping,
    occluders: &[&Occluder],
    size: [u32; 2],
) -> Arc<Cel> {
    let (mut cel, mut is_changed, mut near) = (Cel::default(), false, Vec::new());
    for line in placed.cel.lines.iter().filter(|line| line.end > line.start) {
        let points = placed.cel.points_of(line);
        let [low, high] = bounds(points).map(|corner| corner.as_dvec2());
        let rect = around(mapping.polygon(Rect::new(low.x, low.y, high.x, high.y), Canvas::whole(size).rect(), 1.0));
        sift(occluders, rect, mapping, &mut near);
        let mut runs = if near.is_empty() {
            vec![(points.into(), 1.0)]
        } else {
            runs(points, &placed.projection, mapping, &near, size)
        };
        // A closed line has no break where it starts, so its last stretch is joined to its first.
        if let [first, .., last] = &mut runs[..]
            && first.1 == last.1
            && points.first() == points.last()
        {
            last.0.extend(&first.0[1..]);
            runs.remove(0);
        }
        for (index, (points, through)) in runs.iter().enumerate() {
            is_changed |= *through < 1.0;
            if *through > 0.0 {
                let (start, pen) = (cel.points.len() as u32, Pen { opacity: line.pen.opacity * through, ..line.pen });
                cel.points.extend(points);
                let dwell = [line.dwell[0] * f32::from(index == 0), line.dwell[1] * f32::from(index + 1 == runs.len())];
                cel.lines.push(Line { start, end: cel.points.len() as u32, pen, dwell });
            }
        }
    }
    if is_changed { cel.into() } else { placed.cel.clone() }
}
