//! Finding where each file starts, in a sound file that is several joined end to end.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;

use memchr::memmem;
use symphonia::core::io::MediaSource;

/// The first page of an Ogg stream, and the start of a FLAC file up to the length of its first block.
const OGG_START: &[u8] = b"OggS\0\x02\0\0\0\0\0\0\0\0";
const FLAC_START: &[u8] = b"fLaC\0\0\0\x22";
/// The streams of one Ogg file all start within this many bytes, and no file of its own is shorter.
const MIN_PART_BYTES: u64 = 400;
/// The length of the ID3v1 tag that may end an MP3 file.
const END_TAG_BYTES: u64 = 128;

/// A range of a file's bytes, read as if it were a whole file.
pub struct FileSlice {
    file: io::Take<File>,
    bytes: Range<u64>,
}

impl FileSlice {
    pub fn open(path: &Path, bytes: Range<u64>) -> io::Result<Self> {
        let mut slice = Self { file: File::open(path)?.take(0), bytes };
        slice.rewind().map(|()| slice)
    }

    pub fn length(&self) -> u64 {
        self.bytes.end - self.bytes.start
    }
}

impl Read for FileSlice {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.file.read(buffer)
    }
}

impl Seek for FileSlice {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let to = match to {
            SeekFrom::Start(offset) => SeekFrom::Start(self.bytes.start.saturating_add(offset)),
            SeekFrom::End(offset) => SeekFrom::Start(self.bytes.end.saturating_add_signed(offset)),
            SeekFrom::Current(_) => to,
        };
        let at = self.file.get_mut().seek(to)?;
        self.file.set_limit(self.bytes.end.saturating_sub(at));
        Ok(at.saturating_sub(self.bytes.start))
    }
}

impl MediaSource for FileSlice {
    fn is_seekable(&self) -> bool {
        true
    }

    fn byte_len(&self) -> Option<u64> {
        Some(self.length())
    }
}

fn read_at(file: &mut File, at: u64, length: u64) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(at)).and_then(|_| file.take(length).read_to_end(&mut bytes)).ok().map(|_| bytes)
}

/// The place of the first `mark` from `at` on.
fn search(file: &mut File, mut at: u64, mark: &[u8]) -> Option<u64> {
    const STEP_BYTES: u64 = 1 << 18;
    loop {
        let bytes = read_at(file, at, STEP_BYTES + mark.len() as u64).filter(|bytes| !bytes.is_empty())?;
        if let Some(offset) = memmem::find(&bytes, mark) {
            return Some(at + offset as u64);
        }
        at += STEP_BYTES;
    }
}

/// Where the MP3 file that starts at `at` ends, if its first frame says so.
fn end_of_mp3(file: &mut File, mut at: u64, start: &[u8]) -> Option<u64> {
    if start.starts_with(b"ID3") {
        at += 10 + start.get(6..10)?.iter().fold(0, |length, &byte| length << 7 | u64::from(byte));
    }
    let frame = read_at(file, at, 64).filter(|frame| frame.first() == Some(&0xff))?;
    let tag = [b"Xing", b"Info"].into_iter().find_map(|name| memmem::find(&frame, name))?;
    let [_, flags, _, length] = *frame[tag..].as_chunks::<4>().0.first_chunk()?;
    // These flags say that the counts of frames and of bytes follow.
    let end = (flags[3] & 3 == 3).then(|| at + u64::from(u32::from_be_bytes(length)))?;
    Some(end + if read_at(file, end, 3)? == b"TAG" { END_TAG_BYTES } else { 0 })
}

/// Where another file of the same kind starts after the one at `at`.
fn next_start(file: &mut File, at: u64) -> Option<u64> {
    let start = read_at(file, at, 16)?;
    let (kind, length) = (start.first_chunk::<4>()?, *start.get(4..)?.first_chunk()?);
    match kind {
        b"OggS" => search(file, at + MIN_PART_BYTES, OGG_START),
        b"fLaC" => search(file, at + 4, FLAC_START),
        b"RIFF" | b"FORM" => {
            let length = if kind == b"RIFF" { u32::from_le_bytes(length) } else { u32::from_be_bytes(length) };
            let end = at + 8 + u64::from(length);
            [end, end + 1].into_iter().find(|&end| read_at(file, end, 4).is_some_and(|next| next == kind))
        }
        _ => {
            let end = end_of_mp3(file, at, &start).filter(|&end| end > at)?;
            matches!(read_at(file, end, 3)?[..], [b'I', b'D', b'3'] | [0xff, 0xe0..=0xff, _]).then_some(end)
        }
    }
}

/// The bytes of each file that is joined in this one. There is at least one.
pub fn parts(path: &Path) -> io::Result<Vec<Range<u64>>> {
    let mut file = File::open(path)?;
    let length = file.metadata()?.len();
    let starts = Vec::from_iter(std::iter::successors(Some(0), |&at| next_start(&mut file, at)).chain([length]));
    Ok(starts.windows(2).map(|ends| ends[0]..ends[1].max(ends[0])).collect())
}
