//! Numerals and marks made of strokes, so that a label needs no font and suits any size.

use glam::Vec2;

/// A character, as a line through points in a box 4 wide and 8 tall, with y down.
pub type Glyph = &'static [(u8, u8)];

pub const HEIGHT: f32 = 8.0;
/// The distance from the start of one glyph to the start of the next.
pub const ADVANCE: f32 = 6.5;

#[rustfmt::skip]
pub const DIGITS: [Glyph; 10] = [
    &[(1, 0), (3, 0), (4, 1), (4, 7), (3, 8), (1, 8), (0, 7), (0, 1), (1, 0)],
    &[(0, 2), (2, 0), (2, 8), (0, 8), (4, 8)],
    &[(0, 1), (1, 0), (3, 0), (4, 1), (4, 3), (0, 7), (0, 8), (4, 8)],
    &[(0, 1), (1, 0), (3, 0), (4, 1), (4, 3), (3, 4), (2, 4), (3, 4), (4, 5), (4, 7), (3, 8), (1, 8), (0, 7)],
    &[(3, 8), (3, 0), (0, 5), (0, 6), (4, 6)],
    &[(4, 0), (0, 0), (0, 3), (3, 3), (4, 4), (4, 7), (3, 8), (1, 8), (0, 7)],
    &[(3, 0), (2, 0), (0, 2), (0, 7), (1, 8), (3, 8), (4, 7), (4, 4), (3, 3), (0, 3)],
    &[(0, 0), (4, 0), (4, 1), (1, 8)],
    &[(1, 4), (0, 3), (0, 1), (1, 0), (3, 0), (4, 1), (4, 3), (3, 4), (1, 4), (0, 5), (0, 7), (1, 8), (3, 8), (4, 7), (4, 5), (3, 4)],
    &[(1, 8), (2, 8), (4, 6), (4, 1), (3, 0), (1, 0), (0, 1), (0, 4), (1, 5), (4, 5)],
];
pub const HOLLOW_DIAMOND: Glyph = &[(3, 1), (6, 4), (3, 7), (0, 4), (3, 1)];
#[rustfmt::skip]
pub const SOLID_DIAMOND: Glyph =
    &[(3, 1), (6, 4), (3, 7), (0, 4), (3, 1), (3, 2), (5, 4), (3, 6), (1, 4), (3, 2), (3, 3), (4, 4), (3, 5), (2, 4), (3, 3), (3, 5)];

/// The share of a pixel that a glyph covers. `offset_px` is the pixel's offset from the glyph's top left corner, and
/// `unit_px` is the size of one of the glyph's units.
pub fn coverage(figure: Glyph, offset_px: Vec2, unit_px: f32) -> f32 {
    let corner = |(x, y): (u8, u8)| Vec2::new(x.into(), y.into()) * unit_px;
    let distances = figure.windows(2).map(|ends| {
        let (from, along) = (corner(ends[0]), corner(ends[1]) - corner(ends[0]));
        offset_px.distance(from + along * ((offset_px - from).dot(along) / along.length_squared()).clamp(0.0, 1.0))
    });
    (0.5 * unit_px + 0.5 - distances.fold(f32::MAX, f32::min)).clamp(0.0, 1.0)
}
