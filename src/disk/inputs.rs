//! Makes a scene from what the command line names: a scene file, art files and folders, or live input.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use kurbo::Shape;

use super::arrangement::Arrangement;
use super::library::scene_from_text;
use super::reader::Reader;
use super::{demo, folders};
use crate::animate::signal::LiveInput;
use crate::cel::display_list::Look;
use crate::cel::drawing::{Drawing, Pigment};
use crate::cel::error::{Error, Report, Result};
use crate::cel::limits;
use crate::cel::motion::{Ease, Timing};
use crate::cel::painting::Samples;
use crate::cel::phosphor::Phosphor;
use crate::formats::sound::Wiring;
use crate::formats::{file, image, text};
use crate::scene::{Arrange, Art, ArtSource, Medium, Plane, Scene, Signal, SignalSettings, SignalSource, Sound};

/// Settings that override the scene's own.
#[derive(Clone, Debug, Default)]
pub struct SceneOptions {
    pub look: Option<Look>,
    pub phosphor: Option<String>,
    pub budget: Option<usize>,
    /// The pitch, in hertz.
    pub pitch: Option<f64>,
    /// Keeps the pixels of every painting square.
    pub is_crisp: bool,
    /// The output's size. It is also the frame's shape when there is no scene file to give one.
    pub size: Option<[u32; 2]>,
    /// The settings to apply to every signal.
    pub signal_settings: SignalSettings,
}

impl SceneOptions {
    pub fn apply(&self, mut scene: Scene) -> Result<Scene> {
        scene.budget = self.budget;
        scene.performance.fixed_hz = self.pitch;
        scene.look = self.look.unwrap_or(scene.look);
        for plane in scene.planes.iter_mut().filter(|_| self.is_crisp) {
            Arc::make_mut(&mut plane.style).is_crisp = true;
        }
        scene.art.iter_mut().for_each(|art| art.adjust_signal(self.signal_settings, scene.fps));
        if let Some(name) = &self.phosphor {
            scene.tube.phosphor = Phosphor::find(&scene.phosphors, name).map_err(Error::Usage)?;
        }
        Ok(scene)
    }
}

/// What to open: a scene file, or art files and folders of them. With no paths and no live input, it is the demo.
#[derive(Clone, Debug, Default)]
pub struct Inputs {
    pub paths: Vec<PathBuf>,
    /// Text to use as the contents of the scene file, in place of what is on the disk.
    pub text: Option<Arc<str>>,
    /// The number of frames from one key to the next.
    pub every: Option<f64>,
    pub arrange: Option<Arrange>,
    pub scene_options: SceneOptions,
    /// Live input, which is shown alone if there are no paths.
    pub live: Option<Arc<dyn LiveInput>>,
}

impl Inputs {
    /// How long a lone painting plays if its colours cycle.
    const CYCLING_FRAMES: u32 = 240;
    /// How long the camera takes to go round a lone model that has no motion of its own.
    const TURN_SECONDS: f64 = 8.0;

    pub fn new(paths: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        Self { paths: paths.into_iter().map(Into::into).collect(), ..Self::default() }
    }

    /// Reads the scene file, or makes a scene for the art. It reads the headers of images, and reads other art only
    /// when that is needed to arrange it or to check hints.
    pub fn open(&self, reader: &Reader) -> Result<Scene> {
        let mut scene = match (self.paths.iter().find(|path| folders::is_scene_file(path)), self.paths.len()) {
            (Some(path), 2..) => {
                return Err(Error::Usage(format!("{} is a scene, so it must be the only input", path.display())));
            }
            (Some(_), _) | (_, 0) if self.every.is_some() || self.arrange.is_some() => {
                return Err(Error::Usage(
                    "--every and --as are for drawings; a scene sets its own keys and planes".into(),
                ));
            }
            (Some(path), _) => open_scene_file(path, self.text.as_deref(), reader)?,
            (None, 0) if let Some(live) = &self.live => Scene { size: self.shape(), ..listening(&**live) },
            (None, 0) => demo::scene()?,
            (None, _) => Scene { size: self.shape(), ..self.arrange_art(reader)? },
        };
        reader.check_hints(&scene)?;
        if scene.text.is_some() {
            self.connect_live(&mut scene, reader);
        }
        if let ([path], None) = (&self.paths[..], &scene.file)
            && path.is_file()
        {
            if scene.art[0].is_solid() {
                let clip = reader
                    .model(&scene.art[0])?
                    .model
                    .clips
                    .first()
                    .map(|clip| clip.seconds)
                    .filter(|&seconds| seconds > 0.0);
                scene.frames = ((clip.unwrap_or(Self::TURN_SECONDS) * scene.fps).round() as u32)
                    .clamp(1, limits::FRAMES - 1)
                    + u32::from(clip.is_some());
                scene.planes[0].projector.spin = if clip.is_some() { 0.0 } else { 360.0 / Self::TURN_SECONDS };
            } else if !image::is_image(path) && scene.art[0].is_drawing() {
                scene.tube.intensity =
                    intensity_for(&*reader.drawing(&Art::new(ArtSource::File(path.as_path().into())))?);
            } else if scene.frames == 1 && cycles(&scene.art[0], reader)? {
                scene.frames = Self::CYCLING_FRAMES;
            }
        }
        if scene.text.is_none() && scene.art.iter().all(|art| art.signal().is_some()) {
            suit_signals(&mut scene);
        }
        self.scene_options.apply(scene)
    }

    /// Gives live input to a scene's planes and drives. A scene alone never opens the microphone.
    fn connect_live(&self, scene: &mut Scene, reader: &Reader) {
        scene.live = self.live.as_ref().map(|live| live.start());
        let name = scene.name().to_owned();
        for art in &mut scene.art {
            match (&mut art.medium, &scene.live) {
                (Medium::Signal(Signal { feed: SignalSource::Live(own), .. }), Some(live)) => *own = live.clone(),
                (Medium::Signal(Signal { feed: SignalSource::Live(_), .. }), None) => {
                    let line = art.named_at.as_ref().map(|(_, line)| *line);
                    reader.warn(Report::new(
                        &name,
                        line,
                        "live input shows only with play --listen, so this plane is empty",
                    ));
                }
                _ => {}
            }
        }
    }

    fn shape(&self) -> [u32; 2] {
        self.scene_options.size.unwrap_or(Scene::DEFAULT_SIZE)
    }

    fn arrange_art(&self, reader: &Reader) -> Result<Scene> {
        let (paths, signal_settings) = (&self.paths, self.scene_options.signal_settings);
        Arrangement { paths, every: self.every, arrange: self.arrange, shape: self.shape(), signal_settings, reader }
            .scene()
    }
}

fn listening(live: &dyn LiveInput) -> Scene {
    let signal = Signal::new(SignalSource::Live(live.start()), Scene::DEFAULT_FPS);
    let plane =
        Plane::new(live.name().display().to_string(), Plane::DEFAULT_DEPTH, Timing::new([(0.0, Ease::Hold)]), vec![0]);
    Scene::new(vec![plane], vec![Art::generated(Medium::Signal(signal))])
}

/// Sets the defaults for signals that are opened without a scene file: a black background, a colour phosphor for a
/// laser file, and a lone sound file as its own sound track.
fn suit_signals(scene: &mut Scene) {
    scene.colour_settings.background = Pigment::Fixed([0; 3]);
    let phosphor = match scene.art.first().and_then(Art::signal).map(|signal| &signal.feed) {
        Some(SignalSource::Laser(_)) => Phosphor::THREE_GUNS,
        Some(SignalSource::Sound(recording)) if scene.art.len() == 1 => {
            scene.sound = Some(Sound { file: recording.path.clone(), start_frame: 0.0 });
            if recording.wiring == Wiring::Scope { "P1" } else { Phosphor::THREE_GUNS }
        }
        _ => "P1",
    };
    scene.tube.phosphor = Phosphor::find(&scene.phosphors, phosphor).unwrap_or_default();
}

/// Whether a painting's file has colours that cycle. Only an ILBM can.
fn cycles(art: &Art, reader: &Reader) -> Result<bool> {
    let is_ilbm = art.files().any(|path| matches!(file::extension(path).as_str(), "iff" | "ilbm" | "lbm" | "bbm"));
    Ok(is_ilbm && matches!(reader.raster(art, 0)?.samples, Samples::Indexed(indexed) if !indexed.cycles.is_empty()))
}

/// The beam's intensity for a drawing, which is turned down if the lines are so dense that the picture would burn out.
fn intensity_for(drawing: &Drawing) -> f64 {
    // The density at which the mean light is about a third, in page heights of line per square page height.
    const DENSE: f64 = 90.0;
    let length: f64 = drawing.strokes.iter().map(|stroke| stroke.curve.perimeter(1e-2)).sum();
    (DENSE * drawing.page.width() / length).clamp(0.03, 1.0)
}

fn open_scene_file(path: &Path, text: Option<&str>, reader: &Reader) -> Result<Scene> {
    let bytes = text.map_or_else(|| file::read(path, limits::SCENE_BYTES), |text| Ok(text.into()))?;
    let text = text::decode_toml(path, &bytes)?;
    let locate = |name: &str| {
        let source = folders::locate(path.parent().unwrap_or(Path::new("")), name)?;
        source.files().for_each(|file| reader.versions.note(file));
        if let ArtSource::Sequence(folder, files) = &source {
            folders::left_out(folder, files).into_iter().for_each(|warning| reader.warn(warning));
        }
        Ok(source)
    };
    scene_from_text(path, &text, &locate)
}
