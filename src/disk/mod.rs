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
mod controller;
mod demo;
mod drive;
mod extents;
mod folders;
mod inputs;
mod layers;
mod log;
mod prepare;
mod reader;
mod review;
mod seeds;
mod setup;
mod shelf;
mod starter;
pub mod trace_cache;
mod versions;

pub use asset::Asset;
pub use asset_key::{AssetKey, DetailLevel, PaintRequest};
pub use cache::Morgue;
pub use controller::DiskController;
pub use drive::{Disk, RealDisk, SlowDisk, off_runtime};
pub use extents::Extents;
pub use folders::{locate, numbered};
pub use inputs::{Inputs, SceneOptions};
pub use log::{Device, WorkLog, WorkSpan};
pub use reader::Reader;
pub use review::{check_seeds, confidences};
pub use seeds::is_escape;
pub use setup::Setup;
pub use shelf::{CacheBudget, SharedShelf};
pub use starter::start;
pub use versions::Versions;
