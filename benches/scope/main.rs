//! The whole scope frame at 1080p, from inbetweening to tone-mapped pixels in a texture, beside
//! the usual method. Both draw the same moving strokes on P7 with glow 1 and σ = 1 px, and both
//! wait for the adapter. vello_cpu strokes the same lines, with no phosphor or glow.
//!
//! Words on the command line pick the rows whose names have them. The word `4K` picks a set of larger loads instead,
//! which are for a graphics card, and draws them at 3840x2160.

#[path = "../common/mod.rs"]
mod common;
mod usual;
mod vello;

use std::sync::Arc;

use common::is_wanted;
use common::race::race;
use glam::DMat3;
use kurbo::{Affine, Point};
use multiplane::Result;
use multiplane::unstable::animate::inbetween::linear;
use multiplane::unstable::cel::display_list::{DisplayList, PlacedCel};
use multiplane::unstable::cel::drawing::{Cel, Drawing, Stroke, wandering_keys};
use multiplane::unstable::cel::phosphor::Tube;
use multiplane::unstable::cel::view::{Projection, Viewport};
use multiplane::unstable::display::{Exposure, Gpu, Pixels, Presenter, Scope};
use usual::Usual;
use vello::Vello;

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

#[derive(Clone, Copy, Debug)]
enum Rival {
    Usual,
    Vello,
}

/// The median milliseconds of ours and of the rival.
fn compare(gpu: &Gpu, size: [u32; 2], mut keys: [Drawing; 2], rival: Rival, rounds: u32) -> Result<[f64; 2]> {
    let enlarge = Affine::scale_about(f64::from(size[1]) / 1080.0, keys[0].page.center());
    keys.iter_mut().flat_map(|key| &mut key.strokes).for_each(|stroke| stroke.curve.apply_affine(enlarge));
    let tween = linear([&keys[0], &keys[1]], [keys[0].page.center(); 2], 1.0);
    let viewport = Viewport::fit(size, size);
    let projection = Projection { screen_from_cel: DMat3::from_translation(viewport.centre()), ..Projection::FLAT };
    let picture = usual::target(gpu, size, wgpu::TextureFormat::Rgba8Unorm);
    let mut scope = Scope::new(gpu, viewport, &Tube::default(), Pixels::Rgba8)?;
    let (mut usual, mut vello) =
        (Usual::new(gpu, &picture, scope.optics(), FPS, tween.point_count()), Vello::new(size));

    let (mut our_cel, mut presenter) = (Arc::new(Cel::default()), Presenter::default());
    let mut their_cel = Cel::default();
    let mut ours = |frame| {
        tween.blend(progress(frame), Arc::get_mut(&mut our_cel).expect("the scope keeps no cel"));
        let placed = PlacedCel { projection, ..PlacedCel::flat(our_cel.clone()) };
        scope
            .draw(&DisplayList::of([placed]), &Exposure::of_frame(frame.into(), FPS, false))
            .expect("the frame is within the limits");
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        presenter.present(gpu, &mut encoder, &scope, None, &picture);
        gpu.queue.submit([encoder.finish()]);
        gpu.finish().expect("the adapter works");
    };
    let mut theirs = |frame| {
        tween.blend(progress(frame), &mut their_cel);
        match rival {
            Rival::Usual => usual.draw(&their_cel),
            Rival::Vello => vello.draw(&their_cel),
        }
        gpu.finish().expect("the adapter works");
    };
    Ok(race(rounds, rounds, [&mut ours, &mut theirs]))
}

fn main() -> Result<()> {
    let gpu = Gpu::headless()?;
    let is_4k = common::words().any(|word| word == "4K");
    let size @ [width, height] = if is_4k { [3840, 2160] } else { [1920, 1080] };
    println!("The scope at {width}x{height} on {}, medians in ms\n", gpu.name());
    println!("{:20} {:6} {:>8} {:>8} {:>14}", "load", "rival", "ours", "theirs", "theirs / ours");
    let loads: [(_, fn() -> _, _, _); 10] = [
        ("2,800 points", || strokes(2_800), Rival::Usual, INTERVAL),
        ("28,000 points", || strokes(28_000), Rival::Usual, INTERVAL),
        ("280,000 points", || strokes(280_000), Rival::Usual, INTERVAL),
        ("280,000 points", || strokes(280_000), Rival::Vello, INTERVAL),
        // The usual method is slow over these, and every pixel is lit at once.
        ("long lines", long_lines, Rival::Usual, 8),
        ("a dense knot", knot, Rival::Usual, INTERVAL),
        ("4K, 28,000 points", || strokes(28_000), Rival::Usual, INTERVAL),
        ("4K, 280,000", || strokes(280_000), Rival::Usual, 12),
        ("4K, 2,800,000", || strokes(2_800_000), Rival::Usual, 8),
        ("4K, 10,000,000", || strokes(10_000_000), Rival::Usual, 4),
    ];
    for (name, keys, rival, rounds) in
        loads.into_iter().filter(|load| is_wanted(load.0) && load.0.starts_with("4K") == is_4k)
    {
        let [ours, theirs] = compare(&gpu, size, keys(), rival, rounds)?;
        println!("{name:20} {:6} {ours:>8.1} {theirs:>8.1} {:>13.2}x", format!("{rival:?}"), theirs / ours);
    }
    Ok(())
}
