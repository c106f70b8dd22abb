//! Giving a true-colour painting a palette.

use std::sync::Arc;

use glam::Vec3;

use super::{Quantiser, Raster, Samples};
use crate::colour::{light_from_codes, oklab_from_light};

/// Which colours a painting's pixels are to name.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Indexing {
    /// At most so many of its own, numbered from the darkest.
    Own(usize),
    /// These, of which there are from 1 to 256.
    Given(Arc<[[u8; 3]]>),
}

fn oklab(codes: [u8; 3]) -> Vec3 {
    oklab_from_light(light_from_codes(codes)).as_vec3()
}

fn nearest(colours: &[Vec3], colour: Vec3) -> usize {
    (0..colours.len()).min_by_key(|&index| colours[index].distance_squared(colour).to_bits()).unwrap_or_default()
}

/// At most `count` colours that suit a picture, from the darkest. There is at least one.
fn typical(pixels: &[[u8; 4]], count: usize) -> Vec<[u8; 3]> {
    let dots: Vec<_> = pixels.iter().map(|&[colour @ .., alpha]| (alpha > 0).then_some(colour)).collect();
    let exact = Quantiser::exact(dots.iter().flatten().copied(), count);
    let bytes = exact.unwrap_or_else(|| Quantiser::fitted(&dots, count, &Quantiser::default())).bytes();
    if bytes.is_empty() { vec![[0; 3]] } else { bytes.as_chunks().0.into() }
}

impl Raster {
    /// In 8-bit sRGB with straight alpha.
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
    /// The colours, and for each pixel the paired texel of the nearest. Its alpha is kept.
    pub(super) fn apply(&self, raster: Raster) -> (Vec<[u8; 3]>, Vec<[u8; 4]>) {
        const MEMORY_BITS: u32 = 18;
        let mut pixels = raster.into_bytes();
        let colours = match self {
            Self::Own(count) => typical(&pixels, *count),
            Self::Given(colours) => colours.to_vec(),
        };
        let (oklabs, mut met) = (colours.iter().copied().map(oklab).collect::<Vec<_>>(), vec![None; 1 << MEMORY_BITS]);
        for pixel in &mut pixels {
            let [codes @ .., alpha] = *pixel;
            let hash =
                u32::from_le_bytes([codes[0], codes[1], codes[2], 0]).wrapping_mul(0x9e37_79b9) >> (32 - MEMORY_BITS);
            let known = &mut met[hash as usize];
            let found = known
                .filter(|&(known, _)| known == codes)
                .unwrap_or_else(|| (codes, nearest(&oklabs, oklab(codes)) as u8));
            (*known, *pixel) = (Some(found), [found.1, found.1, 0, alpha]);
        }
        (colours, pixels)
    }
}
