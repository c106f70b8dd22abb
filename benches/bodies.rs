//! The time that bodies take for a frame at 24 fps: `cargo bench --bench bodies`.
//!
//! Each figure is the mean over the first three seconds, while everything is moving, and is the least of three runs.
//! The rigid shapes fall twenty deep into a tray, and the liquid is a block that collapses in a tank.

mod common;

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use common::Outcome;
use multiplane::unstable::cel::view::Viewport;
use multiplane::unstable::disk::{Inputs, Reader};
use multiplane::unstable::host::FrameSource;

const FRAMES: u32 = 72;

/// Balls, boxes and triangles in twenty rows, and a tray that holds them.
fn heap(count: u32) -> [String; 2] {
    let columns = count / 20;
    let shape = |index: u32| {
        let (x, y) = (20 + index % columns * 32 + index / columns % 2 * 10, 850 - index / columns * 32);
        match index % 3 {
            0 => format!("<circle cx='{}' cy='{}' r='12'/>", x + 10, y + 10),
            1 => format!("<rect x='{x}' y='{y}' width='24' height='20'/>"),
            _ => format!("<path d='M{x} {y}l26 5l-16 20z'/>"),
        }
    };
    [(0..count).map(shape).collect(), format!("<path d='M0 0V900H{}V0'/>", 32 * columns + 40)]
}

/// Times the frames of a body with these `settings`, among some walls. Returns the time for each, and that of a seek back.
fn time(folder: &Path, settings: &str, [body, walls]: &[String; 2]) -> Outcome<[Duration; 2]> {
    for (name, art) in [("body.svg", body), ("walls.svg", walls)] {
        let head = "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 1000 1000' fill='none' stroke='black'>";
        std::fs::write(folder.join(name), format!("{head}{art}</svg>"))?;
    }
    let plane = |settings: &str, art: &str| format!("[[plane]]\n{settings}\nkey = [{{ frame = 0, art = '{art}' }}]\n");
    std::fs::write(folder.join("film.toml"), plane(settings, "body.svg") + &plane("body = 'fixed'", "walls.svg"))?;
    let reader = Arc::new(Reader::new(|_| {}));
    let scene = Inputs::new([folder.join("film.toml")]).open(&reader)?;
    let viewport = Viewport::fit(scene.size, scene.size);
    let mut source = FrameSource::new(scene.into(), reader, viewport, 24.0)?;
    let mut run = |frames| {
        let started = Instant::now();
        source.run(frames, |_, _| Ok(())).map(|()| started.elapsed())
    };
    run(0..=1)?;
    Ok([run(2..=FRAMES + 1)? / FRAMES, run(47..=47)?])
}

fn main() -> Outcome<()> {
    let folder = tempfile::tempdir()?;
    let tank = ["<rect x='210' y='450' width='250' height='360'/>", "<path d='M200 50V900H800V50'/>"].map(String::from);
    let rigid = [500, 5000].map(|count| (format!("{count} rigid shapes"), "body = 'rigid'".to_owned(), heap(count)));
    let liquid = [5000, 50_000]
        .map(|count| (format!("{count} drops"), format!("body = 'liquid'\ndrops = {count}"), tank.clone()));
    for pair in [rigid, liquid] {
        let mut least = [[Duration::MAX; 2]; 2];
        for _ in 0..3 {
            for ((_, settings, art), least) in pair.iter().zip(&mut least) {
                *least = time(folder.path(), settings, art)?.min(*least);
            }
        }
        for ((name, ..), [frame, seek]) in pair.iter().zip(least) {
            let growth = frame.as_secs_f64() / least[0][0].as_secs_f64();
            println!("{name:18} {frame:8.1?} a frame ({growth:4.1}×), {seek:8.1?} for the longest seek back");
        }
    }
    Ok(())
}
