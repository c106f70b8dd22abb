//! Reading where an MP4 track's sound begins. AAC opens with up to 50 ms that are not meant to be heard. Symphonia
//! plays them, so without this the sound in the window would lag that far behind the sound in a written film.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;

fn number(mut file: &File, at: u64, bytes: usize) -> Option<u64> {
    let mut digits = [0; 8];
    file.seek(SeekFrom::Start(at)).and_then(|_| file.read_exact(&mut digits[8 - bytes..])).ok()?;
    Some(u64::from_be_bytes(digits))
}

/// The byte range of the contents of each box called `name`, among the boxes that fill `within`.
fn boxes(file: &File, mut within: Range<u64>, name: &[u8; 4]) -> impl Iterator<Item = Range<u64>> {
    let next = move || {
        let at = within.start;
        let (header, size) = match number(file, at, 4).filter(|_| at < within.end)? {
            1 => (16, number(file, at + 8, 8)?),
            size => (8, size),
        };
        within.start = at.checked_add(size).filter(|_| size >= header)?;
        Some((number(file, at + 4, 4)?, at + header..within.start))
    };
    std::iter::from_fn(next).filter(|(kind, _)| kind.to_be_bytes().ends_with(name)).map(|(_, inside)| inside)
}

/// The time, in the track's own units, at which its first edit starts.
pub fn first_heard(path: &Path, track: usize) -> Option<i64> {
    let file = &File::open(path).ok()?;
    let movie = boxes(file, 0..u64::MAX, b"moov").next()?;
    let edits = boxes(file, boxes(file, movie, b"trak").nth(track)?, b"edts").next()?;
    let list = boxes(file, edits, b"elst").next()?.start;
    // The list holds a version and a count, and then each edit's duration and start. An empty edit starts at -1.
    let start = match number(file, list, 1)? {
        0 => (number(file, list + 12, 4)? as i32).into(),
        _ => number(file, list + 16, 8)? as i64,
    };
    Some(start.max(0))
}
