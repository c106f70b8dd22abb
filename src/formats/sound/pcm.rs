//! Samples that are stored plainly.
//!
//! symphonia reads WAV too, but refuses the wrong and missing lengths that pipes and stopped recorders leave, and RF64.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use crate::formats::wav::{PcmFormat, WavHeader};

/// A WAV file of them.
pub struct Pcm {
    file: BufReader<File>,
    pub header: WavHeader,
    /// Of one channel: those that are really there, and the next to be read.
    pub count: i64,
    place: i64,
    bytes: Vec<u8>,
}

impl Pcm {
    /// `None` if it is another kind of file.
    pub fn open(path: &Path) -> Option<Self> {
        let mut file = BufReader::new(File::open(path).ok()?);
        let header = WavHeader::read(&mut file)?;
        let bytes = file.get_ref().metadata().ok()?.len().saturating_sub(header.start);
        let count =
            (header.bytes.map_or(bytes, |promised| bytes.min(promised.into())) / u64::from(header.stride)) as i64;
        Some(Self { file, header, count, place: 0, bytes: Vec::new() })
    }

    pub fn seek(&mut self, place: i64) -> io::Result<()> {
        self.place = place.clamp(0, self.count);
        self.file.seek(SeekFrom::Start(self.header.start + self.place as u64 * u64::from(self.header.stride))).map(drop)
    }

    /// Fills `levels` with the next few, and gives the place of the first. At the end there are none.
    pub fn read(&mut self, raw: PcmFormat, levels: &mut Vec<f32>) -> io::Result<i64> {
        let (start, stride) = (self.place, usize::from(self.header.stride));
        self.place = self.count.min(start + ((1 << 16) / stride) as i64);
        self.bytes.resize((self.place - start) as usize * stride, 0);
        self.file.read_exact(&mut self.bytes)?;
        raw.decode(&self.bytes, levels);
        Ok(start)
    }
}
