//! The scene that `multiplane new` writes.

use std::path::{Path, PathBuf};

use crate::cel::error::{Error, Result};
use crate::formats::file;
use crate::scene::art_folder;

const ART: &[(&str, &[u8])] = built_in!["starter/land.svg", "starter/wings-up.svg", "starter/wings-down.svg"];

/// Writes the scene, with its art in a folder beside it, and gives that folder. Nothing is written over.
pub fn start(path: &Path) -> Result<PathBuf> {
    let (folder, mut text) = (art_folder(path), include_str!("../../scenes/starter.toml").to_owned());
    let own = folder
        .file_name()
        .and_then(|name| name.to_str())
        .ok_or_else(|| Error::output(path, "its name is not Unicode"))?;
    let mut files = Vec::new();
    for &(old, bytes) in ART {
        let name = old.trim_start_matches("starter/");
        text = text.replace(&format!("\"{old}\""), &toml_edit::Value::from(format!("{own}/{name}")).to_string());
        files.push((folder.join(name), bytes));
    }
    files.push((path.into(), text.as_bytes()));
    if let Some((taken, _)) = files.iter().rev().find(|(path, _)| path.symlink_metadata().is_ok()) {
        return Err(Error::output(taken, "there is a file of this name already; choose another name for the scene"));
    }
    files.iter().try_for_each(|(path, bytes)| file::write(path, bytes)).map(|()| folder)
}
