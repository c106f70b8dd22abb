//! The controls and the pilot, with no window.

use std::sync::Arc;

use glam::{DQuat, DVec3};
use kurbo::Rect;
use multiplane::unstable::app::controls::{
    Config, Control, Freedom, InputEvent, InputState, Mode, Modifiers, Pilot, PlayerCommand, Push,
};
use multiplane::unstable::cel::view::Pose;
use multiplane::unstable::host::{Clock, Overrides, Stand, Tempo};
use multiplane::unstable::scene::Subject;

use crate::support::{Folder, assert_near, assert_says, lines, page};

pub const TEMPO: Tempo = Tempo {
    clock: Clock {
        film_fps: 24.0,
        film_frames: 1_000_000,
        rate: 24.0,
        speed: 1.0,
        looping: false,
        loop_start: 0.0,
        playing: true,
        origin: 0.0,
    },
    started: Some(0.0),
};

pub fn config(text: &str) -> multiplane::Result<Config> {
    Config::parse("controls.toml".as_ref(), text)
}

/// A scene in which each `ART` is a square page.
pub fn stand(folder: &Folder, text: &str) -> Arc<Stand> {
    folder.write("a.svg", page(r#"<path d="M5 5H95V95H5ZM40 50H60"/>"#));
    let scene = folder.scene(&text.replace("ART", "key = [{ frame = 0, art = 'a.svg' }]")).unwrap();
    let pages = vec![Rect::new(0.0, 0.0, 100.0, 100.0); scene.planes.len()];
    Stand::new(scene.into(), &pages).into()
}

pub fn pilot(stand: &Arc<Stand>) -> Pilot {
    Pilot::new(stand.clone(), config("").unwrap().feel, 0.0)
}

pub fn push(amounts: &[(Freedom, f64)]) -> Push {
    let mut push = Push::default();
    amounts.iter().for_each(|&(freedom, amount)| push[freedom] = amount);
    push
}

/// Pushes for `seconds` from `from`, and returns what is in hand when all has come to rest.
fn held_for(pilot: &mut Pilot, from: f64, seconds: f64, amounts: &[(Freedom, f64)]) -> Overrides {
    pilot.come_to(from, &TEMPO).set_push(push(amounts));
    pilot.come_to(from + seconds, &TEMPO).set_push(Push::default());
    pilot.overrides_at(from + seconds + 5.0, &TEMPO)
}

fn pose(overrides: &Overrides) -> Pose {
    overrides.get(Subject::Observer).unwrap().into()
}

fn moved(input_state: &mut InputState, name: &str, value: f64) -> Vec<PlayerCommand> {
    input_state.hear(InputEvent::Moved { pad: 0, control: Control::named(name).unwrap(), value })
}

#[test]
fn the_throttle_scales_a_flight_within_bounds_and_outlasts_a_take() {
    let stand = stand(&Folder::new(), "[[plane]]\nART");
    let flown = |pilot: &mut Pilot| pose(&held_for(pilot, 0.0, 1.0, &[(Freedom::Right, 1.0)])).position.x;
    let (usual, mut slow) = (flown(&mut pilot(&stand)), pilot(&stand));
    let remarks = ["Flying at 0.5× speed", "Flying at 0.25× speed", "Flying at 0.25× speed"];
    assert_eq!([0.5, 0.5, 1e-3].map(|factor| slow.throttle(factor)), remarks);
    assert_near(flown(&mut slow.clone()), usual / 4.0, 1e-9);
    slow.move_to(stand, false);
    assert_near(flown(&mut slow), usual / 4.0, 1e-9);
}

#[test]
fn the_dead_zone_is_round_and_the_curve_starts_from_nothing() {
    let mut input_state = InputState::new(config("").unwrap());
    moved(&mut input_state, "left-stick-up", 0.08);
    moved(&mut input_state, "left-stick-right", 0.08);
    assert!(input_state.push().is_zero());
    // Each is within the dead zone alone, and the direction is kept.
    moved(&mut input_state, "left-stick-up", 0.14);
    assert_near(input_state.push()[Freedom::Forward] / input_state.push()[Freedom::Right], 0.14 / 0.08, 1e-9);
    assert!(input_state.push()[Freedom::Forward] < 1e-3);
    moved(&mut input_state, "left-stick-right", 0.0);
    moved(&mut input_state, "left-stick-up", 0.575);
    assert_near(input_state.push()[Freedom::Forward], 0.25, 1e-9);
    input_state.hear(InputEvent::Unplugged { pad: 0 });
    assert!(input_state.push().is_zero());
}

#[test]
fn a_chord_does_only_its_own_action_however_it_is_let_go() {
    let mut input_state = InputState::new(config("").unwrap());
    moved(&mut input_state, "select", 1.0);
    assert!(matches!(moved(&mut input_state, "dpad-up", 1.0)[..], [PlayerCommand::Transport(_)]));
    assert!(moved(&mut input_state, "select", 0.0).is_empty() && input_state.push().is_zero());
    moved(&mut input_state, "dpad-up", 0.0);
    assert!(moved(&mut input_state, "dpad-up", 1.0).is_empty() && input_state.push()[Freedom::ZoomIn] == 1.0);

    let mut input_state = InputState::new(config("").unwrap());
    let down = |name: &str, ctrl| InputEvent::KeyDown {
        key: 1,
        name: name.into(),
        modifiers: Modifiers { ctrl, ..Modifiers::default() },
        is_repeat: false,
    };
    assert!(input_state.hear(down("s", true)).is_empty() && input_state.push().is_zero());
    input_state.hear(down("s", false));
    assert_eq!(input_state.push()[Freedom::Forward], -1.0);
    input_state.hear(InputEvent::FocusLost);
    assert!(input_state.push().is_zero());
}

#[test]
fn the_config_rebinds_and_inverts_and_names_its_errors() {
    let mut input_state =
        InputState::new(config("dead_zone = 0\ncurve = 1\ninvert = ['right-stick-y']\n[pad]\nrecord = 'A'").unwrap());
    moved(&mut input_state, "right-stick-up", 0.1);
    assert_near(input_state.push()[Freedom::LookUp], -0.1, 1e-9);
    assert_eq!(
        (moved(&mut input_state, "a", 1.0), moved(&mut input_state, "start", 1.0)),
        (vec![PlayerCommand::Record], vec![])
    );
    for (text, words) in [
        ("\ndeadzone = 0.1", ["controls.toml:2", "did you mean \"dead_zone\"?"]),
        ("dead_zone = 1", ["controls.toml:1", "from 0 to 0.9"]),
        ("[sensitivity]\nlook = 'fast'", [":2", "expected a number"]),
        ("invert = ['y']", [":1", "right-stick-y"]),
        ("[pad]\norbit = 'strat'", [":2", "did you mean \"start\"?"]),
        ("[keys]\norbit = 'meta+o'", [":2", "no modifier \"meta\""]),
        ("[keys]\norbit = 3", [":2", "a name in quotes"]),
        ("[keys]\nstand = 'j'\norbit = ['o', 'J']", [":3", "\"j\" is already bound to stand"]),
    ] {
        assert_says(config(text).unwrap_err(), &words);
    }
}

#[test]
fn the_path_is_the_same_at_any_frame_rate() {
    let stand = stand(&Folder::new(), "[[plane]]\nART");
    let ends = [7.0, 60.0, 144.0, 1000.0].map(|fps| {
        let (mut pilot, mut random, mut frame) = (pilot(&stand), fastrand::Rng::with_seed(4), 0.0);
        for event in 1..40 {
            let at = f64::from(event) * 0.137;
            while frame / fps < at {
                pilot.overrides_at(frame / fps, &TEMPO);
                frame += 1.0;
            }
            let freedoms = [Freedom::Forward, Freedom::LookRight, Freedom::LookUp, Freedom::RollRight];
            pilot.come_to(at, &TEMPO).set_push(push(&freedoms.map(|freedom| (freedom, random.f64()))));
        }
        pilot.overrides_at(6.0, &TEMPO)
    });
    assert!(ends.iter().all(|end| *end == ends[0]) && pose(&ends[0]).position.length() > 1.0);
}

#[test]
fn speed_suits_the_depth_and_inertia_loses_no_distance() {
    for depth in [0.1, 1000.0] {
        let mut pilot = pilot(&stand(&Folder::new(), &format!("[[plane]]\ndepth = {depth}\nART")));
        pilot.set_push(push(&[(Freedom::Forward, 1.0)]));
        assert!(pose(&pilot.overrides_at(0.05, &TEMPO)).position.z > -0.2 * 0.05 * depth / 4.0);
        assert_near(
            pose(&held_for(&mut pilot, 0.05, 1.95, &[(Freedom::Forward, 1.0)])).position.z,
            -depth / 2.0,
            depth * 1e-4,
        );
        assert!(!pilot.is_moving());
    }
}

#[test]
fn looking_round_keeps_the_horizon_and_no_attitude_locks_a_stick() {
    let stand = stand(&Folder::new(), "[[plane]]\nART");
    let mut round = pilot(&stand);
    let turned = pose(&held_for(&mut round, 0.0, 3.0, &[(Freedom::LookRight, 1.0), (Freedom::LookUp, 0.2)])).rotation;
    assert_near((turned * DVec3::X).y, 0.0, 1e-9);
    for pitch in [0, 45, 75, 90, 135, 180] {
        let mut pilot = pilot(&self::stand(
            &Folder::new(),
            &format!("observer = [{{ frame = 0, rotation = [0, {pitch}, 0] }}]\n[[plane]]\nART"),
        ));
        let before = DQuat::from_rotation_x(f64::from(pitch).to_radians());
        let ahead =
            before.inverse() * pose(&held_for(&mut pilot, 0.0, 0.1, &[(Freedom::LookRight, 1.0)])).rotation * -DVec3::Z;
        assert!(ahead.x > 0.05, "{ahead} at a pitch of {pitch}");
    }
}

#[test]
fn a_push_takes_over_from_the_keys_and_handing_back_glides() {
    let keys =
        "observer = [{ frame = 0, position = [0, 0, 0], ease = 'linear' }, { frame = 2400, position = [100, 0, 0] }]";
    let mut pilot = pilot(&stand(&Folder::new(), &format!("{keys}\n[[plane]]\nART")));
    assert_eq!(pilot.overrides_at(3.0, &TEMPO), *Overrides::OFF);
    let flown = pose(&held_for(&mut pilot, 3.0, 1.0, &[(Freedom::Up, 1.0)])).position;
    assert_near(flown.x, 3.0, 1e-9);
    pilot.come_to(10.0, &TEMPO).hand_back();
    assert_near(pose(&pilot.overrides_at(10.01, &TEMPO)).position.distance(flown), 0.0, 0.01);
    assert_near(pose(&pilot.overrides_at(10.59, &TEMPO)).position.distance(DVec3::X * 10.59), 0.0, 0.01);
    assert_eq!(pilot.overrides_at(10.7, &TEMPO), *Overrides::OFF);
}

#[test]
fn a_stick_held_from_the_last_shot_leaves_the_replay_alone() {
    let folder = Folder::new();
    let mut pilot = pilot(&stand(&folder, "[[plane]]\nART"));
    pilot.set_push(push(&[(Freedom::Forward, 1.0)]));
    pilot.come_to(1.0, &TEMPO).move_to(stand(&folder, "[[plane]]\nART"), false);
    assert_eq!(held_for(&mut pilot, 1.0, 1.0, &[(Freedom::Forward, 0.5)]), *Overrides::OFF);
    assert!(pose(&held_for(&mut pilot, 9.0, 1.0, &[(Freedom::Forward, 0.5)])).position.z < 0.0);
}

#[test]
fn an_orbit_keeps_its_distance_and_faces_the_chosen_plane() {
    let mut pilot = pilot(&stand(
        &Folder::new(),
        "[[plane]]\ndepth = 20\nmove = [{ frame = 0, position = [5, 3, 0] }]\nART\n[[plane]]\nART",
    ));
    pilot.choose(1);
    assert_eq!(pilot.chosen(), Some(1), "the first choice is the nearest in view");
    pilot.choose(1);
    pilot.toggle(Mode::Orbit);
    let Pose { position, rotation, .. } = pose(&held_for(&mut pilot, 0.0, 1.0, &[(Freedom::Right, 1.0)]));
    let centre = DVec3::new(5.0, 3.0, -20.0);
    assert_near(position.distance(centre), centre.length(), 1e-6);
    assert_near((rotation * -DVec3::Z).angle_between(centre - position), 0.0, 1e-4);
    assert!(position.x > 15.0 && !pilot.is_moving(), "{position}");
}

#[test]
fn a_plane_moves_as_the_observer_sees_it_whatever_its_parent_does() {
    let parent = "[[plane]]\nname = 'p'\ndepth = 20\nmove = [{ frame = 0, rotation = [0, 0, 90], scale = 3 }]\nART";
    let stand = stand(&Folder::new(), &format!("{parent}\n[[plane]]\nparent = 'p'\nART"));
    let mut pilot = pilot(&stand);
    pilot.toggle(Mode::Plane);
    let overrides = held_for(&mut pilot, 0.0, 0.5, &[(Freedom::Right, 1.0), (Freedom::ZoomIn, 1.0)]);
    let shift = stand.pivot(1, 0.0, &overrides) - stand.pivot(1, 0.0, Overrides::OFF);
    assert!(shift.x > 1.0 && shift.y.abs() < 1e-9 && overrides.get(Subject::Observer).is_none(), "{shift}");
    assert_near(overrides.get(Subject::Plane(1)).unwrap().size.x, 0.35_f64.exp(), 1e-3);
}

#[test]
fn a_billboard_faces_the_observer() {
    let folder = Folder::new();
    let observer = "size = [1000, 1000]\nobserver = [{ frame = 0, position = [20, 9, -10], rotation = [90, -20, 10] }]";
    let parent = "[[plane]]\nname = 'p'\nout = -1\nmove = [{ frame = 0, rotation = [0, 0, 40] }]\nART";
    let flat = stand(&folder, &format!("{observer}\n{parent}\n[[plane]]\nparent = 'p'\nbillboard = true\nART"));
    let square = &lines(&flat.scene, 0)[0].points;
    assert_near((square[1] - square[0]).perp().distance(square[2] - square[1]), 0.0, 0.01);
    assert_near(square[0].y, square[1].y, 0.01);
    let upright = stand(&folder, &format!("{observer}\n[[plane]]\nbillboard = 'upright'\nART"));
    let [top_left, top_right, _, bottom_left] = upright.corners(0, 0.0, Overrides::OFF);
    assert!(
        (top_right - top_left).normalize().abs_diff_eq(-DVec3::Z, 1e-9)
            && (top_left - bottom_left).normalize().abs_diff_eq(DVec3::Y, 1e-9)
    );
}
