//! Results that are slow to work out, kept in the user's cache folder from one run to the next.
//!
//! An entry is named by a hash of all that went into it, so a stale one is never found. It begins with a hash of its own
//! contents, so one that is damaged or half written is made again. A store that cannot be read or written costs only time.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::formats::file;

/// One folder of the cache, which holds one kind of result.
pub struct Store {
    name: &'static str,
    /// The oldest entries are deleted once the folder has more bytes than this.
    max_bytes: u64,
    /// The bytes that this process has written to the folder.
    written: AtomicU64,
}

impl Store {
    pub const fn new(name: &'static str, max_bytes: u64) -> Self {
        Self { name, max_bytes, written: AtomicU64::new(0) }
    }

    fn folder(&self) -> Option<PathBuf> {
        Some(dirs::cache_dir()?.join("multiplane").join(self.name))
    }

    fn entry(&self, inputs: blake3::Hash) -> Option<PathBuf> {
        Some(self.folder()?.join(&inputs.to_hex()[..32]))
    }

    /// The result that was stored for these `inputs`.
    pub fn get<T: DeserializeOwned>(&self, inputs: blake3::Hash) -> Option<T> {
        let bytes = file::read(&self.entry(inputs)?, self.max_bytes as usize).ok()?;
        let is_sound = |(hash, body): &(&[u8], &[u8])| blake3::hash(body).as_bytes() == hash;
        postcard::from_bytes(bytes.split_at_checked(blake3::OUT_LEN).filter(is_sound)?.1).ok()
    }

    pub fn put(&self, inputs: blake3::Hash, result: &impl Serialize) {
        let (Some(folder), Some(entry), Ok(body)) = (self.folder(), self.entry(inputs), postcard::to_stdvec(result))
        else {
            return;
        };
        let bytes = [blake3::hash(&body).as_bytes(), &body[..]].concat();
        if std::fs::create_dir_all(&folder).and_then(|()| std::fs::write(entry, &bytes)).is_ok() {
            // Listing the folder is slow, so it is trimmed at the first write, and then after each sixteenth of its limit.
            let (before, step) = (self.written.fetch_add(bytes.len() as u64, Ordering::Relaxed), self.max_bytes / 16);
            if before.div_ceil(step) != (before + bytes.len() as u64).div_ceil(step) {
                trim(&folder, self.max_bytes);
            }
        }
    }
}

fn trim(folder: &Path, max_bytes: u64) {
    let facts = |entry: std::fs::DirEntry| {
        let metadata = entry.metadata().ok()?;
        Some((std::cmp::Reverse(metadata.modified().ok()?), metadata.len(), entry.path()))
    };
    let mut entries: Vec<_> = folder.read_dir().into_iter().flatten().flatten().filter_map(facts).collect();
    entries.sort();
    let mut total = 0;
    for (_, bytes, path) in entries {
        total += bytes;
        if total > max_bytes {
            let _ = std::fs::remove_file(path);
        }
    }
}
