//! Capturing live samples from a sound device or from standard input.

use std::io::{BufRead, Read};
use std::path::Path;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};
use cpal::{FromSample, SampleFormat, SizedSample, StreamConfig};

use super::device::{self, fitting};
use super::health::Health;
use crate::animate::signal::{LiveInput, LiveSignal};
use crate::cel::error::Report;
use crate::cel::limits;
use crate::formats::sound::Wiring;
use crate::formats::wav::{self, PcmFormat};

/// The sound input to capture. The rate and channels default to the device's own, or to 48000 and 2 for standard input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CaptureOptions {
    /// The sample format of standard input, if that is to be read instead of the device.
    pub raw: Option<PcmFormat>,
    pub rate: Option<u32>,
    pub channels: Option<u16>,
}

impl LiveInput for CaptureOptions {
    fn name(&self) -> &'static Path {
        Path::new(if self.raw.is_some() { "standard input" } else { "sound input" })
    }

    fn start(&self) -> Arc<LiveSignal> {
        let (live, options) = (Arc::<LiveSignal>::default(), *self);
        let capture = AudioCapture { live: Arc::downgrade(&live), options };
        std::thread::spawn(move || match options.raw {
            Some(raw) => {
                capture.read(std::io::stdin().lock(), raw).unwrap_or_else(|| capture.set_warning("it has ended"))
            }
            None => {
                // Keep trying a device that is lost or not there yet. A repeated warning is passed on only once.
                while capture.live.strong_count() > 0 {
                    capture
                        .listen()
                        .unwrap_or_else(|| capture.set_warning("there is no sound device to listen to, at that rate"));
                    std::thread::sleep(LiveSignal::STALE);
                }
            }
        });
        live
    }
}

#[derive(Clone)]
struct AudioCapture {
    live: Weak<LiveSignal>,
    options: CaptureOptions,
}

impl AudioCapture {
    fn set_warning(&self, cause: &str) {
        self.live
            .upgrade()
            .into_iter()
            .for_each(|live| live.samples().warning = Some(Report::new(self.options.name(), None, cause)));
    }

    /// Appends interleaved samples to the live signal. Returns `None` once that signal has been dropped.
    fn push_samples(&self, levels: &[f32], rate: u32, channels: u16) -> Option<()> {
        if !levels.iter().all(|level| level.is_finite()) {
            self.set_warning("some samples are not numbers, and are left dark");
        }
        let live = self.live.upgrade()?;
        let mut heard = live.samples();
        (heard.rate, heard.is_mono, heard.at) = (rate.into(), channels == 1, Some(Instant::now()));
        // A block whose colours are silent is dark, or nearly so, under any wiring.
        let wiring = Wiring::of(levels, channels.into());
        heard.is_coloured = wiring.map_or(heard.is_coloured, |wiring| wiring != Wiring::Scope);
        let wiring =
            wiring.unwrap_or(if heard.is_coloured { Wiring::Laser { is_inverted: false } } else { Wiring::Scope });
        let samples = levels.chunks_exact(channels.into()).map(|all| wiring.beam(all));
        heard.samples.extend(samples.map(|sample| if sample.at.is_finite() { sample } else { Default::default() }));
        let spent = heard.samples.len().saturating_sub(limits::FRAME_SAMPLES);
        heard.samples.drain(..spent);
        Some(())
    }

    /// Captures samples from `source`, no faster than their rate so that a file can be piped in. A WAV header overrides
    /// the command line's options.
    fn read(&self, mut source: impl BufRead, mut raw: PcmFormat) -> Option<()> {
        let (mut rate, mut channels) = (self.options.rate.unwrap_or(48_000), self.options.channels.unwrap_or(2));
        if source.fill_buf().ok()?.starts_with(b"RIFF") {
            let header = wav::WavHeader::read(&mut source).filter(|header| limits::SAMPLE_RATES.contains(&header.rate));
            let Some((header, own)) = header.and_then(|header| Some((header, header.raw()?))) else {
                self.set_warning("its WAV header cannot be read");
                return Some(());
            };
            raw = own;
            (rate, channels) = (header.rate, header.channels);
        }
        let (count, mut due, mut bytes, mut levels) = (rate.div_ceil(200), Instant::now(), Vec::new(), Vec::new());
        let wanted = u64::from(count) * u64::from(channels) * raw.bytes as u64;
        loop {
            bytes.clear();
            source.by_ref().take(wanted).read_to_end(&mut bytes).ok().filter(|&count| count > 0)?;
            raw.decode(&bytes, &mut levels);
            self.push_samples(&levels, rate, channels)?;
            // Read 0.2% fast, so that a source with a clock of its own never builds up a delay.
            due = due.max(Instant::now().checked_sub(LiveSignal::STALE).unwrap_or(due))
                + Duration::from_secs_f64(0.998 * f64::from(count) / f64::from(rate));
            std::thread::sleep(due.saturating_duration_since(Instant::now()));
        }
    }

    /// Captures from the default input device until the live signal is dropped or the device is lost.
    fn listen(&self) -> Option<()> {
        let (_hush, device) = device::find(HostTrait::default_input_device)?;
        let usual = device.default_input_config().ok()?;
        let channels = self.options.channels.unwrap_or(usual.channels().min(2));
        let config = fitting(usual, || device.supported_input_configs().ok(), self.options.rate, channels)?;
        let open = match config.sample_format() {
            SampleFormat::I32 => Self::open::<i32>,
            SampleFormat::I24 => Self::open::<cpal::I24>,
            SampleFormat::I16 => Self::open::<i16>,
            SampleFormat::U8 => Self::open::<u8>,
            _ => Self::open::<f32>,
        };
        let health = Arc::new(Health::new(false));
        let stream = open(self.clone(), &device, config.config(), channels, health.clone())?;
        stream.play().ok()?;
        while self.live.strong_count() > 0 && !health.is_lost(Instant::now()) {
            std::thread::sleep(LiveSignal::STALE);
        }
        Some(())
    }

    fn open<S: SizedSample>(
        self,
        device: &cpal::Device,
        config: StreamConfig,
        channels: u16,
        health: Arc<Health>,
    ) -> Option<cpal::Stream>
    where
        f32: FromSample<S>,
    {
        let (rate, stride, mut levels) = (config.sample_rate, config.channels.into(), Vec::new());
        let running = health.clone();
        let take = move |samples: &[S], _: &cpal::InputCallbackInfo| {
            running.note_running();
            levels.clear();
            let wanted = samples.chunks_exact(stride).flat_map(|all| &all[..channels.into()]);
            levels.extend(wanted.map(|sample| sample.to_sample::<f32>()));
            self.push_samples(&levels, rate, channels);
        };
        device.build_input_stream(config, take, move |error| health.note_error(error.kind()), None).ok()
    }
}
