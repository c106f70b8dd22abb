//! Every file that a film reads, none of which may be written over.

use std::cell::LazyCell;
use std::collections::HashSet;
use std::path::PathBuf;

use crate::cel::error::{Error, Result};
use crate::formats::file::resolved;
use crate::formats::model;
use crate::scene::Scene;

/// An output that is also an input is refused, however it is spelt.
pub fn refuse_as_output(scene: &Scene, outputs: impl IntoIterator<Item = PathBuf>) -> Result<()> {
    let inputs =
        LazyCell::new(|| files_with_links(scene).filter_map(|path| path.canonicalize().ok()).collect::<HashSet<_>>());
    // A way through a folder that is yet to be made can still lead back to an input.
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
