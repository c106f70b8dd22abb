//! Reads drawings, paintings and models from their files, and keeps the last few files that it parsed.

use std::collections::{HashSet, VecDeque};
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::versions::Versions;
use super::{library, registration, trace_cache};
use crate::animate::inbetween::check_hints;
use crate::animate::solid::PreparedModel;
use crate::animate::trace;
use crate::cel::drawing::{Drawing, PageMeasure};
use crate::cel::error::{Error, Report, Result};
use crate::cel::limits;
use crate::cel::painting::Raster;
use crate::formats::image::Footage;
use crate::formats::svg::{self, SvgDocument, SvgOptions};
use crate::formats::{ArtPart, file, image, model};
use crate::scene::{Art, ArtSource, Medium, OwnHiding, Pictures, Scene, Signal, SignalSource, Tracing};

/// A small cache of what was made from the most recently used files. Each is made once, by whoever asks first.
struct RecentFiles<T, K = Arc<Path>>(Mutex<VecDeque<(K, Arc<T>)>>);

/// An SVG file, and the page in whose units it is read.
type SvgName = (Arc<Path>, Option<PageMeasure>);

impl<T: Default, K: Clone + PartialEq> RecentFiles<T, K> {
    fn slot(&self, path: &K, files_kept: usize) -> Arc<T> {
        let mut recent = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let known = recent.iter().position(|(known, _)| known == path).and_then(|index| recent.remove(index));
        let (path, slot) = known.unwrap_or_else(|| (path.clone(), Arc::default()));
        recent.push_front((path, slot.clone()));
        recent.truncate(files_kept);
        slot
    }
}

/// A blocking reader of art, which any number of threads can share. It passes on each distinct warning once.
pub struct Reader {
    /// The last files parsed, since the layers of one file are asked for one after another.
    svg_documents: RecentFiles<OnceLock<Result<Arc<SvgDocument>>>, SvgName>,
    /// The open decoders of animated files, each at the frame where it last stopped.
    animations: RecentFiles<Mutex<Option<Footage>>>,
    models: RecentFiles<OnceLock<Result<Arc<PreparedModel>>>>,
    pub versions: Versions,
    warned: Mutex<HashSet<Report>>,
    warn: Box<dyn Fn(&Report) + Send + Sync>,
}

impl Reader {
    pub fn new(warn: impl Fn(&Report) + Send + Sync + 'static) -> Self {
        Self {
            svg_documents: RecentFiles(Mutex::default()),
            animations: RecentFiles(Mutex::default()),
            models: RecentFiles(Mutex::default()),
            versions: Versions::default(),
            warned: Mutex::default(),
            warn: Box::new(warn),
        }
    }

    pub fn warn(&self, warning: Report) {
        if self.warned.lock().unwrap_or_else(PoisonError::into_inner).insert(warning.clone()) {
            (self.warn)(&warning);
        }
    }

    pub(super) fn svg_document(&self, name: &SvgName, built_in: Option<&[u8]>) -> Result<Arc<SvgDocument>> {
        const FILES_KEPT: usize = 2;
        self.svg_documents.slot(name, FILES_KEPT).get_or_init(|| self.parse(name, built_in, None)).clone()
    }

    fn parse(
        &self,
        (path, first_page): &SvgName,
        built_in: Option<&[u8]>,
        reveal: Option<&str>,
    ) -> Result<Arc<SvgDocument>> {
        let options = SvgOptions { reveal, first_page: *first_page };
        let svg_document = match built_in {
            Some(bytes) => svg::read(path, bytes, options),
            None => svg::read(path, &self.versions.reading(path, || file::read(path, limits::SVG_BYTES))?, options),
        }?;
        svg_document.warnings.iter().for_each(|warning| self.warn(warning.clone()));
        Ok(Arc::new(svg_document))
    }

    /// Decodes one picture of a painting or of footage. Blocks while it reads and decodes.
    pub fn raster(&self, art: &Art, picture: usize) -> Result<Raster> {
        const ANIMATIONS_KEPT: usize = 16;
        let ((path, frame), is_animated) = match (art.pictures(), &art.source) {
            (_, ArtSource::Board(_, board)) => return Ok(board.contents()),
            (Some(pictures), _) => (pictures.place(picture), pictures.count() > pictures.files.len()),
            (None, ArtSource::File(path)) => ((path, 0), false),
            _ => return Err(Error::Device("this art has no pixels".into())),
        };
        let slot = if is_animated { self.animations.slot(path, ANIMATIONS_KEPT) } else { Arc::default() };
        let mut open = slot.lock().unwrap_or_else(PoisonError::into_inner);
        let (raster, footage) = self.versions.reading(path, || {
            let mut footage = open.take().map_or_else(|| Footage::open(path)?.part(&art.part), Ok)?;
            Ok::<_, Error>((footage.frame(frame)?, footage))
        })?;
        footage.warnings().iter().for_each(|cause| self.warn(Report::new(path, None, cause)));
        *open = Some(footage);
        Ok(raster)
    }

    /// Reads and prepares a model. Blocks while it reads.
    pub fn model(&self, art: &Art) -> Result<Arc<PreparedModel>> {
        const MODELS_KEPT: usize = 2;
        let ArtSource::File(path) = &art.source else { return Err(Error::Device("this art is no model".into())) };
        let read = || {
            let model::LoadedModel { model, warnings, linked } = self.versions.reading(path, || model::read(path))?;
            linked.iter().for_each(|path| self.versions.reading(path, || ()));
            warnings.into_iter().for_each(|cause| self.warn(Report::new(path, None, cause)));
            Ok(PreparedModel::new(model).into())
        };
        self.models.slot(path, MODELS_KEPT).get_or_init(read).clone()
    }

    /// The lines traced from an image, taken from the trace cache if they are there.
    fn traced(&self, art: &Art, tracing: Tracing) -> Result<Drawing> {
        let picture = if let Tracing::Likeness { picture, .. } = tracing { picture } else { 0 };
        let path = art.files().nth(picture).or(art.files().next());
        let make = || {
            let raster = self.raster(art, picture)?;
            Ok(if let Tracing::Likeness { points, .. } = tracing {
                trace::likeness(raster, points)
            } else {
                trace::scan(raster)
            })
        };
        let recipe = format!("{tracing:?} {:?}", art.part);
        let cached = |path| self.versions.reading(path, || trace_cache::drawing(path, &recipe, make));
        // A video is too long to be hashed for each of its pictures.
        let mut drawing = path.filter(|path| !image::is_video(path)).map_or_else(make, cached)?;
        match art.pictures() {
            // Fit the lines to the page, since pixels may not be square and a sequence's images may differ in size.
            Some(Pictures { page, .. }) => {
                let fit = kurbo::Affine::scale_non_uniform(
                    page.width() / drawing.page.width(),
                    page.height() / drawing.page.height(),
                );
                drawing.strokes.iter_mut().for_each(|stroke| stroke.curve.apply_affine(fit));
                drawing.page = *page;
            }
            None if drawing.strokes.is_empty() => {
                self.warn(Report::new(path.unwrap_or("a painting".as_ref()), None, "no lines were found in it"))
            }
            None => {}
        }
        if tracing == Tracing::Scan {
            let first_scan =
                art.first_key.as_ref().and_then(|first| first.scan.as_ref()).filter(|_| drawing.pegs.is_some());
            let first_scan = first_scan.map(|first| self.traced(first, tracing)).transpose()?;
            let first_page = art.first_key.as_ref().map(|first| first.page);
            registration::register(&mut drawing, library::measure(art), first_page, first_scan.as_ref());
        }
        Ok(drawing)
    }

    /// Reads all of a piece of art, only to find what is wrong with it.
    pub fn check(&self, art: &Art) -> Result<()> {
        match &art.medium {
            Medium::Pictures(pictures) => {
                (0..pictures.count()).try_for_each(|picture| self.raster(art, picture).map(drop))
            }
            Medium::Model(_) => self.model(art).map(drop),
            Medium::Signal(Signal { feed: SignalSource::Sound(recording), .. }) => {
                self.drawing(art).and(recording.check())
            }
            _ => self.drawing(art).map(drop),
        }
    }

    /// Reads the keys that have hints, and refuses a hint that points at nothing.
    pub fn check_hints(&self, scene: &Scene) -> Result<()> {
        for plane in &scene.planes {
            for (&key, hints) in &plane.hints {
                let [from, to] = [key, key + 1].map(|key| self.drawing(&scene.art[plane.keys[key]]));
                check_hints([from?.whole(false), to?.whole(false)], hints).map_err(|stray| scene.refuse_hint(stray))?;
            }
        }
        Ok(())
    }

    /// Reads a drawing. For other media, gives an empty drawing with the art's page. Blocks while it reads and parses.
    pub fn drawing(&self, art: &Art) -> Result<Arc<Drawing>> {
        let whole = self.whole_drawing(art)?;
        let cause = "its fills overlap too much for hides = \"all\"; put some on planes of their own";
        let name = art.files().next().unwrap_or("a drawing".as_ref());
        match art.hides_own {
            OwnHiding::Never => Ok(whole),
            OwnHiding::IfQuick => Ok(whole.without_covered_lines(1.0, limits::QUICK_HIDING_WORK).unwrap_or(whole)),
            OwnHiding::Always => {
                whole.without_covered_lines(0.5, limits::HIDING_WORK).ok_or_else(|| Error::input(name, cause))
            }
        }
    }

    fn whole_drawing(&self, art: &Art) -> Result<Arc<Drawing>> {
        art.signal().and_then(Signal::warning).into_iter().for_each(|warning| self.warn(warning));
        if let Some(tracing) = art.tracing {
            return self.traced(art, tracing).map(Arc::new);
        }
        if let Some(page) = art.medium.page() {
            return Ok(Drawing::new(page, Vec::new()).into());
        }
        let first_page = art.first_key.as_ref().map(|first| first.page);
        let from_text = |name: &str, text: String| {
            let document = svg::read(name.as_ref(), text.as_bytes(), SvgOptions { first_page, reveal: None })?;
            let drawing = document.drawing(&art.part, art.crop).map_err(|cause| Error::input(name.as_ref(), cause))?;
            Ok::<_, Error>((Arc::new(drawing), document.warnings))
        };
        let (path, built_in) = match &art.source {
            ArtSource::Memory(drawing) => return Ok(drawing.clone()),
            ArtSource::Board(..) => return Err(Error::Device("this art has no lines".into())),
            ArtSource::Sketch(sketch) => return from_text("a drawing", sketch.contents()).map(|(drawing, _)| drawing),
            ArtSource::Text(lettering) => {
                let (drawing, warnings) = from_text("some text", lettering.svg())?;
                warnings.into_iter().for_each(|warning| self.warn(warning));
                return Ok(drawing);
            }
            ArtSource::File(path) | ArtSource::Sequence(path, _) => (path, None),
            ArtSource::BuiltIn(path, bytes) => (path, Some(*bytes)),
        };
        let file = (path.clone(), first_page);
        let mut svg_document = self.svg_document(&file, built_in)?;
        if let ArtPart::Layer(name) = &art.part
            && svg_document.hides(name)
        {
            svg_document = self.parse(&file, built_in, Some(name))?;
        }
        let drawing = svg_document.drawing(&art.part, art.crop).map_err(|cause| match &art.named_at {
            Some((scene, line)) => Error::input_at(scene, *line, format!("in {}, {cause}", path.display())),
            None => Error::input(path, cause),
        })?;
        if drawing.strokes.is_empty() && art.part == ArtPart::Whole {
            self.warn(Report::new(path, None, "there are no lines on its page"));
        }
        if let (frames @ 2.., ArtPart::Whole, Some(_)) = (svg_document.frames().len(), &art.part, &art.named_at) {
            let first = svg_document.frames().into_values().next().unwrap_or_default();
            let cause = format!(
                "only the first of its {frames} frames is shown; give each a key, with layer = \"{first}\" and so on"
            );
            self.warn(Report::new(path, None, cause));
        }
        Ok(Arc::new(drawing))
    }
}
