//! Where a key's art comes from.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::sync::Arc;

use super::{Pictures, Signal, SignalSettings, Stage};
use crate::cel::drawing::Drawing;
use crate::cel::error::Result;
use crate::cel::painting::Raster;
use crate::formats::svg::SvgPart;
use crate::formats::{image, model};

/// One drawing, painting, piece of footage, 3-D scene or signal, by name.
#[derive(Clone, Debug)]
pub struct Art {
    pub source: ArtSource,
    pub part: SvgPart,
    /// Whether what lies off the page is cut away.
    pub crop: bool,
    /// Whether its fills hide its own earlier lines, on the scope.
    pub hides_own: OwnHiding,
    /// The scene file and line that name it.
    pub named_at: Option<(Arc<Path>, usize)>,
    /// For a painting or footage.
    pub pictures: Option<Pictures>,
    /// For a 3-D scene or a signal.
    pub stage: Option<Stage>,
    /// For lines that are found in an image.
    pub tracing: Option<Tracing>,
}

/// How lines are found in an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tracing {
    /// Along the middle of each pen line.
    Scan,
    /// Along the chief edges of one of its pictures.
    Likeness { picture: usize, points: usize },
}

/// Where art is kept.
#[derive(Clone, Debug)]
pub enum ArtSource {
    File(Arc<Path>),
    /// An SVG file in the binary.
    BuiltIn(Arc<Path>, &'static [u8]),
    Memory(Arc<Drawing>),
    /// A folder or a name with `%04d` in it, and the images that it stands for.
    Sequence(Arc<Path>, Arc<[Arc<Path>]>),
    /// The text of an SVG file.
    Sketch(Arc<dyn Unsaved<String>>),
    /// A painting, and its size.
    Board([u32; 2], Arc<dyn Unsaved<Raster>>),
}

/// Art that is being worked on.
pub trait Unsaved<T>: std::fmt::Debug + Send + Sync {
    /// No other has it.
    fn serial(&self) -> u64;

    /// What its file would hold. It is asked for off the window's thread.
    fn contents(&self) -> T;
}

impl ArtSource {
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        let files = match self {
            Self::File(path) => std::slice::from_ref(path),
            Self::Sequence(_, files) => files,
            _ => &[],
        };
        files.iter().map(|file| &**file)
    }

    /// Of unsaved art.
    pub fn serial(&self) -> Option<u64> {
        match self {
            Self::Sketch(sketch) => Some(sketch.serial()),
            Self::Board(_, board) => Some(board.serial()),
            _ => None,
        }
    }
}

/// Whether a drawing's fills hide its own earlier lines on the scope.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum OwnHiding {
    Never,
    /// Opaque ones do, unless they overlap so much that it would be slow. This is the default for drawings that are inbetweened.
    IfQuick,
    Always,
}

impl Art {
    /// All that is visible on the page.
    pub fn new(source: ArtSource) -> Self {
        Self {
            source,
            part: SvgPart::Whole,
            crop: true,
            hides_own: OwnHiding::Never,
            named_at: None,
            pictures: None,
            stage: None,
            tracing: None,
        }
    }

    /// Whether it is lines, which can be inbetweened and opaqued.
    pub fn is_drawing(&self) -> bool {
        self.pictures.is_none() && self.stage.is_none()
    }

    pub fn signal(&self) -> Option<&Signal> {
        self.stage.as_ref()?.signal.as_ref()
    }

    /// Whether it is a model or the fountain.
    pub fn is_solid(&self) -> bool {
        self.stage.as_ref().is_some_and(|stage| stage.signal.is_none())
    }

    /// Sets its knobs, if it is a signal in a film of `fps`.
    pub fn turn(&mut self, signal_settings: SignalSettings, fps: f64) {
        self.stage.iter_mut().flat_map(|stage| &mut stage.signal).for_each(|signal| signal.turn(signal_settings, fps));
    }

    /// Takes a still image as a scan of a drawing. The error is the cause alone.
    pub fn scanned(self) -> Result<Self, &'static str> {
        match &self.pictures {
            Some(pictures) if pictures.count() > 1 => {
                Err("a scan is one picture, and this is several; give each a key")
            }
            Some(_) => Ok(Self { pictures: None, tracing: Some(Tracing::Scan), ..self }),
            None => Ok(self),
        }
    }

    /// As [`Self::new`], reading the header of an image. See [`Pictures::open`]. A model's page is `shape`.
    pub fn open(source: ArtSource, rate: Option<f64>, fps: f64, shape: [u32; 2]) -> Result<Self> {
        if matches!(&source, ArtSource::File(path) if model::is_model(path)) {
            return Ok(Self { stage: Some(Stage::new(shape, None)), ..Self::new(source) });
        }
        let files = match &source {
            ArtSource::File(path) if Signal::is_signal(path) => {
                return Ok(Self { stage: Some(Stage::of_signal(Signal::open(path, fps)?)), ..Self::new(source) });
            }
            ArtSource::File(path) if image::is_image(path) => Some([path.clone()].into()),
            ArtSource::Sequence(_, files) => Some(files.clone()),
            ArtSource::Board(size, _) => {
                return Ok(Self { pictures: Some(Pictures::unsaved(*size)), ..Self::new(source) });
            }
            _ => None,
        };
        Ok(Self { pictures: files.map(|files| Pictures::open(files, rate, fps)).transpose()?, ..Self::new(source) })
    }

    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.source.files()
    }

    /// It is the same for art that reads the same, for as long as no file changes.
    pub fn identity(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        match &self.source {
            ArtSource::Memory(drawing) if self.stage.is_none() => Arc::as_ptr(drawing).hash(&mut hasher),
            ArtSource::File(path) | ArtSource::BuiltIn(path, _) | ArtSource::Sequence(path, _) => {
                path.hash(&mut hasher)
            }
            source => source.serial().hash(&mut hasher),
        }
        let handling = self.pictures.as_ref().map(|pictures| (&pictures.indexing, pictures.is_tiled));
        (&self.part, self.crop, self.hides_own, handling, format!("{:?} {:?}", self.tracing, self.stage))
            .hash(&mut hasher);
        hasher.finish()
    }
}

/// What several drawings are to each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arrange {
    /// The keys of one plane.
    Keys,
    /// A plane each, from back to front.
    Layers,
    /// One after another, with nothing between.
    Footage,
    /// The keys of one plane, with images traced as drawings.
    Scan,
}
