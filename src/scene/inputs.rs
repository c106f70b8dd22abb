//! From what is named on the command line to a scene.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use kurbo::Shape;

use super::{Art, Look, Phosphor, Plane, Reader, Scene, Source, build, demo};
use crate::drawing::Drawing;
use crate::error::{Error, Result, plain, suggest};
use crate::formats::svg::Part;
use crate::formats::{file, text};
use crate::limits;
use crate::motion::{Ease, Timing};

/// What several drawings are to each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arrange {
    /// The keys of one plane.
    Keys,
    /// A plane each, from back to front.
    Layers,
}

/// Settings that outrank the scene's.
#[derive(Clone, Debug, Default)]
pub struct Overrides {
    pub look: Option<Look>,
    pub phosphor: Option<String>,
    pub budget: Option<usize>,
    /// The output's size. It is also the frame's shape when there is no scene file to give one.
    pub size: Option<[u32; 2]>,
}

impl Overrides {
    pub fn apply(&self, mut scene: Scene) -> Result<Scene> {
        scene.budget = self.budget;
        scene.look = self.look.unwrap_or(scene.look);
        if let Some(name) = &self.phosphor {
            scene.tube.phosphor = Phosphor::find(&scene.phosphors, name).map_err(Error::Usage)?;
        }
        Ok(scene)
    }
}

/// A scene file, or drawings and folders of them. With no paths, it is the demo.
#[derive(Clone, Debug, Default)]
pub struct Inputs {
    pub paths: Vec<PathBuf>,
    /// Frames between keys.
    pub every: Option<f64>,
    pub arrange: Option<Arrange>,
    pub overrides: Overrides,
}

impl Inputs {
    const DEFAULT_EVERY: f64 = 24.0;

    pub fn new(paths: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        Self { paths: paths.into_iter().map(Into::into).collect(), ..Self::default() }
    }

    pub fn is_scene_file(path: &Path) -> bool {
        file::extension(path) == "toml" && !path.is_dir()
    }

    pub fn is_drawing(path: &Path) -> bool {
        matches!(file::extension(path).as_str(), "svg" | "svgz")
    }

    /// Reads the scene file, or makes a scene for the drawings. It reads no art, except for a lone
    /// drawing's layers and the keys that have hints.
    pub fn open(&self, reader: &Reader) -> Result<Scene> {
        let mut scene = match (self.paths.iter().find(|path| Self::is_scene_file(path)), self.paths.len()) {
            (Some(path), 2..) => {
                return Err(Error::Usage(format!("{} is a scene, so it must be the only input", path.display())));
            }
            (Some(_), _) | (_, 0) if self.every.is_some() || self.arrange.is_some() => {
                return Err(Error::Usage(
                    "--every and --as are for drawings; a scene sets its own keys and planes".into(),
                ));
            }
            (Some(path), _) => open_scene_file(path)?,
            (None, 0) => demo::scene()?,
            (None, _) => {
                Scene { size: self.overrides.size.unwrap_or(Scene::DEFAULT_SIZE), ..self.arrange_drawings(reader)? }
            }
        };
        scene.check_hints(reader)?;
        if let ([path], None) = (&self.paths[..], &scene.file)
            && path.is_file()
        {
            scene.tube.intensity = intensity_for(&*reader.drawing(&Art::new(Source::File(path.as_path().into())))?);
        }
        self.overrides.apply(scene)
    }

    /// As [`Self::open`], for a scene whose look can be drawn.
    pub fn open_to_show(&self, reader: &Reader) -> Result<Scene> {
        self.open(reader)?.showable()
    }

    fn arrange_drawings(&self, reader: &Reader) -> Result<Scene> {
        let mut files = Vec::new();
        for path in &self.paths {
            let metadata = path.metadata().map_err(|error| Error::input(path, plain(&error) + &near_miss(path)))?;
            files.extend(if metadata.is_dir() { drawings_in(path)? } else { vec![path.as_path().into()] });
        }
        let name_of = |path: &Path| path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let whole = |path: &Arc<Path>| Art::new(Source::File(path.clone()));
        let layers = match (&files[..], self.arrange) {
            ([path], None | Some(Arrange::Layers)) => {
                let stack = reader.sheet(path, None)?.stack().into_iter().enumerate();
                stack.map(|(index, (name, _))| (name, Art { part: Part::Stacked(index), ..whole(path) })).collect()
            }
            (_, Some(Arrange::Layers)) => files.iter().map(|path| (name_of(path), whole(path))).collect(),
            _ => Vec::new(),
        };
        if layers.len() > limits::PLANES {
            return Err(Error::input(
                &self.paths[0],
                format!("there are more layers than the limit of {}; try --as keys", limits::PLANES),
            ));
        }
        if layers.len() > 1 {
            return Ok(stacked(layers));
        }
        let every = self.every.unwrap_or(Self::DEFAULT_EVERY);
        if every * files.len() as f64 > limits::FRAMES.into() {
            return Err(Error::Usage(format!("the film would be longer than the limit of {} frames", limits::FRAMES)));
        }
        let timing = Timing::new((0..files.len()).map(|key| (key as f64 * every, Ease::Smooth)));
        let plane = Plane::new(name_of(&self.paths[0]), Plane::DEFAULT_DEPTH, timing, (0..files.len()).collect());
        Ok(Scene::new(vec![plane], files.iter().map(whole).collect()))
    }
}

/// Turns the beam down for a drawing so dense that it would burn out, as an operator would.
fn intensity_for(drawing: &Drawing) -> f64 {
    // Page heights of line in a square of the page's height, at which its mean light is about a third.
    const DENSE: f64 = 90.0;
    let length: f64 = drawing.strokes.iter().map(|stroke| stroke.curve.perimeter(1e-2)).sum();
    (DENSE * drawing.page.width() / length).clamp(0.03, 1.0)
}

/// One plane for each layer, from twice the usual depth up to it, in even steps of parallax.
fn stacked(layers: Vec<(String, Art)>) -> Scene {
    let (names, art): (Vec<_>, Vec<_>) = layers.into_iter().unzip();
    let plane = |(index, name)| {
        let nearness = 0.5 + 0.5 * index as f64 / (art.len() - 1) as f64;
        Plane::new(name, Plane::DEFAULT_DEPTH / nearness, Timing::new([(0.0, Ease::Smooth)]), vec![index])
    };
    Scene::new(names.into_iter().enumerate().map(plane).collect(), art)
}

/// In natural order: 2 comes before 10. Hidden files, such as macOS leaves, are passed over.
fn drawings_in(folder: &Path) -> Result<Vec<Arc<Path>>> {
    let entries = folder.read_dir().and_then(Iterator::collect::<std::io::Result<Vec<_>>>);
    let entries = entries.map_err(|error| Error::input(folder, plain(&error)))?;
    let mut names: Vec<_> = entries
        .iter()
        .map(std::fs::DirEntry::file_name)
        .filter(|name| !name.as_encoded_bytes().starts_with(b"."))
        .collect();
    names.retain(|name| Inputs::is_drawing(name.as_ref()));
    if names.is_empty() {
        return Err(Error::input(folder, "there are no drawings (.svg or .svgz) in this folder"));
    }
    let stem = |name| Path::file_stem(name).unwrap_or_default().to_string_lossy();
    let mut stems: Vec<_> = names.iter().map(|name| (stem(name.as_ref()), name)).collect();
    stems.sort_by(|a, b| natord::compare_ignore_case(&a.0, &b.0).then(a.1.cmp(b.1)));
    Ok(stems.iter().map(|(_, name)| folder.join(name).into()).collect())
}

/// Names a file beside `missing` that is spelt almost the same.
fn near_miss(missing: &Path) -> String {
    let folder = missing.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let names: Vec<_> = folder
        .read_dir()
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.file_name().to_string_lossy().into_owned())
        .collect();
    let hint = suggest(&missing.file_name().unwrap_or_default().to_string_lossy(), names.iter().map(String::as_str));
    if hint.ends_with('?') { hint } else { String::new() }
}

fn open_scene_file(path: &Path) -> Result<Scene> {
    let text = text::decode(path, &file::read(path, limits::SCENE_BYTES)?, None)?;
    let folder = path.parent().unwrap_or(Path::new(""));
    let locate = |name: &str| {
        // A scene written on Windows may part its folders with backslashes.
        let art =
            Some(folder.join(name)).filter(|art| art.exists()).unwrap_or_else(|| folder.join(name.replace('\\', "/")));
        match art.metadata() {
            Ok(metadata) if metadata.is_file() => Ok(Source::File(art.into())),
            Ok(_) => Err(format!("this must be a file, and \"{}\" is not", art.display())),
            Err(error) => Err(format!("cannot read \"{}\": {}{}", art.display(), plain(&error), near_miss(&art))),
        }
    };
    Ok(Scene { file: Some(path.into()), ..build::scene(path, &text, &locate)? })
}
