//! Reads `controls.toml`, which holds the bindings and the response of the controls.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::RangeInclusive;
use std::path::Path;

use serde::Deserialize;
use toml::Spanned;

use super::{ACTIONS, Action, Control};
use crate::cel::error::{Error, Result, suggest};
use crate::cel::limits;
use crate::formats::{file, text};
use crate::scene::{Number, refusal};

/// The keys that go by a name, because they type no visible character.
#[rustfmt::skip]
const NAMED_KEYS: [&str; 27] = [
    "space", "enter", "tab", "backspace", "delete", "insert", "escape", "home", "end", "pageup", "pagedown",
    "left", "right", "up", "down", "f1", "f2", "f3", "f4", "f5", "f6", "f7", "f8", "f9", "f10", "f11", "f12",
];
const MODIFIER_KEYS: [&str; 3] = ["shift", "ctrl", "alt"];

/// A key or a pad control, with an optional second one that must be held down with it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Chord {
    pub with: Option<String>,
    pub name: String,
}

impl Chord {
    fn new(text: &str) -> Self {
        let text = text.trim().to_lowercase();
        match text.split_once('+').filter(|(with, _)| !with.is_empty()) {
            Some((with, name)) => Self { with: Some(with.trim().into()), name: name.trim().into() },
            None => Self { with: None, name: text },
        }
    }
}

impl fmt::Display for Chord {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.with.iter().try_for_each(|with| write!(f, "{with}+"))?;
        f.write_str(&self.name)
    }
}

/// The settings that turn the movement of a stick or the mouse into motion.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ControlResponse {
    /// The share of a stick's travel that does nothing.
    pub dead_zone: f64,
    /// The power to which the rest of a stick's travel is raised.
    pub curve: f64,
    /// The time in which a move reaches 63% of its speed. A turn takes half as long.
    pub inertia_seconds: f64,
    /// This field and the next two multiply the default speeds.
    pub moving: f64,
    pub looking: f64,
    pub mouse: f64,
    /// The signs of x and y for the left stick, the right stick and the mouse: -1 if inverted, and otherwise 1.
    pub signs: [[f64; 2]; 3],
}

impl ControlResponse {
    pub(super) const SENSITIVITIES: std::ops::RangeInclusive<f64> = 0.01..=100.0;
}

/// The user's settings and bindings for the controls, with defaults filled in.
#[derive(Clone, Debug)]
pub struct Config {
    pub feel: ControlResponse,
    /// The σ of the Gaussian blur that steadies a take. Zero means no steadying.
    pub steady_seconds: f64,
    pub keys: Vec<(Chord, Action)>,
    pub pad: Vec<(Chord, Action)>,
}

/// One chord, or a list of them.
#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a name in quotes, or a list of them")]
enum Chords {
    One(String),
    Many(Vec<String>),
}

type BindingTable = BTreeMap<Spanned<String>, Chords>;
type ConfigField = Option<Spanned<Number>>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ConfigFile {
    dead_zone: ConfigField,
    curve: ConfigField,
    inertia: ConfigField,
    steady: ConfigField,
    #[serde(default)]
    invert: Vec<Spanned<String>>,
    #[serde(default)]
    sensitivity: SensitivityTable,
    #[serde(default)]
    keys: BindingTable,
    #[serde(default)]
    pad: BindingTable,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [sensitivity] table")]
struct SensitivityTable {
    r#move: ConfigField,
    look: ConfigField,
    mouse: ConfigField,
}

/// The reason why a chord is not valid on the keyboard or, with `is_pad`, on a gamepad. `None` if it is valid.
fn fault(chord: &Chord, is_pad: bool) -> Option<String> {
    let unknown = |kind: &str, name: &str, known: &[&str]| {
        (!known.contains(&name))
            .then(|| format!("there is no {kind} \"{name}\"{}", suggest(name, known.iter().copied())))
    };
    if chord.with.as_ref() == Some(&chord.name) {
        return Some(format!("\"{chord}\" names the same thing twice"));
    }
    if is_pad {
        return chord.with.iter().chain([&chord.name]).find_map(|name| unknown("pad control", name, &Control::NAMES));
    }
    let with = chord.with.as_ref().and_then(|with| unknown("modifier", with, &MODIFIER_KEYS));
    with.or(unknown("key", &chord.name, &NAMED_KEYS).filter(|_| chord.name.chars().count() != 1))
}

/// The bindings in `table`, followed by the default bindings for the actions and chords that it does not name. An error
/// comes with its byte offset in the file.
fn bind(table: &BindingTable, is_pad: bool) -> Result<Vec<(Chord, Action)>, (usize, String)> {
    let mut entries: Vec<_> = table.iter().collect();
    entries.sort_by_key(|(name, _)| name.span().start);
    let mut bound: Vec<(Chord, Action, &str)> = Vec::new();
    for (name, chords) in entries {
        let (at, name) = (name.span().start, name.get_ref());
        let Some(&(_, action, ..)) = ACTIONS.iter().find(|known| known.0 == name) else {
            return Err((at, format!("there is no action \"{name}\"{}", suggest(name, ACTIONS.map(|known| known.0)))));
        };
        let chords = match chords {
            Chords::One(chord) => std::slice::from_ref(chord),
            Chords::Many(chords) => chords,
        };
        for chord in chords.iter().map(|text| Chord::new(text)) {
            let rival = bound.iter().find(|(taken, ..)| *taken == chord);
            let rival = rival.map(|(.., other)| format!("\"{chord}\" is already bound to {other}"));
            if let Some(cause) = fault(&chord, is_pad).or(rival) {
                return Err((at, cause));
            }
            bound.push((chord, action, name));
        }
    }
    let mut bound: Vec<_> = bound.into_iter().map(|(chord, action, _)| (chord, action)).collect();
    for (_, action, keys, pad) in ACTIONS.into_iter().filter(|known| !table.contains_key(known.0)) {
        for chord in if is_pad { pad } else { keys }.iter().map(|text| Chord::new(text)) {
            if bound.iter().all(|(taken, _)| *taken != chord) {
                bound.push((chord, action));
            }
        }
    }
    Ok(bound)
}

impl Config {
    pub const STEADY_SECONDS: RangeInclusive<f64> = 0.0..=5.0;

    /// Reads the user's `controls.toml`, or returns the defaults if there is none.
    pub fn load() -> Result<Self> {
        let path = dirs::config_dir().unwrap_or_default().join("multiplane").join("controls.toml");
        let bytes = if path.exists() { file::read(&path, limits::SCENE_BYTES)? } else { Vec::new() };
        Self::parse(&path, &text::decode_toml(&path, &bytes)?)
    }

    pub fn parse(path: &Path, source: &str) -> Result<Self> {
        let refuse = |(at, cause): (usize, String)| Error::input_at(path, text::line_at(source, at), cause);
        let file: ConfigFile = toml::from_str(source).map_err(|error| refusal(path, source, &error))?;
        let number = |name: &str, setting: &ConfigField, usual: f64, range: RangeInclusive<f64>| match setting {
            None => Ok(usual),
            Some(at) if range.contains(&at.get_ref().0) => Ok(at.get_ref().0),
            Some(at) => {
                let cause = format!("{name} must be from {} to {}, not {}", range.start(), range.end(), at.get_ref().0);
                Err(refuse((at.span().start, cause)))
            }
        };
        const AXES: [&str; 6] =
            ["left-stick-x", "left-stick-y", "right-stick-x", "right-stick-y", "mouse-x", "mouse-y"];
        let mut signs = [[1.0; 2]; 3];
        for at in &file.invert {
            let name = at.get_ref();
            let unknown = || refuse((at.span().start, format!("there is no axis \"{name}\"{}", suggest(name, AXES))));
            signs.as_flattened_mut()
                [AXES.iter().position(|axis| axis.eq_ignore_ascii_case(name)).ok_or_else(unknown)?] = -1.0;
        }
        let sensitivity =
            |name: &str, setting: &ConfigField| number(name, setting, 1.0, ControlResponse::SENSITIVITIES);
        let feel = ControlResponse {
            dead_zone: number("dead_zone", &file.dead_zone, 0.15, 0.0..=0.9)?,
            curve: number("curve", &file.curve, 2.0, 0.5..=5.0)?,
            inertia_seconds: number("inertia", &file.inertia, 0.14, 0.0..=5.0)?,
            moving: sensitivity("move", &file.sensitivity.r#move)?,
            looking: sensitivity("look", &file.sensitivity.look)?,
            mouse: sensitivity("mouse", &file.sensitivity.mouse)?,
            signs,
        };
        Ok(Self {
            feel,
            steady_seconds: number("steady", &file.steady, 0.0, Self::STEADY_SECONDS)?,
            keys: bind(&file.keys, false).map_err(refuse)?,
            pad: bind(&file.pad, true).map_err(refuse)?,
        })
    }

    /// The first key and the first pad control that are bound to `action`.
    pub fn chords(&self, action: Action) -> [Option<&Chord>; 2] {
        [&self.keys, &self.pad].map(|bound| bound.iter().find(|(_, own)| *own == action).map(|(chord, _)| chord))
    }
}
