//! The scene, which is the document that describes a film: its planes, their keys, the observer and the settings.
//!
//! `parse` reads TOML into the tables of `schema`, `build` checks those and makes a [`Scene`], and `draft` writes a
//! scene back with new keys. Most of the other files each define one part of a scene. Art is loaded by `disk`, not
//! here.

mod art;
mod body;
mod build;
mod colour_settings;
mod draft;
mod drive;
mod effect;
mod json_schema;
mod laser_profile;
mod library;
mod observer;
mod palette;
mod parse;
mod pictures;
mod plane;
mod projector;
pub mod schema;
mod seeding;
mod setting;
mod signal;
mod stance;
mod syntax_errors;
mod values;

use std::path::PathBuf;
use std::sync::Arc;

use crate::animate::inbetween::StrayHint;
use crate::cel::display_list::Look;
use crate::cel::error::Error;
use crate::cel::phosphor::{Phosphor, Tube};
pub use art::{Arrange, Art, ArtSource, FirstKey, Medium, OwnHiding, Tracing, Unsaved};
pub use body::BodySettings;
pub use build::build_scene;
pub use colour_settings::ColourSettings;
pub use draft::{Draft, FullKey, Numbers, art_folder, route};
pub use drive::{Drive, Driven, Driver, PAD_CONTROLS, Performance, Played};
pub use effect::Effect;
pub use json_schema::json_schema;
pub use laser_profile::laser_profile;
pub use library::Library;
pub use observer::Observer;
pub use palette::Palette;
pub use palette::Tint;
pub use pictures::Pictures;
pub use plane::{Billboard, Breakdown, Fit, Plane, Skinning, StudioFlags};
pub use projector::{Projector, find_clip};
pub use seeding::{SeedKey, Seeding};
pub use setting::{Setting, Widget};
pub use signal::{Signal, SignalSettings, SignalSource};
pub use stance::{Stance, Subject};
pub(crate) use syntax_errors::refusal;
pub(crate) use values::Number;

/// A whole film. Its art is only named here; the disk controller loads it when it is needed.
#[derive(Clone, Debug)]
pub struct Scene {
    /// The file that it was read from.
    pub file: Option<PathBuf>,
    /// The text of the scene file, or `None` if the scene was made from art alone.
    pub text: Option<Arc<str>>,
    /// The default size of a frame in pixels, which also gives the frame its shape.
    pub size: [u32; 2],
    pub fps: f64,
    pub frames: u32,
    pub look: Look,
    /// In units a second squared, downward.
    pub gravity: f64,
    /// In units a second, to the right and up.
    pub wind: glam::DVec2,
    /// The point budget, if the command line sets one.
    pub budget: Option<usize>,
    pub tube: Tube,
    pub colour_settings: ColourSettings,
    pub palette: Arc<Palette>,
    pub sound: Option<Sound>,
    pub performance: Performance,
    /// Live input, if the command line asks for it.
    pub live: Option<Arc<crate::animate::signal::LiveSignal>>,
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
    /// The frame at which the sound starts. If that is below zero, the start of the sound is not heard.
    pub start_frame: f64,
}

/// The number of frames needed to play to its end the footage or signal on the last key of each plane.
fn footage_frames(planes: &[Plane], art: &[Art], fps: f64) -> u32 {
    let end = |plane: &Plane| {
        let art = &art[*plane.keys.last()?];
        let seconds = art.pictures().map(Pictures::seconds).or(art.signal().map(Signal::seconds))?;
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
    pub const DEFAULT_GRAVITY: f64 = 9.81;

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
            gravity: Self::DEFAULT_GRAVITY,
            wind: glam::DVec2::ZERO,
            budget: None,
            tube: Tube::default(),
            colour_settings: ColourSettings::default(),
            palette: Arc::default(),
            sound: None,
            performance: Performance::default(),
            live: None,
            phosphors: Phosphor::presets(),
            observer: Observer::default(),
            planes,
            art,
        }
    }

    /// The name that messages give the scene: its path, or "scene" if it has no file.
    pub fn name(&self) -> &std::path::Path {
        self.file.as_deref().unwrap_or("scene".as_ref())
    }

    /// The error for a hint that points at no line, at the hint's place in the scene file.
    pub fn refuse_hint(&self, stray: StrayHint) -> Error {
        Error::input_at(self.name(), stray.line, stray)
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
            .chain(self.performance.notes_file.as_deref())
            .chain(clips)
    }
}
