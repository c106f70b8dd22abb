//! Decoding with ffmpeg the sound that symphonia cannot, such as Opus and the sound of most videos.

use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::joins::FileSlice;
use crate::cel::error::plain;
use crate::formats::media::{MediaPipe, Probed};

const STREAM: &str = "a:0";
/// A block has this many samples of each channel.
const BLOCK_SAMPLES: usize = 4096;

/// An open stream of sound. Every error here is a message that names no file.
pub struct Piped {
    path: PathBuf,
    /// A copy of the part that is read, if that is not the whole file.
    _copy: Option<NamedTempFile>,
    pub rate: f64,
    pub channels: usize,
    /// About how many samples of one channel there are.
    pub estimate: Option<i64>,
    /// Whether times in the container are exact to the sample. If not, each seek decodes from the start.
    is_exact: bool,
    pipe: Option<MediaPipe>,
    /// The position of the next sample from the pipe.
    place: i64,
}

impl Piped {
    pub fn open(path: &Path, bytes: Range<u64>) -> Result<Self, String> {
        let copy = || {
            let mut copy = NamedTempFile::new()?;
            io::copy(&mut FileSlice::open(path, bytes.clone())?, &mut copy).map(|_| copy)
        };
        let is_whole = path.metadata().is_ok_and(|file| bytes == (0..file.len()));
        let copy = (!is_whole).then(copy).transpose().map_err(|error| plain(&error))?;
        let path = copy.as_ref().map_or(path, NamedTempFile::path).to_path_buf();
        let stream = Probed::stream(path.as_os_str(), STREAM)
            .map_err(|cause| format!("its sound is not read: {cause}"))?
            .ok_or("there is no sound in this file")?;
        let (rate, channels) =
            stream.number("sample_rate").zip(stream.number("channels")).ok_or("its sound is damaged")?;
        let estimate = stream.number("duration").map(|seconds| (seconds * rate) as i64);
        let is_exact = stream.number("time_base").is_some_and(|tick| tick * rate <= 1.0 + 1e-9);
        Ok(Self { path, _copy: copy, rate, channels: channels as usize, estimate, is_exact, pipe: None, place: 0 })
    }

    /// Goes to a whole second that is at least a second before `sample`, which gives the decoder time to settle.
    pub fn seek(&mut self, sample: i64) {
        let seconds = if self.is_exact { ((sample as f64 / self.rate).floor() - 1.0).max(0.0) } else { 0.0 };
        let place = (seconds * self.rate) as i64;
        if !(place..=sample).contains(&self.place) {
            (self.pipe, self.place) = (None, place);
        }
    }

    /// Fills `levels` with the next block of samples, and returns the position of its first. At the end it is empty.
    pub fn read(&mut self, levels: &mut Vec<f32>) -> Result<i64, String> {
        let pipe = match &mut self.pipe {
            Some(pipe) => pipe,
            none => {
                let seek = ["-ss".into(), (self.place as f64 / self.rate).to_string()];
                let (rate, channels) = (self.rate.to_string(), self.channels.to_string());
                let format = if cfg!(target_endian = "little") { "f32le" } else { "f32be" };
                let output = ["-map", &format!("0:{STREAM}"), "-ar", &rate, "-ac", &channels, "-f", format];
                none.insert(MediaPipe::start(self.path.as_os_str(), if self.place > 0 { &seek } else { &[] }, &output)?)
            }
        };
        levels.resize(BLOCK_SAMPLES * self.channels, 0.0);
        let count = pipe.fill(bytemuck::cast_slice_mut(levels))? / (size_of::<f32>() * self.channels);
        levels.truncate(count * self.channels);
        self.place += count as i64;
        Ok(self.place - count as i64)
    }
}
