//! Values on a grid of pixels, and the filters that tracing needs. Each takes time in proportion to the pixels.

use glam::{IVec2, Vec2};

use crate::cel::painting::{Raster, Samples};

/// A pixel's neighbours, going round from the right. The even ones share a side with it.
pub const AROUND: [IVec2; 8] = [
    IVec2::new(1, 0),
    IVec2::new(1, 1),
    IVec2::new(0, 1),
    IVec2::new(-1, 1),
    IVec2::new(-1, 0),
    IVec2::new(-1, -1),
    IVec2::new(0, -1),
    IVec2::new(1, -1),
];

/// A rectangle of at least one pixel, stored row by row from the top. Pixel centres are at half-integer coordinates.
#[derive(Clone)]
pub struct Grid<T> {
    pub size: IVec2,
    pub cells: Vec<T>,
}

pub fn centre(pixel: IVec2) -> Vec2 {
    pixel.as_vec2() + 0.5
}

/// Every pixel of a grid of `size`, row by row.
pub fn pixels(size: IVec2) -> impl Iterator<Item = IVec2> {
    (0..size.y).flat_map(move |y| (0..size.x).map(move |x| IVec2::new(x, y)))
}

/// The value that `share` of the `values` are below, or zero if there are none.
pub fn quantile(values: impl IntoIterator<Item = f32>, share: f32) -> f32 {
    let mut values: Vec<_> = values.into_iter().collect();
    let Some(last) = values.len().checked_sub(1) else { return 0.0 };
    *values.select_nth_unstable_by((last as f32 * share).round() as usize, f32::total_cmp).1
}

impl<T: Copy + Default> Grid<T> {
    pub fn new(size: IVec2) -> Self {
        Self { size, cells: vec![T::default(); size.element_product() as usize] }
    }

    pub fn from_fn(size: IVec2, mut value: impl FnMut(IVec2) -> T) -> Self {
        let mut cells = Vec::with_capacity(size.element_product() as usize);
        for y in 0..size.y {
            cells.extend((0..size.x).map(|x| value(IVec2::new(x, y))));
        }
        Self { size, cells }
    }

    #[inline]
    pub fn contains(&self, pixel: IVec2) -> bool {
        (pixel.x as u32) < self.size.x as u32 && (pixel.y as u32) < self.size.y as u32
    }

    /// The value of a pixel, or the default value beyond the edges.
    #[inline]
    pub fn get(&self, pixel: IVec2) -> T {
        if self.contains(pixel) { self.cells[(pixel.y * self.size.x + pixel.x) as usize] } else { T::default() }
    }

    /// The value of a pixel, or that of the nearest one beyond the edges.
    #[inline]
    pub fn nearest(&self, pixel: IVec2) -> T {
        self.cells[(pixel.y.max(0).min(self.size.y - 1) * self.size.x + pixel.x.max(0).min(self.size.x - 1)) as usize]
    }

    /// The value of the pixel that `point` is in.
    pub fn under(&self, point: Vec2) -> T {
        self.get(point.floor().as_ivec2())
    }

    #[inline]
    pub fn set(&mut self, pixel: IVec2, value: T) {
        if self.contains(pixel) {
            self.cells[(pixel.y * self.size.x + pixel.x) as usize] = value;
        }
    }

    pub fn map<U>(&self, change: impl Fn(T) -> U) -> Grid<U> {
        Grid { size: self.size, cells: self.cells.iter().map(|&cell| change(cell)).collect() }
    }

    pub fn zip<U: Copy, V>(&self, other: &Grid<U>, mix: impl Fn(T, U) -> V) -> Grid<V> {
        Grid { size: self.size, cells: self.cells.iter().zip(&other.cells).map(|(&a, &b)| mix(a, b)).collect() }
    }

    /// Mixes each pixel with those `step` before and after it along the rows, and then down the columns.
    fn mix_threes(&mut self, step: usize, mix: impl Fn(T, T, T) -> T) {
        let [width, height] = self.size.to_array().map(|side| side as usize);
        let mix_rows = |row: &mut [T], [before, own, after]: [&[T]; 3]| {
            for (((cell, &before), &own), &after) in row.iter_mut().zip(before).zip(own).zip(after) {
                *cell = mix(before, own, after);
            }
        };
        let (mut across, mut padded) = (Self::new(self.size), Vec::new());
        for (row, mixed) in self.cells.chunks(width).zip(across.cells.chunks_mut(width)) {
            padded.clear();
            padded.resize(step, row[0]);
            padded.extend_from_slice(row);
            padded.resize(width + 2 * step, row[width - 1]);
            mix_rows(mixed, [0, step, 2 * step].map(|start| &padded[start..]));
        }
        for (y, row) in self.cells.chunks_mut(width).enumerate() {
            mix_rows(row, [y.saturating_sub(step), y, (y + step).min(height - 1)].map(|y| &across.cells[y * width..]));
        }
    }

    /// The value that `pick` prefers in the square of `radius` round each pixel. Each pass triples the width covered.
    fn spread(&self, radius: i32, pick: impl Fn(T, T) -> T) -> Self {
        let (mut spread, mut reach) = (self.clone(), 0);
        while reach < radius {
            let step = (2 * reach + 1).min(radius - reach);
            spread.mix_threes(step as usize, |a, b, c| pick(pick(a, b), c));
            reach += step;
        }
        spread
    }
}

impl<T: Copy + Default + PartialOrd> Grid<T> {
    /// The greatest value in the square of `radius` round each pixel.
    pub fn dilated(&self, radius: i32) -> Self {
        self.spread(radius, |a, b| if a > b { a } else { b })
    }

    /// The least value in the square of `radius` round each pixel.
    pub fn eroded(&self, radius: i32) -> Self {
        self.spread(radius, |a, b| if a < b { a } else { b })
    }

    /// The morphological opening, which removes the peaks that a square of `radius` does not fit in.
    pub fn opened(&self, radius: i32) -> Self {
        self.eroded(radius).dilated(radius)
    }
}

impl Grid<f32> {
    /// A binomial blur, whose variance in square pixels is half of `passes`.
    pub fn blurred(mut self, passes: u32) -> Self {
        (0..passes).for_each(|_| self.mix_threes(1, |a, b, c| 0.25 * (a + c) + 0.5 * b));
        self
    }

    /// The value at `point` by bilinear interpolation. Beyond the edges it is the value at the edge.
    #[inline]
    pub fn at(&self, point: Vec2) -> f32 {
        let point = (point - 0.5).max(Vec2::ZERO);
        let corner = point.as_ivec2();
        let share = point - corner.as_vec2();
        let row = |y| {
            let left = self.nearest(IVec2::new(corner.x, y));
            left + (self.nearest(IVec2::new(corner.x + 1, y)) - left) * share.x
        };
        let top = row(corner.y);
        top + (row(corner.y + 1) - top) * share.y
    }

    /// The same picture resampled to `size` by bilinear interpolation.
    pub fn enlarged(&self, size: IVec2) -> Self {
        let scale = self.size.as_vec2() / size.as_vec2();
        let wide = Self::from_fn(size.with_y(self.size.y), |pixel| self.at(centre(pixel) * scale.with_y(1.0)));
        let rows: Vec<_> = wide.cells.chunks(size.x as usize).collect();
        let mut cells = Vec::with_capacity(size.element_product() as usize);
        for y in (0..size.y).map(|y| ((y as f32 + 0.5) * scale.y - 0.5).max(0.0)) {
            let ([above, below], share) = ([0, 1].map(|next| rows[(y as usize + next).min(rows.len() - 1)]), y.fract());
            cells.extend(above.iter().zip(below).map(|(above, below)| above + (below - above) * share));
        }
        Self { size, cells }
    }
}

/// A picture whose pixels are sRGB codes premultiplied by alpha, and then alpha.
pub type RgbaGrid = Grid<[u8; 4]>;

impl RgbaGrid {
    /// The raster resized to `size`. Each pixel is the mean of those it covers, or of `most` by `most` among them.
    pub fn of(raster: &Raster, size: IVec2, most: usize) -> Self {
        let times_alpha = |[r, g, b, a]: [u8; 4]| match a {
            255 => [r, g, b, a],
            _ => [r, g, b, 255].map(|code| (u32::from(code) * u32::from(a) / 255) as u8),
        };
        let from = raster.size.map(|side| side as usize);
        match &raster.samples {
            Samples::Bytes(bytes) => Self::sampled(from, size, most, |at| times_alpha(bytes[at])),
            Samples::Deep(deep) => {
                Self::sampled(from, size, most, |at| times_alpha(deep[at].map(|code| (code >> 8) as u8)))
            }
            Samples::Indexed(indexed) => {
                Self::sampled(from, size, most, |at| times_alpha(indexed.colours[usize::from(indexed.indices[at])]))
            }
        }
    }

    /// The picture with each side divided by `factor`, rounding up.
    pub fn reduced(&self, factor: i32) -> Self {
        let from = self.size.to_array().map(|side| side as usize);
        Self::sampled(from, (self.size + factor - 1) / factor, usize::MAX, |at| self.cells[at])
    }

    fn sampled(from: [usize; 2], size: IVec2, most: usize, pixel: impl Fn(usize) -> [u8; 4]) -> Self {
        let [columns, rows] = [0, 1].map(|axis| {
            let edge = |index: usize| (index * from[axis] + size[axis] as usize / 2) / size[axis] as usize;
            let covered = |index| {
                let (first, count) = (edge(index), (edge(index + 1) - edge(index)).max(1));
                let taken = count.min(most);
                Vec::from_iter(
                    (0..taken).map(|each| (first + (2 * each + 1) * count / (2 * taken)).min(from[axis] - 1)),
                )
            };
            Vec::from_iter((0..size[axis] as usize).map(covered))
        });
        Self::from_fn(size, |at| {
            let (columns, rows, mut sum) = (&columns[at.x as usize], &rows[at.y as usize], glam::UVec4::ZERO);
            for y in rows {
                for x in columns {
                    let [r, g, b, a] = pixel(y * from[0] + x);
                    sum += glam::UVec4::new(r.into(), g.into(), b.into(), a.into());
                }
            }
            let mean = sum.as_vec4() / (columns.len() * rows.len()) as f32 + 0.5;
            [mean.x as u8, mean.y as u8, mean.z as u8, mean.w as u8]
        })
    }

    /// The median colour under `points`, with straight alpha.
    pub fn colour_under(&self, points: &[Vec2]) -> [u8; 3] {
        let seen: Vec<_> = points.iter().map(|&point| self.under(point)).filter(|pixel| pixel[3] > 0).collect();
        [0, 1, 2].map(|channel| {
            quantile(seen.iter().map(|pixel| 255.0 * f32::from(pixel[channel]) / f32::from(pixel[3])), 0.5) as u8
        })
    }
}
