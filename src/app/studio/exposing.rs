//! Choosing which of a plane's drawings shows when: one at a time from the picker, or many from a lip-sync file.

use std::collections::HashSet;
use std::path::Path;

use toml_edit::{Table, TableLike};

use super::document::drawing_of;
use super::document::tables::{as_name, field, frame_of, number};
use super::{Edit, Row, Studio, TablePath};
use crate::cel::error::{Error, Result};
use crate::formats::lip_sync;
use crate::scene::{Art, ArtSource};

/// One of the different drawings that a plane shows or keeps.
#[derive(Clone)]
pub struct PlaneDrawing {
    /// Its index into the scene's art.
    pub art: usize,
    /// The name of its layer or its file. It is empty if the drawing was made in the studio and has not been saved.
    pub name: String,
    /// The fields with which a key shows it.
    fields: Table,
}

impl PlaneDrawing {
    fn key(&self, frame: f64, holds: bool) -> Table {
        let mut key = Table::from_iter([("frame", number(frame))]);
        key.extend(self.fields.iter().map(|(name, item)| (name, item.clone())));
        key.extend(holds.then_some(("ease", "hold")));
        key
    }
}

impl Studio {
    /// A plane's different drawings, in order of their names in the scene, so that exposing one does not reorder them.
    /// Breakdowns come last, so that making one does not change the others' numbers.
    pub(super) fn drawings_of(&self, plane: usize) -> Vec<PlaneDrawing> {
        let (document, Some(own), mut met) = (self.document(), self.scene().planes.get(plane), HashSet::new()) else {
            return Vec::new();
        };
        let keys = document.keys(Row::Art(plane)).into_iter().filter(|key| key.contains_key("art"));
        let keys = keys.zip((0..own.drawing_count()).map(|drawing| own.art_of_drawing(drawing)));
        let spares = document.list(&TablePath::plane(plane), "spare").into_iter().zip(own.spares.iter().copied());
        let drawing = |(key, art): (&dyn TableLike, usize)| {
            let (identity, file) =
                (drawing_of(key).filter(|own| met.insert(own.clone()))?, field(key, "art")?.as_str()?);
            let file = document.originals.get(file).map_or(file, |original| &original.name);
            let stem = Path::new(file).file_stem().filter(|_| !document.own.contains_key(file)).unwrap_or_default();
            let name = field(key, "layer").and_then(as_name).unwrap_or(stem.to_string_lossy().into());
            let fields = ["art", "layer", "seeds"]
                .map(|name| Some((name, key.get(name)?.clone().into_value().ok()?.decorated(" ", ""))));
            Some((
                key.contains_key("between"),
                identity,
                PlaneDrawing { art, name, fields: fields.into_iter().flatten().collect() },
            ))
        };
        let mut drawings = Vec::from_iter(keys.chain(spares).filter_map(drawing));
        drawings.sort_by(|a, b| a.0.cmp(&b.0).then(natord::compare_ignore_case(&a.1, &b.1)));
        drawings.into_iter().map(|(.., drawing)| drawing).collect()
    }

    /// The place among `drawings` of the one that the chosen plane shows at the playhead, or showed last.
    pub(super) fn exposed_among(&self, drawings: &[PlaneDrawing]) -> Option<usize> {
        let own = self.chosen_plane()?;
        let art = &self.scene().art[own.art_of_drawing(own.drawing_at(self.frame()))];
        let is_same = |other: usize| {
            let other = &self.scene().art[other];
            let words = |art: &Art| if let ArtSource::Text(own) = &art.source { Some(own.words.clone()) } else { None };
            (other.source.serial(), other.files().next(), &other.part, words(other))
                == (art.source.serial(), art.files().next(), &art.part, words(art))
        };
        drawings.iter().position(|drawing| is_same(drawing.art))
    }

    /// The edit that shows drawings of a plane at their frames, in place of its keys from the first to the last of those.
    /// With `holds`, there are no inbetweens into them or between them.
    fn exposed(&self, plane: usize, exposures: &[(f64, &PlaneDrawing)], holds: bool) -> Option<Edit> {
        let frames = exposures.first()?.0..=exposures.last()?.0;
        let is_before = |key: &&dyn TableLike| frame_of(*key) < *frames.start() && key.contains_key("art");
        let before = self.document().keys(Row::Art(plane)).iter().rposition(is_before).filter(|_| holds);
        let keys = exposures.iter().map(|(frame, drawing)| drawing.key(*frame, holds)).collect();
        let hold = before.map(|key| Edit::set(Row::Art(plane).key(key), "ease", "hold"));
        Some(Edit::All(hold.into_iter().chain([Edit::Expose { plane, frames, keys }]).collect()))
    }

    /// Shows one of the chosen plane's drawings from the playhead on.
    pub(super) fn expose(&mut self, index: usize) {
        let (drawings, frame) = (self.drawings_of(self.plane), self.frame().floor());
        let edit = drawings
            .get(index)
            .and_then(|own| self.exposed(self.plane, &[(frame, own)], self.tool_settings.holds_exposures));
        match edit {
            Some(edit) => _ = self.apply(&edit).then(|| self.choose(Row::Art(self.plane))),
            None => self.say(format!("This plane has no drawing {}", index + 1)),
        }
    }

    /// Shows the drawing that is `by` places on from the one that is showing.
    pub(super) fn expose_next(&mut self, by: isize) {
        let drawings = self.drawings_of(self.plane);
        let next = self.exposed_among(&drawings).map(|now| (now as isize + by).rem_euclid(drawings.len() as isize));
        next.into_iter().for_each(|next| self.expose(next as usize));
    }

    /// The edit that exposes the chosen plane's drawings as a lip-sync file says. It starts with the sound track or, if
    /// there is none, at the playhead. Drawings that are not named as mouths are taken in order, as Rhubarb's.
    pub(super) fn lip_synced(&self, path: &Path) -> Result<Edit> {
        const IN_ORDER: [&str; 9] = ["A", "B", "C", "D", "E", "F", "G", "H", "X"];
        let (scene, drawings) = (self.scene(), self.drawings_of(self.plane));
        let (cues, mut names) =
            (lip_sync::read(path, scene.fps)?, Vec::from_iter(drawings.iter().map(|own| own.name.clone())));
        if cues.iter().all(|(_, mouth)| mouth.among(&names).is_err()) {
            names = IN_ORDER.iter().take(drawings.len()).map(|name| (*name).into()).collect();
        }
        let (start, mut exposures) = (scene.sound.as_ref().map_or(self.frame(), |sound| sound.start_frame), Vec::new());
        for (seconds, mouth) in cues {
            let lacking = |name| {
                Error::input(
                    path,
                    format_args!("it needs the mouth {name}, and the chosen plane has no drawing of that name"),
                )
            };
            let (frame, drawing) = ((start + seconds * scene.fps).round(), mouth.among(&names).map_err(lacking)?);
            exposures.pop_if(|last: &mut (f64, usize)| last.0 == frame);
            exposures.push((frame, drawing));
        }
        let last = exposures.pop();
        exposures.dedup_by_key(|(_, drawing)| *drawing);
        let exposures =
            Vec::from_iter(exposures.into_iter().chain(last).map(|(frame, drawing)| (frame, &drawings[drawing])));
        Ok(self.exposed(self.plane, &exposures, true).unwrap_or(Edit::All(Vec::new())))
    }
}
