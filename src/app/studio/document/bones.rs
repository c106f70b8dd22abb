//! Renaming or deleting a bone, wherever the scene names it.

use toml_edit::{DocumentMut, Item, Value};

use super::edit::{name_at, plane_name};
use super::tables::{field, rearrange, set};
use super::{Row, TablePath, names};

/// Replaces `old` in a list of names, or removes it if there is no `new`. A list that is left empty is removed.
fn relist(tables: &mut DocumentMut, place: &TablePath, list: &str, old: &str, new: Option<&str>) -> Option<()> {
    let table = place.make(tables)?;
    let names = table.get_mut(list)?.as_array_mut()?;
    let index = names.iter().position(|name| name.as_str() == Some(old))?;
    match new {
        Some(new) => _ = names.replace(index, new),
        None if names.len() > 1 => _ = names.remove(index),
        None => set(table, list, None),
    }
    Some(())
}

/// Renames a bone or, with no `new` name, deletes it. Its children then pass to its parent and stay where they are.
pub fn rename(tables: &mut DocumentMut, plane: usize, bone: usize, new: Option<&str>) -> Option<()> {
    let (owner, clips) = (TablePath::plane(plane), names::clips(tables, plane));
    let own = owner.clone().item("bone", bone);
    let (old, parent) = (name_at(tables, &own, "name")?, name_at(tables, &own, "parent"));
    let (end, is_old) = (field(own.find(tables)?, "to").cloned(), |name: Option<String>| name.as_ref() == Some(&old));
    for child in names::items(tables, &owner, "bone") {
        if is_old(name_at(tables, &child, "parent")) {
            let child = child.make(tables)?;
            set(child, "parent", new.or(parent.as_deref()).map(Value::from));
            (new.is_none() && !child.contains_key("from")).then(|| set(child, "from", end.clone()));
        }
    }
    let poses = clips.iter().chain([&owner]).flat_map(|place| names::items(tables, place, "pose"));
    let values = poses.flat_map(|pose| ["angles", "reach", "reach_weight"].map(|name| pose.clone().table(name)));
    for place in Vec::from_iter(values.chain(clips.iter().map(|clip| clip.clone().table("joints")))) {
        if place.find(tables).is_some_and(|table| table.contains_key(&old)) {
            let table = place.make(tables)?;
            new.zip(table.remove(&old)).map(|(new, value)| table.insert(new, value));
        }
    }
    clips.iter().for_each(|clip| _ = relist(tables, clip, "only", &old, new));
    for key in names::keys(tables, Row::Play(plane)) {
        let is_own = |mark: &Item| mark.get("bone").and_then(Item::as_str) == Some(&old);
        rearrange(key.make(tables)?, "marks", |marks| {
            marks.retain(|mark| new.is_some() || !is_own(mark));
            let own = marks.iter_mut().filter(|mark| is_own(mark)).filter_map(Item::as_table_like_mut);
            own.for_each(|mark| set(mark, "bone", new.map(Value::from)));
        });
    }
    for part in names::planes(tables).map(TablePath::plane) {
        let is_child = name_at(tables, &part, "parent") == Some(plane_name(tables, plane));
        if part == owner || (is_child && names::items(tables, &part, "bone").is_empty()) {
            relist(tables, &part, "skin", &old, new);
        }
        if is_child && is_old(name_at(tables, &part, "hang")) {
            set(part.make(tables)?, "hang", new.map(Value::from));
        }
    }
    match new {
        Some(new) => set(own.make(tables)?, "name", Some(new.into())),
        None => rearrange(owner.make(tables)?, "bone", |bones| drop(bones.remove(bone))),
    }
    Some(())
}
