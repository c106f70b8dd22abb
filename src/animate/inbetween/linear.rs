//! The `linear` method, or 1977 rule: strokes pair in drawing order, and their points move in straight lines.

use kurbo::{PathEl, PathSeg, Point, Shape};

use super::geometry::{KeyPlace, TweenLine};
use super::tween::Tween;
use crate::cel::drawing::{Drawing, Polyline, Stroke, flatten_into, pair_points};

/// Pairs the strokes of two keys in drawing order, each measured from its `origin`.
///
/// Two strokes with the same number of segments pair segment by segment, and others pair by arc length. A stroke that
/// is left over fades where it is.
pub fn linear(keys: [&Drawing; 2], origins: [Point; 2], tolerance: f64) -> Tween {
    let mut tween = Tween::empty(2);
    let dwells = keys.map(Drawing::dwells);
    let dwell = |key: usize, index: usize| dwells[key][index];
    for index in 0..keys[0].strokes.len().max(keys[1].strokes.len()) {
        let has_own = keys.map(|key| index < key.strokes.len());
        let sources = [usize::from(!has_own[0]), usize::from(has_own[1])];
        let strokes = sources.map(|key| &keys[key].strokes[index]);
        pair_strokes(strokes, sources.map(|key| origins[key]), tolerance, &mut tween);
        for (key, has_own) in has_own.into_iter().enumerate() {
            let line = Polyline::new(tween.geometry.poses[key][tween.geometry.spots[key].len()..].into());
            let spot = |point: usize| {
                if has_own {
                    KeyPlace { stroke: index as u32, along: line.fraction_at(point) as f32 }
                } else {
                    KeyPlace::NOWHERE
                }
            };
            let way = |point: usize| KeyPlace {
                along: spot(point).along.midpoint(spot(point.saturating_sub(1)).along),
                ..spot(point)
            };
            tween.geometry.spots[key].extend((0..line.points().len()).map(spot));
            tween.geometry.ways[key].extend((0..line.points().len()).map(way));
        }
        let pen = |key: usize| if has_own[key] { strokes[key].style.pen() } else { strokes[key].style.pen().faded() };
        tween.geometry.lines.push(TweenLine {
            end: tween.point_count() as u32,
            pens: [pen(0), pen(1)],
            dwells: sources.map(|key| dwell(key, index)),
            lone_key: None,
        });
    }
    tween.geometry.lifetimes = vec![1.0; tween.point_count()];
    tween
}

fn pair_strokes(strokes: [&Stroke; 2], origins: [Point; 2], tolerance: f64, tween: &mut Tween) {
    let flatten = |curve: &mut dyn Iterator<Item = PathEl>, key: usize| {
        let mut points = Vec::new();
        flatten_into(curve, origins[key], tolerance, &mut points);
        Polyline::new(points)
    };
    let [from, .., to] = &mut tween.geometry.poses[..] else { return };
    let mut append = |a: Polyline, b: Polyline, mut skip: bool| {
        pair_points(&a, &b, |a, b| {
            if !std::mem::take(&mut skip) {
                from.push(a);
                to.push(b);
            }
        });
    };
    let [a, b] = strokes.map(|stroke| &stroke.curve);
    let is_straight = |curve: &kurbo::BezPath| curve.segments().all(|segment| matches!(segment, PathSeg::Line(_)));
    if a.elements().len() != b.elements().len() {
        append(flatten(&mut a.iter(), 0), flatten(&mut b.iter(), 1), false);
    } else if is_straight(a) && is_straight(b) {
        strokes[0].flatten_into(origins[0], tolerance, from);
        strokes[1].flatten_into(origins[1], tolerance, to);
    } else {
        for (index, (a, b)) in a.segments().zip(b.segments()).enumerate() {
            append(flatten(&mut a.path_elements(tolerance), 0), flatten(&mut b.path_elements(tolerance), 1), index > 0);
        }
    }
}
