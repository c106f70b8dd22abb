//! A 720p frame of a turning model of 10,000 triangles and of 100,000, in each look: `cargo bench --bench models`.
//!
//! The model is a knotted tube, which hides much of itself. Times are medians from `multiplane stress`.

mod common;

use std::f32::consts::TAU;
use std::fmt::Write;

use common::{Outcome, stress};
use glam::Vec3;

/// A trefoil of `along` by `around` quadrilaterals, as OBJ.
fn knot(along: usize, around: usize) -> Result<String, std::fmt::Error> {
    let spine = |t: f32| Vec3::new(t.sin() + 2.0 * (2.0 * t).sin(), t.cos() - 2.0 * (2.0 * t).cos(), -(3.0 * t).sin());
    let mut text = String::new();
    for (ring, step) in (0..along).flat_map(|ring| (0..around).map(move |step| (ring, step))) {
        let (t, turn) = (TAU * ring as f32 / along as f32, TAU * step as f32 / around as f32);
        let heading = (spine(t + 1e-3) - spine(t)).normalize();
        let side = heading.cross(Vec3::Z).normalize();
        let at = spine(t) + 0.5 * (side * turn.cos() + heading.cross(side) * turn.sin());
        writeln!(text, "v {} {} {}", at.x, at.y, at.z)?;
    }
    for (ring, step) in (0..along).flat_map(|ring| (0..around).map(move |step| (ring, step))) {
        let [a, b, c, d] = [(0, 0), (0, 1), (1, 1), (1, 0)]
            .map(|(on, round)| (ring + on) % along * around + (step + round) % around + 1);
        writeln!(text, "f {a} {b} {c} {d}")?;
    }
    Ok(text)
}

fn main() -> Outcome<()> {
    let folder = tempfile::tempdir()?;
    println!("triangles  look     ms a frame  of which the host");
    for (along, around) in [(200, 25), (625, 80)] {
        std::fs::write(folder.path().join("knot.obj"), knot(along, around)?)?;
        for look in ["scope", "colour"] {
            let run = stress(folder.path(), &format!("knot.obj --size 1280x720 --count 96 --look {look}"))?;
            let [frame, host] = ["/frame_ms/p50", "/device_ms/host"]
                .map(|path| run.pointer(path).and_then(|ms| ms.as_f64()).unwrap_or(f64::NAN));
            println!("{:9}  {look:8} {frame:10.1} {host:10.1}", 2 * along * around);
        }
    }
    Ok(())
}
