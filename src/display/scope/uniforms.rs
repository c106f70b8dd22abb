//! The numbers that every stage reads, worked out for one frame.

use std::ops::Range;

use bytemuck::Zeroable;

use super::Optics;
use super::buffers::ScopeBuffers;
use super::layout::Uniforms;
use super::optics::{blur_variance, halo_reaches, halo_sigmas, spot_reach};

/// A display list that the beam can write this many times a second does not flicker.
const REFRESH_HZ: f64 = 60.0;
/// The ticks in the afterglow's horizon: two more than `HORIZON_TICKS`, so that rounding never makes it end late.
const TICKS: f64 = 252.0;
/// The interval of time whose light a frame shows.
#[derive(Clone, Debug, PartialEq)]
pub struct Exposure {
    /// The interval starts where the last one ended, so a dropped frame still ages the phosphor.
    pub seconds: Range<f64>,
    /// Whether to forget the past, and draw as if the tube had long shown this very picture.
    pub settled: bool,
}

impl Exposure {
    /// The exposure for the interval of one frame that ends at `frame`.
    pub fn of_frame(frame: i64, fps: f64, settled: bool) -> Self {
        Self { seconds: (frame - 1) as f64 / fps..frame as f64 / fps, settled }
    }
}

impl Uniforms {
    /// `length_px` is the total length of the lines in the display list.
    pub fn new(optics: &Optics, buffers: &ScopeBuffers, exposure: &Exposure, length_px: f64) -> Self {
        let phosphor = &optics.tube.phosphor;
        let mut uniforms = Self {
            flash: phosphor.flash.as_vec3().extend(0.0).into(),
            afterglow: phosphor.afterglow.as_vec3().extend(0.0).into(),
            tiles: buffers.tiles,
            picture_stride: buffers.picture_row_quads,
            line_energy: optics.line_energy as f32,
            dot_energy: optics.dot_energy as f32,
            cue_power: optics.tube.depth_cue as f32,
            last_pixel: buffers.size.map(|side| side - 1),
            ..Self::zeroed()
        };
        uniforms.set_decay(optics, exposure);
        uniforms.set_writing(optics, exposure, length_px);
        uniforms.set_halo(optics);
        uniforms
            .spot
            .as_flattened_mut()
            .iter_mut()
            .zip(spot_weights(optics))
            .for_each(|(slot, weight)| *slot = weight as f32);
        uniforms
    }

    /// Over dt a level keeps exp(-dt/τ) of itself, and its mean is τ(1 - exp(-dt/τ))/dt of it.
    fn set_decay(&mut self, optics: &Optics, Exposure { seconds, settled }: &Exposure) {
        self.ticks = TICKS as u32;
        self.rounding = 1 << 11;
        if *settled || optics.decay.terms.is_empty() {
            return;
        }
        let tick_at = |seconds: f64| (seconds * TICKS / optics.decay.horizon_seconds).floor();
        self.ticks = (tick_at(seconds.end) - tick_at(seconds.start)).min(TICKS) as u32;
        // The golden ratio spreads the frames' roundings evenly.
        let frame = (seconds.end / (seconds.end - seconds.start).max(1e-9)).round();
        self.rounding = ((frame * std::f64::consts::GOLDEN_RATIO).rem_euclid(1.0) * 4096.0) as u32;
        for (term, &(share, tau)) in optics.decay.terms.iter().enumerate() {
            let taus = ((seconds.end - seconds.start) / tau).max(1e-9);
            self.keeps[term] = (-taus).exp() as f32;
            self.gives[term] = (share * -(-taus).exp_m1() / taus) as f32;
        }
    }

    /// Each pass of the beam leaves one refresh's worth of light, so a list that takes longer
    /// than a refresh is dimmer, and a frame holds only the passes that fall within it.
    fn set_writing(&mut self, optics: &Optics, Exposure { seconds, settled }: &Exposure, length_px: f64) {
        let pass_seconds = optics.tube.writing_speed.map_or(0.0, |speed| length_px / (speed * optics.height_px));
        (self.passes, self.pass_light) = if pass_seconds * REFRESH_HZ <= 1.0 || *settled {
            ([0.0, 1.0], (pass_seconds * REFRESH_HZ).recip().min(1.0) as f32)
        } else {
            let (start, dt) = ((seconds.start / pass_seconds).rem_euclid(1.0), (seconds.end - seconds.start).max(1e-6));
            ([start as f32, (start + dt / pass_seconds) as f32], (REFRESH_HZ * dt).recip() as f32)
        };
    }

    fn set_halo(&mut self, optics: &Optics) {
        for (halo, (sigma, reach)) in halo_sigmas(optics).into_iter().zip(halo_reaches(optics)).enumerate() {
            // The Gaussian is lowered so that it meets zero where it is cut off.
            let gaussian = |apart: u32| (-0.5 * ((f64::from(apart) + 0.5) / sigma).powi(2)).exp();
            let weights = (0..reach).map(|apart| gaussian(apart) - gaussian(reach));
            let total = 2.0 * weights.clone().sum::<f64>();
            self.halo
                .as_flattened_mut()
                .iter_mut()
                .zip(weights)
                .for_each(|(slot, weight)| slot[halo] = (weight / total) as f32);
            self.halo_gain[halo] = optics.halo_shares[halo] as f32;
        }
    }
}

/// The spot's weights from its centre out: a sampled Gaussian that sums to one. Sampling it and cutting it off change
/// its variance, so its width is found by bisection.
fn spot_weights(optics: &Optics) -> Vec<f64> {
    let sampled = |sigma: f64| {
        let weights = (0..=spot_reach(optics)).map(move |apart| (-0.5 * (f64::from(apart) / sigma).powi(2)).exp());
        let total = 2.0 * weights.clone().sum::<f64>() - 1.0;
        weights.map(move |weight| weight / total)
    };
    let (mut narrow, mut wide) = (0.05, 2.0 * optics.spot_sigma_px);
    for _ in 0..24 {
        let sigma = f64::midpoint(narrow, wide);
        let variance: f64 =
            sampled(sigma).zip(0..).map(|(weight, apart)| 2.0 * weight * f64::from(apart * apart)).sum();
        *(if variance < blur_variance(optics) { &mut narrow } else { &mut wide }) = sigma;
    }
    sampled(narrow).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::display::scope::stages::tests::beam_source;
    use crate::display::shader::tests::assert_layout;

    #[test]
    fn the_shader_lays_out_the_uniforms_the_same() {
        assert_layout!(beam_source(), Uniforms: flash, afterglow, keeps, gives, halo_gain, tiles, passes,
            rounding, picture_stride, ticks, pass_light, line_energy, dot_energy, cue_power, zero, last_pixel, spot, halo);
    }
}
