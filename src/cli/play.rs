//! `multiplane play`

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::shared::{self, Shared};
use crate::error::{Error, Result};
use crate::formats::file;
use crate::preview::{self, Loss, Options, Rate};

#[derive(clap::Args)]
pub struct Play {
    /// A scene, or drawings and folders of them
    #[arg(value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// Frames a second, or "display" for the monitor's rate; the film keeps its duration
    #[arg(long, value_name = "N", value_parser = rate)]
    fps: Option<Rate>,
    /// Close the window this long after the first frame
    #[arg(long, value_name = "SECONDS", value_parser = shared::above_zero)]
    exit_after: Option<f64>,
    /// On closing, write the frames shown and dropped, and their cost
    #[arg(long, value_name = "FILE.json")]
    stats: Option<PathBuf>,
    /// Lose the surface or the device after five frames, to test recovery
    #[arg(long, hide = true)]
    #[arg(value_parser = PossibleValuesParser::new(["surface", "device"]).map(|word| if word == "device" { Loss::Device } else { Loss::Surface }))]
    lose: Option<Loss>,
    #[command(flatten)]
    shared: Shared,
}

fn rate(text: &str) -> Result<Rate, String> {
    if text == "display" { Ok(Rate::Display) } else { shared::fps(text).map(Rate::Fixed) }
}

impl Play {
    pub fn run(self) -> Result<()> {
        let inputs = self.shared.inputs(&self.inputs);
        if let Some(path) = self.stats.as_ref().filter(|path| path.is_file()) {
            inputs.open(&crate::scene::Reader::new(|_| {}))?.refuse_as_output([path.clone()])?;
        }
        let options = Options {
            inputs,
            rate: self.fps.unwrap_or_default(),
            exit_after_seconds: self.exit_after,
            lose: self.lose,
        };
        let stats = preview::play(options, |warning| shared::remark("warning", warning))?;
        let Some(path) = self.stats else { return Ok(()) };
        let json = serde_json::to_string_pretty(&stats).map_err(|error| Error::output(&path, error))?;
        file::write(&path, (json + "\n").as_bytes())
    }
}
