//! Text as people really save it, and input past the limits.

use std::path::Path;

use multiplane::unstable::limits;

use crate::support::{CHECKOUT, Folder, PROGRAM, Ran, assert_says, files_under, length, lines, page};

/// What a file draws, and what is said of it.
#[track_caller]
fn drawn(folder: &Folder, name: &str, contents: impl AsRef<[u8]>) -> (String, String) {
    folder.write(name, contents);
    let ran = folder.run(&format!("render {name} -o out.svg --size 200x200")).succeeds();
    (folder.read("out.svg"), ran.err)
}

#[test]
fn an_svg_s_spacing_case_and_comments_change_nothing() {
    let folder = Folder::new();
    let svg = |rect: &str, hidden: &str, after: &[u8]| {
        [page(&format!("<rect {rect} height='9'/><circle r='30' {hidden}/>")).as_bytes(), after].concat()
    };
    let plain = drawn(&folder, "a.svg", svg("x='10' width='30' opacity='0.5'", "display='none'", b""));
    assert_eq!((plain.0.matches("<polyline").count(), &*plain.1), (1, ""));
    for (rect, hidden, after) in [
        ("x='10 ' width=' 30PX ' opacity='0.5 '", "style='DISPLAY: None'", &b"\0"[..]),
        ("x='10' width='30' style='opacity:\u{a0}0.5'", "visibility=' Hidden '", b"\x1a"),
        ("x='10' width='30' opacity='0.5'", "display='none'", b"<!-- caf\xe9 -->"),
        ("x='10' width='30' opacity='.5' id='&copy;&nbsp;'", "style='display:\u{a0}none'", b"\r\n"),
    ] {
        assert_eq!(drawn(&folder, "a.svg", svg(rect, hidden, after)), plain, "{rect}");
    }
    for (odd, warning) in
        [("opacity='0,5'", "opacity: 0,5"), ("X='3'", "did you mean \"x\""), ("clip-path='url(#gone)'", "\"gone\"")]
    {
        assert_says(drawn(&folder, "a.svg", svg(&format!("width='3' {odd}"), "", b"")).1, &["a.svg:1", warning]);
    }
}

#[test]
fn models_are_read_in_any_case_with_comments_and_odd_links() {
    let folder = Folder::new();
    folder.write("sub/red.mtl", "NEWMTL a # the only one\nKd 255 0 0\n");
    let plain = drawn(&folder, "a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    for library in ["SUB\\RED.MTL # colours", "//sub/red.mtl"] {
        let odd =
            format!("MTLLIB {library}\no C:\\a\\\nV 0 0 0\n\u{feff}v 1 0 0\nv 0 1 0\nvt nan nan\nUSEMTL a\nF 1 2 3\n");
        assert_eq!(drawn(&folder, "a.obj", odd), plain);
    }
    let bvh = include_str!("../promises/1/art/steps.bvh");
    let odd =
        format!("# by hand\n{}", bvh.replace("Frames: 9", "Frames: 9.0 // all").replace("MOTION", "MOTION # now"));
    assert_eq!(drawn(&folder, "a.bvh", odd), drawn(&folder, "a.bvh", bvh));
    folder.write("a.bvh", bvh.replace("0.125", "0,125"));
    folder.run("check a.bvh").fails(1, &["a.bvh:", "not a comma"]);
    let gltf = include_str!("../promises/1/art/triangle.gltf");
    assert_eq!(
        drawn(&folder, "a.gltf", gltf.replace("\"mesh\":0", "\"mesh\":0,\"extras\":\"note\"")),
        drawn(&folder, "a.gltf", gltf)
    );
}

#[test]
fn a_scene_s_slips_are_named() {
    let folder = Folder::new();
    for (line, words) in [
        ("sound = \"art\\walk.wav\"", "write / for \\"),
        ("sound = \"art\\new.wav\"", "write / for \\"),
        ("sound = “a.wav”", "curly quotes"),
        ("fps =\u{a0}10", "does not break"),
        ("gravity = −1", "long dash"),
        ("size = [640 360]", "commas"),
        ("fps = 10 // slow", "starts with #"),
        ("background = #ffeedd", "needs quotes"),
        ("fps = .5", "0.5"),
        ("fps = 0,5", "0.5"),
    ] {
        assert_says(folder.scene(&format!("version = 1\n{line}")).unwrap_err(), &["scene.toml:2", words]);
    }
    folder.write("old.toml", b"fps = 12 # caf\xe9\r\nlook = 'Color'");
    assert_says(folder.run("check old.toml").succeeds().out, &["12 fps"]);
    folder.write("old.toml", b"sound = 'caf\xe9.wav'");
    folder.run("check old.toml").fails(1, &["old.toml:1", "UTF-8"]);
    folder.write("a.svg", page("<circle r='9'/>"));
    folder.run("render a.svg -o my%20dog.svg").succeeds();
    assert!(folder.path("my%20dog.svg").exists());
}

#[test]
fn what_is_past_a_limit_is_refused_within_4_gib() {
    let folder = Folder::new();
    folder.write("big.svg", page(&format!("<path d='M1 1{}'/>", "l9 9-9-9".repeat(50_000))));
    let dashed = "<path d='M0 0H99' stroke-dasharray='0.00005'/>".repeat(40);
    for (name, contents, words) in [
        ("planes.toml", "[[plane]]\n".repeat(3_000_000), "more planes"),
        ("inline.toml", format!("plane = [{}]", "{},".repeat(limits::PLANES + 1)), "more planes"),
        ("marks.toml", format!("size = [{}]", "1,".repeat(limits::SCENE_MARKS)), "commas"),
        ("frame.toml", "[[plane]]\nkey = [{ frame = 0, art = 'big.svg' }]\n".repeat(4000), "--budget"),
        ("dashes.svg", page(&dashed), "dashes"),
        ("face.obj", format!("v 0 0 0\nf {}", "1 ".repeat(limits::MODEL_TRIANGLES + 3)), "triangles"),
    ] {
        folder.write(name, contents);
        let script = format!("ulimit -v 4194304; exec {PROGRAM} render {name} -o out.svg");
        Ran::from(folder.command("bash").args(["-c", &script]).output().unwrap()).fails(1, &[name, "limit", words]);
    }
}

#[test]
fn a_drawing_can_hide_its_own_lines_and_a_plane_keep_to_one_look() {
    let folder = Folder::new();
    folder.write(
        "a.svg",
        page("<path d='M0 50H100'/><rect x='40' y='30' width='20' height='40' fill='red'/><path d='M0 60H100'/>"),
    );
    let scene =
        |settings: &str| format!("size = [100, 100]\n[[plane]]\nkey = [{{ frame = 0, art = 'a.svg' }}]\n{settings}");
    let lengths = |settings: &str| {
        let pieces = lines(&folder.scene(&scene(settings)).unwrap(), 0);
        Vec::from_iter(pieces.chunks(1).map(|piece| length(piece).round()))
    };
    assert_eq!(lengths("look = 'scope'"), [100.0, 120.0, 100.0]);
    assert_eq!(lengths("hides = 'all'"), [40.0, 40.0, 120.0, 100.0]);
    assert_eq!(lengths("look = 'colour'"), [0.0; 0]);
    let lit = folder.scene(&scene("beam = 'sun'\n[[palette]]\nframe = 0\ncolours = { sun = '#ff8000' }")).unwrap();
    assert!(lines(&lit, 0).iter().all(|piece| piece.srgb.distance(glam::Vec3::new(1.0, 0.5, 0.0)) < 0.01));
    let painted = |settings: &str| folder.still(&scene(settings)).at(50, 40);
    assert_eq!(
        ["hides = 'all'", "look = 'colour'", "look = 'scope'"].map(painted),
        [[255, 0, 0], [255, 0, 0], [255; 3]]
    );
}

/// A short, seeded share of what `scripts/fuzz` does.
#[test]
fn damaged_files_are_read_or_refused_by_name() {
    let (folder, kept, mut random) =
        (Folder::new(), Path::new(CHECKOUT).join("tests/promises/1"), fastrand::Rng::with_seed(1977));
    for path in files_under(&kept.join("art")) {
        folder.write(&format!("art/{}", path.file_name().unwrap().display()), std::fs::read(path).unwrap());
    }
    for name in ["stand.toml", "figure.toml", "art/ring.ild", "art/steps.bvh", "art/hills.iff", "art/dusk.gpl"] {
        let (whole, mut refusals) = (std::fs::read(kept.join(name)).unwrap(), 0);
        for _ in 0..100 {
            let (mut bytes, at) = (whole.clone(), random.usize(..whole.len()));
            match random.u8(..3) {
                0 => bytes.truncate(at),
                1 => bytes[at] = random.u8(..),
                _ => bytes[at] = whole[random.usize(..whole.len())],
            }
            let path = folder.write(&name.replace("art/", ""), bytes);
            if let Err(fault) = crate::read::whole(&path) {
                assert!(matches!(&fault, multiplane::Error::Input(report) if report.file == path), "{fault}");
                refusals += 1;
            }
        }
        assert!((1..100).contains(&refusals), "{name}: {refusals}");
    }
}
