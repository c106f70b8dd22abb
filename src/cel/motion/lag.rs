//! Follow-through: trailing a leader on a damped spring.
//!
//! A spring is linear, so its follower is behind by a weighted sum of the leader's recent moves. That
//! sum is a function of the frame alone; stepping a simulation would depend on the frame rate and on
//! where playing began. A chain of springs has one set of weights too, so a tail's cost does not
//! multiply with each joint.

use std::ops::RangeInclusive;

use super::Timing;

/// The number of taps, which are the past times at which the leader is sampled.
const TAPS: usize = 64;
/// The number of steps that the springs take between two taps, when the weights are worked out.
const SUBSTEPS: usize = 8;
/// The past is forgotten after this many decay times, when 0.1% of a move is left at most.
const HORIZON_DECAYS: f64 = 9.3;

/// The spring x″ + 2ζωx′ + ω²x = ω²·leader, with ζ = `damping` and ω = 2ζ / `frames`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lag {
    /// How many frames the follower trails a leader that moves steadily.
    pub frames: f64,
    /// The damping ratio. At 1 the follower settles without overshoot, and below that it swings for longer.
    pub damping: f64,
}

impl Lag {
    pub const DEFAULT_DAMPING: f64 = 0.5;
    /// With less damping than this, a spring would ring for longer than the taps can follow.
    pub const DAMPINGS: RangeInclusive<f64> = 0.2..=1.0;
    pub const FRAMES: RangeInclusive<f64> = 0.0..=1000.0;
    /// The most lags that there may be between a plane and its furthest ancestor.
    pub const MAX_IN_CHAIN: usize = 32;

    fn radians_per_frame(self) -> f64 {
        2.0 * self.damping / self.frames
    }
}

/// A filter that stands for a chain of springs. It holds the share of each of the leader's past moves that the end of
/// the chain has yet to make.
#[derive(Clone, Debug)]
pub struct LagFilter {
    horizon_frames: f64,
    shares: [f64; TAPS],
}

/// How far in the past a tap is. Taps crowd towards the present, which weighs most.
fn age_frames(horizon_frames: f64, tap: usize) -> f64 {
    horizon_frames * (tap as f64 / TAPS as f64).powi(2)
}

impl LagFilter {
    /// Each share is the mean of (1 - the chain's step response) between two taps. `chain` must have at least one lag,
    /// and all must be above zero.
    pub fn new(chain: &[Lag]) -> Self {
        let delay_frames: f64 = chain.iter().map(|lag| lag.frames).sum();
        let decays = chain.iter().map(|lag| 1.0 / (lag.damping * lag.radians_per_frame()));
        let (slowest, total) = (decays.clone().fold(0.0, f64::max), decays.sum::<f64>());
        let horizon_frames = HORIZON_DECAYS * slowest + 2.0 * (total - slowest);
        let mut springs = vec![(0.0, 0.0); chain.len()];
        let mut trailed_frames = 0.0;
        let shares: [f64; TAPS] = std::array::from_fn(|tap| {
            let dt = (age_frames(horizon_frames, tap + 1) - age_frames(horizon_frames, tap)) / SUBSTEPS as f64;
            let mut share = 0.0;
            for _ in 0..SUBSTEPS {
                // The implicit midpoint rule, which is stable however stiff a spring is.
                let mut leader = 1.0;
                for (lag, (x, v)) in chain.iter().zip(&mut springs) {
                    let (omega, half) = (lag.radians_per_frame(), dt / 2.0);
                    let mean_v = (*v + half * omega * omega * (leader - *x))
                        / (1.0 + dt * lag.damping * omega + (half * omega).powi(2));
                    leader = *x + half * mean_v;
                    (*x, *v) = (*x + dt * mean_v, 2.0 * mean_v - *v);
                }
                share += (1.0 - leader) / SUBSTEPS as f64;
            }
            trailed_frames += share * dt * SUBSTEPS as f64;
            share
        });
        // The shares are scaled up to make up for what lies past the horizon, so that steady motion is trailed exactly.
        Self { horizon_frames, shares: shares.map(|share| share * delay_frames / trailed_frames) }
    }

    /// Each tap's age, youngest first, and the share still to come of the move since the tap before.
    pub(super) fn taps(&self) -> impl Iterator<Item = (f64, f64)> {
        self.shares.iter().enumerate().map(|(tap, &share)| (age_frames(self.horizon_frames, tap + 1), share))
    }

    /// The offset from the leader to the follower at `frame`. `leader` must have no steps and no cuts. The follower
    /// takes its steps from `timing`.
    pub fn offset<const N: usize>(&self, timing: &Timing, frame: f64, leader: impl Fn(f64) -> [f64; N]) -> [f64; N] {
        if timing.key_count() < 2 { [0.0; N] } else { self.behind(timing.held_frame(frame), leader) }
    }

    /// How far into the past the leader is sampled.
    pub fn horizon_frames(&self) -> f64 {
        self.horizon_frames
    }

    /// Like [`Self::offset`], but the follower takes no steps.
    pub fn behind<const N: usize>(&self, now: f64, leader: impl Fn(f64) -> [f64; N]) -> [f64; N] {
        let (mut offset, mut after) = ([0.0; N], leader(now));
        for (age_frames, share) in self.taps() {
            let before = leader(now - age_frames);
            offset = std::array::from_fn(|part| offset[part] - share * (after[part] - before[part]));
            after = before;
        }
        offset
    }
}
