//! Posing 100 walking figures, beside drawing them: `cargo bench --bench figures`.
//!
//! Each is the fox of `scenes/fox.toml` at a pace of its own: eight planes, 23 bones, two reaching legs and four
//! chains. Posing is all of the host's time in `multiplane stress` at 1080p, bending the drawings included, and
//! drawing is all of the display's.

mod common;

use std::process::ExitCode;

use common::{Outcome, stress};

const COLUMNS: u32 = 10;

fn crowd() -> Option<String> {
    let (_, fox) = include_str!("../scenes/fox.toml").split_once("# The parts behind")?;
    let (fox, art) = (fox.split_once('\n')?.1, concat!("art = '", env!("CARGO_MANIFEST_DIR"), "/scenes/fox/fox.svg'"));
    let one = |index: u32| {
        let (column, row) = (f64::from(index % COLUMNS), f64::from(index / COLUMNS));
        let speed =
            format!("[plane.clips.walk]\nspeed = {}\n[[plane.clips.walk.pose]]", 0.8 + f64::from(index) / 250.0);
        fox.replace("\"fox\"", &format!("\"fox {index}\""))
            .replace("art = \"fox/fox.svg\"", art)
            .replace("width = 4", "width = 0.55")
            .replace("[-5.6, -0.2, 0]", &format!("[{}, {}, 0]", 1.1 * column - 6.0, 3.2 - 0.71 * row))
            .replacen("[[plane.clips.walk.pose]]", &speed, 1)
    };
    Some(format!("frames = 96\n{}", (0..100).map(one).collect::<String>()))
}

fn main() -> Outcome<ExitCode> {
    let folder = tempfile::tempdir()?;
    std::fs::write(folder.path().join("crowd.toml"), crowd().ok_or("scenes/fox.toml has changed")?)?;
    println!("look      points  posing ms  drawing ms");
    let mut is_met = true;
    for look in ["scope", "colour"] {
        let run = stress(folder.path(), &format!("crowd.toml --count 72 --look {look}"))?;
        let [points, posing, drawing] = ["/points", "/device_ms/host", "/device_ms/display"]
            .map(|path| run.pointer(path).and_then(|number| number.as_f64()).unwrap_or(f64::NAN));
        println!("{look:8} {points:7} {posing:10.1} {drawing:11.1}");
        is_met &= posing < drawing;
    }
    Ok(if is_met { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
