//! Fitting a few Bézier curves to a line of many points, by Schneider's method without its fixed tangents.
//!
//! kurbo's fitter takes its tangents from the line and tests only twenty places, so it follows the wobble of a traced line
//! at the ends of each curve, and can miss a small bump in a long one.

use kurbo::{BezPath, CubicBez, Line, ParamCurve, ParamCurveDeriv, ParamCurveNearest, Point, Vec2};

/// A turn of more than this many radians is kept as a corner.
const CORNER: f64 = 0.7;
/// How many times the points' places along a curve are improved before the curve is cut in two.
const ROUNDS: usize = 8;
/// Each step of the line is tested at this many places, so that a curve cannot bulge from a long straight step.
const SAMPLES_A_STEP: usize = 3;

/// The cubic between the first and last `samples` that is nearest to each at its parameter in `places`.
fn least_squares(samples: &[Point], places: &[f64]) -> CubicBez {
    let (start, end) = (samples[0], samples[samples.len() - 1]);
    let ([mut aa, mut ab, mut bb], [mut first, mut second]) = ([0.0; 3], [Vec2::ZERO; 2]);
    for (&sample, &t) in samples.iter().zip(places) {
        let (a, b) = (3.0 * t * (1.0 - t) * (1.0 - t), 3.0 * t * t * (1.0 - t));
        let left = sample - start - (end - start) * t.powi(3);
        (aa, ab, bb, first, second) = (aa + a * a, ab + a * b, bb + b * b, first + left * a, second + left * b);
    }
    let determinant = aa * bb - ab * ab;
    let handles = [first * bb - second * ab, second * aa - first * ab].map(|handle| start + handle / determinant);
    CubicBez::new(start, handles[0], handles[1], end)
}

/// One cubic within `tolerance` of a line, or else the index of the point at which to cut the line.
fn cubic_through(line: &[Point], tolerance: f64) -> Result<CubicBez, usize> {
    let along = |ends: &[Point]| {
        let (from, to) = (ends[0], ends[1]);
        (0..SAMPLES_A_STEP).map(move |step| from.lerp(to, step as f64 / SAMPLES_A_STEP as f64))
    };
    let samples = Vec::from_iter(line.windows(2).flat_map(along).chain(line.last().copied()));
    let (mut places, mut worst) = (vec![0.0], 0);
    samples.windows(2).for_each(|ends| places.push(places[places.len() - 1] + ends[0].distance(ends[1])));
    let length = places[places.len() - 1];
    places.iter_mut().for_each(|place| *place /= length);
    for _ in 0..ROUNDS {
        let (cubic, mut error) = (least_squares(&samples, &places), 0.0);
        for (index, (&sample, place)) in samples.iter().zip(&mut places).enumerate() {
            let (off, way) = (sample - cubic.eval(*place), cubic.deriv().eval(*place).to_vec2());
            (error, worst) = if off.hypot() > error { (off.hypot(), index) } else { (error, worst) };
            if index > 0 && index + 1 < samples.len() {
                *place = (*place + off.dot(way) / way.hypot2().max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
            }
        }
        if error <= tolerance && cubic.is_finite() {
            return Ok(cubic);
        }
        if error > 30.0 * tolerance {
            break;
        }
    }
    // Cutting within the middle half bounds the depth of the recursion.
    let quarter = (line.len() / 4).max(1);
    Err((worst / SAMPLES_A_STEP).clamp(quarter, line.len() - 1 - quarter))
}

fn extend(curve: &mut BezPath, line: &[Point], tolerance: f64) {
    let chord = Line::new(line[0], line[line.len() - 1]);
    if line[1..line.len() - 1].iter().all(|&at| chord.nearest(at, 0.0).distance_sq <= (tolerance / 2.0).powi(2)) {
        return curve.line_to(chord.p1);
    }
    match cubic_through(line, tolerance) {
        Ok(cubic) => curve.curve_to(cubic.p1, cubic.p2, cubic.p3),
        Err(cut) => [&line[..=cut], &line[cut..]].into_iter().for_each(|part| extend(curve, part, tolerance)),
    }
}

/// Curves and straight lines that stay within `tolerance` of a line, and keep its ends and its corners.
pub fn fitted(points: impl IntoIterator<Item = Point>, tolerance: f64) -> BezPath {
    let (mut line, mut curve, mut start) = (Vec::from_iter(points), BezPath::new(), 0);
    let Some(&last) = line.last() else { return curve };
    line.dedup_by(|next, kept| next.distance(*kept) < tolerance / 4.0);
    line.truncate((line.len() - 1).max(1));
    line.extend((line.len() > 1 || line[0] != last).then_some(last));
    curve.move_to(line[0]);
    for end in 1..line.len() {
        let heading = |to: usize| (line[to] - line[to - 1]).normalize();
        if end + 1 == line.len() || heading(end).dot(heading(end + 1)) < CORNER.cos() {
            extend(&mut curve, &line[start..=end], tolerance);
            start = end;
        }
    }
    curve
}
