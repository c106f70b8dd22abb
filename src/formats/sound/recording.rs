//! Measuring and checking a sound file before it is played.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use super::sample_window::{deflection, not_a_number};
use crate::cel::error::{Error, Report, Result};
use crate::formats::file;
use crate::formats::sound::decoder::{Decoder, DecoderSource};
use crate::formats::sound::pcm::Pcm;

/// How far the length in a compressed file's header may be out because of its encoder's padding.
const SLACK_SAMPLES: i64 = 4608;

/// A description of a sound file: its rate, its channels and its true length.
#[derive(Clone, Debug)]
pub struct Recording {
    pub path: Arc<Path>,
    /// The sample rate, in hertz.
    pub rate: f64,
    pub channels: usize,
    /// The number of samples of one channel that are really in the file.
    pub samples: i64,
    /// The aspect ratio (width / height) of the frame that the signal shows, if Multiplane wrote the file.
    pub shape: Option<f64>,
    pub warning: Option<Report>,
}

/// Reads to the end of the file, or to the first error, and returns the position there in samples.
fn end(decoder: &mut Decoder) -> i64 {
    let mut end = 0;
    while let Ok(Some(stretch)) = decoder.read() {
        end = stretch.start.saturating_add((stretch.samples.len() / stretch.channels.max(1)) as i64);
    }
    end
}

/// Whether the file states its length. Otherwise the decoder only estimates it from the file's size.
fn is_counted(path: &Path) -> bool {
    let mut opening = Vec::new();
    match file::extension(path).as_str() {
        "mp3" => {
            let is_read = File::open(path).and_then(|file| file.take(1 << 20).read_to_end(&mut opening)).is_ok();
            is_read && opening.windows(4).any(|tag| tag == b"Xing" || tag == b"Info" || tag == b"VBRI")
        }
        kind => kind != "aac",
    }
}

impl Recording {
    pub fn open(path: &Arc<Path>) -> Result<Self> {
        let (channels, mut decoder) = (super::channels(path)?, Decoder::open(path)?);
        let (rate, shape) = (decoder.rate, decoder.shape);
        let (promised, samples, slack) = match &decoder.source {
            DecoderSource::Plain(Pcm { header, count, .. }, _) => {
                (header.bytes.map(|bytes| (bytes / u32::from(header.stride)).into()), *count, 0)
            }
            DecoderSource::Packed(packets) => {
                let promised = packets.promised;
                let mut found =
                    promised.and_then(|promised| decoder.seek(promised).ok()).map_or(0, |()| end(&mut decoder));
                if found == 0 {
                    decoder = Decoder::open(path)?;
                    found = end(&mut decoder);
                }
                (promised.filter(|_| is_counted(path)), found, SLACK_SAMPLES)
            }
        };
        let is_chained = matches!(&decoder.source, DecoderSource::Packed(packets) if packets.is_chained);
        let warning = promised.filter(|promised| samples < promised.saturating_sub(slack)).map(|promised| {
            let [found, promised] = [samples, promised].map(|count| count as f64 / rate);
            Report::new(
                path,
                None,
                format!("it is cut off after {found:.2} s of {promised:.2} s, and plays what it has"),
            )
        });
        let warning =
            warning.or(is_chained.then(|| Report::new(path, None, "only the first of its streams is played")));
        if samples <= 0 {
            return Err(Error::input(path, "there is no sound in this file"));
        }
        Ok(Self { path: path.clone(), rate, channels, samples, shape, warning })
    }

    /// Decodes the whole file to look for damage and for samples that are not finite.
    pub fn check(&self) -> Result<()> {
        let mut decoder = Decoder::open(&self.path)?;
        while let Some(stretch) =
            decoder.read().or_else(|fault| if self.warning.is_some() { Ok(None) } else { Err(fault) })?
        {
            if let Some(index) =
                stretch.samples.chunks(stretch.channels.max(1)).position(|all| !deflection(all).is_finite())
            {
                return Err(not_a_number(&self.path, stretch.start + index as i64, self.rate));
            }
        }
        Ok(())
    }
}
