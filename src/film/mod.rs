//! Filming: frames of a scene, written to files.

mod camera;
mod figures;
mod lines;
mod sheet;
mod target;

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::{Arc, mpsc};

use crate::display::Gpu;
use crate::error::{Error, Result};
use crate::formats::polylines::{self, Piece};
use crate::formats::{exr, file, png};
use crate::scene::{Hands, Reader, Scene, Viewport};
pub use camera::{Camera, Emulsion, Picture, Reel};
pub use lines::visible_pieces;
pub use sheet::{MOST_CELLS, contact_sheet};
use target::{Format, Target};

/// What to film, and where to put it.
#[derive(Clone, Debug)]
pub struct Job {
    /// Its extension picks the format, and `%04d` in it makes a sequence.
    pub output: PathBuf,
    /// In output frames.
    pub frames: Option<RangeInclusive<u32>>,
    pub size: Option<[u32; 2]>,
    pub fps: Option<f64>,
}

/// One frame, before it is encoded.
enum Shot {
    Picture(Picture),
    Lines(Vec<Piece>),
}

impl Shot {
    fn encode(&self, size: [u32; 2]) -> Result<Vec<u8>, String> {
        match self {
            Self::Picture(Picture::Display(pixels)) => png::encode(size, pixels).map_err(|error| error.to_string()),
            Self::Picture(Picture::Linear(pixels)) => exr::encode(size, pixels).map_err(|error| error.to_string()),
            Self::Lines(pieces) => Ok(polylines::encode(size, pieces).into_bytes()),
        }
    }
}

/// Writes the job's files and returns how many. `progress` is told the steps done and the steps in all.
///
/// The host works on later frames and another thread encodes earlier ones while this one draws.
pub fn render(scene: Arc<Scene>, reader: Arc<Reader>, job: &Job, mut progress: impl FnMut(u64, u64)) -> Result<u32> {
    let (size, fps) = (job.size.unwrap_or(scene.size), job.fps.unwrap_or(scene.fps));
    let target = Target::new(&job.output)?;
    let frames = target.frames(job.frames.clone(), Reel::length(&scene, fps))?;
    scene.refuse_as_output(frames.clone().map(|frame| target.path(frame)))?;
    let viewport = Viewport::fit(scene.size, size);
    let reel = Reel::new(scene, reader, viewport, fps)?;
    std::thread::scope(|threads| {
        let (pictures, queue) = mpsc::sync_channel::<(u32, Shot)>(1);
        let target = &target;
        let encoder = threads.spawn(move || {
            queue.iter().try_for_each(|(frame, picture)| {
                let path = target.path(frame);
                file::write(&path, &picture.encode(size).map_err(|cause| Error::output(&path, cause))?)
            })
        });
        // If the encoder has stopped, its own error is the one to report.
        let keep = move |frame, picture| {
            pictures.send((frame, picture)).map_err(|_| Error::Device("the encoder has stopped".into()))
        };
        let filmed = film(reel, target.format, frames.clone(), keep, &mut progress);
        encoder.join().unwrap_or_else(|_| Err(Error::output(&job.output, "the encoder failed"))).and(filmed)
    })?;
    Ok(frames.end() - frames.start() + 1)
}

fn film(
    mut reel: Reel,
    format: Format,
    frames: RangeInclusive<u32>,
    keep: impl Fn(u32, Shot) -> Result<()>,
    progress: &mut impl FnMut(u64, u64),
) -> Result<()> {
    if format == Format::Svg {
        let (first, viewport) = (*frames.start(), reel.viewport);
        let total = u64::from(frames.end() - first + 1);
        return reel.run(frames, |number, frame| {
            keep(number, Shot::Lines(visible_pieces(&frame.place(Hands::OFF, &viewport), &viewport)))?;
            progress((number - first + 1).into(), total);
            Ok(())
        });
    }
    // Art that cannot be read is reported first, and at once, even where there is no adapter.
    reel.run(*frames.start()..=*frames.start(), |_, _| Ok(()))?;
    let gpu = Gpu::headless()?;
    let mut camera = Camera::new(&gpu, reel, Emulsion { is_linear: format == Format::Exr, has_alpha: false })?;
    camera.run(frames, progress, |number, picture| keep(number, Shot::Picture(picture)))
}
