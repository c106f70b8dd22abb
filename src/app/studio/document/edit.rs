//! Every change that can be made to a document.

use std::collections::BTreeMap;

use toml_edit::{DocumentMut, Item, Table, TableLike, Value};

use super::tables::{as_name, field, number, rearrange, set, uncommented};
use super::{Row, TablePath, UnsavedArt, bones, exposures, keys, names};

/// The art for a key: a file, or art that the studio holds in memory.
#[derive(Clone, Debug)]
pub enum KeyArt {
    /// A file, by its name in the scene.
    File(String),
    Own(UnsavedArt),
}

/// A change to a document.
#[derive(Clone, Debug)]
pub enum Edit {
    /// Sets a field. A `value` of `None` removes the field, so that it takes its default.
    Set {
        place: TablePath,
        name: String,
        value: Option<Value>,
    },
    /// Adds a table to a list, such as a key's seeds.
    Append {
        place: TablePath,
        list: &'static str,
        fields: Vec<(&'static str, Value)>,
    },
    Remove {
        place: TablePath,
        list: &'static str,
        index: usize,
    },
    /// Sets a field on the key at `frame`, which is made if there is none.
    Key {
        row: Row,
        frame: f64,
        name: &'static str,
        value: Value,
    },
    MoveKey {
        row: Row,
        key: usize,
        frame: f64,
    },
    /// Copies a key to `frame`. The copy shares the original's art.
    CopyKey {
        row: Row,
        key: usize,
        frame: f64,
    },
    DeleteKey {
        row: Row,
        key: usize,
    },
    /// Moves or copies several keys of a row at once, each to its new frame. One that has no new frame is deleted.
    Retime {
        row: Row,
        keys: Vec<(usize, Option<f64>)>,
        is_copy: bool,
    },
    /// Replaces a plane's keys within `frames` by `keys`. A drawing that no key shows any more is kept as a spare.
    Expose {
        plane: usize,
        frames: std::ops::RangeInclusive<f64>,
        keys: Vec<Table>,
    },
    /// Sets the art of the key at `frame`, which is made if there is none.
    SetArt {
        plane: usize,
        frame: f64,
        art: KeyArt,
    },
    /// Adds a breakdown, which replaces the inbetween at the share `between` of its pair's interval.
    AddBreakdown {
        plane: usize,
        frame: f64,
        art: KeyArt,
        between: f64,
    },
    /// Replaces a key's art, on every key of the plane that shows it. Any file that it came from is not changed.
    Redraw {
        plane: usize,
        key: usize,
        art: UnsavedArt,
    },
    /// Adds a plane. Without art, the plane is a fountain.
    AddPlane {
        name: String,
        depth: f64,
        art: Option<KeyArt>,
    },
    /// Adds a plane that has been written out whole.
    ImportPlane(Table),
    CopyPlane(usize),
    DeletePlane(usize),
    RenamePlane {
        plane: usize,
        name: String,
    },
    /// Renames a bone, or deletes it if `name` is `None`.
    RenameBone {
        plane: usize,
        bone: usize,
        name: Option<String>,
    },
    /// Renames a palette colour. A new name of "#rrggbb" removes the entry, and its uses become that fixed colour.
    RenameColour {
        old: String,
        new: String,
    },
    /// Replaces the whole text of the scene.
    Rewrite(String),
    All(Vec<Edit>),
}

type Owned = BTreeMap<String, UnsavedArt>;

fn admit(own: &mut Owned, art: &KeyArt) -> String {
    match art {
        KeyArt::File(name) => name.clone(),
        KeyArt::Own(art) => {
            let name =
                (1_u32..).map(|number| format!(":{number}")).find(|name| !own.contains_key(name)).unwrap_or_default();
            own.insert(name.clone(), art.clone());
            name
        }
    }
}

pub(super) fn name_at(tables: &DocumentMut, place: &TablePath, name: &str) -> Option<String> {
    as_name(field(place.find(tables)?, name)?)
}

/// `wanted`, with a number after it if a plane has that name.
fn free_name(tables: &DocumentMut, wanted: &str) -> String {
    let taken: Vec<_> =
        names::planes(tables).filter_map(|plane| name_at(tables, &TablePath::plane(plane), "name")).collect();
    let stem =
        wanted.rsplit_once(' ').filter(|(_, number)| number.parse::<u32>().is_ok()).map_or(wanted, |(stem, _)| stem);
    let mut names = [wanted.to_owned()].into_iter().chain((2_u32..).map(|number| format!("{stem} {number}")));
    names.find(|name| !taken.contains(name)).unwrap_or_default()
}

/// A plane's name. A plane that has none goes by its number, as in "plane 2".
pub(super) fn plane_name(tables: &DocumentMut, plane: usize) -> String {
    name_at(tables, &TablePath::plane(plane), "name").unwrap_or_else(|| format!("plane {}", plane + 1))
}

/// Gives a plane's children another parent, or none.
fn reparent(tables: &mut DocumentMut, plane: usize, new: Option<&str>) -> Option<()> {
    let old = plane_name(tables, plane);
    for place in names::planes(tables).map(TablePath::plane) {
        if name_at(tables, &place, "parent").as_ref() == Some(&old) {
            let child = place.make(tables)?;
            set(child, "parent", new.map(Value::from));
            let skin = (!child.contains_key("bone")).then_some("skin");
            ["lag", "damping", "hang"]
                .into_iter()
                .chain(skin)
                .filter(|_| new.is_none())
                .for_each(|name| set(child, name, None));
        }
    }
    Some(())
}

fn show(key: &mut dyn TableLike, name: &str) {
    set(key, "art", Some(name.into()));
    set(key, "layer", None);
}

fn redraw(tables: &mut DocumentMut, own: &mut Owned, plane: usize, key: usize, art: &UnsavedArt) -> Option<()> {
    let identity =
        |tables: &DocumentMut, key: &TablePath| Some((name_at(tables, key, "art")?, name_at(tables, key, "layer")));
    let old = identity(tables, &Row::Art(plane).key(key))?;
    if let Some(known) = own.get_mut(&old.0) {
        *known = art.clone();
        return Some(());
    }
    let name = admit(own, &KeyArt::Own(art.clone()));
    for key in names::keys(tables, Row::Art(plane)) {
        if identity(tables, &key).as_ref() == Some(&old) {
            show(key.make(tables)?, &name);
        }
    }
    Some(())
}

fn copy_plane(tables: &mut DocumentMut, own: &mut Owned, plane: usize) -> Option<()> {
    let (copy, mut renamed) = (names::planes(tables).end, BTreeMap::new());
    let name = free_name(tables, &name_at(tables, &TablePath::plane(plane), "name").unwrap_or("plane".into()));
    let table = uncommented(tables.get("plane")?.get(plane)?);
    rearrange(tables.as_table_mut(), "plane", |planes| planes.push(table));
    set(TablePath::plane(copy).make(tables)?, "name", Some(name.into()));
    for key in names::drawings(tables, copy) {
        if let Some((old, art)) =
            name_at(tables, &key, "art").and_then(|old| Some((old.clone(), own.get(&old)?.clone())))
        {
            show(key.make(tables)?, renamed.entry(old).or_insert_with(|| admit(own, &KeyArt::Own(art))));
        }
    }
    Some(())
}

fn rename_colour(tables: &mut DocumentMut, old: &str, new: &str) -> Option<()> {
    for (place, name) in names::of_colours(tables) {
        if name_at(tables, &place, &name).as_deref() == Some(old) {
            set(place.make(tables)?, &name, Some(new.into()));
        }
    }
    for colours in names::keys(tables, Row::Palette).into_iter().map(|key| key.table("colours")) {
        if colours.find(tables).is_some_and(|colours| colours.contains_key(old)) {
            let colours = colours.make(tables)?;
            let colour = colours.remove(old).filter(|_| !new.starts_with('#'));
            colour.into_iter().for_each(|colour| _ = colours.insert(new, colour));
        }
    }
    Some(())
}

impl Edit {
    pub fn set(place: TablePath, name: &str, value: impl Into<Value>) -> Self {
        Self::Set { place, name: name.into(), value: Some(value.into()) }
    }

    pub fn unset(place: TablePath, name: &str) -> Self {
        Self::Set { place, name: name.into(), value: None }
    }

    /// The planes that the edit changes. Hiding, soloing and locking a plane do not count.
    pub fn planes(&self) -> Vec<usize> {
        let plane = match self {
            Self::All(edits) => return edits.iter().flat_map(Self::planes).collect(),
            Self::Set { name, .. } if matches!(name.as_str(), "hidden" | "solo" | "locked") => None,
            Self::Set { place, .. } | Self::Append { place, .. } | Self::Remove { place, .. } => place.plane_index(),
            Self::Key { row, .. }
            | Self::MoveKey { row, .. }
            | Self::CopyKey { row, .. }
            | Self::DeleteKey { row, .. }
            | Self::Retime { row, .. } => row.plane(),
            Self::Expose { plane, .. }
            | Self::SetArt { plane, .. }
            | Self::AddBreakdown { plane, .. }
            | Self::Redraw { plane, .. }
            | Self::DeletePlane(plane)
            | Self::RenamePlane { plane, .. }
            | Self::RenameBone { plane, .. } => Some(*plane),
            Self::AddPlane { .. }
            | Self::ImportPlane(_)
            | Self::CopyPlane(_)
            | Self::RenameColour { .. }
            | Self::Rewrite(_) => None,
        };
        plane.into_iter().collect()
    }

    /// Applies the edit. Returns `None` if it refers to something that does not exist.
    pub(super) fn apply(&self, tables: &mut DocumentMut, own: &mut Owned) -> Option<()> {
        match self {
            Self::Set { place, value: None, .. } if place.find(tables).is_none() => {}
            Self::Set { place, name, value } => set(place.make(tables)?, name, value.clone()),
            Self::Append { place, list, fields } => {
                rearrange(place.make(tables)?, list, |items| items.push(Table::from_iter(fields.clone()).into()));
            }
            Self::Remove { place, list, index } => {
                place.clone().item(list, *index).find(tables)?;
                rearrange(place.make(tables)?, list, |items| drop(items.remove(*index)));
            }
            Self::Key { row, frame, name, value } => {
                keys::change(tables, *row, |keys| {
                    keys::on(keys, *frame, name).map(|key| set(key, name, Some(value.clone())))
                })?;
            }
            Self::MoveKey { row, key, frame } => keys::change(tables, *row, |keys| {
                keys.get_mut(*key)?.as_table_like_mut().map(|key| set(key, "frame", Some(number(*frame))))
            })?,
            Self::CopyKey { row, key, frame } => keys::change(tables, *row, |keys| {
                keys.push(uncommented(keys.get(*key)?));
                let copy = keys.last_mut().and_then(Item::as_table_like_mut)?;
                set(copy, "frame", Some(number(*frame)));
                ["hints", "arcs", "between", "repeat", "path", "face", "via", "marks"]
                    .into_iter()
                    .for_each(|name| set(copy, name, None));
                Some(())
            })?,
            Self::DeleteKey { row, key } => {
                keys::change(tables, *row, |keys| (*key < keys.len()).then(|| drop(keys.remove(*key))))?
            }
            Self::Retime { row, keys, is_copy } => exposures::retime(tables, *row, keys, *is_copy)?,
            Self::Expose { plane, frames, keys } => exposures::expose(tables, *plane, frames, keys)?,
            Self::ImportPlane(table) => {
                let mut table = table.clone();
                let name = free_name(tables, &as_name(field(&table, "name")?)?);
                set(&mut table, "name", Some(name.into()));
                rearrange(tables.as_table_mut(), "plane", |planes| planes.push(table.into()));
            }
            Self::SetArt { plane, frame, art } => {
                let name = admit(own, art);
                keys::change(tables, Row::Art(*plane), |keys| {
                    keys::on(keys, *frame, "art").map(|key| show(key, &name))
                })?;
            }
            Self::AddBreakdown { plane, frame, art, between } => {
                let name = admit(own, art);
                keys::add_breakdown(tables, *plane, *frame, *between, |key| show(key, &name))?;
            }
            Self::Redraw { plane, key, art } => redraw(tables, own, *plane, *key, art)?,
            Self::AddPlane { name, depth, art } => {
                let (plane, fields) = (
                    names::planes(tables).end,
                    vec![("name", free_name(tables, name).into()), ("depth", number(*depth))],
                );
                Self::Append { place: TablePath::FILM, list: "plane", fields }.apply(tables, own)?;
                match art {
                    Some(art) => Self::SetArt { plane, frame: 0.0, art: art.clone() }.apply(tables, own)?,
                    None => _ = TablePath::plane(plane).table("fountain").make(tables)?,
                }
            }
            Self::CopyPlane(plane) => copy_plane(tables, own, *plane)?,
            Self::DeletePlane(plane) => {
                reparent(tables, *plane, None)?;
                // The later planes' numbers are about to change. If a child refers to an unnamed one by its number, the
                // unnamed ones are given their old numbers as names.
                let mut unnamed = Vec::from_iter(
                    names::planes(tables)
                        .skip(plane + 1)
                        .map(|later| (TablePath::plane(later), format!("plane {}", later + 1))),
                );
                unnamed.retain(|(place, _)| name_at(tables, place, "name").is_none());
                let mut parents =
                    names::planes(tables).filter_map(|child| name_at(tables, &TablePath::plane(child), "parent"));
                if parents.any(|parent| unnamed.iter().any(|(_, name)| *name == parent)) {
                    for (place, name) in unnamed {
                        set(place.make(tables)?, "name", Some(name.into()));
                    }
                }
                Self::Remove { place: TablePath::FILM, list: "plane", index: *plane }.apply(tables, own)?;
            }
            Self::RenamePlane { plane, name } => {
                let name = free_name(tables, name);
                reparent(tables, *plane, Some(&name))?;
                set(TablePath::plane(*plane).make(tables)?, "name", Some(name.into()));
            }
            Self::RenameBone { plane, bone, name } => bones::rename(tables, *plane, *bone, name.as_deref())?,
            Self::RenameColour { old, new } => rename_colour(tables, old, new)?,
            Self::Rewrite(text) => *tables = text.parse().ok()?,
            Self::All(edits) => edits.iter().try_for_each(|edit| edit.apply(tables, own))?,
        }
        Some(())
    }
}
