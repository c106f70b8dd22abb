//! What building a scene needs to know about the files that it names. The disk controller supplies it.

use std::path::Path;

use std::sync::Arc;

use super::{Art, ArtSource, FirstKey};
use crate::animate::figure::Rigged;
use crate::cel::error::Result;
use crate::formats::ArtPart;
use crate::formats::gpl::Swatch;
use crate::formats::midi::ControlLevels;

/// A source of facts about a scene's files, so that building the scene reads no files itself.
pub trait Library {
    /// Finds the file or image sequence of this name. The error is a message that names no scene file or line.
    fn locate(&self, name: &str) -> Result<ArtSource, String>;

    /// Finds the art's medium, reading only its header. `rate` is for footage, and `frame_size` gives a model its page.
    fn open_art(
        &self,
        source: ArtSource,
        part: &ArtPart,
        rate: Option<f64>,
        fps: f64,
        frame_size: [u32; 2],
    ) -> Result<Art>;

    /// What a plane's later keys are lined up with if this art is its first, or `None` if the art states no page.
    fn first_key(&self, art: &Art) -> Option<Arc<FirstKey>>;

    /// The colours of a GIMP palette or of an indexed image.
    fn swatches(&self, path: &Path) -> Result<Vec<Swatch>>;

    /// The loudness of a sound file within a band, as [`crate::formats::sound::envelope`] gives it.
    fn envelope(&self, path: &Arc<Path>, band: Option<[f64; 2]>) -> Result<Arc<[f32]>>;

    /// The notes and controls of a MIDI file.
    fn notes(&self, path: &Path) -> Result<ControlLevels>;

    /// A model's skeleton and clips.
    fn rigged(&self, path: &Arc<Path>) -> Result<Arc<Rigged>>;
}
