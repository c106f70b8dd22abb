//! The numbers in the names of a sequence's files.

use std::path::Path;
use std::sync::Arc;

/// Numbers that are further apart than this are dates or serial numbers, and not frames.
const MAX_HOLD_FRAMES: u64 = 1000;

/// A file's name in three parts: what comes before the last number of its stem, the digits, and what comes after.
pub fn split(path: &Path) -> Option<[&str; 3]> {
    let (name, stem) = (path.file_name()?.to_str()?, path.file_stem()?.to_str()?);
    let end = stem.rfind(|letter: char| letter.is_ascii_digit())? + 1;
    let start = name[..end].trim_end_matches(|letter: char| letter.is_ascii_digit()).len();
    Some([&name[..start], &name[start..end], &name[end..]])
}

/// The numbers of some files, if their names differ in nothing else.
pub fn numbers_of(files: &[Arc<Path>]) -> Option<Vec<u64>> {
    let [before, _, after] = split(files.first()?)?;
    let number = |file: &Arc<Path>| match split(file)? {
        [start, digits, end] if (start, end, file.parent()) == (before, after, files[0].parent()) => {
            digits.parse().ok()
        }
        _ => None,
    };
    files.iter().map(number).collect()
}

/// The frame at which each of some rising numbers starts, counted from the first. It is `None` if they are not frames.
pub fn frames_from(numbers: &[u64]) -> Option<Vec<u64>> {
    let are_frames = numbers.windows(2).all(|pair| pair[1] > pair[0] && pair[1] - pair[0] <= MAX_HOLD_FRAMES);
    are_frames.then(|| numbers.iter().map(|number| number - numbers[0]).collect())
}

/// The frame at which each file of a sequence starts. A file is held until the next one's number, or else for one frame.
pub fn frames_of(files: &[Arc<Path>]) -> Vec<u64> {
    numbers_of(files).and_then(|numbers| frames_from(&numbers)).unwrap_or_else(|| (0..files.len() as u64).collect())
}
