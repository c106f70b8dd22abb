//! Where a key's art comes from.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::sync::Arc;

use kurbo::Rect;

use super::{Pictures, Signal, SignalSettings};
use crate::animate::solid::Fountain;
use crate::cel::drawing::Drawing;
use crate::cel::error::Result;
use crate::cel::painting::Raster;
use crate::formats::svg::SvgPart;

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
    pub medium: Medium,
    /// For lines that are found in an image.
    pub tracing: Option<Tracing>,
}

/// What kind of thing a piece of art is, with what is known of it before it is read. `host/media` makes a cel of each kind.
#[derive(Clone, Debug)]
pub enum Medium {
    /// Lines, which can be inbetweened and opaqued.
    Drawing,
    /// A painting, or footage.
    Pictures(Pictures),
    /// A 3-D model, on a page that is shaped like the frame.
    Model(Rect),
    /// The fountain, on such a page.
    Fountain(Rect, Fountain),
    Signal(Signal),
}

impl Medium {
    /// The page of a 3-D scene, in a frame of this size.
    pub fn page_of_frame([width, height]: [u32; 2]) -> Rect {
        Rect::new(0.0, 0.0, width.into(), height.into())
    }

    /// A drawing's page is not known until it is read.
    pub fn page(&self) -> Option<Rect> {
        match self {
            Self::Drawing => None,
            Self::Pictures(Pictures { page, .. }) | Self::Model(page) | Self::Fountain(page, _) => Some(*page),
            Self::Signal(signal) => Some(signal.page()),
        }
    }

    /// Whether it is drawn afresh for each frame.
    pub fn is_redrawn(&self) -> bool {
        !matches!(self, Self::Drawing | Self::Pictures(_))
    }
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
            medium: Medium::Drawing,
            tracing: None,
        }
    }

    /// Art that has no file, such as the fountain or live input.
    pub fn generated(medium: Medium) -> Self {
        let blank = Drawing::new(medium.page().unwrap_or_default(), Vec::new());
        Self { medium, ..Self::new(ArtSource::Memory(blank.into())) }
    }

    pub fn is_drawing(&self) -> bool {
        matches!(self.medium, Medium::Drawing)
    }

    pub fn pictures(&self) -> Option<&Pictures> {
        if let Medium::Pictures(pictures) = &self.medium { Some(pictures) } else { None }
    }

    pub fn signal(&self) -> Option<&Signal> {
        if let Medium::Signal(signal) = &self.medium { Some(signal) } else { None }
    }

    pub fn is_model(&self) -> bool {
        matches!(self.medium, Medium::Model(_))
    }

    /// Whether it is a model or the fountain.
    pub fn is_solid(&self) -> bool {
        matches!(self.medium, Medium::Model(_) | Medium::Fountain(..))
    }

    /// Changes its settings, if it is a signal in a film of `fps`.
    pub fn adjust_signal(&mut self, settings: SignalSettings, fps: f64) {
        if let Medium::Signal(signal) = &mut self.medium {
            signal.adjust(settings, fps);
        }
    }

    /// Takes a still image as a scan of a drawing. The error is the cause alone.
    pub fn scanned(self) -> Result<Self, &'static str> {
        match self.pictures().map(Pictures::count) {
            Some(2..) => Err("a scan is one picture, and this is several; give each a key"),
            Some(_) => Ok(Self { medium: Medium::Drawing, tracing: Some(Tracing::Scan), ..self }),
            None => Ok(self),
        }
    }

    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.source.files()
    }

    /// It is the same for art that reads the same, for as long as no file changes.
    pub fn identity(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        match &self.source {
            ArtSource::Memory(drawing) if self.is_drawing() => Arc::as_ptr(drawing).hash(&mut hasher),
            ArtSource::File(path) | ArtSource::BuiltIn(path, _) | ArtSource::Sequence(path, _) => {
                path.hash(&mut hasher)
            }
            source => source.serial().hash(&mut hasher),
        }
        let handling = self.pictures().map(|pictures| (&pictures.indexing, pictures.is_tiled));
        (
            &self.part,
            self.crop,
            self.hides_own,
            handling,
            format!("{:?} {:?}", self.tracing, self.medium.is_redrawn().then_some(&self.medium)),
        )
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
