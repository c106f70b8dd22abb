//! Traced drawings, kept in the user's cache folder by a hash of the image's bytes and of what was done to them.

use std::fs::File;
use std::path::Path;

use super::store::Store;
use crate::cel::drawing::Drawing;
use crate::cel::error::Result;

/// The version of the tracing method. Raise it whenever `animate/trace` gives different lines for the same image, or
/// `Stroke` changes its fields.
const METHOD: u32 = 4;
/// A likeness takes about 50 kB.
static TRACED: Store = Store::new("traced", 256 << 20);

/// The drawing that `make` traces from the file at `path`, taken from the cache if it is there. `recipe` must describe
/// every option that `make` uses.
pub fn drawing(path: &Path, recipe: &str, make: impl FnOnce() -> Result<Drawing>) -> Result<Drawing> {
    let Some(inputs) = hash(path, recipe) else { return make() };
    if let Some((page, pegs, strokes)) = TRACED.get(inputs) {
        return Ok(Drawing { pegs, ..Drawing::new(page, strokes) });
    }
    let drawing = make()?;
    // Hash the image again, since it may have been saved over while it was being traced.
    if hash(path, recipe) == Some(inputs) {
        TRACED.put(inputs, &(drawing.page, drawing.pegs, &drawing.strokes));
    }
    Ok(drawing)
}

fn hash(path: &Path, recipe: &str) -> Option<blake3::Hash> {
    let mut hasher = blake3::Hasher::new();
    hasher.update(format!("{METHOD} {recipe}\n").as_bytes()).update_reader(File::open(path).ok()?).ok()?;
    Some(hasher.finalize())
}
