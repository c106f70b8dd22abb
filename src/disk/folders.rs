//! Finds art on the disk. The errors here are bare messages, to which the caller adds the file or line.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::cel::error::{plain, suggest};
use crate::formats::{access, file, ilda, image, model};
use crate::scene::ArtSource;

/// The names in a folder. Hidden files, such as macOS leaves, are passed over.
fn names_in(folder: &Path) -> std::io::Result<Vec<PathBuf>> {
    let entries = if folder.as_os_str().is_empty() { Path::new(".") } else { folder }.read_dir()?;
    let mut names = entries.map(|entry| Ok(PathBuf::from(entry?.file_name()))).collect::<std::io::Result<Vec<_>>>()?;
    names.retain(|name| !name.as_os_str().as_encoded_bytes().starts_with(b"."));
    Ok(names)
}

/// The files in `folder` that `is_wanted` accepts, in natural order: 2 comes before 10.
fn files_in(folder: &Path, is_wanted: fn(&Path) -> bool) -> Result<Vec<Arc<Path>>, String> {
    let mut names = names_in(folder).map_err(|error| plain(&error))?;
    names.retain(|name| is_wanted(name));
    let mut stems: Vec<_> =
        names.iter().map(|name| (name.file_stem().unwrap_or_default().to_string_lossy(), name)).collect();
    stems.sort_by(|a, b| natord::compare_ignore_case(&a.0, &b.0).then(a.1.cmp(b.1)));
    Ok(stems.iter().map(|(_, name)| folder.join(name).into()).collect())
}

/// A folder's drawings, or its other art if it has no drawings. With `mixes`, all of its art.
pub fn art_in(folder: &Path, mixes: bool) -> Result<Vec<Arc<Path>>, String> {
    let drawings = if mixes { Vec::new() } else { files_in(folder, is_drawing_file)? };
    let art = if drawings.is_empty() { files_in(folder, is_art)? } else { drawings };
    if art.is_empty() {
        Err("there are no drawings (.svg or .svgz), images or models in this folder".into())
    } else {
        Ok(art)
    }
}

/// The files that match a name with a pattern such as `%04d` in it, in the order of their numbers.
pub fn numbered(pattern: &Path) -> Option<Vec<Arc<Path>>> {
    let (before, _, after) = file::numbering(pattern.file_name()?.to_str()?)?;
    let number = |name: PathBuf| {
        let number = name.to_str()?.strip_prefix(&before)?.strip_suffix(&after)?.parse::<u64>().ok()?;
        Some((number, pattern.with_file_name(name).into()))
    };
    let mut files: Vec<_> = names_in(pattern.parent()?).ok()?.into_iter().filter_map(number).collect();
    files.sort();
    (!files.is_empty()).then(|| files.into_iter().map(|(_, file)| file).collect())
}

/// A hint to append to the error for a `missing` file, such as a file beside it with a similar name. It may be empty.
pub fn near_miss(missing: &Path) -> String {
    if missing.to_string_lossy().contains(char::is_control) {
        return "; between double quotes a backslash is an escape, so write / for \\".into();
    }
    let missing =
        missing.ancestors().take_while(|path| !path.as_os_str().is_empty() && !path.exists()).last().unwrap_or(missing);
    let names = missing.parent().and_then(|folder| names_in(folder).ok()).unwrap_or_default();
    let hint = suggest(
        &missing.file_name().unwrap_or_default().to_string_lossy(),
        names.iter().filter_map(|name| name.to_str()),
    );
    if hint.ends_with('?') { hint } else { String::new() }
}

/// Finds the file or image sequence that a scene in `folder` means by `name`.
pub fn locate(folder: &Path, name: &str) -> Result<ArtSource, String> {
    access::check_local(folder, name)?;
    // A scene written on Windows may separate its folders with backslashes.
    let path =
        Some(folder.join(name)).filter(|path| path.exists()).unwrap_or_else(|| folder.join(name.replace('\\', "/")));
    let images = match path.metadata() {
        Ok(metadata) if metadata.is_file() => return Ok(ArtSource::File(path.into())),
        Ok(_) => files_in(&path, image::is_image).unwrap_or_default(),
        Err(error) => numbered(&path)
            .ok_or_else(|| format!("cannot read \"{}\": {}{}", path.display(), plain(&error), near_miss(&path)))?,
    };
    match images.first() {
        Some(first) if image::is_image(first) => Ok(ArtSource::Sequence(path.into(), images.into())),
        _ => Err(format!("this must be a file or a sequence of images, and \"{}\" is neither", path.display())),
    }
}

pub fn is_scene_file(path: &Path) -> bool {
    file::extension(path) == "toml" && !path.is_dir()
}

pub fn is_drawing_file(path: &Path) -> bool {
    matches!(file::extension(path).as_str(), "svg" | "svgz")
}

pub fn is_art(path: &Path) -> bool {
    is_drawing_file(path) || image::is_image(path) || model::is_model(path) || ilda::is_ilda(path)
}
