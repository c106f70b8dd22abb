//! Decides whether a stress test passes, against a frame rate or against the saved findings of an earlier test.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::Findings;
use crate::app::stats::grouped;
use crate::cel::error::{Error, Result};
use crate::cel::limits;
use crate::formats::{file, text};

/// The saved findings of an earlier test, as far as they are needed for a comparison.
#[derive(Deserialize)]
pub struct Baseline {
    #[serde(skip)]
    path: PathBuf,
    pub adapter: String,
    runs: Vec<SavedRun>,
    holds: Vec<SavedHold>,
}

#[derive(Deserialize)]
struct SavedRun {
    load: String,
    size: [u32; 2],
    frame_ms: SavedTimes,
}

#[derive(Deserialize)]
struct SavedTimes {
    p50: f64,
}

#[derive(Deserialize)]
struct SavedHold {
    fps: f64,
    points: Option<u64>,
}

/// The description of one check, and whether it passed.
pub type Verdict = (String, bool);

impl Baseline {
    pub fn read(path: &Path) -> Result<Self> {
        let source = text::decode(path, &file::read(path, limits::SCENE_BYTES)?, None)?;
        let refuse = |error: serde_json::Error| {
            let cause = error.to_string();
            let cause = cause.rsplit_once(" at line").map_or(&*cause, |(cause, _)| cause);
            Error::input_at(path, error.line(), format!("this is not what `stress --json` writes: {cause}"))
        };
        Ok(Self { path: path.into(), ..serde_json::from_str(&source).map_err(refuse)? })
    }

    pub fn is_search(&self) -> bool {
        !self.holds.is_empty()
    }

    /// Checks `findings` against the baseline. `slack` is the share by which they may be worse. Frame times are
    /// compared by their medians, since a 99th percentile is too noisy to pass or fail on.
    pub fn compare(&self, findings: &Findings, slack: f64) -> Result<Vec<Verdict>> {
        let missing = |what: &str| Error::input(&self.path, format!("it has no run of {what} to compare with"));
        if !findings.holds.is_empty() {
            let is_same_size = self.runs.iter().all(|saved| saved.size == findings.headline.size);
            let verdict = |hold: &super::Hold| {
                let saved = self.holds.iter().find(|saved| saved.fps == hold.fps && is_same_size);
                let [now, then] =
                    [hold.points, saved.ok_or_else(|| missing("this search"))?.points].map(Option::unwrap_or_default);
                Ok((
                    format!("{} fps: {} points, against {} saved", hold.fps, grouped(now), grouped(then)),
                    now as f64 * (1.0 + slack) >= then as f64,
                ))
            };
            return findings.holds.iter().map(verdict).collect();
        }
        let verdict = |run: &super::LoadRun| {
            let saved = self.runs.iter().find(|saved| (&saved.load, saved.size) == (&run.load, run.size));
            let (now, then) = (run.stats.frame_ms.p50, saved.ok_or_else(|| missing(&run.title()))?.frame_ms.p50);
            let change = 100.0 * (now / then - 1.0);
            Ok((
                format!("{}: {now:.2} ms, against {then:.2} ms saved ({change:+.0}%)", run.title()),
                now <= then * (1.0 + slack),
            ))
        };
        findings.runs.iter().map(verdict).collect()
    }
}

impl Findings {
    /// Whether each run holds `fps`.
    pub fn hold(&self, fps: f64) -> Vec<Verdict> {
        let verdict = |run: &super::LoadRun| {
            let held = 1e3 / run.stats.frame_ms.p99;
            (format!("{}: holds {held:.1} fps, against {fps} wanted", run.title()), run.holds(fps))
        };
        self.runs.iter().map(verdict).collect()
    }
}
