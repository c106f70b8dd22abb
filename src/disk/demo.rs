//! The film that is built into the binary.

use std::path::Path;

use super::library::scene_from_text;
use crate::cel::error::Result;
use crate::scene::{ArtSource, Scene};

const ART: &[(&str, &[u8])] =
    built_in!["demo/crane.svg", "demo/fireflies.svg", "demo/moonlight.svg", "demo/reeds.svg", "demo/scenery.svg"];

pub fn scene() -> Result<Scene> {
    let locate = |name: &str| {
        let (_, bytes) =
            ART.iter().find(|(known, _)| *known == name).ok_or_else(|| format!("\"{name}\" is not built in"))?;
        Ok(ArtSource::BuiltIn(Path::new(name).into(), bytes))
    };
    Ok(Scene {
        file: None,
        ..scene_from_text(Path::new("demo.toml"), include_str!("../../scenes/demo.toml"), &locate)?
    })
}
