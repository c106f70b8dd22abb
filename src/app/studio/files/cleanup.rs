//! Putting aside the art that a scene no longer uses. It is moved, and never deleted.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::app::window::needs;
use crate::cel::error::Result;
use crate::cel::limits;
use crate::disk::{Inputs, is_art, is_scene_file};
use crate::formats::{file, text};
use crate::scene::art_folder;

/// Other scenes are looked for this many folders below the scene's own, as in `backups/monday/`.
const SEARCH_DEPTH: u32 = 2;

/// Where a file goes when it is put aside.
pub fn aside(path: &Path) -> PathBuf {
    path.with_file_name("unused").join(path.file_name().unwrap_or_default())
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path())
}

fn scenes_under(folder: &Path, depth: u32) -> Vec<PathBuf> {
    let scenes = |path: PathBuf| match path.is_dir() {
        true if depth > 0 => scenes_under(&path, depth - 1),
        _ => Vec::from_iter((is_scene_file(&path) && path.is_file()).then_some(path)),
    };
    entries(folder).flat_map(scenes).collect()
}

/// The art in `scene`'s own art folder that is not `in_use`, and is not named by a nearby scene or in `unsaved_texts`.
pub fn unused(scene: &Path, in_use: Vec<PathBuf>, unsaved_texts: Vec<String>) -> Vec<PathBuf> {
    let scenes = scenes_under(&scene.with_file_name("."), SEARCH_DEPTH);
    // A backup's paths lead nowhere until it is copied back, so a file counts as needed if any text contains its name.
    let read = |path: &PathBuf| text::decode_toml(path, &file::read(path, limits::SCENE_BYTES).ok()?).ok();
    let texts = Vec::from_iter(scenes.iter().filter_map(read).chain(unsaved_texts));
    let needed = needs::named(&Inputs::new(scenes.into_iter().chain(in_use)));
    let needed: HashSet<_> = needed.iter().map(|path| file::resolved(path)).collect();
    let is_needed = |path: &PathBuf| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        needed.contains(&file::resolved(path)) || texts.iter().any(|text| text.contains(&*name))
    };
    let is_art = |path: &PathBuf| is_art(path) && path.is_file();
    entries(&art_folder(scene)).filter(|path| is_art(path) && !is_needed(path)).collect()
}

fn rename(from: &Path, to: &Path) -> Result<()> {
    let moved = std::fs::create_dir_all(to.parent().unwrap_or(to)).and_then(|()| std::fs::rename(from, to));
    moved.map_err(|error| file::unwritable(to, &error))
}

/// Moves a file into `unused/` beside it. An earlier file of that name there is given a number.
pub fn put_aside(path: &Path) -> Result<()> {
    let place = aside(path);
    if place.symlink_metadata().is_ok() {
        rename(&place, &file::free_name(&place, "earlier"))?;
    }
    rename(path, &place)
}

/// Whether the file that should be at `path` is missing because it was put aside.
pub fn is_aside(path: &Path) -> bool {
    path.symlink_metadata().is_err() && aside(path).is_file()
}

pub fn put_back(path: &Path) -> Result<()> {
    rename(&aside(path), path)
}
