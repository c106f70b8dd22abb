//! Applying the eight orientations of EXIF.

use crate::cel::painting::{Indexed, Raster, Samples};

/// The steps that set a stored picture upright: first mirror it in x or y, and then swap its axes.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Orientation {
    mirror: [bool; 2],
    transpose: bool,
}

impl Orientation {
    pub fn from_exif(exif: &[u8]) -> Self {
        let exif = exif.strip_prefix(b"Exif\0\0").unwrap_or(exif);
        Self::from_code(image::metadata::Orientation::from_exif_chunk(exif).map_or(1, |found| found.to_exif()))
    }

    pub fn from_code(code: u8) -> Self {
        Self {
            mirror: [matches!(code, 2 | 3 | 7 | 8), matches!(code, 3 | 4 | 6 | 7)],
            transpose: matches!(code, 5..=8),
        }
    }

    pub fn size<T>(self, [width, height]: [T; 2]) -> [T; 2] {
        if self.transpose { [height, width] } else { [width, height] }
    }

    pub fn upright(self, Raster { size, samples }: Raster) -> Raster {
        let width = size[0] as usize;
        let samples = match samples {
            Samples::Bytes(pixels) => Samples::Bytes(self.turn(pixels, width)),
            Samples::Deep(pixels) => Samples::Deep(self.turn(pixels, width)),
            Samples::Indexed(old) => Samples::Indexed(Indexed { indices: self.turn(old.indices, width), ..old }),
        };
        Raster { size: self.size(size), samples }
    }

    fn turn<P: Copy + Default>(self, mut pixels: Vec<P>, width: usize) -> Vec<P> {
        const BAND_ROWS: usize = 32; // Few enough to stay in the cache while their columns are read.
        if self.mirror[1] {
            pixels.reverse();
        }
        if self.mirror[0] != self.mirror[1] {
            pixels.chunks_exact_mut(width).for_each(<[P]>::reverse);
        }
        if !self.transpose {
            return pixels;
        }
        let height = pixels.len() / width;
        let mut turned = vec![P::default(); pixels.len()];
        for (number, band) in pixels.chunks(width * BAND_ROWS).enumerate() {
            for (x, column) in turned.chunks_exact_mut(height).enumerate() {
                for (to, row) in column[number * BAND_ROWS..].iter_mut().zip(band.chunks_exact(width)) {
                    *to = row[x];
                }
            }
        }
        turned
    }
}
