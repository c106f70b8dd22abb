//! Giving a true-colour painting a palette.

use std::sync::Arc;

use glam::Vec3;

use super::{Quantiser, Raster, Samples};
use crate::cel::colour::{light_from_codes, oklab_from_light};

/// How to choose the palette that a painting's pixels index.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Indexing {
    /// At most this many of the painting's own colours, numbered from the darkest.
    Own(usize),
    /// Exactly these colours, of which there are from 1 to 256.
    Given(Arc<[[u8; 3]]>),
    /// These colours (at most 128) and some of the painting's own. A pixel may mix two, so that no bands show.
    Around(Arc<[[u8; 3]]>),
}

fn oklab(codes: [u8; 3]) -> Vec3 {
    oklab_from_light(light_from_codes(codes)).as_vec3()
}

fn nearest(colours: &[Vec3], colour: Vec3) -> usize {
    (0..colours.len()).min_by_key(|&index| colours[index].distance_squared(colour).to_bits()).unwrap_or_default()
}

/// The index and share of the colour to mix with `first` to come nearest to `colour`. Nearby colours are preferred.
fn beyond(colours: &[Vec3], first: usize, colour: Vec3) -> (usize, f32) {
    let off = colour - colours[first];
    let mix = |index: usize| {
        let way = colours[index] - colours[first];
        let share = (off.dot(way) / way.length_squared().max(1e-12)).clamp(0.0, 1.0);
        (off.distance_squared(way * share) + 0.1 * share * way.length_squared() * off.length(), index, share)
    };
    let best = (0..colours.len()).map(mix).filter(|&(.., share)| share > 0.0).min_by(|a, b| a.0.total_cmp(&b.0));
    best.map_or((first, 0.0), |(_, index, share)| (index, share))
}

/// At most `count` colours that suit a picture, from the darkest. There is at least one.
fn typical(pixels: &[[u8; 4]], count: usize) -> Vec<[u8; 3]> {
    let dots: Vec<_> = pixels.iter().map(|&[colour @ .., alpha]| (alpha > 0).then_some(colour)).collect();
    let exact = Quantiser::exact(dots.iter().flatten().copied(), count);
    let bytes = exact.unwrap_or_else(|| Quantiser::fitted(&dots, count, &Quantiser::default())).bytes();
    if bytes.is_empty() { vec![[0; 3]] } else { bytes.as_chunks().0.into() }
}

impl Raster {
    /// The pixels in 8-bit sRGB with straight alpha.
    pub fn into_bytes(self) -> Vec<[u8; 4]> {
        match self.samples {
            Samples::Bytes(pixels) => pixels,
            Samples::Deep(pixels) => {
                pixels.into_iter().map(|pixel| pixel.map(|code| ((u32::from(code) + 128) / 257) as u8)).collect()
            }
            Samples::Indexed(indexed) => indexed
                .indices
                .iter()
                .map(|&index| indexed.colours.get(usize::from(index)).copied().unwrap_or_default())
                .collect(),
        }
    }
}

impl Indexing {
    /// Returns the palette, and for each pixel a paired texel that names its nearest colour and keeps its alpha.
    pub(super) fn apply(&self, raster: Raster) -> (Vec<[u8; 3]>, Vec<[u8; 4]>) {
        // Most colours recur, so searches are cached in a hash table with 2^MEMORY_BITS slots.
        const MEMORY_BITS: u32 = 18;
        let mut pixels = raster.into_bytes();
        let colours = match self {
            Self::Own(count) => typical(&pixels, *count),
            Self::Given(colours) => colours.to_vec(),
            Self::Around(given) => [given, &typical(&pixels, 256 - given.len())[..]].concat(),
        };
        let (oklabs, mut met) = (colours.iter().copied().map(oklab).collect::<Vec<_>>(), vec![None; 1 << MEMORY_BITS]);
        for pixel in &mut pixels {
            let [codes @ .., alpha] = *pixel;
            let hash =
                u32::from_le_bytes([codes[0], codes[1], codes[2], 0]).wrapping_mul(0x9e37_79b9) >> (32 - MEMORY_BITS);
            let known = &mut met[hash as usize];
            let pair = || {
                let (own, first) = (oklab(codes), nearest(&oklabs, oklab(codes)));
                let (second, share) =
                    if let Self::Around(_) = self { beyond(&oklabs, first, own) } else { (first, 0.0) };
                (codes, [first as u8, second as u8, (share * 255.0 + 0.5) as u8])
            };
            let found @ (_, [first, second, share]) = known.filter(|&(known, _)| known == codes).unwrap_or_else(pair);
            (*known, *pixel) = (Some(found), [first, second, share, alpha]);
        }
        (colours, pixels)
    }
}
