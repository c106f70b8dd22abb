//! The paths that a film depends on, whether or not they exist yet.

use std::collections::HashSet;
use std::convert::Infallible;
use std::path::{Path, PathBuf};

use crate::cel::limits;
use crate::disk::{Inputs, is_art, is_scene_file, numbered};
use crate::formats::{access, file, model, text};

/// The files and folders that `inputs` name, and those that they name in turn.
///
/// A scene is searched rather than built, since one that lacks its art cannot be built.
pub fn named(inputs: &Inputs) -> HashSet<PathBuf> {
    let mut paths: HashSet<_> = inputs.paths.iter().cloned().collect();
    for path in &inputs.paths {
        if let (Some(scene), Some(folder)) = (scene_table(path), path.parent()) {
            let names = art_in(&scene, false).into_iter().filter(|name| access::check_local(folder, name).is_ok());
            paths.extend(names.flat_map(|name| [folder.join(name), folder.join(name.replace('\\', "/"))]));
        }
    }
    for path in paths.clone() {
        let entries = path.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        paths.extend(entries.filter(|entry| is_art(entry)));
        let numbered = (!path.exists()).then(|| numbered(&path)).flatten();
        paths.extend(numbered.into_iter().flatten().map(|file| file.to_path_buf()));
    }
    paths.extend(Vec::from_iter(paths.iter().flat_map(|path| model::linked(path))));
    paths
}

fn scene_table(path: &Path) -> Option<toml::Value> {
    let bytes = is_scene_file(path).then(|| file::read(path, limits::SCENE_BYTES))?.ok()?;
    text::decode_toml(path, &bytes).ok()?.parse().ok().map(toml::Value::Table)
}

fn art_in(value: &toml::Value, is_art: bool) -> Vec<&str> {
    match value {
        toml::Value::String(name) if is_art => vec![name],
        toml::Value::Array(items) => items.iter().flat_map(|item| art_in(item, is_art)).collect(),
        toml::Value::Table(table) => table
            .iter()
            .flat_map(|(key, item)| art_in(item, matches!(key.as_str(), "art" | "sound" | "notes" | "file")))
            .collect(),
        _ => Vec::new(),
    }
}

/// Each symbolic link on the way to `path`, followed by the final target. None of these paths passes through a link.
pub fn route(path: &Path) -> Vec<PathBuf> {
    let (path, mut links) = (std::path::absolute(path).unwrap_or_else(|_| path.into()), Vec::new());
    let Ok(end) = file::follow(PathBuf::new(), &path, &mut links, &mut |_| Ok::<_, Infallible>(()));
    links.push(end);
    links
}
