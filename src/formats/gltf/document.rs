//! Parsing a glTF file's JSON, and loading the bytes that its URIs name.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use data_url::DataUrl;
use gltf::Glb;
use gltf::json::Root;
use serde::Deserialize;
use serde_json::Value;

use super::lookup::during;
use crate::cel::error::{Error, Result};
use crate::formats::model::links::{Content, Links, on_disk};
use crate::formats::model::values::quoted;
use crate::formats::text;

/// Prefixes of the extensions that are supported, or that affect only lighting, which Multiplane does in its own way.
const HARMLESS: [&str; 6] = [
    super::instances::EXTENSION,
    "KHR_mesh_quantization",
    "KHR_texture_transform",
    "KHR_lights_punctual",
    "KHR_materials_",
    "KHR_xmp",
];
const GLB_HEADER_BYTES: usize = 12;

/// The fields that say whether the rest of the file can be read.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Preamble {
    asset: AssetInfo,
    #[serde(default)]
    extensions_required: Vec<String>,
}

#[derive(Deserialize)]
struct AssetInfo {
    version: String,
}

/// What a URI refers to: the bytes of a data URI, or a file on disk.
pub enum GltfSource {
    Inline(Vec<u8>),
    File(PathBuf),
}

/// Returns the parsed JSON and, for a GLB, its binary chunk.
pub fn parse<'a>(path: &Path, bytes: &'a [u8]) -> Result<(Root, Option<Cow<'a, [u8]>>)> {
    let is_binary = bytes.starts_with(b"glTF");
    let (json, chunk) = match is_binary {
        true => split(bytes).map(|glb| (glb.json, glb.bin)).map_err(|cause| Error::input(path, cause))?,
        false => (bytes.into(), None),
    };
    let text = text::decode(path, &json, None)?;
    let text = text.trim_end_matches('\0');
    let invalid = |error: serde_json::Error| {
        let cause = error.to_string();
        let cause = format!("this is not valid glTF: {}", cause.split(" at line ").next().unwrap_or(&cause));
        if is_binary { Error::input(path, cause) } else { Error::input_at(path, error.line(), cause) }
    };
    let Preamble { asset, extensions_required } = serde_json::from_str(text).map_err(invalid)?;
    if asset.version.split('.').next() != Some("2") {
        return Err(Error::input(path, format!("this is glTF {}; only version 2 is read", quoted(&asset.version))));
    }
    if let Some(name) = extensions_required.iter().find(|name| !HARMLESS.iter().any(|known| name.starts_with(known))) {
        let cause = format!("the required extension {} is not supported; export the model without it", quoted(name));
        return Err(Error::input(path, cause));
    }
    let root = serde_json::from_str(text).or_else(|error| mended(text).ok_or_else(|| invalid(error)))?;
    Ok((root, chunk))
}

fn split(bytes: &[u8]) -> Result<Glb<'_>, String> {
    let length = bytes.get(8..).and_then(<[u8]>::first_chunk).map(|length| u32::from_le_bytes(*length) as usize);
    let whole = length.and_then(|length| bytes.get(..length)).filter(|whole| whole.len() >= GLB_HEADER_BYTES);
    let whole = whole.ok_or("the GLB file is cut short, or its header gives the wrong length")?;
    Glb::from_slice(whole).map_err(|error| format!("this is not a valid GLB file of version 2: {error}"))
}

/// Parses the JSON after mending three things that glTF allows but the `gltf` crate refuses: a scene with no nodes, a
/// channel whose target is given by an extension, and extras that are not an object.
fn mended(text: &str) -> Option<Root> {
    fn list<'a>(owner: &'a mut Value, key: &str) -> Option<&'a mut Vec<Value>> {
        owner.get_mut(key)?.as_array_mut()
    }
    fn drop_extras(value: &mut Value) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(drop_extras),
            Value::Object(fields) => {
                fields.remove("extras");
                fields.values_mut().for_each(drop_extras);
            }
            _ => {}
        }
    }
    let mut root: Value = serde_json::from_str(text).ok()?;
    drop_extras(&mut root);
    for scene in list(&mut root, "scenes").into_iter().flatten() {
        scene.as_object_mut()?.entry("nodes").or_insert(Value::Array(Vec::new()));
    }
    for animation in list(&mut root, "animations").into_iter().flatten() {
        list(animation, "channels")?.retain(|channel| channel.pointer("/target/node").is_some());
    }
    serde_json::from_str(&root.to_string()).ok()
}

pub fn source(uri: &str, links: &Links, content: Content) -> Result<GltfSource, String> {
    if let Ok(url) = DataUrl::process(uri) {
        let (bytes, _) = url.decode_to_vec().map_err(|_| "its data URI is not valid base64")?;
        return Ok(GltfSource::Inline(bytes));
    }
    let name = uri.strip_prefix("file://").filter(|name| name.starts_with('/')).unwrap_or(uri);
    let decoded = percent_encoding::percent_decode_str(name).decode_utf8_lossy();
    on_disk(&decoded)?;
    let path = links.find(&links.folder, &decoded, content)?;
    // Not every exporter percent-encodes its URIs, so try the name as written too.
    let literal = if path.exists() { None } else { Some(links.find(&links.folder, name, content)?) };
    Ok(GltfSource::File(literal.filter(|literal| literal.exists()).unwrap_or(path)))
}

pub fn buffers<'a>(root: &Root, chunk: Option<&'a [u8]>, links: &mut Links) -> Result<Vec<Cow<'a, [u8]>>, String> {
    let mut buffers = Vec::new();
    for (index, buffer) in root.buffers.iter().enumerate() {
        let bytes = match (&buffer.uri, chunk) {
            (Some(uri), _) => match source(uri, links, Content::Data).map_err(during(format!("buffer {index}")))? {
                GltfSource::Inline(bytes) => bytes.into(),
                GltfSource::File(path) => {
                    let state = if path.exists() { "" } else { " is missing" };
                    links.data(&path).map_err(during(format!("buffer {index}{state}")))?.into()
                }
            },
            (None, Some(chunk)) if index == 0 => Cow::from(chunk),
            (None, _) => return Err(format!("buffer {index} is missing: it has no URI, and no GLB chunk holds it")),
        };
        if (bytes.len() as u64) < buffer.byte_length.0 {
            return Err(format!(
                "buffer {index} is cut short: it has {} of its {} bytes",
                bytes.len(),
                buffer.byte_length.0
            ));
        }
        buffers.push(bytes);
    }
    Ok(buffers)
}
