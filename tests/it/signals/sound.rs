//! Sound as a picture.

use glam::DVec2;
use multiplane::unstable::scene::Scene;

use super::{scaled, segments};
use crate::support::{Folder, assert_at, assert_near, assert_says, lines, lines_at_rate};

const CIRCLE: &str = "0.8*cos(2*PI*240*t)|0.8*sin(2*PI*240*t)";

#[track_caller]
fn assert_round(scene: &Scene, frame: u32, tolerance: f64) {
    let pieces = lines(scene, frame);
    let points = pieces.iter().flat_map(|piece| &piece.points).map(|&at| scaled(at));
    let radii = Vec::from_iter(points.chain(segments(&pieces).iter().map(|own| own.0)).map(DVec2::length));
    assert!(radii.len() > 200, "{} points", radii.len());
    radii.iter().for_each(|radius| assert_near(radius / 0.8, 1.0, tolerance));
}

/// The light in the part of a frame that `is_in`.
fn light(scene: &Scene, frame: u32, is_in: impl Fn(DVec2) -> bool) -> f64 {
    segments(&lines(scene, frame)).iter().filter(|own| is_in(own.0)).map(|(_, opacity, length)| opacity * length).sum()
}

#[test]
fn a_circle_of_ten_kilohertz_is_round_in_every_frame() {
    let folder = Folder::new();
    folder.synthesise(&CIRCLE.replace("240", "10000"), 44_100, 0.11, "a.wav");
    let scene = folder.bare("a.wav");
    (0..scene.frames).for_each(|frame| assert_round(&scene, frame, 0.004));
}

#[test]
fn every_kind_of_file_shows_the_same_circle_after_a_seek() {
    let folder = Folder::new();
    let wavs = ["u8", "s16le", "s24le", "s32le", "f32le", "f64le"].map(|kind| format!("-c:a pcm_{kind} {kind}.WAV"));
    for (out, rate) in wavs
        .iter()
        .map(String::as_str)
        .chain(["a.flac", "a.mp3", "a.ogg"])
        .zip([8000, 44_100, 192_000, 48_000, 22_050].iter().cycle())
    {
        folder.synthesise(CIRCLE, if out.contains("mp3") { 44_100 } else { *rate }, 2.0, out);
        let scene = folder.bare(out.rsplit(' ').next().unwrap());
        assert_near(scene.frames.into(), 48.0, 1.0);
        assert_round(&scene, 40, if out.contains("le") || out.contains("flac") { 0.002 } else { 0.06 });
    }
    folder.synthesise(CIRCLE, 48_000, 2.0, "-seekable 0 -f wav streamed.wav");
    assert!(
        std::fs::read(folder.path("streamed.wav")).unwrap().windows(8).any(|bytes| bytes == b"data\xff\xff\xff\xff")
    );
    assert_eq!(folder.run("check streamed.wav").succeeds().err, "");
    assert_round(&folder.bare("streamed.wav"), 40, 0.002);
    folder.synthesise(CIRCLE, 48_000, 2.0, "-rf64 always long.wav");
    folder.synthesise(CIRCLE, 48_000, 2.0, "-q:a 4 -write_xing 0 uncounted.mp3");
    let bytes = std::fs::read(folder.path("streamed.wav")).unwrap();
    let data = bytes.windows(4).position(|name| name == b"data").unwrap() + 4;
    for (name, whole, own) in
        [("half.wav", bytes.len() as u32 - 8, u32::MAX), ("stopped.wav", 0, 0), ("short.wav", 384_000, 384_000)]
    {
        folder.write(
            name,
            [b"RIFF", &whole.to_le_bytes(), &bytes[8..data], &own.to_le_bytes(), &bytes[data + 4..]].concat(),
        );
    }
    for name in ["long.wav", "uncounted.mp3", "half.wav", "stopped.wav", "short.wav"] {
        assert_eq!(folder.run(&format!("check {name}")).succeeds().err, "");
        assert_round(&folder.bare(name), 45, 0.06);
    }
}

#[test]
fn a_frame_shows_the_samples_that_are_heard_while_it_is_up() {
    let folder = Folder::new();
    folder.synthesise("t/2-1|0.5*sin(2*PI*480*t)", 48_000, 4.0, "-c:a pcm_f32le a.wav");
    for (fps, frame) in [(24.0, 1), (24.0, 90), (60.0, 200)] {
        let pieces = lines_at_rate(folder.bare("a.wav"), fps, frame..=frame).remove(0);
        let ends = [pieces[0].points[0], *pieces.last().unwrap().points.last().unwrap()];
        [0, 1]
            .into_iter()
            .for_each(|end| assert_near(2.0 * (scaled(ends[end]).x + 1.0), f64::from(frame + end as u32) / fps, 3e-3));
    }
    assert_eq!(lines_at_rate(folder.bare("a.wav"), 24.0, 0..=30).pop().unwrap(), lines(&folder.bare("a.wav"), 30));
}

#[test]
fn light_goes_as_time_and_as_the_third_channel() {
    let folder = Folder::new();
    // Three quarters of the time on the left, on rings that are alike.
    let rings = "if(lt(mod(t*240,1),0.75),-0.5,0.5)+0.1*cos(2*PI*1920*t)|0.1*sin(2*PI*1920*t)";
    folder.synthesise(rings, 192_000, 0.2, "a.wav");
    folder.synthesise(&format!("{rings}|if(lt(mod(t*240,1),0.75),0.5,0)"), 192_000, 0.2, "b.wav");
    let [mut plain, mut dimmed] = ["a.wav", "b.wav"].map(|name| folder.bare(name));
    (plain.tube.persistence, dimmed.tube.persistence) = (0.0, 0.0);
    let (left, right) = (light(&plain, 2, |at| at.x < -0.3), light(&plain, 2, |at| at.x > 0.3));
    assert_near(left / right, 3.0, 0.05);
    assert!(light(&plain, 2, |at| at.x.abs() < 0.3) < 0.01 * right, "the jumps are faint");
    assert_near(light(&dimmed, 2, |at| at.x < -0.3) / left, 0.5, 0.01);
    assert!(light(&dimmed, 2, |at| at.x > 0.3) < 0.002 * left);
}

#[test]
fn the_phosphor_decays_within_a_frame_by_its_own_law() {
    let folder = Folder::new();
    folder.synthesise("18*(t-1.5/24)|0", 48_000, 0.1, "-c:a pcm_f32le a.wav");
    let scene = folder
        .scene("size = [1000, 1000]\n[scope]\nphosphor = 'P39'\n[[plane]]\nkey = [{ frame = 0, art = 'a.wav' }]")
        .unwrap();
    let [old, new] = [-0.3, 0.3].map(|x| light(&scene, 1, |at| (at.x - x).abs() < 0.05));
    let law = |x: f64| scene.tube.phosphor.law.light_after((0.375 - x) / 18.0);
    assert_near((new - old) / (new + old) * 2.0, law(0.3) - law(-0.3), 0.08);
    assert!(new > 1.3 * old);
}

#[test]
fn mono_is_a_wave_that_stands_still() {
    let folder = Folder::new();
    folder.synthesise("0.5*sin(2*PI*110*t)", 44_100, 0.5, "a.wav");
    for frame in [1, 2, 7] {
        let all = segments(&lines(&folder.bare("a.wav"), frame));
        all.iter()
            .for_each(|(at, ..)| assert_near(at.y, 0.5 * (std::f64::consts::TAU * 1.1 * (at.x + 1.0)).sin(), 0.004));
        assert!(all[0].0.x < -0.99 && all[all.len() - 1].0.x > 0.99);
    }
}

#[test]
fn a_signal_has_knobs_and_stands_on_a_plane() {
    let folder = Folder::new();
    folder.synthesise("0.2|0.1", 8000, 0.2, "a.wav");
    let spot = |settings: &str| {
        let scene = folder
            .scene(&format!("size = [1000, 1000]\n[[plane]]\nkey = [{{ frame = 0, art = 'a.wav' }}]\n{settings}"));
        scene.map(|scene| segments(&lines(&scene, 1))[0].0)
    };
    assert_at(spot("").unwrap(), [0.2, 0.1], 1e-3);
    assert_at(spot("gain = 2\nswap = true\nflip = 'y'").unwrap(), [0.2, -0.4], 1e-3);
    assert_at(spot("[[observer]]\nframe = 0\nposition = [0, 0, 10]").unwrap(), [0.1, 0.05], 1e-3);
    assert_says(spot("spin = 3").unwrap_err(), &["scene.toml:2", "3-D scenes"]);
    folder.run("render a.wav --gain 2 --flip x --size 1000x1000 -o a.svg").succeeds();
    assert_says(folder.read("a.svg"), &["299.6", " 300.2"]);
}

#[test]
fn a_film_of_a_sound_file_carries_its_sound_and_not_its_brightness() {
    let folder = Folder::new();
    folder.synthesise(&format!("{CIRCLE}|1"), 48_000, 0.5, "a.wav");
    folder.run("render a.wav -o film.mov --size 64x64").succeeds();
    folder.tool("ffmpeg", "-v error -i film.mov -f f32le heard.raw");
    let heard = Vec::from_iter(
        std::fs::read(folder.path("heard.raw")).unwrap().as_chunks().0.iter().map(|bytes| f32::from_le_bytes(*bytes)),
    );
    assert_eq!(heard.len(), 48_000);
    heard.chunks(2).for_each(|pair| assert_near(pair[0].hypot(pair[1]).into(), 0.8, 0.01));
}

#[test]
fn a_cut_off_file_plays_what_it_has_and_a_bad_one_is_refused() {
    let folder = Folder::new();
    for name in ["a.wav", "a.flac", "a.mp3"] {
        folder.synthesise(CIRCLE, 48_000, 4.0, name);
        let bytes = std::fs::read(folder.path(name)).unwrap();
        folder.write(&format!("cut-{name}"), &bytes[..bytes.len() / 2 + 1]);
        assert_says(folder.run(&format!("check cut-{name}")).succeeds().err, &["warning", name, "cut off", "of 4.0"]);
        assert_near(folder.bare(&format!("cut-{name}")).frames.into(), 47.0, 5.0);
        assert_round(&folder.bare(&format!("cut-{name}")), 30, 0.06);
    }
    let good = std::fs::read(folder.path("a.wav")).unwrap();
    // Its channels, its rate, the sizes of a sample and the length of its format.
    for (at, bytes) in [
        (22, &[0, 0][..]),
        (22, &[255, 255]),
        (24, &[0; 4]),
        (24, &[255; 4]),
        (32, &[2, 0]),
        (34, &[0, 0]),
        (16, &[255; 4]),
        (0, b"JUNK"),
    ] {
        folder.write("bad.wav", [&good[..at], bytes, &good[at + bytes.len()..2000]].concat());
        folder.run("render bad.wav -o a.svg").fails(1, &["bad.wav"]);
    }
    folder.synthesise("if(gt(t,0.5),0/0,0)|0", 8000, 1.0, "-c:a pcm_f32le nan.wav");
    for command in ["check nan.wav", "render nan.wav -o %d.svg"] {
        folder.run(command).fails(1, &["nan.wav", "sample 4001", "0.500 s", "not a number"]);
    }
}

#[test]
fn a_lasers_sound_has_its_colours_in_either_polarity() {
    let folder = Folder::new();
    // The circle is red on its right, and green above and blue below on its left.
    let (right, above) = ("gt(cos(2*PI*240*t),0)", "gt(sin(2*PI*240*t),0)");
    let guns = [right.into(), format!("(1-{right})*{above}"), format!("(1-{right})*(1-{above})")];
    let channels = Vec::from_iter(CIRCLE.split('|').map(String::from).chain(guns).chain(["1".into()]));
    for (count, sign) in [(5, 1), (6, 1), (6, -1)] {
        let signal =
            Vec::from_iter(channels[..count].iter().map(|level| format!("{sign}*{}", level.replace(',', "\\,"))));
        let name = format!("{count}{sign}.wav");
        folder.synthesise(&signal.join("|"), 48_000, 0.2, &name);
        let (scene, mut seen) = (folder.bare(&name), [0; 3]);
        for piece in lines(&scene, 1).iter().filter(|piece| piece.points.len() > 9) {
            let at = scaled(piece.points[piece.points.len() / 2]);
            let gun = if at.x > 0.0 { 0 } else { 1 + usize::from(at.y < 0.0) };
            assert_eq!(piece.srgb, glam::Vec3::AXES[gun], "{name} at {at}");
            seen[gun] += 1;
        }
        assert!(!seen.contains(&0) && scene.tube.phosphor.name == "P22", "{name}: {seen:?}");
    }
}
