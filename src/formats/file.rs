//! Reading files within a size limit, writing them atomically, and working with paths.

use std::fs::File;
use std::io::{self, BufWriter, Read, Write};
use std::path::{Component, Path, PathBuf};

use atomic_write_file::AtomicWriteFile;

use super::leftovers;
use crate::cel::error::{Error, Result, plain};

/// Reads a whole file, or refuses it if it has more than `limit` bytes.
pub fn read(path: &Path, limit: usize) -> Result<Vec<u8>> {
    let failed = |error: io::Error| Error::input(path, plain(&error));
    let file = File::open(path).map_err(failed)?;
    let too_large = || Error::input(path, format!("the file is larger than the limit of {} MiB", limit >> 20));
    if file.metadata().map_err(failed)?.len() > limit as u64 {
        return Err(too_large());
    }
    read_up_to(file, limit).map_err(failed)?.ok_or_else(too_large)
}

/// Reads `source` to its end, or returns `None` if it has more than `limit` bytes.
pub fn read_up_to(source: impl Read, limit: usize) -> io::Result<Option<Vec<u8>>> {
    let mut bytes = Vec::new();
    source.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    Ok((bytes.len() <= limit).then_some(bytes))
}

/// Writes `bytes` under another name and renames the file into place, making its folder if need be.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    write_with(path, |file| file.write_all(bytes))
}

/// Like [`write`], but `fill` writes the bytes as it makes them.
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

/// An output file that takes its name only when it is committed. If it is dropped before that, it leaves nothing.
pub enum Pending {
    Plain(AtomicWriteFile),
    /// A device or a pipe, which is written to directly because renaming would put a plain file in its place.
    Device(File),
}

impl Pending {
    /// Starts writing to `path`, making its folder if need be.
    pub fn open(path: &Path) -> io::Result<Self> {
        if let Some(folder) = path.parent() {
            std::fs::create_dir_all(folder)?;
        }
        if path.metadata().is_ok_and(|metadata| !metadata.is_file()) {
            return File::create(path).map(Self::Device);
        }
        let real = path.canonicalize().unwrap_or(path.into());
        // A link that came with somebody else's folder could otherwise aim the output at any file.
        if path.extension().is_some() && extension(&real) != extension(path) {
            return Err(io::Error::other("it is a link to a file of another kind"));
        }
        let file = AtomicWriteFile::open(real)?;
        leftovers::hold(file.as_file());
        Ok(Self::Plain(file))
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

/// The file's extension in lower case, or an empty string if it has none.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// The absolute path with its symbolic links resolved, even if its last parts do not exist yet.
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

/// Resolves `path` from the folder `real`, one part at a time, and adds each symbolic link on the way to `links`.
/// `check` is called with each step's path before that is touched, and can stop the walk with an error.
pub fn follow<E>(
    mut real: PathBuf,
    path: &Path,
    links: &mut Vec<PathBuf>,
    check: &mut impl FnMut(&Path) -> Result<(), E>,
) -> Result<PathBuf, E> {
    const MAX_LINKS: usize = 40; // As in Linux.
    for part in path.components().filter(|part| *part != Component::CurDir) {
        if part == Component::ParentDir {
            real.pop();
            continue;
        }
        let next = real.join(part);
        check(&next)?;
        real = match next.read_link() {
            Ok(target) if links.len() < MAX_LINKS => {
                links.push(next);
                follow(real, &target, links, check)?
            }
            _ => next,
        };
    }
    Ok(real)
}

/// The first of `name-word-1.toml`, `name-word-2.toml` and so on that is free, for a `path` of `name.toml`.
pub fn free_name(path: &Path, word: &str) -> PathBuf {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let name = |number| path.with_file_name(format!("{stem}-{word}-{number}.{}", extension(path)));
    (1_u32..).map(name).find(|path| path.symlink_metadata().is_err()).unwrap_or_default()
}

/// Splits a name at its last `%d` or `%0Nd`, into the text before, the minimum number of digits and the text after. Any
/// other `%` is part of the name.
pub fn numbering(name: &str) -> Option<(String, usize, String)> {
    name.rmatch_indices('%').find_map(|(at, _)| {
        let (digits, after) = name[at + 1..].split_once('d')?;
        // `%20d` is not a count: in a name that came from the web, `%20` is a space.
        let is_count = digits.len() <= 1 + usize::from(digits.starts_with('0'))
            && digits.bytes().all(|byte| byte.is_ascii_digit());
        is_count.then(|| (name[..at].into(), digits.parse().unwrap_or(1), after.into()))
    })
}
