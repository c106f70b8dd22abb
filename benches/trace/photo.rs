//! A drawing as a poor camera would see it.

use glam::Vec2;
use multiplane::unstable::cel::painting::{Raster, Samples};
use resvg::tiny_skia::Pixmap;

/// A binomial blur, whose deviation is 1.2 px.
const BLUR: [f32; 7] = [1.0, 6.0, 15.0, 20.0, 15.0, 6.0, 1.0];
/// The deviation of each channel, in codes.
const NOISE: f32 = 6.0;
/// The codes of cream paper in full light, and the share of them that black ink gives back.
const PAPER: [f32; 3] = [240.0, 232.0, 212.0];
const BLACK: f32 = 0.12;

/// It falls by 30% across the page, and by 30% more in a shadow with a soft, slanting edge.
fn light(share: Vec2) -> f32 {
    let shade = ((share.y + 0.3 * share.x - 0.75) / 0.03).clamp(0.0, 1.0);
    (1.0 - 0.3 * share.x) * (1.0 - 0.3 * shade * shade * (3.0 - 2.0 * shade))
}

/// Black ink is where `drawn` is dark, and paper where it is white or clear.
pub fn photograph(drawn: &Pixmap) -> Raster {
    let (width, height) = (drawn.width() as usize, drawn.height() as usize);
    let on_white = |pixel: &[u8; 4]| [0, 1, 2].map(|channel| f32::from(pixel[channel]) + f32::from(255 - pixel[3]));
    let mut seen: Vec<_> = drawn.data().as_chunks().0.iter().map(on_white).map(glam::Vec3::from).collect();
    for (step, side) in [(1, width), (width, height)] {
        let blurred = |at: usize| {
            let own = at / step % side;
            let near = |tap: usize| seen[at - own * step + (own + tap).saturating_sub(3).min(side - 1) * step];
            (0..BLUR.len()).map(|tap| near(tap) * BLUR[tap] / 64.0).sum()
        };
        seen = (0..seen.len()).map(blurred).collect();
    }
    let mut random = fastrand::Rng::with_seed(1977);
    let pixel = |(at, seen): (usize, &glam::Vec3)| {
        let light = light(Vec2::new((at % width) as f32 / width as f32, (at / width) as f32 / height as f32));
        let [red, green, blue] = [0, 1, 2].map(|channel| {
            // The sum of three uniform numbers has a deviation of a half.
            let noise = 2.0 * NOISE * (random.f32() + random.f32() + random.f32() - 1.5);
            (PAPER[channel] * light * (BLACK + (1.0 - BLACK) * seen[channel] / 255.0) + noise).round() as u8
        });
        [red, green, blue, 255]
    };
    Raster {
        size: [drawn.width(), drawn.height()],
        samples: Samples::Bytes(seen.iter().enumerate().map(pixel).collect()),
    }
}
