//! Reading still and animated images: PNG, JPEG, WebP, GIF and ILBM.
//!
//! Each format's module gives an [`ImageInfo`], for which no pixels are decoded, and [`Frames`], which streams from the
//! file. Orientation and colour profiles are applied here, in the same way for every format. The `image` crate's
//! readers are not used, because they expand palettes and do not report a damaged JPEG.

mod canvas;
mod fault;
mod gif;
mod ilbm;
mod jpeg;
mod kind;
mod orientation;
mod pixels;
mod png;
mod profile;
mod stream;
mod survey;
mod webp;

use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};

use super::file;
use crate::cel::error::{Error, Result};
use crate::cel::limits::IMAGE_BYTES;
use crate::cel::painting::Raster;
use fault::{Fault, Warnings};
use kind::ImageKind;
use profile::Profile;
use stream::{Frames, ImageStream};
use survey::ImageInfo;

/// Whether the path has an image's extension. The format itself is recognised from the file's bytes.
pub fn is_image(path: &Path) -> bool {
    const EXTENSIONS: [&str; 12] =
        ["png", "apng", "jpg", "jpeg", "jpe", "jfif", "webp", "gif", "iff", "ilbm", "lbm", "bbm"];
    EXTENSIONS.contains(&file::extension(path).as_str())
}

/// The size and timing of an image, which are known without decoding its pixels.
#[derive(Clone, Debug, PartialEq)]
pub struct ImageHeader {
    /// The width and height after the EXIF orientation is applied.
    pub size: [u32; 2],
    /// A pixel's width over its height.
    pub pixel_aspect: f64,
    /// How long each frame is shown, always above zero. This is empty for a still image.
    pub delays_seconds: Vec<f64>,
}

/// Reads an image's header, and refuses one that is past the limits.
pub fn header(path: &Path) -> Result<ImageHeader> {
    let Footage { survey, .. } = Footage::open(path)?;
    Ok(ImageHeader {
        size: survey.orientation.size(survey.size),
        pixel_aspect: survey.pixel_aspect,
        delays_seconds: if survey.frames() > 1 { survey.delays_seconds } else { Vec::new() },
    })
}

/// A reader of an image's frames. It holds pixels and an open file only while an animation is being read.
pub struct Footage {
    path: PathBuf,
    survey: ImageInfo,
    run: Option<DecodePass>,
    warnings: Warnings,
}

/// The state of one pass through the file's frames.
struct DecodePass {
    frames: Box<dyn Frames>,
    profile: Option<Profile>,
    advanced: usize,
}

impl Footage {
    pub fn open(path: &Path) -> Result<Self> {
        let mut warnings = Warnings::default();
        let (.., survey) = surveyed(path, &mut warnings).map_err(|fault| Error::input(path, fault))?;
        Ok(Self { path: path.into(), survey, run: None, warnings })
    }

    /// Decodes the whole picture at a frame, counted from 0. Going back restarts decoding from the first frame.
    pub fn frame(&mut self, index: usize) -> Result<Raster> {
        self.decode(index).map_err(|fault| Error::input(&self.path, fault))
    }

    /// The warnings so far, without repeats. Reading a frame can add to them.
    pub fn warnings(&self) -> &[String] {
        self.warnings.all()
    }

    fn decode(&mut self, index: usize) -> Result<Raster, Fault> {
        let count = self.survey.frames();
        if index >= count {
            return Err(Fault::new(format!("there is no frame {index}: the image's last is {}", count - 1)));
        }
        let mut run = match self.run.take().filter(|run| run.advanced <= index + 1) {
            Some(run) => run,
            None => self.start()?,
        };
        while run.advanced <= index {
            run.frames.advance(&mut self.warnings)?;
            run.advanced += 1;
        }
        let mut samples = run.frames.samples(&mut self.warnings)?;
        if let Some(profile) = &run.profile {
            profile.convert(&mut samples, &mut self.warnings);
        }
        self.run = (count > 1).then_some(run);
        Ok(self.survey.orientation.upright(Raster { size: self.survey.size, samples }))
    }

    fn start(&mut self) -> Result<DecodePass, Fault> {
        let (kind, source, survey) = surveyed(&self.path, &mut self.warnings)?;
        if survey.size != self.survey.size {
            return Err(Fault::changed());
        }
        let mut frames = kind.frames(source, &survey, &mut self.warnings)?;
        let profile = frames.profile().and_then(|icc| Profile::unless_srgb(&icc, &mut self.warnings));
        Ok(DecodePass { frames, profile, advanced: 0 })
    }
}

fn surveyed(path: &Path, warnings: &mut Warnings) -> Result<(ImageKind, ImageStream, ImageInfo), Fault> {
    let file = File::open(path)?;
    if file.metadata()?.len() > IMAGE_BYTES as u64 {
        return Err(Fault::new(format!("the file is larger than the limit of {} MiB", IMAGE_BYTES >> 20)));
    }
    let mut source = BufReader::new(file);
    let kind = ImageKind::of(&mut source)?;
    let survey = kind.survey(&mut source, warnings)?;
    Ok((kind, source, survey))
}
