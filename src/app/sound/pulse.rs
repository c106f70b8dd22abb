//! Sending a beam's signal through PulseAudio, or through PipeWire's PulseAudio server.
//!
//! This talks to the server directly. Through ALSA's plugin or cpal, the server cannot be told to leave the channels
//! unmixed, or to end the stream when its sink disappears. It would move the stream to the loudspeakers instead.

use std::ffi::CString;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use pollster::block_on;
use pulseaudio::protocol::stream::{BufferAttr, StreamFlags};
use pulseaudio::protocol::{self, PlaybackStreamParams, Prop, Props, SampleFormat, SampleSpec, SinkInfo};
use pulseaudio::{AsPlaybackSource, Client};

use super::Speaker;
use super::device::DeviceRequest;
use super::health::Health;
use super::speaker::FillCallback;
use crate::cel::error::{Error, Result};

/// How much sound is buffered ahead of the device.
const LATENCY_SECONDS: f64 = 0.06;
/// How much the server asks for at a time. A control's change waits for the next request.
const REQUEST_SECONDS: f64 = 0.005;
/// How often the server is asked whether the stream is still there.
const ASK_EVERY: Duration = Duration::from_millis(100);
/// A server that does not greet us in this time is taken to be absent.
const PATIENCE: Duration = Duration::from_secs(5);

/// A connection to a PulseAudio server.
pub struct Server(Client);

fn names(sink: &SinkInfo) -> Vec<String> {
    [&sink.name].into_iter().chain(&sink.description).map(|name| name.to_string_lossy().into()).collect()
}

impl Server {
    /// Connects to the server on this machine, or returns `None` if there is none.
    pub fn connect() -> Option<Self> {
        let variable = |name| std::env::var(name).ok().map(|path| PathBuf::from(path.trim_start_matches("unix:")));
        let folder = || variable("PULSE_RUNTIME_PATH").or_else(|| Some(variable("XDG_RUNTIME_DIR")?.join("pulse")));
        let socket = UnixStream::connect(variable("PULSE_SERVER").or_else(|| Some(folder()?.join("native")))?).ok()?;
        socket.set_read_timeout(Some(PATIENCE)).ok()?;
        let usual = dirs::config_dir().map(|folder| folder.join("pulse/cookie"));
        let cookie =
            usual.into_iter().chain(pulseaudio::cookie_path_from_env()).find_map(|path| std::fs::read(path).ok());
        // PipeWire keeps no cookie, but it still wants one of the right length.
        Client::new_unix(c"Multiplane", socket, cookie.or(Some(vec![0; 256]))).ok().map(Self)
    }

    /// Finds the sink that is wanted. The error lists the names of the sinks that exist.
    pub fn sink(&self, wanted: DeviceRequest) -> Result<SinkInfo, Vec<String>> {
        if wanted.name.is_none() {
            let usual = std::env::var("PULSE_SINK").ok().and_then(|name| CString::new(name).ok());
            return block_on(self.0.sink_info_by_name(usual.unwrap_or(protocol::DEFAULT_SINK.into())))
                .map_err(|_| Vec::new());
        }
        let sinks = block_on(self.0.list_sinks()).unwrap_or_default();
        let found = sinks.iter().find(|sink| wanted.is_one_of(&names(sink))).cloned();
        found.ok_or_else(|| sinks.iter().map(|sink| names(sink).swap_remove(0)).collect())
    }

    /// Starts a stream. X, Y and brightness go to the sink's first three channels, whatever those are called.
    pub fn play(self, sink: &SinkInfo, wanted: DeviceRequest, mut fill: FillCallback<3>) -> Result<Speaker> {
        let (name, channels) = (sink.name.to_string_lossy(), sink.channel_map.num_channels());
        if u16::from(channels) < wanted.channels {
            return Err(DeviceRequest { rate: None, ..wanted }.too_few_channels(&name));
        }
        let sample_rate = wanted.rate.unwrap_or(sink.sample_spec.sample_rate);
        let (rate, frame_bytes) = (f64::from(sample_rate), size_of::<f32>() * usize::from(channels));
        let write = move |bytes: &mut [u8]| {
            let mut block = [[0.0; 3]; 256];
            for bytes in bytes.chunks_mut(block.len() * frame_bytes) {
                let block = &mut block[..bytes.len() / frame_bytes];
                fill(block, Instant::now(), rate);
                for (frame, levels) in bytes.chunks_mut(frame_bytes).zip(&*block) {
                    let levels = levels.iter().chain(std::iter::repeat(&0.0));
                    frame
                        .as_chunks_mut()
                        .0
                        .iter_mut()
                        .zip(levels)
                        .for_each(|(out, level)| *out = f32::to_le_bytes(*level));
                }
            }
            bytes.len()
        };
        let mut props = Props::new();
        props.set(Prop::MediaName, c"XY signal");
        let [target_length, minimum_request_length] =
            [LATENCY_SECONDS, REQUEST_SECONDS].map(|seconds| (seconds * rate) as u32 * frame_bytes as u32);
        let params = PlaybackStreamParams {
            sample_spec: SampleSpec { format: SampleFormat::Float32Le, channels, sample_rate },
            channel_map: sink.channel_map,
            sink_index: Some(sink.index),
            buffer_attr: BufferAttr { target_length, minimum_request_length, ..Default::default() },
            props,
            flags: StreamFlags { no_move: true, no_remix_channels: true, adjust_latency: true, ..Default::default() },
            ..Default::default()
        };
        let stream = block_on(self.0.create_playback_stream(params, write.as_playback_source()));
        let stream =
            stream.map_err(|error| Error::Device(format!("the sound device \"{name}\" cannot be started: {error}")))?;
        let (stream, health) = (Arc::new(stream), Arc::new(Health::new(true)));
        let (watched, verdict) = (Arc::downgrade(&stream), health.clone());
        std::thread::spawn(move || {
            while watched.upgrade().is_some_and(|stream| block_on(stream.timing_info()).is_ok()) {
                std::thread::sleep(ASK_EVERY);
            }
            verdict.note_gone();
        });
        Ok(Speaker { _stream: Box::new(stream), rate, health })
    }
}
