//! Text as people really save it.

use crate::support::{Folder, assert_says, page};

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
        ("x='10 ' width=' 30PX ' opacity='0.5 '", "style='DISPLAY: None'", &b" "[..]),
        ("x='10' width='30' style='opacity:\u{a0}0.5'", "visibility=' Hidden '", b""),
        ("x='10' width='30' opacity='0.5'", "display='none'", b"<!-- caf\xe9 -->"),
        ("x='10' width='30' opacity='.5'", "style='display:\u{a0}none'", b"\r\n"),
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
}
