//! Flying and recording in the real window, by pad, keyboard and mouse.

use glam::DVec2;
use multiplane::unstable::cel::view::Pose;
use multiplane::unstable::scene::{Scene, Stance, Subject};

use crate::desktop::{Desktop, Process, Shot, eventually};
use crate::pad::{self, Pad};
use crate::support::{Folder, assert_near, assert_says, page, read_polylines};

const SCENE: &str =
    "# A ring.\nsize = [500, 500]\n[[plane]]\nname = 'ring'\nkey = [{ frame = 0, art = 'art/ring.svg' }]";

fn desktop() -> Desktop {
    let folder = Folder::new();
    folder.write("art/ring.svg", page(r#"<circle cx="50" cy="50" r="6"/>"#));
    folder.write("film.toml", SCENE);
    Desktop::new(folder)
}

fn open(desktop: &Desktop, name: &str) -> Option<Scene> {
    desktop.folder.open(name).ok()
}

fn last_pose(scene: &Scene) -> Pose {
    scene.observer.at(scene.frames.into())
}

/// Waits until the take on the disk has come so far.
#[track_caller]
fn until_taken(desktop: &Desktop, name: &str, what: &str, has: impl Fn(&Scene) -> bool) -> Scene {
    eventually(what, || open(desktop, name).filter(&has))
}

/// Waits until the take has ended with half a second of rest.
#[track_caller]
fn until_still(desktop: &Desktop, name: &str) -> Pose {
    let since = until_taken(desktop, name, "there was a take", |_| true).frames;
    let is_still = |scene: &Scene| {
        let (before, last) = (scene.observer.at(f64::from(scene.frames) - 12.0), last_pose(scene));
        scene.frames > since + 24
            && before.position.distance(last.position) < 1e-3
            && before.rotation.angle_between(last.rotation) < 1e-4
    };
    last_pose(&until_taken(desktop, name, "the observer came to rest", is_still))
}

/// The ring's centre, above the instruments.
fn ring(shot: &Shot) -> Option<[f64; 2]> {
    let mut shot = Shot { size: shot.size, pixels: shot.pixels.clone() };
    shot.pixels[shot.size[0] * 330..].fill([0; 3]);
    shot.beam()
}

fn started(desktop: &Desktop) {
    desktop.until("the film started", |shot| ring(shot).is_some());
}

/// The centre of what `render` shows in one frame, as shares of the frame.
fn rendered_centre(desktop: &Desktop, name: &str, frame: u32) -> [f64; 2] {
    desktop.folder.run(&format!("render {name} -o seen.svg --frames {frame}")).succeeds();
    let line = read_polylines(&desktop.folder.path("seen.svg")).remove(0);
    let [low, high] = [DVec2::min, DVec2::max].map(|pick| line.iter().copied().reduce(pick).unwrap());
    (low.midpoint(high) / 500.0).into()
}

#[test]
fn the_scripted_pad_flies_forward_up_and_right() {
    let desktop = desktop();
    let mut program =
        pad::play_scripted(&desktop, "film.toml --size 500x500 --fps 4 --record takes/one.toml --stats stats.json");
    until_taken(&desktop, "takes/one.toml", "it had flown", |scene| {
        last_pose(scene).position.abs().min_element() > 1.0
    });
    program.signal("INT");
    assert_says(program.wait().succeeds().out, &["takes/one.toml: ", "keys flown"]);
    let Pose { position, rotation, .. } = last_pose(&open(&desktop, "takes/one.toml").unwrap());
    assert!(position.x > 1.0 && position.y > 1.0 && position.z < -1.0 && rotation.is_near_identity(), "{position}");
    assert_eq!(desktop.folder.read("film.toml"), SCENE);
    assert!(desktop.folder.read("takes/one.toml").contains("# A ring."));
    assert!(desktop.stats()["input_ms"]["p50"].as_f64() > Some(0.0));
}

#[test]
fn render_of_a_take_shows_what_the_window_did() {
    let desktop = desktop();
    let (pad, mut program) = Pad::play(&desktop, "film.toml --size 500x500 --record take.toml");
    started(&desktop);
    pad.set(pad::LEFT_X, 2621);
    assert_eq!(until_still(&desktop, "take.toml"), Pose::default(), "a stick at rest crept");

    pad.set(pad::RIGHT_X, 11_000);
    pad.set(pad::RIGHT_TRIGGER, 70);
    desktop.until("it looked right", |shot| ring(shot).is_some_and(|[x, _]| x < 0.43));
    pad.set(pad::RIGHT_X, 0);
    pad.set(pad::RIGHT_TRIGGER, 0);
    let pose = until_still(&desktop, "take.toml");
    assert!(pose.position.y > 0.0 && (pose.rotation * -glam::DVec3::Z).x > 0.0, "{pose:?}");
    let shown = ring(&desktop.shot().unwrap()).unwrap();

    pad.press(&[pad::B]);
    desktop.until("it was handed back", |shot| ring(shot).is_some_and(|[x, _]| (x - 0.5).abs() < 0.002));
    let frame = (0..)
        .find(|&frame| {
            open(&desktop, "take.toml").unwrap().observer.at(frame.into()).rotation.angle_between(pose.rotation) < 1e-4
        })
        .unwrap();
    desktop.press("alt+F4");
    program.wait().succeeds();
    let rendered = rendered_centre(&desktop, "take.toml", frame + 6);
    (0..2).for_each(|axis| assert_near(rendered[axis], shown[axis], 0.003));
}

#[test]
fn a_pad_that_is_pulled_stops_the_flight_and_one_plugged_in_flies() {
    let desktop = desktop();
    let (pad, _program) = Pad::play(&desktop, "film.toml --size 500x500 --record take.toml");
    started(&desktop);
    pad.set(pad::LEFT_Y, 32_767);
    until_taken(&desktop, "take.toml", "it backed away", |scene| last_pose(scene).position.z > 0.5);
    pad.announce("remove");
    let stopped = until_still(&desktop, "take.toml");
    pad.announce("add");
    assert!(until_still(&desktop, "take.toml").position.distance(stopped.position) < 0.01);
    pad.set(pad::LEFT_X, -32_768);
    until_taken(&desktop, "take.toml", "it went left", |scene| last_pose(scene).position.x < -0.5);
}

#[test]
fn the_observer_is_one_pass_and_a_plane_the_next_and_a_take_can_be_thrown_away() {
    let desktop = desktop();
    let (pad, mut program) = Pad::play(&desktop, "film.toml --size 500x500");
    let plays = |name: &str| {
        eventually("the scene changed", || {
            desktop.xdotool(&format!("getwindowname {}", desktop.window())).starts_with(name).then_some(())
        })
    };
    let plane = |scene: &Scene| Stance::keyed(scene, Subject::Plane(0), scene.frames.into()).position;
    started(&desktop);
    pad.press(&[pad::START]);
    pad.set(pad::LEFT_Y, 32_767);
    until_taken(&desktop, "film-take-1.toml", "it backed away", |scene| last_pose(scene).position.z > 0.5);
    pad.set(pad::LEFT_Y, 0);
    pad.press(&[pad::START]);
    plays("film-take-1.toml");
    pad.press(&[pad::SELECT, pad::A]);
    let first = desktop.folder.read("film-take-1.toml");

    for is_kept in [false, true] {
        // A retake starts as the one before it did, with the plane in hand.
        for control in [pad::DPAD_X, pad::X, pad::START].into_iter().skip(if is_kept { 2 } else { 0 }) {
            pad.press(&[control]);
        }
        pad.set(pad::LEFT_X, 32_767);
        until_taken(&desktop, "film-take-2.toml", "the plane moved", |scene| plane(scene).x > 0.5);
        pad.set(pad::LEFT_X, 0);
        pad.press(&[pad::START]);
        plays("film-take-2.toml");
        if !is_kept {
            pad.press(&[pad::SELECT, pad::B]);
            plays("film-take-1.toml");
            assert!(!desktop.folder.path("film-take-2.toml").exists());
        }
    }
    desktop.press("Escape");
    assert_says(program.wait().succeeds().out, &["film-take-1.toml: ", "film-take-2.toml: "]);
    let [one, two] = ["film-take-1.toml", "film-take-2.toml"].map(|name| open(&desktop, name).unwrap());
    assert_eq!((desktop.folder.read("film-take-1.toml"), last_pose(&two)), (first, last_pose(&one)));
    assert!(plane(&two).x > 0.5 && plane(&one).x == 0.0);
}

#[test]
fn the_pad_shows_the_stand_and_changes_the_phosphor() {
    let desktop = desktop();
    let (pad, _program) = Pad::play(&desktop, "film.toml --size 500x500");
    started(&desktop);
    let is_lit = |shot: &Shot, [x, y]: [std::ops::Range<usize>; 2]| {
        y.flat_map(|y| x.clone().map(move |x| y * 500 + x)).any(|index| shot.pixels[index][2] > 120)
    };
    let (inset, left) = (|| [310..480, 70..190], || [0..200, 80..330]);
    assert!(!is_lit(&desktop.shot().unwrap(), inset()));
    pad.press(&[pad::RIGHT_CLICK]);
    desktop.until("the inset showed", |shot| is_lit(shot, inset()) && !is_lit(shot, left()));
    pad.press(&[pad::RIGHT_CLICK]);
    desktop.until("the stand filled the window", |shot| is_lit(shot, left()));
    pad.press(&[pad::RIGHT_CLICK]);
    (0..3).for_each(|_| pad.press(&[pad::SELECT, pad::X]));
    desktop.until("the phosphor was green", |shot| {
        shot.centre_of(|[red, green, blue]| green > 150 && red < 140 && blue < green).is_some()
    });
}

fn recording(desktop: &Desktop) -> Process {
    let program = desktop.play("film.toml --size 500x500 --record take.toml");
    started(desktop);
    desktop.press("shift");
    program
}

#[test]
fn the_keyboard_and_the_mouse_fly_too() {
    let desktop = desktop();
    let _program = recording(&desktop);
    let after = |script: &str| {
        desktop.xdotool(script);
        until_still(&desktop, "take.toml")
    };
    let pose = after("keydown s keydown d keydown r keydown z sleep 0.3 keyup s keyup d keyup r keyup z");
    assert!(
        pose.position.min_element() > 0.1 && pose.fov_degrees < 39.0 && pose.rotation.is_near_identity(),
        "{pose:?}"
    );
    let window = desktop.window();
    let drag = |button: u32, to: &str| {
        format!(
            "mousemove --window {window} 250 250 sleep 0.1 mousedown {button} sleep 0.1 mousemove --window {window} {to} sleep 0.1 mouseup {button}"
        )
    };
    let slid = after(&(drag(3, "150 250") + " click 4"));
    assert!(slid.position.x < pose.position.x - 0.1 && slid.position.z < pose.position.z - 0.1, "{slid:?}");
    let ahead = after(&drag(1, "300 200")).rotation * -glam::DVec3::Z;
    assert!(ahead.x > 0.01 && ahead.y > 0.01, "{ahead}");
    let turned = after("keydown shift+Left keydown e sleep 0.4 keyup shift+Left keyup e").rotation;
    assert!((turned * -glam::DVec3::Z).x < ahead.x && (turned * glam::DVec3::Y).x > 0.05);
}

#[test]
fn a_take_is_finished_by_ctrl_c_and_a_kill_leaves_its_last_save() {
    for signal in ["INT", "HUP", "KILL"] {
        let desktop = desktop();
        let mut program = recording(&desktop);
        desktop.xdotool("keydown s");
        let first = until_taken(&desktop, "take.toml", "it flew", |scene| last_pose(scene).position.z > 0.1).frames;
        let saved = until_taken(&desktop, "take.toml", "it was saved again", |scene| scene.frames > first).frames;
        program.signal(signal);
        let (ran, kept) = (program.wait(), open(&desktop, "take.toml").unwrap().frames);
        assert!(kept >= saved, "{kept} of {saved} frames after {signal}");
        if signal != "KILL" {
            assert_says(ran.succeeds().out, &[&format!("take.toml: {kept} frames")]);
        }
    }
}

#[test]
fn the_config_file_is_obeyed_and_the_source_is_never_the_take() {
    let desktop = desktop();
    for same in ["./film.toml", "unmade/../film.toml"] {
        desktop.folder.run(&format!("play film.toml --record {same}")).fails(1, &["also an input"]);
    }
    for same in ["take.toml", "./take.toml", "unmade/../take.toml"] {
        desktop.folder.run(&format!("play film.toml --record take.toml --stats {same}")).fails(2, &["name of a scene"]);
    }
    desktop.folder.write("other.toml", "Another film.");
    std::os::unix::fs::symlink("nothing-yet.txt", desktop.folder.path("link.toml")).unwrap();
    desktop.folder.run("play film.toml --record other.toml").fails(1, &["other.toml", "not a take"]);
    desktop.folder.run("play film.toml --record link.toml").fails(1, &["link.toml", "link"]);
    let earlier = "# A take, recorded by Multiplane.\n# An earlier one.";
    desktop.folder.write("old.toml", earlier);
    desktop.play("film.toml --size 64x64 --record old.toml --exit-after 1").wait().succeeds();
    assert_eq!(desktop.folder.read("old.toml"), earlier, "nothing was flown");
    desktop.folder.run("play film.toml --record take.mp4").fails(2, &[".toml"]);
    desktop.play("film.toml --record film.toml/take.toml").wait().fails(1, &["take.toml: cannot write"]);
    desktop.folder.write("multiplane/controls.toml", "\n[keys]\nrize = 'u'");
    desktop.folder.run("play film.toml").fails(1, &["controls.toml:3", "did you mean \"rise\"?"]);
    desktop.folder.write("multiplane/controls.toml", "[keys]\nrise = 'u'");
    let _program = recording(&desktop);
    desktop.xdotool("keydown u");
    until_taken(&desktop, "take.toml", "it rose", |scene| last_pose(scene).position.y > 0.5);
}
