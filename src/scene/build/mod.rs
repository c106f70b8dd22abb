//! Builds a [`Scene`] from a scene file's tables, and refuses what cannot be played with an error that gives the line.
//!
//! This file builds the film's own settings. Each of the others adds the methods of `SceneBuilder` for one part of the
//! format, such as planes, moves, the palette or figures.

mod body;
mod bones;
mod clips;
mod colour;
mod drawings;
mod figure;
mod guidance;
mod keys;
mod lettering;
mod moves;
mod palette;
mod performance;
mod plane;
mod poses;
mod projector;
mod tube;

use std::collections::HashMap;
use std::fmt::Display;
use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::Arc;

use super::library::Library;
use super::schema::{Field, SceneFile};
use super::setting::Spanned;
use super::values::Number;
use super::{Art, ArtSource, Driver, Palette, Scene, Sound, footage_frames};
use crate::cel::error::{Error, Result};
use crate::cel::limits;
use crate::cel::painting::Indexing;
use crate::formats::ArtPart;
use crate::formats::text::Lines;

const ABOVE_ZERO: RangeInclusive<f64> = 1e-6..=limits::MAGNITUDE;

/// The default length of a film that has no later key, but has a pitch or something that runs by itself.
const RUNNING_SECONDS: f64 = 10.0;

/// Parses and builds the scene in `text`. `path` is the file that it is taken to come from.
pub fn build_scene(path: &Path, text: &str, library: &dyn Library) -> Result<Scene> {
    let file = super::parse::parse(path, text)?;
    let mut builder = SceneBuilder {
        path: path.into(),
        lines: Lines::of(text),
        library,
        fps: Scene::DEFAULT_FPS,
        gravity: Scene::DEFAULT_GRAVITY,
        size: Scene::DEFAULT_SIZE,
        palette: Palette::default(),
        sound: None,
        art: Vec::new(),
        art_ids: HashMap::new(),
        last_key: 0.0,
    };
    Ok(Scene { file: Some(path.into()), text: Some(text.into()), ..builder.scene(&file)? })
}

/// The settings of a plane that affect how its art is read. Keys share an [`Art`] only if these are equal.
#[derive(Clone, PartialEq, Eq, Hash)]
struct ArtOptions {
    crop: bool,
    hides_own: super::OwnHiding,
    is_scan: bool,
    is_tiled: bool,
    indexing: Option<Indexing>,
    /// The rate in pictures a second, as the bits of an `f64` so that it can be hashed.
    rate: Option<u64>,
    /// The signal settings, as debug text so that they can be hashed.
    signal: String,
    /// The settings for text, in the same form.
    text: String,
    /// The name of the plane's first art, for a key that has other art.
    first: Option<String>,
}

struct SceneBuilder<'a> {
    path: Arc<Path>,
    lines: Lines,
    library: &'a dyn Library,
    fps: f64,
    gravity: f64,
    size: [u32; 2],
    palette: Palette,
    sound: Option<Sound>,
    art: Vec<Art>,
    art_ids: HashMap<(String, ArtPart, ArtOptions), usize>,
    last_key: f64,
}

impl SceneBuilder<'_> {
    fn refuse<T>(&self, at: &Spanned<T>, cause: impl Display) -> Error {
        Error::input_at(&self.path, self.lines.at(at.span().start), cause)
    }

    fn within(&self, name: &str, number: &Spanned<Number>, range: RangeInclusive<f64>) -> Result<f64> {
        let value = number.get_ref().0;
        match range {
            _ if range.contains(&value) => Ok(value),
            _ if range == ABOVE_ZERO => {
                Err(self.refuse(number, format_args!("{name} must be above zero, not {value}")))
            }
            _ => Err(self
                .refuse(number, format_args!("{name} must be from {} to {}, not {value}", range.start(), range.end()))),
        }
    }

    fn optional(&self, name: &str, number: &Field<Number>, range: RangeInclusive<f64>) -> Result<Option<f64>> {
        number.as_ref().map(|number| self.within(name, number, range)).transpose()
    }

    /// Finds a named file that is not art, such as a sound track, a palette or a clip.
    fn file(&self, name: &Spanned<String>) -> Result<Arc<Path>> {
        match self.library.locate(name.get_ref()).map_err(|cause| self.refuse(name, cause))? {
            ArtSource::File(path) => Ok(path),
            _ => Err(self.refuse(name, "this must be a file on the disk")),
        }
    }

    fn sound(&self, file: &SceneFile) -> Result<Option<Sound>> {
        let most = f64::from(limits::FRAMES);
        let start_frame = self.optional("sound_start, in frames,", &file.sound_start, -most..=most)?.unwrap_or(0.0);
        match (&file.sound, &file.sound_start) {
            (Some(name), _) => Ok(Some(Sound { file: self.file(name)?, start_frame })),
            (None, Some(start)) => Err(self.refuse(start, "sound_start places a sound track, so it needs \"sound\"")),
            (None, None) => Ok(None),
        }
    }

    fn scene(&mut self, file: &SceneFile) -> Result<Scene> {
        self.fps = self.optional("fps", &file.fps, limits::FPS)?.unwrap_or(self.fps);
        self.gravity =
            self.optional("gravity", &file.gravity, -limits::MAGNITUDE..=limits::MAGNITUDE)?.unwrap_or(self.gravity);
        if let Some(size) = &file.size {
            let sides = size.get_ref().0;
            if !sides.iter().all(|side| side.fract() == 0.0 && (1.0..=limits::FRAME_SIDE_PX.into()).contains(side)) {
                let cause = format_args!(
                    "size must be whole pixels from 1 to {}, not [{}, {}]",
                    limits::FRAME_SIDE_PX,
                    sides[0],
                    sides[1]
                );
                return Err(self.refuse(size, cause));
            }
            self.size = sides.map(|side| side as u32);
        }
        self.palette = self.palette(&file.palette)?;
        self.sound = self.sound(file)?;
        let performance = self.performance(file)?;
        let observer = self.observer(&file.observer)?;
        let mut planes =
            file.plane.iter().enumerate().map(|(index, table)| self.plane(index, table)).collect::<Result<Vec<_>>>()?;
        self.link_parents(file, &mut planes)?;
        self.link_bones(file, &mut planes)?;
        let mut scene = Scene { observer, performance, ..Scene::new(planes, std::mem::take(&mut self.art)) };
        scene.size = self.size;
        scene.fps = self.fps;
        (scene.gravity, scene.wind) = (self.gravity, file.wind.map_or(scene.wind, |wind| wind.0.into()));
        let through_last = (self.last_key + 1.0).max(footage_frames(&scene.planes, &scene.art, self.fps).into());
        let is_running = scene.is_pitched()
            || scene.drives().any(|drive| !matches!(drive.driver, Driver::Control(_)))
            || scene.planes.iter().flat_map(|plane| &plane.effects).any(|effect| effect.speed != 0.0);
        let through_last = if is_running && through_last <= 1.0 { RUNNING_SECONDS * self.fps } else { through_last };
        scene.frames =
            self.optional("frames", &file.frames, 1.0..=limits::FRAMES.into())?.unwrap_or(through_last).ceil() as u32;
        scene.look = file.look.map(|look| look.0).unwrap_or_default();
        scene.sound = self.sound.take();
        for (name, table) in &file.phosphors {
            scene.phosphors.push(self.phosphor(name, table)?);
        }
        scene.tube = self.tube(&file.scope, &scene.phosphors)?;
        scene.colour_settings = self.colour_settings(file)?;
        Ok(Scene { palette: std::mem::take(&mut self.palette).into(), ..scene })
    }
}
