//! Saving a scene and its art, all or nothing.
//!
//! Art is written first, to new files that are named by a hash of their contents, so no art is ever overwritten. Only
//! then is the scene file replaced, in one step. Until that step the old scene and all its art are intact.
//!
//! A save deletes nothing. Another studio, a running film or a copy of the scene may still need the older art, and
//! there is no way to ask them. `cleanup.rs` puts it aside when the artist asks for that.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use blake3::Hash;

use crate::app::studio::board::PaintBoard;
use crate::app::studio::document::{Document, TablePath, UnsavedArt};
use crate::app::studio::sketch::Sketch;
use crate::cel::error::{Error, Result};
use crate::cel::limits;
use crate::disk::Reader;
use crate::formats::{file, image, png, text};
use crate::scene::{self, Unsaved, art_folder};

/// A piece of art as a file's bytes, and that file's extension.
pub fn encode(art: &UnsavedArt) -> (Vec<u8>, &'static str) {
    match art {
        UnsavedArt::Sketch(sketch) => (sketch.contents().into_bytes(), "svg"),
        UnsavedArt::Board(board) => {
            let mut bytes = Vec::new();
            // Writing to memory cannot fail.
            let _ = png::write(&mut bytes, board.size, board.contents().into_bytes(), true, None);
            (bytes, "png")
        }
    }
}

pub fn decode(path: &Path) -> Result<UnsavedArt> {
    if image::is_image(path) {
        return Ok(UnsavedArt::Board(PaintBoard::of(image::Footage::open(path)?.frame(0)?).into()));
    }
    let art = scene::Art { crop: false, ..scene::Art::new(scene::ArtSource::File(path.into())) };
    Ok(UnsavedArt::Sketch(Sketch::of(&*Reader::new(|_| {}).drawing(&art)?).into()))
}

fn bytes_of(path: &Path) -> Option<Vec<u8>> {
    file::read(path.is_file().then_some(path)?, limits::IMAGE_BYTES).ok()
}

pub fn hash_of(path: &Path) -> Option<Hash> {
    bytes_of(path).map(|bytes| blake3::hash(&bytes))
}

/// A scene's file, and what the studio last knew it to hold.
#[derive(Clone, Debug)]
pub struct SceneHome {
    pub path: PathBuf,
    /// The hash of the file when it was last read or written, or `None` if there was no such file.
    pub known: Option<Hash>,
    /// The serial, the path and the hash of each piece of art that the last save wrote, by its name in the document.
    named: HashMap<String, (u64, PathBuf, Hash)>,
}

impl SceneHome {
    /// Starts from whatever is at `path`, which the next save will replace without keeping a copy.
    pub fn new(path: &Path) -> Self {
        Self { path: path.into(), known: hash_of(path), named: HashMap::new() }
    }

    /// Reads the document in a scene file, and records the file's hash.
    pub fn read(path: &Path) -> Result<(Self, Document)> {
        let bytes = file::read(path, limits::SCENE_BYTES)?;
        let line_end = if bytes.contains(&b'\r') { "\r\n" } else { "\n" };
        let document = Document::new(path, &text::decode_toml(path, &bytes)?.replace('\n', line_end), BTreeMap::new())?;
        Ok((Self { known: Some(blake3::hash(&bytes)), ..Self::new(path) }, document))
    }

    /// Whether another program has changed the scene file, or any art that the last save wrote.
    pub fn is_changed(&self) -> bool {
        let differs = |path: &Path, known: Option<Hash>| hash_of(path).is_some_and(|hash| Some(hash) != known);
        differs(&self.path, self.known) || self.named.values().any(|(_, path, hash)| differs(path, Some(*hash)))
    }

    /// The files in which the last save put the studio's own drawings and paintings.
    pub fn saved_art(&self) -> impl Iterator<Item = &PathBuf> {
        self.named.values().map(|(_, path, _)| path)
    }

    /// If another program has changed the scene, copies its version to a new file and returns that file's path.
    pub fn spare_theirs(&mut self) -> Result<Option<PathBuf>> {
        let Some(bytes) = self.is_changed().then(|| bytes_of(&self.path)).flatten() else { return Ok(None) };
        let spare = file::free_name(&self.path, "theirs");
        file::write(&spare, &bytes)?;
        *self = Self { known: Some(blake3::hash(&bytes)), ..Self::new(&self.path) };
        Ok(Some(spare))
    }

    /// Saves the document. If another program had changed the scene, returns the path where its version was kept.
    pub fn save(&mut self, document: &Document) -> Result<Option<PathBuf>> {
        if self.path.metadata().is_ok_and(|metadata| metadata.permissions().readonly()) {
            return Err(Error::output(&self.path, "cannot write: the file is read-only"));
        }
        let spare = self.spare_theirs()?;
        self.write(document).map(|()| spare)
    }

    fn write(&mut self, document: &Document) -> Result<()> {
        let (folder, own_folder) = (self.path.with_file_name("."), art_folder(&self.path));
        let is_moved = file::resolved(&folder) != file::resolved(document.origin.with_file_name(".").as_path());
        // When a scene is saved under another name, the art in its old art folder is copied to the new one.
        let old_folder =
            Some(file::resolved(&art_folder(&document.origin))).filter(|old| *old != file::resolved(&own_folder));
        let (mut names, mut named, all) = (BTreeMap::new(), HashMap::new(), document.names());
        let mut taken: HashSet<_> =
            all.iter().filter_map(|(name, _)| Some(file::resolved(&document.path_of(name)?))).collect();
        for (name, plane) in all {
            let (own, path) = (document.own.get(&name), document.place_of(&name));
            let is_carried = |path: &&PathBuf| path.is_file() && file::resolved(path).parent() == old_folder.as_deref();
            let (serial, last) = (own.map_or(u64::MAX, UnsavedArt::serial), self.named.get(&name));
            let last = last
                .filter(|(old, path, _)| *old == serial && path.is_file() && !taken.contains(&file::resolved(path)));
            let (path, hash) = match (last, own, path.as_ref().filter(is_carried)) {
                _ if names.contains_key(&name) => continue,
                (Some((_, path, hash)), ..) => (path.clone(), Some(*hash)),
                (None, None, None) => match path.filter(|_| is_moved) {
                    Some(path) => (path, None),
                    None => continue,
                },
                (None, own, carried) => {
                    let (bytes, extension) = match (own.map(encode), carried) {
                        (Some((bytes, extension)), _) => (bytes, extension.into()),
                        (None, path) => path
                            .map(|path| Ok((file::read(path, limits::IMAGE_BYTES)?, file::extension(path))))
                            .transpose()?
                            .unwrap_or_default(),
                    };
                    let label = plane
                        .and_then(|plane| document.field(&TablePath::plane(plane), "name")?.as_str())
                        .unwrap_or("art");
                    let (path, hash) = place(&own_folder, label, &extension, &bytes, &taken)?;
                    (path, Some(hash))
                }
            };
            taken.insert(file::resolved(&path));
            names.insert(
                name.clone(),
                scene::route(&folder, &path).ok_or_else(|| Error::output(&path, "its path is not Unicode"))?,
            );
            named.extend(hash.map(|hash| (name, (serial, path, hash))));
        }
        let text = if names.is_empty() { document.text.to_string() } else { document.renamed(&names) };
        file::write(&self.path, text.as_bytes())?;
        (self.known, self.named) = (Some(blake3::hash(text.as_bytes())), named);
        Ok(())
    }
}

/// Finds or makes a file in `folder` that holds `bytes`, and that is not `taken` by other art.
fn place(
    folder: &Path,
    label: &str,
    extension: &str,
    bytes: &[u8],
    taken: &HashSet<PathBuf>,
) -> Result<(PathBuf, Hash)> {
    let label: String =
        label.chars().take(32).map(|letter| if letter.is_alphanumeric() { letter } else { '_' }).collect();
    let hash = blake3::hash(bytes);
    let name = |number: u32| {
        format!(
            "{label}-{}{}.{extension}",
            &hash.to_hex()[..8],
            if number > 1 { format!("-{number}") } else { String::new() }
        )
    };
    let suits = |path: &PathBuf| {
        !taken.contains(&file::resolved(path)) && (path.symlink_metadata().is_err() || hash_of(path) == Some(hash))
    };
    let path = (1..).map(|number| folder.join(name(number))).find(suits).unwrap_or_default();
    if !path.exists() {
        file::write(&path, bytes)?;
    }
    Ok((path, hash))
}
