//! Reading three-dimensional models from OBJ, glTF and BVH. This folder chooses the reader and holds what the readers
//! share: linked files (`links`), triangulation (`polygon`) and checks on numbers (`values`).

pub(super) mod links;
pub(super) mod polygon;

use std::path::{Path, PathBuf};

use super::{bvh, file, gltf, obj, text};
use crate::animate::solid::Model;
use crate::cel::error::{Error, Result};
use crate::cel::limits::MODEL_BYTES;
use links::Links;

/// A model as read from a file, with the files that it used and its warnings.
#[derive(Debug)]
pub struct LoadedModel {
    pub model: Model,
    /// Every other file that was read.
    pub linked: Vec<PathBuf>,
    /// Warnings about the parts that were ignored, without repeats.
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
        "obj" => obj::read(path, &text::decode(path, &bytes, None)?, &mut links)?,
        "bvh" => bvh::read(path, &text::decode(path, &bytes, None)?)?,
        "gltf" | "glb" => gltf::read(path, &bytes, &mut links)?,
        _ => return Err(Error::input(path, "models are read from .obj, .gltf, .glb and .bvh files")),
    };
    Ok(LoadedModel { model, linked: links.files, warnings: links.warnings })
}

/// Lists the other files that a model names, whether or not they exist. This is much quicker than reading the model.
/// The list is empty if the file cannot be read or is not a model.
pub fn linked(path: &Path) -> Vec<PathBuf> {
    let bytes = || file::read(path, MODEL_BYTES);
    let named = || match file::extension(path).as_str() {
        "obj" => obj::linked(path, &text::decode(path, &bytes()?, None)?, &mut Links::beside(path)),
        "gltf" | "glb" => gltf::linked(path, &bytes()?, &Links::beside(path)),
        _ => Ok(Vec::new()),
    };
    named().unwrap_or_default()
}

pub(super) mod values;
