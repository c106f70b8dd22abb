//! A piece of art as the scene names it: its source, its medium and the options for reading it.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::sync::Arc;

use kurbo::Rect;

use super::{Pictures, Signal, SignalSettings};
use crate::animate::solid::Fountain;
use crate::cel::drawing::{Drawing, PageMeasure, PageUnit};
use crate::cel::error::Result;
use crate::cel::painting::Raster;
use crate::formats::ArtPart;
use crate::formats::lettering::Lettering;

/// A reference to one drawing, painting, piece of footage, 3-D scene or signal, with the options for reading it.
#[derive(Clone, Debug)]
pub struct Art {
    pub source: ArtSource,
    pub part: ArtPart,
    /// Whether what lies off the page is cut away.
    pub crop: bool,
    pub hides_own: OwnHiding,
    /// The scene file and line that name this art, for error messages.
    pub named_at: Option<(Arc<Path>, usize)>,
    pub medium: Medium,
    /// How the lines are traced, if they come from an image.
    pub tracing: Option<Tracing>,
    /// The first key of the art's plane, if this is a later one that is to be read in its units.
    pub first_key: Option<Arc<FirstKey>>,
}

/// What the later keys of a plane are lined up with.
#[derive(Debug)]
pub struct FirstKey {
    pub page: PageMeasure,
    /// The first key's art if it is a scan, which may have peg holes.
    pub scan: Option<Art>,
}

/// The kind of a piece of art, with what is known before it is loaded. `host/media` makes a cel of each kind.
#[derive(Clone, Debug)]
pub enum Medium {
    /// Lines, which can be inbetweened and opaqued.
    Drawing,
    /// A painting, or footage.
    Pictures(Pictures),
    /// A 3-D model, on a page that is shaped like the frame.
    Model(Rect),
    /// The particle fountain, on a page that is shaped like the frame.
    Fountain(Rect, Fountain),
    Signal(Signal),
}

impl Medium {
    /// The page of a 3-D scene, in a frame of this size.
    pub fn page_of_frame([width, height]: [u32; 2]) -> Rect {
        Rect::new(0.0, 0.0, width.into(), height.into())
    }

    /// The art's page, or `None` for a drawing, whose page is not known until it is read.
    pub fn page(&self) -> Option<Rect> {
        match self {
            Self::Drawing => None,
            Self::Pictures(Pictures { page, .. }) | Self::Model(page) | Self::Fountain(page, _) => Some(*page),
            Self::Signal(signal) => Some(signal.page()),
        }
    }

    /// Whether the art is drawn afresh for each frame, as 3-D scenes and signals are.
    pub fn is_redrawn(&self) -> bool {
        !matches!(self, Self::Drawing | Self::Pictures(_))
    }
}

/// The method by which lines are traced from an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tracing {
    /// Traces the middle of each pen line of a scanned drawing.
    Scan,
    /// Traces the main edges of one picture of a painting or of footage, with at most `points` points.
    Likeness { picture: usize, points: usize },
}

/// Where art is kept.
#[derive(Clone, Debug)]
pub enum ArtSource {
    File(Arc<Path>),
    /// The name and bytes of an SVG file that is built into the program.
    BuiltIn(Arc<Path>, &'static [u8]),
    Memory(Arc<Drawing>),
    Text(Arc<Lettering>),
    /// A folder or a name with `%04d` in it, and the images that it stands for, in order.
    Sequence(Arc<Path>, Arc<[Arc<Path>]>),
    /// A drawing that is being edited in the studio, which gives the text of an SVG file.
    Sketch(Arc<dyn Unsaved<String>>),
    /// A painting that is being edited in the studio, with its size in pixels.
    Board([u32; 2], Arc<dyn Unsaved<Raster>>),
}

/// Art that is being edited in the studio, and so is read from memory instead of from a file.
pub trait Unsaved<T>: std::fmt::Debug + Send + Sync {
    /// A number that no other unsaved art has, by which the asset cache tells them apart.
    fn serial(&self) -> u64;

    /// What the art's file would hold if it were saved. This is called off the window's thread.
    fn contents(&self) -> T;

    /// The page that a drawing's file would state.
    fn measure(&self) -> Option<PageMeasure> {
        None
    }
}

impl ArtSource {
    /// The start of a key's `art` if it is text, and the whole of it if it is live input.
    pub const TEXT: &str = "text:";
    pub const LIVE: &str = "live:";

    /// Whether a key's `art` is one of those, and so names no file.
    pub fn is_written(name: &str) -> bool {
        name.starts_with(Self::TEXT) || name == Self::LIVE
    }

    pub fn files(&self) -> impl Iterator<Item = &Path> {
        let files = match self {
            Self::File(path) => std::slice::from_ref(path),
            Self::Sequence(_, files) => files,
            _ => &[],
        };
        files.iter().map(|file| &**file)
    }

    /// The [`Unsaved::serial`] of a sketch or a board. Other sources have none.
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
    /// Opaque fills hide lines, unless their overlaps would make it slow. This is the default for inbetweened drawings.
    IfQuick,
    Always,
}

impl Art {
    /// A drawing with the default options: all of its visible layers, cropped to the page.
    pub fn new(source: ArtSource) -> Self {
        Self {
            source,
            part: ArtPart::Whole,
            crop: true,
            hides_own: OwnHiding::Never,
            named_at: None,
            medium: Medium::Drawing,
            tracing: None,
            first_key: None,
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

    /// Whether the art is a 3-D scene: a model or the fountain.
    pub fn is_solid(&self) -> bool {
        matches!(self.medium, Medium::Model(_) | Medium::Fountain(..))
    }

    /// Applies `settings` if the art is a signal. `fps` is the film's frame rate.
    pub fn adjust_signal(&mut self, settings: SignalSettings, fps: f64) {
        if let Medium::Signal(signal) = &mut self.medium {
            signal.adjust(settings, fps);
        }
    }

    /// Treats a still image as a scanned drawing, to be traced. The error is a message that names no file or line.
    pub fn scanned(self) -> Result<Self, &'static str> {
        match self.pictures().map(Pictures::count) {
            Some(2..) => {
                Err("a scan is one picture, and this is several; give each a key, and pick a page with layer = 1")
            }
            Some(_) => Ok(Self { medium: Medium::Drawing, tracing: Some(Tracing::Scan), ..self }),
            None => Ok(self),
        }
    }

    /// Makes this a later key of a plane that starts with `first_key`. A painting changes its scale only if it is the same
    /// sheet at another resolution, since most paintings are not made for any size on paper.
    pub fn follow(&mut self, first_key: &Arc<FirstKey>) {
        match &mut self.medium {
            Medium::Drawing => self.first_key = Some(first_key.clone()),
            Medium::Pictures(pictures) => {
                let nominal = |page: PageMeasure| PageMeasure {
                    unit: page.unit.inches().map(PageUnit::Nominal).unwrap_or_default(),
                    ..page
                };
                let scale = nominal(pictures.measure()).scale_to(nominal(first_key.page));
                (pictures.page, pictures.unit) = (pictures.page.scale_from_origin(scale), pictures.unit.scaled(scale));
            }
            _ => {}
        }
    }

    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.source.files()
    }

    /// A hash of the source and the options. Art with equal hashes loads alike, for as long as no file changes.
    pub fn identity(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        match &self.source {
            ArtSource::Memory(drawing) if self.is_drawing() => Arc::as_ptr(drawing).hash(&mut hasher),
            ArtSource::File(path) | ArtSource::BuiltIn(path, _) | ArtSource::Sequence(path, _) => {
                path.hash(&mut hasher)
            }
            ArtSource::Text(lettering) => format!("{lettering:?}").hash(&mut hasher),
            source => source.serial().hash(&mut hasher),
        }
        let handling = self.pictures().map(|pictures| (&pictures.indexing, pictures.is_tiled));
        let first_key = self.first_key.as_ref().map(|first| (first.page, first.scan.as_ref().map(Self::identity)));
        (
            format!("{first_key:?} {:?}", self.pictures().map(|pictures| pictures.page)),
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

/// The way in which several pieces of art are arranged into a scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arrange {
    /// The keys of one plane.
    Keys,
    /// A plane each, from back to front.
    Layers,
    /// The keys of one plane, each held until the next, with no inbetweens.
    Footage,
    /// The keys of one plane, with images traced as drawings.
    Scan,
}
