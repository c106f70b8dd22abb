//! The tables in which the shaders look up colours, built from the palette at one instant.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{DVec3, UVec2, Vec3, Vec4};

use crate::cel::colour::{codes_from_light, encode};
use crate::cel::drawing::{MarkRole, Paint, PicturePixels, Spread, VectorPaint};
use crate::cel::style::PlaneStyle;
use crate::cel::swatches::Swatches;

/// The bit that marks a paint as a gradient or a picture, the number of colours in a gradient's ramp, and the unit in which
/// a paint's pictures are counted, as in `vector_paint.wgsl`.
const GRADIENT: u32 = 1 << 31;
const RAMP: usize = 512;
const PICTURE: u32 = 8;

pub fn srgb(light: DVec3) -> Vec3 {
    light.map(encode).as_vec3()
}

/// The words for one or two pictures. `starts` says where the texels of each are, by the address of its pixels.
fn of_pictures(paint: &Paint, starts: &HashMap<*const PicturePixels, u32>) -> Vec<u32> {
    let shares = if let Paint::Between(_, t) = paint { [1.0 - t, *t] } else { [1.0, 0.0] };
    let (count, mut words) = (paint.pictures().count() as u32, Vec::new());
    for (picture, share) in paint.pictures().zip(shares) {
        let (start, size) =
            picture.pixels.as_ref().map_or((0, UVec2::ONE), |own| (starts[&Arc::as_ptr(own)], own.size));
        words.extend(picture.cel_from_window().inverse().to_cols_array().map(f32::to_bits));
        words.extend([start, size.x, size.y, (count * PICTURE) | u32::from(picture.is_tiled), share.to_bits()]);
    }
    words
}

/// The table for `vector_paint.wgsl`: a 32-bit word for each mark, followed by any gradients and pictures. `pixels` are
/// those of the pictures, in the order in which the adapter holds them.
pub fn of_vector_paint(
    vector_paint: &VectorPaint,
    pixels: &[Arc<PicturePixels>],
    swatches: &Swatches,
    style: &PlaneStyle,
) -> Vec<u32> {
    let mut end = 0;
    let place = |own: &Arc<PicturePixels>| {
        end += own.texels.len() as u32;
        (Arc::as_ptr(own), end - own.texels.len() as u32)
    };
    let starts: HashMap<_, _> = pixels.iter().map(place).collect();
    let (mut words, mut last) = (vec![0; vector_paint.marks.len()], None);
    for (index, mark) in vector_paint.marks.iter().enumerate() {
        let ink = style.ink.filter(|_| mark.role == MarkRole::Ink).map(Paint::flat);
        let (paint, start) = (ink.as_ref().unwrap_or(&mark.paint), words.len() as u32);
        words[index] = match (paint, paint.gradient()) {
            (Paint::Flat(tone), _) => {
                let word = last.filter(|(known, _)| known == tone).map_or_else(
                    || {
                        let [red, green, blue] = codes_from_light(swatches.tone(*tone, style));
                        u32::from_le_bytes([red, green, blue, 0])
                    },
                    |(_, word)| word,
                );
                last.insert((*tone, word)).1
            }
            (_, Some(gradient)) => {
                words.extend(gradient.cel_from_own.inverse().to_cols_array().map(f32::to_bits));
                words.extend(gradient.focus.unwrap_or_default().to_array().map(f32::to_bits));
                let spread =
                    [Spread::Pad, Spread::Reflect, Spread::Repeat].iter().position(|&spread| spread == gradient.spread);
                words.push((spread.unwrap_or_default() as u32) << 1 | u32::from(gradient.focus.is_some()));
                let codes = |colour: Vec4| u32::from_le_bytes(colour.to_array().map(|part| (part * 255.0 + 0.5) as u8));
                words.extend(paint.ramp(RAMP, &|tone| swatches.tone(tone, style)).into_iter().map(codes));
                GRADIENT | start
            }
            (_, None) => {
                words.extend(of_pictures(paint, &starts));
                GRADIENT | start
            }
        };
    }
    words
}

/// Packs a palette for `indexed.wgsl`: the square root of each channel's light, in ten bits.
pub fn of_entries(lights: [Vec3; 256]) -> [u32; 256] {
    lights.map(|light| {
        let [red, green, blue] = light.to_array().map(|part| (part.sqrt() * 1023.0).round() as u32);
        red | green << 10 | blue << 20
    })
}
