//! Lists the tables of a scene's text: its planes, keys and clips, and the places that name a file or a colour.

use toml_edit::DocumentMut;

use super::tables::list;
use super::{Row, TablePath};
use crate::scene::ArtSource;

fn count(tables: &DocumentMut, place: &TablePath, name: &str) -> std::ops::Range<usize> {
    0..place.find(tables).map_or(0, |table| list(table, name).len())
}

pub fn planes(tables: &DocumentMut) -> std::ops::Range<usize> {
    count(tables, &TablePath::FILM, "plane")
}

pub fn keys(tables: &DocumentMut, row: Row) -> Vec<TablePath> {
    let (owner, name) = row.list();
    items(tables, &owner, name)
}

/// A plane's art keys, and then its spare drawings.
pub fn drawings(tables: &DocumentMut, plane: usize) -> Vec<TablePath> {
    [keys(tables, Row::Art(plane)), items(tables, &TablePath::plane(plane), "spare")].concat()
}

pub fn items(tables: &DocumentMut, place: &TablePath, list: &str) -> Vec<TablePath> {
    count(tables, place, list).map(|index| place.clone().item(list, index)).collect()
}

pub fn clips(tables: &DocumentMut, plane: usize) -> Vec<TablePath> {
    let all = TablePath::plane(plane).table("clips");
    all.find(tables).into_iter().flat_map(|table| table.iter()).map(|(name, _)| all.clone().table(name)).collect()
}

/// Each place that can name a file, as a table and a field, with the plane's index if the file is a key's art.
pub fn of_files(tables: &DocumentMut) -> Vec<(TablePath, &'static str, Option<usize>)> {
    let art =
        planes(tables).flat_map(|plane| drawings(tables, plane).into_iter().map(move |key| (key, "art", Some(plane))));
    let palettes = keys(tables, Row::Palette).into_iter().map(|key| (key, "file", None));
    let clips = planes(tables).flat_map(|plane| clips(tables, plane)).map(|clip| (clip, "file", None));
    let is_written =
        |key: &TablePath| key.find(tables).and_then(|key| key.get("art")?.as_str()).is_some_and(ArtSource::is_written);
    let of_film = ["sound", "notes"].map(|name| (TablePath::FILM, name, None));
    art.filter(|(key, ..)| !is_written(key)).chain(clips).chain(palettes).chain(of_film).collect()
}

/// Every drive of the scene, of its planes and of their effects.
pub fn drives(tables: &DocumentMut) -> Vec<TablePath> {
    let planes = planes(tables).map(TablePath::plane);
    let effects = planes.clone().flat_map(|plane| items(tables, &plane, "effect"));
    planes.chain(effects).chain([TablePath::FILM]).flat_map(|owner| items(tables, &owner, "drive")).collect()
}

pub fn of_colours(tables: &DocumentMut) -> Vec<(TablePath, String)> {
    let mut places = vec![(TablePath::FILM, "background".into()), (TablePath::FILM.table("colour"), "haze".into())];
    for plane in planes(tables) {
        let ties = TablePath::plane(plane).table("ties");
        places.extend(["ink", "beam"].map(|name| (TablePath::plane(plane), name.into())));
        places.extend(
            ties.find(tables).into_iter().flat_map(|table| table.iter()).map(|(name, _)| (ties.clone(), name.into())),
        );
        places.extend(keys(tables, Row::Move(plane)).into_iter().map(|key| (key, "tint".into())));
        for key in drawings(tables, plane) {
            places.extend(count(tables, &key, "seeds").map(|seed| (key.clone().item("seeds", seed), "colour".into())));
        }
    }
    places
}
