//! The document's ties to the disk: its file, its autosave, and the watch for other programs' changes.

mod autosave;
mod export;
mod save;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};

use super::Bell;
use super::document::{Document, History};
use crate::error::{Error, Result};
use crate::formats::file::resolved;
use crate::scene::{Inputs, Reader, Scene};
use crate::window::Watch;
use autosave::Autosave;
pub use export::Export;
pub use save::Home;

/// What another program has changed.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Outside {
    pub is_scene: bool,
    pub is_art: bool,
}

pub struct Files {
    /// `None` until a new scene is first saved.
    pub home: Option<Home>,
    /// The document that there is no need to save.
    pub saved: Document,
    pub autosave: Autosave,
    autosaves: PathBuf,
    watch: Option<Watch>,
    watched: HashSet<PathBuf>,
    changes: (mpsc::Sender<Vec<PathBuf>>, mpsc::Receiver<Vec<PathBuf>>),
    bell: Bell,
}

impl Files {
    /// Opens a scene that need not exist. Work that a studio left unsaved is brought back as a step that can be undone.
    pub fn open(path: Option<&Path>, autosaves: &Path, reader: Arc<Reader>, bell: &Bell) -> Result<(Self, History)> {
        let (mut home, saved) = match path {
            Some(path) if path.symlink_metadata().is_ok() => {
                Home::read(path).map(|(home, document)| (Some(home), document))?
            }
            _ => (path.map(Home::new), Document::blank(path.unwrap_or("untitled.toml".as_ref()))?),
        };
        let mut history = History::new(saved.clone(), reader)?;
        let (autosave, kept) = Autosave::open(autosaves, path, true, bell.clone());
        if let Some((document, known)) = kept {
            history.put(document)?;
            home.iter_mut().for_each(|home| home.known = known);
        }
        let (autosaves, changes) = (autosaves.into(), mpsc::channel());
        Ok((
            Self {
                home,
                saved,
                autosave,
                autosaves,
                watch: None,
                watched: HashSet::new(),
                changes,
                bell: bell.clone(),
            },
            history,
        ))
    }

    pub fn path(&self) -> Option<&Path> {
        self.home.as_ref().map(|home| &*home.path)
    }

    /// Has the autosave keep `document`, if it needs keeping.
    pub fn keep(&self, document: &Document) {
        self.autosave.keep(
            (*document != self.saved).then(|| (document.clone(), self.home.as_ref().and_then(|home| home.known))),
        );
    }

    /// Saves to `path`, which is the scene's file from then on. See [`Home::save`].
    pub fn save(&mut self, document: &Document, path: &Path) -> Result<Option<PathBuf>> {
        let is_own = |home: &&mut Home| resolved(&home.path) == resolved(path);
        let spare = match self.home.as_mut().filter(is_own) {
            Some(home) => home.save(document)?,
            None => {
                let mut home = Home::new(path);
                home.save(document)?;
                self.autosave.keep(None);
                (self.home, self.autosave) =
                    (Some(home), Autosave::open(&self.autosaves, Some(path), false, self.bell.clone()).0);
                None
            }
        };
        (self.saved, self.watch) = (document.clone(), None);
        self.keep(document);
        Ok(spare)
    }

    /// Watches the scene's file and all that `scene` is made from.
    pub fn watch(&mut self, scene: &Scene) -> Result<()> {
        let files: HashSet<_> = scene.files().map(PathBuf::from).collect();
        if self.watch.is_none() || files != self.watched {
            let (changes, bell) = (self.changes.0.clone(), self.bell.clone());
            let inputs = Inputs::new(files.iter().map(PathBuf::as_path).chain(self.path()));
            let watch = Watch::new(&inputs, move |paths| changes.send(paths).map(|()| bell.tap()).unwrap_or_default());
            (self.watch, self.watched) =
                (
                    Some(watch.map_err(|cause| {
                        Error::Device(format!("other programs' saves will not be noticed: {cause}"))
                    })?),
                    files,
                );
        }
        Ok(())
    }

    /// Since this was last asked.
    pub fn outside(&mut self) -> Outside {
        let concerns = |path: &PathBuf| self.watch.as_ref().is_some_and(|watch| watch.concerns(path));
        let paths: Vec<_> = self.changes.1.try_iter().flatten().filter(concerns).collect();
        let is_art = |path: &PathBuf| !Inputs::is_scene_file(path);
        Outside {
            is_scene: !paths.is_empty() && self.home.as_ref().is_some_and(Home::is_changed),
            is_art: paths.iter().any(is_art),
        }
    }
}
