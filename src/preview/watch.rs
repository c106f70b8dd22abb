//! Noticing when a film's files are saved.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use notify_debouncer_full::notify::{RecommendedWatcher, RecursiveMode};
use notify_debouncer_full::{DebounceEventResult, Debouncer, RecommendedCache, new_debouncer};

use super::{News, Tell};
use crate::scene::{Inputs, Scene};

/// Long enough for an editor to finish writing.
const QUIET: Duration = Duration::from_millis(120);

/// Watches folders rather than files, since editors save by renaming.
pub struct Watch {
    _debouncer: Debouncer<RecommendedWatcher, RecommendedCache>,
    files: HashSet<PathBuf>,
    /// Folders given as inputs, in which any drawing counts.
    folders: HashSet<PathBuf>,
}

impl Watch {
    /// It touches every file, so it is made off the window's thread.
    pub fn new(inputs: &Inputs, scene: &Scene, tell: Tell) -> Result<Self, String> {
        let real = |path: &Path| path.canonicalize().ok();
        let files: HashSet<_> = scene.files().filter_map(real).collect();
        let folders: HashSet<_> =
            inputs.paths.iter().filter(|path| path.is_dir()).filter_map(|path| real(path)).collect();
        let on_events = move |events: DebounceEventResult| {
            // Our own reading is an event too.
            let changes = events.into_iter().flatten().filter(|event| !event.kind.is_access());
            let saved: Vec<_> = changes.flat_map(|event| event.event.paths).collect();
            if !saved.is_empty() {
                tell(News::Saved(saved));
            }
        };
        let mut debouncer = new_debouncer(QUIET, Some(QUIET), on_events).map_err(|error| error.to_string())?;
        let parents: HashSet<_> =
            files.iter().filter_map(|file| file.parent()).chain(folders.iter().map(PathBuf::as_path)).collect();
        for folder in parents {
            debouncer.watch(folder, RecursiveMode::NonRecursive).map_err(|error| error.to_string())?;
        }
        Ok(Self { _debouncer: debouncer, files, folders })
    }

    pub fn concerns(&self, path: &Path) -> bool {
        self.files.contains(path)
            || Inputs::is_drawing(path) && path.parent().is_some_and(|folder| self.folders.contains(folder))
    }
}
