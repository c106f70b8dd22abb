//! Tracing drawings whose lines are known, the likenesses of paintings, and the cache of both.

use std::path::{Path, PathBuf};

use glam::Vec2;
use multiplane::unstable::animate::trace::{likeness, scan};
use multiplane::unstable::cel::drawing::{Drawing, Stroke};
use multiplane::unstable::cel::painting::{Raster, Samples};
use multiplane::unstable::formats::polylines;
use multiplane::unstable::formats::{ArtPart, svg};
use resvg::tiny_skia::{Pixmap, Transform};

use crate::distance::{lines_of, mean_distance};
use crate::photo::photograph;
use crate::support::{Folder, PROGRAM, Ran, assert_near, assert_says};

/// On a clear page of 900×600, with a round black pen 5 px wide.
fn drawn(body: &str) -> Pixmap {
    let text = format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 900 600" fill="none" stroke="black" stroke-width="5"
           stroke-linecap="round" stroke-linejoin="round">{body}</svg>"#
    );
    let tree = usvg::Tree::from_str(&text, &Default::default(), &Default::default()).unwrap();
    let mut pixmap = Pixmap::new(900, 600).unwrap();
    resvg::render(&tree, Transform::identity(), &mut pixmap.as_mut());
    pixmap
}

/// With no blur, noise or shadow.
fn clean(body: &str) -> Raster {
    let straight = |pixel: &resvg::tiny_skia::PremultipliedColorU8| {
        let pixel = pixel.demultiply();
        [pixel.red(), pixel.green(), pixel.blue(), pixel.alpha()]
    };
    Raster { size: [900, 600], samples: Samples::Bytes(drawn(body).pixels().iter().map(straight).collect()) }
}

/// By way of a blurred and noisy photograph, with a shadow across it.
fn traced(body: &str) -> Drawing {
    scan(photograph(&drawn(body)))
}

fn pixels(raster: &Raster) -> &[[u8; 4]] {
    let Samples::Bytes(pixels) = &raster.samples else { panic!("it is not in bytes") };
    pixels
}

fn as_png(raster: &Raster) -> Vec<u8> {
    let codes = image::RgbaImage::from_raw(raster.size[0], raster.size[1], pixels(raster).concat()).unwrap();
    let mut bytes = std::io::Cursor::new(Vec::new());
    codes.write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}

fn read_back(text: &str) -> Drawing {
    svg::read(Path::new("traced.svg"), text.as_bytes(), Default::default())
        .unwrap()
        .drawing(&ArtPart::Whole, true)
        .unwrap()
}

fn through(points: &[[i32; 2]]) -> Vec<Vec2> {
    points.iter().map(|&point| glam::IVec2::from(point).as_vec2()).collect()
}

fn ring([x, y]: [f32; 2], radius: f32) -> Vec<Vec2> {
    (0..=360).map(|degrees| Vec2::new(x, y) + Vec2::from_angle((degrees as f32).to_radians()) * radius).collect()
}

fn in_pen(lines: &[Vec<Vec2>], width: f32) -> String {
    let points = |line: &Vec<Vec2>| String::from_iter(line.iter().map(|point| format!("{},{} ", point.x, point.y)));
    lines.iter().map(|line| format!(r#"<polyline points="{}" stroke-width="{width}"/>"#, points(line))).collect()
}

/// The one stroke that follows all of `line`, and nothing else, to a mean of a pixel.
#[track_caller]
fn stroke_along<'a>(drawing: &'a Drawing, line: &[Vec2]) -> &'a Stroke {
    let (line, found) = ([line.to_vec()], lines_of(drawing));
    let apart = |own: &[Vec<Vec2>]| mean_distance(own, &line).max(mean_distance(&line, own));
    let apart: Vec<_> = found.chunks(1).map(apart).collect();
    let index = apart.iter().position(|&apart| apart < 1.0);
    &drawing.strokes[index.unwrap_or_else(|| panic!("the strokes are {apart:?} px from the line at {}", line[0][0]))]
}

#[track_caller]
fn assert_strokes(drawing: &Drawing, lines: &[Vec<Vec2>]) {
    lines.iter().for_each(|line| _ = stroke_along(drawing, line));
    assert_eq!(drawing.strokes.len(), lines.len(), "{:?}", lines_of(drawing));
}

#[test]
fn lines_go_straight_through_a_crossing() {
    for (degrees, width) in [(90.0_f32, 5.0), (50.0, 3.0), (25.0, 5.0), (15.0, 5.0), (60.0, 30.0)] {
        let arm = |degrees: f32| Vec2::from_angle(degrees.to_radians()) * 250.0;
        let lines = [10.0, 10.0 + degrees]
            .map(|degrees| [-1.0, 1.0].map(|way| Vec2::new(450.0, 300.0) + arm(degrees) * way).to_vec());
        assert_strokes(&traced(&in_pen(&lines, width)), &lines);
    }
}

#[test]
fn rings_that_overlap_are_each_one_closed_stroke() {
    let rings = [ring([350.0, 300.0], 180.0), ring([560.0, 320.0], 150.0)];
    let drawing = traced(&in_pen(&rings, 5.0));
    assert_strokes(&drawing, &rings);
    assert!(drawing.strokes.iter().all(|stroke| stroke.closed));
}

#[test]
fn a_marker_keeps_its_corners_and_ends_in_the_middle_of_its_tip() {
    let zigzag = [through(&[[100, 480], [260, 110], [450, 470], [620, 150], [810, 260]])];
    let drawing = traced(&in_pen(&zigzag, 44.0));
    assert_strokes(&drawing, &zigzag);
    let found = lines_of(&drawing).remove(0);
    for corner in &zigzag[0] {
        assert!(found.iter().any(|point| point.distance(*corner) < 5.0), "{corner} is not among {found:?}");
    }
    assert_near(kurbo::Shape::perimeter(&drawing.strokes[0].curve, 0.1), 1400.6, 20.0);
}

#[test]
fn a_stem_ends_on_its_bar_even_across_a_chink_but_not_across_a_gap() {
    for (top, reached) in [(150, 150.0), (158, 150.0), (180, 180.0)] {
        let lines = [through(&[[200, 150], [700, 150]]), through(&[[450, top], [450, 500]])];
        let drawing = traced(&in_pen(&lines, 5.0));
        assert_strokes(&drawing, &lines);
        let [a, b] = stroke_along(&drawing, &lines[1]).ends();
        assert_near(a.y.min(b.y), reached, 2.0);
    }
}

#[test]
fn a_skip_of_the_pen_is_joined_and_dust_is_left_out() {
    let dust = r#"<path d="M200 100h0M640 480h1M700 90v1" stroke-width="3"/>"#;
    let drawing = traced(&format!(r#"<path d="M100 300H445M454 300H800"/>{dust}"#));
    assert_strokes(&drawing, &[through(&[[100, 300], [800, 300]])]);
}

#[test]
fn each_stroke_has_its_width() {
    let widths = [4.0, 7.0, 12.0, 24.0];
    let lines = [80, 200, 320, 440].map(|y| through(&[[100, y], [800, y + 70]]));
    let drawing = traced(&String::from_iter(lines.chunks(1).zip(widths).map(|(line, width)| in_pen(line, width))));
    assert_strokes(&drawing, &lines);
    for (line, width) in lines.iter().zip(widths) {
        assert_near(stroke_along(&drawing, line).style.ink.unwrap().width.into(), width.into(), 1.0);
    }
}

#[test]
fn each_stroke_has_its_colour() {
    let inks = [(100, [200, 30, 40]), (250, [20, 40, 190]), (400, [30, 140, 60]), (520, [16, 16, 16])];
    let line = |(y, [r, g, b]): (i32, [u8; 3])| format!(r#"<path d="M100 {y}H800" stroke="rgb({r},{g},{b})"/>"#);
    let drawing = scan(clean(&inks.map(line).concat()));
    for (y, srgb) in inks {
        assert_eq!(stroke_along(&drawing, &through(&[[100, y], [800, y]])).style.ink.unwrap().srgb, srgb);
    }
}

#[test]
fn faint_pencil_is_followed_into_a_shadow() {
    let drawing = traced(r##"<path d="M200 60L600 560" stroke="#b4b4b4"/>"##);
    assert_strokes(&drawing, &[through(&[[200, 60], [600, 560]])]);
}

#[test]
fn stains_and_dust_do_not_make_a_drawing() {
    let stains = r##"<path d="M200 120l14 5M620 90l-6 16M400 500l12-9" stroke="#d8d8d8" stroke-width="9"/>"##;
    assert_strokes(&traced(&format!(r#"{stains}<path d="M700 300h0" stroke-width="2"/>"#)), &[]);
}

const BLOT_AND_LINE: &str = r#"<path d="M60 80H840M60 540H840"/><circle cx="450" cy="300" r="70" stroke-width="90"/>
    <path d="M700 200h90v130h-90z" fill="black" stroke="none"/>"#;

#[test]
fn a_blot_is_filled_and_keeps_its_hole() {
    let drawing = traced(
        r#"<path d="M60 80H840"/><path d="M300 180h300v260H300zM360 240h50v50h-50z" fill="black" fill-rule="evenodd" stroke="none"/>"#,
    );
    let square = |[x, y]: [i32; 2], [wide, high]: [i32; 2]| {
        through(&[[x, y], [x + wide, y], [x + wide, y + high], [x, y + high], [x, y]])
    };
    let outlines = [square([300, 180], [300, 260]), square([360, 240], [50, 50])];
    let [outer, hole] = outlines.each_ref().map(|outline| stroke_along(&drawing, outline));
    assert!(outer.closed && hole.closed && outer.shape == hole.shape);
    assert!(outer.style.ink.is_none() && outer.style.fill.unwrap().even_odd);
    assert_eq!(drawing.strokes.len(), 3);
}

#[test]
fn the_table_round_the_paper_is_not_drawn() {
    let table = r##"<path d="M0 0H900V600H0zM70 40L850 25L870 570L45 550z" fill="#403020" fill-rule="evenodd" stroke="none"/>"##;
    let rings = [ring([450.0, 300.0], 150.0)];
    assert_strokes(&traced(&format!("{table}{}", in_pen(&rings, 5.0))), &rings);
}

#[test]
fn the_svg_reads_back_as_the_same_drawing() {
    let holed = r#"<path d="M100 180h200v260H100zM150 240h50v50h-50z" fill="teal" fill-rule="evenodd" stroke="none"/>"#;
    let drawing = traced(&format!(r#"{BLOT_AND_LINE}{holed}<path d="M850 420h0" stroke-width="7"/>"#));
    assert!(drawing.strokes.chunk_by(|a, b| a.shape == b.shape).any(|shape| shape.len() == 2));
    let again = read_back(&polylines::encode_drawing(&drawing));
    assert_eq!((again.page, again.strokes.len()), (drawing.page, drawing.strokes.len()));
    let sizes = |drawing: &Drawing| Vec::from_iter(drawing.strokes.chunk_by(|a, b| a.shape == b.shape).map(<[_]>::len));
    assert_eq!(sizes(&again), sizes(&drawing));
    for (stroke, same) in drawing.strokes.iter().zip(&again.strokes) {
        assert_eq!((stroke.closed, stroke.style), (same.closed, same.style));
    }
    for (mut line, mut same) in lines_of(&drawing).into_iter().zip(lines_of(&again)) {
        line.dedup();
        same.dedup();
        assert!(
            line.len() == same.len() && line.iter().zip(&same).all(|(a, b)| a.distance(*b) < 1e-3),
            "{line:?} {same:?}"
        );
    }
}

#[test]
fn a_photo_is_traced_upright() {
    let raster = photograph(&drawn(r#"<path d="M100 100H700V300"/>"#));
    let codes: Vec<_> = pixels(&raster).iter().flat_map(|&[colour @ .., _]| colour).collect();
    let mut jpeg = Vec::new();
    image::codecs::jpeg::JpegEncoder::new(&mut jpeg).encode(&codes, 900, 600, image::ExtendedColorType::Rgb8).unwrap();
    // Orientation 6 is a quarter turn clockwise, which takes (x, y) to (600 - y, x).
    let exif = b"\xff\xe1\0\x22Exif\0\0MM\0\x2a\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
    let folder = Folder::new();
    folder.write("photo.jpg", [&jpeg[..2], exif, &jpeg[2..]].concat());
    assert_says(folder.run("trace photo.jpg -o out/lines.svg").succeeds().out, &["1 stroke and 0 blots"]);
    assert_says(folder.read("out/lines.svg"), &["<polyline points=", "stroke-width="]);
    let drawing = read_back(&folder.read("out/lines.svg"));
    assert_eq!(drawing.page, kurbo::Rect::new(0.0, 0.0, 600.0, 900.0));
    assert_strokes(&drawing, &[through(&[[500, 100], [500, 700], [300, 700]])]);
}

#[test]
fn trace_refuses_a_blank_page_bad_files_and_its_own_input() {
    let (folder, sketch) = (Folder::new(), as_png(&clean(BLOT_AND_LINE)));
    folder.write("blank.png", as_png(&photograph(&drawn(""))));
    folder.write("short.png", &sketch[..sketch.len() / 2]);
    folder.write("words.png", "no picture");
    folder.run("trace blank.png -o out.svg").fails(1, &["blank.png", "no lines were found"]);
    for name in ["short.png", "words.png", "missing.png"] {
        folder.run(&format!("trace {name} -o out.svg")).fails(1, &[name]);
    }
    assert!(!folder.path("out.svg").exists());
    let misnamed = folder.write("sketch.svg", &sketch);
    folder.run("trace sketch.svg -o new/../sketch.svg").fails(1, &["also an input"]);
    folder.run("trace sketch.svg -o out.png").fails(2, &["out.png", ".svg"]);
    assert_eq!(std::fs::read(misnamed).unwrap(), sketch);
}

#[test]
fn any_small_image_gives_points_that_are_near_its_page() {
    let mut random = fastrand::Rng::with_seed(7);
    let sizes = [[1, 1], [1, 2], [2, 1], [3, 3], [1, 900], [900, 2], [7, 5], [16, 16], [40, 33], [90, 70]];
    for (size, inked) in sizes.into_iter().flat_map(|size| [0.0, 0.05, 0.3, 0.6, 1.0].map(|inked| (size, inked))) {
        let bare = [[255; 4], [0; 4]][random.usize(..2)];
        let pixel = |_| if random.f32() < inked { [random.u8(..90), 0, 0, 255] } else { bare };
        let raster = Raster { size, samples: Samples::Bytes((0..size[0] * size[1]).map(pixel).collect()) };
        for drawing in [scan(raster.clone()), likeness(raster, 50)] {
            let near = drawing.page.inflate(2.0, 2.0);
            let is_near = |point: &Vec2| near.contains((f64::from(point.x), f64::from(point.y)));
            assert!(lines_of(&drawing).concat().iter().all(is_near), "{size:?} at {inked}");
        }
    }
}

/// A dark disc, with a pale one in it and many faint freckles.
fn painting() -> Raster {
    let freckle =
        |at: i32| format!(r##"<circle cx="{}" cy="{}" r="7" fill="#445"/>"##, 300 + at % 11 * 30, 370 + at / 11 * 30);
    let discs = r##"<circle cx="450" cy="300" r="280" fill="#223"/><circle cx="450" cy="200" r="110" fill="#eda"/>"##;
    clean(&format!(r#"<g stroke="none">{discs}{}</g>"#, String::from_iter((0..44).map(freckle))))
}

#[test]
fn a_likeness_holds_its_budget_and_spends_it_on_the_silhouette_and_then_the_strongest_edge() {
    let counts = [0, 1, 4, 12, 100, 200, 2800].map(|points| (points, likeness(painting(), points)));
    for (points, drawing) in &counts {
        assert!(drawing.point_count() <= *points, "{} points of {points}", drawing.point_count());
    }
    let [.., (_, few), _, (_, many)] = &counts;
    for (found, line) in lines_of(few).chunks(1).zip([ring([450.0, 300.0], 280.0), ring([450.0, 200.0], 110.0)]) {
        assert_near(mean_distance(&[line], found), 0.0, 3.0);
    }
    assert!((2..20).contains(&few.strokes.len()) && many.strokes.len() >= 46, "{}", many.strokes.len());
}

fn entries(folder: &Folder) -> Vec<PathBuf> {
    folder.path(".cache/multiplane/traced").read_dir().unwrap().map(|entry| entry.unwrap().path()).collect()
}

#[test]
fn the_cache_gives_what_was_traced_and_is_rebuilt_when_damaged_or_stale() {
    for flags in ["--as scan", ""] {
        let folder = Folder::new();
        let shown = || {
            let mut command = folder.command(PROGRAM);
            command.args(format!("render art.png {flags} -o out.svg").split_whitespace());
            Ran::from(command.env("XDG_CACHE_HOME", folder.path(".cache")).output().unwrap()).succeeds();
            folder.read("out.svg")
        };
        folder.write("art.png", as_png(&clean(BLOT_AND_LINE)));
        let (fresh, [entry]) = (shown(), <[_; 1]>::try_from(entries(&folder)).unwrap());
        assert_says(&fresh, &["<polyline"]);
        let (sound, written) = (std::fs::read(&entry).unwrap(), entry.metadata().unwrap().modified().unwrap());
        assert_eq!((shown(), entry.metadata().unwrap().modified().unwrap()), (fresh.clone(), written));

        // One changed bit of a number still parses.
        let mut changed = sound.clone();
        changed[50] ^= 1;
        for damaged in [&changed[..], &sound[..sound.len() / 2], &[]] {
            std::fs::write(&entry, damaged).unwrap();
            assert_eq!((shown(), std::fs::read(&entry).unwrap()), (fresh.clone(), sound.clone()));
        }

        folder.write("art.png", as_png(&clean(r#"<circle cx="450" cy="300" r="200"/>"#)));
        let redrawn = shown();
        assert_ne!(redrawn, fresh);
        // A file stands where the cache's folder would be made.
        std::fs::remove_dir_all(folder.path(".cache")).unwrap();
        folder.write(".cache", "");
        assert_eq!(shown(), redrawn);
    }
}

#[test]
fn two_scans_are_inbetweened() {
    let folder = Folder::new();
    for (name, x) in [("1.png", 200), ("2.png", 700)] {
        folder.write(&format!("scans/{name}"), as_png(&photograph(&drawn(&format!(r#"<path d="M{x} 100V500"/>"#)))));
    }
    folder.run("render scans --as scan --size 900x600 --frames 12 -o out.svg").succeeds();
    assert_strokes(&read_back(&folder.read("out.svg")), &[through(&[[450, 100], [450, 500]])]);
}
