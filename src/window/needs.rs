//! The paths that a film depends on, whether or not they exist yet.

use std::collections::HashSet;
use std::path::{Component, Path, PathBuf};

use crate::formats::{file, model, text};
use crate::limits;
use crate::scene::{Inputs, numbered};

/// The files and folders that `inputs` name, and those that they name in turn.
///
/// A scene is searched rather than built, since one that lacks its art cannot be built.
pub fn named(inputs: &Inputs) -> HashSet<PathBuf> {
    let mut paths: HashSet<_> = inputs.paths.iter().cloned().collect();
    for path in &inputs.paths {
        if let (Some(scene), Some(folder)) = (scene_table(path), path.parent()) {
            let names = art_in(&scene, false).into_iter();
            paths.extend(names.flat_map(|name| [folder.join(name), folder.join(name.replace('\\', "/"))]));
        }
    }
    for path in paths.clone() {
        let entries = path.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        paths.extend(entries.filter(|entry| Inputs::is_art(entry)));
        let numbered = (!path.exists()).then(|| numbered(&path)).flatten();
        paths.extend(numbered.into_iter().flatten().map(|file| file.to_path_buf()));
    }
    let models = paths.iter().filter(|path| model::is_model(path)).filter_map(|path| model::read(path).ok());
    paths.extend(Vec::from_iter(models.flat_map(|read| read.linked)));
    paths
}

fn scene_table(path: &Path) -> Option<toml::Value> {
    let bytes = Inputs::is_scene_file(path).then(|| file::read(path, limits::SCENE_BYTES))?.ok()?;
    text::decode_toml(path, &bytes).ok()?.parse().ok().map(toml::Value::Table)
}

fn art_in(value: &toml::Value, is_art: bool) -> Vec<&str> {
    match value {
        toml::Value::String(name) if is_art => vec![name],
        toml::Value::Array(items) => items.iter().flat_map(|item| art_in(item, is_art)).collect(),
        toml::Value::Table(table) => table
            .iter()
            .flat_map(|(key, item)| art_in(item, matches!(key.as_str(), "art" | "sound" | "file")))
            .collect(),
        _ => Vec::new(),
    }
}

/// Each link on the way to `path`, and last where it leads. None of them has a link among its folders.
pub fn route(path: &Path) -> Vec<PathBuf> {
    let mut links = Vec::new();
    let end = follow(&std::path::absolute(path).unwrap_or_else(|_| path.into()), &mut links);
    links.push(end);
    links
}

fn follow(path: &Path, links: &mut Vec<PathBuf>) -> PathBuf {
    const MOST_LINKS: usize = 40; // As in Linux.
    let mut real = PathBuf::new();
    for part in path.components() {
        if part == Component::ParentDir {
            real.pop();
            continue;
        }
        let next = real.join(part);
        real = match next.read_link() {
            Ok(target) if links.len() < MOST_LINKS => {
                links.push(next);
                follow(&real.join(target), links)
            }
            _ => next,
        };
    }
    real
}
