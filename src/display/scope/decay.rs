//! How afterglow fades, as a short sum of exponentials.
//!
//! A power law depends on its whole past, but an exponential needs only one number for each pixel and can be stepped
//! exactly over any time. So the law is fitted with as few exponentials as will do.

use crate::cel::phosphor::{DecayLaw, Phosphor};

/// The most exponentials that are stored for a pixel.
pub const MAX_TERMS: usize = 4;

/// A decay law in the form that the display steps: Σ share·exp(-t/τ). The shares may sum to less than 1, since the rest
/// of the light fades too quickly to outlast any frame.
#[derive(Clone, Debug, PartialEq)]
pub struct Decay {
    /// Each term's share and its τ in seconds.
    pub terms: Vec<(f64, f64)>,
    pub horizon_seconds: f64,
}

impl Decay {
    pub fn of(law: DecayLaw) -> Self {
        // A term that delays the light by less than this moves under 0.5% of it into the next
        // frame at 144 fps.
        const UNSEEN_DELAY_SECONDS: f64 = 3e-5;
        const CLOSE_ENOUGH: f64 = 0.016;
        let mut terms = vec![(1.0, law.seconds_to_tenth / std::f64::consts::LN_10)];
        if law.exponent.is_some() {
            for count in 2..=MAX_TERMS {
                let error;
                (terms, error) = fit(law, count);
                if error <= CLOSE_ENOUGH {
                    break;
                }
            }
        }
        terms.retain(|(share, tau)| share * tau > UNSEEN_DELAY_SECONDS);
        let horizon_seconds = if terms.is_empty() { 0.0 } else { law.horizon_seconds() };
        Self { terms, horizon_seconds }
    }

    /// The time after which the past changes a pixel's light by under `share` of what it was.
    pub fn seconds_to_forget(&self, share: f64) -> f64 {
        self.terms.iter().map(|(own, tau)| tau * (own / share).ln()).fold(self.horizon_seconds, f64::max)
    }
}

/// Fits `count` exponentials to the law down to 1% of its light, and returns them with their worst relative error.
///
/// The method is damped Gauss-Newton on the logarithms of the shares and rates. Lawson's reweighting makes it minimise
/// the worst error instead of the sum of squares.
fn fit(law: DecayLaw, count: usize) -> (Vec<(f64, f64)>, f64) {
    const SAMPLES: usize = 41;
    const ROUNDS: usize = 300;
    let lights: [f64; SAMPLES] = std::array::from_fn(|index| 0.01_f64.powf(index as f64 / (SAMPLES - 1) as f64));
    let times = lights.map(|light| law.seconds_to(light));
    // Each term starts as a tangent to the law, spread evenly down it.
    let mut logs: Vec<f64> = (0..count)
        .flat_map(|term| {
            let light = 0.01_f64.powf((term as f64 + 0.3) / count as f64);
            let rate = 0.01 / (law.seconds_to(light * 0.99) - law.seconds_to(light));
            [(light / 2.0).ln() + rate * law.seconds_to(light), rate.ln()]
        })
        .collect();
    let mut weights = [1.0 / SAMPLES as f64; SAMPLES];
    let mut best = (Vec::new(), f64::MAX);
    for round in 0..ROUNDS {
        let terms: Vec<_> = logs.chunks(2).map(|term| (term[0].exp(), (-term[1]).exp())).collect();
        let total: f64 = terms.iter().map(|(share, _)| share).sum();
        let mut normal = vec![vec![0.0; logs.len() + 1]; logs.len()];
        let mut worst = 0.0_f64;
        for ((time, light), weight) in times.iter().zip(lights).zip(&mut weights) {
            let parts = terms.iter().map(|(share, tau)| share / total * (-time / tau).exp() / light);
            let ratio: f64 = parts.clone().sum();
            let gradient =
                parts.zip(&terms).flat_map(|(part, (share, tau))| [part - ratio * share / total, -part * time / tau]);
            let row: Vec<_> = gradient.chain([1.0 - ratio]).collect();
            for (equation, slope) in normal.iter_mut().zip(&row) {
                equation.iter_mut().zip(&row).for_each(|(sum, other)| *sum += *weight * slope * other);
            }
            worst = worst.max((ratio - 1.0).abs());
            if round > ROUNDS / 3 {
                *weight *= (ratio - 1.0).abs().sqrt() + 1e-9;
            }
        }
        let sum: f64 = weights.iter().sum();
        weights.iter_mut().for_each(|weight| *weight /= sum);
        if worst < best.1 {
            best = (terms.iter().map(|&(share, tau)| (share / total, tau)).collect(), worst);
        }
        logs.iter_mut().zip(solve_damped(normal)).for_each(|(log, step)| *log += step.clamp(-0.3, 0.3));
    }
    best
}

/// Solves normal equations, each row ending with its right-hand side, by Gauss-Jordan elimination.
fn solve_damped(mut rows: Vec<Vec<f64>>) -> Vec<f64> {
    let count = rows.len();
    rows.iter_mut().enumerate().for_each(|(index, row)| row[index] += 1e-5);
    for pivot in 0..count {
        let leading: Vec<_> = rows[pivot].iter().map(|value| value / rows[pivot][pivot]).collect();
        for row in &mut rows {
            let factor = row[pivot];
            row.iter_mut().zip(&leading).for_each(|(value, lead)| *value -= factor * lead);
        }
        rows[pivot] = leading;
    }
    rows.iter().map(|row| row[count]).collect()
}

impl Phosphor {
    pub fn decay(&self, persistence: f64) -> Decay {
        if persistence == 0.0 {
            Decay { terms: Vec::new(), horizon_seconds: 0.0 }
        } else {
            Decay::of(self.exaggerated(persistence))
        }
    }
}
