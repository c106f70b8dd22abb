//! A scene file, table for table. `docs/scenes.md` says what each key means.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;
use toml::Spanned;

use super::values::{
    Anchor, Angle, BendName, BillboardName, BlendName, Brightness, ClipName, Colour, ColourName, CyclingName, EaseName,
    FitName, FlipName, HidesName, IndexName, LayerName, LookName, MediumName, MethodName, Number, Pair, PathName,
    Position, RepeatName, Scale, SideName, TileName, Triple, Turns,
};
use crate::cel::error::{Error, Result};
use crate::cel::limits;
use crate::formats::text::line_at;

/// The newest format that this program reads.
const VERSION: i64 = 1;

/// A value that may be left out, and where it stands if it is not.
pub type Field<T> = Option<Spanned<T>>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a scene")]
pub struct SceneFile {
    #[serde(rename = "version")]
    _version: Option<i64>,
    pub size: Field<Pair>,
    pub fps: Field<Number>,
    pub frames: Field<Number>,
    pub look: Option<LookName>,
    pub gravity: Field<Number>,
    pub sound: Field<String>,
    pub sound_start: Field<Number>,
    pub background: Field<ColourName>,
    #[serde(default, alias = "color")]
    pub colour: ColourTable,
    #[serde(default)]
    pub scope: ScopeTable,
    #[serde(default)]
    pub phosphors: BTreeMap<String, PhosphorTable>,
    #[serde(default)]
    pub observer: Vec<ObserverKey>,
    #[serde(default)]
    pub palette: Vec<PaletteKey>,
    #[serde(default)]
    pub plane: Vec<Spanned<PlaneTable>>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [scope] table")]
pub struct ScopeTable {
    pub phosphor: Field<String>,
    pub persistence: Field<Number>,
    pub glow: Field<Number>,
    pub focus: Field<Number>,
    pub intensity: Field<Number>,
    pub dwell: Field<Number>,
    pub depth_cue: Field<Number>,
    pub graticule: Field<Number>,
    pub writing_speed: Field<Number>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [colour] table")]
pub struct ColourTable {
    pub blend: Option<BlendName>,
    pub haze: Field<ColourName>,
    pub haze_depth: Field<Number>,
    pub haze_start: Field<Number>,
    pub shutter: Field<Number>,
    pub samples: Field<Number>,
    pub memory: Field<Number>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [phosphors.NAME] table")]
pub struct PhosphorTable {
    #[serde(alias = "color")]
    pub colour: Colour,
    pub flash: Option<Colour>,
    pub decay: Spanned<Number>,
    pub exponent: Field<Number>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an [[observer]] table")]
pub struct ObserverKey {
    pub frame: Spanned<Number>,
    pub ease: Option<EaseName>,
    pub step: Field<Number>,
    pub repeat: Field<RepeatName>,
    pub position: Option<Triple>,
    pub path: Field<PathName>,
    pub via: Field<Vec<Triple>>,
    pub face: Field<bool>,
    pub rotation: Option<Triple>,
    pub turns: Field<Turns>,
    pub fov: Field<Number>,
    pub focus: Field<Number>,
    pub aperture: Field<Number>,
    pub slope: Field<SlopeTable>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "slopes, as { position = [0, 0, 0] }")]
pub struct SlopeTable {
    pub position: Option<Triple>,
    pub rotation: Option<Triple>,
    pub fov: Option<Number>,
    pub scale: Option<Scale>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [[palette]] table")]
pub struct PaletteKey {
    pub frame: Spanned<Number>,
    pub ease: Option<EaseName>,
    pub step: Field<Number>,
    pub repeat: Field<RepeatName>,
    pub file: Field<String>,
    #[serde(default, alias = "colors")]
    pub colours: BTreeMap<String, Colour>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [[plane]] table")]
pub struct PlaneTable {
    pub name: Field<String>,
    pub depth: Field<Number>,
    pub inbetween: Option<MethodName>,
    pub medium: Option<MediumName>,
    pub rate: Field<Number>,
    pub fit: Option<FitName>,
    pub width: Field<Number>,
    pub anchor: Option<Anchor>,
    pub pivot: Option<Pair>,
    pub crop: Option<bool>,
    pub billboard: Option<BillboardName>,
    #[serde(rename = "in")]
    pub in_frame: Option<Number>,
    #[serde(rename = "out")]
    pub out_frame: Field<Number>,
    pub parent: Field<String>,
    pub lag: Field<Number>,
    pub damping: Field<Number>,
    pub stretch: Field<Number>,
    pub squash: Field<Number>,
    pub gap: Field<Number>,
    pub hides: Option<HidesName>,
    pub glows: Option<bool>,
    pub look: Option<LookName>,
    pub palette: Option<bool>,
    pub ink: Field<ColourName>,
    pub beam: Field<ColourName>,
    #[serde(default)]
    pub ties: BTreeMap<String, Spanned<ColourName>>,
    pub tile: Option<TileName>,
    pub crisp: Option<bool>,
    pub index: Field<IndexName>,
    pub cycling: Option<CyclingName>,
    pub cycles: Option<Vec<CycleTable>>,
    pub points: Field<Number>,
    pub wireframe: Option<bool>,
    pub clip: Field<ClipName>,
    pub follow: Option<bool>,
    pub spin: Option<Number>,
    pub fountain: Field<FountainTable>,
    pub gain: Field<Number>,
    pub swap: Option<bool>,
    pub flip: Option<FlipName>,
    pub pps: Field<Number>,
    pub facing: Field<SideName>,
    pub hang: Field<String>,
    pub skin: Field<Vec<Spanned<String>>>,
    #[serde(default)]
    pub bone: Vec<BoneTable>,
    #[serde(default)]
    pub pose: Vec<PoseKey>,
    #[serde(default)]
    pub clips: BTreeMap<Spanned<String>, ClipTable>,
    #[serde(default)]
    pub play: Vec<PlayKey>,
    #[serde(default)]
    pub camera: Vec<ObserverKey>,
    #[serde(default)]
    pub key: Vec<ArtKey>,
    #[serde(default, rename = "move")]
    pub moves: Vec<MoveKey>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [plane.fountain] table")]
pub struct FountainTable {
    pub seed: Option<Number>,
    pub rate: Field<Number>,
    pub life: Field<Number>,
    pub speed: Field<Number>,
    pub spread: Field<Number>,
    pub gravity: Field<Number>,
    pub drag: Field<Number>,
    pub bounce: Field<Number>,
    pub height: Field<Number>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a cycle, as { from = 16, to = 23, rate = 6 }")]
pub struct CycleTable {
    pub from: Spanned<Number>,
    pub to: Spanned<Number>,
    pub rate: Number,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [[plane.key]] table")]
pub struct ArtKey {
    pub frame: Spanned<Number>,
    pub ease: Option<EaseName>,
    pub step: Field<Number>,
    pub repeat: Field<RepeatName>,
    pub art: Field<String>,
    pub layer: Field<LayerName>,
    #[serde(default)]
    pub seeds: Vec<SeedTable>,
    #[serde(default)]
    pub hints: Vec<Spanned<HintTable>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a hint, as { from = [x, y], to = [x, y] }")]
pub struct HintTable {
    pub from: Pair,
    pub to: Pair,
    pub layer: Field<Number>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a seed, as { at = [x, y], colour = \"name\" }")]
pub struct SeedTable {
    pub at: Pair,
    #[serde(alias = "color")]
    pub colour: Spanned<ColourName>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [[plane.move]] table")]
pub struct MoveKey {
    pub frame: Spanned<Number>,
    pub ease: Option<EaseName>,
    pub step: Field<Number>,
    pub repeat: Field<RepeatName>,
    pub position: Option<Triple>,
    pub path: Field<PathName>,
    pub via: Field<Vec<Triple>>,
    pub face: Field<bool>,
    pub rotation: Option<Triple>,
    pub turns: Field<Turns>,
    pub scale: Option<Scale>,
    pub intensity: Option<Brightness>,
    pub opacity: Field<Number>,
    pub tint: Field<ColourName>,
    pub light: Option<Brightness>,
    pub slope: Field<SlopeTable>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [[plane.bone]] table")]
pub struct BoneTable {
    pub name: Spanned<String>,
    pub parent: Field<String>,
    pub from: Field<Position>,
    pub to: Field<Position>,
    pub bend: Field<BendName>,
    pub plant: Option<bool>,
    pub plumb: Option<bool>,
    pub lag: Field<Number>,
    pub damping: Field<Number>,
}

/// Values by the name of a bone or a clip.
pub type Named<T> = BTreeMap<String, Spanned<T>>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [[plane.pose]] table")]
pub struct PoseKey {
    pub frame: Spanned<Number>,
    pub ease: Option<EaseName>,
    pub step: Field<Number>,
    pub repeat: Field<RepeatName>,
    pub position: Option<Position>,
    #[serde(default)]
    pub angles: Named<Angle>,
    #[serde(default)]
    pub reach: Named<Position>,
    #[serde(default)]
    pub reach_weight: Named<Number>,
    #[serde(default)]
    pub mix: Named<Number>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [plane.clips.NAME] table")]
pub struct ClipTable {
    pub file: Field<String>,
    pub clip: Field<ClipName>,
    pub from: Field<Number>,
    pub to: Field<Number>,
    pub cycle: Option<bool>,
    #[serde(rename = "loop")]
    pub loops: Option<bool>,
    pub travel: Option<bool>,
    pub speed: Field<Number>,
    #[serde(default)]
    pub only: Vec<Spanned<String>>,
    #[serde(default)]
    pub joints: Named<String>,
    #[serde(default)]
    pub pose: Vec<PoseKey>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [[plane.play]] table")]
pub struct PlayKey {
    pub frame: Spanned<Number>,
    pub clip: Spanned<ClipName>,
    pub fade: Field<Number>,
    #[serde(default)]
    pub marks: Vec<MarkTable>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a mark, as { frame = 30, bone = \"hand\", at = [x, y] }")]
pub struct MarkTable {
    pub frame: Spanned<Number>,
    pub bone: Spanned<String>,
    pub at: Position,
}

/// Reads the tables. The version comes first, since a newer file's keys mean nothing here.
pub fn parse(path: &Path, text: &str) -> Result<SceneFile> {
    let refuse = |error: toml::de::Error| super::refusal(path, text, &error);
    let crowded =
        |line| Error::input_at(path, line, format!("there are more planes than the limit of {}", limits::PLANES));
    // Parsing takes a hundred times the text's own memory, so these are counted first.
    if let Some((line, _)) =
        (1..).zip(text.lines()).filter(|(_, line)| line.starts_with("[[plane]]")).nth(limits::PLANES)
    {
        return Err(crowded(line));
    }
    if let Some((at, _)) = text.match_indices(['[', '{', ',', '=']).nth(limits::SCENE_MARKS) {
        let cause =
            format!("there are more brackets, commas and equals signs than the limit of {}", limits::SCENE_MARKS);
        return Err(Error::input_at(path, line_at(text, at), cause));
    }
    let tables = toml::de::DeTable::parse(text).map_err(refuse)?;
    if tables.get_ref().is_empty() {
        return Err(Error::input(path, "the scene is empty"));
    }
    if let Some(version) = tables.get_ref().get("version") {
        let written = text.get(version.span()).unwrap_or_default();
        let refuse = |cause: String| Err(Error::input_at(path, line_at(text, version.span().start), cause));
        match written.parse::<i64>() {
            Ok(1..=VERSION) => {}
            Ok(newer) if newer > VERSION => {
                return refuse(format!(
                    "this scene is version {newer}, and this Multiplane reads up to {VERSION}; install a newer one"
                ));
            }
            _ => return refuse(format!("{written} is not a version; write version = {VERSION}")),
        }
    }
    if let Some(extra) =
        tables.get_ref().get("plane").and_then(|planes| planes.get_ref().as_array()?.get(limits::PLANES))
    {
        return Err(crowded(line_at(text, extra.span().start)));
    }
    SceneFile::deserialize(toml::de::Deserializer::from(tables)).map_err(refuse)
}
