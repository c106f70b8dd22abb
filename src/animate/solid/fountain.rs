//! A fountain of drops under gravity and linear drag, which bounce on the ground.
//!
//! Drop number n leaves at about n / rate seconds, for every whole n, negative too. Its launch comes from the seed and
//! n alone, and its flight is in closed form. Stepped drops would depend on the frame rate, and need replaying to seek.

use std::f64::consts::TAU;

use glam::{DVec2, DVec3, Vec3};

use crate::cel::limits::FOUNTAIN_DROPS;

/// After this many bounces a drop lies on the ground. An ideal drop would bounce without end in a finite time.
const MAX_BOUNCES: usize = 32;
/// The share of the drops that form the bell-shaped outer spray. The rest are a jet within it.
const BELL_SHARE: f64 = 0.78;
/// Drops leave slower than `speed` by up to this share, in a fountain of [`RAGGED_DEGREES`] or wider.
const RAGGEDNESS: f64 = 0.07;
const RAGGED_DEGREES: f64 = 10.0;
/// The outer spray's drops leave slower than the jet's by this share, so that the jet stands above it.
const BELL_SLOWING: f64 = 0.12;

/// The settings of a fountain. It stands on the origin, and the ground is y = 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fountain {
    pub seed: u64,
    /// The number of drops launched each second.
    pub rate: f64,
    /// How long a drop lasts, in seconds.
    pub life: f64,
    /// The speed of the fastest drops as they leave.
    pub speed: f64,
    /// The widest angle from straight up. At zero, every drop leaves at exactly `speed`.
    pub spread_degrees: f64,
    /// The downward acceleration.
    pub gravity: f64,
    /// The rate at which speed is lost, per second.
    pub drag: f64,
    /// The share of its downward speed with which a drop leaves the ground.
    pub bounce: f64,
    /// The height of the nozzle.
    pub height: f64,
}

/// One drop at one instant.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Droplet {
    pub position: Vec3,
    pub velocity: Vec3,
    /// The drop's age, as a share of its life.
    pub age: f32,
}

impl Default for Fountain {
    fn default() -> Self {
        Self {
            seed: 1977,
            rate: 1200.0,
            life: 1.7,
            speed: 7.0,
            spread_degrees: 11.0,
            gravity: 9.81,
            drag: 0.25,
            bounce: 0.3,
            height: 0.25,
        }
    }
}

impl Fountain {
    /// The drops that are alive, oldest first. Past the limit on their number, the rate is lowered.
    pub fn drops(&self, seconds: f64) -> Vec<Droplet> {
        if !(self.rate > 0.0 && self.life > 0.0 && seconds.is_finite()) {
            return Vec::new();
        }
        let rate = self.rate.min(FOUNTAIN_DROPS as f64 / self.life);
        let [first, last] = [seconds - self.life, seconds].map(|time| (time * rate).floor() as i64);
        (first..=last).take(FOUNTAIN_DROPS + 1).filter_map(|number| self.drop(number, rate, seconds)).collect()
    }

    /// The least and greatest corners of a box that no drop leaves.
    pub fn bounds(&self) -> [Vec3; 2] {
        let (life, speed) = (self.life.max(0.0), self.speed.abs());
        let reach = speed * self.spread_degrees.abs().min(90.0).to_radians().sin() * self.coast(life)[0];
        let top = self.height.max(0.0) + self.rise(speed, self.apex_seconds(speed).min(life))[0];
        [DVec3::new(-reach, 0.0, -reach).as_vec3(), DVec3::new(reach, top, reach).as_vec3()]
    }

    fn drop(&self, number: i64, rate: f64, seconds: f64) -> Option<Droplet> {
        let mut random = DropletRandom::new(self.seed, number);
        let age = seconds - (number as f64 + random.roll()) / rate;
        if !(0.0..self.life).contains(&age) {
            return None;
        }
        let (lean, slowing) = match random.roll() < BELL_SHARE {
            true => (1.0 - 0.2 * random.roll() * random.roll(), BELL_SLOWING),
            false => (0.25 * random.roll().sqrt(), 0.0),
        };
        let raggedness = (self.spread_degrees.abs() / RAGGED_DEGREES).min(1.0);
        let speed = self.speed * (1.0 - raggedness * (slowing + RAGGEDNESS * random.roll()));
        let (outward, upward) = (lean * self.spread_degrees.to_radians()).sin_cos();
        let launch = DVec2::from_angle(TAU * random.roll()) * speed * outward;
        let (height, climb, landed_seconds) = self.fly(speed * upward, age);

        // Where a drop first lands it splashes aside, by up to a quarter turn.
        let splash =
            landed_seconds.map_or(launch, |_| DVec2::from_angle(TAU * (random.roll() - 0.5) / 2.0).rotate(launch));
        let [before, whole] = [landed_seconds.unwrap_or(age), age].map(|seconds| self.coast(seconds)[0]);
        let place = launch * before + splash * (whole - before);
        let drift = splash * (-self.drag * age).exp();
        Some(Droplet {
            position: DVec3::new(place.x, height, place.y).as_vec3(),
            velocity: DVec3::new(drift.x, climb, drift.y).as_vec3(),
            age: (age / self.life) as f32,
        })
    }

    /// A drop's height and upward speed at an age, and when it first landed.
    fn fly(&self, mut climb: f64, age: f64) -> (f64, f64, Option<f64>) {
        let (mut height, mut left, mut landed) = (self.height.max(0.0), age, None);
        for _ in 0..MAX_BOUNCES {
            let [risen, climb_then] = self.rise(climb, left);
            if height + risen >= 0.0 {
                return (height + risen, climb_then, landed);
            }
            let seconds = self.landing_seconds(height, climb, left);
            landed.get_or_insert(seconds);
            (height, climb, left) = (0.0, -self.bounce * self.rise(climb, seconds)[1], left - seconds);
            if climb <= 0.0 {
                break;
            }
        }
        (0.0, 0.0, landed)
    }

    /// The time at which a drop that is underground by `latest` meets the ground, by Newton's method within a bracket.
    fn landing_seconds(&self, height: f64, climb: f64, latest: f64) -> f64 {
        const MAX_STEPS: usize = 60; // Enough for bisection alone to converge.
        const NEAR_SECONDS: f64 = 1e-10;
        let (mut early, mut late, mut seconds) = (self.apex_seconds(climb).min(latest), latest, latest);
        for _ in 0..MAX_STEPS {
            let [risen, slope] = self.rise(climb, seconds);
            *(if height + risen > 0.0 { &mut early } else { &mut late }) = seconds;
            let step = (height + risen) / slope;
            if step.abs() < NEAR_SECONDS {
                break;
            }
            seconds = if (early..late).contains(&(seconds - step)) { seconds - step } else { early.midpoint(late) };
        }
        seconds
    }

    /// The time to the apex: ln(1 + k·v / g) / k for drag k, or v / g without drag. Without gravity it may be infinite.
    fn apex_seconds(&self, climb: f64) -> f64 {
        if self.gravity <= 0.0 {
            return if climb >= 0.0 { f64::INFINITY } else { 0.0 };
        }
        let plain = climb.max(0.0) / self.gravity;
        if self.drag > 0.0 { (self.drag * plain).ln_1p() / self.drag } else { plain }
    }

    /// The height gained in free flight, and the upward speed by then.
    fn rise(&self, climb: f64, seconds: f64) -> [f64; 2] {
        let [by_speed, by_force] = self.coast(seconds);
        [climb * by_speed - self.gravity * by_force, climb - (self.drag * climb + self.gravity) * by_speed]
    }

    /// How far a unit of speed takes a drop, E = (1 - exp(-k·t)) / k, and how far a unit of acceleration does, (t - E)
    /// / k. Without drag they are t and t² / 2.
    fn coast(&self, seconds: f64) -> [f64; 2] {
        const SLIGHT: f64 = 1e-5; // Below this the differences cancel, and the series is good to 1e-10.
        let loss = self.drag * seconds;
        if loss.abs() < SLIGHT {
            return [seconds * (1.0 - loss / 2.0), seconds * seconds * (0.5 - loss / 6.0)];
        }
        let by_speed = -(-loss).exp_m1() / self.drag;
        [by_speed, (seconds - by_speed) / self.drag]
    }
}

/// One drop's own random numbers.
struct DropletRandom(fastrand::Rng);

impl DropletRandom {
    /// The seed and the number are scrambled before use, so that nearby seeds do not share their drops.
    fn new(seed: u64, number: i64) -> Self {
        let scrambled = |value: u64| fastrand::Rng::with_seed(value).u64(..);
        Self(fastrand::Rng::with_seed(scrambled(scrambled(seed).wrapping_add(number as u64))))
    }

    fn roll(&mut self) -> f64 {
        self.0.f64()
    }
}
