//! Noticing when a film's files are saved.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use notify_debouncer_full::notify::{RecommendedWatcher, RecursiveMode};
use notify_debouncer_full::{DebounceEventResult, Debouncer, RecommendedCache, new_debouncer};

use super::needs;
use crate::disk::{Inputs, is_art};

/// How long to wait before reporting a change, so that an editor can finish writing.
const QUIET: Duration = Duration::from_millis(120);

/// A watcher that reports changes to a film's files. It watches folders rather than files, since editors save by
/// renaming. For a missing folder, it watches the nearest one above. Folders come and go, so each load makes a new one.
pub struct Watch {
    _debouncer: Debouncer<RecommendedWatcher, RecommendedCache>,
    /// The files, and the links and folders on the way to them.
    paths: HashSet<PathBuf>,
    /// Folders given as inputs, in which any drawing counts.
    folders: HashSet<PathBuf>,
}

impl Watch {
    /// Starts watching. This looks up every file on the disk, so call it off the window's thread.
    pub fn new(inputs: &Inputs, tell: impl Fn(Vec<PathBuf>) + Send + 'static) -> Result<Self, String> {
        let files: HashSet<_> = needs::named(inputs).iter().flat_map(|path| needs::route(path)).collect();
        let folders: HashSet<_> =
            inputs.paths.iter().filter(|path| !path.is_file()).filter_map(|path| needs::route(path).pop()).collect();
        let on_events = move |events: DebounceEventResult| {
            // Ignore accesses, since the program's own reads cause them.
            let changes = events.into_iter().flatten().filter(|event| !event.kind.is_access());
            let saved: Vec<_> = changes.flat_map(|event| event.event.paths).collect();
            if !saved.is_empty() {
                tell(saved);
            }
        };
        let mut debouncer = new_debouncer(QUIET, Some(QUIET), on_events).map_err(|error| error.to_string())?;
        let parents: HashSet<_> =
            files.iter().filter_map(|file| file.parent()).chain(folders.iter().map(PathBuf::as_path)).collect();
        let mut watched = HashSet::new();
        for parent in parents {
            // A folder may be created just before its parent is watched, so look again after adding each watch.
            while let Some(folder) = parent.ancestors().find(|path| path.is_dir()).filter(|path| watched.insert(*path))
            {
                match debouncer.watch(folder, RecursiveMode::NonRecursive) {
                    Err(error) if folder.is_dir() => return Err(error.to_string()),
                    _ => {}
                }
            }
        }
        let paths = files.iter().flat_map(|file| file.ancestors()).map(PathBuf::from).collect();
        Ok(Self { _debouncer: debouncer, paths, folders })
    }

    pub fn concerns(&self, path: &Path) -> bool {
        self.paths.contains(path) || is_art(path) && path.parent().is_some_and(|folder| self.folders.contains(folder))
    }
}
