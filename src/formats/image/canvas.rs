//! The canvas on which an animation's frames are composited. It starts transparent, as it does in browsers.

use std::ops::Range;

use super::pixels::IndexedPixel;

/// A pixel that can be composited over another. Its default value is transparent.
pub trait Pixel: Copy + Default {
    fn over(self, under: Self) -> Self;
}

/// Composites `top` over `under` with straight alpha: a = a₁ + a₂(1 − a₁), and c = (c₁a₁ + c₂a₂(1 − a₁)) / a.
fn over<T: Copy + Into<u64>>(top: [T; 4], under: [T; 4], opaque: T, narrow: impl Fn(u64) -> T) -> [T; 4] {
    let (alpha, full) = (top[3].into(), opaque.into());
    if alpha == 0 {
        return under;
    } else if alpha == full {
        return top;
    }
    let weights = [alpha * full, under[3].into() * (full - alpha)];
    let sum = weights[0] + weights[1];
    let mix = |channel: usize| (top[channel].into() * weights[0] + under[channel].into() * weights[1] + sum / 2) / sum;
    [mix(0), mix(1), mix(2), (sum + full / 2) / full].map(narrow)
}

impl Pixel for [u8; 4] {
    fn over(self, under: Self) -> Self {
        over(self, under, u8::MAX, |level| level as u8)
    }
}

impl Pixel for [u16; 4] {
    fn over(self, under: Self) -> Self {
        over(self, under, u16::MAX, |level| level as u16)
    }
}

impl Pixel for IndexedPixel {
    fn over(self, under: Self) -> Self {
        if self.colour[3] == 0 { under } else { Self { colour: self.colour.over(under.colour), ..self } }
    }
}

/// What happens to a frame's rectangle before the next frame is drawn.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Disposal {
    #[default]
    Keep,
    Clear,
    Restore,
}

/// Where and how a frame is drawn on the canvas.
#[derive(Clone, Copy, Default)]
pub struct FramePlacement {
    pub corner: [u32; 2],
    pub size: [u32; 2],
    /// Whether the frame is composited over the canvas's pixels, instead of replacing them.
    pub blend: bool,
    pub disposal: Disposal,
}

impl FramePlacement {
    /// The range of canvas pixels that each of the frame's rows covers, clipped to the canvas.
    fn rows(self, canvas: [u32; 2]) -> impl Iterator<Item = Range<usize>> {
        let [columns, rows] = [0, 1].map(|axis| {
            let within = |at: u32| at.min(canvas[axis]) as usize;
            within(self.corner[axis])..within(self.corner[axis].saturating_add(self.size[axis]))
        });
        rows.map(move |y| y * canvas[0] as usize).map(move |start| start + columns.start..start + columns.end)
    }
}

/// The picture that an animation's frames have built up so far.
pub struct AnimationCanvas<P> {
    size: [u32; 2],
    pixels: Vec<P>,
    last: FramePlacement,
    /// The pixels that the last frame covered, if they are to be restored.
    hidden: Vec<P>,
}

impl<P: Pixel> AnimationCanvas<P> {
    pub fn new(size: [u32; 2]) -> Self {
        let pixels = vec![P::default(); size[0] as usize * size[1] as usize];
        Self { size, pixels, last: FramePlacement::default(), hidden: Vec::new() }
    }

    pub fn pixels(&self) -> &[P] {
        &self.pixels
    }

    /// Disposes of the last frame and draws the next. `paint` turns each of its `values` into a pixel.
    pub fn lay<V: Copy>(&mut self, patch: FramePlacement, values: &[V], paint: impl Fn(V) -> P) {
        for (number, row) in self.last.rows(self.size).enumerate() {
            let row = &mut self.pixels[row];
            match self.last.disposal {
                Disposal::Keep => break,
                Disposal::Clear => row.fill(P::default()),
                Disposal::Restore => row.copy_from_slice(&self.hidden[number * row.len()..][..row.len()]),
            }
        }
        self.hidden.clear();
        self.last = patch;
        if patch.disposal == Disposal::Restore {
            patch.rows(self.size).for_each(|row| self.hidden.extend_from_slice(&self.pixels[row]));
        }
        for (row, values) in patch.rows(self.size).zip(values.chunks(patch.size[0].max(1) as usize)) {
            for (pixel, &value) in self.pixels[row].iter_mut().zip(values) {
                *pixel = if patch.blend { paint(value).over(*pixel) } else { paint(value) };
            }
        }
    }
}
