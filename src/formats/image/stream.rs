//! The reader that PNG, JPEG, WebP, GIF and ILBM share. It streams frames from the file in order, and applies the
//! orientation and the colour profile in the same way for each format.

use std::fs::File;
use std::io::{BufReader, Seek};
use std::path::{Path, PathBuf};

use super::fault::{Fault, Warnings};
use super::profile::Profile;
use super::survey::ImageInfo;
use super::{ImageHeader, OpenedImage, PictureReader, density};
use crate::cel::painting::{Raster, Samples};

/// An open image file.
pub type ImageStream = BufReader<File>;

/// A decoder that steps through a file's frames in order, without applying its orientation or colour profile.
pub trait Frames: Send {
    /// Moves to the next frame. The first call moves to the first frame.
    fn advance(&mut self, warnings: &mut Warnings) -> Result<(), Fault>;
    /// The pixels of the current frame. For a still image this can be called only once.
    fn samples(&mut self, warnings: &mut Warnings) -> Result<Samples, Fault>;
    /// The embedded ICC profile.
    fn profile(&mut self) -> Option<Vec<u8>>;
}

type StartFrames = fn(ImageStream, &ImageInfo, &mut Warnings) -> Result<Box<dyn Frames>, Fault>;

/// The two steps of reading one format: its headers, and then its frames.
pub struct StreamFormat {
    pub survey: fn(&mut ImageStream, &mut Warnings) -> Result<ImageInfo, Fault>,
    pub frames: StartFrames,
}

/// It holds pixels and an open file only while an animation is being read.
struct StreamReader {
    path: PathBuf,
    format: StreamFormat,
    survey: ImageInfo,
    pass: Option<DecodePass>,
}

/// The state of one pass through the file's frames.
struct DecodePass {
    frames: Box<dyn Frames>,
    profile: Option<Profile>,
    advanced: usize,
}

pub fn open(path: &Path, format: StreamFormat, warnings: &mut Warnings) -> Result<OpenedImage, Fault> {
    let mut source = BufReader::new(File::open(path)?);
    let survey = (format.survey)(&mut source, warnings)?;
    let header = ImageHeader {
        pixel_aspect: survey.pixel_aspect,
        dpi: density::of_stream(&mut source),
        delays_seconds: if survey.frames() > 1 { survey.delays_seconds.clone() } else { Vec::new() },
        ..ImageHeader::still(survey.orientation.size(survey.size))
    };
    Ok((header, Box::new(StreamReader { path: path.into(), format, survey, pass: None })))
}

impl StreamReader {
    fn start(&self, warnings: &mut Warnings) -> Result<DecodePass, Fault> {
        let mut source = BufReader::new(File::open(&self.path)?);
        let survey = (self.format.survey)(&mut source, warnings)?;
        if survey.size != self.survey.size {
            return Err(Fault::changed());
        }
        source.rewind()?;
        let mut frames = (self.format.frames)(source, &survey, warnings)?;
        let profile = frames.profile().and_then(|icc| Profile::unless_srgb(&icc, warnings));
        Ok(DecodePass { frames, profile, advanced: 0 })
    }
}

impl PictureReader for StreamReader {
    /// Going back restarts decoding from the first frame.
    fn picture(&mut self, index: usize, warnings: &mut Warnings) -> Result<Raster, Fault> {
        let mut pass =
            self.pass.take().filter(|pass| pass.advanced <= index + 1).map_or_else(|| self.start(warnings), Ok)?;
        while pass.advanced <= index {
            pass.frames.advance(warnings)?;
            pass.advanced += 1;
        }
        let mut samples = pass.frames.samples(warnings)?;
        if let Some(profile) = &pass.profile {
            profile.convert(&mut samples, warnings);
        }
        self.pass = (self.survey.frames() > 1).then_some(pass);
        Ok(self.survey.orientation.upright(Raster { size: self.survey.size, samples }))
    }
}
