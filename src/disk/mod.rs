//! The disk controller.

/// Files of `scenes/`, each with its name.
macro_rules! built_in {
    ($($name:literal),+ $(,)?) => {
        &[$(($name, include_bytes!(concat!("../../scenes/", $name)))),+]
    };
}

mod asset;
mod asset_key;
mod cache;
mod content_hash;
mod controller;
mod demo;
mod drive;
mod extents;
mod feed;
mod folders;
mod inputs;
mod layers;
mod library;
mod log;
mod prepare;
mod queries;
mod reader;
mod review;
mod scene_files;
mod seeds;
mod setup;
mod starter;
pub mod trace_cache;
mod versions;

pub use asset::Asset;
pub use asset_key::{AssetKey, DetailLevel, PaintRequest};
pub use cache::{AssetCache, CacheBudget, SceneAssets};
pub use controller::DiskController;
pub use drive::{Disk, RealDisk, SlowDisk, off_runtime};
pub use extents::Extents;
pub use feed::{AssetFeed, stopped};
pub use folders::{is_art, is_drawing_file, is_scene_file, locate, numbered};
pub use inputs::{Inputs, SceneOptions};
pub use library::{open_art, open_signal, scene_from_text};
pub use log::{Device, WorkLog, WorkSpan};
pub use reader::Reader;
pub use review::{check_seeds, confidences};
pub use scene_files::{files_with_links, refuse_as_output};
pub use seeds::is_escape;
pub use setup::Setup;
pub use starter::start;
pub use versions::Versions;
