//! The program, run as a script would run it.

use crate::support::{Folder, PROGRAM, Ran, assert_near, assert_says, difference, names, page, read_png, with_keys};

#[test]
fn a_still_is_frame_0_and_a_pattern_makes_a_sequence() {
    let folder = with_keys();
    folder.run("render keys -o still.SVG").succeeds();
    folder.run("render keys -o all/%04d.svg --every 4").succeeds();
    folder.run("render keys -o some/50%-%03d.svg --every 4 --fps 48 --frames 3-4").succeeds();
    assert_eq!(names(&folder.path("all")), ["0000.svg", "0001.svg", "0002.svg", "0003.svg", "0004.svg"]);
    assert_eq!(names(&folder.path("some")), ["50%-003.svg", "50%-004.svg"]);
    assert_eq!(folder.read("still.SVG"), folder.read("all/0000.svg"));
    assert_eq!(folder.read("some/50%-004.svg"), folder.read("all/0002.svg"));
}

#[test]
fn an_escape_from_a_link_is_no_pattern() {
    let folder = Folder::new();
    folder.write("a.svg", page("<circle r='9'/>"));
    folder.run("render a.svg -o my%20dog.svg").succeeds();
    assert!(folder.path("my%20dog.svg").exists());
}

#[test]
fn svg_output_is_visible_pieces_in_pixels() {
    let folder = Folder::new();
    folder.write("art.svg", page(r#"<rect x="40" y="45" width="50" height="10"/><path d="M50 50V60" opacity="0.5"/>"#));
    folder.write(
        "zoom.toml",
        "size = [100, 100]\n[[plane]]\nkey = [{ frame = 0, art = 'art.svg' }]\nmove = [{ frame = 0, scale = 2 }]",
    );
    folder.run("render zoom.toml -o out.svg --size 200x100").succeeds();
    let out = folder.read("out.svg");
    let polylines: Vec<_> = out.lines().filter(|line| line.starts_with("<polyline")).collect();
    assert_eq!(
        polylines,
        [
            r#"<polyline points="150,60 80,60 80,40 150,40"/>"#,
            r#"<polyline points="100,50 100,70" stroke-opacity="0.5"/>"#
        ]
    );
}

#[test]
fn a_frame_is_the_same_alone_as_inside_the_film() {
    let folder = with_keys();
    let keys = "key = [{ frame = 0, art = 'keys/1.svg' }, { frame = 20, art = 'keys/2.svg' }, { frame = 130, art = 'keys/1.svg' }]";
    folder.write("film.toml", format!("size = [161, 90]\n[scope]\nintensity = 8\n[[plane]]\n{keys}"));
    folder.run("render film.toml -o all/%04d.png").succeeds();
    for frame in [10, 125] {
        folder.run(&format!("render film.toml -o alone.png --frames {frame}")).succeeds();
        let ((width, alone), (_, inside)) =
            (read_png(&folder.path("alone.png")), read_png(&folder.path(&format!("all/{frame:04}.png"))));
        assert_eq!((width, alone.len()), (161, 161 * 90));
        assert!(alone.iter().any(|pixel| pixel[2] > 200));
        assert!(difference(alone.as_flattened(), inside.as_flattened()).0 <= 1);
    }
}

#[test]
fn exr_holds_linear_light_and_another_shape_is_letterboxed() {
    let folder = with_keys();
    let light = |intensity: u32| {
        folder.write("film.toml", format!("size = [9, 9]\nscope = {{ glow = 0, intensity = {intensity} }}\n[[plane]]\nfit = 'cover'\nkey = [{{ frame = 0, art = 'keys/1.svg' }}]\nmove = [{{ frame = 0, scale = 2 }}]"));
        folder.run("render film.toml -o out.exr --size 200x100 --phosphor p1").succeeds();
        let add = |sums: &mut [f64; 2], at: exr::math::Vec2<usize>, (_, green, ..): (f32, f32, f32, f32)| {
            sums[usize::from((50..150).contains(&at.0))] += f64::from(green)
        };
        exr::prelude::read_first_rgba_layer_from_file(folder.path("out.exr"), |_, _| [0.0; 2], add)
            .unwrap()
            .layer_data
            .channel_data
            .pixels
    };
    let ([bars, dim], [_, bright]) = (light(1), light(50));
    assert_eq!(bars, 0.0);
    assert_near(bright / dim, 50.0, 0.1);
}

#[test]
fn check_needs_no_adapter_and_names_every_bad_file() {
    let folder = with_keys();
    let without_adapter = |arguments: &str| {
        Ran::from(folder.command(PROGRAM).args(arguments.split(' ')).env("WGPU_BACKEND", "dx12").output().unwrap())
    };
    assert_says(without_adapter("check keys").succeeds().out, &["ok", "1 plane", "2 keys", "25 frames"]);
    without_adapter("render keys -o out.svg").succeeds();
    without_adapter("render keys -o out.png").fails(1, &["mesa-vulkan-drivers"]);
    folder.write("keys/3.svg", "");
    folder.write("keys/4.svg", "<svg><g>");
    without_adapter("check keys").fails(1, &["3.svg: the file is empty", "4.svg:1: the file is cut off"]);
    folder.run("play keys").fails(1, &["3.svg: the file is empty"]);
    folder.run("render keys -o %d.svg").fails(1, &["3.svg: the file is empty"]);
}

#[test]
fn warnings_go_to_standard_error_once() {
    let folder = Folder::new();
    folder.write("art.svg", page(r#"<circle r="9"/><image href="a.png"/><image href="b.png"/>"#));
    assert_eq!(
        folder.run("render art.svg art.svg -o %d.svg").succeeds().err,
        "warning: art.svg:1: a linked image is left out: embed it in the SVG, or put it on a plane of its own\n"
    );
}

#[test]
fn wrong_usage_exits_with_2_and_a_failure_with_1() {
    let folder = with_keys();
    for (arguments, status, cause) in [
        ("render keys", 2, "--output"),
        ("render keys -o out.bmp", 2, ".png, .exr, .svg, .gif"),
        ("render keys -o out.svg --frames 25", 2, "from 0 to 24"),
        ("render keys -o out.svg --frames 1-3", 2, "%04d"),
        ("render keys -o out.svg --size 0x100", 2, "1280x720"),
        ("render keys -o out.svg --fps nan", 2, "number"),
        ("render keys -o out.svg --phosphor P9", 2, "P31"),
        ("render kyes -o out.svg", 1, "kyes: no such file or directory; did you mean \"keys\"?"),
        ("render keys -o keys/../keys/%d.svg", 1, "also an input"),
        ("play keys --stats keys/1.svg", 2, "does not take the name of a scene, of art"),
        ("render keys -o keys/1.svg/out.svg", 1, "cannot write"),
        ("play keys", 1, "multiplane render"),
    ] {
        folder.run(arguments).fails(status, &[cause]);
    }
    assert_says(folder.read("keys/1.svg"), &["<circle"]);
}

#[test]
fn a_contact_sheet_holds_clean_frames_and_marks_the_keys() {
    let folder = with_keys();
    assert_says(folder.run("render keys -o sheet.png --size 64x48 --contact-sheet").succeeds().out, &["9 frames"]);
    let (width, sheet) = read_png(&folder.path("sheet.png"));
    assert_eq!((width, sheet.len() / width), (5 + 3 * 69, 5 + 3 * 63));
    let pixel = |cell: usize, x: usize, y: usize| sheet[(4 + cell / 3 * 63 + y) * width + 4 + cell % 3 * 69 + x];
    assert_eq!((0..9).filter(|&cell| pixel(cell, 0, 0) == [255, 184, 64]).collect::<Vec<_>>(), [0, 8]);

    // A film that has always shown the last key has no trail.
    folder.run("render keys/2.svg -o still.png --size 64x48").succeeds();
    let last: Vec<_> = (0..64 * 48).map(|at| pixel(8, 1 + at % 64, 1 + at / 64)).collect();
    assert!(difference(last.as_flattened(), read_png(&folder.path("still.png")).1.as_flattened()).0 <= 1);

    assert_says(
        folder.run("render keys -o few.png --size 64x48 --frames 3-5 --contact-sheet 20").succeeds().out,
        &["3 frames"],
    );
    folder.run("render keys -o sheet.svg --contact-sheet").fails(2, &["one .png"]);
    folder.run("render keys -o %04d.png --contact-sheet").fails(2, &["one .png"]);
    folder.run("render keys -o sheet.png --contact-sheet 0").fails(2, &["from 1 to"]);
    folder.run("render keys -o sheet.png --contact-sheet --frames 0-25").fails(2, &["no frame 25"]);
    folder.run("render keys -o sheet.png --contact-sheet --size 4000x4000").fails(2, &["past the limit"]);
}

#[test]
fn flags_that_cannot_be_met_are_refused_before_any_frame() {
    let folder = Folder::new();
    folder.write("long.toml", "frames = 100000000");
    folder.run("render long.toml -o %04d.svg --fps 48").fails(2, &["limit of 100000000 frames"]);
    folder.run("render long.toml -o a.apng --lossy").fails(2, &["a.apng", "--lossy is for a .gif"]);
}
