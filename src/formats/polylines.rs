//! Writing SVG as polylines in pixel coordinates, with no transforms.

use std::fmt::Write;

use glam::DVec2;

use crate::cel::colour::hex;
use crate::cel::drawing::{Drawing, Stroke};

/// One visible piece of a stroke, in output pixels with y down.
#[derive(Clone, Debug, PartialEq)]
pub struct OutputLine {
    pub points: Vec<DVec2>,
    pub opacity: f32,
    pub srgb: glam::Vec3,
}

/// Encodes an SVG page of `size` pixels, with one `<polyline>` for each piece.
pub fn encode(size: [u32; 2], pieces: &[OutputLine]) -> String {
    let mut svg = opening(size.map(f64::from));
    for piece in pieces {
        svg.push_str("<polyline points=\"");
        write_points(&mut svg, &piece.points);
        let opacity = rounded(piece.opacity.into());
        if opacity < 1.0 {
            let _ = write!(svg, "\" stroke-opacity=\"{opacity}");
        }
        svg.push_str("\"/>\n");
    }
    svg + "</svg>\n"
}

/// Encodes a traced drawing, whose segments are straight and whose paint is opaque. Each line is a `<polyline>` with
/// its width and colour. Each fill is a `<path>`, since a polyline cannot have holes.
pub fn encode_drawing(drawing: &Drawing) -> String {
    let mut svg = opening([drawing.page.width(), drawing.page.height()]);
    let points = |stroke: &Stroke| {
        Vec::from_iter(stroke.curve.iter().filter_map(|element| element.end_point()).map(|at| DVec2::new(at.x, at.y)))
    };
    for shape in drawing.strokes.chunk_by(|a, b| a.shape == b.shape) {
        if let Some(fill) = shape[0].style.fill {
            svg.push_str("<path d=\"");
            for outline in shape {
                svg.push('M');
                write_points(&mut svg, &points(outline));
                svg.push('Z');
            }
            let rule = if fill.even_odd { "evenodd" } else { "nonzero" };
            let _ = writeln!(svg, "\" fill=\"{}\" fill-rule=\"{rule}\" stroke=\"none\"/>", hex(fill.srgb));
        }
        for (stroke, ink) in shape.iter().filter_map(|stroke| Some((stroke, stroke.style.ink?))) {
            svg.push_str("<polyline points=\"");
            write_points(&mut svg, &points(stroke));
            let _ = writeln!(svg, "\" stroke=\"{}\" stroke-width=\"{}\"/>", hex(ink.srgb), ink.width);
        }
    }
    svg + "</svg>\n"
}

fn opening([width, height]: [f64; 2]) -> String {
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {width} {height}\" \
         fill=\"none\" stroke=\"black\" stroke-width=\"2\" stroke-linecap=\"round\" stroke-linejoin=\"round\">\n"
    )
}

fn rounded(value: f64) -> f64 {
    // Adding zero turns -0 into 0.
    (value * 1000.0).round() / 1000.0 + 0.0
}

fn write_points(svg: &mut String, points: &[DVec2]) {
    // A dot needs two points to be drawn.
    let dot = points.first().filter(|_| points.len() == 1);
    for (index, point) in points.iter().chain(dot).enumerate() {
        let space = if index == 0 { "" } else { " " };
        let _ = write!(svg, "{space}{},{}", rounded(point.x), rounded(point.y));
    }
}
