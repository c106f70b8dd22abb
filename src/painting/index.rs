//! Giving a true-colour painting a palette.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec3;

use super::{Raster, Samples};
use crate::colour::{codes_from_light, light_from_codes, light_from_oklab, oklab_from_light};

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

/// Lloyd's k-means in Oklab, started from the colours that are worst served, so that no chance is in it.
fn typical(pixels: &[[u8; 4]], count: usize) -> Vec<[u8; 3]> {
    const MOST_SAMPLES: usize = 20_011;
    const ROUNDS: usize = 8;
    let mut uses = BTreeMap::<_, f32>::new();
    for &[red, green, blue, alpha] in
        pixels.iter().step_by(pixels.len().div_ceil(MOST_SAMPLES) | 1).filter(|pixel| pixel[3] > 0)
    {
        *uses.entry([red, green, blue]).or_default() += f32::from(alpha);
    }
    let samples: Vec<_> = uses.into_iter().map(|(codes, uses)| (oklab(codes), uses)).collect();
    let (mut means, mut errors) = (Vec::new(), vec![1.0_f32; samples.len()]);
    while means.len() < count.min(samples.len()) {
        let worst = (0..samples.len()).max_by_key(|&index| (errors[index] * samples[index].1.sqrt()).to_bits());
        let mean = samples[worst.unwrap_or_default()].0;
        errors
            .iter_mut()
            .zip(&samples)
            .for_each(|(error, (colour, _))| *error = error.min(colour.distance_squared(mean)));
        means.push(mean);
    }
    for _ in 0..ROUNDS {
        let mut sums = vec![glam::Vec4::ZERO; means.len()];
        samples.iter().for_each(|&(colour, uses)| sums[nearest(&means, colour)] += colour.extend(1.0) * uses);
        means = sums.into_iter().filter(|sum| sum.w > 0.0).map(|sum| sum.truncate() / sum.w).collect();
    }
    means.sort_by(|a, b| a.x.total_cmp(&b.x));
    means.resize(means.len().max(1), Vec3::ZERO);
    means.into_iter().map(|mean| codes_from_light(light_from_oklab(mean.as_dvec3()))).collect()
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
