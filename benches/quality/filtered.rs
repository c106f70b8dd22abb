//! How far the 1977 budget moves a drawing.

use kurbo::Point;
use multiplane::unstable::cel::drawing::{Cel, Drawing, Polyline, Stroke, step_within};

use super::trial::{lines_of, resample};

/// The furthest that a point of a line of `whole` is from the same line of `thinned`.
pub fn strayed(whole: &Cel, thinned: &Cel) -> f32 {
    let of_line = |(before, after)| {
        let after = Polyline::new(thinned.points_of(after).into());
        whole.points_of(before).iter().map(|&point| after.nearest(point).1).fold(0.0, f32::max)
    };
    whole.lines.iter().zip(&thinned.lines).map(of_line).fold(0.0, f32::max)
}

/// The furthest that any point moves at 1080p, when the drawing is sampled at 5,000 points and
/// filtered to 2,800. `None` if it has too many strokes to be sampled so.
pub fn moved_px(drawing: &Drawing) -> Option<f64> {
    let lines = lines_of(&drawing.cel(Point::ZERO, drawing.page.size().max_side() * 1e-5), 0.0);
    let sampled = |step: f64| {
        Drawing::new(drawing.page, lines.iter().map(|line| Stroke::through(resample(line, step))).collect())
    };
    let steps =
        (0..4000).map(|power| drawing.page.size().max_side() * 1e-5 * 1.004_f64.powi(power)).collect::<Vec<_>>();
    let step = steps.get(steps.partition_point(|&step| sampled(step).point_count() > 5000))?;
    let whole = sampled(*step).cel(Point::ZERO, 1.0);
    let thinned = whole.thinned((step_within(1e-9)..).find(|&step| whole.ranks().count(step) <= 2800)?);
    if thinned.lines.len() < whole.lines.len() {
        return Some(f64::INFINITY);
    }
    Some(f64::from(strayed(&whole, &thinned)) * (1920.0 / drawing.page.width()).min(1080.0 / drawing.page.height()))
}
