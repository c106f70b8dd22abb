//! Input that is past a limit, or damaged.

use std::path::Path;

use multiplane::unstable::cel::limits;

use crate::support::{CHECKOUT, Folder, PROGRAM, Ran, files_under, page};

#[test]
fn what_is_past_a_limit_is_refused_within_4_gib() {
    let folder = Folder::new();
    folder.write("big.svg", page(&format!("<path d='M1 1{}'/>", "l9 9-9-9".repeat(50_000))));
    let dashed = "<path d='M0 0H99' stroke-dasharray='0.00005'/>".repeat(40);
    for (name, contents, words) in [
        ("planes.toml", "[[plane]]\n".repeat(3_000_000), "more planes"),
        ("inline.toml", format!("plane = [{}]", "{},".repeat(limits::PLANES + 1)), "more planes"),
        ("marks.toml", format!("size = [{}]", "1,".repeat(limits::SCENE_MARKS)), "commas"),
        ("frame.toml", "[[plane]]\nkey = [{ frame = 0, art = 'big.svg' }]\n".repeat(4000), "--budget"),
        ("dashes.svg", page(&dashed), "dashes"),
        ("face.obj", format!("v 0 0 0\nf {}", "1 ".repeat(limits::MODEL_TRIANGLES + 3)), "triangles"),
    ] {
        folder.write(name, contents);
        let script = format!("ulimit -v 4194304; exec {PROGRAM} render {name} -o out.svg");
        Ran::from(folder.command("bash").args(["-c", &script]).output().unwrap()).fails(1, &[name, "limit", words]);
    }
}

/// A short, seeded share of what `scripts/fuzz` does.
#[test]
fn damaged_files_are_read_or_refused_by_name() {
    let (folder, kept, mut random) =
        (Folder::new(), Path::new(CHECKOUT).join("tests/promises/1"), fastrand::Rng::with_seed(1977));
    for path in files_under(&kept.join("art")) {
        folder.write(&format!("art/{}", path.file_name().unwrap().display()), std::fs::read(path).unwrap());
    }
    for name in ["stand.toml", "figure.toml", "art/ring.ild", "art/steps.bvh", "art/hills.iff", "art/dusk.gpl"] {
        let (whole, mut refusals) = (std::fs::read(kept.join(name)).unwrap(), 0);
        for _ in 0..100 {
            let (mut bytes, at) = (whole.clone(), random.usize(..whole.len()));
            match random.u8(..3) {
                0 => bytes.truncate(at),
                1 => bytes[at] = random.u8(..),
                _ => bytes[at] = whole[random.usize(..whole.len())],
            }
            let path = folder.write(&name.replace("art/", ""), bytes);
            if let Err(fault) = crate::read::whole(&path) {
                assert!(matches!(&fault, multiplane::Error::Input(report) if report.file == path), "{fault}");
                refusals += 1;
            }
        }
        assert!((1..100).contains(&refusals), "{name}: {refusals}");
    }
}
