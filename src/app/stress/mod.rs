//! The stress test, which measures how many points a machine can draw at each frame rate.
//!
//! `load` makes the scenes, `run` measures one as it is drawn to an [`Outlet`], and `search` looks for the largest that
//! holds each rate. `table`, `report` and `trace` present the findings, and `gate` passes or fails them.
//! `noise` says how far they can be believed.

mod gate;
mod load;
mod memory;
mod noise;
mod outlet;
mod report;
mod run;
mod search;
mod table;
mod trace;
mod window;

use serde::Serialize;

pub use gate::Baseline;
pub use load::{Load, Strokes};
pub use memory::resident_mb;
pub use outlet::{Headless, Outlet};
pub use report::report;
pub use run::{LoadRun, TestRig};
pub use search::{Hold, search};
pub use table::table;
pub use trace::trace;
pub use window::TestWindow;

/// All that a stress test found. Its JSON has the figures of the `headline` run at the top level.
#[derive(Serialize)]
pub struct Findings {
    /// The headline run, which is the slowest. After a search, it is the run that holds 24 fps, or else the one that
    /// holds 12 fps, or else the first.
    #[serde(flatten)]
    pub headline: LoadRun,
    pub runs: Vec<LoadRun>,
    /// The result for each frame rate, if the test was a search.
    pub holds: Vec<Hold>,
}

impl Findings {
    /// Gathers the results and picks the headline run. Gives `None` if there are no runs.
    pub fn new(runs: Vec<LoadRun>, holds: Vec<Hold>) -> Option<Self> {
        let held = [1, 0].into_iter().find_map(|rate| holds.get(rate)?.run);
        let slowest = || runs.iter().max_by(|a, b| a.stats.frame_ms.p99.total_cmp(&b.stats.frame_ms.p99));
        let headline =
            held.map(|run| &runs[run]).or(runs.first().filter(|_| !holds.is_empty())).or_else(slowest)?.clone();
        Some(Self { headline, runs, holds })
    }
}
