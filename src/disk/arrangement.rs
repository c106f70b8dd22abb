//! Arranges art files that are given without a scene, as the keys of one plane or as a plane each.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::{DVec2, UVec2};
use rayon::prelude::*;

use super::folders;
use super::layers::{name_of, reorder_if_hidden, stacked};
use super::library::{first_key, measure, open_art};
use super::reader::Reader;
use crate::cel::drawing::PageMeasure;
use crate::cel::error::{Error, Result, plain};
use crate::cel::limits;
use crate::cel::motion::{Ease, Timing};
use crate::cel::view::Pose;
use crate::formats::{ArtPart, image, numbering};
use crate::scene::{Arrange, Art, ArtSource, Fit, OwnHiding, Plane, Scene, SignalSettings, Sound};

/// The number of frames from one key to the next, unless the keys are footage.
const DEFAULT_EVERY: f64 = 24.0;

/// Some paths of art, and how they are to be arranged.
pub struct Arrangement<'a> {
    pub paths: &'a [PathBuf],
    pub every: Option<f64>,
    pub arrange: Option<Arrange>,
    /// The size of the frame.
    pub shape: [u32; 2],
    pub signal_settings: SignalSettings,
    pub reader: &'a Reader,
}

impl Arrangement<'_> {
    /// The files that the paths stand for, and whether any path is a numbered pattern such as `%04d`.
    fn files(&self) -> Result<(Vec<Arc<Path>>, bool)> {
        let (mut files, mut is_numbered) = (Vec::new(), false);
        for path in self.paths {
            files.extend(match path.metadata() {
                Ok(metadata) if metadata.is_dir() => {
                    let art = folders::art_in(path, self.arrange == Some(Arrange::Layers));
                    let art = art.map_err(|cause| Error::input(path, cause))?;
                    folders::left_out(path, &art).into_iter().for_each(|warning| self.reader.warn(warning));
                    art
                }
                Ok(_) => vec![path.as_path().into()],
                Err(error) => {
                    is_numbered = true;
                    folders::numbered(path)
                        .ok_or_else(|| Error::input(path, plain(&error) + &folders::near_miss(path)))?
                }
            });
        }
        folders::undo_shell_order(&mut files);
        Ok((files, is_numbered))
    }

    /// The art of one file. A document of several pages gives each page, unless it is to be a layer.
    fn open(&self, path: &Arc<Path>) -> Result<Vec<Art>> {
        let open = |part: &ArtPart| {
            let mut art = open_art(ArtSource::File(path.clone()), part, None, Scene::DEFAULT_FPS, self.shape)?;
            art.adjust_signal(self.signal_settings, Scene::DEFAULT_FPS);
            Ok(art)
        };
        let mut all = vec![open(&ArtPart::Whole)?];
        if all[0].pictures().is_some_and(|pictures| pictures.count() > 1) && self.arrange.is_some() {
            let pages = image::header(path)?.pages;
            all = if pages > 1 {
                (0..pages).map(|page| open(&ArtPart::Stacked(page))).collect::<Result<_>>()?
            } else {
                all
            };
        }
        let scanned = |art: Art| art.scanned().map_err(|cause| Error::input(path, cause));
        if self.arrange == Some(Arrange::Scan) { all.into_iter().map(scanned).collect() } else { Ok(all) }
    }

    /// The name and the part of each visible top-level layer of a file, from back to front.
    fn layers_of(&self, path: &Arc<Path>, art: &Art) -> Result<Vec<(String, Art)>> {
        let names = match art.pictures() {
            _ if art.is_drawing() => {
                let stack = self.reader.svg_document(&(path.clone(), None), None)?.stack();
                stack.into_iter().map(|(name, _)| name).collect()
            }
            Some(pictures) if pictures.count() == 1 => image::header(path)?.layers,
            _ => Vec::new(),
        };
        Ok(names
            .into_iter()
            .enumerate()
            .map(|(index, name)| (name, Art { part: ArtPart::Stacked(index), ..art.clone() }))
            .collect())
    }

    pub fn scene(&self) -> Result<Scene> {
        let (files, is_numbered) = self.files()?;
        files.iter().for_each(|file| self.reader.versions.note(file));
        let arrange = self.arrange.or(is_numbered.then_some(Arrange::Footage));
        let art = files.iter().map(|file| self.open(file)).collect::<Result<Vec<_>>>()?.concat();
        if let ([path], [only]) = (&files[..], &art[..])
            && only.is_drawing()
            && only.tracing.is_none()
            && arrange != Some(Arrange::Layers)
        {
            let document = self.reader.svg_document(&(path.clone(), None), None)?;
            let frame =
                |(number, name): (u64, &str)| (number, Art { part: ArtPart::Layer(name.into()), ..only.clone() });
            let (numbers, frames): (Vec<_>, Vec<_>) = document.frames().into_iter().map(frame).unzip();
            if frames.len() > 1 {
                let is_footage = arrange != Some(Arrange::Keys);
                return self.keyed(frames, numbering::frames_from(&numbers), is_footage, Fit::Contain);
            }
        }
        let mut layers = match (&files[..], &art[..], arrange) {
            ([path], [only], None | Some(Arrange::Layers)) => self.layers_of(path, only)?,
            (.., Some(Arrange::Layers)) => {
                art.iter().map(|art| (art.files().next().map(name_of).unwrap_or_default(), art.clone())).collect()
            }
            _ => Vec::new(),
        };
        if layers.len() > limits::PLANES {
            return Err(Error::input(
                &self.paths[0],
                format!("there are more layers than the limit of {}; try --as keys", limits::PLANES),
            ));
        }
        if layers.len() > 1 {
            if matches!(self.paths, [folder] if folder.is_dir()) && files.len() > 1 {
                reorder_if_hidden(&mut layers, self.reader)?;
            }
            let mut scene = stacked(layers, self.shape);
            // The layers of one file look as they do in the program that made it.
            scene.colour_settings.is_srgb = files.len() == 1;
            return Ok(scene);
        }
        self.keys(&files, art, arrange == Some(Arrange::Footage))
    }

    /// Makes a scene whose keys are separate pieces of art, all in the units of the first.
    fn keys(&self, files: &[Arc<Path>], mut art: Vec<Art>, is_footage: bool) -> Result<Scene> {
        let mut fit = Fit::Contain;
        if let Some(first) = art.get(1).and_then(|_| first_key(&art[0])) {
            art[1..].iter_mut().for_each(|later| later.follow(&first));
            let scaled = |art: &Art| {
                let page = measure(art)?;
                Some(PageMeasure {
                    size: page.size * art.first_key.as_ref().map_or(1.0, |first| page.scale_to(first.page)),
                    ..page
                })
            };
            fit = holding_all(first.page, &art.par_iter().filter_map(scaled).collect::<Vec<_>>(), self.shape);
        }
        let frames = (is_footage && files.len() == art.len()).then(|| numbering::frames_of(files));
        let mut scene = self.keyed(art, frames, is_footage, fit)?;
        if let [video] = files
            && image::is_video(video)
            && let (Some(pictures), true) = (scene.art[0].pictures(), scene.art.len() == 1)
        {
            // Each picture of a video gets a frame of its own.
            let fps = (pictures.count() as f64 / pictures.seconds() * 1e6).round() / 1e6;
            if limits::FPS.contains(&fps) {
                (scene.fps, scene.frames) = (fps, pictures.count() as u32);
            }
            scene.sound = image::header(video)?.has_sound.then(|| Sound { file: video.clone(), start_frame: 0.0 });
        }
        Ok(scene)
    }

    /// Makes a scene of one plane. `frames` are those at which the art itself says that each key starts.
    fn keyed(&self, mut art: Vec<Art>, frames: Option<Vec<u64>>, is_footage: bool, fit: Fit) -> Result<Scene> {
        let ease = if is_footage { Ease::Hold } else { Ease::Smooth };
        let every = self.every.unwrap_or(if is_footage { 1.0 } else { DEFAULT_EVERY });
        let frames = frames.filter(|_| is_footage).unwrap_or_else(|| (0..art.len() as u64).collect());
        let length = every * (frames[frames.len() - 1] + 1) as f64;
        if length > limits::FRAMES.into() {
            return Err(Error::Usage(format!("the film would be longer than the limit of {} frames", limits::FRAMES)));
        }
        let timing = Timing::new(frames.iter().map(|&frame| (frame as f64 * every, ease)));
        let plane = Plane {
            fit,
            ..Plane::new(name_of(&self.paths[0]), Plane::DEFAULT_DEPTH, timing, (0..art.len()).collect())
        };
        if art.len() > 1 && !is_footage && art.iter().any(|art| art.tracing.is_none()) {
            art.iter_mut().for_each(|art| art.hides_own = OwnHiding::IfQuick);
        }
        let scene = Scene::new(vec![plane], art);
        // The last picture of footage is held for one step.
        Ok(Scene { frames: scene.frames.max(if is_footage { length.ceil() as u32 } else { 0 }), ..scene })
    }
}

/// The fit at which none of the `pages` is cut off, given that they all keep the scale of the `first`.
fn holding_all(first: PageMeasure, pages: &[PageMeasure], shape: [u32; 2]) -> Fit {
    let sides = |page: &PageMeasure| DVec2::new(page.size.width, page.size.height);
    let view =
        UVec2::from(shape).as_dvec2() / f64::from(shape[1]) * Plane::DEFAULT_DEPTH * Pose::default().view_height();
    let [own, all] = [sides(&first), pages.iter().map(sides).fold(sides(&first), DVec2::max)]
        .map(|sides| (view / sides).min_element());
    // Sizes that are written with few digits differ by this much.
    if all > 0.999 * own { Fit::Contain } else { Fit::Units(first.size.width * all) }
}
