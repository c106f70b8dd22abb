//! The scene format as a JSON Schema, for editors that complete and check TOML.

use serde_json::{Map, Value, json};

use super::catalogue::{self as lists, Setting, SettingKind};
use crate::cel::motion::Ease;

fn numbers(least: usize, most: usize) -> Value {
    json!({ "type": "array", "items": { "type": "number" }, "minItems": least, "maxItems": most })
}

fn list(items: Value) -> Value {
    json!({ "type": "array", "items": items })
}

fn named(values: Value) -> Value {
    json!({ "type": "object", "additionalProperties": values })
}

fn object(properties: Value, required: &[&str]) -> Value {
    json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false })
}

/// A value as a scene writes it.
fn parsed(text: &str) -> Value {
    text.parse::<toml::Value>().ok().and_then(|value| serde_json::to_value(value).ok()).unwrap_or_default()
}

/// What a setting may be. A form's widget shows only the commonest shape of some.
fn shape(&(key, _, kind, usual, _): &Setting) -> Value {
    let (number, text, name) =
        (json!({ "type": "number" }), json!({ "type": "string" }), json!({ "type": ["string", "integer"] }));
    let (pair, spot, triple) = (numbers(2, 2), numbers(2, 3), numbers(3, 3));
    let either = |one: &Value, other: &Value| json!({ "anyOf": [one, other] });
    let own = match kind {
        SettingKind::Number(..) | SettingKind::Whole(..) => number.clone(),
        SettingKind::Numbers(_) if matches!(key, "size" | "pivot") => pair.clone(),
        SettingKind::Numbers(_) => numbers(parsed(usual).as_array().map_or(2, Vec::len), 3),
        SettingKind::Flag => json!({ "type": "boolean" }),
        SettingKind::Choice(choices) => {
            let words = choices
                .split(' ')
                .flat_map(|word| [word.into(), word.replace("colour", "color").replace("centre", "center")]);
            let mut choices: Vec<_> = words.map(|word: String| parsed(&word)).collect();
            choices.dedup();
            json!({ "enum": choices })
        }
        SettingKind::Colour => json!({ "type": "string", "pattern": "^#[0-9a-fA-F]{3,8}$" }),
        SettingKind::Pigment | SettingKind::Name | SettingKind::Typed => name.clone(),
        SettingKind::File | SettingKind::Phosphor | SettingKind::Plane => text.clone(),
    };
    match key {
        "ease" => either(&json!({ "enum": Ease::NAMED.map(|(name, _)| name) }), &numbers(4, 4)),
        "anchor" | "scale" => either(&own, &pair),
        "bend" => either(&own, &spot),
        "turns" | "index" => either(&own, &number),
        "ties" => named(name),
        "colours" | "joints" => named(text),
        "angles" => named(either(&number, &triple)),
        "reach" => named(spot),
        "reach_weight" | "mix" => named(number),
        "skin" | "only" => list(text),
        "via" => list(triple),
        "cycles" => list(object(json!({ "from": number, "to": number, "rate": number }), &["from", "to", "rate"])),
        "seeds" => list(object(json!({ "at": pair, "colour": name, "color": name }), &["at"])),
        "hints" => list(object(json!({ "from": pair, "to": pair, "layer": number }), &["from", "to"])),
        "marks" => list(object(json!({ "frame": number, "bone": text, "at": spot }), &["frame", "bone", "at"])),
        "slope" => object(
            json!({ "position": triple, "rotation": triple, "fov": number, "scale": either(&number, &pair) }),
            &[],
        ),
        _ => own,
    }
}

/// A table of some `settings`, and `more` properties.
fn table(settings: &[&[Setting]], more: Value, required: &[&str]) -> Value {
    let mut properties = Map::new();
    for setting @ &(key, .., tip) in settings.iter().copied().flatten() {
        properties.entry(key).or_insert_with(|| shape(setting))["description"] = format!("{tip}.").into();
    }
    properties.extend(more.as_object().cloned().unwrap_or_default());
    for (own, american) in [("colour", "color"), ("colours", "colors")] {
        properties.get(own).cloned().map(|same| properties.insert(american.into(), same));
    }
    object(properties.into(), required)
}

pub fn json_schema() -> Value {
    let frame = json!({ "frame": { "type": "number", "description": "When it falls. Frames count from 0." } });
    let name = json!({ "type": "string", "description": "What others call it by." });
    let keys = |settings: &[&[Setting]]| list(table(&[&[lists::TIMING], settings].concat(), frame.clone(), &["frame"]));
    let (observer, poses) = (keys(&[lists::STANCE, lists::LENS, lists::PATH]), keys(&[lists::POSE_KEY]));
    let own = [
        lists::PLACE,
        lists::DRAWINGS,
        lists::FOLLOWING,
        lists::PAINTINGS,
        lists::MODELS,
        lists::SIGNALS,
        lists::FIGURE,
    ];
    let plane = json!({
        "name": name,
        "key": keys(&[lists::ART_KEY]),
        "move": keys(&[lists::STANCE, lists::MOVE_KEY, lists::PATH]),
        "camera": observer,
        "fountain": table(&[lists::FOUNTAIN], json!({}), &[]),
        "bone": list(table(&[lists::BONE], json!({ "name": name }), &["name"])),
        "pose": poses,
        "clips": named(table(&[lists::CLIP], json!({ "pose": poses }), &[])),
        "play": list(table(&[lists::PLAY_KEY], frame.clone(), &["frame", "clip"])),
    });
    let film = json!({
        "version": { "const": 1, "description": "The format's version." },
        "scope": table(&[lists::SCOPE], json!({}), &[]),
        "colour": table(&[lists::COLOUR], json!({}), &[]),
        "phosphors": named(table(&[lists::PHOSPHOR], json!({}), &["decay"])),
        "observer": observer,
        "palette": keys(&[lists::PALETTE_KEY]),
        "plane": list(table(&own, plane, &[])),
    });
    let mut schema = table(&[lists::FILM], film, &[]);
    (schema["$schema"], schema["title"]) =
        ("http://json-schema.org/draft-07/schema#".into(), "A Multiplane scene".into());
    schema
}
