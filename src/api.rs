//! The public face: open a film, then play it or render it.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use crate::error::{Report, Result};
use crate::film::{self, Job};
use crate::preview;
use crate::scene::{Inputs, Reader, Scene};

/// A scene file, or drawings that are the keys of one plane.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let (ring, lines) = (folder.path().join("ring.svg"), folder.path().join("lines-%04d.svg"));
/// # std::fs::write(&ring, r#"<svg viewBox="0 0 10 10"><circle cx="5" cy="5" r="4"/></svg>"#)?;
/// let film = multiplane::Film::open([&ring, &ring])?;
/// assert_eq!(film.frame_count(), 25);
/// film.render(&lines, 10..=12)?;
/// # assert!(folder.path().join("lines-0012.svg").exists());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Film {
    inputs: Inputs,
    scene: Arc<Scene>,
    reader: Arc<Reader>,
    warnings: Arc<Mutex<Vec<Report>>>,
}

fn collect_in(warnings: &Arc<Mutex<Vec<Report>>>) -> impl Fn(&Report) + use<> {
    let warnings = warnings.clone();
    move |warning| warnings.lock().unwrap_or_else(PoisonError::into_inner).push(warning.clone())
}

impl Film {
    /// Takes what the command line takes as INPUT. Art is read later, as it is needed.
    pub fn open(inputs: impl IntoIterator<Item = impl Into<PathBuf>>) -> Result<Self> {
        let (inputs, warnings) = (Inputs::new(inputs), Arc::default());
        let reader = Arc::new(Reader::new(collect_in(&warnings)));
        Ok(Self { scene: inputs.open(&reader)?.into(), inputs, reader, warnings })
    }

    /// Its length. Frames count from 0.
    pub fn frame_count(&self) -> u32 {
        self.scene.frames
    }

    /// Its frames a second.
    pub fn fps(&self) -> f64 {
        self.scene.fps
    }

    /// Writes frames as `multiplane render` does: the extension picks the format, and `%04d` in
    /// the name makes a sequence. `.mp4`, `.webm` and `.mov` need `ffmpeg` on the `PATH`.
    pub fn render(&self, output: impl AsRef<Path>, frames: RangeInclusive<u32>) -> Result<()> {
        let job = Job { output: output.as_ref().into(), frames: Some(frames), ..Job::default() };
        film::render(self.scene.clone(), self.reader.clone(), &job, |_, _| {}).map(drop)
    }

    /// Plays in a window until it is closed. A program can do this once, on its main thread.
    pub fn play(&self) -> Result<()> {
        preview::play(
            preview::Options { inputs: self.inputs.clone(), ..Default::default() },
            collect_in(&self.warnings),
        )
        .map(drop)
    }

    /// What could not be drawn, in the art that has been read so far.
    pub fn warnings(&self) -> Vec<Report> {
        self.warnings.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}
