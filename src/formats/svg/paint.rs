//! Rewriting the paint values that usvg cannot read into ones that it can.

use super::css;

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

/// Converts any colour function of CSS to sRGB. A colour outside sRGB is clipped.
fn function(text: &str) -> Option<String> {
    let colour = color::parse_color(text).ok()?.to_alpha_color::<color::Srgb>().to_rgba8();
    Some(format!("#{:08x}", u32::from_be_bytes(colour.to_u8_array())))
}
