//! Detects a file that changes while a film is being made, so that the film never mixes two versions of it.
//!
//! Art is read as it is needed, so a file may be saved again between the start of a film and the frame that first shows
//! it. Checking every file before every frame would cost frames times files. Instead each file's version is noted when
//! it is first named, and is checked again only after the file has been read.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::cel::error::{Error, Result};
use crate::formats::version::Version;

/// A record of the version that each file had when it was first seen.
#[derive(Default)]
pub struct Versions(Mutex<VersionRecord>);

#[derive(Default)]
struct VersionRecord {
    first_seen: HashMap<PathBuf, Option<Version>>,
    /// The files that have been read since they were last checked.
    unchecked: HashSet<PathBuf>,
}

impl VersionRecord {
    fn check(&self, path: &Path) -> Result<()> {
        if self.first_seen.get(path).is_none_or(|first| *first == Version::of(path)) {
            return Ok(());
        }
        Err(Error::input(
            path,
            "this file changed while the film was being made, so the film was stopped; start it again",
        ))
    }
}

impl Versions {
    fn record(&self) -> MutexGuard<'_, VersionRecord> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Notes the version of a file, unless that has been done before.
    pub fn note(&self, path: &Path) {
        self.record().first_seen.entry(path.into()).or_insert_with(|| Version::of(path));
    }

    /// Runs `read`, which reads the file at `path`. The next [`Self::check_read`] then looks at that file.
    pub fn reading<T>(&self, path: &Path, read: impl FnOnce() -> T) -> T {
        self.note(path);
        let outcome = read();
        self.record().unchecked.insert(path.into());
        outcome
    }

    /// Fails if a file that was read since the last call, or one of `streamed`, is not as it was first seen.
    pub fn check_read<'a>(&self, streamed: impl IntoIterator<Item = &'a Path>) -> Result<()> {
        let mut record = self.record();
        let unchecked = std::mem::take(&mut record.unchecked);
        unchecked.iter().try_for_each(|path| record.check(path))?;
        streamed.into_iter().try_for_each(|path| record.check(path))
    }

    /// Fails if any file is not as it was first seen.
    pub fn check_all(&self) -> Result<()> {
        let record = self.record();
        record.first_seen.keys().try_for_each(|path| record.check(path))
    }
}
