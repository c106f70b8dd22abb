//! XY sound at a pitch. It is decoded by SoX.

use std::f64::consts::TAU;

use glam::DVec2;

use crate::support::{Folder, assert_near, assert_says, distance_to, lines, page};

pub const RATE: f64 = 48_000.0;
pub const RING: &str = "<circle cx='50' cy='50' r='30'/>";

/// Renders `scene.toml`, and returns its X and Y.
pub fn heard(folder: &Folder, flags: &str) -> Vec<DVec2> {
    let ran = folder.run(&format!("render scene.toml -o out.wav --rate 48000 {flags}")).succeeds();
    assert_eq!(ran.err, "");
    folder.tool("sox", "out.wav -t f64 out.raw remix 1 2");
    let bytes = std::fs::read(folder.path("out.raw")).unwrap();
    let levels = Vec::from_iter(bytes.as_chunks().0.iter().map(|own| f64::from_le_bytes(*own)));
    levels.as_chunks().0.iter().map(|&own| DVec2::from(own)).collect()
}

/// The turns a second that the beam makes round the middle, clockwise.
pub fn pitch_of(samples: &[DVec2]) -> f64 {
    -samples.windows(2).map(|ends| ends[0].angle_to(ends[1])).sum::<f64>() / TAU * RATE / (samples.len() - 1) as f64
}

/// The share of the samples' power that is at `hz`, going round clockwise.
fn share_at(samples: &[DVec2], hz: f64) -> f64 {
    let turned =
        samples.iter().zip(0..).map(|(at, index)| DVec2::from_angle(TAU * hz * f64::from(index) / RATE).rotate(*at));
    turned.sum::<DVec2>().length_squared()
        / samples.len() as f64
        / samples.iter().map(|at| at.length_squared()).sum::<f64>()
}

fn cents(hz: f64, wanted: f64) -> f64 {
    1200.0 * (hz / wanted).log2()
}

fn with_ring(film: &str, plane: &str) -> Folder {
    let folder = Folder::new();
    folder.write("ring.svg", page(RING));
    folder.write(
        "scene.toml",
        format!("size = [1000, 1000]\n{film}\n[[plane]]\nkey = [{{ frame = 0, art = 'ring.svg' }}]\n{plane}"),
    );
    folder
}

#[test]
fn a_ring_is_a_pure_tone_at_any_pitch_and_frame_rate() {
    for (hz, fps) in [(27.5, 24), (261.626, 24), (440.0, 7), (1234.5, 60)] {
        let samples = heard(&with_ring(&format!("fps = {fps}\nframes = {fps}"), ""), &format!("--pitch {hz}"));
        assert_eq!(samples.len(), 48_000);
        assert_near(cents(pitch_of(&samples), hz), 0.0, 0.05);
        assert!(share_at(&samples, hz) > 0.9999, "{hz}: {}", share_at(&samples, hz));
        assert!(samples.iter().all(|at| (at.length() - 0.6).abs() < 0.005));
    }
}

#[test]
fn a_moving_picture_keeps_its_phase_and_has_no_buzz_at_the_frame_rate() {
    let folder = Folder::new();
    // The second ring starts elsewhere, and is drawn the other way round.
    folder.write("a.svg", page("<circle cx='50' cy='50' r='10'/>"));
    folder.write("b.svg", page("<path d='M50 10A40 40 0 0 0 50 90A40 40 0 0 0 50 10Z'/>"));
    let keys = "key = [{ frame = 0, art = 'a.svg' }, { frame = 12, art = 'b.svg' }, { frame = 24, art = 'a.svg' }]";
    folder.write("scene.toml", format!("size = [1000, 1000]\nframes = 24\n[[plane]]\n{keys}"));
    let samples = heard(&folder, "--pitch 200");
    assert_near(cents(pitch_of(&samples), 200.0), 0.0, 1.0);
    let step = |ends: &[DVec2]| ends[0].angle_to(ends[1]) * RATE / TAU;
    assert!(samples.windows(2).all(|ends| (step(ends) + 200.0).abs() < 20.0));
    assert!(samples.windows(2).all(|ends| (ends[0].length() - ends[1].length()).abs() < 1e-3));
    for side in [-48.0, -24.0, 24.0, 48.0, 120.0] {
        assert!(share_at(&samples, 200.0 + side) < 1e-5, "{side}: {}", share_at(&samples, 200.0 + side));
    }
}

#[test]
fn a_pitched_picture_is_true_to_its_lines_and_a_dot_is_never_burnt_in() {
    let folder = Folder::new();
    let scene =
        folder.scene("size = [1000, 1000]\nframes = 4\n[[plane]]\nkey = [{ frame = 0, art = 'text:Hello' }]").unwrap();
    let pieces = lines(&scene, 0);
    let segments = Vec::from_iter(
        pieces.iter().flat_map(|line| line.points.windows(2).map(|ends| [ends[0], ends[1]].map(super::scaled))),
    );
    let lit = || {
        let samples = heard(&folder, "--pitch 55 --blanking");
        folder.tool("sox", "out.wav -t s16 z.raw remix 3");
        let levels = std::fs::read(folder.path("z.raw")).unwrap();
        Vec::from_iter(samples.into_iter().zip(levels.chunks(2)).filter(|(_, level)| level[1] > 64).map(|(at, _)| at))
    };
    let seen = lit();
    assert!(seen.len() > 5000 && seen.iter().all(|&at| distance_to(&segments, at) < 0.01));
    assert!(segments.iter().all(|ends| seen.iter().any(|at| at.distance(ends[0].midpoint(ends[1])) < 0.01)));
    folder.write("dot.svg", page("<path d='M70 30h0' stroke-linecap='round'/>"));
    folder.write("scene.toml", "frames = 4\n[[plane]]\nkey = [{ frame = 0, art = 'dot.svg' }]");
    // It is traced ten times, each of 873 samples.
    assert!((1..8730 * 12 / 1000).contains(&lit().len()));
}

#[test]
fn the_pitch_is_keyed_and_driven() {
    let keys = "pitch = [{ frame = 12, hz = 110, ease = 'linear' }, { frame = 36, hz = 440 }]\nframes = 48";
    let folder = with_ring(keys, "");
    let samples = heard(&folder, "");
    for (middle, hz) in [(10_000, 110.0), (48_000, 220.0), (90_000, 440.0)] {
        assert_near(cents(pitch_of(&samples[middle - 600..middle + 600]), hz), 0.0, 1.0);
    }
    assert_near(pitch_of(&heard(&folder, "--pitch 100")), 100.0, 0.01);
    let fifth = with_ring("frames = 24\ndrive = [{ number = 'pitch', from = 'square', range = [0, 7] }]", "");
    assert_near(cents(pitch_of(&heard(&fifth, "--pitch 100")[25_000..]), 100.0), 700.0, 1.0);
}

/// A Standard MIDI File with 100 ticks to the beat. Each event is the ticks since the last, which are under 128, and its bytes.
pub fn midi_file(tracks: &[&[&[u8]]]) -> Vec<u8> {
    let mut file = [b"MThd\0\0\0\x06\0\x01\0", &[tracks.len() as u8, 0, 100][..]].concat();
    for track in tracks {
        let events = [&track.concat()[..], b"\0\xff\x2f\0"].concat();
        file.extend([b"MTrk", &(events.len() as u32).to_be_bytes()[..], &events].concat());
    }
    file
}

#[test]
fn a_midi_file_plays_its_notes_in_time_with_rests_and_turns_its_controls() {
    let folder = with_ring("notes = 'song.mid'", "drive = [{ number = 'scale', from = 'midi 74', range = [0, 0.5] }]");
    // The tempo is halved after one beat. The drum is not a pitch, and the last note-off is by running status.
    let tempo: &[&[u8]] = &[&[100, 0xff, 0x51, 3, 0x0f, 0x42, 0x40]];
    let notes: &[&[u8]] = &[
        &[0, 0x90, 69, 90],
        &[10, 0x99, 36, 90],
        &[90, 0x80, 69, 0],
        &[50, 0xb0, 74, 127],
        &[0, 0x90, 57, 90],
        &[50, 57, 0],
    ];
    folder.write("song.mid", midi_file(&[tempo, notes]));
    let samples = heard(&folder, "");
    assert_eq!(samples.len(), 37 * 2000);
    for (during, hz, radius) in [(0..24_000, 440.0, 0.6), (24_200..48_000, -12.0, 0.2), (48_200..72_000, 220.0, 0.9)] {
        assert_near(pitch_of(&samples[during.clone()]), hz, 0.1);
        assert_near(samples[during.start + 500].length(), radius, 0.005);
    }
    assert!(samples.windows(2).all(|ends| ends[0].distance(ends[1]) < 0.045));

    folder.write("song.mid", b"MThd\0\0");
    folder.run("render scene.toml -o out.wav").fails(1, &["song.mid", "MIDI"]);
}

#[test]
fn a_pitch_that_cannot_be_kept_is_refused_or_warned_of() {
    let folder = with_ring("", "");
    folder.run("render scene.toml -o out.ild --pitch 220").fails(2, &["--pitch", "mirrors"]);
    folder.run("render scene.toml -o out.png --pitch 220").fails(2, &["--pitch", ".wav"]);
    folder.run("render scene.toml -o out.wav --pitch 0").fails(2, &["--pitch", "from 8"]);
    folder.run("play scene.toml --pitch 220").fails(2, &["--pitch", "--send"]);
    assert_says(
        folder.run("render scene.toml -o out.wav --pitch 9000").succeeds().err,
        &["9000 Hz", "lose their detail"],
    );
}
