//! The document: planes, their keys, the observer and the tube.

/// Files of `scenes/`, each with its name.
macro_rules! built_in {
    ($($name:literal),+ $(,)?) => {
        &[$(($name, include_bytes!(concat!("../../scenes/", $name)))),+]
    };
}

mod art;
mod build;
pub mod catalogue;
mod decay;
mod demo;
mod draft;
mod extents;
mod folders;
mod glass;
mod hands;
mod inputs;
mod json_schema;
mod layers;
mod outside;
mod palette;
mod phosphor;
mod pictures;
mod plane;
mod projector;
mod puppetry;
mod reader;
mod rostrum;
mod schema;
mod signal;
mod slips;
mod stand;
mod starter;
mod values;
mod versions;
mod view;

use std::cell::LazyCell;
use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use crate::animate::inbetween::{StrayHint, check_hints};
use crate::cel::error::{Error, Result};
use crate::cel::motion::{Track, Travel};
use crate::formats::file::resolved;
use crate::formats::model;
pub use art::{Art, ArtSource, OwnHiding, Tracing, Unsaved};
pub use decay::{Decay, DecayLaw};
pub use draft::{Draft, FullKey, Numbers, route};
pub use extents::Extents;
pub use folders::{art_folder, locate, numbered};
pub use glass::{PlaneStyle, SeedKey, Seeding, Tint};
pub use hands::{Overrides, Stance, Subject};
pub use inputs::{Arrange, Inputs, SceneOptions};
pub use json_schema::json_schema;
pub use outside::{ATTITUDE_DEGREES, brackets, foreground, framing, outside, pyramid};
pub use palette::{Cycling, Palette, Swatches};
pub use phosphor::Phosphor;
pub use pictures::Pictures;
pub use plane::{Billboard, Fit, Plane, Skinning};
pub use projector::{Projector, Stage};
pub use reader::Reader;
pub use rostrum::{ColourSettings, DisplayList, Haze};
pub use signal::{Signal, SignalSettings, SignalSource};
pub(crate) use slips::refusal;
pub use stand::Stand;
pub use starter::start;
pub(crate) use values::Number;
pub use versions::Versions;
pub use view::{PlacedCel, Pose, Projection, Viewport};

/// A whole film. Its art is only named here; the disk controller loads it when it is needed.
#[derive(Clone, Debug)]
pub struct Scene {
    /// The file that it was read from.
    pub file: Option<PathBuf>,
    /// Its text as it was read, unless it was made from bare drawings.
    pub text: Option<Arc<str>>,
    /// The frame's shape and default pixels.
    pub size: [u32; 2],
    pub fps: f64,
    pub frames: u32,
    pub look: Look,
    /// The most points that a frame may have, if the command line says.
    pub budget: Option<usize>,
    pub tube: Tube,
    pub rostrum: ColourSettings,
    pub palette: Arc<Palette>,
    pub sound: Option<Sound>,
    /// The built-in phosphors and the scene's own.
    pub phosphors: Vec<Phosphor>,
    pub observer: Observer,
    pub planes: Vec<Plane>,
    /// Each piece of art once, however many keys show it.
    pub art: Vec<Art>,
}

/// The sound track.
#[derive(Clone, Debug, PartialEq)]
pub struct Sound {
    pub file: Arc<std::path::Path>,
    /// The frame at which it starts. If that is below zero, its opening is not heard.
    pub start_frame: f64,
}

/// Which display shows the film.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Look {
    /// A glowing beam on decaying phosphor.
    #[default]
    Scope,
    /// Ink, paint and paintings.
    Colour,
}

/// The knobs of the scope.
#[derive(Clone, Debug, PartialEq)]
pub struct Tube {
    pub phosphor: Phosphor,
    /// Multiplies the phosphor's decay times.
    pub persistence: f64,
    pub glow: f64,
    /// The spot's σ, in pixels of a frame whose shorter side is 1080.
    pub focus: f64,
    pub intensity: f64,
    /// Multiplies the light of the dots at the free ends of strokes.
    pub dwell: f64,
    /// Brightness goes as depth to the minus this power.
    pub depth_cue: f64,
    /// The brightness of the grid.
    pub graticule: f64,
    /// Frame heights a second; `None` draws any display list at once.
    pub writing_speed: Option<f64>,
}

impl Default for Tube {
    fn default() -> Self {
        Self {
            phosphor: Phosphor::default(),
            persistence: 1.0,
            glow: 1.0,
            focus: 1.0,
            intensity: 1.0,
            dwell: 1.0,
            depth_cue: 0.0,
            graticule: 0.0,
            writing_speed: None,
        }
    }
}

/// The observer's keys.
#[derive(Clone, Debug, Default)]
pub struct Observer {
    pub travel: Travel,
    pub fov_degrees: Track<1>,
    /// The depth that is sharp, and the width of the lens.
    pub focus: Track<1>,
    pub aperture: Track<1>,
}

impl Observer {
    pub fn at(&self, frame: f64) -> Pose {
        let (position, rotation) = self.travel.at(frame);
        // An ease may overshoot.
        let possible = |[fov]: [f64; 1]| fov.clamp(*Pose::FOV_DEGREES.start(), *Pose::FOV_DEGREES.end());
        let fov_degrees = self.fov_degrees.at(frame).map_or(Pose::DEFAULT_FOV_DEGREES, possible);
        Pose { position, rotation, fov_degrees }
    }
}

/// The frames that it takes to show each plane's last footage or signal once.
fn footage_frames(planes: &[Plane], art: &[Art], fps: f64) -> u32 {
    let end = |plane: &Plane| {
        let art = &art[*plane.keys.last()?];
        let seconds = art.pictures.as_ref().map(Pictures::seconds).or(art.signal().map(Signal::seconds))?;
        Some(
            (plane.timing.frame(plane.keys.len() - 1) + seconds * fps - 1e-6)
                .ceil()
                .min(crate::cel::limits::FRAMES.into()) as u32,
        )
    };
    planes.iter().filter_map(end).max().unwrap_or(0)
}

impl Scene {
    pub const DEFAULT_SIZE: [u32; 2] = [1920, 1080];
    pub const DEFAULT_FPS: f64 = 24.0;

    /// A film of `planes` with every default, which runs through their last drawing.
    pub fn new(planes: Vec<Plane>, art: Vec<Art>) -> Self {
        let last_key = planes.iter().map(|plane| plane.timing.frame(plane.keys.len() - 1)).fold(0.0, f64::max);
        Self {
            file: None,
            text: None,
            size: Self::DEFAULT_SIZE,
            fps: Self::DEFAULT_FPS,
            frames: (last_key.ceil() as u32).saturating_add(1).max(footage_frames(&planes, &art, Self::DEFAULT_FPS)),
            look: Look::default(),
            budget: None,
            tube: Tube::default(),
            rostrum: ColourSettings::default(),
            palette: Arc::default(),
            sound: None,
            phosphors: Phosphor::presets(),
            observer: Observer::default(),
            planes,
            art,
        }
    }

    /// The scene that the file at `path` would be if it held `text`. `locate` finds what that names.
    pub fn from_text(path: &std::path::Path, text: &str, locate: build::Locate) -> Result<Self> {
        Ok(Self { file: Some(path.into()), ..build::scene(path, text, locate)? })
    }

    /// What messages call it.
    pub fn name(&self) -> &std::path::Path {
        self.file.as_deref().unwrap_or("scene".as_ref())
    }

    /// A stray hint, at its place in the scene file.
    pub fn refuse_hint(&self, stray: StrayHint) -> Error {
        Error::input_at(self.name(), stray.line, stray)
    }

    /// Reads the keys that have hints, and refuses a hint that points at nothing.
    pub fn check_hints(&self, reader: &Reader) -> Result<()> {
        for plane in &self.planes {
            for (&key, hints) in &plane.hints {
                let [from, to] = [key, key + 1].map(|key| reader.drawing(&self.art[plane.keys[key]]));
                check_hints([from?.whole(false), to?.whole(false)], hints).map_err(|stray| self.refuse_hint(stray))?;
            }
        }
        Ok(())
    }

    /// An output that is also an input is refused, however it is spelt.
    pub fn refuse_as_output(&self, outputs: impl IntoIterator<Item = PathBuf>) -> Result<()> {
        let inputs = LazyCell::new(|| {
            self.files_with_links().filter_map(|path| path.canonicalize().ok()).collect::<HashSet<_>>()
        });
        // A way through a folder that is yet to be made can still lead back to an input.
        let real = |path: &PathBuf| {
            path.canonicalize().ok().or_else(|| path.iter().any(|part| part == "..").then(|| resolved(path)))
        };
        let clash = outputs.into_iter().find(|path| real(path).is_some_and(|real| inputs.contains(&real)));
        clash.map_or(Ok(()), |path| {
            Err(Error::output(&path, "this is also an input; choose another name for the output"))
        })
    }

    /// Every file that the film is made from, with the buffers, materials and textures of its models after each model.
    pub fn files_with_links(&self) -> impl Iterator<Item = PathBuf> {
        self.files().flat_map(|path| [path.into()].into_iter().chain(model::linked(path)))
    }

    /// The scene's own file, and every file that it names.
    pub fn files(&self) -> impl Iterator<Item = &std::path::Path> {
        let sound = self.sound.iter().map(|sound| &*sound.file);
        let palettes = self.palette.files.iter().map(|file| &**file);
        let figures = self.planes.iter().flat_map(|plane| &plane.figure);
        let clips = figures.flat_map(|figure| &figure.files).map(|(_, file, _)| &**file);
        self.file
            .as_deref()
            .into_iter()
            .chain(self.art.iter().flat_map(Art::files))
            .chain(palettes)
            .chain(sound)
            .chain(clips)
    }
}
