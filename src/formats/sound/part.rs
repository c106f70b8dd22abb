//! Decoding one sound file, or one of several that are joined, a packet at a time.

use std::io::{ErrorKind, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};

use symphonia::core::codecs::audio::AudioDecoder;
use symphonia::core::errors::{Error as Fault, SeekErrorKind};
use symphonia::core::formats::probe::Hint;
use symphonia::core::formats::well_known::FORMAT_ID_ISOMP4;
use symphonia::core::formats::{FormatReader, SeekMode, SeekTo, TrackType};
use symphonia::core::io::MediaSourceStream;
use symphonia::core::units::Timestamp;

use super::edit_list;
use super::joins::FileSlice;
use super::pcm::Pcm;
use super::piped::Piped;
use crate::cel::error::{Error, Result, plain};
use crate::cel::limits;
use crate::formats::wav::PcmFormat;
use crate::formats::{file, image};

/// How far the length in a compressed file's header may be out because of its encoder's padding.
const SLACK_SAMPLES: i64 = 4608;
/// A seek lands this much early, because MP3, AAC and Vorbis packets depend on the ones before them.
const RUN_UP_SECONDS: f64 = 0.2;
/// A file with more bad packets in a row than this is refused.
const MAX_BAD_PACKETS: usize = 200;

/// A run of decoded samples, with their channels interleaved.
pub struct SampleBlock<'a> {
    /// The position of the first sample, counted in samples of one channel from the start of the file.
    pub start: i64,
    pub channels: usize,
    pub samples: &'a [f32],
}

/// The true length of a part, in samples of one channel.
pub struct PartLength {
    pub samples: i64,
    /// The length that its header gives, if it is cut off before that.
    pub promised: Option<i64>,
}

/// One open part, which can be read in blocks from any position.
pub struct PartDecoder {
    path: PathBuf,
    bytes: Range<u64>,
    /// The sample rate, in hertz.
    pub rate: f64,
    /// The aspect ratio (width / height) of the frame that the signal shows, if Multiplane wrote the file.
    pub shape: Option<f64>,
    source: DecoderSource,
    levels: Vec<f32>,
}

/// The reader behind a [`PartDecoder`]: [`Pcm`] for an irregular WAV file, symphonia for what it can read, and ffmpeg
/// for the rest.
enum DecoderSource {
    Plain(Pcm, PcmFormat),
    Packed(Packets),
    Piped(Piped),
}

/// A sound file that is being read by symphonia.
struct Packets {
    path: PathBuf,
    bytes: Range<u64>,
    format: Box<dyn FormatReader>,
    codec: Box<dyn AudioDecoder>,
    track: u32,
    rate: f64,
    /// The length that the header gives, in samples of one channel.
    promised: Option<i64>,
    /// The number of samples in one unit of the container's time.
    tick: f64,
    /// The container's time of the first sample that is meant to be heard.
    origin: i64,
    samples: Vec<f32>,
    has_ended: bool,
}

fn unreadable(path: &Path, fault: Fault) -> Error {
    let cause = match fault {
        Fault::IoError(error) if error.kind() == ErrorKind::UnexpectedEof => "the sound file is cut off".into(),
        Fault::IoError(error) => plain(&error),
        fault => format!("the sound cannot be read: {fault}"),
    };
    Error::input(path, cause)
}

impl PartDecoder {
    pub fn open(path: &Path, bytes: Range<u64>) -> Result<Self> {
        let pcm = Pcm::open(path, bytes.clone());
        let shape = pcm.as_ref().and_then(|pcm| pcm.header.shape);
        let (rate, source) = match pcm.map(|pcm| (pcm.header.raw(), pcm)) {
            Some((None, _)) => {
                return Err(Error::input(path, "the channels, bits and block size in its WAV header do not agree"));
            }
            Some((Some(raw), pcm)) if !pcm.is_regular() || !limits::SAMPLE_RATES.contains(&pcm.header.rate) => {
                (f64::from(pcm.header.rate), DecoderSource::Plain(pcm, raw))
            }
            _ => match Packets::open(path, bytes.clone()) {
                Ok(packets) => (packets.rate, DecoderSource::Packed(packets)),
                Err(fault) if matches!(fault, Fault::Unsupported(_)) || image::is_video(path) => {
                    let piped = Piped::open(path, bytes.clone()).map_err(|cause| Error::input(path, cause))?;
                    (piped.rate, DecoderSource::Piped(piped))
                }
                Err(fault) => return Err(unreadable(path, fault)),
            },
        };
        if !limits::SAMPLE_RATES.contains(&(rate as u32)) {
            let (least, most) = limits::SAMPLE_RATES.into_inner();
            return Err(Error::input(
                path,
                format!("its header gives {rate} samples a second; the limits are {least} and {most}"),
            ));
        }
        Ok(Self { path: path.into(), bytes, rate, shape, source, levels: Vec::new() })
    }

    /// Reads to the end, or to the first error, and returns the position there in samples.
    fn end(&mut self) -> i64 {
        let mut end = 0;
        while let Ok(Some(block)) = self.read() {
            end = block.start.saturating_add((block.samples.len() / block.channels.max(1)) as i64);
        }
        end
    }

    /// Whether the header states the length. Otherwise symphonia only estimates it from the file's size.
    fn is_counted(&self) -> bool {
        let (mut opening, source) = (Vec::new(), FileSlice::open(&self.path, self.bytes.clone()));
        match file::extension(&self.path).as_str() {
            "mp3" => {
                let is_read = source.and_then(|source| source.take(1 << 20).read_to_end(&mut opening)).is_ok();
                is_read && opening.windows(4).any(|tag| tag == b"Xing" || tag == b"Info" || tag == b"VBRI")
            }
            kind => kind != "aac",
        }
    }

    /// Finds the length, by decoding from just before where the header says that the end is.
    pub fn measure(&mut self) -> Result<PartLength> {
        let (estimate, is_promise) = match &self.source {
            DecoderSource::Plain(Pcm { header, count, .. }, _) => {
                let promised = header.bytes.map(|bytes| (bytes / u32::from(header.stride)).into());
                return Ok(PartLength { samples: *count, promised: promised.filter(|promised| count < promised) });
            }
            DecoderSource::Packed(packets) => (packets.promised, self.is_counted()),
            DecoderSource::Piped(piped) => (piped.estimate, false),
        };
        let mut samples = estimate.and_then(|estimate| self.seek(estimate).ok()).map_or(0, |()| self.end());
        if samples == 0 {
            *self = Self::open(&self.path, self.bytes.clone())?;
            samples = self.end();
        }
        let promised = estimate.filter(|promised| is_promise && samples < promised.saturating_sub(SLACK_SAMPLES));
        Ok(PartLength { samples, promised })
    }

    /// Goes to `sample`, or to somewhere before it.
    pub fn seek(&mut self, sample: i64) -> Result<()> {
        match &mut self.source {
            DecoderSource::Plain(pcm, _) => pcm.seek(sample).map_err(|error| unreadable(&self.path, error.into())),
            DecoderSource::Packed(packets) => packets.seek(sample).map_err(|fault| unreadable(&self.path, fault)),
            DecoderSource::Piped(piped) => {
                piped.seek(sample);
                Ok(())
            }
        }
    }

    /// Reads the next block, which is never empty, or returns `None` at the end. A damaged packet leaves a gap.
    pub fn read(&mut self) -> Result<Option<SampleBlock<'_>>> {
        match &mut self.source {
            DecoderSource::Plain(pcm, raw) => {
                let start = pcm.read(*raw, &mut self.levels).map_err(|error| unreadable(&self.path, error.into()))?;
                let stretch = SampleBlock { start, channels: pcm.header.channels.into(), samples: &self.levels };
                Ok((!self.levels.is_empty()).then_some(stretch))
            }
            DecoderSource::Packed(packets) => packets.read(),
            DecoderSource::Piped(piped) => {
                let start = piped.read(&mut self.levels).map_err(|cause| Error::input(&self.path, cause))?;
                Ok((!self.levels.is_empty()).then_some(SampleBlock {
                    start,
                    channels: piped.channels,
                    samples: &self.levels,
                }))
            }
        }
    }
}

impl Packets {
    fn open(path: &Path, bytes: Range<u64>) -> Result<Self, Fault> {
        let source = MediaSourceStream::new(Box::new(FileSlice::open(path, bytes.clone())?), Default::default());
        let format =
            symphonia::default::get_probe().probe(&Hint::new(), source, Default::default(), Default::default())?;
        let unknown = || Fault::Unsupported("no track");
        let track = format.first_track(TrackType::Audio).ok_or_else(unknown)?;
        let settings = track.codec_params.as_ref().and_then(|settings| settings.audio()).ok_or_else(unknown)?;
        let codec = symphonia::default::get_codecs().make_audio_decoder(settings, &Default::default())?;
        let rate = f64::from(codec.codec_params().sample_rate.filter(|&rate| rate > 0).ok_or_else(unknown)?);
        let tick = track.time_base.map_or(1.0, |base| f64::from(base) * rate);
        let is_mp4 = format.format_info().format == FORMAT_ID_ISOMP4;
        let place = format.tracks().iter().position(|other| other.id == track.id).filter(|_| is_mp4);
        let origin = place.and_then(|place| edit_list::first_heard(path, place)).unwrap_or(0);
        Ok(Self {
            path: path.into(),
            bytes,
            track: track.id,
            promised: track.num_frames.and_then(|count| count.try_into().ok()),
            format,
            codec,
            rate,
            tick,
            origin,
            samples: Vec::new(),
            has_ended: false,
        })
    }

    fn seek(&mut self, sample: i64) -> Result<(), Fault> {
        let ticks = ((sample as f64 - RUN_UP_SECONDS * self.rate) / self.tick) as i64;
        let to = SeekTo::Timestamp { ts: Timestamp::new(ticks.saturating_add(self.origin)), track_id: self.track };
        // Reopen the file to go to its start, or after its end, from which not every reader can seek back.
        if ticks <= 0 || self.has_ended {
            *self = Self::open(&self.path, self.bytes.clone())?;
        }
        if ticks > 0 {
            match self.format.seek(SeekMode::Accurate, to) {
                Ok(_) => self.codec.reset(),
                Err(Fault::SeekError(SeekErrorKind::OutOfRange)) => self.has_ended = true,
                Err(_) => *self = Self::open(&self.path, self.bytes.clone())?,
            }
        }
        Ok(())
    }

    fn read(&mut self) -> Result<Option<SampleBlock<'_>>> {
        let mut bad_packets = 0;
        while !self.has_ended {
            let packet = match self.format.next_packet() {
                Ok(Some(packet)) if packet.track_id == self.track => packet,
                Ok(Some(_)) => continue,
                Ok(None) | Err(Fault::ResetRequired) => break,
                Err(Fault::IoError(error)) if error.kind() == ErrorKind::UnexpectedEof => break,
                Err(fault) => return Err(unreadable(&self.path, fault)),
            };
            match self.codec.decode(&packet) {
                Ok(decoded) if decoded.frames() == 0 => {}
                Ok(decoded) => {
                    decoded.copy_to_vec_interleaved(&mut self.samples);
                    let ticks = packet.pts.saturating_add(packet.trim_start).get().saturating_sub(self.origin);
                    let (start, channels) = ((ticks as f64 * self.tick).round() as i64, decoded.num_planes());
                    return Ok(Some(SampleBlock { start, channels, samples: &self.samples }));
                }
                Err(_) if bad_packets < MAX_BAD_PACKETS => bad_packets += 1,
                Err(fault) => return Err(unreadable(&self.path, fault)),
            }
        }
        self.has_ended = true;
        Ok(None)
    }
}
