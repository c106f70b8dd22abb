//! Telling whether a file has changed, without reading it.

use std::path::Path;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

/// A file's size, modification time and inode. Writing to the file, or renaming another over it, changes its version.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Version {
    bytes: u64,
    /// Nanoseconds since 1970, or 0 for anything earlier.
    modified: u64,
    /// The inode is left out of a stored version, since a folder that is copied or mounted again gets new inodes.
    #[serde(skip)]
    inode: u64,
}

impl Version {
    /// The current version of the file at `path`, or `None` if there is no plain file there.
    pub fn of(path: &Path) -> Option<Self> {
        let metadata = path.metadata().ok().filter(std::fs::Metadata::is_file)?;
        let modified = metadata.modified().ok().and_then(|time| time.duration_since(SystemTime::UNIX_EPOCH).ok());
        #[cfg(unix)]
        let inode = std::os::unix::fs::MetadataExt::ino(&metadata);
        #[cfg(not(unix))]
        let inode = 0;
        Some(Self { bytes: metadata.len(), modified: modified.unwrap_or_default().as_nanos() as u64, inode })
    }

    /// The same version as it would be after being stored and read back.
    pub fn portable(self) -> Self {
        Self { inode: 0, ..self }
    }
}
