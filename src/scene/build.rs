//! From a scene file's tables to a [`Scene`], refusing what cannot be played.

use std::collections::{BTreeSet, HashMap};
use std::fmt::Display;
use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::Arc;

use toml::Spanned;

use super::schema::{self, ArtKey, Field, PlaneTable, SceneFile};
use super::values::{EaseName, Number, Triple, Turns, linear_from_hex};
use super::{Art, Fit, Law, Observer, Phosphor, Plane, Pose, Scene, Source, Travel, Tube};
use crate::error::{Error, Result, suggest};
use crate::formats::svg::Part;
use crate::formats::text::Lines;
use crate::limits;
use crate::motion::{Attitude, Key, RotationTrack, Timing, Track};

const ABOVE_ZERO: RangeInclusive<f64> = 1e-6..=limits::MAGNITUDE;

/// Finds the art that a key names. The error is the cause alone.
pub type Locate<'a> = &'a dyn Fn(&str) -> Result<Source, String>;

/// Reads the text of the scene file at `path`.
pub fn scene(path: &Path, text: &str, locate: Locate) -> Result<Scene> {
    let file = schema::parse(path, text)?;
    let colours = file.palette.iter().flat_map(|key| key.colours.keys()).map(String::as_str).collect();
    let mut builder = Builder {
        path: path.into(),
        lines: Lines::of(text),
        locate,
        colours,
        art: Vec::new(),
        art_ids: HashMap::new(),
        last_key: 0.0,
    };
    builder.scene(&file)
}

struct Builder<'a> {
    path: Arc<Path>,
    lines: Lines,
    locate: Locate<'a>,
    colours: BTreeSet<&'a str>,
    art: Vec<Art>,
    art_ids: HashMap<(String, Part, bool), usize>,
    last_key: f64,
}

/// What the observer's keys and a plane's move keys have in common.
struct TravelKey<'a> {
    frame: &'a Spanned<Number>,
    ease: Option<EaseName>,
    position: Option<Triple>,
    rotation: Option<Triple>,
    turns: &'a Field<Turns>,
}

impl TravelKey<'_> {
    fn holding<T>(&self, value: T) -> Key<T> {
        Key { frame: self.frame.get_ref().0, value, ease: self.ease.map(|ease| ease.0).unwrap_or_default() }
    }
}

/// The keys that set one field.
fn keys_of<T>(keys: &[TravelKey], values: impl IntoIterator<Item = Option<T>>) -> Vec<Key<T>> {
    keys.iter().zip(values).filter_map(|(key, value)| Some(key.holding(value?))).collect()
}

impl Builder<'_> {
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

    /// Checks that keys come in order. With `may_share`, two can fall on one frame.
    fn in_order<'k>(&mut self, frames: impl IntoIterator<Item = &'k Spanned<Number>>, may_share: bool) -> Result<()> {
        let mut before = f64::MIN;
        for at in frames {
            let most = f64::from(limits::FRAMES - 1);
            let frame = self.within("frame", at, -most..=most)?;
            if frame < before {
                return Err(
                    self.refuse(at, format_args!("keys are out of order: frame {frame} comes after frame {before}"))
                );
            }
            if frame - before < 1e-6 && !may_share {
                return Err(self.refuse(at, format_args!("two keys set the same thing at frame {frame}")));
            }
            before = frame;
            self.last_key = self.last_key.max(frame);
        }
        Ok(())
    }

    /// The track of one field of `keys`.
    fn track<T>(&mut self, keys: &[TravelKey], values: impl IntoIterator<Item = Option<T>>) -> Result<Vec<Key<T>>> {
        let values: Vec<_> = values.into_iter().collect();
        self.in_order(keys.iter().zip(&values).filter(|(_, value)| value.is_some()).map(|(key, _)| key.frame), false)?;
        Ok(keys_of(keys, values))
    }

    fn scene(&mut self, file: &SceneFile) -> Result<Scene> {
        if let Some(extra) = file.plane.get(limits::PLANES) {
            return Err(self.refuse(extra, format_args!("there are more planes than the limit of {}", limits::PLANES)));
        }
        self.in_order(file.palette.iter().map(|key| &key.frame), true)?;
        let observer = self.observer(file)?;
        let mut planes =
            file.plane.iter().enumerate().map(|(index, table)| self.plane(index, table)).collect::<Result<Vec<_>>>()?;
        self.link_parents(file, &mut planes)?;
        let mut scene = Scene { observer, ..Scene::new(planes, std::mem::take(&mut self.art)) };
        if let Some(size) = &file.size {
            let sides = size.get_ref().0;
            if !sides.iter().all(|side| side.fract() == 0.0 && (1.0..=limits::FRAME_SIDE_PX.into()).contains(side)) {
                let cause =
                    format_args!("size must be whole pixels from 1 to {}, not {sides:?}", limits::FRAME_SIDE_PX);
                return Err(self.refuse(size, cause));
            }
            scene.size = sides.map(|side| side as u32);
        }
        scene.fps = self.optional("fps", &file.fps, limits::FPS)?.unwrap_or(scene.fps);
        scene.frames =
            self.optional("frames", &file.frames, 1.0..=limits::FRAMES.into())?.unwrap_or(self.last_key + 1.0).ceil()
                as u32;
        scene.look = file.look.map(|look| look.0).unwrap_or_default();
        for (name, table) in &file.phosphors {
            scene.phosphors.push(self.phosphor(name, table)?);
        }
        scene.tube = self.tube(&file.scope, &scene.phosphors)?;
        Ok(scene)
    }

    fn phosphor(&self, name: &str, table: &schema::PhosphorTable) -> Result<Phosphor> {
        let exponent = self.optional("exponent", &table.exponent, Law::EXPONENTS)?;
        let longest = Phosphor::MOST_HORIZON_SECONDS / Law { seconds_to_tenth: 1.0, exponent }.horizon_seconds();
        let seconds_to_tenth =
            self.within("decay, in seconds,", &table.decay, 1e-6..=(longest * 100.0).floor() / 100.0)?;
        let flash = table.flash.map(|colour| colour.0).unwrap_or_default();
        Ok(Phosphor { name: name.into(), flash, afterglow: table.colour.0, law: Law { seconds_to_tenth, exponent } })
    }

    fn tube(&self, table: &schema::ScopeTable, phosphors: &[Phosphor]) -> Result<Tube> {
        let usual = Tube::default();
        let phosphor = match &table.phosphor {
            Some(name) => Phosphor::find(phosphors, name.get_ref()).map_err(|cause| self.refuse(name, cause))?,
            None => usual.phosphor,
        };
        let most_persistence = (phosphor.most_persistence() * 10.0).floor() / 10.0;
        let with_this = format!("with {}, persistence", phosphor.name);
        Ok(Tube {
            persistence: self
                .optional(&with_this, &table.persistence, 0.0..=most_persistence)?
                .unwrap_or(usual.persistence),
            phosphor,
            glow: self.optional("glow", &table.glow, 0.0..=10.0)?.unwrap_or(usual.glow),
            focus: self.optional("focus", &table.focus, 0.5..=6.0)?.unwrap_or(usual.focus),
            intensity: self.optional("intensity", &table.intensity, 0.0..=100.0)?.unwrap_or(usual.intensity),
            dwell: self.optional("dwell", &table.dwell, 0.0..=20.0)?.unwrap_or(usual.dwell),
            depth_cue: self.optional("depth_cue", &table.depth_cue, 0.0..=4.0)?.unwrap_or(usual.depth_cue),
            graticule: self.optional("graticule", &table.graticule, 0.0..=10.0)?.unwrap_or(usual.graticule),
            writing_speed: self
                .optional("writing_speed", &table.writing_speed, 0.0..=1e9)?
                .filter(|&speed| speed > 0.0),
        })
    }

    fn travel(&mut self, keys: &[TravelKey]) -> Result<Travel> {
        self.in_order(keys.iter().map(|key| key.frame), true)?;
        let last_rotation = keys.iter().rposition(|key| key.rotation.is_some());
        for (index, key) in keys.iter().enumerate() {
            if let Some(turns) = key.turns.as_ref().filter(|_| key.rotation.is_none() || Some(index) == last_rotation) {
                return Err(self.refuse(
                    turns,
                    "turns are made on the way to the next key, so this key and a later one need a rotation",
                ));
            }
        }
        let attitude = |key: &TravelKey| {
            Some(Attitude {
                degrees: key.rotation?.0,
                turns: key.turns.as_ref().map(|turns| turns.get_ref().0).unwrap_or_default(),
            })
        };
        Ok(Travel {
            position: Track::new(&self.track(keys, keys.iter().map(|key| Some(key.position?.0)))?),
            rotation: RotationTrack::new(&self.track(keys, keys.iter().map(attitude))?),
        })
    }

    fn observer(&mut self, file: &SceneFile) -> Result<Observer> {
        let tables = file.observer.iter();
        let keys: Vec<_> = tables
            .map(|key| TravelKey {
                frame: &key.frame,
                ease: key.ease,
                position: key.position,
                rotation: key.rotation,
                turns: &key.turns,
            })
            .collect();
        let fovs = file
            .observer
            .iter()
            .map(|key| self.optional("fov", &key.fov, Pose::FOV_DEGREES))
            .collect::<Result<Vec<_>>>()?;
        Ok(Observer {
            travel: self.travel(&keys)?,
            fov_degrees: Track::new(&self.track(&keys, fovs.into_iter().map(|fov| Some([fov?])))?),
        })
    }

    fn plane(&mut self, index: usize, at: &Spanned<PlaneTable>) -> Result<Plane> {
        let table = at.get_ref();
        let name = table.name.as_ref().map_or_else(|| format!("plane {}", index + 1), |name| name.get_ref().clone());
        let depth = self.optional("depth", &table.depth, ABOVE_ZERO)?.unwrap_or(Plane::DEFAULT_DEPTH);
        self.in_order(table.key.iter().map(|key| &key.frame), true)?;
        self.in_order(table.key.iter().filter(|key| key.art.is_some()).map(|key| &key.frame), false)?;
        let (mut frames, mut art) = (Vec::new(), Vec::new());
        for key in &table.key {
            if let Some(id) = self.art_key(key, table.crop.unwrap_or(true))? {
                frames.push((key.frame.get_ref().0, key.ease.map(|ease| ease.0).unwrap_or_default()));
                art.push(id);
            }
        }
        if art.is_empty() {
            return Err(
                self.refuse(at, format_args!("\"{name}\" has no drawing: add a [[plane.key]] with a frame and art"))
            );
        }
        let mut plane = Plane::new(name, depth, Timing::new(frames), art);
        plane.fit = match (&table.width, table.fit) {
            (Some(width), Some(_)) => return Err(self.refuse(width, "width and fit both set the size: keep one")),
            (Some(width), None) => Fit::Units(self.within("width", width, ABOVE_ZERO)?),
            (None, fit) => fit.map(|fit| fit.0).unwrap_or_default(),
        };
        plane.anchor = table.anchor.map_or(plane.anchor, |anchor| anchor.0);
        plane.pivot = table.pivot.map(|pivot| pivot.0.into());
        plane.method = table.inbetween.map(|method| method.0).unwrap_or_default();
        plane.shown.start = table.in_frame.map_or(plane.shown.start, |frame| frame.0);
        if let Some(out) = &table.out_frame {
            if out.get_ref().0 < plane.shown.start {
                return Err(self.refuse(out, format_args!("out comes before in, which is frame {}", plane.shown.start)));
            }
            plane.shown.end = out.get_ref().0 + 1.0;
        }
        let moves = table.moves.iter();
        let keys: Vec<_> = moves
            .clone()
            .map(|key| TravelKey {
                frame: &key.frame,
                ease: key.ease,
                position: key.position,
                rotation: key.rotation,
                turns: &key.turns,
            })
            .collect();
        plane.travel = self.travel(&keys)?;
        plane.scale = Track::new(&self.track(&keys, moves.clone().map(|key| Some(key.scale?.0)))?);
        plane.intensity = Track::new(&self.track(&keys, moves.map(|key| Some([key.intensity?.0])))?);
        Ok(plane)
    }

    /// The key's index into the scene's art, if it has a drawing.
    fn art_key(&mut self, key: &ArtKey, crop: bool) -> Result<Option<usize>> {
        for seed in &key.seeds {
            let colour = seed.colour.get_ref();
            if colour.starts_with('#') {
                linear_from_hex(colour).map_err(|cause| self.refuse(&seed.colour, cause))?;
            } else if !self.colours.contains(colour.as_str()) {
                let hint = suggest(colour, self.colours.iter().copied());
                return Err(self.refuse(&seed.colour, format_args!("no colour \"{colour}\" in the palette{hint}")));
            }
        }
        let Some(name) = &key.art else {
            let sets_nothing = key.seeds.is_empty() || key.layer.is_some();
            return if sets_nothing { Err(self.refuse(&key.frame, "this key needs \"art\"")) } else { Ok(None) };
        };
        let part = key.layer.as_ref().map_or(Part::Whole, |layer| Part::Layer(layer.get_ref().clone()));
        let identity = (name.get_ref().clone(), part.clone(), crop);
        if let Some(&id) = self.art_ids.get(&identity) {
            return Ok(Some(id));
        }
        let source = (self.locate)(name.get_ref()).map_err(|cause| self.refuse(name, cause))?;
        let line = self.lines.at(key.layer.as_ref().unwrap_or(name).span().start);
        self.art_ids.insert(identity, self.art.len());
        self.art.push(Art { source, part, crop, named_at: Some((self.path.clone(), line)) });
        Ok(Some(self.art.len() - 1))
    }

    fn link_parents(&self, file: &SceneFile, planes: &mut [Plane]) -> Result<()> {
        for (child, table) in file.plane.iter().enumerate() {
            let Some(at) = &table.get_ref().parent else { continue };
            let name = at.get_ref();
            let parent = match (0..planes.len()).filter(|&index| planes[index].name == *name).collect::<Vec<_>>()[..] {
                [parent] => parent,
                [] => {
                    let hint = suggest(name, planes.iter().map(|plane| plane.name.as_str()));
                    return Err(self.refuse(at, format_args!("there is no plane \"{name}\"{hint}")));
                }
                _ => return Err(self.refuse(at, format_args!("several planes are called \"{name}\""))),
            };
            if std::iter::successors(Some(parent), |&plane| planes[plane].parent).any(|plane| plane == child) {
                return Err(self.refuse(
                    at,
                    format_args!("with this parent, \"{}\" would be its own ancestor", planes[child].name),
                ));
            }
            planes[child].parent = Some(parent);
        }
        Ok(())
    }
}
