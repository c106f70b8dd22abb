//! SVG output: lines in pixels, with no transforms.

use std::fmt::Write;

use glam::DVec2;

/// One visible piece of a stroke, in output pixels with y down.
#[derive(Clone, Debug, PartialEq)]
pub struct Piece {
    pub points: Vec<DVec2>,
    pub opacity: f32,
}

/// One `<polyline>` for each piece, on a page of `width` by `height` pixels.
pub fn encode([width, height]: [u32; 2], pieces: &[Piece]) -> String {
    let mut svg = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {width} {height}\" \
         fill=\"none\" stroke=\"black\" stroke-width=\"2\" stroke-linecap=\"round\" stroke-linejoin=\"round\">\n"
    );
    // Adding zero turns -0 into 0.
    let rounded = |value: f64| (value * 1000.0).round() / 1000.0 + 0.0;
    for piece in pieces {
        svg.push_str("<polyline points=\"");
        // A dot needs two points to be drawn.
        let dot = piece.points.first().filter(|_| piece.points.len() == 1);
        for (index, point) in piece.points.iter().chain(dot).enumerate() {
            let space = if index == 0 { "" } else { " " };
            let _ = write!(svg, "{space}{},{}", rounded(point.x), rounded(point.y));
        }
        let opacity = rounded(piece.opacity.into());
        if opacity < 1.0 {
            let _ = write!(svg, "\" stroke-opacity=\"{opacity}");
        }
        svg.push_str("\"/>\n");
    }
    svg + "</svg>\n"
}
