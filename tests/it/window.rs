//! `multiplane play`, in the real window.

use crate::desktop::{Desktop, Process, SCREEN, Shot};
use crate::support::{PROGRAM, assert_says, difference, page, read_png, with_keys};

/// The ring crosses from 0.25 to 0.75 of the window in ten even steps.
const SCENE: &str = "size = [500, 500]\n[[plane]]\nkey = [{ frame = 0, art = 'keys/1.svg', ease = 'linear' }, { frame = 10, art = 'keys/2.svg' }]";

fn playing(flags: &str) -> (Desktop, Process) {
    let desktop = Desktop::new(with_keys());
    desktop.folder.write("film.toml", SCENE);
    let program = desktop.play(&format!("film.toml --size 500x500 --stats stats.json {flags}"));
    desktop.until("the film started", |shot| shot.beam().is_some());
    (desktop, program)
}

fn has_fault(shot: &Shot) -> bool {
    shot.centre_of(|[red, _, blue]| red > 180 && red > blue.saturating_add(60)).is_some()
}

#[test]
fn it_plays_for_a_while_and_writes_its_figures() {
    let desktop = Desktop::new(with_keys());
    desktop.play("keys --size 320x180 --fps 12 --exit-after 2 --stats stats.json").wait().succeeds();
    let stats = desktop.stats();
    let number = |value: &serde_json::Value| value.as_f64().unwrap();
    assert!((2.0..=26.0).contains(&(number(&stats["frames"]) + number(&stats["dropped"]))), "{stats}");
    assert!(number(&stats["points"]) > 10.0 && !stats["adapter"].as_str().unwrap().is_empty());
    assert!(
        ["p50", "p99", "max"].map(|name| number(&stats["frame_ms"][name])).is_sorted()
            && number(&stats["frame_ms"]["p50"]) > 0.0
    );
}

#[test]
fn the_keys_and_the_timeline_move_the_film() {
    let (desktop, mut program) = playing("");
    desktop.press("space Home");
    desktop.until_beam_at(0.25);
    desktop.press("Right Right Right Left");
    desktop.until_beam_at(0.35);
    desktop.press("End");
    desktop.until_beam_at(0.75);
    let window = desktop.window();
    desktop.xdotool(&format!("mousemove --window {window} 100 464 mousedown 1 sleep 0.2 mousemove --window {window} 269 464 sleep 0.2 mouseup 1"));
    desktop.until_beam_at(0.5);
    desktop.press("l space");
    desktop.until_beam_at(0.75);
    desktop.press("p p p");
    desktop.until("the phosphor was green", |shot| {
        shot.beam().is_none() && shot.centre_of(|[red, green, _]| green > 150 && red < 140).is_some()
    });
    let is_text = |[red, green, blue]: [u8; 3]| red > 150 && red == green && green == blue;
    desktop.press("h");
    desktop.until("the help showed", |shot| shot.centre_of(is_text).is_some());
    desktop.press("Escape");
    desktop.until("the help went", |shot| shot.centre_of(is_text).is_none());
    desktop.press("Escape");
    program.wait().succeeds();
}

#[test]
fn paused_it_settles_on_the_picture_that_render_gives_and_rests() {
    let (desktop, mut program) = playing("");
    desktop.folder.run("render film.toml -o still.png").succeeds();
    let (_, expected) = read_png(&desktop.folder.path("still.png"));
    desktop.press("space Home");
    let above_timeline = ..500 * 440;
    desktop.until("it matched", |shot| {
        difference(shot.pixels[above_timeline].as_flattened(), expected[above_timeline].as_flattened()).0 == 0
    });
    program.until_at_rest();
    program.signal("INT");
    program.wait().succeeds();
    assert!(desktop.stats()["frames"].as_u64() > Some(0));
}

#[test]
fn it_survives_resizing_minimising_and_full_screen() {
    let (desktop, mut program) = playing("");
    desktop.press("space Home");
    let window = desktop.window();
    desktop.xdotool(&format!(
        "windowsize --sync {window} 1 1 sleep 0.3 windowmove {window} 50 50 windowsize --sync {window} 601 300"
    ));
    assert_eq!(desktop.until_beam_at(0.375).size, [601, 300]);
    desktop.xdotool(&format!("windowminimize --sync {window} sleep 0.3"));
    desktop.press("End");
    desktop.until_beam_at(0.625);
    desktop.press("F11");
    assert_eq!(desktop.until_beam_at(0.6875).size, SCREEN);
    desktop.press("Escape");
    desktop.until_beam_at(0.625);
    desktop.press("alt+F4");
    program.wait().succeeds();
}

#[test]
fn on_a_dense_display_it_draws_every_pixel() {
    let desktop = Desktop::new(with_keys());
    desktop.folder.write("film.toml", SCENE.replace("[500, 500]", "[400, 900]"));
    let _program =
        Desktop::spawn(desktop.command(PROGRAM).args(["play", "film.toml"]).env("WINIT_X11_SCALE_FACTOR", "2"));
    assert_eq!(desktop.until("the film started", |shot| shot.beam().is_some()).size[0], 2 * 320);
}

#[test]
fn a_save_is_taken_up_and_a_broken_one_shows_its_error_while_the_film_plays_on() {
    let (desktop, mut program) = playing("");
    let is_high = |shot: &Shot| shot.beam().is_some_and(|[_, y]| y < 0.4);
    // As editors do it: under another name first.
    let save = |name: &str, text: &str| {
        std::fs::rename(desktop.folder.write("saving", text), desktop.folder.path(name)).unwrap()
    };
    save("keys/1.svg", &page(r#"<circle cx="25" cy="25" r="20"/>"#));
    desktop.until("the drawing changed", is_high);
    for (name, broken, mended) in [
        ("film.toml", SCENE.replace("ease", "eese"), SCENE.into()),
        ("keys/2.svg", "<svg".into(), desktop.folder.read("keys/2.svg")),
    ] {
        desktop.folder.write(name, broken);
        let with_fault = desktop.until("the error showed", |shot| has_fault(shot) && shot.beam().is_some());
        desktop
            .until("it played on", |shot| has_fault(shot) && shot.beam().is_some() && shot.beam() != with_fault.beam());
        save(name, &mended);
        desktop.until("the error went", |shot| !has_fault(shot));
    }
    desktop.press("ctrl+q");
    assert_says(program.wait().succeeds().err, &["film.toml:3: unknown key \"eese\"", "2.svg"]);
}

#[test]
fn saves_are_followed_through_new_folders_and_replaced_links() {
    let (desktop, _program) = playing("");
    let path = |name: &str| desktop.folder.path(name);
    let ring = |x: u32| page(&format!(r#"<circle cx="{x}" cy="50" r="10"/>"#));
    desktop.press("space Home");
    std::fs::remove_dir_all(path("keys")).unwrap();
    desktop.until("the folder was missed", has_fault);
    desktop.folder.write("keys/1.svg", ring(40));
    desktop.folder.write("keys/2.svg", ring(75));
    desktop.until_beam_at(0.4);

    desktop.folder.write("film.toml", SCENE.replace("keys/1", "new/art/1"));
    desktop.until("the new art was missed", has_fault);
    desktop.folder.write("elsewhere/1.svg", ring(50));
    std::fs::create_dir_all(path("new/art")).unwrap();
    std::os::unix::fs::symlink("../../elsewhere/1.svg", path("new/art/1.svg")).unwrap();
    desktop.until_beam_at(0.5);
    desktop.folder.write("elsewhere/1.svg", ring(60));
    desktop.until_beam_at(0.6);
    std::fs::rename(desktop.folder.write("saving", ring(70)), path("new/art/1.svg")).unwrap();
    desktop.until_beam_at(0.7);

    std::fs::remove_dir_all(path("new")).unwrap();
    desktop.folder.write("new/art/1.svg", ring(30));
    desktop.until_beam_at(0.3);
    desktop.folder.write("new/art/1.svg", ring(45));
    desktop.until_beam_at(0.45);
}

#[test]
fn the_devices_timeline_shows_the_hosts_work_and_the_displays() {
    let (desktop, _program) = playing("");
    let marks_in_lane = |shot: &Shot, lane: usize| {
        let row = &shot.pixels[(34 + 20 * lane) * 500..][90..430];
        row.windows(2)
            .filter(|pair| pair[0].iter().all(|&part| part < 90) && pair[1].iter().any(|&part| part >= 90))
            .count()
    };
    desktop.press("i");
    desktop.until("each frame was in both lanes", |shot| marks_in_lane(shot, 1) >= 5 && marks_in_lane(shot, 2) >= 3);
}

#[test]
fn the_help_fits_a_small_window() {
    let desktop = Desktop::new(with_keys());
    let _program = desktop.play("keys --size 400x280");
    desktop.until("the film started", |shot| shot.beam().is_some());
    desktop.press("h");
    let is_text = |[red, green, blue]: [u8; 3]| red > 60 && red == green && green == blue;
    desktop.until("every row was above the instruments", |shot| {
        let has_text: Vec<_> = shot.pixels.chunks(400).take(160).map(|row| row.iter().copied().any(is_text)).collect();
        has_text.windows(2).filter(|rows| *rows == [false, true]).count() == 17
    });
}

#[test]
fn it_recovers_from_a_lost_surface_or_device() {
    for loss in ["surface", "device"] {
        let (desktop, mut program) = playing(&format!("--lose {loss}"));
        desktop.until("it played past the loss", |shot| shot.beam().is_some_and(|[x, _]| x > 0.62));
        desktop.press("space Home");
        desktop.until_beam_at(0.25);
        desktop.press("Escape");
        program.wait().succeeds();
        assert_eq!(desktop.stats()["recoveries"], 1, "{loss}");
    }
}

#[test]
fn with_no_adapter_it_says_what_to_install() {
    let desktop = Desktop::new(with_keys());
    Desktop::spawn(desktop.command(PROGRAM).args(["play", "keys"]).env("WGPU_BACKEND", "dx12"))
        .wait()
        .fails(1, &["mesa-vulkan-drivers"]);
}
