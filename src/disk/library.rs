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
use crate::formats::sound::Recording;
use crate::formats::{ArtPart, file, ilda, image, model, svg};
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

    /// Reads a model's skeleton and clips, or shares them with a scene that still holds them if the file is unchanged.
    fn rigged(&self, path: &Arc<Path>) -> Result<Arc<Rigged>> {
        type Known = (Arc<Path>, Option<(u64, Option<SystemTime>)>, Weak<Rigged>);
        static KNOWN: Mutex<Vec<Known>> = Mutex::new(Vec::new());
        let known = || KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
        let stamp = path.metadata().ok().map(|metadata| (metadata.len(), metadata.modified().ok()));
        if let Some(rigged) =
            known().iter().filter(|(own, old, _)| (own, *old) == (path, stamp)).find_map(|own| own.2.upgrade())
        {
            return Ok(rigged);
        }
        let model = model::read(path)?.model;
        if !(1..=limits::BVH_JOINTS).contains(&model.hierarchy.nodes.len()) {
            return Err(Error::input(path, format!("a figure must have from 1 to {} joints", limits::BVH_JOINTS)));
        }
        let rigged = Arc::new(Rigged::new(model, file::extension(path) == "bvh"));
        known().retain(|own| own.2.strong_count() > 0);
        known().push((path.clone(), stamp, Arc::downgrade(&rigged)));
        Ok(rigged)
    }
}
