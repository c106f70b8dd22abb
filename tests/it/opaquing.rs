//! Seeds and the regions that they colour. Pages are 100 units, at two pixels to a unit.

use glam::DVec2;
use proptest::prelude::*;

use crate::rostrum::{BLACK, BLUE, GREEN, RED, Still, WHITE, is_near};
use crate::support::{Folder, assert_near, assert_says, lines, page, seeded};

/// A plane whose keys are `every` frames apart. Each is its drawing and any more of its table.
fn keyed(folder: &Folder, plane: &str, every: usize, keys: &[(&str, &str)]) -> String {
    let key = |(index, (body, more)): (usize, &(&str, &str))| {
        folder.write(&format!("{index}.svg"), page(body));
        format!("[[plane.key]]\nframe = {}\nart = '{index}.svg'\nease = 'linear'\n{more}\n", index * every)
    };
    format!("[[plane]]\nname = 'cel'\n{plane}\n{}", keys.iter().enumerate().map(key).collect::<String>())
}

fn seeds(list: &[(f64, f64, &str)]) -> String {
    let each: Vec<_> =
        list.iter().map(|(x, y, colour)| format!("{{ at = [{x}, {y}], colour = '{colour}' }}")).collect();
    format!("seeds = [{}]", each.join(", "))
}

/// The pixels that can be reached from `start` without crossing ink: what a paint bucket would fill.
fn bucket(still: &Still, start: usize) -> Vec<bool> {
    let (mut is_reached, mut queue) = (vec![false; still.pixels.len()], vec![start]);
    while let Some(at) = queue.pop() {
        if still.pixels.get(at).is_some_and(|pixel| pixel.iter().any(|&code| code > 215))
            && !std::mem::replace(&mut is_reached[at], true)
        {
            queue.extend([at.wrapping_sub(1), at + 1, at.wrapping_sub(still.width), at + still.width]);
        }
    }
    is_reached
}

/// Every space between the lines is of one colour, the outside is bare, and each of `colours` is somewhere.
#[track_caller]
fn assert_keeps_within_the_lines(stills: &[Still], colours: &[[u8; 3]]) {
    for (frame, still) in stills.iter().enumerate() {
        let pure = |at: &usize| [WHITE].iter().chain(colours).any(|&colour| is_near(still.pixels[*at], colour, 2));
        let mut is_seen = vec![false; still.pixels.len()];
        for start in (0..still.pixels.len()).filter(pure) {
            if !is_seen[start] {
                for (at, _) in bucket(still, start).into_iter().enumerate().filter(|(_, is_reached)| *is_reached) {
                    is_seen[at] = true;
                    let (own, first) = (still.pixels[at], still.pixels[start]);
                    assert!(
                        is_near(own, first, 42),
                        "frame {frame}, pixel {:?}: {own:?} beside {first:?}",
                        (at % still.width, at / still.width)
                    );
                }
            }
        }
        still.shows(0, 0, WHITE);
        assert!(colours.iter().all(|&colour| still.count(colour) > 0), "frame {frame} has lost a colour");
    }
}

#[test]
fn a_seed_fills_what_any_number_of_strokes_enclose_and_not_its_holes() {
    let folder = Folder::new();
    let body = "<path d='M10 20H90M80 10V90M90 80H50M50 80H10M20 90V10'/><circle cx='50' cy='50' r='10'/><path d='M30 30l9 3'/>";
    let still = folder.still(&keyed(&folder, "", 1, &[(body, &seeds(&[(25.0, 70.0, "#ff0000")]))]));
    still.shows(150, 50, RED).shows(100, 100, WHITE).shows(30, 30, WHITE).shows(100, 170, WHITE).shows(100, 40, BLACK);
    assert_near(still.count(RED) as f64, 4.0 * (59.0 * 59.0 - std::f64::consts::PI * 10.5 * 10.5 - 9.5), 130.0);
    assert_keeps_within_the_lines(&[still], &[RED]);
}

#[test]
fn small_gaps_are_closed_and_a_seed_that_escapes_is_reported_and_colours_nothing() {
    let folder = Folder::new();
    let scene = |gap: f64, plane: &str| {
        let body = format!("<path d='M{} 20H80V80H20V20H50'/>", 50.0 + gap);
        keyed(&folder, plane, 1, &[(&body, &seeds(&[(40.0, 60.0, "#ff0000")]))])
    };
    folder.still(&scene(2.0, "")).shows(100, 100, RED).shows(102, 36, WHITE);
    folder.still(&scene(9.0, "gap = 10")).shows(100, 100, RED);
    for text in [scene(2.0, "gap = 0"), scene(2.0, "gap = 0.5")] {
        let (stills, warnings) = folder.film_with_warnings(&text, 0..=0);
        assert_eq!(stills[0].count(RED), 0);
        assert_says(warnings, &["scene.toml:9", "\"cel\"", "frame 0", "[40, 60]", "gap"]);
    }
    assert_says(folder.run("check scene.toml").succeeds().err, &["warning", "\"cel\"", "[40, 60]"]);
}

#[test]
fn a_gap_in_a_later_key_is_reported_there() {
    let folder = Folder::new();
    let keys = [
        ("<path d='M50 20H80V80H20V20H50'/>", &*seeds(&[(40.0, 60.0, "#ff0000")])),
        ("<path d='M60 20H80V80H20V20H50'/>", ""),
    ];
    let (stills, warnings) = folder.film_with_warnings(&keyed(&folder, "", 4, &keys), 4..=4);
    assert_eq!(stills[0].count(RED), 0);
    assert_says(warnings, &["\"cel\"", "frame 4", "carried to"]);
}

#[test]
fn detail_near_a_border_leaves_no_bare_nooks() {
    let folder = Folder::new();
    let hatching: String = (0..8).map(|line| format!("M{} 22v12", 24 + 2 * line)).collect();
    let body = format!("<rect x='20' y='20' width='60' height='60'/><path d='{hatching}M72 40h6M72 43h6'/>");
    let still = folder.still(&keyed(&folder, "", 1, &[(&body, &seeds(&[(50.0, 60.0, "#ff0000")]))]));
    let inside = still.places().filter(|(at, _)| (*at - 100.0).abs().max_element() < 58.0);
    assert_eq!(inside.filter(|(_, pixel)| pixel[1] > 8).count(), 0);
}

#[test]
fn a_thin_turning_crescent_keeps_its_colour_in_every_frame() {
    let folder = Folder::new();
    let crescent = |turn: i32| {
        format!(
            "<g transform='rotate({turn} 50 50)'><path d='M50 10A40 40 0 0 1 50 90'/><path d='M50 90A34 40 0 0 0 50 10'/></g>"
        )
    };
    let bodies = [0, 80, 160, 240].map(crescent);
    let keys =
        [(&*bodies[0], &*seeds(&[(87.0, 50.0, "#ff0000")])), (&bodies[1], ""), (&bodies[2], ""), (&bodies[3], "")];
    for method in ["auto", "linear"] {
        let stills = folder.film(&keyed(&folder, &format!("inbetween = '{method}'"), 6, &keys), 0..=18);
        assert_keeps_within_the_lines(&stills, &[RED]);
        let whole = stills[0].count(RED) as f64;
        stills
            .iter()
            .filter(|_| method == "auto")
            .for_each(|still| assert_near(still.count(RED) as f64, whole, 0.1 * whole));
    }
}

#[test]
fn colours_follow_lines_that_slide_along_each_other() {
    let folder = Folder::new();
    let divided = [
        "<circle cx='50' cy='50' r='40'/><path d='M26 8V92'/>",
        "<circle cx='50' cy='50' r='40'/><path d='M74 8V92'/>",
    ];
    let sown = seeds(&[(18.0, 50.0, "#ff0000"), (60.0, 50.0, "#0000ff")]);
    let stills =
        folder.film(&keyed(&folder, "inbetween = 'linear'", 8, &[(divided[0], &sown), (divided[1], "")]), 0..=8);
    assert_keeps_within_the_lines(&stills, &[RED, BLUE]);
    stills[8].shows(100, 100, RED).shows(165, 100, BLUE);

    let rings = |apart: i32| {
        format!("<circle cx='{}' cy='50' r='25'/><circle cx='{}' cy='50' r='25'/>", 50 - apart, 50 + apart)
    };
    let sown = seeds(&[(22.0, 50.0, "#ff0000"), (50.0, 50.0, "#00ff00"), (78.0, 50.0, "#0000ff")]);
    let stills = folder.film(&keyed(&folder, "", 8, &[(&rings(6), &sown), (&rings(21), "")]), 0..=8);
    assert_keeps_within_the_lines(&stills, &[RED, GREEN, BLUE]);
}

#[test]
fn seeds_are_handed_down_until_a_later_key_says_otherwise() {
    let folder = Folder::new();
    let body =
        |x: i32| format!("<rect x='{x}' y='10' width='20' height='20'/><circle cx='{}' cy='70' r='12'/>", 90 - x);
    let bodies = [10, 30, 50, 70, 50].map(body);
    let [first, later, bare] = [
        seeds(&[(20.0, 20.0, "#ff0000"), (80.0, 70.0, "#00ff00")]),
        seeds(&[(80.0, 20.0, "#0000ff")]),
        seeds(&[(40.0, 70.0, "none")]),
    ];
    let keys = [
        (&*bodies[0], &*first),
        (&bodies[1], "ease = 'hold'"),
        (&bodies[2], ""),
        (&bodies[3], &later),
        (&bodies[4], &bare),
    ];
    let text = keyed(&folder, "", 4, &keys).replace("ease = 'linear'\nease", "ease");
    let text = format!("frames = 24\n{text}[[plane.key]]\nframe = 20\n{}", seeds(&[(60.0, 20.0, "#00ff00")]));
    let stills = folder.film(&text, 0..=20);
    let has = |frame: usize| [RED, GREEN, BLUE].map(|colour| stills[frame].count(colour) > 1000);
    (0..12).for_each(|frame| assert_eq!(has(frame), [true, true, false], "frame {frame}"));
    (12..16).for_each(|frame| assert_eq!(has(frame), [false, true, true], "frame {frame}"));
    assert_eq!([has(16), has(19), has(20)], [[false, false, true], [false, false, true], [false, true, false]]);
    assert!(folder.film(&text, 14..=14)[0] == stills[14], "a frame is the same alone");
}

#[test]
fn nothing_shows_through_between_colours_or_beside_ink_at_any_zoom() {
    let folder = Folder::new();
    let hairline = "<g stroke-width='0.05'><rect x='5' y='5' width='90' height='90'/><path d='M40 0L60.3 100'/></g>";
    let filled_ink =
        "<path stroke='none' fill='black' fill-rule='evenodd' d='M3 3H97V97H3ZM7 7H40L58 93H7ZM43 7H93V93H61Z'/>";
    for body in [hairline, filled_ink] {
        let plane = keyed(&folder, "", 1, &[(body, &seeds(&[(20.0, 50.0, "#ff0000"), (80.0, 50.0, "#0000ff")]))]);
        for scale in [0.3, 1.0, 40.0] {
            let still =
                folder.still(&format!("background = '#00ff00'\n{plane}[[plane.move]]\nframe = 0\nscale = {scale}"));
            let inside = still.places().filter(|(at, _)| (*at - 100.0).abs().max_element() < 87.0 * scale - 1.0);
            let greenest = inside.map(|(_, pixel)| pixel[1]).max().unwrap();
            assert!(greenest <= 16, "{greenest} at scale {scale} of {body}");
        }
    }
}

#[test]
fn a_seed_colours_over_the_drawings_own_fill_and_under_its_ink() {
    let folder = Folder::new();
    let body = "<rect width='100' height='100' fill='lime' stroke='none'/><circle cx='50' cy='50' r='30' fill='white' stroke-width='6'/>";
    let still = folder.still(&keyed(&folder, "", 1, &[(body, &seeds(&[(50.0, 50.0, "#ff0000")]))]));
    still.shows(100, 100, RED).shows(100, 43, BLACK).shows(100, 20, GREEN);
}

#[test]
fn a_carried_colour_leaves_the_next_keys_own_fills_alone() {
    let folder = Folder::new();
    let face = "<circle cx='50' cy='50' r='30'/>";
    let keys = [
        (face, &*seeds(&[(40.0, 60.0, "#ff0000")])),
        (&format!("{face}<circle cx='50' cy='40' r='6' fill='blue' stroke='none'/>"), ""),
    ];
    let stills = folder.film(&keyed(&folder, "", 4, &keys), 2..=4);
    stills.iter().for_each(|still| _ = still.shows(100, 80, BLUE).shows(100, 130, RED));
}

#[test]
fn paper_is_no_border_and_nor_is_a_line_under_a_fill() {
    let folder = Folder::new();
    let paper = "<rect width='100' height='100' fill='white' stroke='none'/>";
    let sown = seeds(&[(65.0, 65.0, "#ff0000")]);
    let (stills, warnings) = folder.film_with_warnings(
        &keyed(&folder, "", 1, &[(&format!("{paper}<path d='M70 20H80V80H20V20H50'/>"), &sown)]),
        0..=0,
    );
    assert_eq!(stills[0].count(RED), 0);
    assert_says(warnings, &["escapes"]);
    let stacked = format!(
        "{paper}<g fill='white'><rect x='10' y='10' width='45' height='45'/><circle cx='58' cy='58' r='22'/></g>"
    );
    folder.still(&keyed(&folder, "", 1, &[(&stacked, &sown)])).shows(98, 98, RED).shows(60, 60, WHITE);
}

#[test]
fn an_arm_keeps_its_colour_across_the_body() {
    let folder = Folder::new();
    for fill in ["none", "white"] {
        let body = |x: i32| {
            format!(
                "<g fill='{fill}'><rect x='30' y='10' width='40' height='80'/><rect x='{x}' y='30' width='12' height='40' rx='5'/></g>"
            )
        };
        let bodies = [10, 44, 78].map(body);
        let keys = [
            (&*bodies[0], &*seeds(&[(16.0, 50.0, "#ff0000"), (50.0, 20.0, "#0000ff")])),
            (&bodies[1], ""),
            (&bodies[2], ""),
        ];
        for (frame, still) in folder.film(&keyed(&folder, "inbetween = 'linear'", 4, &keys), 0..=8).iter().enumerate() {
            still.shows(32 + 17 * frame, 100, RED).shows(100, 40, BLUE);
        }
    }
}

#[test]
fn rings_that_will_overlap_have_no_colour_between_them_until_they_do() {
    let folder = Folder::new();
    let rings = |x: i32| format!("<circle cx='{x}' cy='50' r='14'/><circle cx='{}' cy='50' r='15'/>", 100 - x);
    let keys = [(&*rings(16), &*seeds(&[(16.0, 50.0, "#ff0000"), (84.0, 50.0, "#0000ff")])), (&rings(44), "")];
    assert_keeps_within_the_lines(
        &folder.film(&keyed(&folder, "inbetween = 'linear'", 10, &keys), 0..=10),
        &[RED, BLUE],
    );
}

#[test]
fn a_region_keeps_its_colour_and_its_outline_as_it_leaves_the_page() {
    let folder = Folder::new();
    let keys = [
        ("<circle cx='50' cy='50' r='15'/>", &*seeds(&[(50.0, 50.0, "#ff0000")])),
        ("<circle cx='106' cy='50' r='15'/>", ""),
    ];
    let text = format!("size = [300, 200]\n{}", keyed(&folder, "", 4, &keys));
    let stills = folder.film(&text, 0..=4);
    assert_near(stills[2].count(RED) as f64, stills[0].count(RED) as f64, 20.0);
    stills[3].shows(249, 100, RED).shows(251, 100, WHITE);
    stills[4].shows(245, 100, RED);
    let scene = folder.scene(&text).unwrap();
    let [whole] = &lines(&scene, 2)[..] else { panic!("the ring is in pieces while it is on the page") };
    let cut = lines(&scene, 3).into_iter().flat_map(|piece| piece.points).map(|at| at.x).reduce(f64::max).unwrap();
    assert_eq!(whole.points.first(), whole.points.last());
    assert_near(cut, 250.4, 0.1);
}

#[test]
fn a_new_region_is_coloured_as_it_comes_and_again_when_its_drawing_returns() {
    let folder = Folder::new();
    let face = "<circle cx='50' cy='50' r='40'/>";
    let open = format!("{face}<circle cx='50' cy='40' r='8'/>");
    let keys = [
        (face, &*seeds(&[(50.0, 70.0, "#ff0000")])),
        (&open, &seeds(&[(50.0, 40.0, "#0000ff")])),
        (face, ""),
        (&open, ""),
    ];
    let stills = folder.film(&keyed(&folder, "", 4, &keys).replace("3.svg", "1.svg"), 0..=12);
    [(0, RED), (3, BLUE), (4, BLUE), (8, RED), (11, BLUE), (12, BLUE)]
        .into_iter()
        .for_each(|(frame, colour)| _ = stills[frame].shows(100, 80, colour));
}

#[test]
fn a_drawing_that_is_shown_again_is_painted_as_it_was_but_for_later_seeds() {
    let folder = Folder::new();
    let (open, shut) = (
        "<rect x='20' y='20' width='60' height='60'/><path d='M20 45H80'/>",
        "<rect x='20' y='20' width='60' height='50'/>",
    );
    let (first, later) = (seeds(&[(50.0, 70.0, "#ff0000")]), seeds(&[(50.0, 50.0, "#0000ff")]));
    let keys = [(open, &*first), (shut, ""), (open, ""), (shut, &later), (open, "")];
    let text =
        keyed(&folder, "", 2, &keys).replace("2.svg", "0.svg").replace("4.svg", "0.svg").replace("3.svg", "1.svg");
    let stills = folder.film(&text, 0..=8);
    stills[0].shows(100, 60, WHITE).shows(100, 140, RED);
    stills[2].shows(100, 60, RED);
    assert!(stills[4] == stills[0], "the bare part has taken a colour");
    stills[8].shows(100, 140, BLUE);
}

#[test]
fn a_colour_on_all_of_a_fill_stays_on_all_of_it_as_it_comes_into_view() {
    let folder = Folder::new();
    let legs = |x: i32| {
        format!(
            "<g fill='white'><rect x='{x}' y='30' width='24' height='60'/><ellipse cx='30' cy='50' rx='22' ry='48'/></g>"
        )
    };
    let keys = [(&*legs(32), &*seeds(&[(54.0, 80.0, "#ff0000")])), (&legs(72), "")];
    for (frame, still) in folder.film(&keyed(&folder, "", 4, &keys), 2..=4).iter().enumerate() {
        still.shows(112 + 20 * frame, 120, RED).shows(146 + 20 * frame, 70, RED).shows(80, 120, WHITE);
    }
}

#[test]
fn a_fill_that_is_mostly_painted_keeps_its_colour_and_lends_it_to_no_other() {
    let folder = Folder::new();
    let legs = |x: i32, hand: i32| {
        format!(
            "<g fill='white'><circle cx='{hand}' cy='12' r='6'/><rect x='{x}' y='30' width='30' height='60'/>\
            <rect x='30' y='2' width='18' height='96'/></g>"
        )
    };
    let (first, painted) = (legs(27, 57), seeds(&[(53.0, 60.0, "#ff0000"), (57.0, 12.0, "#0000ff")]));
    let stills = folder
        .film_with_warnings(&keyed(&folder, "", 1, &[(&first, &painted), (&first, ""), (&legs(6, 39), "")]), 0..=2)
        .0;
    stills[0].shows(57, 120, WHITE).shows(106, 120, RED).shows(114, 24, BLUE);
    assert!(stills[1] == stills[0], "a copy of the key is painted differently");
    stills[2].shows(30, 120, RED).shows(78, 24, WHITE);
}

#[test]
fn check_says_where_a_painted_region_has_no_successor() {
    let folder = Folder::new();
    let face = "<circle cx='50' cy='50' r='40'/>";
    let keys = [
        (
            &*format!("{face}<circle cx='50' cy='40' r='8'/>"),
            &*seeds(&[(50.0, 40.0, "#0000ff"), (50.0, 70.0, "#ff0000")]),
        ),
        (face, ""),
    ];
    assert_eq!(folder.film_with_warnings(&keyed(&folder, "", 4, &keys), 4..=4).1, "");
    let said = folder.run("check scene.toml").succeeds().err;
    assert_says(&said, &["scene.toml:9", "the region at [50, 40] on frame 0 has no successor", "frame 4"]);
    assert_eq!(said.lines().count(), 1, "{said}");
}

#[test]
fn to_graze_a_neighbour_of_the_same_colour_is_not_to_have_a_successor() {
    let folder = Folder::new();
    let halves = "<rect x='10' y='10' width='80' height='80'/><path d='M10 50H90'/>";
    let first = format!("{halves}<circle cx='50' cy='70' r='12'/>");
    let painted = seeds(&[(50.0, 30.0, "#ff0000"), (50.0, 70.0, "#ff0000")]);
    // With the 1977 rule, the circle stays where it is while the border comes down over its top.
    let keys = [(&*first, &*painted), (&halves.replace("M10 50", "M10 62"), "")];
    folder.film_with_warnings(&keyed(&folder, "inbetween = 'linear'", 4, &keys), 0..=0);
    assert_says(
        &folder.run("check scene.toml").succeeds().err,
        &["the region at [50, 70] on frame 0 has no successor"],
    );
}

#[test]
fn two_colours_for_one_region_are_warned_of() {
    let folder = Folder::new();
    let text = keyed(
        &folder,
        "",
        1,
        &[("<circle cx='50' cy='50' r='40'/>", &seeds(&[(40.0, 50.0, "#ff0000"), (60.5, 50.0, "#0000ff")]))],
    );
    assert_says(folder.film_with_warnings(&text, 0..=0).1, &["[40, 50] and [60.5, 50]", "two colours"]);
}

proptest! {
    #![proptest_config(seeded(12))]

    /// A wheel of coloured sectors is cut into strokes at random, drawn in another order, and moved.
    #[test]
    fn regions_survive_however_the_pen_went(seed: u64, turn in -25.0..25.0_f64, shift in -8.0..8.0_f64) {
        let (folder, mut random) = (Folder::new(), fastrand::Rng::with_seed(seed));
        let rim = |at: f64| DVec2::from_angle(at) * (30.0 + 6.0 * (2.0 * at + 1.0).sin() + 3.0 * (3.0 * at).cos());
        let mut wheel = |turn: f64, shift: f64| {
            let outline: Vec<_> = (0..=60).map(|step| rim(f64::from(step) * std::f64::consts::TAU / 60.0)).collect();
            let mut cuts = vec![0, 60, random.usize(1..60), random.usize(1..60), random.usize(1..60)];
            cuts.sort_unstable();
            cuts.dedup();
            let mut strokes: Vec<_> = cuts.windows(2).map(|ends| outline[ends[0]..=ends[1]].to_vec()).collect();
            strokes.extend([0, 17, 41].map(|step| vec![DVec2::ZERO, outline[step]]));
            random.shuffle(&mut strokes);
            let stroke = |mut points: Vec<DVec2>| {
                if random.bool() {
                    points.reverse();
                }
                format!("<polyline points='{}'/>", points.iter().map(|at| format!("{},{} ", at.x, at.y)).collect::<String>())
            };
            format!("<g stroke-linecap='round' transform='translate({} 50) rotate({turn})'>{}</g>", 50.0 + shift, strokes.into_iter().map(stroke).collect::<String>())
        };
        let sown = seeds(&[(60.0, 60.0, "#ff0000"), (35.0, 50.0, "#00ff00"), (58.0, 38.0, "#0000ff")]);
        let text = keyed(&folder, "", 4, &[(&wheel(0.0, 0.0), &sown), (&wheel(turn, shift), "")]);
        assert_keeps_within_the_lines(&folder.film(&text, 0..=4), &[RED, GREEN, BLUE]);
    }
}

#[test]
fn the_colour_of_a_wing_that_beats_past_the_body_stays_off_the_body() {
    let folder = Folder::new();
    let bird = |wing: &str| format!("<path d='M5 50Q50 36 95 50Q50 64 5 50Z'/><path d='{wing}'/>");
    let (up, down) = (bird("M60 48Q60 20 30 5Q40 30 44 48"), bird("M60 52Q60 80 30 95Q40 70 44 52"));
    let colours = seeds(&[(75.0, 50.0, "#ff0000"), (48.0, 30.0, "#0000ff")]);
    let stills = folder.film(&keyed(&folder, "", 8, &[(&up, &colours), (&down, "")]), 0..=8);
    for still in &stills {
        still.shows(150, 100, RED);
    }
    assert!([0, 1, 7, 8].iter().all(|&frame| stills[frame].count([0, 0, 255]) > 300));
}

/// A ring of radius 30, gone over loosely in 1,500 short arcs.
fn rough_ring(centre: DVec2, seed: u64) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    let arc = |_| {
        let (start, radius) = (random.f64() * std::f64::consts::TAU, 28.5 + 1.5 * (random.f64() + random.f64()));
        let drift = 0.1 * (random.f64() - 0.5);
        let at = |step: f64| centre + DVec2::from_angle(start + 0.08 * step) * (radius + drift * step);
        let points: Vec<_> = (0..8).map(|step| at(step.into())).map(|at| format!("{:.2},{:.2}", at.x, at.y)).collect();
        format!("<polyline stroke-width='0.2' points='{}'/>", points.join(" "))
    };
    (0..1500).map(arc).collect()
}

#[test]
fn a_crowded_rough_is_filled_to_its_ink_and_no_further() {
    let folder = Folder::new();
    let bodies = [rough_ring(DVec2::new(45.0, 50.0), 1), rough_ring(DVec2::new(55.0, 50.0), 2)];
    let keys = [(&*bodies[0], &*seeds(&[(45.0, 50.0, "#ff0000")])), (&bodies[1], "")];
    for (still, centre) in folder.film(&keyed(&folder, "", 1, &keys), 0..=1).iter().zip([90.0, 110.0]) {
        for (at, pixel) in still.places() {
            let radius = at.distance(DVec2::new(centre, 100.0));
            assert!(radius > 56.5 || pixel[1] < 40, "{at} is bare: {pixel:?}");
            assert!(radius < 62.0 || pixel[0].abs_diff(pixel[1]) < 8, "{at} is painted: {pixel:?}");
        }
    }
}

#[test]
fn a_seed_in_a_large_grid_colours_its_own_cell_however_far_that_reaches() {
    let folder = Folder::new();
    let lines = || (5..100).step_by(5);
    let rows: String = lines().map(|at| format!("M5 {at}H95")).collect();
    let columns: String = lines().map(|at| format!("M{at} 5V50M{at} 55V95")).collect();
    let body = format!("<path d='{rows}{columns}M5 50v5M95 50v5'/>");
    for (y, area) in [(22.0, 4.0 * 4.0), (52.0, 89.0 * 4.0)] {
        let still = folder.still(&keyed(&folder, "", 1, &[(&body, &seeds(&[(22.0, y, "#ff0000")]))]));
        assert_near(still.count(RED) as f64, 4.0 * area, 0.1 * area);
    }
}

#[test]
fn matches_and_paint_come_from_the_disk_cache_only_while_their_inputs_are_the_same() {
    let folder = Folder::new();
    let bodies = [1, 2, 3].map(|seed| rough_ring(DVec2::splat(50.0), seed));
    let film = |colour: &str, last: &str| {
        let keys = [(&*bodies[0], &*seeds(&[(50.0, 50.0, colour)])), (last, "")];
        folder.write("scene.toml", format!("size = [64, 64]\nlook = 'colour'\n{}", keyed(&folder, "", 2, &keys)));
        let mut command = folder.command(crate::support::PROGRAM);
        command.args("render scene.toml --frames 1 -o out.png".split(' ')).env("XDG_CACHE_HOME", folder.path("cache"));
        crate::support::Ran::from(command.output().unwrap()).succeeds();
        let entries = folder.path("cache/multiplane/matched").read_dir().unwrap();
        let written = entries.map(|entry| entry.unwrap().metadata().unwrap().modified().unwrap());
        (crate::support::read_png(&folder.path("out.png")).1, written.collect::<std::collections::BTreeSet<_>>())
    };
    let (first, entries) = film("#ff0000", &bodies[1]);
    assert_eq!((first[32 * 64 + 32], entries.len()), (RED, 3));
    assert_eq!(film("#ff0000", &bodies[1]), (first.clone(), entries));
    // The match is the same for another colour, and the first key's paint is the same for another second key.
    let (recoloured, entries) = film("#0000ff", &bodies[1]);
    assert_eq!((recoloured[32 * 64 + 32], entries.len()), (BLUE, 5));
    let (redrawn, entries) = film("#ff0000", &bodies[2]);
    assert!(redrawn != first && entries.len() == 7);
}
