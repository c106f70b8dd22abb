//! Running ffprobe and ffmpeg on a file of video or sound that is to be read.
//!
//! Both would follow a playlist to other files and hosts, so they are held to plain files of the usual containers.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::io::{self, Read, Seek};
use std::process::{Child, Command, Stdio};

use super::ffmpeg::error_lines;
use crate::cel::error::plain;

const CONTAINERS: &str = "mov,matroska,avi,mpeg,mpegts,ogg,asf,flv,wav,w64,aiff,caf,flac,mp3,aac,ac3,eac3";

/// A command that reads the file at `path`, with the options for that input.
fn reading(program: &str, path: &OsStr, options: &[String]) -> Command {
    let mut command = Command::new(program);
    command.args(["-v", "error", "-protocol_whitelist", "file", "-format_whitelist", CONTAINERS]).args(options);
    command.arg("-i").arg(OsString::from_iter([OsStr::new("file:"), path])).stdin(Stdio::null());
    command
}

fn unstartable(error: &io::Error) -> String {
    match error.kind() {
        io::ErrorKind::NotFound => {
            "reading this needs ffmpeg, which is not on the PATH. Install it (on Debian or Ubuntu, \
            `sudo apt install ffmpeg`), or save the file as numbered PNG images or as WAV"
                .into()
        }
        _ => format!("cannot run ffmpeg: {}", plain(error)),
    }
}

/// The message for a run that failed, from the last thing that it said.
fn failure(errors: impl Read) -> String {
    let last = error_lines(errors).pop().unwrap_or_default();
    format!("it is damaged, or ffmpeg cannot read it: {}", last.rsplit(": ").next().unwrap_or_default())
}

/// What ffprobe prints of some `entries` of one stream, in a `format`. Every error here is a message that names no file.
pub fn probe(path: &OsStr, stream: &str, entries: &str, format: &str) -> Result<String, String> {
    let options = ["-select_streams", stream, "-show_entries", entries, "-of", format];
    let output = reading("ffprobe", path, &[]).args(options).output().map_err(|error| unstartable(&error))?;
    if output.status.success() {
        Ok(String::from_utf8_lossy(&output.stdout).into())
    } else {
        Err(failure(&output.stderr[..]))
    }
}

/// The facts about one stream, by ffprobe's names for them in lower case.
pub struct Probed(HashMap<String, String>);

impl Probed {
    /// Probes a stream, or returns `None` if the file does not have it.
    pub fn stream(path: &OsStr, stream: &str) -> Result<Option<Self>, String> {
        let listing = probe(path, stream, "stream:stream_tags:stream_side_data:format=duration", "default=nw=1")?;
        let facts = listing.lines().filter_map(|line| line.split_once('=')).filter(|(_, value)| *value != "N/A");
        let facts = Self(facts.rev().map(|(name, value)| (name.to_ascii_lowercase(), value.into())).collect());
        Ok(facts.text("codec_type").is_some().then_some(facts))
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    /// A number or a ratio, unless it is zero or is not finite.
    pub fn number(&self, name: &str) -> Option<f64> {
        let text = self.text(name)?;
        let (over, under) = text.split_once(['/', ':']).unwrap_or((text, "1"));
        Some(over.parse::<f64>().ok()? / under.parse::<f64>().ok()?).filter(|number| number.is_normal())
    }
}

/// A running ffmpeg whose output is being read. It is stopped when this is dropped.
pub struct MediaPipe {
    child: Child,
    /// What it says goes to a file, so that it never waits on a full pipe.
    errors: std::fs::File,
}

impl MediaPipe {
    pub fn start(path: &OsStr, input: &[String], output: &[&str]) -> Result<Self, String> {
        let start = || {
            let (errors, mut command) = (tempfile::tempfile()?, reading("ffmpeg", path, input));
            let child =
                command.args(output).arg("pipe:1").stdout(Stdio::piped()).stderr(errors.try_clone()?).spawn()?;
            Ok(Self { child, errors })
        };
        start().map_err(|error| unstartable(&error))
    }

    /// Fills `buffer` as far as the output goes, and returns the number of bytes that it was given.
    pub fn fill(&mut self, mut buffer: &mut [u8]) -> Result<usize, String> {
        let (wanted, failed) = (buffer.len(), |error| plain(&error));
        while let Some(output) = self.child.stdout.as_mut().filter(|_| !buffer.is_empty()) {
            match output.read(buffer) {
                Ok(0) if self.child.wait().map_err(failed)?.success() => break,
                Ok(0) => return Err(self.errors.rewind().map_or_else(failed, |()| failure(&self.errors))),
                Ok(count) => buffer = &mut buffer[count..],
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(failed(error)),
            }
        }
        Ok(wanted - buffer.len())
    }
}

impl Drop for MediaPipe {
    fn drop(&mut self) {
        // It may have ended already.
        let _ = (self.child.kill(), self.child.wait());
    }
}
