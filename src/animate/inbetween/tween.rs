//! A prepared pair of keys, and blending a frame from it.

use std::sync::OnceLock;

use glam::Vec2;

use super::correction::Retouch;
use super::crop::Crop;
use super::gaps::{HiddenStretch, HiddenStretches, steps};
use super::geometry::{KeyPlace, TweenGeometry, TweenLine};
use super::occluder::FrontPart;
use super::paint::{PaintTween, PaintedKey};
use crate::animate::opaquing::Carried;
use crate::cel::drawing::{Cel, Drawing, ErrorStep, Line, PaintExtent, Ranks, stretch_within};

/// The prepared motion from one key to the next: its lines, what hides them, and the paint that moves with them.
#[derive(Debug)]
pub struct Tween {
    pub(super) geometry: TweenGeometry,
    pub(super) occluders: Vec<FrontPart>,
    /// How many of the `occluders`, at the end, are the keys' own fills.
    fill_occluders: usize,
    pub(super) vector_paint: Option<PaintTween>,
    crop: Option<Crop>,
    ranks: OnceLock<Ranks>,
}

/// The weighted sum of poses, the only per-frame kernel. It reads each pose once, so it runs at the speed of memory.
fn sum<const N: usize>(terms: &[(&[Vec2], f32)], points: &mut [Vec2]) {
    let out: &mut [f32] = bytemuck::cast_slice_mut(points);
    let poses: [&[f32]; N] = std::array::from_fn(|term| &bytemuck::cast_slice(terms[term].0)[..out.len()]);
    let weights: [f32; N] = std::array::from_fn(|term| terms[term].1);
    for (index, out) in out.iter_mut().enumerate() {
        *out = (0..N).map(|term| poses[term][index] * weights[term]).sum();
    }
}

impl Tween {
    pub(super) fn empty(poses: usize) -> Self {
        Self {
            geometry: TweenGeometry { poses: vec![Vec::new(); poses], ..Default::default() },
            occluders: Vec::new(),
            fill_occluders: 0,
            vector_paint: None,
            crop: None,
            ranks: OnceLock::new(),
        }
    }

    pub fn point_count(&self) -> usize {
        self.geometry.point_count()
    }

    /// Makes the tween cut its lines as its `keys` do: at the page's edge, and where their own fills hide them.
    pub fn cropped(mut self, keys: [&Drawing; 2], origins: [kurbo::Point; 2]) -> Self {
        let fills = [0, 1].map(|key| FrontPart::of_fills(&self.geometry, key, keys[key]));
        self.fill_occluders = fills[0].len() + fills[1].len();
        self.occluders.extend(fills.into_iter().flatten());
        Self { crop: Crop::new(&self.geometry, keys, origins), ..self }
    }

    /// Adds the paint of the two keys that the tween was made from.
    pub fn painted(self, keys: [PaintedKey; 2], extent: PaintExtent, tolerance: f64) -> Self {
        Self { vector_paint: Some(PaintTween::new(&self.geometry, keys, extent, tolerance)), ..self }
    }

    /// Where the tween moves the regions of its first key, on the page of its second.
    pub fn carry_regions(&self, from: PaintedKey, onto: PaintedKey, tolerance: f64) -> Vec<Carried> {
        super::paint::carry_regions(&self.geometry, from, onto, tolerance)
    }

    /// The ranks by which its points are thinned. They are worked out on first use, from the keys and any curved poses.
    pub fn ranks(&self) -> &Ranks {
        self.ranks.get_or_init(|| {
            let poses: Vec<_> =
                self.geometry.poses.iter().step_by(self.geometry.poses.len().div_ceil(4)).map(Vec::as_slice).collect();
            Ranks::new(&poses, self.geometry.line_spans().map(|span| span.start as usize..span.end as usize))
        })
    }

    /// A copy with only the points that are needed at `step`. It can be blended, but not used to make a `Flow`.
    pub fn thinned(&self, step: ErrorStep) -> Self {
        let (ranks, mut start, mut end) = (self.ranks(), 0, 0);
        let line = |line: &TweenLine| {
            let count = ranks.count_among(step, std::mem::replace(&mut start, line.end)..line.end);
            end += count;
            (count > 0).then_some(TweenLine { end, ..*line })
        };
        let poses = self.geometry.poses.iter().map(|pose| ranks.keep(step, pose)).collect();
        let vector_paint =
            self.vector_paint.as_ref().map(|vector_paint| vector_paint.thinned(&self.geometry, ranks.kept(step)));
        let is_kept = self.geometry.line_spans().map(|span| ranks.count_among(step, span) > 0);
        let crop = self.crop.as_ref().map(|crop| crop.thinned(is_kept));
        let counts =
            ranks.kept(step).scan(0, |count, is_kept| Some(*count + u32::from(is_kept)).inspect(|new| *count = *new));
        let before = std::cell::LazyCell::new(|| [0].into_iter().chain(counts).collect::<Vec<_>>());
        let occluders = self.occluders.iter().map(|occluder| occluder.thinned(&before)).collect();
        Self {
            geometry: TweenGeometry {
                poses,
                lifetimes: ranks.keep(step, &self.geometry.lifetimes),
                lines: self.geometry.lines.iter().filter_map(line).collect(),
                ..Default::default()
            },
            vector_paint,
            crop,
            occluders,
            fill_occluders: self.fill_occluders,
            ..Self::empty(0)
        }
    }

    /// The bytes that one frame's blend reads.
    pub fn bytes_read(&self) -> usize {
        self.geometry.poses.len().min(4) * self.point_count() * size_of::<Vec2>()
    }

    /// Roughly the memory it takes, for cache budgets.
    pub fn bytes(&self) -> usize {
        self.point_count()
            * (self.geometry.poses.len() * size_of::<Vec2>() + 4 * size_of::<KeyPlace>() + size_of::<f32>())
            + self.vector_paint.as_ref().map_or(0, PaintTween::bytes)
            + size_of_val(&self.geometry.lines[..])
    }

    /// Draws into `cel` the picture at `progress`, which is 0 at the first key and 1 at the second.
    pub fn blend(&self, progress: f32, cel: &mut Cel) {
        self.pose(progress, None, cel);
        self.finish(progress, Retouch::NONE, cel);
    }

    /// Gives `cel` the tween's points at `progress`, with two `more` weighted poses added to the sum.
    pub(super) fn pose(&self, progress: f32, more: Option<[(&[Vec2], f32); 2]>, cel: &mut Cel) {
        let mut terms = Vec::from_iter(self.geometry.weighted_poses(progress));
        terms.extend(more.into_iter().flatten());
        cel.reuse(self.point_count());
        match terms.len() {
            2 => sum::<2>(&terms, &mut cel.points),
            4 => sum::<4>(&terms, &mut cel.points),
            _ => sum::<6>(&terms, &mut cel.points),
        }
    }

    /// The stretches that are not part of the drawing at `progress`: those that have gone, are yet to come, or are behind
    /// a part that is only an outline.
    pub(super) fn gaps(&self, points: &[Vec2], progress: f32) -> HiddenStretches {
        let (outlines, mut gaps) =
            (&self.occluders[..self.occluders.len() - self.fill_occluders], HiddenStretches::default());
        gaps.add(self.absences(progress).chain(outlines.iter().flat_map(|front| front.gaps(points, progress))));
        gaps
    }

    /// Gives `cel` the lines and the paint that go with the points that it has been posed with.
    pub(super) fn finish(&self, progress: f32, retouch: Retouch, cel: &mut Cel) {
        let progress = progress.clamp(0.0, 1.0);
        cel.lines.extend(self.geometry.line_spans().zip(&self.geometry.lines).enumerate().map(
            |(line, (span, &TweenLine { pens, dwells, .. }))| Line {
                start: span.start,
                end: span.end,
                pen: retouch.of_line(line).pen(pens[0].lerp(pens[1], progress)),
                dwell: Vec2::from(dwells[0]).lerp(dwells[1].into(), progress).into(),
            },
        ));
        let mut gaps = self.gaps(&cel.points, progress);
        gaps.add(retouch.erased());
        // In art, the ink behind a fill is kept, so that it is there if the fill is moved.
        if self.vector_paint.as_ref().is_none_or(|paint| paint.extent != PaintExtent::Editable) {
            let fills = &self.occluders[self.occluders.len() - self.fill_occluders..];
            gaps.add(fills.iter().flat_map(|fill| fill.gaps(&cel.points, progress)));
        }
        cel.vector_paint =
            self.vector_paint.as_ref().map(|paint| paint.vector_paint(&cel.points, &gaps, progress, retouch).into());
        gaps.add(self.crop.iter().flat_map(|crop| crop.gaps(cel, progress)));
        gaps.cut(cel);
    }

    /// The gaps where lines with no partner have gone, or are yet to come.
    fn absences(&self, progress: f32) -> impl Iterator<Item = HiddenStretch> {
        let lone = self
            .geometry
            .line_spans()
            .zip(&self.geometry.lines)
            .filter_map(|(span, line)| Some((span, line.lone_key?)));
        lone.flat_map(move |(span, key)| {
            let away = (progress - key as f32).abs();
            steps(span).flat_map(move |step| {
                let left = step.map(|point| self.geometry.lifetimes[point as usize] - away);
                HiddenStretches::around(step[1], stretch_within([left.into()]).filter(|_| away < 1.0))
            })
        })
    }
}
