//! The choice of one part of a file of art.

use crate::cel::error::suggest;

/// Which part of a drawing, a layered painting or a document of several pages to take.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum ArtPart {
    /// All that is visible.
    #[default]
    Whole,
    /// The layer or group with this label or id, even if it is hidden.
    Layer(String),
    /// The visible top-level layer with this index, counted from the back, or the page with this index.
    Stacked(usize),
}

/// The message for a layer that is not among `names`.
pub(super) fn no_layer_named<'a>(name: &str, names: impl Iterator<Item = &'a str> + Clone) -> String {
    format!("there is no layer \"{name}\"{}", suggest(name, names))
}

/// The message for an index that is past the last of `count` layers or pages.
pub(super) fn no_part_at(index: usize, count: usize, kind: &str) -> String {
    format!("there is no {kind} {}: it has {count}", index + 1)
}
