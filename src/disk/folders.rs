//! Finds art on the disk. The errors here are bare messages, to which the caller adds the file or line.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::cel::error::{Report, plain, suggest};
use crate::formats::image::IMAGE_EXTENSIONS;
use crate::formats::{access, file, ilda, image, model, numbering, signature};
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

/// The files of a folder that `is_wanted` accepts, without the sources that they were exported from. A document or a video
/// counts only if there is nothing else, and a TIFF, TGA or BMP only if no other image has the same stem.
fn exports_in(folder: &Path, is_wanted: fn(&Path) -> bool) -> Result<Vec<Arc<Path>>, String> {
    let mut files = files_in(folder, is_wanted)?;
    let is_document =
        |file: &Path| image::is_image(file) && !IMAGE_EXTENSIONS.contains(&file::extension(file).as_str());
    if !files.iter().all(|file| is_document(file)) {
        files.retain(|file| !is_document(file));
    }
    let is_master = |file: &Path| matches!(file::extension(file).as_str(), "tif" | "tiff" | "tga" | "bmp");
    let copied: HashSet<_> = files.iter().filter(|file| !is_master(file)).map(|file| file.with_extension("")).collect();
    files.retain(|file| !is_master(file) || !copied.contains(&file.with_extension("")));
    Ok(files)
}

/// A folder's drawings, or its other art if it has no drawings. With `mixes`, all of its art.
pub fn art_in(folder: &Path, mixes: bool) -> Result<Vec<Arc<Path>>, String> {
    let drawings = if mixes { Vec::new() } else { files_in(folder, is_drawing_file)? };
    let art = if drawings.is_empty() { exports_in(folder, is_art)? } else { drawings };
    if !art.is_empty() {
        return Ok(art);
    }
    let first = left_out(folder, &[]).into_iter().next();
    Err(first.map_or("there are no drawings (.svg or .svgz), images or models in this folder".into(), |first| {
        first.to_string()
    }))
}

/// A report on each picture in a folder that is missing from its `used` files, and has no copy among them. It is one that
/// is of a kind that is not read, or that is numbered as they are.
pub fn left_out(folder: &Path, used: &[Arc<Path>]) -> Vec<Report> {
    let stems: HashSet<_> = used.iter().map(|file| file.with_extension("")).collect();
    let series: HashSet<_> = used.iter().filter_map(|file| Some(numbering::split(file)?[0])).collect();
    let report = |file: Arc<Path>| {
        let is_numbered = numbering::split(&file).is_some_and(|[before, ..]| series.contains(before));
        let cause = match signature::unread(&file) {
            Some(cause) => cause,
            None if is_numbered && is_art(&file) => "it is not of the same kind as the other files",
            None => return None,
        };
        Some(Report::new(&file, None, format!("it is left out: {cause}")))
    };
    let others = files_in(folder, |_| true).unwrap_or_default().into_iter();
    others.filter(|file| !stems.contains(&file.with_extension(""))).filter_map(report).collect()
}

/// Puts files in the order of their numbers if they are as a shell lists them for a pattern such as `run*.png`: all the
/// files of one numbered series, sorted letter by letter, so that 10 comes before 2.
pub fn undo_shell_order(files: &mut [Arc<Path>]) {
    let Some(([before, _, after], numbers)) =
        files.first().and_then(|first| numbering::split(first)).zip(numbering::numbers_of(files))
    else {
        return;
    };
    // Whether 1 comes before 10 or after it depends on the locale.
    let is_sorted =
        |end: &str| files.is_sorted_by_key(|file| numbering::split(file).map(|[_, digits, _]| [digits, end].concat()));
    if files.len() < 3 || numbers.is_sorted() || !is_sorted("") && !is_sorted("z") {
        return;
    }
    let names = files[0].parent().and_then(|folder| names_in(folder).ok()).unwrap_or_default();
    let is_in_series =
        |name: &&PathBuf| numbering::split(name).is_some_and(|[start, _, end]| (start, end) == (before, after));
    if names.iter().filter(is_in_series).count() == files.len() {
        files.sort_by_cached_key(|file| numbering::numbers_of(std::slice::from_ref(file)));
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
        Ok(_) => exports_in(&path, image::is_image).unwrap_or_default(),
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
