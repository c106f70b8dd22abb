//! How time and memory grow with planes, points, keys and length, through `multiplane stress` at 1080p.
//!
//! Each figure is a process of its own, so that memory is not carried over. The two sides of a ratio
//! take turns, and the median of each is kept. Words on the command line pick rows.

mod common;

use std::path::Path;
use std::process::ExitCode;

use common::{Outcome, is_wanted, stress};
use serde_json::Value;

fn peak(run: Value) -> f64 {
    run["peak_memory_mb"].as_f64().unwrap_or(f64::NAN)
}

/// A folder of small drawings, each a key.
fn write_keys(folder: &Path, count: u32) -> Outcome<()> {
    std::fs::create_dir(folder)?;
    for key in 0..count {
        let body = format!(r#"<circle cx="{}" cy="50" r="20" fill="none" stroke="black"/>"#, 30 + key % 40);
        std::fs::write(
            folder.join(format!("{key}.svg")),
            format!(r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 100 100">{body}</svg>"#),
        )?;
    }
    Ok(())
}

/// A scene of 4K paintings, one behind another and each in a file of its own.
fn write_paintings(folder: &Path, count: u32, alpha: u8) -> Outcome<String> {
    let pixels = (0..3840 * 2160).map(|at: u32| [(at % 3840 / 16) as u8, (at / 3840 / 9) as u8, 90, alpha]);
    let (mut bytes, mut scene) = (Vec::new(), String::from("look = 'colour'\n"));
    multiplane::unstable::formats::png::write(&mut bytes, [3840, 2160], pixels.collect(), true, None)?;
    for plane in 0..count {
        std::fs::write(folder.join(format!("{plane}.png")), &bytes)?;
        scene += &format!("[[plane]]\ndepth = {}\nkey = [{{ frame = 0, art = '{plane}.png' }}]\n", 10 + plane);
    }
    std::fs::write(folder.join("paintings.toml"), scene)?;
    Ok("paintings.toml --count 1".into())
}

fn print(name: &str, figure: &str, [small, large]: [f64; 2], most: f64) -> bool {
    let is_met = large <= most * small;
    println!(
        "{name:36} {figure:16} {small:>8.1} {large:>8.1} {:>6.2}x {most:>6}x{}",
        large / small,
        if is_met { "" } else { "  missed" }
    );
    is_met
}

fn main() -> Outcome<ExitCode> {
    const TURNS: usize = 5;
    const TIME: &str = "/frame_ms/p50";
    const MEMORY: &str = "/peak_memory_mb";
    let folder = tempfile::tempdir()?;
    write_keys(&folder.path().join("100"), 100)?;
    write_keys(&folder.path().join("10000"), 10_000)?;
    println!("{:36} {:16} {:>8} {:>8} {:>7} {:>7}", "", "ms or MB", "less", "more", "ratio", "target");
    #[rustfmt::skip]
    let rows: [(_, _, &[_], _); 6] = [
        ("2,800 points on 1 and 200 planes", ["--points 2800", "--points 2800 --planes 200"], &[TIME], 1.25),
        ("28,000 points on 1 and 200 planes", ["--points 28000", "--points 28000 --planes 200"], &[TIME], 1.25),
        ("280,000 points on 1 and 200 planes", ["--points 280000", "--points 280000 --planes 200"], &[TIME], 1.25),
        ("28,000 and 280,000 points", ["--points 28000", "--points 280000"], &[TIME, MEMORY], 11.0),
        ("500,000 and 5,000,000 points", ["--points 500000", "--points 5000000"], &[TIME, MEMORY], 11.0),
        ("100 and 10,000 key files", ["100", "10000"], &["/first_frame_ms", MEMORY], 1.5),
    ];
    let mut is_met = true;
    for (name, sides, figures, most) in rows.into_iter().filter(|row| is_wanted(row.0)) {
        let turn = |turn: usize| stress(folder.path(), &format!("{} --count 8", sides[turn % 2]));
        let runs = (0..2 * TURNS).map(turn).collect::<Outcome<Vec<_>>>()?;
        for figure in figures {
            let median = |side: usize| {
                common::median(
                    runs.iter().skip(side).step_by(2).filter_map(|run| run.pointer(figure)?.as_f64()).collect(),
                )
            };
            is_met &= print(name, figure, [0, 1].map(median), most);
        }
    }
    let name = "a loop for one minute and for ten";
    if is_wanted(name) {
        // A hundred keys two frames apart go through the cache many times over. Pixels have no part in it.
        let [start, end] = [1440, 14_400]
            .map(|frames| stress(folder.path(), &format!("100 --every 2 --size 320x180 --count {frames}")));
        is_met &= print(name, MEMORY, [start?, end?].map(peak), 1.05);
    }
    let name = "the temple, first and after 100 s";
    if is_wanted(name) {
        let temple = Path::new(env!("CARGO_MANIFEST_DIR")).join("scenes");
        // Both ends of one run, since the peak while paintings load differs by a quarter between runs.
        let run = stress(&temple, "temple.toml --size 320x180 --count 2400")?;
        is_met &= print(name, "/memory_mb", [0, 1].map(|end| run["memory_mb"][end].as_f64().unwrap_or(f64::NAN)), 1.05);
    }
    for (name, alpha) in
        [("budgets, and 200 opaque 4K paintings", u8::MAX), ("budgets, and 200 glazed 4K paintings", 8)]
    {
        // The paintings in view, their copy on the adapter, and the cache.
        const BUDGETS_MB: f64 = ((512 + 512 + 256) << 20) as f64 / 1e6;
        if is_wanted(name) {
            let run = stress(folder.path(), &write_paintings(folder.path(), 200, alpha)?)?;
            // The program itself takes some too.
            let one = stress(folder.path(), &write_paintings(folder.path(), 1, alpha)?)?;
            is_met &= print(name, MEMORY, [BUDGETS_MB + peak(one), peak(run)], 1.0);
        }
    }
    Ok(if is_met { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
