//! Where a key's art comes from, and reading it.

use std::collections::{HashSet, VecDeque};
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::Pictures;
use crate::drawing::Drawing;
use crate::error::{Error, Report, Result};
use crate::formats::file;
use crate::formats::image::{self, Footage};
use crate::formats::svg::{self, Part, Sheet};
use crate::limits;
use crate::painting::Raster;

/// One drawing, painting or piece of footage, by name.
#[derive(Clone, Debug)]
pub struct Art {
    pub source: Source,
    pub part: Part,
    /// Whether what lies off the page is cut away.
    pub crop: bool,
    /// The scene file and line that name it.
    pub named_at: Option<(Arc<Path>, usize)>,
    /// A drawing has none.
    pub pictures: Option<Pictures>,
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
}

impl Art {
    /// All that is visible on the page.
    pub fn new(source: Source) -> Self {
        Self { source, part: Part::Whole, crop: true, named_at: None, pictures: None }
    }

    /// As [`Self::new`], reading the header of an image. See [`Pictures::open`].
    pub fn open(source: Source, rate: Option<f64>, fps: f64) -> Result<Self> {
        let files = match &source {
            Source::File(path) if image::is_image(path) => Some([path.clone()].into()),
            Source::Sequence(_, files) => Some(files.clone()),
            _ => None,
        };
        Ok(Self { pictures: files.map(|files| Pictures::open(files, rate, fps)).transpose()?, ..Self::new(source) })
    }

    pub fn files(&self) -> impl Iterator<Item = &Path> {
        let files = match &self.source {
            Source::File(path) => std::slice::from_ref(path),
            Source::Sequence(_, files) => files,
            Source::BuiltIn(..) | Source::Memory(_) => &[],
        };
        files.iter().map(|file| &**file)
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
    warned: Mutex<HashSet<Report>>,
    warn: Box<dyn Fn(&Report) + Send + Sync>,
}

impl Reader {
    pub fn new(warn: impl Fn(&Report) + Send + Sync + 'static) -> Self {
        Self {
            sheets: Recent(Mutex::default()),
            reels: Recent(Mutex::default()),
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
        let pictures = art.pictures.as_ref().ok_or_else(|| Error::Device("a drawing has no pixels".into()))?;
        let (path, frame) = pictures.place(picture);
        let is_animated = pictures.count() > pictures.files.len();
        let slot = if is_animated { self.reels.slot(path, REELS_KEPT) } else { Arc::default() };
        let mut open = slot.lock().unwrap_or_else(PoisonError::into_inner);
        let mut footage = open.take().map_or_else(|| Footage::open(path), Ok)?;
        let raster = footage.frame(frame)?;
        footage.warnings().iter().for_each(|cause| self.warn(Report::new(path, None, cause)));
        *open = Some(footage);
        Ok(raster)
    }

    /// Reads all of a piece of art, only to find what is wrong with it.
    pub fn check(&self, art: &Art) -> Result<()> {
        match &art.pictures {
            Some(pictures) => (0..pictures.count()).try_for_each(|picture| self.raster(art, picture).map(drop)),
            None => self.drawing(art).map(drop),
        }
    }

    /// Blocks while it reads and parses. A painting has only its page.
    pub fn drawing(&self, art: &Art) -> Result<Arc<Drawing>> {
        if let Some(pictures) = &art.pictures {
            return Ok(Drawing::new(pictures.page, Vec::new()).into());
        }
        let (path, built_in) = match &art.source {
            Source::Memory(drawing) => return Ok(drawing.clone()),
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
