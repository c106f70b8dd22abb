//! Thins ink to a skeleton of lines one pixel wide.
//!
//! Pixels are removed from the shallowest inwards, so what is left runs down the true middle. Peeling off layers would
//! measure distance in squares, and bend thick lines that run aslant.

use glam::IVec2;

use super::grid::{AROUND, Grid, quantile};
use super::mask::Mask;

/// A pixel is on a ridge if depth rises by less than this, in pixels for each pixel, towards every neighbour. The slope
/// is 1 from an edge, 0.71 along the fold of a square corner, and 0 on a ridge. Above 0.71 every such corner grows a
/// spur, and near 0 a tapering line loses its end.
const RIDGE_SLOPE: f32 = 0.5;

fn is_on_ridge(depths: &Grid<f32>, pixel: IVec2) -> bool {
    let own = depths.get(pixel);
    (0..8).all(|way| depths.get(pixel + AROUND[way]) - own < RIDGE_SLOPE * [1.0, std::f32::consts::SQRT_2][way % 2])
}

/// The median depth of the ridges, which is the radius of the usual line in pixels.
pub fn pen_radius(depths: &Grid<f32>) -> f32 {
    let ridge = depths.map(|depth| depth > 0.0).members().into_iter().filter(|&pixel| is_on_ridge(depths, pixel));
    quantile(ridge.map(|pixel| depths.get(pixel)), 0.5)
}

/// Whether a pixel with these neighbours can be removed without breaking a line or opening a hole, which is when
/// Yokoi's connectivity number is one.
fn is_spare(around: [bool; 8]) -> bool {
    [0, 2, 4, 6].into_iter().filter(|&side| !around[side] && (around[side + 1] || around[(side + 2) % 8])).count() == 1
}

/// The skeleton of the ink that has these `depths`.
pub fn skeleton(depths: &Grid<f32>) -> Mask {
    let mut mask = depths.map(|depth| depth > 0.0);
    let around = |mask: &Mask, pixel: IVec2| AROUND.map(|step| mask.get(pixel + step));
    let mut slopes = mask.members();
    slopes.retain(|&pixel| !is_on_ridge(depths, pixel));
    slopes.sort_by_cached_key(|&pixel| depths.get(pixel).to_bits());
    let clear = |mask: &mut Mask, pixels: &[IVec2], min_neighbours: usize| {
        let mut has_cleared = false;
        for &pixel in pixels {
            let around = around(mask, pixel);
            if mask.get(pixel) && is_spare(around) && around.iter().filter(|&&is_set| is_set).count() >= min_neighbours
            {
                mask.set(pixel, false);
                has_cleared = true;
            }
        }
        has_cleared
    };
    while clear(&mut mask, &slopes, 0) {
        slopes.retain(|&pixel| mask.get(pixel));
    }
    // A ridge can be two pixels wide. Thinning one side at a time, and sparing pixels with fewer than 2 neighbours,
    // keeps it from being eaten away from its end.
    let (left, mut has_cleared) = (mask.members(), true);
    while std::mem::take(&mut has_cleared) {
        for side in [0, 4, 2, 6] {
            let bare: Vec<_> = left.iter().copied().filter(|&pixel| !mask.get(pixel + AROUND[side])).collect();
            has_cleared |= clear(&mut mask, &bare, 2);
        }
    }
    mask
}
