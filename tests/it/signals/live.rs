//! Live signals in the real window, through standard input and ALSA's file device.

use std::io::{Read, Write};
use std::process::Stdio;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use crate::desktop::{Desktop, Process, eventually};
use crate::support::{Folder, assert_says, page};

fn play(desktop: &Desktop, alsa: &str, flags: &str, input: Stdio) -> Process {
    let mut play = desktop.player_with_alsa(alsa);
    Desktop::spawn(play.stdin(input).args(["--size", "200x200"]).args(flags.split_whitespace()))
}

/// Writes a small ring up and to the right, as floats, until nobody reads.
fn write_ring(open: impl FnOnce() -> std::fs::File + Send + 'static) {
    let ring = (0..480).map(|step| glam::Vec2::from_angle(step as f32 * std::f32::consts::TAU / 120.0) * 0.2 + 0.5);
    let bytes = Vec::from_iter(ring.flat_map(|at| at.to_array()).flat_map(f32::to_le_bytes));
    std::thread::spawn(move || {
        let mut pipe = open();
        while pipe.write_all(&bytes).is_ok() {
            std::thread::sleep(Duration::from_millis(8));
        }
    });
}

fn until_ring(desktop: &Desktop, mut program: Process) {
    desktop.until("the ring showed", |shot| {
        shot.centre_of(|[_, green, _]| green > 150).is_some_and(|[x, y]| (x - 0.75).hypot(y - 0.25) < 0.02)
    });
    desktop.press("Escape");
    assert_eq!(program.wait().succeeds().err, "");
}

#[test]
fn standard_input_and_the_sound_device_are_shown_as_they_come() {
    let desktop = Desktop::new(Folder::new());
    let (reader, writer) = std::io::pipe().unwrap();
    write_ring(move || std::os::fd::OwnedFd::from(writer).into());
    until_ring(&desktop, play(&desktop, "", "- --samples f32", reader.into()));

    let microphone = desktop.folder.path("microphone");
    desktop.folder.tool("mkfifo", "microphone");
    // cpal opens the device more than once, so the pipe is kept open at both ends.
    write_ring(move || std::fs::File::options().read(true).write(true).open(microphone).unwrap());
    let alsa = "pcm.!default { type file, slave.pcm { type null }, file \"/dev/null\", infile microphone, format raw }";
    until_ring(&desktop, play(&desktop, alsa, "--listen", Stdio::null()));
}

#[test]
fn with_no_sound_device_there_is_one_notice() {
    let desktop = Desktop::new(Folder::new());
    desktop.folder.synthesise("sin(900*t)|cos(900*t)", 48_000, 1.0, "a.wav");
    for flags in ["a.wav", "--listen", "--send"] {
        let err = play(&desktop, "", &format!("{flags} --exit-after 0.4 --stats stats.json"), Stdio::null())
            .wait()
            .succeeds()
            .err;
        assert_says(&err, &["warning", "no sound device"]);
        assert!(err.lines().count() == 1 && desktop.stats()["frames"].as_u64().unwrap() > 1, "{err}");
    }
}

#[test]
fn the_picture_is_sent_and_a_pause_or_an_exit_blanks_it() {
    let desktop = Desktop::new(Folder::new());
    desktop.folder.write("a.svg", page("<circle cx='50' cy='50' r='25'/>"));
    desktop.folder.tool("mkfifo", "speaker");
    // For each 10 ms: whether the beam went round the ring, and whether it was lit.
    let heard = Arc::new(Mutex::new(Vec::<[bool; 2]>::new()));
    let (pipe, log) = (desktop.folder.path("speaker"), heard.clone());
    // The device is opened once to be checked and once to be played, and the pipe must outlast the first.
    let kept_open = std::fs::File::options().read(true).write(true).open(&pipe).unwrap();
    let listener = std::thread::spawn(move || {
        let (mut pipe, mut samples) = (std::fs::File::open(pipe).unwrap(), [[0.0_f32; 3]; 480]);
        while pipe.read_exact(bytemuck::cast_slice_mut(&mut samples)).is_ok() {
            let is_round =
                samples.iter().all(|[x, y, _]| (x.hypot(*y) - 0.5).abs() < 0.004) && samples[0] != samples[99];
            log.lock().unwrap().push([is_round, samples.iter().any(|sample| sample[2] > 0.9)]);
            std::thread::sleep(Duration::from_millis(2));
        }
    });
    let alsa = "pcm.!default { type file, slave.pcm { type null }, file speaker, format raw }";
    let mut program = play(&desktop, alsa, "a.svg a.svg --send --blanking", Stdio::null());
    let until = |what, state| eventually(what, || heard.lock().unwrap().ends_with(&[state; 3]).then_some(()));
    until("the ring was sent", [true, true]);
    desktop.press("space");
    eventually("it stayed dark", || heard.lock().unwrap().ends_with(&[[true, false]; 100]).then_some(()));
    desktop.press("space");
    until("it was lit again", [true, true]);
    desktop.press("Escape");
    assert_eq!(program.wait().succeeds().err, "");
    drop(kept_open);
    listener.join().unwrap();
    until("it ended dark", [true, false]);
}

#[test]
fn nothing_is_sent_where_the_blanking_would_not_arrive() {
    let desktop = Desktop::new(Folder::new());
    desktop.folder.run("play --send --pps 20000").fails(2, &["laser", "--blanking"]);
    // This takes any number of channels, and passes two on.
    let stereo = "pcm.!default { type plug, slave { pcm { type null }, channels 2 } }";
    play(&desktop, stereo, "--send --blanking", Stdio::null()).wait().fails(1, &["3 channels", "--device"]);
    play(&desktop, stereo, "--send --device nothing", Stdio::null()).wait().fails(1, &["no sound device \"nothing\""]);
}
