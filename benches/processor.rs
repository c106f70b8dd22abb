//! What the processor costs a frame, and how preparing a film grows with its size. Each row runs the program itself.
//!
//! Words on the command line pick the rows whose names have them. It must be run from the repository's folder.

mod common;

use std::f64::consts::TAU;
use std::fmt::Write;
use std::path::Path;
use std::process::ExitCode;
use std::time::Instant;

use common::{Outcome, is_wanted, median, program, stress};
use glam::DVec2;

fn svg(body: &str) -> String {
    format!(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 1000 1000' fill='none' stroke='black' stroke-width='1.5'>{body}</svg>"
    )
}

fn points(points: impl Iterator<Item = DVec2>) -> String {
    points.map(|at| format!("{:.1},{:.1} ", at.x, at.y)).collect()
}

/// A figure of six ellipses, gone over loosely in short arcs. `pose` swings its limbs and moves it.
fn rough(strokes: usize, pose: f64, seed: u64) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    let parts = [
        [500.0, 200.0, 90.0, 110.0, 0.0],
        [500.0, 480.0, 140.0, 190.0, 0.0],
        [330.0, 450.0, 40.0, 150.0, 0.5 + 0.4 * pose],
        [670.0, 450.0, 40.0, 150.0, -0.5 - 0.3 * pose],
        [430.0, 790.0, 50.0, 160.0, 0.1 + 0.3 * pose],
        [570.0, 790.0, 50.0, 160.0, -0.1 - 0.2 * pose],
    ];
    let arc = |_| {
        let ([x, y, across, down, tilt], start, sweep) =
            (parts[random.usize(..6)], TAU * random.f64(), 0.4 + 0.9 * random.f64());
        let [right, lower, turn] =
            [6.0, 6.0, 0.04].map(|sigma| sigma * ((0..12).map(|_| random.f64()).sum::<f64>() - 6.0));
        let on_ellipse =
            |step: u8| DVec2::from_angle(start + sweep * f64::from(step) / 19.0) * DVec2::new(across, down);
        let placed =
            |at: DVec2| DVec2::new(x + 30.0 * pose + right, y + lower) + DVec2::from_angle(tilt + turn).rotate(at);
        format!("<polyline points='{}'/>", points((0..20).map(on_ellipse).map(placed)))
    };
    svg(&(0..strokes).map(arc).collect::<String>())
}

/// Writes a scene of rough keys, with one seed on the first.
fn seeded_keys(folder: &Path, keys: usize, strokes: usize) -> Outcome<()> {
    let mut scene = String::from("size = [500, 500]\nlook = 'colour'\n[[plane]]\n");
    for key in 0..keys {
        std::fs::write(folder.join(format!("{key}.svg")), rough(strokes, key as f64 / (keys - 1) as f64, key as u64))?;
        let seeds = if key == 0 { "seeds = [{ at = [500, 480], colour = '#c0392b' }]" } else { "" };
        writeln!(scene, "[[plane.key]]\nframe = {}\nart = '{key}.svg'\n{seeds}", 24 * key)?;
    }
    Ok(std::fs::write(folder.join("keys.toml"), scene)?)
}

/// The seconds that it takes to render one frame of those keys, with a disk cache of the folder's own.
fn render_seconds(folder: &Path, frame: usize) -> Outcome<f64> {
    let (mut command, started) = (program(), Instant::now());
    command.current_dir(folder).env("XDG_CACHE_HOME", folder).args([
        "render",
        "keys.toml",
        "-o",
        "out.png",
        "--frames",
    ]);
    let output = command.arg(frame.to_string()).output()?;
    output
        .status
        .success()
        .then(|| started.elapsed().as_secs_f64())
        .ok_or_else(|| String::from_utf8_lossy(&output.stderr).into())
}

/// Writes a flight down an avenue of 200 planes, each with its own held drawing of 20 inked and painted blobs.
fn avenue(folder: &Path) -> Outcome<()> {
    let mut random = fastrand::Rng::with_seed(1977);
    let mut scene = String::from("size = [1920, 1080]\nframes = 960\n");
    for plane in 0..200 {
        let blob = |_| {
            let (centre, radius, lobes) =
                (DVec2::new(random.f64(), random.f64()) * 700.0 + 150.0, 40.0 + 80.0 * random.f64(), random.u8(3..8));
            let at =
                |turn: f64| centre + DVec2::from_angle(turn) * radius * (1.0 + 0.2 * (turn * f64::from(lobes)).sin());
            let outline = points((0..48).map(|step| at(TAU * f64::from(step) / 48.0)));
            format!("<polygon stroke-width='4' fill='#{:06x}' points='{outline}'/>", random.u32(..1 << 24))
        };
        std::fs::write(folder.join(format!("{plane}.svg")), svg(&(0..20).map(blob).collect::<String>()))?;
        writeln!(scene, "[[plane]]\ndepth = {}\nwidth = 12\nkey = [{{ frame = 0, art = '{plane}.svg' }}]", 10 + plane)?;
        writeln!(
            scene,
            "move = [{{ frame = 0, position = [{:.1}, {:.1}, 0] }}]",
            [-9.0, 9.0][plane % 2] * (1.0 + random.f64()),
            12.0 * random.f64() - 6.0
        )?;
    }
    scene += "[[observer]]\nframe = 0\nposition = [0, 0, 0]\nease = 'linear'\n[[observer]]\nframe = 959\nposition = [0, 0, -60]\n";
    Ok(std::fs::write(folder.join("avenue.toml"), scene)?)
}

/// The median, over three runs of `stress`, of the figure at `pointer` in its JSON.
fn measured(folder: &Path, arguments: &str, pointer: &str) -> Outcome<f64> {
    let figure = |_| {
        stress(folder, arguments)?.pointer(pointer).and_then(|figure| figure.as_f64()).ok_or_else(|| pointer.into())
    };
    Ok(median((0..3).map(figure).collect::<Outcome<_>>()?))
}

fn main() -> Outcome<ExitCode> {
    let mut is_all_met = true;
    let mut print = |name: &str, figure: f64, unit: &str, target: f64| {
        let is_met = if unit == "fps" { figure >= target } else { figure <= target };
        println!("{name:52} {figure:>8.2} {unit:3} target {target}{}", if is_met { "" } else { "  missed" });
        is_all_met &= is_met;
    };
    for look in ["scope", "colour"] {
        if is_wanted("showcase") {
            let arguments = format!("scenes/showcase.toml --adapter none --count 480 --look {look}");
            print(
                &format!("showcase, processor time, {look}"),
                measured(".".as_ref(), &arguments, "/device_ms/process")?,
                "ms",
                5.0,
            );
        }
        if is_wanted("planes") {
            let (folder, arguments) =
                (tempfile::tempdir()?, format!("avenue.toml --adapter none --count 900 --look {look}"));
            avenue(folder.path())?;
            print(
                &format!("flying past 200 held planes, {look}"),
                measured(folder.path(), &arguments, "/fps")?,
                "fps",
                500.0,
            );
        }
    }
    if is_wanted("guns") {
        let ms = |phosphor| {
            measured(".".as_ref(), &format!("--points 28000 --count 24 --phosphor {phosphor}"), "/frame_ms/p50")
        };
        print("three guns against one, 28,000 points", ms("P22")? / ms("P1")?, "x", 1.4);
    }
    if is_wanted("roughs") {
        let seconds = |strokes| {
            let folder = tempfile::tempdir()?;
            seeded_keys(folder.path(), 2, strokes).and_then(|()| render_seconds(folder.path(), 12))
        };
        let (small, large) = (seconds(5000)?, seconds(50_000)?);
        print("a middle frame of 5,000 seeded rough strokes", small, "s", 5.0);
        print("ten times the strokes", large / small, "x", 15.0);
    }
    if is_wanted("keys") {
        let folder = tempfile::tempdir()?;
        seeded_keys(folder.path(), 200, 300)?;
        let first = render_seconds(folder.path(), 199 * 24)?;
        print(
            &format!("the last of 200 seeded keys, after {first:.0} s at first"),
            render_seconds(folder.path(), 199 * 24)?,
            "s",
            2.0,
        );
    }
    Ok(if is_all_met { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
