//! Traced drawings, kept in the user's cache folder.
//!
//! An entry is named by a hash of the image's bytes and of what was done to them, so a stale one is
//! never found. It begins with a hash of its own contents, so a damaged one is made again.

use std::fs::File;
use std::path::{Path, PathBuf};

use kurbo::{Point, Rect};
use serde::{Deserialize, Serialize};

use crate::cel::drawing::{Drawing, Fill, Ink, Stroke, Style};
use crate::cel::error::Result;
use crate::formats::file;

/// The version of the tracing method. Raise it whenever `animate/trace` gives different lines for the same image.
const METHOD: u32 = 2;
/// The oldest entries are deleted once the cache has more bytes than this. A likeness is about 50 kB.
const MAX_BYTES: u64 = 256 << 20;

/// The drawing that `make` traces from the file at `path`, taken from the cache if it is there. `recipe` must describe
/// every option that `make` uses. A cache that cannot be read or written costs only time.
pub fn drawing(path: &Path, recipe: &str, make: impl FnOnce() -> Result<Drawing>) -> Result<Drawing> {
    let Some(entry) = entry_for(path, recipe) else { return make() };
    if let Some(drawing) = file::read(&entry, MAX_BYTES as usize).ok().and_then(|bytes| decode(&bytes)) {
        return Ok(drawing);
    }
    let drawing = make()?;
    // Hash the image again, since it may have been saved over while it was being traced.
    if entry_for(path, recipe).as_ref() == Some(&entry) && file::write(&entry, &encode(&drawing)).is_ok() {
        entry.parent().map(trim);
    }
    Ok(drawing)
}

fn entry_for(path: &Path, recipe: &str) -> Option<PathBuf> {
    let mut hasher = blake3::Hasher::new();
    hasher.update(format!("{METHOD} {recipe}\n").as_bytes()).update_reader(File::open(path).ok()?).ok()?;
    Some(dirs::cache_dir()?.join("multiplane/traced").join(&hasher.finalize().to_hex()[..32]))
}

fn trim(folder: &Path) {
    let facts = |entry: std::fs::DirEntry| {
        let metadata = entry.metadata().ok()?;
        Some((std::cmp::Reverse(metadata.modified().ok()?), metadata.len(), entry.path()))
    };
    let mut entries: Vec<_> = folder.read_dir().into_iter().flatten().flatten().filter_map(facts).collect();
    entries.sort();
    let mut total = 0;
    for (_, bytes, path) in entries {
        total += bytes;
        if total > MAX_BYTES {
            let _ = std::fs::remove_file(path);
        }
    }
}

/// A stroke as the cache stores it. Its points are enough, since a traced stroke has only straight segments.
#[derive(Serialize, Deserialize)]
struct CachedStroke {
    points: Vec<[f64; 2]>,
    shape: u32,
    ink: Option<([u8; 3], f32, f32)>,
    fill: Option<([u8; 3], f32, bool)>,
}

fn encode(drawing: &Drawing) -> Vec<u8> {
    let kept = |stroke: &Stroke| CachedStroke {
        points: stroke.curve.iter().filter_map(|element| element.end_point()).map(|at| [at.x, at.y]).collect(),
        shape: stroke.shape,
        ink: stroke.style.ink.map(|ink| (ink.srgb, ink.opacity, ink.width)),
        fill: stroke.style.fill.map(|fill| (fill.srgb, fill.opacity, fill.even_odd)),
    };
    let Rect { x0, y0, x1, y1 } = drawing.page;
    let body = serde_json::to_vec(&([x0, y0, x1, y1], Vec::from_iter(drawing.strokes.iter().map(kept))));
    let body = body.unwrap_or_default();
    [blake3::hash(&body).as_bytes(), &body[..]].concat()
}

fn decode(bytes: &[u8]) -> Option<Drawing> {
    let is_sound = |(hash, body): &(&[u8], &[u8])| blake3::hash(body).as_bytes() == hash;
    let (_, body) = bytes.split_at_checked(blake3::OUT_LEN).filter(is_sound)?;
    let ([x0, y0, x1, y1], strokes): ([f64; 4], Vec<CachedStroke>) = serde_json::from_slice(body).ok()?;
    let stroke = |kept: CachedStroke| Stroke {
        shape: kept.shape,
        style: Style {
            ink: kept.ink.map(|(srgb, opacity, width)| Ink { srgb, opacity, width }),
            fill: kept.fill.map(|(srgb, opacity, even_odd)| Fill { srgb, opacity, even_odd }),
        },
        ..Stroke::through(kept.points.into_iter().map(|[x, y]| Point::new(x, y)))
    };
    Some(Drawing::new(Rect::new(x0, y0, x1, y1), strokes.into_iter().map(stroke).collect()))
}
