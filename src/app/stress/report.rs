//! Findings as one HTML page that needs no other file.

use std::fmt::Write;

use plotters::prelude::*;

use super::table;
use super::{Findings, LoadRun};
use crate::app::stats::grouped;
use crate::formats::text::escape_xml;

type PlotResult = Result<(), Box<dyn std::error::Error>>;

const STYLE: &str = "body{background:#0b0d14;color:#dde3f0;font:15px/1.5 system-ui,sans-serif;max-width:980px;\
margin:2em auto;padding:0 1em}h1,h2,h3{font-weight:500}h2{margin-top:1.8em}h3{font-size:1em;margin:1.5em 0 0}\
p{color:#9aa5bd}table{border-collapse:collapse;font-variant-numeric:tabular-nums;font-size:14px}\
td,th{padding:.3em .7em;text-align:right;border-bottom:1px solid #252b3d;white-space:nowrap}\
th{color:#9aa5bd;font-weight:400}td:first-child,th:first-child{text-align:left;padding-left:0;white-space:normal}\
svg{max-width:100%;height:auto}";
const GRID: RGBColor = RGBColor(0x25, 0x2b, 0x3d);
const LABEL: RGBColor = RGBColor(0x9a, 0xa5, 0xbd);
const BLUE: RGBColor = RGBColor(0x82, 0xb9, 0xff);
const GREEN: RGBColor = RGBColor(0x9a, 0xd8, 0x6a);
const AMBER: RGBColor = RGBColor(0xff, 0xc8, 0x6e);
/// A long run is cut into this many stretches, and only the worst frame of each is plotted.
const MAX_PLOTTED: usize = 900;

fn html_table(rows: &[Vec<String>]) -> String {
    let row = |(index, row): (usize, &Vec<String>)| {
        let tag = if index == 0 { "th" } else { "td" };
        format!(
            "<tr>{}</tr>\n",
            row.iter().map(|cell| format!("<{tag}>{}</{tag}>", escape_xml(cell))).collect::<String>()
        )
    };
    format!("<table>\n{}</table>\n", rows.iter().enumerate().map(row).collect::<String>())
}

/// Draws a plot's axes in the style that all the plots share.
macro_rules! axes {
    ($chart:expr, $across:expr, $up:expr) => {
        $chart
            .configure_mesh()
            .max_light_lines(0)
            .bold_line_style(GRID)
            .axis_style(GRID)
            .label_style(("sans-serif", 15).into_font().color(&LABEL))
            .x_desc($across)
            .y_desc($up)
            .y_labels(6)
            .x_label_formatter(&|value| grouped(value.round() as u64))
            .draw()?
    };
}

/// Plots each frame's time, and the deadline if that is near enough to fit.
fn plot_frames(run: &LoadRun, svg: &mut String) -> PlotResult {
    let area = SVGBackend::with_string(svg, (960, 220)).into_drawing_area();
    let (count, deadline) = (run.series_ms.len(), 1e3 / run.target_fps);
    let top = 1.1 * run.stats.frame_ms.max.max(deadline.min(3.0 * run.stats.frame_ms.max));
    let last = (count - 1).max(1) as f64;
    let mut chart = ChartBuilder::on(&area)
        .margin(14)
        .x_label_area_size(40)
        .y_label_area_size(60)
        .build_cartesian_2d(0.0..last, 0.0..top)?;
    axes!(chart, "frame", "ms");
    let each = count.div_ceil(MAX_PLOTTED);
    let worst = run.series_ms.chunks(each).map(|times| f64::from(times.iter().copied().fold(0.0, f32::max)));
    chart.draw_series(LineSeries::new((0..).step_by(each).map(f64::from).zip(worst), BLUE.stroke_width(2)))?;
    chart.draw_series(DashedLineSeries::new(
        [(0.0, deadline), (last, deadline)].into_iter().filter(|_| deadline < top),
        6,
        6,
        AMBER.into(),
    ))?;
    Ok(area.present()?)
}

/// Plots the median and 99th-percentile frame times of each run against its number of points, with the deadline of
/// each of `rates` that is within their range.
fn plot_growth(runs: &[LoadRun], rates: &[f64], svg: &mut String) -> PlotResult {
    let area = SVGBackend::with_string(svg, (960, 340)).into_drawing_area();
    let span = |of: fn(&LoadRun) -> f64| {
        runs.iter().map(of).fold([f64::MAX, 0.0], |[low, high], value| [low.min(value), high.max(value)])
    };
    let [fewest, most] = span(|run| run.stats.points.max(1) as f64);
    let (quickest, slowest) = (span(|run| run.stats.frame_ms.p50)[0].max(0.01), span(|run| run.stats.frame_ms.p99)[1]);
    let (across, up) = ((fewest / 1.3..most * 1.3).log_scale(), (quickest / 1.5..slowest * 1.5).log_scale());
    let mut chart = ChartBuilder::on(&area)
        .margin(14)
        .x_label_area_size(40)
        .y_label_area_size(60)
        .build_cartesian_2d(across, up)?;
    axes!(chart, "points", "ms");
    for &fps in rates.iter().filter(|&&fps| (quickest / 1.5..slowest * 1.5).contains(&(1e3 / fps))) {
        let [start, end] = [fewest / 1.3, most * 1.3].map(|points| (points, 1e3 / fps));
        chart.draw_series(DashedLineSeries::new([start, end], 6, 6, GREEN.into()))?;
        chart.draw_series([Text::new(format!(" {fps} fps"), start, ("sans-serif", 14).into_font().color(&GREEN))])?;
    }
    for run in runs {
        let [median, high] =
            [run.stats.frame_ms.p50, run.stats.frame_ms.p99].map(|ms| (run.stats.points.max(1) as f64, ms));
        chart.draw_series(LineSeries::new([median, high], LABEL))?;
        chart.draw_series([Circle::new(median, 5, BLUE.filled()), Circle::new(high, 4, AMBER.filled())])?;
    }
    Ok(area.present()?)
}

/// An SVG bar chart of the share of each frame for which each device is busy.
fn bars(run: &LoadRun) -> String {
    let times = [
        ("disk", run.device_ms.disk, GREEN),
        ("host", run.device_ms.host, AMBER),
        ("display", run.device_ms.display, BLUE),
    ];
    let bar = |(row, (name, ms, RGBColor(red, green, blue))): (u32, (&str, f64, RGBColor))| {
        let (y, share) = (20 * row, (ms * run.fps / 1e3).min(1.0));
        format!(
            "<text y='{}' fill='#9aa5bd' font-size='13'>{name}</text><rect x='74' y='{}' height='10' width='{:.1}' \
             fill='rgb({red},{green},{blue})'/><text x='{:.1}' y='{0}' fill='#9aa5bd' font-size='13'>{:.0}% busy</text>",
            y + 14,
            y + 5,
            790.0 * share + 1.0,
            790.0 * share + 82.0,
            100.0 * share
        )
    };
    format!(
        "<svg width='960' height='64' viewBox='0 0 960 64'>{}</svg>\n",
        (0..).zip(times).map(bar).collect::<String>()
    )
}

pub fn report(findings: &Findings) -> Result<String, Box<dyn std::error::Error>> {
    let mut page = format!(
        "<!doctype html>\n<html lang=en>\n<meta charset=utf-8>\n<title>Multiplane stress test</title>\n<style>{STYLE}</style>\n"
    );
    writeln!(page, "<h1>Multiplane stress test</h1>\n<p>{}</p>", escape_xml(&findings.headline.stats.adapter))?;
    if !findings.holds.is_empty() {
        page += &html_table(&table::holds(findings));
        writeln!(page, "<p>{}</p>", table::remarks(findings).join("<br>"))?;
    } else {
        table::doubts(findings).iter().try_for_each(|doubt| writeln!(page, "<p>{doubt}</p>"))?;
    }
    if findings.runs.iter().any(|run| run.stats.points != findings.runs[0].stats.points) {
        page += "<h2>Time against points</h2>\n<p>Blue is the median frame, and amber the 99th percentile. \
            The dashed lines are deadlines.</p>\n";
        let searched = findings.holds.iter().map(|hold| hold.fps);
        let mut rates: Vec<_> = searched.chain(findings.runs.iter().map(|run| run.target_fps)).collect();
        rates.sort_by(f64::total_cmp);
        rates.dedup();
        plot_growth(&findings.runs, &rates, &mut page)?;
    }
    write!(
        page,
        "<h2>Frames</h2>\n{}<h2>Devices</h2>\n{}",
        html_table(&table::frames(findings)),
        html_table(&table::devices(findings))
    )?;
    if let planes @ [_, _, ..] = &table::planes(findings)[..] {
        write!(page, "<h2>Planes</h2>\n{}", html_table(planes))?;
    }
    page += "<h2>Each run</h2>\n<p>The dashed line is the deadline.</p>\n";
    for run in &findings.runs {
        writeln!(page, "<h3>{}</h3>", escape_xml(&run.title()))?;
        plot_frames(run, &mut page)?;
        page += &bars(run);
    }
    Ok(page + "</html>\n")
}
