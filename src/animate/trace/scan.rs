//! Traces a photograph or scan of a line drawing into the strokes that made it.
//!
//! ```text
//! paper ──► ink ──► depths ──► skeleton ──► graph ──► pen lines
//!                      └─────► blots ───────────────► filled outlines
//! ```
//!
//! Following the ink's outline would give two lines for each of the pen's, and nothing that could be matched with
//! another drawing's strokes.

use glam::{IVec2, UVec2, Vec2};

use super::blots::blots;
use super::graph::Graph;
use super::grid::{RgbaGrid, centre};
use super::line::{smoothed, stroke};
use super::mask::Mask;
use super::pegs::take_pegs;
use super::pen::pen_lines;
use super::scraps::without_scraps;
use super::skeleton::{pen_radius, skeleton};
use crate::cel::drawing::{Drawing, Fill, Ink, Stroke, Style, simplified};
use crate::cel::painting::Raster;

/// A larger image is reduced by a whole factor to no more pixels than this, which still leaves a fine pen three pixels
/// wide. A higher limit costs time and memory, and a lower one loses fine lines.
const MAX_PIXELS: f64 = 4.5e6;
/// An image with no side longer than this many pixels is doubled, since its lines may be one pixel wide. A lower limit
/// leaves such lines to break up, and a higher one quadruples the work on images that do not need it.
const SMALL_PX: u32 = 800;
/// How far a stroke may stray from its smoothed line, in the pixels that are worked on. Less gives more points, and
/// more makes curves angular.
const TOLERANCE_PX: f32 = 0.4;

/// Traces centre-line strokes and filled blots, on a page measured in the raster's pixels. A blank page has none.
pub fn scan(raster: Raster) -> Drawing {
    let (page, whole) = (super::page(&raster), UVec2::from(raster.size));
    let factor = (page.area() / MAX_PIXELS).sqrt().ceil() as u32;
    // The grain gets 1 pass of blur, or 2 if doubling has made the pixels blocky. With fewer the edges are ragged, and
    // with more fine lines fade and close ones merge.
    let (size, passes) = match whole.max_element() {
        _ if factor == 0 => return Drawing::new(page, Vec::new()),
        ..=SMALL_PX => (whole.as_ivec2() * 2, 2),
        _ => ((whole / factor).as_ivec2().max(IVec2::ONE), 1),
    };
    let picture = RgbaGrid::of(&raster, size, usize::MAX);
    drop(raster);
    let page_from_grid = whole.as_vec2() / size.as_vec2();

    let mut ink = super::ink::ink(&picture, passes);
    let pegs =
        take_pegs(&mut ink).map(|pegs| pegs.map(|peg| <(f64, f64)>::from((peg * page_from_grid).as_dvec2()).into()));
    // A hole smaller than the pen's own tip is the paper's grain, and is filled. The limit is an area of twice the
    // pen's radius squared, from 12 pixels up to that plus the square of 1% of the longer side. A lower limit leaves
    // tiny loops in the skeleton, and a higher one fills loops that were drawn.
    let pinhole = (2.0 * pen_radius(&ink.depths()).powi(2)).clamp(12.0, 1e-4 * size.max_element().pow(2) as f32 + 12.0);
    ink.holes(pinhole as usize).iter().for_each(|hole| ink.fill(hole, true));
    let depths = ink.depths();
    let (pen, skeleton) = (pen_radius(&depths), skeleton(&depths));
    let blots = blots(&ink, &depths, &skeleton, pen);
    let graph = Graph::of(&skeleton.zip(&blots, |is_middle, is_blot| is_middle && !is_blot), &depths);
    let lines = without_scraps(pen_lines(graph, &depths), pen, &blots);

    let mut shapes: Vec<Vec<Stroke>> = Vec::new();
    for line in lines {
        // Depth is measured to the centre of a bare pixel, from one that is seldom quite in the middle, so half a pixel
        // is taken off the width. Less makes strokes too wide, and more too thin. The width is at least 1 pixel, so
        // that the line shows, and is rounded to a hundredth as the points are.
        let width = ((2.0 * line.radius - 0.5).max(1.0) * page_from_grid.x * 100.0).round() / 100.0;
        let style =
            Style { ink: Some(Ink { srgb: picture.colour_under(&line.points), opacity: 1.0, width }), fill: None };
        // A broad line hides more error, so it may stray by a further 2% of its radius, up to a radius of 10 pixels.
        // More would make bold curves angular, and less spends points on their wobble.
        let tolerance = TOLERANCE_PX + 0.02 * line.radius.min(10.0);
        shapes.push(vec![Stroke { style, ..stroke(&simplified(&line.points, tolerance), page_from_grid) }]);
    }
    shapes.extend(blots.pieces().iter().map(|piece| filled(&blots, piece, &picture, page_from_grid)));
    let numbered =
        |(shape, strokes): (u32, Vec<Stroke>)| strokes.into_iter().map(move |stroke| Stroke { shape, ..stroke });
    Drawing { pegs, ..Drawing::new(page, (0..).zip(shapes).flat_map(numbered).collect()) }
}

/// The strokes round a blot and round each of its holes.
fn filled(blots: &Mask, piece: &[IVec2], picture: &RgbaGrid, page_from_grid: Vec2) -> Vec<Stroke> {
    let inside: Vec<_> = piece.iter().copied().map(centre).collect();
    let fill = Fill { srgb: picture.colour_under(&inside), opacity: 1.0, even_odd: true };
    // Smoothing with a sigma of 2.5 points removes the pixels' staircase. Less leaves it, and more rounds off corners.
    let outline = |outline: &Vec<Vec2>| Stroke {
        style: Style { ink: None, fill: Some(fill) },
        ..stroke(&simplified(&smoothed(outline, 2.5), TOLERANCE_PX), page_from_grid)
    };
    blots.outlines(piece).iter().map(outline).filter(|stroke| stroke.closed).collect()
}
