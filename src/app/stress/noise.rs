//! Telling whether the machine was steady enough for a run to be believed.

use std::time::{Duration, Instant};

use cpu_time::ProcessTime;

/// A run is cut into this many parts, and their medians are compared.
const PARTS: usize = 5;
/// A steady load is noisy if its parts are further apart than this share of their middle one.
const MAX_SPREAD: f64 = 0.2;
/// The machine is busy if this process can have less than this share of its cores.
const MIN_FREE_SHARE: f64 = 0.75;
/// How long the cores are tried for. It is several of a scheduler's time slices.
const PROBE: Duration = Duration::from_millis(40);

/// The lowest and the highest of the medians of a run's parts.
pub fn spread_ms(series_ms: &[f32]) -> [f64; 2] {
    let median = |part: &[f32]| {
        let mut sorted = part.to_vec();
        sorted.sort_by(f32::total_cmp);
        (f64::from(sorted[sorted.len() / 2]) * 1e3).round() / 1e3
    };
    let medians = series_ms.chunks(series_ms.len().div_ceil(PARTS).max(1)).map(median);
    medians.fold([f64::MAX, 0.0], |[low, high], median| [low.min(median), high.max(median)])
}

/// Whether a load that costs the same in every frame has too wide a spread.
pub fn is_unsteady([low, high]: [f64; 2]) -> bool {
    high - low > MAX_SPREAD * low.midpoint(high)
}

/// Whether other programs are using the processor. It keeps every core busy for a moment, and sees how much of them it got.
pub fn is_machine_busy() -> bool {
    let (cores, used, started) =
        (std::thread::available_parallelism().map_or(1, usize::from), ProcessTime::now(), Instant::now());
    std::thread::scope(|scope| (0..cores).for_each(|_| _ = scope.spawn(|| while started.elapsed() < PROBE {})));
    used.elapsed() < PROBE.mul_f64(MIN_FREE_SHARE * cores as f64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slow_stretch_widens_the_spread_and_a_few_slow_frames_do_not() {
        let series =
            |is_slow: fn(u32) -> bool| Vec::from_iter((0..100).map(|frame| if is_slow(frame) { 15.0 } else { 10.0 }));
        assert_eq!(spread_ms(&series(|frame| frame % 7 == 0)), [10.0, 10.0]);
        assert_eq!(spread_ms(&series(|frame| (40..70).contains(&frame))), [10.0, 15.0]);
        assert!(is_unsteady([10.0, 15.0]) && !is_unsteady([10.0, 11.0]));
    }
}
