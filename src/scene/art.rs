//! Where a key's art comes from, and reading it.

use std::collections::{HashSet, VecDeque};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::{Knobs, Pictures, Signal, Stage};
use crate::drawing::Drawing;
use crate::error::{Error, Report, Result};
use crate::formats::image::{self, Footage};
use crate::formats::svg::{self, Part, Sheet};
use crate::formats::{file, kept, model};
use crate::limits;
use crate::painting::Raster;
use crate::solid::Maquette;
use crate::trace;

/// One drawing, painting, piece of footage, 3-D scene or signal, by name.
#[derive(Clone, Debug)]
pub struct Art {
    pub source: Source,
    pub part: Part,
    /// Whether what lies off the page is cut away.
    pub crop: bool,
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
pub enum Source {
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

impl Source {
    /// Of unsaved art.
    pub fn serial(&self) -> Option<u64> {
        match self {
            Self::Sketch(sketch) => Some(sketch.serial()),
            Self::Board(_, board) => Some(board.serial()),
            _ => None,
        }
    }
}

impl Art {
    /// All that is visible on the page.
    pub fn new(source: Source) -> Self {
        Self { source, part: Part::Whole, crop: true, named_at: None, pictures: None, stage: None, tracing: None }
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
    pub fn turn(&mut self, knobs: Knobs, fps: f64) {
        self.stage.iter_mut().flat_map(|stage| &mut stage.signal).for_each(|signal| signal.turn(knobs, fps));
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
    pub fn open(source: Source, rate: Option<f64>, fps: f64, shape: [u32; 2]) -> Result<Self> {
        if matches!(&source, Source::File(path) if model::is_model(path)) {
            return Ok(Self { stage: Some(Stage::new(shape, None)), ..Self::new(source) });
        }
        let files = match &source {
            Source::File(path) if Signal::is_signal(path) => {
                return Ok(Self { stage: Some(Stage::of_signal(Signal::open(path, fps)?)), ..Self::new(source) });
            }
            Source::File(path) if image::is_image(path) => Some([path.clone()].into()),
            Source::Sequence(_, files) => Some(files.clone()),
            Source::Board(size, _) => {
                return Ok(Self { pictures: Some(Pictures::unsaved(*size)), ..Self::new(source) });
            }
            _ => None,
        };
        Ok(Self { pictures: files.map(|files| Pictures::open(files, rate, fps)).transpose()?, ..Self::new(source) })
    }

    pub fn files(&self) -> impl Iterator<Item = &Path> {
        let files = match &self.source {
            Source::File(path) => std::slice::from_ref(path),
            Source::Sequence(_, files) => files,
            _ => &[],
        };
        files.iter().map(|file| &**file)
    }

    /// It is the same for art that reads the same, for as long as no file changes.
    pub fn identity(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        match &self.source {
            Source::Memory(drawing) if self.stage.is_none() => Arc::as_ptr(drawing).hash(&mut hasher),
            Source::File(path) | Source::BuiltIn(path, _) | Source::Sequence(path, _) => path.hash(&mut hasher),
            source => source.serial().hash(&mut hasher),
        }
        let handling = self.pictures.as_ref().map(|pictures| (&pictures.indexing, pictures.is_tiled));
        (&self.part, self.crop, handling, format!("{:?} {:?}", self.tracing, self.stage)).hash(&mut hasher);
        hasher.finish()
    }
}

/// What was made of the last few files. Each is made once, by whoever asks first.
struct Recent<T>(Mutex<VecDeque<(Arc<Path>, Arc<T>)>>);

impl<T: Default> Recent<T> {
    fn slot(&self, path: &Arc<Path>, files_kept: usize) -> Arc<T> {
        let mut recent = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let known = recent.iter().position(|(known, _)| known == path).and_then(|index| recent.remove(index));
        let (path, slot) = known.unwrap_or_else(|| (path.clone(), Arc::default()));
        recent.push_front((path, slot.clone()));
        recent.truncate(files_kept);
        slot
    }
}

/// Reads art, from any number of threads. Each warning is passed on once.
pub struct Reader {
    /// The last files parsed, since the layers of one file are asked for one after another.
    sheets: Recent<OnceLock<Result<Arc<Sheet>>>>,
    /// Animated files, each where it last stopped.
    reels: Recent<Mutex<Option<Footage>>>,
    models: Recent<OnceLock<Result<Arc<Maquette>>>>,
    warned: Mutex<HashSet<Report>>,
    warn: Box<dyn Fn(&Report) + Send + Sync>,
}

impl Reader {
    pub fn new(warn: impl Fn(&Report) + Send + Sync + 'static) -> Self {
        Self {
            sheets: Recent(Mutex::default()),
            reels: Recent(Mutex::default()),
            models: Recent(Mutex::default()),
            warned: Mutex::default(),
            warn: Box::new(warn),
        }
    }

    pub fn warn(&self, warning: Report) {
        if self.warned.lock().unwrap_or_else(PoisonError::into_inner).insert(warning.clone()) {
            (self.warn)(&warning);
        }
    }

    pub(super) fn sheet(&self, path: &Arc<Path>, built_in: Option<&[u8]>) -> Result<Arc<Sheet>> {
        const FILES_KEPT: usize = 2;
        self.sheets.slot(path, FILES_KEPT).get_or_init(|| self.parse(path, built_in, None)).clone()
    }

    fn parse(&self, path: &Path, built_in: Option<&[u8]>, reveal: Option<&str>) -> Result<Arc<Sheet>> {
        let sheet = match built_in {
            Some(bytes) => svg::read(path, bytes, reveal),
            None => svg::read(path, &file::read(path, limits::SVG_BYTES)?, reveal),
        }?;
        sheet.warnings.iter().for_each(|warning| self.warn(warning.clone()));
        Ok(Arc::new(sheet))
    }

    /// One of a painting's pictures. Blocks while it reads and decodes.
    pub fn raster(&self, art: &Art, picture: usize) -> Result<Raster> {
        const REELS_KEPT: usize = 16;
        let ((path, frame), is_animated) = match (&art.pictures, &art.source) {
            (_, Source::Board(_, board)) => return Ok(board.contents()),
            (Some(pictures), _) => (pictures.place(picture), pictures.count() > pictures.files.len()),
            (None, Source::File(path)) => ((path, 0), false),
            _ => return Err(Error::Device("this art has no pixels".into())),
        };
        let slot = if is_animated { self.reels.slot(path, REELS_KEPT) } else { Arc::default() };
        let mut open = slot.lock().unwrap_or_else(PoisonError::into_inner);
        let mut footage = open.take().map_or_else(|| Footage::open(path), Ok)?;
        let raster = footage.frame(frame)?;
        footage.warnings().iter().for_each(|cause| self.warn(Report::new(path, None, cause)));
        *open = Some(footage);
        Ok(raster)
    }

    /// Blocks while it reads.
    pub fn model(&self, art: &Art) -> Result<Arc<Maquette>> {
        const MODELS_KEPT: usize = 2;
        let Source::File(path) = &art.source else { return Err(Error::Device("this art is no model".into())) };
        let read = || {
            let model::Read { model, warnings, .. } = model::read(path)?;
            warnings.into_iter().for_each(|cause| self.warn(Report::new(path, None, cause)));
            Ok(Maquette::new(model).into())
        };
        self.models.slot(path, MODELS_KEPT).get_or_init(read).clone()
    }

    /// The lines in an image, from the cache if they are there.
    fn traced(&self, art: &Art, tracing: Tracing) -> Result<Drawing> {
        let picture = if let Tracing::Likeness { picture, .. } = tracing { picture } else { 0 };
        let path = art.files().nth(picture).or(art.files().next());
        let make = || {
            let raster = self.raster(art, picture)?;
            Ok(if let Tracing::Likeness { points, .. } = tracing {
                trace::likeness(raster, points)
            } else {
                trace::scan(raster)
            })
        };
        let mut drawing = path.map_or_else(make, |path| kept::drawing(path, &format!("{tracing:?}"), make))?;
        match &art.pictures {
            // Its pixels may not be square, nor it the size of the first of its sequence.
            Some(Pictures { page, .. }) => {
                let fit = kurbo::Affine::scale_non_uniform(
                    page.width() / drawing.page.width(),
                    page.height() / drawing.page.height(),
                );
                drawing.strokes.iter_mut().for_each(|stroke| stroke.curve.apply_affine(fit));
                drawing.page = *page;
            }
            None if drawing.strokes.is_empty() => {
                self.warn(Report::new(path.unwrap_or("a painting".as_ref()), None, "no lines were found in it"))
            }
            None => {}
        }
        Ok(drawing)
    }

    /// Reads all of a piece of art, only to find what is wrong with it.
    pub fn check(&self, art: &Art) -> Result<()> {
        match &art.pictures {
            Some(pictures) => (0..pictures.count()).try_for_each(|picture| self.raster(art, picture).map(drop)),
            None if art.stage.as_ref().is_some_and(Stage::is_model) => self.model(art).map(drop),
            None if let Some(Signal { feed: super::Feed::Sound(recording), .. }) = art.signal() => {
                self.drawing(art).and(recording.check())
            }
            None => self.drawing(art).map(drop),
        }
    }

    /// Blocks while it reads and parses. Other art has only its page.
    pub fn drawing(&self, art: &Art) -> Result<Arc<Drawing>> {
        art.signal().and_then(Signal::warning).into_iter().for_each(|warning| self.warn(warning));
        if let Some(tracing) = art.tracing {
            return self.traced(art, tracing).map(Arc::new);
        }
        if let Some(page) =
            art.pictures.as_ref().map(|pictures| pictures.page).or(art.stage.as_ref().map(|stage| stage.page))
        {
            return Ok(Drawing::new(page, Vec::new()).into());
        }
        let (path, built_in) = match &art.source {
            Source::Memory(drawing) => return Ok(drawing.clone()),
            Source::Board(..) => return Err(Error::Device("this art has no lines".into())),
            Source::Sketch(sketch) => {
                let name = Path::new("a drawing");
                let drawing = svg::read(name, sketch.contents().as_bytes(), None)?.drawing(&art.part, art.crop);
                return drawing.map(Arc::new).map_err(|cause| Error::input(name, cause));
            }
            Source::File(path) | Source::Sequence(path, _) => (path, None),
            Source::BuiltIn(path, bytes) => (path, Some(*bytes)),
        };
        let mut sheet = self.sheet(path, built_in)?;
        if let Part::Layer(name) = &art.part
            && sheet.hides(name)
        {
            sheet = self.parse(path, built_in, Some(name))?;
        }
        let drawing = sheet.drawing(&art.part, art.crop).map_err(|cause| match &art.named_at {
            Some((scene, line)) => Error::input_at(scene, *line, format!("in {}, {cause}", path.display())),
            None => Error::input(path, cause),
        })?;
        if drawing.strokes.is_empty() && art.part == Part::Whole {
            self.warn(Report::new(path, None, "there are no lines on its page"));
        }
        Ok(Arc::new(drawing))
    }
}
