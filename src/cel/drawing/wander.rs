//! Random wandering strokes, which are the standard load for measuring speed.

use kurbo::{Point, Rect, Vec2};

use super::{Drawing, Stroke};

const POINTS_PER_STROKE: usize = 100;
const PAGE: Rect = Rect::new(0.0, 0.0, 1920.0, 1080.0);
/// How far each stroke moves between the keys: enough to leave a trail over a two-second interval.
const TRAVEL: f64 = 96.0;

/// Two keys of seeded, wandering strokes of 100 points, `step` apart, spread over a 1920×1080
/// page. Between the keys every stroke moves, each its own way.
pub fn wandering_keys(points: usize, step: f64, seed: u64) -> [Drawing; 2] {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut keys = [(); 2].map(|()| Drawing::new(PAGE, Vec::new()));
    for first in (0..points).step_by(POINTS_PER_STROKE) {
        let travel = Vec2::from_angle(random.f64() * std::f64::consts::TAU) * TRAVEL;
        let room = PAGE.intersect(PAGE - travel);
        let mut at = Point::new(room.x0 + random.f64() * room.width(), room.y0 + random.f64() * room.height());
        let mut heading = random.f64() * std::f64::consts::TAU;
        let mut line = Vec::new();
        for _ in first..points.min(first + POINTS_PER_STROKE) {
            line.push(at);
            heading += (random.f64() - 0.5) * 0.6;
            if !room.contains(at + Vec2::from_angle(heading) * step) {
                heading = (room.center() - at).atan2();
            }
            at += Vec2::from_angle(heading) * step;
        }
        keys[0].strokes.push(Stroke::through(line.iter().copied()));
        keys[1].strokes.push(Stroke::through(line.iter().map(|&point| point + travel)));
    }
    keys
}
