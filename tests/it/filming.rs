//! Films and sequences, read back by ffmpeg.

use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::time::{Duration, SystemTime};

use multiplane::unstable::formats::ffmpeg::{Codec, Video};
use multiplane::unstable::formats::{Movie, apng, exr, gif, png};

use crate::desktop::{Desktop, eventually};
use crate::ffmpeg::{decode, frames_of, probe};
use crate::support::{
    Folder, KEYS, PROGRAM, Ran, assert_near, assert_says, difference, names, page, read_png, with_film, with_keys,
};

type Pixels = Vec<[u8; 4]>;

fn paint([width, height]: [u32; 2], colour: impl Fn(u32, u32) -> [u32; 4]) -> Pixels {
    (0..width * height).map(|at| colour(at % width, at / width).map(|level| level as u8)).collect()
}

fn movie(size: [u32; 2], fps: f64, pictures: &[Pixels], has_alpha: bool) -> Movie {
    Movie { size, fps, frames: pictures.len() as u32, has_alpha }
}

fn through_gif(size: [u32; 2], pictures: &[Pixels], has_alpha: bool) -> Vec<Pixels> {
    let (folder, mut bytes) = (Folder::new(), Vec::new());
    gif::write(&mut bytes, &movie(size, 25.0, pictures, has_alpha), pictures.iter().cloned().map(Ok)).unwrap();
    frames_of(&folder.write("out.gif", bytes), size)
}

#[test]
fn a_gif_of_up_to_256_colours_is_exact_even_after_a_richer_frame() {
    let size = [33, 32];
    let rich = paint(size, |x, y| [7 * x, 8 * y, 99, 255]);
    let kept_row = paint(size, |x, y| if y == 9 { [7 * x, 72, 99, 255] } else { [1, 2, 3, 255] });
    let full = |shift| paint(size, move |x, y| [(x + 33 * y + if y == 5 { shift } else { 0 }) % 256, 7, 200, 255]);
    let pictures = [rich, kept_row.clone(), kept_row, full(0), full(1)];
    assert!(through_gif(size, &pictures, false)[1..] == pictures[1..]);
}

#[test]
fn a_rich_gif_keeps_flat_colours_and_mean_tones_and_does_not_crawl() {
    let size = [160, 96];
    let picture = |frame: u32| {
        paint(size, |x, y| match (x.wrapping_sub(20 * frame), y) {
            (0..30, 0..16) => [201, 57, 43, 255],
            (0..30, 16..32) => [8 * x % 256, 90 * frame, 7 * y, 255],
            _ => [x + 40, 2 * y, 250 - x - y / 2, 255],
        })
    };
    let pictures = [0, 1, 2].map(picture);
    let shown = through_gif(size, &pictures, false);
    for (frame, (shown, picture)) in shown.iter().zip(&pictures).enumerate() {
        assert!((0..16).all(|y| shown[160 * y + 20 * frame..][..30] == [[201, 57, 43, 255]; 30]));
        assert!(difference(shown.as_flattened(), picture.as_flattened()).1 < 4.0);
    }
    assert!(shown[0][160 * 32..] == shown[2][160 * 32..]);
    // From afar, dither is nearer the truth than any one entry is.
    let tone = |pixels: &Pixels, corner: usize| {
        (0..16).map(|at| f64::from(pixels[corner + at / 4 * 160 + at % 4][1]) / 16.0).sum::<f64>()
    };
    let corners = (10..22).flat_map(|y| (2..38).map(move |x| 4 * (160 * y + x)));
    let error: f64 = corners.map(|corner| (tone(&shown[0], corner) - tone(&pictures[0], corner)).abs()).sum();
    assert!(error / (12.0 * 36.0) < 1.0, "{error}");
}

#[test]
fn gif_delays_add_up_to_the_duration_and_none_is_too_short_to_play() {
    for (fps, frames, count, hundredths) in [
        (24.0, 48, 48, 200),
        (29.97, 300, 300, 1001),
        (49.0, 49, 49, 100),
        (120.0, 120, 50, 100),
        (1000.0, 1, 1, 2),
        (0.01, 2, 2, 20_000),
    ] {
        let (pictures, mut bytes) = (vec![vec![[0; 4]]; frames], Vec::new());
        gif::write(&mut bytes, &movie([1, 1], fps, &pictures, false), pictures.iter().cloned().map(Ok)).unwrap();
        let reader = ::gif::Decoder::new(&bytes[..]).unwrap();
        assert_eq!(reader.repeat(), ::gif::Repeat::Infinite);
        let delays: Vec<_> = reader.into_iter().map(|frame| frame.unwrap().delay).collect();
        assert_eq!((delays.len(), delays.iter().sum::<u16>()), (count, hundredths), "at {fps}");
        assert!(delays.iter().all(|&delay| delay >= 2));
    }
}

#[test]
fn apng_rates_are_exact() {
    for (fps, delay) in [
        (24.0, (1, 24)),
        (12.5, (2, 25)),
        (23.976, (1001, 24_000)),
        (0.01, (100, 1)),
        (7.3, (10, 73)),
        (1000.0, (1, 1000)),
    ] {
        let (pictures, mut bytes) = (vec![vec![[0; 4]]; 2], Vec::new());
        apng::write(&mut bytes, &movie([1, 1], fps, &pictures, false), pictures.iter().cloned().map(Ok)).unwrap();
        let reader = ::png::Decoder::new(std::io::Cursor::new(bytes)).read_info().unwrap();
        let (frame, film) = (reader.info().frame_control.unwrap(), reader.info().animation_control.unwrap());
        assert_eq!(((frame.delay_num, frame.delay_den), film.num_plays), (delay, 0));
    }
}

#[test]
fn alpha_survives_every_format_that_has_it() {
    let (folder, size) = (Folder::new(), [49, 17]);
    let pictures = [0, 1].map(|frame| paint(size, |x, _| [200, 90, 30, [0, 100, 255][(x as usize / 16 + frame) % 3]]));
    let (film, each) = (movie(size, 24.0, &pictures, true), || pictures.iter().cloned().map(Ok));
    let file = |name| std::fs::File::create(folder.path(name)).unwrap();
    apng::write(file("a.apng"), &film, each()).unwrap();
    assert!(frames_of(&folder.path("a.apng"), size) == pictures);
    png::write(file("a.png"), size, pictures[0].clone(), true, None).unwrap();
    assert!(frames_of(&folder.path("a.png"), size) == pictures[..1]);
    for (shown, picture) in through_gif(size, &pictures, true).concat().iter().zip(pictures.concat()) {
        assert!(if picture[3] == 255 { *shown == picture } else { shown[3] == 0 });
    }
    for (name, codec) in [("a.webm", Codec::Vp9), ("a.mov", Codec::ProRes)] {
        Video { path: &folder.path(name), codec, movie: film, sound: None }.write(each(), &false.into()).unwrap();
        let (worst, mean) =
            difference(frames_of(&folder.path(name), size).concat().as_flattened(), pictures.concat().as_flattened());
        assert!(worst <= 12 && mean < 1.5, "{name}: {worst}, {mean}");
    }
    let linear = folder.write("a.exr", exr::encode([1, 1], &[[4.0, 2.0, 1.0, 0.5]], true, None).unwrap());
    assert_eq!(
        decode(&linear, "-pix_fmt gbrapf32le -f rawvideo"),
        [2f32, 1.0, 4.0, 0.5].map(f32::to_le_bytes).concat()
    );
}

#[test]
fn video_is_bt709_at_any_size_and_rate() {
    let folder = Folder::new();
    for (name, codec, size, stored) in [
        ("h264.mp4", Codec::H264, [33, 17], [34, 18]),
        ("h264.mp4", Codec::H264, [1, 1], [2, 2]),
        ("vp9.webm", Codec::Vp9, [33, 17], [33, 17]),
        ("prores.mov", Codec::ProRes, [33, 17], [33, 17]),
        ("prores.mov", Codec::ProRes, [34, 17], [34, 17]),
    ] {
        let (path, pictures) = (&folder.path(name), vec![paint(size, |_, _| [255, 0, 0, 0]); 5]);
        let video = Video { path, codec, movie: movie(size, 29.97, &pictures, false), sound: None };
        video.write(pictures.into_iter().map(Ok), &false.into()).unwrap();
        let tags = ["color_space=bt709", "color_transfer=bt709", "color_primaries=bt709", "color_range=tv"];
        let shape = format!("width={}\nheight={}", stored[0], stored[1]);
        let stream = probe(path, "stream");
        assert_says(&stream, &tags);
        assert_says(
            &stream,
            &[&shape, "r_frame_rate=30000/1001", &format!("codec_name={}", name.split('.').next().unwrap())],
        );
        // BT.709's red. BT.601's is 81, 90, 240.
        let area = (stored[0] * stored[1]) as usize;
        let red = [63, 102, 240].map(|level| vec![level; area]).concat().repeat(5);
        assert!(difference(&decode(path, "-pix_fmt yuv444p -f rawvideo"), &red).0 <= 2, "{name}");
    }
}

#[test]
fn every_film_holds_the_frames_of_the_sequence_whatever_it_is_called() {
    let folder = with_film("");
    folder.run("render film.toml -o all/%d.png").succeeds();
    let sequence = frames_of(&folder.path("all/%d.png"), [64, 36]);
    for (name, range, frames, tolerance) in [
        ("a.apng", "", 0..12, 0.0),
        ("a.GIF", "--frames 3-8", 3..9, 0.5),
        ("-a:'b\".mp4", "", 0..12, 2.0),
        ("pipe:1.webm", "--frames 11", 11..12, 2.0),
        ("50%d/é.mov", "--frames 2-4", 2..5, 1.0),
    ] {
        assert_eq!(folder.run(&format!("render film.toml --output={name} {range}")).succeeds().err, "");
        let film = frames_of(&folder.path(name), [64, 36]).concat();
        let (_, mean) = difference(film.as_flattened(), sequence[frames].concat().as_flattened());
        assert!(mean <= tolerance, "{name}: {mean}");
    }
    let duration = probe(&folder.path("-a:'b\".mp4"), "format=duration");
    assert_near(duration.trim().trim_start_matches("duration=").parse().unwrap(), 0.5, 1e-3);
    folder.run("render film.toml -o alpha.png --alpha").succeeds();
    assert_says(probe(&folder.path("alpha.png"), "stream=pix_fmt"), &["rgba"]);
}

#[test]
fn flags_that_a_format_cannot_honour_are_wrong_usage() {
    let folder = with_film("");
    for (arguments, cause) in [
        ("a.mp4 --alpha", "--alpha needs"),
        ("a.svg --alpha", "--alpha needs"),
        ("a.gif --resume", "sequence"),
        ("a.png --resume", "sequence"),
        ("%04d.gif", "whole film"),
        ("a.gif --frames 3-12", "no frame 12"),
    ] {
        folder.run(&format!("render film.toml -o {arguments}")).fails(2, &[cause]);
    }
    std::os::unix::fs::symlink("film.toml", folder.path("link.mp4")).unwrap();
    folder.run("render film.toml -o link.mp4").fails(1, &["also an input"]);
}

#[track_caller]
fn assert_same_sequence(folder: &Folder, a: &str, b: &str) {
    assert_eq!(names(&folder.path(a)), names(&folder.path(b)));
    for name in names(&folder.path(a)) {
        let [a, b] = [a, b].map(|side| read_png(&folder.path(side).join(&name)).1);
        assert!(difference(a.as_flattened(), b.as_flattened()).0 <= 1, "{name}");
    }
}

fn backdate(path: &Path) {
    std::fs::File::open(path).unwrap().set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(1977)).unwrap();
}

fn cut_off(path: &Path) {
    let bytes = std::fs::read(path).unwrap();
    std::fs::write(path, &bytes[..bytes.len() - 20]).unwrap();
}

#[test]
fn resume_draws_what_is_missing_cut_off_or_left_from_an_older_film() {
    let folder = with_film("");
    assert_says(folder.run("render film.toml -o whole/%d.png --resume").succeeds().out, &["wrote 12 frames"]);
    folder.run("render film.toml -o out/%d.png --phosphor p1").succeeds();
    (0..12).for_each(|frame| backdate(&folder.path(&format!("out/{frame}.png"))));
    folder.run("render film.toml -o out/%d.png --frames 0-6").succeeds();
    std::fs::remove_file(folder.path("out/2.png")).unwrap();
    cut_off(&folder.path("out/4.png"));
    // Its own range holds nothing but the older film.
    assert_says(folder.run("render film.toml -o out/%d.png --resume --frames 10-11").succeeds().out, &["wrote 2 "]);
    assert_says(folder.run("render ./film.toml -o out/%d.png --resume").succeeds().out, &["wrote 5 ", "kept 7"]);
    assert_same_sequence(&folder, "whole", "out");
    assert_says(folder.run("render film.toml -o out/%d.png --resume").succeeds().out, &["wrote 0 ", "kept 12"]);
}

#[test]
fn resume_refuses_any_change_and_says_which() {
    let folder = with_film("");
    folder.run("render film.toml -o scene/%d.png --frames 0").succeeds();
    let refuses = |arguments: &str, cause| {
        folder.run(&format!("render {arguments} --resume")).fails(1, &["cannot resume", "0.png", cause])
    };
    for flag in ["--size 64x38", "--fps 12", "--phosphor p1", "--budget 50", "--alpha"] {
        refuses(&format!("film.toml -o scene/%d.png --frames 3-4 {flag}"), flag.split(' ').next().unwrap());
    }
    folder.run("render keys -o bare/%d.png --size 64x36 --frames 0").succeeds();
    folder.run("render keys/1.svg keys/2.svg -o bare/%d.png --size 64x36 --frames 0 --every 24 --resume").succeeds();
    for (inputs, cause) in
        [("keys --every 5", "--every"), ("keys --as layers", "--as"), ("keys/2.svg keys/1.svg", "order")]
    {
        refuses(&format!("{inputs} -o bare/%d.png --size 64x36"), cause);
    }
    folder.write("keys/2.svg", page(r#"<circle cx="75" cy="50" r="21"/>"#));
    refuses("film.toml -o scene/%d.png", "the art");
    folder.write("film.toml", folder.read("film.toml").replace("11", "10"));
    refuses("film.toml -o scene/%d.png", "the scene");
    folder.write("scene/0.png", png::encode([1, 1], &[[0; 4]]).unwrap());
    refuses("film.toml -o scene/%d.png", "does not say");
    assert_eq!(names(&folder.path("scene")), ["0.png"]);
}

#[test]
fn exr_and_svg_sequences_resume_too() {
    let folder = with_film("");
    for end in ["exr", "svg"] {
        let render = |flags| folder.run(&format!("render film.toml -o out/%d.{end} {flags}"));
        render("--frames 0-5").succeeds();
        cut_off(&folder.path(&format!("out/3.{end}")));
        render("--resume --fps 25").fails(1, &["cannot resume"]);
        assert_says(render("--resume").succeeds().out, &["wrote 7 ", "kept 5"]);
    }
    assert_eq!(names(&folder.path("out")).len(), 24);
}

fn path_with(first: &Path) -> String {
    format!("{}:{}", first.display(), std::env::var("PATH").unwrap())
}

#[test]
fn the_manuals_parallel_recipe_gives_the_whole_film() {
    let folder = with_keys();
    folder.write("film.toml", format!("size = [48, 27]\n{}", KEYS.replace("11", "99")));
    let mut blocks = include_str!("../../docs/filming.md").split("```");
    let recipe = blocks.find_map(|block| block.strip_prefix("sh").filter(|block| block.contains("parallel"))).unwrap();
    let mut shell = folder.command("sh");
    shell.args(["-c", recipe]).env("PATH", path_with(Path::new(PROGRAM).parent().unwrap()));
    let ran = Ran::from(shell.env("HOME", folder.path("")).output().unwrap()).succeeds();
    assert_eq!(ran.out.matches("wrote").count(), 3, "{ran:?}");
    folder.run("render film.toml -o whole/%04d.png").succeeds();
    assert_same_sequence(&folder, "whole", "frames");
}

#[track_caller]
fn assert_unharmed(folder: &Folder, name: &str) {
    assert_eq!(names(&folder.path("out")), [name]);
    assert_eq!(folder.read(&format!("out/{name}")), "earlier");
    std::fs::remove_dir_all(folder.path("out")).unwrap();
}

#[test]
fn a_missing_or_failing_ffmpeg_and_bad_art_leave_the_earlier_film() {
    let folder = with_film("");
    let lists = "case $* in *-encoders*) echo ' V..... libx264 H.264'; exit;; esac";
    for (script, cause) in [
        (None, "needs ffmpeg"),
        (Some("echo ' V..... libx264rgb H.264'".into()), "no libx264 encoder"),
        (
            Some(format!("{lists}; i=0; while [ $((i += 1)) -lt 9000 ]; do echo complaint $i >&2; done; exit 1")),
            "complaint 8999",
        ),
        (Some(lists.into()), "ended early"),
    ] {
        if let Some(script) = script {
            let program = folder.write("bin/ffmpeg", format!("#!/bin/sh\n{script}"));
            std::fs::set_permissions(program, PermissionsExt::from_mode(0o755)).unwrap();
        }
        folder.write("out/a.mp4", "earlier");
        let mut render = folder.command(PROGRAM);
        render.args(["render", "film.toml", "-o", "out/a.mp4"]).env("PATH", folder.path("bin"));
        Ran::from(render.output().unwrap()).fails(1, &["a.mp4", cause]);
        assert_unharmed(&folder, "a.mp4");
    }
    folder.write("keys/3.svg", page("<circle r='9'/>"));
    folder.write("keys/4.svg", "<svg><g>");
    for name in ["a.mp4", "a.gif", "a.apng"] {
        folder.write(&format!("out/{name}"), "earlier");
        folder.run(&format!("render keys --every 4 --size 32x32 -o out/{name}")).fails(1, &["4.svg"]);
        assert_unharmed(&folder, name);
    }
}

#[test]
fn a_full_disk_leaves_the_earlier_film() {
    let folder = with_film("");
    std::fs::create_dir(folder.path("out")).unwrap();
    let can_mount = folder.command("unshare").args("-rm mount -t tmpfs none out".split(' ')).output();
    let can_mount = can_mount.is_ok_and(|output| output.status.success());
    for name in ["a.mp4", "a.webm", "a.gif", "a.apng", "%d.png"] {
        let earlier = &name.replace("%d", "0");
        let render = format!("{PROGRAM} render film.toml --size 320x180 -o out/{name}");
        if can_mount {
            // A disk of two pages, which only this shell sees.
            let script = format!(
                "mount -t tmpfs -o size=8k none out; echo earlier > out/{earlier}; {render}; echo $? $(ls -A out) $(cat out/*)"
            );
            let ran = Ran::from(folder.command("unshare").args(["-rm", "sh", "-c", &script]).output().unwrap());
            assert_eq!(ran.out, format!("1 {earlier} earlier\n"), "{ran:?}");
            assert_says(ran.err, &["no space left"]);
        } else {
            std::os::unix::fs::symlink("/dev/full", folder.path("out").join(earlier)).unwrap();
            Ran::from(folder.command("sh").args(["-c", &render]).output().unwrap()).fails(1, &["no space left"]);
        }
    }
    std::os::unix::fs::symlink("/dev/full", folder.path("full.mov")).unwrap();
    folder.run("render film.toml -o full.mov").fails(1, &["full.mov", "no space left"]);
}

#[test]
fn a_signal_leaves_the_earlier_film_or_whole_frames() {
    let folder = with_film("frames = 50000");
    // A minus sends it to the whole group, as Ctrl-C does.
    for (name, signal) in
        [("a.mp4", "INT -"), ("a.mov", "TERM "), ("a.gif", "INT -"), ("a.webm", "KILL -"), ("%d.png", "INT -")]
    {
        folder.write(&format!("out/{name}"), "earlier");
        let mut render = folder.command(PROGRAM);
        let mut program =
            Desktop::spawn(render.args(["render", "film.toml", "-o", &format!("out/{name}")]).process_group(0));
        eventually("it had written something", || {
            let open = Path::new(&format!("/proc/{}/fd", program.id())).read_dir().unwrap().flatten();
            let is_output =
                |link: &std::fs::DirEntry| link.path().read_link().is_ok_and(|to| to.starts_with(folder.path("out")));
            let mut sizes =
                open.filter(is_output).filter_map(|link| link.path().metadata().ok().filter(|file| file.is_file()));
            (sizes.any(|file| file.len() > 0 || name == "a.gif") || folder.path("out/5.png").exists()).then_some(())
        });
        folder.command("sh").args(["-c", &format!("kill -{signal}{}", program.id())]).status().unwrap();
        match program.wait() {
            ran if signal == "KILL -" => assert_eq!(ran.status, None),
            ran => ran.fails(1, &[name, "interrupted"]),
        }
        if name != "%d.png" {
            assert_unharmed(&folder, name);
        }
    }
    std::fs::remove_file(folder.path("out/%d.png")).unwrap();
    assert!(names(&folder.path("out")).iter().all(|name| read_png(&folder.path("out").join(name)).0 == 64));
    assert_says(folder.run("render film.toml -o out/%d.png --resume --frames 0-5").succeeds().out, &["kept"]);
}
