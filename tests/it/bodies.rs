//! Bodies, against known answers. Frames are 1000 px square, and the art's unit is 10 px.

use glam::DVec2;
use multiplane::unstable::formats::polylines::OutputLine;
use multiplane::unstable::scene::Scene;

use crate::support::{Folder, assert_at, assert_near, assert_says, length, lines, lines_at_rate, page, read_png};

const BALL: &str = "<circle cx='50' cy='15' r='5'/>";
const BOX: &str = "<rect x='40' y='10' width='20' height='12'/>";
const FLOOR: (&str, &str) = ("body = 'fixed'", "<path d='M0 90H100'/>");
const TANK: (&str, &str) = ("body = 'fixed'", "<path d='M20 5V90H80V5'/>");
/// The default gravity in pixels a second squared. The view is 2 tan 20° as tall as it is deep.
const GRAVITY: f64 = 9.81 * 1000.0 / 7.279_404_685;

/// A folder with `film.toml`, which has some `settings` and a plane for each pair of its own settings and its art.
fn film(settings: &str, planes: &[(&str, &str)]) -> Folder {
    let (folder, mut text) = (Folder::new(), format!("size = [1000, 1000]\nframes = 240\n{settings}\n"));
    for (index, (own, art)) in planes.iter().enumerate() {
        folder.write(&format!("{index}.svg"), page(art));
        // Walls are left out of the picture, so that what is drawn is only what moves.
        let unseen = if own.contains("'fixed'") { "rough = true" } else { "" };
        text += &format!("[[plane]]\nkey = [{{ frame = 0, art = '{index}.svg' }}]\n{unseen}\n{own}\n");
    }
    folder.write("film.toml", text);
    folder
}

fn with_scene<T>(settings: &str, planes: &[(&str, &str)], take: impl FnOnce(Scene) -> T) -> T {
    take(film(settings, planes).open("film.toml").unwrap())
}

fn frames(planes: &[(&str, &str)], last: u32) -> Vec<Vec<OutputLine>> {
    with_scene("", planes, |scene| lines_at_rate(scene, 24.0, 0..=last))
}

fn at(planes: &[(&str, &str)], frame: u32) -> Vec<OutputLine> {
    with_scene("", planes, |scene| lines(&scene, frame))
}

fn points(lines: &[OutputLine]) -> impl Iterator<Item = DVec2> {
    lines.iter().flat_map(|line| &line.points).copied()
}

fn corners(lines: &[OutputLine]) -> [DVec2; 2] {
    [DVec2::min, DVec2::max].map(|pick| points(lines).reduce(pick).expect("something is drawn"))
}

fn middle(lines: &[OutputLine]) -> DVec2 {
    corners(lines)[0].midpoint(corners(lines)[1])
}

fn area(lines: &[OutputLine]) -> f64 {
    lines.iter().flat_map(|line| line.points.windows(2)).map(|ends| ends[0].perp_dot(ends[1]) / 2.0).sum::<f64>().abs()
}

#[test]
fn a_free_fall_follows_the_closed_form_at_any_depth() {
    for kind in ["rigid", "soft", "liquid"] {
        for (depth, scale) in [(10, 1.0), (20, 0.5)] {
            let fallen = at(&[(&format!("body = '{kind}'\ndepth = {depth}"), BOX)], 12);
            assert_at(middle(&fallen), [500.0, 160.0 + scale * GRAVITY / 8.0], 2.0);
        }
    }
    let thrown =
        with_scene("gravity = 0", &[("body = 'rigid'\nvelocity = [1.456, -0.728]", BOX)], |scene| lines(&scene, 24));
    assert_at(middle(&thrown), [700.0, 260.0], 0.5);
}

#[test]
fn a_stack_rests_without_sinking_or_creeping() {
    let brick = |y: u32| format!("<rect x='40' y='{y}' width='20' height='10'/><path d='M40 {y}l20 10'/>");
    let slope = ("body = 'fixed'", "<path d='M0 90H70L100 80'/>");
    let stack = [80, 70, 60, 50].map(brick).concat() + "<path d='M79 87l9-3l-1-3l-9 3z'/>";
    let all = frames(&[slope, ("body = 'rigid'", &stack)], 239);
    for (start, end) in points(&all[0]).zip(points(&all[239])) {
        assert_at(end, start, 1.0);
    }
    points(&all[48]).zip(points(&all[239])).for_each(|(early, end)| assert_at(end, early, 0.05));
}

#[test]
fn shapes_that_touch_are_separate_and_those_that_overlap_or_join_are_one() {
    let ledge = ("body = 'fixed'", "<path d='M0 30H52'/>");
    let left = "<rect x='10' y='20' width='40' height='10'/>";
    for (right, is_one) in [
        ("<rect x='50' y='20' width='10' height='10'/>", false),
        ("<rect x='47' y='20' width='13' height='10'/>", true),
        ("<path d='M50 25H55M55 20H60V30M60.3 30H55V20.3'/>", true),
    ] {
        let fall = corners(&at(&[ledge, ("body = 'rigid'", &format!("{left}{right}"))], 24))[1].y - 300.0;
        assert!(if is_one { fall < 1.0 } else { fall > 50.0 }, "{right}: {fall}");
    }
}

#[test]
fn a_bounce_keeps_its_share_of_speed() {
    for share in [0.3, 0.6, 0.9] {
        let planes = [FLOOR, (&format!("body = 'rigid'\nbounce = {share}"), BALL)];
        let heights = with_scene("", &planes, |scene| lines_at_rate(scene, 120.0, 0..=260));
        let heights = Vec::from_iter(heights.iter().map(|lines| 900.0 - corners(lines)[1].y));
        let landing = heights.windows(2).position(|pair| pair[1] > pair[0]).unwrap();
        let rebound = heights[landing..].iter().copied().fold(0.0, f64::max);
        assert_near((rebound / 700.0).sqrt() / share, 1.0, 0.03);
    }
}

#[test]
fn a_soft_body_squashes_keeps_its_area_and_springs_back() {
    for art in ["<circle cx='50' cy='20' r='12'/>", BOX] {
        let all = frames(&[FLOOR, ("body = 'soft'", art)], 160);
        let height = |lines: &Vec<OutputLine>| {
            (corners(lines)[1] - corners(lines)[0]).y / (corners(&all[0])[1] - corners(&all[0])[0]).y
        };
        all.iter().for_each(|lines| assert_near(area(lines) / area(&all[0]), 1.0, 0.03));
        assert!(all.iter().any(|lines| height(lines) < 0.9));
        assert_near(height(&all[160]), 0.95, 0.06);
        assert_near(corners(&all[160])[1].y, 900.0, 3.0);
    }
}

#[test]
fn a_liquid_keeps_its_area_and_settles_level_as_one_outline() {
    let all = frames(&[TANK, ("body = 'liquid'", "<rect x='21' y='45' width='25' height='36'/>")], 239);
    all.iter().for_each(|lines| assert_near(area(lines) / 90_000.0, 1.0, 0.05));
    let (pool, [low, high]) = (&all[239], corners(&all[239]));
    assert_eq!(pool.len(), 1);
    assert_at(high, [800.0, 900.0], 3.0);
    assert_near(low.x, 200.0, 3.0);
    // 90,000 px² in a tank that is 600 px wide is 150 px deep.
    points(pool)
        .filter(|at| at.y < 850.0 && (220.0..780.0).contains(&at.x))
        .for_each(|at| assert_near(at.y, 750.0, 3.0));
    assert_near(low.y, 750.0, 3.0);
}

#[test]
fn a_light_solid_floats_at_its_draught_and_a_heavy_one_sinks() {
    let water = ("body = 'liquid'\nlook = 'colour'\ndrops = 3000", "<rect x='20' y='60' width='60' height='30'/>");
    let bottom =
        |own: &str| corners(&at(&[TANK, water, (own, "<rect x='38' y='48' width='24' height='10'/>")], 120))[1].y;
    // Half of it is under water, which raises the level by 20 px.
    assert_near(bottom("body = 'rigid'\nweight = 0.5"), 630.0, 10.0);
    assert_near(bottom("body = 'soft'\nweight = 0.5"), 630.0, 20.0);
    assert_near(bottom("body = 'rigid'\nweight = 4"), 900.0, 10.0);
}

#[test]
fn a_cord_hangs_as_a_catenary() {
    let (span, cord) = (600.0, frames(&[("body = 'cloth'", "<path d='M20 20L50 45L80 20'/>")], 200));
    let whole = length(&cord[0]);
    // The parameter of the curve y = a cosh(x / a) that has this length over this span.
    let a = (0..60).fold([10.0_f64, 5000.0], |[low, high], _| {
        let a = low.midpoint(high);
        if 2.0 * a * (span / 2.0 / a).sinh() > whole { [a, high] } else { [low, a] }
    })[0];
    let sag = |x: f64| a * ((span / 2.0 / a).cosh() - ((x - 500.0) / a).cosh());
    points(&cord[200])
        .for_each(|at| assert_near(at.y, 200.0 + sag(at.x), 0.01 * sag(500.0) * ((at.x - 500.0) / a).cosh()));
    assert_near(length(&cord[200]) / whole, 1.0, 0.01);
}

#[test]
fn a_cloth_flaps_in_the_wind_and_its_pins_ride_on_a_bone() {
    let flag = ("body = 'cloth'\npins = [[30, 20], [30, 35]]", "<rect x='30' y='20' width='30' height='15'/>");
    let blown = with_scene("wind = [6, 0]", &[flag], |scene| lines_at_rate(scene, 24.0, 96..=144));
    assert!(blown.iter().all(|lines| corners(lines)[1].x > 530.0));
    let mut tips = Vec::from_iter(blown.iter().map(|lines| corners(lines)[1].y));
    tips.sort_by(f64::total_cmp);
    assert!(tips[48] - tips[0] > 20.0, "{tips:?}");

    let arm = "name = 'arm'\nrough = true\nbone = [{ name = 'arm', from = [50, 50], to = [80, 50] }]\n\
               pose = [{ frame = 0, angles = { arm = 0 } }, { frame = 24, angles = { arm = 90 } }]";
    for how in ["hang = 'arm'", "skin = ['arm']"] {
        let cord = format!("body = 'cloth'\nparent = 'arm'\n{how}\npins = [[80, 50]]");
        let hung = at(&[(arm, "<path d='M50 50H80'/>"), (&cord, "<path d='M80 50V70'/>")], 200);
        assert_at(hung[0].points[0], [500.0, 200.0], 1.0);
        assert_at(points(&hung).last().unwrap(), [500.0, 400.0], 3.0);
    }
}

#[test]
fn smoke_curls_upward_keeps_its_area_and_fades() {
    let all = frames(&[("body = 'smoke'\nlife = 2", "<circle cx='50' cy='70' r='8'/>")], 48);
    all[1..48].iter().for_each(|lines| assert_near(area(lines) / area(&all[0]), 1.0, 0.02));
    assert!(length(&all[36]) > 1.5 * length(&all[0]) && middle(&all[36]).y < 640.0);
    assert_near(all[24][0].opacity.into(), 0.5, 0.01);
    assert!(all[48].is_empty());
}

#[test]
fn nothing_passes_through_a_thin_line() {
    let cup = ("body = 'fixed'", "<path d='M5 0V80L50 92L95 80V0Z' stroke-width='0.01'/>");
    let small = "<circle cx='30' cy='10' r='0.6'/><rect x='50' y='8' width='6' height='5'/><path d='M70 8l4 3l-6 1z'/>";
    let stick = "<path d='M30 10l8 6'/>";
    for (kind, art) in [("rigid", small), ("rigid", stick), ("soft", small), ("cloth", stick), ("liquid", BOX)] {
        // The faster is five times the speed of a fall from the top of the frame.
        for speed in [0, 60] {
            let own = format!("body = '{kind}'\nvelocity = [0, -{speed}]\npins = []");
            let all = frames(&[cup, (&own, art)], 48);
            for (frame, lines) in all.iter().enumerate() {
                let below = |at: DVec2| at.y - 920.0 + (at.x - 500.0).abs() * 12.0 / 45.0;
                assert!(points(lines).all(|at| below(at) < 12.0), "{kind} at {speed}, frame {frame}");
            }
            assert!(kind == "liquid" || all[48].len() == all[0].len(), "{kind} at {speed}");
            assert!(kind != "liquid" || area(&all[48]) > 0.8 * area(&all[0]));
        }
    }
}

#[test]
fn a_wall_pushes_by_its_moves_and_by_its_inbetweens() {
    let ball = "<circle cx='50' cy='87' r='3'/>";
    let lift = "body = 'fixed'\nmove = [{ frame = 0, position = [0, 0, 0] }, { frame = 24, position = [0, 1.456, 0] }]";
    for kind in ["rigid", "soft"] {
        assert_near(corners(&at(&[(lift, FLOOR.1), (&format!("body = '{kind}'"), ball)], 48))[1].y, 700.0, 2.0);
    }
    let bat = "body = 'fixed'\nmove = [{ frame = 0, position = [0, 0, 0], ease = 'linear' }, { frame = 3, position = [4, 0, 0] }]";
    let hit = with_scene("gravity = 0", &[(bat, "<path d='M20 70V100'/>"), ("body = 'rigid'", ball)], |scene| {
        lines(&scene, 2)
    });
    assert!(corners(&hit)[0].x > 560.0, "{:?}", corners(&hit));

    let folder = film("", &[FLOOR, ("body = 'rigid'", ball)]);
    folder.write("up.svg", page("<path d='M0 70H100'/>"));
    let keyed = folder.read("film.toml").replace("'0.svg' }", "'0.svg' }, { frame = 24, art = 'up.svg' }");
    assert_near(corners(&lines(&folder.scene(&keyed).unwrap(), 48))[1].y, 700.0, 1.0);
}

#[test]
fn only_bodies_at_one_depth_collide_and_only_while_they_are_in_the_film() {
    let is_held = |floor: &str| !at(&[(floor, FLOOR.1), ("body = 'rigid'", BOX)], 96).is_empty();
    assert!(is_held("body = 'fixed'") && is_held("body = 'rigid'\nrelease = 200\nrough = true"));
    assert!(!is_held("body = 'fixed'\ndepth = 11") && !is_held("body = 'fixed'\nout = 72"));
    let hammock = ("body = 'cloth'\nrough = true", "<path d='M20 50L50 60L80 50'/>");
    let cushion = ("body = 'soft'\nrough = true", "<rect x='30' y='62' width='40' height='28'/>");
    for support in [hammock, cushion] {
        for kind in ["rigid", "soft"] {
            assert_near(corners(&at(&[FLOOR, support, (&format!("body = '{kind}'"), BALL)], 96))[1].y, 630.0, 40.0);
        }
    }
}

#[test]
fn a_keyed_plane_is_let_go_at_the_speed_that_it_had() {
    for step in [0, 2] {
        let keys = format!(
            "body = 'rigid'\nrelease = 12\npivot = [50, 16]\nmove = [{{ frame = 0, position = [0, 0, 0], rotation = [0, 0, 0], ease = 'linear', step = {step} }}, \
             {{ frame = 12, position = [0.728, 0, 0], rotation = [0, 0, 45] }}]"
        );
        let flown = at(&[(&keys, BOX)], 24);
        assert_at(middle(&flown), [700.0, 160.0 + GRAVITY / 8.0], 2.0);
        // It has made nearly a quarter turn, less what the air takes.
        assert_at(corners(&flown)[1] - corners(&flown)[0], [131.0, 206.0], 4.0);
    }
}

const ALL: [(&str, &str); 6] = [
    TANK,
    ("body = 'rigid'", "<circle cx='40' cy='15' r='5'/><path d='M50 10h9l-4 9z'/>"),
    ("body = 'soft'\nin = 7", "<circle cx='66' cy='25' r='7'/>"),
    ("body = 'cloth'", "<path d='M22 40Q40 55 55 40'/>"),
    ("body = 'liquid'\ndrops = 400", "<rect x='21' y='60' width='30' height='25'/>"),
    ("body = 'smoke'", "<path d='M5 90V70'/>"),
];

#[test]
fn a_frame_is_the_same_alone_after_a_seek_back_and_at_any_rate() {
    with_scene("wind = [2, 0]", &ALL, |scene| {
        let scene = Scene { frames: 72, ..scene };
        let (whole, fine) = (lines_at_rate(scene.clone(), 24.0, 0..=143), lines_at_rate(scene.clone(), 48.0, 0..=143));
        let all = |lines: &[OutputLine]| Vec::from_iter(points(lines));
        for frame in [5, 24, 25, 61] {
            assert_eq!(all(&lines(&scene, frame as u32)), all(&whole[frame]));
            assert_eq!(all(&whole[frame + 72]), all(&whole[frame]));
            assert_eq!(all(&fine[2 * frame]), all(&whole[frame]));
        }
        // This instant falls between two steps.
        assert_near(fine[13][0].points[0].y - whole[0][0].points[0].y, GRAVITY / 2.0 * (13.0_f64 / 48.0).powi(2), 1.0);
    });
}

#[test]
fn wild_settings_and_overlaps_give_finite_frames() {
    let heap = "<circle cx='50' cy='88' r='9'/><path d='M5 5h0M10 10h.001M20 20l9 9l-9 0l9-9zM60 5H90H60z'/><rect x='1' y='50' width='1e6' height='1e-3'/>";
    for (settings, own) in [
        ("", ""),
        ("gravity = 1e9\nwind = [-1e9, 1e9]", "weight = 0.01\nbounce = 1\nfriction = 10\nstiffness = 1\nlife = 0.01"),
        (
            "gravity = -1e9",
            "weight = 100\nvelocity = [1e9, -1e9]\nstiffness = 0\ndrops = 1\npins = [[1e9, 0], [50, 88], [50, 88]]",
        ),
        ("", "width = 1e9"),
        ("", "width = 1e-6"),
        ("", "move = [{ frame = 0, scale = 0 }, { frame = 4, scale = -3, rotation = [90, 0, 0] }]"),
    ] {
        let kinds = ["rigid", "soft", "cloth", "liquid", "smoke"].map(|kind| format!("body = '{kind}'\n{own}"));
        let planes = Vec::from_iter(kinds.iter().map(|own| (&**own, heap)).chain([TANK]));
        let all = with_scene(settings, &planes, |scene| lines_at_rate(scene, 4.0, 0..=4));
        assert!(all.iter().flat_map(|lines| points(lines)).all(DVec2::is_finite), "{settings} {own}");
    }
}

#[test]
fn mistakes_are_reported() {
    for (own, words) in [
        ("body = 'jelly'", &["film.toml:7", "jelly", "soft"][..]),
        ("body = 'rigid'\nbounce = 2", &["film.toml:8", "bounce must be from 0 to 1"]),
        ("weight = 2", &["film.toml:7", "needs \"body\""]),
        ("body = 'soft'\ncrop = true", &["film.toml:7", "crop"]),
    ] {
        assert_says(film("", &[(own, BOX)]).open("film.toml").unwrap_err(), words);
    }
    let dry = film("", &[("body = 'liquid'", FLOOR.1)]).run("render film.toml -o out.svg --frames 1").succeeds();
    assert_says(dry.err, &["plane 1", "enclose nothing"]);
    let folder = Folder::new();
    folder.paint_flat("a.png", [255, 0, 0]);
    let painted = folder.scene("[[plane]]\nbody = 'rigid'\nkey = [{ frame = 0, art = 'a.png' }]");
    assert_says(painted.unwrap_err(), &[":2", "only drawings"]);
}

#[test]
fn paint_goes_with_its_body_and_the_paper_stays() {
    let art = "<linearGradient id='g'><stop offset='.5' stop-color='red'/><stop offset='.5' stop-color='blue'/></linearGradient>\
               <rect width='100' height='100' fill='lime' stroke='none'/><rect x='30' y='60' width='40' height='20' fill='url(#g)'/>";
    for kind in ["rigid", "soft", "liquid"] {
        let folder = film("look = 'colour'", &[TANK, (&format!("body = '{kind}'"), art)]);
        folder.run("render film.toml -o out.png --frames 120 --size 100x100").succeeds();
        let (_, pixels) = read_png(&folder.path("out.png"));
        assert_eq!([pixels[8440], pixels[8460], pixels[6450]], [[255, 0, 0], [0, 0, 255], [0, 255, 0]], "{kind}");
    }
}
