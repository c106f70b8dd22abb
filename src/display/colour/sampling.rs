//! Choosing the cheapest way to sample a painting that gives the same result as the most general way.

use glam::{DMat2, DVec2};

use crate::cel::painting::Texels;
use crate::cel::screen::ScreenImage;

/// The mip level and the filter with which a painting is sampled.
pub struct Sampling {
    /// The first mip level that is bound.
    pub level: usize,
    /// `FILTER` in the shaders: 0 for a single level, 1 for mipmaps, and 2 for several taps on a slanting plane.
    pub filter: u8,
}

/// The level that the shaders choose for a footprint, and whether they take more than one tap.
fn choice(footprint: DMat2, is_indexed: bool) -> (f64, bool) {
    let long = footprint.x_axis.length().max(footprint.y_axis.length());
    let halvings = long.max(1.0).log2();
    if is_indexed {
        return ((halvings + 0.15).floor(), false);
    }
    let short = (footprint.determinant().abs() / long).max(1.0);
    (halvings.floor() + ((halvings.fract() - 0.45) / 0.4).clamp(0.0, 1.0), long / short > 1.5)
}

impl Sampling {
    /// Chooses the sampling for a convex polygon of the screen, using no level before `first`.
    pub fn new(screen_image: &ScreenImage, polygon: &[DVec2], first: usize) -> Self {
        let is_indexed = matches!(screen_image.painting.texels, Texels::Paired { .. });
        let choices: Vec<_> = polygon.iter().map(|&pixel| choice(screen_image.footprint(pixel), is_indexed)).collect();
        let level =
            |&(level, _): &(f64, bool)| level.clamp(first as f64, (screen_image.painting.levels.len() - 1) as f64);
        match choices.first().map(level) {
            _ if choices.iter().any(|&(_, is_aslant)| is_aslant) => Self { level: first, filter: 2 },
            Some(only) if only.fract() == 0.0 && choices.iter().all(|other| level(other) == only) => {
                Self { level: only as usize, filter: 0 }
            }
            _ => Self { level: first, filter: 1 },
        }
    }
}
