//! The whole scope frame at 1080p, from inbetweening to tone-mapped pixels in a texture, beside
//! the usual method. Both draw the same moving strokes on P7 with glow 1 and σ = 1 px, and both
//! wait for the adapter.

#[path = "../common/mod.rs"]
mod common;
mod usual;

use std::sync::Arc;

use glam::DMat3;
use multiplane::Result;
use multiplane::unstable::display::{Exposure, Gpu, Pixels, Presenter, Scope};
use multiplane::unstable::drawing::{Cel, wandering_keys};
use multiplane::unstable::inbetween::linear;
use multiplane::unstable::scene::{Placed, Projection, Tube, Viewport};
use usual::Usual;

const SIZE: [u32; 2] = [1920, 1080];
const FPS: f64 = 24.0;
/// The frames from key to key, and as long as P7's trails take to reach their full length.
const INTERVAL: u32 = 48;

/// To and fro between the keys.
fn progress(frame: u32) -> f32 {
    (frame % (2 * INTERVAL)).abs_diff(INTERVAL) as f32 / INTERVAL as f32
}

fn compare(gpu: &Gpu, points: usize) -> Result<[f64; 2]> {
    let keys = wandering_keys(points, 3.0, 1977);
    let tween = linear([&keys[0], &keys[1]], [keys[0].page.center(); 2], 1.0);
    let viewport = Viewport::fit(SIZE, SIZE);
    let projection = Projection { screen_from_cel: DMat3::from_translation(viewport.centre()), ..Projection::FLAT };
    let picture = usual::target(gpu, SIZE, wgpu::TextureFormat::Rgba8Unorm);
    let mut scope = Scope::new(gpu, viewport, &Tube::default(), Pixels::Rgba8)?;
    let mut usual = Usual::new(gpu, &picture, scope.optics(), FPS, points);

    let (mut our_cel, mut usual_cel, mut presenter) = (Arc::new(Cel::default()), Cel::default(), Presenter::default());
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
    Ok(common::race(INTERVAL, INTERVAL, [&mut ours, &mut theirs]))
}

fn main() -> Result<()> {
    let gpu = Gpu::headless()?;
    println!("The scope at 1920x1080 on {}, median of {INTERVAL} frames\n", gpu.name());
    println!("{:>8} {:>10} {:>10} {:>8} {:>14}", "points", "ours, ms", "usual, ms", "ratio", "ours, points/s");
    for points in [2_800, 28_000, 280_000] {
        let [ours, usual] = compare(&gpu, points)?;
        println!("{points:>8} {ours:>10.2} {usual:>10.2} {:>7.1}x {:>14.0}", usual / ours, points as f64 / ours * 1e3);
    }
    Ok(())
}
