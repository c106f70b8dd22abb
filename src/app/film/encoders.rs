//! The encoder pool: threads that encode and write frames while later ones are being drawn.

use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use super::output::{Format, OutputFiles};
use super::{FilmedFrame, Job};
use crate::cel::error::{Error, Report, Result};
use crate::disk::Reader;
use crate::formats::ffmpeg::{Codec, Video, VideoSound};
use crate::formats::{Movie, apng, exr, file, gif, png};

/// The most memory for the pictures that are being encoded at once. One picture is allowed even if it is larger.
const MAX_PICTURE_BYTES: usize = 256 << 20;
/// How often an encoder that is waiting for a frame checks whether the job has been stopped.
const LOOK_EVERY: Duration = Duration::from_millis(50);

/// One frame, before it is encoded.
pub enum EncoderInput {
    Picture(FilmedFrame),
    /// The text of an SVG file.
    Lines(String),
}

type EncoderQueue = Mutex<Receiver<(u32, EncoderInput)>>;

/// Encodes and writes a job's frames on worker threads.
pub struct EncoderPool<'a> {
    pub job: &'a Job,
    pub target: &'a OutputFiles,
    pub movie: Movie,
    pub sound: Option<VideoSound<'a>>,
    /// The stamp to embed in each still picture, for `--resume` to read.
    pub stamp: Option<String>,
}

impl EncoderPool<'_> {
    fn video(&self, codec: Codec) -> Video<'_> {
        Video { path: &self.job.output, codec, movie: self.movie, sound: self.sound }
    }

    /// Refuses a job that cannot be written, and warns of anything that the format will change.
    pub fn check(&self, reader: &Reader) -> Result<()> {
        let warn = |cause: String| reader.warn(Report::new(&self.job.output, None, cause));
        match self.target.format {
            Format::Video(codec) => {
                self.video(codec).check()?;
                let stored @ [width, height] = codec.stored_size(self.movie.size);
                if stored != self.movie.size {
                    warn(format!("H.264 needs even sides, so the edge is repeated to make {width}x{height}"));
                }
            }
            Format::Gif if self.movie.fps > gif::MAX_FPS => {
                warn(format!("a GIF plays at most {} frames a second, so some are left out", gif::MAX_FPS));
            }
            _ => {}
        }
        Ok(())
    }

    /// Runs `film` on this thread, and writes each frame that it passes to its callback. Movies keep their order.
    pub fn encode_from(&self, film: impl FnOnce(&dyn Fn(u32, EncoderInput) -> Result<()>) -> Result<()>) -> Result<()> {
        let (shots, queue) = sync_channel(1);
        let (queue, has_failed) = (Arc::new(Mutex::new(queue)), &AtomicBool::new(false));
        std::thread::scope(|threads| {
            // The queue closes when its last reader ends, so drawing never blocks on encoders that have gone.
            let writers = Vec::from_iter(std::iter::repeat_n(queue, self.writers()).map(|queue| {
                threads.spawn(move || self.write(&queue).inspect_err(|_| has_failed.store(true, Ordering::Relaxed)))
            }));
            let was_refused = AtomicBool::new(false);
            let filmed = film(&|number, shot| {
                self.job.go_on()?;
                let is_kept = !has_failed.load(Ordering::Relaxed) && shots.send((number, shot)).is_ok();
                was_refused.fetch_or(!is_kept, Ordering::Relaxed);
                is_kept.then_some(()).ok_or_else(|| self.broken())
            });
            // The error to report is that of whichever failed first, the drawing or the encoding.
            let is_cameras_fault = filmed.is_err() && !was_refused.into_inner();
            drop(shots);
            let written = writers.into_iter().map(|writer| writer.join().unwrap_or_else(|_| Err(self.broken())));
            let written = written.collect::<Vec<_>>().into_iter().collect::<Result<()>>();
            if is_cameras_fault { filmed } else { written.and(filmed) }
        })
    }

    fn broken(&self) -> Error {
        Error::output(&self.job.output, "the encoder failed")
    }

    /// The number of encoder threads. A sequence gets more than there are cores, since some wait for the disk.
    fn writers(&self) -> usize {
        let pixel_bytes = if self.target.format == Format::Exr { 16 } else { 4 };
        let fit = MAX_PICTURE_BYTES / (pixel_bytes * self.movie.size[0] as usize * self.movie.size[1] as usize);
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        if self.target.is_sequence() { fit.clamp(1, cores + 2) } else { 1 }
    }

    /// Waits for the next frame. Returns `None` once drawing has ended or the job is stopped.
    fn next(&self, queue: &EncoderQueue) -> Option<(u32, EncoderInput)> {
        let queue = queue.lock().unwrap_or_else(PoisonError::into_inner);
        loop {
            self.job.go_on().ok()?;
            match queue.recv_timeout(LOOK_EVERY) {
                Err(RecvTimeoutError::Timeout) => {}
                shot => return shot.ok(),
            }
        }
    }

    fn write(&self, queue: &EncoderQueue) -> Result<()> {
        let (path, movie) = (&self.job.output, &self.movie);
        let pictures = (0..movie.frames).map(|_| match self.next(queue) {
            Some((_, EncoderInput::Picture(FilmedFrame::Display(pixels)))) => Ok(pixels),
            _ => Err(io::Error::other("the film was cut short")),
        });
        match self.target.format {
            Format::Gif => file::write_with(path, |file| gif::write(file, movie, self.job.leeway, pictures)),
            Format::Apng => file::write_with(path, |file| apng::write(file, movie, pictures)),
            Format::Video(codec) => self.video(codec).write(pictures, &self.job.stop),
            Format::Png | Format::Exr | Format::Svg => {
                std::iter::from_fn(|| self.next(queue))
                    .try_for_each(|(number, shot)| self.write_still(number, shot))?;
                self.job.go_on()
            }
        }
    }

    fn write_still(&self, number: u32, shot: EncoderInput) -> Result<()> {
        let (Movie { size, has_alpha, .. }, stamp) = (self.movie, self.stamp.as_deref());
        file::write_with(&self.target.path(number), |file| {
            match shot {
                EncoderInput::Picture(FilmedFrame::Display(pixels)) => png::write(file, size, pixels, has_alpha, stamp),
                EncoderInput::Picture(FilmedFrame::Linear(pixels)) => {
                    file.write_all(&exr::encode(size, &pixels, has_alpha, stamp)?)
                }
                EncoderInput::Lines(text) => file.write_all(text.as_bytes()),
            }?;
            // Encoding a large frame is slow. If the job was stopped meanwhile, any old file is left in place.
            self.job.go_on().map_err(io::Error::other)
        })
    }
}
