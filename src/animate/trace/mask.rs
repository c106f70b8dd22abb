//! Sets of pixels, with their connected pieces, distance transforms and outlines.

use glam::{IVec2, Vec2};

use super::grid::{AROUND, Grid, centre};

/// A set of pixels, as a grid that is true at each member.
pub type Mask = Grid<bool>;

/// The length of the diagonal of some pixels' bounding box.
pub fn extent(piece: &[IVec2]) -> f32 {
    let (low, high) = piece.iter().fold((IVec2::MAX, IVec2::MIN), |(low, high), &at| (low.min(at), high.max(at)));
    (high - low).as_vec2().length()
}

impl Mask {
    /// The pixels that are set, row by row.
    pub fn members(&self) -> Vec<IVec2> {
        let (mut members, width) = (Vec::new(), self.size.x as usize);
        for (at, &is_set) in self.cells.iter().enumerate() {
            if is_set {
                members.push(IVec2::new((at % width) as i32, (at / width) as i32));
            }
        }
        members
    }

    pub fn fill(&mut self, pixels: &[IVec2], value: bool) {
        pixels.iter().for_each(|&pixel| self.set(pixel, value));
    }

    /// The groups of pixels that touch, if only at a corner.
    pub fn pieces(&self) -> Vec<Vec<IVec2>> {
        let mut left = self.clone();
        self.members().into_iter().filter_map(|seed| left.take_piece(seed, 1)).collect()
    }

    /// The enclosed groups of unset pixels that have at most `area` pixels.
    pub fn holes(&self, area: usize) -> Vec<Vec<IVec2>> {
        let mut left = self.map(|is_set| !is_set);
        let gaps = self.members().into_iter().filter_map(|pixel| left.take_piece(pixel + IVec2::X, 2));
        gaps.filter(|gap| gap.len() <= area && !gap.iter().any(|&pixel| self.is_at_border(pixel))).collect()
    }

    /// Clears and returns the piece that holds `seed`. A `stride` of 1 connects pixels at corners too; 2, only at
    /// sides.
    fn take_piece(&mut self, seed: IVec2, stride: usize) -> Option<Vec<IVec2>> {
        let (mut piece, mut done) = (self.get(seed).then(|| vec![seed])?, 0);
        self.set(seed, false);
        while let Some(&pixel) = piece.get(done) {
            for direction in 0..8 / stride {
                let next = pixel + AROUND[direction * stride];
                if self.get(next) {
                    self.set(next, false);
                    piece.push(next);
                }
            }
            done += 1;
        }
        Some(piece)
    }

    pub fn is_at_border(&self, pixel: IVec2) -> bool {
        pixel.min_element() == 0 || (self.size - pixel).min_element() == 1
    }

    /// Whether any of the four pixels that share a side with `pixel` is unset.
    pub fn is_at_rim(&self, pixel: IVec2) -> bool {
        AROUND.iter().step_by(2).any(|&step| !self.get(pixel + step))
    }

    /// The distance from each pixel to the nearest unset one. Everything beyond the edges counts as unset.
    ///
    /// Down the columns the distance is a count. Along a row it is the lower envelope of one parabola for each column,
    /// after Felzenszwalb and Huttenlocher.
    pub fn depths(&self) -> Grid<f32> {
        let (mut depths, width) = (self.map(f32::from), self.size.x as usize);
        let cells = &mut depths.cells;
        for at in width..cells.len() {
            cells[at] *= cells[at - width] + 1.0;
        }
        for at in (0..cells.len()).rev() {
            cells[at] = cells[at].min(cells.get(at + width).map_or(1.0, |below| below + 1.0));
        }
        // Each parabola is stored as its column, its squared depth, and the x from which it is the lowest.
        let mut envelope: Vec<[f64; 3]> = Vec::new();
        for run in cells.chunks_mut(width).flat_map(|row| row.split_mut(|&depth| depth == 0.0)) {
            if run.is_empty() {
                continue;
            }
            envelope.clear();
            envelope.push([-1.0, 0.0, f64::MIN]);
            for (x, &depth) in run.iter().chain(&[0.0]).enumerate() {
                let (x, squared) = (x as f64, f64::from(depth * depth));
                while let Some(&[column, height, start]) = envelope.last() {
                    let crossing = (squared + x * x - height - column * column) / (2.0 * (x - column));
                    if crossing > start {
                        envelope.push([x, squared, crossing]);
                        break;
                    }
                    envelope.pop();
                }
            }
            let mut lowest = 0;
            for (x, depth) in run.iter_mut().enumerate() {
                while envelope.get(lowest + 1).is_some_and(|next| next[2] < x as f64) {
                    lowest += 1;
                }
                let [column, height, _] = envelope[lowest];
                *depth = ((x as f64 - column).powi(2) + height).sqrt() as f32;
            }
        }
        depths
    }

    /// The closed lines round one of its pieces, the outermost first, through the middles of pixels' sides.
    pub fn outlines(&self, piece: &[IVec2]) -> Vec<Vec<Vec2>> {
        let outline = |sides: Vec<[IVec2; 2]>| {
            sides.iter().chain(sides.first()).map(|&[pixel, out]| centre(pixel) + out.as_vec2() / 2.0).collect()
        };
        // Every outline has an upper side, and a piece begins with its uppermost pixel.
        let tops = piece.iter().copied().filter(|&pixel| !self.get(pixel - IVec2::Y));
        borders(tops, |pixel| self.get(pixel)).into_iter().map(outline).collect()
    }
}

/// Follows each border of a set of pixels that runs along the upper side of one of `tops`. A border is a list of sides,
/// each given by its pixel and the step out of the set.
pub fn borders(tops: impl IntoIterator<Item = IVec2>, is_set: impl Fn(IVec2) -> bool) -> Vec<Vec<[IVec2; 2]>> {
    let (mut passed, mut borders) = (std::collections::HashSet::new(), Vec::new());
    for first in tops {
        let (mut pixel, mut out, mut border) = (first, IVec2::NEG_Y, Vec::new());
        while out != IVec2::NEG_Y || passed.insert(pixel) {
            border.push([pixel, out]);
            let ahead = out.perp();
            (pixel, out) = match (is_set(pixel + ahead + out), is_set(pixel + ahead)) {
                (true, _) => (pixel + ahead + out, -ahead),
                (_, true) => (pixel + ahead, out),
                _ => (pixel, ahead),
            };
        }
        borders.extend((!border.is_empty()).then_some(border));
    }
    borders
}
