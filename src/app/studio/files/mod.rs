//! The document's files: saving, autosaving, exporting, cleaning up, and watching for other programs' changes.

mod autosave;
pub mod cleanup;
mod export;
mod save;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use super::WindowWaker;
use super::document::{Document, Original, UndoHistory};
use crate::app::window::Watch;
use crate::cel::error::{Error, Result};
use crate::disk::{Inputs, Reader, is_art, is_scene_file};
use crate::formats::file::resolved;
use crate::formats::leftovers;
use crate::formats::version::Version;
use crate::scene::art_folder;
use autosave::Autosave;
pub use autosave::Orphan;
pub use export::Export;
pub use save::SceneHome;

/// What another program has changed.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ExternalChange {
    pub is_scene: bool,
    pub is_art: bool,
}

/// A save that another thread is writing.
struct RunningSave {
    path: PathBuf,
    document: Document,
    /// Whether `path` is not yet the scene's own file.
    is_elsewhere: bool,
    outcome: mpsc::Receiver<(SceneHome, Result<Option<PathBuf>>)>,
}

/// An open document's scene file, its autosave and its file watcher.
pub struct DocumentFiles {
    /// The scene's file. It is `None` until an untitled scene is first saved.
    pub home: Option<SceneHome>,
    /// The document as it was last opened or saved. Any other document has unsaved changes.
    pub saved: Document,
    saving: Option<RunningSave>,
    pub autosave: Autosave,
    autosaves: PathBuf,
    /// The version of each changed original that the artist has been told of.
    told: HashMap<PathBuf, Version>,
    watch: Option<Watch>,
    watched: HashSet<PathBuf>,
    changes: (mpsc::Sender<Vec<PathBuf>>, mpsc::Receiver<Vec<PathBuf>>),
    waker: WindowWaker,
}

impl DocumentFiles {
    /// Opens a scene that need not exist. Work that a studio left unsaved is brought back as a step that can be undone.
    pub fn open(
        path: Option<&Path>,
        autosaves: &Path,
        reader: Arc<Reader>,
        waker: &WindowWaker,
    ) -> Result<(Self, UndoHistory)> {
        let blank = || Document::blank(path.unwrap_or("untitled.toml".as_ref()));
        let read = || {
            let (home, saved) = match path {
                Some(path) if path.symlink_metadata().is_ok() => {
                    SceneHome::read(path).map(|(home, document)| (Some(home), document))?
                }
                _ => (path.map(SceneHome::new), blank()?),
            };
            Ok((home, UndoHistory::new(saved.clone(), reader.clone())?, saved))
        };
        let (autosave, kept) = Autosave::open(autosaves, path, true, waker.clone());
        let (mut home, mut history, saved) = match (read(), &kept) {
            // A scene file that cannot be read must not stop the unsaved work from being restored.
            (Err(_), Some((document, _))) => {
                (path.map(SceneHome::new), UndoHistory::new(document.clone(), reader)?, blank()?)
            }
            (read, _) => read?,
        };
        if let Some((document, known)) = kept {
            history.put(document)?;
            home.iter_mut().for_each(|home| home.known = known);
        }
        if let Some(path) = path {
            leftovers::clear_for(path);
            leftovers::clear(&art_folder(path), |name| is_art(name.as_ref()));
        }
        let (autosaves, changes) = (autosaves.into(), mpsc::channel());
        Ok((
            Self {
                home,
                saved,
                saving: None,
                autosave,
                autosaves,
                told: HashMap::new(),
                watch: None,
                watched: HashSet::new(),
                changes,
                waker: waker.clone(),
            },
            history,
        ))
    }

    pub fn path(&self) -> Option<&Path> {
        self.home.as_ref().map(|home| &*home.path)
    }

    /// Autosaves `document` if it has unsaved changes, and otherwise clears the autosave.
    pub fn keep(&self, document: &Document) {
        self.autosave.keep(
            (*document != self.saved).then(|| (document.clone(), self.home.as_ref().and_then(|home| home.known))),
        );
    }

    /// Starts saving to `path` on another thread. If that succeeds, `path` is the scene's file from then on.
    pub fn start_save(&mut self, document: &Document, path: &Path) {
        let own = self.home.clone().filter(|home| resolved(&home.path) == resolved(path));
        let ((done, outcome), waker) = (mpsc::channel(), self.waker.clone());
        self.saving =
            Some(RunningSave { path: path.into(), document: document.clone(), is_elsewhere: own.is_none(), outcome });
        let (document, path) = (document.clone(), path.to_owned());
        std::thread::spawn(move || {
            let mut home = own.unwrap_or_else(|| SceneHome::new(&path));
            let spare = home.save(&document);
            done.send((home, spare)).is_ok().then(|| waker.tap())
        });
    }

    pub fn is_saving(&self) -> bool {
        self.saving.is_some()
    }

    /// The path and the result of a save that has ended, after waiting for it if it `must`. See [`SceneHome::save`].
    pub fn finish_save(&mut self, must: bool) -> Option<(PathBuf, Result<Option<PathBuf>>)> {
        let ended = self.saving.as_ref()?.outcome.recv_timeout(if must { Duration::MAX } else { Duration::ZERO });
        let RunningSave { path, document, is_elsewhere, .. } =
            self.saving.take_if(|_| !matches!(ended, Err(RecvTimeoutError::Timeout)))?;
        let Ok((home, spare)) = ended else {
            return Some((path.clone(), Err(Error::output(&path, "the save stopped short"))));
        };
        if spare.is_ok() && is_elsewhere {
            self.autosave.keep(None);
            self.autosave = Autosave::open(&self.autosaves, Some(&path), false, self.waker.clone()).0;
        }
        if spare.is_ok() || !is_elsewhere {
            self.home = Some(home);
        }
        if spare.is_ok() {
            (self.saved, self.watch) = (document, None);
        }
        Some((path, spare))
    }

    /// The art in the scene's own folder that is not needed by a nearby scene, by unsaved work or by the undo history.
    pub fn unused_art(&self, history: &UndoHistory) -> Vec<PathBuf> {
        let Some(home) = &self.home else { return Vec::new() };
        let in_use = history.files().into_iter().chain(home.saved_art().cloned()).collect();
        cleanup::unused(&home.path, in_use, autosave::unsaved_texts(&self.autosaves))
    }

    /// The names of imported files that have changed since the studio copied them. Each change is reported once.
    pub fn changed_originals(&mut self, document: &Document) -> Vec<String> {
        let mut is_news = |original: &Original| {
            let path = document.path_of(&original.name)?;
            let version = Version::of(&path)?.portable();
            Some(version != original.version && self.told.insert(path, version) != Some(version))
        };
        let changed = document.originals.values().filter(|original| is_news(original) == Some(true));
        changed.map(|original| original.name.clone()).collect()
    }

    /// Watches the scene's file, every file that it uses or is missing, and the originals of art that has been edited.
    pub fn watch(&mut self, history: &UndoHistory) -> Result<()> {
        let document = history.document();
        let (gaps, originals) =
            (history.gaps().iter().map(|gap| &gap.name), document.originals.values().map(|own| &own.name));
        let others = gaps.chain(originals).filter_map(|name| document.place_of(name));
        let files: HashSet<_> = history.scene().files().map(PathBuf::from).chain(others).collect();
        if self.watch.is_none() || files != self.watched {
            let (changes, waker) = (self.changes.0.clone(), self.waker.clone());
            let inputs = Inputs::new(files.iter().map(PathBuf::as_path).chain(self.path()));
            let watch = Watch::new(&inputs, move |paths| changes.send(paths).map(|()| waker.tap()).unwrap_or_default());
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

    /// What other programs have changed since the last call.
    pub fn outside(&mut self) -> ExternalChange {
        let concerns = |path: &PathBuf| self.watch.as_ref().is_some_and(|watch| watch.concerns(path));
        let paths: Vec<_> = self.changes.1.try_iter().flatten().filter(concerns).collect();
        let is_art = |path: &PathBuf| !is_scene_file(path);
        ExternalChange {
            is_scene: !paths.is_empty() && self.home.as_ref().is_some_and(SceneHome::is_changed),
            is_art: paths.iter().any(is_art),
        }
    }
}
