//! Matches and colourings, kept in the user's cache folder.
//!
//! Paint is handed on from key to key, so a late frame of a seeded plane depends on every match before it. Without this
//! cache, each run and each chunk of a split film would work them all out again.

use std::sync::LazyLock;
use std::time::{Duration, Instant};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::store::Store;
use crate::cel::drawing::{Drawing, Shape, ShapeKind};
use crate::formats::version::Version;

/// The match of two detailed drawings takes about 300 kB.
static MATCHED: Store = Store::new("matched", 512 << 20);
/// A result that is quicker to make than this is not worth a file.
const WORTH_KEEPING: Duration = Duration::from_millis(3);

/// What tells this build of the program from any other, whose results might differ.
static PROGRAM: LazyLock<Option<String>> =
    LazyLock::new(|| Some(format!("{:?}", Version::of(&std::env::current_exe().ok()?)?)));

/// All that matching and opaquing read of a drawing.
fn contents(drawing: &Drawing) -> impl Serialize {
    let fill = |shape: &Shape| {
        let ShapeKind::Fill { even_odd } = shape.tool else { return None };
        let outlines = Vec::from_iter(shape.outlines.iter().map(|outline| outline.curve.clone()));
        Some((shape.number, outlines, even_odd, format!("{:?}", shape.paint), shape.opacity, shape.group.is_some()))
    };
    (drawing.page, &drawing.strokes, drawing.shapes.as_ref().map(|shapes| Vec::from_iter(shapes.iter().map(fill))))
}

/// The result of `make`, taken from the cache if it is there. It must depend only on `drawings` and `settings`.
pub fn remembered<T: Serialize + DeserializeOwned, E>(
    drawings: &[&Drawing],
    settings: impl Serialize,
    make: impl FnOnce() -> Result<T, E>,
) -> Result<T, E> {
    let inputs =
        (&*PROGRAM, std::any::type_name::<T>(), Vec::from_iter(drawings.iter().copied().map(contents)), settings);
    let Some(bytes) = postcard::to_stdvec(&inputs).ok().filter(|_| PROGRAM.is_some()) else { return make() };
    let (inputs, started) = (blake3::hash(&bytes), Instant::now());
    if let Some(known) = MATCHED.get(inputs) {
        return Ok(known);
    }
    let made = make()?;
    if started.elapsed() > WORTH_KEEPING {
        MATCHED.put(inputs, &made);
    }
    Ok(made)
}
