//! The library's public interface: open a film, then play it or render it.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use super::film::{self, Job};
use super::preview;
use crate::cel::display_list::Look;
use crate::cel::error::{Error, Report, Result};
use crate::cel::limits::FRAME_SIDE_PX;
use crate::disk::{Inputs, Reader, is_scene_file};
use crate::scene::Scene;

/// A film, opened from a scene file or from drawings that become the keys of one plane.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let (ring, lines) = (folder.path().join("ring.svg"), folder.path().join("lines-%04d.svg"));
/// # std::fs::write(&ring, r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 10 10"><circle cx="5" cy="5" r="4"/></svg>"#)?;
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
    /// Opens the paths that the command line takes as INPUT. Art is read later, as it is needed.
    pub fn open(inputs: impl IntoIterator<Item = impl Into<PathBuf>>) -> Result<Self> {
        Self::of(Inputs::new(inputs))
    }

    /// Builds a film from the text of a scene. `name` is the path of a `.toml` file, which need not exist. Messages use
    /// that name, and art is looked for beside it.
    ///
    /// ```
    /// # let folder = tempfile::tempdir()?;
    /// let planes = (1..=3).map(|depth| format!("[[plane]]\ndepth = {depth}\nfountain = {{ seed = {depth} }}\n"));
    /// let film = multiplane::Film::from_text("fountains.toml", &format!("frames = 48\n{}", String::from_iter(planes)))?;
    /// film.render(folder.path().join("fountains.svg"), 12..=12)?;
    ///
    /// let Err(multiplane::Error::Input(report)) = multiplane::Film::from_text("bad.toml", "\nfps = 0") else { panic!() };
    /// assert_eq!(report.line, Some(2));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn from_text(name: impl AsRef<Path>, text: &str) -> Result<Self> {
        let name = name.as_ref();
        if !is_scene_file(name) {
            return Err(Error::Usage(format!("{}: a scene's name ends in .toml", name.display())));
        }
        Self::of(Inputs { text: Some(text.into()), ..Inputs::new([name]) })
    }

    /// The same film in another look, as with `--look`.
    ///
    /// ```
    /// # let folder = tempfile::tempdir()?;
    /// # let still = folder.path().join("still.png");
    /// use multiplane::{Film, Look};
    /// Film::open(["scenes/demo.toml"])?.with_look(Look::Colour)?.with_size(160, 90)?.render(&still, 0..=0)?;
    /// # assert_eq!(std::fs::read(still)?[16..24], [0, 0, 0, 160, 0, 0, 0, 90]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn with_look(mut self, look: Look) -> Result<Self> {
        self.inputs.scene_options.look = Some(look);
        Self::of(self.inputs)
    }

    /// The same film at another size in pixels, as with `--size`. A scene of another shape is letterboxed.
    pub fn with_size(mut self, width: u32, height: u32) -> Result<Self> {
        if ![width, height].iter().all(|side| (1..=FRAME_SIDE_PX).contains(side)) {
            return Err(Error::Usage(format!("each side must be from 1 to {FRAME_SIDE_PX}, not {width}x{height}")));
        }
        self.inputs.scene_options.size = Some([width, height]);
        Self::of(self.inputs)
    }

    fn of(inputs: Inputs) -> Result<Self> {
        let warnings = Arc::default();
        let reader = Arc::new(Reader::new(collect_in(&warnings)));
        Ok(Self { scene: inputs.open(&reader)?.into(), inputs, reader, warnings })
    }

    /// The film's length in frames. Frames are numbered from 0.
    pub fn frame_count(&self) -> u32 {
        self.scene.frames
    }

    /// The frame rate, in frames a second.
    pub fn fps(&self) -> f64 {
        self.scene.fps
    }

    /// Writes frames as `multiplane render` does: the extension picks the format, and `%04d` in
    /// the name makes a sequence. `.mp4`, `.webm` and `.mov` need `ffmpeg` on the `PATH`.
    ///
    /// The art is used as it is at this call. If a file changes before it has been read, rendering stops with an error.
    pub fn render(&self, output: impl AsRef<Path>, frames: RangeInclusive<u32>) -> Result<()> {
        let job = Job {
            output: output.as_ref().into(),
            frames: Some(frames),
            size: self.inputs.scene_options.size,
            ..Job::default()
        };
        let (mut scene, mut reader) = (self.scene.clone(), self.reader.clone());
        if reader.versions.check_all().is_err() {
            reader = Arc::new(Reader::new(collect_in(&self.warnings)));
            scene = Inputs { text: scene.text.clone(), ..self.inputs.clone() }.open(&reader)?.into();
        }
        film::render(scene, reader, &job, |_, _| {}).map(drop)
    }

    /// Plays in a window until it is closed. A program can do this once, on its main thread.
    ///
    /// ```no_run
    /// multiplane::Film::open(["scenes/demo.toml"])?.play()?;
    /// # Ok::<(), multiplane::Error>(())
    /// ```
    pub fn play(&self) -> Result<()> {
        preview::play(
            preview::Options { inputs: self.inputs.clone(), ..Default::default() },
            collect_in(&self.warnings),
        )
        .map(drop)
    }

    /// The warnings so far, about things in the art that could not be drawn.
    pub fn warnings(&self) -> Vec<Report> {
        self.warnings.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}
