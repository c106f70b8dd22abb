//! Writing animated GIF.
//!
//! Each frame has its own palette, and paints only the pixels that changed. What stands still so
//! stays still, whatever the palette does. With alpha, each frame is painted whole on a cleared screen.

use std::io::{self, Write};

use gif::{DisposalMethod, Encoder, EncodingError, Frame, Repeat};

use super::Movie;
use super::movie::Delivery;
use crate::painting::{Dot, Quantiser};

/// Viewers show a frame that asks for less than 20 ms for 100.
pub const MOST_FPS: f64 = 50.0;
const ENTRIES: usize = 256;

/// When `frame` comes on, in hundredths of a second. Above [`MOST_FPS`], some come on with the next.
fn onset(frame: u32, fps: f64) -> u64 {
    let seconds = f64::from(frame) / fps;
    if fps > MOST_FPS { 2 * (seconds * MOST_FPS - 1e-6).ceil() as u64 } else { (seconds * 100.0 + 1e-6).round() as u64 }
}

/// Writes a movie that loops. The first error among `pictures` ends it.
pub fn write(to: impl Write, movie: &Movie, pictures: impl Iterator<Item = Delivery>) -> io::Result<()> {
    let attempt = || {
        let mut encoder = Encoder::new(to, movie.size[0] as u16, movie.size[1] as u16, &[])?;
        encoder.set_repeat(Repeat::Infinite)?;
        let mut screen = Screen::default();
        for (number, picture) in (0..).zip(pictures) {
            let (picture, delay) = (picture?, onset(number + 1, movie.fps) - onset(number, movie.fps));
            if delay > 0 {
                encoder.write_frame(&Frame { delay: delay as u16, ..screen.paint(movie, picture) })?;
            }
        }
        encoder.into_inner().map(drop)
    };
    attempt().map_err(|error| match error {
        EncodingError::Io(error) => error,
        error => io::Error::other(error),
    })
}

/// What the frames so far have left.
#[derive(Default)]
struct Screen {
    /// The picture that it stands for, unless it is clear.
    picture: Option<Vec<[u8; 4]>>,
    is_exact: bool,
    swatches: Quantiser,
}

impl Screen {
    fn paint(&mut self, movie: &Movie, picture: Vec<[u8; 4]>) -> Frame<'static> {
        let dot =
            |&[red, green, blue, alpha]: &[u8; 4]| (alpha >= 128 || !movie.has_alpha).then_some([red, green, blue]);
        let is_holed = picture.iter().any(|pixel| dot(pixel).is_none());
        let exact = Quantiser::exact(picture.iter().filter_map(dot), ENTRIES - usize::from(is_holed));
        // A picture that can be exact does not inherit dither.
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
            dispose: if movie.has_alpha { DisposalMethod::Background } else { DisposalMethod::Keep },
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
