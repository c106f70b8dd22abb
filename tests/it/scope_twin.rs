//! The shaders against a slow, obvious scope in f64, and against the usual method.

use std::f64::consts::TAU;
use std::sync::Arc;

use glam::{DMat3, DVec2, DVec3};
use kurbo::{Point, Vec2};
use multiplane::unstable::cel::display_list::{DisplayList, PlacedCel};
use multiplane::unstable::cel::drawing::wandering_keys;
use multiplane::unstable::cel::phosphor::Tube;
use multiplane::unstable::cel::view::{Projection, Viewport};
use multiplane::unstable::display::{Exposure, Gpu, Optics, Pixels, Presenter, Scope, Tuning, read_back};

use crate::support::{GPU, difference};
use crate::tube::{flat, line};
use crate::usual::{self, Usual};

/// Tall enough for σ = 1 px. The drawing stays in one corner, which is all that the twin draws.
const SIZE: [u32; 2] = [1083, 1080];
const CORNER: usize = 300;
const FPS: f64 = 24.0;

fn strokes(frame: i64) -> Vec<Vec<Point>> {
    let shift = Vec2::new(3.7, 1.3) * frame as f64;
    let spiral = (0..90).map(|step| {
        Point::new(150.0, 140.0) + shift + Vec2::from_angle(f64::from(step) * 0.15) * (8.0 + f64::from(step) * 0.5)
    });
    let zigzag = (0..8).map(|step| Point::new(100.0 + 9.0 * f64::from(step), 100.0 + 14.0 * f64::from(step % 2)));
    vec![spiral.collect(), zigzag.collect(), line((95.0, 210.0), (205.0, 190.0 - 4.0 * frame as f64))]
}

/// A Gaussian spot of `sigma`, set down every tenth of σ along each segment.
fn sweep(strokes: &[Vec<Point>], sigma: f64, energy: f64, light: &mut [f64]) {
    for ends in strokes.iter().flat_map(|stroke| stroke.windows(2)) {
        let steps = (ends[0].distance(ends[1]) * 10.0 / sigma).ceil();
        let mass = energy * ends[0].distance(ends[1]) / steps / (TAU * sigma * sigma);
        for step in 0..steps as u32 {
            let at = ends[0].lerp(ends[1], (f64::from(step) + 0.5) / steps);
            let near = |centre: f64| {
                let pixels = (centre - 5.0 * sigma) as usize..CORNER.min((centre + 5.0 * sigma) as usize);
                pixels
                    .map(|pixel| (pixel, (-0.5 * ((pixel as f64 + 0.5 - centre) / sigma).powi(2)).exp()))
                    .collect::<Vec<_>>()
            };
            let columns = near(at.x);
            for (y, down) in near(at.y) {
                columns.iter().for_each(|(x, across)| light[y * CORNER + x] += mass * down * across);
            }
        }
    }
}

/// The linear light of frame `last`. Each frame's drive is weighted by the phosphor's own law.
fn twin(optics: &Optics, last: i64) -> Vec<DVec3> {
    let phosphor = &optics.tube.phosphor;
    // The mean, over frame `last`, of what is left of a beam that was cut off at the end of `frame`.
    let left = |frame: i64| match frame {
        _ if frame == last => 1.0,
        _ => {
            (0..100)
                .map(|step| {
                    phosphor.law.light_after(((last - 1 - frame) as f64 + (f64::from(step) + 0.5) / 100.0) / FPS)
                })
                .sum::<f64>()
                / 100.0
        }
    };
    let mut light = vec![DVec3::ZERO; CORNER * CORNER];
    for frame in 0..=last {
        let mut drive = vec![0.0; CORNER * CORNER];
        sweep(&strokes(frame), optics.spot_sigma_px, optics.line_energy, &mut drive);
        for (sigma, share) in optics.halo_sigmas_px.into_iter().zip(optics.halo_shares) {
            sweep(&strokes(frame), sigma, optics.line_energy * share, &mut drive);
        }
        let share = left(frame) - if frame == 0 { 0.0 } else { left(frame - 1) };
        let colour = phosphor.afterglow * share + phosphor.flash * f64::from(frame == last);
        light.iter_mut().zip(drive).for_each(|(light, drive)| *light += colour * drive);
    }
    light
}

fn tone_map(light: DVec3) -> [u8; 3] {
    let white = 0.24 * light.max_element() * (light.max_element() / 2.0).min(1.0);
    (light + white).to_array().map(|x| (255.0 * (1.1 * x / ((x + 0.009) * (x + 0.8)).sqrt()).min(1.0)).round() as u8)
}

fn corner<P: bytemuck::Pod>(gpu: &Gpu, tube: &Tube, pixels: Pixels, last: i64) -> Vec<P> {
    let mut scope = Scope::new(gpu, Viewport::fit(SIZE, SIZE), tube, pixels).unwrap();
    (0..=last).for_each(|frame| {
        scope.draw(&DisplayList::of([flat(strokes(frame))]), &Exposure::of_frame(frame, FPS, frame == 0)).unwrap()
    });
    read_back::<P>(gpu, &scope)
        .unwrap()
        .chunks(SIZE[0] as usize)
        .take(CORNER)
        .flat_map(|row| row[..CORNER].to_vec())
        .collect()
}

#[test]
fn the_shaders_agree_with_the_twin_in_both_tunings() {
    let tube = Tube { dwell: 0.0, ..Tube::default() };
    let expected = twin(&Optics::new(&tube, SIZE), 5);
    let peak = Optics::new(&tube, SIZE).line_energy / TAU.sqrt() * tube.phosphor.flash.z;
    for tuning in [Tuning::Software, Tuning::Hardware] {
        let mut gpu = GPU.clone();
        gpu.tuning = tuning;
        let linear = corner::<[f32; 4]>(&gpu, &tube, Pixels::Linear, 5);
        let errors = linear
            .iter()
            .zip(&expected)
            .map(|(pixel, twin)| (glam::Vec3::from_slice(pixel).as_dvec3() - *twin).abs().max_element() / peak);
        let (worst, mean) = (errors.clone().fold(0.0, f64::max), errors.sum::<f64>() / expected.len() as f64);
        assert!(worst < 0.04 && mean < 5e-4, "{tuning:?}: worst {worst}, mean {mean} of a line's peak");

        let shown: Vec<_> = corner::<[u8; 4]>(&gpu, &tube, Pixels::Bgra8, 5)
            .iter()
            .map(|&[blue, green, red, _]| [red, green, blue])
            .collect();
        let (worst, mean) = difference(
            shown.as_flattened(),
            expected.iter().map(|&light| tone_map(light)).collect::<Vec<_>>().as_flattened(),
        );
        assert!(worst <= 12 && mean < 0.6, "{tuning:?}: worst {worst}, mean {mean} of 255");
    }
}

/// Without the fourth byte, which a picture does not use.
fn colours(bytes: &[u8]) -> Vec<u8> {
    bytes.chunks(4).flat_map(|pixel| pixel[..3].to_vec()).collect()
}

fn texture_pixels(texture: &wgpu::Texture) -> Vec<u8> {
    let usage = wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ;
    let size = u64::from(4 * texture.width() * texture.height());
    let buffer =
        GPU.device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false });
    let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * texture.width()), ..Default::default() };
    let mut encoder = GPU.device.create_command_encoder(&Default::default());
    encoder.copy_texture_to_buffer(
        texture.as_image_copy(),
        wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
        texture.size(),
    );
    let (mapped, wait) = std::sync::mpsc::channel();
    encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., move |result| mapped.send(result).unwrap());
    GPU.queue.submit([encoder.finish()]);
    GPU.finish().unwrap();
    wait.recv().unwrap().unwrap();
    buffer.get_mapped_range(..).unwrap().to_vec()
}

/// The benchmark is fair only if both draw the same thing.
#[test]
fn the_usual_method_draws_the_same_still_picture() {
    let size = [1920, 1080];
    let [drawing, _] = wandering_keys(2_800, 3.0, 1977);
    let cel = Arc::new(drawing.cel(drawing.page.center(), 1.0));
    let mut scope =
        Scope::new(&GPU, Viewport::fit(size, size), &Tube { dwell: 0.0, ..Tube::default() }, Pixels::Rgba8).unwrap();
    let projection =
        Projection { screen_from_cel: DMat3::from_translation(DVec2::new(960.0, 540.0)), ..Projection::FLAT };
    scope
        .draw(
            &DisplayList::of([PlacedCel { projection, ..PlacedCel::flat(cel.clone()) }]),
            &Exposure::of_frame(0, FPS, true),
        )
        .unwrap();
    let picture = usual::target(&GPU, size, wgpu::TextureFormat::Rgba8Unorm);
    // At one frame in ten seconds, its afterglow settles at once.
    Usual::new(&GPU, &picture, scope.optics(), 0.1, 2_800).draw(&cel);
    let ours = colours(read_back::<[u8; 4]>(&GPU, &scope).unwrap().as_flattened());
    assert!(ours.iter().any(|&value| value > 150), "nothing is drawn");
    let (worst, mean) = difference(&ours, &colours(&texture_pixels(&picture)));
    // The worst is where its quads end, 3σ out. A missing line would differ by over 200.
    assert!(worst <= 48 && mean < 0.5, "worst {worst}, mean {mean} of 255");
}

#[test]
fn a_surface_that_cannot_be_copied_to_gets_the_same_letterboxed_picture() {
    let mut scope = Scope::new(&GPU, Viewport::fit([1, 1], [320, 250]), &Tube::default(), Pixels::Rgba8).unwrap();
    scope.draw(&DisplayList::of([flat(strokes(0))]), &Exposure::of_frame(0, FPS, true)).unwrap();
    let expected = colours(read_back::<[u8; 4]>(&GPU, &scope).unwrap().as_flattened());
    assert!(expected.iter().any(|&value| value > 150));
    for usage in [wgpu::TextureUsages::COPY_DST, wgpu::TextureUsages::empty()] {
        let surface = GPU.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width: 320, height: 250, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: wgpu::TextureFormat::Rgba8Unorm,
            usage: usage | wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
            view_formats: &[],
        });
        let mut encoder = GPU.device.create_command_encoder(&Default::default());
        Presenter::default().present(&GPU, &mut encoder, &scope, None, &surface);
        GPU.queue.submit([encoder.finish()]);
        assert!(colours(&texture_pixels(&surface)) == expected, "{usage:?}");
    }
}
