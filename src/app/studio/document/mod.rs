//! The document that is being edited: a scene's text, and the art that has been changed since it was read.
//!
//! A document is a value. An [`Edit`] makes a new one that shares everything unchanged, so undoing is going back to an
//! earlier one. Commands with inverses were rejected, because each inverse is a second place to be wrong. The text is
//! the only record of the settings. The scene is built from it after every edit, by the same code as for `play`, so the
//! studio cannot save a scene that will not play.

mod bones;
mod edit;
mod exposures;
mod gaps;
mod history;
mod keys;
mod names;
mod originals;
pub mod tables;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use toml_edit::{DocumentMut, TableLike, Value};

use super::board::PaintBoard;
use super::sketch::Sketch;
use crate::cel::error::{Error, Result};
use crate::disk::scene_from_text;
use crate::formats::access;
use crate::formats::text::line_at;
use crate::scene::{self, ArtSource, Scene};
pub use edit::{Edit, KeyArt};
pub use exposures::drawing_of;
pub use gaps::{MissingFile, is_stand_in};
pub use history::UndoHistory;
pub use originals::Original;
pub use tables::{Row, TablePath};

const STARTER: &str = r##"version = 1
size = [1920, 1080]
fps = 24

[[palette]]
frame = 0

[palette.colours]
paper = "#f6efdf"
sun = "#f6c453"
skin = "#f0b08a"
coat = "#c8442f"
rose = "#b5577f"
night = "#27305c"
water = "#3d7fb8"
sky = "#a5d3ea"
leaf = "#5c9a56"
earth = "#7a5236"
"##;

/// Art that the studio holds in memory so that it can be edited: a drawing or a painting.
#[derive(Clone, Debug)]
pub enum UnsavedArt {
    Sketch(Arc<Sketch>),
    Board(Arc<PaintBoard>),
}

/// A new serial number. No two pieces of art get the same one.
pub(super) fn next_serial() -> u64 {
    static SERIAL: AtomicU64 = AtomicU64::new(0);
    SERIAL.fetch_add(1, Ordering::Relaxed)
}

impl UnsavedArt {
    pub fn serial(&self) -> u64 {
        self.source().serial().unwrap_or_default()
    }

    fn source(&self) -> ArtSource {
        match self {
            Self::Sketch(sketch) => ArtSource::Sketch(sketch.clone()),
            Self::Board(board) => ArtSource::Board(board.size, board.clone()),
        }
    }
}

impl PartialEq for UnsavedArt {
    fn eq(&self, other: &Self) -> bool {
        self.serial() == other.serial()
    }
}

/// One state of the work: a scene's text, and the art in memory that the text names.
#[derive(Clone, Debug)]
pub struct Document {
    /// The scene file that paths in the text are relative to. It need not exist, and Save As does not change it.
    pub origin: Arc<Path>,
    pub text: Arc<str>,
    tables: Arc<DocumentMut>,
    /// The art in memory, by its names in the text, which begin with a colon.
    pub own: BTreeMap<String, UnsavedArt>,
    /// The files from which some of the art in `own` was copied, by the same names.
    pub originals: BTreeMap<String, Original>,
}

impl PartialEq for Document {
    fn eq(&self, other: &Self) -> bool {
        (&self.origin, &self.text, &self.own) == (&other.origin, &other.text, &other.own)
    }
}

impl Document {
    pub fn new(origin: &Path, text: &str, own: BTreeMap<String, UnsavedArt>) -> Result<Self> {
        let tables = text.parse::<DocumentMut>().map_err(|error| match error.span() {
            Some(span) => Error::input_at(origin, line_at(text, span.start), error.message()),
            None => Error::input(origin, error.message()),
        })?;
        Ok(Self { origin: origin.into(), text: text.into(), tables: tables.into(), own, originals: BTreeMap::new() })
    }

    /// A new document that has one plane, with one empty key.
    pub fn blank(origin: &Path) -> Result<Self> {
        let art = Some(KeyArt::Own(UnsavedArt::Sketch(Sketch::blank(Scene::DEFAULT_SIZE).into())));
        Self::new(origin, STARTER, BTreeMap::new())?.edited(&Edit::AddPlane {
            name: "drawing".into(),
            depth: 10.0,
            art,
        })
    }

    pub fn folder(&self) -> &Path {
        self.origin.parent().unwrap_or(Path::new(""))
    }

    /// The file or the folder that a name in the text refers to, if it exists.
    pub fn path_of(&self, name: &str) -> Option<PathBuf> {
        match crate::disk::locate(self.folder(), name).ok()? {
            ArtSource::File(path) | ArtSource::Sequence(path, _) => Some(path.to_path_buf()),
            _ => None,
        }
    }

    /// The path that a name refers to, even if nothing is there. `None` for art in memory, and for a path on a network
    /// share that has not been allowed.
    pub fn place_of(&self, name: &str) -> Option<PathBuf> {
        let is_possible = || !self.own.contains_key(name) && access::check_local(self.folder(), name).is_ok();
        self.path_of(name).or_else(|| is_possible().then(|| self.folder().join(name.replace('\\', "/"))))
    }

    /// The name by which the text would refer to `file`.
    pub fn name_of(&self, file: &Path) -> Result<String> {
        scene::route(&self.origin.with_file_name("."), file)
            .ok_or_else(|| Error::input(file, "its path is not Unicode"))
    }

    pub fn scene(&self) -> Result<Scene> {
        scene_from_text(&self.origin, &self.text, &|name| self.locate(name))
    }

    fn locate(&self, name: &str) -> Result<ArtSource, String> {
        self.own.get(name).map_or_else(|| crate::disk::locate(self.folder(), name), |own| Ok(own.source()))
    }

    pub fn table(&self, place: &TablePath) -> Option<&dyn TableLike> {
        place.find(&self.tables)
    }

    pub fn field(&self, place: &TablePath, name: &str) -> Option<&Value> {
        tables::field(self.table(place)?, name)
    }

    pub fn list(&self, place: &TablePath, name: &str) -> Vec<&dyn TableLike> {
        self.table(place).map(|table| tables::list(table, name)).unwrap_or_default()
    }

    pub fn keys(&self, row: Row) -> Vec<&dyn TableLike> {
        let (owner, name) = row.list();
        self.list(&owner, name)
    }

    pub fn key_at(&self, row: Row, frame: f64) -> Option<usize> {
        self.keys(row).iter().position(|key| keys::is_on(*key, frame))
    }

    /// The index of the key that has a plane's `drawing`th piece of art. The two differ if a key has only seeds.
    pub fn art_key(&self, plane: usize, drawing: usize) -> Option<usize> {
        self.keys(Row::Art(plane))
            .iter()
            .enumerate()
            .filter(|(_, key)| key.contains_key("art"))
            .nth(drawing)
            .map(|(key, _)| key)
    }

    pub fn art_name(&self, plane: usize, drawing: usize) -> Option<&str> {
        self.field(&Row::Art(plane).key(self.art_key(plane, drawing)?), "art")?.as_str()
    }

    /// The name of each file and each piece of art in memory that the text uses, with the plane that shows it, if any.
    pub fn names(&self) -> Vec<(String, Option<usize>)> {
        let name =
            |(place, field, plane): (TablePath, &str, _)| Some((self.field(&place, field)?.as_str()?.into(), plane));
        names::of_files(&self.tables).into_iter().filter_map(name).collect()
    }

    /// The document's text with its files renamed. `new` maps old names to new ones.
    pub fn renamed(&self, new: &BTreeMap<String, String>) -> String {
        let mut tables = (*self.tables).clone();
        for (place, field, _) in names::of_files(&self.tables) {
            let name = self.field(&place, field).and_then(|old| new.get(old.as_str()?));
            name.zip(place.make(&mut tables))
                .into_iter()
                .for_each(|(name, table)| tables::set(table, field, Some(name.into())));
        }
        self.written(&tables)
    }

    /// The text of `tables`, with the line endings that this document came with.
    fn written(&self, tables: &DocumentMut) -> String {
        let text = tables.to_string().replace("\r\n", "\n");
        if self.text.contains("\r\n") { text.replace('\n', "\r\n") } else { text }
    }

    /// The document after `edit`. It may not be a valid scene, which [`Self::scene`] finds out.
    pub fn edited(&self, edit: &Edit) -> Result<Self> {
        let (mut tables, mut own) = ((*self.tables).clone(), self.own.clone());
        edit.apply(&mut tables, &mut own)
            .ok_or_else(|| Error::input(&self.origin, "what was to be changed is not there"))?;
        let text = self.written(&tables);
        let mut edited =
            if *text == *self.text { Self { own, ..self.clone() } } else { Self::new(&self.origin, &text, own)? };
        let names = edited.names();
        edited.own.retain(|own, _| names.iter().any(|(name, _)| name == own));
        edited.originals = self.originals_after(edit, &edited);
        Ok(edited)
    }
}
