//! Converting a decoder's buffer to [`Samples`].

use super::fault::{Fault, Warnings};
use super::stream::Frames;
use crate::cel::painting::{Indexed, Samples};

pub const BLACK: [u8; 4] = [0, 0, 0, 255];

/// The [`Frames`] of a still picture, which is decoded all at once.
pub struct Still {
    samples: Option<Samples>,
    profile: Option<Vec<u8>>,
}

impl Still {
    pub fn frames(samples: Samples, profile: Option<Vec<u8>>) -> Box<dyn Frames> {
        Box::new(Self { samples: Some(samples), profile })
    }
}

impl Frames for Still {
    fn advance(&mut self, _: &mut Warnings) -> Result<(), Fault> {
        Ok(())
    }

    fn samples(&mut self, _: &mut Warnings) -> Result<Samples, Fault> {
        self.samples.take().ok_or_else(Fault::changed)
    }

    fn profile(&mut self) -> Option<Vec<u8>> {
        self.profile.take()
    }
}

/// Expands pixels to RGBA in place. They start as grey, grey with alpha, or RGB, packed at the front of `pixels`.
pub fn widen<T: Copy>(pixels: &mut [[T; 4]], channels: usize, opaque: T) {
    match channels {
        1 => spread(pixels, |[grey]| [grey, grey, grey, opaque]),
        2 => spread(pixels, |[grey, alpha]| [grey, grey, grey, alpha]),
        3 => spread(pixels, |[red, green, blue]| [red, green, blue, opaque]),
        _ => {}
    }
}

fn spread<T: Copy, const N: usize>(pixels: &mut [[T; 4]], rgba: impl Fn([T; N]) -> [T; 4]) {
    for at in (0..pixels.len()).rev() {
        pixels[at] = rgba(pixels.as_flattened().as_chunks().0[at]);
    }
}

/// Converts premultiplied pixels to straight alpha.
pub fn straighten(pixels: &mut [[u8; 4]]) {
    for [colour @ .., alpha] in pixels.iter_mut().filter(|pixel| !matches!(pixel[3], 0 | u8::MAX)) {
        let alpha = u16::from(*alpha);
        *colour = colour.map(|level| ((u16::from(level) * 255 + alpha / 2) / alpha).min(255) as u8);
    }
}

/// Makes a palette of up to 256 opaque colours from RGB bytes.
pub fn palette(rgb: &[u8]) -> Vec<[u8; 4]> {
    rgb.as_chunks().0.iter().take(256).map(|&[red, green, blue]| [red, green, blue, 255]).collect()
}

/// Pads a palette with black, and warns, if any of `indices` is past its end.
pub fn cover(colours: &mut Vec<[u8; 4]>, indices: impl Iterator<Item = u8>, warnings: &mut Warnings) {
    let needed = indices.max().map_or(0, |highest| usize::from(highest) + 1);
    if needed > colours.len() {
        warnings.add("some pixels name a colour that the palette lacks, and are black");
        colours.resize(needed, BLACK);
    }
}

/// A pixel's colour, together with the palette index that it came from.
#[derive(Clone, Copy, Default)]
pub struct IndexedPixel {
    pub colour: [u8; 4],
    /// `None` where nothing is painted.
    pub index: Option<u8>,
}

/// Converts pixels to indexed samples if each index stands for one colour and one is free for any unpainted pixels.
/// Otherwise the result is RGBA.
///
/// `colours` fills the entries that no pixel uses. `clear` is the preferred index for unpainted pixels.
pub fn from_entries(pixels: &[IndexedPixel], colours: &[[u8; 4]], clear: Option<u8>) -> Samples {
    indexed(pixels, colours.into(), clear)
        .map_or_else(|| Samples::Bytes(pixels.iter().map(|pixel| pixel.colour).collect()), Samples::Indexed)
}

fn indexed(pixels: &[IndexedPixel], mut colours: Vec<[u8; 4]>, clear: Option<u8>) -> Option<Indexed> {
    let mut used = [None; 256];
    let mut unpainted = false;
    for pixel in pixels {
        match pixel.index {
            Some(index) if *used[usize::from(index)].get_or_insert(pixel.colour) != pixel.colour => return None,
            Some(_) => {}
            None => unpainted = true,
        }
    }
    let mut spare = 0;
    if unpainted {
        let mut choices = clear.map(usize::from).into_iter().chain(colours.len()..256).chain((0..256).rev());
        spare = choices.find(|&index| used[index].is_none_or(|colour| colour[3] == 0))?;
        let [red, green, blue, _] = colours.get(spare).copied().unwrap_or_default();
        used[spare] = Some([red, green, blue, 0]);
    }
    for (index, colour) in used.into_iter().enumerate() {
        if let Some(colour) = colour {
            colours.resize(colours.len().max(index + 1), BLACK);
            colours[index] = colour;
        }
    }
    let indices = pixels.iter().map(|pixel| pixel.index.unwrap_or(spare as u8)).collect();
    Some(Indexed { indices, colours, cycles: Vec::new() })
}
