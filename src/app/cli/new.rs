//! `multiplane new`, which writes a starter scene and its art.

use std::path::PathBuf;

use super::shared;
use crate::cel::error::{Error, Result};
use crate::disk::is_scene_file;

#[derive(clap::Args)]
pub struct NewArgs {
    /// The .toml file to make; its art goes in a folder beside it
    #[arg(value_name = "SCENE")]
    scene: PathBuf,
}

impl NewArgs {
    pub fn run(self) -> Result<()> {
        let path = if self.scene.extension().is_none() { self.scene.with_extension("toml") } else { self.scene };
        if !is_scene_file(&path) {
            return Err(Error::Usage(format!("{}: a scene is a file whose name ends in .toml", path.display())));
        }
        let folder = crate::disk::start(&path)?;
        shared::answer(format_args!("wrote {}, with its art in {}", path.display(), folder.display()));
        Ok(())
    }
}
