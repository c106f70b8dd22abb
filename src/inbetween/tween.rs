//! A pair of keys, ready to blend.

use std::sync::OnceLock;

use glam::Vec2;

use super::coat::{CoatTween, Painted};
use super::crop::Crop;
use crate::drawing::{Cel, Drawing, Extent, Line, Pen, Ranks, Step};

/// The poses on a curved path: the keys and five between, which make two cubics. One cubic would
/// flatten half a turn by 2%.
pub(super) const CURVED_POSES: usize = 7;

/// Poses of the same points at even steps from key to key, and the lines that run through them.
#[derive(Debug)]
pub struct Tween {
    /// Two for straight paths, or else [`CURVED_POSES`].
    pub(super) poses: Vec<Vec<Vec2>>,
    /// Where each point lies in each key.
    pub(super) spots: [Vec<Spot>; 2],
    /// Likewise for the middle of the step that leads to each point.
    pub(super) ways: [Vec<Spot>; 2],
    pub(super) lines: Vec<TweenLine>,
    coat: Option<CoatTween>,
    crop: Option<Crop>,
    ranks: OnceLock<Ranks>,
}

/// A place on a key's drawing.
#[derive(Clone, Copy, Debug)]
pub(super) struct Spot {
    pub stroke: u32,
    /// The share of the stroke's length.
    pub along: f32,
}

impl Spot {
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
    pub growth: Option<Growth>,
}

/// How a line that only one key has comes or goes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Growth {
    /// The key that has it.
    pub key: usize,
    pub manner: Manner,
}

/// A line that grows is opaque for all but the first of its growing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Manner {
    /// It is drawn out from this share of the way along it.
    DrawnFrom(f32),
    /// Its poses do the growing.
    Swells,
    /// It fades between these two stages of progress.
    Dissolves([f32; 2]),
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
            coat: None,
            crop: None,
            lines: Vec::new(),
            ranks: OnceLock::new(),
        }
    }

    pub fn point_count(&self) -> usize {
        self.poses[0].len()
    }

    /// With those lines cut at the page's edge that run off it in either of the keys that it was made from.
    pub fn cropped(self, keys: [&Drawing; 2], origins: [kurbo::Point; 2]) -> Self {
        Self { crop: Crop::new(&self, keys, origins), ..self }
    }

    /// With the paint of the two keys that it was made from.
    pub fn painted(self, keys: [Painted; 2], extent: Extent, tolerance: f64) -> Self {
        Self { coat: Some(CoatTween::new(&self, keys, extent, tolerance)), ..self }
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

    /// They are worked out when first asked for, from both keys and any curved poses between.
    pub fn ranks(&self) -> &Ranks {
        self.ranks.get_or_init(|| {
            let poses: Vec<_> = self.poses.iter().step_by(self.poses.len().div_ceil(4)).map(Vec::as_slice).collect();
            Ranks::new(&poses, self.line_spans().map(|span| span.start as usize..span.end as usize))
        })
    }

    /// With only the points that are needed at `step`. It can be blended, but not joined to another.
    pub fn thinned(&self, step: Step) -> Self {
        let (ranks, mut start, mut end) = (self.ranks(), 0, 0);
        let line = |line: &TweenLine| {
            let count = ranks.count_among(step, std::mem::replace(&mut start, line.end)..line.end);
            end += count;
            (count > 0).then_some(TweenLine { end, ..*line })
        };
        let poses = self.poses.iter().map(|pose| ranks.keep(step, pose)).collect();
        let coat = self.coat.as_ref().map(|coat| coat.thinned(self, ranks.kept(step)));
        let is_kept = self.line_spans().map(|span| ranks.count_among(step, span) > 0);
        let crop = self.crop.as_ref().map(|crop| crop.thinned(is_kept));
        Self { poses, coat, crop, lines: self.lines.iter().filter_map(line).collect(), ..Self::empty(0) }
    }

    /// The bytes that one frame's blend reads.
    pub fn bytes_read(&self) -> usize {
        self.poses.len().min(4) * self.point_count() * size_of::<Vec2>()
    }

    /// Roughly the memory it takes, for cache budgets.
    pub fn bytes(&self) -> usize {
        self.point_count() * (self.poses.len() * size_of::<Vec2>() + 4 * size_of::<Spot>())
            + self.coat.as_ref().map_or(0, CoatTween::bytes)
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

        let mut presences = Vec::new();
        // A line is whole at 1, and fades over the last of its shrinking.
        const FADING: f32 = 0.25;
        let (mut start, progress) = (0, progress.clamp(0.0, 1.0));
        for &TweenLine { end, pens, dwells, growth } in &self.lines {
            let dwell = Vec2::from(dwells[0]).lerp(dwells[1].into(), progress).into();
            let mut line = Line { start, end, pen: pens[0].lerp(pens[1], progress), dwell };
            let mut presence = 1.0;
            if let Some(Growth { key, manner }) = growth {
                let towards_key = |share: f32| if key == 0 { 1.0 - share } else { share };
                let grown = towards_key(progress);
                presence = match manner {
                    Manner::Dissolves([from, to]) => towards_key(((progress - from) / (to - from)).clamp(0.0, 1.0)),
                    _ => (grown / FADING).min(1.0),
                };
                if let Manner::DrawnFrom(root) = manner {
                    trim(&mut line, &mut cel.points, [root * (1.0 - grown), root + (1.0 - root) * grown]);
                }
            }
            line.pen.opacity *= presence;
            cel.lines.push(line);
            presences.extend(self.coat.is_some().then_some(presence));
            start = end;
        }
        cel.coat = self.coat.as_ref().map(|coat| coat.coat(cel, &presences, progress).into());
        self.crop.iter().for_each(|crop| crop.cut(cel, progress));
    }
}

/// Keeps the stretch of `line` between two shares of its length. Its other points go to the ends, so that paint follows.
fn trim(line: &mut Line, points: &mut [Vec2], shares: [f32; 2]) {
    let own = &mut points[line.start as usize..line.end as usize];
    let length: f32 = own.windows(2).map(|ends| ends[0].distance(ends[1])).sum();
    let locate = |share: f32| {
        let mut left = share * length;
        for (index, ends) in own.windows(2).enumerate() {
            let step = ends[0].distance(ends[1]);
            if left < step {
                return (index, ends[0].lerp(ends[1], left / step));
            }
            left -= step;
        }
        (own.len() - 2, own[own.len() - 1])
    };
    if length > 0.0 {
        let [(first, from), (last, to)] = shares.map(locate);
        own[..=first].fill(from);
        own[last + 1..].fill(to);
        (line.start, line.end) = (line.start + first as u32, line.start + last as u32 + 2);
    }
}
