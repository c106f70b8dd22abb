//! Choosing a few colours for a picture, and dithering it with them.
//!
//! Flat areas keep their exact colour. The other colours are divided into boxes, splitting the most varied box first.
//! Each pixel then takes one of the two entries that lie either side of it, by a threshold that is fixed to the screen.
//! Error diffusion would be finer in a still, but it crawls in a film.

use glam::{IVec3, Vec3};
use rayon::prelude::*;

/// A pixel's sRGB colour, or `None` if the pixel is left out.
pub type Dot = Option<[u8; 3]>;

/// A picture with more pixels than this is sampled at about this many.
const SAMPLES: usize = 1 << 16;
/// A colour is flat if one pixel in this many has it.
const FLAT_ONE_IN: usize = 500;
/// Flat colours take no more than one entry in this many.
const ENTRIES_A_FLAT: usize = 4;
/// The last palette is kept until its error is this many times a new one's, since changing it causes flicker.
const WORN_OUT: f32 = 1.3;

fn vector(colour: [u8; 3]) -> IVec3 {
    colour.map(i32::from).into()
}

/// A palette to quantise pictures with. Its colours are in order of brightness.
#[derive(Clone, Default)]
pub struct Quantiser(Vec<IVec3>);

impl Quantiser {
    fn new(mut colours: Vec<IVec3>) -> Self {
        colours.sort_by_key(|colour| (colour.element_sum(), colour.to_array()));
        colours.dedup();
        Self(colours)
    }

    /// A palette of every colour in `dots`, or `None` if there are more than `most`.
    pub fn exact(dots: impl Iterator<Item = [u8; 3]>, most: usize) -> Option<Self> {
        let (mut colours, mut last) = (Vec::new(), None);
        for dot in dots.filter(|&dot| last.replace(dot) != Some(dot)) {
            if let Err(place) = colours.binary_search(&dot) {
                colours.insert(place, dot);
                if colours.len() > most {
                    return None;
                }
            }
        }
        Some(Self::new(colours.into_iter().map(vector).collect()))
    }

    /// A palette of at most `most` colours that suit `dots`. It is the `last` palette if that still suits them.
    pub fn fitted(dots: &[Dot], most: usize, last: &Self) -> Self {
        let stride = dots.iter().flatten().count().div_ceil(SAMPLES).max(1);
        // Sampling is random, because even steps would line up with columns and with dither patterns.
        let mut chance = fastrand::Rng::with_seed(0);
        let mut samples: Vec<_> = dots.iter().flatten().copied().filter(|_| chance.usize(..stride) == 0).collect();
        samples.sort_unstable();
        let mut counts: Vec<_> = samples.chunk_by(|a, b| a == b).map(|run| (vector(run[0]), run.len())).collect();
        counts.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        let flats = counts
            .iter()
            .take((most + 1) / ENTRIES_A_FLAT)
            .take_while(|(_, count)| count * FLAT_ONE_IN >= samples.len());
        let flats: Vec<_> = flats.map(|&(colour, _)| colour).collect();
        let boxes = cut(&mut counts[flats.len()..], most - flats.len());
        let could_stay = (1..=most).contains(&last.0.len()) && flats.iter().all(|flat| last.0.contains(flat));
        let fresh = Self::new([flats, boxes].concat());
        if could_stay && last.error(&counts) <= WORN_OUT * fresh.error(&counts) { last.clone() } else { fresh }
    }

    fn error(&self, counts: &[(IVec3, usize)]) -> f32 {
        let miss = |colour| self.0[self.nearest(colour, None)].distance_squared(colour) as f32;
        counts.iter().map(|&(colour, count)| miss(colour) * count as f32).sum()
    }

    pub fn bytes(&self) -> Vec<u8> {
        self.0.iter().flat_map(|colour| colour.as_u8vec3().to_array()).collect()
    }

    pub fn entry_for(&self, colour: [u8; 3]) -> u8 {
        self.nearest(vector(colour), None) as u8
    }

    /// Finds the nearest entry by searching outwards in brightness. The search can stop early because the squared
    /// distance between two colours is at least a third of the squared difference between the sums of their channels.
    fn nearest(&self, colour: IVec3, except: Option<usize>) -> usize {
        let sum = colour.element_sum();
        let middle = self.0.partition_point(|entry| entry.element_sum() < sum);
        let mut best = (i32::MAX / 3, 0);
        let mut try_entry = |index: &usize| {
            let entry = self.0[*index];
            if except != Some(*index) {
                best = best.min((entry.distance_squared(colour), *index));
            }
            (entry.element_sum() - sum).pow(2) < 3 * best.0
        };
        (middle..self.0.len()).take_while(&mut try_entry).for_each(drop);
        (0..middle).rev().take_while(&mut try_entry).for_each(drop);
        best.1
    }

    /// Returns the nearest entry, an entry on the far side of `colour`, and how far `colour` is towards that, in 64ths.
    fn mix(&self, colour: IVec3) -> [u8; 3] {
        let near = self.nearest(colour, None);
        let miss = colour - self.0[near];
        if miss == IVec3::ZERO {
            return [near as u8, near as u8, 0];
        }
        let far = self.nearest(colour + 2 * miss, Some(near));
        let way = self.0[far] - self.0[near];
        [near as u8, far as u8, (64 * miss.dot(way) / way.length_squared().max(1)).clamp(0, 64) as u8]
    }

    /// Picks an entry for each of `dots`, which are rows of `width` with their corner at `origin` on the screen. A
    /// pixel that is left out gets the number after the last entry.
    pub fn dither(&self, dots: &[Dot], width: usize, origin: [usize; 2]) -> Vec<u8> {
        const BAND_ROWS: usize = 64;
        const MEMORY_BITS: u32 = 14;
        let mut indices = vec![self.0.len() as u8; dots.len()];
        let bands = indices.par_chunks_mut(width * BAND_ROWS).zip(dots.par_chunks(width * BAND_ROWS));
        bands.enumerate().for_each(|(band, (indices, dots))| {
            let mut known = vec![(u32::MAX, [0; 3]); 1 << MEMORY_BITS];
            let rows = indices.chunks_mut(width).zip(dots.chunks(width));
            for (y, (indices, dots)) in (origin[1] + band * BAND_ROWS..).zip(rows) {
                for (x, (index, dot)) in (origin[0]..).zip(indices.iter_mut().zip(dots)) {
                    let Some([red, green, blue]) = *dot else { continue };
                    let key = u32::from_le_bytes([red, green, blue, 0]);
                    let slot = &mut known[(key.wrapping_mul(0x9e37_79b9) >> (32 - MEMORY_BITS)) as usize];
                    if slot.0 != key {
                        *slot = (key, self.mix(vector([red, green, blue])));
                    }
                    let [near, far, share] = slot.1;
                    *index = if share > threshold(x, y) { far } else { near };
                }
            }
        });
        indices
    }
}

/// Bayer's 8×8 matrix, from 0 to 63.
fn threshold(x: usize, y: usize) -> u8 {
    let level = |bit: usize| (((x ^ y) >> bit & 1) << 1 | (y >> bit & 1)) << (4 - 2 * bit);
    (level(0) | level(1) | level(2)) as u8
}

/// A box of counted colours, with their weighted mean and their sum of squares about it on each axis.
struct Cluster<'a> {
    counts: &'a mut [(IVec3, usize)],
    mean: Vec3,
    spread: Vec3,
}

impl<'a> Cluster<'a> {
    fn new(counts: &'a mut [(IVec3, usize)]) -> Self {
        // Weighting by the square root of the count keeps a wide sky from outweighing a thin line.
        let weighted = || counts.iter().map(|&(colour, count)| (colour.as_vec3(), (count as f32).sqrt()));
        let weight: f32 = weighted().map(|(_, weight)| weight).sum();
        let mean = weighted().map(|(colour, weight)| colour * weight).sum::<Vec3>() / weight;
        let spread = weighted().map(|(colour, weight)| (colour - mean) * (colour - mean) * weight).sum();
        Self { counts, mean, spread }
    }
}

/// Splits the colours into at most `most` boxes, and returns the mean of each.
fn cut(counts: &mut [(IVec3, usize)], most: usize) -> Vec<IVec3> {
    let mut boxes = Vec::from_iter((!counts.is_empty()).then(|| Cluster::new(counts)));
    while boxes.len() < most {
        let spread = |&index: &usize| boxes[index].spread.element_sum();
        let divisible = (0..boxes.len()).filter(|&index| boxes[index].counts.len() > 1);
        let Some(widest) = divisible.max_by(|a, b| spread(a).total_cmp(&spread(b))) else { break };
        let Cluster { counts, mean, spread } = boxes.swap_remove(widest);
        let axis = spread.max_position();
        counts.sort_unstable_by_key(|(colour, _)| colour[axis]);
        let middle = counts.partition_point(|(colour, _)| colour[axis] as f32 <= mean[axis]);
        let (low, high) = counts.split_at_mut(middle.clamp(1, counts.len() - 1));
        boxes.extend([Cluster::new(low), Cluster::new(high)]);
    }
    boxes.iter().map(|cluster| cluster.mean.round().as_ivec3()).collect()
}
