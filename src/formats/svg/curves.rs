//! Converting usvg's paths to kurbo's, and splitting them into subpaths.

use kurbo::{BezPath, PathEl, Point};
use usvg::tiny_skia_path::PathSegment;

pub fn curve(path: &usvg::Path) -> BezPath {
    let point = |point: usvg::tiny_skia_path::Point| Point::new(point.x.into(), point.y.into());
    let element = |segment| match segment {
        PathSegment::MoveTo(to) => PathEl::MoveTo(point(to)),
        PathSegment::LineTo(to) => PathEl::LineTo(point(to)),
        PathSegment::QuadTo(control, to) => PathEl::QuadTo(point(control), point(to)),
        PathSegment::CubicTo(first, second, to) => PathEl::CurveTo(point(first), point(second), point(to)),
        PathSegment::Close => PathEl::ClosePath,
    };
    path.data().segments().map(element).collect()
}

/// Each subpath without its empty segments, and whether it is closed. `close` closes them all.
pub fn subpaths(path: &BezPath, close: bool) -> Vec<(BezPath, bool)> {
    let subpath = |elements: &[PathEl]| {
        let start = elements.first()?.end_point().filter(|_| elements.len() > 1)?;
        let mut curve = vec![PathEl::MoveTo(start)];
        let mut pen = start;
        for &element in &elements[1..] {
            let is_empty = match element {
                PathEl::LineTo(to) => to == pen,
                PathEl::QuadTo(control, to) => [control, to] == [pen; 2],
                PathEl::CurveTo(first, second, to) => [first, second, to] == [pen; 3],
                PathEl::MoveTo(_) | PathEl::ClosePath => true,
            };
            if !is_empty {
                curve.push(element);
                pen = element.end_point()?;
            }
        }
        let mut curve = BezPath::from_vec(curve);
        // Relative coordinates rarely add up to exactly where they began.
        let comes_back = pen.distance(start) <= curve.control_box().size().max_side() * 1e-4;
        let closed = curve.elements().len() > 1 && (close || comes_back || elements.contains(&PathEl::ClosePath));
        match curve.elements_mut().last_mut() {
            Some(PathEl::LineTo(end) | PathEl::QuadTo(_, end) | PathEl::CurveTo(_, _, end)) if comes_back => {
                *end = start
            }
            _ if closed => curve.line_to(start),
            _ => {}
        }
        Some((curve, closed))
    };
    path.elements().chunk_by(|_, next| !matches!(next, PathEl::MoveTo(_))).filter_map(subpath).collect()
}
