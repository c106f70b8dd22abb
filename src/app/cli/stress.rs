//! `multiplane stress`, which measures how fast this machine draws.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use indicatif::ProgressBar;

use super::shared::{self, LookArgs};
use crate::app::stress::{self, Baseline, Findings, Headless, Load, Outlet, Strokes, TestRig, TestWindow};
use crate::cel::display_list::Look;
use crate::cel::error::{Error, Result};
use crate::cel::limits;
use crate::disk::{Inputs, refuse_as_output};
use crate::display::Gpu;
use crate::formats::file;

const DEFAULT_COUNT: u32 = 240;
const FAILED_GATE: u8 = 3;

#[derive(clap::Args)]
pub struct StressArgs {
    /// A scene, or drawings and folders of them [default: moving strokes]
    #[arg(value_name = "INPUT", conflicts_with_all = ["points", "planes", "segment"])]
    inputs: Vec<PathBuf>,
    /// Moving points. This and the next four take lists, as 2800,28000, and every mix is run
    #[arg(long, value_name = "N", value_delimiter = ',', value_parser = clap::value_parser!(u32).range(1..=limits::STRESS_POINTS))]
    points: Vec<u32>,
    /// Planes to share the points among [default: 1]
    #[arg(long, value_name = "N", value_delimiter = ',', value_parser = clap::value_parser!(u32).range(1..=limits::PLANES as i64))]
    planes: Vec<u32>,
    /// Pixels from point to point, at 1080p [default: 3]
    #[arg(long, value_name = "PX", value_delimiter = ',', value_parser = shared::above_zero)]
    segment: Vec<f64>,
    /// Pixels, as 1280x720 [default: the scene's, else 1920x1080]
    #[arg(long, value_name = "WxH", value_delimiter = ',', value_parser = shared::size)]
    size: Vec<[u32; 2]>,
    /// The display: scope or colour
    #[arg(long, value_name = "LOOK", value_delimiter = ',')]
    look: Vec<Look>,
    /// Frames to measure, after warming up [default: 240]
    #[arg(long, value_name = "FRAMES", value_parser = clap::value_parser!(u32).range(1..=limits::FRAMES.into()))]
    count: Option<u32>,
    /// The rate at which the film is sampled, and against which drops are counted
    #[arg(long, value_name = "N", value_parser = shared::fps)]
    fps: Option<f64>,
    /// Show the frames in a window, without waiting for the monitor
    #[arg(long)]
    window: bool,
    /// With "none", stop at the driver and draw nothing, which gives the rate that a perfect graphics card would allow
    #[arg(long, value_name = "none", value_parser = ["none"], hide_possible_values = true, conflicts_with = "window")]
    adapter: Option<String>,
    /// Make each read of a drawing take this much longer
    #[arg(long, value_name = "MS", value_parser = delay)]
    slow_disk: Option<Duration>,
    /// Make the host's work on each frame take this much longer
    #[arg(long, value_name = "MS", value_parser = delay)]
    slow_host: Option<Duration>,
    /// Print JSON instead of the table
    #[arg(long)]
    json: bool,
    /// Write a page with plots
    #[arg(long, value_name = "FILE.html", value_parser = shared::report_name)]
    report: Option<PathBuf>,
    /// Write what each device did and when, for Perfetto
    #[arg(long, value_name = "FILE.json", value_parser = shared::report_name)]
    trace: Option<PathBuf>,
    /// Exit with 3 unless every load holds this rate
    #[arg(long, value_name = "N", value_parser = shared::above_zero)]
    min_fps: Option<f64>,
    /// Exit with 3 if any load is slower than in this saved --json
    #[arg(long, value_name = "FILE.json")]
    compare: Option<PathBuf>,
    /// How much slower --compare allows
    #[arg(long, value_name = "PERCENT", default_value_t = 15.0, requires = "compare", value_parser = percent)]
    tolerance: f64,
    #[command(flatten)]
    look_args: LookArgs,
}

fn delay(text: &str) -> Result<Duration, &'static str> {
    let ms = text.parse::<f64>().ok().filter(|ms| (0.0..=60_000.0).contains(ms));
    ms.map(|ms| Duration::from_secs_f64(ms / 1e3)).ok_or("it must be milliseconds, from 0 to 60000")
}

fn percent(text: &str) -> Result<f64, &'static str> {
    text.trim_end_matches('%')
        .parse()
        .ok()
        .filter(|percent| (0.0..=1e6).contains(percent))
        .ok_or("it must be a number from 0 up")
}

/// Each item of `list` as `Some`, or a single `None` if the list is empty.
fn each<T: Copy>(list: &[T]) -> Vec<Option<T>> {
    if list.is_empty() { vec![None] } else { list.iter().copied().map(Some).collect() }
}

/// One run of a sweep.
struct Case {
    inputs: Inputs,
    strokes: Strokes,
}

impl Case {
    fn load(&self, reader: &crate::disk::Reader) -> Result<Load> {
        let (scene, name) = match &self.inputs.paths[..] {
            [] => (self.inputs.scene_options.apply(self.strokes.scene())?, self.strokes.name()),
            [first, more @ ..] => {
                let name = first.file_name().unwrap_or(first.as_os_str()).display().to_string();
                (
                    self.inputs.open(reader)?,
                    if more.is_empty() { name } else { format!("{name} and {} more", more.len()) },
                )
            }
        };
        Ok(Load {
            name,
            is_steady: self.inputs.paths.is_empty(),
            size: self.inputs.scene_options.size.unwrap_or(scene.size),
            scene: scene.into(),
        })
    }
}

impl StressArgs {
    fn cases(&self) -> Vec<Case> {
        let (usual, mut cases) = (Strokes { has_fresh_keys: self.slow_disk.is_some(), ..Strokes::OF_1977 }, Vec::new());
        for (look, size) in
            each(&self.look).into_iter().flat_map(|look| each(&self.size).into_iter().map(move |size| (look, size)))
        {
            for segment_px in each(&self.segment).into_iter().map(|px| px.unwrap_or(usual.segment_px)) {
                for planes in
                    each(&self.planes).into_iter().map(|planes| planes.map_or(usual.planes, |planes| planes as usize))
                {
                    let points = each(&self.points)
                        .into_iter()
                        .map(|points| points.map_or(usual.points, |points| points as usize));
                    let inputs = self.look_args.inputs(&self.inputs, look, size);
                    cases.extend(points.map(|points| Case {
                        inputs: inputs.clone(),
                        strokes: Strokes { points, planes, segment_px, ..usual },
                    }));
                }
            }
        }
        cases
    }

    /// Describes the other settings that affect a load's cost. This joins its name, so that like is compared with like.
    fn conditions(&self, load: &Load) -> String {
        let slowed = |device: &str, delay: Option<Duration>| {
            delay.map(|delay| format!("{device} +{} ms", delay.as_secs_f64() * 1e3))
        };
        let conditions = [
            (load.scene.look == Look::Colour).then(|| "in colour".into()),
            self.look_args.phosphor.as_ref().map(|_| load.scene.tube.phosphor.name.clone()),
            load.scene.budget.map(|points| format!("budget {points}")),
            self.fps.map(|fps| format!("{fps} fps")),
            slowed("disk", self.slow_disk),
            slowed("host", self.slow_host),
            self.window.then(|| "in a window".into()),
            self.adapter.as_ref().map(|_| "no adapter".into()),
        ];
        conditions.into_iter().flatten().map(|condition| format!(", {condition}")).collect()
    }

    fn measure(&self, is_search: bool) -> Result<Findings> {
        let (cases, reader, mut opened) = (self.cases(), shared::reader(), Instant::now());
        // Each case is first loaded with few strokes, so that a bad request is reported before any slow work.
        let is_few =
            |case: &Case| Case { inputs: case.inputs.clone(), strokes: Strokes::OF_1977 }.load(&reader).map(drop);
        cases.iter().skip(1).try_for_each(is_few)?;
        let mut first = Some(cases[0].load(&reader)?);
        let outputs = [&self.report, &self.trace].into_iter().flatten().cloned();
        first.iter().try_for_each(|load| refuse_as_output(&load.scene, outputs.clone()))?;

        let mut outlet: Box<dyn Outlet> = match (self.window, &self.adapter) {
            (true, _) => Box::new(TestWindow::open()?),
            (false, Some(_)) => Box::new(Headless::new(Gpu::without_adapter()?)),
            (false, None) => Box::new(Headless::new(Gpu::headless()?)),
        };
        let [disk_delay, host_delay] = [self.slow_disk, self.slow_host].map(Option::unwrap_or_default);
        let mut rig = TestRig {
            outlet: &mut *outlet,
            reader: reader.clone(),
            disk_delay,
            host_delay,
            keeps_spans: self.trace.is_some(),
            display: None,
        };
        let progress = ProgressBar::new_spinner().with_finish(indicatif::ProgressFinish::AndClear);
        let mut run = |mut load: Load, fps: Option<f64>, count: u32| {
            load.name += &self.conditions(&load);
            progress.set_message(load.name.clone());
            let run = rig.run(&load, fps.unwrap_or(load.scene.fps), count, opened);
            opened = Instant::now();
            run
        };
        let (runs, holds) = if is_search {
            stress::search(|points, count, fps| {
                let case = Case { inputs: cases[0].inputs.clone(), strokes: Strokes { points, ..cases[0].strokes } };
                // The film is sampled at the rate being tried, so that trails last as long as they would at that rate.
                run(case.load(&reader)?, Some(fps), count)
            })?
        } else {
            let measure = |case: &Case| {
                run(first.take().map_or_else(|| case.load(&reader), Ok)?, self.fps, self.count.unwrap_or(DEFAULT_COUNT))
            };
            (cases.iter().map(measure).collect::<Result<_>>()?, Vec::new())
        };
        Findings::new(runs, holds).ok_or_else(|| Error::Usage("there is nothing to measure".into()))
    }

    pub fn run(self) -> Result<ExitCode> {
        let baseline = self.compare.as_deref().map(Baseline::read).transpose()?;
        let files: Vec<_> =
            [&self.report, &self.trace, &self.compare].into_iter().flatten().map(|path| file::resolved(path)).collect();
        if (1..files.len()).any(|index| files[..index].contains(&files[index])) {
            return Err(Error::Usage("--report, --trace and --compare must be different files".into()));
        }
        let names_a_load = !self.inputs.is_empty()
            || !self.points.is_empty()
            || self.count.is_some()
            || self.fps.is_some()
            || self.min_fps.is_some()
            || self.look_args.budget.is_some();
        let is_search = !names_a_load && self.cases().len() == 1 && baseline.as_ref().is_none_or(Baseline::is_search);
        let findings = self.measure(is_search)?;

        if self.slow_disk.is_some() && findings.runs.iter().any(|run| run.device_ms.disk == 0.0) {
            shared::remark(
                "warning",
                "no drawing was read while frames were measured, so the slow disk did not show; raise --count",
            );
        }
        let unwritable = |cause: &dyn std::fmt::Display| Error::Device(format!("cannot write the findings: {cause}"));
        shared::answer(if self.json {
            serde_json::to_string_pretty(&findings).map_err(|cause| unwritable(&cause))?
        } else {
            stress::table(&findings)
        });
        if let Some(path) = &self.report {
            file::write(path, stress::report(&findings).map_err(|cause| unwritable(&cause))?.as_bytes())?;
        }
        if let Some(path) = &self.trace {
            file::write(path, stress::trace(&findings).as_bytes())?;
        }
        let mut verdicts = self.min_fps.map(|fps| findings.hold(fps)).unwrap_or_default();
        if let Some(baseline) = baseline {
            if baseline.adapter != findings.headline.stats.adapter {
                shared::remark("warning", format_args!("the saved run was on \"{}\"", baseline.adapter));
            }
            verdicts.extend(baseline.compare(&findings, self.tolerance / 100.0)?);
        }
        verdicts
            .iter()
            .for_each(|(words, has_passed)| shared::remark(if *has_passed { "passed" } else { "failed" }, words));
        Ok(if verdicts.iter().all(|(_, has_passed)| *has_passed) { ExitCode::SUCCESS } else { FAILED_GATE.into() })
    }
}
