//! What a scene file means, and what it may not say.

use glam::DVec2;
use multiplane::unstable::disk::Inputs;
use multiplane::unstable::scene::{Arrange, Scene};

use crate::support::{Folder, assert_at, assert_near, assert_says, demo, lines, page, quiet_reader};

/// The focal length of a 1000-pixel frame at the default field of view.
const FOCAL: f64 = 1_373.738_709_727_311;
const KEY: &str = "[[plane.key]]\nframe = 0\nart = 'line.svg'\n";

/// A scene of 2000×1000, in a folder whose `line.svg` runs from the page's centre up and to the right.
fn scene(text: &str) -> (Folder, Scene) {
    let folder = Folder::new();
    folder.write("line.svg", page(r#"<path d="M50 50L70 40"/>"#));
    folder.write("ring.svg", page(r#"<circle cx="50" cy="50" r="1"/>"#));
    folder.write("wide.svg", r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="100 0 400 100"><path stroke="red" d="M300 50L320 40"/></svg>"#);
    let scene = folder.scene(&format!("size = [2000, 1000]\n{text}")).unwrap();
    (folder, scene)
}

#[track_caller]
fn assert_line(text: &str, frame: u32, from: (f64, f64), to: (f64, f64)) {
    let (_folder, scene) = scene(text);
    let line = lines(&scene, frame).pop().unwrap();
    assert_at(line.points[0], from, 0.01);
    assert_at(line.points[1], to, 0.01);
}

#[test]
fn a_page_fits_the_default_view_at_any_depth() {
    for depth in [0.01, 3.0, 10.0, 5000.0] {
        assert_line(&format!("[[plane]]\ndepth = {depth}\n{KEY}"), 0, (1000.0, 500.0), (1200.0, 400.0));
    }
    assert_line(&format!("[[plane]]\n{}", KEY.replace("line", "wide")), 0, (1000.0, 500.0), (1100.0, 450.0));
    assert_line(
        &format!("[[plane]]\n{KEY}[[plane.key]]\nframe = 1\nart = 'wide.svg'"),
        1,
        (1000.0, 500.0),
        (1200.0, 400.0),
    );
}

#[test]
fn fit_width_and_anchor_override_the_size_and_place() {
    assert_line(&format!("[[plane]]\nfit = 'cover'\n{KEY}"), 0, (1000.0, 500.0), (1400.0, 300.0));
    assert_line(&format!("[[plane]]\nanchor = 'left'\n{KEY}"), 0, (500.0, 500.0), (700.0, 400.0));
    assert_line(
        &format!("[[plane]]\nwidth = 5\n{KEY}"),
        0,
        (1000.0, 500.0),
        (1000.0 + FOCAL / 10.0, 500.0 - FOCAL / 20.0),
    );
}

#[test]
fn parallax_and_field_of_view_follow_the_pinhole_formula() {
    for depth in [4.0, 10.0, 50.0] {
        let (shift, zoom) = (FOCAL / (depth + 2.0), depth / (depth + 2.0));
        let (x, y) = (1000.0 - 0.5 * shift, 500.0 + 0.25 * shift);
        assert_line(
            &format!("[[observer]]\nframe = 0\nposition = [0.5, 0.25, 2]\n[[plane]]\ndepth = {depth}\n{KEY}"),
            0,
            (x, y),
            (x + 200.0 * zoom, y - 100.0 * zoom),
        );
    }
    let zoom = 500.0 / FOCAL;
    assert_line(
        &format!("[[observer]]\nframe = 0\nfov = 90\n[[plane]]\n{KEY}"),
        0,
        (1000.0, 500.0),
        (1000.0 + 200.0 * zoom, 500.0 - 100.0 * zoom),
    );
    assert_line(
        &format!("[[observer]]\nframe = 0\nrotation = [0, 0, 90]\n[[plane]]\n{KEY}"),
        0,
        (1000.0, 500.0),
        (1100.0, 700.0),
    );
    let (_folder, turned) = scene(&format!("[[observer]]\nframe = 0\nrotation = [10, 0, 0]\n[[plane]]\n{KEY}"));
    assert_at(lines(&turned, 0)[0].points[0], (1000.0 + FOCAL * 10.0_f64.to_radians().tan(), 500.0), 0.01);
}

#[test]
fn a_plane_is_scaled_then_turned_about_its_pivot_then_moved() {
    let moved = |plane: &str, keys: &str| format!("[[plane]]\n{plane}\n{KEY}[[plane.move]]\nframe = 0\n{keys}");
    let x = 1000.0 + FOCAL / 10.0;
    assert_line(
        &moved("", "scale = [2, 1]\nrotation = [0, 0, 90]\nposition = [1, 0, 0]"),
        0,
        (x, 500.0),
        (x - 100.0, 100.0),
    );
    assert_line(&moved("pivot = [70, 40]", "scale = 0.5"), 0, (1100.0, 450.0), (1200.0, 400.0));
    let child = format!(
        "{}\n[[plane]]\nparent = 'body'\n{KEY}[[plane.move]]\nframe = 0\nposition = [1, 0, 0]",
        moved("name = 'body'", "rotation = [0, 0, 180]")
    );
    assert_line(&child, 0, (2000.0 - x, 500.0), (1800.0 - x, 600.0));
}

#[test]
fn each_field_is_its_own_track() {
    let (_folder, scene) = scene(
        "observer = [{ frame = 0, position = [0, 0, 0], ease = 'linear' }, { frame = 1, fov = 60 }, { frame = 9.5, position = [19, 0, 0] }]",
    );
    assert_eq!((scene.observer.at(0.0).fov_degrees, scene.frames), (60.0, 11));
    assert_near(scene.observer.at(2.0).position.x, 4.0, 1e-9);
}

#[test]
fn a_plane_shows_from_its_in_frame_through_its_out_frame() {
    let (_folder, scene) = scene(&format!("frames = 6\n[[plane]]\nin = 2\nout = 3\n{KEY}"));
    assert_eq!([1, 2, 3, 4].map(|frame| lines(&scene, frame).len()), [0, 1, 1, 0]);
}

#[test]
fn curves_stay_within_a_quarter_pixel_as_the_observer_nears() {
    for z in [0.0, -5.0, -9.7] {
        let (_folder, scene) = scene(&format!(
            "[[observer]]\nframe = 0\nposition = [0, 0, {z}]\n[[plane]]\n{}",
            KEY.replace("line", "ring")
        ));
        let (ring, radius) = (lines(&scene, 0).remove(0).points, 100.0 / (10.0 + z));
        let sags = ring.windows(2).map(|ends| radius - ends[0].midpoint(ends[1]).distance(DVec2::new(1000.0, 500.0)));
        assert_near(sags.fold(0.0, f64::max), 0.13, 0.12);
    }
}

#[test]
fn drawings_need_no_scene() {
    let folder = Folder::new();
    for (name, x) in
        [("walk 10.SVG", 30), ("walk 2.svg", 20), ("walk 1.svg", 10), ("._walk 1.svg", 0), ("notes.txt", 0)]
    {
        folder.write(&format!("clé/{name}"), page(&format!(r#"<path d="M{x} 0V50"/>"#)));
    }
    let inputs = Inputs { every: Some(5.0), ..Inputs::new([folder.path("clé")]) };
    let keys = inputs.open(&quiet_reader()).unwrap();
    assert_eq!(keys.frames, 11);
    [0, 5, 10]
        .into_iter()
        .zip([528.0, 636.0, 744.0])
        .for_each(|(frame, x)| assert_near(lines(&keys, frame)[0].points[0].x, x, 0.01));
    assert_eq!(Inputs { arrange: Some(Arrange::Layers), ..inputs }.open(&quiet_reader()).unwrap().planes.len(), 3);
}

#[test]
fn a_layered_drawing_becomes_planes_that_look_flat_until_the_observer_moves() {
    let folder = Folder::new();
    let layer = |name| format!(r#"<g inkscape:groupmode="layer" inkscape:label="{name}"><path d="M10 10H90"/></g>"#);
    let scene = Inputs::new([folder.write("art.svg", page(&["sky", "hill", "tree"].map(layer).concat()))])
        .open(&quiet_reader())
        .unwrap();
    assert_eq!(scene.planes.iter().map(|plane| plane.name.as_str()).collect::<Vec<_>>(), ["sky", "hill", "tree"]);
    assert!(scene.planes.is_sorted_by(|back, front| back.depth > front.depth));
    let pieces = lines(&scene, 0);
    assert_eq!(pieces.len(), 3);
    pieces.iter().for_each(|line| assert_at(line.points[0], (528.0, 108.0), 0.01));
}

#[test]
fn every_fixed_key_is_accepted_in_any_encoding() {
    let text = "version = 1\nsize = [1920, 1080]\nfps = 23.976\nframes = 97\n[scope]\nphosphor = 'ambré'\nglow = 1.0\n\
        [phosphors.'ambré']\ncolor = '#ff8000'\ndecay = 0.1\n\
        [[observer]]\nframe = 0\nposition = [0, 0, 0]\nrotation = [0, 0, 0]\nfov = 40\n[[palette]]\nframe = 0\ncolours = { coat = '#c0392b' }\n\
        [[plane]]\nname = 'walker'\ndepth = 10\ninbetween = 'auto'\n\
        [[plane.key]]\nframe = 0\nart = 'art\\é a.svg'\nease = 'linear'\nseeds = [{ at = [36, 20], colour = 'coat' }]\n\
        [[plane.move]]\nframe = 0\nposition = [0, 0, 0]\nrotation = [0, 0, 0]\nscale = 1\n";
    let folder = Folder::new();
    folder.write("art/é a.svg", page(""));
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    for bytes in
        [text.into(), windows.clone().into_bytes(), windows.encode_utf16().flat_map(u16::to_le_bytes).collect()]
    {
        let scene = Inputs::new([folder.write("SCENE.TOML", bytes)]).open(&quiet_reader()).unwrap();
        assert_eq!((scene.frames, scene.fps, scene.tube.phosphor.law.seconds_to_tenth), (97, 23.976, 0.1));
        assert_near(scene.tube.phosphor.afterglow.y, 0.2159, 1e-4);
    }
}

#[test]
fn a_bad_scene_gets_the_file_the_line_and_the_cause() {
    let folder = Folder::new();
    folder.write("line.svg", page(""));
    let plane = format!("[[plane]]\n{KEY}");
    for (text, line, cause) in [
        ("fps = 24\n[scope]\nphosphr = 'P1'".into(), 3, "unknown key \"phosphr\"; did you mean \"phosphor\"?"),
        ("fps = 24\nversion = 2\nnew_key = 1".into(), 2, "version 2"),
        ("\nsize = [0, 1080]".into(), 2, "size must be"),
        ("size = [1920, 1080, 3]".into(), 1, "two numbers"),
        ("fps = 0".into(), 1, "fps must be"),
        ("fps = 24\nframes = = 3".into(), 2, ""),
        ("[scope]\nphosphor = 'P8'".into(), 2, "P1, P4, P7"),
        ("[scope]\npersistence = 99".into(), 2, "with P7, persistence must be from 0 to 5.3"),
        ("[observer]\nframe = 0".into(), 1, "double brackets"),
        ("[[observer]]\nframe = 0\nposition = [0, nan, 0]".into(), 3, "NaN"),
        ("[[observer]]\nframe = 0\nfov = inf".into(), 3, "limit"),
        ("[[observer]]\nframe = 0\nfov = 180".into(), 3, "fov must be"),
        ("\n[[observer]]\nfov = 30".into(), 2, "needs \"frame\""),
        ("[[observer]]\nframe = 0\nturns = 1".into(), 3, "need a rotation"),
        ("[[plane]]\ndepth = 0".into(), 2, "depth must be above zero"),
        ("[[plane]]\nname = 'a'".into(), 1, "no drawing"),
        (plane.replace("line", "lime"), 4, "did you mean \"line.svg\"?"),
        (format!("{plane}ease = 'smoth'"), 5, "did you mean \"smooth\"?"),
        (format!("{plane}{}", KEY.replace('0', "-1")), 6, "out of order"),
        (format!("{plane}{KEY}"), 6, "two keys"),
        (format!("[[plane]]\nname = 'a'\nparent = 'a'\n{KEY}"), 3, "own ancestor"),
        (
            format!(
                "palette = [{{ frame = 0, colours = {{ coat = '#123456' }} }}]\n{plane}seeds = [{{ at = [1, 1], colour = 'caot' }}]"
            ),
            6,
            "did you mean \"coat\"?",
        ),
    ] {
        assert_says(folder.scene(&text).unwrap_err(), &[&format!("scene.toml:{line}: "), cause]);
    }
    assert_says(folder.scene("# nothing\n").unwrap_err(), &["scene.toml", "empty"]);
    assert_says(folder.scene(&format!("a = {}", "[".repeat(100_000))).unwrap_err(), &["scene.toml"]);
}

#[test]
fn the_demo_has_depth_a_moving_character_and_a_moving_observer() {
    let demo = demo();
    assert!(demo.art.iter().all(|art| !quiet_reader().drawing(art).unwrap().strokes.is_empty()));
    assert!(demo.planes.len() >= 5 && demo.planes.iter().any(|plane| plane.keys.len() > 2));
    assert_ne!(demo.observer.at(0.0), demo.observer.at(f64::from(demo.frames) / 4.0));
}

#[test]
fn a_beam_takes_its_colour_from_the_palette() {
    let (_folder, scene) =
        scene(&format!("[[plane]]\nbeam = 'sun'\n{KEY}[[palette]]\nframe = 0\ncolours = {{ sun = '#ff8000' }}"));
    let pieces = lines(&scene, 0);
    assert!(
        !pieces.is_empty() && pieces.iter().all(|piece| piece.srgb.distance(glam::Vec3::new(1.0, 0.5, 0.0)) < 0.01),
        "{pieces:?}"
    );
}
