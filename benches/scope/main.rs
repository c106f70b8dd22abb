//! The whole scope frame at 1080p, from inbetweening to tone-mapped pixels in a texture, beside
//! the usual method. Both draw the same moving strokes on P7 with glow 1 and σ = 1 px, and both
//! wait for the adapter. vello_cpu strokes the same lines, with no phosphor or glow.
//!
//! Words on the command line pick the rows whose names have them.

#[path = "../common/mod.rs"]
mod common;
mod usual;
mod vello;

use std::sync::Arc;

use glam::DMat3;
use kurbo::{Affine, Point};
use multiplane::Result;
use multiplane::unstable::display::{Exposure, Gpu, Pixels, Presenter, Scope};
use multiplane::unstable::drawing::{Cel, Drawing, Stroke, wandering_keys};
use multiplane::unstable::inbetween::linear;
use multiplane::unstable::scene::{Placed, Projection, Tube, Viewport};
use usual::Usual;
use vello::Vello;

const SIZE: [u32; 2] = [1920, 1080];
const FPS: f64 = 24.0;
/// The frames from key to key, and as long as P7's trails take to reach their full length.
const INTERVAL: u32 = 48;

/// To and fro between the keys.
fn progress(frame: u32) -> f32 {
    (frame % (2 * INTERVAL)).abs_diff(INTERVAL) as f32 / INTERVAL as f32
}

fn strokes(points: usize) -> [Drawing; 2] {
    wandering_keys(points, 3.0, 1977)
}

/// 2,000 lines from the left edge to the right.
fn long_lines() -> [Drawing; 2] {
    let mut random = fastrand::Rng::with_seed(1977);
    strokes(0).map(|key| {
        let line = |_| Stroke::through([0.0, 1920.0].map(|x| Point::new(x, 1080.0 * random.f64())));
        Drawing { strokes: (0..2000).map(line).collect(), ..key }
    })
}

/// 28,000 points, 3 px apart, within about 100 px.
fn knot() -> [Drawing; 2] {
    let mut keys = wandering_keys(28_000, 60.0, 1977);
    let shrink = Affine::scale_about(0.05, keys[0].page.center());
    keys.iter_mut().flat_map(|key| &mut key.strokes).for_each(|stroke| stroke.curve.apply_affine(shrink));
    keys
}

/// The median milliseconds of ours, the usual method and vello_cpu.
fn compare(gpu: &Gpu, keys: &[Drawing; 2], rounds: u32) -> Result<[f64; 3]> {
    let tween = linear([&keys[0], &keys[1]], [keys[0].page.center(); 2], 1.0);
    let viewport = Viewport::fit(SIZE, SIZE);
    let projection = Projection { screen_from_cel: DMat3::from_translation(viewport.centre()), ..Projection::FLAT };
    let picture = usual::target(gpu, SIZE, wgpu::TextureFormat::Rgba8Unorm);
    let mut scope = Scope::new(gpu, viewport, &Tube::default(), Pixels::Rgba8)?;
    let (mut usual, mut vello) =
        (Usual::new(gpu, &picture, scope.optics(), FPS, tween.point_count()), Vello::new(SIZE));

    let (mut our_cel, mut presenter) = (Arc::new(Cel::default()), Presenter::default());
    let [mut usual_cel, mut vello_cel] = [(); 2].map(|()| Cel::default());
    let mut ours = |frame| {
        tween.blend(progress(frame), Arc::get_mut(&mut our_cel).expect("the scope keeps no cel"));
        let placed = Placed { projection, ..Placed::flat(our_cel.clone()) };
        scope.draw(&[placed], &Exposure::of_frame(frame.into(), FPS, false)).expect("the frame is within the limits");
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        presenter.present(gpu, &mut encoder, &scope, None, &picture);
        gpu.queue.submit([encoder.finish()]);
        gpu.finish().expect("the adapter works");
    };
    let mut theirs = |frame| {
        tween.blend(progress(frame), &mut usual_cel);
        usual.draw(&usual_cel);
        gpu.finish().expect("the adapter works");
    };
    let mut library = |frame| {
        tween.blend(progress(frame), &mut vello_cel);
        vello.draw(&vello_cel);
    };
    Ok(common::race(rounds, rounds, [&mut ours, &mut theirs, &mut library]))
}

fn main() -> Result<()> {
    let (gpu, words) =
        (Gpu::headless()?, Vec::from_iter(std::env::args().skip(1).filter(|word| !word.starts_with('-'))));
    println!("The scope at 1920x1080 on {}, medians in ms\n", gpu.name());
    println!(
        "{:16} {:>8} {:>8} {:>12} {:>10} {:>12}",
        "load", "ours", "usual", "usual / ours", "vello_cpu", "ours / vello"
    );
    let loads: [(_, fn() -> _, _); 5] = [
        ("2,800 points", || strokes(2_800), INTERVAL),
        ("28,000 points", || strokes(28_000), INTERVAL),
        ("280,000 points", || strokes(280_000), INTERVAL),
        // The usual method takes seconds over a frame of these.
        ("long lines", long_lines, 4),
        ("a dense knot", knot, INTERVAL),
    ];
    for (name, keys, rounds) in
        loads.into_iter().filter(|load| words.is_empty() || words.iter().any(|word| load.0.contains(word)))
    {
        let [ours, usual, vello] = compare(&gpu, &keys(), rounds)?;
        println!("{name:16} {ours:>8.1} {usual:>8.1} {:>11.1}x {vello:>10.1} {:>11.2}x", usual / ours, ours / vello);
    }
    Ok(())
}
