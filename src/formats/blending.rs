//! Turning a layer that has a blend mode into one that is simply laid over what is behind it.
//!
//! Planes and marks are composited only with "over". So a blended layer is drawn on its backdrop once, and then the
//! layer is found that gives the same result without blending.

use glam::{U8Vec4, Vec3, Vec4};
use resvg::tiny_skia::{BlendMode, Pixmap};

/// The least share of the backdrop that a colour hides, whatever the backdrop is.
fn hiding(mode: BlendMode, colour: Vec3) -> f32 {
    match mode {
        BlendMode::Multiply | BlendMode::Darken | BlendMode::ColorBurn => 1.0 - colour.min_element(),
        BlendMode::Screen | BlendMode::Lighten | BlendMode::ColorDodge | BlendMode::Plus => colour.max_element(),
        BlendMode::Overlay | BlendMode::SoftLight | BlendMode::HardLight => (2.0 * colour - 1.0).abs().max_element(),
        _ => 1.0,
    }
}

/// Replaces `layer` with the picture that gives `blended` when it is laid over `backdrop`.
///
/// It lets as much of an opaque backdrop through as it can, so that little of the backdrop is carried with it if the
/// two move apart. A grey that multiplies becomes translucent black, which is right over any backdrop.
pub fn unblend(layer: &mut Pixmap, mode: BlendMode, backdrop: &Pixmap, blended: &Pixmap) {
    let shares = |pixel: &[u8; 4]| U8Vec4::from(*pixel).as_vec4() / 255.0;
    let others = backdrop.data().as_chunks().0.iter().zip(blended.data().as_chunks().0);
    for (pixel, (under, wanted)) in layer.data_mut().as_chunks_mut().0.iter_mut().zip(others) {
        let [own, under, wanted] = [&*pixel, under, wanted].map(shares);
        if own.w == 0.0 {
            continue;
        }
        let darkened = (under - wanted) / under.max(Vec4::splat(1e-3));
        let lightened = (wanted - under) / (1.0 - under).max(Vec4::splat(1e-3));
        let needed = darkened.max(lightened).truncate().max_element();
        let alpha = if under.w < 1.0 { own.w } else { needed.max(own.w * hiding(mode, own.truncate() / own.w)) };
        let colour = (wanted - (1.0 - alpha) * under).truncate().clamp(Vec3::ZERO, Vec3::splat(alpha));
        *pixel = (colour.extend(alpha) * 255.0).round().as_u8vec4().into();
    }
}
