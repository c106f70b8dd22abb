//! The stamp in each frame of a sequence, which records everything that its pixels depend on.
//!
//! It holds no paths, so machines that keep the same files in different places agree.

use std::collections::{BTreeSet, HashMap};
use std::fmt;
use std::path::Path;

use blake3::{Hash, Hasher};
use rayon::prelude::*;

use crate::cel::error::{Error, Result, plain};
use crate::disk::{Versions, files_with_links};
use crate::formats::Movie;
use crate::scene::{Plane, Scene};

/// The inputs that a frame depends on. Each has a key in the stamp's text, a name for messages, and a value.
pub struct Stamp(Vec<(&'static str, &'static str, String)>);

fn short(hash: Hash) -> String {
    hash.to_hex()[..16].into()
}

fn digest(text: &str) -> String {
    short(blake3::hash(text.as_bytes()))
}

/// A hash of the contents of the scene's files, in order, leaving out the scene file itself.
fn art(scene: &Scene, versions: &Versions) -> Result<String> {
    // A model may name a texture that does not exist, so missing files are skipped.
    let files =
        Vec::from_iter(files_with_links(scene).filter(|path| Some(path) != scene.file.as_ref() && path.is_file()));
    let read = |path: &Path| Ok(Hasher::new().update_reader(std::fs::File::open(path)?)?.finalize());
    let hashes = BTreeSet::from_iter(&files)
        .into_par_iter()
        .map(|path| {
            Ok((path, versions.reading(path, || read(path)).map_err(|error| Error::input(path, plain(&error)))?))
        })
        .collect::<Result<HashMap<_, _>>>()?;
    let mut all = Hasher::new();
    for path in &files {
        all.update(hashes[path].as_bytes());
    }
    Ok(short(all.finalize()))
}

/// A hash of the tracing settings, and of the planes that are made for drawings given without a scene file. The planes'
/// names are left out, since they come from paths.
fn arrangement(scene: &Scene) -> String {
    let planes = scene.planes.iter().filter(|_| scene.text.is_none());
    let tracings = Vec::from_iter(scene.art.iter().map(|art| art.tracing));
    digest(&format!(
        "{tracings:?} {:?}",
        Vec::from_iter(planes.map(|plane| Plane { name: String::new(), ..plane.clone() }))
    ))
}

impl Stamp {
    pub fn new(scene: &Scene, movie: &Movie, versions: &Versions) -> Result<Self> {
        let signal_settings = Vec::from_iter(scene.art.iter().filter_map(|art| Some(art.signal()?.signal_settings)));
        Ok(Self(vec![
            ("version", "the version of Multiplane", env!("CARGO_PKG_VERSION").into()),
            ("scene", "the scene", digest(scene.text.as_deref().unwrap_or_default())),
            ("art", "the art (its files or their order)", art(scene, versions)?),
            ("planes", "the drawings' arrangement (--every, --as or their number)", arrangement(scene)),
            ("look", "--look", format!("{:?}", scene.look).to_lowercase()),
            ("size", "--size", format!("{}x{}", movie.size[0], movie.size[1])),
            ("fps", "--fps", movie.fps.to_string()),
            ("phosphor", "--phosphor", digest(&scene.tube.phosphor.name)),
            ("budget", "--budget", scene.budget.map_or("off".into(), |points| points.to_string())),
            ("crisp", "--crisp", scene.planes.iter().filter(|plane| plane.style.is_crisp).count().to_string()),
            ("signal", "--gain, --swap, --flip or --pps", digest(&format!("{signal_settings:?}"))),
            ("alpha", "--alpha", movie.has_alpha.to_string()),
            (
                "shown",
                "--plane",
                digest(&format!("{:?}", Vec::from_iter(scene.planes.iter().map(|plane| plane.is_left_out)))),
            ),
        ]))
    }

    /// Describes how the stamp text `other` differs from this stamp, or returns `None` if they match.
    pub fn difference(&self, other: &str) -> Option<String> {
        if other.is_empty() {
            return Some("it does not say what it was made from".into());
        }
        let theirs: HashMap<_, _> = other.split(' ').filter_map(|part| part.split_once('=')).collect();
        let changed = self.0.iter().filter(|(key, _, value)| theirs.get(key) != Some(&value.as_str()));
        let names = Vec::from_iter(changed.map(|&(_, name, _)| name));
        (!names.is_empty()).then(|| format!("{} changed since it was made", names.join(" and ")))
    }
}

impl fmt::Display for Stamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&Vec::from_iter(self.0.iter().map(|(key, _, value)| format!("{key}={value}"))).join(" "))
    }
}
