//! Three-dimensional models: OBJ, glTF and BVH, and what their readers share.

pub(super) mod links;
pub(super) mod polygon;

use std::path::{Path, PathBuf};

use super::{bvh, file, gltf, obj, text};
use crate::animate::solid::Model;
use crate::cel::error::{Error, Result};
use crate::cel::limits::{MAGNITUDE, MODEL_BYTES};
use links::Links;

#[derive(Debug)]
pub struct LoadedModel {
    pub model: Model,
    /// Every other file that was read.
    pub linked: Vec<PathBuf>,
    /// What was not honoured, each said once.
    pub warnings: Vec<String>,
}

pub fn is_model(path: &Path) -> bool {
    ["obj", "gltf", "glb", "bvh"].contains(&file::extension(path).as_str())
}

pub fn read(path: &Path) -> Result<LoadedModel> {
    let bytes = file::read(path, MODEL_BYTES)?;
    if bytes.is_empty() {
        return Err(Error::input(path, "the file is empty"));
    }
    if bytes.starts_with(b"version https://git-lfs") {
        return Err(Error::input(path, "this is a Git LFS pointer, not the model itself"));
    }
    let mut links = Links::beside(path);
    let model = match file::extension(path).as_str() {
        "obj" => obj::read(path, &decode(path, &bytes)?, &mut links)?,
        "bvh" => bvh::read(path, &decode(path, &bytes)?, &mut links)?,
        "gltf" | "glb" => gltf::read(path, &bytes, &mut links)?,
        _ => return Err(Error::input(path, "models are read from .obj, .gltf, .glb and .bvh files")),
    };
    Ok(LoadedModel { model, linked: links.files, warnings: links.warnings })
}

/// The other files that a model names, whether or not they are there. This is much quicker than reading it.
/// A model that cannot be read has none, nor has any other kind of file.
pub fn linked(path: &Path) -> Vec<PathBuf> {
    let bytes = || file::read(path, MODEL_BYTES);
    let named = || match file::extension(path).as_str() {
        "obj" => obj::linked(path, &decode(path, &bytes()?)?, &mut Links::beside(path)),
        "gltf" | "glb" => gltf::linked(path, &bytes()?, &Links::beside(path)),
        _ => Ok(Vec::new()),
    };
    named().unwrap_or_default()
}

/// These formats are older than UTF-8, and only names and comments stray outside ASCII.
pub(super) fn decode(path: &Path, bytes: &[u8]) -> Result<String> {
    text::decode(path, bytes, None).or_else(|_| text::decode(path, bytes, Some(encoding_rs::WINDOWS_1252)))
}

pub(super) fn is_in_range(number: f32) -> bool {
    f64::from(number).abs() <= MAGNITUDE
}

pub(super) fn number(word: &str) -> Result<f32, String> {
    match word.parse() {
        Ok(number) if is_in_range(number) => Ok(number),
        Ok(_) => Err(format!("{} is not a finite number within ±{MAGNITUDE:e}", quoted(word))),
        Err(_) => Err(format!("expected a number, not {}", quoted(word))),
    }
}

/// A word of a file, cut short and made safe to print.
pub(super) fn quoted(word: &str) -> String {
    const MAX_LETTERS: usize = 120;
    match word.char_indices().nth(MAX_LETTERS) {
        Some((end, _)) => format!("{:?}…", &word[..end]),
        None => format!("{word:?}"),
    }
}

pub(super) fn within(count: usize, limit: usize, things: &str) -> Result<(), String> {
    if count > limit { Err(format!("the model has more than the limit of {limit} {things}")) } else { Ok(()) }
}
