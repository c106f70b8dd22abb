//! Operations on polylines whose points are about a pixel apart. A closed one repeats its first point.

use glam::Vec2;

use crate::cel::drawing::Stroke;

pub fn length(points: &[Vec2]) -> f32 {
    points.windows(2).map(|pair| pair[0].distance(pair[1])).sum()
}

pub fn is_closed(points: &[Vec2]) -> bool {
    points.len() > 3 && points.first() == points.last()
}

/// Smooths a line with a Gaussian of about `sigma` points, and keeps its ends in place. Blurring shrinks curves, so
/// what it took away is itself blurred and added back.
pub fn smoothed(points: &[Vec2], sigma: f32) -> Vec<Vec2> {
    let (last, is_ring) = (points.len() as isize - 1, is_closed(points));
    // The kernel reaches 2.5 sigmas, which leaves out about 1% of its weight; less smooths poorly, and more costs time.
    // On a ring it reaches an eighth of the way round at most: more shrinks small rings, and less leaves them jagged.
    let reach = ((2.5 * sigma) as isize).min(last / if is_ring { 8 } else { 1 });
    if reach < 1 {
        return points.into();
    }
    let weights: Vec<_> = (-reach..=reach).map(|offset| (-0.5 * (offset as f32 / sigma).powi(2)).exp()).collect();
    let total: f32 = weights.iter().sum();
    let blurred = |points: &[Vec2]| -> Vec<Vec2> {
        let at = |index: isize| match index {
            _ if is_ring => points[index.rem_euclid(last) as usize],
            ..0 => 2.0 * points[0] - points[-index as usize],
            _ if index > last => 2.0 * points[last as usize] - points[(2 * last - index) as usize],
            _ => points[index as usize],
        };
        let padded: Vec<_> = (-reach..=last + reach).map(at).collect();
        let mean =
            |near: &[Vec2]| near.iter().zip(&weights).map(|(point, weight)| point * weight).sum::<Vec2>() / total;
        padded.windows(weights.len()).map(mean).collect()
    };
    let once = blurred(points);
    let mut smooth: Vec<_> = once.iter().zip(blurred(&once)).map(|(once, twice)| 2.0 * once - twice).collect();
    if !is_ring {
        (smooth[0], smooth[last as usize]) = (points[0], points[last as usize]);
    }
    smooth
}

/// How far along each of two rays they cross, in lengths of its direction. Rays whose cross product is within 1e-6 of
/// zero are parallel and give `None`; the limit only guards the division.
pub fn crossing([from_a, way_a]: [Vec2; 2], [from_b, way_b]: [Vec2; 2]) -> Option<[f32; 2]> {
    let (apart, sine) = (from_b - from_a, way_a.perp_dot(way_b));
    (sine.abs() > 1e-6).then(|| [apart.perp_dot(way_b) / sine, apart.perp_dot(way_a) / sine])
}

/// An unstyled stroke on the page. It is rounded to a hundredth of a pixel: finer only lengthens the SVG, and much
/// coarser would show as steps.
pub fn stroke(points: &[Vec2], page_from_grid: Vec2) -> Stroke {
    let on_page = |point: &Vec2| ((point * page_from_grid).as_dvec2() * 100.0).round() / 100.0;
    Stroke::through(points.iter().map(on_page).map(|point| kurbo::Point::new(point.x, point.y)))
}
