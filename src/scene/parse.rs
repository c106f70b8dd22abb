//! Reading a scene file's text into its tables.

use std::path::Path;

use serde::Deserialize;

use super::schema::SceneFile;
use crate::cel::error::{Error, Result};
use crate::cel::limits;
use crate::formats::text::line_at;

/// The newest version of the scene format that this program reads.
pub const VERSION: i64 = 1;

/// Parses a scene file. The version is checked first, since a newer file may have keys that this program does not know.
pub fn parse(path: &Path, text: &str) -> Result<SceneFile> {
    let refuse = |error: toml::de::Error| super::refusal(path, text, &error);
    let crowded =
        |line| Error::input_at(path, line, format!("there are more planes than the limit of {}", limits::PLANES));
    // Parsing takes a hundred times the memory of the text, so the limits on size are checked before it.
    if let Some((line, _)) =
        (1..).zip(text.lines()).filter(|(_, line)| line.starts_with("[[plane]]")).nth(limits::PLANES)
    {
        return Err(crowded(line));
    }
    if let Some((at, _)) = text.match_indices(['[', '{', ',', '=']).nth(limits::SCENE_MARKS) {
        let cause =
            format!("there are more brackets, commas and equals signs than the limit of {}", limits::SCENE_MARKS);
        return Err(Error::input_at(path, line_at(text, at), cause));
    }
    let tables = toml::de::DeTable::parse(text).map_err(refuse)?;
    if tables.get_ref().is_empty() {
        return Err(Error::input(path, "the scene is empty"));
    }
    if let Some(version) = tables.get_ref().get("version") {
        let written = text.get(version.span()).unwrap_or_default();
        let refuse = |cause: String| Err(Error::input_at(path, line_at(text, version.span().start), cause));
        match written.parse::<i64>() {
            Ok(1..=VERSION) => {}
            Ok(newer) if newer > VERSION => {
                return refuse(format!(
                    "this scene is version {newer}, and this Multiplane reads up to {VERSION}; install a newer one"
                ));
            }
            _ => return refuse(format!("{written} is not a version; write version = {VERSION}")),
        }
    }
    if let Some(extra) =
        tables.get_ref().get("plane").and_then(|planes| planes.get_ref().as_array()?.get(limits::PLANES))
    {
        return Err(crowded(line_at(text, extra.span().start)));
    }
    SceneFile::deserialize(toml::de::Deserializer::from(tables)).map_err(refuse)
}
