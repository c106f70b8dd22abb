//! Clearing away the temporary files of a run that was killed.
//!
//! A file is written as `.NAME.` followed by six random letters and digits, and then renamed. On Linux it usually has
//! no name at all until just before that. Its writer holds a lock on it, so a file that is not locked was left behind.

use std::fs::File;
use std::path::Path;

/// Marks a temporary file as in use, for as long as it is open.
pub fn hold(file: &File) {
    // On Windows a lock would keep ffmpeg out of the file. If locking fails here, it fails in `clear` too.
    if cfg!(unix) {
        let _ = file.try_lock();
    }
}

/// The name that a temporary file was going to take. An ending that a person might have typed, such as "backup" or
/// "old123", is not taken for a random one.
fn final_name(temporary: &str) -> Option<&str> {
    let (name, ending) = temporary.strip_prefix('.')?.rsplit_once('.')?;
    let is_random = ending.len() == 6 && ending.bytes().all(|byte| byte.is_ascii_alphanumeric());
    let word = ending.trim_end_matches(|letter: char| letter.is_ascii_digit()).as_bytes();
    let is_typed = word.iter().skip(1).all(u8::is_ascii_lowercase) || word.iter().all(u8::is_ascii_uppercase);
    (is_random && !is_typed).then_some(name)
}

/// Removes the abandoned temporary files in `folder` whose final names satisfy `are_ours`.
pub fn clear(folder: &Path, are_ours: impl Fn(&str) -> bool) {
    for entry in folder.join(".").read_dir().into_iter().flatten().flatten() {
        let is_ours = entry.file_name().to_str().and_then(final_name).is_some_and(&are_ours);
        let is_idle = || File::open(entry.path()).is_ok_and(|file| file.try_lock().is_ok());
        if is_ours && entry.file_type().is_ok_and(|kind| kind.is_file()) && is_idle() {
            let _ = std::fs::remove_file(entry.path());
        }
    }
}

/// Removes the abandoned temporary files that were going to become `path`.
pub fn clear_for(path: &Path) {
    clear(&path.with_file_name("."), |name| path.file_name() == Some(name.as_ref()));
}
