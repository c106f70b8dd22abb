//! Paints that usvg cannot read, in words that it can.

use glam::{DMat3, DVec3};

use super::css;

pub fn is_readable(paint: &str) -> bool {
    svgtypes::Paint::from_str(paint).is_ok()
}

/// What `paint` means as a value of `property`, or else its fallback.
pub fn reword(property: &str, paint: &str) -> Option<String> {
    let reworded = match css::call(paint) {
        Some((name, link, fallback)) if name.eq_ignore_ascii_case("url") => {
            format!("url({link}) {}", colour(fallback).unwrap_or_default())
        }
        _ => match paint.to_ascii_lowercase().as_str() {
            "" | "unset" | "revert" | "revert-layer" => "inherit".into(),
            "initial" => if property == "stroke" { "none" } else { "black" }.into(),
            _ => colour(paint)?,
        },
    };
    is_readable(&reworded).then_some(reworded)
}

fn colour(text: &str) -> Option<String> {
    let text = text.to_ascii_lowercase();
    let text = match css::call(&text) {
        Some(("light-dark", choices, _)) => css::cut(choices, b",").0,
        _ => &text,
    };
    // An ICC or device colour comes after its sRGB fallback.
    match css::cut(text, b" \t\n").0 {
        "currentcolor" => Some("currentColor".into()),
        first if is_readable(first) => Some(first.into()),
        first => function(first),
    }
}

fn function(text: &str) -> Option<String> {
    let (name, arguments, _) = css::call(text)?;
    let arguments = css::split(arguments, b" \t\n,/");
    let arguments: Vec<_> = arguments.into_iter().map(|word| if word == "none" { "0" } else { word }).collect();
    let (space, [a, b, c], alpha) = match (name, &arguments[..]) {
        ("color", [space, a, b, c, alpha @ ..]) => (*space, [*a, *b, *c], alpha),
        (_, [a, b, c, alpha @ ..]) => (name, [*a, *b, *c], alpha),
        _ => return None,
    };
    let alpha = alpha.first().map_or(Some(1.0), |alpha| css::number(alpha, 1.0))?;
    let channels = |whole| Some(DVec3::new(css::number(a, whole)?, css::number(b, whole)?, css::number(c, whole)?));
    let srgb = match space {
        "rgb" | "rgba" => channels(255.0)? / 255.0,
        // A wider gamut's channels are taken as sRGB's.
        "srgb" | "display-p3" | "a98-rgb" | "prophoto-rgb" | "rec2020" => channels(1.0)?,
        "srgb-linear" => channels(1.0)?.map(encode),
        "oklab" => srgb_from_oklab(css::number(a, 1.0)?, css::number(b, 0.4)?, css::number(c, 0.4)?),
        "oklch" => {
            let (chroma, (sin, cos)) = (css::number(b, 0.4)?, css::degrees(c)?.to_radians().sin_cos());
            srgb_from_oklab(css::number(a, 1.0)?, chroma * cos, chroma * sin)
        }
        _ => return None,
    };
    let [red, green, blue, alpha] = srgb.extend(alpha).to_array().map(|channel| (channel * 255.0).round() as u8);
    Some(format!("#{red:02x}{green:02x}{blue:02x}{alpha:02x}"))
}

/// sRGB's transfer function.
fn encode(linear: f64) -> f64 {
    if linear <= 0.003_130_8 { 12.92 * linear } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 }
}

/// Oklab's definition: a matrix to the cube roots of the cones' responses, and one from those to light.
fn srgb_from_oklab(lightness: f64, a: f64, b: f64) -> DVec3 {
    let roots_from_lab =
        DMat3::from_cols_array_2d(&[[1.0; 3], [0.396338, -0.105561, -0.089484], [0.215804, -0.063854, -1.291486]]);
    let light_from_cones = DMat3::from_cols_array_2d(&[
        [4.076742, -1.268438, -0.004196],
        [-3.307712, 2.609757, -0.703419],
        [0.230970, -0.341319, 1.707615],
    ]);
    let roots = roots_from_lab * DVec3::new(lightness, a, b);
    (light_from_cones * (roots * roots * roots)).map(encode)
}
