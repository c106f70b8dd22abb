//! What building a scene needs to know about the files that it names. The disk controller supplies it.

use std::path::Path;

use std::sync::Arc;

use super::{Art, ArtSource};
use crate::animate::figure::Rigged;
use crate::cel::error::Result;
use crate::formats::gpl::Swatch;

/// Answers questions about a scene's files, so that the scene itself reads none.
pub trait Library {
    /// Where the file or sequence of this name is. The error is the cause alone.
    fn locate(&self, name: &str) -> Result<ArtSource, String>;

    /// Art whose medium has been found from its header. `rate` is for footage, and `frame_size` gives a model its page.
    fn open_art(&self, source: ArtSource, rate: Option<f64>, fps: f64, frame_size: [u32; 2]) -> Result<Art>;

    /// The colours of a GIMP palette or of an indexed image.
    fn swatches(&self, path: &Path) -> Result<Vec<Swatch>>;

    /// A model's skeleton and clips.
    fn rigged(&self, path: &Arc<Path>) -> Result<Arc<Rigged>>;
}
