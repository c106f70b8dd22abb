//! Every SVG under a folder, photographed badly and traced: `cargo bench --bench trace -- FOLDER`.
//!
//! It fails if a trace strays from the true lines or is in too many strokes, or if a photo takes too long.

#[path = "../common/mod.rs"]
mod common;
mod distance;
mod original;
mod photo;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Instant;

use common::{Outcome, corpus};
use distance::{lines_of, mean_distance};
use multiplane::unstable::animate::trace::scan;
use multiplane::unstable::cel::painting::Samples;
use multiplane::unstable::formats::image::Footage;
use original::Original;
use photo::photograph;

const LONGER_SIDE_PX: f32 = 1500.0;
/// Half a millimetre, where the picture is as wide as a sheet of A4.
const PEN_PX: f32 = 3.5;
const MAX_DISTANCE_PX: f64 = 1.0;
const MAX_STROKES: f64 = 1.5;
/// For twelve megapixels.
const MAX_SECONDS: f64 = 3.0;

/// Prints a row for each way of drawing the file, and says of each whether it passed.
fn compare(path: &Path, name: &Path) -> Outcome<Vec<bool>> {
    let Some(original) = Original::new(&std::fs::read_to_string(path)?, LONGER_SIDE_PX) else {
        println!("{:>43}   {}", "resvg finds no lines", name.display());
        return Ok(Vec::new());
    };
    // A fill has no middle line to be compared with.
    let as_drawn = original.is_line_art.then(|| ("as drawn", original.as_drawn()));
    let mut verdicts = Vec::new();
    for (way, drawn) in [("in pen", original.in_pen(PEN_PX))].into_iter().chain(as_drawn) {
        let (truth, traced) = (&original.lines, &lines_of(&scan(photograph(&drawn.ok_or("it cannot be drawn")?))));
        let (astray, missed) = (mean_distance(traced, truth), mean_distance(truth, traced));
        let (found, strokes) = (traced.len(), truth.len());
        let passes = astray.max(missed) <= MAX_DISTANCE_PX && found as f64 <= MAX_STROKES * strokes as f64;
        let remark = if passes { "" } else { ": FAILED" };
        println!("{astray:8.2} {missed:8.2} {found:7} {strokes:7} {way:>9}   {}{remark}", name.display());
        verdicts.push(passes);
    }
    Ok(verdicts)
}

/// The median seconds to read and trace a JPEG of the same page of loops, with so many pixels.
fn seconds(megapixels: f32) -> Outcome<f64> {
    let ring = |at: u32| format!(r#"<circle cx="{}" cy="{}" r="27"/>"#, 40 + at % 8 * 45, 37 + at / 8 * 45);
    let rings: String = (0..48).map(ring).collect();
    let text = format!(r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 400 300">{rings}</svg>"#);
    let side = (megapixels * 1e6 * 4.0 / 3.0).sqrt();
    let drawn = Original::new(&text, side).and_then(|original| original.in_pen(PEN_PX * side / LONGER_SIDE_PX));
    let raster = photograph(&drawn.ok_or("it cannot be drawn")?);
    let Samples::Bytes(pixels) = raster.samples else { return Err("a photograph is bytes".into()) };
    let codes: Vec<_> = pixels.into_iter().flat_map(|[colour @ .., _]| colour).collect();
    let file = tempfile::NamedTempFile::with_suffix(".jpg")?;
    image::save_buffer(&file, &codes, raster.size[0], raster.size[1], image::ColorType::Rgb8)?;
    let mut times = Vec::new();
    for _ in 0..3 {
        let started = Instant::now();
        std::hint::black_box(scan(Footage::open(file.path())?.frame(0)?));
        times.push(started.elapsed().as_secs_f64());
    }
    Ok(common::median(times))
}

fn main() -> Outcome<ExitCode> {
    let folder = common::words().next().map_or("scenes".into(), PathBuf::from);
    let mut verdicts = Vec::new();
    println!("to true  to trace  traced    true");
    for path in corpus::drawings_under(&folder) {
        verdicts.extend(compare(&path, path.strip_prefix(&folder)?)?);
    }
    let is_any_compared = !verdicts.is_empty();
    println!("\nmegapixels   seconds   seconds a megapixel");
    for megapixels in [0.75, 1.5, 3.0, 6.0, 12.0, 24.0, 48.0] {
        let seconds = seconds(megapixels)?;
        println!("{megapixels:10} {seconds:9.2} {:21.3}", seconds / f64::from(megapixels));
        verdicts.extend((megapixels == 12.0).then_some(seconds < MAX_SECONDS));
    }
    let failed = verdicts.iter().filter(|&&passes| !passes).count();
    println!("trace: {} passed, {failed} failed", verdicts.len() - failed);
    Ok(if failed == 0 && is_any_compared { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
