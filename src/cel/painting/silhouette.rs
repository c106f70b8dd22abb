//! Finding in constant time whether any box of a painting is clear, opaque or neither.

use std::ops::Range;

use super::Texels;
use super::levels::{MipLevel, alpha};

/// The side of a square patch, in texels.
const PATCH: usize = 8;

/// How much of an area something hides.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cover {
    Clear,
    Partial,
    Opaque,
}

impl Cover {
    /// The cover of two areas taken together.
    pub fn and(self, other: Self) -> Self {
        if self == other { self } else { Self::Partial }
    }
}

/// A summed-area table of a painting's opacity. For each corner of a patch, it counts the patches above and to the left
/// that have any paint, and those that have any gap.
#[derive(Debug, Default)]
pub struct OpacityTable {
    corners_across: usize,
    sums: Vec<[u32; 2]>,
}

impl OpacityTable {
    pub(super) fn new(level: &MipLevel, texels: &Texels) -> Self {
        let (width, each) = (level.size[0] as usize, texels.bytes_each());
        let corners_across = width.div_ceil(PATCH) + 1;
        let mut sums = vec![[0; 2]; corners_across];
        for rows in level.bytes.chunks(PATCH * width * each) {
            let mut ranges = vec![(u8::MAX, 0); corners_across - 1];
            for row in rows.chunks(width * each) {
                for ((least, most), patch) in ranges.iter_mut().zip(row.chunks(PATCH * each)) {
                    patch
                        .chunks_exact(each)
                        .map(alpha)
                        .for_each(|alpha| (*least, *most) = (alpha.min(*least), alpha.max(*most)));
                }
            }
            let mut along = [0; 2];
            sums.push(along);
            for (least, most) in ranges {
                along = [along[0] + u32::from(most > 0), along[1] + u32::from(least < u8::MAX)];
                let above = sums[sums.len() - corners_across];
                sums.push([above[0] + along[0], above[1] + along[1]]);
            }
        }
        Self { corners_across, sums }
    }

    /// The cover of a range of columns and a range of rows of texels, which must lie within the level.
    pub fn cover(&self, texels: [Range<u32>; 2]) -> Cover {
        let [[left, right], [top, bottom]] =
            texels.map(|span| [span.start as usize / PATCH, (span.end as usize).div_ceil(PATCH)]);
        let sum = |x: usize, y: usize, kind: usize| self.sums[y * self.corners_across + x][kind];
        match [0, 1].map(|kind| {
            sum(right, bottom, kind) + sum(left, top, kind) - sum(left, bottom, kind) - sum(right, top, kind)
        }) {
            [0, _] => Cover::Clear,
            [_, 0] => Cover::Opaque,
            _ => Cover::Partial,
        }
    }
}
