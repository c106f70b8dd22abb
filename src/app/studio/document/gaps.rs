//! Builds a scene even when some of its files are missing or damaged.
//!
//! The document keeps every name and setting. The scene that is shown is built from a copy of the text, in which a
//! crossed box stands in for missing art and whatever depends on a missing file is left out. So `play` and `render`
//! stay strict, and a save loses nothing.

use std::collections::BTreeSet;

use kurbo::Rect;
use toml_edit::DocumentMut;

use super::edit::name_at;
use super::tables::set;
use super::{Document, Row, TablePath, names};
use crate::cel::drawing::{Drawing, Stroke};
use crate::cel::error::{Error, Result};
use crate::disk::{Reader, scene_from_text};
use crate::formats::{file, model};
use crate::scene::{Art, ArtSource, Scene};

/// The plane's settings that need a painting, a model or a signal.
const MEDIUM_SETTINGS: [&str; 16] = [
    "points",
    "tile",
    "crisp",
    "index",
    "cycles",
    "cycling",
    "rate",
    "wireframe",
    "clip",
    "follow",
    "spin",
    "camera",
    "gain",
    "swap",
    "flip",
    "pps",
];
/// The plane's settings that need its clips.
const MOTION_SETTINGS: [&str; 4] = ["clip", "clips", "play", "pose"];
/// The colour given to every name that a missing palette file might have defined.
const UNKNOWN_COLOUR: &str = "#808080";

/// A file that the scene names, and that cannot be read.
#[derive(Clone, Debug, PartialEq)]
pub struct MissingFile {
    pub name: String,
    pub cause: String,
}

fn crossed_box(page: Rect) -> ArtSource {
    let Rect { x0, y0, x1, y1 } = page.inflate(-0.1 * page.width(), -0.1 * page.height());
    let corners = [(x0, y0), (x1, y0), (x1, y1), (x0, y1)].map(kurbo::Point::from);
    let lines = [&[0, 1, 2, 3, 0][..], &[0, 2], &[1, 3]];
    let strokes = lines.map(|line| Stroke::through(line.iter().map(|&corner| corners[corner])));
    ArtSource::Memory(Drawing::new(page, strokes.into()).into())
}

pub fn is_stand_in(art: &Art) -> bool {
    matches!(art.source, ArtSource::Memory(_)) && art.is_drawing()
}

/// Gives each stand-in the page of its plane's other art, since a plane takes its scale from its first key.
pub fn fit_stand_ins(scene: &mut Scene, reader: &Reader) {
    for plane in &scene.planes {
        let (missing, there): (Vec<usize>, Vec<_>) = plane.keys.iter().partition(|&&art| is_stand_in(&scene.art[art]));
        let other = there.first().filter(|_| !missing.is_empty()).and_then(|&art| reader.drawing(&scene.art[art]).ok());
        if let Some(other) = other {
            missing.into_iter().for_each(|art| scene.art[art].source = crossed_box(other.page));
        }
    }
}

fn remove(tables: &mut DocumentMut, place: &TablePath, settings: &[&str]) {
    place.make(tables).into_iter().for_each(|table| settings.iter().for_each(|name| set(table, name, None)));
}

/// Removes the settings of a plane that cannot work with stand-ins in place of its missing art.
fn do_without_art(tables: &mut DocumentMut, plane: usize, is_missing: impl Fn(&str) -> bool) {
    let keys = names::keys(tables, Row::Art(plane)).into_iter();
    let keys = Vec::from_iter(keys.filter_map(|key| Some((name_at(tables, &key, "art")?, key))));
    for (index, (_, key)) in keys.iter().enumerate() {
        if keys[index..].iter().take(2).any(|(art, _)| is_missing(art)) {
            remove(tables, key, &["hints"]);
            key.make(tables).into_iter().for_each(|key| set(key, "ease", Some("hold".into())));
        }
    }
    let (lost, kept): (Vec<_>, Vec<_>) = keys.iter().map(|(art, _)| art).partition(|art| is_missing(art));
    let kinds = |art: &[&String]| BTreeSet::from_iter(art.iter().map(|name| file::extension(name.as_ref())));
    if !kinds(&lost).is_subset(&kinds(&kept)) {
        remove(tables, &TablePath::plane(plane), &MEDIUM_SETTINGS);
    }
    if lost.iter().any(|name| model::is_model(name.as_ref())) {
        remove(tables, &TablePath::plane(plane), &[&MOTION_SETTINGS[..], &["bone"]].concat());
        names::planes(tables).for_each(|other| remove(tables, &TablePath::plane(other), &["hang"]));
    }
}

/// Replaces a palette key's missing file with a grey for each undefined colour that the scene uses.
fn do_without_palette(tables: &mut DocumentMut, key: &TablePath) {
    let used = names::of_colours(tables).into_iter().filter_map(|(place, field)| name_at(tables, &place, &field));
    let mut unknown = BTreeSet::from_iter(used.filter(|name| !name.starts_with('#')).chain(["0".into()]));
    let keys = names::keys(tables, Row::Palette);
    let is_known = |name: &str| keys.iter().any(|key| name_at(tables, &key.clone().table("colours"), name).is_some());
    unknown.retain(|name| name == "0" || !is_known(name));
    remove(tables, key, &["file"]);
    if let Some(colours) = key.clone().table("colours").make(tables) {
        unknown.iter().for_each(|name| set(colours, name, Some(UNKNOWN_COLOUR.into())));
    }
}

impl Document {
    fn scene_without(&self, gaps: &[MissingFile]) -> Result<Scene> {
        let (mut tables, lost) = ((*self.tables).clone(), BTreeSet::from_iter(gaps.iter().map(|gap| &*gap.name)));
        let is_missing = |name: &str| lost.contains(name);
        let missing = |place: &TablePath, field| name_at(&self.tables, place, field).filter(|name| is_missing(name));
        for plane in names::planes(&self.tables) {
            do_without_art(&mut tables, plane, is_missing);
            if names::clips(&self.tables, plane).iter().any(|clip| missing(clip, "file").is_some()) {
                remove(&mut tables, &TablePath::plane(plane), &MOTION_SETTINGS);
            }
        }
        for key in names::keys(&self.tables, Row::Palette).iter().filter(|key| missing(key, "file").is_some()) {
            do_without_palette(&mut tables, key);
        }
        if missing(&TablePath::FILM, "sound").is_some() {
            remove(&mut tables, &TablePath::FILM, &["sound", "sound_start"]);
            // The studio has no live input, so a drive that follows that stays at rest.
            let drives = names::drives(&self.tables).into_iter();
            for drive in drives
                .filter(|own| name_at(&self.tables, own, "from").is_some_and(|from| from.eq_ignore_ascii_case("sound")))
            {
                drive.make(&mut tables).into_iter().for_each(|drive| set(drive, "from", Some("input".into())));
            }
        }
        if missing(&TablePath::FILM, "notes").is_some() {
            remove(&mut tables, &TablePath::FILM, &["notes"]);
        }
        let [width, height] = Scene::DEFAULT_SIZE.map(f64::from);
        let stand_in = crossed_box(Rect::new(0.0, 0.0, width, height));
        let locate = |name: &str| if is_missing(name) { Ok(stand_in.clone()) } else { self.locate(name) };
        let scene = scene_from_text(&self.origin, &tables.to_string(), &locate)?;
        // A take is written into the scene's text, so the scene must keep the original text and not the reduced copy.
        Ok(Scene { text: Some(self.text.clone()), ..scene })
    }

    /// Builds the scene without any files that cannot be read, and returns those files as well.
    pub fn scene_with_gaps(&self) -> Result<(Scene, Vec<MissingFile>)> {
        let mut fault = match self.scene() {
            Ok(scene) => return Ok((scene, Vec::new())),
            Err(fault) => fault,
        };
        let names = BTreeSet::from_iter(self.names().into_iter().map(|(name, _)| name));
        let missing = |name: &String| Some(MissingFile { name: name.clone(), cause: self.locate(name).err()? });
        let (mut gaps, mut tried) = (Vec::from_iter(names.iter().filter_map(missing)), 0);
        // A file that exists but is damaged is found only by building the scene, which reports one at a time.
        loop {
            if let Error::Input(report) = &fault {
                let is_blamed =
                    |name: &&String| self.locate(name).is_ok_and(|own| own.files().any(|own| own == report.file));
                let damaged = names.iter().filter(is_blamed).find(|name| gaps.iter().all(|gap| gap.name != **name));
                gaps.extend(damaged.map(|name| MissingFile { name: name.clone(), cause: fault.to_string() }));
            }
            if std::mem::replace(&mut tried, gaps.len()) == gaps.len() {
                return Err(fault);
            }
            match self.scene_without(&gaps) {
                Ok(scene) => return Ok((scene, gaps)),
                Err(next) => fault = next,
            }
        }
    }
}
