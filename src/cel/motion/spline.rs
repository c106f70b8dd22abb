//! A curve through points, measured by its length.
//!
//! The curve is walked by distance, so only its direction has to be continuous. Its handles can therefore be those of
//! circular arcs: four points of a circle give the circle, where Catmull-Rom gives a rounded square.

use glam::DVec3;

/// The number of pieces that a segment is divided into for measuring its length.
pub const PIECES: usize = 16;
/// Two chords double straight back if the sum of their unit directions is shorter than this.
const CUSP: f64 = 1e-3;

/// One cubic Bézier curve of a spline.
#[derive(Clone, Debug)]
pub struct SplineSegment {
    controls: [DVec3; 4],
    /// The length up to each piece's start, and then the whole length.
    lengths: [f64; PIECES + 1],
    /// Whether it leaves straight back along the segment before it.
    pub doubles_back: bool,
}

/// The segments of a spline through `points`, of which no two neighbours may be equal. With `has_seam`, the last
/// segment ends in the direction in which the first starts.
pub fn segments_through(points: &[DVec3], has_seam: bool) -> Vec<SplineSegment> {
    let chords: Vec<_> = points.windows(2).map(|ends| ends[1] - ends[0]).collect();
    let count = chords.len();
    let chords_around = |point: usize| {
        ((point > 0 && point < count) || has_seam).then(|| (chords[(point + count - 1) % count], chords[point % count]))
    };
    let openness = |(before, after): (DVec3, DVec3)| (before.normalize() + after.normalize()).length();
    // The tangent's direction is centripetal Catmull-Rom's. Past a turn of 120° it shortens, to nothing at a cusp.
    let tangent = |point: usize| {
        let (before, after) = chords_around(point)?;
        let mean = before.normalize() * after.length().sqrt() + after.normalize() * before.length().sqrt();
        let open = openness((before, after));
        Some(if open < CUSP { DVec3::ZERO } else { mean.normalize_or_zero() * open.min(1.0) })
    };
    let leg = |index: usize| {
        let (chord, along) = (chords[index], chords[index].normalize());
        // The tangent at a free end mirrors the one at the other end, as in an arc, but never points backward.
        let mirrored = |other: Option<DVec3>| {
            other.map_or(along, |other| along * (other.dot(along) + other.dot(along).abs()) - other)
        };
        let (start, end) = (tangent(index), tangent(index + 1));
        // An arc that leaves its chord at the angle a has handles of 2/3 chord / (1 + cos a).
        let handle = |tangent: DVec3| {
            tangent * chord.length() * 2.0 / (3.0 * (1.0 + tangent.normalize_or_zero().dot(along).max(0.0)))
        };
        let (from, to) = (points[index], points[index + 1]);
        let controls =
            [from, from + handle(start.unwrap_or(mirrored(end))), to - handle(end.unwrap_or(mirrored(start))), to];
        SplineSegment::new(controls, chords_around(index).is_some_and(|chords| openness(chords) < CUSP))
    };
    (0..count).map(leg).collect()
}

impl SplineSegment {
    fn new(controls: [DVec3; 4], doubles_back: bool) -> Self {
        let mut leg = Self { controls, lengths: [0.0; PIECES + 1], doubles_back };
        for piece in 0..PIECES {
            let [from, to] = [piece, piece + 1].map(|end| end as f64 / PIECES as f64);
            leg.lengths[piece + 1] = leg.lengths[piece] + leg.length_between(from, to);
        }
        leg
    }

    pub fn length(&self) -> f64 {
        self.lengths[PIECES]
    }

    /// The length up to the start of `piece`.
    pub fn length_to(&self, piece: usize) -> f64 {
        self.lengths[piece]
    }

    pub fn point(&self, u: f64) -> DVec3 {
        let ([a, b, c, d], v) = (self.controls, 1.0 - u);
        a * v * v * v + (b * v + c * u) * 3.0 * u * v + d * u * u * u
    }

    fn derivative(&self, u: f64) -> DVec3 {
        let ([a, b, c, d], v) = (self.controls, 1.0 - u);
        ((b - a) * v * v + (c - b) * 2.0 * u * v + (d - c) * u * u) * 3.0
    }

    /// The unit tangent. At a cusp it is the limit from inside the segment.
    pub fn direction(&self, u: f64) -> DVec3 {
        let [a, b, c, d] = self.controls;
        self.derivative(u).try_normalize().or((c - b).try_normalize()).unwrap_or((d - a).normalize_or(DVec3::X))
    }

    /// The arc length between two parameters, by three-point Gauss-Legendre quadrature.
    fn length_between(&self, from: f64, to: f64) -> f64 {
        let (middle, half) = (from.midpoint(to), (to - from) / 2.0);
        let speed = |at: f64| self.derivative(middle + at * half * 0.6_f64.sqrt()).length();
        (5.0 * speed(-1.0) + 8.0 * speed(0.0) + 5.0 * speed(1.0)) * half / 9.0
    }

    /// The parameter, from 0 to 1, that lies `distance` along the segment.
    pub fn parameter_at(&self, distance: f64) -> f64 {
        if distance <= 0.0 || distance >= self.length() {
            return if distance <= 0.0 { 0.0 } else { 1.0 };
        }
        let piece = self.lengths.partition_point(|&length| length <= distance).clamp(1, PIECES) - 1;
        let (start, wanted) = (piece as f64 / PIECES as f64, distance - self.lengths[piece]);
        // This is Newton's method, falling back on bisection where the curve stalls at a cusp.
        let (mut low, mut high) = (start, start + 1.0 / PIECES as f64);
        let mut u = start + (high - low) * wanted / (self.lengths[piece + 1] - self.lengths[piece]);
        for _ in 0..32 {
            let excess = self.length_between(start, u) - wanted;
            if excess.abs() <= 1e-12 * self.length() {
                break;
            }
            *(if excess > 0.0 { &mut high } else { &mut low }) = u;
            let next = u - excess / self.derivative(u).length();
            u = if next > low && next < high { next } else { low.midpoint(high) };
        }
        u
    }
}
