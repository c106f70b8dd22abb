//! The disk controller, the first stage of playback, which loads art and prepares assets before the host needs them.
//!
//! The host sends a list of the assets that it wants, most urgent first, and each list replaces the one before. The
//! controller adds the assets that those are made from, runs two jobs at a time, and puts the results in one cache. A
//! wanted asset is never evicted. A job that is no longer wanted is cancelled, unless the scene is being edited, when a
//! later version may want it. A failure is cached like any other asset, so it is not tried again.
//!
//! ```text
//! host ──► AssetFeed ── wanted AssetKeys ──► DiskController ──► AssetKey::make ◄── Disk ◄── Reader ◄── files
//!  ▲                                                                  │
//!  └──────────── SceneAssets ◄─────────── AssetCache ◄──── Asset ─────┘
//! ```
//!
//! This folder also opens scenes (`inputs`, `library`, `folders`), makes assets without a controller for the studio
//! (`queries`) and for `check` (`review`), and notices files that change while a film is being made (`versions`).
//! `trace_cache` and `match_cache` keep slow results in a `store`, for later runs.

/// Builds files from `scenes/` into the program, as a slice of names and bytes.
macro_rules! built_in {
    ($($name:literal),+ $(,)?) => {
        &[$(($name, include_bytes!(concat!("../../scenes/", $name)))),+]
    };
}

mod arrangement;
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
mod match_cache;
mod prepare;
mod queries;
mod reader;
mod registration;
mod review;
mod scene_files;
mod seeds;
mod setup;
mod starter;
mod store;
pub mod trace_cache;
mod versions;

pub use asset::Asset;
pub use asset_key::{AssetKey, DetailLevel, PaintRequest};
pub use cache::{AssetCache, CacheBudget, SceneAssets};
pub use controller::DiskController;
pub use drive::{Disk, RealDisk, SlowDisk, off_runtime};
pub use extents::Extents;
pub use feed::{AssetFeed, stopped};
pub use folders::{art_in, is_art, is_drawing_file, is_scene_file, locate, numbered};
pub use inputs::{Inputs, SceneOptions};
pub use library::{open_art, open_signal, scene_from_text};
pub use log::{Device, WorkLog, WorkSpan};
pub use reader::Reader;
pub use registration::register;
pub use review::{check_seeds, confidences};
pub use scene_files::{files_with_links, refuse_as_output};
pub use seeds::is_escape;
pub use setup::Setup;
pub use starter::start;
pub use versions::Versions;
