//! Reading video through a pipe from ffmpeg.
//!
//! The time of every frame is listed once, without decoding any. To reach a frame, ffmpeg starts at an earlier key frame
//! and passes on only the frames from that time on. Seeking by time alone would miss by a frame or more in some files.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use super::fault::{Fault, Warnings};
use super::survey::area;
use super::{ImageHeader, OpenedImage, PictureReader};
use crate::cel::limits::VIDEO_FRAMES;
use crate::cel::painting::{Raster, Samples};
use crate::formats::media::{self, MediaPipe, Probed};

/// A frame that is more than this many ahead is reached by seeking, and not by reading on.
const MAX_FRAMES_SKIPPED: usize = 48;
/// Frames are asked for a little out of order, so this many of those that were passed over are kept, within these bytes.
const FRAMES_KEPT: usize = 8;
const BYTES_KEPT: usize = 128 << 20;
/// The first video stream that is not a cover picture.
const STREAM: &str = "V:0";

struct VideoReader {
    path: PathBuf,
    size: [u32; 2],
    /// The time of each frame in ticks, and whether it is a key frame. It is empty if the file does not give times.
    frames: Vec<(i64, bool)>,
    tick_seconds: f64,
    /// ffmpeg's options for the input, and those for its `scale` filter.
    decoder: &'static [&'static str],
    matrix: &'static str,
    /// The running decoder, and the index of the frame that it gives next.
    pipe: Option<(MediaPipe, usize)>,
    passed: VecDeque<(usize, Vec<[u8; 4]>)>,
}

/// The time in ticks of each packet that is shown, if it has one, and whether it is a key frame.
fn packets(path: &Path) -> Result<Vec<(Option<i64>, bool)>, Fault> {
    let listing = media::probe(path.as_os_str(), STREAM, "packet=pts,flags", "csv=p=0").map_err(Fault::new)?;
    let fields = listing.lines().filter_map(|line| line.split_once(',')).filter(|(_, flags)| !flags.contains('D'));
    Ok(fields.map(|(time, flags)| (time.parse().ok(), flags.starts_with('K'))).collect())
}

/// How long each frame is shown. Times that are rounded, as Matroska's are to a millisecond, are made even again.
fn delays(frames: &[(i64, bool)], count: usize, tick_seconds: f64, rate: f64) -> Vec<f64> {
    let since = |index: usize| frames[index].0.saturating_sub(frames[0].0) as f64 * tick_seconds;
    if (0..frames.len()).all(|index| (since(index) * rate - index as f64).abs() < 0.25) {
        return vec![rate.recip(); count];
    }
    let mut delays = Vec::from_iter((1..count).map(|index| (since(index) - since(index - 1)).max(1e-6)));
    delays.push(delays.last().copied().unwrap_or(rate.recip()));
    delays
}

pub fn open(path: &Path) -> Result<OpenedImage, Fault> {
    let no_pictures = || Fault::new("there are no pictures in this video");
    let stream = Probed::stream(path.as_os_str(), STREAM).map_err(Fault::new)?.ok_or_else(no_pictures)?;
    let packets = Some(packets(path)?).filter(|packets| !packets.is_empty()).ok_or_else(no_pictures)?;
    if packets.len() > VIDEO_FRAMES {
        return Err(Fault::new(format!("the video has more than the limit of {VIDEO_FRAMES} frames")));
    }
    let frames: Option<Vec<_>> = packets.iter().map(|&(time, is_key)| Some((time?, is_key))).collect();
    let mut frames = frames.unwrap_or_default();
    frames.sort_unstable();
    let [width, height] = ["width", "height"].map(|side| stream.number(side).unwrap_or(0.0) as u32);
    let (is_turned, aspect) = (
        stream.number("rotation").is_some_and(|degrees| degrees.abs() % 180.0 == 90.0),
        stream.number("sample_aspect_ratio"),
    );
    let (size, aspect) = if is_turned { ([height, width], aspect.map(f64::recip)) } else { ([width, height], aspect) };
    let tick_seconds = stream.number("time_base").unwrap_or(1.0);
    let rate = stream.number("avg_frame_rate").or(stream.number("r_frame_rate")).unwrap_or(25.0);
    let header = ImageHeader {
        pixel_aspect: aspect.unwrap_or(1.0).clamp(0.125, 8.0),
        delays_seconds: if packets.len() > 1 { delays(&frames, packets.len(), tick_seconds, rate) } else { Vec::new() },
        has_sound: Probed::stream(path.as_os_str(), "a:0").map_err(Fault::new)?.is_some(),
        ..ImageHeader::still(size)
    };
    // ffmpeg's own decoders of WebM leave out its alpha.
    let decoder: &[_] = match (stream.text("codec_name"), stream.text("tag:alpha_mode")) {
        (Some("vp9"), Some("1")) => &["-c:v", "libvpx-vp9"],
        (Some("vp8"), Some("1")) => &["-c:v", "libvpx"],
        _ => &[],
    };
    // Players take high-definition video that does not name its colours to be BT.709.
    let is_unnamed_hd = stream.text("color_space").is_none_or(|name| name == "unknown") && width.min(height) >= 720;
    let matrix = if is_unnamed_hd { "bt709" } else { "auto" };
    let reader = VideoReader {
        path: path.into(),
        size,
        frames,
        tick_seconds,
        decoder,
        matrix,
        pipe: None,
        passed: VecDeque::new(),
    };
    Ok((header, Box::new(reader)))
}

impl VideoReader {
    /// Starts a decoder whose first frame is the one at `index`.
    fn start(&self, index: usize) -> Result<MediaPipe, Fault> {
        let mut input = Vec::from_iter(["-copyts"].iter().chain(self.decoder).map(|word| word.to_string()));
        // Some containers land after the key frame that is asked for, so the one before it is asked for.
        let mut keys = self.frames.iter().take(index + 1).skip(1).rev().filter(|(_, is_key)| *is_key);
        if let Some((time, _)) = keys.nth(1) {
            let seconds = format!("{:.6}", *time as f64 * self.tick_seconds);
            input.extend(["-noaccurate_seek", "-seek_timestamp", "1", "-ss", &seconds].map(String::from));
        }
        let wanted = self.frames.get(index).map_or(format!("gte(n,{index})"), |(time, _)| format!("gte(pts,{time})"));
        let [width, height] = self.size;
        // Each frame is given a second of its own, so that none is dropped or repeated to keep a rate.
        let filters = format!(
            "select='{wanted}',setpts=N/TB,scale={width}:{height}:in_color_matrix={}:flags=bicubic+accurate_rnd+full_chroma_int",
            self.matrix
        );
        let output = ["-map", &format!("0:{STREAM}"), "-vf", &filters, "-r", "1", "-pix_fmt", "rgba", "-f", "rawvideo"];
        MediaPipe::start(self.path.as_os_str(), &input, &output).map_err(Fault::new)
    }

    fn decode(&mut self, index: usize) -> Result<Vec<[u8; 4]>, Fault> {
        let running = self.pipe.take().filter(|(_, next)| (*next..=next + MAX_FRAMES_SKIPPED).contains(&index));
        let earliest = index.saturating_sub(FRAMES_KEPT - 1);
        let (mut pipe, first) = running.map_or_else(|| self.start(earliest).map(|pipe| (pipe, earliest)), Ok)?;
        let count = area(self.size)?;
        let mut read = |frame: usize| {
            let mut pixels = vec![[0; 4]; count];
            let is_whole = pipe.fill(pixels.as_flattened_mut()).map_err(Fault::new)? == 4 * count;
            is_whole
                .then_some(pixels)
                .ok_or_else(|| Fault::new(format!("the video is damaged or cut short at frame {frame}")))
        };
        for frame in first..index {
            self.passed.push_front((frame, read(frame)?));
            self.passed.truncate(FRAMES_KEPT.min(BYTES_KEPT / (4 * count)));
        }
        let pixels = read(index)?;
        self.pipe = Some((pipe, index + 1));
        Ok(pixels)
    }
}

impl PictureReader for VideoReader {
    fn picture(&mut self, index: usize, _: &mut Warnings) -> Result<Raster, Fault> {
        let kept = self.passed.iter().position(|(own, _)| *own == index).and_then(|place| self.passed.remove(place));
        let pixels = kept.map_or_else(|| self.decode(index), |(_, pixels)| Ok(pixels))?;
        Ok(Raster { size: self.size, samples: Samples::Bytes(pixels) })
    }
}
