//! `multiplane trace`, which turns a scan of a line drawing into an SVG.

use std::path::PathBuf;

use super::shared::{self, counted};
use crate::cel::error::{Error, Report, Result};
use crate::formats::image::Footage;
use crate::formats::{file, polylines};

#[derive(clap::Args)]
pub struct TraceArgs {
    /// A scan or photo of a line drawing
    #[arg(value_name = "IMAGE")]
    input: PathBuf,
    /// Its strokes and blots, in the pixels of the upright image
    #[arg(short, long, value_name = "OUT.svg")]
    output: PathBuf,
}

impl TraceArgs {
    pub fn run(self) -> Result<()> {
        let Self { input, output } = self;
        if file::resolved(&output) == file::resolved(&input) {
            return Err(Error::output(&output, "this is also an input; choose another name for the output"));
        }
        if file::extension(&output) != "svg" {
            return Err(Error::Usage(format!("{}: a trace is an SVG, so end its name in .svg", output.display())));
        }
        let mut footage = Footage::open(&input)?;
        let (pictures, raster) = (footage.header.pictures(), footage.frame(0)?);
        let others = (pictures > 1).then(|| format!("only the first of its {pictures} pictures is traced"));
        for cause in footage.warnings().iter().chain(&others) {
            shared::remark("warning", Report::new(&input, None, cause));
        }
        let mut drawing = crate::animate::trace::scan(raster);
        crate::disk::register(&mut drawing, Some(footage.header.measure()), None, None);
        if drawing.strokes.is_empty() {
            return Err(Error::input(&input, "no lines were found in it"));
        }
        file::write(&output, polylines::encode_drawing(&drawing).as_bytes())?;
        let shapes = || drawing.strokes.chunk_by(|a, b| a.shape == b.shape);
        let blots = shapes().filter(|shape| shape[0].style.fill.is_some()).count();
        let (strokes, blots) = (counted((shapes().count() - blots) as u64, "stroke"), counted(blots as u64, "blot"));
        shared::answer(format_args!("wrote {strokes} and {blots} to {}", output.display()));
        Ok(())
    }
}
