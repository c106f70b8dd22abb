//! Rewriting CSS transforms in the syntax of SVG's `transform` attribute, which is the only one that usvg reads.

use super::css;

pub fn is_readable(transform: &str) -> bool {
    transform == "none" || transform.parse::<svgtypes::Transform>().is_ok()
}

/// Rewrites a transform. Returns `None` if it is not two-dimensional, or has a length that depends on a box or a font.
pub fn reword(transform: &str) -> Option<String> {
    let transform = transform.to_ascii_lowercase();
    let (mut rest, mut reworded) = (transform.as_str(), String::new());
    let px = |text: &str| text.strip_suffix("px").unwrap_or(text).parse::<f64>().ok();
    let factor = |text| css::number(text, 1.0);
    let slope = |text| Some(css::degrees(text)?.to_radians().tan());
    while !rest.is_empty() {
        let (name, arguments, after) = css::call(rest)?;
        reworded += &match (name, &css::split(arguments, b", \t\n")[..]) {
            ("translate" | "translatex", &[x]) => format!("translate({})", px(x)?),
            ("translatey", &[y]) => format!("translate(0 {})", px(y)?),
            ("translate", &[x, y]) | ("translate3d", &[x, y, _]) => format!("translate({} {})", px(x)?, px(y)?),
            ("translatez", _) => "translate(0)".into(),
            ("scale", &[both]) => format!("scale({})", factor(both)?),
            ("scale", &[x, y]) | ("scale3d", &[x, y, _]) => format!("scale({} {})", factor(x)?, factor(y)?),
            ("scalex", &[x]) => format!("scale({} 1)", factor(x)?),
            ("scaley", &[y]) => format!("scale(1 {})", factor(y)?),
            ("rotate" | "rotatez", &[angle]) => format!("rotate({})", css::degrees(angle)?),
            ("skew" | "skewx", &[x]) => format!("skewX({})", css::degrees(x)?),
            ("skewy", &[y]) => format!("skewY({})", css::degrees(y)?),
            ("skew", &[x, y]) => format!("matrix(1 {} {} 1 0 0)", slope(y)?, slope(x)?),
            ("matrix", _) => format!("matrix({arguments})"),
            _ => return None,
        };
        reworded.push(' ');
        rest = after;
    }
    is_readable(&reworded).then_some(reworded)
}
