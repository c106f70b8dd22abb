//! The cost of effects, and how well `--send` keeps up: `xvfb-run cargo bench --bench instrument`. It needs PulseAudio.
//!
//! The second part plays for a minute into a null sink of a sound server that it starts for itself, and records that sink.
//! A fader moves fifty times a second over OSC, on loopback. An underrun shows in the recording as a beam that stands still.

mod common;

use std::fmt::Write;
use std::net::UdpSocket;
use std::path::Path;
use std::process::Command;
use std::sync::Arc;
use std::time::{Duration, Instant};

use common::Outcome;
use multiplane::unstable::cel::view::Viewport;
use multiplane::unstable::disk::{Inputs, Reader};
use multiplane::unstable::host::{FrameSource, Overrides};

const SECONDS: u64 = 60;
const RATE: usize = 192_000;
const STACKS: [[&str; 5]; 3] = [
    ["wobble", "ripple", "twist", "bulge", "draw-on"],
    ["smooth", "wobble", "twist", "dashes", "mirror"],
    ["quantise", "ripple", "bulge", "echo", "kaleidoscope"],
];

/// Wavy rings, one inside another, with 28,000 points in all.
fn rings(count: u32) -> Outcome<String> {
    let mut text = String::from(
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="-500 -500 1000 1000" fill="none" stroke="black">"#,
    );
    for ring in 0..count {
        let point = |step: u32| {
            let angle = std::f64::consts::TAU * f64::from(step * count) / 28_000.0;
            let radius =
                400.0 - 350.0 * f64::from(ring) / f64::from(count) + 9.0 * (7.0 * angle).sin() + f64::from(step % 2);
            format!("{},{} ", radius * angle.cos(), radius * angle.sin())
        };
        write!(text, r#"<polygon points="{}"/>"#, (0..28_000 / count).map(point).collect::<String>())?;
    }
    Ok(text + "</svg>")
}

fn write_scene(folder: &Path, rings_count: u32, effects: [&str; 5]) -> Outcome<()> {
    std::fs::write(folder.join("rings.svg"), rings(rings_count)?)?;
    let effects = effects.map(|kind| format!("{{ kind = '{kind}' }}")).join(", ");
    let drive = "drive = [{ number = 'roll', from = 'osc /fader', range = [0, 90] }]";
    let plane = format!("key = [{{ frame = 0, art = 'rings.svg' }}]\neffect = [{effects}]\n{drive}");
    Ok(std::fs::write(folder.join("film.toml"), format!("frames = 240\n[[plane]]\n{plane}"))?)
}

fn time_effects(folder: &Path, effects: [&str; 5]) -> Outcome<()> {
    write_scene(folder, 100, effects)?;
    let reader = Arc::new(Reader::new(|_| {}));
    let scene = Inputs::new([folder.join("film.toml")]).open(&reader)?;
    let (viewport, mut times, mut points) = (Viewport::fit(scene.size, scene.size), Vec::new(), [0; 2]);
    FrameSource::new(scene.into(), reader, viewport, 24.0)?.run(0..=199, |_, frame| {
        let started = Instant::now();
        let placed = frame.place(Overrides::OFF, &viewport);
        times.push(started.elapsed());
        points = [frame.point_count(), placed[0].cel.points.len()];
        Ok(())
    })?;
    times.sort();
    println!(
        "{:52} {:6} points in, {:7} out: {:.2?}",
        effects.join(", "),
        points[0],
        points[1],
        times[times.len() / 2]
    );
    Ok(())
}

fn time_sending(folder: &Path, flags: &str) -> Outcome<()> {
    let command = |program: &str, arguments: &str| {
        let mut command = Command::new(program);
        command
            .args(arguments.split_whitespace())
            .current_dir(folder)
            .env("XDG_RUNTIME_DIR", folder)
            .env("HOME", folder);
        command.env_remove("PULSE_SERVER").env_remove("PULSE_RUNTIME_PATH").env_remove("PULSE_SINK");
        command
    };
    write_scene(folder, 4, STACKS[0])?;
    let setup = format!(
        "load-module module-native-protocol-unix\nload-module module-null-sink sink_name=scope rate={RATE} format=float32le"
    );
    std::fs::write(folder.join("setup.pa"), setup)?;
    let mut server =
        command("pulseaudio", "-n -F setup.pa --exit-idle-time=-1 --use-pid-file=no --disable-shm --log-level=0")
            .spawn()?;
    std::thread::sleep(Duration::from_secs(2));
    let recording = format!("-d scope.monitor --format=float32le --rate={RATE} --channels=2 --latency-msec=100");
    let mut recorder = command("parec", &recording).stdout(std::fs::File::create(folder.join("heard.raw"))?).spawn()?;
    let (socket, port) = (UdpSocket::bind("127.0.0.1:0")?, UdpSocket::bind("127.0.0.1:0")?.local_addr()?.port());
    let playing =
        format!("play film.toml --send --device scope --osc {port} --exit-after {SECONDS} --stats stats.json {flags}");
    let (mut player, started) = (command(env!("CARGO_BIN_EXE_multiplane"), &playing).spawn()?, Instant::now());
    while player.try_wait()?.is_none() {
        let level = started.elapsed().as_secs_f32().sin();
        socket.send_to(&[b"/fader\0\0,f\0\0", &level.to_be_bytes()[..]].concat(), ("127.0.0.1", port))?;
        std::thread::sleep(Duration::from_millis(20));
    }
    std::thread::sleep(Duration::from_secs(1));
    for helper in [&mut recorder, &mut server] {
        helper.kill()?;
        helper.wait()?;
    }
    let heard = std::fs::read(folder.join("heard.raw"))?;
    let runs = Vec::from_iter(heard.as_chunks::<8>().0.chunk_by(|a, b| (*a == [0; 8]) == (*b == [0; 8])));
    let underruns = runs[1..runs.len() - 1].iter().filter(|run| run[0] == [0; 8] && run.len() > 2).count();
    let stats: serde_json::Value = serde_json::from_slice(&std::fs::read(folder.join("stats.json"))?)?;
    let seconds = runs.iter().filter(|run| run[0] != [0; 8]).map(|run| run.len()).sum::<usize>() / RATE;
    println!("--send {flags}: {seconds} s, {underruns} underruns, {} frames dropped", stats["dropped"]);
    println!("    ms from a control to the buffer: {}", stats["control_ms"]);
    Ok(())
}

fn main() -> Outcome<()> {
    let folder = tempfile::tempdir()?;
    STACKS.into_iter().try_for_each(|effects| time_effects(folder.path(), effects))?;
    ["--pitch 55", ""].into_iter().try_for_each(|flags| time_sending(folder.path(), flags))
}
