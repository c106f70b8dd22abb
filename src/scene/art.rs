//! Where a key's drawing comes from, and reading it.

use std::collections::{HashSet, VecDeque};
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use crate::drawing::Drawing;
use crate::error::{Error, Report, Result};
use crate::formats::file;
use crate::formats::svg::{self, Part, Sheet};
use crate::limits;

/// One drawing, by name.
#[derive(Clone, Debug)]
pub struct Art {
    pub source: Source,
    pub part: Part,
    /// Whether what lies off the page is cut away.
    pub crop: bool,
    /// The scene file and line that name it.
    pub named_at: Option<(Arc<Path>, usize)>,
}

/// Where a drawing is kept.
#[derive(Clone, Debug)]
pub enum Source {
    File(Arc<Path>),
    /// An SVG file in the binary.
    BuiltIn(Arc<Path>, &'static [u8]),
    Memory(Arc<Drawing>),
}

impl Art {
    /// All that is visible on the page.
    pub fn new(source: Source) -> Self {
        Self { source, part: Part::Whole, crop: true, named_at: None }
    }

    pub fn file(&self) -> Option<&Path> {
        match &self.source {
            Source::File(path) => Some(path),
            Source::BuiltIn(..) | Source::Memory(_) => None,
        }
    }
}

type SharedSheet = Arc<OnceLock<Result<Arc<Sheet>>>>;

/// Reads art, from any number of threads. Each warning is passed on once.
pub struct Reader {
    /// The last files parsed, since the layers of one file are asked for one after another.
    recent: Mutex<VecDeque<(Arc<Path>, SharedSheet)>>,
    warned: Mutex<HashSet<Report>>,
    warn: Box<dyn Fn(&Report) + Send + Sync>,
}

impl Reader {
    pub fn new(warn: impl Fn(&Report) + Send + Sync + 'static) -> Self {
        Self { recent: Mutex::default(), warned: Mutex::default(), warn: Box::new(warn) }
    }

    pub fn warn(&self, warning: Report) {
        if self.warned.lock().unwrap_or_else(PoisonError::into_inner).insert(warning.clone()) {
            (self.warn)(&warning);
        }
    }

    pub(super) fn sheet(&self, path: &Arc<Path>, built_in: Option<&[u8]>) -> Result<Arc<Sheet>> {
        const FILES_KEPT: usize = 2;
        let shared = {
            let mut recent = self.recent.lock().unwrap_or_else(PoisonError::into_inner);
            let known = recent.iter().find(|(known, _)| known == path).map(|(_, shared)| shared.clone());
            known.unwrap_or_else(|| {
                let shared = SharedSheet::default();
                recent.push_front((path.clone(), shared.clone()));
                recent.truncate(FILES_KEPT);
                shared
            })
        };
        shared.get_or_init(|| self.parse(path, built_in, None)).clone()
    }

    fn parse(&self, path: &Path, built_in: Option<&[u8]>, reveal: Option<&str>) -> Result<Arc<Sheet>> {
        let sheet = match built_in {
            Some(bytes) => svg::read(path, bytes, reveal),
            None => svg::read(path, &file::read(path, limits::SVG_BYTES)?, reveal),
        }?;
        sheet.warnings.iter().for_each(|warning| self.warn(warning.clone()));
        Ok(Arc::new(sheet))
    }

    /// Blocks while it reads and parses.
    pub fn drawing(&self, art: &Art) -> Result<Arc<Drawing>> {
        let (path, built_in) = match &art.source {
            Source::Memory(drawing) => return Ok(drawing.clone()),
            Source::File(path) => (path, None),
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
