//! The WAV files that symphonia cannot read: RF64, the wrong and missing lengths that pipes and stopped recorders leave, and more
//! channels than there are loudspeakers to name them after. Their samples are stored plainly, so they are read here.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use crate::formats::wav::{PcmFormat, WavHeader};

/// WAV has names for this many loudspeakers.
const MAX_NAMED_CHANNELS: u16 = 18;

/// A WAV file of plain samples.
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

    /// Whether its header is one that symphonia reads, with lengths that are true.
    pub fn is_regular(&self) -> bool {
        let WavHeader { bytes, file_bytes, start, channels, .. } = self.header;
        let length = self.file.get_ref().metadata().map_or(0, |metadata| metadata.len());
        let has_all_samples = bytes.is_some_and(|bytes| start + u64::from(bytes) <= length);
        file_bytes == Some(length) && has_all_samples && channels <= MAX_NAMED_CHANNELS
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
