//! The flags that commands share, their parsers, and the functions that print messages.

use std::fmt::Display;
use std::io::Write;
use std::net::{Ipv4Addr, SocketAddr};
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::app::desk::ListenTo;
use crate::app::film::SignalDevice;
use crate::cel::display_list::Look;
use crate::cel::error::Error;
use crate::cel::limits;
use crate::disk::{Inputs, Reader, SceneOptions, is_art, is_scene_file};
use crate::formats::{file, text};
use crate::scene::{Arrange, SignalSettings, laser_profile};

#[derive(Args)]
pub struct SharedArgs {
    /// The display: scope or colour [default: the scene's, else scope]
    #[arg(long, value_name = "LOOK")]
    look: Option<Look>,
    /// Pixels, as 1280x720; a scene of another shape is letterboxed
    #[arg(long, value_name = "WxH", value_parser = size)]
    pub size: Option<[u32; 2]>,
    #[command(flatten)]
    pub look_args: LookArgs,
}

/// The value of `--budget`. `None` means no limit, not even the one that `play` would find for itself.
#[derive(Clone, Copy)]
pub struct PointBudget(pub Option<usize>);

/// The shared flags that `stress` does not sweep.
#[derive(Args)]
pub struct LookArgs {
    /// Filter each frame down to this many points, or "off" to keep every point and pixel
    /// [default: in a window, what this machine holds; else off]
    #[arg(long, value_name = "POINTS", value_parser = budget)]
    pub budget: Option<PointBudget>,
    /// P1, P4, P7, P11, P22 (three guns), P31, P39, or one that the scene defines
    #[arg(long, value_name = "NAME")]
    pub phosphor: Option<String>,
    /// Frames between drawings [default: 24, or 1 for footage]
    #[arg(long, value_name = "N", value_parser = above_zero)]
    every: Option<f64>,
    /// Several files are the keys of one plane, layers from back to front, footage, or scans to trace as keys [default: keys]
    #[arg(long = "as", value_name = "WHAT")]
    #[arg(value_parser = PossibleValuesParser::new(["keys", "layers", "footage", "scan"]).map(arrange))]
    arrange: Option<Arrange>,
    /// Keep the pixels of paintings square when they are enlarged
    #[arg(long)]
    crisp: bool,
    /// Multiply a signal's size
    #[arg(long, value_name = "N", value_parser = gain, help_heading = SIGNALS)]
    gain: Option<f64>,
    /// Swap a signal's X and Y
    #[arg(long, help_heading = SIGNALS)]
    swap: bool,
    /// Reverse a signal's X, Y or both
    #[arg(long, value_name = "AXES", help_heading = SIGNALS)]
    #[arg(value_parser = PossibleValuesParser::new(["x", "y", "xy"]).map(|axes| ['x', 'y'].map(|axis| axes.contains(axis))))]
    flip: Option<[bool; 2]>,
    /// A laser's points a second, in or out [default: 30000 for ILDA; sound that has none is for a scope]
    #[arg(long, value_name = "N", value_parser = pps, help_heading = SIGNALS)]
    pub pps: Option<f64>,
}

pub const SIGNALS: &str = "Signals";

/// The flags for sound that drives a beam.
#[derive(Args)]
#[command(next_help_heading = SIGNALS)]
pub struct SignalArgs {
    /// Samples a second [default: 96000 in a file, 48000 on standard input, and a device's own]
    #[arg(long, value_name = "HZ", value_parser = sample_rate)]
    pub rate: Option<u32>,
    /// Give XY sound a third channel, which is the beam's brightness
    #[arg(long)]
    blanking: bool,
    /// Trace the picture this many times a second, whatever the film's rate [default: the scene's, else once or more a frame]
    #[arg(long, value_name = "HZ", value_parser = |text: &str| within(text, limits::PITCH))]
    pub pitch: Option<f64>,
    /// A laser projector's speed, colour delay, power, keystone and masked zones
    #[arg(long, value_name = "FILE.toml")]
    profile: Option<PathBuf>,
}

impl SignalArgs {
    pub fn rig(&self, shared: &SharedArgs) -> Result<SignalDevice, Error> {
        let read =
            |path: &PathBuf| laser_profile(path, &text::decode_toml(path, &file::read(path, limits::SCENE_BYTES)?)?);
        let profile = self.profile.as_ref().map(read).transpose()?;
        let pps = shared.look_args.pps.or(profile.as_ref().map(|own| own.pps.unwrap_or(SignalSettings::USUAL_PPS)));
        Ok(SignalDevice { rate: self.rate, pps, has_blanking: self.blanking, is_indexed: false, profile })
    }
}

/// The flags that open MIDI ports and an OSC socket.
#[derive(Args)]
#[command(next_help_heading = "Controls")]
pub struct ControlArgs {
    /// Take notes and controls from the MIDI ports with this in their names, or from "all"
    #[arg(long, value_name = "PORT")]
    midi: Option<String>,
    /// Listen for OSC on this UDP port, from this machine alone; 0.0.0.0:PORT lets in the network
    #[arg(long, value_name = "[ADDRESS:]PORT", value_parser = osc_address)]
    osc: Option<SocketAddr>,
}

fn osc_address(text: &str) -> Result<SocketAddr, &'static str> {
    let on_loopback = text.parse().map(|port: u16| (Ipv4Addr::LOCALHOST, port).into());
    on_loopback.or_else(|_| text.parse()).map_err(|_| "write a port as 9000, or with an address as 0.0.0.0:9000")
}

impl ControlArgs {
    pub fn listen_to(self) -> ListenTo {
        ListenTo { midi: self.midi, osc: self.osc }
    }
}

pub fn within(text: &str, range: RangeInclusive<f64>) -> Result<f64, String> {
    let number = text.parse().ok().filter(|number| range.contains(number));
    number.ok_or_else(|| format!("it must be a number from {} to {}", range.start(), range.end()))
}

fn gain(text: &str) -> Result<f64, String> {
    within(text, SignalSettings::GAINS)
}

fn pps(text: &str) -> Result<f64, String> {
    within(text, limits::PPS)
}

fn sample_rate(text: &str) -> Result<u32, String> {
    let (least, most) = limits::SAMPLE_RATES.into_inner();
    within(text, least.into()..=most.into()).map(|rate| rate.round() as u32)
}

fn arrange(word: String) -> Arrange {
    match word.as_str() {
        "layers" => Arrange::Layers,
        "footage" => Arrange::Footage,
        "scan" => Arrange::Scan,
        _ => Arrange::Keys,
    }
}

impl SharedArgs {
    pub fn inputs(&self, paths: &[PathBuf]) -> Inputs {
        self.look_args.inputs(paths, self.look, self.size)
    }
}

impl LookArgs {
    pub fn inputs(&self, paths: &[PathBuf], look: Option<Look>, size: Option<[u32; 2]>) -> Inputs {
        let budget = self.budget.and_then(|points| points.0);
        let signal_settings = SignalSettings {
            gain: self.gain,
            is_swapped: self.swap.then_some(true),
            flip: self.flip,
            pps: self.pps,
            rate: None,
        };
        let scene_options = SceneOptions {
            look,
            pitch: None,
            phosphor: self.phosphor.clone(),
            budget,
            size,
            is_crisp: self.crisp,
            signal_settings,
        };
        Inputs { paths: paths.into(), every: self.every, arrange: self.arrange, scene_options, ..Inputs::default() }
    }
}

/// A reader whose warnings go to standard error.
pub fn reader() -> Arc<Reader> {
    Arc::new(Reader::new(|warning| remark("warning", warning)))
}

/// Writes to standard error. A failure to write, such as a closed pipe, is ignored.
pub fn remark(kind: &str, message: impl Display) {
    let _ = writeln!(std::io::stderr(), "{kind}: {message}");
}

/// Writes a result to standard output.
pub fn answer(message: impl Display) {
    let _ = writeln!(std::io::stdout(), "{message}");
}

/// `count` things, as in "1 plane" or "2 planes".
pub fn counted(count: impl Into<u64>, thing: &str) -> String {
    let count = count.into();
    format!("{count} {thing}{}", if count == 1 { "" } else { "s" })
}

fn budget(text: &str) -> Result<PointBudget, String> {
    let points = text.parse().ok().filter(|points| (2..=limits::FRAME_POINTS).contains(points));
    let is_valid = points.is_some() || text == "off";
    is_valid
        .then_some(PointBudget(points))
        .ok_or_else(|| format!("it must be from 2 to {} points, or \"off\"", limits::FRAME_POINTS))
}

/// Parses the name of a report file. It refuses the name of a scene, art or sound, so that no work is overwritten.
pub fn report_name(text: &str) -> Result<PathBuf, &'static str> {
    let path = PathBuf::from(text);
    let is_work = is_scene_file(&path) || is_art(&path) || crate::formats::sound::is_sound(&path);
    (!is_work).then_some(path).ok_or("this is for figures, so it does not take the name of a scene, of art or of sound")
}

pub fn size(text: &str) -> Result<[u32; 2], String> {
    let side = |text: &str| text.trim().parse().ok().filter(|side| (1..=limits::FRAME_SIDE_PX).contains(side));
    let sides = text.split_once(['x', 'X', '×']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    sides.ok_or_else(|| format!("write it as 1280x720, with each side from 1 to {}", limits::FRAME_SIDE_PX))
}

pub fn above_zero(text: &str) -> Result<f64, String> {
    text.parse()
        .ok()
        .filter(|number| (1e-6..=limits::MAGNITUDE).contains(number))
        .ok_or_else(|| "it must be a number from 0.000001 to 1000000000".into())
}

pub fn fps(text: &str) -> Result<f64, String> {
    within(text, limits::FPS)
}
