//! Lists the files that a film reads, and refuses to write over any of them.

use std::cell::LazyCell;
use std::collections::HashSet;
use std::path::PathBuf;

use crate::cel::error::{Error, Result};
use crate::formats::file::resolved;
use crate::formats::model;
use crate::scene::Scene;

/// Fails if any of `outputs` is also an input of the scene, however its path is spelt.
pub fn refuse_as_output(scene: &Scene, outputs: impl IntoIterator<Item = PathBuf>) -> Result<()> {
    let inputs =
        LazyCell::new(|| files_with_links(scene).filter_map(|path| path.canonicalize().ok()).collect::<HashSet<_>>());
    // A path through a folder that does not exist yet can still lead back to an input by way of "..".
    let real = |path: &PathBuf| {
        path.canonicalize().ok().or_else(|| path.iter().any(|part| part == "..").then(|| resolved(path)))
    };
    let clash = outputs.into_iter().find(|path| real(path).is_some_and(|real| inputs.contains(&real)));
    clash.map_or(Ok(()), |path| Err(Error::output(&path, "this is also an input; choose another name for the output")))
}

/// Every file that the film is made from, with the buffers, materials and textures of its models after each model.
pub fn files_with_links(scene: &Scene) -> impl Iterator<Item = PathBuf> {
    scene.files().flat_map(|path| [path.into()].into_iter().chain(model::linked(path)))
}
