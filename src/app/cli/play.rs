//! `multiplane play`, which plays a film in a window.

use std::path::PathBuf;
use std::sync::Arc;

use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::shared::{self, ControlArgs, SharedArgs, SignalArgs};
use crate::app::controls::Config;
use crate::app::laser::LaserAddress;
use crate::app::preview::{self, Options, Rate};
use crate::app::sound::CaptureOptions;
use crate::app::window::Loss;
use crate::cel::error::{Error, Result};
use crate::disk::{Reader, is_scene_file, refuse_as_output};
use crate::formats::file;
use crate::formats::wav::PcmFormat;

#[derive(clap::Args)]
pub struct PlayArgs {
    /// A scene, or art and folders of it; - is raw samples on standard input
    #[arg(value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// Frames a second, or "display" for the monitor's rate; the film keeps its duration
    #[arg(long, value_name = "N", value_parser = rate)]
    fps: Option<Rate>,
    /// Record what is flown, from the start, as a scene
    #[arg(long, value_name = "SCENE.toml", value_parser = scene_name)]
    record: Option<PathBuf>,
    /// Multiply the film's pace, as to record in slow motion
    #[arg(long, value_name = "N", value_parser = |text: &str| shared::within(text, 0.0625..=16.0))]
    speed: Option<f64>,
    /// Steady takes, by a blur in time with this σ
    #[arg(long, value_name = "SECONDS", value_parser = steady)]
    steady: Option<f64>,
    /// Close the window this long after the first frame
    #[arg(long, value_name = "SECONDS", value_parser = shared::above_zero)]
    exit_after: Option<f64>,
    /// On closing, write the frames shown and dropped, and their cost
    #[arg(long, value_name = "FILE.json", value_parser = shared::report_name)]
    stats: Option<PathBuf>,
    /// Lose the surface or the device after five frames, to test recovery
    #[arg(long, hide = true)]
    #[arg(value_parser = PossibleValuesParser::new(["surface", "device"]).map(|word| if word == "device" { Loss::Device } else { Loss::Surface }))]
    lose: Option<Loss>,
    #[command(flatten)]
    shared: SharedArgs,
    /// Send the picture to the sound device as XY, or to a laser, in place of any sound track
    #[arg(long, help_heading = shared::SIGNALS)]
    send: bool,
    /// A sound device, or a laser: ether-dream, idn, helios or lasercube, perhaps with :ADDRESS [default: the system's sound device]
    #[arg(long, value_name = "NAME", requires = "send", help_heading = shared::SIGNALS)]
    device: Option<String>,
    /// Show what a laser's mirrors would really draw
    #[arg(long, help_heading = shared::SIGNALS)]
    mirrors: bool,
    /// Show what the sound device hears, or give it to a scene's live planes and drives
    #[arg(long, help_heading = shared::SIGNALS)]
    listen: bool,
    /// Of live input: 1 is swept, 2 are X and Y, and a third is brightness [default: 2]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=64), help_heading = shared::SIGNALS)]
    channels: Option<u16>,
    /// Of standard input, little-endian
    #[arg(long, value_name = "TYPE", default_value = "s16", help_heading = shared::SIGNALS)]
    #[arg(value_parser = PossibleValuesParser::new(["u8", "s16", "s24", "s32", "f32"]).map(raw))]
    samples: PcmFormat,
    #[command(flatten)]
    wiring: SignalArgs,
    #[command(flatten)]
    controls: ControlArgs,
}

fn raw(name: String) -> PcmFormat {
    PcmFormat { bytes: name[1..].parse().unwrap_or(8) / 8, is_float: name.starts_with('f') }
}

fn rate(text: &str) -> Result<Rate, String> {
    if text == "display" { Ok(Rate::Display) } else { shared::fps(text).map(Rate::Fixed) }
}

fn scene_name(text: &str) -> Result<PathBuf, &'static str> {
    is_scene_file(text.as_ref()).then(|| text.into()).ok_or("a take is a scene file, so its name must end in .toml")
}

fn steady(text: &str) -> Result<f64, String> {
    shared::within(text, Config::STEADY_SECONDS)
}

impl PlayArgs {
    pub fn run(self) -> Result<()> {
        let (piped, paths): (Vec<_>, Vec<_>) = self.inputs.into_iter().partition(|path| path.as_os_str() == "-");
        let (is_piped, has_scene) = (!piped.is_empty(), paths.iter().any(|path| is_scene_file(path)));
        if (is_piped || self.listen) && !has_scene && (!paths.is_empty() || self.record.is_some())
            || is_piped && self.listen
        {
            return Err(Error::Usage(
                "live input is shown alone, and cannot be recorded, unless it is for a scene".into(),
            ));
        }
        let (rig, is_dac) =
            (self.wiring.rig(&self.shared)?, self.device.as_deref().and_then(LaserAddress::named).is_some());
        if self.wiring.pitch.is_some() && (!self.send || is_dac || rig.pps.is_some()) {
            return Err(Error::Usage(
                "--pitch is for sound that goes to an oscilloscope, so it needs --send and no laser".into(),
            ));
        }
        if self.send && !is_dac && rig.pps.is_some() && !rig.has_blanking {
            let cause = "--send --pps drives a laser, which would stay lit through every jump and pause; add --blanking, \
                and wire the device's third channel to the laser's modulation";
            return Err(Error::Usage(cause.into()));
        }
        let mut inputs = self.shared.inputs(&paths);
        inputs.scene_options.pitch = self.wiring.pitch;
        if let Some(path) = self.stats.as_ref().filter(|path| path.is_file()) {
            refuse_as_output(&inputs.open(&Reader::new(|_| {}))?, [path.clone()])?;
        }
        let tap =
            CaptureOptions { raw: is_piped.then_some(self.samples), rate: self.wiring.rate, channels: self.channels };
        inputs.live = (is_piped || self.listen).then(|| Arc::new(tap) as _);
        let options = Options {
            inputs,
            rate: self.fps.unwrap_or_default(),
            speed: self.speed,
            exit_after_seconds: self.exit_after,
            is_unfiltered: self.shared.look_args.budget.is_some_and(|points| points.0.is_none()),
            record: self.record,
            steady_seconds: self.steady,
            lose: self.lose,
            rig,
            is_sent: self.send,
            shows_mirrors: self.mirrors,
            listen_to: self.controls.listen_to(),
            device: self.device,
        };
        let (stats, takes) = preview::play(options, |warning| shared::remark("warning", warning))?;
        if stats.dropped_messages > 0 {
            let messages = shared::counted(stats.dropped_messages, "MIDI or OSC message");
            shared::remark("warning", format_args!("dropped {messages}, for being malformed or coming too fast"));
        }
        for take in takes {
            let (frames, keys) = (shared::counted(take.frames, "frame"), shared::counted(take.keys as u64, "key"));
            shared::answer(format_args!("{}: {frames}, {keys} flown", take.path.display()));
            for spare in take.spares() {
                shared::answer(format_args!("what was there before is in {}", spare.display()));
            }
        }
        let Some(path) = self.stats else { return Ok(()) };
        let json = serde_json::to_string_pretty(&stats).map_err(|error| Error::output(&path, error))?;
        file::write(&path, (json + "\n").as_bytes())
    }
}
