//! Following glTF's indices, and saying where a fault lies.

use gltf::json::Index;

pub fn item<'a, T>(items: &'a [T], index: Index<T>, kind: &str) -> Result<&'a T, String> {
    let count = items.len();
    items.get(index.value()).ok_or_else(|| format!("{kind} index {index} is out of range: the file has {count}"))
}

/// Says where a fault was met.
pub fn during(place: impl std::fmt::Display) -> impl FnOnce(String) -> String {
    move |cause| format!("{place}: {cause}")
}
