//! Rewriting the paint values that usvg cannot read into ones that it can.

use glam::DVec3;

use super::css;
use crate::cel::colour::{encode, light_from_oklab};

pub fn is_readable(paint: &str) -> bool {
    svgtypes::Paint::from_str(paint).is_ok()
}

/// Rewrites `paint`, a value of `property`, as an equivalent that usvg can read, or else as its fallback colour.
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

fn srgb_from_oklab(lightness: f64, a: f64, b: f64) -> DVec3 {
    light_from_oklab(DVec3::new(lightness, a, b)).map(encode)
}
