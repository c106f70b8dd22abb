//! A photograph or scan of a line drawing, as the strokes that made it.
//!
//! ```text
//! paper ──► ink ──► depths ──► skeleton ──► graph ──► pen lines
//!                      └─────► blots ───────────────► filled outlines
//! ```
//!
//! Following the ink's outline was passed over: it gives two lines for each of the pen's, and
//! nothing that can be matched with another drawing's strokes.

use glam::{IVec2, UVec2, Vec2};

use super::blots::blots;
use super::graph::Graph;
use super::grid::{RgbaGrid, centre};
use super::line::{smoothed, stroke};
use super::mask::Mask;
use super::pen::pen_lines;
use super::scraps::without_scraps;
use super::skeleton::{pen_radius, skeleton};
use crate::cel::drawing::{Drawing, Fill, Ink, Stroke, Style, simplified};
use crate::cel::painting::Raster;

/// A larger image is reduced by a whole factor to no more pixels than this, which still leaves a fine pen three wide.
const MAX_PIXELS: f64 = 4.5e6;
/// An image with no longer side than this is doubled, since its lines may be one pixel wide.
const SMALL_PX: u32 = 800;
/// How far a stroke may stray from its smoothed line, in the pixels that are worked on.
const TOLERANCE_PX: f32 = 0.4;

/// Centre-line strokes and filled blots, on a page of the raster's pixels. A blank page has none.
pub fn scan(raster: Raster) -> Drawing {
    let (page, whole) = (super::page(&raster), UVec2::from(raster.size));
    let factor = (page.area() / MAX_PIXELS).sqrt().ceil() as u32;
    let (size, passes) = match whole.max_element() {
        _ if factor == 0 => return Drawing::new(page, Vec::new()),
        ..=SMALL_PX => (whole.as_ivec2() * 2, 2),
        _ => ((whole / factor).as_ivec2().max(IVec2::ONE), 1),
    };
    let picture = RgbaGrid::of(&raster, size, usize::MAX);
    drop(raster);
    let page_from_grid = whole.as_vec2() / size.as_vec2();

    let mut ink = super::ink::ink(&picture, passes);
    // A gap smaller than the pen's own tip is the paper's grain.
    let pinhole = (2.0 * pen_radius(&ink.depths()).powi(2)).clamp(12.0, 1e-4 * size.max_element().pow(2) as f32 + 12.0);
    ink.holes(pinhole as usize).iter().for_each(|hole| ink.fill(hole, true));
    let depths = ink.depths();
    let (pen, skeleton) = (pen_radius(&depths), skeleton(&depths));
    let blots = blots(&ink, &depths, &skeleton, pen);
    let graph = Graph::of(&skeleton.zip(&blots, |is_middle, is_blot| is_middle && !is_blot), &depths);
    let lines = without_scraps(pen_lines(graph, &depths), pen, &blots);

    let mut shapes: Vec<Vec<Stroke>> = Vec::new();
    for line in lines {
        // Depth is measured to the centre of a bare pixel, from one that is seldom quite in the middle.
        let width = ((2.0 * line.radius - 0.5).max(1.0) * page_from_grid.x * 100.0).round() / 100.0;
        let style =
            Style { ink: Some(Ink { srgb: picture.colour_under(&line.points), opacity: 1.0, width }), fill: None };
        let tolerance = TOLERANCE_PX + 0.02 * line.radius.min(10.0);
        shapes.push(vec![Stroke { style, ..stroke(&simplified(&line.points, tolerance), page_from_grid) }]);
    }
    shapes.extend(blots.pieces().iter().map(|piece| filled(&blots, piece, &picture, page_from_grid)));
    let numbered =
        |(shape, strokes): (u32, Vec<Stroke>)| strokes.into_iter().map(move |stroke| Stroke { shape, ..stroke });
    Drawing::new(page, (0..).zip(shapes).flat_map(numbered).collect())
}

/// A blot's outline and its holes.
fn filled(blots: &Mask, piece: &[IVec2], picture: &RgbaGrid, page_from_grid: Vec2) -> Vec<Stroke> {
    let inside: Vec<_> = piece.iter().copied().map(centre).collect();
    let fill = Fill { srgb: picture.colour_under(&inside), opacity: 1.0, even_odd: true };
    let outline = |outline: &Vec<Vec2>| Stroke {
        style: Style { ink: None, fill: Some(fill) },
        ..stroke(&simplified(&smoothed(outline, 2.5), TOLERANCE_PX), page_from_grid)
    };
    blots.outlines(piece).iter().map(outline).filter(|stroke| stroke.closed).collect()
}
