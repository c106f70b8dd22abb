//! Writing a scene to another file, with new keys in it. The artist's comments and layout are kept.

use std::path::{Component, Path, PathBuf};

use toml_edit::{Array, ArrayOfTables, DocumentMut, InlineTable, Item, Table, Value, value};

use super::{ArtSource, Fit, Scene, Signal, Subject};
use crate::cel::display_list::Look;
use crate::cel::error::{Error, Result};
use crate::cel::motion::Ease;
use crate::formats::ArtPart;
use crate::formats::file::{self, resolved};

/// The position, rotation and size that a key sets, or the change in each of them per frame.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Numbers {
    pub position: [f64; 3],
    /// Yaw, pitch and roll in degrees.
    pub rotation: [f64; 3],
    /// A plane's scale, or the observer's field of view in both components, as in [`super::Stance`].
    pub size: [f64; 2],
}

/// A key that sets every part of a stance, with its slopes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FullKey {
    pub frame: f64,
    pub value: Numbers,
    pub slope: Numbers,
    /// Whether the value is held until the next key.
    pub holds: bool,
}

/// An editable copy of a scene's TOML, to be written to a file.
#[derive(Clone)]
pub struct Draft {
    document: DocumentMut,
    /// Built-in art that must be written out with the scene: the path that the text names, and the file's bytes.
    pub art_to_write: Vec<(PathBuf, &'static [u8])>,
}

/// A TOML number. Whole numbers are written without a decimal point.
fn number(number: f64) -> Value {
    if number.fract() == 0.0 && number.abs() < 1e15 { (number as i64).into() } else { number.into() }
}

fn numbers(list: &[f64]) -> Value {
    list.iter().copied().map(number).collect::<Array>().into()
}

fn table<'a>(fields: impl IntoIterator<Item = (&'a str, Value)>) -> Table {
    fields.into_iter().map(|(name, field)| (name, value(field))).collect()
}

/// Removes and returns the tables called `name`, whether they were written as `[[name]]` or as an inline array.
fn take_tables(parent: &mut Table, name: &str) -> ArrayOfTables {
    parent.remove(name).and_then(|item| item.into_array_of_tables().ok()).unwrap_or_default()
}

/// The field `name` of each key that has it, whether the keys were written as `[[tables]]` or as an inline array.
fn fields_of<'a>(keys: Option<&'a mut Item>, name: &str) -> Vec<&'a mut Value> {
    match keys {
        Some(Item::ArrayOfTables(keys)) => {
            keys.iter_mut().filter_map(|key| key.get_mut(name)?.as_value_mut()).collect()
        }
        Some(Item::Value(Value::Array(keys))) => {
            keys.iter_mut().filter_map(|key| key.as_inline_table_mut()?.get_mut(name)).collect()
        }
        _ => Vec::new(),
    }
}

/// The relative path from `folder` to `file`, or the absolute path if they share nothing but the root.
pub fn route(folder: &Path, file: &Path) -> Option<String> {
    // Only the file's folder is resolved, so that a symbolic link keeps its own name.
    let (folder, file) = (resolved(folder), resolved(&file.with_file_name(".")).join(file.file_name()?));
    let shared = folder.components().zip(file.components()).take_while(|(a, b)| a == b);
    if !shared.clone().any(|(part, _)| matches!(part, Component::Normal(_))) {
        return file.to_str().map(String::from);
    }
    let up = folder.components().skip(shared.clone().count()).map(|_| Some(".."));
    let down = file.components().skip(shared.count()).map(|part| part.as_os_str().to_str());
    Some(up.chain(down).collect::<Option<Vec<_>>>()?.join("/"))
}

/// The TOML for a scene that was made from art alone, with no scene file. Its file names are left empty.
fn document_for(scene: &Scene) -> DocumentMut {
    let size = numbers(&scene.size.map(f64::from));
    let mut document = DocumentMut::from(table([("version", 1.into()), ("size", size), ("fps", number(scene.fps))]));
    if scene.sound.is_some() {
        document["sound"] = value("");
    }
    if scene.look == Look::Colour {
        document["look"] = value("colour");
    }
    if scene.colour_settings.is_srgb {
        document["colour"] = table([("blend", "srgb".into())]).into();
    }
    if scene.tube.intensity != 1.0 {
        document["scope"] = table([("intensity", number(scene.tube.intensity))]).into();
    }
    if scene.art.iter().all(|art| art.signal().is_some()) {
        document["background"] = value("#000000");
        document["scope"] = table([("phosphor", (&scene.tube.phosphor.name).into())]).into();
    }
    let planes = scene.planes.iter().map(|plane| {
        let keys = plane.keys.iter().enumerate().map(|(key, &art)| {
            let layer = match &scene.art[art].part {
                ArtPart::Whole => None,
                ArtPart::Layer(name) => Some(name.into()),
                ArtPart::Stacked(index) => Some(number(*index as f64 + 1.0)),
            };
            let fields = [("frame", number(plane.timing.frame(key))), ("art", "".into())];
            let hold = (plane.timing.ease(key) == Ease::Hold).then(|| ("ease", "hold".into()));
            table(fields.into_iter().chain(layer.map(|layer| ("layer", layer))).chain(hold))
        });
        let mut fields = vec![("name", (&plane.name).into()), ("depth", number(plane.depth))];
        if let Fit::Units(width) = plane.fit {
            fields.extend([("width", number(width)), ("anchor", numbers(&plane.anchor))]);
        }
        fields.extend(
            (plane.style.is_crisp && plane.keys.iter().any(|&art| scene.art[art].pictures().is_some()))
                .then(|| ("crisp", true.into())),
        );
        fields
            .extend(plane.keys.iter().any(|&art| scene.art[art].tracing.is_some()).then(|| ("medium", "scan".into())));
        fields.extend((plane.projector.spin != 0.0).then(|| ("spin", number(plane.projector.spin))));
        if let Some(Signal { signal_settings, .. }) = plane.keys.iter().find_map(|&art| scene.art[art].signal()) {
            let flip = signal_settings.flip.map(|[x, y]| ["x".repeat(x.into()), "y".repeat(y.into())].concat().into());
            let signal_settings = [
                signal_settings.gain.map(number),
                signal_settings.is_swapped.map(Value::from),
                flip,
                signal_settings.pps.map(number),
            ];
            fields.extend(
                ["gain", "swap", "flip", "pps"]
                    .into_iter()
                    .zip(signal_settings)
                    .filter_map(|(name, own)| Some((name, own?))),
            );
        }
        let mut plane = table(fields);
        plane["key"] = Item::ArrayOfTables(keys.collect());
        plane
    });
    document["plane"] = Item::ArrayOfTables(planes.collect());
    document
}

impl Draft {
    pub fn into_planes(mut self) -> Vec<Table> {
        take_tables(&mut self.document, "plane").into_iter().collect()
    }

    /// A draft of `scene` to be saved at `out`, with its file names rewritten to be relative to that place.
    pub fn new(scene: &Scene, out: &Path) -> Result<Self> {
        let mut document = match &scene.text {
            Some(text) => {
                text.parse().map_err(|error| Error::output(out, format!("cannot copy the scene: {error}")))?
            }
            None => document_for(scene),
        };
        let (folder, mut art_to_write) = (out.with_file_name("."), Vec::new());
        let rename = |name: &mut Value, file: &Path| {
            let unwritable =
                || Error::output(out, format!("a scene cannot name {}: its path is not Unicode", file.display()));
            let decor = name.decor().clone();
            *name = route(&folder, file).ok_or_else(unwritable)?.into();
            *name.decor_mut() = decor;
            Ok::<_, Error>(())
        };
        let mut planes = take_tables(&mut document, "plane");
        for (table, plane) in planes.iter_mut().zip(&scene.planes) {
            let drawings = (0..plane.drawing_count()).map(|drawing| plane.art_of_drawing(drawing));
            let lists = table.iter_mut().filter(|(list, _)| matches!(list.get(), "key" | "spare"));
            let mut lists = Vec::from_iter(lists);
            lists.sort_by_key(|(list, _)| list.get() == "spare");
            let names = lists.into_iter().flat_map(|(_, list)| fields_of(Some(list), "art"));
            for (name, art) in names.zip(drawings.chain(plane.spares.iter().copied())) {
                let file = match &scene.art[art].source {
                    _ if name.as_str().is_some_and(ArtSource::is_written) => continue,
                    ArtSource::File(file) | ArtSource::Sequence(file, _) => file.to_path_buf(),
                    ArtSource::BuiltIn(name, bytes) => {
                        let usual = art_folder(out).join(name.file_name().unwrap_or_default());
                        // The artist may have changed the copy that an earlier take was given.
                        let is_taken = usual.symlink_metadata().is_ok()
                            && !file::read(&usual, bytes.len()).is_ok_and(|own| own == *bytes);
                        let file = if is_taken { file::free_name(&usual, "demo") } else { usual };
                        art_to_write.push((file.clone(), *bytes));
                        file
                    }
                    ArtSource::Memory(_) | ArtSource::Text(_) | ArtSource::Sketch(_) | ArtSource::Board(..) => {
                        return Err(Error::output(out, "this scene's art is in no file"));
                    }
                };
                rename(name, &file)?;
            }
            for (clip, file, _) in plane.figure.iter().flat_map(|figure| &figure.files) {
                if let Some(name) = table["clips"][clip]["file"].as_value_mut() {
                    rename(name, file)?;
                }
            }
        }
        for (name, file) in fields_of(document.get_mut("palette"), "file").into_iter().zip(&scene.palette.files) {
            rename(name, file)?;
        }
        if let (Some(name), Some(sound)) = (document.get_mut("sound").and_then(Item::as_value_mut), &scene.sound) {
            rename(name, &sound.file)?;
        }
        if let (Some(name), Some(file)) =
            (document.get_mut("notes").and_then(Item::as_value_mut), &scene.performance.notes_file)
        {
            rename(name, file)?;
        }
        if let Some(hz) = scene.performance.fixed_hz {
            document["pitch"] =
                value(Array::from_iter([InlineTable::from_iter([("frame", number(0.0)), ("hz", number(hz))])]));
        }
        document["plane"] = Item::ArrayOfTables(planes);
        art_to_write.sort();
        art_to_write.dedup();
        Ok(Self { document, art_to_write })
    }

    /// A draft of the text of `scene`, with its file names unchanged.
    pub fn of_text(scene: &Scene) -> Result<Self> {
        let mut document: DocumentMut =
            scene.text.as_deref().unwrap_or_default().parse().map_err(|error| Error::input(scene.name(), error))?;
        document["plane"] = Item::ArrayOfTables(take_tables(&mut document, "plane"));
        Ok(Self { document, art_to_write: Vec::new() })
    }

    pub fn set_frames(&mut self, frames: u32) {
        self.document["frames"] = value(i64::from(frames));
    }

    pub fn set_look(&mut self, look: Look) {
        self.document["look"] = value(if look == Look::Colour { "colour" } else { "scope" });
    }

    pub fn set_phosphor(&mut self, name: &str) {
        self.document.entry("scope").or_insert(toml_edit::table())["phosphor"] = value(name);
    }

    /// Replaces the position, rotation and size keys of `subject`. The fields in `UNFLOWN` keep their keys.
    pub fn set_keys(&mut self, subject: Subject, keys: &[FullKey]) {
        let (parent, name, size) = match subject {
            Subject::Observer => (Some(self.document.as_table_mut()), "observer", "fov"),
            Subject::Plane(plane) => (self.document["plane"][plane].as_table_mut(), "move", "scale"),
        };
        let Some(parent) = parent else { return };
        let old = take_tables(parent, name);
        let mut tables: Vec<_> = UNFLOWN.iter().flat_map(|field| keys_for(field, &old)).collect();
        let is_resized = keys.iter().any(|key| key.value.size != keys[0].value.size);
        for (index, key) in keys.iter().enumerate() {
            let fields = |Numbers { position, rotation, size: [x, y] }: Numbers| {
                let sized =
                    (is_resized || index == 0).then(|| (size, if x == y { number(x) } else { numbers(&[x, y]) }));
                [("position", numbers(&position)), ("rotation", numbers(&rotation))].into_iter().chain(sized)
            };
            // Every slope is given, since one that is left out would be guessed from the keys beside it.
            let slope: InlineTable = fields(key.slope).take(if is_resized { 3 } else { 2 }).collect();
            let fields = [("frame", number(key.frame))].into_iter().chain(fields(key.value));
            tables.push((
                key.frame,
                table(fields.chain([("slope", slope.into())]).chain(key.holds.then(|| ("ease", "hold".into())))),
            ));
        }
        tables.sort_by(|a, b| a.0.total_cmp(&b.0));
        parent[name] = Item::ArrayOfTables(tables.into_iter().map(|(_, table)| table).collect());
    }

    /// Gives a control these keys, each as a frame and a level. They replace any that it had.
    pub fn set_control(&mut self, name: &str, keys: &[(f64, f64)]) {
        let key = |&(frame, level)| {
            Value::from(InlineTable::from_iter([("frame", number(frame)), ("level", number(level))]))
                .decorated("\n  ", "")
        };
        let (mut keys, mut controls) =
            (Array::from_iter(keys.iter().map(key)), take_tables(&mut self.document, "control"));
        keys.set_trailing("\n");
        keys.set_trailing_comma(true);
        controls.retain(|old| old.get("name").and_then(Item::as_str) != Some(name));
        controls.push(table([("name", name.into()), ("key", keys.into())]));
        self.document["control"] = Item::ArrayOfTables(controls);
    }

    pub fn text(&self) -> String {
        self.document.to_string()
    }
}

/// The fields of move keys and observer keys that flying does not change.
const UNFLOWN: [&str; 6] = ["intensity", "opacity", "tint", "light", "focus", "aperture"];

/// A copy of each key that sets `field`, cut down to that field and its timing, with the key's frame.
fn keys_for(field: &str, keys: &ArrayOfTables) -> Vec<(f64, Table)> {
    let kept = |(index, key): (usize, &Table)| {
        // A `repeat` on the first key that sets this field can only be meant for the key's other fields.
        let names = ["frame", field, "ease", "step"].into_iter().chain((index > 0).then_some("repeat"));
        let fields = names.filter_map(|name| Some((name, key.get(name)?.as_value()?.clone().decorated(" ", ""))));
        (
            key["frame"].as_float().or(key["frame"].as_integer().map(|frame| frame as f64)).unwrap_or_default(),
            table(fields),
        )
    };
    keys.iter().filter(|key| key.contains_key(field)).enumerate().map(kept).collect()
}

/// Where the program puts a scene's art: `film-art`, for `film.toml`.
pub fn art_folder(scene: &Path) -> PathBuf {
    let mut name = scene.with_extension("").into_os_string();
    name.push("-art");
    name.into()
}
