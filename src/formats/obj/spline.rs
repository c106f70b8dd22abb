//! Rational B-spline curves and surfaces (NURBS), of which Bézier curves are a special case.

use glam::{DVec3, DVec4};

/// The highest degree that the OBJ format allows.
const MAX_DEGREE: usize = 20;
/// A curved span is cut into this many steps, which keeps a quarter circle within 0.5% of its radius.
const STEPS_A_SPAN: usize = 8;

/// The degree and the knots of a spline along one of its parameters.
pub struct Basis {
    degree: usize,
    knots: Vec<f64>,
}

impl Basis {
    /// `values` are a B-spline's knots, or the parameters at which a Bézier curve's segments meet.
    pub fn new(degree: usize, values: &[f64], is_bezier: bool) -> Result<Self, String> {
        if !(1..=MAX_DEGREE).contains(&degree) {
            return Err(format!("a free-form shape needs a \"deg\" from 1 to {MAX_DEGREE}"));
        }
        let repeated = values.iter().flat_map(|&value| std::iter::repeat_n(value, if is_bezier { degree } else { 1 }));
        let [first, last] = [values.first(), values.last()].map(|end| end.copied().filter(|_| is_bezier));
        let basis = Self { degree, knots: first.into_iter().chain(repeated).chain(last).collect() };
        if basis.knots.len() < 2 * degree + 2
            || !basis.knots.is_sorted()
            || basis.knots[degree] == basis.knots[basis.count()]
        {
            return Err("the \"parm\" values of a free-form shape are too few, or do not rise".into());
        }
        Ok(basis)
    }

    /// The number of control points that it weighs.
    pub fn count(&self) -> usize {
        self.knots.len() - self.degree - 1
    }

    /// The parameters at which to sample the spline, from one end of `range` to the other. It may run backwards.
    pub fn samples(&self, range: [f64; 2]) -> Vec<f64> {
        let [from, to] = range.map(|end| end.clamp(self.knots[self.degree], self.knots[self.count()]));
        let inner = self.knots.iter().copied().filter(|&knot| knot > from.min(to) && knot < from.max(to));
        let mut stops: Vec<_> = [from.min(to)].into_iter().chain(inner).chain([from.max(to)]).collect();
        stops.dedup();
        let steps = if self.degree == 1 { 1 } else { STEPS_A_SPAN };
        let spans = stops
            .array_windows()
            .flat_map(|&[low, high]| (0..steps).map(move |step| low + (high - low) * step as f64 / steps as f64));
        let mut samples: Vec<_> = spans.chain([from.max(to)]).collect();
        if to < from {
            samples.reverse();
        }
        samples
    }

    /// The weighted sum of the control points at `parameter`, by de Boor's algorithm.
    pub fn at(&self, parameter: f64, control: impl Fn(usize) -> DVec4) -> DVec4 {
        let (degree, knots) = (self.degree, &self.knots);
        let last = knots.partition_point(|&knot| knot < knots[self.count()]) - 1;
        let span = knots.partition_point(|&knot| knot <= parameter).saturating_sub(1).clamp(degree, last);
        let mut points: Vec<_> = (span - degree..=span).map(control).collect();
        for round in 1..=degree {
            for index in (round..=degree).rev() {
                let [low, high] = [knots[span - degree + index], knots[span + index + 1 - round]];
                points[index] = points[index - 1].lerp(points[index], (parameter - low) / (high - low).max(1e-300));
            }
        }
        points[degree]
    }
}

/// A control point with its weight, in the homogeneous form that splines sum.
pub fn weighted(point: DVec3, weight: f64) -> DVec4 {
    point.extend(1.0) * weight
}

/// The point that a homogeneous sum stands for.
pub fn projected(sum: DVec4) -> DVec3 {
    sum.truncate() / sum.w
}
