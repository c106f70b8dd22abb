//! A projector's profile, the caps after effects, and the model of its mirrors.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3};
use multiplane::unstable::animate::effects::EFFECTS;
use multiplane::unstable::animate::signal::{ScanPoint, drawn_by_mirrors};

use crate::support::{Folder, assert_near, page};

/// The first frame of an ILDA file of format 5 that is made with `profile`: each point's place and brightness.
fn frame(folder: &Folder, profile: &str) -> Vec<(Vec2, u8)> {
    folder.write("hall.toml", profile);
    folder.run("render scene.toml -o out.ild --frames 0 --profile hall.toml").succeeds();
    let bytes = std::fs::read(folder.path("out.ild")).unwrap();
    let records = bytes[32..].chunks(8).take(u16::from_be_bytes([bytes[24], bytes[25]]).into());
    let place =
        |own: &[u8]| Vec2::from([0, 2].map(|at| f32::from(i16::from_be_bytes([own[at], own[at + 1]])) / 32767.0));
    records.map(|own| (place(own), own[5].max(own[6]).max(own[7]) * u8::from(own[4] & 64 == 0))).collect()
}

fn with_cross(more: &str) -> Folder {
    let folder = Folder::new();
    folder.write("cross.svg", page("<path d='M0 0L100 100M100 0L0 100'/>"));
    folder.write(
        "scene.toml",
        format!("size = [500, 500]\n[[plane]]\nkey = [{{ frame = 0, art = 'cross.svg' }}]\n{more}"),
    );
    folder
}

fn lit(points: &[(Vec2, u8)]) -> impl Iterator<Item = Vec2> + Clone {
    points.iter().filter(|own| own.1 > 0).map(|own| own.0)
}

#[test]
fn a_profile_sets_the_speed_power_keystone_masks_and_colour_delay() {
    let folder = with_cross("");
    let dim = frame(&folder, "pps = 12000\npower = 0.2");
    assert_eq!((dim.len(), dim.iter().map(|own| own.1).max()), (500, Some(51)));

    // A perspective keeps the diagonals straight, so they run to the new corners.
    let corners = [[-0.4, 0.7], [0.5, 0.9], [1.0, -1.0], [-0.8, -0.5]];
    let (keyed, corners) = (frame(&folder, &format!("corners = {corners:?}")), corners.map(Vec2::from));
    let is_on = |at: Vec2, from: usize| {
        (corners[from + 2] - corners[from]).normalize().perp_dot(at - corners[from]).abs() < 0.002
    };
    assert!(lit(&keyed).all(|at| is_on(at, 0) || is_on(at, 1)));
    assert!(corners.iter().all(|corner| lit(&keyed).any(|at| at.distance(*corner) < 0.002)));

    for delay in [0.0, 0.2] {
        let masked =
            frame(&folder, &format!("colour_delay_ms = {delay}\nmask = [{{ from = [1, -0.2], to = [-1, -1] }}]"));
        assert!(masked.windows(2).all(|ends| ends[1].1 == 0 || ends[0].0.y.min(ends[1].0.y) > -0.2));
        assert!(lit(&masked).any(|at| at.y < -0.15));
    }
    let [prompt, late] = [0.0, 0.2].map(|delay| frame(&folder, &format!("colour_delay_ms = {delay}")));
    let first_lit = |points: &[(Vec2, u8)]| points.iter().position(|own| own.1 > 0).unwrap();
    assert_eq!((late.len(), first_lit(&late) - first_lit(&prompt)), (prompt.len(), 6));
}

#[test]
fn a_profile_that_is_wrong_or_cannot_be_kept_is_refused() {
    let folder = with_cross("");
    for (profile, flags, status, words) in [
        ("\npower = 50", "out.ild", 1, &["hall.toml:2", "from 0 to 1"][..]),
        ("masks = []", "out.ild", 1, &["hall.toml:1", "mask"]),
        ("corners = [[-1, 1], [1, 1], [-1, -1], [1, -1]]", "out.ild", 1, &["hall.toml:1", "corners"]),
        ("power = 0.5", "out.ild --ilda-format 1", 2, &["power"]),
        ("power = 0.5", "out.wav", 2, &["--blanking"]),
    ] {
        folder.write("hall.toml", profile);
        folder.run(&format!("render scene.toml --profile hall.toml -o {flags}")).fails(status, words);
    }
}

#[test]
fn the_caps_on_speed_and_dwell_hold_after_every_effect() {
    let harsh = [
        "kind = 'quantise', count = 1",
        "kind = 'echo', amount = 0.9, count = 32",
        "kind = 'bulge', amount = -1, count = 0.1",
    ];
    for effect in EFFECTS.iter().map(|kind| format!("kind = '{}'", kind.name)).chain(harsh.map(String::from)) {
        let points = frame(
            &with_cross(&format!("effect = [{{ {effect} }}]")),
            "corners = [[-0.2, 1], [0.2, 1], [1, -1], [-1, -1]]",
        );
        assert!(points.windows(2).all(|ends| ends[0].0.distance(ends[1].0) < 0.0801), "{effect}");
        let in_patch = |at: Vec2| lit(&points).filter(|own| (*own - at).abs().max_element() < 0.005).count();
        assert!(lit(&points).map(in_patch).max().unwrap() as f64 <= 0.012 * points.len() as f64, "{effect}");
    }
}

#[test]
fn mirrors_draw_a_slow_ring_whole_and_shrink_a_quick_one_as_the_ilda_pattern_says() {
    for (points, radius) in [(400_u16, 1.0), (12, 0.7)] {
        let spot =
            |step: u16| ScanPoint { at: Vec2::from_angle(TAU * f32::from(step) / f32::from(points)), srgb: Vec3::ONE };
        let drawn = drawn_by_mirrors(&Vec::from_iter((0..1200).map(spot)));
        let last = *drawn[0].points.last().unwrap();
        assert_near(last.length().into(), radius, 0.03);
        assert!(last.angle_to(spot(1199).at) > 0.0);
    }
}
