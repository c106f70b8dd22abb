//! Filming: rendering the frames of a scene to files.
//!
//! [`render`] runs a [`Job`]. `capture` draws the frames, `encoders` writes them and `output` names the files. `stamp`
//! and `resume` let a stopped sequence be finished. `lines`, `editable`, `signal` and `contact_sheet` make the
//! other outputs.

mod capture;
mod contact_sheet;
mod editable;
mod encoders;
mod glyphs;
mod lines;
mod output;
mod resume;
mod signal;
mod stamp;
mod tone;

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::cel::display_list::Look;
use crate::cel::error::{Error, Result, suggest};
use crate::cel::view::Viewport;
use crate::disk::{Reader, refuse_as_output};
use crate::display::Gpu;
use crate::formats::ffmpeg::VideoSound;
use crate::formats::{Movie, file, leftovers, polylines, sound};
use crate::host::{FrameSource, Overrides};
use crate::scene::{Scene, Sound};
pub use capture::{FilmedFrame, FrameCapture, PictureFormat};
pub use contact_sheet::{MAX_CELLS, contact_sheet};
use editable::EditableFrames;
use encoders::{EncoderInput, EncoderPool};
pub use lines::visible_pieces;
use output::{Format, OutputFiles, check_within};
pub use signal::{SignalDevice, legs};
use stamp::Stamp;

/// A request to render: what to film, and where to put it.
#[derive(Clone, Debug, Default)]
pub struct Job {
    /// The output's path. Its extension picks the format, and `%04d` in it makes a sequence.
    pub output: PathBuf,
    /// The frames to write, numbered at the output's frame rate.
    pub frames: Option<RangeInclusive<u32>>,
    pub size: Option<[u32; 2]>,
    pub fps: Option<f64>,
    /// Whether the background is left out, so that pixels can be transparent.
    pub has_alpha: bool,
    /// Whether an SVG holds the frame as art in colour, and not the scope's lines.
    pub is_editable: bool,
    /// The names of the only planes to film. With none, all are filmed.
    pub planes: Vec<String>,
    /// Whether to keep the frames of this film that are already on the disk.
    pub is_resumed: bool,
    /// How far each pixel of a `.gif` may be off, out of 255, to make the file smaller.
    pub leeway: Option<u8>,
    /// The device that a `.wav` or an `.ild` file is for.
    pub rig: SignalDevice,
    /// Any thread may set this to make the job end with the error from [`stopped`].
    pub stop: Arc<AtomicBool>,
}

impl Job {
    fn go_on(&self) -> Result<()> {
        if self.stop.load(Ordering::Relaxed) { Err(stopped(&self.output)) } else { Ok(()) }
    }

    /// Checks an output that holds all its frames in one file, and returns the frames to write at `fps`.
    fn frames_of_one_file(&self, scene: &Scene, fps: f64) -> Result<RangeInclusive<u32>> {
        let length = FrameSource::length(scene, fps);
        let frames = self.frames.clone().unwrap_or(0..=length - 1);
        check_within(&frames, length)?;
        refuse_as_output(scene, [self.output.clone()])?;
        leftovers::clear_for(&self.output);
        Ok(frames)
    }

    /// The scene as the job films it.
    fn scene_to_film(&self, scene: Arc<Scene>) -> Result<Arc<Scene>> {
        let mut scene = Arc::unwrap_or_clone(scene);
        if let Some(name) = self.planes.iter().find(|&name| scene.planes.iter().all(|plane| plane.name != *name)) {
            let hint = suggest(name, scene.planes.iter().map(|plane| plane.name.as_str()));
            return Err(Error::Usage(format!("{} has no plane \"{name}\"{hint}", scene.name().display())));
        }
        for plane in scene.planes.iter_mut().filter(|_| !self.planes.is_empty()) {
            plane.is_left_out = !self.planes.contains(&plane.name);
        }
        if self.is_editable {
            if file::extension(&self.output) != "svg" {
                return Err(Error::Usage(format!("{}: --editable is for an .svg", self.output.display())));
            }
            (scene.look, scene.budget) = (Look::Colour, None);
            (scene.colour_settings.is_editable, scene.colour_settings.shutter) = (true, 0.0);
        }
        Ok(scene.into())
    }

    fn target(&self) -> Result<OutputFiles> {
        let target = OutputFiles::new(&self.output)?;
        let refuse = |cause| Err(Error::Usage(format!("{}: {cause}", self.output.display())));
        if self.has_alpha && !target.format.can_hold_alpha() && !self.is_editable {
            return refuse("--alpha needs .png, .exr, .gif, .apng, .webm or .mov, or .svg with --editable");
        }
        if self.is_resumed && !target.is_sequence() {
            return refuse("--resume finishes a sequence, which has %04d in its name and is .png, .exr or .svg");
        }
        Ok(target)
    }
}

/// How many frames a job wrote, and how many it kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Filmed {
    pub written: u32,
    /// The number of frames that a resumed job found already done.
    pub kept: u32,
}

/// The error with which a job ends when it is told to stop.
pub fn stopped(output: &Path) -> Error {
    let is_sequence = OutputFiles::new(output).is_ok_and(|target| target.is_sequence());
    let state =
        if is_sequence { "the frames so far are whole, and --resume finishes them" } else { "it was not written" };
    Error::output(output, format!("interrupted; {state}"))
}

fn count(frames: &RangeInclusive<u32>) -> u32 {
    frames.end() - frames.start() + 1
}

/// Writes the job's files. `progress` is called with the number of steps done and the total.
///
/// While this thread draws a frame, the host works on later ones and the encoder pool writes earlier ones.
pub fn render(scene: Arc<Scene>, reader: Arc<Reader>, job: &Job, progress: impl FnMut(u64, u64)) -> Result<Filmed> {
    // Ctrl+C also kills ffmpeg, so a stopped job reports the stop and not the failure that follows from it.
    shoot(job.scene_to_film(scene)?, reader, job, progress).map_err(|fault| job.go_on().err().unwrap_or(fault))
}

fn shoot(scene: Arc<Scene>, reader: Arc<Reader>, job: &Job, mut progress: impl FnMut(u64, u64)) -> Result<Filmed> {
    if job.leeway.is_some() && !OutputFiles::new(&job.output).is_ok_and(|target| target.format == Format::Gif) {
        return Err(Error::Usage(format!("{}: --lossy is for a .gif", job.output.display())));
    }
    if signal::is_wanted(job) {
        return signal::write(&scene, reader, job, progress);
    }
    if scene.performance.fixed_hz.is_some() || job.rig.profile.is_some() {
        return Err(Error::Usage(format!(
            "{}: --pitch is for a .wav, and --profile for that or an .ild",
            job.output.display()
        )));
    }
    let (size, fps) = (job.size.unwrap_or(scene.size), job.fps.unwrap_or(scene.fps));
    let (target, length) = (job.target()?, FrameSource::length(&scene, fps));
    let frames = target.frames(job.frames.clone(), length)?;
    refuse_as_output(
        &scene,
        frames.clone().take(if target.is_sequence() { usize::MAX } else { 1 }).map(|frame| target.path(frame)),
    )?;
    target.clear_leftovers();
    let mut decoder = scene.sound.as_ref().map(|sound| sound::Decoder::open(&sound.file)).transpose()?;
    // ffmpeg would stop at the end of the first of several files that are joined.
    let joined = decoder.as_mut().filter(|decoder| decoder.is_joined() && target.format.is_movie());
    let spool = joined.map(sound::spooled).transpose()?;
    let sound = scene.sound.as_ref().zip(decoder).map(|(Sound { file, start_frame }, decoder)| VideoSound {
        file: spool.as_ref().map_or(file, |spool| spool.path()),
        from_seconds: f64::from(*frames.start()) / fps - start_frame / scene.fps,
        channels: decoder.channels,
    });
    let movie = Movie { size, fps, frames: count(&frames), has_alpha: job.has_alpha };
    let is_stamped = target.is_sequence() && target.format != Format::Svg;
    let stamp = is_stamped.then(|| Stamp::new(&scene, &movie, &reader.versions)).transpose()?;
    let encoders = EncoderPool { job, target: &target, movie, sound, stamp: stamp.as_ref().map(Stamp::to_string) };
    encoders.check(&reader)?;
    let mut frame_source = FrameSource::new(scene.clone(), reader, Viewport::fit(scene.size, size), fps)?;
    let mut editable = job.is_editable.then(|| EditableFrames::new(frame_source.viewport, !job.has_alpha));
    let runs = match &stamp {
        _ if !job.is_resumed => vec![frames.clone()],
        Some(stamp) => resume::pictures_left(&target, frames.clone(), length, stamp)?,
        None => resume::lines_left(&target, frames.clone(), |number| {
            let mut text = String::new();
            job.go_on()?;
            lines(&mut frame_source, &mut editable, number..=number, |_, drawn| {
                text = drawn;
                Ok(())
            })?;
            Ok(text)
        })?,
    };
    let written = runs.iter().map(count).sum();
    if written > 0 {
        let picture_format = PictureFormat { is_linear: target.format == Format::Exr, has_alpha: job.has_alpha };
        encoders.encode_from(|keep| match target.format {
            Format::Svg => film_lines(frame_source, editable, &runs, keep, &mut progress),
            _ => film_pictures(frame_source, picture_format, &runs, keep, &mut progress),
        })?;
    }
    Ok(Filmed { written, kept: movie.frames - written })
}

/// Hands each frame to `take` as the text of an SVG file.
fn lines(
    frame_source: &mut FrameSource,
    editable: &mut Option<EditableFrames>,
    frames: RangeInclusive<u32>,
    mut take: impl FnMut(u32, String) -> Result<()>,
) -> Result<()> {
    let viewport = frame_source.viewport;
    frame_source.run(frames, |number, frame| {
        if let Some(editable) = editable {
            return take(number, editable.svg(&frame)?);
        }
        let pieces = visible_pieces(&frame.place(Overrides::OFF, &viewport), &viewport);
        take(number, polylines::encode(viewport.output, &pieces))
    })
}

fn film_lines(
    mut frame_source: FrameSource,
    mut editable: Option<EditableFrames>,
    runs: &[RangeInclusive<u32>],
    keep: &dyn Fn(u32, EncoderInput) -> Result<()>,
    progress: &mut impl FnMut(u64, u64),
) -> Result<()> {
    let (mut done, total) = (0, runs.iter().map(count).map(u64::from).sum());
    runs.iter().try_for_each(|run| {
        lines(&mut frame_source, &mut editable, run.clone(), |number, text| {
            done += 1;
            keep(number, EncoderInput::Lines(text)).map(|()| progress(done, total))
        })
    })
}

fn film_pictures(
    mut frame_source: FrameSource,
    picture_format: PictureFormat,
    runs: &[RangeInclusive<u32>],
    keep: &dyn Fn(u32, EncoderInput) -> Result<()>,
    progress: &mut impl FnMut(u64, u64),
) -> Result<()> {
    // Art that cannot be read is reported first, and at once, even where there is no adapter.
    frame_source.run(*runs[0].start()..=*runs[0].start(), |_, _| Ok(()))?;
    let gpu = Gpu::headless()?;
    let mut camera = FrameCapture::new(&gpu, frame_source, picture_format)?;
    let (mut behind, mut ahead) = (0, runs.iter().map(count).map(u64::from).sum::<u64>());
    for run in runs {
        // A run's steps include its pre-roll for the afterglow, whose length only `FrameCapture` knows.
        let mut steps = 0;
        ahead -= u64::from(count(run));
        let mut progress = |done, total| {
            steps = total;
            progress(behind + done, behind + total + ahead);
        };
        camera.run(run.clone(), &mut progress, |number, picture| keep(number, EncoderInput::Picture(picture)))?;
        behind += steps;
    }
    Ok(())
}
