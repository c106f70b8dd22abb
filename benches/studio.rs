//! How soon the studio shows the pen, and what it uses at rest: `xvfb-run cargo bench --bench studio`. It needs xdotool.
//!
//! A mouse draws six strokes, with a hundred moves a second, in a window of 1280 by 720. The time is from the
//! window's hearing a move to the presenting of the frame that has its ink, which is always the next one.

mod common;

use std::fmt::Write;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use common::Outcome;
use multiplane::unstable::formats::png;

fn xdotool(arguments: &str) -> Outcome<String> {
    Ok(String::from_utf8(Command::new("xdotool").args(arguments.split_whitespace()).output()?.stdout)?.trim().into())
}

/// 200 wavy strokes of 35 points.
fn sketch(shift: f64) -> Outcome<String> {
    let mut text = String::from(
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 1920 1080" fill="none" stroke="black" stroke-width="3">"#,
    );
    for stroke in 0..200 {
        let (x, y) = (f64::from(stroke % 10) * 180.0 + 40.0 + shift, f64::from(stroke / 10) * 50.0 + 60.0);
        let point = |step: i32| {
            format!("{},{} ", x + f64::from(step) * 4.5, y + 18.0 * (f64::from(step + stroke) * (0.2 + x / 9e3)).sin())
        };
        write!(text, r#"<polyline points="{}"/>"#, (0..35).map(point).collect::<String>())?;
    }
    Ok(text + "</svg>")
}

/// The hundredths of a second for which a process has run.
fn ticks(process: u32) -> Outcome<u64> {
    let stat = std::fs::read_to_string(format!("/proc/{process}/stat"))?;
    Ok(stat
        .rsplit(')')
        .next()
        .unwrap_or_default()
        .split_whitespace()
        .skip(11)
        .take(2)
        .filter_map(|ticks| ticks.parse::<u64>().ok())
        .sum())
}

fn measure(folder: &Path, name: &str, scene: &str, tool: &str) -> Outcome<()> {
    std::fs::write(folder.join("film.toml"), scene)?;
    let mut command = Command::new(env!("CARGO_BIN_EXE_multiplane"));
    command
        .args(["edit", "film.toml", "--size", "1280x720", "--stats", "stats.json"])
        .env("XDG_STATE_HOME", folder.join(name));
    let mut studio = command.current_dir(folder).spawn()?;
    let window = xdotool("search --sync --name film.toml")?;
    xdotool(&format!("sleep 4 windowfocus {window} sleep 0.3 key {tool} sleep 3"))?;
    for stroke in 0..6 {
        let to = |step: i32| {
            format!("mousemove --window {window} {} {} sleep 0.01 ", 220 + 4 * step, 130 + 50 * stroke + step % 30)
        };
        xdotool(&format!("{} mousedown 1 {} mouseup 1 sleep 0.3", to(0), (1..150).map(to).collect::<String>()))?;
    }
    std::thread::sleep(Duration::from_secs(8));
    let before = ticks(studio.id())?;
    std::thread::sleep(Duration::from_secs(5));
    let idle = ticks(studio.id())? - before;
    Command::new("kill").arg(studio.id().to_string()).status()?;
    studio.wait()?;
    let stats: serde_json::Value = serde_json::from_slice(&std::fs::read(folder.join("stats.json"))?)?;
    let ms = |path: &str| stats.pointer(path).and_then(|ms| ms.as_f64()).ok_or("the pen was not heard");
    println!("{name:32} {:8.0} {:6.0} {:12}", ms("/input_ms/p50")?, ms("/input_ms/p99")?, 10 * idle);
    Ok(())
}

fn main() -> Outcome<()> {
    let folder = tempfile::tempdir()?;
    std::fs::write(
        folder.path().join("blank.svg"),
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 1920 1080"/>"#,
    )?;
    std::fs::write(folder.path().join("1.svg"), sketch(0.0)?)?;
    std::fs::write(folder.path().join("2.svg"), sketch(40.0)?)?;
    let pixels: Vec<_> =
        (0..3840 * 2160_u32).map(|at| [(at % 3840 / 16) as u8, (at / 3840 / 9) as u8, (at % 251) as u8, 255]).collect();
    std::fs::write(folder.path().join("4k.png"), png::encode([3840, 2160], &pixels)?)?;
    let sketches = "[[plane]]\nkey = [{ frame = 0, art = '1.svg' }, { frame = 24, art = '2.svg' }]";
    println!("{:32} ms: p50    p99  idle ms in 5 s", "");
    measure(folder.path(), "pen, blank page", "[[plane]]\nkey = [{ frame = 0, art = 'blank.svg' }]", "b")?;
    measure(folder.path(), "pen, 7,000 points", sketches, "b")?;
    measure(folder.path(), "pen, 7,000 points in colour", &format!("look = 'colour'\n{sketches}"), "b")?;
    measure(
        folder.path(),
        "soft brush, 4K painting",
        "look = 'colour'\n[[plane]]\nkey = [{ frame = 0, art = '4k.png' }]",
        "a",
    )
}
