//! The automatic inbetweener.

use std::f64::consts::TAU;

use glam::DVec2;
use kurbo::{Affine, Point, Rect, Vec2};
use multiplane::unstable::animate::inbetween::MatchPlan;
use multiplane::unstable::cel::drawing::{Cel, Drawing, Stroke};
use multiplane::unstable::formats::polylines::OutputLine;
use proptest::prelude::*;

use crate::real::Behaviour;
use crate::support::{Folder, assert_at, assert_near, lines, lines_at_rate, page, quiet_reader, seeded};
use crate::trial::{Case, Lines, Trial, cloud, distances, lines_of};

fn drawing(lines: Lines) -> Drawing {
    Drawing::new(Rect::new(0.0, 0.0, 100.0, 100.0), lines.into_iter().map(Stroke::through).collect())
}

fn cel_between([from, to]: &[Drawing; 2], progress: f32) -> Cel {
    let mut cel = Cel::default();
    MatchPlan::new([from, to], [Point::ZERO; 2], &[])
        .unwrap()
        .tween([from, to], from.page.width() * 1e-4)
        .blend(progress, &mut cel);
    cel
}

/// The worst distance either way between two sets of lines.
fn apart(a: &Lines, b: &Lines) -> f64 {
    let [a, b] = [a, b].map(|lines| cloud(lines, 0.05));
    distances(&a, &b).into_iter().chain(distances(&b, &a)).fold(0.0, f64::max)
}

/// A frame of four between two pages, at one pixel to the unit.
fn between(from: &str, to: &str, more: &str, frame: u32) -> Vec<OutputLine> {
    let folder = Folder::new();
    folder.write("a.svg", page(from));
    folder.write("b.svg", page(to));
    let keys =
        format!("key = [{{ frame = 0, art = 'a.svg', ease = 'linear' {more} }}, {{ frame = 4, art = 'b.svg' }}]");
    lines(&folder.scene(&format!("size = [100, 100]\n[[plane]]\n{keys}")).unwrap(), frame)
}

#[track_caller]
fn assert_shows(frame: &[OutputLine], expected: &[&[(f64, f64)]], tolerance: f64) {
    let drawn =
        frame.iter().map(|piece| piece.points.iter().map(|point| Point::new(point.x, point.y)).collect()).collect();
    assert_near(
        apart(&drawn, &expected.iter().map(|line| line.iter().map(|&point| point.into()).collect()).collect()),
        0.0,
        tolerance,
    );
}

fn demo_drawings() -> Vec<std::sync::Arc<Drawing>> {
    let (demo, reader) = (crate::support::demo(), quiet_reader());
    let first_key = |name: &str| demo.planes.iter().find(|plane| plane.name == name).unwrap().keys[0];
    ["crane", "pagoda", "mountain"].map(|name| reader.drawing(&demo.art[first_key(name)]).unwrap()).into()
}

#[test]
fn known_motions_are_recovered_however_the_pen_went() {
    let is_close = |trial: &Trial| trial.error(&lines_of(&cel_between(&trial.keys, 0.5), 0.05)) <= 0.01;
    assert!((0..10).map(|seed| Trial::jointed(false, seed)).filter(is_close).count() >= 9);
    for (index, drawing) in (0..).zip(demo_drawings()) {
        for (case, target) in [(Case::Turned, 0.005), (Case::Bent, 0.01), (Case::Missing, 0.015)] {
            let trial = Trial::new(&drawing, case, index);
            let error = trial.error(&lines_of(&cel_between(&trial.keys, 0.5), 0.05));
            assert!(error <= target, "{case:?}, drawing {index}: {error}");
        }
    }
}

#[test]
fn real_keys_keep_their_length_and_never_pop() {
    let (demo, reader) = (crate::support::demo(), quiet_reader());
    let crane = demo.planes.iter().find(|plane| plane.name == "crane").unwrap();
    let poses: Vec<_> = crane
        .keys
        .iter()
        .step_by(3)
        .take(4)
        .map(|&art| drawing(lines_of(&reader.drawing(&demo.art[art]).unwrap().cel(Point::ZERO, 0.1), 0.0)))
        .collect();
    for pair in poses.windows(2) {
        let behaviour = Behaviour::of([&pair[0], &pair[1]]);
        assert!(behaviour.is_good(), "{behaviour:?}");
    }
}

/// A stick figure whose four limbs are turned by these angles, and bend half as much again.
fn figure(degrees: [f64; 4]) -> Lines {
    let (neck, hip) = (Point::new(50.0, 30.0), Point::new(50.0, 58.0));
    let head = (0..=32)
        .map(|step| neck + (0.0, -7.0) + Vec2::from_angle(f64::from(step % 32 + 8) * TAU / 32.0) * 7.0)
        .collect();
    let limb = |(joint, rest, length): (Point, f64, f64), degrees: f64| {
        let elbow = joint + Vec2::from_angle((rest + degrees).to_radians()) * length;
        vec![joint, elbow, elbow + Vec2::from_angle((rest + 25.0 + 1.5 * degrees).to_radians()) * length]
    };
    let rests =
        [(neck + (0.0, 5.0), 170.0, 12.0), (neck + (0.0, 5.0), 0.0, 12.0), (hip, 135.0, 16.0), (hip, 40.0, 16.0)];
    [head, vec![neck, hip]]
        .into_iter()
        .chain(rests.into_iter().zip(degrees).map(|(rest, degrees)| limb(rest, degrees)))
        .collect()
}

#[test]
fn limbs_turn_on_arcs_keep_their_length_and_stay_joined() {
    for swings in
        [[60.0, -60.0, 0.0, 0.0], [-45.0, 0.0, 40.0, -50.0], [30.0, 50.0, -25.0, 20.0], [0.0, -70.0, 60.0, 0.0]]
    {
        let keys = [figure([0.0; 4]), figure(swings).into_iter().rev().collect()].map(drawing);
        let middle = lines_of(&cel_between(&keys, 0.5), 0.05);
        let worst = apart(&middle, &figure(swings.map(|degrees| degrees / 2.0)));
        assert!(worst < 1.0, "{swings:?}: {worst}");
    }
}

#[test]
fn a_whole_drawing_turns_by_a_large_angle() {
    let turned = |degrees: f64| -> Lines {
        let turn = Affine::rotate_about(degrees.to_radians(), (50.0, 50.0));
        figure([20.0, 0.0, 0.0, 30.0]).iter().map(|line| line.iter().map(|&point| turn * point).collect()).collect()
    };
    for progress in [0.2, 0.5, 0.9] {
        let drawn = lines_of(&cel_between(&[turned(0.0), turned(-165.0)].map(drawing), progress), 0.05);
        let [drawn, expected] = [drawn, turned(-165.0 * f64::from(progress))].map(|lines| {
            let centre = crate::trial::bounds(&lines).center().to_vec2();
            lines.iter().map(|line| line.iter().map(|&point| point - centre).collect()).collect()
        });
        assert_near(apart(&drawn, &expected), 0.0, 0.3);
    }
}

#[test]
fn corners_go_to_corners_and_what_is_still_stays_still() {
    let frame = between(r#"<path d="M20 20H40V40H20ZM10 90H90"/>"#, r#"<path d="M90 90H10M70 50H30V20H70Z"/>"#, "", 2);
    assert_shows(
        &frame,
        &[&[(25.0, 20.0), (55.0, 20.0), (55.0, 45.0), (25.0, 45.0), (25.0, 20.0)], &[(10.0, 90.0), (90.0, 90.0)]],
        0.15,
    );
    assert_eq!(frame.iter().filter(|piece| piece.points.first() == piece.points.last()).count(), 1);
}

#[test]
fn sides_stretch_between_their_corners() {
    let frame = between(r#"<path d="M35 35H65V65H35Z"/>"#, r#"<path d="M95 57H5V43H95Z"/>"#, "", 2);
    assert_shows(&frame, &[&[(20.0, 39.0), (80.0, 39.0), (80.0, 61.0), (20.0, 61.0), (20.0, 39.0)]], 0.3);
    // The floor lies along its old self, but its corners move.
    let frame = between(r#"<path d="M20 50V90H80V50"/>"#, r#"<path d="M35 30V90H65V30"/>"#, "", 2);
    assert_shows(&frame, &[&[(27.5, 40.0), (27.5, 90.0), (72.5, 90.0), (72.5, 40.0)]], 0.5);
}

#[test]
fn a_redrawn_line_stays_in_one_piece() {
    let fist = |fingers: &str| format!(r#"<path d="M20 62Q20 95 50 95T80 62"/><path d="{fingers}"/>"#);
    for [from, to] in [
        [r#"<path d="M70 25A30 30 0 1 0 70 75"/>"#.into(), r#"<path d="M70 25C30 5 20 45 50 50S70 95 30 75"/>"#.into()],
        [fist("M35 56Q42 42 50 56Q58 42 65 56"), fist("M36 56L30 15Q35 5 41 15L50 52L59 15Q65 5 70 15L64 56")],
    ] {
        let frame = between(&from, &to, "", 2);
        assert_eq!(frame.len(), from.matches("<path").count(), "{from}");
    }
}

#[test]
fn a_shape_with_no_partner_swells_whole_and_does_not_fade() {
    let line = r#"<path d="M5 95H95V5"/>"#;
    let frame = between(line, &format!(r#"{line}<path d="M20 20H80V80H20Z"/>"#), "", 2);
    let square = frame.iter().find(|piece| piece.points.first() == piece.points.last()).unwrap();
    assert_near(crate::support::length(std::slice::from_ref(square)), 120.0, 12.0);
    assert!(frame.len() == 2 && frame.iter().all(|piece| piece.opacity == 1.0), "{frame:?}");
}

#[test]
fn one_stroke_can_go_to_two_and_lines_that_repeat_move_together() {
    let frame = between(r#"<path d="M10 20H90"/>"#, r#"<path d="M90 40H55M10 40H45"/>"#, "", 2);
    assert!(crate::support::length(&frame) > 70.0, "{frame:?}");
    assert!(frame.iter().flat_map(|piece| &piece.points).all(|point| (point.y - 30.0).abs() < 0.3), "{frame:?}");
    let frame = between(r#"<path d="M10 20H90M10 40H90"/>"#, r#"<path d="M10 36H90M10 56H90"/>"#, "", 2);
    assert_shows(&frame, &[&[(10.0, 28.0), (90.0, 28.0)], &[(10.0, 48.0), (90.0, 48.0)]], 0.1);
}

#[test]
fn a_stroke_with_no_partner_grows_in_place_and_rides_with_its_neighbours() {
    let frame = between(r#"<path d="M10 30H40V70H10Z"/>"#, r#"<path d="M50 30H80V70H50ZM65 30V10"/>"#, "", 2);
    assert_shows(
        &frame,
        &[&[(30.0, 30.0), (60.0, 30.0), (60.0, 70.0), (30.0, 70.0), (30.0, 30.0)], &[(45.0, 30.0), (45.0, 20.0)]],
        0.4,
    );
}

#[test]
fn holes_stay_holes() {
    let ring = |outer: f64, inner: f64| {
        let square = |half: f64| format!("M{0} {0}H{1}V{1}H{0}Z", 50.0 - half, 50.0 + half);
        format!(r#"<path fill="black" stroke="none" fill-rule="evenodd" d="{}{}"/>"#, square(outer), square(inner))
    };
    let mut halves: Vec<_> = between(&ring(20.0, 16.0), &ring(24.0, 20.0), "", 2)
        .iter()
        .map(|piece| (piece.points[0] - 50.0).abs().max_element())
        .collect();
    halves.sort_by(f64::total_cmp);
    assert_at(DVec2::from_slice(&halves), (18.0, 22.0), 0.1);
}

#[test]
fn colour_width_and_opacity_blend() {
    let line = |srgb, opacity, width| {
        let mut line = drawing(vec![vec![Point::new(10.0, 10.0), Point::new(90.0, 10.0)]]);
        line.strokes[0].style.ink = Some(multiplane::unstable::cel::drawing::Ink { srgb, opacity, width });
        line
    };
    let pen = cel_between(&[line([255, 0, 0], 1.0, 1.0), line([0, 0, 255], 0.5, 5.0)], 0.25).lines[0].pen;
    assert_eq!((pen.srgb.to_array(), pen.opacity, pen.width), ([0.75, 0.0, 0.25], 0.875, 2.0));
}

#[test]
fn meant_ids_and_hints_overrule_the_match() {
    let rings = |ids: [&str; 2]| {
        format!(
            r#"<circle id="{}" cx="20" cy="30" r="8"/><circle id="{}" cx="80" cy="70" r="8"/><path d="M5 95H95V5"/>"#,
            ids[0], ids[1]
        )
    };
    let is_swapping = |frame: Vec<OutputLine>| {
        frame.iter().flat_map(|piece| &piece.points).any(|point| point.distance(DVec2::splat(50.0)) < 10.0)
    };
    assert!(is_swapping(between(&rings(["sun", "moon"]), &rings(["moon", "sun"]), "", 2)));
    assert!(!is_swapping(between(&rings(["path12", "path14"]), &rings(["path14", "path12"]), "", 2)));
    let hints = ", hints = [{ from = [28, 30], to = [88, 70] }, { from = [88, 70], to = [28, 30] }]";
    assert!(is_swapping(between(&rings(["", ""]), &rings(["", ""]), hints, 2)));

    // Pinned end for end, a line makes half a turn instead of standing still.
    let line = r#"<path d="M30 50H70"/>"#;
    assert_shows(
        &between(line, line, ", hints = [{ from = [30, 50], to = [70, 50] }]", 2),
        &[&[(50.0, 30.0), (50.0, 70.0)]],
        1.0,
    );
}

#[test]
fn a_hint_on_a_main_outline_steers_the_whole_match_and_tears_nothing() {
    let from =
        r#"<path d="M33 16.5h14.2v14.3H33z"/><circle cx="15.6" cy="31.2" r="7.8"/><path d="M18.7 9.4l7.1 4.3"/>"#;
    let to = r#"<path d="M68.5 23.6L87 20.8L89.9 42.2L69.9 45z"/>"#;
    let frame = between(from, to, ", hints = [{ from = [33.1, 16.5], to = [70.4, 23.3] }]", 2);
    for corner in [(50.7, 20.0), (67.1, 18.6), (68.5, 36.5), (51.4, 37.9)].map(DVec2::from) {
        assert!(frame.iter().flat_map(|piece| &piece.points).any(|at| at.distance(corner) < 1.5), "{corner} {frame:?}");
    }
}

#[test]
fn a_hint_turns_a_symmetrical_drawing_as_one() {
    let tile = r#"<path d="M20 20H80V80H20z M50 28V40 M72 50H60 M50 72V60 M28 50H40"/>"#;
    let frame = between(
        tile,
        &tile.replace("M50 28V40 M72 50H60 M50 72V60 M28 50H40", "M50 29V41 M71 50H59 M50 71V59 M29 50H41"),
        ", hints = [{ from = [20, 20], to = [80, 20] }]",
        2,
    );
    for tip in [(34.8, 34.8), (65.2, 34.8), (65.2, 65.2), (34.8, 65.2), (50.0, 7.6)].map(DVec2::from) {
        assert!(frame.iter().flat_map(|piece| &piece.points).any(|at| at.distance(tip) < 2.0), "{tip} {frame:?}");
    }
}

#[test]
fn petals_that_swing_open_each_go_to_their_own_side() {
    let flowers = |degrees: f64| -> Lines {
        let petal = |(x, y, size, lean): (f64, f64, f64, f64), side: f64| {
            let place = Affine::translate((x + side * 0.2, y))
                * Affine::rotate((lean + side * degrees).to_radians())
                * Affine::scale_non_uniform(side * size, -size);
            let edge = |step: i32| {
                let (along, is_outer) = (1.0 - f64::from(step.abs()) / 14.0, step < 0);
                Point::new((along * TAU / 2.0).sin() * if is_outer { 0.3 } else { 0.04 }, along)
            };
            (-14..=14).map(|step| place * edge(step)).collect()
        };
        let stems = [(48.0, 50.0, 13.0, 0.0), (12.0, 60.0, 8.0, -10.0), (85.0, 35.0, 8.0, -4.0)];
        stems.into_iter().flat_map(|stem| [-1.0, 1.0].map(|side| petal(stem, side))).collect()
    };
    let middle = lines_of(&cel_between(&[flowers(4.0), flowers(70.0)].map(drawing), 0.5), 0.5);
    assert_near(apart(&middle, &flowers(37.0)), 0.0, 1.5);
}

#[test]
fn a_wing_that_beats_folds_over_and_keeps_its_roots() {
    let bird = |tip: i32| {
        format!(r#"<path d="M5 45L95 47L90 55H10Z"/><path d="M60 50Q62 {0} 25 {tip}Q40 {0} 40 50"/>"#, tip.midpoint(50))
    };
    let frame = between(&bird(5), &bird(95), "", 2);
    let wing = frame.iter().find(|piece| piece.points.first() != piece.points.last()).unwrap();
    assert!(wing.points.iter().all(|at| (at.y - 50.0).abs() < 4.0), "{wing:?}");
}

#[test]
fn a_hint_that_points_at_nothing_is_an_error_with_its_line() {
    let folder = Folder::new();
    folder.write("a.svg", page(r#"<path d="M10 10H90"/>"#));
    folder.write("film.toml", "[[plane]]\n[[plane.key]]\nframe = 0\nart = 'a.svg'\nhints = [\n{ from = [10, 10], to = [50, 60] }]\n[[plane.key]]\nframe = 4\nart = 'a.svg'");
    for command in ["check film.toml", "render film.toml -o out.svg --frames 2", "render film.toml -o out.svg"] {
        folder.run(command).fails(1, &["film.toml:6: this hint points at nothing", "[50, 60]"]);
    }
}

#[test]
fn smooth_drawings_keep_their_velocity_through_keys_and_round_a_loop() {
    const FINER: u32 = 50;
    let folder = Folder::new();
    // One line goes on at a new speed while the other turns back.
    for (key, (near, far)) in [(10, 70), (16, 78), (30, 72)].into_iter().enumerate() {
        folder.write(&format!("{key}.svg"), page(&format!(r#"<path d="M{near} 10V40M{far} 60V95"/>"#)));
    }
    for method in ["auto", "linear"] {
        let keys = "{ frame = 0, art = '1.svg' }, { frame = 4, art = '2.svg' }, { frame = 8, art = '0.svg' }, { frame = 10, art = '1.svg', repeat = 'loop' }";
        let scene = folder
            .scene(&format!("size = [1000, 1000]\nframes = 20\n[[plane]]\ninbetween = '{method}'\nkey = [{keys}]"))
            .unwrap();
        let x_of = |frame: &[OutputLine], is_far: bool| {
            frame.iter().find(|piece| (piece.points[0].y > 500.0) == is_far).unwrap().points[0].x
        };
        let frames = lines_at_rate(scene, 24.0 * f64::from(FINER), 0..=11 * FINER);
        for (is_far, range) in [(false, 99.9..300.1), (true, 699.9..780.1)] {
            let xs: Vec<_> = frames.iter().map(|frame| x_of(frame, is_far)).collect();
            assert!(xs.iter().all(|x| range.contains(x)), "{method} overshoots");
            assert!(xs.windows(3).all(|xs| (xs[0] - 2.0 * xs[1] + xs[2]).abs() < 0.08), "{method} has a kink");
            let speed_at_seam = (xs[10 * FINER as usize + 1] - xs[10 * FINER as usize - 1]) * f64::from(FINER) / 2.0;
            assert_near(speed_at_seam, if is_far { 0.0 } else { 32.0 }, 2.0);
        }
    }
}

fn odd_drawing() -> impl Strategy<Value = Lines> {
    let point = || (0..20, 0..20).prop_map(|(x, y)| Point::new(f64::from(x) * 5.0, f64::from(y) * 5.0));
    let stroke = prop_oneof![
        point().prop_map(|dot| vec![vec![dot]]),
        point().prop_map(|dot| vec![vec![dot; 3]]),
        prop::collection::vec(point(), 2..5).prop_map(|line| vec![line; 2]),
        prop::collection::vec(point(), 2..6).prop_map(|line| vec![[&line[..], &line[..1]].concat()]),
        prop::collection::vec(point(), 2..6).prop_map(|line| vec![line]),
    ];
    prop::collection::vec(stroke, 0..4).prop_map(|strokes| strokes.concat())
}

fn assert_sensible(keys: [Lines; 2]) {
    let drawings = keys.clone().map(drawing);
    let tween = MatchPlan::new(drawings.each_ref(), [Point::ZERO; 2], &[]).unwrap().tween(drawings.each_ref(), 0.01);
    let mut cel = Cel::default();
    for progress in [0.0, 0.01, 0.3, 0.5, 0.8, 1.0] {
        tween.blend(progress, &mut cel);
        assert!(cel.points.iter().all(|point| (*point - 50.0).length() < 250.0), "at {progress}");
        assert!(cel.lines.iter().all(|line| (0.0..=1.0).contains(&line.pen.opacity) && line.start < line.end));
        if progress.fract() == 0.0 {
            let (shown, key) = (lines_of(&cel, 0.5), &keys[progress as usize]);
            assert!(
                shown.is_empty() && key.is_empty() || apart(&shown, key) < 0.3,
                "key {progress} is not its drawing"
            );
        }
    }
}

#[test]
fn three_strokes_go_to_three_thousand() {
    let mut random = fastrand::Rng::with_seed(3);
    let mut dash = || {
        let start = Point::new(random.f64() * 95.0, random.f64() * 95.0);
        vec![start, start + (random.f64() * 3.0, random.f64() * 3.0)]
    };
    assert_sensible([figure([0.0; 4])[..3].into(), (0..3000).map(|_| dash()).collect()]);
}

proptest! {
    #![proptest_config(seeded(120))]

    #[test]
    fn odd_keys_give_finite_frames_that_start_and_end_on_their_drawings(from in odd_drawing(), to in odd_drawing()) {
        assert_sensible([from, to]);
    }
}
