//! Keys and footage in several files: their units, their peg holes, their order and their holds.

use glam::DVec2;
use multiplane::unstable::formats::png;

use crate::support::{Folder, assert_at, assert_near, assert_says, page, read_png, read_polylines};

/// The corners of the box round the lines of each of two frames, in a picture of 400×400.
fn boxes(folder: &Folder, inputs: &str) -> [[DVec2; 2]; 2] {
    folder.run(&format!("render {inputs} --size 400x400 --frames 0-1 -o out/%d.svg")).succeeds();
    [0, 1].map(|frame| {
        let points = read_polylines(&folder.path(&format!("out/{frame}.svg"))).concat();
        [DVec2::min, DVec2::max].map(|pick| points.iter().copied().reduce(pick).unwrap())
    })
}

#[track_caller]
fn assert_same_place(folder: &Folder, first: &str, second: &str, medium: &str) {
    let keys = format!("key = [{{ frame = 0, art = '{first}' }}, {{ frame = 1, art = '{second}' }}]");
    folder.write("keys.toml", format!("size = [400, 400]\n[[plane]]\nmedium = '{medium}'\n{keys}"));
    for inputs in [format!("{first} {second} --every 1 --as {medium}"), "keys.toml".into()] {
        let [a, b] = boxes(folder, &inputs);
        (0..2).for_each(|corner| assert_at(b[corner], a[corner], 1.5));
    }
}

fn ring(root: &str, [across, down, radius]: [f64; 3]) -> String {
    format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" {root}><circle cx="{across}" cy="{down}" r="{radius}" fill="none" stroke="black"/></svg>"#
    )
}

#[test]
fn one_sheet_in_any_units_is_one_page_and_equal_pages_are_left_alone() {
    let folder = Folder::new();
    folder.write("mm.svg", ring(r#"width="210mm" height="297mm" viewBox="0 0 210 297""#, [90.0, 120.0, 60.0]));
    for (root, scale) in [
        (r#"width="793.7" height="1122.5""#, 96.0 / 25.4),
        (r#"width="595.28pt" height="841.89pt" viewBox="0 0 595.28 841.89""#, 72.0 / 25.4),
        (r#"viewBox="0 0 595.28 841.89""#, 72.0 / 25.4),
        (r#"width="21mm" height="29.7mm" viewBox="0 0 210 297""#, 1.0),
    ] {
        folder.write("other.svg", ring(root, [90.0, 120.0, 60.0].map(|length| length * scale)));
        assert_same_place(&folder, "mm.svg", "other.svg", "keys");
        assert_same_place(&folder, "other.svg", "mm.svg", "keys");
    }
}

#[test]
fn keys_that_are_cropped_to_their_drawings_share_a_frame_that_holds_them_all() {
    let folder = Folder::new();
    folder.write("1.svg", ring(r#"width="44" height="44""#, [22.0, 22.0, 20.0]));
    folder.write("2.svg", ring(r#"width="100" height="100""#, [50.0, 50.0, 48.0]));
    let [small, large] = boxes(&folder, "1.svg 2.svg --every 1").map(|[low, high]| high.x - low.x);
    assert_near(small, 160.0, 0.5);
    assert_near(large, 384.0, 0.5);
}

/// Writes a scan of a sheet of 10×8 inches that has a corner drawn on it. `placed` says how it lay on the scanner.
fn scan(folder: &Folder, name: &str, dpi: u32, placed: &str, holes: &str) {
    let body = format!(
        r#"<g transform="{placed}"><path d="M3 2H7V5" fill="none" stroke="black" stroke-width=".04"/>{holes}</g>"#
    );
    let text = format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="10" height="8"><rect width="10" height="8" fill="white"/>{body}</svg>"#
    );
    let tree = usvg::Tree::from_str(&text, &Default::default(), &Default::default()).unwrap();
    let (mut pixmap, mut bytes) = (resvg::tiny_skia::Pixmap::new(10 * dpi, 8 * dpi).unwrap(), Vec::new());
    resvg::render(&tree, usvg::Transform::from_scale(dpi as f32, dpi as f32), &mut pixmap.as_mut());
    let (mut encoder, each) = (::png::Encoder::new(&mut bytes, 10 * dpi, 8 * dpi), (f64::from(dpi) / 0.0254) as u32);
    encoder.set_color(::png::ColorType::Rgba);
    encoder.set_pixel_dims(Some(::png::PixelDimensions { xppu: each, yppu: each, unit: ::png::Unit::Meter }));
    encoder.write_header().unwrap().write_image_data(pixmap.data()).unwrap();
    folder.write(name, bytes);
}

#[test]
fn scans_are_lined_up_by_their_resolutions_and_by_their_peg_holes() {
    let folder = Folder::new();
    scan(&folder, "coarse.png", 100, "", "");
    scan(&folder, "fine.png", 200, "", "");
    assert_same_place(&folder, "coarse.png", "fine.png", "scan");
    let slot = |x: f64| format!(r#"<rect x="{x}" y="7.35" width=".7" height=".14" rx=".07"/>"#);
    let holes = format!(r#"{}<circle cx="5" cy="7.42" r=".125"/>{}"#, slot(0.65), slot(8.65));
    for holes in [holes.clone(), format!(r##"<g fill="none" stroke="#444" stroke-width=".025">{holes}</g>"##)] {
        scan(&folder, "true.png", 100, "", &holes);
        for placed in ["translate(.2 -.15) rotate(1.5 5 4)", "rotate(181 5 4)"] {
            scan(&folder, "askew.png", 100, placed, &holes);
            assert_same_place(&folder, "true.png", "askew.png", "scan");
        }
        let [_, [low, high]] = boxes(&folder, "true.png askew.png --every 1 --as scan");
        assert_at(high - low, [160.0, 120.0], 2.5);
    }
}

/// Writes a grey picture for each number, as light as ten times the number.
fn numbered(folder: &Folder, name: &str, numbers: &[u8]) {
    for &number in numbers {
        let grey = [10 * number, 10 * number, 10 * number, 255];
        folder.write(&format!("{name}{number}.png"), png::encode([2, 2], &[grey; 4]).unwrap());
    }
}

/// The number of the picture that each frame shows.
fn shown(folder: &Folder, inputs: &str) -> Vec<u8> {
    std::fs::remove_dir_all(folder.path("out")).ok();
    folder.run(&format!("render {inputs} --look colour --size 8x8 -o out/%02d.png")).succeeds();
    crate::support::files_under(&folder.path("out")).iter().map(|file| (read_png(file).1[27][0] + 5) / 10).collect()
}

#[test]
fn the_numbers_of_a_sequence_are_its_frames() {
    let folder = Folder::new();
    numbered(&folder, "hop/hop", &[3, 4, 8, 10]);
    folder.write("hop.toml", "size = [8, 8]\n[[plane]]\nkey = [{ frame = 0, art = 'hop/hop%d.png' }]");
    for inputs in ["hop/hop%d.png", "hop --as footage", "hop.toml"] {
        assert_eq!(shown(&folder, inputs), [3, 4, 4, 4, 4, 8, 8, 10], "{inputs}");
    }
}

#[test]
fn a_shells_order_is_undone_and_an_order_that_was_typed_is_kept() {
    let folder = Folder::new();
    numbered(&folder, "run", &[8, 9, 10, 11]);
    assert_eq!(shown(&folder, "run10.png run11.png run8.png run9.png --as footage"), [8, 9, 10, 11]);
    assert_eq!(shown(&folder, "run11.png run10.png run9.png run8.png --as footage"), [11, 10, 9, 8]);
    assert_eq!(shown(&folder, "run10.png run8.png run9.png --as footage"), [10, 8, 9]);
}

#[test]
fn a_folder_names_the_pictures_that_it_leaves_out_and_passes_over_their_sources() {
    let folder = Folder::new();
    numbered(&folder, "sheets/IMG_", &[1, 3]);
    for name in ["IMG_1.HEIC", "IMG_2.HEIC"] {
        folder.write(&format!("sheets/{name}"), b"\0\0\0\x18ftypheic");
    }
    for name in ["IMG_3.tif", "source.psd", "preview.mp4", "notes.txt"] {
        folder.write(&format!("sheets/{name}"), "not read");
    }
    let ran = folder.run("check sheets").succeeds();
    assert_says(&ran.err, &["IMG_2.HEIC", "left out", "save it as JPEG"]);
    assert_says(&ran.out, &["2 keys"]);
    assert_eq!(ran.err.lines().count(), 1);
}

#[test]
fn frames_that_blender_saves_as_groups_play_in_turn() {
    let folder = Folder::new();
    let line = |frame: u32, y: u32| format!(r#"<path d="M{0} {y}h10"/>"#, 10 * frame);
    let pencil =
        [1, 2, 4].map(|frame| format!(r#"<g id="blender_frame.{frame}">{}{}</g>"#, line(frame, 20), line(frame, 80)));
    let player = r##"<use id="blender_animation" href="#blender_frame.1"><animate attributeName="href"/></use>"##;
    let set = |y| {
        [1, 2, 4].map(|frame| format!(r#"<g id="frame_000{frame}" inkscape:groupmode="frame">{}</g>"#, line(frame, y)))
    };
    let freestyle = [20, 80].map(|y| format!(r#"<g id="set{y}" inkscape:groupmode="lineset">{}</g>"#, set(y).concat()));
    for body in
        [format!(r#"<g id="blender_frames" display="none">{}</g>{player}"#, pencil.concat()), freestyle.concat()]
    {
        folder.write("film.svg", page(&body));
        assert!(!folder.run("render film.svg --size 100x100 -o out/%d.svg").succeeds().err.contains("warning"));
        for (frame, x) in [10.0, 20.0, 20.0, 40.0].into_iter().enumerate() {
            let starts = Vec::from_iter(
                read_polylines(&folder.path(&format!("out/{frame}.svg"))).iter().map(|line| line[0].x.round()),
            );
            assert_eq!(starts, [x; 2]);
        }
        assert_says(folder.run("check film.svg --as keys").succeeds().out, &["3 keys", "49 frames"]);
    }
}
