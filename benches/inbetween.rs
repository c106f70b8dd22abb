//! How long the automatic method takes to prepare a pair of keys, and to blend a frame.

mod common;
#[expect(dead_code, reason = "only the motions are wanted here")]
#[path = "quality/trial.rs"]
mod trial;

use std::hint::black_box;

use common::race::race;
use multiplane::unstable::drawing::{Cel, Drawing, wandering_keys};
use multiplane::unstable::inbetween::{Plan, Tween};
use trial::{Case, Trial};

/// Two bent and scrambled keys of `strokes` strokes, each of `each` points.
fn keys(strokes: usize, each: usize) -> [Drawing; 2] {
    let [mut drawing, _] = wandering_keys(100 * strokes, 6.0, 1977);
    drawing.strokes.iter_mut().for_each(|stroke| stroke.curve.truncate(each));
    Trial::new(&drawing, Case::Bent, 1).keys
}

fn prepare([from, to]: &[Drawing; 2]) -> Tween {
    Plan::new([from, to], [from.page.center(); 2], &[]).expect("there are no hints").tween([from, to], 0.2)
}

fn main() {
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
}
