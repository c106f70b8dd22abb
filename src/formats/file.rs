//! Reading within a limit, and writing all or nothing.

use std::fs::File;
use std::io::{self, BufWriter, Read, Write};
use std::path::{Component, Path, PathBuf};

use atomic_write_file::AtomicWriteFile;

use crate::error::{Error, Result, plain};

/// The whole of a file of at most `limit` bytes.
pub fn read(path: &Path, limit: usize) -> Result<Vec<u8>> {
    let failed = |error: io::Error| Error::input(path, plain(&error));
    let file = File::open(path).map_err(failed)?;
    let too_large = || Error::input(path, format!("the file is larger than the limit of {} MiB", limit >> 20));
    if file.metadata().map_err(failed)?.len() > limit as u64 {
        return Err(too_large());
    }
    read_up_to(file, limit).map_err(failed)?.ok_or_else(too_large)
}

/// All that `source` gives, or `None` if that is more than `limit` bytes.
pub fn read_up_to(source: impl Read, limit: usize) -> io::Result<Option<Vec<u8>>> {
    let mut bytes = Vec::new();
    source.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    Ok((bytes.len() <= limit).then_some(bytes))
}

/// Writes `bytes` under another name and renames the file into place, making its folder if need be.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    write_with(path, |file| file.write_all(bytes))
}

/// As [`write`], for bytes that `fill` makes as it goes.
pub fn write_with(path: &Path, fill: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>) -> Result<()> {
    let attempt = || {
        let pending = Pending::open(path)?;
        let mut buffer = BufWriter::with_capacity(1 << 16, pending.file());
        fill(&mut buffer)?;
        buffer.flush()?;
        drop(buffer);
        pending.commit()
    };
    attempt().map_err(|error| unwritable(path, &error))
}

pub fn unwritable(path: &Path, error: &io::Error) -> Error {
    Error::output(path, format!("cannot write: {}", plain(error)))
}

/// A file that takes its name once it is whole. Dropped before that, it leaves nothing.
pub enum Pending {
    Plain(AtomicWriteFile),
    /// A device or a pipe is written to; renaming would put a plain file in its place.
    Device(File),
}

impl Pending {
    /// Makes the folder if need be.
    pub fn open(path: &Path) -> io::Result<Self> {
        if let Some(folder) = path.parent() {
            std::fs::create_dir_all(folder)?;
        }
        if path.metadata().is_ok_and(|metadata| !metadata.is_file()) {
            return File::create(path).map(Self::Device);
        }
        AtomicWriteFile::open(path.canonicalize().as_deref().unwrap_or(path)).map(Self::Plain)
    }

    pub fn file(&self) -> &File {
        match self {
            Self::Plain(file) => file.as_file(),
            Self::Device(file) => file,
        }
    }

    pub fn commit(self) -> io::Result<()> {
        match self {
            Self::Plain(file) => file.commit(),
            Self::Device(_) => Ok(()),
        }
    }
}

/// The file's extension in lower case, or nothing.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// The path as the system finds it, even if its last parts are yet to be made.
pub fn resolved(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or(path.into());
    let mut real = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => drop(real.pop()),
            part => real.push(part),
        }
        real = real.canonicalize().unwrap_or(real);
    }
    real
}

/// Splits at the last `%d` or `%0Nd`, into the text before it, its least digits and the text after it.
/// Any other `%` is part of the name.
pub fn numbering(name: &str) -> Option<(String, usize, String)> {
    name.rmatch_indices('%').find_map(|(at, _)| {
        let (digits, after) = name[at + 1..].split_once('d')?;
        // `%20d` is a space in a name that came from the web.
        let is_count = digits.len() <= 1 + usize::from(digits.starts_with('0'))
            && digits.bytes().all(|byte| byte.is_ascii_digit());
        is_count.then(|| (name[..at].into(), digits.parse().unwrap_or(1), after.into()))
    })
}
