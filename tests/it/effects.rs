//! Effects on a plane's lines, and the drives of numbers.

use std::f64::consts::{PI, TAU};

use glam::DVec2;
use multiplane::unstable::animate::effects::EFFECTS;
use multiplane::unstable::formats::polylines::OutputLine;

use crate::support::{Folder, assert_at, assert_near, assert_says, distance_to, length, lines, page, read_png};

const RING: &str = "<circle cx='50' cy='50' r='30'/>";
const SPOKE: &str = "<path d='M60 50H90'/>";

/// A frame of 1000 by 1000, whose one plane has `art` and `more` settings.
fn text(more: &str) -> String {
    format!("size = [1000, 1000]\nframes = 100\n[[plane]]\nkey = [{{ frame = 0, art = 'art.svg' }}]\n{more}\n")
}

fn drawn(art: &str, more: &str, frame: u32) -> Vec<OutputLine> {
    let folder = Folder::new();
    folder.write("art.svg", page(art));
    lines(&folder.scene(&text(more)).unwrap(), frame)
}

fn with(art: &str, effects: &str) -> Vec<OutputLine> {
    drawn(art, &format!("effect = [{effects}]"), 0)
}

fn points(lines: &[OutputLine]) -> impl Iterator<Item = DVec2> + Clone {
    lines.iter().flat_map(|line| &line.points).copied()
}

/// The least and the greatest distance of any point from the middle.
fn radii(lines: &[OutputLine]) -> [f64; 2] {
    [f64::min, f64::max].map(|pick| points(lines).map(|at| at.distance(DVec2::splat(500.0))).reduce(pick).unwrap())
}

#[test]
fn each_effect_gives_its_known_answer() {
    let quarter = with(RING, "{ kind = 'draw-on', amount = 0.25 }");
    assert_near(length(&quarter), 150.0 * PI, 1.0);
    assert_at(quarter[0].points[0], [800.0, 500.0], 0.5);
    assert_near(length(&with(RING, "{ kind = 'draw-on', amount = 0.5, phase = 0.75 }")), 300.0 * PI, 1.0);

    let dashes = |frame| drawn(SPOKE, "effect = [{ kind = 'dashes', count = 10, amount = 0.25, speed = 1 }]", frame);
    assert_eq!(dashes(0).len(), 3);
    assert_near(length(&dashes(0)), 225.0, 0.1);
    assert_at(dashes(3)[0].points[0], [612.5, 500.0], 0.1);

    let [least, most] = radii(&with(RING, "{ kind = 'wobble', amount = 0.04 }"));
    assert!((271.0..285.0).contains(&least) && (315.0..329.0).contains(&most), "{least} {most}");
    radii(&with(RING, "{ kind = 'ripple', amount = 0.1, count = 10, phase = -0.25 }"))
        .into_iter()
        .for_each(|own| assert_near(own, 350.0, 1.0));
    radii(&with(RING, "{ kind = 'bulge', amount = 1.04 }")).into_iter().for_each(|own| assert_near(own, 450.0, 1.0));

    let twisted = with(SPOKE, "{ kind = 'twist', amount = 0.25 }");
    assert_at(points(&twisted).last().unwrap(), 500.0 + 400.0 * DVec2::from_angle(-TAU * 0.2), 0.5);
    let on_grid = |at: DVec2| (at / 100.0 - (at / 100.0).round()).length() < 1e-4;
    assert!(points(&with(RING, "{ kind = 'quantise', count = 10 }")).all(on_grid));

    let rounded = with("<path d='M10 50H50V10'/>", "{ kind = 'smooth', amount = 0.2 }");
    assert!((25.0..50.0).contains(&radii(&rounded)[0]), "{:?}", radii(&rounded));
    assert_at(rounded[0].points[0], [100.0, 500.0], 0.01);

    let ends = |effect: &str| {
        Vec::from_iter(with(SPOKE, effect).iter().map(|line| line.points.last().unwrap().round().to_array()))
    };
    assert_eq!(ends("{ kind = 'mirror' }"), [[100.0, 500.0], [900.0, 500.0]]);
    assert_eq!(ends("{ kind = 'mirror', phase = 0.125, centre = [50, 40] }")[0], [600.0, 800.0]);
    assert_eq!(
        ends("{ kind = 'kaleidoscope', count = 4 }"),
        [[500.0, 100.0], [100.0, 500.0], [500.0, 900.0], [900.0, 500.0]]
    );
    let echoes = with(SPOKE, "{ kind = 'echo', count = 1, amount = 0.5 }");
    assert_eq!(
        Vec::from_iter(echoes.iter().map(|line| (line.points[1].x.round(), line.opacity))),
        [(700.0, 0.5), (900.0, 1.0)]
    );
}

#[test]
fn effects_are_keyed_and_stack_in_order() {
    let keyed = "effect = [{ kind = 'draw-on', key = [{ frame = 0, amount = 0, ease = 'linear' }, { frame = 10, amount = 1 }] }]";
    for frame in [0, 3, 10] {
        assert_near(length(&drawn(SPOKE, keyed, frame)), 30.0 * f64::from(frame), 0.1);
    }
    assert_eq!(with(SPOKE, "{ kind = 'draw-on' }, { kind = 'mirror' }").len(), 2);
    assert_eq!(with(SPOKE, "{ kind = 'mirror' }, { kind = 'draw-on', amount = 0.4 }").len(), 1);
}

#[test]
fn every_effect_puts_ink_in_colour_just_where_the_scope_has_its_lines() {
    let folder = Folder::new();
    folder.write(
        "art.svg",
        page("<path d='M20 30L45 20L40 45Z M55 60Q90 50 80 85' stroke-linecap='round' stroke-linejoin='round'/>"),
    );
    for kind in EFFECTS.iter().map(|kind| kind.name) {
        let scene = folder.scene(&text(&format!("effect = [{{ kind = '{kind}' }}]"))).unwrap();
        let lines = lines(&scene, 5);
        let segments =
            Vec::from_iter(lines.iter().flat_map(|line| line.points.windows(2).map(|ends| [ends[0], ends[1]])));
        folder.run("render scene.toml --look colour --size 250x250 --frames 5 -o out.png").succeeds();
        let (width, pixels) = read_png(&folder.path("out.png"));
        let is_inked = |at: DVec2| pixels[(at.y / 4.0) as usize * width + (at.x / 4.0) as usize][0] < 235;
        assert!(points(&lines).all(is_inked), "{kind}");
        let places = (0..pixels.len()).map(|at| DVec2::new((at % width) as f64, (at / width) as f64) * 4.0 + 2.0);
        assert!(places.filter(|&at| is_inked(at)).all(|at| distance_to(&segments, at) < 9.0), "{kind}");
    }
}

#[test]
fn fills_go_with_their_lines_and_wild_numbers_give_finite_frames() {
    let folder = Folder::new();
    folder.write(
        "art.svg",
        page("<rect x='60' y='40' width='30' height='20' fill='#ff0000'/><path d='M5 5h0' stroke-linecap='round'/>"),
    );
    folder.write("scene.toml", text("effect = [{ kind = 'mirror' }, { kind = 'dashes' }]"));
    folder.run("render scene.toml --look colour --size 100x100 -o out.png").succeeds();
    let pixels = read_png(&folder.path("out.png")).1;
    assert_eq!([25, 50, 75].map(|x| pixels[5000 + x]), [[255, 0, 0], [255; 3], [255, 0, 0]]);
    for (kind, by) in EFFECTS.iter().flat_map(|kind| [(kind.name, 1e9), (kind.name, -1e9)]) {
        let drives = ["amount", "count", "phase"]
            .map(|name| format!("{{ number = '{name}', from = 'saw', range = [{by}, {by}] }}"));
        let scene =
            folder.scene(&text(&format!("effect = [{{ kind = '{kind}', drive = [{}] }}]", drives.join(",")))).unwrap();
        assert!(points(&lines(&scene, 1)).all(DVec2::is_finite), "{kind}");
    }
}

#[test]
fn an_oscillator_and_the_sound_track_drive_numbers() {
    for (wave, levels) in [
        ("sine", [0.0, 0.5, 1.0]),
        ("triangle", [0.0, 0.5, 1.0]),
        ("saw", [0.0, 0.25, 0.5]),
        ("square", [0.0, 0.0, 1.0]),
    ] {
        let drive = format!("drive = [{{ number = 'scale', from = '{wave}', hz = 2, range = [-0.5, 0.5] }}]");
        for (frame, level) in [0, 3, 6].into_iter().zip(levels) {
            assert_near(radii(&drawn(RING, &drive, frame))[1], 300.0 * (0.5 + level), 0.5);
        }
    }
    let turned = drawn(SPOKE, "[[drive]]\nnumber = 'roll'\nfrom = 'square'\nrange = [90, 0]", 0);
    assert_at(turned[0].points[1], [500.0, 900.0], 0.1);

    let folder = Folder::new();
    folder.write("art.svg", page(RING));
    folder.tool("sox", "-n -r 44100 track.wav synth 1 sine 100 vol 0.5 : synth 1 sine 4000 vol 0.25");
    for (band, levels) in
        [("", [0.5, 0.25, 0.0]), (", band = [30, 300]", [0.5, 0.0, 0.0]), (", band = [2000, 9000]", [0.0, 0.25, 0.0])]
    {
        let more = text(&format!("drive = [{{ number = 'scale', from = 'sound'{band} }}]"));
        let scene = folder.scene(&format!("sound = 'track.wav'\n{more}")).unwrap();
        for (frame, level) in [12, 36, 60].into_iter().zip(levels) {
            assert_near(radii(&lines(&scene, frame))[1] / 300.0 - 1.0, level, 0.02);
        }
    }
}

#[test]
fn what_is_wrong_with_an_effect_or_a_drive_is_named() {
    let folder = Folder::new();
    folder.write("art.svg", page(RING));
    for (more, words) in [
        ("effect = [{ kind = 'wobbel' }]", "\"wobble\""),
        ("effect = [{ kind = 'kaleidoscope', count = 99 }]", "from 1 to 32"),
        ("effect = [{ kind = 'twist', amount = 1, key = [{ frame = 0, amount = 2 }] }]", "has keys"),
        ("drive = [{ number = 'scael', from = 'sine' }]", "\"scale\""),
        ("drive = [{ number = 'x', from = 'sin' }]", "\"sine\""),
        ("drive = [{ number = 'x', from = 'midi 200' }]", "0 to 127"),
        ("drive = [{ number = 'x', from = 'osc fader' }]", "slash"),
        ("drive = [{ number = 'x', from = 'pad left-stik-up' }]", "\"left-stick-up\""),
        ("drive = [{ number = 'x', from = 'sound' }]", "needs \"sound\""),
        ("drive = [{ number = 'x', from = 'midi 1', hz = 2 }]", "oscillator"),
    ] {
        assert_says(folder.scene(&text(more)).unwrap_err(), &["scene.toml:5", words]);
    }
}
