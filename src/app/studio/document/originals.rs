//! The imported files that the studio's own art was copied from, when the artist first changed it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Document, Edit, Row, names};
use crate::formats::version::Version;

/// The imported file that a piece of art in memory was copied from.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Original {
    /// The file's name in the scene.
    pub name: String,
    /// The key's `layer`, as the scene wrote it.
    layer: Option<String>,
    /// The file's version when it was copied.
    pub version: Version,
}

/// The planes and keys that an edit redraws.
fn redrawn(edit: &Edit) -> Vec<(usize, usize)> {
    match edit {
        Edit::Redraw { plane, key, .. } => vec![(*plane, *key)],
        Edit::All(edits) => edits.iter().flat_map(redrawn).collect(),
        _ => Vec::new(),
    }
}

impl Document {
    /// The originals of `edited`, which `edit` has just made from this document.
    pub(super) fn originals_after(&self, edit: &Edit, edited: &Self) -> BTreeMap<String, Original> {
        let copied = |(plane, key)| {
            let place = Row::Art(plane).key(key);
            let (name, copy) = (self.field(&place, "art")?.as_str()?, edited.field(&place, "art")?.as_str()?);
            let version = Version::of(&self.path_of(name)?)?.portable();
            let layer = self.field(&place, "layer").map(|layer| layer.clone().decorated("", "").to_string());
            Some((copy.to_owned(), Original { name: name.into(), layer, version }))
        };
        let all = self.originals.clone().into_iter().chain(redrawn(edit).into_iter().filter_map(copied));
        all.filter(|(copy, _)| edited.own.contains_key(copy)).collect()
    }

    /// The edit that shows the file called `name` again, in place of every copy of it.
    pub fn revert_to(&self, name: &str) -> Edit {
        let revert = |(place, field, _): (super::TablePath, &str, _)| {
            let original = self.originals.get(self.field(&place, field)?.as_str()?).filter(|own| own.name == name)?;
            let value = original.layer.as_ref().and_then(|layer| layer.parse().ok());
            Some([Edit::set(place.clone(), field, name), Edit::Set { place, name: "layer".into(), value }])
        };
        Edit::All(names::of_files(&self.tables).into_iter().filter_map(revert).flatten().collect())
    }
}
