//! A prepared pair of keys, and blending a frame from it.

use std::sync::OnceLock;

use glam::Vec2;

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
    vector_paint: Option<PaintTween>,
    crop: Option<Crop>,
    ranks: OnceLock<Ranks>,
}

/// The weights at `x` of the cubic through four evenly spaced poses. `x` is 0 at the first pose and 3 at the last.
fn cubic_weights(x: f32) -> [f32; 4] {
    let (a, b, c) = (x - 1.0, x - 2.0, x - 3.0);
    [-a * b * c / 6.0, x * b * c / 2.0, -x * a * c / 2.0, x * a * b / 6.0]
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
        self.blend_with(progress, None, cel);
    }

    /// Blends as [`Self::blend`] does, and adds two `more` weighted poses to the sum.
    pub(super) fn blend_with(&self, progress: f32, more: Option<[(&[Vec2], f32); 2]>, cel: &mut Cel) {
        let mut terms: Vec<(&[Vec2], f32)> = match &self.geometry.poses[..] {
            [from, to] => vec![(from, 1.0 - progress), (to, progress)],
            poses => {
                // An ease may overshoot, but a cubic is unreliable far beyond its poses, so progress is limited.
                let (x, first) = (6.0 * progress.clamp(-0.5, 1.5), if progress < 0.5 { 0 } else { 3 });
                poses[first..].iter().map(Vec::as_slice).zip(cubic_weights(x - first as f32)).collect()
            }
        };
        terms.extend(more.into_iter().flatten());
        cel.reuse(self.point_count());
        match terms.len() {
            2 => sum::<2>(&terms, &mut cel.points),
            4 => sum::<4>(&terms, &mut cel.points),
            _ => sum::<6>(&terms, &mut cel.points),
        }

        let progress = progress.clamp(0.0, 1.0);
        cel.lines.extend(self.geometry.line_spans().zip(&self.geometry.lines).map(
            |(span, &TweenLine { pens, dwells, .. })| Line {
                start: span.start,
                end: span.end,
                pen: pens[0].lerp(pens[1], progress),
                dwell: Vec2::from(dwells[0]).lerp(dwells[1].into(), progress).into(),
            },
        ));
        let mut gaps = HiddenStretches::default();
        gaps.add(
            self.absences(progress).chain(self.occluders.iter().flat_map(|front| front.gaps(&cel.points, progress))),
        );
        cel.vector_paint = self
            .vector_paint
            .as_ref()
            .map(|vector_paint| vector_paint.vector_paint(&cel.points, &gaps, progress).into());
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
