//! `multiplane render` to films and sequences: what they hold, resuming, and what a failure leaves.

use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::time::{Duration, SystemTime};

use multiplane::unstable::formats::png;

use crate::desktop::{Desktop, eventually};
use crate::ffmpeg::{frames_of, probe};
use crate::support::{
    Folder, KEYS, PROGRAM, Ran, assert_near, assert_says, difference, names, page, read_png, with_film, with_keys,
};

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
