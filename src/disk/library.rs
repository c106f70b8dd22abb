//! The [`Library`] that a scene is built with, which reads as little as it can of each file that the scene names.

use std::path::Path;
use std::sync::Arc;
use std::sync::Mutex;
use std::sync::PoisonError;
use std::sync::Weak;
use std::time::SystemTime;

use crate::animate::figure::Rigged;
use crate::cel::drawing::PageMeasure;
use crate::cel::error::{Error, Result};
use crate::cel::limits;
use crate::cel::painting::Samples;
use crate::formats::gpl::{self, Swatch};
use crate::formats::sound::{self, Recording};
use crate::formats::{ArtPart, file, ilda, image, midi, model, svg};
use crate::scene::{Art, ArtSource, FirstKey, Library, Medium, Pictures, Scene, Signal, SignalSource, build_scene};

/// A function that finds the art that a key names. Its error is a message that names no scene file or line.
type Locate<'a> = &'a dyn Fn(&str) -> Result<ArtSource, String>;

/// Builds the scene in `text`, reading its files from the disk. `path` is the file that it is taken to come from.
pub fn scene_from_text(path: &Path, text: &str, locate: Locate) -> Result<Scene> {
    build_scene(path, text, &DiskLibrary(locate))
}

/// Opens a sound or laser file as a signal, reading only enough to find its length.
pub fn open_signal(path: &Arc<Path>, fps: f64) -> Result<Signal> {
    let feed = match ilda::is_ilda(path) {
        true => SignalSource::Laser(ilda::Index::open(path)?.into()),
        false => SignalSource::Sound(Recording::open(path)?),
    };
    Ok(Signal::new(feed, fps))
}

/// See [`Library::open_art`].
pub fn open_art(source: ArtSource, part: &ArtPart, rate: Option<f64>, fps: f64, frame_size: [u32; 2]) -> Result<Art> {
    let pictures = |files: Arc<[Arc<Path>]>| {
        let header = image::Footage::open(&files[0])?.part(part)?.header;
        Ok::<_, Error>(Medium::Pictures(Pictures::new(files, &header, rate, fps)))
    };
    let medium = match &source {
        ArtSource::File(path) if model::is_model(path) => Medium::Model(Medium::page_of_frame(frame_size)),
        ArtSource::File(path) if Signal::is_signal(path) => Medium::Signal(open_signal(path, fps)?),
        ArtSource::File(path) if image::is_image(path) => pictures([path.clone()].into())?,
        ArtSource::Sequence(_, files) => pictures(files.clone())?,
        ArtSource::Board(size, _) => Medium::Pictures(Pictures::unsaved(*size)),
        _ => Medium::Drawing,
    };
    Ok(Art { medium, part: part.clone(), ..Art::new(source) })
}

/// The page that a drawing, a scan or a painting states, in its own units. It is `None` if the art cannot be read.
pub fn measure(art: &Art) -> Option<PageMeasure> {
    match (&art.medium, &art.source) {
        (Medium::Pictures(pictures), _) => Some(pictures.measure()),
        (Medium::Drawing, ArtSource::File(path)) if art.tracing.is_some() => {
            Some(image::Footage::open(path).ok()?.part(&art.part).ok()?.header.measure())
        }
        (Medium::Drawing, ArtSource::File(path)) => svg::measure(path, &file::read(path, limits::SVG_BYTES).ok()?),
        (_, ArtSource::Sketch(sketch)) => sketch.measure(),
        _ => None,
    }
}

/// See [`Library::first_key`].
pub fn first_key(art: &Art) -> Option<Arc<FirstKey>> {
    Some(FirstKey { page: measure(art)?, scan: art.tracing.map(|_| art.clone()) }.into())
}

/// What has been read from files: each file's path, length and time, the band that was measured, and the result.
type SharedReadings<T> = Mutex<Vec<((Arc<Path>, Option<(u64, Option<SystemTime>)>, Option<[f64; 2]>), Weak<T>)>>;

/// Reads something from a file, or shares it with a scene that still holds it if the file is unchanged.
fn shared<T: ?Sized>(
    known: &SharedReadings<T>,
    path: &Arc<Path>,
    band: Option<[f64; 2]>,
    read: impl FnOnce() -> Result<Arc<T>>,
) -> Result<Arc<T>> {
    let known = || known.lock().unwrap_or_else(PoisonError::into_inner);
    let name = (path.clone(), path.metadata().ok().map(|metadata| (metadata.len(), metadata.modified().ok())), band);
    if let Some(held) = known().iter().filter(|(own, _)| *own == name).find_map(|(_, own)| own.upgrade()) {
        return Ok(held);
    }
    let made = read()?;
    known().retain(|(_, own)| own.strong_count() > 0);
    known().push((name, Arc::downgrade(&made)));
    Ok(made)
}

struct DiskLibrary<'a>(Locate<'a>);

impl Library for DiskLibrary<'_> {
    fn locate(&self, name: &str) -> Result<ArtSource, String> {
        self.0(name)
    }

    fn open_art(
        &self,
        source: ArtSource,
        part: &ArtPart,
        rate: Option<f64>,
        fps: f64,
        frame_size: [u32; 2],
    ) -> Result<Art> {
        open_art(source, part, rate, fps, frame_size)
    }

    fn first_key(&self, art: &Art) -> Option<Arc<FirstKey>> {
        first_key(art)
    }

    fn swatches(&self, path: &Path) -> Result<Vec<Swatch>> {
        if !image::is_image(path) {
            return gpl::read(path);
        }
        match image::Footage::open(path)?.frame(0)?.samples {
            Samples::Indexed(indexed) => {
                Ok(indexed.colours.into_iter().map(|[srgb @ .., _]| Swatch { srgb, name: None }).collect())
            }
            _ => Err(Error::input(path, "this image has no palette: it is not indexed")),
        }
    }

    fn rigged(&self, path: &Arc<Path>) -> Result<Arc<Rigged>> {
        static KNOWN: SharedReadings<Rigged> = Mutex::new(Vec::new());
        shared(&KNOWN, path, None, || Self::read_rigged(path))
    }

    fn envelope(&self, path: &Arc<Path>, band: Option<[f64; 2]>) -> Result<Arc<[f32]>> {
        static KNOWN: SharedReadings<[f32]> = Mutex::new(Vec::new());
        shared(&KNOWN, path, band, || sound::envelope(path, band).map(Into::into))
    }

    fn notes(&self, path: &Path) -> Result<midi::ControlLevels> {
        midi::read(path)
    }
}

impl DiskLibrary<'_> {
    fn read_rigged(path: &Path) -> Result<Arc<Rigged>> {
        let model = model::read(path)?.model;
        if !(1..=limits::BVH_JOINTS).contains(&model.hierarchy.nodes.len()) {
            return Err(Error::input(path, format!("a figure must have from 1 to {} joints", limits::BVH_JOINTS)));
        }
        Ok(Arc::new(Rigged::new(model, file::extension(path) == "bvh")))
    }
}
