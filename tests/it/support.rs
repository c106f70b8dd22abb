//! Files to test with, and the program to run on them.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::{Arc, LazyLock};

use glam::DVec2;
use multiplane::unstable::app::film::visible_pieces;
use multiplane::unstable::cel::view::Viewport;
use multiplane::unstable::disk::{Inputs, Reader};
use multiplane::unstable::display::Gpu;
use multiplane::unstable::formats::polylines::OutputLine;
use multiplane::unstable::host::{FrameSource, Overrides};
use multiplane::unstable::scene::Scene;

/// With no adapter, every test that draws fails.
pub static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::headless().unwrap());

#[track_caller]
pub fn assert_near(actual: f64, expected: f64, tolerance: f64) {
    assert!((actual - expected).abs() <= tolerance, "{actual} is not within {tolerance} of {expected}");
}

#[track_caller]
pub fn assert_at(actual: DVec2, expected: impl Into<DVec2>, tolerance: f64) {
    let expected = expected.into();
    assert!(actual.distance(expected) <= tolerance, "{actual} is not within {tolerance} of {expected}");
}

#[track_caller]
pub fn assert_says(text: impl ToString, words: &[&str]) {
    let text = text.to_string();
    assert!(words.iter().all(|word| text.contains(word)), "{text:?} should say {words:?}");
}

/// The same cases on every run.
pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1977);
    proptest::test_runner::Config {
        cases,
        rng_seed,
        failure_persistence: None,
        max_shrink_iters: 60,
        ..Default::default()
    }
}

/// A page of 100×100 with plain black lines.
pub fn page(body: &str) -> String {
    let others =
        r#"xmlns:xlink="http://www.w3.org/1999/xlink" xmlns:inkscape="http://www.inkscape.org/namespaces/inkscape""#;
    format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" {others} viewBox="0 0 100 100" fill="none" stroke="black">{body}</svg>"#
    )
}

pub fn quiet_reader() -> Arc<Reader> {
    Arc::new(Reader::new(|_| {}))
}

/// The film that plays when no input is named.
pub fn demo() -> Scene {
    Inputs::default().open(&quiet_reader()).unwrap()
}

/// The lines of each of a scene's frames, at `fps`.
pub fn lines_at_rate(scene: Scene, fps: f64, frames: std::ops::RangeInclusive<u32>) -> Vec<Vec<OutputLine>> {
    let viewport = Viewport::fit(scene.size, scene.size);
    let mut lines = Vec::new();
    let mut frame_source = FrameSource::new(scene.into(), quiet_reader(), viewport, fps).unwrap();
    frame_source
        .run(frames, |_, frame| {
            lines.push(visible_pieces(&frame.place(Overrides::OFF, &viewport), &viewport));
            Ok(())
        })
        .unwrap();
    lines
}

pub fn lines(scene: &Scene, frame: u32) -> Vec<OutputLine> {
    lines_at_rate(scene.clone(), scene.fps, frame..=frame).remove(0)
}

pub fn length(pieces: &[OutputLine]) -> f64 {
    pieces.iter().flat_map(|piece| piece.points.windows(2)).map(|ends| ends[0].distance(ends[1])).sum()
}

/// How far a point is from the nearest of some segments. A dot is a segment of no length.
pub fn distance_to(segments: &[[DVec2; 2]], at: DVec2) -> f64 {
    let apart = |&[from, to]: &[DVec2; 2]| {
        at.distance(from.lerp(to, ((at - from).dot(to - from) / from.distance_squared(to).max(1e-12)).clamp(0.0, 1.0)))
    };
    segments.iter().map(apart).fold(f64::MAX, f64::min)
}

/// A folder that is removed after the test.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, contents).unwrap();
        path
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn open(&self, name: &str) -> multiplane::Result<Scene> {
        Inputs::new([self.path(name)]).open(&quiet_reader())
    }

    /// Opens `text` as `scene.toml`.
    pub fn scene(&self, text: &str) -> multiplane::Result<Scene> {
        self.write("scene.toml", text);
        self.open("scene.toml")
    }

    /// Any program, in this folder and with no display.
    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.0.path()).env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
        command.env("XDG_RUNTIME_DIR", self.0.path()).env("XDG_CONFIG_HOME", self.0.path());
        // The sound server of whoever runs the tests is left alone.
        command.env_remove("PULSE_SERVER").env_remove("PULSE_RUNTIME_PATH").env_remove("PULSE_SINK");
        command.env_remove("MULTIPLANE_ALLOW");
        // One cache for all, since the driver keeps its compiled shaders there too.
        command.env("XDG_CACHE_HOME", Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache"));
        command
    }

    pub fn run(&self, arguments: &str) -> Ran {
        // `scripts/pack` moves the program to another machine, and names it in this variable.
        let program = std::env::var("MULTIPLANE_PROGRAM").unwrap_or(PROGRAM.into());
        self.command(&program).args(arguments.split_whitespace()).output().unwrap().into()
    }

    /// What another program prints. It must succeed.
    pub fn tool(&self, program: &str, arguments: &str) -> String {
        Ran::from(self.command(program).args(arguments.split_whitespace()).output().unwrap()).succeeds().out
    }
}

/// `keys/` holds a ring that crosses the page.
pub fn with_keys() -> Folder {
    let folder = Folder::new();
    folder.write("keys/1.svg", page(r#"<circle cx="25" cy="50" r="20"/>"#));
    folder.write("keys/2.svg", page(r#"<circle cx="75" cy="50" r="20"/>"#));
    folder
}

/// A plane that goes from one of those keys to the other in twelve frames.
pub const KEYS: &str = "[[plane]]\nkey = [{ frame = 0, art = 'keys/1.svg' }, { frame = 11, art = 'keys/2.svg' }]";

/// `film.toml` is twelve small frames.
pub fn with_film(settings: &str) -> Folder {
    let folder = with_keys();
    folder.write("film.toml", format!("size = [64, 36]\n{settings}\n{KEYS}"));
    folder
}

/// What a folder holds, in order. One that is missing holds nothing.
pub fn names(folder: &Path) -> Vec<String> {
    let entries = folder.read_dir().into_iter().flatten();
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

/// At any depth, in order.
pub fn files_under(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let mut files: Vec<_> =
        entries.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect();
    files.sort();
    files
}

pub const CHECKOUT: &str = env!("CARGO_MANIFEST_DIR");
pub const PROGRAM: &str = env!("CARGO_BIN_EXE_multiplane");

#[derive(Debug)]
pub struct Ran {
    pub status: Option<i32>,
    pub out: String,
    pub err: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self { status: output.status.code(), out: text(&output.stdout), err: text(&output.stderr) }
    }
}

impl Ran {
    #[track_caller]
    pub fn succeeds(self) -> Self {
        assert_eq!(self.status, Some(0), "{self:?}");
        self
    }

    #[track_caller]
    pub fn fails(self, status: i32, words: &[&str]) {
        assert_eq!((self.status, self.out.as_str()), (Some(status), ""), "{self:?}");
        assert_says(self.err, words);
    }
}

/// The points of each line of an SVG that the program wrote.
pub fn read_polylines(path: &Path) -> Vec<Vec<DVec2>> {
    let text = std::fs::read_to_string(path).unwrap();
    let point =
        |pair: &str| pair.split_once(',').map(|(x, y)| DVec2::new(x.parse().unwrap(), y.parse().unwrap())).unwrap();
    let line = |rest: &str| rest.split('"').next().unwrap().split(' ').map(point).collect();
    text.split("points=\"").skip(1).map(line).collect()
}

/// A PNG's width and its RGB pixels.
pub fn read_png(path: &Path) -> (usize, Vec<[u8; 3]>) {
    let mut reader = png::Decoder::new(std::io::Cursor::new(std::fs::read(path).unwrap())).read_info().unwrap();
    let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
    let width = reader.next_frame(&mut bytes).unwrap().width;
    (width as usize, bytes.as_chunks().0.into())
}

/// The worst and the mean difference between two runs of 8-bit values.
pub fn difference(a: &[u8], b: &[u8]) -> (u8, f64) {
    assert_eq!(a.len(), b.len());
    let differences = a.iter().zip(b).map(|(a, b)| a.abs_diff(*b));
    (differences.clone().max().unwrap(), differences.map(f64::from).sum::<f64>() / a.len() as f64)
}

/// A UDP port on loopback that nothing is using.
pub fn free_port() -> u16 {
    std::net::UdpSocket::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

/// An OSC message with one float.
pub fn osc_message(address: &str, level: f32) -> Vec<u8> {
    [address.as_bytes(), &[0; 4][address.len() % 4..], b",f\0\0", &level.to_be_bytes()].concat()
}
