//! What the studio remembers from one run to the next, whatever the scene.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::formats::file;

/// How many onion skins show on each side of the playhead, and how strongly.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct OnionSkins {
    pub before: usize,
    pub after: usize,
    pub strength: f32,
}

/// The remembered settings. Sizes are in egui's points.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Preferences {
    pub inspector_width: f32,
    pub timeline_height: f32,
    /// The folder from which art was last imported.
    pub import_folder: Option<PathBuf>,
    pub onion_skins: OnionSkins,
}

impl Default for Preferences {
    fn default() -> Self {
        let onion_skins = OnionSkins { before: 1, after: 1, strength: 0.7 };
        Self { inspector_width: 284.0, timeline_height: 200.0, import_folder: None, onion_skins }
    }
}

impl Preferences {
    /// The file that holds them, beside the folder of autosaves.
    pub fn path(autosaves: &Path) -> PathBuf {
        autosaves.with_file_name("studio.json")
    }

    /// Reads them. No work is in this file, so one that is missing or damaged gives the defaults.
    pub fn read(path: &Path) -> Self {
        std::fs::read(path).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
    }

    /// Writes them, if that can be done.
    pub fn write(&self, path: &Path) {
        serde_json::to_vec_pretty(self).into_iter().for_each(|bytes| drop(file::write(path, &bytes)));
    }
}
