//! Findings as rows of text, for the terminal and the report.

use super::{Findings, Hold, LoadRun};
use crate::app::stats::{PlaneTime, grouped};

/// The cells of a table: a row of headings, and then the other rows.
pub type TableRows = Vec<Vec<String>>;

fn with_headings(headings: &[&str], rows: impl Iterator<Item = Vec<String>>) -> TableRows {
    [headings.iter().map(|&heading| heading.into()).collect()].into_iter().chain(rows).collect()
}

fn noisy_mark(is_noisy: bool) -> &'static str {
    if is_noisy { " ?" } else { "" }
}

/// The notes that say which figures cannot be believed, and why.
pub fn doubts(findings: &Findings) -> Vec<String> {
    let is_marked = if findings.holds.is_empty() {
        findings.runs.iter().any(|run| run.is_noisy)
    } else {
        findings.holds.iter().any(|hold| hold.is_noisy)
    };
    let marked = is_marked
        .then(|| "The machine was too noisy to tell the figures marked ?. Close other programs, and try again.".into());
    // Generated loads have the same name after their count of points if they differ in nothing else.
    let kind = |run: &LoadRun| Some((run.load.strip_prefix(&grouped(run.stats.points))?.to_owned(), run.size));
    let inverted = |fewer: &LoadRun| {
        let is_faster = |more: &&LoadRun| {
            more.stats.points > fewer.stats.points && more.stats.frame_ms.p50 < fewer.stats.frame_ms.p50
        };
        let more =
            findings.runs.iter().filter(|more| kind(more).is_some() && kind(more) == kind(fewer)).find(is_faster)?;
        let [more, fewer] = [more, fewer].map(|run| grouped(run.stats.points));
        Some(format!(
            "{more} points measured faster than {fewer}, so the machine was too noisy to tell those two apart."
        ))
    };
    marked.into_iter().chain(findings.runs.iter().filter_map(inverted)).collect()
}

/// The planes that took the processor longest in each run that has several.
pub fn planes(findings: &Findings) -> TableRows {
    const SHOWN: usize = 5;
    let rows = |run: &LoadRun| {
        let mut planes = run.stats.planes.clone();
        planes.sort_by(|a, b| b.processor_ms.total_cmp(&a.processor_ms));
        let row = |plane: &PlaneTime| vec![run.title(), plane.name.clone(), format!("{:.3}", plane.processor_ms)];
        planes.iter().take(SHOWN).map(row).collect::<Vec<_>>()
    };
    with_headings(
        &["slowest planes", "plane", "processor ms"],
        findings.runs.iter().filter(|run| run.stats.planes.len() > 1).flat_map(rows),
    )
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
            grouped(points) + more + noisy_mark(hold.is_noisy),
            hold.failed_points.map_or("-".into(), grouped),
            format!("{times:.digits$}×"),
            format!("{:.1}", run.stats.frame_ms.p99),
            run.limit.into(),
        ]
    };
    with_headings(&["rate", "points held", "too many", "of 1977", "p99 ms", "limit"], findings.holds.iter().map(row))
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
    unheld
        .chain(doubts(findings))
        .chain(["The multiple is of points a second, against 2,800 points at 12 fps.".into()])
        .collect()
}

pub fn frames(findings: &Findings) -> TableRows {
    let row = |run: &LoadRun| {
        let (stats, ms) = (&run.stats, run.stats.frame_ms);
        let times = [ms.p50, ms.p90, ms.p99, ms.max, run.fps, run.low_fps].map(|figure| format!("{figure:.1}"));
        let dropped = format!("{} at {} fps", stats.dropped, run.target_fps);
        let spread = format!("{:.1}–{:.1}{}", run.spread_ms[0], run.spread_ms[1], noisy_mark(run.is_noisy));
        [run.title(), grouped(stats.points)].into_iter().chain(times).chain([dropped, spread]).collect()
    };
    with_headings(
        &["load", "points", "p50 ms", "p90", "p99", "max", "fps", "1% low", "would drop", "spread of p50"],
        findings.runs.iter().map(row),
    )
}

pub fn devices(findings: &Findings) -> TableRows {
    let row = |run: &LoadRun| {
        let ms = &run.device_ms;
        let own = [ms.disk, ms.disk_wait, ms.host, ms.display, run.stats.processor_ms.p50, ms.process].map(Some);
        let times = own
            .into_iter()
            .chain([ms.gpu_beam, ms.gpu_phosphor, ms.gpu_paint])
            .map(|time| time.map_or("-".into(), |time| format!("{time:.2}")));
        [run.title()]
            .into_iter()
            .chain(times)
            .chain([run.limit.into(), format!("{:.0} MB", run.peak_memory_mb)])
            .collect()
    };
    let headings = [
        "ms a frame",
        "disk",
        "not hidden",
        "host",
        "display",
        "own code",
        "process",
        "GPU beam",
        "phosphor",
        "paint",
        "limit",
        "peak memory",
    ];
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
        let tables = [frames(findings), devices(findings), planes(findings)].into_iter().filter(|rows| rows.len() > 1);
        let parts: Vec<_> = tables.map(|rows| aligned(&rows)).chain(doubts(findings)).collect();
        return format!("{}, {} frames of each\n\n{}", stats.adapter, stats.frames, parts.join("\n\n"));
    }
    format!(
        "{}, at {width}x{height}\n\n{}\n\n{}",
        stats.adapter,
        aligned(&holds(findings)),
        remarks(findings).join("\n")
    )
}
