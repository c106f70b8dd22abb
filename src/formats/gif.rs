//! Writing animated GIF.
//!
//! Each frame has its own palette and paints only the pixels that changed, so still areas do not flicker when the
//! palette changes. A movie with alpha is the exception: each frame is painted whole on a cleared screen.

use std::io::{self, Write};

use gif::{DisposalMethod, Encoder, EncodingError, Frame, Repeat};

use super::Movie;
use super::movie::PictureResult;
use crate::cel::painting::{Dot, Quantiser};

/// The highest frame rate. Viewers show a frame for 100 ms if it asks for less than 20 ms.
pub const MAX_FPS: f64 = 50.0;
const ENTRIES: usize = 256;

/// The start time of `frame` in hundredths of a second. Above [`MAX_FPS`], some frames start at the same time as the
/// next, and are dropped.
fn onset(frame: u32, fps: f64) -> u64 {
    let seconds = f64::from(frame) / fps;
    if fps > MAX_FPS { 2 * (seconds * MAX_FPS - 1e-6).ceil() as u64 } else { (seconds * 100.0 + 1e-6).round() as u64 }
}

/// Writes a movie that loops. The first error among `pictures` ends it. With `leeway` there is no dither, and each
/// channel of a pixel may be wrong by that many 8-bit levels to make the file smaller.
pub fn write(
    to: impl Write,
    movie: &Movie,
    leeway: Option<u8>,
    pictures: impl Iterator<Item = PictureResult>,
) -> io::Result<()> {
    let attempt = || {
        let mut encoder = Encoder::new(to, movie.size[0] as u16, movie.size[1] as u16, &[])?;
        encoder.set_repeat(Repeat::Infinite)?;
        let mut screen = GifScreen::default();
        for (number, picture) in (0..).zip(pictures) {
            let (picture, delay) = (picture?, onset(number + 1, movie.fps) - onset(number, movie.fps));
            if delay > 0 {
                let frame = match leeway {
                    Some(leeway) => screen.touch_up(movie, &picture, leeway),
                    None => screen.paint(movie, picture),
                };
                let dispose = if movie.has_alpha { DisposalMethod::Background } else { DisposalMethod::Keep };
                encoder.write_frame(&Frame { delay: delay as u16, dispose, ..frame })?;
            }
        }
        encoder.into_inner().map(drop)
    };
    attempt().map_err(|error| match error {
        EncodingError::Io(error) => error,
        error => io::Error::other(error),
    })
}

fn dot(movie: &Movie, [red, green, blue, alpha]: [u8; 4]) -> Dot {
    (alpha >= 128 || !movie.has_alpha).then_some([red, green, blue])
}

/// What a viewer's screen holds after the frames written so far.
#[derive(Default)]
struct GifScreen {
    /// The source picture of the last frame, or `None` if the screen is clear.
    picture: Option<Vec<[u8; 4]>>,
    is_exact: bool,
    /// The colour that each pixel really shows. Only [`Self::touch_up`] uses this.
    shown: Vec<Dot>,
    swatches: Quantiser,
}

impl GifScreen {
    /// Makes a lossy frame. Long runs compress best, so each pixel repeats the previous pixel's index if that is within
    /// `leeway`. Otherwise it is left unchanged if that is close enough, or else takes the nearest colour.
    fn touch_up(&mut self, movie: &Movie, picture: &[[u8; 4]], leeway: u8) -> Frame<'static> {
        let dots: Vec<_> = picture.iter().map(|&pixel| dot(movie, pixel)).collect();
        if movie.has_alpha || self.shown.is_empty() {
            self.shown = vec![None; dots.len()];
        }
        self.swatches = Quantiser::exact(dots.iter().flatten().copied(), ENTRIES - 1)
            .unwrap_or_else(|| Quantiser::fitted(&dots, ENTRIES - 1, &self.swatches));
        let mut palette = self.swatches.bytes();
        let colours = palette.as_chunks::<3>().0;
        let (transparent, mut last) = (colours.len() as u8, 0);
        let choose = |(dot, shown): (&Dot, &mut Dot)| {
            let Some(dot) = *dot else { return transparent };
            let result = |index: u8| colours.get(usize::from(index)).copied().or(*shown);
            let miss = |index: u8| result(index).and_then(|own| (0..3).map(|part| own[part].abs_diff(dot[part])).max());
            let is_within = |index: u8, most: u8| miss(index).is_some_and(|miss| miss <= most);
            if !is_within(last, leeway) {
                let nearest = self.swatches.entry_for(dot);
                let most = leeway.max(miss(nearest).unwrap_or_default());
                last = if is_within(transparent, most) { transparent } else { nearest };
            }
            *shown = result(last);
            last
        };
        let buffer = dots.iter().zip(&mut self.shown).map(choose).collect();
        palette.extend([0; 3]);
        let [width, height] = movie.size.map(|side| side as u16);
        Frame { transparent: Some(transparent), width, height, palette: Some(palette), buffer, ..Frame::default() }
    }

    fn paint(&mut self, movie: &Movie, picture: Vec<[u8; 4]>) -> Frame<'static> {
        let dot = |pixel: &[u8; 4]| dot(movie, *pixel);
        let is_holed = picture.iter().any(|pixel| dot(pixel).is_none());
        let exact = Quantiser::exact(picture.iter().filter_map(dot), ENTRIES - usize::from(is_holed));
        // If this picture fits a palette exactly and the last was dithered, repaint it all so that no dither remains.
        let before = self.picture.take().filter(|_| self.is_exact || exact.is_none());
        let patch = before.as_ref().map_or(movie.whole(), |before| movie.changed(before, &picture));
        let mut dots: Vec<Dot> = patch.cut_from(&picture).iter().map(dot).collect();
        if let Some(before) = before.filter(|_| exact.as_ref().is_none_or(|exact| exact.bytes().len() < 3 * ENTRIES)) {
            for (after, before) in dots.iter_mut().zip(patch.cut_from(&before)) {
                after.take_if(|after| Some(*after) == dot(&before));
            }
        }
        self.is_exact = exact.is_some();
        self.swatches = exact
            .or_else(|| Quantiser::exact(dots.iter().flatten().copied(), ENTRIES - 1))
            .unwrap_or_else(|| Quantiser::fitted(&dots, ENTRIES - 1, &self.swatches));
        self.picture = (!movie.has_alpha).then_some(picture);
        let mut palette = self.swatches.bytes();
        // Some viewers clear to an opaque colour after a frame that names no transparent one.
        let transparent = u8::try_from(palette.len() / 3).ok().filter(|_| movie.has_alpha || dots.contains(&None));
        palette.extend(transparent.iter().flat_map(|_| [0; 3]));
        Frame {
            transparent,
            left: patch.columns.start as u16,
            top: patch.rows.start as u16,
            width: patch.columns.len() as u16,
            height: patch.rows.len() as u16,
            palette: Some(palette),
            buffer: self.swatches.dither(&dots, patch.columns.len(), [patch.columns.start, patch.rows.start]).into(),
            ..Frame::default()
        }
    }
}
