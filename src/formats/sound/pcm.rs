//! Reading the uncompressed WAV files that symphonia cannot: RF64, those with the wrong or missing lengths that pipes
//! and stopped recorders leave, and those with more channels than WAV has loudspeaker names.

use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;

use super::joins::FileSlice;
use crate::formats::wav::{PcmFormat, WavHeader};

/// WAV has names for this many loudspeakers.
const MAX_NAMED_CHANNELS: u16 = 18;

/// An open WAV file of uncompressed samples.
pub struct Pcm {
    file: BufReader<FileSlice>,
    pub header: WavHeader,
    /// The number of samples of one channel that are really in the file. `place` is the index of the next to be read.
    pub count: i64,
    place: i64,
    bytes: Vec<u8>,
}

impl Pcm {
    /// Opens the file, or returns `None` if it is not an uncompressed WAV.
    pub fn open(path: &Path, bytes: Range<u64>) -> Option<Self> {
        let mut file = BufReader::new(FileSlice::open(path, bytes).ok()?);
        let header = WavHeader::read(&mut file)?;
        let bytes = file.get_ref().length().saturating_sub(header.start);
        let count =
            (header.bytes.map_or(bytes, |promised| bytes.min(promised.into())) / u64::from(header.stride)) as i64;
        Some(Self { file, header, count, place: 0, bytes: Vec::new() })
    }

    /// Whether symphonia can read the header, and the lengths in it are correct.
    pub fn is_regular(&self) -> bool {
        let WavHeader { bytes, file_bytes, start, channels, .. } = self.header;
        let length = self.file.get_ref().length();
        let has_all_samples = bytes.is_some_and(|bytes| start + u64::from(bytes) <= length);
        file_bytes == Some(length) && has_all_samples && channels <= MAX_NAMED_CHANNELS
    }

    pub fn seek(&mut self, place: i64) -> io::Result<()> {
        self.place = place.clamp(0, self.count);
        self.file.seek(SeekFrom::Start(self.header.start + self.place as u64 * u64::from(self.header.stride))).map(drop)
    }

    /// Fills `levels` with the next block of samples, and returns the position of its first. At the end it is empty.
    pub fn read(&mut self, raw: PcmFormat, levels: &mut Vec<f32>) -> io::Result<i64> {
        let (start, stride) = (self.place, usize::from(self.header.stride));
        self.place = self.count.min(start + ((1 << 16) / stride) as i64);
        self.bytes.resize((self.place - start) as usize * stride, 0);
        self.file.read_exact(&mut self.bytes)?;
        raw.decode(&self.bytes, levels);
        Ok(start)
    }
}
