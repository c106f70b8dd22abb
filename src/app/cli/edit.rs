//! `multiplane edit`, which opens the studio.

use std::path::PathBuf;

use super::shared;
use crate::cel::error::{Error, Result};
use crate::disk::is_scene_file;

#[derive(clap::Args)]
pub struct EditArgs {
    /// A .toml file, which need not exist yet
    #[arg(value_name = "SCENE")]
    scene: Option<PathBuf>,
    /// The window's pixels, as 1280x720
    #[arg(long, value_name = "WxH", value_parser = shared::size)]
    size: Option<[u32; 2]>,
    /// When the window closes, write how long it took to show each move of the pen, and what frames cost
    #[arg(long, value_name = "FILE.json", value_parser = shared::report_name)]
    stats: Option<PathBuf>,
    #[command(flatten)]
    controls: shared::ControlArgs,
}

impl EditArgs {
    pub fn run(self) -> Result<()> {
        if let Some(path) = self.scene.as_ref().filter(|path| !is_scene_file(path)) {
            let cause = "the studio opens a scene, which ends in .toml; drop art on its window, or use File, Import";
            return Err(Error::Usage(format!("{}: {cause}", path.display())));
        }
        let stats = crate::app::studio::edit(self.scene.as_deref(), self.size, &self.controls.listen_to())?;
        self.stats.map_or(Ok(()), |path| {
            crate::formats::file::write(&path, (serde_json::json!(stats).to_string() + "\n").as_bytes())
        })
    }
}
