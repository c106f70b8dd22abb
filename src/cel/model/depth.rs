//! A depth buffer that holds only the pixels that are asked about, and hides the lines behind the model there.

use glam::{IVec2, Mat3, Vec2, Vec3};

use super::{AlphaMode, ViewedModel};

/// A line is hidden by what is nearer than it by this share of its depth.
const BIAS: f32 = 3e-4;
/// A partly hidden line loses any piece shorter than this, which has only leaked through beside an outline.
const MIN_PIECE_PX: f32 = 3.0;

/// The number of pixels in a row that one word of the bitmap stands for.
const WORD: i32 = u64::BITS as i32;

/// One over the depth of a model at some pixels. Pixels are counted from the corner of the model's part of the picture.
pub struct Depths<'a> {
    model: &'a ViewedModel,
    words_across: i32,
    /// A bitmap of the pixels that are held. Each word comes with the number of such pixels before it.
    words: Vec<(u64, u32)>,
    /// The value at each of those pixels, or 0 if no triangle covers it.
    nearnesses: Vec<f32>,
}

/// The projected ends of a line's segment, and the number of steps of about a pixel in which it is tested.
fn stepped(model: &ViewedModel, ends: [Vec3; 2]) -> Option<([Vec3; 2], u32)> {
    let [from, to] = model.lens.clip(ends)?;
    Some((
        [from, to],
        if model.size.min_element() == 0 { 1 } else { from.truncate().distance(to.truncate()) as u32 + 1 },
    ))
}

impl<'a> Depths<'a> {
    fn blank(model: &'a ViewedModel, bits: u64) -> Self {
        let words_across = (model.size.x + WORD - 1) / WORD;
        Self {
            model,
            words_across,
            words: vec![(bits, 0); (words_across * model.size.y) as usize],
            nearnesses: Vec::new(),
        }
    }

    pub(super) fn everywhere(model: &'a ViewedModel) -> Self {
        Self::blank(model, u64::MAX).filled()
    }

    /// The depths that are needed to hide `lines`, which are given by the indices of their points.
    pub fn along(model: &'a ViewedModel, lines: &[Vec<u32>]) -> Self {
        let mut depths = Self::blank(model, 0);
        let segments = lines.iter().flat_map(|line| line.array_windows());
        for ([from, to], steps) in
            segments.filter_map(|ends| stepped(model, ends.map(|point| model.points[point as usize])))
        {
            for step in 0..steps {
                for pixel in
                    depths.pixels_round(from.lerp(to, (step as f32 + 0.5) / steps as f32)).into_iter().flatten()
                {
                    let word = depths.word(pixel);
                    depths.words[word].0 |= 1 << (pixel.x % WORD);
                }
            }
        }
        depths.filled()
    }

    fn word(&self, pixel: IVec2) -> usize {
        (pixel.y * self.words_across + pixel.x / WORD) as usize
    }

    /// The value at a pixel that is held.
    pub(super) fn nearness(&self, pixel: IVec2) -> f32 {
        let (bits, before) = self.words[self.word(pixel)];
        self.nearnesses[(before + (bits & !(u64::MAX << (pixel.x % WORD))).count_ones()) as usize]
    }

    /// The four pixels round a point of the picture, unless the model covers none.
    fn pixels_round(&self, point: Vec3) -> Option<[IVec2; 4]> {
        let ViewedModel { origin, size, .. } = *self.model;
        let corner = (point.truncate() + 0.5).as_ivec2() - 1 - origin;
        let pixels =
            [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE].map(|by| (corner + by).min(size - 1).max(IVec2::ZERO));
        (size.min_element() > 0).then_some(pixels)
    }

    /// Draws the model's triangles on the pixels that the bitmap has.
    fn filled(mut self) -> Self {
        let (ViewedModel { mesh, points, lens, .. }, mut count) = (self.model, 0);
        for (bits, before) in &mut self.words {
            (*before, count) = (count, count + bits.count_ones());
        }
        self.nearnesses = vec![0.0; count as usize];
        let pixels: Vec<_> = points.iter().map(|&at| lens.project(at)).collect();
        let triangles =
            mesh.batches.iter().flat_map(|batch| mesh.triangles_of(batch).iter().map(move |own| (batch, own)));
        for (batch, corners) in triangles.filter(|_| count > 0) {
            let own = corners.map(|corner| points[corner as usize]);
            // The ray through a pixel is a sum of the rays to the corners, in proportion to their weights there.
            let weights_from_ray =
                (batch.alpha_mode != AlphaMode::Opaque).then(|| Mat3::from_cols(own[0], own[1], own[2]).inverse());
            let is_solid = |pixel: Vec2| {
                weights_from_ray.is_none_or(|matrix| {
                    let weights = matrix * ((pixel - lens.size / 2.0) * Vec2::new(1.0, -1.0)).extend(-lens.focal_px);
                    batch.alpha(mesh, *corners, weights / weights.element_sum()) >= batch.hiding_alpha()
                })
            };
            if own.iter().all(|corner| -corner.z >= lens.near) {
                self.fill(corners.map(|corner| pixels[corner as usize]), is_solid);
                continue;
            }
            let mut kept = Vec::new();
            for [from, to] in [0, 1, 2].map(|side| [own[side], own[(side + 1) % 3]]) {
                let [start, end] = [from, to].map(|corner| -corner.z - lens.near);
                kept.extend((start >= 0.0).then(|| lens.project(from)));
                kept.extend(
                    ((start >= 0.0) != (end >= 0.0)).then(|| lens.project(from.lerp(to, start / (start - end)))),
                );
            }
            (2..kept.len()).for_each(|last| self.fill([kept[0], kept[last - 1], kept[last]], is_solid));
        }
        self
    }

    /// Fills a triangle row by row, between the sides that cross each row. One over depth is linear on the screen.
    fn fill(&mut self, mut corners: [Vec3; 3], is_solid: impl Fn(Vec2) -> bool) {
        let ViewedModel { origin, size, .. } = *self.model;
        corners.sort_unstable_by(|a, b| a.y.total_cmp(&b.y));
        let [top, middle, bottom] = corners.map(|corner| corner - (origin.as_vec2() + 0.5).extend(0.0));
        let ceiling =
            |at: f32, most: i32| (at.min(1e6) as i32 + i32::from(at.min(1e6) > at as i32 as f32)).clamp(0, most);
        let [least, most] =
            [top.x.min(middle.x).min(bottom.x), top.x.max(middle.x).max(bottom.x)].map(|x| ceiling(x, size.x));
        // The bits of a word that stand for the pixels from `first` up to `end`.
        let span = |word: i32, first: i32, end: i32| {
            let below = |x: i32| !u64::MAX.unbounded_shl((x - word * WORD).max(0) as u32);
            below(end) & !below(first)
        };
        for word in least / WORD..(most + WORD - 1) / WORD {
            let within_box = span(word, least, most);
            for y in ceiling(top.y, size.y)..ceiling(bottom.y, size.y) {
                let (bits, before) = self.words[(y * self.words_across + word) as usize];
                if bits & within_box == 0 {
                    continue;
                }
                let cross = |from: Vec3, to: Vec3| from + (to - from) * ((y as f32 - from.y) / (to.y - from.y));
                let (long, short) = (
                    cross(top, bottom),
                    if (y as f32) < middle.y { cross(top, middle) } else { cross(middle, bottom) },
                );
                let [left, right] = if long.x < short.x { [long, short] } else { [short, long] };
                let (slope, mut due) = (
                    (right.z - left.z) / (right.x - left.x),
                    bits & span(word, ceiling(left.x, size.x), ceiling(right.x, size.x)),
                );
                let mut index = (before + (bits & !u64::MAX.unbounded_shl(due.trailing_zeros())).count_ones()) as usize;
                while due != 0 {
                    let x = word * WORD + due.trailing_zeros() as i32;
                    if is_solid((origin + IVec2::new(x, y)).as_vec2() + 0.5) {
                        self.nearnesses[index] = self.nearnesses[index].max(left.z + slope * (x as f32 - left.x));
                    }
                    (due, index) = (due & (due - 1), index + 1);
                }
            }
        }
    }

    /// Whether a point is hidden. All four pixels round it must be nearer, since a line's own faces are near its depth.
    fn hides(&self, point: Vec3) -> bool {
        self.pixels_round(point)
            .is_some_and(|pixels| pixels.into_iter().all(|pixel| self.nearness(pixel) > point.z * (1.0 + BIAS)))
    }

    /// The visible stretches, in pixels, of one of the lines for which the depths were made.
    pub fn without_hidden_lines(&self, line: &[u32]) -> Vec<Vec<Vec2>> {
        let (mut pieces, mut is_drawing, mut is_whole): (Vec<Vec<Vec2>>, _, _) = (Vec::new(), false, true);
        for ends in line.array_windows() {
            let Some(([from, to], steps)) = stepped(self.model, ends.map(|point| self.model.points[point as usize]))
            else {
                is_drawing = false;
                continue;
            };
            is_drawing &= pieces.last().and_then(|piece| piece.last()) == Some(&from.truncate());
            for step in 0..steps {
                let at = |steps_on: f32| from.lerp(to, steps_on / steps as f32);
                let shows = !self.hides(at(step as f32 + 0.5));
                match pieces.last_mut() {
                    Some(piece) if is_drawing && !shows => piece.extend((step > 0).then(|| at(step as f32).truncate())),
                    _ if shows && !is_drawing => pieces.push(vec![at(step as f32).truncate()]),
                    _ => {}
                }
                (is_drawing, is_whole) = (shows, is_whole && shows);
            }
            pieces.last_mut().filter(|_| is_drawing).into_iter().for_each(|piece| piece.push(to.truncate()));
        }
        pieces.retain(|piece| {
            is_whole || piece.windows(2).map(|ends| ends[0].distance(ends[1])).sum::<f32>() >= MIN_PIECE_PX
        });
        pieces
    }
}
