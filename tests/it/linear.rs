//! The 1977 rule.

use glam::DVec2;
use multiplane::unstable::formats::polylines::OutputLine;

use crate::support::{Folder, assert_at, assert_near, lines, page};

/// A frame of four, at one pixel to the unit.
fn between(from: &str, to: &str, frame: u32) -> Vec<OutputLine> {
    let folder = Folder::new();
    folder.write("a.svg", page(from));
    folder.write("b.svg", page(to));
    let text = "size = [100, 100]\n[[plane]]\ninbetween = 'linear'\nkey = [{ frame = 0, art = 'a.svg', ease = 'linear' }, { frame = 4, art = 'b.svg' }]";
    lines(&folder.scene(text).unwrap(), frame)
}

#[track_caller]
fn assert_points(piece: &OutputLine, expected: &[(f64, f64)]) {
    assert_eq!(piece.points.len(), expected.len(), "{piece:?}");
    piece.points.iter().zip(expected).for_each(|(&point, &expected)| assert_at(point, expected, 1e-3));
}

#[test]
fn strokes_pair_in_drawing_order_and_move_in_straight_lines() {
    let frame = between(r#"<path d="M10 10H30M10 90H30"/>"#, r#"<path d="M10 90H70M50 10V50"/>"#, 1);
    assert_points(&frame[0], &[(10.0, 30.0), (40.0, 30.0)]);
    assert_points(&frame[1], &[(20.0, 70.0), (35.0, 80.0)]);
}

#[test]
fn equally_many_points_pair_one_to_one() {
    assert_points(
        &between(r#"<path d="M10 10H20V90"/>"#, r#"<path d="M10 10H80V30"/>"#, 2)[0],
        &[(10.0, 10.0), (50.0, 10.0), (50.0, 60.0)],
    );
}

#[test]
fn unequal_points_pair_by_length_and_keep_every_corner() {
    let frame = between(r#"<path d="M10 10H90"/>"#, r#"<path d="M10 50H30V90H10"/>"#, 2);
    assert_points(&frame[0], &[(10.0, 30.0), (30.0, 30.0), (50.0, 50.0), (50.0, 50.0)]);
}

#[test]
fn a_stroke_left_over_fades_in_place() {
    let (one, two) = (r#"<path d="M10 10H30"/>"#, r#"<path d="M10 10H30M40 40H60"/>"#);
    for (from, to, opacity) in [(one, two, 0.25), (two, one, 0.75), ("", two, 0.25)] {
        let frame = between(from, to, 1);
        assert_points(&frame[1], &[(40.0, 40.0), (60.0, 40.0)]);
        assert_near(frame[1].opacity.into(), opacity, 1e-6);
    }
    assert_eq!(between(one, two, 0).len(), 1);
}

#[test]
fn a_circle_stays_round_and_closed_as_it_grows() {
    let frame = between(r#"<circle cx="30" cy="50" r="10"/>"#, r#"<circle cx="50" cy="50" r="40"/>"#, 2);
    frame[0].points.iter().for_each(|point| assert_near(point.distance(DVec2::new(40.0, 50.0)), 25.0, 0.25));
    assert_eq!(frame[0].points.first(), frame[0].points.last());
}
