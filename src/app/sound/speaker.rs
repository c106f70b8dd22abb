//! Playing on the system's sound device.

use std::any::Any;
use std::sync::Arc;
use std::time::{Duration, Instant};

use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};
use cpal::{
    BufferSize, FromSample, SampleFormat, SizedSample, StreamConfig, SupportedBufferSize, SupportedStreamConfig,
};

use super::device::{self, fitting};
use super::health::Health;
use crate::formats::sound::Stereo;

/// The buffer size to ask for, about 20 ms. A device's own choice can be too long for scrubbing.
const PERIOD_SAMPLES: u32 = 1024;

/// An output stream on a sound device. It plays until it is dropped.
pub struct Speaker {
    pub(super) _stream: Box<dyn Any>,
    /// The sample rate, in hertz.
    pub rate: f64,
    pub(super) health: Arc<Health>,
}

impl Speaker {
    /// Starts a stream on the default device, or returns `None` if no device works. This can block.
    ///
    /// `fill` is given a buffer, the time when its first sample will be heard, and the sample rate. It must never wait.
    pub fn open(fill: impl FnMut(&mut [Stereo], Instant, f64) + Send + 'static) -> Option<Self> {
        let (_hush, device) = device::find(HostTrait::default_output_device)?;
        let usual = fitting(device.default_output_config().ok()?, || device.supported_output_configs().ok(), None, 1)?;
        Self::on(&device, usual, Health::new(false), Box::new(fill))
    }

    pub(super) fn on<const N: usize>(
        device: &cpal::Device,
        usual: SupportedStreamConfig,
        health: Health,
        fill: FillCallback<N>,
    ) -> Option<Self> {
        // A beam's signal, which has three channels, is played live. It is asked for every 10 ms, or more often.
        let period = if N == 3 { PERIOD_SAMPLES.min(usual.sample_rate() / 100) } else { PERIOD_SAMPLES };
        let buffer_size = match *usual.buffer_size() {
            SupportedBufferSize::Range { min, max } => BufferSize::Fixed(period.max(min).min(max)),
            SupportedBufferSize::Unknown => BufferSize::Default,
        };
        let start = match usual.sample_format() {
            SampleFormat::F64 => Self::start::<f64, N>,
            SampleFormat::I32 => Self::start::<i32, N>,
            SampleFormat::I24 => Self::start::<cpal::I24, N>,
            SampleFormat::I16 => Self::start::<i16, N>,
            SampleFormat::U16 => Self::start::<u16, N>,
            SampleFormat::U8 => Self::start::<u8, N>,
            _ => Self::start::<f32, N>,
        };
        start(device, StreamConfig { buffer_size, ..usual.config() }, health.into(), fill)
    }

    fn start<S: SizedSample + FromSample<f32>, const N: usize>(
        device: &cpal::Device,
        config: StreamConfig,
        health: Arc<Health>,
        mut fill: FillCallback<N>,
    ) -> Option<Self> {
        let (rate, channels) = (f64::from(config.sample_rate), usize::from(config.channels));
        let (running, failing) = (health.clone(), health.clone());
        let play = move |out: &mut [S], info: &cpal::OutputCallbackInfo| {
            running.note_running();
            // A stream that has been moved to the loudspeakers must not carry a beam's signal there.
            if running.is_lost(Instant::now()) {
                return out.fill(S::EQUILIBRIUM);
            }
            let mut heard = Instant::now() + info.timestamp().playback.duration_since(info.timestamp().callback);
            let mut block = [[0.0; N]; PERIOD_SAMPLES as usize];
            for out in out.chunks_mut(block.len() * channels) {
                let block = &mut block[..out.len() / channels];
                fill(block, heard, rate);
                heard += Duration::from_secs_f64(block.len() as f64 / rate);
                for (out, &levels) in out.chunks_mut(channels).zip(&*block) {
                    let levels = if channels == 1 { [levels[0].midpoint(levels[1]); N] } else { levels };
                    for (out, level) in out.iter_mut().zip(levels.into_iter().chain(std::iter::repeat(0.0))) {
                        // A level of 1.0 would be one step past the largest 24-bit number.
                        *out = S::from_sample(level.clamp(-1.0, 0.999_999));
                    }
                }
            }
        };
        let on_error = move |error: cpal::Error| failing.note_error(error.kind());
        let stream = device.build_output_stream(config, play, on_error, None).ok()?;
        stream.play().ok()?;
        Some(Self { _stream: Box::new(stream), rate, health })
    }

    /// Whether the device has been unplugged, or has failed.
    pub fn is_lost(&self) -> bool {
        self.health.is_lost(Instant::now())
    }
}

/// A function that fills a buffer of `N` channels, given the time when it will be heard and the sample rate.
pub(super) type FillCallback<const N: usize> = Box<dyn FnMut(&mut [[f32; N]], Instant, f64) + Send>;
