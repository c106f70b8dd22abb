//! XY sound at 192 kHz beside the usual method, the memory that an hour of it takes, and the blank travel of the
//! plotter drawings under any folder that is named: `cargo bench --bench signals -- FOLDER`.

mod common;
#[path = "scope/usual.rs"]
mod usual;

use std::f32::consts::TAU;
use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use common::Outcome;
use common::race::race;
use glam::{DMat3, DVec2, Vec2};
use multiplane::unstable::animate::signal::{LitLine, Tour};
use multiplane::unstable::app::film::legs;
use multiplane::unstable::app::stress::resident_mb;
use multiplane::unstable::cel::display_list::{DisplayList, PlacedCel};
use multiplane::unstable::cel::drawing::{Cel, Line, Style};
use multiplane::unstable::cel::phosphor::Tube;
use multiplane::unstable::cel::view::{Projection, Viewport};
use multiplane::unstable::disk::{Inputs, Reader, open_signal};
use multiplane::unstable::display::{Exposure, Gpu, Pixels, Presenter, Scope};
use multiplane::unstable::formats::wav;
use multiplane::unstable::host::{FrameSource, Overrides, SignalRenderer, SignalRequest};
use multiplane::unstable::scene::Signal;

const SIZE: [u32; 2] = [1280, 720];
const RATE: u32 = 192_000;
const FPS: u32 = 24;
const SECONDS: u32 = 10;

/// A knot that is gone round 110 times a second and turns, with a ripple on it.
fn music(sample: u32) -> Vec2 {
    let angle = |hz: f64| (hz * f64::from(sample) / f64::from(RATE)).fract() as f32 * TAU;
    [(110.0, 0.5), (-220.3, 0.3), (2530.5, 0.06)].map(|(hz, size)| Vec2::from_angle(angle(hz)) * size).iter().sum()
}

fn record(path: &Path, repeats: u32) -> Outcome<Signal> {
    let levels = (0..SECONDS * RATE).flat_map(|sample| (music(sample) * 32767.0).as_i16vec2().to_array());
    let (bytes, mut file) = (Vec::from_iter(levels.flat_map(i16::to_le_bytes)), std::fs::File::create(path)?);
    file.write_all(&wav::opening(RATE, 2, u64::from(repeats * SECONDS * RATE), 1.0))?;
    (0..repeats).try_for_each(|_| file.write_all(&bytes))?;
    Ok(open_signal(&path.into(), FPS.into())?)
}

fn request(frame: u32, tube: &Tube) -> SignalRequest {
    let (seconds, px_each) = (1.0 / f64::from(FPS), f64::from(SIZE[1]) / Signal::SPAN);
    let (start_seconds, afterglow) = (f64::from(frame) * seconds, tube.phosphor.law);
    SignalRequest { start_seconds, seconds, anchor: [0.5; 2], px_each, afterglow, is_inked: false }
}

/// Ours reads, upsamples and weighs the file. The usual method is handed its samples, and draws a quad for each.
fn compare(signal: &Signal, tube: &Tube) -> Outcome<()> {
    let (gpu, viewport, each) = (Gpu::headless()?, Viewport::fit(SIZE, SIZE), RATE / FPS);
    let screen_from_cel =
        DMat3::from_scale_angle_translation(DVec2::splat(request(0, tube).px_each), 0.0, viewport.centre());
    let projection = Projection { screen_from_cel, ..Projection::FLAT };
    let picture = usual::target(&gpu, SIZE, wgpu::TextureFormat::Rgba8Unorm);
    let mut scope = Scope::new(&gpu, viewport, tube, Pixels::Rgba8)?;
    let mut usual = usual::Usual::new(&gpu, &picture, scope.optics(), FPS.into(), each as usize);
    let (mut tracer, mut presenter, mut cel) = (SignalRenderer::default(), Presenter::default(), Cel::default());
    let points = Vec::from_iter((0..SECONDS * RATE).map(|sample| music(sample) * SIZE[1] as f32 / 2.0));
    cel.lines.push(Line { start: 0, end: each + 1, pen: Style::PLAIN.pen(), dwell: [0.0; 2] });
    let mut ours = |frame| {
        let cel = tracer.cel(signal, &request(frame, tube)).expect("the file was just written");
        let placed = PlacedCel { projection, ..PlacedCel::flat(cel.into()) };
        scope
            .draw(&DisplayList::of([placed]), &Exposure::of_frame(frame.into(), FPS.into(), false))
            .expect("it is within the limits");
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        presenter.present(&gpu, &mut encoder, &scope, None, &picture);
        gpu.queue.submit([encoder.finish()]);
        gpu.finish().expect("the adapter works");
    };
    let mut theirs = |frame| {
        cel.points = points[(frame * each) as usize..][..=each as usize].into();
        usual.draw(&cel);
        gpu.finish().expect("the adapter works");
    };
    let [ours, theirs] = race(48, 96, [&mut ours, &mut theirs]);
    println!(
        "A 720p frame on {}: ours {ours:.1} ms, the usual method {theirs:.1} ms, {:.2}x",
        gpu.name(),
        theirs / ours
    );
    Ok(())
}

/// Draws a frame in every second of it, so that it is read straight through.
fn memory(signal: &Signal, tube: &Tube) -> Outcome<()> {
    let (mut tracer, mut peak) = (SignalRenderer::default(), 0.0_f64);
    for second in 0..signal.seconds() as u32 {
        tracer.cel(signal, &request(second * FPS, tube))?;
        peak = peak.max(resident_mb());
    }
    println!("{:6} s: {peak} MB at most", signal.seconds());
    Ok(())
}

fn travel(drawing: &Path) -> Outcome<()> {
    let reader = Arc::new(Reader::new(|_| {}));
    let scene = Inputs::new([drawing]).open(&reader)?;
    let (viewport, mut random) = (Viewport::fit(scene.size, scene.size), fastrand::Rng::with_seed(1977));
    let blank = |legs: &[LitLine]| {
        legs.windows(2).filter_map(|pair| Some(pair[0].points.last()?.distance(pair[1].points[0]))).sum::<f32>()
    };
    Ok(FrameSource::new(scene.into(), reader, viewport, FPS.into())?.run(0..=0, |_, frame| {
        let mut legs = legs(&frame, Overrides::OFF, &viewport);
        let ours = blank(&Tour::default().order(&legs));
        let shuffled = (0..20).map(|_| {
            random.shuffle(&mut legs);
            blank(&legs) / 20.0
        });
        let share = 100.0 * ours / shuffled.sum::<f32>();
        println!("{}: {} strokes, {share:.1}% of the shuffled travel", drawing.display(), legs.len());
        Ok(())
    })?)
}

fn main() -> Outcome<()> {
    let (folder, tube) = (tempfile::tempdir()?, Tube { focus: 1.5, ..Tube::default() });
    let (short, long) =
        (record(&folder.path().join("short.wav"), 1)?, record(&folder.path().join("long.wav"), 3600 / SECONDS)?);
    memory(&short, &tube)?;
    memory(&long, &tube)?;
    drop(std::fs::remove_file(folder.path().join("long.wav")));
    compare(&short, &tube)?;
    for corpus in common::words() {
        let files =
            Path::new(&corpus).read_dir()?.flatten().filter_map(|folder| folder.path().read_dir().ok()).flatten();
        let mut drawings = files.flatten().filter(|file| file.file_name().to_string_lossy().starts_with("plotter"));
        drawings.try_for_each(|drawing| travel(&drawing.path()))?;
    }
    Ok(())
}
