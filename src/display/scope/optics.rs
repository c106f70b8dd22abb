//! A tube's settings, in the pixels of one picture.

use std::f64::consts::TAU;

use super::decay::Decay;
use super::sizes::TILE_PX;
use crate::cel::phosphor::Tube;

/// Sizes are set for a frame whose shorter side is this, and scale with it.
const NOMINAL_SIDE_PX: f64 = 1080.0;
/// The light at the middle of a line: enough to pale its core.
const LINE_PEAK: f64 = 1.5;
/// The σ of the near and the far halo in nominal pixels, and their shares of a line's light.
const HALO_SIGMAS_PX: [f64; 2] = [9.0, 28.0];
const HALO_SHARES: [f64; 2] = [0.3, 0.2];

/// A tube's spot, halo and afterglow, worked out for one size of picture.
#[derive(Clone, Debug)]
pub struct Optics {
    pub tube: Tube,
    pub decay: Decay,
    pub spot_sigma_px: f64,
    /// The light in one pixel of a line's length.
    pub line_energy: f64,
    /// The light in a dot that is as bright as a line.
    pub dot_energy: f64,
    pub halo_sigmas_px: [f64; 2],
    pub halo_shares: [f64; 2],
    pub(super) height_px: f64,
}

impl Optics {
    /// The most that the afterglow layer can be charged to, in units of light.
    pub const MAX_LEVEL: f64 = 12.0;
    /// The light that is subtracted from the halo, so that it ends. It is under half of the least 8-bit step.
    pub const HALO_FLOOR: f64 = 1e-4;
    /// The splat alone spreads a line this much, and any less would alias.
    pub(super) const MIN_SIGMA_PX: f64 = 0.5;
    /// The widest spot for which the uniforms have room for the weights.
    const MAX_SIGMA_PX: f64 = 12.0;

    pub fn new(tube: &Tube, [width, height]: [u32; 2]) -> Self {
        let scale = f64::from(width.min(height)) / NOMINAL_SIDE_PX;
        // A wider spot spreads the same light. A thumbnail's lines keep enough to be seen.
        let line_energy = LINE_PEAK * tube.intensity * TAU.sqrt() * scale.max(0.25);
        let spot_sigma_px = (tube.focus * scale).clamp(Self::MIN_SIGMA_PX, Self::MAX_SIGMA_PX);
        Self {
            tube: tube.clone(),
            decay: tube.phosphor.decay(tube.persistence),
            spot_sigma_px,
            line_energy,
            dot_energy: line_energy * TAU.sqrt() * spot_sigma_px,
            halo_sigmas_px: HALO_SIGMAS_PX.map(|sigma| sigma * scale),
            halo_shares: HALO_SHARES.map(|share| share * tube.glow),
            height_px: height.into(),
        }
    }

    /// The optics for a picture of `size` that is enlarged to `shown`, and must be as bright as one drawn that large.
    pub(super) fn reduced(tube: &Tube, size: [u32; 2], shown: [u32; 2]) -> Self {
        let (full, share) = (Self::new(tube, shown), f64::from(size[1]) / f64::from(shown[1]));
        Self {
            line_energy: full.line_energy * share,
            dot_energy: full.dot_energy * share * share,
            ..Self::new(tube, size)
        }
    }

    /// How long before a frame drawing must start, for the frame to be within one 8-bit step of what it is in the whole
    /// film. It exceeds the afterglow's horizon, since a pixel that is lit again keeps a trace of what it held.
    pub fn pre_roll_seconds(&self) -> f64 {
        // The light that makes about one 8-bit step above black.
        const MIN_STEP: f64 = 2e-4;
        self.decay.seconds_to_forget(MIN_STEP / Self::MAX_LEVEL)
    }
}

/// The furthest that a halo can reach, in tiles. The uniforms have room for no more weights.
pub const MAX_HALO_REACH: u32 = 64;

/// The σ of the blur that each halo needs, in tiles.
pub fn halo_sigmas(optics: &Optics) -> [f64; 2] {
    // The tent filter from pixels to tiles adds a variance of 1/6, and the spline back to pixels adds 1/4.
    const RESAMPLING_VARIANCE: f64 = 5.0 / 12.0;
    optics.halo_sigmas_px.map(|sigma| ((sigma / f64::from(TILE_PX)).powi(2) - RESAMPLING_VARIANCE).max(0.2).sqrt())
}

/// How far each halo's blur reaches, in tiles: 3σ, rounded up in steps so that resizing a window seldom recompiles.
pub fn halo_reaches(optics: &Optics) -> [u32; 2] {
    let reach = |sigma: f64| ((3.0 * sigma).ceil() as u32).next_multiple_of(4).min(MAX_HALO_REACH);
    halo_sigmas(optics).map(|sigma| if optics.tube.glow > 0.0 { reach(sigma) } else { 1 })
}

/// The variance that the blur must add to the splat's.
pub fn blur_variance(optics: &Optics) -> f64 {
    optics.spot_sigma_px.powi(2) - Optics::MIN_SIGMA_PX.powi(2)
}

/// How far the spot's blur reaches, in pixels: about 3σ, and even, so that a tile's window is whole quads.
pub fn spot_reach(optics: &Optics) -> u32 {
    2 * ((3.0 * blur_variance(optics).sqrt() - 0.7) / 2.0).ceil().max(1.0) as u32
}
