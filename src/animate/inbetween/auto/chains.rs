//! Joining strokes end to end into chains, whatever their order and direction.

use std::collections::HashSet;
use std::sync::Arc;

use kurbo::Shape;

use super::chain::{Chain, ChainStroke};
use super::layers::by_painting_order;
use super::nearest::Nearest;
use super::space::Space;
use crate::cel::drawing::{Drawing, Pen, Polyline};

/// Ends this close are one point.
const JOIN: f32 = 0.0012;
/// The tolerance to which curves are flattened for matching.
const FLATNESS: f64 = 2e-4;

/// Whether an id seems to have been chosen by a person, rather than numbered by an editor as `path1234` is.
fn is_chosen_id(id: &str) -> bool {
    const COUNTED: [&str; 24] = [
        "",
        "path",
        "rect",
        "rectangle",
        "circle",
        "oval",
        "ellipse",
        "line",
        "polyline",
        "polygon",
        "shape",
        "vector",
        "stroke",
        "curve",
        "fill",
        "use",
        "text",
        "tspan",
        "svg",
        "svgid",
        "xmlid",
        "layer",
        "id",
        "element",
    ];
    let stem = id.chars().filter(|letter| letter.is_alphabetic()).collect::<String>().to_lowercase();
    let digits = id.chars().filter(char::is_ascii_digit).count();
    let is_hash = digits >= 3 && stem.chars().all(|letter| letter.is_ascii_hexdigit()) && id.len() >= 8;
    !(COUNTED.contains(&stem.as_str()) || is_hash || (digits > 0 && stem.chars().count() == 1))
}

pub fn of_keys(keys: [&Drawing; 2], space: &Space) -> [Vec<Chain>; 2] {
    let [first, second] =
        keys.map(|key| key.strokes.iter().filter_map(|stroke| stroke.name.clone()).collect::<HashSet<_>>());
    let names = first.intersection(&second).filter(|name| is_chosen_id(name)).cloned().collect();
    [0, 1].map(|key| chains(keys[key], key, space, &names))
}

/// One stroke as points in diagonals, within `tolerance` diagonals of its curve.
pub fn flatten(drawing: &Drawing, key: usize, stroke: usize, space: &Space, tolerance: f64) -> Polyline {
    let mut points = Vec::new();
    drawing.strokes[stroke].flatten_into(space.origins[key], tolerance * space.diagonal, &mut points);
    points.iter_mut().for_each(|point| *point /= space.diagonal as f32);
    Polyline::new(points)
}

/// For each end of a stroke, numbered two to a stroke, the end that it joins. Where only two ends meet they join,
/// unless the line doubles back. Where more meet, those that carry straight on join.
fn joins(lines: &[Polyline], may_join: impl Fn(usize) -> bool) -> Vec<Option<usize>> {
    let may_join = |end: usize| may_join(end / 2) && lines[end / 2].length() > 0.0;
    let point = |end: usize, inward: f64| {
        let share = (inward / lines[end / 2].length().max(1e-12)).min(0.5);
        lines[end / 2].point_at(if end.is_multiple_of(2) { share } else { 1.0 - share })
    };
    let ends = 0..2 * lines.len();
    let outward: Vec<_> = ends.clone().map(|end| (point(end, 0.0) - point(end, 0.005)).normalize_or_zero()).collect();
    let tree = Nearest::new(ends.clone().map(|end| point(end, 0.0)));
    let mut offers = Vec::new();
    for end in ends.filter(|&end| may_join(end)) {
        // The reach is limited so that a short stroke does not meet its own far end.
        let reach = JOIN.min(lines[end / 2].length() as f32 / 3.0);
        let met: Vec<_> = tree.some::<6>(point(end, 0.0), reach, |other| other != end && may_join(other)).collect();
        for &(other, gap) in &met {
            let straightness = -outward[end].dot(outward[other]);
            if straightness > if met.len() == 1 || gap == 0.0 && met[1].1 > 0.0 { -0.995 } else { 0.75 } {
                offers.push((straightness - gap / JOIN, end, other));
            }
        }
    }
    offers.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut joins = vec![None; 2 * lines.len()];
    for (_, end, other) in offers {
        if joins[end].is_none() && joins[other].is_none() {
            (joins[end], joins[other]) = (Some(other), Some(end));
        }
    }
    joins
}

/// The side of a filled outline that its paint is on, as 1 or -1 by its direction. A hole has the opposite sign.
fn painted_side(drawing: &Drawing, index: usize) -> f32 {
    // A shape's strokes are consecutive, and only its first few are tested for whether they enclose this one.
    const MAX_CONTAINERS: usize = 32;
    let stroke = &drawing.strokes[index];
    if !stroke.closed || stroke.style.fill.is_none() {
        return 0.0;
    }
    let first = drawing.strokes[..index].partition_point(|other| other.shape < stroke.shape);
    let others = drawing.strokes.iter().enumerate().skip(first).take(MAX_CONTAINERS);
    let inside = others.filter(|&(other, outer)| {
        other != index && outer.shape == stroke.shape && outer.curve.winding(stroke.ends()[0]) != 0
    });
    stroke.curve.area().signum() as f32 * if inside.count() % 2 == 0 { 1.0 } else { -1.0 }
}

fn chains(drawing: &Drawing, key: usize, space: &Space, names: &HashSet<Arc<str>>) -> Vec<Chain> {
    let strokes = &drawing.strokes;
    let lines: Vec<_> = (0..strokes.len()).map(|stroke| flatten(drawing, key, stroke, space, FLATNESS)).collect();
    let name = |stroke: usize| strokes[stroke].name.clone().filter(|name| names.contains(name));
    let joins = joins(&lines, |stroke| {
        !strokes[stroke].closed && strokes[stroke].style.fill.is_none() && name(stroke).is_none()
    });
    let mut is_taken = vec![false; strokes.len()];
    let mut chains = Vec::new();
    // Open chains are followed from a free end. The strokes that are left after that make loops.
    let free_ends = (0..joins.len()).filter(|&end| joins[end].is_none());
    for first in free_ends.chain((0..joins.len()).step_by(2)) {
        let (mut points, mut stretches) = (Vec::new(), Vec::new());
        let mut entry = Some(first);
        while let Some(end) = entry.filter(|end| !std::mem::replace(&mut is_taken[end / 2], true)) {
            let start = points.len();
            points.extend(lines[end / 2].points());
            if end % 2 == 1 {
                points[start..].reverse();
            }
            stretches.push((end, start, points.len() - 1));
            entry = joins[end ^ 1];
        }
        let Some(&start) = points.first() else { continue };
        points.extend(entry.map(|_| start));
        let line = Polyline::new(points);
        let along = |point: usize| line.fraction_at(point) * line.length();
        let part = |&(end, start, last): &(usize, usize, usize)| ChainStroke {
            stroke: end / 2,
            reversed: end % 2 == 1,
            span: along(start)..along(last),
        };
        let stroke = first / 2;
        chains.push(Chain {
            parts: stretches.iter().map(part).collect(),
            closed: (strokes[stroke].closed || entry.is_some()) && line.length() > 0.0,
            name: name(stroke),
            painted_side: painted_side(drawing, stroke),
            pen: Pen {
                width: strokes[stroke].style.pen().width / space.diagonal as f32,
                ..strokes[stroke].style.pen()
            },
            fill: strokes[stroke].style.fill.map(|_| strokes[stroke].shape),
            is_edge_of_ink: false,
            layer: None,
            is_still: false,
            is_layer: false,
            twins: None,
            layer_twins: None,
            line,
        });
    }
    chains.sort_by_key(|chain| chain.parts[0].stroke);
    by_painting_order(&mut chains);
    chains
}
