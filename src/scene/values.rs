//! The kinds of value in a scene file. Each is checked as it is deserialised, so that an error has its line number.

use std::borrow::Cow;
use std::fmt;

use glam::DVec3;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::{self, Deserialize, Deserializer, SeqAccess, Visitor};
use serde_json::{Value, json};

use super::art::Arrange;
use super::{Billboard, Fit};
use crate::animate::bodies::BodyKind;
use crate::animate::figure::FacingSide;
use crate::animate::inbetween::Method;
use crate::cel::colour::light_from_codes;
use crate::cel::display_list::Look;
use crate::cel::error::suggest;
use crate::cel::limits;
use crate::cel::motion::{Ease, Repeat};
use crate::cel::style::Cycling;
use crate::formats::ArtPart;

/// A value as the file holds it, before it is given a meaning.
enum RawValue {
    Flag(bool),
    Number(f64),
    Word(String),
    List(Vec<f64>),
}

impl fmt::Display for RawValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Flag(flag) => write!(f, "{flag}"),
            Self::Number(number) => write!(f, "the number {number}"),
            Self::Word(word) => write!(f, "the text \"{word}\""),
            Self::List(list) => write!(f, "a list of {}", list.len()),
        }
    }
}

/// Reads any [`RawValue`] and gives it a meaning, or says what was expected.
struct ValueVisitor<T> {
    expected: &'static str,
    of: fn(&RawValue) -> Option<Result<T, String>>,
}

impl<T> ValueVisitor<T> {
    fn give<E: de::Error>(&self, raw: RawValue) -> Result<T, E> {
        (self.of)(&raw).unwrap_or_else(|| Err(format!("expected {}, not {raw}", self.expected))).map_err(E::custom)
    }
}

impl<'de, T> Visitor<'de> for ValueVisitor<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.expected)
    }

    fn visit_bool<E: de::Error>(self, flag: bool) -> Result<T, E> {
        self.give(RawValue::Flag(flag))
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<T, E> {
        self.visit_f64(number as f64)
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<T, E> {
        match number {
            _ if number.is_nan() => Err(E::custom("NaN is not a number that can be used")),
            _ if number.abs() > limits::MAGNITUDE => {
                Err(E::custom(format!("{number:e} is past the limit of {:e}", limits::MAGNITUDE)))
            }
            _ => self.give(RawValue::Number(number)),
        }
    }

    fn visit_str<E: de::Error>(self, word: &str) -> Result<T, E> {
        self.give(RawValue::Word(word.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<T, A::Error> {
        let mut list = Vec::new();
        while let Some(Number(number)) = items.next_element()? {
            list.push(number);
        }
        self.give(RawValue::List(list))
    }
}

/// Declares a kind of value: its type, the shapes that the JSON Schema allows it, what it expects in words, and the
/// [`RawValue`] forms that it accepts.
macro_rules! value {
    ($(#[$doc:meta])* $name:ident($inner:ty), $($rest:tt)+) => {
        value!($(#[$doc])* #[derive(Copy)] owned $name($inner), $($rest)+);
    };
    ($(#[$doc:meta])* owned $name:ident($inner:ty), $shapes:expr, $expected:expr, $($form:pat $(if $guard:expr)? => $meaning:expr),+ $(,)?) => {
        $(#[$doc])*
        #[derive(Clone, Debug)]
        pub struct $name(pub $inner);

        impl JsonSchema for $name {
            fn schema_name() -> Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                json_schema!({ "anyOf": $shapes })
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let of = |raw: &RawValue| match raw {
                    $($form $(if $guard)? => Some($meaning),)+
                    _ => None,
                };
                deserializer.deserialize_any(ValueVisitor::<$inner> { expected: $expected, of }).map(Self)
            }
        }
    };
}

fn of_type(name: &str) -> Value {
    json!({ "type": name })
}

/// The JSON Schema of a list of numbers.
fn numbers(min: usize, max: usize) -> Value {
    json!({ "type": "array", "items": of_type("number"), "minItems": min, "maxItems": max })
}

/// The JSON Schema of a choice among words, each in British or American spelling.
fn words<T>(choices: &[(&str, T)]) -> Value {
    let spellings = |&(word, _): &(&str, T)| [word.into(), word.replace("colour", "color").replace("centre", "center")];
    let mut words = Vec::from_iter(choices.iter().flat_map(spellings));
    words.dedup();
    json!({ "enum": words })
}

pub fn named<T: Copy>(kind: &str, word: &str, choices: &[(&str, T)]) -> Result<T, String> {
    let choice = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(word));
    choice
        .map(|(_, value)| *value)
        .ok_or_else(|| format!("there is no {kind} \"{word}\"{}", suggest(word, choices.iter().map(|(name, _)| *name))))
}

fn bezier(handles @ [x1, y1, x2, y2]: [f64; 4]) -> Result<Ease, String> {
    if let Some(x) = [x1, x2].into_iter().find(|x| !(0.0..=1.0).contains(x)) {
        return Err(format!("an ease's x1 and x2 are shares of the time, so they must be from 0 to 1, not {x}"));
    }
    match [y1, y2].into_iter().find(|y| y.abs() > 10.0) {
        Some(y) => Err(format!("an ease's y1 and y2 must be from -10 to 10, not {y}")),
        None => Ok(Ease::Bezier(handles)),
    }
}

value!(
    /// A number whose size is within `limits::MAGNITUDE`.
    Number(f64), [of_type("number")], "a number", RawValue::Number(number) => Ok(*number)
);
value!(
    /// A list of two numbers.
    Pair([f64; 2]), [numbers(2, 2)], "two numbers, as [x, y]", RawValue::List(list) if list.len() == 2 => Ok([list[0], list[1]])
);
value!(
    /// A list of three numbers.
    Triple([f64; 3]), [numbers(3, 3)], "three numbers, as [0, 0, 0]", RawValue::List(list) if list.len() == 3 => Ok([list[0], list[1], list[2]])
);
value!(
    /// A brightness, which is never negative.
    Brightness(f64), [of_type("number")], "a number from 0 up", RawValue::Number(number) if *number >= 0.0 => Ok(*number),
);
value!(
    /// A scale along x and y. One number sets both.
    Scale([f64; 2]), [of_type("number"), numbers(2, 2)], "a number or [x, y]",
    RawValue::Number(scale) => Ok([*scale; 2]),
    RawValue::List(list) if list.len() == 2 => Ok([list[0], list[1]]),
);
value!(
    /// Whole turns of yaw, pitch and roll. One number is roll.
    Turns([f64; 3]), [of_type("number"), numbers(3, 3)], "a whole number, or three as [yaw, pitch, roll]",
    RawValue::Number(roll) if roll.fract() == 0.0 => Ok([0.0, 0.0, *roll]),
    RawValue::List(list) if list.len() == 3 && list.iter().all(|turns| turns.fract() == 0.0) => Ok([list[0], list[1], list[2]]),
);
value!(
    /// An ease, given by its name or as a Bézier curve.
    EaseName(Ease), [words(&Ease::NAMED), numbers(4, 4)], "the name of an ease, or a Bézier curve as [x1, y1, x2, y2]",
    RawValue::Word(word) => named("ease", word, &Ease::NAMED),
    RawValue::List(list) if list.len() == 4 => bezier([list[0], list[1], list[2], list[3]]),
);
value!(
    /// The way in which keys repeat.
    RepeatName(Repeat), [words(REPEATS)], "\"loop\", \"ping-pong\" or \"advance\"",
    RawValue::Word(word) => named("repeat", word, REPEATS),
);
value!(
    /// The way in which a plane keeps facing the observer, if it does.
    BillboardName(Option<Billboard>), [words(BILLBOARDS), of_type("boolean")], "true, false or \"upright\"",
    RawValue::Flag(flag) => Ok(flag.then_some(Billboard::Flat)),
    RawValue::Word(word) => named("billboard", word, BILLBOARDS),
);
value!(
    /// A layer of an SVG file, given by its name or by its number from 1.
    owned LayerName(ArtPart), [of_type("string"), of_type("integer")], "a layer's name, or its number from 1",
    RawValue::Word(name) => Ok(ArtPart::Layer(name.clone())),
    RawValue::Number(number) if *number >= 1.0 && number.fract() == 0.0 => Ok(ArtPart::Stacked(*number as usize - 1)),
);
value!(
    /// A colour that is yet to be looked up: a palette entry's name or number, or "#rrggbb".
    owned ColourName(String), [of_type("string"), of_type("integer")], "a palette's name or number, or a colour as \"#rrggbb\"",
    RawValue::Word(name) => Ok(name.clone()),
    RawValue::Number(number) if number.fract() == 0.0 => Ok(number.to_string()),
);
value!(
    /// A clip, given by its name or by its number from 1.
    owned ClipName(String), [of_type("string"), of_type("integer")], "a clip's name, or its number from 1",
    RawValue::Word(name) => Ok(name.clone()),
    RawValue::Number(number) if number.fract() == 0.0 => Ok(number.to_string()),
);
value!(
    /// A point in the art's units. If z is left out, it is zero.
    Position(DVec3), [numbers(2, 3)],
    "two or three numbers, as [x, y]",
    RawValue::List(list) if matches!(list.len(), 2 | 3) => Ok(DVec3::new(list[0], list[1], list.get(2).copied().unwrap_or(0.0))),
);
value!(
    /// Yaw, pitch and roll in degrees. One number is roll.
    Angle([f64; 3]), [of_type("number"), numbers(3, 3)],
    "an angle in degrees, or three as [yaw, pitch, roll]",
    RawValue::Number(roll) => Ok([0.0, 0.0, *roll]),
    RawValue::List(list) if list.len() == 3 => Ok([list[0], list[1], list[2]]),
);

/// The way in which a limb bends at its middle joint.
#[derive(Clone, Copy, Debug)]
pub enum Bend {
    /// The direction of the turn: 1 is anticlockwise, and -1 is clockwise.
    Turning(f64),
    /// The direction in which the elbow or knee points.
    Pointing(DVec3),
}

value!(
    /// A [`Bend`], given as a word or as a direction.
    BendName(Bend), [words(BENDS), numbers(2, 3)],
    "\"clockwise\", \"anticlockwise\", or the way that the joint points as [x, y, z]",
    RawValue::Word(word) => named("bend", &word.to_lowercase().replace("counter", "anti"), BENDS).map(Bend::Turning),
    RawValue::List(list) if matches!(list.len(), 2 | 3) => Ok(Bend::Pointing(DVec3::new(list[0], list[1], list.get(2).copied().unwrap_or(0.0)))),
);
value!(
    /// The way that a drawn figure faces.
    SideName(FacingSide), [words(SIDES)], "\"left\", \"right\" or \"front\"", RawValue::Word(word) => named("way to face", word, SIDES)
);
value!(
    /// A plane's `hides` setting: whether it hides the planes behind it, and whether it hides its own earlier lines.
    HidesName([bool; 2]), [words(HIDES), of_type("boolean")],
    "true, false or \"all\"",
    RawValue::Flag(flag) => Ok([*flag, false]),
    RawValue::Word(word) => named("way to hide", word, HIDES),
);
value!(
    /// The kind of a motion path, of which "spline" is the only one.
    PathName(()), [words(PATHS)], "\"spline\"", RawValue::Word(word) => named("path", word, PATHS)
);
value!(
    /// The method by which drawings are inbetweened.
    MethodName(Method), [words(METHODS)], "\"auto\" or \"linear\"", RawValue::Word(word) => named("inbetween method", word, METHODS)
);
value!(
    /// What a plane's drawing is made of, if it is simulated.
    BodyName(Option<BodyKind>), [words(BODIES)], "a kind of body, such as \"rigid\"", RawValue::Word(word) => named("body", word, BODIES)
);
value!(
    /// One of the two looks.
    LookName(Look), [words(&LOOKS)], "\"scope\" or \"colour\"", RawValue::Word(word) => word.parse()
);
value!(
    /// A plane's `medium` setting, which says how its art keys are treated.
    MediumName(Arrange), [words(MEDIA)], "\"keys\", \"footage\" or \"scan\"",
    RawValue::Word(word) => named("medium", word, MEDIA),
);
value!(
    /// The `blend` setting, which is true for sRGB and false for linear light.
    BlendName(bool), [words(BLENDS)], "\"light\" or \"srgb\"",
    RawValue::Word(word) => named("blend", word, BLENDS),
);
value!(
    /// Whether a painting is tiled along x and along y.
    TileName([bool; 2]), [words(TILES), of_type("boolean")], "true, false, \"x\" or \"y\"",
    RawValue::Flag(flag) => Ok([*flag; 2]),
    RawValue::Word(word) => named("way to tile", word, TILES),
);
value!(
    /// Whether a signal's X and Y are each reversed.
    FlipName([bool; 2]), [words(FLIPS), json!({ "const": false })], "\"x\", \"y\", \"xy\" or false",
    RawValue::Flag(false) => Ok([false; 2]),
    RawValue::Word(word) => named("flip", word, FLIPS),
);
value!(
    /// The number of its own colours that a painting is reduced to. `None` reduces it to the scene's palette.
    IndexName(Option<usize>), [words(INDICES), of_type("number")], "\"palette\", or a number of colours from 2 to 256",
    RawValue::Word(word) => named("index", word, INDICES),
    RawValue::Number(count) if (2.0..=256.0).contains(count) && count.fract() == 0.0 => Ok(Some(*count as usize)),
);
value!(
    /// The way in which a painting's colours cycle.
    CyclingName(Cycling), [words(CYCLINGS)], "\"stepped\", \"smooth\" or \"off\"",
    RawValue::Word(word) => named("cycling", word, CYCLINGS),
);
value!(
    /// The way in which a page is sized to the view.
    FitName(Fit), [words(FITS)], "the name of a fit",
    RawValue::Word(word) => named("fit", word, FITS),
);
value!(
    /// The alignment of lines of text, from 0 on the left to 1 on the right.
    AlignName(f64), [words(ALIGNS)], "\"left\", \"centre\" or \"right\"",
    RawValue::Word(word) => named("alignment", &word.to_lowercase().replace("center", "centre"), ALIGNS),
);
value!(
    /// A point on a page, as a share of the way across and down it.
    Anchor([f64; 2]), [words(&ANCHORS), numbers(2, 2)], "the name of an edge or corner, or [across, down]",
    RawValue::Word(word) => named("anchor", &word.to_lowercase().replace("center", "centre"), &ANCHORS),
    RawValue::List(list) if list.len() == 2 => Ok([list[0], list[1]]),
);
value!(
    /// A colour that is written as "#rrggbb" and held as linear sRGB.
    Colour(DVec3), [json!({ "type": "string", "pattern": "^#[0-9a-fA-F]{3,8}$" })], "a colour, as \"#rrggbb\"", RawValue::Word(word) => linear_from_hex(word),
);

const REPEATS: &[(&str, Repeat)] =
    &[("loop", Repeat::Loop), ("ping-pong", Repeat::PingPong), ("advance", Repeat::Advance)];
const BILLBOARDS: &[(&str, Option<Billboard>)] = &[("upright", Some(Billboard::Upright))];
const ALIGNS: &[(&str, f64)] = &[("left", 0.0), ("centre", 0.5), ("right", 1.0)];
const BENDS: &[(&str, f64)] = &[("clockwise", -1.0), ("anticlockwise", 1.0)];
const SIDES: &[(&str, FacingSide)] =
    &[("left", FacingSide::Left), ("right", FacingSide::Right), ("front", FacingSide::Front)];
const HIDES: &[(&str, [bool; 2])] = &[("all", [true; 2])];
const PATHS: &[(&str, ())] = &[("spline", ())];
const BODIES: &[(&str, Option<BodyKind>)] = &[
    ("none", None),
    ("fixed", Some(BodyKind::Fixed)),
    ("rigid", Some(BodyKind::Rigid)),
    ("soft", Some(BodyKind::Soft)),
    ("cloth", Some(BodyKind::Cloth)),
    ("liquid", Some(BodyKind::Liquid)),
    ("smoke", Some(BodyKind::Smoke)),
];
const METHODS: &[(&str, Method)] = &[("auto", Method::Auto), ("linear", Method::Linear)];
const MEDIA: &[(&str, Arrange)] = &[("keys", Arrange::Keys), ("footage", Arrange::Footage), ("scan", Arrange::Scan)];
const BLENDS: &[(&str, bool)] = &[("light", false), ("srgb", true)];
const TILES: &[(&str, [bool; 2])] = &[("x", [true, false]), ("y", [false, true])];
const FLIPS: &[(&str, [bool; 2])] = &[("x", [true, false]), ("y", [false, true]), ("xy", [true; 2])];
const INDICES: &[(&str, Option<usize>)] = &[("palette", None)];
const CYCLINGS: &[(&str, Cycling)] =
    &[("stepped", Cycling::Stepped), ("smooth", Cycling::Smooth), ("off", Cycling::Off)];
const FITS: &[(&str, Fit)] =
    &[("contain", Fit::Contain), ("cover", Fit::Cover), ("width", Fit::Width), ("height", Fit::Height)];
const LOOKS: [(&str, Look); 2] = [("scope", Look::Scope), ("colour", Look::Colour)];
const ANCHORS: [(&str, [f64; 2]); 9] = [
    ("centre", [0.5, 0.5]),
    ("top", [0.5, 0.0]),
    ("bottom", [0.5, 1.0]),
    ("left", [0.0, 0.5]),
    ("right", [1.0, 0.5]),
    ("top-left", [0.0, 0.0]),
    ("top-right", [1.0, 0.0]),
    ("bottom-left", [0.0, 1.0]),
    ("bottom-right", [1.0, 1.0]),
];

impl std::str::FromStr for Look {
    type Err = String;

    fn from_str(word: &str) -> Result<Self, String> {
        named("look", &word.to_lowercase().replace("color", "colour"), &LOOKS)
    }
}

pub fn linear_from_hex(text: &str) -> Result<DVec3, String> {
    let colour = text.parse::<svgtypes::Color>().ok().filter(|colour| text.starts_with('#') && colour.alpha == u8::MAX);
    let colour = colour.ok_or_else(|| format!("\"{text}\" is not a colour; write it as \"#rrggbb\""))?;
    Ok(light_from_codes([colour.red, colour.green, colour.blue]))
}
