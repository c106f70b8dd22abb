//! Timing rivals against each other.

use std::time::Instant;

use super::median;

/// The median milliseconds of a call to each rival, which is given the round's number.
///
/// The rivals take turns in short bursts, so a noisy machine slows them alike. Benchmark
/// libraries time one after another, and their ratios drift.
pub fn race<const N: usize>(warm_up: u32, rounds: u32, mut rivals: [&mut dyn FnMut(u32); N]) -> [f64; N] {
    const BURST: u32 = 4;
    let mut times = [(); N].map(|()| Vec::new());
    for first in (0..warm_up + rounds).step_by(BURST as usize) {
        for (rival, times) in rivals.iter_mut().zip(&mut times) {
            for round in first..(first + BURST).min(warm_up + rounds) {
                let started = Instant::now();
                rival(round);
                times.extend((round >= warm_up).then(|| started.elapsed().as_secs_f64() * 1e3));
            }
        }
    }
    times.map(median)
}
