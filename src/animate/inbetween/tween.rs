//! A pair of keys, ready to blend.

use std::sync::OnceLock;

use glam::Vec2;

use super::crop::Crop;
use super::gaps::{HiddenStretch, HiddenStretches, steps};
use super::occluder::FrontPart;
use super::paint::{PaintTween, PaintedKey};
use crate::cel::drawing::{Cel, Drawing, ErrorStep, Line, PaintExtent, Pen, Ranks, stretch_within};

/// The poses on a curved path: the keys and five between, which make two cubics. One cubic would
/// flatten half a turn by 2%.
pub(super) const CURVED_POSES: usize = 7;

/// Poses of the same points at even steps from key to key, and the lines that run through them.
#[derive(Debug)]
pub struct Tween {
    /// Two for straight paths, or else [`CURVED_POSES`].
    pub(super) poses: Vec<Vec<Vec2>>,
    /// Where each point lies in each key.
    pub(super) spots: [Vec<KeyPlace>; 2],
    /// Likewise for the middle of the step that leads to each point.
    pub(super) ways: [Vec<KeyPlace>; 2],
    /// For each point of a line that only one key has, the share of the way from that key for which it shows.
    pub(super) lifetimes: Vec<f32>,
    pub(super) lines: Vec<TweenLine>,
    pub(super) occluders: Vec<FrontPart>,
    vector_paint: Option<PaintTween>,
    crop: Option<Crop>,
    ranks: OnceLock<Ranks>,
}

/// A place on a key's drawing.
#[derive(Clone, Copy, Debug)]
pub(super) struct KeyPlace {
    pub stroke: u32,
    /// The share of the stroke's length.
    pub along: f32,
}

impl KeyPlace {
    /// For a point of a line that the key does not have.
    pub const NOWHERE: Self = Self { stroke: u32::MAX, along: 0.0 };

    pub fn is_somewhere(self) -> bool {
        self.stroke != Self::NOWHERE.stroke
    }
}

/// A line's look in each key. It takes the points after the line before it.
#[derive(Clone, Copy, Debug)]
pub(super) struct TweenLine {
    pub end: u32,
    pub pens: [Pen; 2],
    pub dwells: [[f32; 2]; 2],
    /// The key that has it, if only one does.
    pub lone_key: Option<usize>,
}

/// The weights of the cubic through four evenly spaced poses at `x`, which is 0 at the first and 3
/// at the last.
fn cubic_weights(x: f32) -> [f32; 4] {
    let (a, b, c) = (x - 1.0, x - 2.0, x - 3.0);
    [-a * b * c / 6.0, x * b * c / 2.0, -x * a * c / 2.0, x * a * b / 6.0]
}

/// The one per-frame kernel. It reads each pose once, so it runs at the speed of memory.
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
            poses: vec![Vec::new(); poses],
            spots: Default::default(),
            ways: Default::default(),
            lifetimes: Vec::new(),
            occluders: Vec::new(),
            vector_paint: None,
            crop: None,
            lines: Vec::new(),
            ranks: OnceLock::new(),
        }
    }

    pub fn point_count(&self) -> usize {
        self.poses[0].len()
    }

    /// With its lines cut as those of the keys that it was made from are: at the page's edge, and by their own fills.
    pub fn cropped(mut self, keys: [&Drawing; 2], origins: [kurbo::Point; 2]) -> Self {
        let fills = [0, 1].map(|key| FrontPart::of_fills(&self, key, keys[key]));
        self.occluders.extend(fills.into_iter().flatten());
        Self { crop: Crop::new(&self, keys, origins), ..self }
    }

    /// With the paint of the two keys that it was made from.
    pub fn painted(self, keys: [PaintedKey; 2], extent: PaintExtent, tolerance: f64) -> Self {
        Self { vector_paint: Some(PaintTween::new(&self, keys, extent, tolerance)), ..self }
    }

    pub(super) fn pose_at(&self, key: usize) -> &[Vec2] {
        &self.poses[key * (self.poses.len() - 1)]
    }

    pub(super) fn middle_pose(&self) -> Vec<Vec2> {
        let [before, after] = [self.poses.len() - 1, self.poses.len()].map(|twice| &self.poses[twice / 2]);
        before.iter().zip(after).map(|(before, after)| before.midpoint(*after)).collect()
    }

    /// The points of each line.
    pub(super) fn line_spans(&self) -> impl Iterator<Item = std::ops::Range<u32>> {
        self.lines.iter().scan(0, |start, line| Some(std::mem::replace(start, line.end)..line.end))
    }

    /// For each of a key's strokes, the steps along it in order, each by the point that it leads to.
    pub(super) fn steps_along(&self, key: usize, strokes: usize) -> Vec<Vec<u32>> {
        let (ways, mut steps) = (&self.ways[key], vec![Vec::new(); strokes]);
        for point in self.line_spans().flat_map(|span| span.start + 1..span.end) {
            steps.get_mut(ways[point as usize].stroke as usize).into_iter().for_each(|steps| steps.push(point));
        }
        let along = |point: &u32| ways[*point as usize].along;
        steps.iter_mut().for_each(|steps| steps.sort_by(|a, b| along(a).total_cmp(&along(b))));
        steps
    }

    /// The points along one of a key's strokes in order, given the `steps` along it.
    pub(super) fn course(&self, key: usize, steps: &[u32]) -> Vec<u32> {
        let mut points = Vec::new();
        for &step in steps {
            // An end that is on the next stroke, or round the seam of a closed one, says nothing.
            let lead = |end: u32| {
                let (spot, middle) = (self.spots[key][end as usize], self.ways[key][step as usize]);
                let is_telling = spot.stroke == middle.stroke && (spot.along - middle.along).abs() <= 0.5001;
                if is_telling { spot.along - middle.along } else { 0.0 }
            };
            let ends = if lead(step) >= lead(step - 1) { [step - 1, step] } else { [step, step - 1] };
            points.extend(&ends[usize::from(points.last() == Some(&ends[0]))..]);
        }
        points
    }

    /// The same for each of a key's strokes.
    pub(super) fn courses(&self, key: usize, strokes: usize) -> Vec<Vec<u32>> {
        self.steps_along(key, strokes).iter().map(|steps| self.course(key, steps)).collect()
    }

    /// They are worked out when first asked for, from both keys and any curved poses between.
    pub fn ranks(&self) -> &Ranks {
        self.ranks.get_or_init(|| {
            let poses: Vec<_> = self.poses.iter().step_by(self.poses.len().div_ceil(4)).map(Vec::as_slice).collect();
            Ranks::new(&poses, self.line_spans().map(|span| span.start as usize..span.end as usize))
        })
    }

    /// With only the points that are needed at `step`. It can be blended, but not joined to another.
    pub fn thinned(&self, step: ErrorStep) -> Self {
        let (ranks, mut start, mut end) = (self.ranks(), 0, 0);
        let line = |line: &TweenLine| {
            let count = ranks.count_among(step, std::mem::replace(&mut start, line.end)..line.end);
            end += count;
            (count > 0).then_some(TweenLine { end, ..*line })
        };
        let poses = self.poses.iter().map(|pose| ranks.keep(step, pose)).collect();
        let vector_paint = self.vector_paint.as_ref().map(|vector_paint| vector_paint.thinned(self, ranks.kept(step)));
        let is_kept = self.line_spans().map(|span| ranks.count_among(step, span) > 0);
        let crop = self.crop.as_ref().map(|crop| crop.thinned(is_kept));
        let counts =
            ranks.kept(step).scan(0, |count, is_kept| Some(*count + u32::from(is_kept)).inspect(|new| *count = *new));
        let before = std::cell::LazyCell::new(|| [0].into_iter().chain(counts).collect::<Vec<_>>());
        let occluders = self.occluders.iter().map(|occluder| occluder.thinned(&before)).collect();
        Self {
            poses,
            vector_paint,
            crop,
            occluders,
            lifetimes: ranks.keep(step, &self.lifetimes),
            lines: self.lines.iter().filter_map(line).collect(),
            ..Self::empty(0)
        }
    }

    /// The bytes that one frame's blend reads.
    pub fn bytes_read(&self) -> usize {
        self.poses.len().min(4) * self.point_count() * size_of::<Vec2>()
    }

    /// Roughly the memory it takes, for cache budgets.
    pub fn bytes(&self) -> usize {
        self.point_count() * (self.poses.len() * size_of::<Vec2>() + 4 * size_of::<KeyPlace>())
            + self.vector_paint.as_ref().map_or(0, PaintTween::bytes)
            + size_of_val(&self.lines[..])
    }

    /// How fast a point moves at a key, for each unit of progress.
    pub(super) fn velocity(&self, key: usize, point: usize) -> Vec2 {
        let last = self.poses.len() - 1;
        let from_key = |step: usize| self.poses[if key == 0 { step } else { last - step }][point];
        let away = |step| from_key(step) - from_key(0);
        let outward = if last == 1 { away(1) } else { 18.0 * away(1) - 9.0 * away(2) + 2.0 * away(3) };
        if key == 0 { outward } else { -outward }
    }

    /// Draws into `cel` the picture at `progress`, which is 0 at the first key and 1 at the second.
    pub fn blend(&self, progress: f32, cel: &mut Cel) {
        self.blend_with(progress, None, cel);
    }

    /// As [`Self::blend`], adding two more weighted poses.
    pub(super) fn blend_with(&self, progress: f32, more: Option<[(&[Vec2], f32); 2]>, cel: &mut Cel) {
        let mut terms: Vec<(&[Vec2], f32)> = match &self.poses[..] {
            [from, to] => vec![(from, 1.0 - progress), (to, progress)],
            poses => {
                // An ease may overshoot, but a cubic is no guide far past its poses.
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
        cel.lines.extend(self.line_spans().zip(&self.lines).map(|(span, &TweenLine { pens, dwells, .. })| Line {
            start: span.start,
            end: span.end,
            pen: pens[0].lerp(pens[1], progress),
            dwell: Vec2::from(dwells[0]).lerp(dwells[1].into(), progress).into(),
        }));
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
        let lone = self.line_spans().zip(&self.lines).filter_map(|(span, line)| Some((span, line.lone_key?)));
        lone.flat_map(move |(span, key)| {
            let away = (progress - key as f32).abs();
            steps(span).flat_map(move |step| {
                let left = step.map(|point| self.lifetimes[point as usize] - away);
                HiddenStretches::around(step[1], stretch_within([left.into()]).filter(|_| away < 1.0))
            })
        })
    }
}
