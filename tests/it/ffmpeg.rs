//! ffmpeg, to make sound for the program and to read back what it writes.

use std::path::Path;
use std::process::Command;

use crate::support::{Folder, Ran};

impl Folder {
    /// Has ffmpeg write a formula in `t`, with a `|` between channels. `out` is a name, after any options.
    pub fn synthesise(&self, formula: &str, rate: u32, seconds: f64, out: &str) {
        self.tool("ffmpeg", &format!("-v error -y -f lavfi -i aevalsrc='{formula}':s={rate}:d={seconds} {out}"));
    }
}

/// What ffmpeg makes of a file.
pub fn decode(path: &Path, options: &str) -> Vec<u8> {
    let mut ffmpeg = Command::new("ffmpeg");
    // Its own VP9 decoder drops alpha.
    ffmpeg
        .args(["-v", "error"])
        .args(path.extension().filter(|end| *end == "webm").iter().flat_map(|_| ["-c:v", "libvpx-vp9"]));
    let output = ffmpeg.arg("-i").arg(path).args(options.split(' ')).arg("-").output().expect("ffmpeg is installed");
    assert!(output.status.success() && output.stderr.is_empty(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

pub fn frames_of(path: &Path, [width, height]: [u32; 2]) -> Vec<Vec<[u8; 4]>> {
    let bytes = decode(path, "-vsync passthrough -sws_flags accurate_rnd+full_chroma_int -pix_fmt rgba -f rawvideo");
    bytes.as_chunks().0.chunks((width * height) as usize).map(Vec::from).collect()
}

pub fn probe(path: &Path, entries: &str) -> String {
    let options = ["-v", "error", "-select_streams", "v", "-of", "default=nw=1", "-show_entries", entries];
    Ran::from(Command::new("ffprobe").args(options).arg(path).output().unwrap()).succeeds().out
}
