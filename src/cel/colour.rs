//! Conversions between sRGB, linear light and Oklab.

use glam::{DMat3, DVec3};

/// Applies sRGB's transfer function to linear light.
pub fn encode(linear: f64) -> f64 {
    if linear <= 0.003_130_8 { 12.92 * linear } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 }
}

pub fn decode(srgb: f64) -> f64 {
    if srgb <= 0.04045 { srgb / 12.92 } else { ((srgb + 0.055) / 1.055).powf(2.4) }
}

pub fn light_from_codes(codes: [u8; 3]) -> DVec3 {
    codes.map(|code| decode(f64::from(code) / 255.0)).into()
}

pub fn codes_from_light(light: DVec3) -> [u8; 3] {
    light.to_array().map(|linear| (encode(linear) * 255.0).round() as u8)
}

// Oklab is defined by two matrices: one to the cube roots of the cones' responses, and one from the responses to light.
const ROOTS_FROM_LAB: DMat3 =
    DMat3::from_cols_array_2d(&[[1.0; 3], [0.396338, -0.105561, -0.089484], [0.215804, -0.063854, -1.291486]]);
const LIGHT_FROM_CONES: DMat3 = DMat3::from_cols_array_2d(&[
    [4.076742, -1.268438, -0.004196],
    [-3.307712, 2.609757, -0.703419],
    [0.230970, -0.341319, 1.707615],
]);

/// Converts an Oklab colour to linear light. The result may lie outside sRGB's gamut.
pub fn light_from_oklab(oklab: DVec3) -> DVec3 {
    let roots = ROOTS_FROM_LAB * oklab;
    LIGHT_FROM_CONES * (roots * roots * roots)
}

pub fn oklab_from_light(light: DVec3) -> DVec3 {
    ROOTS_FROM_LAB.inverse() * (LIGHT_FROM_CONES.inverse() * light).map(f64::cbrt)
}

/// The linear light that lies `t` of the way from one colour to the other, interpolated in Oklab.
pub fn blend([from, to]: [DVec3; 2], t: f64) -> DVec3 {
    light_from_oklab(oklab_from_light(from).lerp(oklab_from_light(to), t)).clamp(DVec3::ZERO, DVec3::ONE)
}

/// Formats a colour as "#rrggbb".
pub fn hex([red, green, blue]: [u8; 3]) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

/// The colour that a beam draws an ink in: as bright as it can be, and white for black.
pub fn beam_colour(srgb: glam::Vec3) -> glam::Vec3 {
    // No beam can draw in a dark colour, and the hue of one this dark would be noise.
    const DARK: f32 = 0.2;
    if srgb.max_element() < DARK { glam::Vec3::ONE } else { srgb / srgb.max_element() }
}
