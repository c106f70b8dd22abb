//! Traces a painting in few lines: its silhouette, and then its edges until the points run out.

use glam::{IVec2, UVec2, Vec2};

use super::edges::{edges, take};
use super::grid::RgbaGrid;
use super::line::{length, smoothed, stroke};
use super::mask::Mask;
use crate::cel::drawing::{Drawing, Ink, Stroke, Style, simplified};
use crate::cel::painting::Raster;

/// Every painting is worked on at about this many pixels, so that all cost the same. More cost time and bring out
/// brushwork, and fewer lose small features.
const PIXELS: f32 = 300_000.0;
/// How far a line may stray, in those pixels, when there are [`USUAL_POINTS`]. It varies with the inverse cube root of
/// the points. Less spends the points on fewer lines, and more makes the lines angular.
const TOLERANCE_PX: f32 = 0.8;
/// The number of points at which the tolerance is [`TOLERANCE_PX`]. Raising it makes every likeness coarser, and
/// lowering it makes every one finer.
const USUAL_POINTS: f32 = 2800.0;
/// The share of the points that is reserved for the edges, if they need so many. With less, an intricate silhouette
/// leaves the inside empty. With more, the silhouette is made coarse.
const EDGES_SHARE: f32 = 0.4;
/// An edge that stays within this many pixels of the border is a picture frame's or was left by cropping, and is
/// dropped. A smaller margin keeps such edges, and a larger one drops real ones.
const FRAME_PX: f32 = 4.0;
/// A piece of silhouette of up to this many pixels is dropped. Less keeps stray specks, and more loses small shapes.
const CRUMB_PX: f32 = 12.0;

/// Traces strokes of at most `points` points in all, most important first, on a page measured in the raster's pixels.
pub fn likeness(raster: Raster, points: usize) -> Drawing {
    let (page, whole) = (super::page(&raster), UVec2::from(raster.size).as_vec2());
    if page.is_zero_area() {
        return Drawing::new(page, Vec::new());
    }
    let scale = (PIXELS / whole.element_product()).sqrt();
    // Pixel art is enlarged by a whole factor, which keeps its pixels the same size. Far beyond 4 times, each pixel
    // would be outlined as a square. With much less, its features would be too short to trace.
    let scale = if scale > 1.0 { scale.floor().min(4.0) } else { scale };
    // Each pixel averages at most 4 by 4 of the raster's. More cost time on a large painting, and fewer alias.
    let picture = RgbaGrid::of(&raster, (whole * scale).round().as_ivec2().max(IVec2::ONE), 4);
    // A tolerance under 0.3 pixels would spend points on noise. A much higher floor would leave extra points unused.
    let tolerance = (TOLERANCE_PX * (USUAL_POINTS / points.max(1) as f32).cbrt()).max(0.3);

    let (silhouette, mut taken) = (silhouette(&picture), Mask::new(picture.size));
    silhouette.iter().flatten().for_each(|&point| take(&mut taken, point));
    // Edges keep 1 pixel further from the silhouette than from each other. Less draws it twice; more cuts them short.
    let mut edges = edges(&picture, taken.dilated(1));
    let is_in_frame = |&point: &Vec2| point.min(picture.size.as_vec2() - point).min_element() < FRAME_PX;
    edges.retain(|edge| !edge.points.iter().all(is_in_frame));
    // Edges are smoothed with a sigma of 2 points. Less spends points on jitter, and more rounds off corners.
    let edges: Vec<_> = edges.iter().map(|edge| simplified(&smoothed(&edge.points, 2.0), tolerance)).collect();
    let spared = count(&edges).min((EDGES_SHARE * points as f32) as usize);
    let mut lines = fitted(&silhouette, tolerance, points - spared);
    lines.extend(within(edges, points - count(&lines)));
    // A painting with no lines at all is shown as its rectangle, which takes 5 points.
    if lines.is_empty() && points >= 5 && picture.cells.iter().any(|pixel| pixel[3] > 0) {
        let corners = [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y, Vec2::ZERO];
        lines.push(corners.map(|corner| corner * picture.size.as_vec2()).into());
    }

    let page_from_grid = whole / picture.size.as_vec2();
    let style = Style { ink: Some(Ink { srgb: [0; 3], opacity: 1.0, width: page_from_grid.x }), fill: None };
    let strokes = (0..).zip(lines).map(|(shape, line)| Stroke { shape, style, ..stroke(&line, page_from_grid) });
    Drawing::new(page, strokes.collect())
}

fn count(lines: &[Vec<Vec2>]) -> usize {
    lines.iter().map(Vec::len).sum()
}

/// Keeps each line in turn if what is left of `points` is enough for it.
fn within(mut lines: Vec<Vec<Vec2>>, mut points: usize) -> Vec<Vec<Vec2>> {
    lines.retain(|line| line.len() > 1 && points.checked_sub(line.len()).map(|left| points = left).is_some());
    lines
}

/// Simplifies the lines to fit in `points`. They are made coarser while that keeps their shapes, and then the last are
/// left out.
fn fitted(lines: &[Vec<Vec2>], tolerance: f32, points: usize) -> Vec<Vec<Vec2>> {
    let (mut fewer, mut coarseness) = (Vec::from_iter(lines.iter().map(|line| simplified(line, tolerance))), 1.0);
    // The tolerance grows 1.5 times a try: a larger factor overshoots, and a smaller one takes more tries. From 3 times
    // the tolerance, only the first line must fit: a higher limit distorts all the shapes, and a lower one drops more
    // of them. The limit of 1000 only ends the search when even that line cannot fit.
    while coarseness < 1e3 && count(&fewer[..if coarseness < 3.0 { fewer.len() } else { fewer.len().min(1) }]) > points
    {
        coarseness *= 1.5;
        fewer = lines.iter().map(|line| simplified(line, tolerance * coarseness)).collect();
    }
    within(fewer, points)
}

/// The outlines of the paint, longest first, less the parts that run along the picture's border.
fn silhouette(picture: &RgbaGrid) -> Vec<Vec<Vec2>> {
    // The outline is at half of the picture's greatest alpha, so that a translucent painting has one too. A lower share
    // outlines its soft fringe, and a higher one eats into it.
    let most = picture.cells.iter().map(|pixel| pixel[3]).max().unwrap_or(0);
    let (paint, size) = (picture.map(|pixel| pixel[3] > most / 2), picture.size.as_vec2());
    let is_at_border = |point: &Vec2| point.min_element() <= 0.0 || (size - point).min_element() <= 0.0;
    let mut lines = Vec::new();
    for mut outline in paint.pieces().iter().flat_map(|piece| paint.outlines(piece)) {
        if let Some(first) = outline.iter().position(is_at_border) {
            outline.pop();
            outline.rotate_left(first);
        }
        // The outline is smoothed with a sigma of 1.5 points. Less leaves the staircase; more rounds off corners.
        lines
            .extend(outline.split(is_at_border).filter(|part| length(part) > CRUMB_PX).map(|part| smoothed(part, 1.5)));
    }
    lines.sort_by_cached_key(|line| std::cmp::Reverse(length(line).to_bits()));
    lines
}
