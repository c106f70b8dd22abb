//! `multiplane render`, which writes frames, a film or a signal to files.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use indicatif::{ProgressBar, ProgressStyle};

use super::interrupt;
use super::shared::{self, SharedArgs, SignalArgs};
use crate::app::film::{self, Filmed, Job, SignalDevice};
use crate::cel::error::Result;

#[derive(clap::Args)]
pub struct RenderArgs {
    /// A scene, or drawings and folders of them
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// A .gif, .apng, .mp4, .webm or .mov film, a .wav or .ild signal, or a .png, .exr or .svg still; %04d in a still's name makes a sequence
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// One frame, or a range with both ends, counted from 0 [default: all, or 0 for a single still]
    #[arg(long, value_name = "N|A-B", value_parser = frames)]
    frames: Option<RangeInclusive<u32>>,
    /// Frames a second; the film keeps its duration
    #[arg(long, value_name = "N", value_parser = shared::fps)]
    fps: Option<f64>,
    /// Write an .svg as art in colour, with curves, widths, fills and a layer for each plane
    #[arg(long, conflicts_with = "contact_sheet")]
    editable: bool,
    /// Film only this plane, as with --alpha for compositing; it may be given several times
    #[arg(long, value_name = "NAME", conflicts_with = "contact_sheet")]
    plane: Vec<String>,
    /// Leave the background out; not for .mp4, or for .svg without --editable
    #[arg(long, conflicts_with = "contact_sheet")]
    alpha: bool,
    /// Finish a stopped sequence; refused if the scene, its art or the flags have changed
    #[arg(long, conflicts_with = "contact_sheet")]
    resume: bool,
    /// A smaller .gif, with no dither and each pixel off by up to N of 255; 8 if N is left out
    #[arg(long, value_name = "N", num_args = 0..=1, default_missing_value = "8", conflicts_with = "contact_sheet")]
    lossy: Option<u8>,
    /// One PNG of N evenly spaced frames, 9 if N is left out; --size is then the size of each
    #[arg(long, value_name = "N", num_args = 0..=1, default_missing_value = "9", value_parser = cells)]
    contact_sheet: Option<u32>,
    #[command(flatten)]
    shared: SharedArgs,
    /// 5 has true colour, and 1 the usual palette
    #[arg(long, value_name = "N", default_value = "5", value_parser = ["5", "1"], help_heading = shared::SIGNALS)]
    ilda_format: String,
    #[command(flatten)]
    wiring: SignalArgs,
}

fn frames(text: &str) -> Result<RangeInclusive<u32>, String> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    let range = first.trim().parse().ok().zip(last.trim().parse().ok()).filter(|(first, last)| first <= last);
    range.map(|(first, last)| first..=last).ok_or_else(|| "write one frame as 12, or a rising range as 12-24".into())
}

fn cells(text: &str) -> Result<u32, String> {
    let count = text.parse().ok().filter(|count| (1..=film::MAX_CELLS).contains(count));
    count.ok_or_else(|| format!("it must be a number of frames from 1 to {}", film::MAX_CELLS))
}

impl RenderArgs {
    pub fn run(self) -> Result<()> {
        let style = ProgressStyle::with_template("{wide_bar} {pos}/{len}, {eta} left");
        let bar = ProgressBar::no_length().with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
        let stop = interrupt::catch(film::stopped(&self.output), bar.clone());
        let reader = shared::reader();
        let mut inputs = self.shared.inputs(&self.inputs);
        inputs.scene_options.pitch = self.wiring.pitch;
        let scene = inputs.open(&reader)?;
        let job = Job {
            output: self.output,
            frames: self.frames,
            size: self.shared.size,
            fps: self.fps,
            has_alpha: self.alpha,
            is_editable: self.editable,
            planes: self.plane,
            is_resumed: self.resume,
            leeway: self.lossy,
            rig: SignalDevice { is_indexed: self.ilda_format == "1", ..self.wiring.rig(&self.shared)? },
            stop,
        };
        let progress = |done, total| {
            bar.set_length(total);
            bar.set_position(done);
            // The start-up time is left out of the estimate of the time left.
            if done == 1 {
                bar.reset_eta();
            }
        };
        let filmed = match self.contact_sheet {
            Some(count) => film::contact_sheet(scene.into(), reader, &job, count, progress)
                .map(|written| Filmed { written, kept: 0 }),
            None => film::render(scene.into(), reader, &job, progress),
        };
        bar.finish_and_clear();
        let Filmed { written, kept } = filmed?;
        let kept = if kept > 0 { format!(", and kept {kept}") } else { String::new() };
        shared::answer(format_args!("wrote {} to {}{kept}", shared::counted(written, "frame"), job.output.display()));
        Ok(())
    }
}
