//! The flow that carries smoke away.
//!
//! It is a chain of maps that each keep areas: twists about points, and shears. Each grows steadily with time, so the
//! whole is a flow with no divergence, and a frame of it needs no steps. Integrating a field of curl noise would need them.

use glam::{IVec2, Vec2};

use super::{BodyMaterial, Weather};

/// For each layer of eddies, their spacing as a share of the smoke's size, and their turn in radians for each second.
const EDDIES: [(f32, f32); 4] = [(0.33, 1.7), (0.5, 1.9), (0.8, 1.5), (1.4, 0.8)];
/// Smoke of unit weight rises as far in a second as gravity would pull it in this many squared seconds.
const RISE: f32 = 0.07;
/// The share of the wind's speed that smoke takes up.
const WIND_SHARE: f32 = 0.25;

/// Where the flow has taken a drawing's points after some time.
#[derive(Clone, Copy, Debug)]
pub struct SmokeFlow {
    centre: Vec2,
    /// The length that the eddies are in proportion to.
    pub size: f32,
    seconds: f32,
    drift: Vec2,
    /// Where it is among the eddies.
    start: Vec2,
    /// The share of its opacity that is left.
    pub strength: f32,
}

/// Turns a point about the eddy in its square of a unit grid. The turn falls smoothly to nothing within the square.
fn twisted(at: Vec2, layer: u64, radians: f32) -> Vec2 {
    let square: IVec2 = at.floor().as_ivec2();
    let mut random = fastrand::Rng::with_seed((square.x as u32 as u64) << 32 ^ (square.y as u32 as u64) << 3 ^ layer);
    let (centre, sign) = (square.as_vec2() + 0.5, if (square.x + square.y) & 1 == 0 { 1.0 } else { -1.0 });
    let nearness = (1.0 - 4.0 * at.distance_squared(centre)).max(0.0);
    centre + Vec2::from_angle(sign * (0.4 + random.f32()) * radians * nearness * nearness).rotate(at - centre)
}

impl SmokeFlow {
    /// The flow of a drawing within `corners`, `seconds` after it was let go with a `velocity`. Each `seed` gives other eddies.
    pub fn new(
        [low, high]: [Vec2; 2],
        material: &BodyMaterial,
        weather: Weather,
        velocity: Vec2,
        seed: u64,
        seconds: f32,
    ) -> Self {
        let (seconds, age) = (seconds.min(material.life), (seconds / material.life).min(1.0));
        // In about a second it loses its own speed, and takes up that of the air.
        let (own, air) =
            (1.0 - (-seconds).exp(), weather.wind * WIND_SHARE - weather.gravity * RISE / material.weight.sqrt());
        let (drift, size) = (velocity * own + air * (seconds - 0.7 * own), low.distance(high).clamp(0.3, 3.0));
        let mut random = fastrand::Rng::with_seed(seed);
        let start = Vec2::new(random.f32(), random.f32()) * 16.0;
        Self { centre: low.midpoint(high), size, seconds, drift, start, strength: 1.0 - age * age * (3.0 - 2.0 * age) }
    }

    pub fn carry(&self, point: Vec2) -> Vec2 {
        // The eddies start gently, and slow down before their curls are wound too tightly to draw.
        let turning = 3.0 * (self.seconds / 3.0).tanh() * (1.0 - (-3.0 * self.seconds).exp());
        let mut at = (point - self.centre) / self.size;
        for (layer, (spacing, rate)) in (0..).zip(EDDIES) {
            // Each grid is askew, and sinks through the smoke as it rises.
            let (askew, offset) = (Vec2::from_angle(0.5 + layer as f32), self.start - Vec2::Y * 0.1 * turning);
            let in_grid = askew.rotate(at / spacing + offset);
            at = (Vec2::new(askew.x, -askew.y).rotate(twisted(in_grid, layer, rate * turning)) - offset) * spacing;
            at.x += 0.03 * turning * (4.0 * at.y + 2.0 * layer as f32 + self.seconds).sin();
        }
        self.centre + at * self.size + self.drift
    }
}
