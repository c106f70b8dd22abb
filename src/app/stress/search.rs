//! Finds the most points that can be drawn at each frame rate, in about a minute.
//!
//! A 99th percentile takes a hundred frames, which at 12 fps is too long to bisect with. So short runs first trace how
//! a frame's time grows with its points. That curve gives each guess, and only a full run that meets the deadline
//! counts.

use serde::Serialize;

use super::{LoadRun, Strokes};
use crate::cel::error::Result;

/// The frame rates that are searched: that of the 1977 display, that of film, and two that monitors use.
const RATES: [f64; 4] = [12.0, 24.0, 60.0, 144.0];
const FEWEST_POINTS: usize = 100;
/// The largest load that is tried. More points would take gigabytes to prepare.
const MAX_POINTS: usize = 6_400_000;
const SHORT_FRAMES: u32 = 8;
const FULL_FRAMES: u32 = 100;
/// The time allowed for one rate's full runs once one has held close to the deadline. Until then it is twice this.
const SECONDS_A_RATE: f64 = 8.0;
const MAX_TRIES: usize = 7;

/// The result of the search for one frame rate.
#[derive(Clone, Debug, Serialize)]
pub struct Hold {
    pub fps: f64,
    /// The most points that held the rate, or `None` if not even a hundred did.
    pub points: Option<u64>,
    /// The fewest points that were tried and did not hold the rate. The true limit is between this and `points`.
    pub failed_points: Option<u64>,
    /// Whether the run that held was noisy, or one with fewer points failed, so that the figure cannot be believed.
    pub is_noisy: bool,
    /// The points drawn each second, as a multiple of the 2,800 at 12 fps of 1977.
    pub times_1977: Option<f64>,
    /// Whether the search stopped at its own limit, and the machine may hold more.
    pub is_at_least: bool,
    /// The index of the run that held the rate with `points`.
    #[serde(skip)]
    pub run: Option<usize>,
}

/// The index of the run with the most points that holds a rate.
fn best(runs: &[LoadRun], fps: f64) -> Option<usize> {
    (0..runs.len()).filter(|&run| runs[run].holds(fps)).max_by_key(|&run| runs[run].stats.points)
}

impl Hold {
    fn new(runs: &[LoadRun], fps: f64) -> Self {
        let run = best(runs, fps);
        let points = run.map(|run| runs[run].stats.points);
        let times_1977 = points.map(|points| points as f64 * fps / (Strokes::OF_1977.points as f64 * 12.0));
        let failed = runs.iter().filter(|run| !run.holds(fps)).map(|run| run.stats.points);
        Self {
            fps,
            points,
            failed_points: failed.clone().filter(|&failed| Some(failed) > points).min(),
            is_noisy: runs[run.unwrap_or(0)].is_noisy || failed.min().is_some_and(|fewest| Some(fewest) <= points),
            times_1977: times_1977.map(|times| (times * 100.0).round() / 100.0),
            is_at_least: points.is_some_and(|points| points as usize >= MAX_POINTS),
            run,
        }
    }
}

/// Estimates how many points make the median frame take `ms`, by interpolating the measured `curve` on log scales.
fn points_taking(curve: &[(f64, f64)], ms: f64) -> usize {
    let above = curve.iter().position(|&(_, time)| time > ms);
    let points = match above {
        None => MAX_POINTS as f64,
        Some(0) => FEWEST_POINTS as f64,
        Some(above) => {
            let [(low, quick), (high, slow)] = [curve[above - 1], curve[above]];
            low * (high / low).powf((ms / quick).ln() / (slow / quick).ln())
        }
    };
    points as usize
}

fn two_figures(points: usize) -> usize {
    let points = points.max(FEWEST_POINTS);
    let unit = 10_usize.pow(points.ilog10() - 1);
    points / unit * unit
}

/// Searches every rate. `run(points, frames, fps)` measures one load. The runs are returned in order of their points.
pub fn search(mut run: impl FnMut(usize, u32, f64) -> Result<LoadRun>) -> Result<(Vec<LoadRun>, Vec<Hold>)> {
    let (mut runs, mut curve) = (vec![run(FEWEST_POINTS, FULL_FRAMES, RATES[1])?], Vec::new());
    let mut last = (FEWEST_POINTS, runs[0].stats.frame_ms.p50);
    loop {
        curve.push((last.0 as f64, last.1));
        if last.1 > 1e3 / RATES[0] || last.0 == MAX_POINTS {
            break;
        }
        let points = (last.0 * if last.1 < 30.0 { 6 } else { 3 }).min(MAX_POINTS);
        last = (points, run(points, SHORT_FRAMES, RATES[1])?.stats.frame_ms.p50);
    }
    for fps in RATES {
        let deadline_ms = 1e3 / fps;
        let (mut aim_ms, mut seconds, mut failed) = (deadline_ms / 1.25, 0.0, usize::MAX);
        for _ in 0..MAX_TRIES {
            let held = best(&runs, fps).map_or(0, |run| runs[run].stats.points as usize);
            let points = points_taking(&curve, aim_ms).min(failed / 10 * 9);
            // If the curve's guess is no more than a load that held, bisect between that and the load that failed.
            let points = two_figures(if held > FEWEST_POINTS && points <= held && failed < usize::MAX {
                held.midpoint(failed)
            } else {
                points
            });
            let is_close = best(&runs, fps).is_some_and(|run| runs[run].stats.frame_ms.p99 > 0.8 * deadline_ms);
            let is_late = seconds > SECONDS_A_RATE * if is_close { 1.0 } else { 2.0 };
            if points <= held.max(FEWEST_POINTS) * 21 / 20 || is_late && held > points / 2 {
                break;
            }
            let tried = run(points, FULL_FRAMES, fps)?;
            seconds += f64::from(FULL_FRAMES) / tried.fps;
            aim_ms *= (0.96 * deadline_ms / tried.stats.frame_ms.p99).clamp(0.75, 1.5);
            failed = if tried.holds(fps) { failed } else { points };
            runs.push(tried);
        }
    }
    runs.sort_by_key(|run| run.stats.points);
    let holds = RATES.map(|fps| Hold::new(&runs, fps)).into();
    Ok((runs, holds))
}
