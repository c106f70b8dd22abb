//! Looking up glTF's indices with bounds checks, and saying where in the file an error lies.

use gltf::json::Index;

pub fn item<'a, T>(items: &'a [T], index: Index<T>, kind: &str) -> Result<&'a T, String> {
    let count = items.len();
    items.get(index.value()).ok_or_else(|| format!("{kind} index {index} is out of range: the file has {count}"))
}

/// Returns a function for `map_err` that puts `place` in front of an error message.
pub fn during(place: impl std::fmt::Display) -> impl FnOnce(String) -> String {
    move |cause| format!("{place}: {cause}")
}
