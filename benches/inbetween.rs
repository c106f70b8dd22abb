//! How long the automatic method takes to prepare a pair of keys, and to blend a frame:
//! `cargo bench --bench inbetween -- [FOLDER]`. Each folder in that one is a sequence of drawings or scans.

mod common;
#[expect(dead_code, reason = "only the motions are wanted here")]
#[path = "quality/trial.rs"]
mod trial;

use std::hint::black_box;
use std::path::{Path, PathBuf};

use common::race::race;
use multiplane::unstable::animate::inbetween::{MatchPlan, Tween};
use multiplane::unstable::cel::drawing::{Cel, Drawing, wandering_keys};
use multiplane::unstable::disk::{Reader, open_art};
use multiplane::unstable::scene::ArtSource;
use trial::{Case, Trial};

/// Two bent and scrambled keys of `strokes` strokes, each of `each` points.
fn keys(strokes: usize, each: usize) -> [Drawing; 2] {
    let [mut drawing, _] = wandering_keys(100 * strokes, 6.0, 1977);
    drawing.strokes.iter_mut().for_each(|stroke| stroke.curve.truncate(each));
    Trial::new(&drawing, Case::Bent, 1).keys
}

fn prepare([from, to]: &[Drawing; 2]) -> Tween {
    MatchPlan::new([from, to], [from.page.center(); 2], &[]).expect("there are no hints").tween([from, to], 0.2)
}

/// Prepares each drawing of each sequence under `folder` with the next but one. Reading and tracing are not timed.
fn real_pairs(folder: &Path) -> multiplane::Result<()> {
    let (reader, mut times) = (Reader::new(|_| {}), Vec::new());
    for sequence in folder.read_dir().into_iter().flatten().flatten().filter(|entry| entry.path().is_dir()) {
        let mut paths: Vec<_> =
            sequence.path().read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect();
        paths.sort();
        let read = |path: &PathBuf| {
            let art = open_art(ArtSource::File(path.as_path().into()), &Default::default(), None, 24.0, [1000; 2])?;
            reader.drawing(&art.scanned().expect("each file is one picture"))
        };
        for keys in paths.iter().map(read).collect::<multiplane::Result<Vec<_>>>()?.windows(3) {
            let keys = [&keys[0], &keys[2]].map(|key| key.whole(true).clone());
            times.extend(race(0, 1, [&mut |_| drop(prepare(&keys))]));
        }
    }
    assert!(!times.is_empty(), "there are no sequences under {}", folder.display());
    times.sort_by(f64::total_cmp);
    println!(
        "prepare {} real pairs: median {:.0} ms, slowest {:.0} ms",
        times.len(),
        times[times.len() / 2],
        times[times.len() - 1]
    );
    Ok(())
}

fn main() -> multiplane::Result<()> {
    common::words().try_for_each(|folder| real_pairs(folder.as_ref()))?;
    let (small, large) = (keys(200, 35), keys(2000, 35));
    let [small_ms, large_ms] = race(1, 5, [&mut |_| drop(prepare(&small)), &mut |_| drop(prepare(&large))]);
    println!("prepare  7,000 points in   200 strokes {small_ms:8.1} ms");
    println!("prepare 70,000 points in 2,000 strokes {large_ms:8.1} ms, {:.1}x as long", large_ms / small_ms);

    let tween = prepare(&keys(6000, 100));
    let (mut cel, source, mut copy) = (Cel::default(), vec![1_u8; tween.bytes_read()], vec![0; tween.bytes_read()]);
    let [blend_ms, copy_ms] =
        race(4, 40, [&mut |_| tween.blend(0.3, &mut cel), &mut |_| black_box(&mut copy).copy_from_slice(&source)]);
    let (points, megabytes) = (tween.point_count(), tween.bytes_read() as f64 / 1e6);
    println!(
        "blend {points} points {blend_ms:.2} ms; copy the {megabytes:.0} MB it reads {copy_ms:.2} ms; {:.2}x",
        blend_ms / copy_ms
    );
    Ok(())
}
