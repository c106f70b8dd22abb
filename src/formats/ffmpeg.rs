//! Writing video through a pipe to ffmpeg.
//!
//! ffmpeg never sees the output's name. On Linux it is handed the nameless file that will take that name, so that not
//! even `kill -9` leaves anything behind. On other systems it writes a temporary file that is then copied. It does the
//! same when the output is a pipe, in which it could not seek.

use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use super::file::{Pending, unwritable};
use super::movie::PictureResult;
use super::{Movie, leftovers};
use crate::cel::error::{Error, Result, plain};

/// Every video's sound is resampled to this rate, which is also Opus's native rate.
const SAMPLE_RATE: f64 = 48_000.0;
/// How often to check whether a stop was requested or ffmpeg has exited.
const LOOK_EVERY: Duration = Duration::from_millis(5);
/// How many lines of ffmpeg's error output are kept for a message.
const LINES_KEPT: usize = 3;
/// Before version 7, ffmpeg can print these errors and still exit with success.
const FATAL: [&str; 3] = ["Error writing trailer", "Error closing file", "No space left"];

/// A video codec, which also decides the container and the sound codec.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Codec {
    H264,
    Vp9,
    ProRes,
}

impl Codec {
    /// The names of ffmpeg's encoders for the picture and for the sound.
    fn encoders(self) -> [&'static str; 2] {
        match self {
            Self::H264 => ["libx264", "aac"],
            Self::Vp9 => ["libvpx-vp9", "libopus"],
            Self::ProRes => ["prores_ks", "pcm_s24le"],
        }
    }

    /// The pixel format, and the encoder's and the container's options.
    fn settings(self, movie: &Movie) -> (&'static str, &'static str) {
        const VP9: &str = "-crf 22 -b:v 0 -cpu-used 4 -row-mt 1 -b:a 160k -f webm";
        match (self, movie.has_alpha) {
            (Self::H264, _) => ("yuv420p", "-crf 16 -preset fast -b:a 192k -movflags +faststart -f mp4"),
            (Self::Vp9, false) => ("yuv420p", VP9),
            (Self::Vp9, true) => ("yuva420p", VP9),
            // In 4:2:2, an odd width gets a green edge.
            (Self::ProRes, false) if movie.size[0] % 2 == 1 => ("yuv444p10le", "-profile:v 4444 -vendor apl0 -f mov"),
            (Self::ProRes, false) => ("yuv422p10le", "-profile:v hq -vendor apl0 -f mov"),
            (Self::ProRes, true) => ("yuva444p10le", "-profile:v 4444 -alpha_bits 8 -vendor apl0 -f mov"),
        }
    }

    /// The size at which pictures of `size` are stored. Players expect H.264 to have an even width and height.
    pub fn stored_size(self, size: [u32; 2]) -> [u32; 2] {
        if self == Self::H264 { size.map(|side| side.next_multiple_of(2)) } else { size }
    }
}

/// A video that is to be written.
pub struct Video<'a> {
    pub path: &'a Path,
    pub codec: Codec,
    pub movie: Movie,
    pub sound: Option<VideoSound<'a>>,
}

/// The sound for a video.
#[derive(Clone, Copy)]
pub struct VideoSound<'a> {
    pub file: &'a Path,
    /// The time in the sound file at which the video's first frame falls.
    pub from_seconds: f64,
    pub channels: usize,
}

impl Video<'_> {
    /// Refuses an ffmpeg that is missing or lacks an encoder.
    pub fn check(&self) -> Result<()> {
        let listing = Command::new("ffmpeg").args(["-hide_banner", "-encoders"]).output();
        let listing = listing.map_err(|error| self.unstartable(&error))?;
        if !listing.status.success() {
            return Err(self.failure(listing.status, &error_lines(&listing.stderr[..])));
        }
        let listed = String::from_utf8_lossy(&listing.stdout);
        let is_listed = |name: &&str| listed.lines().any(|line| line.split_whitespace().nth(1) == Some(name));
        let mut needed = self.codec.encoders().into_iter().take(1 + usize::from(self.sound.is_some()));
        needed.find(|name| !is_listed(name)).map_or(Ok(()), |name| {
            let cause = format!("this ffmpeg has no {name} encoder; install a fuller build, or choose another format");
            Err(Error::output(self.path, cause))
        })
    }

    /// Encodes `pictures`. If one of them is an error, or `stop` is set, nothing is written.
    pub fn write(&self, pictures: impl Iterator<Item = PictureResult> + Send, stop: &AtomicBool) -> Result<()> {
        let failed = |error| unwritable(self.path, &error);
        let pending = Pending::open(self.path).map_err(failed)?;
        let is_direct = cfg!(target_os = "linux") && matches!(pending, Pending::Plain(_));
        let spool = (!is_direct).then(spool).transpose().map_err(failed)?;
        let mut command = self.command();
        match &spool {
            Some(spool) => command.arg(url(spool.path())).stdout(Stdio::null()),
            None => command.arg("file:/proc/self/fd/1").stdout(pending.file().try_clone().map_err(failed)?),
        };
        let child = command.stdin(Stdio::piped()).stderr(Stdio::piped()).spawn();
        self.feed(child.map_err(|error| self.unstartable(&error))?, pictures, stop)?;
        if let Some(mut spool) = spool {
            io::copy(&mut spool, &mut pending.file()).map_err(failed)?;
        }
        pending.commit().map_err(failed)
    }

    fn feed(
        &self,
        mut child: Child,
        mut pictures: impl Iterator<Item = PictureResult> + Send,
        stop: &AtomicBool,
    ) -> Result<()> {
        let (input, errors, is_cut_short) = (child.stdin.take(), child.stderr.take(), &AtomicBool::new(false));
        std::thread::scope(|threads| {
            let said = threads.spawn(|| errors.map(error_lines).unwrap_or_default());
            let fed = threads.spawn(move || {
                let mut input = input.ok_or(io::ErrorKind::BrokenPipe)?;
                pictures.try_for_each(|picture| {
                    let picture = picture.inspect_err(|_| is_cut_short.store(true, Ordering::Relaxed))?;
                    input.write_all(picture.as_flattened())
                })
            });
            let status = loop {
                if stop.load(Ordering::Relaxed) || is_cut_short.load(Ordering::Relaxed) {
                    // This fails harmlessly if ffmpeg has already exited.
                    let _ = child.kill();
                }
                match child.try_wait().transpose() {
                    Some(status) => break status.map_err(|error| self.unstartable(&error))?,
                    None => std::thread::sleep(LOOK_EVERY),
                }
            };
            let (is_fed, said) = (fed.join().is_ok_and(|fed| fed.is_ok()), said.join().unwrap_or_default());
            let is_whole = status.success() && is_fed && !said.iter().any(|line| is_fatal(line));
            if is_whole { Ok(()) } else { Err(self.failure(status, &said)) }
        })
    }

    /// The ffmpeg command with every argument but the output file.
    fn command(&self) -> Command {
        let Movie { size: [width, height], has_alpha, .. } = self.movie;
        let ([frames, seconds], [picture_encoder, sound_encoder]) = (self.movie.rate(1 << 20), self.codec.encoders());
        let (pixels, settings) = self.codec.settings(&self.movie);
        let mut command = Command::new("ffmpeg");
        let words = |text: &str| text.split(' ').map(String::from).collect::<Vec<_>>();
        command.args(words("-hide_banner -nostdin -loglevel error -y -f rawvideo -pixel_format"));
        command.arg(if has_alpha { "rgba" } else { "rgb0" });
        command.args(words(&format!("-video_size {width}x{height} -framerate {frames}/{seconds} -i pipe:0")));
        if let Some(video_sound) = self.sound {
            command.arg("-i").arg(url(video_sound.file)).args([
                "-af",
                &self.sound_filters(video_sound),
                "-c:a",
                sound_encoder,
            ]);
            command.args(words("-map 0:v -map 1:a:0 -map_metadata -1 -map_chapters -1"));
        }
        let [across, down] = self.codec.stored_size(self.movie.size);
        let padding = match [across - width, down - height] {
            [0, 0] => String::new(),
            [right, bottom] => {
                format!("format=gbrp,pad={across}:{down},fillborders=right={right}:bottom={bottom}:mode=smear,")
            }
        };
        // Left to itself, ffmpeg converts with BT.601, which players then read as BT.709.
        let filters = format!(
            "{padding}scale=out_color_matrix=bt709:out_range=tv:flags=bicubic+accurate_rnd+full_chroma_inp,\
             format={pixels},setsar=1,setparams=range=tv:color_primaries=bt709:color_trc=bt709:colorspace=bt709"
        );
        command.args(["-vf", &filters, "-c:v", picture_encoder]);
        command.args(words("-color_range tv -colorspace bt709 -color_primaries bt709 -color_trc bt709"));
        command.args(words(settings));
        command
    }

    /// The filters that trim and pad the sound to the length of the picture, exactly to the sample.
    fn sound_filters(&self, VideoSound { from_seconds, channels, .. }: VideoSound) -> String {
        // Given a choice of layouts, ffmpeg 5 fails on surround sound.
        let layout = if channels == 1 { "mono" } else { "stereo" };
        // In a file of exactly three channels, the third is a beam's brightness and must not be heard.
        let heard = if channels == 3 { "pan=stereo|c0=c0|c1=c1," } else { "" };
        let samples = |seconds: f64| (seconds * SAMPLE_RATE).round() as u64;
        let length = samples(f64::from(self.movie.frames) / self.movie.fps);
        let (skipped, delay) = (samples(from_seconds), samples(-from_seconds).min(length));
        format!(
            "{heard}aresample={SAMPLE_RATE},aformat=channel_layouts={layout},asetpts=N/SR/TB,\
             atrim=start_sample={skipped},adelay={delay}S:all=1,apad,asetpts=N/SR/TB,atrim=end_sample={length}"
        )
    }

    fn unstartable(&self, error: &io::Error) -> Error {
        let cause = match error.kind() {
            io::ErrorKind::NotFound => "this format needs ffmpeg, which is not on the PATH. Install it (on Debian or \
                Ubuntu, `sudo apt install ffmpeg`), or write .gif, .apng or a sequence"
                .into(),
            _ => format!("cannot run ffmpeg: {}", plain(error)),
        };
        Error::output(self.path, cause)
    }

    fn failure(&self, status: ExitStatus, said: &[String]) -> Error {
        if said.iter().any(|line| line.contains("No space left")) {
            return Error::output(self.path, "cannot write: no space left on device");
        }
        let cause = if said.is_empty() { format!("it ended early, with {status}") } else { said.join("; ") };
        Error::output(self.path, format!("ffmpeg failed: {cause}"))
    }
}

/// A file in the system's temporary folder for ffmpeg to write.
fn spool() -> io::Result<tempfile::NamedTempFile> {
    const NAME: &str = "multiplane-video";
    leftovers::clear_for(&std::env::temp_dir().join(NAME));
    tempfile::NamedTempFile::with_prefix(format!(".{NAME}.")).inspect(|spool| leftovers::hold(spool.as_file()))
}

/// Prefixes a path with `file:`, so that ffmpeg cannot mistake it for an option or a protocol.
fn url(path: &Path) -> OsString {
    [std::ffi::OsStr::new("file:"), path.as_os_str()].into_iter().collect()
}

fn is_fatal(line: &str) -> bool {
    FATAL.iter().any(|words| line.contains(words))
}

/// Reads ffmpeg's error output to the end, so that it never waits on a full pipe. Keeps the first line, which is often
/// the cause, and the last few, preferring fatal ones.
pub(super) fn error_lines(errors: impl Read) -> Vec<String> {
    let mut kept: Vec<String> = Vec::new();
    for line in BufReader::new(errors).split(b'\n').map_while(io::Result::ok) {
        kept.extend(Some(String::from_utf8_lossy(&line).trim().to_owned()).filter(|line| !line.is_empty()));
        if kept.len() > LINES_KEPT {
            kept.remove(1 + kept[1..].iter().position(|line| !is_fatal(line)).unwrap_or(0));
        }
    }
    kept
}
