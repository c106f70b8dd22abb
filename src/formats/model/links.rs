//! Finding and reading the other files that a model names: buffers, materials and textures. A model may read only the
//! files near it, and those that the user has allowed.

use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use image::{ImageReader, Limits, imageops};

use super::values::quoted;
use crate::animate::solid::Texture;
use crate::cel::error::{Error, plain};
use crate::cel::limits::{IMAGE_BYTES, IMAGE_PIXELS, IMAGE_SIDE_PX, MODEL_BYTES, TEXTURE_PIXELS, TEXTURE_SIDE_PX};
use crate::formats::{access, file};

/// More warnings than this would bury the first ones.
const MAX_WARNINGS: usize = 32;

/// The reader of one model's linked files. It enforces the limits, and records the files read and the warnings.
pub struct Links {
    pub folder: PathBuf,
    /// The model's folder, with symbolic links resolved.
    home: PathBuf,
    pub files: Vec<PathBuf>,
    pub warnings: Vec<String>,
    bytes: usize,
    pixels: usize,
}

/// Refuses a name that has a URL scheme or a host. A single letter before a colon is a drive, not a scheme.
pub fn on_disk(name: &str) -> Result<(), String> {
    let is_scheme = |scheme: &str| {
        scheme.len() > 1 && scheme.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(&byte))
    };
    if name.split_once(':').is_some_and(|(scheme, _)| is_scheme(scheme)) || name.replace('\\', "/").starts_with("//") {
        return Err(format!("{} is not a file's name; linked files are read from disk only", quoted(name)));
    }
    Ok(())
}

/// Finds `name` under `folder`, ignoring the case of any part that has no exact match.
fn in_any_case(folder: &Path, name: &Path) -> Option<PathBuf> {
    name.iter().try_fold(folder.to_path_buf(), |folder, part| {
        let entries = || {
            Path::new(".").join(&folder).read_dir().ok().into_iter().flatten().flatten().map(|entry| entry.file_name())
        };
        Some(folder.join(part))
            .filter(|path| path.exists())
            .or_else(|| Some(folder.join(entries().filter(|own| own.eq_ignore_ascii_case(part)).min()?)))
    })
}

/// What a linked file is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Content {
    /// A buffer, or a library of materials.
    Data,
    Image,
}

impl Links {
    pub fn beside(model: &Path) -> Self {
        let (folder, home) = (model.parent().unwrap_or(model).into(), file::resolved(&model.with_file_name(".")));
        Self { folder, home, files: Vec::new(), warnings: Vec::new(), bytes: 0, pixels: 0 }
    }

    /// Whether the model may read `path`. What it reads ends up in the film, so it is confined to its own folder and to
    /// those that the user allowed. Images may also be in a `textures` folder next to its own, as is common.
    fn may_read(&self, path: &Path, content: Content) -> bool {
        let real = file::resolved(path);
        let top = self.home.parent().and_then(|parent| real.strip_prefix(parent).ok()?.iter().next());
        let is_texture = content == Content::Image && top.is_some_and(|top| top.eq_ignore_ascii_case("textures"));
        real.starts_with(&self.home) || is_texture || access::is_allowed(&real)
    }

    /// Resolves `name` from `folder`. The file may be missing, but one that the model may not read is an error.
    ///
    /// Exporters write backslashes, the wrong case, and folders from their own computer. The last resort is therefore
    /// the file of the same name in `folder` itself.
    pub fn find(&self, folder: &Path, name: &str, content: Content) -> Result<PathBuf, String> {
        let plain = name.replace('\\', "/");
        // Blender starts a relative name with two slashes.
        let plain = plain.strip_prefix("//").map_or(&*plain, |rest| rest.trim_start_matches('/'));
        let look_up = |name: &str| access::check_local(folder, name).map(|()| in_any_case(folder, name.as_ref()));
        let named = look_up(plain);
        let beside = look_up(plain.rsplit('/').next().unwrap_or_default()).ok().flatten().filter(|path| path.is_file());
        let found = Vec::from_iter(named.clone().ok().flatten().into_iter().chain(beside));
        if let Some(path) = found.iter().find(|path| self.may_read(path, content)) {
            return Ok(path.clone());
        }
        let Some(outside) = named.map(|_| found.first())? else { return Ok(folder.join(plain)) };
        Err(format!(
            "{} is outside the model's folder; if you trust the model, copy that file in or add --allow {}",
            quoted(name),
            quoted(&file::resolved(outside).parent().unwrap_or(outside).to_string_lossy())
        ))
    }

    pub fn warn(&mut self, warning: impl Into<String>) {
        let warning = warning.into();
        if self.warnings.len() < MAX_WARNINGS && !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }

    /// Reads a buffer or a library of materials. All such files count towards one size limit.
    pub fn data(&mut self, path: &Path) -> Result<Vec<u8>, String> {
        self.bytes = self.bytes.saturating_add(path.metadata().map_or(0, |file| file.len() as usize));
        super::values::within(self.bytes, MODEL_BYTES, "bytes in linked files")?;
        self.file(path, MODEL_BYTES)
    }

    pub fn image(&mut self, path: &Path) -> Result<Vec<u8>, String> {
        self.file(path, IMAGE_BYTES)
    }

    fn file(&mut self, path: &Path, limit: usize) -> Result<Vec<u8>, String> {
        let failed = |cause: &str| format!("cannot read {}: {cause}", quoted(&path.to_string_lossy()));
        // Opening a pipe would wait for ever.
        if !path.metadata().map_err(|error| failed(&plain(&error)))?.is_file() {
            return Err(failed("it is not a plain file"));
        }
        let bytes = file::read(path, limit).map_err(|error| match error {
            Error::Input(report) => failed(&report.cause),
            other => failed(&other.to_string()),
        })?;
        if !self.files.iter().any(|file| file == path) {
            self.files.push(path.into());
        }
        Ok(bytes)
    }

    /// Decodes a PNG, JPEG or WebP image. Any failure, including an error in `bytes`, becomes a warning.
    pub fn texture(&mut self, name: &str, bytes: Result<impl AsRef<[u8]>, String>) -> Option<Arc<Texture>> {
        let texture = bytes.and_then(|bytes| {
            super::values::within(self.pixels, TEXTURE_PIXELS, "pixels of texture")?;
            decode(bytes.as_ref()).map_err(|error| error.to_string().to_lowercase())
        });
        let texture = texture.map_err(|cause| self.warn(format!("{name} is left off: {cause}"))).ok()?;
        self.pixels += texture.pixels.len();
        (!texture.pixels.is_empty()).then(|| texture.into())
    }
}

fn decode(bytes: &[u8]) -> image::ImageResult<Texture> {
    let mut reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format()?;
    let mut limits = Limits::default();
    (limits.max_image_width, limits.max_image_height) = (Some(IMAGE_SIDE_PX), Some(IMAGE_SIDE_PX));
    limits.max_alloc = Some(4 * IMAGE_PIXELS as u64);
    reader.limits(limits);
    let mut picture = reader.decode()?.into_rgba8();
    let size = [picture.width(), picture.height()].map(|side| side.min(TEXTURE_SIDE_PX));
    if size != [picture.width(), picture.height()] {
        picture = imageops::thumbnail(&picture, size[0], size[1]);
    }
    Ok(Texture { size, pixels: picture.as_raw().as_chunks().0.into() })
}
