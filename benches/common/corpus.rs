//! Finding other people's files.

use std::path::{Path, PathBuf};

use multiplane::unstable::disk::is_drawing_file;

pub fn drawings_under(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.sort();
    let expand = |path: PathBuf| {
        if path.is_dir() { drawings_under(&path) } else { Vec::from_iter(is_drawing_file(&path).then_some(path)) }
    };
    paths.into_iter().flat_map(expand).collect()
}
