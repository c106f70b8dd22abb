//! The other files that a model names: buffers, materials and textures, from disk only.

use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use image::{ImageReader, Limits, imageops};

use super::quoted;
use crate::error::{Error, plain};
use crate::formats::file;
use crate::limits::{IMAGE_BYTES, IMAGE_PIXELS, IMAGE_SIDE_PX, MODEL_BYTES, TEXTURE_PIXELS, TEXTURE_SIDE_PX};
use crate::solid::Texture;

/// More would bury the first.
const MOST_WARNINGS: usize = 32;

pub struct Links {
    pub folder: PathBuf,
    pub files: Vec<PathBuf>,
    pub warnings: Vec<String>,
    bytes: usize,
    pixels: usize,
}

/// Refuses an address with a scheme or a host. One letter before a colon is a drive.
pub fn on_disk(name: &str) -> Result<(), String> {
    let is_scheme = |scheme: &str| {
        scheme.len() > 1 && scheme.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(&byte))
    };
    if name.split_once(':').is_some_and(|(scheme, _)| is_scheme(scheme)) || name.replace('\\', "/").starts_with("//") {
        return Err(format!("{} is not a file's name; linked files are read from disk only", quoted(name)));
    }
    Ok(())
}

/// `name` from `folder`, in whatever case each part of it has on the disk.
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

/// A file named from `folder`. Exporters write backslashes, another case, and the folders of their own computer, so
/// failing that it is the file of that name in `folder` itself. Another computer is never asked.
pub fn find(folder: &Path, name: &str) -> PathBuf {
    let name = PathBuf::from(name.replace('\\', "/"));
    let last = Path::new(name.file_name().unwrap_or_default());
    // Blender starts a relative name with two slashes.
    let name = name
        .to_str()
        .and_then(|name| name.strip_prefix("//"))
        .map_or(&*name, |rest| rest.trim_start_matches('/').as_ref());
    in_any_case(folder, name)
        .or_else(|| in_any_case(folder, last).filter(|beside| beside.is_file()))
        .unwrap_or(folder.join(name))
}

impl Links {
    pub fn beside(model: &Path) -> Self {
        let folder = model.parent().unwrap_or(model).into();
        Self { folder, files: Vec::new(), warnings: Vec::new(), bytes: 0, pixels: 0 }
    }

    pub fn warn(&mut self, warning: impl Into<String>) {
        let warning = warning.into();
        if self.warnings.len() < MOST_WARNINGS && !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }

    /// A buffer or a library of materials. These share one limit.
    pub fn data(&mut self, path: &Path) -> Result<Vec<u8>, String> {
        self.bytes = self.bytes.saturating_add(path.metadata().map_or(0, |file| file.len() as usize));
        super::within(self.bytes, MODEL_BYTES, "bytes in linked files")?;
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

    /// Decodes a PNG, JPEG or WebP image. Any failure, in getting its bytes too, is a warning.
    pub fn texture(&mut self, name: &str, bytes: Result<impl AsRef<[u8]>, String>) -> Option<Arc<Texture>> {
        let texture = bytes.and_then(|bytes| {
            super::within(self.pixels, TEXTURE_PIXELS, "pixels of texture")?;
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
