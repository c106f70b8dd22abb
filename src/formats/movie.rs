//! What the writers of animated formats share: a movie's settings, and the rectangle that changes between frames.

use std::io;
use std::ops::Range;

/// One picture on its way to an encoder. An error ends the movie.
pub type PictureResult = io::Result<Vec<[u8; 4]>>;

/// The size, rate and length of a sequence of sRGB pictures with straight alpha.
#[derive(Clone, Copy, Debug)]
pub struct Movie {
    pub size: [u32; 2],
    pub fps: f64,
    pub frames: u32,
    pub has_alpha: bool,
}

impl Movie {
    /// The frame rate as a fraction `[frames, seconds]`, with neither part above `most`. Rates such as 29.97 are taken
    /// as television's exact ones, such as 30000/1001.
    pub(super) fn rate(&self, most: u32) -> [u32; 2] {
        let whole = (self.fps * 1.001).round();
        let is_television = whole % 6.0 == 0.0 && (self.fps * 1.001 / whole - 1.0).abs() < 2e-6;
        let fps = if is_television { whole / 1.001 } else { self.fps };
        // Take the last convergent of the rate's continued fraction that fits.
        let (mut before, mut best, mut rest) = ([0.0, 1.0], [1.0, 0.0], fps);
        loop {
            let next = [0, 1].map(|part| rest.floor() * best[part] + before[part]);
            if !next.iter().all(|&part| part <= f64::from(most)) {
                return best.map(|part| part as u32);
            }
            (before, best, rest) = (best, next, rest.fract().recip());
        }
    }

    pub(super) fn whole(&self) -> Patch {
        let [width, height] = self.size.map(|side| side as usize);
        Patch { columns: 0..width, rows: 0..height, stride: width }
    }

    /// The smallest rectangle that holds every changed pixel, or one pixel if none has changed.
    pub(super) fn changed(&self, before: &[[u8; 4]], after: &[[u8; 4]]) -> Patch {
        let stride = self.size[0] as usize;
        let rows = before.chunks(stride).zip(after.chunks(stride)).enumerate();
        let patches = rows.filter(|(_, (before, after))| before != after).filter_map(|(y, (before, after))| {
            let differs = |&x: &usize| before[x] != after[x];
            Some(((0..stride).find(differs)?..(0..stride).rfind(differs)? + 1, y..y + 1))
        });
        let both = |a: Range<usize>, b: Range<usize>| a.start.min(b.start)..a.end.max(b.end);
        let (columns, rows) = patches.reduce(|a, b| (both(a.0, b.0), both(a.1, b.1))).unwrap_or((0..1, 0..1));
        Patch { columns, rows, stride }
    }
}

/// A rectangle of a picture.
pub(super) struct Patch {
    pub columns: Range<usize>,
    pub rows: Range<usize>,
    stride: usize,
}

impl Patch {
    pub fn cut_from(&self, picture: &[[u8; 4]]) -> Vec<[u8; 4]> {
        let rows = self.rows.clone().map(|y| &picture[y * self.stride..][self.columns.clone()]);
        rows.collect::<Vec<_>>().concat()
    }
}
