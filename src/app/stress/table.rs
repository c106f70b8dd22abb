//! Findings as rows of text, for the terminal and the report.

use super::{Findings, Hold, LoadRun};
use crate::app::stats::grouped;

/// The cells of a table: a row of headings, and then the other rows.
pub type TableRows = Vec<Vec<String>>;

fn with_headings(headings: &[&str], rows: impl Iterator<Item = Vec<String>>) -> TableRows {
    [headings.iter().map(|&heading| heading.into()).collect()].into_iter().chain(rows).collect()
}

pub fn holds(findings: &Findings) -> TableRows {
    let row = |hold: &Hold| {
        let rate = format!("{} fps", hold.fps);
        let (Some(points), Some(times), Some(run)) = (hold.points, hold.times_1977, hold.run) else {
            return vec![rate, "none".into()];
        };
        let (run, more) = (&findings.runs[run], if hold.is_at_least { " or more" } else { "" });
        let digits = if times < 10.0 { 1 } else { 0 };
        vec![
            rate,
            grouped(points) + more,
            format!("{times:.digits$}×"),
            format!("{:.1}", run.stats.frame_ms.p99),
            run.limit.into(),
        ]
    };
    with_headings(&["rate", "points held", "of 1977", "p99 ms", "limit"], findings.holds.iter().map(row))
}

/// The notes below a search's table: the rates that could not be held, and what the multiple of 1977 means.
pub fn remarks(findings: &Findings) -> Vec<String> {
    let least = &findings.runs[0];
    let unheld = findings.holds.iter().filter(|hold| hold.points.is_none()).map(|hold| {
        let (points, ms) = (least.stats.points, least.stats.frame_ms.p99);
        format!(
            "{} fps cannot be held at all at this size: even {points} points take {ms:.1} ms, and a frame has {:.1}.",
            hold.fps,
            1e3 / hold.fps
        )
    });
    unheld.chain(["The multiple is of points a second, against 2,800 points at 12 fps.".into()]).collect()
}

pub fn frames(findings: &Findings) -> TableRows {
    let row = |run: &LoadRun| {
        let (stats, ms) = (&run.stats, run.stats.frame_ms);
        let times = [ms.p50, ms.p90, ms.p99, ms.max, run.fps, run.low_fps].map(|figure| format!("{figure:.1}"));
        let dropped = format!("{} at {} fps", stats.dropped, run.target_fps);
        [run.title(), grouped(stats.points)].into_iter().chain(times).chain([dropped]).collect()
    };
    with_headings(
        &["load", "points", "p50 ms", "p90", "p99", "max", "fps", "1% low", "would drop"],
        findings.runs.iter().map(row),
    )
}

pub fn devices(findings: &Findings) -> TableRows {
    let row = |run: &LoadRun| {
        let ms = &run.device_ms;
        let times = [Some(ms.disk), Some(ms.disk_wait), Some(ms.host), Some(ms.display), ms.gpu_beam, ms.gpu_phosphor];
        let times = times.map(|time| time.map_or("-".into(), |time| format!("{time:.2}")));
        [run.title()]
            .into_iter()
            .chain(times)
            .chain([run.limit.into(), format!("{:.0} MB", run.peak_memory_mb)])
            .collect()
    };
    let headings =
        ["ms a frame", "disk", "not hidden", "host", "display", "GPU beam", "phosphor", "limit", "peak memory"];
    with_headings(&headings, findings.runs.iter().map(row))
}

fn aligned(rows: &TableRows) -> String {
    let width = |column: usize| {
        rows.iter().filter_map(|row| row.get(column)).map(|cell| cell.chars().count()).max().unwrap_or(0)
    };
    let line = |row: &Vec<String>| {
        let cell = |(column, cell): (usize, &String)| match (column, width(column)) {
            (0, width) => format!("{cell:width$}"),
            (_, width) => format!("  {cell:>width$}"),
        };
        row.iter().enumerate().map(cell).collect::<String>()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}

pub fn table(findings: &Findings) -> String {
    let LoadRun { stats, size: [width, height], .. } = &findings.headline;
    if findings.holds.is_empty() {
        let parts = [frames(findings), devices(findings)].map(|rows| aligned(&rows));
        return format!("{}, {} frames of each\n\n{}", stats.adapter, stats.frames, parts.join("\n\n"));
    }
    format!(
        "{}, at {width}x{height}\n\n{}\n\n{}",
        stats.adapter,
        aligned(&holds(findings)),
        remarks(findings).join("\n")
    )
}
