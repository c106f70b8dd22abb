//! Parts of a drawing that pass over each other, what is left over, and what hints and confidence promise.

use glam::DVec2;
use kurbo::{Point, Rect};
use multiplane::unstable::animate::inbetween::{Hint, MatchPlan};
use multiplane::unstable::cel::drawing::{Cel, Drawing, Stroke};
use multiplane::unstable::formats::polylines::OutputLine;

use crate::support::{Folder, assert_near, assert_says, length, lines, page};
use crate::trial::{Lines, cloud, distances, lines_of};

/// The frames of a plane whose two keys are eight frames apart, at one pixel to the unit.
fn film(keys: [&str; 2], plane: &str, hints: &str) -> Vec<Vec<OutputLine>> {
    let folder = Folder::new();
    folder.write("a.svg", page(keys[0]));
    folder.write("b.svg", page(keys[1]));
    let keys =
        format!("{{ frame = 0, art = 'a.svg', ease = 'linear', hints = [{hints}] }}, {{ frame = 8, art = 'b.svg' }}");
    let scene = folder.scene(&format!("size = [100, 100]\n[[plane]]\n{plane}\nkey = [{keys}]")).unwrap();
    (0..=8).map(|frame| lines(&scene, frame)).collect()
}

/// How much of the upright line at x = 50 shows.
fn post(frame: &[OutputLine]) -> f64 {
    let steps = frame.iter().flat_map(|piece| piece.points.windows(2));
    let is_on_post = |ends: &&[DVec2]| {
        ends.iter().all(|at| (at.x - 50.0).abs() < 0.6) && (ends[0] - ends[1]).normalize().y.abs() > 0.99
    };
    steps.filter(is_on_post).map(|ends| ends[0].distance(ends[1])).sum()
}

/// The post is 90 long, less the chord of a ball of radius 12 whose middle is at `x`.
#[track_caller]
fn assert_ball_hides_post(frame: &[OutputLine], x: f64) {
    assert_near(post(frame), 90.0 - 2.0 * (144.0 - (x - 50.0).powi(2)).max(0.0).sqrt(), 3.5);
}

fn ball(x: i32, fill: &str) -> String {
    format!("<path d='M50 5V95M5 95H95'/><circle cx='{x}' cy='50' r='12' fill='{fill}'/>")
}

#[test]
fn a_fill_hides_the_earlier_lines_that_it_passes_over_unless_the_plane_says_not() {
    let keys = [&*ball(26, "white"), &ball(58, "white")];
    for (frame, drawn) in (0..).zip(film(keys, "", "")).filter(|(frame, _)| *frame != 3) {
        assert_ball_hides_post(&drawn, 26.0 + 4.0 * f64::from(frame));
    }
    assert_ball_hides_post(&film(keys, "hides = 'all'\ninbetween = 'linear'", "")[6], 50.0);
    let wash = [26, 58].map(|x| ball(x, "red' fill-opacity='0.5"));
    assert_near(post(&film([&wash[0], &wash[1]], "", "")[6]), 90.0, 1.0);
    for plane in ["hides = true", "hides = false", "inbetween = 'linear'"] {
        assert_near(post(&film(keys, plane, "")[6]), 90.0, 1.0);
    }
}

#[test]
fn a_line_goes_behind_the_outline_that_it_ends_on() {
    let hidden = "<path d='M50 5V38M50 62V95M5 95H95'/><circle cx='50' cy='50' r='12'/>";
    for (keys, way) in [([&*ball(18, "none"), hidden], 1), ([hidden, &ball(18, "none")], -1)] {
        let frames = film(keys, "", "");
        for from_ball in [1, 2, 4, 6, 7] {
            let frame = if way > 0 { from_ball } else { 8 - from_ball };
            assert_ball_hides_post(&frames[frame], 18.0 + 4.0 * from_ball as f64);
        }
    }
}

#[test]
fn a_hint_makes_a_layer_and_the_higher_number_is_in_front() {
    let keys = [&*ball(26, "none"), &ball(74, "none")];
    assert_near(post(&film(keys, "", "{ from = [26, 38], to = [74, 38] }")[4]), 90.0, 1.0);
    assert_ball_hides_post(&film(keys, "", "{ from = [26, 38], to = [74, 38], layer = 1 }")[4], 50.0);

    // Half way, the small ring is all inside the large one.
    let rings = |x: i32| {
        format!("<circle cx='{x}' cy='50' r='15'/><circle cx='{}' cy='50' r='8'/><path d='M5 95H95'/>", 100 - x)
    };
    for ([large, small], radii) in [([2, 1], 15.0), ([1, 2], 23.0)] {
        let hints = format!(
            "{{ from = [20, 35], to = [80, 35], layer = {large} }}, {{ from = [80, 42], to = [20, 42], layer = {small} }}"
        );
        assert_near(length(&film([&rings(20), &rings(80)], "", &hints)[4]), 90.0 + radii * std::f64::consts::TAU, 3.0);
    }
}

/// The tips of lines that are on no other line.
fn loose_ends(frame: &[OutputLine]) -> usize {
    let lines: Lines =
        frame.iter().map(|piece| piece.points.iter().map(|at| Point::new(at.x, at.y)).collect()).collect();
    let is_loose = |line: usize, tip: Point| {
        let others: Lines =
            lines.iter().enumerate().filter(|(other, _)| *other != line).map(|(_, own)| own.clone()).collect();
        distances(&[tip], &cloud(&others, 0.1))[0] > 1.0
    };
    let open = lines.iter().enumerate().filter(|(_, own)| own[0].distance(own[own.len() - 1]) > 1.0);
    open.map(|(line, own)| [own[0], own[own.len() - 1]].into_iter().filter(|&tip| is_loose(line, tip)).count()).sum()
}

#[test]
fn a_drawing_that_is_joined_up_differently_is_never_cut_or_grey() {
    let from = "<path d='M10 10H90V90H10ZM10 40H90M35 40V90'/>";
    let to = "<path d='M12 14H88V92H12ZM60 14V92M60 65H88'/><circle cx='30' cy='35' r='9'/>";
    for (index, frame) in film([from, to], "", "").iter().enumerate() {
        assert_eq!(loose_ends(frame), 0, "frame {index}");
        assert!(frame.iter().all(|piece| piece.opacity == 1.0), "frame {index}");
    }
}

#[test]
fn a_backdrop_stays_still_and_does_not_hold_a_figure_back() {
    let man = |x: i32| {
        format!(
            "<g transform='translate({x})'><circle cx='0' cy='50' r='5'/><path d='M0 55V72M-7 90L0 72L7 90M-9 68L0 59L9 68'/></g>"
        )
    };
    let fence: String = (0..9).map(|post| format!("M{} 90V70", 10 + 10 * post)).collect();
    let ball = |x: i32| format!("<circle cx='{x}' cy='50' r='14'/>");
    let cases: [(String, &dyn Fn(i32) -> String); 2] =
        [(format!("<path d='M0 90H100{fence}'/>"), &man), ("<path d='M5 50H95M35 20H65V80H35Z'/>".into(), &ball)];
    for (backdrop, figure) in cases {
        let at = |x: i32| format!("{backdrop}{}", figure(x));
        let [drawn, expected] =
            [(&film([&at(25), &at(75)], "", ""), 2), (&film([&at(37), &at(38)], "", ""), 0)].map(|(frames, frame)| {
                cloud(
                    &frames[frame]
                        .iter()
                        .map(|piece| piece.points.iter().map(|at| Point::new(at.x, at.y)).collect())
                        .collect(),
                    0.1,
                )
            });
        let worst = distances(&drawn, &expected).into_iter().chain(distances(&expected, &drawn)).fold(0.0, f64::max);
        assert!(worst < 0.7, "{worst} with {backdrop}");
    }
}

#[test]
fn a_figure_that_vanishes_shrinks_in_one_piece() {
    let frames = film(["<circle cx='50' cy='20' r='10'/><path d='M50 30V60M35 85L50 60L65 85M30 42H70'/>", ""], "", "");
    assert_near(length(&frames[4]), length(&frames[0]) / 2.0, 1.0);
    assert_eq!((loose_ends(&frames[4]), frames[8].len()), (loose_ends(&frames[0]), 0));
}

#[test]
fn a_sliver_does_not_turn_end_for_end() {
    let sliver = |y: i32| format!("<path d='M20 {y}Q50 {} 80 {y}Q50 {} 20 {y}Z'/><path d='M5 95H95V5'/>", y + 8, y + 9);
    for frame in film([&sliver(50), &sliver(52)], "", "") {
        let mut points = frame.iter().flat_map(|piece| &piece.points).filter(|at| at.max_element() < 90.0);
        assert!(points.all(|at| (49.0..58.0).contains(&at.y)), "{frame:?}");
    }
}

/// A house as a tracer might find it, wobbled and cut up by `seed`, and a flag that leans by `lean`.
fn scanned_house(lean: f64, seed: u64) -> Drawing {
    let mut random = fastrand::Rng::with_seed(seed);
    let house: [&[(f64, f64)]; 4] = [
        &[(5.0, 95.0), (5.0, 60.0), (25.0, 40.0), (45.0, 60.0), (45.0, 95.0)],
        &[(0.0, 95.0), (100.0, 95.0)],
        &[(12.0, 95.0), (12.0, 72.0), (22.0, 72.0), (22.0, 95.0)],
        &[(30.0, 70.0), (40.0, 70.0), (40.0, 80.0), (30.0, 80.0), (30.0, 70.0)],
    ];
    let flag = [(75.0, 95.0), (75.0 + lean, 20.0), (90.0 + lean, 28.0), (75.0 + 0.8 * lean, 35.0)];
    let mut strokes = Vec::new();
    for line in house.into_iter().chain([&flag[..]]) {
        let points = crate::trial::resample(&line.iter().map(|&at| at.into()).collect::<Vec<_>>(), 1.0);
        let points: Vec<_> = points.into_iter().map(|at| at + (0.3 * random.f64(), 0.3 * random.f64())).collect();
        let cut = random.usize(2..points.len() - 2);
        strokes.extend([&points[..=cut], &points[cut..]].map(|part| Stroke::through(part.iter().copied())));
    }
    Drawing::new(Rect::new(0.0, 0.0, 100.0, 100.0), strokes)
}

fn frame(keys: &[Drawing; 2], hints: &[Hint], progress: f32) -> Lines {
    let mut cel = Cel::default();
    MatchPlan::new(keys.each_ref(), [Point::ZERO; 2], hints)
        .unwrap()
        .tween(keys.each_ref(), 0.01)
        .blend(progress, &mut cel);
    lines_of(&cel, 0.5)
}

/// The furthest that the house in either set of lines is from the other set.
fn house_moves(a: &Lines, b: &Lines) -> f64 {
    let [a, b] = [a, b].map(|lines| cloud(lines, 0.05));
    let house = |cloud: &[Point]| cloud.iter().copied().filter(|at| at.x < 50.0).collect::<Vec<_>>();
    distances(&house(&a), &b).into_iter().chain(distances(&house(&b), &a)).fold(0.0, f64::max)
}

#[test]
fn what_two_noisy_scans_share_stays_still() {
    for seed in 0..4 {
        let keys = [scanned_house(-12.0, seed), scanned_house(8.0, seed + 100)];
        for progress in [0.25, 0.5, 0.75] {
            let moved = house_moves(&frame(&keys, &[], progress), &frame(&keys, &[], 0.0));
            assert!(moved < 0.6, "seed {seed}, at {progress}: {moved}");
        }
    }
}

#[test]
fn a_hint_changes_nothing_far_from_it_even_if_it_is_wrong() {
    let keys = [scanned_house(-12.0, 1), scanned_house(8.0, 2)];
    let unhinted = frame(&keys, &[], 0.5);
    for to in [(98.0, 28.0), (79.0, 60.0)] {
        let hinted = frame(&keys, &[Hint { points: [(78.0, 28.0).into(), to.into()], layer: None, line: 1 }], 0.5);
        assert!(house_moves(&hinted, &unhinted) < 0.1, "{to:?}");
        let middle = Point::from(to).midpoint((78.0, 28.0).into());
        assert!(distances(&[middle], &cloud(&hinted, 0.05))[0] < 5.0, "{to:?} is not obeyed");
    }
}

#[test]
fn check_gives_each_pair_a_confidence() {
    let folder = Folder::new();
    folder.write("keys/1.svg", page("<path d='M10 10H60V60H10ZM10 30H60'/>"));
    folder.write("keys/2.svg", page("<path d='M20 20H70V70H20ZM20 40H70'/>"));
    let specks: String = (0..16)
        .map(|speck| format!("<circle cx='{}' cy='{}' r='4'/>", 15 + speck % 4 * 22, 15 + speck / 4 * 22))
        .collect();
    folder.write("keys/3.svg", page(&specks));
    let said = folder.run("check keys").succeeds().out;
    let [moved, redrawn, last] = said.lines().collect::<Vec<_>>()[..] else { panic!("{said}") };
    assert!(moved.ends_with("frames 0 to 24: confidence 100%"), "{said}");
    assert_says(redrawn, &["frames 24 to 48", "unsure"]);
    assert_says(last, &["ok"]);
}
