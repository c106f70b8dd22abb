//! Decoding a sound file a packet at a time.

use std::fs::File;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use symphonia::core::codecs::audio::AudioDecoder;
use symphonia::core::errors::{Error as Fault, SeekErrorKind};
use symphonia::core::formats::probe::Hint;
use symphonia::core::formats::well_known::FORMAT_ID_ISOMP4;
use symphonia::core::formats::{FormatReader, SeekMode, SeekTo, TrackType};
use symphonia::core::io::MediaSourceStream;
use symphonia::core::units::Timestamp;

use super::edit_list;
use super::pcm::Pcm;
use crate::cel::error::{Error, Result, plain};
use crate::cel::limits;
use crate::formats::wav::PcmFormat;

const KNOWN: &str = "use WAV, AIFF, FLAC, MP3, Ogg Vorbis, AAC or M4A";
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

/// An open sound file that can be read in blocks from any position.
pub struct Decoder {
    pub(super) path: PathBuf,
    /// The sample rate, in hertz.
    pub rate: f64,
    /// The aspect ratio (width / height) of the frame that the signal shows, if Multiplane wrote the file.
    pub(super) shape: Option<f64>,
    pub(super) source: DecoderSource,
    levels: Vec<f32>,
}

/// The reader behind a [`Decoder`]: [`Pcm`] for an irregular WAV file, and symphonia for everything else.
pub(super) enum DecoderSource {
    Plain(Pcm, PcmFormat),
    Packed(Packets),
}

/// A sound file that is being read by symphonia.
pub(super) struct Packets {
    path: PathBuf,
    /// Whether reading stopped because another stream begins in the same file.
    pub is_chained: bool,
    format: Box<dyn FormatReader>,
    codec: Box<dyn AudioDecoder>,
    track: u32,
    rate: f64,
    /// The length that the header gives, in samples of one channel.
    pub promised: Option<i64>,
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
        Fault::Unsupported(_) => format!("this is not a kind of sound that can be read; {KNOWN}"),
        fault => format!("the sound cannot be read: {fault}"),
    };
    Error::input(path, cause)
}

impl Decoder {
    pub fn open(path: &Path) -> Result<Self> {
        let pcm = Pcm::open(path);
        let shape = pcm.as_ref().and_then(|pcm| pcm.header.shape);
        let (rate, source) = match pcm.map(|pcm| (pcm.header.raw(), pcm)) {
            Some((None, _)) => {
                return Err(Error::input(path, "the channels, bits and block size in its WAV header do not agree"));
            }
            Some((Some(raw), pcm)) if !pcm.is_regular() || !limits::SAMPLE_RATES.contains(&pcm.header.rate) => {
                (f64::from(pcm.header.rate), DecoderSource::Plain(pcm, raw))
            }
            _ => Packets::open(path).map(|packets| (packets.rate, DecoderSource::Packed(packets)))?,
        };
        if !limits::SAMPLE_RATES.contains(&(rate as u32)) {
            let (least, most) = limits::SAMPLE_RATES.into_inner();
            return Err(Error::input(
                path,
                format!("its header gives {rate} samples a second; the limits are {least} and {most}"),
            ));
        }
        Ok(Self { path: path.into(), rate, shape, source, levels: Vec::new() })
    }

    /// Goes to `sample`, or to somewhere before it.
    pub fn seek(&mut self, sample: i64) -> Result<()> {
        match &mut self.source {
            DecoderSource::Plain(pcm, _) => pcm.seek(sample).map_err(|error| unreadable(&self.path, error.into())),
            DecoderSource::Packed(packets) => packets.seek(sample),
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
        }
    }
}

impl Packets {
    fn open(path: &Path) -> Result<Self> {
        let failed = |fault| unreadable(path, fault);
        let file = File::open(path).map_err(|error| failed(error.into()))?;
        let source = MediaSourceStream::new(Box::new(file), Default::default());
        let format =
            symphonia::default::get_probe().probe(&Hint::new(), source, Default::default(), Default::default());
        let format = format.map_err(failed)?;
        let unknown = || failed(Fault::Unsupported("no track"));
        let track = format.first_track(TrackType::Audio).ok_or_else(unknown)?;
        let settings = track.codec_params.as_ref().and_then(|settings| settings.audio()).ok_or_else(unknown)?;
        let codec =
            symphonia::default::get_codecs().make_audio_decoder(settings, &Default::default()).map_err(failed)?;
        let rate = f64::from(codec.codec_params().sample_rate.filter(|&rate| rate > 0).ok_or_else(unknown)?);
        let tick = track.time_base.map_or(1.0, |base| f64::from(base) * rate);
        let is_mp4 = format.format_info().format == FORMAT_ID_ISOMP4;
        let place = format.tracks().iter().position(|other| other.id == track.id).filter(|_| is_mp4);
        let origin = place.and_then(|place| edit_list::first_heard(path, place)).unwrap_or(0);
        Ok(Self {
            path: path.into(),
            track: track.id,
            promised: track.num_frames.and_then(|count| count.try_into().ok()),
            format,
            codec,
            rate,
            tick,
            origin,
            samples: Vec::new(),
            has_ended: false,
            is_chained: false,
        })
    }

    fn seek(&mut self, sample: i64) -> Result<()> {
        let ticks = ((sample as f64 - RUN_UP_SECONDS * self.rate) / self.tick) as i64;
        let to = SeekTo::Timestamp { ts: Timestamp::new(ticks.saturating_add(self.origin)), track_id: self.track };
        // Reopen the file to go to its start, or after its end, from which not every reader can seek back.
        if ticks <= 0 || self.has_ended {
            *self = Self::open(&self.path)?;
        }
        if ticks > 0 {
            match self.format.seek(SeekMode::Accurate, to) {
                Ok(_) => self.codec.reset(),
                Err(Fault::SeekError(SeekErrorKind::OutOfRange)) => self.has_ended = true,
                Err(_) => *self = Self::open(&self.path)?,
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
                Ok(None) => break,
                Err(Fault::ResetRequired) => {
                    self.is_chained = true;
                    break;
                }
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
