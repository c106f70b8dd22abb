//! The sound track: decoded, muxed, and played through ALSA.

use std::f64::consts::TAU;
use std::io::Read;
use std::sync::{Arc, Mutex, mpsc};
use std::time::{Duration, Instant};

use multiplane::unstable::app::sound::{Block, Gate};
use multiplane::unstable::formats::sound::{Decoder, Recording, SampleWindow, check};

use crate::desktop::{Desktop, Process, eventually};
use crate::ffmpeg::decode;
use crate::support::{Folder, assert_near, assert_says, with_film};

/// A rising tone, so that no two moments are alike.
const CHIRP: &str = "0.5*sin(2*PI*(200+60*t)*t)";

fn chirp(t: f64) -> f64 {
    0.5 * (TAU * (200.0 + 60.0 * t) * t).sin()
}

fn rms(errors: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = errors.len() as f64;
    (errors.map(|error| error * error).sum::<f64>() / count).sqrt()
}

#[test]
fn every_format_is_in_step_after_any_seek() {
    let folder = Folder::new();
    // Bare AAC has nowhere to say that its first 1024 samples are the encoder's.
    for (end, late) in [
        ("wav", 0.0),
        ("aiff", 0.0),
        ("flac", 0.0),
        ("mp3", 0.0),
        ("ogg", 0.0),
        ("m4a", 0.0),
        ("opus", 0.0),
        ("aac", 1024.0 / 44_100.0),
    ] {
        let name = format!("a.{end}");
        folder.synthesise(&format!("{CHIRP}|0"), 44_100, 5.0, &name);
        let mut head = SampleWindow::new(Decoder::open(&folder.path(&name)).unwrap());
        for from in [0.1, 3.7, 0.9, 1.5, -2.0, 99.0, 2.2, 4.8, 5.2, 0.05, 6.0, 3.0] {
            let error = rms((0..2400).map(|sample| {
                let t = from + f64::from(sample) / 48_000.0;
                let [left, right] = head.at(t + late).unwrap().map(f64::from);
                (left - if (0.0..5.0).contains(&t) { chirp(t) } else { 0.0 }).hypot(right)
            }));
            assert!(error < 0.02, "{name} at {from}: {error}");
        }
    }
}

#[test]
fn files_that_are_joined_end_to_end_all_play_and_are_all_filmed() {
    for end in ["wav", "aiff", "flac", "mp3", "ogg", "opus"] {
        let (name, folder) = (format!("a.{end}"), with_film(&format!("sound = 'a.{end}'\nsound_start = -36")));
        let parts = ["0.5", "0.25", "0.125"].map(|level| {
            let name = format!("{level}.{end}");
            folder.synthesise(&format!("{level}*sin(2*PI*440*t)"), 48_000, 1.0, &name);
            std::fs::read(folder.path(&name)).unwrap()
        });
        let path = folder.write(&name, parts.concat());
        let recording = Recording::open(&path.as_path().into()).unwrap();
        assert_eq!((recording.samples, recording.warning), (3 * 48_000, None), "{name}");
        let mut window = SampleWindow::new(Decoder::open(&path).unwrap());
        for (from, level) in [(2.4, 0.125), (0.8, 0.5), (1.1, 0.25), (2.1, 0.125)] {
            let heard = rms((0..4800).map(|sample| window.at(from + f64::from(sample) / 48_000.0).unwrap()[0].into()));
            assert_near(heard * 2.0_f64.sqrt() / level, 1.0, 0.1);
        }
        folder.run("render film.toml -o film.mov").succeeds();
        let mut filmed = SampleWindow::new(Decoder::open(&folder.path("film.mov")).unwrap());
        assert_near(
            rms((0..4800).map(|sample| filmed.at(f64::from(sample) / 48_000.0).unwrap()[0].into())),
            0.15,
            0.05,
        );
    }
}

#[test]
fn an_unreadable_track_is_refused_by_name() {
    let folder = with_film("sound = 'voice.wav'");
    folder.synthesise(CHIRP, 44_100, 0.1, "good.wav");
    check(&folder.path("good.wav")).unwrap();
    let good = std::fs::read(folder.path("good.wav")).unwrap();
    for bytes in [&b""[..], b"not a sound at all", &good[..30], &good[..78]] {
        assert_says(check(&folder.write("voice.wav", bytes)).unwrap_err(), &["voice.wav: ", "sound"]);
    }
    folder.run("render film.toml -o a.mp4").fails(1, &["voice.wav"]);
    folder.run("play film.toml").fails(1, &["voice.wav"]);
}

#[test]
fn a_videos_sound_is_in_step_and_as_long_as_its_picture() {
    // The film is 2 s long, and the sound runs from 0.5 s to 1.5 s.
    let folder = with_film("fps = 6\nsound = '-a:b.flac'\nsound_start = 3");
    folder.synthesise(CHIRP, 44_100, 1.0, "file:-a:b.flac");
    for (name, flags, from, seconds) in [
        ("a.mp4", "", 0.0, 2.0),
        ("a.webm", "--fps 12.5 --frames 10-14", 0.8, 0.4),
        ("a.mov", "--frames 6-10", 1.0, 5.0 / 6.0),
        ("after.mov", "--frames 11", 11.0 / 6.0, 1.0 / 6.0),
        ("before.mov", "--frames 0", 0.0, 1.0 / 6.0),
    ] {
        folder.run(&format!("render film.toml -o {name} {flags}")).succeeds();
        let bytes = decode(&folder.path(name), "-vn -f f32le");
        let heard = bytes.as_chunks().0;
        // AAC comes in whole packets.
        assert_near(heard.len() as f64, seconds * 48_000.0, if name == "a.mp4" { 1024.0 } else { 1.0 });
        let error = rms(heard.iter().enumerate().map(|(sample, &level)| {
            let t = from - 0.5 + sample as f64 / 48_000.0;
            f64::from(f32::from_le_bytes(level)) - if (0.0..1.0).contains(&t) { chirp(t) } else { 0.0 }
        }));
        assert!(error < 0.02, "{name}: {error}");
    }
}

#[test]
fn speech_in_the_centre_of_surround_sound_is_heard_on_both_sides() {
    let folder = with_film("sound = 'six.wav'");
    folder.synthesise(&format!("0|0|{CHIRP}|0|0|0"), 44_100, 0.5, "six.wav");
    let [left, right] = SampleWindow::new(Decoder::open(&folder.path("six.wav")).unwrap()).at(0.1).unwrap();
    assert_near(left.into(), chirp(0.1) * 0.5f64.sqrt(), 1e-3);
    assert_eq!(left, right);
    folder.run("render film.toml -o a.webm").succeeds();
    let bytes = decode(&folder.path("a.webm"), "-vn -f f32le");
    let heard = bytes.as_chunks::<4>().0.as_chunks::<2>().0;
    assert_eq!(heard.len(), 24_000);
    assert!([0, 1].iter().all(|&side| rms(heard.iter().map(|pair| f32::from_le_bytes(pair[side]).into())) > 0.05));
}

#[test]
fn the_gate_waits_skips_and_forgets_to_keep_time() {
    const RATE: f64 = 48_000.0;
    let ((blocks, queue), latest_cue, epoch) = (mpsc::channel(), Arc::default(), Instant::now());
    let mut gate = Gate::new(queue, Arc::clone(&latest_cue));
    let at = |sample: usize| epoch + Duration::from_secs_f64(sample as f64 / RATE);
    // Each sample holds the time that it is due.
    for first in (4800..48_000).step_by(Block::SAMPLES) {
        let samples = std::array::from_fn(|index| [(first + index) as f32; 2]);
        blocks.send(Block { cue: 0, due: Some(at(first)), samples }).unwrap();
    }
    let mut last_of = |heard: usize| {
        let mut out = [[9.0; 2]; 4000];
        gate.fill(&mut out, at(heard), RATE);
        f64::from(out[3999][0])
    };
    assert_eq!(last_of(0), 0.0);
    assert_near(last_of(4000), 7999.0, 1.5);
    // Jitter is let be, and a stall is made up.
    assert_near(last_of(8500), 11_999.0, 1.5);
    assert_near(last_of(30_000), 33_999.0, 1.5);
    latest_cue.store(1, std::sync::atomic::Ordering::Relaxed);
    assert_eq!(last_of(34_000), 0.0);
}

fn play_with_alsa(desktop: &Desktop, config: &str, flags: &str) -> Process {
    let mut play = desktop.player_with_alsa(config);
    Desktop::spawn(play.args(["film.toml", "--size", "160x90"]).args(flags.split_whitespace()))
}

#[test]
fn with_no_device_the_picture_goes_on_after_one_notice() {
    let desktop = Desktop::new(with_film("sound = 'a.wav'"));
    desktop.folder.synthesise(CHIRP, 44_100, 0.5, "a.wav");
    let mut program = play_with_alsa(&desktop, "", "--exit-after 0.7 --stats stats.json");
    let err = program.wait().succeeds().err;
    assert_eq!(err, "warning: a.wav: there is no sound device, so the film plays without its sound\n");
    assert!(desktop.stats()["frames"].as_u64().unwrap() > 0);
}

#[test]
fn the_window_plays_loops_scrubs_and_reloads_its_sound() {
    // The left level is (frame + 1) / 20, and the right one says which recording it is.
    let desktop = Desktop::new(with_film("fps = 12\nsound = 'a.wav'\nsound_start = -12"));
    let folder = &desktop.folder;
    folder.synthesise("(floor(12*t)-11)/20|0.25", 44_100, 3.0, "a.wav");
    folder.synthesise("(floor(12*t)-11)/20|0.5", 44_100, 3.0, "b.wav");
    folder.tool("mkfifo", "speaker");
    // Each level that is held for 10 ms, as a frame and a recording. Silence is frame -1.
    let heard = Arc::new(Mutex::new(Vec::<[i32; 2]>::new()));
    let (pipe, log) = (folder.path("speaker"), heard.clone());
    std::thread::spawn(move || {
        let (mut pipe, mut bytes) = (std::fs::File::open(pipe).unwrap(), [[0; 4]; 2 * 480]);
        while pipe.read_exact(bytes.as_flattened_mut()).is_ok() {
            let level =
                |at: usize| [20.0 * f32::from_le_bytes(bytes[at]) - 1.0, 4.0 * f32::from_le_bytes(bytes[at + 1])];
            let (held, mut log) = (level(0).map(|level| level.round() as i32), log.lock().unwrap());
            let is_held = (0..480).all(|at| (level(2 * at)[0] - held[0] as f32).abs() < 0.05);
            if is_held && log.last() != Some(&held) {
                log.push(held);
            }
            drop(log);
            // The null device takes sound as fast as it is read.
            std::thread::sleep(Duration::from_millis(9));
        }
    });
    let config = "pcm.!default { type file, slave.pcm { type null }, file speaker, format raw }";
    let mut program = play_with_alsa(&desktop, config, "");
    let until = |what: &str, is_so: &dyn Fn(&[[i32; 2]]) -> bool| {
        eventually(what, || is_so(&heard.lock().unwrap()).then_some(()));
    };
    until("it played in order and looped", &|heard| {
        let frames: Vec<_> = heard.iter().map(|[frame, _]| *frame).filter(|&frame| frame >= 0).collect();
        assert!(frames.iter().all(|&frame| frame < 12), "{frames:?}");
        // A busy machine may pass over any of them.
        frames.windows(4).any(|run| run[0] < run[1] && run[2] < run[0] && run[2] < run[3])
    });
    desktop.press("space");
    until("it fell silent", &|heard| heard.ends_with(&[[-1, 0]]));
    // A grain that is late is dropped, so each step is taken until its grain has been heard.
    for (keys, frame) in [("Home key Right", 1), ("End", 11), ("End key Left", 10)] {
        heard.lock().unwrap().clear();
        eventually("a step gave a grain", || {
            desktop.xdotool(&format!("key {keys} sleep 0.3"));
            heard.lock().unwrap().ends_with(&[[frame, 1], [-1, 0]]).then_some(())
        });
    }
    std::fs::rename(folder.path("b.wav"), folder.path("a.wav")).unwrap();
    desktop.xdotool("key space");
    until("the new recording played", &|heard| heard.iter().any(|&[_, recording]| recording == 2));
    desktop.xdotool("key Escape");
    assert_eq!(program.wait().succeeds().err, "");
}
