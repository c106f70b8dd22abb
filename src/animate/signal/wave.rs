//! Reconstructs the beam's path between samples of sound, each a position and a colour. A step is the interval from
//! one sample to the next.

use std::f32::consts::PI;
use std::sync::LazyLock;

use glam::Vec2;

use super::ScanPoint;

/// The samples that the filter needs on each side of a step.
pub const MARGIN: usize = 8;
/// The most pieces that a step is cut into.
const PHASES: usize = 16;

/// The filter's weights for each phase of a step: a sinc under a Blackman window. Its response is flat within 0.2% up
/// to a third of the sample rate.
static WEIGHTS: LazyLock<[[f32; 2 * MARGIN]; PHASES]> = LazyLock::new(|| {
    std::array::from_fn(|phase| {
        let weights: [f32; 2 * MARGIN] = std::array::from_fn(|tap| {
            let apart = PI * (tap as f32 + 1.0 - MARGIN as f32 - (phase + 1) as f32 / PHASES as f32);
            let turn = apart / MARGIN as f32;
            (if apart == 0.0 { 1.0 } else { apart.sin() / apart })
                * (0.42 + 0.5 * turn.cos() + 0.08 * (2.0 * turn).cos())
        });
        let total: f32 = weights.iter().sum();
        weights.map(|weight| weight / total)
    })
});

/// Follows the band-limited curve through all but the margins of `samples`, within about `tolerance`.
///
/// `visit` is given each point, the index of its step, and its light: the brightness times the share of a step that the
/// beam took to get there. The first point takes no time.
pub fn follow(samples: &[ScanPoint], tolerance: f32, mut visit: impl FnMut(Vec2, usize, f32)) {
    for (step, around) in samples.windows(2 * MARGIN).enumerate() {
        let [before, from, to, after] = [0, 1, 2, 3].map(|tap| around[MARGIN - 2 + tap].at);
        if step == 0 {
            visit(from, 0, 0.0);
        }
        // A chord strays by an eighth of the second difference, and each halving quarters that.
        let bend = (before + to - 2.0 * from).length_squared().max((from + after - 2.0 * to).length_squared()).sqrt();
        let pieces = ((bend / (8.0 * tolerance)).sqrt().ceil() as usize).clamp(1, PHASES).next_power_of_two();
        let light = around[MARGIN].srgb.max_element() / pieces as f32;
        for piece in 1..pieces {
            let weighed = around.iter().zip(&WEIGHTS[piece * PHASES / pieces - 1]);
            visit(weighed.map(|(sample, weight)| sample.at * weight).sum(), step, light);
        }
        visit(to, step, light);
    }
}

/// Plots the X of `samples` against time, as one sweep from left to right that lasts for `steps`, plus its margins. The
/// sweep is triggered by the steepest rise through zero that leaves room for it, so a steady tone stands still.
pub fn swept(samples: &[ScanPoint], steps: usize) -> Vec<ScanPoint> {
    let (length, rise) = (steps + 2 * MARGIN, |first: usize| [0, 1].map(|end| samples[first + MARGIN - 1 + end].at.x));
    let rises = (0..samples.len().saturating_sub(length)).map(|first| (first, rise(first)));
    let trigger = rises.filter(|(_, [low, high])| *low <= 0.0 && *high > 0.0);
    let trigger = trigger.max_by_key(|(_, [low, high])| (high - low).to_bits());
    let (first, late) = trigger.map_or((0, 0.0), |(first, [low, high])| (first, low / (low - high)));
    let across = |index: usize| 2.0 * (index as f32 + 1.0 - MARGIN as f32 - late) / steps as f32 - 1.0;
    let swept = samples[first..].iter().take(length).enumerate();
    swept.map(|(index, sample)| ScanPoint { at: Vec2::new(across(index), sample.at.x), ..*sample }).collect()
}
