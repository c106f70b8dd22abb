//! `multiplane check`, which reads scenes and their art and reports what is wrong.

use std::path::PathBuf;

use rayon::prelude::*;

use super::shared::{self, SharedArgs, counted};
use crate::animate::inbetween::MatchPlan;
use crate::cel::error::{Error, Result};
use crate::disk::{Extents, Inputs, Reader, check_seeds, confidences, is_scene_file};

#[derive(clap::Args)]
pub struct CheckArgs {
    /// Scenes, or drawings and folders of them
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    #[command(flatten)]
    shared: SharedArgs,
    /// Taken so that a command can be checked as it stands
    #[arg(long, value_parser = shared::fps, hide = true)]
    fps: Option<f64>,
}

impl CheckArgs {
    /// Each scene is checked alone, and the drawings together. Every fault is reported.
    pub fn run(self) -> Result<()> {
        let reader = shared::reader();
        let (alone, drawings): (Vec<_>, Vec<_>) =
            self.inputs.into_iter().partition(|path| is_scene_file(path) || !path.exists());
        let films = alone.chunks(1).chain((!drawings.is_empty()).then_some(&drawings[..]));
        let mut faults: Vec<_> = films.flat_map(|paths| check(&self.shared.inputs(paths), &reader)).collect();
        faults.dedup_by_key(|fault| fault.to_string());
        let last = faults.pop();
        faults.iter().for_each(|fault| shared::remark("error", fault));
        last.map_or(Ok(()), Err)
    }
}

fn check(inputs: &Inputs, reader: &Reader) -> Vec<Error> {
    let scene = match inputs.open(reader) {
        Ok(scene) => scene,
        Err(fault) => return vec![fault],
    };
    let mut faults: Vec<_> = scene.art.par_iter().filter_map(|art| reader.check(art).err()).collect();
    faults.extend(scene.sound.as_ref().and_then(|track| crate::formats::sound::check(&track.file).err()));
    for (plane, art) in
        scene.planes.iter().enumerate().flat_map(|(plane, own)| own.keys.iter().map(move |&art| (plane, art)))
    {
        let prepared = scene.art[art].is_solid().then(|| reader.model(&scene.art[art]).ok()).flatten();
        faults.extend(prepared.and_then(|prepared| Extents::of_plane(&scene, plane, art, &prepared.model).err()));
    }
    if faults.is_empty() {
        for (index, plane) in scene.planes.iter().enumerate() {
            for (key, confidence) in confidences(&scene, index, reader) {
                let [from, to] = [key, key + 1].map(|key| plane.timing.frame(key));
                let advice =
                    if confidence < MatchPlan::UNSURE { "; unsure, so add a key between or a hint" } else { "" };
                shared::answer(format_args!(
                    "plane \"{}\", frames {from} to {to}: confidence {:.0}%{advice}",
                    plane.name,
                    100.0 * confidence
                ));
            }
        }
        // This goes from key to key in turn, so it comes second, and finds the matches in the disk cache.
        check_seeds(&scene, reader);
        let keys: usize = scene.planes.iter().map(|plane| plane.drawing_count()).sum();
        let (planes, keys, frames) =
            (counted(scene.planes.len() as u64, "plane"), counted(keys as u64, "key"), counted(scene.frames, "frame"));
        shared::answer(format_args!(
            "{}: ok, {planes}, {keys}, {frames} at {} fps",
            inputs.paths[0].display(),
            scene.fps
        ));
    }
    faults
}
