//! The names and the format of a film's files.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use crate::cel::error::{Error, Result};
use crate::cel::limits;
use crate::formats::ffmpeg::Codec;
use crate::formats::{file, leftovers};

/// The file format of an output of pictures or lines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Png,
    Exr,
    Svg,
    Gif,
    Apng,
    Video(Codec),
}

impl Format {
    /// Whether one file holds many frames.
    pub fn is_movie(self) -> bool {
        matches!(self, Self::Gif | Self::Apng | Self::Video(_))
    }

    pub fn can_hold_alpha(self) -> bool {
        !matches!(self, Self::Svg | Self::Video(Codec::H264))
    }
}

/// The file, or the numbered sequence of files, that a job writes.
pub struct OutputFiles {
    path: PathBuf,
    /// For a sequence, the text before the frame number, the minimum number of digits, and the text after it.
    pattern: Option<(String, usize, String)>,
    pub format: Format,
}

/// Whether the last part of a path has a place for a frame number, such as `%04d`.
pub fn is_numbered(path: &Path) -> bool {
    path.file_name().and_then(|name| file::numbering(name.to_str()?)).is_some()
}

/// Refuses a range that is empty, too long, or goes past the end of a film of `length` frames.
pub fn check_within(frames: &RangeInclusive<u32>, length: u32) -> Result<()> {
    if *frames.end() >= length {
        return Err(Error::Usage(format!(
            "there is no frame {}: the film runs from 0 to {}",
            frames.end(),
            length - 1
        )));
    }
    if frames.is_empty() {
        return Err(Error::Usage("the range of frames ends before it starts".into()));
    }
    if frames.end() - frames.start() >= limits::FRAMES {
        return Err(Error::Usage(format!("at this rate the film is past the limit of {} frames", limits::FRAMES)));
    }
    Ok(())
}

impl OutputFiles {
    pub fn new(path: &Path) -> Result<Self> {
        let format = match file::extension(path).as_str() {
            "png" => Format::Png,
            "exr" => Format::Exr,
            "svg" => Format::Svg,
            "gif" => Format::Gif,
            "apng" => Format::Apng,
            "mp4" => Format::Video(Codec::H264),
            "webm" => Format::Video(Codec::Vp9),
            "mov" => Format::Video(Codec::ProRes),
            _ => {
                return Err(Error::Usage(format!(
                    "{}: the output must end in .png, .exr, .svg, .gif, .apng, .mp4, .webm, .mov, .wav or .ild",
                    path.display()
                )));
            }
        };
        if format.is_movie() && is_numbered(path) {
            return Err(Error::Usage(format!(
                "{} would hold the whole film, so it takes no frame number; a sequence is .png, .exr or .svg",
                path.display()
            )));
        }
        Ok(Self {
            path: path.into(),
            pattern: path.to_str().filter(|_| !format.is_movie()).and_then(file::numbering),
            format,
        })
    }

    pub fn is_sequence(&self) -> bool {
        self.pattern.is_some()
    }

    pub fn path(&self, frame: u32) -> PathBuf {
        self.pattern.as_ref().map_or_else(
            || self.path.clone(),
            |(before, digits, after)| format!("{before}{frame:0digits$}{after}").into(),
        )
    }

    /// Removes the temporary files that a killed run left for this output.
    pub fn clear_leftovers(&self) {
        let name = self.path.file_name().and_then(|name| file::numbering(name.to_str()?));
        let Some((before, _, after)) = name else { return leftovers::clear_for(&self.path) };
        let number = |name: &str| name.strip_prefix(&before)?.strip_suffix(&after)?.parse::<u32>().ok();
        leftovers::clear(&self.path.with_file_name("."), |name| number(name).is_some());
    }

    /// The frames to write from a film of `length` frames: those `asked` for, or else as many as the output can hold.
    pub fn frames(&self, asked: Option<RangeInclusive<u32>>, length: u32) -> Result<RangeInclusive<u32>> {
        let holds_many = self.is_sequence() || self.format.is_movie();
        let frames = asked.unwrap_or(if holds_many { 0..=length - 1 } else { 0..=0 });
        check_within(&frames, length)?;
        if !holds_many && frames.start() != frames.end() {
            return Err(Error::Usage(format!(
                "{} can hold one frame; put %04d in its name to write a sequence",
                self.path.display()
            )));
        }
        Ok(frames)
    }
}
